//! Decodes canonical Huffman codes of up to 16 bits.

use super::MAIN_SYMBOLS;
use super::bits::Bits;

/// What a tree without codes decodes to: past every alphabet, and too long for any match.
pub(super) const NO_SYMBOL: u32 = 0x3FF;

/// A table of `SIZE` entries, a power of two, answers for the short codes at once.
pub(super) struct Tree<const SIZE: usize> {
    /// The symbol above 6 bits of length, or 0 for the start of a longer code.
    table: [u16; SIZE],
    /// For each length, the first 16-bit pattern that begins with a longer code.
    limits: [u32; 17],
    /// For each length, how many codes are no longer.
    counts: [u32; 17],
    /// The symbols in the order of their codes.
    symbols: [u16; MAIN_SYMBOLS],
}

impl<const SIZE: usize> Tree<SIZE> {
    const BITS: u32 = SIZE.ilog2();

    pub fn new() -> Self {
        Self { table: [0; SIZE], limits: [0; 17], counts: [0; 17], symbols: [0; MAIN_SYMBOLS] }
    }

    /// Takes on the code with these lengths, which must be complete or have no symbols.
    pub fn build(&mut self, lengths: &[u8]) -> Result<(), &'static str> {
        let mut of_length = [0; 17];
        for &len in lengths {
            of_length[usize::from(len)] += 1;
        }
        for (len, count) in of_length.into_iter().enumerate().skip(1) {
            self.limits[len] = self.limits[len - 1] + (count << (16 - len));
            self.counts[len] = self.counts[len - 1] + count;
        }
        if ![0, 1 << 16].contains(&self.limits[16]) {
            return Err("a Huffman code is incomplete or overfull");
        }
        let mut next = self.counts;
        for (symbol, &len) in lengths.iter().enumerate().filter(|(_, len)| **len > 0) {
            let place = &mut next[usize::from(len) - 1];
            self.symbols[*place as usize] = symbol as u16;
            *place += 1;
        }
        let mut start = 0;
        for &symbol in &self.symbols[..self.counts[Self::BITS as usize] as usize] {
            let len = lengths[usize::from(symbol)];
            self.table[start..][..SIZE >> len].fill(symbol << 6 | u16::from(len));
            start += SIZE >> len;
        }
        self.table[start..].fill(0);
        Ok(())
    }

    /// The symbol and the length of the next code, if the table holds it; else zeros.
    #[inline(always)]
    pub fn peek_short(&self, bits: &Bits<'_>) -> (u32, u32) {
        let entry = u32::from(self.table[bits.peek(Self::BITS) as usize % SIZE]);
        (entry >> 6, entry & 63)
    }

    /// Takes one symbol, from at most 16 ready bits.
    #[inline(always)]
    pub fn take(&self, bits: &mut Bits<'_>) -> u32 {
        let (mut symbol, mut len) = self.peek_short(bits);
        if len == 0 {
            (symbol, len) = self.long_code(bits.peek(16));
        }
        bits.skip(len);
        symbol
    }

    #[cold]
    fn long_code(&self, pattern: u32) -> (u32, u32) {
        let Some(len) = (Self::BITS as usize + 1..=16).find(|&len| pattern < self.limits[len])
        else {
            return (NO_SYMBOL, 0);
        };
        let index = self.counts[len - 1] + ((pattern - self.limits[len - 1]) >> (16 - len));
        (self.symbols[index as usize].into(), len as u32)
    }
}
