//! Decodes blocks straight into the output, which serves as the window.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use super::bits::Bits;
use super::huffman::{NO_SYMBOL, Tree};
use super::{
    ALIGNED_BLOCK, LENGTH_SYMBOLS, MAIN_SYMBOLS, MAX_MATCH, MIN_MATCH, PRETREE_SYMBOLS,
    VERBATIM_BLOCK, extra_bits,
};

/// Matches are copied this many bytes at a time, so the output needs as many to spare.
pub(super) const SLACK: usize = 16;

const UNCOMPRESSED_BLOCK: u32 = 3;
const ENDS_EARLY: &str = "a frame ends early";

/// The least offset of each slot, plus 2, and its number of extra bits.
const SLOTS: [(u16, u16); 32] = {
    let mut slots = [(0, 0); 32];
    let mut slot = 1;
    while slot < 32 {
        slots[slot] =
            (slots[slot - 1].0 + (1 << slots[slot - 1].1), extra_bits(slot as u32) as u16);
        slot += 1;
    }
    slots
};

type Step = Result<(), &'static str>;

pub(super) struct Decoder {
    block_type: u32,
    block_left: usize,
    /// An uncompressed block of odd length is followed by a byte of padding.
    is_padded: bool,
    recent_offsets: [u32; 3],
    /// Each block's lengths are coded as changes from the last block's.
    main_lengths: [u8; MAIN_SYMBOLS],
    length_lengths: [u8; LENGTH_SYMBOLS],
    main: Tree<4096>,
    length: Tree<1024>,
    aligned: Tree<128>,
}

impl Decoder {
    pub fn new() -> Self {
        Self {
            block_type: 0,
            block_left: 0,
            is_padded: false,
            recent_offsets: [1; 3],
            main_lengths: [0; MAIN_SYMBOLS],
            length_lengths: [0; LENGTH_SYMBOLS],
            main: Tree::new(),
            length: Tree::new(),
            aligned: Tree::new(),
        }
    }

    /// Fills `output[range]`; all that lies before it has been decoded.
    pub fn frame(&mut self, stored: &[u8], output: &mut [u8], mut range: Range<usize>) -> Step {
        let bits = &mut Bits::new(stored);
        if range.start == 0 && bits.read(1) == 1 && bits.read(32) != 0 {
            return Err("it uses the translation of x86 calls, which XNA never does");
        }
        while !range.is_empty() {
            if self.block_left == 0 {
                self.block_header(bits)?;
            }
            let run = range.start..range.start + self.block_left.min(range.len());
            self.block_left -= run.len();
            range.start = run.end;
            match self.block_type {
                VERBATIM_BLOCK => self.tokens::<false>(bits, output, run)?,
                ALIGNED_BLOCK => self.tokens::<true>(bits, output, run)?,
                _ => {
                    let bytes = bits.take_bytes(run.len()).ok_or(ENDS_EARLY)?;
                    output[run].copy_from_slice(bytes);
                    // Encoders differ on which frame holds the padding of a block that ends one.
                    if self.block_left == 0 && self.is_padded {
                        self.is_padded = bits.take_bytes(1).is_none();
                    }
                }
            }
            if bits.is_overrun() {
                return Err(ENDS_EARLY);
            }
        }
        Ok(())
    }

    fn block_header(&mut self, bits: &mut Bits<'_>) -> Step {
        if std::mem::take(&mut self.is_padded) {
            bits.take_bytes(1).ok_or(ENDS_EARLY)?;
        }
        self.block_type = bits.read(3);
        self.block_left = bits.read(24) as usize;
        match self.block_type {
            VERBATIM_BLOCK => {}
            ALIGNED_BLOCK => self.aligned.build(&[(); 8].map(|()| bits.read(3) as u8))?,
            UNCOMPRESSED_BLOCK => {
                bits.skip_padding();
                self.recent_offsets =
                    bytemuck::pod_read_unaligned(bits.take_bytes(12).ok_or(ENDS_EARLY)?);
                self.is_padded = self.block_left % 2 == 1;
                return Ok(());
            }
            _ => return Err("a block is of no known type"),
        }
        read_lengths(bits, &mut self.main_lengths[..256])?;
        read_lengths(bits, &mut self.main_lengths[256..])?;
        read_lengths(bits, &mut self.length_lengths)?;
        self.main.build(&self.main_lengths)?;
        self.length.build(&self.length_lengths)
    }

