//! Pixels being worked on: eight bits a channel where that is enough, and floats where it is not.

use std::marker::PhantomData;

use bytemuck::Pod;
use cna_formats::SurfaceFormat;
use cna_formats::pixels::{self, PixelError};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// The fewest pixels that are worth handing to another thread.
pub(super) const PIXELS_PER_TASK: usize = 1 << 16;

/// Red, green, blue and alpha.
pub(super) trait Texel: Pod + PartialEq + Send + Sync {
    /// What they are stored as in a `Vec`. Bytes, for eight bits, so that none is ever copied.
    type Stored: Pod + Send + Sync;
    /// The value of a full channel.
    const FULL: f32;

    fn decode(
        format: SurfaceFormat,
        width: u32,
        height: u32,
        bytes: Vec<u8>,
    ) -> Result<Vec<Self::Stored>, PixelError>;
    fn into_rgba8(stored: Vec<Self::Stored>) -> Vec<u8>;
    fn from_rgba8(color: [u8; 4]) -> Self;
    fn to_floats(self) -> [f32; 4];
    fn from_floats(channels: [f32; 4]) -> Self;
    fn premultiplied(self) -> Self;
    /// Whether alpha is less than full, and whether it also is more than none.
    fn transparency(self) -> (bool, bool);
    /// The mean of four. Halves round up or down as asked, so that a chain of means does not drift.
    fn mean(texels: [Self; 4], round_up: bool) -> Self;
}

/// Eight bits a channel, as one number so that arithmetic on it vectorises.
#[derive(Clone, Copy, PartialEq, Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
pub(super) struct Bytes(u32);

const EVEN_BYTES: u32 = 0x00FF_00FF;

impl Texel for Bytes {
    type Stored = u8;
    const FULL: f32 = 255.0;

    fn decode(
        format: SurfaceFormat,
        width: u32,
        height: u32,
        bytes: Vec<u8>,
    ) -> Result<Vec<u8>, PixelError> {
        match format {
            SurfaceFormat::Color => Ok(bytes),
            _ => pixels::decode(format, width, height, &bytes),
        }
    }

    fn into_rgba8(stored: Vec<u8>) -> Vec<u8> {
        stored
    }

    fn from_rgba8(color: [u8; 4]) -> Self {
        Self(u32::from_le_bytes(color))
    }

    #[inline(always)]
    fn to_floats(self) -> [f32; 4] {
        self.0.to_le_bytes().map(f32::from)
    }

    #[inline(always)]
    fn from_floats(channels: [f32; 4]) -> Self {
        // Adding 2^23 rounds to an integer in the low bits, without a saturating cast's branches.
        Self::from_rgba8(
            channels.map(|channel| (channel.clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8),
        )
    }

    /// `floor(c * a / 255)`, as XNA does it, on two channels at a time.
    #[inline(always)]
    fn premultiplied(self) -> Self {
        let alpha = self.0 >> 24;
        let scale = |pair: u32| {
            let product = pair.wrapping_mul(alpha);
            (product.wrapping_add(0x0001_0001).wrapping_add((product >> 8) & EVEN_BYTES) >> 8)
                & EVEN_BYTES
        };
        Self(scale(self.0 & EVEN_BYTES) | scale((self.0 >> 8) & 0xFF) << 8 | alpha << 24)
    }

    #[inline(always)]
    fn transparency(self) -> (bool, bool) {
        let alpha = self.0 >> 24;
        (alpha != 255, alpha.wrapping_sub(1) < 254)
    }

    #[inline(always)]
    fn mean(texels: [Self; 4], round_up: bool) -> Self {
        let bias = if round_up { 0x0002_0002 } else { 0x0001_0001 };
        let mean = |shift: u32| {
            let pairs = texels.map(|texel| (texel.0 >> shift) & EVEN_BYTES);
            ((pairs.into_iter().fold(bias, u32::wrapping_add) >> 2) & EVEN_BYTES) << shift
        };
        Self(mean(0) | mean(8))
    }
}

impl Texel for [f32; 4] {
    type Stored = Self;
    const FULL: f32 = 1.0;

    fn decode(
        format: SurfaceFormat,
        width: u32,
        height: u32,
        bytes: Vec<u8>,
    ) -> Result<Vec<Self>, PixelError> {
        let mut texels = pixels::decode_float(format, width, height, &bytes)?;
        if super::pack::is_signed(format) {
            texels
                .as_flattened_mut()
                .iter_mut()
                .for_each(|channel| *channel = *channel * 0.5 + 0.5);
        }
        Ok(texels)
    }

    fn into_rgba8(stored: Vec<Self>) -> Vec<u8> {
        stored.into_iter().flatten().map(|channel| (channel * 255.0 + 0.5) as u8).collect()
    }

    fn from_rgba8(color: [u8; 4]) -> Self {
        color.map(|channel| f32::from(channel) / 255.0)
    }

    #[inline(always)]
    fn to_floats(self) -> Self {
        self
    }

