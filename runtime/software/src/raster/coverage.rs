//! Finds the samples of a tile that a primitive covers.

use std::ops::Range;

use super::{EVERY_SAMPLE, FRAGMENT_ROOM, Fragment, MAX_SHAPES, Pass, Scratch, Shape};
use crate::geometry::{Edge, Kind, Primitive, Row, SUBPIXELS, Screen};
use crate::simd::*;
use crate::texture::surface::{LANE_PLACES, TILE, TILE_BLOCKS};

/// For each axis and each set of a block's four columns or rows, the lanes that are in them.
const LANES_WITHIN: [[u16; 16]; 2] = {
    let mut table = [[0; 16]; 2];
    let mut entry = 0;
    while entry < 2 * 16 * LANES {
        let (axis, set, lane) = (entry / (16 * LANES), entry / LANES % 16, entry % LANES);
        table[axis][set] |= (set as u16 >> LANE_PLACES[axis][lane] & 1) << lane;
        entry += 1;
    }
    table
};

/// A bit for each column of a tile that is within some bounds, and for each row.
#[derive(Clone, Copy)]
struct Rectangle([u64; 2]);

impl Rectangle {
    /// The bounds overlap the tile.
    #[inline(always)]
    fn new(bounds: [u16; 4], corner: [i32; 2]) -> Self {
        let bits = |axis: usize| {
            let before = (i32::from(bounds[axis]) - corner[axis]).max(0);
            let after = (corner[axis] + TILE as i32 - 1 - i32::from(bounds[axis + 2])).max(0);
            u64::MAX << before & u64::MAX >> after
        };
        Self([bits(0), bits(1)])
    }

    #[inline(always)]
    fn blocks(self, axis: usize) -> Range<usize> {
        self.0[axis].trailing_zeros() as usize / 4
            ..TILE_BLOCKS - self.0[axis].leading_zeros() as usize / 4
    }

    #[inline(always)]
    fn lanes(self, axis: usize, block: usize) -> u64 {
        LANES_WITHIN[axis][(self.0[axis] >> (4 * block)) as usize & 15].into()
    }
}

