//! Reads bits from little-endian 16-bit words, highest bit first.

/// Past the end of its bytes this yields zeros; [`Bits::is_overrun`] tells afterwards, which keeps
/// that check out of the inner loop.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    /// The first byte that `count` does not cover.
    position: usize,
    /// The next bits, from the top.
    buffer: u64,
    count: u32,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0, buffer: 0, count: 0 }
    }

    /// Makes at least 48 bits ready.
    #[inline(always)]
    pub fn refill(&mut self) {
        const LOW_WORDS: u64 = 0x0000_FFFF_0000_FFFF;
        let next = match self.bytes.get(self.position..self.position + 8) {
            Some(next) => bytemuck::pod_read_unaligned(next),
            None => padded(self.bytes, self.position),
        };
        let halves = u64::rotate_left(next, 32);
        self.buffer |= ((halves & LOW_WORDS) << 16 | halves >> 16 & LOW_WORDS) >> self.count;
        self.position += (63 - self.count as usize) / 16 * 2;
        self.count |= 48;
    }

    /// The next `len` ready bits; `len` may be 0.
    #[inline(always)]
    pub fn peek(&self, len: u32) -> u32 {
        (self.buffer >> 1 >> (63 - len)) as u32
    }

    #[inline(always)]
    pub fn skip(&mut self, len: u32) {
        self.buffer <<= len;
        self.count -= len;
    }

    #[inline(always)]
    pub fn take(&mut self, len: u32) -> u32 {
        let value = self.peek(len);
        self.skip(len);
        value
    }

    /// Refills, and takes up to 32 bits.
    pub fn read(&mut self, len: u32) -> u32 {
        self.refill();
        self.take(len)
    }

    fn bits_used(&self) -> usize {
        self.position * 8 - self.count as usize
    }

    pub fn is_overrun(&self) -> bool {
        self.bits_used() > self.bytes.len() * 8
    }

    /// Skips 1 to 16 bits, to the start of a word.
    pub fn skip_padding(&mut self) {
        self.read(16 - (self.bits_used() % 16) as u32);
    }

    /// Takes whole bytes, from the start of a word or the end of other whole bytes.
    pub fn take_bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.bytes.get(self.bits_used() / 8..)?.split_at_checked(len)?;
        *self = Self::new(rest);
        Some(taken)
    }
}

#[cold]
fn padded(bytes: &[u8], position: usize) -> u64 {
    let rest = bytes.get(position..).unwrap_or_default();
    let mut padded = [0; 8];
    padded[..rest.len()].copy_from_slice(rest);
    u64::from_le_bytes(padded)
}
