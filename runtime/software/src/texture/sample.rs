//! Texture instructions: which levels, faces and slices they read, and with what weights.
//!
//! Each stage of the work is a loop of its own over a few vectors. In one loop, the processor
//! would wait on a single long chain of results.

use cna_formats::effect::TextureShape;
use cna_render::{Filter, SamplerState};

use super::Texture;
use super::filter::{Axis, Color, Texels, pair};
use super::footprint::Footprint;
use super::format::Texel;
use crate::shader::Detail;
use crate::simd::*;

pub const MAX_ANISOTROPY: u8 = 16;
/// What a sum of weighted bytes is multiplied by. It has 8 bits of fraction.
const BYTE_SCALE: f32 = 1.0 / 255.0 / 256.0;
/// How many vectors go through the stages together.
const GROUP: usize = 8;

/// What the stages hand on, for each vector of a group.
#[derive(Default)]
pub struct Scratch {
    footprints: [Footprint; GROUP],
    texels: [Texels; GROUP],
    weights: [Lanes; GROUP],
    words: [[Lanes; 4]; GROUP],
    sums: [[Lanes; 4]; GROUP],
}

/// One texture instruction, over a batch.
pub struct Read<'a> {
    pub texture: &'a Texture,
    pub state: &'a SamplerState,
    pub shape: TextureShape,
    pub detail: Detail,
    /// What is added to the level, however that is chosen.
    pub bias: f32,
    /// The coordinates, and then what [`Detail`] says.
    pub operands: &'a [Column<'a>; 9],
    /// They may share columns with the operands.
    pub results: &'a [Column<'a>; 4],
}

/// One of the sets of four texels that make a result.
#[derive(Clone, Copy)]
struct Round {
    tap: u8,
    /// 0 for the larger level or the nearer slice, and 1 for the other.
    level: i32,
    slice: i32,
}

