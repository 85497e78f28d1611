//! Texture instructions: which levels, faces and slices they read, and with what weights.

use cna_formats::effect::TextureShape;
use cna_render::{Filter, SamplerState};

use super::Texture;
use super::cube::Faces;
use super::filter::{Axis, Color, Texels, add_weighted};
use super::format::Texel;
use crate::math::log2;
use crate::shader::Detail;
use crate::simd::*;

pub const MAX_ANISOTROPY: u8 = 16;
/// What a sum of weighted bytes is multiplied by. It has 8 bits of fraction.
const BYTE_SCALE: f32 = 1.0 / 255.0 / 256.0;

/// One texture instruction, over a batch.
pub struct Read<'a> {
    pub texture: &'a Texture,
    pub state: &'a SamplerState,
    pub shape: TextureShape,
    pub detail: Detail,
    /// The coordinates, and then what [`Detail`] says.
    pub operands: &'a [Column<'a>; 9],
    pub results: &'a [Column<'a>; 4],
}

/// Where on a texture sixteen pixels lie.
struct Footprint<S: Simd> {
    /// From 0 to 1 across the texture or the face.
    at: [f32x16<S>; 3],
    face: i32x16<S>,
    /// The level of detail, before it is limited.
    level: f32x16<S>,
    /// How many samples are taken, and the line that they are spread along.
    taps: f32x16<S>,
    line: [f32x16<S>; 2],
}

