//! DDS textures. Surfaces in a format that XNA has are kept byte for byte; others are decoded.

use cna_formats::{Numbered, SurfaceFormat, TextureLayout, TextureShape, level_side};
use cna_pipeline::{Context, Diagnostic, Result};
use dds::header::{
    AlphaMode, Dx9Header, Dx9PixelFormat, Header, ParseOptions, PixelFormatFlags, RgbBitCount,
};
use dds::{
    ColorFormat, DataLayout, Format, ImageViewMut, PixelInfo, Precision, Size, TextureArrayKind,
};

use super::{Image, check_size, damaged, unsupported};

pub(super) fn decode(bytes: &[u8], context: &mut Context) -> Result<Image> {
    let mut data = bytes;
    let options = ParseOptions::new_permissive(Some(bytes.len() as u64));
    let mut header = Header::read(&mut data, &options).map_err(damaged)?;
    // Eight bits of luminance can lie in only one place, whatever masks an exporter wrote.
    if let Header::Dx9(Dx9Header { pixel_format: Dx9PixelFormat::Mask(masks), .. }) = &mut header
        && (masks.flags, masks.rgb_bit_count) == (PixelFormatFlags::LUMINANCE, RgbBitCount::Count8)
    {
        [masks.r_bit_mask, masks.g_bit_mask, masks.b_bit_mask, masks.a_bit_mask] = [0xFF, 0, 0, 0];
    }
    let stored = Format::from_header(&header)
        .map_err(|error| unsupported(format!("this DDS file's pixels are not read: {error}")))?;
    let shape = shape(&DataLayout::from_header(&header).map_err(damaged)?)?;
    let (decoded, color) = match stored.precision() {
        Precision::U8 => (SurfaceFormat::Color, ColorFormat::RGBA_U8),
        Precision::U16 => (SurfaceFormat::Rgba64, ColorFormat::RGBA_U16),
        Precision::F32 => (SurfaceFormat::Vector4, ColorFormat::RGBA_F32),
    };
    let kept = surface_format(stored);
    let depth = header.depth().filter(|_| shape == TextureShape::Volume).unwrap_or(1);
    let layout = TextureLayout {
        shape,
        format: kept.unwrap_or(decoded),
        size: [header.width(), header.height(), depth],
        level_count: header.mipmap_count().get() as usize,
    };
    check_size(&layout)?;
    layout.check().map_err(damaged)?;
    if shape == TextureShape::Cube && header.width() != header.height() {
        return Err(damaged("the faces of the cube map are not square"));
    }
    let pixel_info = PixelInfo::from(stored);
    if kept.is_none() && matches!(pixel_info, PixelInfo::Block(_)) {
        let message = format!("XNA has no {stored:?} format, so the blocks are decoded");
        context.report(Diagnostic::note("texture-decoded", message));
    }
    let face_count = if shape == TextureShape::Cube { 6 } else { 1 };
    context.reserve(2 * face_count * layout.level_len(0) as u64);

    let mut read_level = |level: usize| {
        let [width, height, depth] = layout.size.map(|side| level_side(side, level));
        let size = Size::new(width, height);
        let stored_len =
            pixel_info.surface_bytes(size).unwrap_or(u64::MAX).saturating_mul(depth.into());
        let surface = usize::try_from(stored_len).ok().and_then(|len| data.split_off(..len));
        let mut surface = surface.ok_or_else(|| damaged("the file is cut short"))?;
        if kept.is_some() {
            return Ok(surface.to_vec());
        }
        let mut pixels = vec![0; layout.level_len(level)];
        for slice in pixels.chunks_mut(decoded.level_len(width, height)) {
            let view = ImageViewMut::new(slice, size, color).expect("the slice has this size");
            dds::decode(&mut surface, view, stored, &Default::default()).map_err(damaged)?;
        }
        Ok(pixels)
    };
    let faces = (0..face_count).map(|_| (0..layout.level_count).map(&mut read_level).collect());
    let premultiplied = header.alpha_mode() == AlphaMode::Premultiplied
        || matches!(
            stored,
            Format::BC2_UNORM_PREMULTIPLIED_ALPHA | Format::BC3_UNORM_PREMULTIPLIED_ALPHA
        );
    Ok(Image { layout, faces: faces.collect::<Result<_>>()?, premultiplied })
}

fn shape(layout: &DataLayout) -> Result<TextureShape> {
    let array = match layout {
        DataLayout::Texture(_) => return Ok(TextureShape::Flat),
        DataLayout::Volume(_) => return Ok(TextureShape::Volume),
        DataLayout::TextureArray(array) => array,
    };
    match (array.kind(), array.len()) {
        (TextureArrayKind::Textures, 1) => Ok(TextureShape::Flat),
        (TextureArrayKind::CubeMaps, 6) => Ok(TextureShape::Cube),
        (TextureArrayKind::PartialCubeMap(_), faces) => {
            Err(unsupported(format!("this cube map has only {faces} of its faces"))
                .with_help("export all six"))
        }
        (_, images) => Err(unsupported(format!(
            "this is an array of {images} textures, and XNA has no texture arrays"
        ))
        .with_help("export each as a file of its own, or all as a volume texture")),
    }
}

/// The surface format whose bytes are the same, if there is one.
fn surface_format(stored: Format) -> Option<SurfaceFormat> {
    let stored = match stored {
        Format::BC2_UNORM_PREMULTIPLIED_ALPHA => Format::BC2_UNORM,
        Format::BC3_UNORM_PREMULTIPLIED_ALPHA => Format::BC3_UNORM,
        other => other,
    };
    let in_dds = |format: SurfaceFormat| Format::from_dxgi(format.dxgi_number()?.try_into().ok()?);
    SurfaceFormat::ALL.iter().copied().find(|&format| in_dds(format) == Some(stored))
}
