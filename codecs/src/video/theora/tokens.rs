//! The coefficients of a frame's blocks (section 7.7 of the specification).

use super::bits::Bits;

/// Codes up to this length are found in one step.
const QUICK_BITS: u32 = 8;

#[derive(Clone, Copy)]
struct Code {
    /// The code, at the top of the word.
    start: u32,
    len: u8,
    token: u8,
}

/// A Huffman code for the 32 tokens.
pub(super) struct Codebook {
    /// In rising order.
    codes: Vec<Code>,
    /// The first code that begins with each byte.
    first: [u8; 1 << QUICK_BITS],
}

impl Codebook {
    pub fn read(bits: &mut Bits) -> Option<Self> {
        let (mut codes, mut pending) = (Vec::new(), vec![(0, 0)]);
        while let Some((start, len)) = pending.pop() {
            if bits.flag() {
                codes.push(Code { start, len, token: bits.read(5) as u8 });
            } else if len < 32 && codes.len() < 32 {
                pending.extend([(start | 1 << (31 - len), len + 1), (start, len + 1)]);
            } else {
                return None;
            }
        }
        let first = std::array::from_fn(|byte| {
            codes.partition_point(|it| it.start <= (byte as u32) << (32 - QUICK_BITS)) as u8 - 1
        });
        Some(Self { codes, first })
    }

    #[inline(always)]
    fn token(&self, bits: &mut Bits) -> u8 {
        let word = bits.peek(32);
        let mut index = usize::from(self.first[(word >> (32 - QUICK_BITS)) as usize]);
        while self.codes.get(index + 1).is_some_and(|next| next.start <= word) {
            index += 1;
        }
        bits.read(self.codes[index].len.into());
        self.codes[index].token
    }
}

/// A block's coefficients, before they are scaled.
#[derive(Clone)]
pub(super) struct Coefficients {
    /// Row by row.
    pub values: [i16; 64],
    /// Whether its tokens go past the first coefficient.
    pub has_detail: bool,
}

impl Coefficients {
    pub const ZERO: Self = Self { values: [0; 64], has_detail: false };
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

/// The least count and the extra bits of the tokens that end blocks.
const ENDS: [(u32, u32); 7] = [(1, 0), (2, 0), (3, 0), (4, 2), (8, 3), (16, 4), (0, 12)];
/// From token 13 on: the least magnitude and its extra bits, then the same of the zeros before it.
#[rustfmt::skip]
const VALUES: [[u32; 4]; 19] = [
    [3, 0, 0, 0], [4, 0, 0, 0], [5, 0, 0, 0], [6, 0, 0, 0], [7, 1, 0, 0], [9, 2, 0, 0],
    [13, 3, 0, 0], [21, 4, 0, 0], [37, 5, 0, 0], [69, 9, 0, 0], [1, 0, 1, 0], [1, 0, 2, 0],
    [1, 0, 3, 0], [1, 0, 4, 0], [1, 0, 5, 0], [1, 0, 6, 2], [1, 0, 10, 3], [2, 1, 1, 0],
    [2, 1, 2, 1],
];

/// Fills the zeroed `blocks`, of which the first `luma_count` are brightness.
pub(super) fn read(
    bits: &mut Bits,
    codebooks: &[Codebook],
    blocks: &mut [Coefficients],
    luma_count: usize,
) -> Option<()> {
    // The blocks that have not ended, each with the next coefficient that it lacks.
    let mut open: Vec<(u32, u32)> = (0..blocks.len() as u32).map(|block| (block, 0)).collect();
    let (mut choices, mut ends) = ([0; 2], 0);
    for index in 0..64 {
        if index < 2 {
            choices = [bits.read(4) as usize, bits.read(4) as usize];
        }
        let group = [1, 6, 15, 28].partition_point(|start| *start <= index);
        let [luma, chroma] = choices.map(|choice| &codebooks[group * 16 + choice]);
        let mut kept = 0;
        for place in 0..open.len() {
            let (block, mut next) = open[place];
            if next == index {
                if index >= 2 {
                    blocks[block as usize].has_detail = true;
                }
                if ends > 0 {
                    ends -= 1;
                    continue;
                }
                let codebook = if (block as usize) < luma_count { luma } else { chroma };
                let (zeros, value) = match usize::from(codebook.token(bits)) {
                    token @ ..7 => {
                        // A count of zero ends all that remain.
                        ends = (ENDS[token].0 + bits.read(ENDS[token].1)).wrapping_sub(1);
                        continue;
                    }
                    7 => (bits.read(3), 0),
                    8 => (bits.read(6), 0),
                    token @ 9..13 => (0, [1, -1, 2, -2][token - 9]),
                    token => {
                        let [least, extra, zeros, extra_zeros] = VALUES[token - 13];
                        let sign = 1 - 2 * bits.read(1) as i16;
                        let value = sign * (least + bits.read(extra)) as i16;
                        (zeros + bits.read(extra_zeros), value)
                    }
                };
                let at = *PLACES.get((next + zeros) as usize)?;
                blocks[block as usize].values[usize::from(at)] = value;
                next += zeros + 1;
            }
            open[kept] = (block, next);
            kept += 1;
        }
        open.truncate(kept);
    }
    Some(())
}
