//! Programs in WGSL, GLSL and SPIR-V.

use std::process::Command;

use cna_formats::effect::{Semantic, Usage};
use cna_formats::{SurfaceFormat, TextureShape, VertexElementFormat};
use cna_render::*;

use crate::checks::support::*;

const WGSL: &str = "
    struct Block { unused: vec3f, shift: f32, tint: vec4f }
    @group(0) @binding(5) var<uniform> block: Block;
    @group(0) @binding(1) var picture: texture_2d<f32>;
    @group(0) @binding(9) var reader: sampler;
    @vertex fn place(@location(0) at: vec4f) -> @builtin(position) vec4f {
        if block.shift > 0.0 { return at + vec4f(block.shift, 0.0, 0.0, 0.0); }
        return at;
    }
    @fragment fn paint() -> @location(0) vec4f {
        return block.tint * textureSample(picture, reader, vec2f());
    }";

const BLOCK: &str = "#version 450
    layout(binding = 5) uniform Block { vec3 unused; float shift; vec4 tint; };";
const VERTEX: &str = "layout(location = 0) in vec4 at;
    void main() { gl_Position = at + vec4(shift, 0, 0, 0); }";
const FRAGMENT: &str = "layout(binding = 1) uniform texture2D picture;
    layout(binding = 9) uniform sampler reader;
    layout(location = 0) out vec4 color;
    void main() { color = tint * texture(sampler2D(picture, reader), vec2(0)); }";

fn spirv(name: &str, text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let mut glslang = Command::new("glslangValidator");
    let output = glslang.args(["-V", name, "-o", "out"]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    std::fs::read(folder.path().join("out")).unwrap()
}

#[test]
fn every_language_is_reflected_and_sees_direct3ds_pixel_centres() {
    let (vertex, fragment) = (format!("{BLOCK}{VERTEX}"), format!("{BLOCK}{FRAGMENT}"));
    let binaries = [spirv("a.vert", &vertex), spirv("a.frag", &fragment)];
    let mut canvas = Canvas::floats(Variant::AllFeatures, [8, 8]);
    let texel = layout(TextureShape::Flat, SurfaceFormat::Single, [1; 3], 1);
    canvas.bind(texel, SamplerState::POINT_CLAMP, |_, _| 0.5_f32.to_le_bytes().into());
    for [vertex, fragment] in [
        [NativeSource::Wgsl(WGSL); 2],
        [NativeSource::Glsl(&vertex), NativeSource::Glsl(&fragment)],
        binaries.each_ref().map(|it| NativeSource::SpirV(it)),
    ] {
        let (program, interface) = canvas.renderer.create_native_program(vertex, fragment).unwrap();
        assert_eq!(interface.inputs, [0]);
        assert_eq!(interface.textures, [("picture".into(), TextureShape::Flat)]);
        let mut uniforms = vec![0; interface.uniforms_len];
        for (name, value) in [("shift", &[0.25_f32][..]), ("tint", &[2.0, 3.0, 4.0, 5.0])] {
            let found = interface.uniforms.iter().find(|it| it.name == name).unwrap();
            uniforms[found.bytes.clone()].copy_from_slice(bytemuck::cast_slice(value));
        }
        let corners = [(0.0, 1.0), (2.0, 1.0), (0.0, 3.0)].map(|(x, y)| canvas.at(x, y));
        let semantic = Semantic { usage: Usage::Position, index: 0 };
        let format = VertexElementFormat::Vector4;
        canvas.clear([0.0; 4]);
        let draw = Draw {
            program: Program::Native { program, uniforms: &uniforms, bindings: &canvas.bindings },
            state: &canvas.state,
            input: &VertexInput {
                id: 0,
                attributes: vec![Attribute { semantic, stream: 0, offset: 0, format }],
                streams: vec![StreamLayout { stride: 16, instance_frequency: 0 }],
            },
            streams: &[Data::User(bytemuck::cast_slice(&corners))],
            indices: None,
            base_vertex: 0,
            primitive: PrimitiveType::TriangleList,
            count: 3,
            instances: 1,
        };
        canvas.renderer.draw(&draw).unwrap();
        let lacking = VertexInput { id: 1, attributes: Vec::new(), ..draw.input.clone() };
        let refusal = canvas.renderer.draw(&Draw { input: &lacking, ..draw });
        assert!(matches!(refusal, Err(RenderError::Shader(_))), "{refusal:?}");
        let drawn = canvas.pixels().into_iter().enumerate().filter(|it| it.1 != [0.0; 4]);
        assert_eq!(drawn.collect::<Vec<_>>(), [9, 10, 17].map(|it| (it, [1.0, 3.0, 4.0, 5.0])));
    }
}

#[test]
fn a_program_that_cannot_work_is_refused_with_the_reason() {
    let mut renderer = open(Variant::AllFeatures);
    for (from, to, reason) in [
        ("return at;", "return it;", "`it`"),
        ("@group(0) @binding(1)", "@group(1) @binding(1)", "`picture` is not in group"),
        ("var<uniform>", "var<storage>", "`block` is not a uniform block"),
        (
            "@binding(9) var",
            "@binding(8) var other: sampler; @group(0) @binding(9) var",
            "2 samplers",
        ),
        ("@fragment fn paint() -> @location(0)", "fn paint() ->", "0 entry points"),
    ] {
        let text = WGSL.replace(from, to);
        let error =
            renderer.create_native_program(NativeSource::Wgsl(&text), NativeSource::Wgsl(&text));
        assert!(error.as_ref().unwrap_err().to_string().contains(reason), "{error:?}");
    }
    let error =
        renderer.create_native_program(NativeSource::SpirV(&[1; 9]), NativeSource::Glsl(""));
    assert!(matches!(error, Err(RenderError::Shader(_))));
}
