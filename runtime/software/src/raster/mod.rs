//! Draws the primitives of one tile.
//!
//! The blocks that consecutive primitives of a draw cover are collected as fragments. Each later
//! stage then runs over all of them, so small triangles fill long loops as well as large ones do.

mod coverage;
mod depth;
mod merge;
mod shade;

use cna_render::DrawState;

use crate::geometry::{Chunk, Kind};
use crate::queue::{Fill, Job, Scene};
use crate::shader::Memory;
use crate::simd::*;
use crate::texture::format::Format;
use crate::texture::surface::{LANE_PLACES, TILE, TILE_BLOCKS};

/// How many primitives, and about how many fragments, are collected.
const MAX_SHAPES: usize = 64;
const MAX_FRAGMENTS: usize = 256;
/// Room for one more primitive to cover the whole tile.
const FRAGMENT_ROOM: usize = MAX_FRAGMENTS + TILE_BLOCKS * TILE_BLOCKS;

/// How many primitives ahead vertices are prefetched.
const LOOK_AHEAD: usize = 8;

/// One tile of each of the current surfaces. Those that are missing are empty.
pub struct Tile<'a> {
    pub number: usize,
    pub colors: [&'a mut [Lanes]; 4],
    pub depth: &'a mut [Lanes],
    pub stencil: &'a mut [Lanes],
}

/// What one primitive covers of one block.
#[derive(Debug, Clone, Copy, Default)]
struct Fragment {
    /// Sixteen bits for each sample, one for each lane.
    coverage: u64,
    shape: u8,
    block: u8,
}

impl Fragment {
    /// The lanes in which any sample is covered.
    #[inline(always)]
    fn pixels(&self) -> u64 {
        let halves = self.coverage | self.coverage >> 32;
        (halves | halves >> 16) & 0xFFFF
    }

    /// The column and the row of each lane, from a place in the tile.
    #[inline(always)]
    fn offsets<S: Simd>(&self, simd: S, from: [f32; 2]) -> [f32x16<S>; 2] {
        let block = usize::from(self.block);
        let (left, top) = ((block % TILE_BLOCKS * 4) as f32, (block / TILE_BLOCKS * 4) as f32);
        [
            float(i32x16::load_array(simd, LANE_PLACES[0])) + (left - from[0]),
            float(i32x16::load_array(simd, LANE_PLACES[1])) + (top - from[1]),
        ]
    }
}

/// Copies sixteen bits of lanes to every sample.
const EVERY_SAMPLE: u64 = 0x0001_0001_0001_0001;

/// What varies over a primitive.
#[derive(Debug, Clone, Copy, Default)]
struct Shape {
    /// Its first vertex, in pixels from the tile's corner.
    origin: [f32; 2],
    /// How the weights of the other two change across and down.
    gradients: [[f32; 2]; 2],
    /// The depth at the origin, and its changes across and down.
    depth: [f32; 3],
    /// 1 / w of each vertex.
    nearness: [f32; 3],
    has_perspective: bool,
    clockwise: bool,
}

/// A thread's working memory.
pub struct Scratch {
    /// The tile's primitives, as the number of a chunk and a number in it.
    listed: Vec<(u32, u32)>,
    columns: Memory,
    fragments: Box<[Fragment; FRAGMENT_ROOM]>,
    fragment_count: usize,
    shapes: Box<[Shape; MAX_SHAPES]>,
    shape_count: usize,
    /// For each shape, the varyings of its first vertex, and how far the other two are from them.
    varyings: Vec<[f32; 4]>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            listed: Vec::new(),
            columns: Memory::default(),
            fragments: Box::new([Fragment::default(); FRAGMENT_ROOM]),
            fragment_count: 0,
            shapes: Box::new([Shape::default(); MAX_SHAPES]),
            shape_count: 0,
            varyings: Vec::new(),
        }
    }
}

/// One draw in one tile.
#[derive(Clone, Copy)]
struct Pass<'a> {
    scene: &'a Scene<'a>,
    formats: &'a [Format],
    number: u32,
    job: &'a Job,
    state: &'a DrawState,
    /// The tile's first column and row.
    corner: [i32; 2],
    /// Whether each sample is tested at its own place.
    is_smooth: bool,
    /// The bits of a fragment's coverage that may be set.
    sample_mask: u64,
}

