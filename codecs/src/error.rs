//! Why a file could not be decoded.

use std::io;

use crate::sound::{MOST_CHANNELS, RATES};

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
                format!("use 1 to {MOST_CHANNELS} channels at {lowest} to {highest} Hz"),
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
