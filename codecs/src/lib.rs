//! Decodes sound and video files and runs FFmpeg, for the compiler and the runtime alike.

mod container;
mod error;
pub mod ffmpeg;
pub mod sound;
pub mod video;

pub use error::{CodecError, Result};
