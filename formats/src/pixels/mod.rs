//! Decodes pixels of every surface format but ASTC to RGBA, and encodes single ones.
//!
//! A channel that a format lacks is 0, or 1 for alpha, as in XNA's packed vectors. Premultiplied
//! and sRGB values stay as they are.

mod blocks;
mod dxt;

use half::f16;

use self::blocks::decode_blocks;
use crate::{SurfaceFormat, Texture2D};

/// Pixels that cannot be decoded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum PixelError {
    #[error("the image has {found} bytes, but its size needs {needed}")]
    TooShort { found: usize, needed: usize },
    #[error("the {format} image cannot be decoded: {problem}")]
    Blocks { format: SurfaceFormat, problem: &'static str },
}

impl Texture2D {
    /// One level as [`decode`] gives it.
    pub fn decode_level(&self, level: usize) -> Result<Vec<u8>, PixelError> {
        let (width, height) = self.level_size(level);
        decode(self.format, width, height, self.levels.get(level).map_or(&[], Vec::as_slice))
    }
}

/// Four bytes a pixel: red, green, blue, alpha. Floats are clamped to 0..=1, and signed channels
/// are mapped from -1..=1.
pub fn decode(
    format: SurfaceFormat,
    width: u32,
    height: u32,
    bytes: &[u8],
) -> Result<Vec<u8>, PixelError> {
    use SurfaceFormat::*;
    let bytes = image_bytes(format, width, height, bytes)?;
    if format.is_compressed() {
        return decode_blocks(format, width as usize, height as usize, bytes)
            .map_err(|problem| PixelError::Blocks { format, problem });
    }
    if matches!(format, Color | ColorSRgb) {
        return Ok(bytes.to_vec());
    }
    let (scale, bias) = if matches!(format, NormalizedByte2 | NormalizedByte4) {
        (127.5, 128.0)
    } else {
        (255.0, 0.5)
    };
    let pixels = bytes.chunks_exact(format.block().len);
    Ok(pixels
        .flat_map(|pixel| decode_pixel(format, pixel).map(|it| (it * scale + bias) as u8))
        .collect())
}

/// The values that a shader would sample, with their whole range and precision.
pub fn decode_float(
    format: SurfaceFormat,
    width: u32,
    height: u32,
    bytes: &[u8],
) -> Result<Vec<[f32; 4]>, PixelError> {
    if format.is_compressed() {
        return decode_float(
            SurfaceFormat::Color,
            width,
            height,
            &decode(format, width, height, bytes)?,
        );
    }
    let pixels = image_bytes(format, width, height, bytes)?.chunks_exact(format.block().len);
    Ok(pixels.map(|pixel| decode_pixel(format, pixel)).collect())
}

fn image_bytes(
    format: SurfaceFormat,
    width: u32,
    height: u32,
    bytes: &[u8],
) -> Result<&[u8], PixelError> {
    let needed = format.level_len(width, height);
    bytes.get(..needed).ok_or(PixelError::TooShort { found: bytes.len(), needed })
}

/// The values of one pixel of a format that is not compressed.
///
/// # Panics
/// If the format is compressed, or `pixel` is longer than any format's.
#[inline]
pub fn decode_pixel(format: SurfaceFormat, pixel: &[u8]) -> [f32; 4] {
    use SurfaceFormat::*;
    let mut padded = [0; 16];
    padded[..pixel.len()].copy_from_slice(pixel);
    let bits = |shift: u32, len: u32| {
        (u128::from_le_bytes(padded) >> shift) as u32 & (u32::MAX >> (32 - len))
    };
    if let Some(fields) = format.fields() {
        return [0, 1, 2, 3].map(|channel| match fields[channel] {
            (_, 0) => f32::from(channel == 3),
            (shift, len) => bits(shift, len) as f32 / ((1 << len) - 1) as f32,
        });
    }
    let signed = |index: u32| (f32::from(bits(8 * index, 8) as i8) / 127.0).max(-1.0);
    let half = |index: u32| f16::from_bits(bits(16 * index, 16) as u16).to_f32();
    let float = |index: u32| f32::from_bits(bits(32 * index, 32));
    match format {
        NormalizedByte2 => [signed(0), signed(1), 0.0, 1.0],
        NormalizedByte4 => [0, 1, 2, 3].map(signed),
        Single | Vector2 => [float(0), float(1), 0.0, 1.0],
        Vector4 => [0, 1, 2, 3].map(float),
        HalfSingle | HalfVector2 => [half(0), half(1), 0.0, 1.0],
        HalfVector4 | HdrBlendable => [0, 1, 2, 3].map(half),
        _ => panic!("{format} has no single pixels"),
    }
}

/// The inverse of [`decode_pixel`], as the lowest bits of a number. Whole numbers are clamped, and
/// a tie goes to the even one, as in XNA.
///
/// # Panics
/// If the format is compressed.
#[inline]
pub fn encode_pixel(format: SurfaceFormat, channels: [f32; 4]) -> u128 {
    use SurfaceFormat::*;
    // A float of this size has no fraction, so adding it rounds without a call to the C library.
    const ROUNDER: f32 = (3 << 22) as f32;
    let round = |value: f32| ((value + ROUNDER) - ROUNDER) as i32;
    if let Some(fields) = format.fields() {
        let field = |(value, (shift, len)): (f32, (u32, u32))| {
            (round(value.clamp(0.0, 1.0) * ((1 << len) - 1) as f32) as u64) << shift
        };
        return channels.into_iter().zip(fields).map(field).sum::<u64>().into();
    }
    let each = |bits: u32, store: &dyn Fn(f32) -> u128| {
        channels.into_iter().rev().fold(0, |all, value| all << bits | store(value))
    };
    match format {
        NormalizedByte2 | NormalizedByte4 => {
            each(8, &|value| (round(value.clamp(-1.0, 1.0) * 127.0) as u8).into())
        }
        Single | Vector2 | Vector4 => each(32, &|value| value.to_bits().into()),
        HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => {
            each(16, &|value| f16::from_f32(value).to_bits().into())
        }
        _ => panic!("{format} has no single pixels"),
    }
}

/// How far block compression may push a premultiplied colour above its alpha.
pub const BLOCK_ERROR: u8 = 96;

/// Whether no colour is brighter than its alpha by more than `slack`, as none is once premultiplied.
pub fn may_be_premultiplied(pixels: &[[u8; 4]], slack: u8) -> bool {
    pixels
        .iter()
        .all(|&[red, green, blue, alpha]| red.max(green).max(blue).saturating_sub(alpha) <= slack)
}

/// The darkest pixel with straight alpha that XNA premultiplies to this one.
pub fn straight([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let restore = |channel: u8| match alpha {
        255 => channel,
        _ => (u16::from(channel.min(alpha)) * 255).div_ceil(alpha.max(1).into()) as u8,
    };
    [restore(red), restore(green), restore(blue), alpha]
}
