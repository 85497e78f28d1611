//! Vectors of sixteen lanes, which hold sixteen vertices or a block of 4x4 pixels.
//!
//! Code that is generic over [`Simd`] gets its instruction set by being inlined into
//! [`vectorized!`], so all of it is `#[inline(always)]`, and it uses [`four!`] and loops where
//! other code would pass a closure to an iterator.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};
pub use fearless_simd::prelude::*;
pub use fearless_simd::{Level, f32x4, f32x16, i32x8, i32x16, mask32x16, u16x32, u32x16};

/// Runs `$body` with the widest instruction set of `$level`. On x86 it leaves out SSE4, which
/// would add a third to the crate's build time.
macro_rules! vectorized {
    ($level:expr, $simd:ident => $body:expr) => {{
        let level: $crate::simd::Level = $level;
        #[cfg(target_arch = "x86_64")]
        let result = match (level.as_avx512(), level.as_avx2(), level.as_sse2()) {
            (Some($simd), ..) => vectorized!(@ $simd => $body),
            (_, Some($simd), _) => vectorized!(@ $simd => $body),
            (.., Some($simd)) => vectorized!(@ $simd => $body),
            _ => unreachable!("every x86-64 processor has SSE2"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $body);
        result
    }};
    (@ $simd:ident => $body:expr) => {
        $simd.vectorize(#[inline(always)] || $body)
    };
}

/// An array of `$body` for each `$index` from 0 to 3.
macro_rules! four {
    ($index:ident => $body:expr) => {
        four!(@ $index => $body; 0 1 2 3)
    };
    (@ $index:ident => $body:expr; $($value:literal)*) => {
        [$({
            let $index: usize = $value;
            $body
        }),*]
    };
}

pub(crate) use {four, vectorized};

pub const LANES: usize = 16;

/// Whether a vector is one register, whose lanes can be permuted freely.
pub const fn is_wide<S: Simd>() -> bool {
    S::f32s::LEN == LANES
}

/// Asks for memory to be brought into the cache.
#[inline(always)]
#[allow(unsafe_code, unused_variables, reason = "an SSE instruction")]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and any address may be prefetched.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}

/// A vector in memory. Integers are kept as their bits.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn floats<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn ints<S: Simd>(&self, simd: S) -> i32x16<S> {
        self.floats(simd).bitcast()
    }
}

impl<S: Simd> From<f32x16<S>> for Lanes {
    #[inline(always)]
    fn from(vector: f32x16<S>) -> Self {
        Self(vector.to_array())
    }
}

impl<S: Simd> From<i32x16<S>> for Lanes {
    #[inline(always)]
    fn from(vector: i32x16<S>) -> Self {
        vector.bitcast::<f32x16<S>>().into()
    }
}

/// One scalar of a shader, for every vector of a batch.
pub type Column<'a> = &'a [Cell<Lanes>];

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> f32x16<S> {
    f32x16::splat(simd, value)
}

#[inline(always)]
pub fn splat_int<S: Simd>(simd: S, value: i32) -> i32x16<S> {
    i32x16::splat(simd, value)
}

/// The lanes that are set in the low sixteen bits.
#[inline(always)]
pub fn mask<S: Simd>(simd: S, bits: u64) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, bits & 0xFFFF)
}

#[inline(always)]
pub fn float<S: Simd>(value: i32x16<S>) -> f32x16<S> {
    value.to_float()
}

/// Rounds towards zero. What does not fit gives any number.
#[inline(always)]
pub fn int<S: Simd>(value: f32x16<S>) -> i32x16<S> {
    value.to_int()
}

/// Clamps to 0..1, and makes NaN 0.
#[inline(always)]
pub fn saturate<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    // x86's own maximum gives its second operand for NaN.
    let positive =
        if cfg!(target_arch = "x86_64") { value.max(0.0) } else { value.max_precise(0.0) };
    positive.min(1.0)
}

/// The four bytes of each lane, from 0 to 255.
#[inline(always)]
pub fn unpack_bytes<S: Simd>(words: i32x16<S>) -> [f32x16<S>; 4] {
    let top = (words.bitcast::<u32x16<S>>() >> 24).bitcast();
    [float(words & 255), float((words >> 8) & 255), float((words >> 16) & 255), float(top)]
}

/// Rounds channels to the nearest byte after multiplying them by `scale`, which brings them
/// within 0..255.
#[inline(always)]
pub fn pack_bytes<S: Simd>(channels: [f32x16<S>; 4], scale: f32) -> i32x16<S> {
    // Adding 2^23 leaves the nearest integer in the low bits.
    let [red, green, blue, alpha] =
        four!(it => channels[it].mul_add(scale, 8_388_608.0).bitcast::<i32x16<S>>());
    (red & 255) | (green << 8) | (blue << 16) | (alpha << 24)
}

/// Gives each pixel the value of another in its 2x2 quad. Those are numbered row by row.
#[inline(always)]
pub fn within_quads<S: Simd>(value: f32x16<S>, from: [i32; 4]) -> f32x16<S> {
    let bytes = four!(it => from[it] * 0x0404_0404 + 0x0302_0100);
    let bytes: [u8; 64] = bytemuck::cast([bytes; 4]);
    value.swizzle_dyn_within_blocks(bytes)
}

