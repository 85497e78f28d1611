//! Effects for MonoGame, checked without MonoGame.

use std::fmt::Write as _;
use std::process::Command;

use cna_formats::Target;
use cna_formats::effect::{CompiledEffect, Declaration, ParameterValue, Stage};
use cna_formats::mgfx::{self, Class, Kind, Mgfx};
use cna_formats::verify::verify;
use cna_fx::{Code, Diagnostic, NoIncludes, Options, Output, SourceFile};

use crate::real::{Disk, load};
use crate::scene::*;

pub const FEATURES: &str = include_str!("features.fx");

pub fn for_monogame() -> Options {
    Options { target: Target::MonoGame, ..Options::default() }
}

/// The same source, as our renderer takes it.
pub fn for_our_renderer(source: &SourceFile) -> Result<CompiledEffect, Diagnostic> {
    let defines = ["MGFX", "OPENGL", "GLSL"].map(|it| (it.into(), "1".into())).into();
    cna_fx::compile(source, &Options { defines, ..Options::default() }, &mut Disk)
        .map(|it| it.effect)
}

fn compile(text: &str) -> Result<Output, Diagnostic> {
    cna_fx::compile(&SourceFile::new("test.fx", text), &for_monogame(), &mut NoIncludes)
}

fn mgfx(text: &str) -> Mgfx {
    compile(text).unwrap().mgfx.unwrap()
}

fn with_pass(globals: &str, body: &str, states: &str) -> String {
    format!(
        "{globals} float4 ps(float4 a : TEXCOORD0) : COLOR {{ {body} }}
        technique {{ pass {{ {states} PixelShader = compile ps_3_0 ps(); }} }}"
    )
}

fn parameter<'a>(effect: &'a Mgfx, name: &str) -> &'a mgfx::Parameter {
    effect.parameters.iter().find(|it| it.name == name).unwrap()
}

fn floats(it: &mgfx::Parameter) -> &[f32] {
    bytemuck::cast_slice(&it.value)
}

#[test]
fn parameters_keep_their_names_shapes_and_defaults() {
    let effect = mgfx(FEATURES);
    assert_eq!(
        spaced(effect.parameters.iter().map(|it| &it.name)),
        "Transform Shear Bones Tint Taps Rounds Inverts Unused Base Detail Smooth Smooth+Detail"
    );
    let shear = parameter(&effect, "Shear");
    assert_eq!((shear.class, shear.rows, shear.columns), (Class::Matrix, 4, 3));
    assert_eq!(floats(shear)[..8], [1.0, 0.0, 0.1, 0.0, 0.1, 0.9, 0.0, 0.05]);
    assert_eq!(floats(&parameter(&effect, "Taps").elements[2]), [-0.15, 0.05]);
    let rounds = parameter(&effect, "Rounds");
    assert_eq!((rounds.kind, floats(rounds)), (Kind::Int32, &[3.0][..]));

    let undeclared = "sampler S = sampler_state { Texture = <Never>; };";
    assert_eq!(
        mgfx(&with_pass(undeclared, "return tex2D(S, a.xy);", "")).parameters[0].name,
        "Never"
    );

    let partly = mgfx(&with_pass("float4x4 M; float After;", "return mul(a, M).x * After;", ""));
    assert_eq!(parameter(&partly, "M").columns, 4);
    assert_eq!(
        (partly.buffers[0].len, &partly.buffers[0].parameters[..]),
        (80, &[(0, 0), (1, 64)][..])
    );
}