    /// The inner loop. Which kind of offset a match has is close to random, so that is decided
    /// without branches.
    #[inline(never)]
    fn tokens<const ALIGNED: bool>(
        &mut self,
        source: &mut Bits<'_>,
        output: &mut [u8],
        run: Range<usize>,
    ) -> Step {
        let output = &mut output[..run.end + SLACK];
        let (mut bits, mut at) = (*source, run.start);
        let [mut first, mut second, mut third] = self.recent_offsets;
        'tokens: while at < run.end {
            bits.refill();
            let mut symbol = self.main.take(&mut bits);
            if symbol < 256 {
                // One refill covers three codes.
                for _ in 0..2 {
                    output[at] = symbol as u8;
                    at += 1;
                    if at == run.end {
                        break 'tokens;
                    }
                    symbol = self.main.take(&mut bits);
                    if symbol >= 256 {
                        break;
                    }
                }
                if symbol < 256 {
                    output[at] = symbol as u8;
                    at += 1;
                    continue;
                }
                bits.refill();
            }

            let mut len = MIN_MATCH + symbol as usize % 8;
            if symbol % 8 == 7 {
                len += self.length.take(&mut bits) as usize;
                if symbol == NO_SYMBOL || len > MAX_MATCH {
                    return Err("a block uses a tree that has no codes");
                }
                bits.refill();
            }

            let slot = symbol / 8 % 32;
            let (base, extra) = SLOTS[slot as usize];
            let (base, extra) = (u32::from(base), u32::from(extra));
            let footer = if ALIGNED {
                let is_coded = extra >= 3;
                let high = bits.take(select(is_coded, extra.wrapping_sub(3), extra));
                let (low, low_len) = self.aligned.peek_short(&bits);
                bits.skip(select(is_coded, low_len, 0));
                select(is_coded, high << 3 | low, high)
            } else {
                bits.take(extra)
            };
            let recent = select(slot == 0, first, select(slot == 1, second, third));
            let offset = select(slot < 3, recent, (base + footer).wrapping_sub(2));
            third = select(slot < 2, third, select(slot == 2, first, second));
            second = select(slot & !2 == 0, second, first);
            first = offset;

            let offset = offset as usize;
            if offset.wrapping_sub(1) >= at {
                return Err("a match begins before the data");
            }
            if at + len > run.end {
                return Err("a match runs past the end of its block or frame");
            }
            copy_match(output, at, offset, len);
            at += len;
        }
        *source = bits;
        self.recent_offsets = [first, second, third];
        Ok(())
    }
}

/// May write up to [`SLACK`] bytes past the match.
#[inline(always)]
fn copy_match(output: &mut [u8], at: usize, offset: usize, len: usize) {
    let from = at - offset;
    let head: [u8; SLACK] = bytemuck::pod_read_unaligned(&output[from..][..SLACK]);
    output[at..][..SLACK].copy_from_slice(&head);
    if len <= offset.min(SLACK) {
        return;
    }
    if offset >= SLACK {
        for done in (SLACK..len).step_by(SLACK) {
            output.copy_within(from + done..from + done + SLACK, at + done);
        }
        return;
    }
    // The match overlaps itself: repeat its period in a register, and store whole periods.
    let mut pattern = u128::from_le_bytes(head) & ((1 << (8 * offset)) - 1);
    let mut filled = offset;
    while filled < SLACK {
        pattern |= pattern << (8 * filled);
        filled *= 2;
    }
    let stride = [16, 16, 16, 15, 16, 15, 12, 14, 16, 9, 10, 11, 12, 13, 14, 15][offset];
    let mut done = 0;
    while done < len {
        output[at + done..][..SLACK].copy_from_slice(&pattern.to_le_bytes());
        done += stride;
    }
}

/// Applies one pretree's worth of changes to the lengths of a tree.
fn read_lengths(bits: &mut Bits<'_>, mut lengths: &mut [u8]) -> Step {
    let mut pretree = Tree::<64>::new();
    pretree.build(&[(); PRETREE_SYMBOLS].map(|()| bits.read(4) as u8))?;
    while let Some(&old) = lengths.first() {
        bits.refill();
        let (run, change) = match pretree.take(bits) {
            17 => (4 + bits.take(4), old.into()),
            18 => (20 + bits.take(5), old.into()),
            19 => (4 + bits.take(1), pretree.take(bits)),
            change => (1, change),
        };
        if change > 16 {
            return Err("a tree's lengths are not valid");
        }
        let run = lengths.split_off_mut(..lengths.len().min(run as usize)).unwrap_or_default();
        run.fill((old + 17 - change as u8) % 17);
    }
    Ok(())
}
