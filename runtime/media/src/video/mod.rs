//! Video in a file, and playing it.

#[cfg(feature = "video")]
mod pictures;
#[cfg(feature = "video")]
mod player;
#[cfg(feature = "video")]
mod soundtrack;

use std::path::{Path, PathBuf};
use std::time::Duration;

use cna_codecs::video::Movie;
use cna_formats::VideoSoundtrackType;
#[cfg(feature = "video")]
pub use player::VideoPlayer;

use crate::MediaError;

/// A video that is streamed from a file: Ogg Theora, and through FFmpeg MP4, MOV, MKV, WebM, AVI or
/// WMV.
#[derive(Debug, Clone, PartialEq)]
pub struct Video {
    /// The file.
    pub path: PathBuf,
    /// How long it plays.
    pub duration: Duration,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Frames a second.
    pub frames_per_second: f32,
    /// What its sound holds.
    pub soundtrack: VideoSoundtrackType,
}

impl Video {
    /// The video in a file, which is read to learn its shape.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self, MediaError> {
        let path = path.into();
        let info = read(&path)?.info;
        Ok(Self {
            path,
            duration: info.duration,
            width: info.size[0],
            height: info.size[1],
            frames_per_second: info.rate.per_second() as f32,
            soundtrack: VideoSoundtrackType::Music,
        })
    }
}

fn read(path: &Path) -> Result<Movie, MediaError> {
    Movie::read(path, || Some("ffprobe".into())).map_err(MediaError::in_file(path))
}
