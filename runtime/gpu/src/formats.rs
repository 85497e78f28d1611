//! How each surface format is held on the device.

use cna_formats::{SurfaceFormat, TextureLayout, TextureShape, pixels};
use cna_render::{DepthFormat, FormatSupport, RenderError, Result};
use wgpu::{ComponentSwizzle, Features, TextureFormat, TextureFormatFeatureFlags as Flags};

use crate::context::Context;

/// The shift and length of red, green, blue and alpha in a pixel of up to 16 bits.
pub type Fields = [(u32, u32); 4];

/// How a texture's bytes become those on the device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    None,
    /// Each field is widened to a byte, which can be undone.
    Unpack(Fields),
    /// They are decoded, and kept for reading back.
    Decode,
}

#[derive(Debug, Clone, Copy)]
pub struct Storage {
    pub format: TextureFormat,
    pub conversion: Conversion,
    /// Gives Direct3D 9's values to the channels that the format lacks.
    pub swizzle: wgpu::TextureComponentSwizzle,
}

/// The fields of the formats that devices lack, and that fit in a byte a channel.
pub fn fields(format: SurfaceFormat) -> Option<Fields> {
    format.fields().filter(|_| same_bytes(format).is_none())
}

/// The device's format with the same bytes.
fn same_bytes(format: SurfaceFormat) -> Option<TextureFormat> {
    use SurfaceFormat::*;
    use TextureFormat as T;
    Some(match format {
        Color => T::Rgba8Unorm,
        ColorSRgb => T::Rgba8UnormSrgb,
        Bgra32 | Bgr32 => T::Bgra8Unorm,
        Bgra32SRgb | Bgr32SRgb => T::Bgra8UnormSrgb,
        Dxt1 | Dxt1a => T::Bc1RgbaUnorm,
        Dxt1SRgb => T::Bc1RgbaUnormSrgb,
        Dxt3 => T::Bc2RgbaUnorm,
        Dxt3SRgb => T::Bc2RgbaUnormSrgb,
        Dxt5 => T::Bc3RgbaUnorm,
        Dxt5SRgb | Dxt5SrgbExt => T::Bc3RgbaUnormSrgb,
        Bc5 => T::Bc5RgUnorm,
        Bc7 | Bc7Ext => T::Bc7RgbaUnorm,
        Bc7SrgbExt => T::Bc7RgbaUnormSrgb,
        NormalizedByte2 => T::Rg8Snorm,
        NormalizedByte4 => T::Rgba8Snorm,
        Rgba1010102 => T::Rgb10a2Unorm,
        Rg32 => T::Rg16Unorm,
        Rgba64 => T::Rgba16Unorm,
        ByteExt => T::R8Unorm,
        UShortExt => T::R16Unorm,
        Single => T::R32Float,
        Vector2 => T::Rg32Float,
        Vector4 => T::Rgba32Float,
        HalfSingle => T::R16Float,
        HalfVector2 => T::Rg16Float,
        HalfVector4 | HdrBlendable => T::Rgba16Float,
        _ => return None,
    })
}

impl Storage {
    pub fn choose(layout: &TextureLayout, features: Features) -> Self {
        let TextureLayout { format, shape, size: [width, height, _], .. } = *layout;
        let plain = |format, conversion| Self { format, conversion, swizzle: Default::default() };
        if let Some(fields) = fields(format) {
            return plain(TextureFormat::Rgba8Unorm, Conversion::Unpack(fields));
        }
        let channels = format.channel_count();
        let whole_blocks = width % 4 == 0 && height % 4 == 0 && shape != TextureShape::Volume;
        match same_bytes(format) {
            Some(same)
                if features.contains(same.required_features())
                    && (channels == 4
                        || features.contains(Features::TEXTURE_COMPONENT_SWIZZLE))
                    && (whole_blocks || !format.is_compressed()) =>
            {
                use ComponentSwizzle::*;
                let mut sources = [R, G, B, A];
                sources[channels..].fill(One);
                let [r, g, b, a] = sources;
                let swizzle = wgpu::TextureComponentSwizzle { r, g, b, a };
                Self { format: same, conversion: Conversion::None, swizzle }
            }
            _ if format.is_srgb() => plain(TextureFormat::Rgba8UnormSrgb, Conversion::Decode),
            _ if format.is_compressed() => plain(TextureFormat::Rgba8Unorm, Conversion::Decode),
            _ => plain(TextureFormat::Rgba32Float, Conversion::Decode),
        }
    }

