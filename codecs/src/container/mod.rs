//! The outer structure of sound and video files, which tells whether they are whole.
//!
//! Decoders play as much as there is, as a player should. A build must not ship half a file, and
//! copies some files without decoding them.

pub(crate) mod asf;
pub(crate) mod mp4;
pub(crate) mod ogg;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

/// Programs that write to a pipe cannot go back to fill in a length, and leave one above this.
pub(crate) const UNKNOWN_LEN: u64 = 0x7fff_0000;
/// Some programs count a chunk's own header in its length.
pub(crate) const CHUNK_HEADER_LEN: u64 = 8;
const ADTS_HEADER_LEN: u64 = 7;
pub(crate) const MATROSKA_SIGNATURE: &[u8] = b"\x1a\x45\xdf\xa3";

/// How a file falls short of its own structure.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Broken {
    #[error("the file is cut short: it has {len} bytes, and its headers count {stated}")]
    Cut { len: u64, stated: u64 },
    #[error("the Ogg page at byte {0} is broken or cut short")]
    Page(u64),
}

/// Refuses a file that is broken, and describes one that may be. FFmpeg's names tell containers.
pub(crate) fn check(mut file: File, container: &str) -> Result<Option<String>, Broken> {
    let len = file.metadata().map_or(0, |it| it.len());
    let stated = match container {
        "ogg" => return ogg::check(file),
        "asf" => asf::stated_len(&mut file),
        "mov" => mp4::stated_len(&mut file, len),
        "aac" => adts_len(&mut file),
        "matroska" => matroska_len(&mut file),
        _ => chunks_len(&mut file),
    };
    match stated {
        Some(stated) if stated > len => Err(Broken::Cut { len, stated }),
        _ => Ok(None),
    }
}

/// The end of a RIFF file or one of its relatives. A long AVI file is several in a row.
fn chunks_len(file: &mut File) -> Option<u64> {
    let mut end = 0;
    while let Some(header) = read(file, end, 28) {
        let len = match header.get(..4) {
            Some(b"RIFF") => little(&header, 4, 4).filter(|&len| len < UNKNOWN_LEN),
            Some(b"RIFX" | b"FORM") => big(&header, 4, 4).filter(|&len| len < UNKNOWN_LEN),
            Some(b"RF64") => little(&header, 20, 8).filter(|&len| len < i64::MAX as u64),
            _ => None,
        };
        match len {
            Some(len) if end + len != file.metadata().ok()?.len() => {
                end = end.checked_add(CHUNK_HEADER_LEN + len)?;
            }
            _ => break,
        }
    }
    Some(end)
}

/// The end of the segment that follows the header, unless it was recorded live.
fn matroska_len(file: &mut File) -> Option<u64> {
    let mut element_end = |start: u64| {
        let header = read(file, start + MATROSKA_SIGNATURE.len() as u64, 8)?;
        // A length has one byte more than it has leading zeros, and all ones if it is unknown.
        let width = header.first()?.leading_zeros() as usize + 1;
        let ones = (1 << (7 * width)) - 1;
        let len = Some(big(&header, 0, width)? & ones).filter(|&len| len != ones)?;
        Some(start + (MATROSKA_SIGNATURE.len() + width) as u64 + len)
    };
    element_end(0).and_then(element_end)
}

/// The end of the last frame of bare AAC. An ID3 tag may come first.
fn adts_len(file: &mut File) -> Option<u64> {
    let mut end = 0;
    while let Some(header) = read(file, end, 10) {
        end += match header[..] {
            [b'I', b'D', b'3', _, _, _, ref len @ ..] => {
                10 + len.iter().fold(0, |sum, &byte| sum << 7 | u64::from(byte))
            }
            [0xFF, second, ..] if second & 0xF6 == 0xF0 => {
                big(&header, 3, 3).map_or(0, |bits| bits >> 5 & 0x1FFF).max(ADTS_HEADER_LEN)
            }
            _ => break,
        };
    }
    Some(end)
}

/// Up to `len` bytes from `offset` on.
pub(crate) fn read(file: &mut File, offset: u64, len: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset)).ok()?;
    file.take(len).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// A big-endian number of `width` bytes.
pub(crate) fn big(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    Some(bytes.get(offset..offset + width)?.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
}

/// A little-endian number of `width` bytes.
pub(crate) fn little(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    Some(big(bytes, offset, width)?.swap_bytes() >> (64 - 8 * width))
}
