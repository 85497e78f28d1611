//! Chooses the cheapest run of literals and matches, as a shortest path through the positions.
//!
//! Each position offers a literal and seven offsets. A *step* packs the cost of the best path to a
//! position above the last token's choice of offset and its length, so one `min` keeps the better
//! of two paths, and the lengths from 2 to 8 are tried together in one vector with no branch.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use cna_formats::lzx::{FRAME_LEN, MAX_MATCH};

use super::blocks::Span;
use super::candidates::{FOUND, Finder, Offsets, word};
use super::costs::Costs;
use super::token::{Counts, FIRST_ALIGNED_SLOT, LONG_MATCH, Token, slot_of};

/// The path is settled, and the costs are revised, after this many bytes.
const SPAN_LEN: usize = 4096;
/// The positions that a match of this length covers are not tried, except its last few.
const SURE_MATCH: usize = 32;
const SURE_MATCH_TAIL: usize = 4;
const UNREACHED: u32 = u32::MAX;
const CHOICE_SHIFT: u32 = 9;
const COST_MASK: u32 = !0 << super::costs::FREE_BITS;
/// Zeros before the data give every position a whole window, so that offsets need no bounds check.
/// Candidates never reach into them.
const MARGIN: usize = 1 << 16;
const PLACES: usize = SPAN_LEN + 2 * MAX_MATCH;

/// For each number of equal bytes, all bits set in the lanes (lengths 2 to 9) that it does not reach.
static BEYOND: [[u32; 8]; 9] = {
    let mut masks = [[UNREACHED; 8]; 9];
    let mut equal = 2;
    while equal < 9 {
        masks[equal] = masks[equal - 1];
        masks[equal][equal - 2] = 0;
        equal += 1;
    }
    // The last lane only tells that a longer match is worth looking for.
    masks[8][7] = 0;
    masks
};

/// Parses `data[start..]`, which begins a frame; what lies before is its window.
pub(super) fn parse(data: &[u8], start: usize) -> (Vec<Token>, Vec<Span>) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
        fn wide(data: &[u8], start: usize) -> (Vec<Token>, Vec<Span>) {
            parse_chunk(data, start)
        }
        // SAFETY: the processor has every feature that the function is compiled for.
        #[allow(unsafe_code)]
        return unsafe { wide(data, start) };
    }
    parse_chunk(data, start)
}

#[inline(always)]
fn parse_chunk(data: &[u8], start: usize) -> (Vec<Token>, Vec<Span>) {
    let padded = [&[0; MARGIN], data, &[0; 16]].concat();
    let (data, start) = (&padded[..MARGIN + data.len()], MARGIN + start);
    let mut parser = Parser {
        data: &padded,
        finder: Finder::new(),
        costs: Costs::new(&data[start..data.len().min(start + SPAN_LEN)]),
        steps: bytemuck::zeroed_box(),
        offsets: bytemuck::zeroed_box(),
        // The previous chunk's recent offsets are not known here. Zero never matches.
        recent: [u16::from(start == MARGIN); 3],
        tokens: Vec::with_capacity((data.len() - start) / 2),
    };
    for position in MARGIN..start {
        parser.finder.visit(&padded, position, &mut [0; FOUND]);
    }
    let mut spans = Vec::new();
    for frame_start in (start..data.len()).step_by(FRAME_LEN) {
        let mut rest = frame_start..data.len().min(frame_start + FRAME_LEN);
        while !rest.is_empty() {
            let first_token = parser.tokens.len();
            let len = parser.search(rest.clone());
            parser.settle(rest.start, len);
            let counts = Counts::of(&parser.tokens[first_token..]);
            parser.costs.learn(&counts);
            spans.push(Span { len, token_count: parser.tokens.len() - first_token, counts });
            rest.start += len;
        }
    }
    (parser.tokens, spans)
}

struct Parser<'a> {
    data: &'a [u8],
    finder: Finder,
    costs: Costs,
    /// By place, which is a position counted from the start of the span.
    steps: Box<[u32; PLACES]>,
    offsets: Box<[Offsets; PLACES]>,
    recent: [u16; 3],
    tokens: Vec<Token>,
}

