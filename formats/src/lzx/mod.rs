//! Decodes LZX as XNA frames it.
//!
//! The codec is that of Microsoft's cabinet files, with a window of 64 KiB. `docs/xnb.md`
//! describes the framing. The constants here serve the encoder too.

mod bits;
mod block;
mod huffman;

use block::Decoder;

/// The bytes that a frame expands to, except the last.
pub const FRAME_LEN: usize = 0x8000;
/// The shortest match.
pub const MIN_MATCH: usize = 2;
/// The longest match.
pub const MAX_MATCH: usize = 257;
/// The main tree's symbols: 256 literals, then 8 lengths for each of 32 slots of offsets.
pub const MAIN_SYMBOLS: usize = 512;
/// The length tree's symbols, which stand for matches of 9 bytes and more.
pub const LENGTH_SYMBOLS: usize = 249;
/// The symbols of the tree that codes the other trees.
pub const PRETREE_SYMBOLS: usize = 20;
/// The type of a block whose offsets are stored as plain bits.
pub const VERBATIM_BLOCK: u32 = 1;
/// The type of a block with a tree for the low three bits of its offsets.
pub const ALIGNED_BLOCK: u32 = 2;

/// How many bits of an offset follow its slot.
#[inline]
pub const fn extra_bits(slot: u32) -> u32 {
    (slot / 2).saturating_sub(1)
}

/// A damaged stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{problem} (in the frame at offset {offset})")]
pub struct LzxError {
    /// Where the frame begins in the stream.
    pub offset: usize,
    /// What is wrong.
    pub problem: &'static str,
}

struct Frame<'a> {
    /// Where its header begins in the stream.
    offset: usize,
    stored: &'a [u8],
    expanded_len: usize,
}

/// Expands a stream of frames to exactly `len` bytes.
pub fn decompress(stream: &[u8], len: usize) -> Result<Vec<u8>, LzxError> {
    // The frames must vouch for the length before any room is made.
    let mut total = 0_usize;
    for frame in frames(stream) {
        total = total.saturating_add(frame?.expanded_len);
    }
    if total != len {
        return Err(LzxError {
            offset: 0,
            problem: "the frames do not add up to the payload's size",
        });
    }
    let mut decoder = Decoder::new();
    // Room beyond a usual ratio is made only as data arrives, so a false size costs nothing.
    let mut output = Vec::with_capacity(len.min(stream.len().saturating_mul(32)) + block::SLACK);
    let mut start = 0;
    for frame in frames(stream) {
        let Frame { offset, stored, expanded_len } = frame?;
        let needed = start + expanded_len + block::SLACK;
        if needed > output.capacity() {
            output.reserve_exact(needed.saturating_mul(2).min(len + block::SLACK) - output.len());
        }
        output.resize(needed, 0);
        decoder
            .frame(stored, &mut output, start..start + expanded_len)
            .map_err(|problem| LzxError { offset, problem })?;
        start += expanded_len;
    }
    output.truncate(len);
    Ok(output)
}

fn frames(stream: &[u8]) -> impl Iterator<Item = Result<Frame<'_>, LzxError>> {
    let mut rest = stream;
    std::iter::from_fn(move || {
        let offset = stream.len() - rest.len();
        let fail = |problem| Some(Err(LzxError { offset, problem }));
        let size = |high, low| usize::from(u16::from_be_bytes([high, low]));
        let (expanded_len, stored_len, body) = match std::mem::take(&mut rest) {
            [] | [0] => return None,
            &[0xFF, a, b, c, d, ref body @ ..] => (size(a, b), size(c, d), body),
            [0xFF, ..] | [_] => return fail("a frame's header is cut short"),
            &[a, b, ref body @ ..] => (FRAME_LEN, size(a, b), body),
        };
        if expanded_len == 0 || stored_len == 0 {
            return None;
        }
        let Some((stored, after)) = body.split_at_checked(stored_len) else {
            return fail("a frame is cut short");
        };
        // The cheapest match takes two bits.
        if expanded_len > stored_len * 4 * MAX_MATCH {
            return fail("a frame is too short for the size that it claims");
        }
        rest = after;
        Some(Ok(Frame { offset, stored, expanded_len }))
    })
}
