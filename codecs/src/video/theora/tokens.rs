//! The coefficients of a frame's blocks (section 7.7 of the specification).
//!
//! A packet holds the token of every block at one zigzag index before any at the next. To read it,
//! it is enough to count the blocks that are due at each index. Which block a token belongs to
//! comes out later, when each block in turn takes its own from the front of each index's list.

use std::sync::OnceLock;

use super::bits::{Bits, WORD_BITS};

/// Codes up to this length are found in one step.
const QUICK_BITS: u32 = 10;

/// What a token's number stands for. Its extra bits follow in the order of these fields.
#[derive(Clone, Copy)]
struct Meaning {
    /// The least value, and the bits of its sign and of what adds to its magnitude.
    value: i16,
    sign_bits: u8,
    value_bits: u8,
    /// The least count of blocks that it ends, or of coefficients that it covers.
    count: u8,
    count_bits: u8,
    ends_blocks: bool,
}

const fn ending(count: u8, count_bits: u8) -> Meaning {
    Meaning { ends_blocks: true, ..exact(0, count, count_bits) }
}

const fn exact(value: i16, count: u8, count_bits: u8) -> Meaning {
    Meaning { value, sign_bits: 0, value_bits: 0, count, count_bits, ends_blocks: false }
}

const fn signed(value: i16, value_bits: u8, zeros: u8, count_bits: u8) -> Meaning {
    Meaning { sign_bits: 1, value_bits, ..exact(value, zeros + 1, count_bits) }
}

#[rustfmt::skip]
const MEANINGS: [Meaning; 32] = [
    ending(1, 0), ending(2, 0), ending(3, 0), ending(4, 2), ending(8, 3), ending(16, 4),
    ending(0, 12), exact(0, 1, 3), exact(0, 1, 6),
    exact(1, 1, 0), exact(-1, 1, 0), exact(2, 1, 0), exact(-2, 1, 0),
    signed(3, 0, 0, 0), signed(4, 0, 0, 0), signed(5, 0, 0, 0), signed(6, 0, 0, 0),
    signed(7, 1, 0, 0), signed(9, 2, 0, 0), signed(13, 3, 0, 0), signed(21, 4, 0, 0),
    signed(37, 5, 0, 0), signed(69, 9, 0, 0),
    signed(1, 0, 1, 0), signed(1, 0, 2, 0), signed(1, 0, 3, 0), signed(1, 0, 4, 0),
    signed(1, 0, 5, 0), signed(1, 0, 6, 2), signed(1, 0, 10, 3), signed(2, 1, 1, 0),
    signed(2, 1, 2, 1),
];

/// Some zeros and then a value, or with no `step` the end of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Token {
    value: i16,
    /// The coefficients that it covers.
    step: u8,
}

/// A token as it was read.
#[derive(Clone, Copy, Default)]
struct Reading {
    token: Token,
    /// The blocks that it serves, or 0 for all that remain.
    blocks: u16,
    bits: u8,
}

#[derive(Clone, Copy)]
struct Code {
    /// The code, at the top of the word.
    start: u32,
    len: u8,
    meaning: Meaning,
}

/// A Huffman code for the 32 tokens.
pub(super) struct Codebook {
    /// In rising order.
    codes: Vec<Code>,
    /// What each beginning reads as, if all its bits are there. A stream uses few of its 80 books.
    quick: OnceLock<Box<[Reading; 1 << QUICK_BITS]>>,
}

impl Codebook {
    pub fn read(bits: &mut Bits) -> Option<Self> {
        let (mut codes, mut pending) = (Vec::new(), vec![(0, 0)]);
        while let Some((start, len)) = pending.pop() {
            if bits.flag() {
                codes.push(Code { start, len, meaning: MEANINGS[bits.read(5) as usize] });
            } else if len < 32 && codes.len() < 32 {
                pending.extend([(start | 1 << (31 - len), len + 1), (start, len + 1)]);
            } else {
                return None;
            }
        }
        Some(Self { codes, quick: OnceLock::new() })
    }

    /// The token at the top of `word`.
    #[cold]
    fn search(&self, word: u64) -> Reading {
        let place = self.codes.partition_point(|it| it.start <= (word >> 32) as u32);
        let Code { mut len, meaning, .. } = self.codes[place - 1];
        let [sign, magnitude, count] = [meaning.sign_bits, meaning.value_bits, meaning.count_bits]
            .map(|bits| {
                len += bits;
                (word << (len - bits) >> 32 >> (32 - bits)) as u16
            });
        let count = u16::from(meaning.count) + count;
        if meaning.ends_blocks {
            return Reading { token: Token::default(), blocks: count, bits: len };
        }
        let value = (1 - 2 * sign as i16) * (meaning.value + magnitude as i16);
        Reading { token: Token { value, step: count as u8 }, blocks: 1, bits: len }
    }

