//! The quality of compressed textures.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cna_formats::{SurfaceFormat, Texture2D, xnb};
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
    // Like Pillow, texpresso rounds interpolated colours down.
    let mut decoded = vec![0; source.len()];
    let (width, height) = (texture.width as usize, texture.height as usize);
    format.decompress(&texture.levels[0], width, height, &mut decoded);

    let mut squares = 0;
    for (wanted, found) in source.pixels().zip(decoded.chunks(4)) {
        let alpha = if wanted.0 == COLOR_KEY { 0 } else { wanted[3] };
        for channel in 0..3 {
            let premultiplied = u64::from(wanted[channel]) * u64::from(alpha) / 255;
            squares += premultiplied.abs_diff(found[channel].into()).pow(2);
        }
    }
    let mean_square = squares as f64 / (width * height * 3) as f64;
    Ok(10.0 * (255.0 * 255.0 / mean_square).log10())
}
