//! Takes collected fragments through the tests, the pixel shader and blending.

use std::sync::atomic::Ordering;

use cna_render::CompareFunction;

use super::merge::Merger;
use super::{EVERY_SAMPLE, Fragment, MAX_SHAPES, Pass, Scratch, Shape, Tile};
use crate::shader::{BATCH, Columns, Environment, Input};
use crate::simd::*;

impl Pass<'_> {
    /// Draws the collected fragments, and forgets them.
    #[inline(never)]
    pub(super) fn shade(&self, scratch: &mut Scratch, tile: &mut Tile) {
        let (program, tests, level) =
            (&*self.job.program, &self.state.depth_stencil, self.scene.level);
        let mut fragments = &mut scratch.fragments[..std::mem::take(&mut scratch.fragment_count)];
        scratch.shape_count = 0;
        let is_tested = tests.depth_buffer_enable || tests.stencil_enable;
        let writes = tests.depth_buffer_write_enable || tests.stencil_enable;
        let tests_late =
            is_tested && (program.depth.is_some() || writes && program.discard.is_some());
        // Under such a test, what fails now would also fail after the fragments before it.
        let only_narrows =
            !tests.stencil_enable && tests.depth_buffer_function != CompareFunction::NotEqual;
        if is_tested && (!tests_late || program.depth.is_none() && only_narrows) {
            self.test(fragments, &scratch.shapes, None, !tests_late, tile);
            let mut kept = 0;
            for at in 0..fragments.len() {
                let is_covered = fragments[at].coverage != 0;
                fragments[kept] = fragments[at];
                kept += usize::from(is_covered);
            }
            fragments = &mut fragments[..kept];
        }
        if !fragments.is_empty() && !program.pixel.outputs.is_empty() {
            let environment = self.scene.environment(self.job);
            let batch_len = fragments.len().div_ceil(fragments.len().div_ceil(BATCH));
            for batch in fragments.chunks_mut(batch_len) {
                let columns = Columns::new(&mut scratch.columns, &program.pixel, batch.len());
                self.interpolate(batch, &scratch.shapes, scratch.varyings.as_flattened(), columns);
                self.run_shader(batch, columns, &environment);
                if let Some(column) = program.discard {
                    vectorized!(level, simd => discard(simd, batch, columns.get(column)));
                }
                if tests_late {
                    self.test(
                        batch,
                        &scratch.shapes,
                        program.depth.map(|it| columns.get(it)),
                        true,
                        tile,
                    );
                }
                for (target, &format) in self.formats.iter().enumerate() {
                    if let Some(color) = program.colors[target] {
                        let merger =
                            Merger::new(&self.state.blend, target, format, self.scene.grid.samples);
                        merger.run(
                            level,
                            batch,
                            &four!(it => columns.get(color[it])),
                            tile.colors[target],
                        );
                    }
                }
            }
        }
        if let Some(query) = self.job.query {
            let samples = fragments.iter().map(|it| u64::from(it.coverage.count_ones())).sum();
            self.scene.resources.queries[query.0].samples.fetch_add(samples, Ordering::Relaxed);
        }
    }

    /// Runs the pixel shader. If that saves time, the quads that are covered are first moved together.
    fn run_shader(&self, batch: &[Fragment], columns: Columns, environment: &Environment) {
        let (code, cost) = (&self.job.program.pixel, self.job.program.pixel.cost);
        // Moving the four quads of a vector costs about as much as four steps.
        let moving = 4 * (code.inputs.len() + code.outputs.len());
        if cost <= 2 * moving {
            return code.run(columns, environment);
        }
        let (mut quads, mut count) = ([0; 4 * BATCH + 1], 0);
        for (vector, fragment) in batch.iter().enumerate() {
            for quad in 0..4 {
                quads[count] = (4 * vector + quad) as u8;
                count += usize::from(fragment.pixels() >> (4 * quad) & 15 != 0);
            }
        }
        let packed = count.div_ceil(4);
        if packed * (cost + moving) >= batch.len() * cost {
            return code.run(columns, environment);
        }
        for input in 0..code.inputs.len() {
            let column = columns.quads(input as u32);
            for (to, &from) in column.iter().zip(&quads[..count]) {
                to.set(column[usize::from(from)].get());
            }
        }
        code.run(columns.truncated(packed), environment);
        for (at, output) in code.outputs.iter().enumerate() {
            if !code.outputs[..at].contains(output) {
                let column = columns.quads(*output);
                for (from, &to) in column.iter().zip(&quads[..count]).rev() {
                    column[usize::from(to)].set(from.get());
                }
            }
        }
    }

    /// Fills the columns of the pixel shader's inputs.
    #[inline(never)]
    fn interpolate(
        &self,
        batch: &[Fragment],
        shapes: &[Shape; MAX_SHAPES],
        varyings: &[f32],
        columns: Columns,
    ) {
        let program = &*self.job.program;
        let at_centre = program.varyings - if self.is_smooth { program.centroids } else { 0 };
        vectorized!(self.scene.level, simd => {
            self.vary::<_, false>(simd, 0..at_centre, batch, shapes, varyings, columns);
            if at_centre < program.varyings {
                self.vary::<_, true>(simd, at_centre..program.varyings, batch, shapes, varyings, columns);
            }
            for (column, input) in program.pixel.inputs.iter().enumerate().skip(program.varyings) {
                for (vector, fragment) in columns.get(column as u32).iter().zip(batch) {
                    let clockwise = shapes[usize::from(fragment.shape) % MAX_SHAPES].clockwise;
                    vector.set(match *input {
                        Input::Position(axis) => fragment.offsets(simd, self.corner.map(|it| -it as f32))[axis].into(),
                        _ => splat(simd, if clockwise { 1.0 } else { -1.0 }).into(),
                    });
                }
            }
        });
    }

    #[inline(always)]
    fn vary<S: Simd, const CENTROID: bool>(
        &self,
        simd: S,
        range: std::ops::Range<usize>,
        batch: &[Fragment],
        shapes: &[Shape; MAX_SHAPES],
        varyings: &[f32],
        columns: Columns,
    ) {
        let (len, count) = (4 * self.job.program.varying_rows(), range.len());
        for (vector, fragment) in batch.iter().enumerate() {
            let shape = &shapes[usize::from(fragment.shape) % MAX_SHAPES];
            let [mut x, mut y] = fragment.offsets(simd, shape.origin);
            if CENTROID {
                // A pixel that is partly covered is shaded at its first sample that is.
                let (mut whole, mut moved) = (0xFFFF, 0);
                let offsets = &self.sample_offsets()[..self.scene.grid.samples];
                (0..offsets.len()).for_each(|sample| whole &= fragment.coverage >> (16 * sample));
                for (sample, offset) in offsets.iter().enumerate() {
                    let covered = fragment.coverage >> (16 * sample);
                    let moves = mask(simd, covered & !whole & !moved);
                    (x, y) = (moves.select(x + offset[0], x), moves.select(y + offset[1], y));
                    moved |= covered;
                }
            }
            let mut second = x.mul_add(shape.gradients[0][0], y * shape.gradients[0][1]);
            let mut third = x.mul_add(shape.gradients[1][0], y * shape.gradients[1][1]);
            if shape.has_perspective {
                let [a, b, c] = shape.nearness;
                let w = splat(simd, 1.0) / second.mul_add(b - a, third.mul_add(c - a, a));
                (second, third) = (second * b * w, third * c * w);
            }
            let values = &varyings[usize::from(fragment.shape) * 3 * len + range.start..];
            let (firsts, seconds, thirds) =
                (&values[..count], &values[len..][..count], &values[2 * len..][..count]);
            for (at, to) in columns.across(range.start, count, vector).enumerate() {
                to.set(third.mul_add(thirds[at], second.mul_add(seconds[at], firsts[at])).into());
            }
        }
    }
}

#[inline(always)]
fn discard<S: Simd>(simd: S, batch: &mut [Fragment], discarded: Column) {
    for (fragment, discarded) in batch.iter_mut().zip(discarded) {
        fragment.coverage &= discarded.get().floats(simd).simd_eq(0.0).to_bitmask() * EVERY_SAMPLE;
    }
}
