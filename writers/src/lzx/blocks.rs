//! Joins spans into blocks, each with its own Huffman codes.

use cna_formats::lzx::{LENGTH_SYMBOLS, MAIN_SYMBOLS, extra_bits};

use super::costs::log2;
use super::huffman;
use super::token::Counts;

/// About what a block's header costs, in bits: so much at least, and so much for each symbol.
const HEADER_BITS: i64 = 300;
const SYMBOL_BITS: i64 = 2;

/// A run of tokens within one frame, or several such runs joined.
#[derive(Clone)]
pub(super) struct Span {
    /// The bytes that the tokens stand for.
    pub len: usize,
    pub token_count: usize,
    pub counts: Counts,
}

/// The lengths of a block's codes.
#[derive(Clone)]
pub(super) struct Codes {
    pub main: [u8; MAIN_SYMBOLS],
    pub length: [u8; LENGTH_SYMBOLS],
    /// None where plain bits are cheaper.
    pub aligned: Option<[u8; 8]>,
}

pub(super) struct Block {
    pub len: usize,
    pub token_count: usize,
    pub codes: Codes,
}

impl Codes {
    /// What the first block's lengths are changes from.
    pub const NONE: Self = Self { main: [0; _], length: [0; _], aligned: None };

    /// The bits that tokens with these counts take, with their offsets' extra bits as they are.
    fn bits(&self, counts: &Counts) -> usize {
        let main = (0_u32..)
            .zip(self.main)
            .map(|(symbol, len)| u32::from(len) + extra_bits((symbol / 8).saturating_sub(32)));
        let lens = main.chain(self.length.map(u32::from));
        lens.zip(counts.main.iter().chain(&counts.length))
            .map(|(len, count)| (len * count) as usize)
            .sum()
    }

    fn new(counts: &Counts) -> Self {
        let aligned = huffman::lengths(&counts.aligned, 7);
        let saving: i64 = counts
            .aligned
            .iter()
            .zip(aligned)
            .map(|(&count, len)| i64::from(count) * (3 - i64::from(len)))
            .sum();
        Self {
            main: huffman::lengths(&counts.main, 16),
            length: huffman::lengths(&counts.length, 16),
            aligned: (saving > 24).then_some(aligned),
        }
    }
}

impl Span {
    fn joined(&self, next: &Self) -> Self {
        let mut counts = self.counts.clone();
        counts.combine(&next.counts, |a, b| a + b);
        Self { len: self.len + next.len, token_count: self.token_count + next.token_count, counts }
    }

    /// About how many bits its symbols and header would take as a block.
    fn bits(&self) -> i64 {
        let tree_bits = |counts: &[u32]| {
            let weighted = |count: u32| u64::from(count) * u64::from(log2(count.max(1)));
            let parts: u64 = counts.iter().map(|&count| weighted(count)).sum();
            let used = counts.iter().filter(|&&count| count > 0).count() as i64;
            ((weighted(counts.iter().sum()) as i64 - parts as i64) >> 16) + used * SYMBOL_BITS
        };
        HEADER_BITS + self.counts.trees().into_iter().map(tree_bits).sum::<i64>()
    }
}

/// Decides where blocks begin, and their codes.
pub(super) fn plan(spans: &[Span]) -> Vec<Block> {
    let block = |span: &Span| Block {
        len: span.len,
        token_count: span.token_count,
        codes: Codes::new(&span.counts),
    };
    let (mut blocks, mut rest) = (Vec::new(), spans);
    for group in join(spans) {
        let members = rest.split_off(..group.span_count).unwrap_or_default();
        let joined = block(&group.span);
        // XNA has room for a frame to grow by 6 KiB, which codes made for other data could exceed.
        if members.iter().all(|span| joined.codes.bits(&span.counts) <= 9 * span.len.max(1024)) {
            blocks.push(joined);
        } else {
            blocks.extend(members.iter().map(block));
        }
    }
    blocks
}

struct Group {
    span: Box<Span>,
    span_count: usize,
    bits: i64,
}

/// Joins the two neighbours that gain most, again and again while any do.
fn join(spans: &[Span]) -> Vec<Group> {
    let alone =
        |span: &Span| Group { span: Box::new(span.clone()), span_count: 1, bits: span.bits() };
    let mut groups: Vec<_> = spans.iter().map(alone).collect();
    let gain =
        |pair: &[Group]| pair[0].bits + pair[1].bits - pair[0].span.joined(&pair[1].span).bits();
    let mut gains: Vec<_> = groups.windows(2).map(gain).collect();
    while let Some(index) = (0..gains.len()).max_by_key(|&it| gains[it]).filter(|&it| gains[it] > 0)
    {
        let next = groups.remove(index + 1);
        let group = &mut groups[index];
        *group.span = group.span.joined(&next.span);
        group.span_count += next.span_count;
        group.bits += next.bits - gains.remove(index);
        for changed in index.saturating_sub(1)..gains.len().min(index + 1) {
            gains[changed] = gain(&groups[changed..]);
        }
    }
    groups
}
