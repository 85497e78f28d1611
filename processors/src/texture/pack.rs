//! Stores a bitmap in a surface format.

use cna_formats::SurfaceFormat::{self, *};
use half::f16;
use rayon::prelude::*;

use super::bitmap::{Bitmap, PIXELS_PER_TASK, Texel};
use super::{TextureQuality, dxt};

pub(super) fn is_signed(format: SurfaceFormat) -> bool {
    matches!(format, NormalizedByte2 | NormalizedByte4)
}

pub(super) fn is_float(format: SurfaceFormat) -> bool {
    matches!(
        format,
        Single | Vector2 | Vector4 | HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable
    )
}

/// Whether eight unsigned bits a channel cannot hold the format's values.
pub(super) fn is_precise(format: SurfaceFormat) -> bool {
    is_float(format) || is_signed(format) || matches!(format, Rgba1010102 | Rg32 | Rgba64)
}

impl<T: Texel> Bitmap<T> {
    /// `format` is one of XNA's.
    pub fn pack(self, format: SurfaceFormat, quality: TextureQuality) -> Vec<u8> {
        let [width, height, _] = self.size;
        if format == Color {
            return T::into_rgba8(self.stored);
        }
        if format.is_compressed() {
            let rgba = T::into_rgba8(self.stored);
            let slices = rgba.as_chunks().0.chunks(width * height);
            let slices = slices.map(|slice| dxt::compress(format, quality, width, slice));
            return slices.reduce(|all, slice| [all, slice].concat()).unwrap_or_default();
        }
        let len = format.block().len;
        let mut bytes = vec![0; self.texels().len() * len];
        let runs = bytes
            .par_chunks_mut(PIXELS_PER_TASK * len)
            .zip(self.texels().par_chunks(PIXELS_PER_TASK));
        runs.for_each(|(bytes, texels)| {
            for (bytes, texel) in bytes.chunks_exact_mut(len).zip(texels) {
                let bits = pack_pixel(format, texel.to_floats().map(|channel| channel / T::FULL));
                bytes.copy_from_slice(&bits.to_le_bytes()[..len]);
            }
        });
        bytes
    }
}

/// The pixel's bits. Those beyond the format's size are to be dropped.
#[inline]
fn pack_pixel(format: SurfaceFormat, channels: [f32; 4]) -> u128 {
    let [red, green, blue, alpha] = channels;
    let unit = |value: f32, bits: u32| {
        u128::from((value.clamp(0.0, 1.0) * ((1u32 << bits) - 1) as f32 + 0.5) as u32)
    };
    let each = |bits: u32, store: &dyn Fn(f32) -> u128| {
        channels.into_iter().rev().fold(0, |all, value| all << bits | store(value))
    };
    match format {
        Bgr565 => unit(blue, 5) | unit(green, 6) << 5 | unit(red, 5) << 11,
        Bgra5551 => unit(blue, 5) | unit(green, 5) << 5 | unit(red, 5) << 10 | unit(alpha, 1) << 15,
        Bgra4444 => unit(blue, 4) | unit(green, 4) << 4 | unit(red, 4) << 8 | unit(alpha, 4) << 12,
        Rgba1010102 => {
            unit(red, 10) | unit(green, 10) << 10 | unit(blue, 10) << 20 | unit(alpha, 2) << 30
        }
        Alpha8 => unit(alpha, 8),
        Rg32 | Rgba64 => each(16, &|value| unit(value, 16)),
        // 0 to 1 stands for -1 to 1, as in a normal map.
        NormalizedByte2 | NormalizedByte4 => {
            each(8, &|value| ((value.clamp(0.0, 1.0) * 254.0 - 127.0).round() as i8 as u8).into())
        }
        Single | Vector2 | Vector4 => each(32, &|value| value.to_bits().into()),
        // Infinity would spread through a game's lighting.
        HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => {
            let most = f16::MAX.to_f32();
            each(16, &|value| f16::from_f32(value.clamp(-most, most)).to_bits().into())
        }
        _ => unreachable!("{format} is not chosen for textures that are encoded"),
    }
}
