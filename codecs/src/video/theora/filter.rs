//! Smooths the edges of the coded blocks (section 7.10).
//!
//! The specification goes block by block, and where a side meets a floor its order shows. A whole
//! row of blocks comes out the same in three sweeps: the floors and ceilings that come before the
//! side beside them, then all sides, then the other floors and ceilings. Each sweep has a limit
//! for every sample or side, which is zero where it must change nothing.

use super::blocks::Block;
use super::layout::Grid;
use super::pixels::Plane;

/// A byte for each column of a block: set for those that the side on its right reads.
const RIGHT_COLUMNS: u64 = 0xFFFF << 48;

#[inline(always)]
pub(super) fn smooth_edges(plane: &mut Plane, grid: &Grid, blocks: &[Block], limit: i16) {
    let (width, limits) = (plane.width, u64::from_le_bytes([limit as u8; 8]));
    let mut coded: Vec<_> = Vec::with_capacity(grid.len() + 1);
    coded.extend(blocks[grid.first..][..grid.len()].iter().map(|it| it.is_coded));
    // The row's last block has no side on its right, so either order suits it.
    coded.push(false);
    let mut line = vec![[0; 8]; grid.columns];
    for y in 0..grid.rows {
        let (row, above) = coded[y * grid.columns..].split_at(grid.columns);
        let on_right = &coded[y * grid.columns + 1..];
        if !row.contains(&true) {
            continue;
        }
        for is_early in [true, false] {
            let turn = |columns: u64| limits & if is_early { columns } else { !columns };
            if y > 0 {
                for (limits, &is_coded) in line.iter_mut().zip(row) {
                    *limits = (turn(RIGHT_COLUMNS) * u64::from(is_coded)).to_le_bytes();
                }
                smooth_floors(&mut plane.samples[(8 * y - 2) * width..], line.as_flattened());
            }
            if y + 1 < grid.rows {
                let blocks = row.iter().zip(above).zip(on_right);
                for (limits, ((&is_coded, &above), &on_right)) in line.iter_mut().zip(blocks) {
                    let columns = turn(RIGHT_COLUMNS * u64::from(on_right));
                    *limits = (columns * u64::from(is_coded & !above)).to_le_bytes();
                }
                if line.iter().any(|it| *it != [0; 8]) {
                    smooth_floors(&mut plane.samples[(8 * y + 6) * width..], line.as_flattened());
                }
            }
            if is_early {
                for (limits, (&left, &right)) in line.iter_mut().zip(row.iter().zip(on_right)) {
                    *limits = (limit as u64 * u64::from(left | right)).to_le_bytes();
                }
                for samples in plane.samples[8 * y * width..][..8 * width].chunks_exact_mut(width) {
                    smooth_sides(samples, &line);
                }
            }
        }
    }
}

/// Smooths between the second and third rows of `samples`.
#[inline(always)]
fn smooth_floors(samples: &mut [u8], limits: &[u8]) {
    let (a, rest) = samples.split_at_mut(limits.len());
    let (b, rest) = rest.split_at_mut(limits.len());
    let (c, d) = rest.split_at_mut(limits.len());
    for ((((a, b), c), d), limit) in a.iter().zip(b).zip(c).zip(&*d).zip(limits) {
        [*b, *c] = smooth([*a, *b, *c, *d].map(i16::from), (*limit).into());
    }
}

/// Smooths one row of samples between each block and the next.
#[inline(always)]
fn smooth_sides(samples: &mut [u8], limits: &[[u8; 8]]) {
    for (eight, limit) in samples[4..].as_chunks_mut::<8>().0.iter_mut().zip(limits) {
        let word = u64::from_le_bytes(*eight);
        let across = [16, 24, 32, 40].map(|shift| (word >> shift) as i16 & 255);
        let [b, c] = smooth(across, u64::from_le_bytes(*limit) as i16).map(u64::from);
        *eight = (word & !(0xFFFF << 24) | b << 24 | c << 32).to_le_bytes();
    }
}

/// The middle two of four samples across an edge. A step well above `limit` is left as it is.
#[inline(always)]
fn smooth([a, b, c, d]: [i16; 4], limit: i16) -> [u8; 2] {
    let step = (a - d + 3 * (c - b) + 4) >> 3;
    let size = step.abs().min(2 * limit - step.abs()).max(0);
    let change = if step < 0 { -size } else { size };
    [(b + change).clamp(0, 255) as u8, (c - change).clamp(0, 255) as u8]
}
