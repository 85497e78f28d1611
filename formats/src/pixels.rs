//! Decodes pixels of every surface format but ASTC to RGBA, and encodes single ones.
//!
//! A channel that a format lacks is 0, or 1 for alpha, as in XNA's packed vectors. Premultiplied
//! and sRGB values stay as they are.

use half::f16;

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
/// If `pixel` is longer than any format's.
#[inline]
pub fn decode_pixel(format: SurfaceFormat, pixel: &[u8]) -> [f32; 4] {
    use SurfaceFormat::*;
    let mut padded = [0; 16];
    padded[..pixel.len()].copy_from_slice(pixel);
    let bits = |shift: u32, len: u32| {
        (u128::from_le_bytes(padded) >> shift) as u32 & (u32::MAX >> (32 - len))
    };
    let unit = |shift, len| bits(shift, len) as f32 / (u32::MAX >> (32 - len)) as f32;
    let signed = |index: u32| (f32::from(bits(8 * index, 8) as i8) / 127.0).max(-1.0);
    let half = |index: u32| f16::from_bits(bits(16 * index, 16) as u16).to_f32();
    let float = |index: u32| f32::from_bits(bits(32 * index, 32));
    match format {
        Bgra32 | Bgra32SRgb => [unit(16, 8), unit(8, 8), unit(0, 8), unit(24, 8)],
        Bgr32 | Bgr32SRgb => [unit(16, 8), unit(8, 8), unit(0, 8), 1.0],
        Bgr565 => [unit(11, 5), unit(5, 6), unit(0, 5), 1.0],
        Bgra5551 => [unit(10, 5), unit(5, 5), unit(0, 5), unit(15, 1)],
        Bgra4444 => [unit(8, 4), unit(4, 4), unit(0, 4), unit(12, 4)],
        NormalizedByte2 => [signed(0), signed(1), 0.0, 1.0],
        NormalizedByte4 => [0, 1, 2, 3].map(signed),
        Rgba1010102 => [unit(0, 10), unit(10, 10), unit(20, 10), unit(30, 2)],
        Rg32 => [unit(0, 16), unit(16, 16), 0.0, 1.0],
        Rgba64 => [0, 16, 32, 48].map(|shift| unit(shift, 16)),
        Alpha8 => [0.0, 0.0, 0.0, unit(0, 8)],
        ByteExt => [unit(0, 8), 0.0, 0.0, 1.0],
        UShortExt => [unit(0, 16), 0.0, 0.0, 1.0],
        Single | Vector2 => [float(0), float(1), 0.0, 1.0],
        Vector4 => [0, 1, 2, 3].map(float),
        HalfSingle | HalfVector2 => [half(0), half(1), 0.0, 1.0],
        HalfVector4 | HdrBlendable => [0, 1, 2, 3].map(half),
        _ => [0, 8, 16, 24].map(|shift| unit(shift, 8)),
    }
}

/// The inverse of [`decode_pixel`], as the lowest bits of a number. Whole numbers are clamped, and
/// a tie goes to the even one, as in XNA.
///
/// # Panics
/// If the format is compressed, or is not one of XNA's.
#[inline]
pub fn encode_pixel(format: SurfaceFormat, channels: [f32; 4]) -> u128 {
    use SurfaceFormat::*;
    // A float of this size has no fraction, so adding it rounds without a call to the C library.
    const ROUNDER: f32 = (3 << 22) as f32;
    let round = |value: f32| ((value + ROUNDER) - ROUNDER) as i32;
    let unit =
        |value: f32, bits: u32| round(value.clamp(0.0, 1.0) * ((1 << bits) - 1) as f32) as u128;
    let each = |bits: u32, store: &dyn Fn(f32) -> u128| {
        channels.into_iter().rev().fold(0, |all, value| all << bits | store(value))
    };
    let [red, green, blue, alpha] = channels;
    match format {
        Color => each(8, &|value| unit(value, 8)),
        Bgr565 => unit(blue, 5) | unit(green, 6) << 5 | unit(red, 5) << 11,
        Bgra5551 => unit(blue, 5) | unit(green, 5) << 5 | unit(red, 5) << 10 | unit(alpha, 1) << 15,
        Bgra4444 => unit(blue, 4) | unit(green, 4) << 4 | unit(red, 4) << 8 | unit(alpha, 4) << 12,
        Rgba1010102 => {
            unit(red, 10) | unit(green, 10) << 10 | unit(blue, 10) << 20 | unit(alpha, 2) << 30
        }
        Alpha8 => unit(alpha, 8),
        Rg32 | Rgba64 => each(16, &|value| unit(value, 16)),
        NormalizedByte2 | NormalizedByte4 => {
            each(8, &|value| (round(value.clamp(-1.0, 1.0) * 127.0) as u8).into())
        }
        Single | Vector2 | Vector4 => each(32, &|value| value.to_bits().into()),
        HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => {
            each(16, &|value| f16::from_f32(value).to_bits().into())
        }
        _ => panic!("single pixels of {format} cannot be encoded"),
    }
}

