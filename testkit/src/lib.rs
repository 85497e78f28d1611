//! What the tests and benchmarks of several crates share.

mod display;
mod monogame;
mod peers;
mod picture;
mod process;
pub mod signal;

use std::path::{Path, PathBuf};

pub use display::Display;
pub use monogame::monogame_probe;
pub use peers::{Peer, faudio, fna_probe, fna_program, fna_render};
pub use picture::Picture;
pub use process::{Running, eventually, ffmpeg};

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate lies inside the repository")
}

/// A path in the folder of shared material: `$CNA_SHARED`, or `shared` beside the repository.
///
/// # Panics
/// If the path does not exist, so that a test without its input fails.
pub fn shared(relative: &str) -> PathBuf {
    let root = std::env::var_os("CNA_SHARED")
        .map_or_else(|| repository().with_file_name("shared"), PathBuf::from);
    let path = root.join(relative);
    assert!(
        path.exists(),
        "{} is missing; set CNA_SHARED to the folder that holds corpus/",
        path.display()
    );
    path
}

/// A path in the corpus of files made by other tools. Panics like [`shared`].
pub fn corpus(relative: &str) -> PathBuf {
    shared(&format!("corpus/{relative}"))
}

/// The corpus's sources that XNA has built: each with its result, and the settings that were used.
pub fn xna_pairs() -> Vec<(PathBuf, PathBuf, String)> {
    let table = std::fs::read_to_string(corpus("pairs/PAIRS.tsv")).expect("the table is readable");
    let rows = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let path = |name| corpus("pairs").join(name);
    rows.map(|row| (path(row[0]), path(row[1]), row[2].into())).collect()
}

/// Every file below `folder`, sorted.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.expect("the folder is readable"))
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect()
}

/// Copies every file below `from` to the same place below `to`. The copies are writable, though
/// the corpus is not.
pub fn copy_folder(from: &Path, to: &Path) {
    for file in files_below(from) {
        let relative = file.strip_prefix(from).expect("the file lies below");
        let bytes = std::fs::read(&file).expect("the file is readable");
        write_file(to.join(relative), bytes);
    }
}

/// Writes a file, making its folders first.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    let path = path.as_ref();
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(path, contents))
        .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
}
