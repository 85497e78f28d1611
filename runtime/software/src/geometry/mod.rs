//! Shades vertices, and sorts the primitives that they make into tiles.

mod assemble;
mod clip;
mod primitive;
mod vertices;

use std::ops::Range;

use assemble::Assembler;
pub use primitive::{Edge, Kind, Primitive, SUBPIXELS, Screen};

use crate::queue::{Job, Scene};
use crate::shader::Memory;
use crate::simd::{LANES, Lanes};
use crate::texture::surface::Grid;

/// Four numbers of a shaded vertex, which is its [`Screen`] and then its varyings.
pub type Row = [f32; 4];

/// How many recent indices are remembered, so that their vertices are shaded once.
const REMEMBERED: usize = 4096;

/// A clear, or part of a draw.
pub enum Piece {
    Fill(u32),
    Draw { job: u32, primitives: Range<u32>, instances: Range<u32> },
}

impl Piece {
    pub fn primitive_count(&self) -> usize {
        match self {
            Self::Fill(_) => 0,
            Self::Draw { primitives, instances, .. } => primitives.len() * instances.len(),
        }
    }
}

/// Consecutive pieces, and the primitives that they became.
#[derive(Default)]
pub struct Chunk {
    pub pieces: Vec<Piece>,
    /// Those from `row_count` on are left from earlier frames.
    pub rows: Vec<Row>,
    row_count: usize,
    pub primitives: Vec<Primitive>,
    /// Each tile that a primitive touches, with the primitive.
    touches: Vec<(u32, u32)>,
    /// The same primitives by tile, and where each tile's end.
    sorted: Vec<u32>,
    ends: Vec<u32>,
}

/// A thread's working memory.
#[derive(Default)]
pub struct Scratch {
    columns: Memory,
    /// The numbers of a piece's vertices, and for each of its indices a place among them.
    numbers: Vec<u32>,
    corners: Vec<u32>,
    recent: Vec<u32>,
    /// Each shaded vertex in clip space, and the planes that it is beyond.
    positions: Vec<[Lanes; 4]>,
    codes: Vec<Lanes>,
}

impl Chunk {
    pub fn clear(&mut self) {
        self.row_count = 0;
        self.primitives.clear();
        self.touches.clear();
    }

    /// Turns the pieces into primitives.
    pub fn process(&mut self, scene: &Scene, scratch: &mut Scratch) {
        let mut pieces = std::mem::take(&mut self.pieces);
        for piece in pieces.drain(..) {
            match piece {
                Piece::Fill(fill) => {
                    let [right, bottom] = scene.grid.size.map(|it| (it - 1) as u16);
                    let bounds = [0, 0, right, bottom];
                    self.add(
                        scene.grid,
                        Primitive { kind: Kind::Fill, job: fill, bounds, ..Primitive::default() },
                    );
                }
                Piece::Draw { job: number, primitives, instances } => {
                    let job = &scene.queue.jobs[number as usize];
                    scratch.find_vertices(scene, job, primitives.clone());
                    let first_row = self.row_count;
                    vertices::shade(scene, job, instances.clone(), scratch, self);
                    let mut assembler = Assembler::new(scene, number, scratch, first_row, self);
                    for instance in 0..instances.len() {
                        assembler.assemble(
                            primitives.clone(),
                            (instance * scratch.numbers.len()) as u32,
                        );
                    }
                }
            }
        }
        self.pieces = pieces;
    }

    /// Room for `len` more rows, followed by `spare` that may be written but are not kept.
    fn allocate(&mut self, len: usize, spare: usize) -> &mut [Row] {
        let start = self.row_count;
        self.row_count += len;
        if self.rows.len() < self.row_count + spare {
            self.rows.resize(self.row_count + spare, [0.0; 4]);
        }
        &mut self.rows[start..self.row_count + spare]
    }

