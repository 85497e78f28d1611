//! The alpha halves of DXT3 and DXT5 blocks. Clear and opaque pixels stay exactly so.

use fearless_simd::prelude::*;

use super::{Blocks, to_float, to_integer};

/// DXT3: four bits a pixel.
#[inline(always)]
pub(super) fn explicit<S: Simd>(simd: S, blocks: &Blocks<S>) -> [S::u32s; 2] {
    let mut words = [S::u32s::splat(simd, 0); 2];
    for (pixel, &rgba) in blocks.iter().enumerate() {
        // The nearest multiple of 17.
        let nibble = ((rgba >> 24) * 15 + 135) >> 8;
        words[pixel / 8] |= nibble << (pixel as u32 % 8 * 4);
    }
    words
}

/// DXT5: the better of eight steps over the block's range, and six steps over its soft pixels
/// with codes of their own for clear and opaque.
#[inline(always)]
pub(super) fn interpolated<S: Simd>(simd: S, blocks: &Blocks<S>) -> [S::u32s; 2] {
    let (clear, opaque) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 255.0));
    let mut alphas = [clear; 16];
    let (mut least, mut most, mut least_soft, mut most_soft) = (opaque, clear, opaque, clear);
    for (alpha, &rgba) in alphas.iter_mut().zip(blocks) {
        *alpha = to_float::<S>(rgba >> 24);
        (least, most) = (least.min(*alpha), most.max(*alpha));
        least_soft = least_soft.min(alpha.simd_eq(clear).select(opaque, *alpha));
        most_soft = most_soft.max(alpha.simd_eq(opaque).select(clear, *alpha));
    }
    let (eight, eight_error) = fit::<S, 7>(simd, &alphas, most, least);
    let (six, six_error) = fit::<S, 5>(simd, &alphas, least_soft.min(most_soft), most_soft);
    let use_eight = eight_error.simd_le(six_error) & least.simd_lt(most);
    [use_eight.select(eight[0], six[0]), use_eight.select(eight[1], six[1])]
}

/// The block with `STEPS` steps from `first` to `last`, and its squared error.
#[inline(always)]
fn fit<S: Simd, const STEPS: u32>(
    simd: S,
    alphas: &[S::f32s; 16],
    first: S::f32s,
    last: S::f32s,
) -> ([S::u32s; 2], S::f32s) {
    let (steps, range) = (STEPS as f32, last - first);
    let zero = S::f32s::splat(simd, 0.0);
    let per_level = range.simd_eq(zero).select(zero, S::f32s::splat(simd, steps) / range);
    let mut error = zero;
    let mut codes = [S::u32s::splat(simd, 0); 2];
    for (pixel, &alpha) in alphas.iter().enumerate() {
        // Decoders round down, so a step stands for values a little above what it gives.
        let step = ((alpha + 0.4 - first) * per_level).round_ties_even().clamp(zero, zero + steps);
        let mut miss = (step.mul_add(range, first * steps) * (1.0 / steps) + 0.05).floor() - alpha;
        let mut code = step
            .simd_eq(zero)
            .select(zero, step.simd_eq(zero + steps).select(zero + 1.0, step + 1.0));
        if STEPS == 5 {
            let (is_clear, is_opaque) = (alpha.simd_eq(zero), alpha.simd_eq(zero + 255.0));
            code = is_clear.select(zero + 6.0, is_opaque.select(zero + 7.0, code));
            miss = (is_clear | is_opaque).select(zero, miss);
        }
        error = miss.mul_add(miss, error);
        codes[pixel / 8] |= to_integer::<S>(code) << (pixel as u32 % 8 * 3);
    }
    let ends = to_integer::<S>(first) | to_integer::<S>(last) << 8;
    ([ends | codes[0] << 16, codes[0] >> 16 | codes[1] << 8], error)
}