impl Read<'_> {
    pub fn run(&self, simd: Level, scratch: &mut Scratch) {
        let ((first, last), state) = (self.levels(), self.state);
        let is_flat = self.shape == TextureShape::Flat;
        let is_plain = is_flat && self.texture.format.texel == Texel::Bytes;
        match (
            is_plain && first == last && state.max_anisotropy <= 1,
            state.min_filter,
            state.mag_filter,
        ) {
            (true, Filter::Point, Filter::Point) => {
                vectorized!(simd, simd => self.one_level::<_, false>(simd, scratch))
            }
            (true, Filter::Linear, Filter::Linear) => {
                vectorized!(simd, simd => self.one_level::<_, true>(simd, scratch))
            }
            _ => self.any(simd, scratch),
        }
    }

    /// The largest and the smallest level that may be read.
    #[inline(always)]
    pub(super) fn levels(&self) -> (usize, usize) {
        let last = self.texture.layout.level_count - 1;
        let first = last.min(self.state.max_mip_level.into());
        (first, if self.state.mip_filter.is_some() { last } else { first })
    }

    #[inline(always)]
    pub(super) fn is_anisotropic(&self) -> bool {
        self.state.max_anisotropy > 1
            && self.shape != TextureShape::Volume
            && self.detail != Detail::Level
    }

    #[inline(always)]
    pub(super) fn operand<S: Simd>(&self, simd: S, place: usize, vector: usize) -> f32x16<S> {
        self.operands[place][vector].get().floats(simd)
    }

    /// The commonest read: of one level of a flat texture of bytes.
    #[inline(always)]
    fn one_level<S: Simd, const LINEAR: bool>(&self, simd: S, scratch: &mut Scratch) {
        let level = self.levels().0;
        let [width, height, _] = self.texture.size(level);
        let (width, height) = (splat_int(simd, width as i32), splat_int(simd, height as i32));
        let ([across, down, _], linear) = (self.state.address, splat_int(simd, -i32::from(LINEAR)));
        let (words, len) = (&self.texture.words[..], self.results[0].len());
        for texels in &mut scratch.texels[..len.min(GROUP)] {
            (texels.start, texels.pitch) =
                (splat_int(simd, self.texture.starts[level]).into(), width.into());
        }
        for first in (0..len).step_by(GROUP) {
            let (len, mut fractions) = (GROUP.min(len - first), splat_int(simd, 0));
            let (us, vs) = (&self.operands[0][first..][..len], &self.operands[1][first..][..len]);
            let (results, texels) =
                (four!(it => &self.results[it][first..][..len]), &mut scratch.texels[..len]);
            for (vector, texels) in texels.iter_mut().enumerate() {
                let x = Axis::new(us[vector].get().floats(simd), width, Some(across), linear);
                let y = Axis::new(vs[vector].get().floats(simd), height, Some(down), linear);
                texels.first = pair(x.low, y.low).into();
                if LINEAR {
                    (texels.last, texels.fractions) =
                        (pair(x.high, y.high).into(), pair(x.fraction, y.fraction).into());
                    fractions |= texels.fractions.ints(simd);
                }
            }
            if !LINEAR || fractions.simd_eq(0).all_true() {
                for (vector, texels) in texels.iter().enumerate() {
                    let bytes = unpack_bytes(texels.first_words(simd, words));
                    four!(it => results[it][vector].set((bytes[it] * (1.0 / 255.0)).into()));
                }
                continue;
            }
            for (texels, found) in texels.iter().zip(&mut scratch.words) {
                texels.all_words(simd, words, found);
            }
            for (vector, (texels, found)) in texels.iter().zip(&scratch.words).enumerate() {
                let sum = texels.mix_bytes(simd, found);
                four!(it => results[it][vector].set((sum[it] * BYTE_SCALE).into()));
            }
        }
    }

    fn any(&self, simd: Level, scratch: &mut Scratch) {
        let (is_flat, slices) =
            (self.shape == TextureShape::Flat, 1 + i32::from(self.shape == TextureShape::Volume));
        for first in (0..self.results[0].len()).step_by(GROUP) {
            let len = GROUP.min(self.results[0].len() - first);
            let footprints = &mut scratch.footprints[..len];
            let (taps, levels) = match is_flat {
                true => {
                    vectorized!(simd, simd => self.measure_all(simd, TextureShape::Flat, first, footprints))
                }
                false => {
                    vectorized!(simd, simd => self.measure_all(simd, self.shape, first, footprints))
                }
            };
            let count = i32::from(taps) * levels * slices;
            for at in 0..count {
                let round = Round {
                    tap: (at >> (levels + slices - 2)) as u8,
                    level: at >> (slices - 1) & (levels - 1),
                    slice: at & (slices - 1),
                };
                let is_between = match is_flat {
                    true => {
                        vectorized!(simd, simd => self.locate(simd, TextureShape::Flat, round, len, scratch))
                    }
                    false => {
                        vectorized!(simd, simd => self.locate(simd, self.shape, round, len, scratch))
                    }
                };
                let output = (at + 1 == count).then_some(first);
                vectorized!(simd, simd => self.add(simd, is_between, at == 0, output, len, scratch));
            }
        }
    }

    /// Finds the footprints, and gives how many taps and levels any of them needs.
    #[inline(always)]
    fn measure_all<S: Simd>(
        &self,
        simd: S,
        shape: TextureShape,
        first: usize,
        footprints: &mut [Footprint],
    ) -> (u8, i32) {
        let (mut taps, mut levels) = (splat(simd, 1.0), splat_int(simd, 0));
        for (vector, footprint) in footprints.iter_mut().enumerate() {
            self.measure(simd, shape, first + vector, footprint);
            levels |= footprint.level.ints(simd);
            taps = taps.max(footprint.taps.floats(simd));
        }
        let taps = if self.is_anisotropic() { taps.reduce_max() as u8 } else { 1 };
        (taps, 1 + i32::from((levels & 255).simd_ne(0).any_true()))
    }

    /// Finds a round's texels and weights. Tells whether any place is between texels.
    #[inline(always)]
    fn locate<S: Simd>(
        &self,
        simd: S,
        shape: TextureShape,
        round: Round,
        len: usize,
        scratch: &mut Scratch,
    ) -> bool {
        let (size, is_cube, last) =
            (self.texture.layout.size, shape == TextureShape::Cube, self.levels().1 as i32);
        let (modes, is_anisotropic) =
            (self.state.address.map(|it| (!is_cube).then_some(it)), self.is_anisotropic());
        let (starts, mut fractions) =
            (i32x16::load_array_ref(simd, &self.texture.starts), splat_int(simd, 0));

        for (vector, footprint) in scratch.footprints[..len].iter().enumerate() {
            let (level, linear) = (footprint.level.ints(simd), footprint.linear.ints(simd));
            let (mut u, mut v) = (footprint.at[0].floats(simd), footprint.at[1].floats(simd));
            let mut weight = share(level & 255, round.level);
            if is_anisotropic {
                let (taps, tap) = (footprint.taps.floats(simd), f32::from(round.tap));
                let each = taps.simd_gt(tap).select(splat(simd, 1.0) / taps, splat(simd, 0.0));
                let along = each.mul_add(tap + 0.5, -0.5);
                (u, v) = (
                    along.mul_add(footprint.line[0].floats(simd), u),
                    along.mul_add(footprint.line[1].floats(simd), v),
                );
                weight *= each;
            }
            let level = ((level >> 8) + round.level).min(last);
            let [width, height, depth, _] =
                four!(it => (splat_int(simd, size[it % 3] as i32) >> level).max(1));
            let (x, y) =
                (Axis::new(u, width, modes[0], linear), Axis::new(v, height, modes[1], linear));
            let (mut start, mut pitch) = (permute(starts, starts, level), width);
            if is_cube {
                pitch += 2;
                start += footprint.at[2].ints(simd) * pitch * pitch;
            } else if shape == TextureShape::Volume {
                let z = Axis::new(footprint.at[2].floats(simd), depth, modes[2], linear);
                start += if round.slice == 0 { z.low } else { z.high } * width * height;
                weight *= share(z.fraction, round.slice);
            }
            fractions |= x.fraction | y.fraction;
            scratch.weights[vector] = weight.into();
            scratch.texels[vector] = Texels {
                start: start.into(),
                pitch: pitch.into(),
                first: pair(x.low, y.low).into(),
                last: pair(x.high, y.high).into(),
                fractions: pair(x.fraction, y.fraction).into(),
            };
        }
        fractions.simd_ne(0).any_true()
    }

    /// Adds a round's texels to the sums. The last round has the place of its `output`.
    #[inline(always)]
    fn add<S: Simd>(
        &self,
        simd: S,
        is_between: bool,
        is_first: bool,
        output: Option<usize>,
        len: usize,
        scratch: &mut Scratch,
    ) {
        let (words, texel, texels) =
            (&self.texture.words[..], self.texture.format.texel, &scratch.texels[..len]);
        if texel == Texel::Bytes {
            for (texels, found) in texels.iter().zip(&mut scratch.words) {
                if is_between {
                    texels.all_words(simd, words, found);
                } else {
                    found[0] = texels.first_words(simd, words).into();
                }
            }
        }
        let results = four!(it => &self.results[it][output.unwrap_or(0)..][..len]);
        for (vector, texels) in texels.iter().enumerate() {
            let (weight, sum) = (scratch.weights[vector].floats(simd), &mut scratch.sums[vector]);
            let earlier: Color<S> =
                if is_first { [splat(simd, 0.0); 4] } else { four!(it => sum[it].floats(simd)) };
            let (total, scale) = if texel == Texel::Bytes {
                let color = texels.mix_bytes(simd, &scratch.words[vector]);
                (four!(it => color[it].mul_add(weight, earlier[it])), BYTE_SCALE)
            } else {
                let total = texels.add_floats(words, texel, is_between, weight, earlier);
                (
                    four!(it => if it == 0 || texel == Texel::Floats { total[it] } else { splat(simd, 1.0) }),
                    1.0,
                )
            };
            match output {
                Some(_) => four!(it => results[it][vector].set((total[it] * scale).into())),
                None => four!(it => sum[it] = total[it].into()),
            };
        }
    }
}

/// The weight of one side of a mixture, 0 or 1, where the second has `fraction` out of 256.
#[inline(always)]
fn share<S: Simd>(fraction: i32x16<S>, side: i32) -> f32x16<S> {
    let (slope, offset) = if side == 0 { (-1.0 / 256.0, 1.0) } else { (1.0 / 256.0, 0.0) };
    float(fraction).mul_add(slope, offset)
}
