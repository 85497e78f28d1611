//! The readers and writers, tested together and against what other tools made.

mod arbitrary;
mod bad_input;
mod codecs;
mod corpus;
mod fna;
mod large;
mod laws;
mod memory;
mod names;
mod pixels;
mod reports;

use cna_formats::{Compression, Header, SurfaceFormat, Texture2D, Value, Xnb};

/// A file for FNA that holds one value.
fn file_of(root: impl Into<Value>, compression: Compression) -> Vec<u8> {
    cna_writers::xnb::to_vec(&Xnb::new(Header { compression, ..Header::default() }, root)).unwrap()
}

/// A grey texture without mipmaps.
fn texture(format: SurfaceFormat, width: u32, height: u32) -> Texture2D {
    Texture2D { format, width, height, levels: vec![vec![0x80; format.level_len(width, height)]] }
}
