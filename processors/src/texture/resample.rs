//! Resizing, for mipmaps and powers of two.
//!
//! Shrinking averages over each new pixel's exact footprint, so odd sizes neither drop a row nor
//! shift the image. Stretching is bilinear. No weight is negative, so there is no ringing, and
//! premultiplied colours never exceed their alpha.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::bitmap::{Bitmap, PIXELS_PER_TASK, Texel};

/// How pixels are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Weighting {
    /// Each channel by itself: right for premultiplied colours, and for data.
    Equal,
    /// Colours count by their alpha, so that those of clear pixels do not seep into visible ones.
    ByAlpha,
}

/// The old pixels, along one axis, that make a new one: indices and weights.
type Taps = Vec<(usize, f32)>;

fn taps(from: usize, to: usize) -> Vec<Taps> {
    let taps_of = |index: usize| {
        if to <= from {
            // In units of 1/to of an old pixel.
            let (start, end) = (index * from, (index + 1) * from);
            let overlap = |old: usize| (end.min((old + 1) * to) - start.max(old * to)) as f32;
            return (start / to..end.div_ceil(to))
                .map(|old| (old, overlap(old) / from as f32))
                .collect();
        }
        let centre = ((index as f64 + 0.5) * from as f64 / to as f64 - 0.5).max(0.0);
        let (old, fraction) = (centre as usize, centre.fract() as f32);
        vec![(old, 1.0 - fraction), ((old + 1).min(from - 1), fraction)]
    };
    (0..to).map(taps_of).collect()
}

impl<T: Texel> Bitmap<T> {
    /// The next mipmap.
    pub fn halved(&self, weighting: Weighting) -> Self {
        let [width, height, depth] = self.size;
        let size = self.size.map(|side| (side / 2).max(1));
        if width % 2 != 0 || height % 2 != 0 || depth != 1 || weighting != Weighting::Equal {
            return self.resized(size, weighting);
        }
        let round_up = width.ilog2() % 2 == 0;
        let mut half = Self::blank(size);
        let rows =
            half.texels_mut().par_chunks_mut(width / 2).zip(self.texels().par_chunks(2 * width));
        rows.with_min_len(PIXELS_PER_TASK.div_ceil(width)).for_each(|(row, pair)| {
            dispatch!(Level::new(), _simd => halve_rows(pair, row, round_up));
        });
        half
    }

    pub fn resized(&self, size: [usize; 3], weighting: Weighting) -> Self {
        let [width, height, _] = self.size;
        let [across, down, through] = [0, 1, 2].map(|axis| taps(self.size[axis], size[axis]));
        let mut resized = Self::blank(size);
        let rows = resized.texels_mut().par_chunks_mut(size[0]).enumerate();
        let rows = rows.with_min_len(PIXELS_PER_TASK.div_ceil(width));
        rows.for_each_init(Default::default, |sums: &mut [Vec<[f32; 4]>; 2], (index, row)| {
            let old_rows = through[index / size[1]].iter().flat_map(|&(z, z_weight)| {
                let old_row = move |y: usize| &self.texels()[(z * height + y) * width..][..width];
                down[index % size[1]]
                    .iter()
                    .map(move |&(y, y_weight)| (old_row(y), z_weight * y_weight))
            });
            dispatch!(Level::new(), _simd => filter_row(old_rows, &across, weighting, sums, row));
        });
        resized
    }
}

#[inline(always)]
fn halve_rows<T: Texel>(pair: &[T], row: &mut [T], round_up: bool) {
    let (top, bottom) = pair.split_at(pair.len() / 2);
    let squares = top.as_chunks::<2>().0.iter().zip(bottom.as_chunks::<2>().0);
    for (texel, (&[a, b], &[c, d])) in row.iter_mut().zip(squares) {
        *texel = T::mean([a, b, c, d], round_up);
    }
}

#[inline(always)]
fn add_scaled(sum: &mut [f32; 4], channels: [f32; 4], weight: f32) {
    *sum = std::array::from_fn(|channel| sum[channel] + channels[channel] * weight);
}

/// Sums the old rows, then sums across. `plain` and `weighted` are room for the first sums.
#[inline(always)]
fn filter_row<'a, T: Texel>(
    old_rows: impl Iterator<Item = (&'a [T], f32)>,
    across: &[Taps],
    weighting: Weighting,
    [plain, weighted]: &mut [Vec<[f32; 4]>; 2],
    row: &mut [T],
) {
    plain.clear();
    weighted.clear();
    for (old_row, weight) in old_rows {
        plain.resize(old_row.len(), [0.0; 4]);
        for (sum, texel) in plain.iter_mut().zip(old_row) {
            add_scaled(sum, texel.to_floats(), weight);
        }
        if weighting == Weighting::ByAlpha {
            weighted.resize(old_row.len(), [0.0; 4]);
            for (sum, texel) in weighted.iter_mut().zip(old_row) {
                let channels = texel.to_floats();
                add_scaled(sum, channels, weight * channels[3]);
            }
        }
    }
    for (texel, taps) in row.iter_mut().zip(across) {
        let across = |sums: &[[f32; 4]]| {
            let mut total = [0.0; 4];
            taps.iter().for_each(|&(x, weight)| add_scaled(&mut total, sums[x], weight));
            total
        };
        let mut channels = across(plain);
        let alpha = channels[3];
        if weighting == Weighting::ByAlpha && alpha > 0.0 {
            let [red, green, blue, _] = across(weighted);
            channels = [red / alpha, green / alpha, blue / alpha, alpha];
        }
        *texel = T::from_floats(channels);
    }
}
