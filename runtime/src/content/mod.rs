//! Loads, caches and reloads compiled assets.

mod asset;
mod cache;
#[cfg(feature = "hot-reload")]
mod changes;
mod context;
mod error;
pub(crate) mod game;
mod handle;
mod name;
#[cfg(feature = "hot-reload")]
mod reload;
mod root;

use std::any::Any;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arc_swap::ArcSwap;

pub use asset::Asset;
use cache::{Cache, Key, Lookup};
pub use context::{LoadContext, MAX_REFERENCE_DEPTH};
pub use error::{LoadError, LoadErrorKind, RootError};
pub use game::{ContentReader, Shared, Types};
pub use handle::Handle;
use handle::Slot;
use name::Name;
#[cfg(feature = "hot-reload")]
pub use reload::Reload;
use root::Root;

use crate::Services;

type Source = dyn Fn(&str) -> Option<io::Result<Vec<u8>>> + Send + Sync;

/// Loads the assets of one content folder, each once. Threads may share it.
pub struct ContentManager {
    root: Root,
    cache: Cache,
    /// What the game has registered.
    types: Types,
    /// What assets are put on, such as a graphics device.
    services: Services,
    /// What is asked for an asset's file before the folder is.
    source: Option<Box<Source>>,
    #[cfg(feature = "hot-reload")]
    reloader: Option<reload::Reloader>,
}

impl ContentManager {
    /// A manager for the folder `root`, which stays the same folder if the working directory
    /// changes later.
    pub fn new(root: impl AsRef<Path>) -> Result<Self, RootError> {
        let path = root.as_ref();
        Ok(Self {
            root: Root::open(path).map_err(|reason| RootError {
                path: std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
                reason,
            })?,
            cache: Cache::default(),
            types: Types::default(),
            services: Services::default(),
            source: None,
            #[cfg(feature = "hot-reload")]
            reloader: None,
        })
    }

    /// Gives assets something to load onto: a `GraphicsDevice`, or what a game's own [`Asset`]
    /// asks its [context](LoadContext::service) for. It replaces an earlier one of its type.
    #[must_use]
    pub fn with(mut self, service: impl Any + Send + Sync) -> Self {
        self.services.add(service);
        self
    }

    /// Has `source` asked for each asset's file first, so that content can lie in an archive or in
    /// the program. It gets a name such as `art/Hero.xnb`, in the letter case that it was asked for
    /// in, and gives `None` to leave that file to the folder. What it gives is never reloaded.
    ///
    /// ```no_run
    /// # static LOGO: &[u8] = &[];
    /// let content = cna::ContentManager::new(".")?
    ///     .with_source(|file| file.eq_ignore_ascii_case("logo.xnb").then(|| Ok(LOGO.to_vec())));
    /// # Ok::<(), cna::RootError>(())
    /// ```
    #[must_use]
    pub fn with_source(
        self,
        source: impl Fn(&str) -> Option<io::Result<Vec<u8>>> + Send + Sync + 'static,
    ) -> Self {
        Self { source: Some(Box::new(source)), ..self }
    }

    /// What it was given [`with`](Self::with).
    pub fn services(&self) -> &Services {
        &self.services
    }

