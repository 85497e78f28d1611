//! Flat pictures, through the `image` crate.

use std::io::Cursor;

use cna_formats::SurfaceFormat;
use cna_pipeline::{Context, Diagnostic, Result};
use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::metadata::Orientation;
use image::{
    AnimationDecoder, ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader,
};
use tiff::tags::Tag;

use super::{Image, ImageSettings, allocate, check_size, damaged, unsupported};

pub(super) fn decode(
    bytes: &[u8],
    extension: &str,
    settings: &ImageSettings,
    context: &mut Context,
) -> Result<Image> {
    let as_bmp = (extension == "dib").then(|| with_bmp_header(bytes)).flatten();
    let bytes = as_bmp.as_deref().unwrap_or(bytes);
    let file_format = identify(bytes, extension)?;
    let (mut decoder, is_animated) = open(bytes, file_format).map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let color = decoder.color_type();
    let format = match color.bytes_per_pixel() / color.channel_count() {
        1 => SurfaceFormat::Color,
        2 => SurfaceFormat::Rgba64,
        _ => SurfaceFormat::Vector4,
    };
    let layout = Image::flat(format, width, height, Vec::new()).layout;
    check_size(&layout)?;
    check_density(file_format, [width, height], bytes.len())?;
    // The pixels, and as much again for mipmaps and blocks.
    context.reserve(2 * layout.level_len(0) as u64);
    if is_animated {
        context.report(Diagnostic::note(
            "image-first-frame",
            "only the first frame of this animation is built",
        ));
    }
    let mut orientation = orientation(&mut *decoder, file_format);
    let premultiplied = file_format == ImageFormat::Tiff && tiff_is_premultiplied(bytes)?;
    if orientation != Orientation::NoTransforms && settings.exif_orientation {
        let note = Diagnostic::note("image-turned", "the image is turned as its Exif data asks");
        context.report(
            note.with_help("set `exif-orientation = false` to keep it as stored, as XNA does"),
        );
    } else {
        orientation = Orientation::NoTransforms;
    }

    if format == SurfaceFormat::Color && orientation == Orientation::NoTransforms {
        let mut rgba = allocate(&layout)?;
        read_rgba8(decoder, &mut rgba).map_err(explain)?;
        if file_format == ImageFormat::Bmp {
            restore_bmp_alpha(bytes, width as usize, rgba.as_chunks_mut().0);
        }
        return Ok(Image { premultiplied, ..Image::flat(format, width, height, rgba) });
    }
    let mut picture = DynamicImage::from_decoder(decoder).map_err(explain)?;
    picture.apply_orientation(orientation);
    let (width, height) = (picture.width(), picture.height());
    let pixels = match format {
        SurfaceFormat::Color => picture.into_rgba8().into_raw(),
        SurfaceFormat::Rgba64 => bytemuck::cast_slice(&picture.into_rgba16()).to_vec(),
        _ => bytemuck::cast_slice(&picture.into_rgba32f()).to_vec(),
    };
    Ok(Image { premultiplied, ..Image::flat(format, width, height, pixels) })
}

fn orientation(decoder: &mut dyn ImageDecoder, format: ImageFormat) -> Orientation {
    // Some programs start WebP's chunk with the mark that only JPEG's needs.
    let exif = (format == ImageFormat::WebP).then(|| decoder.exif_metadata().ok()?).flatten();
    let marked = exif.and_then(|it| Orientation::from_exif_chunk(it.strip_prefix(b"Exif\0\0")?));
    marked.or_else(|| decoder.orientation().ok()).unwrap_or(Orientation::NoTransforms)
}

