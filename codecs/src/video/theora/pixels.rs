//! Turns blocks into pixels (sections 7.9 and 7.10).
//!
//! All of it is inlined into a caller that is compiled once for each set of vector instructions.

use super::blocks::Block;
use super::layout::Grid;

/// One value for each pixel of a block.
pub(super) type Square<T> = [[T; 8]; 8];

/// Samples, in rows from the bottom.
#[derive(Clone)]
pub(super) struct Plane {
    pub samples: Vec<u8>,
    pub width: usize,
    height: usize,
}

impl Plane {
    pub fn new(grid: &Grid) -> Self {
        Self { samples: vec![128; grid.len() * 64], width: grid.columns * 8, height: grid.rows * 8 }
    }

    /// Beyond the plane its edges repeat.
    #[inline(always)]
    fn square(&self, [x, y]: [isize; 2]) -> Square<u8> {
        let mut square = [[0; 8]; 8];
        let is_inside = x >= 0 && x as usize + 8 <= self.width;
        for (y, row) in (y..).zip(&mut square) {
            let start = (y.max(0) as usize).min(self.height - 1) * self.width;
            if is_inside {
                row.copy_from_slice(&self.samples[start + x as usize..][..8]);
            } else {
                for (x, sample) in (x..).zip(row) {
                    *sample = self.samples[start + (x.max(0) as usize).min(self.width - 1)];
                }
            }
        }
        square
    }

    /// What a block at `corner` is predicted to be. Between pixels it is the mean of two.
    #[inline(always)]
    pub fn predict(&self, corner: [usize; 2], motion: [i8; 2], shift: [usize; 2]) -> Square<u8> {
        let (mut near, mut far) = ([0; 2], [0; 2]);
        for axis in 0..2 {
            let (motion, bits) = (isize::from(motion[axis]), 1 + shift[axis]);
            let (start, sign, len) = (corner[axis] as isize, motion.signum(), motion.abs());
            near[axis] = start + sign * (len >> bits);
            far[axis] = start + sign * ((len + (1 << bits) - 1) >> bits);
        }
        let mut square = self.square(near);
        if near != far {
            for (a, b) in square.as_flattened_mut().iter_mut().zip(self.square(far).as_flattened())
            {
                *a = a.midpoint(*b);
            }
        }
        square
    }

    #[inline(always)]
    pub fn put(&mut self, [x, y]: [usize; 2], mut prediction: Square<u8>, residue: &Square<i16>) {
        for (sample, residue) in
            prediction.as_flattened_mut().iter_mut().zip(residue.as_flattened())
        {
            *sample = i16::from(*sample).saturating_add(*residue).clamp(0, 255) as u8;
        }
        for (y, row) in (y..).zip(&prediction) {
            self.samples[y * self.width + x..][..8].copy_from_slice(row);
        }
    }

    /// Smooths the edges of the coded blocks.
    #[inline(always)]
    pub fn filter(&mut self, grid: &Grid, blocks: &[Block], limit: i16) {
        let width = self.width;
        for y in 0..grid.rows {
            for x in 0..grid.columns {
                let (index, corner) = (grid.block([x, y]), 8 * (y * width + x));
                if !blocks[index].is_coded {
                    continue;
                }
                if x > 0 {
                    self.filter_side(corner, limit);
                }
                if y > 0 {
                    self.filter_floor(corner, limit);
                }
                if x + 1 < grid.columns && !blocks[index + 1].is_coded {
                    self.filter_side(corner + 8, limit);
                }
                if y + 1 < grid.rows && !blocks[index + grid.columns].is_coded {
                    self.filter_floor(corner + 8 * width, limit);
                }
            }
        }
    }

    #[inline(always)]
    fn filter_side(&mut self, corner: usize, limit: i16) {
        let mut rows = [[0; 4]; 8];
        for (y, row) in rows.iter_mut().enumerate() {
            row.copy_from_slice(&self.samples[corner + y * self.width - 2..][..4]);
        }
        let mut inner = [[0; 2]; 8];
        for (inner, row) in inner.iter_mut().zip(rows) {
            *inner = smooth(row, limit);
        }
        for (y, inner) in inner.iter().enumerate() {
            self.samples[corner + y * self.width - 1..][..2].copy_from_slice(inner);
        }
    }

    #[inline(always)]
    fn filter_floor(&mut self, corner: usize, limit: i16) {
        let (mut rows, mut below, mut above) = ([[0; 8]; 4], [0; 8], [0; 8]);
        for (y, row) in rows.iter_mut().enumerate() {
            row.copy_from_slice(&self.samples[corner + y * self.width - 2 * self.width..][..8]);
        }
        for x in 0..8 {
            [below[x], above[x]] = smooth([rows[0][x], rows[1][x], rows[2][x], rows[3][x]], limit);
        }
        self.samples[corner - self.width..][..8].copy_from_slice(&below);
        self.samples[corner..][..8].copy_from_slice(&above);
    }
}

/// The middle two of four samples across an edge. A step well above `limit` is left as it is.
#[inline(always)]
fn smooth([a, b, c, d]: [u8; 4], limit: i16) -> [u8; 2] {
    let (a, b, c, d) = (i16::from(a), i16::from(b), i16::from(c), i16::from(d));
    let step = (a - d + 3 * (c - b) + 4) >> 3;
    let size = step.abs().min(2 * limit - step.abs()).max(0);
    let change = if step < 0 { -size } else { size };
    [(b + change).clamp(0, 255) as u8, (c - change).clamp(0, 255) as u8]
}

/// The inverse cosine transform, in the exact integers that the format prescribes.
#[inline(always)]
pub(super) fn inverse_transform(coefficients: &Square<i16>) -> Square<i16> {
    let mut residue = transform_columns(&transpose(&transform_columns(&transpose(coefficients))));
    residue.as_flattened_mut().iter_mut().for_each(|it| *it = it.saturating_add(8) >> 4);
    residue
}

#[inline(always)]
fn transpose(square: &Square<i16>) -> Square<i16> {
    let mut turned = [[0; 8]; 8];
    for (index, value) in turned.as_flattened_mut().iter_mut().enumerate() {
        *value = square[index % 8][index / 8];
    }
    turned
}

#[inline(always)]
fn transform_columns(input: &Square<i16>) -> Square<i16> {
    /// 65536 times the cosine of each sixteenth of a half turn.
    const COSINES: [i32; 8] = [65536, 64277, 60547, 54491, 46341, 36410, 25080, 12785];
    let times = |angle: usize, value: i32| (COSINES[angle] * i32::from(value as i16)) >> 16;
    let mut output = [[0; 8]; 8];
    for x in 0..8 {
        let at = |row: usize| i32::from(input[row][x]);
        let rotate = |angle: usize, a: i32, b: i32| {
            (times(angle, a) + times(8 - angle, b), times(8 - angle, a) - times(angle, b))
        };
        let (t0, t1) = (times(4, at(0) + at(4)), times(4, at(0) - at(4)));
        let (t3, t2) = rotate(2, at(2), at(6));
        let (t7, t4) = rotate(1, at(1), at(7));
        let (t6, t5) = rotate(5, at(5), at(3));
        let (t4, t5, t6, t7) = (t4 + t5, times(4, t4 - t5), times(4, t7 - t6), t7 + t6);
        let pairs = [(t0 + t3, t7), (t1 + t2, t6 + t5), (t1 - t2, t6 - t5), (t0 - t3, t4)];
        for (y, (even, odd)) in pairs.into_iter().enumerate() {
            (output[y][x], output[7 - y][x]) = ((even + odd) as i16, (even - odd) as i16);
        }
    }
    output
}
