//! Elementary functions on vectors, good to about one part in a million.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, TAU};

use crate::simd::*;

/// Evaluates a polynomial whose coefficients start with the highest power's.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut sum = splat(x.simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

#[inline(always)]
pub fn exp2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    // The ends of this range have the exponents of zero and of infinity.
    let x = x.max(-127.0).min(128.0);
    let whole = x.round_ties_even();
    let taylor = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    polynomial((x - whole) * LN_2, taylor) * ((int(whole) + 127) << 23).bitcast::<f32x16<S>>()
}

/// The logarithm of a number that is not negative. It is -127 for 0.
#[inline(always)]
pub fn log2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits = x.bitcast::<i32x16<S>>();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = (bits - (exponent << 23)).bitcast::<f32x16<S>>();
    // ln m = 2 artanh((m - 1) / (m + 1))
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = [2.0 / 7.0 / LN_2, 2.0 / 5.0 / LN_2, 2.0 / 3.0 / LN_2, 2.0 / LN_2];
    polynomial(ratio * ratio, series).mul_add(ratio, float(exponent))
}

/// The same, to within 0.001. It is exact for powers of 2.
#[inline(always)]
pub fn rough_log2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits = x.bitcast::<i32x16<S>>();
    let excess = float(bits & 0x7F_FFFF) * (1.0 / 8_388_608.0);
    polynomial(excess, [0.156_387, -0.577_252, 1.420_865])
        .mul_add(excess, float((bits >> 23) - 127))
}

/// 1 / √x for a positive number.
#[inline(always)]
pub fn inverse_sqrt<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = x.simd.level().as_avx512() {
        use std::arch::x86_64::{__m512, _mm512_rsqrt14_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn estimate(_avx512: Avx512, x: __m512) -> __m512 {
                _mm512_rsqrt14_ps(x)
            }
        );
        // One step of Newton's method, which an infinity would spoil.
        let x = splat(x.simd, f32::MAX).min(x);
        let root: f32x16<S> = estimate(avx512, x.into()).simd_into(x.simd);
        return (x * root).mul_add(root, -1.0).mul_add(root * -0.5, root);
    }
    splat(x.simd, 1.0) / x.sqrt()
}

/// The angle in turns, from -0.5 to 0.5.
#[inline(always)]
fn turns<S: Simd>(radians: f32x16<S>) -> f32x16<S> {
    let turns = radians * (1.0 / TAU);
    turns - turns.round_ties_even()
}

/// The sine of up to a quarter turn either way.
#[inline(always)]
fn quarter_sine<S: Simd>(turns: f32x16<S>) -> f32x16<S> {
    let x = turns * TAU;
    let taylor =
        [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    polynomial(x * x, taylor) * x
}

#[inline(always)]
pub fn sin<S: Simd>(radians: f32x16<S>) -> f32x16<S> {
    let turns = turns(radians);
    quarter_sine(turns.abs().min(-turns.abs() + 0.5).copysign(turns))
}

#[inline(always)]
pub fn cos<S: Simd>(radians: f32x16<S>) -> f32x16<S> {
    quarter_sine(-turns(radians).abs() + 0.25)
}

/// The half float in the low sixteen bits.
#[inline(always)]
pub fn from_half<S: Simd>(bits: i32x16<S>) -> f32x16<S> {
    let magnitude = (bits & 0x7FFF) << 13;
    let finite = magnitude.bitcast::<f32x16<S>>() * f32::from_bits((127 + 112) << 23);
    let magnitude =
        magnitude.simd_ge(0x7C00 << 13).select(magnitude | 0x7F80_0000, finite.bitcast());
    (magnitude | ((bits & 0x8000) << 16)).bitcast()
}

/// The nearest number that a half float holds.
#[inline(always)]
pub fn round_to_half<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let magnitude = x.abs();
    let bits = magnitude.bitcast::<i32x16<S>>();
    let normal = ((bits + ((bits >> 13) & 1) + 0xFFF) & !0x1FFF).bitcast::<f32x16<S>>();
    let normal = normal.simd_gt(65504.0).select(splat(x.simd, f32::INFINITY), normal);
    // Floats from 0.5 to 1 are as far apart as the smallest halves.
    let subnormal = magnitude + 0.5 - 0.5;
    magnitude.simd_ge(1.0 / 16384.0).select(normal, subnormal).copysign(x)
}

/// The nearest linear value, from 0 to 1, that a byte of sRGB holds.
#[inline(always)]
pub fn round_to_srgb<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let curved = exp2(log2(x) * (1.0 / 2.4)).mul_add(1.055, -0.055);
    let encoded =
        (x.simd_le(0.003_130_8).select(x * 12.92, curved) * 255.0).round_ties_even() / 255.0;
    encoded.simd_le(0.040_45).select(encoded / 12.92, exp2(log2((encoded + 0.055) / 1.055) * 2.4))
}
