//! The pages of an Ogg file (RFC 3533).

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, Read, Seek};

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::{Broken, little};

const HEADER_LEN: usize = 27;
const CHECKSUM: std::ops::Range<usize> = 22..26;
const ENDS_STREAM: u8 = 4;
/// The granule position of a page on which no packet ends.
const NO_GRANULE: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Page {
    pub offset: u64,
    pub serial: u32,
    pub granule: u64,
}

/// The pages on which a packet ends. Only their headers are read.
pub(crate) fn pages(file: File) -> Result<Vec<Page>, Broken> {
    let mut pages = Vec::new();
    walk(file, false, |page| pages.extend((page.granule != NO_GRANULE).then_some(page)))?;
    Ok(pages)
}

/// Checks each page's checksum. Some encoders never mark the last page, so that is only a doubt.
pub(super) fn check(file: File) -> Result<Option<String>, Broken> {
    let has_ended = walk(file, true, drop)?;
    Ok((!has_ended).then(|| "the file lacks the mark of its end, and may be cut short".into()))
}

/// Says whether every stream came to its end. Tags may follow once they have.
fn walk(file: File, sums: bool, mut each: impl FnMut(Page)) -> Result<bool, Broken> {
    let len = file.metadata().map_err(|_| Broken::Page(0))?.len();
    let (mut file, mut offset, mut open) = (BufReader::new(file), 0, BTreeSet::new());
    let (mut header, mut body) = ([0; HEADER_LEN], Vec::new());
    file.rewind().map_err(|_| Broken::Page(0))?;
    while offset < len {
        if file.read_exact(&mut header).is_err() || !header.starts_with(b"OggS") {
            return if open.is_empty() { Ok(true) } else { Err(Broken::Page(offset)) };
        }
        let rest_len = read_rest(&mut file, header, sums.then_some(&mut body));
        let end =
            rest_len.map(|rest| offset + (HEADER_LEN + rest) as u64).filter(|&end| end <= len);
        let field = |offset, width| little(&header, offset, width).expect("it is in the header");
        let page = Page { offset, serial: field(14, 4) as u32, granule: field(6, 8) };
        offset = end.ok_or(Broken::Page(offset))?;
        if header[5] & ENDS_STREAM == 0 {
            open.insert(page.serial);
        } else {
            open.remove(&page.serial);
        }
        each(page);
    }
    Ok(open.is_empty())
}

/// Passes the rest of a page, and gives its length. With room for its `body`, it is checked.
fn read_rest(
    file: &mut BufReader<File>,
    mut header: [u8; HEADER_LEN],
    body: Option<&mut Vec<u8>>,
) -> Option<usize> {
    let lacing = &mut [0; 255][..usize::from(header[26])];
    file.read_exact(lacing).ok()?;
    let body_len: usize = lacing.iter().map(|it| usize::from(*it)).sum();
    let Some(body) = body else {
        return file.seek_relative(body_len as i64).ok().map(|()| lacing.len() + body_len);
    };
    body.resize(body_len, 0);
    file.read_exact(body).ok()?;
    let (stated, mut sum) = (little(&header[CHECKSUM], 0, 4)?, Crc32::new(0));
    header[CHECKSUM].fill(0);
    [&header[..], lacing, body].into_iter().for_each(|part| sum.process_buf_bytes(part));
    (u64::from(sum.crc()) == stated).then_some(lacing.len() + body_len)
}