#[test]
fn an_effect_reads_back_and_any_part_of_it_is_refused() {
    let effect = mgfx(FEATURES);
    let bytes = cna_writers::mgfx::to_vec(&effect).unwrap();
    let read = mgfx::read(&bytes).unwrap();
    assert_eq!(read, effect);
    assert_eq!(cna_writers::mgfx::to_vec(&read).unwrap(), bytes);
    let other = cna_writers::mgfx::to_vec(&mgfx(&FEATURES.replace("= 7", "= 8"))).unwrap();
    assert_ne!(mgfx::read(&other).unwrap().key, read.key);
    assert!((0..bytes.len()).all(|len| mgfx::read(&bytes[..len]).is_err()));

    assert_eq!(verify(&bytes, Target::MonoGame).findings, []);
    for (at, byte, code, words) in [
        (4, 9, "effect-format", "MGFX version 9"),
        (5, 1, "effect-format", "DirectX 11 on DesktopGL"),
        (13, 1, "damaged-file", "a count of"),
    ] {
        let mut changed = bytes.clone();
        changed[at] = byte;
        let finding = &verify(&changed, Target::MonoGame).findings[0];
        assert!(finding.code == code && finding.message.contains(words), "{finding:?}");
    }
}

#[test]
fn states_become_monogames_objects() {
    let effect = mgfx(&with_pass(
        "texture T; sampler S = sampler_state { Texture = (T); Filter = Point; MagFilter = Linear;
            AddressU = Border; BorderColor = 0x102030; MipLodBias = 2; }; sampler Plain;",
        "return tex2D(S, a.xy) * tex2D(Plain, a.xy);",
        "SrcBlend = DestColor; DestBlend = InvSrcAlpha; BlendOp = RevSubtract; ColorWriteEnable = true;
        ZFunc = Greater; StencilPass = Incr; CullMode = CW; DepthBias = 0.5; AddressV[0] = Clamp;",
    ));
    let (pass, samplers) = (&effect.techniques[0].passes[0], &effect.shaders[0].samplers);
    let changes = [
        pass.blend.unwrap().changes(),
        pass.depth_stencil.unwrap().changes(),
        pass.rasterizer.unwrap().changes(),
        samplers[0].state.unwrap().changes(),
    ];
    assert_eq!(
        changes.map(|it| it.join(", ")),
        [
            "alpha_blend_function = ReverseSubtract, alpha_destination_blend = InverseSourceAlpha, \
             alpha_source_blend = DestinationAlpha, color_blend_function = ReverseSubtract, \
             color_destination_blend = InverseSourceAlpha, color_source_blend = DestinationColor",
            "depth_buffer_function = Greater, stencil_pass = Increment",
            "cull_mode = CullClockwiseFace, depth_bias = 0.5",
            "address_u = Border, address_v = Clamp, border_color = [16, 32, 48, 255], \
             filter = MinPointMagLinearMipPoint, mip_map_level_of_detail_bias = 2.0",
        ]
    );
    assert_eq!(samplers[1].state, None);
}

#[test]
fn methods_take_the_texture_s_register_or_else_the_sampler_s() {
    let effect = mgfx(&with_pass(
        "#if MGFX && OPENGL && GLSL
        cbuffer All : register(b0) { float Level; };
        Texture2D<float4> A; TextureCube B; Texture3D C : register(t5); SamplerState S : register(s3);
        #endif\n",
        "return A.SampleGrad(S, a.xy, a.zw, a.wz) + B.SampleLevel(S, a.xyz, Level) + C.SampleBias(S, a.xyz, 1);",
        "",
    ));
    let mut slots: Vec<_> = effect.shaders[0]
        .samplers
        .iter()
        .map(|it| {
            let parameter = &effect.parameters[usize::from(it.parameter)];
            (parameter.name.as_str(), parameter.kind, it.texture_slot)
        })
        .filter(|it| it.0.contains('+'))
        .collect();
    slots.sort_by_key(|it| it.0);
    assert_eq!(
        slots,
        [("S+A", Kind::Texture2D, 3), ("S+B", Kind::TextureCube, 0), ("S+C", Kind::Texture3D, 5)]
    );
    assert_eq!(effect.shaders[0].samplers.len(), 5);
    assert_glslang_accepts(&[effect]);
}

