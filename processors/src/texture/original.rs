//! Gives an unpacked texture back exactly, for as long as nobody has edited its picture.

use cna_formats::{SurfaceFormat, Texture2D, pixels};
use cna_importers::image::Image;
use cna_importers::unpacked;
use cna_pipeline::{Context, Diagnostic, Result};

use super::TextureSettings;

pub(super) fn if_unedited(
    image: &Image,
    settings: &TextureSettings,
    context: &mut Context,
) -> Result<Option<Texture2D>> {
    if !settings.keep_original {
        return Ok(None);
    }
    let original = unpacked::original_texture(context)?;
    let as_unpacked = |&pixel: &[u8; 4]| {
        if settings.premultiply { pixels::straight(pixel) } else { pixel }
    };
    let is_unedited = image.layout.format == SurfaceFormat::Color
        && image.layout.size == original.layout().size
        && original.decode_level(0).is_ok_and(|decoded| {
            decoded.as_chunks().0.iter().map(as_unpacked).eq(image.faces[0][0]
                .as_chunks()
                .0
                .iter()
                .copied())
        });
    // `Bgra32` is XNA 3.1's `Color`.
    if !is_unedited && !original.format.is_xna() && original.format != SurfaceFormat::Bgra32 {
        let message = format!(
            "there is no encoder for {}, so the edited picture is stored in another format",
            original.format
        );
        context.report(Diagnostic::warning("texture-format-changed", message));
    }
    Ok(is_unedited.then_some(original))
}