    /// The content folder, as an absolute path.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// Has `read` do the work of the game's `ContentTypeReader` of this .NET name, which may lack
    /// its namespace. `T` needs only an empty `impl Asset`.
    ///
    /// ```no_run
    /// struct Spell { name: String, cost: i32 }
    /// impl cna::Asset for Spell {}
    ///
    /// let mut content = cna::ContentManager::new("Content/bin")?;
    /// content.register_reader("Game.SpellReader", |input| {
    ///     Ok(Spell { name: input.raw()?, cost: input.raw()? })
    /// });
    /// let fire = content.load::<Spell>("spells/fire")?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn register_reader<T: Asset>(
        &mut self,
        reader: &str,
        read: impl Fn(&mut ContentReader<'_, '_>) -> Result<T, LoadErrorKind> + Send + Sync + 'static,
    ) {
        self.types.register(reader, None, read);
    }

    /// Like [`register_reader`](Self::register_reader), for a reader of the .NET struct `name`.
    /// Collections and reflective types store a struct without its reader's number.
    pub fn register_struct_reader<T: Asset>(
        &mut self,
        reader: &str,
        name: &str,
        read: impl Fn(&mut ContentReader<'_, '_>) -> Result<T, LoadErrorKind> + Send + Sync + 'static,
    ) {
        self.types.register(reader, Some(name), read);
    }

    /// Makes a derived type known to every load. Only one that the loaded type does not lead to
    /// needs this: one inside a [`Value`](crate::Value), or a struct in a registered reader's list.
    pub fn register<T: Asset>(&mut self) {
        T::declare(&mut self.types);
    }

    /// Loads an asset, or finds it among those already loaded as a `T`.
    ///
    /// `name` is its path in the content folder without `.xnb`, with either slash and in any
    /// letter case. If another thread is loading it, this waits for that one's result.
    pub fn load<T: Asset>(&self, name: &str) -> Result<Handle<T>, LoadError> {
        let inside = Name::new(name).map_err(LoadError::of(name))?;
        self.load_for(&inside, None, 0)
    }

    /// Reads a copy of an asset that is the caller's own, to change. It is neither kept nor
    /// reloaded. The assets that it refers to are shared as usual.
    pub fn read_asset<T: Asset>(&self, name: &str) -> Result<T, LoadError> {
        let inside = Name::new(name).map_err(LoadError::of(name))?;
        // No asset has this type, so what is known of a loaded `T` of this name stays as it is.
        let key = Key::new::<fn() -> T>(&inside);
        let read = LoadContext::new(self, &inside, &key, 0).read();
        #[cfg(feature = "hot-reload")]
        self.reloader.iter().for_each(|reloader| reloader.forget(&key));
        read.map_err(LoadError::of(inside.as_str()))
    }

    /// Lets go of an asset, and says whether it was loaded. Handles to it stay valid but no longer
    /// follow reloads, and the next [`load`](Self::load) reads it afresh.
    pub fn unload(&self, name: &str) -> bool {
        Name::new(name).is_ok_and(|name| self.cache.unload(Some(&name)))
    }

    /// Lets go of every asset, as [`unload`](Self::unload) does.
    pub fn unload_all(&self) {
        self.cache.unload(None);
    }

    /// Finds a file that is no asset, by its path in the content folder, with either slash and in any
    /// letter case.
    pub fn find_file(&self, name: &str) -> Result<PathBuf, LoadError> {
        Name::new(name).and_then(|it| self.root.find(&it)).map_err(LoadError::of(name))
    }

    fn load_for<T: Asset>(
        &self,
        name: &Name,
        referrer: Option<&Key>,
        depth: usize,
    ) -> Result<Handle<T>, LoadError> {
        let key = Key::new::<T>(name);
        let error = LoadError::of(name.as_str());
        match self.cache.look_up(&key, referrer) {
            Lookup::Loaded(slot) => {
                let slot: Arc<dyn Any + Send + Sync> = slot;
                Ok(Handle(slot.downcast().expect("the key holds the type")))
            }
            Lookup::Cycle(names) => Err(error(LoadErrorKind::Cycle(names))),
            Lookup::Vacant(claim) => {
                let mut context = LoadContext::new(self, name, &key, depth);
                let value = context.read();
                let slot = Arc::new(Slot::<T> {
                    name: name.clone(),
                    value: ArcSwap::from_pointee(value.map_err(error)?),
                    kept: context.kept.into(),
                });
                claim.fulfil(slot.clone());
                Ok(Handle(slot))
            }
        }
    }
}

impl fmt::Debug for ContentManager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ContentManager").field(&self.root()).finish()
    }
}
