//! Decodes the compressed formats.

use super::dxt;
use crate::SurfaceFormat;

pub(super) fn decode_blocks(
    format: SurfaceFormat,
    width: usize,
    height: usize,
    bytes: &[u8],
) -> Result<Vec<u8>, &'static str> {
    use SurfaceFormat::*;
    if width == 0 || height == 0 {
        return Ok(Vec::new());
    }
    // The decoders need whole blocks.
    let (across, down) = format.block_counts(width as u32, height as u32);
    let block = format.block();
    let (whole_width, whole_height) = (across * block.width as usize, down * block.height as usize);
    let rgba = match format {
        Dxt1 | Dxt1SRgb | Dxt1a => dxt::decode(bytes, across, dxt::dxt1),
        Dxt3 | Dxt3SRgb => dxt::decode(bytes, across, dxt::dxt3),
        Dxt5 | Dxt5SRgb | Dxt5SrgbExt => dxt::decode(bytes, across, dxt::dxt5),
        _ => decode_other_blocks(format, whole_width, whole_height, bytes)?,
    };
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
    let mut bgra = vec![0; width * height];
    decode(bytes, width, height, &mut bgra)?;
    let to_rgba = |pixel: u32| pixel.rotate_left(8).to_be_bytes();
    Ok(bgra.into_iter().flat_map(to_rgba).collect())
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
