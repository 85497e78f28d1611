//! Finds files below the content folder, in any letter case.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cna_formats::names::fold;
use parking_lot::Mutex;

use super::LoadErrorKind;
use super::name::Name;

/// A folder's entries by their folded names.
type Listing = HashMap<String, Vec<OsString>>;

#[derive(Debug)]
pub(super) struct Root {
    path: PathBuf,
    /// Spares a game that misspells every name from listing a large folder once for each.
    listings: Mutex<HashMap<PathBuf, Listing>>,
}

impl Root {
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        if !path.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        Ok(Self { path, listings: Mutex::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The real path of a regular file, with no link left in it.
    pub fn find(&self, name: &Name) -> Result<PathBuf, LoadErrorKind> {
        if let Some(path) = self.plain_file(name) {
            return Ok(path);
        }
        let as_spelt = self.path.join(name.as_str());
        let found = match as_spelt.canonicalize() {
            Err(error) if is_absence(&error) => self.respell(name)?.canonicalize(),
            found => found,
        };
        match found {
            Ok(path) if !path.starts_with(&self.path) => {
                Err(LoadErrorKind::OutsideRoot(name.to_string()))
            }
            Ok(path) if path.is_file() => Ok(path),
            Err(reason) if !is_absence(&reason) => {
                Err(LoadErrorKind::Io { path: as_spelt, reason })
            }
            _ => Err(LoadErrorKind::NotFound(as_spelt)),
        }
    }

    /// The usual case: spelt exactly, and through no link. Resolving the root's own path again
    /// would be a fifth of the time of a small asset.
    fn plain_file(&self, name: &Name) -> Option<PathBuf> {
        let (mut path, mut is_file) = (self.path.clone(), false);
        for part in name.parts() {
            path.push(part);
            is_file = path.symlink_metadata().ok().filter(|it| !it.is_symlink())?.is_file();
        }
        is_file.then_some(path)
    }

    /// Spells each part of `name` as the disk does, as far as the disk has it.
    fn respell(&self, name: &Name) -> Result<PathBuf, LoadErrorKind> {
        let mut listings = self.listings.lock();
        let mut path = self.path.clone();
        for part in name.parts() {
            if path.join(part).exists() {
                path.push(part);
                continue;
            }
            let folded = fold(part);
            let listing = listings.entry(path.clone()).or_default();
            let is_current = |found: &Vec<_>| found.iter().all(|name| path.join(name).exists());
            if !listing.get(&folded).is_some_and(is_current) {
                *listing = list(&path);
            }
            match listing.get(&folded).map(Vec::as_slice) {
                Some([only]) => path.push(only),
                Some([first, second, ..]) => {
                    return Err(LoadErrorKind::Ambiguous(path.join(first), path.join(second)));
                }
                _ => return Err(LoadErrorKind::NotFound(self.path.join(name.as_str()))),
            }
        }
        Ok(path)
    }
}

fn list(folder: &Path) -> Listing {
    let mut listing = Listing::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let folded = fold(&name.to_string_lossy());
        listing.entry(folded).or_default().push(name);
    }
    listing
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