/// Also refuses the one layout on which the decoder panics.
fn tiff_is_premultiplied(bytes: &[u8]) -> Result<bool> {
    const ASSOCIATED_ALPHA: u32 = 1;
    const PLANAR: u32 = 2;
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut first = |tag| decoder.get_tag_u32_vec(tag).ok()?.first().copied();
    let has_planes =
        first(Tag::PlanarConfiguration) == Some(PLANAR) && first(Tag::SamplesPerPixel) > Some(1);
    if has_planes && first(Tag::TileWidth).is_some() {
        return Err(unsupported("TIFF images with each channel in tiles of its own are not read"));
    }
    Ok(first(Tag::ExtraSamples) == Some(ASSOCIATED_ALPHA))
}

/// Makes a BMP file of a bare bitmap, such as the clipboard holds.
fn with_bmp_header(bitmap: &[u8]) -> Option<Vec<u8>> {
    const BIT_FIELDS: u32 = 3;
    let header_len = field(bitmap, 0).filter(|it| (40..=124).contains(it))?;
    let (bits, compression) = (field(bitmap, 14)? & 0xFFFF, field(bitmap, 16)?);
    let masks = if (header_len, compression) == (40, BIT_FIELDS) { 3 } else { 0 };
    let colors = match field(bitmap, 32)?.min(256) {
        0 if bits <= 8 => 1 << bits,
        stated => stated,
    };
    let fields = [14 + bitmap.len() as u32, 0, 14 + header_len + 4 * (masks + colors)];
    Some([b"BM", fields.map(u32::to_le_bytes).as_flattened(), bitmap].concat())
}

fn field(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn identify(bytes: &[u8], extension: &str) -> Result<ImageFormat> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) if !jpeg_is_whole(bytes) => {
            Err(damaged("the JPEG data is cut short"))
        }
        Ok(format) if format.reading_enabled() => Ok(format),
        _ if bytes.is_empty() => Err(damaged("the file is empty")),
        _ if bytes.starts_with(b"XNB") => Err(damaged("it is a compiled XNB file")
            .with_help("give it the extension .xnb, and it will be copied")),
        _ if extension == "tga" => Ok(ImageFormat::Tga),
        _ if bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+") => Ok(ImageFormat::Tiff),
        Ok(format) => Err(unsupported(format!("{format:?} images are not read"))),
        Err(_) if bytes.starts_with(b"8BPS") => {
            Err(unsupported("Photoshop documents are not read"))
        }
        Err(_) => Err(damaged("it does not start as any image format does")),
    }
}

/// Refuses a size that the file is too short to hold. Decoders make room before they read, and
/// JPEG's takes missing data for grey.
fn check_density(format: ImageFormat, [width, height]: [u32; 2], file_len: usize) -> Result<()> {
    /// GIF and BMP can leave most of a picture out, so small ones are not judged.
    const SMALL: u64 = 1 << 22;
    // The most pixels that a byte can stand for.
    let densest = match format {
        ImageFormat::Pnm => 8,
        ImageFormat::Tga | ImageFormat::Hdr | ImageFormat::Bmp => 128,
        ImageFormat::Jpeg => 8 * 64,
        ImageFormat::Png | ImageFormat::Gif => 8 * 1032,
        _ => return Ok(()),
    };
    if u64::from(width) * u64::from(height) > SMALL.max(densest * file_len as u64) {
        return Err(damaged(format!("its {file_len} bytes cannot hold {width} x {height} pixels")));
    }
    Ok(())
}

/// The decoder fills what is missing with grey, so a half-copied file must be caught here: an end
/// marker has to follow the last scan.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    // From the front only as far as the first scan, past any thumbnail's own markers.
    let mut rest = &bytes[2..];
    while let &[0xFF, 0xC0..=0xD9 | 0xDB..=0xFE, high, low, ..] = rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xFF, 0xD9])
}