impl Pass<'_> {
    /// Adds a primitive's shape and fragments.
    #[inline(always)]
    pub(super) fn cover<S: Simd>(
        &self,
        simd: S,
        primitive: &Primitive,
        rows: &[Row],
        scratch: &mut Scratch,
    ) {
        let corners = primitive.corners(rows);
        let (edges, area) =
            (primitive.edges(corners), Rectangle::new(primitive.bounds, self.corner));
        let before = scratch.fragment_count;
        if self.is_smooth {
            self.scan(simd, &edges, area, self.scene.grid.sample_places(), scratch);
        } else {
            self.scan(simd, &edges, area, [[0, 0]], scratch);
        }
        if scratch.fragment_count == before {
            return;
        }
        scratch.shapes[scratch.shape_count % MAX_SHAPES] = self.shape(primitive, corners);
        let len = self.job.program.varying_rows();
        if scratch.varyings.len() < MAX_SHAPES * 3 * len {
            scratch.varyings.resize(MAX_SHAPES * 3 * len, [0.0; 4]);
        }
        let varyings = &mut scratch.varyings[scratch.shape_count * 3 * len..][..3 * len];
        let of = |vertex: usize| &rows[primitive.vertices[vertex] as usize + 1..][..len];
        let (first, second, third) = (of(0), of(1), of(2));
        for row in 0..len {
            let base = f32x4::load_array(simd, first[row]);
            varyings[row] = first[row];
            varyings[len + row] = (f32x4::load_array(simd, second[row]) - base).to_array();
            varyings[2 * len + row] = (f32x4::load_array(simd, third[row]) - base).to_array();
        }
        scratch.shape_count += 1;
    }

    #[inline(always)]
    fn shape(&self, primitive: &Primitive, corners: [Screen; 3]) -> Shape {
        let ([a, b, c], gradients) = (corners, primitive.gradients(corners));
        let slope = |axis: usize| {
            (b.depth - a.depth) * gradients[0][axis] + (c.depth - a.depth) * gradients[1][axis]
        };
        let mut depth = [a.depth, slope(0), slope(1)];
        let rasterizer = &self.state.rasterizer;
        if matches!(primitive.kind, Kind::Triangle | Kind::Wire) {
            depth[0] += rasterizer.depth_bias;
            if rasterizer.slope_scale_depth_bias != 0.0 {
                depth[0] += rasterizer.slope_scale_depth_bias * depth[1].abs().max(depth[2].abs());
            }
        }
        let lean = primitive.lean(corners);
        let origin =
            |axis: usize| (a.at[axis] - self.corner[axis] * SUBPIXELS) as f32 / SUBPIXELS as f32;
        Shape {
            origin: [origin(0) + lean[0], origin(1) + lean[1]],
            gradients,
            depth,
            nearness: [a.nearness, b.nearness, c.nearness],
            has_perspective: a.nearness != b.nearness || a.nearness != c.nearness,
            clockwise: primitive.clockwise,
        }
    }

    /// Tests every block of the area at `N` places in each pixel, without branching on the results.
    #[inline(always)]
    fn scan<S: Simd, const N: usize>(
        &self,
        simd: S,
        edges: &[Edge; 3],
        area: Rectangle,
        places: [[i32; 2]; N],
        scratch: &mut Scratch,
    ) {
        let (columns, rows) = (area.blocks(0), area.blocks(1));
        let x = i32x16::load_array(simd, LANE_PLACES[0]) + 4 * columns.start as i32;
        let y = i32x16::load_array(simd, LANE_PLACES[1]) + 4 * rows.start as i32;
        let (mut starts, mut offsets) = ([x; 3], [[0; 3]; N]);
        for (at, edge) in edges.iter().enumerate() {
            starts[at] = x * edge.slope[0] + y * edge.slope[1];
            for (offsets, place) in offsets.iter_mut().zip(places) {
                // Steps are whole pixels, so the low bits never change a sign. Within a tile the
                // guard band keeps the change below 2^30, so nor does the limit.
                let place = [0, 1]
                    .map(|axis| self.corner[axis] * SUBPIXELS + place[axis] * (SUBPIXELS / 16));
                offsets[at] = (edge.at(place) >> SUBPIXELS.ilog2()).clamp(-1 << 30, 1 << 30) as i32;
            }
            if N == 1 {
                starts[at] += std::mem::take(&mut offsets[0][at]);
            }
        }
        let (shape, mut count) = (scratch.shape_count as u8, scratch.fragment_count);
        let fragments = &mut *scratch.fragments;
        for y in rows {
            let (mut values, row_lanes) =
                (starts, (area.lanes(1, y) * EVERY_SAMPLE) & self.sample_mask);
            for x in columns.clone() {
                let mut coverage = 0;
                for (sample, [a, b, c]) in offsets.into_iter().enumerate() {
                    let signs = (values[0] + a) | (values[1] + b) | (values[2] + c);
                    coverage |= signs.simd_ge(0).to_bitmask() << (16 * sample);
                }
                coverage = row_lanes
                    & match N {
                        1 => (coverage & area.lanes(0, x)) * EVERY_SAMPLE,
                        _ => coverage & (area.lanes(0, x) * EVERY_SAMPLE),
                    };
                fragments[count % FRAGMENT_ROOM] =
                    Fragment { coverage, shape, block: (y * TILE_BLOCKS + x) as u8 };
                count += usize::from(coverage != 0);
                for (value, edge) in values.iter_mut().zip(edges) {
                    *value += 4 * edge.slope[0];
                }
            }
            for (start, edge) in starts.iter_mut().zip(edges) {
                *start += 4 * edge.slope[1];
            }
        }
        scratch.fragment_count = count;
    }
}
