//! Finds the payload of a file, and decompresses it.

use std::borrow::Cow;

use super::reader::BuiltInOnly;
use super::{
    GameReaders, Header, Input, Place, ReadError, ReadErrorKind, Reader, ReaderEntry, Xnb, table,
};
use crate::{Compression, lzx};

/// The most bytes that a payload may have. .NET's runtimes hold a payload in one array, which can
/// be no longer.
pub const MAX_PAYLOAD_LEN: usize = i32::MAX as usize;

/// An LZ4 byte adds at most this many to the length of a match.
const LZ4_BEST_RATIO: usize = 255;

/// A file whose payload is at hand but not yet understood. Every sound file gets this far,
/// whatever types it holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Container<'a> {
    /// What the file says about itself.
    pub header: Header,
    /// The payload, decompressed.
    pub payload: Cow<'a, [u8]>,
}

impl<'a> Container<'a> {
    /// Reads the header and decompresses the payload. Like the runtimes, this ignores whatever
    /// lies past the size that the header gives.
    pub fn open(file: &'a [u8]) -> Result<Self, ReadError> {
        let header = Header::read(file)?;
        let mut input = Input::new(&file[6..], Place::File(6));
        let declared = input.plain::<u32>()? as usize;
        let Some(stored) = file.get(header.stored_len()..declared) else {
            return Err(if declared > file.len() {
                ReadError::new(
                    Place::File(file.len()),
                    ReadErrorKind::CutShort { declared, found: file.len() },
                )
            } else {
                ReadError::new(
                    Place::File(6),
                    ReadErrorKind::Invalid("the file's size is less than its header's"),
                )
            });
        };
        let payload = match header.compression {
            Compression::None => Cow::Borrowed(stored),
            codec => Cow::Owned(decompress(codec, stored, input.plain::<u32>()? as usize)?),
        };
        Ok(Self { header, payload })
    }

    /// The table of readers.
    pub fn readers(&self) -> Result<Vec<ReaderEntry>, ReadError> {
        table::read(&mut self.input()).map(|(entries, _)| entries)
    }

    /// Reads a payload that holds only built-in types.
    pub fn read(&self) -> Result<Xnb, ReadError> {
        self.read_with(&BuiltInOnly)
    }

    /// Reads the payload, handing a game's own types to `game`.
    pub fn read_with(&self, game: &dyn GameReaders) -> Result<Xnb, ReadError> {
        Reader::read_payload(self.header, self.input(), game)
    }

    fn input(&self) -> Input<'_> {
        let start = match self.header.compression {
            Compression::None => Place::File(self.header.stored_len()),
            _ => Place::Decompressed(0),
        };
        Input::new(&self.payload, start)
    }
}

fn decompress(codec: Compression, stored: &[u8], len: usize) -> Result<Vec<u8>, ReadError> {
    let damaged = |offset: usize, problem: String| {
        ReadError::new(Place::File(14 + offset), ReadErrorKind::Compressed { codec, problem })
    };
    if len > MAX_PAYLOAD_LEN {
        return Err(ReadError::new(Place::File(10), ReadErrorKind::PayloadTooLarge(len)));
    }
    if codec == Compression::Lzx {
        return lzx::decompress(stored, len).map_err(|it| damaged(it.offset, it.problem.into()));
    }
    if len > stored.len().saturating_mul(LZ4_BEST_RATIO) {
        return Err(damaged(0, format!("{} bytes cannot expand to {len}", stored.len())));
    }
    let mut payload = vec![0; len];
    match lz4_flex::block::decompress_into(stored, &mut payload) {
        Ok(found) if found == len => Ok(payload),
        Ok(found) => Err(damaged(0, format!("it expands to {found} bytes, not {len}"))),
        Err(error) => Err(damaged(0, error.to_string())),
    }
}
