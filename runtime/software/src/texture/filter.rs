//! Reads and weights the texels around sixteen places in one level.
//!
//! As in graphics hardware, a place is first rounded to 1/256 of a texel.

use cna_render::TextureAddressMode;

use super::format::Texel;
use crate::simd::*;

/// Texels along a side of a [`Window`].
pub const WINDOW: usize = 8;

pub type Color<S> = [f32x16<S>; 4];

/// The two texels around a place along one axis.
#[derive(Clone, Copy)]
pub struct Axis<S: Simd> {
    pub low: i32x16<S>,
    pub high: i32x16<S>,
    /// The weight of `high`, out of 256.
    pub fraction: i32x16<S>,
}

impl<S: Simd> Axis<S> {
    /// `linear` has all bits set where the filter is linear. A cube has no `mode`, but a border.
    #[inline(always)]
    pub fn new(
        at: f32x16<S>,
        len: i32x16<S>,
        mode: Option<TextureAddressMode>,
        linear: i32x16<S>,
    ) -> Self {
        let at = match mode {
            Some(TextureAddressMode::Wrap) => at - at.floor(),
            Some(TextureAddressMode::Mirror) => (at * 0.5).floor().mul_add(-2.0, at),
            Some(TextureAddressMode::Clamp) | None => saturate(at),
        };
        // A point sample is rounded down, after a nudge that outweighs the error of interpolation.
        let nudge = linear.simd_lt(0).select(splat(at.simd, 0.5), float(len) * (1.0 / 8192.0));
        let mut fixed = int(at.mul_add(float(len << 8), nudge));
        if mode.is_none() {
            fixed = fixed.min((len << 8) - 1);
        }
        fixed -= linear & 128;
        let (low, last) = (fixed >> 8, len - 1);
        let (high, zero) = (low + 1, splat_int(at.simd, 0));
        let (low, high) = match mode {
            Some(TextureAddressMode::Wrap) => (
                low.simd_lt(0).select(last, low.simd_gt(last).select(zero, low)),
                high.simd_gt(last).select(zero, high),
            ),
            Some(TextureAddressMode::Mirror) => {
                (low.min(len + last - low).max(0), high.min(len + last - high).max(0))
            }
            Some(TextureAddressMode::Clamp) => (low.max(0).min(last), high.min(last)),
            None => (low, high),
        };
        Self { low, high, fraction: fixed & linear & 255 }
    }
}

/// Four texels for each lane. Pairs of numbers share a lane, with that of the column low.
#[derive(Clone, Copy, Default)]
pub struct Texels {
    /// The number of the image's first texel, and the distance between its rows.
    pub start: Lanes,
    pub pitch: Lanes,
    /// Where the top left texel is, and the bottom right one.
    pub first: Lanes,
    pub last: Lanes,
    /// The weights of the last column and row, out of 256.
    pub fractions: Lanes,
}

#[inline(always)]
pub fn pair<S: Simd>(x: i32x16<S>, y: i32x16<S>) -> i32x16<S> {
    (x & 0xFFFF) | (y << 16)
}

#[inline(always)]
fn unpair<S: Simd>(pairs: i32x16<S>) -> [i32x16<S>; 2] {
    [(pairs << 16) >> 16, pairs >> 16]
}

/// A square of texels in registers. A block's texels usually lie within one, and picking them from
/// it is several times as fast as a gather.
struct Window<S: Simd> {
    /// Two rows each.
    rows: [i32x16<S>; 4],
    /// For each lane, where in it the first and the last texel are.
    first: i32x16<S>,
    last: i32x16<S>,
}

impl<S: Simd> Window<S> {
    /// The texels in the columns of one pair and the rows of another.
    #[inline(always)]
    fn pick(&self, columns: i32x16<S>, rows: i32x16<S>) -> i32x16<S> {
        let places = (rows >> 13) | columns;
        let [a, b, c, d] = self.rows;
        rows.simd_lt(4 << 16).select(permute(a, b, places), permute(c, d, places))
    }
}

impl Texels {
    /// The window that holds all first texels, and with `both` the last too, if there is one.
    #[inline(always)]
    fn window<S: Simd>(&self, simd: S, words: &[u32], both: bool) -> Option<Window<S>> {
        if const { !is_wide::<S>() } {
            return None;
        }
        // The least column and row are at the block's corners, which are these lanes.
        let places: &[[i16; 2]; LANES] = bytemuck::cast_ref(&self.first);
        let least = |axis: usize| {
            places[0][axis].min(places[5][axis]).min(places[10][axis].min(places[15][axis]))
        };
        let (left, top) = (i32::from(least(0)), i32::from(least(1)));
        // Each half is subtracted by itself, since the border of a cube is at -1.
        let origin = splat_int(simd, (top << 16) | (left & 0xFFFF)).bitcast::<u16x32<S>>();
        let first = (self.first.ints(simd).bitcast::<u16x32<S>>() - origin).bitcast::<i32x16<S>>();
        let last = (self.last.ints(simd).bitcast::<u16x32<S>>() - origin).bitcast::<i32x16<S>>();
        let (start, pitch) = (self.start.0[0].to_bits() as i32, self.pitch.0[0].to_bits() as u16);
        let outside = if both { first | last } else { first } & !0x0007_0007;
        if (outside | (self.start.ints(simd) ^ start)).simd_ne(0).any_true() {
            return None;
        }
        let corner = start.wrapping_add(top * i32::from(pitch)).wrapping_add(left) as u32 as usize;
        let pitch = usize::from(pitch);
        let words: &[i32] =
            bytemuck::cast_slice(words.get(corner..corner + (WINDOW - 1) * pitch + WINDOW)?);
        let rows = four!(it => {
            let (upper, lower) = (&words[2 * it * pitch..][..WINDOW], &words[(2 * it + 1) * pitch..][..WINDOW]);
            i32x8::from_slice(simd, upper).combine(i32x8::from_slice(simd, lower))
        });
        Some(Window { rows, first, last })
    }

