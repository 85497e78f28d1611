//! Where on a texture a pixel lies, and how much of it the pixel covers.

use cna_formats::effect::TextureShape;
use cna_render::Filter;

use super::cube::Faces;
use super::sample::{MAX_ANISOTROPY, Read};
use crate::math::rough_log2;
use crate::shader::Detail;
use crate::simd::*;

#[derive(Clone, Copy, Default)]
pub struct Footprint {
    /// From 0 to 1 across the texture or the face. For a cube the third is the face's number.
    pub at: [Lanes; 3],
    /// The level, in 256ths.
    pub level: Lanes,
    /// All bits where the filter is linear.
    pub linear: Lanes,
    /// With anisotropy, how many samples are taken, and the line that they are spread along.
    pub taps: Lanes,
    pub line: [Lanes; 2],
}

impl Read<'_> {
    /// `shape` is that of the instruction, and may be a constant.
    #[inline(always)]
    pub(super) fn measure<S: Simd>(
        &self,
        simd: S,
        shape: TextureShape,
        vector: usize,
        footprint: &mut Footprint,
    ) {
        let (state, zero, axes) =
            (self.state, splat(simd, 0.0), if shape == TextureShape::Flat { 2 } else { 3 });
        let (mut at, mut changes) = ([zero; 3], [[zero; 3]; 2]);
        for axis in 0..axes {
            at[axis] = self.operand(simd, axis, vector);
            if self.detail == Detail::Gradients {
                changes[0][axis] = self.operand(simd, axes + axis, vector);
                changes[1][axis] = self.operand(simd, 2 * axes + axis, vector);
            } else {
                let corner = within_quads(at[axis], [0; 4]);
                changes[0][axis] = within_quads(at[axis], [1; 4]) - corner;
                changes[1][axis] = within_quads(at[axis], [2; 4]) - corner;
            }
        }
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
            at = [u + 0.5, v + 0.5, faces.numbers().bitcast()];
        }
        for (to, &at) in footprint.at.iter_mut().zip(&at[..axes]) {
            *to = at.into();
        }
        let mut squares = [zero; 2];
        for (square, change) in squares.iter_mut().zip(&changes) {
            for (&change, &side) in change[..axes].iter().zip(&self.texture.layout.size) {
                let texels = change * side as f32;
                *square = texels.mul_add(texels, *square);
            }
        }
        let mut longer = squares[0].max(squares[1]);
        if self.is_anisotropic() {
            // Taps less than a texel apart would add nothing.
            let ratio = (longer / squares[0].min(squares[1]).max(1.0)).sqrt();
            let ratio =
                ratio.max_precise(1.0).min(f32::from(state.max_anisotropy.min(MAX_ANISOTROPY)));
            let is_across = squares[0].simd_ge(squares[1]);
            footprint.taps = (ratio - 0.01).ceil().into();
            footprint.line = [
                is_across.select(changes[0][0], changes[1][0]).into(),
                is_across.select(changes[0][1], changes[1][1]).into(),
            ];
            longer /= ratio * ratio;
        }
        let level = rough_log2(longer).mul_add(0.5, self.bias);
        let level = match self.detail {
            Detail::Implicit | Detail::Gradients => level,
            Detail::Biased => level + self.operand(simd, axes, vector),
            Detail::Level => self.operand(simd, axes, vector) + self.bias,
        };
        let is_linear = |filter| -i32::from(filter == Filter::Linear || state.max_anisotropy > 1);
        let (first, last) = self.levels();
        let level = level.max_precise(first as f32);
        let (minified, magnified) = (
            splat_int(simd, is_linear(state.min_filter)),
            splat_int(simd, is_linear(state.mag_filter)),
        );
        footprint.linear = level.simd_gt(0.0).select(minified, magnified).into();
        let (rounding, kept) = if state.mip_filter.is_some_and(|it| is_linear(it) != 0) {
            (0.5, !0)
        } else {
            (127.9, !255)
        };
        footprint.level = (int(level.min(last as f32).mul_add(256.0, rounding)) & kept).into();
    }
}
