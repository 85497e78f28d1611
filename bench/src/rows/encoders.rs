//! Our DXT encoder beside the crates that could take its place, on one core and without files.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use cna_formats::SurfaceFormat;
use cna_processors::texture::{TextureQuality, dxt};
use ctt_intel_texture_compressor as intel;
use image::RgbaImage;
use texpresso::Format;

use super::Row;
use crate::bench::{Bench, CONTENT};
use crate::race::Contender;
use crate::table::{Figure, Line};
use crate::{inputs, psnr};

pub const ROWS: &[Row] = &[Row {
    name: "dxt-encoders",
    work: "Level 0 of the 24 textures to DXT, on one core",
    run: compare,
}];

/// Compresses an image to BC1 or BC3.
type Encoder = fn(&RgbaImage, Format) -> Vec<u8>;

const ENCODERS: [(&str, Encoder); 5] = [
    ("cna-content", |image, format| ours(image, format, TextureQuality::Default)),
    ("cna-content, `best`", |image, format| ours(image, format, TextureQuality::Best)),
    ("Intel's ISPC encoder", with_intel),
    ("`dds`, Fast", with_dds),
    ("`texpresso`, cluster fit", with_texpresso),
];

fn compare(bench: &Bench) -> Result<Vec<Line>> {
    let mut images = Vec::new();
    for name in inputs::large_textures(bench) {
        let image = psnr::keyed_and_premultiplied(
            image::open(bench.path(CONTENT).join(name))?.into_rgba8(),
        );
        let is_opaque = image.pixels().all(|pixel| pixel[3] == 255);
        images.push((image, if is_opaque { Format::Bc1 } else { Format::Bc3 }));
    }
    let images = Rc::new(images);
    let results = ENCODERS.map(|_| Rc::new(RefCell::new(Vec::new())));
    let mut contenders = Vec::new();
    for ((name, encode), result) in ENCODERS.into_iter().zip(results.clone()) {
        let (images, core) =
            (images.clone(), rayon::ThreadPoolBuilder::new().num_threads(1).build()?);
        contenders.push(Contender::function(name, move || {
            let images = images.iter();
            result.replace(
                core.install(|| images.map(|(image, format)| encode(image, *format)).collect()),
            );
            Ok(())
        }));
    }
    let mut lines = bench.race(contenders)?;
    let pixels: usize = images.iter().map(|(image, _)| image.len() / 4).sum();
    for (line, blocks) in lines.iter_mut().zip(results) {
        let each = images
            .iter()
            .zip(blocks.take())
            .map(|((image, format), blocks)| psnr::of_blocks(image, *format, &blocks));
        line.others.push(Figure::decibels(each.sum::<f64>() / images.len() as f64));
        line.derive(|seconds| Figure::new(pixels as f64 / 1e6 / seconds, " Mpx/s"));
    }
    Ok(lines)
}

fn ours(image: &RgbaImage, format: Format, quality: TextureQuality) -> Vec<u8> {
    let format = if format == Format::Bc1 { SurfaceFormat::Dxt1 } else { SurfaceFormat::Dxt5 };
    dxt::compress(format, quality, image.width() as usize, image.as_chunks().0)
}

fn with_intel(image: &RgbaImage, format: Format) -> Vec<u8> {
    let surface = intel::RgbaSurface::new(image, image.width(), image.height(), image.width() * 4);
    if format == Format::Bc1 {
        intel::bc1::compress_blocks(&surface)
    } else {
        intel::bc3::compress_blocks(&surface)
    }
}

fn with_dds(image: &RgbaImage, format: Format) -> Vec<u8> {
    let size = dds::Size::new(image.width(), image.height());
    let view = dds::ImageView::new(image, size, dds::ColorFormat::RGBA_U8)
        .expect("the image has this size");
    let format =
        if format == Format::Bc1 { dds::Format::BC1_UNORM } else { dds::Format::BC3_UNORM };
    let (mut blocks, mut options) = (Vec::new(), dds::EncodeOptions::default());
    options.quality = dds::CompressionQuality::Fast;
    dds::encode(&mut blocks, view, format, None, &options).expect("a vector takes any bytes");
    blocks
}

fn with_texpresso(image: &RgbaImage, format: Format) -> Vec<u8> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let mut blocks = vec![0; format.compressed_size(width, height)];
    let uniform =
        texpresso::Params { weights: texpresso::COLOUR_WEIGHTS_UNIFORM, ..Default::default() };
    format.compress(image, width, height, uniform, &mut blocks);
    blocks
}
