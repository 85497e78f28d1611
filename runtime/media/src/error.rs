//! Why something could not be played.

use std::path::{Path, PathBuf};

use cna_audio::AudioError;
use cna_codecs::CodecError;

/// Why something could not be played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MediaError {
    /// A file is missing, damaged, or in a format that cannot be decoded here.
    #[error("cannot play {}: {reason}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: CodecError,
    },
    /// A file has too many samples to hold as a sound effect.
    #[error("{} has over 1 GiB of samples; play it as a song", .0.display())]
    TooLong(PathBuf),
    /// The mixer would not take it.
    #[error(transparent)]
    Audio(#[from] AudioError),
    /// A queue has no song of this number.
    #[error("the queue has no song {0}")]
    NoSuchSong(usize),
    /// A video player has not been given a video.
    #[error("no video has been played yet")]
    NoVideo,
    /// The graphics device would not take a frame.
    #[cfg(feature = "video")]
    #[error(transparent)]
    Graphics(#[from] cna_graphics::GraphicsError),
}

impl MediaError {
    /// Blames a file.
    pub(crate) fn in_file(path: &Path) -> impl Fn(CodecError) -> Self {
        |reason| Self::File { path: path.to_owned(), reason }
    }
}
