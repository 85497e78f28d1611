//! Processors that turn source assets into XNA content.

pub mod audio;
pub mod font;
pub mod texture;
pub mod video;