impl Read<'_> {
    pub fn run(&self, simd: Level) {
        let state = self.state;
        let is_plain =
            self.shape == TextureShape::Flat && self.texture.format.texel == Texel::Bytes;
        match (is_plain, self.needs_level(), state.mag_filter) {
            (true, false, Filter::Point) => {
                vectorized!(simd, simd => self.one_level::<_, false>(simd))
            }
            (true, false, Filter::Linear) => {
                vectorized!(simd, simd => self.one_level::<_, true>(simd))
            }
            (true, true, _) => vectorized!(simd, simd => self.any::<_, true>(simd)),
            (false, ..) => vectorized!(simd, simd => self.any::<_, false>(simd)),
        }
    }

    /// The largest and the smallest level that may be read.
    #[inline(always)]
    fn levels(&self) -> (usize, usize) {
        let last = self.texture.layout.level_count - 1;
        let first = last.min(self.state.max_mip_level.into());
        (first, if self.state.mip_filter.is_some() { last } else { first })
    }

    #[inline(always)]
    fn needs_level(&self) -> bool {
        let ((first, last), state) = (self.levels(), self.state);
        first < last || state.min_filter != state.mag_filter || state.max_anisotropy > 1
    }

    /// The commonest read: of one level of a flat texture of bytes.
    #[inline(always)]
    fn one_level<S: Simd, const LINEAR: bool>(&self, simd: S) {
        let level = self.levels().0;
        let [width, height, _] = self.texture.size(level);
        let (width, height) = (splat_int(simd, width as i32), splat_int(simd, height as i32));
        let (words, start) = (&self.texture.words[..], self.texture.starts[level]);
        let ([across, down, _], linear) = (self.state.address, splat_int(simd, -i32::from(LINEAR)));
        let len = self.results[0].len();
        let (us, vs, results) = (
            &self.operands[0][..len],
            &self.operands[1][..len],
            four!(it => &self.results[it][..len]),
        );
        for vector in 0..len {
            let x = Axis::new(us[vector].get().floats(simd), width, Some(across), linear);
            let y = Axis::new(vs[vector].get().floats(simd), height, Some(down), linear);
            let texels = Texels { words, start: splat_int(simd, start), pitch: width, x, y };
            let color = if !LINEAR || texels.are_first() {
                let bytes = texels.first_bytes();
                four!(it => bytes[it] * (1.0 / 255.0))
            } else {
                let sum = texels.filter_bytes();
                four!(it => sum[it] * BYTE_SCALE)
            };
            four!(it => results[it][vector].set(color[it].into()));
        }
    }

    #[inline(always)]
    fn operand<S: Simd>(&self, simd: S, place: usize, vector: usize) -> f32x16<S> {
        self.operands[place][vector].get().floats(simd)
    }

    #[inline(always)]
    fn footprint<S: Simd>(&self, simd: S, shape: TextureShape, vector: usize) -> Footprint<S> {
        let (zero, axes) = (splat(simd, 0.0), if shape == TextureShape::Flat { 2 } else { 3 });
        let (mut at, mut changes) = ([zero; 3], [[zero; 3]; 2]);
        let has_changes = self.detail != Detail::Level && self.needs_level();
        for axis in 0..axes {
            at[axis] = self.operand(simd, axis, vector);
            if self.detail == Detail::Gradients {
                changes[0][axis] = self.operand(simd, axes + axis, vector);
                changes[1][axis] = self.operand(simd, 2 * axes + axis, vector);
            } else if has_changes {
                let corner = within_quads(at[axis], [0; 4]);
                changes[0][axis] = within_quads(at[axis], [1; 4]) - corner;
                changes[1][axis] = within_quads(at[axis], [2; 4]) - corner;
            }
        }
        let mut face = splat_int(simd, 0);
        if shape == TextureShape::Cube {
            let faces = Faces::of(at);
            let [across, down, out] = faces.components(at);
            let scale = splat(simd, 0.5) / out;
            let (u, v) = (across * scale, down * scale);
            for change in &mut changes {
                let [across, down, out] = faces.components(*change);
                *change =
                    [(across - u * (out + out)) * scale, (down - v * (out + out)) * scale, zero];
            }
            (at, face) = ([u + 0.5, v + 0.5, zero], faces.numbers());
        }
        let mut footprint =
            Footprint { at, face, level: zero, taps: splat(simd, 1.0), line: [zero; 2] };
        if has_changes {
            let mut squares = [zero; 2];
            for (square, change) in squares.iter_mut().zip(&changes) {
                for (&change, &side) in change[..axes].iter().zip(&self.texture.layout.size) {
                    let texels = change * side as f32;
                    *square = texels.mul_add(texels, *square);
                }
            }
            let mut longer = squares[0].max(squares[1]);
            if self.state.max_anisotropy > 1 && shape != TextureShape::Volume {
                // Taps less than a texel apart would add nothing.
                let ratio = (longer / squares[0].min(squares[1]).max(1.0)).sqrt();
                let ratio = ratio
                    .max_precise(1.0)
                    .min(f32::from(self.state.max_anisotropy.min(MAX_ANISOTROPY)));
                let is_across = squares[0].simd_ge(squares[1]);
                footprint.taps = (ratio - 0.01).ceil();
                footprint.line = [
                    is_across.select(changes[0][0], changes[1][0]),
                    is_across.select(changes[0][1], changes[1][1]),
                ];
                longer /= ratio * ratio;
            }
            footprint.level = log2(longer).mul_add(0.5, self.state.mip_map_level_of_detail_bias);
        }
        if matches!(self.detail, Detail::Biased | Detail::Level) {
            footprint.level += self.operand(simd, axes, vector);
        }
        footprint
    }

    /// Any read. `PLAIN` promises a flat texture of bytes.
    #[inline(always)]
    fn any<S: Simd, const PLAIN: bool>(&self, simd: S) {
        let (state, (first, last)) = (self.state, self.levels());
        let (shape, texel) = if PLAIN {
            (TextureShape::Flat, Texel::Bytes)
        } else {
            (self.shape, self.texture.format.texel)
        };
        let is_anisotropic = state.max_anisotropy > 1;
        let is_linear = |filter| -i32::from(filter == Filter::Linear || is_anisotropic);
        let (minified, magnified) = (is_linear(state.min_filter), is_linear(state.mag_filter));
        let blends_levels = state.mip_filter.is_some_and(|it| is_linear(it) != 0);
        for vector in 0..self.results[0].len() {
            let Footprint { at, face, level, taps, line } = self.footprint(simd, shape, vector);
            let level = level.max_precise(first as f32);
            let linear =
                level.simd_gt(0.0).select(splat_int(simd, minified), splat_int(simd, magnified));
            let fixed =
                int(level.min(last as f32).mul_add(256.0, if blends_levels { 0.5 } else { 127.9 }));
            let (level, fraction) = (fixed >> 8, fixed & if blends_levels { 255 } else { 0 });
            let level_count = if fraction.simd_eq(0).all_true() { 1 } else { 2 };
            let fraction = float(fraction) * (1.0 / 256.0);
            let mut sum = [splat(simd, 0.0); 4];
            for tap in 0..if is_anisotropic { taps.reduce_max() as u8 } else { 1 } {
                let (mut at, mut share) = (at, splat(simd, 1.0));
                if is_anisotropic {
                    share = taps.simd_gt(f32::from(tap)).select(share / taps, splat(simd, 0.0));
                    let along = share.mul_add(f32::from(tap) + 0.5, -0.5);
                    at = [line[0].mul_add(along, at[0]), line[1].mul_add(along, at[1]), at[2]];
                }
                for step in 0..level_count {
                    let weight = share * if step == 0 { -fraction + 1.0 } else { fraction };
                    let place = Place { at, face, level: (level + step).min(last as i32), linear };
                    self.add_level(&mut sum, weight, shape, texel, place);
                }
            }
            let color = match texel {
                Texel::Bytes => four!(it => sum[it] * BYTE_SCALE),
                Texel::Float => four!(it => if it == 0 { sum[0] } else { splat(simd, 1.0) }),
                Texel::Floats => sum,
            };
            four!(it => self.results[it][vector].set(color[it].into()));
        }
    }

    #[inline(always)]
    fn add_level<S: Simd>(
        &self,
        sum: &mut Color<S>,
        weight: f32x16<S>,
        shape: TextureShape,
        texel: Texel,
        place: Place<S>,
    ) {
        let (Place { at, face, level, linear }, simd) = (place, weight.simd);
        let (size, is_cube) = (self.texture.layout.size, shape == TextureShape::Cube);
        let [width, height, depth, _] =
            four!(it => (splat_int(simd, size[it % 3] as i32) >> level).max(1));
        let mode = |axis: usize| (!is_cube).then_some(self.state.address[axis]);
        let (x, y) =
            (Axis::new(at[0], width, mode(0), linear), Axis::new(at[1], height, mode(1), linear));
        let border = 2 * i32::from(is_cube);
        let (pitch, rows) = (width + border, height + border);
        let starts = i32x16::load_array_ref(simd, &self.texture.starts);
        let start = permute(starts, starts, level);
        let z = match shape {
            TextureShape::Volume => Axis::new(at[2], depth, mode(2), linear),
            _ => Axis { low: face, high: face, fraction: splat_int(simd, 0) },
        };
        let slice_count =
            if shape != TextureShape::Volume || z.fraction.simd_eq(0).all_true() { 1 } else { 2 };
        for step in 0..slice_count {
            let (mut start, mut weight) = (start, weight);
            if shape != TextureShape::Flat {
                let (slice, share) =
                    if step == 0 { (z.low, -z.fraction + 256) } else { (z.high, z.fraction) };
                start += slice * rows * pitch;
                weight *= float(share) * (1.0 / 256.0);
            }
            let color = Texels { words: &self.texture.words, start, pitch, x, y }.filter(texel);
            *sum = match texel {
                Texel::Bytes => four!(it => color[it].mul_add(weight, sum[it])),
                _ => add_weighted(*sum, color, weight),
            };
        }
    }
}

/// A place in one level.
#[derive(Clone, Copy)]
struct Place<S: Simd> {
    at: [f32x16<S>; 3],
    face: i32x16<S>,
    level: i32x16<S>,
    linear: i32x16<S>,
}
