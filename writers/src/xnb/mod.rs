//! Writes XNB files.

mod container;
mod error;
mod graphics;
mod media;
mod model;
pub(crate) mod output;
mod table;
mod writer;
mod xna31;

use std::io;

use cna_formats::Xnb;
use cna_formats::xnb::Container;

pub use error::WriteError;
use writer::Writer;

/// Writes a file. Unless it is compressed, large arrays go to `sink` from where they lie.
///
/// Nothing is written if the asset cannot be stored.
pub fn write(xnb: &Xnb, sink: &mut impl io::Write) -> Result<(), WriteError> {
    let (table, body) = Writer::payload(xnb)?;
    let pieces: Vec<_> = table.pieces().chain(body.pieces()).collect();
    container::write(xnb.header, &pieces, sink)
}

/// The bytes of a file.
pub fn to_vec(xnb: &Xnb) -> Result<Vec<u8>, WriteError> {
    let mut file = Vec::new();
    write(xnb, &mut file)?;
    Ok(file)
}

/// Writes a payload as it is, compressed as the header says, whatever types it holds.
pub fn write_container(
    container: &Container<'_>,
    sink: &mut impl io::Write,
) -> Result<(), WriteError> {
    container::write(container.header, &[&container.payload], sink)
}
