//! Reads a packet from its most significant bit, and the two run-length codes of flags.

/// Reads zeros past the end, which [`has_overrun`](Self::has_overrun) then tells of.
#[derive(Clone)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

/// How many of the bits of [`Bits::word`] are sure to be the packet's.
pub(super) const WORD_BITS: u32 = 57;

/// The least length and the extra bits of each class of run.
const LONG_RUNS: [(usize, u32); 7] = [(1, 0), (2, 1), (4, 1), (6, 2), (10, 3), (18, 4), (34, 12)];
const SHORT_RUNS: [(usize, u32); 6] = [(1, 1), (3, 1), (5, 1), (7, 2), (11, 2), (15, 4)];
/// After a run of this length the flag is stated, since it need not change.
const MAX_RUN_LEN: usize = 4129;

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn has_overrun(&self) -> bool {
        self.position > self.bytes.len() * 8
    }

    /// What comes next, from the top.
    #[inline(always)]
    pub fn word(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(word) => *word,
            None => std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)),
        };
        u64::from_be_bytes(word) << (self.position % 8)
    }

    #[inline(always)]
    pub fn skip(&mut self, count: usize) {
        self.position += count;
    }

    /// The next `count` bits, which are at most 32.
    #[inline(always)]
    pub fn read(&mut self, count: u32) -> u32 {
        let value = (self.word() >> 32 >> (32 - count)) as u32;
        self.skip(count as usize);
        value
    }

    #[inline(always)]
    pub fn flag(&mut self) -> bool {
        self.read(1) == 1
    }

    /// Counts ones up to a zero, or until there are `most`.
    pub fn unary(&mut self, most: usize) -> usize {
        let ones = (self.word().leading_ones() as usize).min(most);
        self.skip((ones + 1).min(most));
        ones
    }

    pub fn long_runs(&mut self, count: usize) -> Option<Vec<bool>> {
        self.runs(count, &LONG_RUNS)
    }

    pub fn short_runs(&mut self, count: usize) -> Option<Vec<bool>> {
        self.runs(count, &SHORT_RUNS)
    }

    fn runs(&mut self, count: usize, classes: &[(usize, u32)]) -> Option<Vec<bool>> {
        let (mut flags, mut flag, mut len) = (Vec::with_capacity(count), false, MAX_RUN_LEN);
        while flags.len() < count {
            flag = if len == MAX_RUN_LEN { self.flag() } else { !flag };
            let (least, extra) = classes[self.unary(classes.len() - 1)];
            len = least + self.read(extra) as usize;
            flags.resize(flags.len() + len, flag);
        }
        (flags.len() == count).then_some(flags)
    }
}
