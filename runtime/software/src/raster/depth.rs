//! The depth and stencil tests.

use cna_render::{CompareFunction, DepthStencilState, StencilOperation};

use super::{Fragment, MAX_SHAPES, Pass, Shape, Tile};
use crate::simd::*;

#[inline(always)]
fn compare<S: Simd>(function: CompareFunction, new: f32x16<S>, stored: f32x16<S>) -> mask32x16<S> {
    match function {
        CompareFunction::Always => mask32x16::splat(new.simd, true),
        CompareFunction::Never => mask32x16::splat(new.simd, false),
        CompareFunction::Less => new.simd_lt(stored),
        CompareFunction::LessEqual => new.simd_le(stored),
        CompareFunction::Equal => new.simd_eq(stored),
        CompareFunction::GreaterEqual => new.simd_ge(stored),
        CompareFunction::Greater => new.simd_gt(stored),
        CompareFunction::NotEqual => !new.simd_eq(stored),
    }
}

#[inline(always)]
fn operate<S: Simd>(operation: StencilOperation, stored: i32x16<S>, reference: u8) -> i32x16<S> {
    match operation {
        StencilOperation::Keep => stored,
        StencilOperation::Zero => splat_int(stored.simd, 0),
        StencilOperation::Replace => splat_int(stored.simd, reference.into()),
        StencilOperation::Increment => stored + 1,
        StencilOperation::Decrement => stored - 1,
        StencilOperation::IncrementSaturation => (stored + 1).min(255),
        StencilOperation::DecrementSaturation => (stored - 1).max(0),
        StencilOperation::Invert => !stored,
    }
}

/// Tests and changes the stencil values of the covered lanes, and gives those that pass.
#[inline(always)]
fn stencil<S: Simd>(
    simd: S,
    state: &DepthStencilState,
    clockwise: bool,
    values: &mut Lanes,
    covered: mask32x16<S>,
    is_nearer: mask32x16<S>,
) -> mask32x16<S> {
    let (face, stored, reference) =
        (state.stencil_for(clockwise), values.ints(simd), state.reference_stencil);
    let compared = splat(simd, (reference & state.stencil_mask).into());
    let passes = compare(face.function, compared, float(stored & i32::from(state.stencil_mask)));
    let passed = is_nearer.select(
        operate(face.pass, stored, reference),
        operate(face.depth_buffer_fail, stored, reference),
    );
    let changes = (passes.select(passed, operate(face.fail, stored, reference)) ^ stored)
        & i32::from(state.stencil_write_mask);
    *values = covered.select(stored ^ changes, stored).into();
    passes
}

impl Pass<'_> {
    /// Takes the samples that fail from each fragment. `depths` replaces those of the primitives.
    /// Unless it `writes`, there is no stencil test.
    #[inline(never)]
    pub(super) fn test(
        &self,
        fragments: &mut [Fragment],
        shapes: &[Shape; MAX_SHAPES],
        depths: Option<Column>,
        writes: bool,
        tile: &mut Tile,
    ) {
        let state = &self.state.depth_stencil;
        let is_usual = self.scene.grid.samples == 1
            && depths.is_none()
            && !state.stencil_enable
            && state.depth_buffer_function == CompareFunction::LessEqual;
        if is_usual {
            vectorized!(self.scene.level, simd => self.test_with::<_, true>(simd, fragments, shapes, None, writes, tile));
        } else {
            vectorized!(self.scene.level, simd => self.test_with::<_, false>(simd, fragments, shapes, depths, writes, tile));
        }
    }

    #[inline(always)]
    fn test_with<S: Simd, const USUAL: bool>(
        &self,
        simd: S,
        fragments: &mut [Fragment],
        shapes: &[Shape; MAX_SHAPES],
        depths: Option<Column>,
        writes: bool,
        tile: &mut Tile,
    ) {
        let (state, [near, far], offsets) =
            (self.state.depth_stencil, self.state.depth_range, self.sample_offsets());
        let (samples, function) = match USUAL {
            true => (1, CompareFunction::LessEqual),
            false => (self.scene.grid.samples, state.depth_buffer_function),
        };
        let (has_depth, writes_depth) =
            (USUAL || state.depth_buffer_enable, writes && state.depth_buffer_write_enable);
        let (stored_depths, stencils) = (&mut *tile.depth, &mut *tile.stencil);
        for (vector, fragment) in fragments.iter_mut().enumerate() {
            let shape = &shapes[usize::from(fragment.shape) % MAX_SHAPES];
            let ([x, y], [first, across, down]) =
                (fragment.offsets(simd, shape.origin), shape.depth);
            let centre = y.mul_add(down, x.mul_add(across, first));
            let mut coverage = 0;
            for (sample, offset) in offsets[..samples].iter().enumerate() {
                let depth = match depths {
                    Some(depths) => depths[vector].get().floats(simd),
                    None if USUAL => centre,
                    None => centre + (offset[0] * across + offset[1] * down),
                };
                let (depth, at) =
                    (depth.max(near).min(far), usize::from(fragment.block) * samples + sample);
                let covered = mask(simd, fragment.coverage >> (16 * sample));
                let mut passes = covered;
                if has_depth {
                    passes &= compare(function, depth, stored_depths[at].floats(simd));
                }
                if !USUAL && writes && state.stencil_enable {
                    passes &=
                        stencil(simd, &state, shape.clockwise, &mut stencils[at], covered, passes);
                }
                if has_depth && writes_depth {
                    stored_depths[at] = passes.select(depth, stored_depths[at].floats(simd)).into();
                }
                coverage |= passes.to_bitmask() << (16 * sample);
            }
            fragment.coverage = coverage;
        }
    }
}
