//! Textures as PNG and DDS files.

use cna_formats::{Header, SurfaceFormat, Texture2D, TextureLayout, TextureShape, Xnb, pixels};
use dds::header::{DxgiFormat, Header as DdsHeader};

use super::{Export, ExportError, Style};

pub(super) fn flat(texture: &Texture2D, style: Style) -> Result<Export, ExportError> {
    match style {
        Style::Natural if !becomes_png(texture) => dds(texture.layout(), &texture.levels),
        _ => png(texture, style),
    }
}

/// Whether the texture's source is a PNG file.
pub fn becomes_png(texture: &Texture2D) -> bool {
    fits_png(texture) || texture.format.dxgi_number().is_none()
}

/// A PNG file of the texture's largest level, to look at.
pub fn preview(texture: &Texture2D) -> Result<Vec<u8>, ExportError> {
    Ok(picture(texture)?.0)
}

/// Whether eight bits a channel and one level hold all of it.
fn fits_png(texture: &Texture2D) -> bool {
    use SurfaceFormat::*;
    texture.levels.len() == 1
        && matches!(texture.format, Color | Bgr565 | Bgra5551 | Bgra4444 | Alpha8)
}

/// Level 0 with straight alpha, as paint programs expect, and whether the texture is premultiplied.
fn picture(texture: &Texture2D) -> Result<(Vec<u8>, bool), ExportError> {
    let mut rgba = texture.decode_level(0)?;
    let slack = if texture.format.is_compressed() { pixels::BLOCK_ERROR } else { 0 };
    let premultiplied = pixels::may_be_premultiplied(rgba.as_chunks().0, slack);
    if premultiplied {
        rgba.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = pixels::straight(*pixel));
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, texture.width, texture.height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&rgba)?;
    Ok((file, premultiplied))
}

/// If the picture is not all of the texture, the
/// original goes beside it, to be used for as long as the picture is not edited.
pub(super) fn png(texture: &Texture2D, style: Style) -> Result<Export, ExportError> {
    let (file, premultiplied) = picture(texture)?;
    let format = if texture.format.is_xna() { texture.format } else { SurfaceFormat::Color };
    let mut export = with_layout(
        Export::new("texture", "png", file),
        TextureLayout { format, ..texture.layout() },
    );
    if !premultiplied {
        export = export.set("premultiply", false);
    }
    if style == Style::Natural && fits_png(texture) {
        return Ok(export);
    }
    let original = crate::xnb::to_vec(&Xnb::new(Header::default(), texture.clone()))?;
    Ok(export.set("keep-original", true).with_sidecar("original", original))
}

/// Every surface as it is. `levels` are those of each face in turn.
pub(super) fn dds<'a>(
    layout: TextureLayout,
    levels: impl IntoIterator<Item = &'a Vec<u8>>,
) -> Result<Export, ExportError> {
    let TextureLayout { shape, format, size: [width, height, depth], level_count } = layout;
    let stored = format
        .dxgi_number()
        .and_then(|number| dds::Format::from_dxgi(DxgiFormat::try_from(number).ok()?));
    let stored =
        stored.ok_or_else(|| ExportError::NoFormat(format!("a cube or volume in {format}")))?;
    let header = match shape {
        TextureShape::Flat => DdsHeader::new_image(width, height, stored),
        TextureShape::Cube => DdsHeader::new_cube_map(width, height, stored),
        TextureShape::Volume => DdsHeader::new_volume(width, height, depth, stored),
    };
    let header = header.with_mipmap_count(level_count as u32);
    let mut file = Vec::new();
    // More editors open the older header.
    header
        .to_dx9()
        .map_or(header, DdsHeader::Dx9)
        .write(&mut file)
        .map_err(crate::xnb::WriteError::Io)?;
    for (level, bytes) in (0..level_count).cycle().zip(levels) {
        file.extend(&bytes[..layout.level_len(level).min(bytes.len())]);
    }
    Ok(with_layout(Export::new("texture", "dds", file), layout).set("premultiply", false))
}

/// Adds the settings by which an edited picture gets this format, and mipmaps, again.
fn with_layout(export: Export, layout: TextureLayout) -> Export {
    let format =
        if layout.format.is_xna() { layout.format.setting_name() } else { "source".to_owned() };
    let export = export.set("format", format).set("color-key", false);
    match layout.level_count {
        2.. if layout.level_count == layout.full_level_count() => export.set("mipmaps", true),
        _ => export,
    }
}
