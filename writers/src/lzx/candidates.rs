//! Finds, for every position, the nearest earlier occurrences of its first few bytes.
//!
//! A longer match is worth knowing only if no nearer one is as long. So one hash table for each of
//! several lengths gives nearly all that a search of every occurrence would, with no chain to walk.

use super::MAX_OFFSET;

/// How many bytes each table looks at.
const LENGTHS: [u32; FOUND] = [2, 3, 4, 8];
/// The offsets that are found for each position.
pub(super) const FOUND: usize = 4;
const TABLE_BITS: u32 = 16;

/// The three recent offsets, which the parser fills in, then the [`FOUND`] ones, then a 0
/// that rounds the size up.
pub(super) type Offsets = [u16; 8];

pub(super) struct Finder {
    /// The low 16 bits of the last position of each hash. A stale one makes a poor candidate,
    /// never a wrong one, because the parser compares the bytes.
    tables: Box<[[u16; 1 << TABLE_BITS]; FOUND]>,
}

/// The eight bytes at `position`.
#[inline(always)]
pub(super) fn word(data: &[u8], position: usize) -> u64 {
    bytemuck::pod_read_unaligned(&data[position..position + 8])
}

impl Finder {
    pub fn new() -> Self {
        Self { tables: bytemuck::zeroed_box() }
    }

    /// Records a position, and gives its candidates. They lie within the data, except at position 0.
    #[inline(always)]
    pub fn visit(&mut self, data: &[u8], position: usize, found: &mut [u16]) {
        let word = word(data, position);
        for ((table, len), found) in self.tables.iter_mut().zip(LENGTHS).zip(found) {
            let hash =
                word.wrapping_mul(0x9E37_79B9_7F4A_7C15 << (64 - 8 * len)) >> (64 - TABLE_BITS);
            let last = std::mem::replace(&mut table[hash as usize], position as u16);
            *found =
                (position as u16).wrapping_sub(last).wrapping_sub(1).min(MAX_OFFSET as u16 - 1) + 1;
        }
    }
}
