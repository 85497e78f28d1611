//! How XNA 3.1's files and the Xbox 360's differ from the rest. The writer shares these rules.

use super::{Header, Platform, Version};
use crate::{SurfaceFormat, Type, VertexBuffer, VertexElementFormat, VertexElementUsage};

/// The surface formats of XNA 3.1 that pipelines wrote, by their numbers there.
pub const XNA31_SURFACE_FORMATS: [(i32, SurfaceFormat); 4] = [
    (1, SurfaceFormat::Bgra32),
    (28, SurfaceFormat::Dxt1),
    (30, SurfaceFormat::Dxt3),
    (32, SurfaceFormat::Dxt5),
];

/// The formats of vertex elements, by Direct3D 9's numbers, which XNA 3.1 stores.
pub const XNA31_ELEMENT_FORMATS: [(u8, VertexElementFormat); 12] = {
    use VertexElementFormat::*;
    [
        (0, Single),
        (1, Vector2),
        (2, Vector3),
        (3, Vector4),
        (4, Color),
        (5, Byte4),
        (6, Short2),
        (7, Short4),
        (9, NormalizedShort2),
        (10, NormalizedShort4),
        (15, HalfVector2),
        (16, HalfVector4),
    ]
};

/// The usages of vertex elements, by Direct3D 9's numbers, which XNA 3.1 stores.
pub const XNA31_ELEMENT_USAGES: [(u8, VertexElementUsage); 13] = {
    use VertexElementUsage::*;
    [
        (0, Position),
        (1, BlendWeight),
        (2, BlendIndices),
        (3, Normal),
        (4, PointSize),
        (5, TextureCoordinate),
        (6, Tangent),
        (7, Binormal),
        (8, TessellateFactor),
        (10, Color),
        (11, Fog),
        (12, Depth),
        (13, Sample),
    ]
};

/// Exchanges red and blue in the vertices' colours, which XNA 3.1 stores blue first.
pub fn swap_vertex_colors(buffer: &mut VertexBuffer) {
    let VertexBuffer { declaration, data } = buffer;
    for element in declaration.elements.iter().filter(|it| it.format == VertexElementFormat::Color)
    {
        for vertex in data.chunks_exact_mut(declaration.stride.max(1) as usize) {
            if let Some([red, _, blue, ..]) = vertex.get_mut(element.offset as usize..) {
                std::mem::swap(red, blue);
            }
        }
    }
}

/// Names content whose layout under this header is not known.
pub fn check(header: Header, ty: &Type) -> Result<(), String> {
    use Type::*;
    let is_geometry = matches!(ty, Model | VertexBuffer | VertexDeclaration | IndexBuffer);
    let is_xbox = header.platform == Platform::Xbox360;
    let is_old = header.version == Version::Xna31;
    if is_xbox && (is_geometry || matches!(ty, SoundEffect)) {
        let release = if is_old { "3.1" } else { "4.0" };
        return Err(format!("an XNA {release} {ty} for the Xbox 360"));
    }
    if is_old && matches!(ty, VertexBuffer | VertexDeclaration | IndexBuffer) {
        return Err(format!("an XNA 3.1 {ty} outside a model"));
    }
    if is_old && (*ty == Color || ty.arguments().contains(&Color)) {
        return Err("an XNA 3.1 Color".into());
    }
    Ok(())
}

/// The bytes in each big-endian word of a texture's pixels; 1 where none need swapping.
pub fn pixel_word_len(header: Header, format: SurfaceFormat) -> usize {
    use SurfaceFormat::*;
    match format {
        _ if header.platform != Platform::Xbox360 => 1,
        _ if format.is_compressed() => 2,
        Rgba64 | HalfVector4 | HalfVector2 | Rg32 => 2,
        _ => format.block().len.min(4),
    }
}

/// Reverses the bytes of each word.
pub fn swap_words(bytes: &mut [u8], word_len: usize) {
    if word_len > 1 {
        bytes.chunks_exact_mut(word_len).for_each(<[u8]>::reverse);
    }
}
