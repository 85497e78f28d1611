//! An asset's view of the content folder while it loads.

use std::any::{Any, type_name};
use std::path::PathBuf;
use std::sync::Arc;

use cna_formats::{SharedReference, Value};

use super::cache::Key;
use super::game::{self, Objects, Resources, Types};
use super::handle::AnySlot;
use super::name::Name;
use super::{Asset, ContentManager, Handle, LoadErrorKind};

/// The longest chain of assets that refer to one another. Real ones have three: a model, its
/// effect and that effect's texture.
pub const MAX_REFERENCE_DEPTH: usize = 32;

/// What [`Asset::from_value`] can reach. Hot reload follows all that is reached through it.
pub struct LoadContext<'a> {
    manager: &'a ContentManager,
    name: &'a Name,
    key: &'a Key,
    depth: usize,
    shared: Vec<Value>,
    pub(super) kept: Vec<Arc<dyn AnySlot>>,
    pub(super) types: Types,
    pub(super) objects: Objects,
    pub(super) resources: Resources,
}

impl<'a> LoadContext<'a> {
    pub(super) fn new(
        manager: &'a ContentManager,
        name: &'a Name,
        key: &'a Key,
        depth: usize,
    ) -> Self {
        Self {
            manager,
            name,
            key,
            depth,
            shared: Vec::new(),
            kept: Vec::new(),
            types: manager.types.clone(),
            objects: Objects::default(),
            resources: Resources::default(),
        }
    }

    /// Reads the asset's file.
    pub(super) fn read<T: Asset>(&mut self) -> Result<T, LoadErrorKind> {
        #[cfg(feature = "hot-reload")]
        if let Some(reloader) = &self.manager.reloader {
            reloader.forget(self.key);
        }
        let bytes = self.bytes_of(self.name.xnb())?;
        T::declare(&mut self.types);
        let file = game::read(&bytes, self)?;
        // The file may be as large as the asset, so it goes before that is converted.
        drop(bytes);
        self.shared = file.shared;
        Resources::convert(file.root, self)
    }

    /// The name of the asset that is loading, with forward slashes.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// Loads another asset, by its name from this one's folder.
    ///
    /// Keep the handle, not the value behind it: the handle follows reloads.
    pub fn load<T: Asset>(&mut self, reference: &str) -> Result<Handle<T>, LoadErrorKind> {
        let (name, depth) = (self.name.resolve(reference)?, self.depth + 1);
        if depth >= MAX_REFERENCE_DEPTH {
            return Err(LoadErrorKind::TooDeep);
        }
        let loaded = self.manager.load_for(&name, Some(self.key), depth);
        Ok(loaded.map_err(Box::new)?)
    }

    /// Loads another asset, and keeps it loaded, and so reloaded, for as long as this one is. This
    /// suits a type that [absorbs](Asset::absorb) reloads and so needs no handle.
    pub fn load_kept<T: Asset>(&mut self, reference: &str) -> Result<Arc<T>, LoadErrorKind> {
        let handle = self.load::<T>(reference)?;
        self.kept.push(handle.0.clone());
        Ok(handle.get())
    }

    /// What the manager was given [`with`](ContentManager::with).
    pub fn service<T: Any>(&self) -> Result<&'a T, LoadErrorKind> {
        let name = || type_name::<T>().rsplit("::").next().unwrap_or_default();
        self.manager.services.get().ok_or_else(|| LoadErrorKind::NoService(name()))
    }

    /// Finds a file that is no asset, by its name from this asset's folder.
    pub fn side_file(&mut self, reference: &str) -> Result<PathBuf, LoadErrorKind> {
        self.find(self.name.resolve(reference)?)
    }

    /// One of the resources that the parts of this asset share, such as a model's vertex buffer.
    /// It may be taken, with [`std::mem::take`].
    pub fn shared(&mut self, reference: SharedReference) -> Option<&mut Value> {
        self.shared.get_mut(reference?)
    }

    fn bytes_of(&self, file: Name) -> Result<Vec<u8>, LoadErrorKind> {
        let (bytes, path) = match self.manager.source.as_ref().and_then(|it| it(file.as_str())) {
            Some(given) => (given, file.as_str().into()),
            None => self.find(file).map(|path| (std::fs::read(&path), path))?,
        };
        bytes.map_err(|reason| LoadErrorKind::Io { path, reason })
    }

    fn find(&self, file: Name) -> Result<PathBuf, LoadErrorKind> {
        let found = self.manager.root.find(&file);
        #[cfg(feature = "hot-reload")]
        if let Some(reloader) = &self.manager.reloader {
            reloader.record(self.key, file, found.as_deref().ok());
        }
        found
    }
}
