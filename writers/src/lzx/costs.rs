//! Estimates what each token will cost, from the tokens before it.
//!
//! Everything is integer arithmetic, so every machine makes the same choices.

use cna_formats::lzx::{LENGTH_SYMBOLS, extra_bits};

use super::token::{Counts, FIRST_ALIGNED_SLOT};

/// One bit, in the unit of costs. The low bits stay free for the parser's own use.
pub(super) const BIT: u32 = 1 << 15;
/// The bits of a cost that are always zero.
pub(super) const FREE_BITS: u32 = 12;

/// The logarithm to base 2, times 2^16, to within 0.01.
#[inline(always)]
pub(super) fn log2(number: u32) -> u32 {
    // A float's exponent and fraction give a straight line between powers of two; a parabola bends it.
    let linear = ((number as i32 as f32).to_bits() >> 7).wrapping_sub(127 << 16);
    let fraction = linear & 0xFFFF;
    linear.wrapping_add((((fraction * (0x10000 - fraction)) >> 16) * 22_700) >> 16)
}

pub(super) struct Costs {
    /// Recent counts, times 16, with the older ones fading.
    counts: Counts,
    pub literal: [u32; 256],
    /// For each slot, a match of 2 to 8 bytes and the start of a longer one, with their extra bits.
    pub matched: [[u32; 8]; 32],
    /// What each length from 9 adds.
    pub length: [u32; LENGTH_SYMBOLS],
    /// What the low three bits of an offset add in the slots that have as many.
    pub aligned: [u32; 8],
}

impl Costs {
    /// A first guess for data that begins like `sample`.
    pub fn new(sample: &[u8]) -> Self {
        let mut counts = Counts::NONE;
        sample.iter().for_each(|&byte| counts.main[usize::from(byte)] += 2);
        counts.main[..256].iter_mut().for_each(|count| *count = (*count).min(128));
        counts.main[256..].fill(8);
        counts.main[256..256 + 24].fill(32);
        let mut costs =
            Self { counts, literal: [0; _], matched: [[0; _]; _], length: [0; _], aligned: [0; _] };
        costs.learn(&Counts::NONE);
        costs
    }

    #[inline(always)]
    pub fn learn(&mut self, new: &Counts) {
        self.counts.combine(new, |old, new| old - old / 4 + 16 * new);
        let mut main = [0; 512];
        price(&self.counts.main, &mut main);
        price(&self.counts.length, &mut self.length);
        price(&self.counts.aligned, &mut self.aligned);
        self.literal.copy_from_slice(&main[..256]);
        for (slot, (costs, symbols)) in
            (0..).zip(self.matched.iter_mut().zip(main[256..].as_chunks::<8>().0))
        {
            let plain_bits = extra_bits(slot) - if slot >= FIRST_ALIGNED_SLOT { 3 } else { 0 };
            *costs = symbols.map(|cost| cost + plain_bits * BIT);
        }
    }
}

#[inline(always)]
fn price(counts: &[u32], costs: &mut [u32]) {
    const UNSEEN: u32 = 4;
    let total = log2(counts.iter().map(|count| count + UNSEEN).sum());
    for (cost, count) in costs.iter_mut().zip(counts) {
        let exact = total.saturating_sub(log2(count + UNSEEN)) / 2;
        *cost = (exact + (1 << FREE_BITS) / 2).clamp(BIT, 14 * BIT) >> FREE_BITS << FREE_BITS;
    }
}