#[test]
fn what_the_runtime_cannot_do_is_named() {
    let fetch = "sampler S; float4 vs(float4 p : POSITION) : POSITION { return tex2Dlod(S, p); }";
    let choice = "int I; float4 vs() : POSITION { return 1; }
        VertexShader All[2] = { compile vs_2_0 vs(), compile vs_2_0 vs() };";
    for (globals, body, states, words) in [
        (
            "struct L { float4 c; }; L Light;",
            "return Light.c;",
            "",
            "members of a struct such as `Light`",
        ),
        (
            fetch,
            "return 1;",
            "VertexShader = compile vs_3_0 vs();",
            "no textures in vertex shaders",
        ),
        (choice, "return 1;", "VertexShader = All[I];", "cannot choose a shader"),
        (
            "texture T[2]; sampler S = sampler_state { Texture = <T[1]>; };",
            "return tex2D(S, a.xy);",
            "",
            "from an array",
        ),
        ("float Long[3000];", "return Long[1];", "", "2,047 vectors"),
    ] {
        let error = compile(&with_pass(globals, body, states)).unwrap_err();
        assert!(error.code == Code::MonoGame && error.message.contains(words), "{error}");
    }
    let text =
        with_pass("float Bias = 0.25;", "return 1;", "DepthBias = 2 * Bias; FogEnable = true;");
    let output =
        compile(&text.replace("TEXCOORD0", "SV_Position").replace("return 1", "return a")).unwrap();
    let codes: Vec<_> = output.remarks.iter().map(|it| it.code).collect();
    assert_eq!(codes, [Code::IgnoredState, Code::IgnoredState, Code::Approximated]);
    assert_eq!(
        { output.mgfx.unwrap().techniques[0].passes[0].rasterizer.unwrap().depth_bias },
        0.5
    );
}

/// As desktop GLSL 1.10 and as ES 1.00.
pub fn assert_glslang_accepts(effects: &[Mgfx]) {
    let (folder, mut names) = (tempfile::tempdir().unwrap(), Vec::new());
    for (number, shader) in effects.iter().flat_map(|it| &it.shaders).enumerate() {
        let name =
            format!("{number}.{}", if shader.stage == Stage::Vertex { "vert" } else { "frag" });
        std::fs::write(folder.path().join(&name), &shader.code).unwrap();
        names.push(name);
    }
    assert!(!names.is_empty());
    for dialect in [&["-d"][..], &[]] {
        let mut glslang = Command::new("glslangValidator");
        let output = glslang.args(dialect).args(&names).current_dir(&folder).output().unwrap();
        let log = String::from_utf8_lossy(&output.stdout);
        let errors: Vec<_> = log.lines().filter(|it| it.starts_with("ERROR")).take(20).collect();
        assert!(output.status.success(), "{dialect:?} {errors:#?}");
    }
}

/// The stock effects choose from arrays of shaders, which MonoGame cannot.
fn with_a_pass_for_each_shader(source: SourceFile) -> SourceFile {
    let effect = for_our_renderer(&source).unwrap();
    let passes = effect.parameters.iter().flat_map(|it| {
        let Declaration { name, kind, elements, .. } = &it.declaration;
        let count = if matches!(it.value, ParameterValue::Shaders(_)) { *elements } else { 0 };
        (0..count).map(move |at| format!("pass {{ {kind} = {name}[{at}]; }}"))
    });
    let passes: String = passes.collect();
    if passes.is_empty() {
        return source;
    }
    let text = source.text.replace("TECHNIQUE(", "// ");
    SourceFile::new(&source.path, &format!("{text}\ntechnique {{ {passes} }}"))
}

#[test]
fn glslang_accepts_the_glsl_of_our_own_effects() {
    let rest = "float4 ps(float4 at : VPOS, float face : VFACE, out float depth : DEPTH, out float4 more : COLOR1) : COLOR
        { depth = at.x; more = face; return 1 / at; } technique { pass { PixelShader = compile ps_3_0 ps(); } }";
    let mut effects = vec![mgfx(FEATURES), mgfx(rest)];
    for folder in ["testdata", "runtime/graphics"] {
        let files = cna_testkit::files_below(&cna_testkit::repository().join(folder));
        for path in files.iter().filter(|it| it.extension().is_some_and(|it| it == "fx")) {
            effects.extend(
                cna_fx::compile(
                    &with_a_pass_for_each_shader(load(path)),
                    &for_monogame(),
                    &mut Disk,
                )
                .unwrap()
                .mgfx,
            );
        }
    }
    assert!(effects.len() > 8);
    assert_glslang_accepts(&effects);
}

