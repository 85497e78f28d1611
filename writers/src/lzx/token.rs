//! Literals and matches as they will be coded, and counts of their symbols.

use cna_formats::lzx::{LENGTH_SYMBOLS, MAIN_SYMBOLS, MIN_MATCH, extra_bits};

/// Matches of this length and more also have a symbol of the length tree.
pub(super) const LONG_MATCH: usize = 9;
/// The first slot with three extra bits, which an aligned block codes with a tree.
pub(super) const FIRST_ALIGNED_SLOT: u32 = 8;

/// The main symbol in 9 bits, then the length in 9, then the offset's extra bits in 14.
#[derive(Clone, Copy)]
pub(super) struct Token(u32);

/// The slot of a position: 0 to 2 for a recent offset, or any offset plus 2.
#[inline(always)]
pub(super) fn slot_of(position: u32) -> u32 {
    // Slots come two to each power of two, so seven more bits make fourteen more slots.
    static SMALL: [u8; 512] = {
        let (mut slots, mut position) = ([0; 512], 0_usize);
        while position < 512 {
            let top = (position | 2).ilog2();
            slots[position] = (2 * top as usize - 2 + (position >> (top - 1))) as u8;
            position += 1;
        }
        slots
    };
    let is_large = u32::from(position >= 512);
    u32::from(SMALL[(position >> (7 * is_large)) as usize % 512]) + 14 * is_large
}

impl Token {
    pub fn literal(byte: u8) -> Self {
        Self(u32::from(byte) | 1 << 9)
    }

    /// A match at a position as [`slot_of`] takes it.
    pub fn matched(position: u32, len: usize) -> Self {
        let slot = slot_of(position);
        let symbol = 256 + slot * 8 + (len.min(LONG_MATCH) - MIN_MATCH) as u32;
        Self(symbol | (len as u32) << 9 | (position & ((1 << extra_bits(slot)) - 1)) << 18)
    }

    pub fn symbol(self) -> usize {
        self.0 as usize % 512
    }

    /// The bytes that it stands for.
    pub fn len(self) -> usize {
        (self.0 >> 9) as usize % 512
    }

    /// 0 for a literal.
    pub fn slot(self) -> u32 {
        (self.symbol() as u32 / 8).saturating_sub(32)
    }

    pub fn extra(self) -> u32 {
        self.0 >> 18
    }
}

/// How often each symbol of the three trees is used.
#[derive(Clone)]
pub(super) struct Counts {
    pub main: [u32; MAIN_SYMBOLS],
    pub length: [u32; LENGTH_SYMBOLS],
    pub aligned: [u32; 8],
}

impl Counts {
    pub const NONE: Self = Self { main: [0; _], length: [0; _], aligned: [0; _] };

    pub fn of(tokens: &[Token]) -> Self {
        let mut counts = Self::NONE;
        for token in tokens {
            counts.main[token.symbol()] += 1;
            counts.aligned[token.extra() as usize % 8] +=
                u32::from(token.slot() >= FIRST_ALIGNED_SLOT);
            if token.len() >= LONG_MATCH {
                counts.length[token.len() - LONG_MATCH] += 1;
            }
        }
        counts
    }

    pub fn trees(&self) -> [&[u32]; 3] {
        [&self.main, &self.length, &self.aligned]
    }

    /// Replaces each count by `combine` of it and the other's.
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u32, u32) -> u32) {
        let trees: [&mut [u32]; 3] = [&mut self.main, &mut self.length, &mut self.aligned];
        for (own, other) in trees.into_iter().zip(other.trees()) {
            own.iter_mut().zip(other).for_each(|(own, other)| *own = combine(*own, *other));
        }
    }
}