impl Parser<'_> {
    /// Finds the best path over the start of `frame`, and returns the place where it ends.
    #[inline(always)]
    fn search(&mut self, frame: Range<usize>) -> usize {
        let data = self.data;
        self.steps.fill(UNREACHED);
        self.steps[0] = 0;
        self.offsets[0][..3].copy_from_slice(&self.recent);
        let (mut place, mut by_literal) = (0_usize, UNREACHED);
        if frame.start == MARGIN {
            by_literal = self.costs.literal[usize::from(data[MARGIN])] + 1;
            place = 1;
        }
        // The best short matches from each of the last eight places. Merging them into `steps` as
        // vectors would stall, each load overlapping the store before it.
        let mut short = [[UNREACHED; 8]; 8];
        let end = frame.len().min(SPAN_LEN);
        // Apart from the search, the tables' cache misses overlap.
        for (position, offsets) in (frame.start..).zip(&mut self.offsets[..end]) {
            self.finder.visit(data, position, &mut offsets[3..]);
        }
        loop {
            let mut step = self.steps[place].min(by_literal);
            for len in 2..LONG_MATCH {
                step = step.min(short[place.wrapping_sub(len) % 8][len - 2] | len as u32);
            }
            self.steps[place] = step;
            let recent = self.recent_after(place, step);
            if place >= end {
                for position in frame.start + end..frame.start + place {
                    self.finder.visit(data, position, &mut [0; FOUND]);
                }
                self.recent = recent;
                return place;
            }
            let position = frame.start + place;
            self.offsets[place][..3].copy_from_slice(&recent);

            let cost = step & COST_MASK;
            let earlier = window(data, position);
            let here = earlier(0);
            by_literal = cost + self.costs.literal[here as usize % 256] + 1;
            let mut best = [UNREACHED; 8];
            macro_rules! try_short_matches {
                ($($choice:literal)*) => {$(
                    let offset = self.offsets[place][$choice];
                    let mut equal = (here ^ earlier(offset)).trailing_zeros() / 8;
                    if $choice < 3 {
                        equal = select(offset == 0, 0, equal);
                    }
                    let (slot, base) = self.start_match(cost, $choice, offset);
                    let (symbols, beyond) = (&self.costs.matched[slot], &BEYOND[equal as usize]);
                    for lane in 0..8 {
                        best[lane] = best[lane].min((base + symbols[lane]) | beyond[lane]);
                    }
                )*};
            }
            // The compiler does not unroll a loop over these, which costs a third of the speed.
            try_short_matches!(0 1 2 3 4 5 6);
            short[place % 8] = best;

            let room = (frame.len() - place).min(MAX_MATCH);

            let longest = if best[7] == UNREACHED {
                0
            } else {
                self.try_long_matches(place, position, cost, room)
            };
            if longest >= SURE_MATCH {
                let skipped = longest - SURE_MATCH_TAIL;
                place += skipped;
                (by_literal, short) = (UNREACHED, [[UNREACHED; 8]; 8]);
            } else {
                place += 1;
            }
        }
    }

    /// The three recent offsets once `step` has arrived at `place`. A literal counts as choice 0.
    #[inline(always)]
    fn recent_after(&self, place: usize, step: u32) -> [u16; 3] {
        let (choice, len) = unpack(step);
        let before = &self.offsets[place - len];
        const SECOND: [usize; 8] = [1, 0, 1, 0, 0, 0, 0, 0];
        const THIRD: [usize; 8] = [2, 2, 0, 1, 1, 1, 1, 1];
        [before[choice], before[SECOND[choice] % 8], before[THIRD[choice] % 8]]
    }

    /// A match's slot, and its step without its symbols' costs and its length.
    #[inline(always)]
    fn start_match(&self, cost: u32, choice: usize, offset: u16) -> (usize, u32) {
        let step = cost + ((choice as u32) << CHOICE_SHIFT);
        if choice < 3 {
            return (choice, step);
        }
        let position = u32::from(offset) + 2;
        let slot = slot_of(position);
        let low_bits = self.costs.aligned[position as usize % 8];
        (slot as usize % 32, step + select(slot >= FIRST_ALIGNED_SLOT, low_bits, 0))
    }

    /// Tries the lengths from 9 of the choices whose first eight bytes agree, and returns the longest.
    #[inline(always)]
    fn try_long_matches(&mut self, place: usize, position: usize, cost: u32, room: usize) -> usize {
        let earlier = window(self.data, position);
        let mut long = 0_u32;
        for (choice, &offset) in self.offsets[place][..3 + FOUND].iter().enumerate() {
            long |= u32::from((earlier(offset) == earlier(0)) & (offset != 0)) << choice;
        }
        let mut longest = LONG_MATCH - 1;
        while long != 0 && longest < room {
            let choice = long.trailing_zeros() as usize % 8;
            long &= long - 1;
            let offset = self.offsets[place][choice];
            let from = position - usize::from(offset);
            // Choices come cheapest first, so each needs trying only where it goes further.
            if self.data[from + longest] != self.data[position + longest] {
                continue;
            }
            let len = common_len(self.data, from, position, room);
            if len > longest {
                let (slot, base) = self.start_match(cost, choice, offset);
                let base = base + self.costs.matched[slot][7];
                let steps = &mut self.steps[place + longest + 1..=place + len];
                let costs = &self.costs.length[longest + 1 - LONG_MATCH..];
                for ((step, cost), len) in steps.iter_mut().zip(costs).zip(longest as u32 + 1..) {
                    *step = (*step).min(base + cost + len);
                }
                longest = len;
            }
        }
        longest
    }

    /// Follows the best path back from `end`, and adds its tokens.
    #[inline(always)]
    fn settle(&mut self, start: usize, mut end: usize) {
        let first_token = self.tokens.len();
        while end > 0 {
            let (choice, len) = unpack(self.steps[end]);
            end -= len;
            let position =
                if choice < 3 { choice as u32 } else { u32::from(self.offsets[end][choice]) + 2 };
            let literal = Token::literal(self.data[start + end]);
            self.tokens.push(select(len == 1, literal, Token::matched(position, len.max(2))));
        }
        self.tokens[first_token..].reverse();
    }
}

/// Gives the eight bytes at any offset before `position`.
#[inline(always)]
fn window(data: &[u8], position: usize) -> impl Fn(u16) -> u64 {
    let window = &data[position - MARGIN..][..MARGIN + 8];
    move |offset| word(window, MARGIN - usize::from(offset))
}

/// A step's choice of offset and its length.
#[inline(always)]
fn unpack(step: u32) -> (usize, usize) {
    ((step >> CHOICE_SHIFT) as usize % 8, step as usize % (1 << CHOICE_SHIFT))
}

/// How many bytes agree, given that the first eight do, up to `most`.
#[inline(always)]
fn common_len(data: &[u8], from: usize, position: usize, most: usize) -> usize {
    let mut len = 8;
    while len < most {
        let difference = word(data, from + len) ^ word(data, position + len);
        len += difference.trailing_zeros() as usize / 8;
        if difference != 0 {
            break;
        }
    }
    len.min(most)
}
