//! Finds the real start and length of the sound in an MP4 file.
//!
//! An AAC encoder adds about 1,000 frames before the sound and pads its end. The file says how
//! many in an edit list or in iTunes' `iTunSMPB` tag; Symphonia applies neither.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

/// The frames to keep of a decoder's output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Trim {
    pub skip: u64,
    pub keep: Option<u64>,
}

impl Trim {
    /// Reads iTunes' tag: hexadecimal numbers for zero, the delay, the padding and the length.
    pub fn from_itunes_tag(value: &str) -> Option<Self> {
        let number = |index| u64::from_str_radix(value.split_whitespace().nth(index)?, 16).ok();
        Some(Self { skip: number(1)?, keep: number(3).filter(|&frames| frames > 0) })
    }
}

/// An edit list that plays a single stretch. Each time is in ticks, with the ticks in a second.
pub(super) struct Edit {
    start: (u64, u64),
    length: (u64, u64),
    /// From the start to the end of the media.
    remaining: (u64, u64),
}

impl Edit {
    /// Reads that of the first sound track.
    pub fn read(file: &mut (impl Read + Seek)) -> Option<Self> {
        let whole = 0..file.seek(SeekFrom::End(0)).ok()?;
        let movie = find(file, &whole, &[b"moov"])?;
        let (movie_scale, _) = timing(&head(file, &movie, &[b"mvhd"])?)?;
        let track = children(file, &movie, b"trak").into_iter().find(|track| {
            head(file, track, &[b"mdia", b"hdlr"])
                .is_some_and(|handler| handler.get(8..12) == Some(b"soun"))
        })?;
        let (media_scale, media_length) = timing(&head(file, &track, &[b"mdia", b"mdhd"])?)?;
        let edits = head(file, &track, &[b"edts", b"elst"])?;
        let width = field_width(&edits)?;
        let (length, start) = (number(&edits, 8, width)?, number(&edits, 8 + width, width)?);
        (number(&edits, 4, 4)? == 1 && start < media_length).then(|| Self {
            start: (start, media_scale),
            length: (length, movie_scale),
            remaining: (media_length - start, media_scale),
        })
    }

    pub fn trim(&self, rate: u32) -> Option<Trim> {
        let frames =
            |(ticks, scale): (u64, u64)| ticks.checked_mul(rate.into())?.checked_div(scale);
        // The edit is rounded, usually to a millisecond, while the media's length is exact.
        let (length, remaining) = (frames(self.length)?, frames(self.remaining)?);
        let is_whole =
            length == 0 || remaining.saturating_sub(length) <= frames((1, self.length.1))?;
        Some(Trim {
            skip: frames(self.start)?,
            keep: Some(if is_whole { remaining } else { length }),
        })
    }
}

/// Ticks a second and length in ticks, from a movie or media header.
fn timing(header: &[u8]) -> Option<(u64, u64)> {
    let width = field_width(header)?;
    Some((number(header, 4 + 2 * width, 4)?, number(header, 8 + 2 * width, width)?))
}

fn field_width(body: &[u8]) -> Option<usize> {
    Some(if *body.first()? == 1 { 8 } else { 4 })
}

fn number(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    Some(bytes.get(offset..offset + width)?.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
}

/// The first bytes of the box at `path`.
fn head(file: &mut (impl Read + Seek), parent: &Range<u64>, path: &[&[u8; 4]]) -> Option<Vec<u8>> {
    let body = find(file, parent, path)?;
    read(file, body.start, (body.end - body.start).min(32))
}

fn read(file: &mut (impl Read + Seek), offset: u64, len: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset)).ok()?;
    file.take(len).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn find(
    file: &mut (impl Read + Seek),
    parent: &Range<u64>,
    path: &[&[u8; 4]],
) -> Option<Range<u64>> {
    path.iter()
        .try_fold(parent.clone(), |parent, name| children(file, &parent, name).into_iter().next())
}

/// The bodies of the boxes called `name` directly inside `parent`.
fn children(file: &mut (impl Read + Seek), parent: &Range<u64>, name: &[u8; 4]) -> Vec<Range<u64>> {
    let mut offset = parent.start;
    let boxes = std::iter::from_fn(|| {
        let header = read(file, offset, 16)?;
        let (header_len, len) = match number(&header, 0, 4)? {
            0 => (8, parent.end - offset),
            1 => (16, number(&header, 8, 8)?),
            len => (8, len),
        };
        let body = offset + header_len..offset.checked_add(len)?;
        offset = body.end;
        (body.start <= body.end && body.end <= parent.end)
            .then(|| (header.get(4..8) == Some(name), body))
    });
    boxes.filter_map(|(wanted, body)| wanted.then_some(body)).collect()
}
