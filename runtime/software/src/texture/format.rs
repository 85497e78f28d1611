//! How each surface format is held for sampling and drawing.

use cna_formats::{SurfaceFormat, pixels};
use cna_render::{FormatSupport, RenderError, Result};

/// The form of a decoded texel, in 32-bit words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Texel {
    /// Bytes of red, green, blue and alpha.
    Bytes,
    /// One float. The other channels are 1.
    Float,
    /// Four floats, linear for sRGB.
    Floats,
}

impl Texel {
    pub fn words(self) -> usize {
        if self == Self::Floats { 4 } else { 1 }
    }

    /// The colour of a texel.
    pub fn color(self, words: &[u32]) -> [f32; 4] {
        match self {
            Self::Bytes => words[0].to_le_bytes().map(|it| f32::from(it) / 255.0),
            Self::Float => [f32::from_bits(words[0]), 1.0, 1.0, 1.0],
            Self::Floats => [0, 1, 2, 3].map(|it| f32::from_bits(words[it])),
        }
    }
}

/// What values a render target can hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// 0 to 1, in fields with this first bit and this many bits.
    Unit([(u32, u32); 4]),
    /// Bytes of sRGB, and a linear byte of alpha.
    Srgb,
    Half,
    Single,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub surface: SurfaceFormat,
    pub texel: Texel,
    /// A bit for each channel that it has, from red up.
    pub channels: u8,
    /// None if it cannot be drawn to.
    pub precision: Option<Precision>,
    is_srgb: bool,
}

pub fn support(surface: SurfaceFormat) -> FormatSupport {
    use SurfaceFormat::*;
    let texture = !matches!(
        surface,
        Astc4X4Rgba | Astc5X5Rgba | Astc6X6Rgba | Astc8X8Rgba | Astc10X10Rgba | Astc12X12Rgba
    );
    let blend = Format::new(surface).precision.is_some();
    let sample_counts = if blend { vec![1, 2, 4] } else { Vec::new() };
    FormatSupport { texture, filter: texture, blend, sample_counts }
}

impl Format {
    pub fn new(surface: SurfaceFormat) -> Self {
        use SurfaceFormat::*;
        let is_srgb = surface.is_srgb();
        let channels = if surface == Alpha8 { 0b1000 } else { (1 << surface.channel_count()) - 1 };
        let texel = match surface {
            Single | HalfSingle | UShortExt => Texel::Float,
            NormalizedByte2 | NormalizedByte4 | Rgba1010102 | Rg32 | Rgba64 => Texel::Floats,
            Vector2 | Vector4 | HalfVector2 | HalfVector4 | HdrBlendable => Texel::Floats,
            _ if is_srgb => Texel::Floats,
            _ => Texel::Bytes,
        };
        let precision = match surface {
            ColorSRgb | Bgra32SRgb => Some(Precision::Srgb),
            HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => Some(Precision::Half),
            Single | Vector2 | Vector4 => Some(Precision::Single),
            _ => surface.fields().filter(|_| !is_srgb).map(Precision::Unit),
        };
        Self { surface, texel, channels, precision, is_srgb }
    }

    /// How many rows of an image are decoded together.
    pub fn band_height(self, width: u32, height: u32) -> u32 {
        use SurfaceFormat::*;
        match self.surface {
            // Their blocks are not in rows.
            RgbPvrtc2Bpp | RgbPvrtc4Bpp | RgbaPvrtc2Bpp | RgbaPvrtc4Bpp => height,
            _ => (super::BAND_TEXELS as u32)
                .div_ceil(width)
                .next_multiple_of(self.surface.block().height),
        }
    }

    /// The words of an image's texels.
    pub fn decode(self, width: u32, height: u32, bytes: &[u8]) -> Result<Vec<u32>> {
        let refuse =
            |error: pixels::PixelError| RenderError::Unsupported(format!("this image: {error}"));
        let lacks = |channel: usize| channel >= self.surface.channel_count();
        if self.texel == Texel::Bytes {
            let ones = u32::from_le_bytes([0, 1, 2, 3].map(|it| if lacks(it) { 255 } else { 0 }));
            let bytes = pixels::decode(self.surface, width, height, bytes).map_err(refuse)?;
            return Ok(bytes
                .as_chunks()
                .0
                .iter()
                .map(|&it| u32::from_le_bytes(it) | ones)
                .collect());
        }
        let linear: Vec<_> = (0..=255_u8).filter(|_| self.is_srgb).map(from_srgb).collect();
        let colors = pixels::decode_float(self.surface, width, height, bytes).map_err(refuse)?;
        let word = |color: [f32; 4], channel: usize| match color[channel] {
            _ if lacks(channel) => 1.0,
            value if self.is_srgb && channel < 3 => linear[(value * 255.0 + 0.5) as usize],
            value => value,
        };
        let words = |color| (0..self.texel.words()).map(move |it| word(color, it).to_bits());
        Ok(colors.into_iter().flat_map(words).collect())
    }

    /// The bytes of a render target's pixel. Those beyond its length mean nothing.
    pub fn encode(self, mut color: [f32; 4]) -> [u8; 16] {
        if self.is_srgb {
            color[..3].iter_mut().for_each(|it| *it = to_srgb(*it));
        }
        pixels::encode_pixel(self.surface, color).to_le_bytes()
    }

    /// The words of a render target that is cleared to a colour, repeated to make four.
    pub fn cleared(self, color: [f32; 4]) -> Result<[u32; 4]> {
        let words = self.decode(1, 1, &self.encode(color))?;
        Ok([0, 1, 2, 3].map(|it| words[it % words.len()]))
    }
}

fn from_srgb(byte: u8) -> f32 {
    let value = f32::from(byte) / 255.0;
    if value <= 0.040_45 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
