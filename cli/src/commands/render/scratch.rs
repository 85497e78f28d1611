//! The temporary folder that a source is built in.

use std::path::PathBuf;

use cna_pipeline::{Result, Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

/// The status of a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// A folder that goes when this is dropped, or when the program is told to stop.
pub(super) struct Scratch {
    path: Utf8PathBuf,
    _folder: TempDir,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("cna-content-")?;
        let path = PathBuf::from(folder.path());
        // It fails if a program that is built on this library has a handler of its own.
        let _ = ctrlc::set_handler(move || {
            let _ = std::fs::remove_dir_all(&path);
            std::process::exit(INTERRUPTED);
        });
        let path =
            Utf8PathBuf::try_from(folder.path().to_owned()).map_err(|it| it.into_io_error())?;
        Ok(Self { path, _folder: folder })
    }

    pub fn path(&self) -> &Utf8Path {
        &self.path
    }
}
