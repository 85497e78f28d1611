//! Stores a bitmap in a surface format.

use cna_formats::SurfaceFormat::{self, *};
use cna_formats::pixels::encode_pixel;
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
    let channels = match format {
        // 0 to 1 stands for -1 to 1, as in a normal map.
        _ if is_signed(format) => channels.map(|value| value * 2.0 - 1.0),
        // Infinity would spread through a game's lighting.
        HalfSingle | HalfVector2 | HalfVector4 | HdrBlendable => {
            channels.map(|value| value.clamp(f16::MIN.to_f32(), f16::MAX.to_f32()))
        }
        _ => channels,
    };
    encode_pixel(format, channels)
}
