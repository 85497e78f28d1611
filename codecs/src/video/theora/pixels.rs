//! Turns blocks into pixels (section 7.9).
//!
//! All of it is inlined into a caller that is compiled once for each set of vector instructions.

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

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[u8] {
        &self.samples[y * self.width..][..self.width]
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
}