    /// The numbers of the texels at one corner. Those go row by row.
    #[inline(always)]
    fn numbers<S: Simd>(&self, simd: S, corner: usize) -> i32x16<S> {
        let [x, _] = unpair(if corner & 1 == 0 { &self.first } else { &self.last }.ints(simd));
        let [_, y] = unpair(if corner & 2 == 0 { &self.first } else { &self.last }.ints(simd));
        y * self.pitch.ints(simd) + self.start.ints(simd) + x
    }

    #[inline(always)]
    pub fn first_words<S: Simd>(&self, simd: S, words: &[u32]) -> i32x16<S> {
        match self.window(simd, words, false) {
            Some(window) => window.pick(window.first, window.first),
            None => gather(words, self.numbers(simd, 0)),
        }
    }

    #[inline(always)]
    pub fn all_words<S: Simd>(&self, simd: S, words: &[u32], found: &mut [Lanes; 4]) {
        if let Some(window) = self.window(simd, words, true) {
            let places = [window.first, window.last];
            *found = four!(it => window.pick(places[it % 2], places[it / 2]).into());
        } else if ((self.last.ints(simd) - self.first.ints(simd)) & 0xFFFF).simd_eq(1).all_true() {
            let (top, bottom) = (
                gather_pairs(words, self.numbers(simd, 0)),
                gather_pairs(words, self.numbers(simd, 2)),
            );
            *found = [top.0.into(), top.1.into(), bottom.0.into(), bottom.1.into()];
        } else {
            for (corner, found) in found.iter_mut().enumerate() {
                *found = gather(words, self.numbers(simd, corner)).into();
            }
        }
    }

    /// The weighted sum of words of bytes, which is exact and is scaled by 256.
    #[inline(always)]
    pub fn mix_bytes<S: Simd>(&self, simd: S, [a, b, c, d]: &[Lanes; 4]) -> Color<S> {
        let fractions = self.fractions.ints(simd);
        let (across, down) = (pair(fractions, fractions), float(fractions >> 16) * (1.0 / 256.0));
        let (top, bottom) = (
            mix_row(a.ints(simd), b.ints(simd), across),
            mix_row(c.ints(simd), d.ints(simd), across),
        );
        four!(it => (bottom[it] - top[it]).mul_add(down, top[it]))
    }

    /// Adds texels of floats to a sum: all four, or only the first.
    #[inline(always)]
    pub fn add_floats<S: Simd>(
        &self,
        words: &[u32],
        texel: Texel,
        all: bool,
        weight: f32x16<S>,
        mut sum: Color<S>,
    ) -> Color<S> {
        let (simd, [right, down]) = (weight.simd, unpair(self.fractions.ints(weight.simd)));
        let (right, down) = (float(right) * (1.0 / 256.0), float(down) * (1.0 / 256.0));
        for corner in 0..if all { 4 } else { 1 } {
            let share = if corner & 1 == 0 { -right + 1.0 } else { right }
                * if corner & 2 == 0 { -down + 1.0 } else { down };
            let (weight, numbers) =
                (if all { weight * share } else { weight }, self.numbers(simd, corner));
            let color = match texel {
                Texel::Floats => gather_rows(bytemuck::cast_slice(words), numbers),
                _ => [gather(words, numbers).bitcast(); 4],
            };
            // A float may be infinite, and so would spoil the sum even with no weight.
            let counts = weight.simd_gt(0.0);
            sum = four!(it => counts.select(color[it].mul_add(weight, sum[it]), sum[it]));
        }
        sum
    }
}

/// Weights two channels at a time, in sixteen bits each.
#[inline(always)]
fn mix_row<S: Simd>(left: i32x16<S>, right: i32x16<S>, weight: i32x16<S>) -> Color<S> {
    let [left, right, weight] = [left.bitcast::<u16x32<S>>(), right.bitcast(), weight.bitcast()];
    let rest = u16x32::splat(weight.simd, 256) - weight;
    let even = ((left & 255) * rest + (right & 255) * weight).bitcast::<u32x16<S>>();
    let odd = ((left >> 8) * rest + (right >> 8) * weight).bitcast::<u32x16<S>>();
    let channels = [even & 0xFFFF, odd & 0xFFFF, even >> 16, odd >> 16];
    four!(it => float(channels[it].bitcast()))
}
