//! Joins shaded vertices into primitives, and culls and clips them.

use std::ops::Range;

use cna_render::{CullMode, FillMode, PrimitiveType, RasterizerState};

use super::clip::{Corner, NEEDS_CLIPPING, OUT_OF_VIEW, Viewport};
use super::primitive::{bounds, double_area, line_bounds, nearest_pixel};
use super::{Chunk, Kind, Primitive, SUBPIXELS, Scratch, Screen};
use crate::queue::Scene;
use crate::texture::surface::Grid;

/// Adds the primitives of one piece to a chunk. A vertex is a place among the piece's.
pub struct Assembler<'a> {
    chunk: &'a mut Chunk,
    scratch: &'a Scratch,
    job: u32,
    topology: PrimitiveType,
    rasterizer: &'a RasterizerState,
    viewport: Viewport,
    scissor: [i32; 4],
    grid: Grid,
    /// How far from its centre a pixel is sampled, in subpixels.
    reach: i32,
    first_row: u32,
    stride: u32,
}

impl<'a> Assembler<'a> {
    pub fn new(
        scene: &Scene<'a>,
        number: u32,
        scratch: &'a Scratch,
        first_row: usize,
        chunk: &'a mut Chunk,
    ) -> Self {
        let job = &scene.queue.jobs[number as usize];
        let state = scene.state(job);
        Self {
            chunk,
            scratch,
            job: number,
            topology: job.primitive,
            rasterizer: &state.rasterizer,
            viewport: Viewport::new(state),
            scissor: bounds(state.scissor),
            grid: scene.grid,
            reach: if scene.grid.samples > 1 { SUBPIXELS / 2 } else { 0 },
            first_row: first_row as u32,
            stride: 1 + job.program.varying_rows() as u32,
        }
    }

    /// Adds the instance whose first vertex is `first`.
    pub fn assemble(&mut self, primitives: Range<u32>, first: u32) {
        let corners = &self.scratch.corners[..];
        let vertex = |corner: usize| first + corners[corner];
        for at in 0..primitives.len() {
            match self.topology {
                PrimitiveType::TriangleList | PrimitiveType::TriangleStrip => {
                    let is_strip = self.topology == PrimitiveType::TriangleStrip;
                    let (start, turn) = if is_strip {
                        (at, (primitives.start as usize + at) & 1)
                    } else {
                        (3 * at, 0)
                    };
                    self.triangle([
                        vertex(start),
                        vertex(start + 1 + turn),
                        vertex(start + 2 - turn),
                    ]);
                }
                PrimitiveType::LineList => {
                    self.line([vertex(2 * at), vertex(2 * at + 1)], Kind::Line, true)
                }
                PrimitiveType::LineStrip => {
                    self.line([vertex(at), vertex(at + 1)], Kind::Line, true)
                }
                PrimitiveType::PointList => self.point(vertex(at)),
            }
        }
    }

    #[inline(always)]
    fn row(&self, vertex: u32) -> u32 {
        self.first_row + vertex * self.stride
    }

    #[inline(always)]
    fn place(&self, row: u32) -> [i32; 2] {
        bytemuck::cast::<_, Screen>(self.chunk.rows[row as usize]).at
    }

    #[inline(always)]
    fn culls(&self, clockwise: bool) -> bool {
        match self.rasterizer.cull_mode {
            CullMode::None => false,
            CullMode::CullClockwiseFace => clockwise,
            CullMode::CullCounterClockwiseFace => !clockwise,
        }
    }

    #[inline(always)]
    fn add(&mut self, kind: Kind, vertices: [u32; 3], bounds: [i32; 4], clockwise: bool) {
        let [left, top] = [bounds[0].max(self.scissor[0]), bounds[1].max(self.scissor[1])];
        let [right, bottom] = [bounds[2].min(self.scissor[2]), bounds[3].min(self.scissor[3])];
        if left <= right && top <= bottom {
            let bounds = [left as u16, top as u16, right as u16, bottom as u16];
            self.chunk
                .add(self.grid, Primitive { vertices, job: self.job, bounds, kind, clockwise });
        }
    }

    fn point(&mut self, vertex: u32) {
        if self.scratch.code(vertex) == 0 {
            let [x, y] = self.place(self.row(vertex)).map(nearest_pixel);
            self.add(Kind::Point, [self.row(vertex); 3], [x, y, x, y], true);
        }
    }

