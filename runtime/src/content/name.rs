//! Names of assets and files below the content folder.

use std::fmt;
use std::path::{Component, Path};

/// A path that cannot leave the content folder: plain parts joined by `/`, in the caller's case.
#[derive(Clone, Debug)]
pub(super) struct Name(String);

impl Name {
    /// Reads a name given by the game. `None` if it leads outside.
    pub fn new(text: &str) -> Option<Self> {
        Self::join(Vec::new(), text)
    }

    /// Reads a name found inside this asset, which is relative to the asset's folder unless it
    /// begins with a slash.
    pub fn resolve(&self, reference: &str) -> Option<Self> {
        if reference.starts_with(['/', '\\']) {
            return Self::new(reference);
        }
        let mut folder: Vec<_> = self.parts().collect();
        folder.pop();
        Self::join(folder, reference)
    }

    fn join<'a>(mut parts: Vec<&'a str>, text: &'a str) -> Option<Self> {
        for part in text.split(['/', '\\']) {
            match Path::new(part).components().next() {
                None | Some(Component::CurDir) => {}
                Some(Component::ParentDir) => drop(parts.pop()?),
                Some(Component::Normal(_)) => parts.push(part),
                Some(Component::Prefix(_) | Component::RootDir) => return None,
            }
        }
        Some(Self(parts.join("/")))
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

/// Removes letter case, one character at a time so that a letter's place in a word cannot matter.
pub(super) fn fold(text: &str) -> String {
    let upper = text.chars().flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase).collect()
}
