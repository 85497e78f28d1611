//! The DXT1, DXT3 and DXT5 encoder.
//!
//! Each SIMD lane encodes a block of its own, so the code reads as if for one block and needs no
//! shuffles. Lanes never affect each other, and multiply-add is fused only on small integers, where
//! it is exact, so the bytes are the same with every instruction set.

mod alpha;
mod color;

use cna_formats::SurfaceFormat;
use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::TextureQuality;

/// The most lanes that any instruction set has.
const MAX_LANES: usize = 16;
/// The fewest pixels that are worth handing to another thread.
const PIXELS_PER_TASK: usize = 1 << 14;

/// The sixteen pixels of one block in each lane, with red in the low byte.
type Blocks<S> = [<S as Simd>::u32s; 16];

/// Compresses rows of `width` pixels to `format`, which is `Dxt1`, `Dxt3` or `Dxt5`.
///
/// In `Dxt1`, pixels whose alpha is below half become transparent black.
pub fn compress(
    format: SurfaceFormat,
    quality: TextureQuality,
    width: usize,
    pixels: &[[u8; 4]],
) -> Vec<u8> {
    compress_with(Level::new(), format, quality, width, pixels)
}

fn compress_with(
    level: Level,
    format: SurfaceFormat,
    quality: TextureQuality,
    width: usize,
    pixels: &[[u8; 4]],
) -> Vec<u8> {
    let block_len = format.block().len;
    let mut bytes = vec![0; format.level_len(width as u32, (pixels.len() / width) as u32)];
    let blocks_per_task = PIXELS_PER_TASK / 16;
    bytes.par_chunks_mut(blocks_per_task * block_len).enumerate().for_each(|(task, bytes)| {
        let run = Run { format, quality, width, pixels, first_block: task * blocks_per_task };
        dispatch!(level, simd => run.compress(simd, bytes));
    });
    bytes
}

/// Consecutive blocks of an image.
struct Run<'a> {
    format: SurfaceFormat,
    quality: TextureQuality,
    width: usize,
    pixels: &'a [[u8; 4]],
    first_block: usize,
}

impl Run<'_> {
    #[inline(always)]
    fn compress<S: Simd>(&self, simd: S, bytes: &mut [u8]) {
        let (lanes, block_len) = (S::u32s::LEN, self.format.block().len);
        for (index, bytes) in bytes.chunks_mut(lanes * block_len).enumerate() {
            let blocks = self.load(simd, self.first_block + index * lanes);
            let alpha = match self.format {
                SurfaceFormat::Dxt3 => Some(alpha::explicit(simd, &blocks)),
                SurfaceFormat::Dxt5 => Some(alpha::interpolated(simd, &blocks)),
                _ => None,
            };
            let color = color::encode(simd, &blocks, self.quality, alpha.is_none());
            for (half, words) in alpha.iter().chain([&color]).enumerate() {
                let (low, high) = (words[0].as_slice(), words[1].as_slice());
                for (lane, block) in bytes.chunks_exact_mut(block_len).enumerate() {
                    let bits = u64::from(low[lane]) | u64::from(high[lane]) << 32;
                    block[half * 8..][..8].copy_from_slice(&bits.to_le_bytes());
                }
            }
        }
    }

    /// The blocks from number `first` on. Beyond the image's edges its last pixels repeat.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> Blocks<S> {
        let (lanes, width) = (S::u32s::LEN, self.width);
        let (across, last_row) = (width.div_ceil(4), self.pixels.len() / width - 1);
        let (left, top) = (first % across * 4, first / across * 4);
        let mut blocks = [S::u32s::splat(simd, 0); 16];
        let mut gathered = [[0; 4]; 4 * MAX_LANES];
        for y in 0..4 {
            let row = if left + 4 * lanes <= width {
                &self.pixels[(top + y).min(last_row) * width + left..]
            } else {
                let (mut left, mut top) = (left, top);
                for block_row in gathered[..4 * lanes].as_chunks_mut::<4>().0 {
                    let row = &self.pixels[(top + y).min(last_row) * width..][..width];
                    *block_row = std::array::from_fn(|x| row[(left + x).min(width - 1)]);
                    (left, top) = if left + 4 < width { (left + 4, top) } else { (0, top + 4) };
                }
                &gathered[..]
            };
            let mut quarters = [blocks[0]; 4];
            for (quarter, pixels) in quarters.iter_mut().zip(row.chunks_exact(lanes)) {
                *quarter = S::u8s::from_slice(simd, pixels.as_flattened()).bitcast();
            }
            let (even_left, odd_left) = quarters[0].deinterleave(quarters[1]);
            let (even_right, odd_right) = quarters[2].deinterleave(quarters[3]);
            (blocks[4 * y], blocks[4 * y + 2]) = even_left.deinterleave(even_right);
            (blocks[4 * y + 1], blocks[4 * y + 3]) = odd_left.deinterleave(odd_right);
        }
        blocks
    }
}

#[inline(always)]
fn to_float<S: Simd>(small: S::u32s) -> S::f32s {
    small.cast_signed().to_float()
}

#[inline(always)]
fn to_integer<S: Simd>(small: S::f32s) -> S::u32s {
    small.to_int::<S::i32s>().cast_unsigned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_gives_the_same_bytes() {
        let mut random = fastrand::Rng::with_seed(7);
        // Bands of growing noise, from flat blocks to unrelated pixels.
        let pixels: Vec<[u8; 4]> = (0..77 * 90usize)
            .map(|index| {
                std::array::from_fn(|channel| {
                    ((index / 924 * 37 * (channel + 1)) as u8)
                        .wrapping_add(random.u8(..) >> (7 - index / 924) >> 1)
                })
            })
            .collect();
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [Some(Level::baseline())];
        for format in [SurfaceFormat::Dxt1, SurfaceFormat::Dxt3, SurfaceFormat::Dxt5] {
            for quality in [TextureQuality::Default, TextureQuality::Best] {
                let expected = compress_with(best, format, quality, 77, &pixels);
                for level in levels.into_iter().flatten() {
                    assert!(
                        compress_with(level, format, quality, 77, &pixels) == expected,
                        "{format} {level:?}"
                    );
                }
            }
        }
    }
}
