//! Vectors in few bits, as textures and vertices hold them: XNA's `PackedVector` namespace.
//!
//! Each type is its packed value, so a slice of them goes to `set_data` or into a vertex as it is.
//! Packing clamps to the type's range, and rounds to the nearest step.
//!
//! ```
//! # use cna_math::{packed::*, vec3};
//! assert_eq!(Bgr565::from(vec3(1.0, 0.0, 2.0)), Bgr565(0xF81F));
//! assert_eq!(Bgr565(0x07E0).to_vector3(), vec3(0.0, 1.0, 0.0));
//! ```

use bytemuck::{Pod, Zeroable};
use cna_formats::SurfaceFormat;
use cna_formats::pixels::{decode_pixel, encode_pixel};

use crate::{Color, Vector2, Vector3, Vector4};

/// Up to four numbers in few bits.
pub trait PackedVector: Pod {
    /// Packs the channels that it has.
    fn from_vector4(channels: Vector4) -> Self;

    /// Its channels. One that it lacks is 0, or 1 for the fourth.
    fn to_vector4(self) -> Vector4;

    /// Its first three channels.
    fn to_vector3(self) -> Vector3 {
        self.to_vector4().truncate()
    }

    /// Its first two channels.
    fn to_vector2(self) -> Vector2 {
        self.to_vector3().truncate()
    }
}

impl PackedVector for Color {
    fn from_vector4(channels: Vector4) -> Self {
        channels.into()
    }

    fn to_vector4(self) -> Vector4 {
        self.into()
    }
}

/// Declares a type that converts from `$source`, which `$widen` gives four channels.
macro_rules! declare {
    ($(#[$meta:meta])* $name:ident($bits:ty) from $source:ty, $widen:expr) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub $bits);

        impl From<$source> for $name {
            #[inline]
            fn from(channels: $source) -> Self {
                Self::from_vector4($widen(channels))
            }
        }
    };
}

fn from_two(channels: Vector2) -> Vector4 {
    channels.extend(0.0).extend(1.0)
}

/// Declares types that are pixels of the surface formats of the same names.
macro_rules! pixels {
    ($($(#[$meta:meta])* $name:ident($bits:ty) from $source:ty, $widen:expr;)*) => {$(
        declare!($(#[$meta])* $name($bits) from $source, $widen);

        impl PackedVector for $name {
            #[inline]
            fn from_vector4(channels: Vector4) -> Self {
                Self(encode_pixel(SurfaceFormat::$name, channels.into()) as $bits)
            }

            #[inline]
            fn to_vector4(self) -> Vector4 {
                decode_pixel(SurfaceFormat::$name, bytemuck::bytes_of(&self)).into()
            }
        }
    )*};
}

pixels! {
    /// Only the fourth channel, from 0 to 1.
    Alpha8(u8) from f32, Vector4::splat;
    /// Three channels from 0 to 1, with red in the highest bits.
    Bgr565(u16) from Vector3, |it: Vector3| it.extend(1.0);
    /// Four channels from 0 to 1, of four bits each.
    Bgra4444(u16) from Vector4, Vector4::from;
    /// Three channels from 0 to 1, and one bit of alpha.
    Bgra5551(u16) from Vector4, Vector4::from;
    /// A float of 16 bits.
    HalfSingle(u16) from f32, Vector4::splat;
    /// Two floats of 16 bits.
    HalfVector2(u32) from Vector2, from_two;
    /// Four floats of 16 bits.
    HalfVector4(u64) from Vector4, Vector4::from;
    /// Two bytes from -1 to 1.
    NormalizedByte2(u16) from Vector2, from_two;
    /// Four bytes from -1 to 1.
    NormalizedByte4(u32) from Vector4, Vector4::from;
    /// Two channels from 0 to 1, of 16 bits each.
    Rg32(u32) from Vector2, from_two;
    /// Three channels from 0 to 1 of ten bits each, and two bits of alpha.
    Rgba1010102(u32) from Vector4, Vector4::from;
    /// Four channels from 0 to 1, of 16 bits each.
    Rgba64(u64) from Vector4, Vector4::from;
}

/// Declares types that only vertices have: whole numbers from `$least` up, of which `$one` is 1.
macro_rules! elements {
    ($(
        $(#[$meta:meta])* $name:ident($bits:ty) from $source:ty, $widen:expr,
        [$whole:ty; $len:literal], $least:literal, $one:literal;
    )*) => {$(
        declare!($(#[$meta])* $name($bits) from $source, $widen);

        impl PackedVector for $name {
            #[inline]
            fn from_vector4(channels: Vector4) -> Self {
                let pack = |axis| (channels[axis] * $one).clamp($least, f32::MAX).round_ties_even() as $whole;
                bytemuck::cast::<[$whole; $len], _>(std::array::from_fn(pack))
            }

            #[inline]
            fn to_vector4(self) -> Vector4 {
                let mut channels = Vector4::W;
                for (axis, whole) in bytemuck::cast::<_, [$whole; $len]>(self).into_iter().enumerate() {
                    channels[axis] = f32::from(whole).max($least) / $one;
                }
                channels
            }
        }
    )*};
}

elements! {
    /// Four whole numbers from 0 to 255.
    Byte4(u32) from Vector4, Vector4::from, [u8; 4], 0.0, 1.0;
    /// Two whole numbers from -32,768 to 32,767.
    Short2(u32) from Vector2, from_two, [i16; 2], -32768.0, 1.0;
    /// Four whole numbers from -32,768 to 32,767.
    Short4(u64) from Vector4, Vector4::from, [i16; 4], -32768.0, 1.0;
    /// Two channels from -1 to 1, of 16 bits each.
    NormalizedShort2(u32) from Vector2, from_two, [i16; 2], -32767.0, 32767.0;
    /// Four channels from -1 to 1, of 16 bits each.
    NormalizedShort4(u64) from Vector4, Vector4::from, [i16; 4], -32767.0, 32767.0;
}

impl Alpha8 {
    /// Its alpha.
    pub fn to_alpha(self) -> f32 {
        self.to_vector4().w
    }
}

impl HalfSingle {
    /// Its number.
    pub fn to_single(self) -> f32 {
        self.to_vector4().x
    }
}