    #[inline(always)]
    fn add(&mut self, grid: Grid, primitive: Primitive) {
        let [left, top, right, bottom] = primitive.tiles();
        let number = self.primitives.len() as u32;
        self.primitives.push(primitive);
        if left == right && top == bottom {
            self.touches.push((top * grid.tiles_across() as u32 + left, number));
        } else {
            self.touch_several(grid, number);
        }
    }

    /// Apart from `add`, so that there a primitive goes from registers straight to its list.
    #[inline(never)]
    fn touch_several(&mut self, grid: Grid, number: u32) {
        let (primitive, across) = (&self.primitives[number as usize], grid.tiles_across() as u32);
        let [left, top, right, bottom] = primitive.tiles();
        let is_large = right - left + (bottom - top) > 2 && primitive.kind != Kind::Fill;
        let edges = is_large.then(|| primitive.edges(primitive.corners(&self.rows)));
        for y in top..bottom + 1 {
            for x in left..right + 1 {
                if edges.iter().flatten().all(|it| it.reaches_tile([x, y])) {
                    self.touches.push((y * across + x, number));
                }
            }
        }
    }

    /// Orders the primitives by tile, once all have been added.
    pub fn sort(&mut self, grid: Grid) {
        self.ends.clear();
        self.ends.resize(grid.tile_count(), 0);
        self.touches.iter().for_each(|&(tile, _)| self.ends[tile as usize] += 1);
        let mut start = 0;
        for end in &mut self.ends {
            start += std::mem::replace(end, start);
        }
        self.sorted.resize(self.touches.len(), 0);
        for &(tile, primitive) in &self.touches {
            let end = &mut self.ends[tile as usize];
            self.sorted[*end as usize] = primitive;
            *end += 1;
        }
    }

    /// The numbers of the primitives that touch a tile, in order.
    #[inline]
    pub fn bin(&self, tile: usize) -> &[u32] {
        let start = tile.checked_sub(1).map_or(0, |it| self.ends[it]);
        &self.sorted[start as usize..self.ends[tile] as usize]
    }
}

impl Scratch {
    fn position(&self, vertex: u32) -> Row {
        self.positions[vertex as usize / LANES].map(|it| it.0[vertex as usize % LANES])
    }

    #[inline(always)]
    fn code(&self, vertex: u32) -> i32 {
        bytemuck::cast_slice(&self.codes)[vertex as usize]
    }

    /// Lists the vertices of some primitives.
    fn find_vertices(&mut self, scene: &Scene, job: &Job, primitives: Range<u32>) {
        let step = job.primitive.vertex_count(2) - job.primitive.vertex_count(1);
        let (first, count) =
            (primitives.start as usize * step, job.primitive.vertex_count(primitives.len()));
        self.numbers.clear();
        self.corners.clear();
        let Some((source, wide)) = &job.indices else {
            let first = (first as u32).wrapping_add_signed(job.base_vertex);
            self.numbers.extend((0..count as u32).map(|it| first.wrapping_add(it)));
            return self.corners.extend(0..count as u32);
        };
        let bytes = scene.bytes(source);
        if *wide {
            self.corners.extend(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .skip(first)
                    .take(count)
                    .map(|&it| u32::from_le_bytes(it)),
            );
        } else {
            let indices = bytes.as_chunks().0.iter().skip(first).take(count);
            self.corners.extend(indices.map(|&it| u32::from(u16::from_le_bytes(it))));
        }
        self.corners.resize(count, 0);
        self.numbers.resize(count, 0);
        self.recent.resize(REMEMBERED, 0);
        // What earlier pieces left in `recent` does no harm, since each place is checked.
        let mut len = 0;
        for corner in &mut self.corners {
            let number = corner.wrapping_add_signed(job.base_vertex);
            let recent = &mut self.recent[number as usize % REMEMBERED];
            self.numbers[len as usize] = number;
            let place = len.min(*recent);
            *corner =
                std::hint::select_unpredictable(self.numbers[place as usize] == number, place, len);
            *recent = *corner;
            len += u32::from(*corner == len);
        }
        self.numbers.truncate(len as usize);
    }
}
