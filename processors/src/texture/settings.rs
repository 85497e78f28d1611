//! The settings of textures.

use cna_formats::{Profile, SurfaceFormat, Target};
use cna_pipeline::Settings;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// The settings of [`TextureProcessor`](super::TextureProcessor). The defaults are XNA's.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct TextureSettings {
    /// How pixels are stored.
    pub format: TextureFormat,
    /// How hard the DXT encoder tries.
    pub quality: TextureQuality,
    /// Whether to complete the chain of mipmaps. Those in a DDS source are kept either way.
    pub mipmaps: bool,
    /// Pixels of exactly this colour become transparent black.
    #[serde(deserialize_with = "color_key")]
    pub color_key: Option<[u8; 4]>,
    /// Whether colours are multiplied by alpha.
    pub premultiply: bool,
    /// Whether alpha holds something other than opacity, such as height. It then never affects the
    /// colours: they are neither premultiplied nor weighted by it in filtering.
    pub alpha_is_data: bool,
    /// Whether each side is stretched to the next power of two.
    pub power_of_two: bool,
    /// Whether the shorter side is stretched to the longer.
    pub square: bool,
    /// Whether the `.original` file that `unpack` left beside the source is the result, for as long
    /// as the source's pixels are still that texture's.
    pub keep_original: bool,
    /// The runtime, which decides the formats and sizes that are allowed.
    pub target: Target,
    /// The limits that hold for the `xna` target.
    pub profile: Profile,
}

impl Default for TextureSettings {
    fn default() -> Self {
        Self {
            format: TextureFormat::Auto,
            quality: TextureQuality::Default,
            mipmaps: false,
            color_key: Some(MAGENTA),
            premultiply: true,
            alpha_is_data: false,
            power_of_two: false,
            square: false,
            keep_original: false,
            target: Target::default(),
            profile: Profile::default(),
        }
    }
}

impl Settings for TextureSettings {}

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// How hard the DXT encoder tries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TextureQuality {
    /// Good enough to ship, and about as quick as reading the source.
    /// It also stands for the lower qualities of sounds, so that one `quality` can serve a project.
    #[default]
    #[serde(alias = "medium", alias = "low")]
    Default,
    /// A wider search for each block's colours.
    Best,
}

macro_rules! formats {
    ($($name:ident)*) => {
        /// How a texture's pixels are stored: one of XNA's formats, or a way to choose one.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum TextureFormat {
            /// `Color`, except that a source's DXT blocks, floats and signed values are kept.
            Auto,
            /// `Dxt1` for an opaque image and otherwise `Dxt5`. A source's DXT blocks are kept.
            Dxt,
            /// `Bgr565` for an opaque image, `Bgra5551` for a cut-out, and otherwise `Bgra4444`.
            #[serde(rename = "16-bit")]
            SixteenBit,
            /// The format nearest to the source's.
            Source,
            $(#[doc = concat!("[`SurfaceFormat::", stringify!($name), "`].")] $name,)*
        }

        impl TextureFormat {
            /// The format, unless it depends on the image.
            pub fn fixed(self) -> Option<SurfaceFormat> {
                match self {
                    $(Self::$name => Some(SurfaceFormat::$name),)*
                    _ => None,
                }
            }
        }
    };
}

formats! {
    Color Dxt1 Dxt3 Dxt5 Bgr565 Bgra5551 Bgra4444 NormalizedByte2 NormalizedByte4 Rgba1010102 Rg32
    Rgba64 Alpha8 Single Vector2 Vector4 HalfSingle HalfVector2 HalfVector4 HdrBlendable
}

/// Reads a boolean, `"#rrggbb"`, `"#rrggbbaa"`, or a list of three or four numbers.
pub(crate) fn color_key<'de, D: Deserializer<'de>>(input: D) -> Result<Option<[u8; 4]>, D::Error> {
    let channels: Option<Vec<u8>> = match Value::deserialize(input)? {
        Value::Null | Value::Bool(false) => return Ok(None),
        Value::Bool(true) => return Ok(Some(MAGENTA)),
        Value::String(text) => text.strip_prefix('#').and_then(|hex| {
            let pairs = (0..hex.len()).step_by(2).map(|at| hex.get(at..at + 2));
            pairs.map(|pair| u8::from_str_radix(pair?, 16).ok()).collect()
        }),
        list => serde_json::from_value(list).ok(),
    };
    match channels.as_deref() {
        Some(&[red, green, blue]) => Ok(Some([red, green, blue, 255])),
        Some(&[red, green, blue, alpha]) => Ok(Some([red, green, blue, alpha])),
        _ => Err(D::Error::custom(
            "expected false, or a colour such as \"#ff00ff\" or [255, 0, 255]",
        )),
    }
}
