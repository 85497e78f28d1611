//! Images to `Texture2D`, `TextureCube` and `Texture3D`.
//!
//! The order is colour key, premultiply, resize, mipmaps, encode. Keying and premultiplying come
//! first so that no filter ever sees the key colour, or the colour of a clear pixel.

mod bitmap;
mod choice;
pub mod dxt;
mod original;
mod pack;
mod resample;
mod settings;

use cna_formats::pixels::PixelError;
use cna_formats::{
    SurfaceFormat, Texture2D, Texture3D, TextureCube, TextureLayout, TextureShape, Value,
    level_side,
};
use cna_importers::image::{self, Image};
use cna_pipeline::{Context, Diagnostic, Processor, Result};

pub use self::bitmap::premultiply;
use self::bitmap::{Bitmap, Bytes, Opacity, Texel};
use self::resample::Weighting;
pub use self::settings::{TextureFormat, TextureQuality, TextureSettings};

/// The levels of each face.
type Faces<T> = Vec<Vec<T>>;

/// Turns an image into a texture of the same shape.
#[derive(Debug, Clone, Copy)]
pub struct TextureProcessor;

impl Processor for TextureProcessor {
    type Settings = TextureSettings;
    type Input = Image;
    type Output = Value;

    fn process(
        &self,
        image: Image,
        settings: &TextureSettings,
        context: &mut Context,
    ) -> Result<Value> {
        if let Some(original) = original::if_unedited(&image, settings, context)? {
            return Ok(original.into());
        }
        let source = image.layout;
        let mut layout = choice::layout(&source, settings, context);
        let widest = if pack::is_precise(layout.format) {
            SurfaceFormat::Vector4
        } else {
            SurfaceFormat::Color
        };
        image::check_size(&layout)?;
        choice::check_limits(&layout, settings, context)?;
        if layout == source && choice::keeps_pixels(&image, settings, context) {
            return Ok(texture(layout, image.faces));
        }
        if layout.size != source.size || widest != source.format {
            let working = TextureLayout { format: widest, ..layout };
            context.reserve(2 * (image.faces.len() * working.level_len(0)) as u64);
        }
        let faces = match widest {
            SurfaceFormat::Color => convert::<Bytes>(image, &mut layout, settings, context),
            _ => convert::<[f32; 4]>(image, &mut layout, settings, context),
        };
        Ok(texture(layout, faces.map_err(|error| Diagnostic::error("image-damaged", error))?))
    }
}

/// Makes the levels that `layout` describes, and settles its format where that depends on alpha.
fn convert<T: Texel>(
    image: Image,
    layout: &mut TextureLayout,
    settings: &TextureSettings,
    context: &mut Context,
) -> Result<Faces<Vec<u8>>, PixelError> {
    let source = image.layout;
    // Blocks that only lack mipmaps stay as they are, and the new levels must match them.
    let only_extended = (source.format, source.size) == (layout.format, layout.size)
        && choice::keeps_pixels(&image, settings, context);
    let kept = if only_extended { image.faces.clone() } else { Vec::new() };
    choice::report_clipping(&image, layout.format, context);
    let has_opacity = !settings.alpha_is_data && !pack::is_signed(source.format);
    let premultiply = settings.premultiply && has_opacity && !image.premultiplied && !only_extended;
    let one_bit_alpha = matches!(settings.format, TextureFormat::Dxt1 | TextureFormat::Bgra5551);
    let key = settings.color_key.filter(|_| !only_extended);

    let mut opacity = Opacity::Opaque;
    let mut faces: Faces<Bitmap<T>> = Vec::new();
    for levels in image.faces {
        let usable = if source.size == layout.size { levels.len() } else { 1 };
        let mut bitmaps = Vec::new();
        for (level, bytes) in levels.into_iter().take(usable).enumerate() {
            let size = source.size.map(|side| level_side(side, level) as usize);
            let mut bitmap = Bitmap::<T>::decode(source.format, size, bytes)?;
            opacity = opacity.max(bitmap.key_and_premultiply(key, premultiply && !one_bit_alpha));
            bitmaps.push(bitmap);
        }
        faces.push(bitmaps);
    }
    if !only_extended {
        layout.format =
            choice::format_for_opacity(layout.format, settings.format, opacity, context);
    }

    let is_straight = !image.premultiplied && (!premultiply || one_bit_alpha);
    let by_alpha = has_opacity && is_straight && opacity != Opacity::Opaque;
    let weighting = if by_alpha { Weighting::ByAlpha } else { Weighting::Equal };
    let mut packed: Faces<Vec<u8>> = Vec::new();
    for (face, mut bitmaps) in faces.into_iter().enumerate() {
        if source.size != layout.size {
            bitmaps[0] = bitmaps[0].resized(layout.size.map(|side| side as usize), weighting);
        }
        while bitmaps.len() < layout.level_count {
            bitmaps.push(bitmaps[bitmaps.len() - 1].halved(weighting));
        }
        let mut levels = kept.get(face).cloned().unwrap_or_default();
        for mut bitmap in bitmaps.into_iter().skip(levels.len()) {
            if one_bit_alpha && opacity != Opacity::Opaque {
                bitmap.cut_out();
                bitmap.key_and_premultiply(None, premultiply);
            }
            levels.push(bitmap.pack(layout.format, settings.quality));
        }
        packed.push(levels);
    }
    Ok(packed)
}

fn texture(layout: TextureLayout, mut faces: Faces<Vec<u8>>) -> Value {
    let TextureLayout { format, size: [width, height, depth], .. } = layout;
    let mut face = |index: usize| std::mem::take(&mut faces[index]);
    match layout.shape {
        TextureShape::Flat => Texture2D { format, width, height, levels: face(0) }.into(),
        TextureShape::Volume => Texture3D { format, width, height, depth, levels: face(0) }.into(),
        TextureShape::Cube => {
            TextureCube { format, size: width, faces: std::array::from_fn(face) }.into()
        }
    }
}
