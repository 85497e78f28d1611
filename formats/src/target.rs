//! The runtimes that content is built for, and what each can load.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Platform, SurfaceFormat};

/// A word that is not among a setting's choices.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{found}` is not one of {}", expected.join(", "))]
pub struct UnknownChoice {
    /// What was given.
    pub found: String,
    /// The choices.
    pub expected: &'static [&'static str],
}

macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $member:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $member,)*
        }

        impl $name {
            /// Every choice.
            pub const ALL: &'static [Self] = &[$(Self::$member,)*];
            /// Every choice, as the command line spells it.
            pub const NAMES: &'static [&'static str] = &[$($word,)*];

            /// This choice, as the command line spells it.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }

        impl FromStr for $name {
            type Err = UnknownChoice;

            fn from_str(text: &str) -> Result<Self, UnknownChoice> {
                let found = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(text));
                found.copied().ok_or_else(|| UnknownChoice { found: text.into(), expected: Self::NAMES })
            }
        }
    };
}

choice! {
    /// The runtime that will load the content.
    Target {
        /// FNA, and the `cna` runtime.
        #[default]
        Fna = "fna",
        /// Microsoft's XNA 4.0 on Windows.
        Xna = "xna",
        /// MonoGame's DesktopGL platform.
        MonoGame = "monogame",
    }
}

choice! {
    /// XNA's two levels of graphics hardware.
    Profile {
        /// Shader model 2 hardware, and Windows Phone.
        Reach = "reach",
        /// Direct3D 10 class hardware, and the Xbox 360.
        #[default]
        HiDef = "hidef",
    }
}

choice! {
    /// How an XNB file's payload is stored.
    Compression {
        /// As it is.
        #[default]
        None = "none",
        /// XNA's codec, which every target loads.
        Lzx = "lzx",
        /// MonoGame's codec, which only MonoGame loads.
        Lz4 = "lz4",
    }
}

impl Target {
    /// The platform that files built for this target name in their header.
    pub fn platform(self) -> Platform {
        match self {
            Self::Fna | Self::Xna => Platform::Windows,
            Self::MonoGame => Platform::DesktopGl,
        }
    }

    /// The runtime's name, for messages.
    pub fn title(self) -> &'static str {
        match self {
            Self::Fna => "FNA",
            Self::Xna => "XNA",
            Self::MonoGame => "MonoGame",
        }
    }

    /// Whether the runtime can decompress such a payload.
    pub fn loads_compression(self, compression: Compression) -> bool {
        compression != Compression::Lz4 || self == Self::MonoGame
    }

    /// Whether the runtime refuses content that exceeds its [`Profile`].
    pub fn enforces_profile(self) -> bool {
        self == Self::Xna
    }
}

/// The shape of a texture, which its limits depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextureShape {
    /// A `Texture2D`.
    Flat,
    /// A `TextureCube`.
    Cube,
    /// A `Texture3D`.
    Volume,
}

/// A rule of a [`Profile`] that a texture breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ProfileViolation {
    /// Reach has no `Texture3D`.
    #[error("volume textures need the hidef profile")]
    Volume,
    /// A side is too long.
    #[error("a side of {side} pixels is over the profile's limit of {limit}")]
    TooLarge {
        /// The longest side.
        side: u32,
        /// The longest allowed.
        limit: u32,
    },
    /// One side is over 2048 times the other.
    #[error("one side is over 2048 times the other")]
    AspectRatio,
    /// The format is not offered for this shape.
    #[error("the profile does not offer the format {0} for this kind of texture")]
    Format(SurfaceFormat),
    /// Reach needs powers of two for the named feature.
    #[error("the reach profile needs sides that are powers of two for {0}")]
    NotPowerOfTwo(&'static str),
    /// Level 0 of a DXT texture ends inside a block.
    #[error("the sides of a DXT texture must be multiples of 4")]
    PartialBlocks,
}

impl Profile {
    /// The longest side of a `Texture2D`.
    pub fn max_texture_side(self) -> u32 {
        self.max_side(TextureShape::Flat)
    }

    /// The longest side of a texture; 0 where the profile lacks the shape.
    pub fn max_side(self, shape: TextureShape) -> u32 {
        match (self, shape) {
            (Self::Reach, TextureShape::Flat) => 2048,
            (Self::Reach, TextureShape::Cube) => 512,
            (Self::Reach, TextureShape::Volume) => 0,
            (Self::HiDef, TextureShape::Flat | TextureShape::Cube) => 4096,
            (Self::HiDef, TextureShape::Volume) => 256,
        }
    }

    /// The most primitives that one draw call may have.
    pub fn max_primitives(self) -> u32 {
        match self {
            Self::Reach => 65_535,
            Self::HiDef => 1_048_575,
        }
    }

    /// Checks a texture of `[width, height, depth]` pixels against XNA's rules for this profile.
    pub fn check_texture(
        self,
        shape: TextureShape,
        format: SurfaceFormat,
        size: [u32; 3],
        has_mipmaps: bool,
    ) -> Result<(), ProfileViolation> {
        use SurfaceFormat::{NormalizedByte2, NormalizedByte4};
        let [width, height, depth] = size;
        let (side, limit) = (width.max(height).max(depth), self.max_side(shape));
        if limit == 0 {
            return Err(ProfileViolation::Volume);
        }
        if side > limit {
            return Err(ProfileViolation::TooLarge { side, limit });
        }
        if width.max(height) > 2048 * width.min(height).max(1) {
            return Err(ProfileViolation::AspectRatio);
        }
        let is_signed = matches!(format, NormalizedByte2 | NormalizedByte4);
        let is_offered = format.is_xna()
            && (self == Self::HiDef || format as i32 <= NormalizedByte4 as i32)
            && (shape == TextureShape::Flat || !is_signed)
            && (shape != TextureShape::Volume || !format.is_compressed());
        if !is_offered {
            return Err(ProfileViolation::Format(format));
        }
        if self == Self::Reach && !(width.is_power_of_two() && height.is_power_of_two()) {
            let features = [
                (shape == TextureShape::Cube, "cube maps"),
                (has_mipmaps, "mipmaps"),
                (format.is_compressed(), "DXT compression"),
            ];
            if let Some((_, feature)) = features.into_iter().find(|(used, _)| *used) {
                return Err(ProfileViolation::NotPowerOfTwo(feature));
            }
        }
        if format.is_compressed() && (width % 4 != 0 || height % 4 != 0) {
            return Err(ProfileViolation::PartialBlocks);
        }
        Ok(())
    }
}
