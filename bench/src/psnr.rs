//! The quality of compressed textures.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cna_formats::{SurfaceFormat, Texture2D, xnb};
use image::RgbaImage;
use rayon::prelude::*;
use texpresso::Format;

const COLOR_KEY: [u8; 4] = [255, 0, 255, 255];

/// The mean over images of level 0's RGB PSNR against the keyed, premultiplied source.
pub fn mean(sources: &Path, outputs: &Path, names: &[String]) -> Result<f64> {
    let each = names.par_iter().map(|name| {
        let output = outputs.join(name).with_extension("xnb");
        of_image(&sources.join(name), &output).with_context(|| output.display().to_string())
    });
    Ok(each.sum::<Result<f64>>()? / names.len() as f64)
}

fn of_image(source: &Path, output: &Path) -> Result<f64> {
    let source = image::open(source)?.into_rgba8();
    let Ok(texture) = Texture2D::try_from(xnb::read(&fs::read(output)?)?.root) else {
        bail!("not a Texture2D");
    };
    ensure!((texture.width, texture.height) == source.dimensions());
    ensure!(texture.levels.len() == texture.layout().full_level_count());
    let format = match texture.format {
        SurfaceFormat::Dxt1 => Format::Bc1,
        SurfaceFormat::Dxt3 => Format::Bc2,
        SurfaceFormat::Dxt5 => Format::Bc3,
        other => bail!("{other:?} is not compressed"),
    };
    Ok(of_blocks(&keyed_and_premultiplied(source), format, &texture.levels[0]))
}

/// The pixels that a default build compresses.
pub fn keyed_and_premultiplied(mut image: RgbaImage) -> RgbaImage {
    for pixel in image.pixels_mut() {
        let alpha = if pixel.0 == COLOR_KEY { 0 } else { pixel[3] };
        let scale = |channel: u8| (u16::from(channel) * u16::from(alpha) / 255) as u8;
        pixel.0 = [scale(pixel[0]), scale(pixel[1]), scale(pixel[2]), alpha];
    }
    image
}

/// The RGB PSNR of `blocks` against `wanted`.
pub fn of_blocks(wanted: &RgbaImage, format: Format, blocks: &[u8]) -> f64 {
    // Like Pillow, texpresso rounds interpolated colours down.
    let mut decoded = vec![0; wanted.len()];
    let (width, height) = (wanted.width() as usize, wanted.height() as usize);
    format.decompress(blocks, width, height, &mut decoded);
    let channels = wanted
        .chunks(4)
        .zip(decoded.chunks(4))
        .flat_map(|(wanted, found)| wanted[..3].iter().zip(found));
    let squares: u64 =
        channels.map(|(wanted, found)| u64::from(wanted.abs_diff(*found)).pow(2)).sum();
    10.0 * (255.0 * 255.0 * (width * height * 3) as f64 / squares as f64).log10()
}