/// The input of `mesa.c` for a scene's first shot, bound as MonoGame binds it.
fn mesa_script(effect: &Mgfx, scene: &Scene, folder: &std::path::Path) -> String {
    let (pass, mut script) = (&effect.techniques[0].passes[0], String::new());
    let shaders =
        [pass.vertex_shader, pass.pixel_shader].map(|it| &effect.shaders[it.unwrap() as usize]);
    for (stage, shader) in ["vertex", "pixel"].into_iter().zip(shaders) {
        std::fs::write(folder.join(stage), &shader.code).unwrap();
        _ = writeln!(script, "{stage} {stage}");
    }
    _ = writeln!(script, "uniform posFixup 1 1 -1 {0} {0}", 63.0 / 64.0 / SIDE as f32);
    for buffer in shaders.map(|it| &effect.buffers[usize::from(it.buffers[0])]) {
        let mut vectors = vec![[0.0; 4]; usize::from(buffer.len) / 16];
        for &(number, offset) in &buffer.parameters {
            let it = &effect.parameters[number as usize];
            let (rows, columns) = (usize::from(it.rows), usize::from(it.columns));
            let set = scene.values.iter().find(|found| found.0.name == it.name).map(|it| &it.1);
            let defaults = it.elements.iter().chain([it]).flat_map(floats);
            for (at, &default) in defaults.enumerate() {
                let (element, column, row) = (at / rows / columns, at / rows % columns, at % rows);
                let place = if it.class == Class::Matrix {
                    (element * columns + column, row)
                } else {
                    (element, column)
                };
                vectors[usize::from(offset) / 16 + place.0][place.1] =
                    set.map_or(default, |it| it[(element * rows + row) * columns + column]);
            }
        }
        _ = writeln!(
            script,
            "uniform {} {} {}",
            buffer.name,
            vectors.len(),
            spaced(vectors.as_flattened())
        );
    }
    for sampler in &shaders[1].samplers {
        let name = &effect.parameters[usize::from(sampler.parameter)].name;
        let found = scene.textures.iter().find(|it| it.0.name == *name);
        let texels = found.map(|it| spaced(picture(it.1).iter().map(|&it| f32::from(it) / 255.0)));
        let command = if texels.is_some() { "texture" } else { "sampler" };
        _ = writeln!(
            script,
            "{command} {} {} {}",
            sampler.name,
            sampler.texture_slot,
            texels.unwrap_or_default()
        );
    }
    let Shot { inputs, vertices, .. } = &scene.shots[0];
    for (at, input) in inputs.iter().enumerate() {
        let numbers = vertices[at..].iter().step_by(inputs.len()).flatten();
        _ = writeln!(script, "attribute {} {}", input.name, spaced(numbers));
    }
    script
}

#[test]
fn mesa_draws_the_glsl_as_our_renderer_draws_the_effect() {
    let (effect, folder) = (mgfx(FEATURES), tempfile::tempdir().unwrap());
    let (scene, folder) = (Scene::new(&effect), folder.path());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/mesa.c");
    let built = Command::new("cc")
        .args([source, "-lEGL", "-lGL", "-o", "mesa"])
        .current_dir(folder)
        .status();
    assert!(built.unwrap().success());
    std::fs::write(folder.join("script"), mesa_script(&effect, &scene, folder)).unwrap();
    let script = std::fs::File::open(folder.join("script")).unwrap();
    let output =
        Command::new(folder.join("mesa")).stdin(script).current_dir(folder).output().unwrap();
    assert!(
        output.status.success(),
        "{} {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );

    let ours = for_our_renderer(&SourceFile::new("features.fx", FEATURES)).unwrap();
    let ours = scene.draw(&ours, &effect).unwrap().remove(0).unwrap();
    assert!(is_varied(&ours));
    // MonoGame's half pixel is 63/128, which moves an edge over a centre now and then.
    let wrong = differing(&output.stdout, &ours, 2);
    assert!(wrong <= 4, "{wrong} pixels differ");
}
