//! The inverse cosine transform, in the exact integers that the format prescribes (section 7.9.3).

use fearless_simd::{Simd, i16x8, prelude::*};

use super::pixels::Square;

/// 65536 times the cosine of each sixteenth of a half turn.
const COSINES: [u16; 8] = [0, 64277, 60547, 54491, 46341, 36410, 25080, 12785];

#[inline(always)]
pub(super) fn inverse<S: Simd>(simd: S, coefficients: &[i16; 64]) -> Square<i16> {
    let mut rows = [i16x8::splat(simd, 0); 8];
    for (row, values) in rows.iter_mut().zip(coefficients.as_chunks::<8>().0) {
        *row = i16x8::from_slice(simd, values);
    }
    let rows = transform_columns(transpose(transform_columns(transpose(rows))));
    let mut residue = [[0; 8]; 8];
    for (values, row) in residue.iter_mut().zip(rows) {
        (row.saturating_add(8) >> 4).store_slice(values);
    }
    residue
}

#[inline(always)]
fn transpose<S: Simd>(mut rows: [i16x8<S>; 8]) -> [i16x8<S>; 8] {
    for _ in 0..3 {
        let before = rows;
        for y in 0..4 {
            (rows[2 * y], rows[2 * y + 1]) = before[y].interleave(before[y + 4]);
        }
    }
    rows
}

/// The upper half of each product with a cosine.
#[inline(always)]
fn times<S: Simd>(angle: usize, values: i16x8<S>) -> i16x8<S> {
    // As a signed number a cosine above a half lacks 65536, which adding the value makes up for.
    let cosine = COSINES[angle] as i16;
    let mut upper = values.to_array();
    for value in &mut upper {
        *value = ((i32::from(*value) * i32::from(cosine)) >> 16) as i16;
    }
    let upper = i16x8::load_array(values.simd, upper);
    if cosine < 0 { upper + values } else { upper }
}

#[inline(always)]
fn rotate<S: Simd>(angle: usize, a: i16x8<S>, b: i16x8<S>) -> (i16x8<S>, i16x8<S>) {
    (times(angle, a) + times(8 - angle, b), times(8 - angle, a) - times(angle, b))
}

#[inline(always)]
fn transform_columns<S: Simd>(mut rows: [i16x8<S>; 8]) -> [i16x8<S>; 8] {
    let (t0, t1) = (times(4, rows[0] + rows[4]), times(4, rows[0] - rows[4]));
    let (t3, t2) = rotate(2, rows[2], rows[6]);
    let (t7, t4) = rotate(1, rows[1], rows[7]);
    let (t6, t5) = rotate(5, rows[5], rows[3]);
    let (t4, t5, t6, t7) = (t4 + t5, times(4, t4 - t5), times(4, t7 - t6), t7 + t6);
    let pairs = [(t0 + t3, t7), (t1 + t2, t6 + t5), (t1 - t2, t6 - t5), (t0 - t3, t4)];
    for (y, (even, odd)) in pairs.into_iter().enumerate() {
        (rows[y], rows[7 - y]) = (even + odd, even - odd);
    }
    rows
}