/// A decoder of the first frame, and whether there are more.
fn open(
    bytes: &[u8],
    format: ImageFormat,
) -> Result<(Box<dyn ImageDecoder + '_>, bool), ImageError> {
    let file = || Cursor::new(bytes);
    Ok(match format {
        ImageFormat::Png => {
            let decoder = PngDecoder::new(file())?;
            let is_animated = decoder.is_apng()?;
            (Box::new(decoder), is_animated)
        }
        ImageFormat::WebP => {
            let decoder = WebPDecoder::new(file())?;
            let is_animated = decoder.has_animation();
            (Box::new(decoder), is_animated)
        }
        ImageFormat::Gif => {
            let mut frames = GifDecoder::new(file())?;
            let is_animated = frames.set_limits(image::Limits::default()).is_ok()
                && frames.into_frames().map_while(Result::ok).nth(1).is_some();
            (Box::new(GifDecoder::new(file())?), is_animated)
        }
        _ => {
            let mut reader = ImageReader::with_format(file(), format);
            // `check_size` is the limit.
            reader.no_limits();
            (Box::new(reader.into_decoder()?), false)
        }
    })
}

/// Decodes into the end of the final buffer and widens in place, which spares a second buffer.
fn read_rgba8(decoder: Box<dyn ImageDecoder + '_>, rgba: &mut [u8]) -> Result<(), ImageError> {
    let color = decoder.color_type();
    let start = rgba.len() - decoder.total_bytes() as usize;
    decoder.read_image(&mut rgba[start..])?;
    match color {
        ColorType::L8 => widen(rgba, |[grey]| [grey, grey, grey, 255]),
        ColorType::La8 => widen(rgba, |[grey, alpha]| [grey, grey, grey, alpha]),
        ColorType::Rgb8 => widen(rgba, |[red, green, blue]| [red, green, blue, 255]),
        _ => {}
    }
    Ok(())
}

/// Fills `buffer` with the RGBA forms of the `N`-byte pixels at its end.
fn widen<const N: usize>(buffer: &mut [u8], to_rgba: impl Fn([u8; N]) -> [u8; 4] + Copy) {
    const RUN: usize = 1024;
    let pixels = buffer.len() / 4;
    let mut narrow = [[0; N]; RUN];
    for first in (0..pixels).step_by(RUN) {
        let narrow = &mut narrow[..RUN.min(pixels - first)];
        let from = pixels * (4 - N) + first * N;
        narrow.copy_from_slice(&buffer[from..].as_chunks().0[..narrow.len()]);
        let wide = buffer[first * 4..].as_chunks_mut::<4>().0;
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => {
            wide.iter_mut().zip(&*narrow).for_each(|(wide, &narrow)| *wide = to_rgba(narrow));
        });
    }
}

/// XNA reads the fourth byte of a plain 32-bit BMP as alpha, which the format calls padding. Where
/// every one is zero, padding is what it is.
fn restore_bmp_alpha(file: &[u8], width: usize, pixels: &mut [[u8; 4]]) -> Option<()> {
    let field = |offset| field(file, offset);
    let (start, header_len, height) = (field(10)?, field(14)?, field(22)? as i32);
    let (bits_per_pixel, compression) = (field(28)? & 0xFFFF, field(30)?);
    if header_len < 40 || bits_per_pixel != 32 || compression != 0 {
        return None;
    }
    let stored = file.get(start as usize..)?.as_chunks::<4>().0.get(..pixels.len())?;
    stored.iter().find(|pixel| pixel[3] != 0)?;
    let last = pixels.len() / width - 1;
    for (index, row) in pixels.chunks_mut(width).enumerate() {
        let stored_row = &stored[if height < 0 { index } else { last - index } * width..];
        row.iter_mut().zip(stored_row).for_each(|(pixel, stored)| pixel[3] = stored[3]);
    }
    Some(())
}

fn explain(error: ImageError) -> Diagnostic {
    match error {
        ImageError::Unsupported(what) if what.format_hint() == ImageFormat::Tiff.into() => {
            unsupported("this kind of TIFF image is not read")
                .with_note("it must be opaque grey, RGB, RGBA or CMYK, of 8 or 16 bits a channel")
        }
        ImageError::Unsupported(what) => unsupported(what),
        ImageError::IoError(_) => damaged("the file is cut short or damaged"),
        error => damaged(error),
    }
}
