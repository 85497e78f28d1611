//! Measures what the mixer puts out.

#[cfg(feature = "device")]
mod device;
mod effects;
mod streams;