    #[inline(always)]
    fn from_floats(channels: Self) -> Self {
        channels
    }

    #[inline(always)]
    fn premultiplied(self) -> Self {
        let [red, green, blue, alpha] = self;
        [red * alpha, green * alpha, blue * alpha, alpha]
    }

    #[inline(always)]
    fn transparency(self) -> (bool, bool) {
        (self[3] < 1.0, self[3] < 1.0 && self[3] > 0.0)
    }

    #[inline(always)]
    fn mean([a, b, c, d]: [Self; 4], _: bool) -> Self {
        std::array::from_fn(|channel| {
            ((a[channel] + b[channel]) + (c[channel] + d[channel])) * 0.25
        })
    }
}

/// What an image's alpha channel holds, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Opacity {
    Opaque,
    /// Every pixel is opaque or clear.
    CutOut,
    Soft,
}

/// One level of one face.
pub(super) struct Bitmap<T: Texel> {
    /// Width, height and depth.
    pub size: [usize; 3],
    pub stored: Vec<T::Stored>,
    texel: PhantomData<T>,
}

impl<T: Texel> Bitmap<T> {
    pub fn new(size: [usize; 3], stored: Vec<T::Stored>) -> Self {
        Self { size, stored, texel: PhantomData }
    }

    pub fn blank(size: [usize; 3]) -> Self {
        let len = size.iter().product::<usize>() * size_of::<T>() / size_of::<T::Stored>();
        Self::new(size, bytemuck::zeroed_vec(len))
    }

    pub fn decode(
        format: SurfaceFormat,
        size: [usize; 3],
        bytes: Vec<u8>,
    ) -> Result<Self, PixelError> {
        let [width, height, depth] = size.map(|side| side as u32);
        if depth == 1 {
            return Ok(Self::new(size, T::decode(format, width, height, bytes)?));
        }
        let slices = bytes.chunks(format.level_len(width, height));
        let slices = slices.map(|slice| T::decode(format, width, height, slice.to_vec()));
        Ok(Self::new(size, slices.collect::<Result<Vec<_>, _>>()?.concat()))
    }

    pub fn texels(&self) -> &[T] {
        bytemuck::cast_slice(&self.stored)
    }

    pub fn texels_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.stored)
    }

    /// Clears the pixels that equal `key`, then premultiplies if asked. Gives what alpha now holds.
    pub fn key_and_premultiply(&mut self, key: Option<[u8; 4]>, premultiply: bool) -> Opacity {
        // Without a key, clear black is keyed to itself.
        let key = T::from_rgba8(key.unwrap_or_default());
        let runs = self.texels_mut().par_chunks_mut(PIXELS_PER_TASK);
        let opacities =
            runs.map(|run| dispatch!(Level::new(), _simd => key_run(run, key, premultiply)));
        opacities.max().unwrap_or(Opacity::Opaque)
    }

    /// Makes every pixel opaque or clear, whichever is nearer.
    pub fn cut_out(&mut self) {
        for texel in self.texels_mut() {
            let [red, green, blue, alpha] = texel.to_floats();
            *texel = T::from_floats([
                red,
                green,
                blue,
                if alpha * 2.0 < T::FULL { 0.0 } else { T::FULL },
            ]);
        }
    }
}

#[inline(always)]
fn key_run<T: Texel>(run: &mut [T], key: T, premultiply: bool) -> Opacity {
    let (mut any_clear, mut any_soft) = (false, false);
    for texel in run {
        let keyed = if *texel == key { T::zeroed() } else { *texel };
        let (clear, soft) = keyed.transparency();
        any_clear |= clear;
        any_soft |= soft;
        *texel = if premultiply { keyed.premultiplied() } else { keyed };
    }
    match (any_clear, any_soft) {
        (_, true) => Opacity::Soft,
        (true, _) => Opacity::CutOut,
        _ => Opacity::Opaque,
    }
}

/// Multiplies 8-bit colours by their alpha, rounding down as XNA does.
pub fn premultiply(pixels: &mut [[u8; 4]]) {
    let texels: &mut [Bytes] = bytemuck::cast_slice_mut(pixels);
    texels.iter_mut().for_each(|texel| *texel = texel.premultiplied());
}

#[cfg(test)]
mod tests {
    #[test]
    fn premultiplying_rounds_down_for_every_colour_and_alpha() {
        let pairs = || (0..=255u8).flat_map(|color| (0..=255u8).map(move |alpha| (color, alpha)));
        let mut pixels: Vec<_> =
            pairs().map(|(color, alpha)| [color, !color, color / 3, alpha]).collect();
        let expected: Vec<_> = pixels
            .iter()
            .map(|&[red, green, blue, alpha]| {
                let scale = |channel: u8| (u32::from(channel) * u32::from(alpha) / 255) as u8;
                [scale(red), scale(green), scale(blue), alpha]
            })
            .collect();
        super::premultiply(&mut pixels);
        assert!(pixels == expected);
    }
}