/// Picks each lane from those of two vectors, by the low five bits of its index.
#[inline(always)]
pub fn permute<S: Simd>(low: i32x16<S>, high: i32x16<S>, indices: i32x16<S>) -> i32x16<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = low.simd.level().as_avx512() {
        use std::arch::x86_64::{__m512i, _mm512_permutex2var_epi32};
        fearless_simd::kernel!(
            #[inline(always)]
            fn pick(_avx512: Avx512, low: __m512i, high: __m512i, indices: __m512i) -> __m512i {
                _mm512_permutex2var_epi32(low, indices, high)
            }
        );
        return pick(avx512, low.into(), high.into(), indices.into()).simd_into(low.simd);
    }
    let both = [low.to_array(), high.to_array()];
    if indices.simd_eq(indices[0]).all_true() {
        return splat_int(low.simd, both.as_flattened()[indices[0] as usize & 31]);
    }
    gather(bytemuck::cast_slice(&both), indices & 31)
}

/// Turns sixteen rows of four numbers into four vectors.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [f32x16<S>; 4] {
    let [a, b, c, d] = four!(quad => {
        let [a, b, c, d] = four!(it => f32x4::load_array(simd, row(4 * quad + it)));
        a.combine(b).combine(c.combine(d))
    });
    let ((low_xz, low_yw), (high_xz, high_yw)) = (a.deinterleave(b), c.deinterleave(d));
    let ((x, z), (y, w)) = (low_xz.deinterleave(high_xz), low_yw.deinterleave(high_yw));
    [x, y, z, w]
}

/// The inverse of [`transpose`].
#[inline(always)]
pub fn rows<S: Simd>([x, y, z, w]: [f32x16<S>; 4]) -> [[f32; 4]; LANES] {
    let ((low_xz, high_xz), (low_yw, high_yw)) = (x.interleave(z), y.interleave(w));
    let ((a, b), (c, d)) = (low_xz.interleave(low_yw), high_xz.interleave(high_yw));
    bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()])
}

/// Brings indices within a slice that has `len` items, and at least one.
#[inline(always)]
fn confine<S: Simd>(indices: i32x16<S>, len: usize) -> u32x16<S> {
    assert!(len > 0);
    indices.bitcast::<u32x16<S>>().min((len - 1).min(i32::MAX as usize) as u32)
}

/// The rows at these indices, as four vectors. An index outside gives the last row.
#[inline(always)]
pub fn gather_rows<S: Simd>(rows: &[[f32; 4]], indices: i32x16<S>) -> [f32x16<S>; 4] {
    let confined = confine(indices, rows.len()).to_array();
    transpose(
        indices.simd,
        #[inline(always)]
        |lane| rows[confined[lane] as usize],
    )
}

/// The words at these indices. An index outside gives the last word.
#[inline(always)]
#[allow(unsafe_code, reason = "a SIMD gather")]
pub fn gather<S: Simd>(words: &[u32], indices: i32x16<S>) -> i32x16<S> {
    let (simd, indices) = (indices.simd, confine(indices, words.len()));
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx512().is_some() {
        use std::arch::x86_64::_mm512_i32gather_epi32;
        // SAFETY: the processor has AVX-512, and every index is within `words`.
        return unsafe { _mm512_i32gather_epi32::<4>(indices.into(), words.as_ptr().cast()) }
            .simd_into(simd);
    }
    let indices = indices.to_array();
    let mut found = [0; LANES];
    for lane in 0..LANES {
        // SAFETY: every index is within `words`.
        found[lane] = unsafe { *words.get_unchecked(indices[lane] as usize) } as i32;
    }
    i32x16::load_array(simd, found)
}

/// The words at these indices and those after them, in half the loads of two [`gather`]s.
/// There are at least two words.
#[inline(always)]
#[allow(unsafe_code, reason = "a SIMD gather")]
pub fn gather_pairs<S: Simd>(words: &[u32], indices: i32x16<S>) -> (i32x16<S>, i32x16<S>) {
    let (simd, indices) = (indices.simd, confine(indices, words.len().saturating_sub(1)));
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx512().is_some() {
        use std::arch::x86_64::_mm512_i32gather_epi64;
        let ((low, high), start) = (indices.split(), words.as_ptr().cast());
        // SAFETY: the processor has AVX-512, and every index is before the last word.
        let (low, high): (i32x16<S>, i32x16<S>) = unsafe {
            (
                _mm512_i32gather_epi64::<4>(low.into(), start).simd_into(simd),
                _mm512_i32gather_epi64::<4>(high.into(), start).simd_into(simd),
            )
        };
        return low.deinterleave(high);
    }
    let indices = indices.to_array();
    let mut found = [0_u64; LANES];
    for lane in 0..LANES {
        // SAFETY: every index is before the last word.
        found[lane] =
            unsafe { words.as_ptr().add(indices[lane] as usize).cast::<u64>().read_unaligned() };
    }
    let [low, high]: [[i32; LANES]; 2] = bytemuck::cast(found);
    i32x16::load_array(simd, low).deinterleave(i32x16::load_array(simd, high))
}
