//! Writes blocks as bits, and cuts them into frames.

use cna_formats::lzx::{ALIGNED_BLOCK, FRAME_LEN, PRETREE_SYMBOLS, VERBATIM_BLOCK, extra_bits};

use super::blocks::{Block, Codes};
use super::huffman;
use super::token::{FIRST_ALIGNED_SLOT, LONG_MATCH, Token};

/// The frames of one chunk, whose first block follows one with the codes `previous`.
pub(super) fn chunk<'a>(
    mut tokens: &[Token],
    blocks: &'a [Block],
    mut previous: &'a Codes,
    is_first: bool,
) -> Vec<u8> {
    let mut frames = Frames::default();
    if is_first {
        // No translation of x86 calls.
        frames.put(0, 1);
    }
    for block in blocks {
        frames.block_header(block, previous);
        frames.tokens(tokens.split_off(..block.token_count).unwrap_or_default(), &block.codes);
        previous = &block.codes;
    }
    if frames.expanded_len > 0 {
        frames.end_frame();
    }
    frames.stream
}

#[derive(Default)]
struct Frames {
    stream: Vec<u8>,
    /// The frame so far, in pairs of 16-bit words with the first in the low half.
    words: Vec<u32>,
    /// The bits that do not yet fill a pair, at the low end.
    buffer: u64,
    count: u32,
    expanded_len: usize,
}

impl Frames {
    /// Adds up to 32 bits.
    #[inline(always)]
    fn put(&mut self, bits: u32, len: u32) {
        self.buffer = self.buffer << len | u64::from(bits);
        self.count += len;
        if self.count >= 32 {
            self.count -= 32;
            self.words.push(((self.buffer >> self.count) as u32).rotate_left(16));
        }
    }

    #[inline(always)]
    fn put_code(&mut self, (code, len): (u16, u8)) {
        self.put(code.into(), len.into());
    }

    fn end_frame(&mut self) {
        let stored_len = self.words.len() * 4 + self.count.div_ceil(16) as usize * 2;
        self.put(0, 32 - self.count);
        // No token takes over 15 bits for each of its bytes.
        assert!(stored_len < 0xFF00, "a frame's size fits its header");
        if self.expanded_len != FRAME_LEN {
            self.stream.push(0xFF);
            self.stream.extend((self.expanded_len as u16).to_be_bytes());
        }
        self.stream.extend((stored_len as u16).to_be_bytes());
        self.stream.extend_from_slice(&bytemuck::cast_slice(&self.words)[..stored_len]);
        self.words.clear();
        self.expanded_len = 0;
    }

    fn block_header(&mut self, block: &Block, previous: &Codes) {
        let codes = &block.codes;
        self.put(if codes.aligned.is_some() { ALIGNED_BLOCK } else { VERBATIM_BLOCK }, 3);
        self.put(block.len as u32, 24);
        codes.aligned.iter().flatten().for_each(|&len| self.put(len.into(), 3));
        self.lengths(&codes.main[..256], &previous.main[..256]);
        self.lengths(&codes.main[256..], &previous.main[256..]);
        self.lengths(&codes.length, &previous.length);
    }

    /// Writes a pretree, and with it the changes from `old` to `new`.
    fn lengths(&mut self, new: &[u8], old: &[u8]) {
        // Each symbol, with its extra bits and their number.
        let mut changes: Vec<(usize, usize, u32)> = Vec::with_capacity(new.len());
        let mut at = 0;
        while let Some(&len) = new.get(at) {
            let change = usize::from((old[at] + 17 - len) % 17);
            let run = new[at..].iter().take(51).take_while(|&&it| it == len).count();
            at += match (len, run) {
                (0, 20..) => {
                    changes.push((18, run - 20, 5));
                    run
                }
                (0, 4..) => {
                    changes.push((17, run - 4, 4));
                    run
                }
                // Decoders disagree on a run over old lengths that differ, so those go one by one.
                (_, 4..) if old[at..at + run.min(5)].iter().all(|&it| it == old[at]) => {
                    changes.extend([(19, run.min(5) - 4, 1), (change, 0, 0)]);
                    run.min(5)
                }
                _ => {
                    changes.push((change, 0, 0));
                    1
                }
            };
        }
        let mut counts = [0; PRETREE_SYMBOLS];
        changes.iter().for_each(|&(symbol, ..)| counts[symbol] += 1);
        let pretree = huffman::codes(&huffman::lengths(&counts, 15));
        pretree.iter().for_each(|&(_, len)| self.put(len.into(), 4));
        for (symbol, extra, extra_len) in changes {
            self.put_code(pretree[symbol]);
            self.put(extra as u32, extra_len);
        }
    }

    fn tokens(&mut self, tokens: &[Token], codes: &Codes) {
        let main = huffman::codes(&codes.main);
        let length = huffman::codes(&codes.length);
        // Three plain bits are a code too.
        let aligned = huffman::codes(&codes.aligned.unwrap_or([3; 8]));
        for token in tokens {
            self.put_code(main[token.symbol()]);
            if token.len() >= LONG_MATCH {
                self.put_code(length[token.len() - LONG_MATCH]);
            }
            let (extra, extra_len) = (token.extra(), extra_bits(token.slot()));
            let (low, low_len) = aligned[extra as usize % 8];
            let coded = (
                (extra >> 3) << low_len | u32::from(low),
                (extra_len + u32::from(low_len)).wrapping_sub(3),
            );
            let (bits, len) = std::hint::select_unpredictable(
                token.slot() >= FIRST_ALIGNED_SLOT,
                coded,
                (extra, extra_len),
            );
            self.put(bits, len);
            self.expanded_len += token.len();
            if self.expanded_len == FRAME_LEN {
                self.end_frame();
            }
        }
    }
}
