//! Puts a header before a payload, and compresses it.

use std::borrow::Cow;
use std::io::{self, IoSlice};

use cna_formats::xnb::MAX_PAYLOAD_LEN;
use cna_formats::{Compression, Header};

use super::WriteError;

pub(super) fn write(
    header: Header,
    payload: &[&[u8]],
    sink: &mut dyn io::Write,
) -> Result<(), WriteError> {
    let payload_len = total_len(payload);
    if payload_len > MAX_PAYLOAD_LEN {
        return Err(WriteError::TooLarge(payload_len));
    }
    let whole = || match payload {
        [only] => Cow::Borrowed(*only),
        pieces => Cow::Owned(pieces.concat()),
    };
    let compressed = match header.compression {
        Compression::None => None,
        Compression::Lzx => Some(crate::lzx::compress(&whole())),
        Compression::Lz4 => Some(lz4_flex::block::compress(&whole())),
    };
    let compressed = compressed.as_deref();
    let stored = if compressed.is_some() { compressed.as_slice() } else { payload };

    let mut start = [0; 14];
    start[..6].copy_from_slice(&header.to_bytes());
    start[6..10].copy_from_slice(&((header.stored_len() + total_len(stored)) as u32).to_le_bytes());
    start[10..].copy_from_slice(&(payload_len as u32).to_le_bytes());
    let start = &start[..header.stored_len()];
    let mut slices: Vec<_> =
        [start].iter().chain(stored).map(|piece| IoSlice::new(piece)).collect();
    Ok(write_all(sink, &mut slices)?)
}

fn total_len(pieces: &[&[u8]]) -> usize {
    pieces.iter().map(|piece| piece.len()).sum()
}

/// Gives a file every piece in one system call, and lets a vector reserve its room once.
fn write_all(sink: &mut dyn io::Write, mut slices: &mut [IoSlice<'_>]) -> io::Result<()> {
    while !slices.is_empty() {
        match sink.write_vectored(slices) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut slices, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