    fn line(&mut self, [a, b]: [u32; 2], kind: Kind, clockwise: bool) {
        let ends = match (self.scratch.code(a), self.scratch.code(b)) {
            (first, second) if first & second & OUT_OF_VIEW != 0 => None,
            (first, second) if (first | second) & NEEDS_CLIPPING != 0 => {
                self.clip(&[a, b]).try_into().ok()
            }
            _ => Some([self.row(a), self.row(b)]),
        };
        if let Some([from, to]) = ends {
            self.add(
                kind,
                [from, to, from],
                line_bounds(self.place(from), self.place(to)),
                clockwise,
            );
        }
    }

    #[inline(always)]
    fn triangle(&mut self, [a, b, c]: [u32; 3]) {
        let codes = [self.scratch.code(a), self.scratch.code(b), self.scratch.code(c)];
        if codes[0] & codes[1] & codes[2] & OUT_OF_VIEW != 0 {
        } else if self.rasterizer.fill_mode == FillMode::WireFrame {
            self.outline([a, b, c]);
        } else if (codes[0] | codes[1] | codes[2]) & NEEDS_CLIPPING != 0 {
            self.clipped_triangle([a, b, c]);
        } else {
            self.screen_triangle([self.row(a), self.row(b), self.row(c)]);
        }
    }

    #[inline(always)]
    fn screen_triangle(&mut self, rows: [u32; 3]) {
        let [a, b, c] = [self.place(rows[0]), self.place(rows[1]), self.place(rows[2])];
        let area = double_area([a, b, c]);
        if area == 0 || self.culls(area > 0) {
            return;
        }
        let first = |axis: usize| {
            (a[axis].min(b[axis]).min(c[axis]) - self.reach + SUBPIXELS - 1) >> SUBPIXELS.ilog2()
        };
        let last =
            |axis: usize| (a[axis].max(b[axis]).max(c[axis]) + self.reach - 1) >> SUBPIXELS.ilog2();
        let rows = if area > 0 { rows } else { [rows[0], rows[2], rows[1]] };
        self.add(Kind::Triangle, rows, [first(0), first(1), last(0), last(1)], area > 0);
    }

    #[cold]
    fn clipped_triangle(&mut self, vertices: [u32; 3]) {
        let rows = self.clip(&vertices);
        for next in 2..rows.len() {
            self.screen_triangle([rows[0], rows[next - 1], rows[next]]);
        }
    }

    #[cold]
    fn outline(&mut self, vertices: [u32; 3]) {
        // This determinant has the sign of the area even if the triangle passes behind the eye.
        let [a, b, c] = vertices.map(|it| self.scratch.position(it).map(f64::from));
        let minor = |p: [f64; 4], q: [f64; 4]| p[0] * q[1] - q[0] * p[1];
        let determinant = a[3] * minor(b, c) + b[3] * minor(c, a) + c[3] * minor(a, b);
        if determinant.is_finite() && !self.culls(determinant < 0.0) {
            for at in 0..3 {
                self.line([vertices[at], vertices[(at + 1) % 3]], Kind::Wire, determinant < 0.0);
            }
        }
    }

    /// The rows of the corners of what is left of a triangle or a line.
    fn clip(&mut self, vertices: &[u32]) -> Vec<u32> {
        let positions = [0, 1, 2].map(|it| self.scratch.position(vertices[it % vertices.len()]));
        let corners = self.viewport.clip(&positions[..vertices.len()]);
        corners
            .iter()
            .map(|it| self.corner_row(it, vertices))
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    fn corner_row(&mut self, corner: &Corner, vertices: &[u32]) -> Option<u32> {
        let is_kept = |&(at, &vertex): &(usize, &u32)| {
            corner.weights[at] == 1.0 && self.scratch.code(vertex) & NEEDS_CLIPPING == 0
        };
        if let Some((_, &vertex)) = vertices.iter().enumerate().find(is_kept) {
            return Some(self.row(vertex));
        }
        let (screen, start) = (self.viewport.place(corner)?, self.chunk.row_count);
        self.chunk.allocate(self.stride as usize, 0)[0] = bytemuck::cast(screen);
        for row in 1..self.stride as usize {
            self.chunk.rows[start + row] = [0, 1, 2, 3].map(|lane| {
                let value =
                    |vertex: u32| f64::from(self.chunk.rows[self.row(vertex) as usize + row][lane]);
                vertices
                    .iter()
                    .zip(corner.weights)
                    .map(|(&it, weight)| value(it) * weight)
                    .sum::<f64>() as f32
            });
        }
        Some(start as u32)
    }
}
