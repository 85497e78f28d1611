//! Readers of source images, sounds and fonts.

pub mod audio;
pub mod font;
pub mod image;
pub mod unpacked;
