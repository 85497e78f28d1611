//! Why a file could not be decoded.

use std::io;

use crate::sound::{MAX_CHANNELS, RATES};
use crate::video::{Info, MAX_FRAMES_A_SECOND, MAX_SIDE};

/// What decoding returns.
pub type Result<T> = std::result::Result<T, CodecError>;

/// Why a file could not be decoded.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum CodecError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is not in a known sound format")]
    Unknown,
    #[error("{0}")]
    Damaged(String),
    #[error("the sound has no samples")]
    Empty,
    #[error("the file holds several streams, one after another")]
    Chained,
    #[error("the sound has {channels} channels at {rate} Hz")]
    Limit { channels: usize, rate: u32 },
    #[error("FFmpeg is needed to {0}, and `ffmpeg` is not on PATH")]
    NeedsFfmpeg(String),
    #[error("the file is not in a known video format")]
    UnknownVideo,
    #[error("the video is damaged: {0}")]
    DamagedVideo(String),
    #[error("the file has no picture")]
    NoPicture,
    #[error(
        "the video has {}x{} pixels at {} frames a second for {:?}",
        .0.size[0], .0.size[1], .0.rate.per_second(), .0.duration
    )]
    VideoLimit(Info),
    #[error("FFmpeg is needed for this video, and `ffmpeg` or `ffprobe` is not on PATH")]
    VideoNeedsFfmpeg,
}

impl CodecError {
    /// Its stable code and its remedy, unless it is the system's.
    pub fn advice(&self) -> Option<(&'static str, String)> {
        let (lowest, highest) = RATES.into_inner();
        Some(match self {
            Self::Io(_) => return None,
            Self::Unknown => {
                ("audio-unknown", "save it as WAV, AIFF, FLAC, Ogg, MP3, M4A or WMA".into())
            }
            Self::Damaged(_) => ("audio-damaged", "export the sound again".into()),
            Self::Empty => ("audio-empty", "export the sound again".into()),
            Self::Chained => ("audio-chained", "export it again as one stream".into()),
            Self::Limit { .. } => (
                "audio-limit",
                format!("use 1 to {MAX_CHANNELS} channels at {lowest} to {highest} Hz"),
            ),
            Self::UnknownVideo => {
                ("video-unknown", "save it as MP4, MOV, MKV, WebM, AVI, WMV or Ogg".into())
            }
            Self::DamagedVideo(_) => ("video-damaged", "export the video again".into()),
            Self::NoPicture => {
                ("video-no-picture", "give a sound the extension of a sound file".into())
            }
            Self::VideoLimit(_) => (
                "video-limit",
                format!(
                    "keep to {MAX_SIDE} pixels a side, {MAX_FRAMES_A_SECOND} frames a second and 24 days"
                ),
            ),
            Self::VideoNeedsFfmpeg => (
                "needs-ffmpeg",
                "install FFmpeg, or save the video as Ogg Theora with Vorbis".into(),
            ),
            Self::NeedsFfmpeg(_) => (
                "needs-ffmpeg",
                "install FFmpeg, or save the sound as WAV, FLAC, Ogg Vorbis or MP3".into(),
            ),
        })
    }
}

#[cfg(feature = "pipeline")]
impl From<CodecError> for cna_pipeline::Diagnostic {
    fn from(error: CodecError) -> Self {
        match error.advice() {
            Some((code, help)) => Self::error(code, error).with_help(help),
            None => Self::error("io", error),
        }
    }
}
