//! Shaders in WGSL, GLSL and SPIR-V.

use std::process::Command;

use crate::rig::*;

const WGSL: &str = "
    struct Values { shift: vec2f, tint: vec4f }
    @group(0) @binding(0) var<uniform> values: Values;
    @group(0) @binding(1) var picture: texture_2d<f32>;
    @group(0) @binding(2) var reader: sampler;
    struct Out { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    @vertex fn vertex(@location(0) position: vec3f, @location(2) uv: vec2f) -> Out {
        return Out(vec4f(position.xy + values.shift, 0.0, 1.0), uv);
    }
    @fragment fn fragment(in: Out) -> @location(0) vec4f {
        return textureSample(picture, reader, in.uv) * values.tint;
    }";

const VERTEX: &str = "#version 450
    layout(binding = 0) uniform Placing { vec2 shift; };
    layout(location = 0) in vec3 position;
    layout(location = 2) in vec2 coordinates;
    layout(location = 0) out vec2 uv;
    void main() { gl_Position = vec4(position.xy + shift, 0, 1); uv = coordinates; }";

const FRAGMENT: &str = "#version 450
    layout(binding = 3) uniform Colouring { vec4 tint; };
    layout(binding = 1) uniform texture2D picture;
    layout(binding = 2) uniform sampler reader;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color = texture(sampler2D(picture, reader), uv) * tint; }";

fn spir_v(name: &str, source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    cna_testkit::write_file(folder.path().join(name), source);
    let output = Command::new("glslangValidator")
        .args(["-V", name, "-o", "out.spv"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    std::fs::read(folder.path().join("out.spv")).unwrap()
}

#[test]
fn each_language_draws_the_same_picture() -> Outcome {
    use ShaderSource::*;
    let device = device(RendererKind::Gpu);
    assert!(device.capabilities().shader_effects);
    let (vertex, fragment) = (spir_v("a.vert", VERTEX), spir_v("a.frag", FRAGMENT));
    for (vertex, fragment) in [
        (Wgsl(WGSL), Wgsl(WGSL)),
        (Glsl(VERTEX), Glsl(FRAGMENT)),
        (SpirV(&vertex), SpirV(&fragment)),
    ] {
        let mut effect = ShaderEffect::new(&device, vertex, fragment)?;
        effect.set("shift", vec2(0.25, 0.0))?;
        effect.set("tint", vec4(1.0, 0.0, 1.0, 1.0))?;
        effect.set_texture("picture", Some(&corners(&device)))?;
        assert_fails(effect.set("tint", 1.0_f32), "16 bytes");
        assert_fails(effect.set("hue", 1.0_f32), "no uniform `hue`");
        device.clear(Color::BLACK)?;
        effect.apply(&device)?;
        cover(&device, Rectangle::new(1, 1, 2, 2), 0.0, Color::WHITE)?;
        assert_eq!(
            [places(&device, Color::RED), places(&device, Color::MAGENTA)],
            [[(3, 1)], [(4, 2)]]
        );
    }
    flat(&device);
    fill(&device)?;
    assert_eq!(pixel(&device, 0, 0), Color::WHITE);
    assert_fails(ShaderEffect::new(&device, Wgsl("fn nonsense("), Wgsl(WGSL)), "cannot be used");
    assert_fails(ShaderEffect::new(&device, SpirV(&vertex[..30]), Wgsl(WGSL)), "cannot be used");
    Ok(())
}

#[test]
fn the_software_renderer_says_that_it_has_none() {
    let device = device(RendererKind::Software);
    assert!(!device.capabilities().shader_effects);
    assert_fails(
        ShaderEffect::new(&device, ShaderSource::Wgsl(WGSL), ShaderSource::Wgsl(WGSL)),
        "does not support",
    );
}
