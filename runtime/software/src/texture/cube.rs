//! The geometry of cube maps.

use super::Texture;
use crate::simd::*;

/// For each face, the directions out through it, across it and down it.
const AXES: [[[isize; 3]; 3]; 6] = [
    [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
    [[-1, 0, 0], [0, 0, 1], [0, -1, 0]],
    [[0, 1, 0], [1, 0, 0], [0, 0, 1]],
    [[0, -1, 0], [1, 0, 0], [0, 0, -1]],
    [[0, 0, 1], [1, 0, 0], [0, -1, 0]],
    [[0, 0, -1], [-1, 0, 0], [0, -1, 0]],
];

impl Texture {
    /// Surrounds each face with the nearest texels of its neighbours, so that filtering crosses edges.
    pub(super) fn fill_borders(&mut self, level: usize) {
        let side = self.size(level)[0] as isize;
        let ring = (-1..=side).flat_map(|it| [[it, -1], [it, side], [-1, it], [side, it]]);
        for (place, (face, [out, across, down])) in
            ring.flat_map(|it| AXES.into_iter().enumerate().map(move |face| (it, face)))
        {
            // In half texels from the cube's centre, the texel lies furthest along its neighbour's axis.
            let [x, y] = place.map(|it| 2 * it + 1 - side);
            let direction = [0, 1, 2].map(|it| out[it] * side + across[it] * x + down[it] * y);
            let along = |axis: [isize; 3]| (0..3).map(|it| axis[it] * direction[it]).sum::<isize>();
            let neighbour = (0..6).max_by_key(|&it| along(AXES[it][0])).unwrap_or(face);
            let nearest =
                [1, 2].map(|it| ((along(AXES[neighbour][it]) + side) / 2).clamp(0, side - 1));
            let (from, to) =
                (self.span(level, neighbour, nearest, 1), self.span(level, face, place, 1));
            self.words.copy_within(from, to.start);
        }
    }
}

/// The faces that sixteen directions point at.
pub struct Faces<S: Simd> {
    is_x: mask32x16<S>,
    is_z: mask32x16<S>,
    /// -1 for the negative face of an axis, and else 1.
    sign: f32x16<S>,
}

impl<S: Simd> Faces<S> {
    #[inline(always)]
    pub fn of([x, y, z]: [f32x16<S>; 3]) -> Self {
        let is_z = z.abs().simd_ge(x.abs().max(y.abs()));
        let is_x = !is_z & x.abs().simd_gt(y.abs());
        Self { is_x, is_z, sign: splat(x.simd, 1.0).copysign(is_z.select(z, is_x.select(x, y))) }
    }

    #[inline(always)]
    pub fn numbers(&self) -> i32x16<S> {
        let simd = self.sign.simd;
        let first = self
            .is_z
            .select(splat(simd, 4.5), self.is_x.select(splat(simd, 0.5), splat(simd, 2.5)));
        int(self.sign.mul_add(-0.5, first))
    }

    /// How far a vector goes across, down and out through each face.
    #[inline(always)]
    pub fn components(&self, [x, y, z]: [f32x16<S>; 3]) -> [f32x16<S>; 3] {
        let across = self.is_z.select(x * self.sign, self.is_x.select(-z * self.sign, x));
        let down = (self.is_x | self.is_z).select(-y, z * self.sign);
        [across, down, self.is_z.select(z, self.is_x.select(x, y)) * self.sign]
    }
}
