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
        let mut fixed = int(at.mul_add(float(len << 8), 0.5));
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

/// Four texels for each lane.
#[derive(Clone, Copy)]
pub struct Texels<'a, S: Simd> {
    pub words: &'a [u32],
    /// The number of the image's first texel, and the distance between its rows.
    pub start: i32x16<S>,
    pub pitch: i32x16<S>,
    pub x: Axis<S>,
    pub y: Axis<S>,
}

/// A square of texels in registers. A block's texels usually lie within one, and picking them from
/// it is several times as fast as a gather.
struct Window<S: Simd> {
    /// Two rows each.
    rows: [i32x16<S>; 4],
    /// For each lane, the places in it of its first and its last texel.
    first: i32x16<S>,
    last: i32x16<S>,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    fn pick(&self, places: i32x16<S>) -> i32x16<S> {
        let (upper, lower) = (
            permute(self.rows[0], self.rows[1], places),
            permute(self.rows[2], self.rows[3], places),
        );
        places.simd_lt(32).select(upper, lower)
    }
}

impl<S: Simd> Texels<'_, S> {
    /// The window that holds all first texels, and with `both` the last too, if there is one.
    #[inline(always)]
    fn window(&self, both: bool) -> Option<Window<S>> {
        if const { !is_wide::<S>() } {
            return None;
        }
        let (simd, Self { x, y, .. }) = (self.start.simd, self);
        // The least column and row at the block's corners, which are lanes 0, 5, 10 and 15.
        let mut least = (y.low << 16) | (x.low & 0xFFFF);
        least = least
            .bitcast::<i16x32<S>>()
            .min(least.rotate_elements_left::<5>().bitcast::<i16x32<S>>())
            .bitcast();
        least = least
            .bitcast::<i16x32<S>>()
            .min(least.rotate_elements_left::<10>().bitcast::<i16x32<S>>())
            .bitcast();
        let (left, top) = (i32::from(least[0] as i16), least[0] >> 16);
        let (first, last) = ([x.low - left, y.low - top], [x.high - left, y.high - top]);
        let places =
            if both { first[0] | first[1] | last[0] | last[1] } else { first[0] | first[1] };
        if ((places & -(WINDOW as i32)) | (self.start - self.start[0])).simd_ne(0).any_true() {
            return None;
        }
        let pitch = self.pitch[0] as u16 as usize;
        let corner =
            self.start[0].wrapping_add(top * pitch as i32).wrapping_add(left) as u32 as usize;
        let words: &[i32] =
            bytemuck::cast_slice(self.words.get(corner..corner + (WINDOW - 1) * pitch + WINDOW)?);
        let rows = four!(it => {
            let (upper, lower) = (&words[2 * it * pitch..][..WINDOW], &words[(2 * it + 1) * pitch..][..WINDOW]);
            i32x8::from_slice(simd, upper).combine(i32x8::from_slice(simd, lower))
        });
        Some(Window { rows, first: (first[1] << 3) | first[0], last: (last[1] << 3) | last[0] })
    }

    /// Whether the first texels have all of the weight.
    #[inline(always)]
    pub fn are_first(&self) -> bool {
        (self.x.fraction | self.y.fraction).simd_eq(0).all_true()
    }

    /// The bytes of the first texels.
    #[inline(always)]
    pub fn first_bytes(&self) -> Color<S> {
        unpack_bytes(match self.window(false) {
            Some(window) => window.pick(window.first),
            None => gather(self.words, self.y.low * self.pitch + self.start + self.x.low),
        })
    }

    /// The words of all four, row by row.
    #[inline(always)]
    fn words(&self) -> [i32x16<S>; 4] {
        if let Some(window) = self.window(true) {
            let (first, last) = (window.first, window.last);
            let places = [first, (first & !7) | (last & 7), (last & !7) | (first & 7), last];
            return four!(it => window.pick(places[it]));
        }
        let (x, rows) =
            (self.x, [self.y.low * self.pitch + self.start, self.y.high * self.pitch + self.start]);
        if x.high.simd_eq(x.low + 1).all_true() {
            let (top, bottom) = (
                gather_pairs(self.words, rows[0] + x.low),
                gather_pairs(self.words, rows[1] + x.low),
            );
            return [top.0, top.1, bottom.0, bottom.1];
        }
        let mut words = [x.low; 4];
        for (corner, word) in words.iter_mut().enumerate() {
            *word =
                gather(self.words, rows[corner / 2] + if corner % 2 == 0 { x.low } else { x.high });
        }
        words
    }

    /// The weighted sum of bytes, which is exact and is scaled by 256.
    #[inline(always)]
    pub fn filter_bytes(&self) -> Color<S> {
        let ([a, b, c, d], down) = (self.words(), float(self.y.fraction) * (1.0 / 256.0));
        let (top, bottom) = (mix_bytes(a, b, self.x.fraction), mix_bytes(c, d, self.x.fraction));
        four!(it => (bottom[it] - top[it]).mul_add(down, top[it]))
    }

    /// The weighted sum of any texels. That of bytes is scaled by 256.
    #[inline(always)]
    pub fn filter(&self, texel: Texel) -> Color<S> {
        if texel == Texel::Bytes {
            if !self.are_first() {
                return self.filter_bytes();
            }
            let bytes = self.first_bytes();
            return four!(it => bytes[it] * 256.0);
        }
        let (Self { x, y, .. }, mut sum) = (self, [splat(self.start.simd, 0.0); 4]);
        for corner in 0..if self.are_first() { 1 } else { 4 } {
            let (column, across) =
                if corner & 1 == 0 { (x.low, -x.fraction + 256) } else { (x.high, x.fraction) };
            let (row, down) =
                if corner & 2 == 0 { (y.low, -y.fraction + 256) } else { (y.high, y.fraction) };
            let (texels, weight) = (
                row * self.pitch + self.start + column,
                float(across) * float(down) * (1.0 / 65536.0),
            );
            let color = match texel {
                Texel::Floats => gather_rows(bytemuck::cast_slice(self.words), texels),
                _ => [gather(self.words, texels).bitcast(); 4],
            };
            sum = add_weighted(sum, color, weight);
        }
        sum
    }
}

/// A float may be infinite, and so would spoil a sum even with no weight.
#[inline(always)]
pub fn add_weighted<S: Simd>(sum: Color<S>, color: Color<S>, weight: f32x16<S>) -> Color<S> {
    let counts = weight.simd_gt(0.0);
    four!(it => counts.select(color[it].mul_add(weight, sum[it]), sum[it]))
}

/// Weights two channels at a time, in sixteen bits each.
#[inline(always)]
fn mix_bytes<S: Simd>(left: i32x16<S>, right: i32x16<S>, fraction: i32x16<S>) -> Color<S> {
    let (left, right) = (left.bitcast::<u16x32<S>>(), right.bitcast::<u16x32<S>>());
    let weight = (fraction | (fraction << 16)).bitcast::<u16x32<S>>();
    let rest = u16x32::splat(fraction.simd, 256) - weight;
    let even = ((left & 255) * rest + (right & 255) * weight).bitcast::<u32x16<S>>();
    let odd = ((left >> 8) * rest + (right >> 8) * weight).bitcast::<u32x16<S>>();
    let channels = [even & 0xFFFF, odd & 0xFFFF, even >> 16, odd >> 16];
    four!(it => float(channels[it].bitcast()))
}
