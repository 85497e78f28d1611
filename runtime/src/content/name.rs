//! Names of assets and files below the content folder.

use std::fmt;
use std::path::{Component, Path};

use cna_formats::names::{Route, fold};

use super::LoadErrorKind;

/// A path that cannot leave the content folder: plain parts joined by `/`, in the caller's case.
#[derive(Clone, Debug)]
pub(super) struct Name(String);

impl Name {
    /// Reads a name given by the game.
    pub fn new(text: &str) -> Result<Self, LoadErrorKind> {
        Self::at(Route::default(), text)
    }

    /// Reads a name found inside this asset, which is relative to the asset's folder unless it
    /// begins with a slash.
    pub fn resolve(&self, reference: &str) -> Result<Self, LoadErrorKind> {
        if reference.starts_with(['/', '\\']) {
            return Self::new(reference);
        }
        Self::at(Route::new(&self.0).join(".."), reference)
    }

    fn at(folder: Route<'_>, text: &str) -> Result<Self, LoadErrorKind> {
        let Route { climbs, parts } = folder.join(text);
        // Windows reads a part such as `C:` as a drive.
        let is_plain =
            |part: &&str| matches!(Path::new(part).components().next(), Some(Component::Normal(_)));
        if climbs > 0 || !parts.iter().all(is_plain) {
            return Err(LoadErrorKind::OutsideRoot(text.to_owned()));
        }
        Ok(Self(parts.join("/")))
    }

    /// The file that holds the asset of this name.
    pub fn xnb(&self) -> Self {
        Self(format!("{self}.xnb"))
    }

    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.0.split('/')
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The same for all spellings of one name.
    pub fn folded(&self) -> String {
        fold(&self.0)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
