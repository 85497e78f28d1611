//! How XNA 3.1's files and the Xbox 360's differ from the rest. The writer shares these rules.

use super::{Header, Platform, Version};
use crate::{SurfaceFormat, Type};

/// The surface formats of XNA 3.1 that pipelines wrote, by their numbers there.
pub const XNA31_SURFACE_FORMATS: [(i32, SurfaceFormat); 4] = [
    (1, SurfaceFormat::Bgra32),
    (28, SurfaceFormat::Dxt1),
    (30, SurfaceFormat::Dxt3),
    (32, SurfaceFormat::Dxt5),
];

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
    if is_old && (is_geometry || matches!(ty, Color)) {
        return Err(format!("an XNA 3.1 {ty}"));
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
