//! MP4 and QuickTime: nested boxes, each with a length and a name.

use std::fs::File;
use std::ops::Range;

use super::{big, read};

pub(crate) type Name = [u8; 4];

/// The end of the last box that holds samples or their index. Cameras append data of their own.
pub(super) fn stated_len(file: &mut File, len: u64) -> Option<u64> {
    let needed = boxes(file, 0..len).filter(|it| [b"mdat", b"moov", b"moof"].contains(&&it.0));
    needed.map(|(_, body)| body.end).last()
}

/// The first bytes of the box at `path`.
pub(crate) fn head(file: &mut File, parent: &Range<u64>, path: &[&Name]) -> Option<Vec<u8>> {
    let body = find(file, parent, path)?;
    read(file, body.start, (body.end - body.start).min(32))
}

/// The body of the box at `path`.
pub(crate) fn find(file: &mut File, parent: &Range<u64>, path: &[&Name]) -> Option<Range<u64>> {
    path.iter()
        .try_fold(parent.clone(), |parent, name| children(file, &parent, name).into_iter().next())
}

/// The bodies of the boxes called `name` directly inside `parent`.
pub(crate) fn children(file: &mut File, parent: &Range<u64>, name: &Name) -> Vec<Range<u64>> {
    let named = boxes(file, parent.clone()).filter(|it| it.0 == *name && it.1.end <= parent.end);
    named.map(|(_, body)| body).collect()
}

/// The name and body of each box that starts inside `parent`. The last may overrun it.
fn boxes(file: &mut File, parent: Range<u64>) -> impl Iterator<Item = (Name, Range<u64>)> {
    let mut offset = parent.start;
    std::iter::from_fn(move || {
        let header = read(file, offset, 16).filter(|_| offset < parent.end)?;
        let (header_len, len) = match big(&header, 0, 4)? {
            0 => (8, parent.end - offset),
            1 => (16, big(&header, 8, 8)?),
            len => (8, len),
        };
        let body = offset + header_len..offset.checked_add(len)?;
        offset = body.end;
        Some((*header[4..].first_chunk()?, body)).filter(|_| len >= header_len)
    })
}