    /// The device's bytes for one image that needs a conversion.
    pub fn convert(
        &self,
        format: SurfaceFormat,
        [width, height]: [u32; 2],
        data: &[u8],
    ) -> Result<Vec<u8>> {
        let refuse = |error| RenderError::Unsupported(format!("these pixels: {error}"));
        let channels = format.channel_count();
        if self.format == TextureFormat::Rgba32Float {
            let mut pixels = pixels::decode_float(format, width, height, data).map_err(refuse)?;
            pixels.iter_mut().for_each(|it| it[channels..].fill(1.0));
            return Ok(bytemuck::cast_slice(&pixels).to_vec());
        }
        let mut pixels = pixels::decode(format, width, height, data).map_err(refuse)?;
        if channels < 4 {
            pixels.chunks_exact_mut(4).for_each(|it| it[channels..].fill(u8::MAX));
        }
        Ok(pixels)
    }

    pub fn flags(&self, context: &Context) -> Flags {
        format_features(context, self.format).flags
    }
}

/// Undoes [`Conversion::Unpack`], to the nearest value.
pub fn pack(fields: Fields, rgba: &[u8], packed: &mut [u8]) {
    let len = packed.len() / (rgba.len() / 4);
    for (pixel, packed) in rgba.chunks_exact(4).zip(packed.chunks_exact_mut(len)) {
        let parts = pixel.iter().zip(fields);
        let bits: u32 = parts
            .map(|(&value, (shift, len))| {
                ((u32::from(value) * ((1 << len) - 1) + 127) / 255) << shift
            })
            .sum();
        packed.copy_from_slice(&bits.to_le_bytes()[..len]);
    }
}

pub fn depth_format(depth: DepthFormat) -> Option<TextureFormat> {
    match depth {
        DepthFormat::None => None,
        DepthFormat::Depth16 | DepthFormat::Depth24 => Some(TextureFormat::Depth24Plus),
        DepthFormat::Depth24Stencil8 => Some(TextureFormat::Depth24PlusStencil8),
    }
}

fn format_features(context: &Context, format: TextureFormat) -> wgpu::TextureFormatFeatures {
    if context.features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
        context.adapter.get_texture_format_features(format)
    } else {
        format.guaranteed_format_features(context.features)
    }
}

pub fn support(context: &Context, format: SurfaceFormat) -> FormatSupport {
    if pixels::decode(format, 1, 1, &vec![0; format.level_len(1, 1)]).is_err() {
        return FormatSupport::default();
    }
    let layout =
        TextureLayout { shape: TextureShape::Flat, format, size: [4, 4, 1], level_count: 1 };
    let storage = Storage::choose(&layout, context.features);
    let wgpu::TextureFormatFeatures { allowed_usages, flags } =
        format_features(context, storage.format);
    let is_target = storage.conversion != Conversion::Decode
        && allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT);
    let depth_flags = [TextureFormat::Depth24Plus, TextureFormat::Depth24PlusStencil8]
        .map(|it| format_features(context, it).flags);
    let shared = flags & depth_flags[0] & depth_flags[1];
    FormatSupport {
        texture: true,
        filter: flags.contains(Flags::FILTERABLE),
        blend: is_target && flags.contains(Flags::BLENDABLE),
        sample_counts: if is_target { shared.supported_sample_counts() } else { Vec::new() },
    }
}
