//! Pixel formats and their geometry.

numbered! {
    /// How a texture stores its pixels.
    ///
    /// Numbers 0 to 19 are XNA 4.0's and 22 to 26 are FNA's. The rest are MonoGame's, including 20
    /// and 21, to which FNA gives other meanings.
    SurfaceFormat {
        /// Bytes of red, green, blue and alpha.
        Color = 0,
        Bgr565 = 1,
        Bgra5551 = 2,
        Bgra4444 = 3,
        Dxt1 = 4,
        Dxt3 = 5,
        Dxt5 = 6,
        NormalizedByte2 = 7,
        NormalizedByte4 = 8,
        Rgba1010102 = 9,
        Rg32 = 10,
        Rgba64 = 11,
        Alpha8 = 12,
        Single = 13,
        Vector2 = 14,
        Vector4 = 15,
        HalfSingle = 16,
        HalfVector2 = 17,
        HalfVector4 = 18,
        /// Four half floats, as on Windows.
        HdrBlendable = 19,
        Bgr32 = 20,
        /// Bytes of blue, green, red and alpha. XNA 3.1's `Color` is read as this.
        Bgra32 = 21,
        Dxt5SrgbExt = 22,
        Bc7Ext = 23,
        Bc7SrgbExt = 24,
        ByteExt = 25,
        UShortExt = 26,
        ColorSRgb = 30,
        Bgr32SRgb = 31,
        Bgra32SRgb = 32,
        Dxt1SRgb = 33,
        Dxt3SRgb = 34,
        Dxt5SRgb = 35,
        RgbPvrtc2Bpp = 50,
        RgbPvrtc4Bpp = 51,
        RgbaPvrtc2Bpp = 52,
        RgbaPvrtc4Bpp = 53,
        RgbEtc1 = 60,
        Dxt1a = 70,
        RgbaAtcExplicitAlpha = 80,
        RgbaAtcInterpolatedAlpha = 81,
        Rgb8Etc2 = 90,
        Srgb8Etc2 = 91,
        Rgb8A1Etc2 = 92,
        Srgb8A1Etc2 = 93,
        Rgba8Etc2 = 94,
        SRgb8A8Etc2 = 95,
        Astc4X4Rgba = 96,
        Astc5X5Rgba = 97,
        Astc6X6Rgba = 98,
        Astc8X8Rgba = 99,
        Astc10X10Rgba = 100,
        Astc12X12Rgba = 101,
        Bc7 = 110,
        Bc5 = 111,
    }
}

/// The unit in which a format stores pixels; one pixel for an uncompressed format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Bytes.
    pub len: usize,
}

impl SurfaceFormat {
    /// The format's unit of storage.
    pub fn block(self) -> Block {
        use SurfaceFormat::*;
        let (width, height, len) = match self {
            Alpha8 | ByteExt => (1, 1, 1),
            Bgr565 | Bgra5551 | Bgra4444 | NormalizedByte2 | HalfSingle | UShortExt => (1, 1, 2),
            Color | NormalizedByte4 | Rgba1010102 | Rg32 | Single | HalfVector2 => (1, 1, 4),
            Bgr32 | Bgra32 | ColorSRgb | Bgr32SRgb | Bgra32SRgb => (1, 1, 4),
            Rgba64 | Vector2 | HalfVector4 | HdrBlendable => (1, 1, 8),
            Vector4 => (1, 1, 16),
            Dxt1 | Dxt1SRgb | Dxt1a | RgbPvrtc4Bpp | RgbaPvrtc4Bpp => (4, 4, 8),
            RgbEtc1 | Rgb8Etc2 | Srgb8Etc2 | Rgb8A1Etc2 | Srgb8A1Etc2 => (4, 4, 8),
            RgbPvrtc2Bpp | RgbaPvrtc2Bpp => (8, 4, 8),
            Dxt3 | Dxt5 | Dxt3SRgb | Dxt5SRgb | Dxt5SrgbExt => (4, 4, 16),
            Bc5 | Bc7 | Bc7Ext | Bc7SrgbExt | Rgba8Etc2 | SRgb8A8Etc2 => (4, 4, 16),
            RgbaAtcExplicitAlpha | RgbaAtcInterpolatedAlpha | Astc4X4Rgba => (4, 4, 16),
            Astc5X5Rgba => (5, 5, 16),
            Astc6X6Rgba => (6, 6, 16),
            Astc8X8Rgba => (8, 8, 16),
            Astc10X10Rgba => (10, 10, 16),
            Astc12X12Rgba => (12, 12, 16),
        };
        Block { width, height, len }
    }

