//! Draws that are split into pieces, or whose buffers change while they wait.

use std::sync::Arc;

use cna_formats::effect::{Semantic, Usage};
use cna_formats::{SurfaceFormat, VertexElementFormat};
use cna_render::*;
use fastrand::Rng;
use fearless_simd::Level;

use crate::checks::support::*;

const SHADERS: &str = "
    void vs(inout float4 p : POSITION, inout float4 a : TEXCOORD0, float4 b : TEXCOORD1) { p.xy += b.xy; a *= b.z; }
    float4 ps(float4 a : TEXCOORD0) : COLOR { return a; }";

/// A target on which the order and the winding of every triangle show.
fn canvas() -> Canvas {
    let mut canvas = Canvas::new(Level::new(), [130, 70], SurfaceFormat::Vector4, 1);
    canvas.state.blend = BlendState::NON_PREMULTIPLIED;
    canvas.state.rasterizer = RasterizerState::CULL_CLOCKWISE;
    canvas
}

/// Draws an indexed strip in two turns, between which its instances' buffer is replaced.
fn draw_strip(vertices: &[Vertex], indices: &[u32], instances: [&[Vector]; 2]) -> Vec<u8> {
    let (mut canvas, shaders) = (canvas(), compile(SHADERS));
    let attribute = |usage, index, stream, offset| Attribute {
        semantic: Semantic { usage, index },
        stream,
        offset,
        format: VertexElementFormat::Vector4,
    };
    let input = VertexInput {
        id: 0,
        attributes: vec![
            attribute(Usage::Position, 0, 0, 0),
            attribute(Usage::TexCoord, 1, 1, 0),
            attribute(Usage::TexCoord, 0, 0, 16),
        ],
        streams: [(48, 0), (16, 2)]
            .map(|(stride, instance_frequency)| StreamLayout { stride, instance_frequency })
            .into(),
    };
    let renderer = &mut canvas.renderer;
    let [vertex, pixel] = shaders.each_ref().map(|Bound(shader, constants)| Stage {
        shader: renderer.create_shader(Arc::new(shader.clone())).unwrap(),
        constants,
        revision: 0,
        bindings: &[],
    });
    let buffer = renderer.create_buffer(BufferKind::Vertex, size_of_val(instances[0])).unwrap();
    let shifted: Vec<_> = indices.iter().map(|it| it + 7).collect();
    for instances in instances {
        renderer
            .write_buffer(buffer, 0, bytemuck::cast_slice(instances), SetDataOptions::Discard)
            .unwrap();
        let draw = Draw {
            program: Program::Compiled { vertex, pixel },
            state: &canvas.state,
            input: &input,
            streams: &[Data::User(bytemuck::cast_slice(vertices)), Data::Buffer(buffer, 0)],
            indices: Some(Indices { data: Data::User(bytemuck::cast_slice(&shifted)), wide: true }),
            base_vertex: -7,
            primitive: PrimitiveType::TriangleStrip,
            count: indices.len() as u32,
            instances: 2 * instances.len() as u32,
        };
        renderer.draw(&draw).unwrap();
    }
    renderer.destroy(buffer.into());
    canvas.bytes()
}

#[test]
fn instances_of_an_indexed_strip_draw_what_a_plain_list_does() {
    let mut random = Rng::with_seed(7);
    let mut numbers = |scale: f32| [(); 4].map(|()| scale * random.f32());
    // Many instances to a piece, many pieces to an instance, and more than the queue holds.
    for (len, instance_count) in [(9, 400), (4999, 3), (140_001, 1)] {
        let mut vertex = |at: u32| {
            let ([x, y, ..], turn) = (numbers(0.2), at as f32 / 200.0);
            [
                [x + 0.7 * turn.sin(), y + 0.7 * (1.3 * turn).cos() - 0.5, 0.5, 1.0],
                numbers(1.0),
                [0.0; 4],
            ]
        };
        let vertices: Vec<_> = (0..len).map(&mut vertex).collect();
        let indices: Vec<_> = (0..len).map(|it| if it % 5 == 4 { it - 4 } else { it }).collect();
        let instances: Vec<_> = (0..2 * instance_count).map(|_| numbers(0.5)).collect();
        let mut list = Vec::new();
        for &instance in instances.iter().flat_map(|it| [it, it]) {
            for (at, corners) in indices.windows(3).enumerate() {
                let corners = [corners[0], corners[1 + at % 2], corners[2 - at % 2]];
                list.extend(
                    corners.map(|it| vertices[it as usize]).map(|[p, a, _]| [p, a, instance]),
                );
            }
        }
        let mut plain = canvas();
        plain.triangles(&compile(SHADERS), &list);
        assert!(plain.pixels().iter().filter(|it| it[0] > 0.0).count() > 100, "{len}");
        assert!(
            draw_strip(&vertices, &indices, instances.split_at(instance_count).into())
                == plain.bytes(),
            "{len}"
        );
    }
}
