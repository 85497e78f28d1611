//! Writes take effect in order, and a steady frame creates nothing.

use std::sync::Arc;

use cna_formats::effect::{Semantic, Usage};
use cna_formats::{SurfaceFormat, VertexElementFormat};
use cna_render::*;
use fastrand::Rng;

use crate::checks::support::*;

const SIDE: u32 = 64;

/// Draws points from a stream of places and a stream of values, with a constant added.
struct Points {
    canvas: Canvas,
    shaders: [Bound; 2],
    ids: [ShaderId; 2],
    revision: u64,
}

impl Points {
    fn new() -> Self {
        let mut canvas = Canvas::new(Variant::AllFeatures, [SIDE; 2], SurfaceFormat::Single, 1);
        let shaders = compile(
            "float more = 0;
            float4 vs(float2 at : POSITION, inout float4 value : TEXCOORD0) : POSITION {
                value.x += more;
                return float4((at + value.yz) * float2(1, -1) / 32 + float2(-1, 1), 0, 1);
            }
            float4 ps(float value : TEXCOORD0) : COLOR { return value; }",
        );
        let ids = [0, 1]
            .map(|it| canvas.renderer.create_shader(Arc::new(shaders[it].0.clone())).unwrap());
        Self { canvas, shaders, ids, revision: 0 }
    }

