//! What is drawn to: pixels in tiles, and in each tile blocks of 4x4 that are one vector each.

use cna_render::Result;

use super::BAND_TEXELS;
use super::format::Texel;
use crate::memory::zeroed;
use crate::simd::*;
use crate::threads::Threads;

/// Pixels along a side of a tile.
pub const TILE: usize = 64;
/// Blocks along a side of a tile.
pub const TILE_BLOCKS: usize = TILE / 4;
/// The column and the row in its block of each lane. Each four lanes are a quad of 2x2.
pub const LANE_PLACES: [[i32; LANES]; 2] = [
    [0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3],
    [0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3],
];

/// The size of a set of render targets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Grid {
    pub size: [u32; 2],
    pub samples: usize,
}

impl Grid {
    pub fn tiles_across(self) -> usize {
        (self.size[0] as usize).div_ceil(TILE)
    }

    pub fn tile_count(self) -> usize {
        self.tiles_across() * (self.size[1] as usize).div_ceil(TILE)
    }

    /// Direct3D's standard places of the samples, in sixteenths of a pixel from its centre.
    pub fn sample_places(self) -> [[i32; 2]; 4] {
        match self.samples {
            4 => [[-2, -6], [6, -2], [-6, 2], [2, 6]],
            2 => [[4, 4], [-4, -4], [0, 0], [0, 0]],
            _ => [[0, 0]; 4],
        }
    }
}

/// The vectors of each block, by sample and then by word. It is empty if the target lacks it.
#[derive(Default)]
pub struct Surface {
    vectors: Vec<Lanes>,
    grid: Grid,
    words: usize,
}

impl Surface {
    /// A surface with these words in every sample.
    pub fn new(grid: Grid, words: &[u32]) -> Result<Self> {
        let len = grid.tile_count() * TILE_BLOCKS * TILE_BLOCKS * grid.samples * words.len();
        let mut vectors = zeroed(len)?;
        for (vector, &word) in vectors.iter_mut().zip(words.iter().cycle()) {
            *vector = Lanes([f32::from_bits(word); LANES]);
        }
        Ok(Self { vectors, grid, words: words.len() })
    }

    fn tile_len(&self) -> usize {
        TILE_BLOCKS * TILE_BLOCKS * self.grid.samples * self.words
    }

    /// Each tile, row by row, and then empty ones without end.
    pub fn tiles(&mut self) -> impl Iterator<Item = &mut [Lanes]> {
        let len = self.tile_len().max(1);
        self.vectors.chunks_mut(len).chain(std::iter::repeat_with(Default::default))
    }

    /// Where the vectors of the block that holds a pixel start.
    #[inline(always)]
    fn block_start(&self, x: usize, y: usize) -> usize {
        let tile = y / TILE * self.grid.tiles_across() + x / TILE;
        let block = (tile * TILE_BLOCKS + y % TILE / 4) * TILE_BLOCKS + x % TILE / 4;
        block * self.grid.samples * self.words
    }

    /// Sets every sample of some pixels of a row.
    pub fn write_row(&mut self, left: usize, y: usize, words: &[u32]) {
        for (x, texel) in (left..).zip(words.chunks_exact(self.words)) {
            let (start, lane) = (self.block_start(x, y), lane(x, y));
            let vectors = &mut self.vectors[start..][..self.grid.samples * self.words];
            for (vector, &word) in vectors.iter_mut().zip(texel.iter().cycle()) {
                vector.0[lane] = f32::from_bits(word);
            }
        }
    }

    /// Averages each pixel's samples into rows that are `pitch` texels apart.
    pub fn resolve(
        &self,
        level: Level,
        threads: &Threads,
        texel: Texel,
        rows: &mut [u32],
        pitch: usize,
    ) {
        let (band_height, row_len) =
            (BAND_TEXELS.div_ceil(pitch).next_multiple_of(4), pitch * self.words);
        let bands = (0..).step_by(band_height).zip(rows.chunks_mut(band_height * row_len));
        threads.for_each(bands.collect(), |(top, rows)| {
            for (top, rows) in (top..).step_by(4).zip(rows.chunks_mut(4 * row_len)) {
                vectorized!(level, simd => self.resolve_blocks(simd, texel, top, rows, pitch));
            }
        });
    }

    /// Resolves one row of blocks.
    #[inline(always)]
    fn resolve_blocks<S: Simd>(
        &self,
        simd: S,
        texel: Texel,
        top: usize,
        words: &mut [u32],
        pitch: usize,
    ) {
        let ([width, height], samples) = (self.grid.size.map(|it| it as usize), self.grid.samples);
        for left in (0..width).step_by(4) {
            let vectors = &self.vectors[self.block_start(left, top)..][..samples * self.words];
            let size = [width - left, height - top];
            if texel == Texel::Floats {
                let texels =
                    rows(four!(it => average(simd, texel, &vectors[it..], samples).floats(simd)));
                copy_block(&texels, &mut bytemuck::cast_slice_mut(words)[left..], pitch, size);
            } else {
                let texels = average(simd, texel, vectors, samples).0;
                copy_block(&texels, &mut bytemuck::cast_slice_mut(words)[left..], pitch, size);
            }
        }
    }
}

/// The lane of a pixel in its block.
#[inline(always)]
fn lane(x: usize, y: usize) -> usize {
    (y & 2) << 2 | (x & 2) << 1 | (y & 1) << 1 | x & 1
}

/// Copies what lies within `size` of a block to rows.
#[inline(always)]
fn copy_block<T: Copy>(
    block: &[T; LANES],
    rows: &mut [T],
    pitch: usize,
    [width, height]: [usize; 2],
) {
    four!(y => if y < height {
        let row = four!(x => block[lane(x, y)]);
        match width {
            4.. => rows[y * pitch..][..4].copy_from_slice(&row),
            _ => rows[y * pitch..][..width].copy_from_slice(&row[..width]),
        }
    });
}

/// The mean over a block's samples of the word that `vectors` starts with.
#[inline(always)]
fn average<S: Simd>(simd: S, texel: Texel, vectors: &[Lanes], samples: usize) -> Lanes {
    if samples == 1 {
        return vectors[0];
    }
    if texel == Texel::Bytes {
        let half = splat_int(simd, samples as i32 / 2 * 0x0001_0001);
        let (mut even, mut odd) = (half, half);
        for vector in &vectors[..samples] {
            even += vector.ints(simd) & 0x00FF_00FF;
            odd += (vector.ints(simd) >> 8) & 0x00FF_00FF;
        }
        let shift = samples.ilog2();
        return (((even >> shift) & 0x00FF_00FF) | (((odd >> shift) & 0x00FF_00FF) << 8)).into();
    }
    let mut sum = splat(simd, 0.0);
    for sample in 0..samples {
        sum = vectors[sample * texel.words()].floats(simd).mul_add(1.0 / samples as f32, sum);
    }
    sum.into()
}
