//! Lists the files below some folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{LibraryError, Problem};

/// A file, and how many folders below its root it lies.
pub struct Found {
    pub path: PathBuf,
    pub depth: usize,
}

impl Found {
    /// Its extension, in lower case.
    pub fn extension(&self) -> String {
        self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }
}

/// The last part of a path, without its extension unless it is a folder's.
pub fn name_of(path: &Path, is_folder: bool) -> String {
    if is_folder { path.file_name() } else { path.file_stem() }
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// Every plain file that is not hidden. Links are followed, and each folder is entered once.
pub fn files(roots: &[PathBuf], skipped: &mut Vec<LibraryError>) -> Vec<Found> {
    let (mut entered, mut found) = (HashSet::new(), Vec::new());
    for root in roots.iter().filter(|it| it.exists()) {
        let is_new = |entry: &walkdir::DirEntry| {
            let is_hidden =
                entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
            !is_hidden
                && (!entry.file_type().is_dir()
                    || entry.path().canonicalize().map_or(true, |it| entered.insert(it)))
        };
        for entry in walkdir::WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_new)
        {
            match entry {
                Ok(it) if it.file_type().is_file() => {
                    found.push(Found { depth: it.depth().saturating_sub(1), path: it.into_path() })
                }
                Err(error) if error.loop_ancestor().is_none() => {
                    let path = error.path().unwrap_or(root).to_owned();
                    skipped.push(Problem::Io(error.into()).at(&path));
                }
                _ => {}
            }
        }
    }
    found
}