    /// Places are `Short2`, and values `Byte4`.
    fn draw(
        &mut self,
        streams: [Data<'_>; 2],
        frequency: u32,
        change: impl FnOnce(Draw<'_>, &mut Subject),
    ) {
        let attribute = |usage, stream, format| Attribute {
            semantic: Semantic { usage, index: 0 },
            stream,
            offset: 0,
            format,
        };
        let input = VertexInput {
            id: frequency,
            attributes: vec![
                attribute(Usage::Position, 0, VertexElementFormat::Short2),
                attribute(Usage::TexCoord, 1, VertexElementFormat::Byte4),
            ],
            streams: [0, frequency]
                .map(|it| StreamLayout { stride: 4, instance_frequency: it })
                .into(),
        };
        self.revision += 1;
        let [vertex, pixel] = [0, 1].map(|it| Stage {
            shader: self.ids[it],
            constants: &self.shaders[it].1,
            revision: self.revision,
            bindings: &[],
        });
        let draw = Draw {
            program: Program::Compiled { vertex, pixel },
            state: &self.canvas.state,
            input: &input,
            streams: &streams,
            indices: None,
            base_vertex: 0,
            primitive: PrimitiveType::PointList,
            count: 1,
            instances: 1,
        };
        change(draw, &mut self.canvas.renderer);
    }

    fn values(&mut self) -> Vec<f32> {
        self.canvas.pixels().iter().map(|it| it[0]).collect()
    }
}

fn place(pixel: u32) -> [u8; 4] {
    [(pixel % SIDE) as u8, 0, (pixel / SIDE) as u8, 0]
}

#[test]
fn writes_between_draws_keep_their_order_in_one_pass_and_create_nothing() {
    let mut points = Points::new();
    let renderer = &mut points.canvas.renderer;
    let values = renderer.create_buffer(BufferKind::Vertex, 4 * 4096).unwrap();
    let indices = renderer.create_buffer(BufferKind::Index, 2 * 4096).unwrap();
    let (counters, mut random) = (renderer.counters(), Rng::with_seed(1));
    let places: Vec<_> = (0..4096).flat_map(place).collect();
    for frame in 0..8 {
        let before = counters.read();
        points.canvas.clear([0.0; 4]);
        let (mut expected, mut slot) = (Vec::new(), 0);
        for pixel in 0..4096_u16 {
            use SetDataOptions::*;
            let value = random.u8(..);
            // Even frames only append, and so never copy for a draw.
            let options =
                if frame % 2 == 0 { NoOverwrite } else { [None, Discard][random.usize(..2)] };
            slot = if options == NoOverwrite { usize::from(pixel) } else { (slot + 1) % 3 };
            let renderer = &mut points.canvas.renderer;
            renderer.write_buffer(values, 4 * slot, &[value, 0, 0], options).unwrap();
            renderer
                .write_buffer(indices, 2 * slot, &(slot as u16 + 7).to_le_bytes(), options)
                .unwrap();
            points.shaders[0].1.floats[0][0] = f32::from(pixel);
            let places = Data::User(&places[4 * (usize::from(pixel).max(slot) - slot)..]);
            let indices = Some(Indices { data: Data::Buffer(indices, 2 * slot), wide: false });
            points.draw([places, Data::Buffer(values, 0)], 0, |draw, renderer| {
                renderer.draw(&Draw { indices, base_vertex: -7, ..draw }).unwrap();
            });
            expected.push(f32::from(value) + f32::from(pixel));
        }
        points.canvas.renderer.flush(false).unwrap();
        let after = counters.read();
        assert_eq!(after.render_passes, before.render_passes + 1);
        if frame >= 2 {
            assert_eq!(cna_gpu::Counts { render_passes: before.render_passes, ..after }, before);
        }
        // The first pixels may lie before the slot, and so be drawn elsewhere.
        assert!(points.values()[3..] == expected[3..], "frame {frame}");
    }
}

#[test]
fn more_new_buffers_in_a_frame_do_not_make_the_arena_larger() {
    let mut points = Points::new();
    let counters = points.canvas.renderer.counters();
    let [_, created] = [3_u8, 8].map(|count| {
        for value in 1..=count {
            let (renderer, bytes) = (&mut points.canvas.renderer, [value, 0, 0, 0].repeat(3 << 19));
            let values = renderer.create_buffer(BufferKind::Vertex, bytes.len()).unwrap();
            renderer.write_buffer(values, 0, &bytes, SetDataOptions::None).unwrap();
            let place = place(value.into());
            points.draw([Data::User(&place), Data::Buffer(values, 0)], 0, |draw, renderer| {
                renderer.draw(&draw).unwrap();
            });
        }
        let before = counters.read().buffers;
        points.canvas.renderer.flush(true).unwrap();
        counters.read().buffers - before
    });
    assert_eq!(created, 0);
    assert_eq!(points.values()[1..=8], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
}

#[test]
fn a_stream_may_step_after_several_instances() {
    let mut points = Points::new();
    points.canvas.state.blend = BlendState::new(Blend::One, Blend::One);
    let values = [[1, 0, 0, 0], [10, 1, 0, 0], [100, 2, 0, 0]];
    points.draw([Data::User(&place(0)), Data::User(values.as_flattened())], 3, |draw, renderer| {
        renderer.draw(&Draw { instances: 8, ..draw }).unwrap();
    });
    assert_eq!(points.values()[..4], [3.0, 30.0, 200.0, 0.0]);
}

#[test]
fn no_index_restarts_a_strip() {
    let mut points = Points::new();
    let mut places = vec![[0; 4]; 1 << 16];
    (places[1], places[0xFFFF]) = (place(8), place(8 * SIDE));
    let indices = Some(Indices { data: Data::User(&[0, 0, 1, 0, 255, 255]), wide: false });
    points.draw(
        [Data::User(places.as_flattened()), Data::User(&[5, 0, 0, 0])],
        1,
        |draw, renderer| {
            let primitive = PrimitiveType::TriangleStrip;
            renderer.draw(&Draw { indices, primitive, count: 3, ..draw }).unwrap();
        },
    );
    assert_eq!(points.values().iter().filter(|&&it| it == 5.0).count(), 36);
}

#[test]
fn a_query_counts_across_passes_and_submissions() {
    let mut points = Points::new();
    let query = points.canvas.renderer.create_query().unwrap();
    for draws in [3000, 0, 7] {
        points.canvas.renderer.set_query(Some(query)).unwrap();
        for pixel in 0..draws {
            points.canvas.clear([0.0; 4]);
            points.draw([Data::User(&place(pixel)), Data::User(&[0; 4])], 0, |draw, renderer| {
                renderer.draw(&draw).unwrap();
            });
        }
        let renderer = &mut points.canvas.renderer;
        renderer.set_query(None).unwrap();
        let count =
            cna_testkit::eventually("a count", || renderer.query_result(query, false).unwrap());
        assert_eq!(count, u64::from(draws));
    }
}