    fn quick(&self) -> &[Reading; 1 << QUICK_BITS] {
        self.quick.get_or_init(|| {
            Box::new(std::array::from_fn(|start| {
                let reading = self.search((start as u64) << (64 - QUICK_BITS));
                if u32::from(reading.bits) > QUICK_BITS { Reading::default() } else { reading }
            }))
        })
    }
}

/// Where each coefficient lies in its block, in the zigzag order of the stream.
const PLACES: [u8; 64] = {
    let (mut places, mut count, mut step) = ([0; 64], 0, 0);
    while count < 64 {
        let (diagonal, along) = (step / 8, step % 8);
        if along <= diagonal && diagonal - along < 8 {
            let across = diagonal - along;
            places[count] = if diagonal % 2 == 0 { across * 8 + along } else { along * 8 + across };
            count += 1;
        }
        step += 1;
    }
    places
};

/// The tokens of a frame.
pub(super) struct Tokens {
    /// Index by index, with one for each block that is due there.
    all: Vec<Token>,
    /// The first of each index that no block has taken.
    fronts: [u32; 64],
}

impl Tokens {
    pub const NONE: Self = Self { all: Vec::new(), fronts: [0; 64] };

    /// `counts` are those of the coded blocks of brightness and of colour.
    pub fn read(
        &mut self,
        bits: &mut Bits,
        codebooks: &[Codebook],
        counts: [usize; 2],
    ) -> Option<()> {
        // There is room for the longest step from the last index.
        let mut due = [[0; 128]; 2];
        [due[0][0], due[1][0]] = counts;
        // A run of ends may pass the tokens that there are so far.
        let (mut choices, mut next) = ([0; 2], 0);
        self.all.clear();
        for index in 0..64 {
            if index < 2 {
                choices = [bits.read(4) as usize, bits.read(4) as usize];
            }
            let group = [1, 6, 15, 28].partition_point(|start| *start <= index);
            self.fronts[index] = self.all.len() as u32;
            for (due, choice) in due.iter_mut().zip(choices) {
                self.all.resize(self.all.len() + due[index], Token::default());
                let (codebook, due) = (&codebooks[group * 16 + choice], &mut due[index..][..65]);
                next = read_until_full(bits, codebook, &mut self.all, next, due);
            }
        }
        due.iter().flat_map(|it| &it[65..]).all(|it| *it == 0).then_some(())
    }

    /// The first coefficient of each coded block.
    pub fn firsts(&self) -> impl Iterator<Item = i16> {
        self.all[..self.fronts[1] as usize].iter().map(|it| it.value * i16::from(it.step == 1))
    }

    /// The next block's coefficients times their `scales`, row by row, if its tokens go past the
    /// first. That one becomes `mean`.
    #[inline(always)]
    pub fn take(&mut self, mean: i16, scales: &[i16; 64]) -> Option<[i16; 64]> {
        let (mut values, mut index) = ([0; 64], 0);
        loop {
            let Token { value, step } = self.all[self.fronts[index] as usize];
            self.fronts[index] += 1;
            let next = index + usize::from(step);
            if step == 0 {
                break;
            }
            let place = usize::from(PLACES[(next - 1) % 64]) % 64;
            values[place] = value.wrapping_mul(scales[place]);
            if next >= 64 {
                break;
            }
            index = next;
        }
        values[0] = mean;
        (index >= 2).then_some(values)
    }
}

/// Fills `tokens` from `next` on, and counts in `steps` how many take each. Gives the next place.
#[inline(never)]
fn read_until_full(
    bits: &mut Bits,
    codebook: &Codebook,
    tokens: &mut [Token],
    mut next: usize,
    steps: &mut [usize],
) -> usize {
    if next >= tokens.len() {
        return next;
    }
    let (quick, mut ahead) = (codebook.quick(), bits.clone());
    while next < tokens.len() {
        // One look at the packet serves several tokens.
        let mut word = ahead.word();
        for _ in 0..WORD_BITS / QUICK_BITS {
            let mut reading = quick[(word >> (64 - QUICK_BITS)) as usize];
            let is_long = reading.blocks == 0;
            if is_long {
                reading = codebook.search(ahead.word());
            }
            ahead.skip(reading.bits.into());
            tokens[next] = reading.token;
            steps[usize::from(reading.token.step)] += 1;
            next =
                if reading.blocks == 0 { usize::MAX } else { next + usize::from(reading.blocks) };
            if is_long || next >= tokens.len() {
                break;
            }
            word <<= reading.bits;
        }
    }
    *bits = ahead;
    next
}
