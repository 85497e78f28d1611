//! Finds the real start and length of the sound in an MP4 file.
//!
//! An AAC encoder adds about 1,000 frames before the sound and pads its end. The file says how
//! many in an edit list or in iTunes' `iTunSMPB` tag; Symphonia applies neither.

use std::fs::File;

use crate::container::big;
use crate::container::mp4::{children, find, head};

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
    pub fn read(file: &mut File) -> Option<Self> {
        let whole = 0..file.metadata().ok()?.len();
        let movie = find(file, &whole, &[b"moov"])?;
        let (movie_scale, _) = timing(&head(file, &movie, &[b"mvhd"])?)?;
        let track = children(file, &movie, b"trak").into_iter().find(|track| {
            head(file, track, &[b"mdia", b"hdlr"])
                .is_some_and(|handler| handler.get(8..12) == Some(b"soun"))
        })?;
        let (media_scale, media_length) = timing(&head(file, &track, &[b"mdia", b"mdhd"])?)?;
        let edits = head(file, &track, &[b"edts", b"elst"])?;
        let width = field_width(&edits)?;
        let (length, start) = (big(&edits, 8, width)?, big(&edits, 8 + width, width)?);
        (big(&edits, 4, 4)? == 1 && start < media_length).then(|| Self {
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
    Some((big(header, 4 + 2 * width, 4)?, big(header, 8 + 2 * width, width)?))
}

fn field_width(body: &[u8]) -> Option<usize> {
    Some(if *body.first()? == 1 { 8 } else { 4 })
}
