//! Decodes sound files and runs FFmpeg, for the compiler and the runtime alike.

mod error;
pub mod ffmpeg;
pub mod sound;

pub use error::{CodecError, Result};