impl<'a> Pass<'a> {
    #[inline]
    fn new(scene: &'a Scene, formats: &'a [Format], number: u32, corner: [i32; 2]) -> Self {
        let job = &scene.queue.jobs[number as usize];
        let (state, samples) = (scene.state(job), scene.grid.samples);
        let is_enabled =
            |sample: &usize| samples == 1 || state.blend.multi_sample_mask >> sample & 1 != 0;
        let sample_mask = (0..samples).filter(is_enabled).map(|it| 0xFFFF << (16 * it)).sum();
        let is_smooth = samples > 1 && state.rasterizer.multi_sample_anti_alias;
        Self { scene, formats, number, job, state, corner, is_smooth, sample_mask }
    }

    /// Where each sample is tested, in pixels from the centre.
    #[inline(always)]
    fn sample_offsets(&self) -> [[f32; 2]; 4] {
        let (places, scale) =
            (self.scene.grid.sample_places(), if self.is_smooth { 1.0 / 16.0 } else { 0.0 });
        four!(it => [places[it][0] as f32 * scale, places[it][1] as f32 * scale])
    }
}

impl Tile<'_> {
    pub fn draw(
        mut self,
        scene: &Scene,
        formats: &[Format],
        chunks: &[Chunk],
        scratch: &mut Scratch,
    ) {
        vectorized!(scene.level, simd => self.draw_with(simd, scene, formats, chunks, scratch));
    }

    #[inline(always)]
    fn draw_with<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        formats: &[Format],
        chunks: &[Chunk],
        scratch: &mut Scratch,
    ) {
        let across = scene.grid.tiles_across();
        let corner = [self.number % across, self.number / across].map(|it| (it * TILE) as i32);
        let mut current: Option<Pass> = None;
        // Primitives and vertices lie far apart, so their loads are started well ahead.
        let mut listed = std::mem::take(&mut scratch.listed);
        for (at, chunk) in (0..).zip(chunks) {
            let start = chunk.primitives.as_ptr();
            let bin = chunk
                .bin(self.number)
                .iter()
                .inspect(|&&it| prefetch(start.wrapping_add(it as usize)));
            listed.extend(bin.map(|&number| (at, number)));
        }
        let find = |&(chunk, number): &(u32, u32)| {
            let chunk = &chunks[chunk as usize];
            (&chunk.primitives[number as usize], &chunk.rows[..])
        };
        for (at, (primitive, rows)) in listed.iter().map(find).enumerate() {
            if let Some((later, rows)) = listed.get(at + LOOK_AHEAD).map(find) {
                for vertex in later.vertices {
                    let first = rows.as_ptr().wrapping_add(vertex as usize);
                    prefetch(first);
                    prefetch(first.wrapping_add(3));
                }
            }
            let is_fill = primitive.kind == Kind::Fill;
            if let Some(pass) = current.take_if(|it| is_fill || it.number != primitive.job) {
                pass.shade(scratch, self);
            }
            if is_fill {
                self.fill(scene, &scene.queue.fills[primitive.job as usize]);
                continue;
            }
            let pass =
                current.get_or_insert_with(|| Pass::new(scene, formats, primitive.job, corner));
            pass.cover(simd, primitive, rows, scratch);
            if scratch.fragment_count >= MAX_FRAGMENTS || scratch.shape_count == MAX_SHAPES {
                pass.shade(scratch, self);
            }
        }
        listed.clear();
        scratch.listed = listed;
        if let Some(pass) = current {
            pass.shade(scratch, self);
        }
    }

    #[inline(never)]
    fn fill(&mut self, scene: &Scene, fill: &Fill) {
        let others = [(&mut self.depth, fill.depth), (&mut self.stencil, fill.stencil)];
        let others = others.map(|(vectors, word)| (vectors, word.map(|it| [it; 4])));
        for (vectors, words) in self.colors.iter_mut().zip(fill.colors).chain(others) {
            let Some(words) = words else { continue };
            vectorized!(scene.level, simd => {
                let four = four!(it => Lanes::from(splat_int(simd, words[it] as i32)));
                for vectors in vectors.as_chunks_mut().0 {
                    *vectors = four;
                }
            });
        }
    }
}
