//! Blends a shader's colours into a render target.

use cna_render::{Blend, BlendEquation, BlendFunction, BlendState};

use super::Fragment;
use crate::math::{round_to_half, round_to_srgb};
use crate::simd::*;
use crate::texture::format::{Format, Precision, Texel};

type Color<S> = [f32x16<S>; 4];

pub struct Merger<'a> {
    blend: &'a BlendState,
    format: Format,
    /// A bit for each channel that changes.
    channels: u8,
    samples: usize,
}

/// A factor as a number plus a multiple of the source's alpha, if it is one.
fn in_source_alpha(factor: Blend) -> Option<[f32; 2]> {
    match factor {
        Blend::Zero => Some([0.0, 0.0]),
        Blend::One => Some([1.0, 0.0]),
        Blend::SourceAlpha => Some([0.0, 1.0]),
        Blend::InverseSourceAlpha => Some([1.0, -1.0]),
        _ => None,
    }
}

impl<'a> Merger<'a> {
    #[inline]
    pub fn new(blend: &'a BlendState, target: usize, format: Format, samples: usize) -> Self {
        Self {
            blend,
            format,
            channels: blend.color_write_channels[target].0 & format.channels,
            samples,
        }
    }

    #[inline(never)]
    pub fn run(&self, level: Level, batch: &[Fragment], colors: &[Column; 4], tile: &mut [Lanes]) {
        let BlendEquation { source, destination, function } = self.blend.color;
        let is_usual = self.channels == 15
            && matches!(self.format.precision, Some(Precision::Unit([(_, 8), ..])))
            && self.blend.color == self.blend.alpha
            && function == BlendFunction::Add;
        match (in_source_alpha(source), in_source_alpha(destination)) {
            _ if is_usual && !self.blend.blends() => {
                vectorized!(level, simd => self.bytes::<_, false>(simd, batch, colors, tile, [[0.0; 2]; 2]));
            }
            (Some(source), Some(destination)) if is_usual => {
                vectorized!(level, simd => self.bytes::<_, true>(simd, batch, colors, tile, [source, destination]));
            }
            _ => vectorized!(level, simd => self.any(simd, batch, colors, tile)),
        }
    }

    /// The commonest case: four bytes, with factors that are [`in_source_alpha`].
    #[inline(always)]
    fn bytes<S: Simd, const BLENDS: bool>(
        &self,
        simd: S,
        batch: &[Fragment],
        colors: &[Column; 4],
        tile: &mut [Lanes],
        [source_factor, kept_factor]: [[f32; 2]; 2],
    ) {
        let (colors, samples) = (four!(it => &colors[it][..batch.len()]), self.samples);
        for (vector, fragment) in batch.iter().enumerate() {
            let source = four!(it => saturate(colors[it][vector].get().floats(simd)));
            let added = source[3].mul_add(255.0 * source_factor[1], 255.0 * source_factor[0]);
            let kept = source[3].mul_add(kept_factor[1], kept_factor[0]);
            let mut coverage = fragment.coverage;
            for stored in &mut tile[usize::from(fragment.block) * samples..][..samples] {
                let old = stored.ints(simd);
                let new = if BLENDS {
                    let old = unpack_bytes(old);
                    pack_bytes(
                        four!(it => old[it].mul_add(kept, source[it] * added).min(255.0)),
                        1.0,
                    )
                } else {
                    pack_bytes(source, 255.0)
                };
                *stored = mask(simd, coverage).select(new, old).into();
                coverage >>= 16;
            }
        }
    }

    #[inline(always)]
    fn any<S: Simd>(&self, simd: S, batch: &[Fragment], colors: &[Column; 4], tile: &mut [Lanes]) {
        let (texel, blends, one) = (self.format.texel, self.blend.blends(), splat(simd, 1.0));
        let precision = self.format.precision.unwrap_or(Precision::Single);
        for (vector, fragment) in batch.iter().enumerate() {
            let mut source = four!(it => colors[it][vector].get().floats(simd));
            if matches!(precision, Precision::Unit(_) | Precision::Srgb) {
                source = four!(it => saturate(source[it]));
            }
            for sample in 0..self.samples {
                let at = (usize::from(fragment.block) * self.samples + sample) * texel.words();
                let stored = &mut tile[at..][..texel.words()];
                let old = match texel {
                    Texel::Bytes => {
                        let bytes = unpack_bytes(stored[0].ints(simd));
                        four!(it => bytes[it] * (1.0 / 255.0))
                    }
                    Texel::Float => [stored[0].floats(simd), one, one, one],
                    Texel::Floats => four!(it => stored[it].floats(simd)),
                };
                let (covered, mut new) = (mask(simd, fragment.coverage >> (16 * sample)), old);
                let mut channels = self.channels;
                while channels != 0 {
                    let channel = channels.trailing_zeros() as usize & 3;
                    channels &= channels - 1;
                    let value =
                        if blends { self.combine(channel, &source, &old) } else { source[channel] };
                    new[channel] = covered.select(round(value, precision, channel), old[channel]);
                }
                match texel {
                    Texel::Bytes => stored[0] = pack_bytes(new, 255.0).into(),
                    Texel::Float => stored[0] = new[0].into(),
                    Texel::Floats => _ = four!(it => stored[it] = new[it].into()),
                }
            }
        }
    }

    #[inline(always)]
    fn combine<S: Simd>(&self, channel: usize, source: &Color<S>, old: &Color<S>) -> f32x16<S> {
        let equation = if channel == 3 { self.blend.alpha } else { self.blend.color };
        let added = self.weigh(source[channel], equation.source, channel, source, old);
        let kept = self.weigh(old[channel], equation.destination, channel, source, old);
        match equation.function {
            BlendFunction::Add => added + kept,
            BlendFunction::Subtract => added - kept,
            BlendFunction::ReverseSubtract => kept - added,
            BlendFunction::Min => source[channel].min(old[channel]),
            BlendFunction::Max => source[channel].max(old[channel]),
        }
    }

    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        value: f32x16<S>,
        factor: Blend,
        channel: usize,
        source: &Color<S>,
        old: &Color<S>,
    ) -> f32x16<S> {
        let (one, constant) =
            (splat(value.simd, 1.0), f32::from(self.blend.blend_factor[channel]) / 255.0);
        match factor {
            Blend::One => value,
            Blend::Zero => splat(value.simd, 0.0),
            Blend::SourceColor => value * source[channel],
            Blend::InverseSourceColor => value * (one - source[channel]),
            Blend::SourceAlpha => value * source[3],
            Blend::InverseSourceAlpha => value * (one - source[3]),
            Blend::DestinationColor => value * old[channel],
            Blend::InverseDestinationColor => value * (one - old[channel]),
            Blend::DestinationAlpha => value * old[3],
            Blend::InverseDestinationAlpha => value * (one - old[3]),
            Blend::BlendFactor => value * constant,
            Blend::InverseBlendFactor => value * (1.0 - constant),
            Blend::SourceAlphaSaturation if channel == 3 => value,
            Blend::SourceAlphaSaturation => value * source[3].min(one - old[3]),
        }
    }
}

/// The nearest value that a channel holds.
#[inline(always)]
fn round<S: Simd>(value: f32x16<S>, precision: Precision, channel: usize) -> f32x16<S> {
    let steps = match precision {
        Precision::Single => return value,
        Precision::Half => return round_to_half(value),
        Precision::Srgb if channel < 3 => return round_to_srgb(saturate(value)),
        Precision::Srgb => 255.0,
        Precision::Unit(fields) => ((1 << fields[channel].1) - 1) as f32,
    };
    (saturate(value) * steps).round_ties_even() / steps
}