fn decode_blocks(
    format: SurfaceFormat,
    width: usize,
    height: usize,
    bytes: &[u8],
) -> Result<Vec<u8>, &'static str> {
    use SurfaceFormat::*;
    if width == 0 || height == 0 {
        return Ok(Vec::new());
    }
    let dxt = match format {
        Dxt1 | Dxt1SRgb | Dxt1a => texpresso::Format::Bc1,
        Dxt3 | Dxt3SRgb => texpresso::Format::Bc2,
        Dxt5 | Dxt5SRgb | Dxt5SrgbExt => texpresso::Format::Bc3,
        _ => return decode_other_blocks(format, width, height, bytes),
    };
    // The decoder needs whole blocks.
    let (whole_width, whole_height) = (width.next_multiple_of(4), height.next_multiple_of(4));
    let mut rgba = vec![0; whole_width * whole_height * 4];
    dxt.decompress(bytes, whole_width, whole_height, &mut rgba);
    Ok(crop(rgba, whole_width, width, height))
}

fn decode_other_blocks(
    format: SurfaceFormat,
    width: usize,
    height: usize,
    bytes: &[u8],
) -> Result<Vec<u8>, &'static str> {
    use SurfaceFormat::*;
    use texture2ddecoder as decoder;
    let block = format.block();
    let (across, down) = format.block_counts(width as u32, height as u32);
    let (whole_width, whole_height) = (across * block.width as usize, down * block.height as usize);
    let decode = match format {
        RgbEtc1 => decoder::decode_etc1,
        Rgb8Etc2 | Srgb8Etc2 => decoder::decode_etc2_rgb,
        Rgb8A1Etc2 | Srgb8A1Etc2 => decoder::decode_etc2_rgba1,
        Rgba8Etc2 | SRgb8A8Etc2 => decoder::decode_etc2_rgba8,
        RgbPvrtc2Bpp | RgbaPvrtc2Bpp => decoder::decode_pvrtc_2bpp,
        RgbPvrtc4Bpp | RgbaPvrtc4Bpp => decoder::decode_pvrtc_4bpp,
        RgbaAtcInterpolatedAlpha => decoder::decode_atc_rgba8,
        Bc7 | Bc7Ext | Bc7SrgbExt => decoder::decode_bc7,
        RgbaAtcExplicitAlpha => decode_atc_explicit,
        Bc5 => decoder::decode_bc5,
        _ => return Err("there is no decoder for this format"),
    };
    let mut bgra = vec![0; whole_width * whole_height];
    decode(bytes, whole_width, whole_height, &mut bgra)?;
    let to_rgba = |pixel: u32| pixel.rotate_left(8).to_be_bytes();
    Ok(crop(bgra.into_iter().flat_map(to_rgba).collect(), whole_width, width, height))
}

/// Each block is DXT3's four bits of alpha a pixel, then ATC's colours.
fn decode_atc_explicit(
    bytes: &[u8],
    width: usize,
    height: usize,
    bgra: &mut [u32],
) -> Result<(), &'static str> {
    let colors: Vec<_> = bytes.chunks_exact(16).flat_map(|block| &block[8..]).copied().collect();
    texture2ddecoder::decode_atc_rgb4(&colors, width, height, bgra)?;
    let dxt3 = decode_blocks(SurfaceFormat::Dxt3, width, height, bytes)?;
    for (pixel, rgba) in bgra.iter_mut().zip(dxt3.chunks_exact(4)) {
        *pixel = *pixel & 0xFF_FFFF | u32::from(rgba[3]) << 24;
    }
    Ok(())
}

fn crop(mut rgba: Vec<u8>, whole_width: usize, width: usize, height: usize) -> Vec<u8> {
    if width < whole_width {
        for row in 1..height {
            rgba.copy_within(
                row * whole_width * 4..(row * whole_width + width) * 4,
                row * width * 4,
            );
        }
    }
    rgba.truncate(width * height * 4);
    rgba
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
