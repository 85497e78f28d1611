//! Readers of source images, sounds, videos and fonts.

pub mod audio;
pub mod font;
pub mod image;
pub mod unpacked;
pub mod video;
