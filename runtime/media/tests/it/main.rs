//! Songs, the library and video, against FFmpeg and on a simulated clock.

mod library;
mod songs;
#[cfg(feature = "video")]
mod video;
