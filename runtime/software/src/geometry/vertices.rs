//! Fetches vertices, runs the vertex shader on them and stores what it gives.

use std::ops::Range;

use cna_formats::VertexElementFormat;

use super::clip::Viewport;
use super::{Chunk, Row, Scratch};
use crate::math::from_half;
use crate::queue::{Job, Scene};
use crate::shader::{BATCH, Columns, Program};
use crate::simd::*;

/// Shades the vertices that `scratch` lists, for each instance in turn.
pub fn shade(
    scene: &Scene,
    job: &Job,
    instances: Range<u32>,
    scratch: &mut Scratch,
    chunk: &mut Chunk,
) {
    let (program, environment) = (&*job.program, scene.environment(job));
    let (viewport, stride) = (Viewport::new(scene.state(job)), 1 + program.varying_rows());
    let (each, count) = (scratch.numbers.len(), scratch.numbers.len() * instances.len());
    // The last vector is filled up with copies of the last vertex.
    let padded = count.next_multiple_of(LANES);
    let rows = chunk.allocate(count * stride, (padded - count) * stride);
    scratch.positions.resize(scratch.positions.len().max(padded / LANES), Default::default());
    scratch.codes.resize(scratch.positions.len(), Lanes::default());
    let mut elements = [0; BATCH * LANES];
    for first in (0..count).step_by(BATCH * LANES) {
        let batch = first..padded.min(first + BATCH * LANES);
        let columns = Columns::new(&mut scratch.columns, &program.vertex, batch.len() / LANES);
        let (elements, mut listed) = (&mut elements[..batch.len()], None);
        for &(attribute, layout, components) in &program.attributes {
            if listed.replace(layout.instance_frequency) != Some(layout.instance_frequency) {
                let mut done = 0;
                while first + done < count.min(batch.end) {
                    let (instance, vertex) = ((first + done) / each, (first + done) % each);
                    let run = &mut elements[done..(done + each - vertex).min(batch.len())];
                    match (instances.start + instance as u32).checked_div(layout.instance_frequency)
                    {
                        Some(element) => run.fill(element),
                        None => run.copy_from_slice(&scratch.numbers[vertex..][..run.len()]),
                    }
                    done += run.len();
                }
                let last = elements[done - 1];
                elements[done..].fill(last);
            }
            let bytes =
                scene.stream(job, attribute.stream).get(attribute.offset as usize..).unwrap_or(&[]);
            let stream = Stream { bytes, stride: layout.stride as usize, format: attribute.format };
            vectorized!(scene.level, simd => stream.fetch(simd, elements, components, columns));
        }
        program.vertex.run(columns, &environment);
        let (positions, codes) =
            (&mut scratch.positions[first / LANES..], &mut scratch.codes[first / LANES..]);
        let rows = &mut rows[batch.start * stride..batch.end * stride];
        vectorized!(scene.level, simd => store(simd, program, &viewport, columns, rows, positions, codes));
    }
}

/// One attribute of a stream.
struct Stream<'a> {
    bytes: &'a [u8],
    stride: usize,
    format: VertexElementFormat,
}

impl Stream<'_> {
    #[inline(always)]
    fn fetch<S: Simd>(
        &self,
        simd: S,
        elements: &[u32],
        components: [Option<u32>; 4],
        columns: Columns,
    ) {
        let (bytes, stride) =
            if self.bytes.len() < 16 { (&[0; 16][..], 0) } else { (self.bytes, self.stride) };
        for (vector, elements) in elements.as_chunks::<LANES>().0.iter().enumerate() {
            let words = transpose(
                simd,
                #[inline(always)]
                |lane| {
                    // An element outside the stream gives its padding.
                    let start =
                        (elements[lane] as usize).saturating_mul(stride).min(bytes.len() - 16);
                    bytemuck::pod_read_unaligned(&bytes[start..start + 16])
                },
            );
            let values = decode(self.format, words);
            four!(it => if let Some(column) = components[it] {
                columns.get(column)[vector].set(values[it].into());
            });
        }
    }
}

/// The components of an attribute, from its first sixteen bytes.
#[inline(always)]
fn decode<S: Simd>(format: VertexElementFormat, words: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
    use VertexElementFormat::*;
    let (first, second) = (words[0].bitcast::<i32x16<S>>(), words[1].bitcast::<i32x16<S>>());
    let shorts = [(first << 16) >> 16, first >> 16, (second << 16) >> 16, second >> 16];
    match format {
        Single | Vector2 | Vector3 | Vector4 => words,
        Byte4 => unpack_bytes(first),
        Color => {
            let bytes = unpack_bytes(first);
            four!(it => bytes[it] / 255.0)
        }
        Short2 | Short4 => four!(it => float(shorts[it])),
        NormalizedShort2 | NormalizedShort4 => four!(it => (float(shorts[it]) / 32767.0).max(-1.0)),
        HalfVector2 | HalfVector4 => four!(it => from_half(shorts[it])),
    }
}

#[inline(always)]
fn store<S: Simd>(
    simd: S,
    program: &Program,
    viewport: &Viewport,
    columns: Columns,
    vertices: &mut [Row],
    positions: &mut [[Lanes; 4]],
    codes: &mut [Lanes],
) {
    let stride = 1 + program.varying_rows();
    for (row, outputs) in program.vertex.outputs.chunks(4).enumerate() {
        let outputs = four!(it => columns.get(outputs[it.min(outputs.len() - 1)]));
        for (vector, vertices) in vertices.chunks_exact_mut(LANES * stride).enumerate() {
            let mut values = four!(it => outputs[it][vector].get().floats(simd));
            if row == 0 {
                let (screen, code) = viewport.project(values);
                (positions[vector], codes[vector]) = (four!(it => values[it].into()), code.into());
                values = screen;
            }
            for (lane, &values) in rows(values).iter().enumerate() {
                vertices[lane * stride + row] = values;
            }
        }
    }
}
