//! The user's music and pictures.

mod art;
mod catalog;
mod entries;
mod pictures;
mod playlist;
mod tags;
mod walk;

use std::io;
use std::path::{Path, PathBuf};

use catalog::Catalog;
pub use entries::*;
use pictures::Gallery;

/// Where a library's files are. XNA's other kind, a Windows Media Connect server, is not supported.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MediaSource {
    /// What to call it.
    pub name: String,
    /// The folders of songs and playlists.
    pub music: Vec<PathBuf>,
    /// The folders of pictures. Pictures are saved below the first.
    pub pictures: Vec<PathBuf>,
}

impl MediaSource {
    /// The user's Music and Pictures folders.
    pub fn local() -> Self {
        let folder =
            |named: Option<PathBuf>, usual| named.or_else(|| Some(dirs::home_dir()?.join(usual)));
        Self {
            name: "Local".into(),
            music: folder(dirs::audio_dir(), "Music").into_iter().collect(),
            pictures: folder(dirs::picture_dir(), "Pictures").into_iter().collect(),
        }
    }

    /// Every source of this machine: only the [local](Self::local) one.
    pub fn available() -> Vec<Self> {
        vec![Self::local()]
    }
}

/// A file or a folder that could not be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct LibraryError {
    /// The file or the folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a file or a folder.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is damaged: {0}")]
    Damaged(String),
    #[error("{0} cannot be played here")]
    Unplayable(String),
    #[error("its entry `{0}` is no song of the library")]
    MissingEntry(String),
    #[error("it is larger than {0}")]
    TooLarge(&'static str),
    #[error("it leads out of the pictures folder")]
    Outside,
}

impl Problem {
    fn damaged(reason: impl ToString) -> Self {
        Self::Damaged(reason.to_string())
    }

    fn at(self, path: &Path) -> LibraryError {
        LibraryError { path: path.to_owned(), problem: self }
    }
}

/// The songs, playlists and pictures below some folders, as they were at the last scan. Lists are
/// in the order of their names, and an album's songs in that of their tracks.
///
/// ```no_run
/// let library = cna_media::MediaLibrary::new(cna_media::MediaSource::local());
/// for album in library.albums() {
///     println!("{} by {}: {} songs", album.name, album.artist().name, album.songs().len());
/// }
/// ```
#[derive(Debug)]
pub struct MediaLibrary {
    source: MediaSource,
    catalog: Catalog,
    gallery: Gallery,
    skipped: Vec<LibraryError>,
}

impl MediaLibrary {
    /// Scans a source, on all cores. Only headers are read, and a folder that is missing is empty.
    pub fn new(source: MediaSource) -> Self {
        let mut skipped = Vec::new();
        let catalog = Catalog::scan(&source.music, &mut skipped);
        let gallery = Gallery::scan(&source.pictures, &mut skipped);
        Self { source, catalog, gallery, skipped }
    }

    /// Scans it again.
    pub fn refresh(&mut self) {
        *self = Self::new(std::mem::take(&mut self.source));
    }

    /// Where its files are.
    pub fn media_source(&self) -> &MediaSource {
        &self.source
    }

    /// What the scan passed over, and why.
    pub fn skipped(&self) -> &[LibraryError] {
        &self.skipped
    }

    /// Stores a PNG, JPEG, BMP or GIF file's bytes in the album `Saved Pictures`. Characters that
    /// cannot be in a file's name become `_`, and a name that is taken gets a number.
    pub fn save_picture(&mut self, name: &str, image: &[u8]) -> Result<Picture<'_>, LibraryError> {
        let root = self.source.pictures.first();
        let root = root.ok_or_else(|| {
            Problem::Io(io::Error::other("there is no pictures folder")).at(name.as_ref())
        })?;
        let path = pictures::save(root, name, image)?;
        self.gallery = Gallery::scan(&self.source.pictures, &mut Vec::new());
        self.pictures()
            .find(|it| it.path == path)
            .ok_or_else(|| Problem::Io(io::ErrorKind::NotFound.into()).at(&path))
    }
}