    /// The bytes that an image of this size takes, saturating at `usize::MAX`.
    pub fn level_len(self, width: u32, height: u32) -> usize {
        let (across, down) = self.block_counts(width, height);
        across.saturating_mul(down).saturating_mul(self.block().len)
    }

    /// The blocks across and down an image of this size.
    pub fn block_counts(self, width: u32, height: u32) -> (usize, usize) {
        let block = self.block();
        // PVRTC blends neighbouring blocks, so even one pixel needs two each way.
        let least = if self.is_pvrtc() { 2 } else { 0 };
        let across = width.div_ceil(block.width).max(least) as usize;
        let down = height.div_ceil(block.height).max(least) as usize;
        (across, down)
    }

    /// Whether pixels are stored in blocks.
    pub fn is_compressed(self) -> bool {
        self.block().width > 1
    }

    /// Whether colours are stored in sRGB, which sampling makes linear.
    pub fn is_srgb(self) -> bool {
        use SurfaceFormat::*;
        matches!(self, ColorSRgb | Bgr32SRgb | Bgra32SRgb | Dxt1SRgb | Dxt3SRgb | Dxt5SRgb)
            || matches!(self, Dxt5SrgbExt | Bc7SrgbExt | Srgb8Etc2 | Srgb8A1Etc2 | SRgb8A8Etc2)
    }

    /// The first bit and the length of red, green, blue and alpha in a pixel, where each is a
    /// whole number that stands for 0 to 1. A channel that is lacking has no length.
    #[inline]
    pub fn fields(self) -> Option<[(u32, u32); 4]> {
        use SurfaceFormat::*;
        const NONE: (u32, u32) = (0, 0);
        Some(match self {
            Color | ColorSRgb => [(0, 8), (8, 8), (16, 8), (24, 8)],
            Bgra32 | Bgra32SRgb => [(16, 8), (8, 8), (0, 8), (24, 8)],
            Bgr32 | Bgr32SRgb => [(16, 8), (8, 8), (0, 8), NONE],
            Bgr565 => [(11, 5), (5, 6), (0, 5), NONE],
            Bgra5551 => [(10, 5), (5, 5), (0, 5), (15, 1)],
            Bgra4444 => [(8, 4), (4, 4), (0, 4), (12, 4)],
            Rgba1010102 => [(0, 10), (10, 10), (20, 10), (30, 2)],
            Rg32 => [(0, 16), (16, 16), NONE, NONE],
            Rgba64 => [(0, 16), (16, 16), (32, 16), (48, 16)],
            Alpha8 => [NONE, NONE, NONE, (0, 8)],
            ByteExt => [(0, 8), NONE, NONE, NONE],
            UShortExt => [(0, 16), NONE, NONE, NONE],
            _ => return None,
        })
    }

    /// How many channels a shader reads from it, from red on. Direct3D 9 gives 1 for the rest.
    pub fn channel_count(self) -> usize {
        use SurfaceFormat::*;
        match self {
            Single | HalfSingle | ByteExt | UShortExt => 1,
            Vector2 | HalfVector2 | Rg32 | NormalizedByte2 | Bc5 => 2,
            Bgr565 | Bgr32 | Bgr32SRgb => 3,
            _ => 4,
        }
    }

    /// Whether XNA 4.0 has this format.
    pub fn is_xna(self) -> bool {
        self as i32 <= Self::HdrBlendable as i32
    }

    /// The number of the `DXGI_FORMAT` with the same bytes, by which DDS files name formats.
    pub fn dxgi_number(self) -> Option<u32> {
        use SurfaceFormat::*;
        Some(match self {
            Vector4 => 2,
            HalfVector4 | HdrBlendable => 10,
            Rgba64 => 11,
            Vector2 => 16,
            Rgba1010102 => 24,
            Color => 28,
            NormalizedByte4 => 31,
            HalfVector2 => 34,
            Rg32 => 35,
            Single => 41,
            NormalizedByte2 => 51,
            HalfSingle => 54,
            Alpha8 => 65,
            Dxt1 => 71,
            Dxt3 => 74,
            Dxt5 => 77,
            Bgr565 => 85,
            Bgra5551 => 86,
            Bc7Ext => 98,
            Bgra4444 => 115,
            _ => return None,
        })
    }

    /// The format's name in a project file, such as `half-vector4`.
    pub fn setting_name(self) -> String {
        let mut name = String::new();
        for letter in self.to_string().chars() {
            if letter.is_ascii_uppercase() && !name.is_empty() {
                name.push('-');
            }
            name.push(letter.to_ascii_lowercase());
        }
        name
    }

    fn is_pvrtc(self) -> bool {
        (Self::RgbPvrtc2Bpp as i32..=Self::RgbaPvrtc4Bpp as i32).contains(&(self as i32))
    }
}
