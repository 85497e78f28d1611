//! Clip space: its planes, and its way to the screen.
//!
//! Primitives are cut at the sides only where they leave a guard band around the viewport, within
//! which the rasterizer's integers cannot overflow.

use cna_render::DrawState;

use super::{Row, SUBPIXELS, Screen};
use crate::simd::*;

/// How many pixels the guard band reaches from the viewport's centre.
const GUARD: f32 = 16000.0;

/// The bits of a vertex's code for the six planes of the view.
pub const OUT_OF_VIEW: i32 = 0b011_1111;
/// Those for the near and far planes, and for being beyond the guard band or no number.
pub const NEEDS_CLIPPING: i32 = 0b111_0000;

/// From clip space, once it is divided by `w`, to subpixels and depth.
#[derive(Clone, Copy)]
pub struct Viewport {
    scale: [f32; 3],
    offset: [f32; 3],
    /// The guard band's half width and half height, in clip space.
    guard: [f32; 2],
}

/// A corner of what is left of a primitive.
#[derive(Clone, Copy)]
pub struct Corner {
    pub position: [f64; 4],
    /// The weights of the primitive's vertices.
    pub weights: [f64; 3],
}

impl Viewport {
    pub fn new(state: &DrawState) -> Self {
        let ([left, top], [near, far]) =
            (state.viewport.origin.map(|it| it as f32), state.depth_range);
        let ([across, down], unit) =
            (state.viewport.size.map(|it| it as f32 / 2.0), SUBPIXELS as f32);
        Self {
            scale: [across * unit, -down * unit, far - near],
            offset: [(left + across) * unit, (top + down) * unit, near],
            guard: [GUARD / across, GUARD / down],
        }
    }

    /// The fields of each vertex's [`Screen`], and its code.
    #[inline(always)]
    pub fn project<S: Simd>(&self, [x, y, z, w]: [f32x16<S>; 4]) -> ([f32x16<S>; 4], i32x16<S>) {
        let (simd, nearness) = (w.simd, splat(w.simd, 1.0) / w);
        let is_safe = x.abs().simd_le(w * self.guard[0])
            & y.abs().simd_le(w * self.guard[1])
            & (x + y + z + w + nearness).abs().simd_lt(f32::INFINITY);
        let beyond = [
            x.simd_lt(-w),
            x.simd_gt(w),
            y.simd_lt(-w),
            y.simd_gt(w),
            z.simd_lt(0.0),
            z.simd_gt(w),
            !is_safe,
        ];
        let mut code = splat_int(simd, 0);
        for (bit, beyond) in beyond.iter().enumerate() {
            code = beyond.select(code | 1 << bit, code);
        }
        let across = int((x * nearness).mul_add(self.scale[0], self.offset[0]).round_ties_even());
        let down = int((y * nearness).mul_add(self.scale[1], self.offset[1]).round_ties_even());
        (
            [
                across.bitcast(),
                down.bitcast(),
                (z / w).mul_add(self.scale[2], self.offset[2]),
                nearness,
            ],
            code,
        )
    }

    /// Where a corner that [`clip`](Self::clip) made lies, unless it is at the eye.
    pub fn place(&self, corner: &Corner) -> Option<Screen> {
        let w = corner.position[3];
        let along = |axis: usize, limit: f32| {
            (corner.position[axis] / w).clamp((-limit).into(), limit.into())
                * f64::from(self.scale[axis])
                + f64::from(self.offset[axis])
        };
        let at = [0, 1].map(|axis| along(axis, self.guard[axis]).round_ties_even() as i32);
        let nearness = (1.0 / w) as f32;
        (nearness > 0.0 && nearness.is_finite()).then(|| Screen {
            at,
            depth: along(2, 1.0) as f32,
            nearness,
        })
    }

    /// What is left of a triangle or a line between the near and far planes and in the guard band.
    pub fn clip(&self, positions: &[Row]) -> Vec<Corner> {
        if !positions.as_flattened().iter().all(|it| it.is_finite()) {
            return Vec::new();
        }
        let corner = |(vertex, position): (usize, &Row)| Corner {
            position: position.map(f64::from),
            weights: [0, 1, 2].map(|it| f64::from(it == vertex)),
        };
        let mut corners: Vec<_> = positions.iter().enumerate().map(corner).collect();
        let [across, down] = self.guard.map(f64::from);
        // Each plane is an axis, its sign and a multiple of `w`.
        let planes = [
            (2, 1.0, 0.0),
            (2, -1.0, 1.0),
            (0, 1.0, across),
            (0, -1.0, across),
            (1, 1.0, down),
            (1, -1.0, down),
        ];
        for (axis, sign, reach) in planes {
            let distance = |it: &Corner| sign * it.position[axis] + reach * it.position[3];
            if corners.iter().all(|it| distance(it) >= 0.0) {
                continue;
            }
            let mut kept = Vec::with_capacity(corners.len() + 1);
            for (at, from) in corners.iter().enumerate() {
                let is_inside = distance(from) >= 0.0;
                kept.extend(is_inside.then_some(*from));
                let next = if positions.len() == 2 {
                    corners.get(at + 1)
                } else {
                    corners.get((at + 1) % corners.len())
                };
                if let Some(to) = next.filter(|it| (distance(it) >= 0.0) != is_inside) {
                    // Always from the inside, so that neighbours get the same corner.
                    let (from, to) = if is_inside { (from, to) } else { (to, from) };
                    let share = distance(from) / (distance(from) - distance(to));
                    kept.push(Corner {
                        position: mix(from.position, to.position, share),
                        weights: mix(from.weights, to.weights, share),
                    });
                }
            }
            corners = kept;
        }
        corners
    }
}

fn mix<const N: usize>(from: [f64; N], to: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|it| from[it] + (to[it] - from[it]) * share)
}
