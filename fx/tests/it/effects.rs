//! Parameters, states and techniques, as we and MojoShader read them back.

use cna_formats::effect::*;
use cna_formats::inspect::inspect_effect;
use cna_formats::verify::verify;
use cna_formats::{Profile, Target};
use cna_fx::{Code, Options};

use crate::mojoshader;
use crate::support::{World, compile, compile_with};

pub const SPRITE: &str = r#"
float Cells = 4;
shared float4x4 Transform : WORLDVIEWPROJECTION < string UIName = "Trans" "form"; int Order = -2; >;
int2 Steps[2] = { 1, 2, 3, 4 };
static const float Half = 0.5;
texture Picture;
sampler Screen : register(s0);
sampler2D Detail = sampler_state { texture = <Picture>; MinFilter = LINEAR; AddressU = Mirror; MipMapLodBias = -Half; };
float4 Main(float2 uv : TEXCOORD0, uniform bool isBright) : COLOR0 {
    return tex2D(Detail, uv * (Cells * Half)) * (isBright ? 2 : 1);
}
technique Sprite < bool Fast = true; > {
    pass First {
        AlphaBlendEnable = true; SrcBlend = SrcAlpha; ColorWriteEnable = RED | BLUE; DepthBias = 0.25;
        BlendFactor = float4(1, 0, 0.2, 1); StencilMask = 0xFFFFFFFF;
        PixelShader = compile ps_1_1 Main(true);
    }
}"#;

fn bytes(effect: &CompiledEffect) -> Vec<u8> {
    cna_writers::effect::to_xna_vec(effect).unwrap()
}

fn pixel_effect(globals: &str, target: &str, body: &str) -> String {
    format!(
        "{globals} float4 f(float4 a : TEXCOORD0) : COLOR {{ {body} }} technique {{ pass {{ PixelShader = compile {target} f(); }} }}"
    )
}

#[test]
fn mojoshader_sees_defaults_annotations_and_states() {
    let seen = mojoshader::load(&compile(SPRITE)).unwrap().reflection;
    let zeros = " 0".repeat(16);
    assert_eq!(
        seen,
        [
            "parameter Cells: type 3 class 0 1x1[0] = 40800000 0 0 0",
            &format!(
                "parameter Transform:WORLDVIEWPROJECTION type 3 class 2 4x4[0] ={zeros} UIName: type 4 = Transform Order: type 2 class 0 1x1[0] = fffffffe 0 0 0"
            ),
            "parameter Steps: type 2 class 1 1x2[2] = 1 2 0 0 3 4 0 0",
            "parameter Picture: type 5",
            "parameter Screen: type 10",
            "parameter Detail: type 12 texture=Picture 10=2 5=2 12=bf000000",
            "pass Sprite First 13=1 6=5 73=5 98=3e800000 96=ffff0033 28=ffffffff 147",
        ]
    );
}

#[test]
fn a_sprite_shader_keeps_xnas_slots_and_header() {
    let effect = compile(SPRITE);
    let shader = effect.shaders().next().unwrap();
    assert_eq!(shader.model.to_string(), "ps_2_0");
    // `s0` stays free for SpriteBatch's texture, although this shader does not read it.
    assert_eq!(
        shader.constants.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["s1: sampler2D Detail"]
    );
    // Blend, depth, rasterizer and the second sampler's state; and the second texture.
    assert_eq!(bytes(&effect)[4..16], [16, 0, 0, 0, 0b1_0111, 0, 0, 0, 0b10, 0, 0, 0]);
    assert_eq!(read(&cna_writers::effect::to_vec(&effect).unwrap()).unwrap(), effect);
}

#[test]
fn inspect_disassembles_and_verify_names_formats() {
    let binary = bytes(&compile(SPRITE));
    let text = inspect_effect(&binary).unwrap().to_string();
    for part in [
        "name: Cells, type: float, value: [4]",
        "SrcBlend = SrcAlpha",
        "mul c0.x, in0.x, (0.5)",
        "texld r0, r0, s1",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert_eq!(verify(&binary, Target::Fna).findings, []);
    assert_eq!(verify(&binary[..binary.len() - 8], Target::Fna).findings[0].code, "damaged-file");
    assert!(
        verify(&binary, Target::MonoGame).findings[0].message.contains("it needs MonoGame's MGFX")
    );
    assert_eq!(
        read(b"MGFX\x0a\0").unwrap_err().to_string(),
        "expected a Direct3D 9 effect (fx_2_0), found MonoGame's MGFX version 10"
    );
}

#[test]
fn an_unused_column_moves_nothing() {
    let effect = compile(&pixel_effect(
        "float4x4 M : register(c4); float4 After : register(ps, c2);",
        "ps_2_0",
        "return float4(mul(a, M).xz, After.zw);",
    ));
    let table: Vec<_> =
        effect.shaders().next().unwrap().constants.iter().map(ToString::to_string).collect();
    assert_eq!(table, ["c4-c6: float4x4 M", "c2: float4 After"]);
}

#[test]
fn an_array_chooses_the_shader() {
    let text = |index: u32| {
        format!(
            "int Table[3] = {{ 1, 0, 1 }}; int Index = {index}; float4 Red = 3, Green = 5;
        float4 f(uniform float4 color) : COLOR {{ return color; }}
        PixelShader All[2] = {{ compile ps_2_0 f(Red), compile ps_2_0 f(Green) }};
        technique {{ pass {{ PixelShader = (All[Table[Index]]); }} }}"
        )
    };
    for (index, (name, value)) in [(0, ("Green", 5.0)), (1, ("Red", 3.0)), (2, ("Green", 5.0))] {
        let effect = compile(&text(index));
        let shader =
            effect.techniques[0].passes[0].states[0].value.shader(&effect.parameters).unwrap();
        assert_eq!(shader.constants[0].declaration.name, name);
        assert_eq!(mojoshader::load(&effect).unwrap().registers[1][0], value);
    }
}

#[test]
fn a_state_may_be_computed() {
    let output = compile_with(
        "float Bias = 3; technique { pass { DepthBias = (Bias * 2); } }",
        &Options::default(),
    )
    .unwrap();
    assert_eq!(output.remarks[0].code, Code::IgnoredState);
    let effect = crate::support::reread(&output.effect);
    let StateValue::Expression(code) = &effect.techniques[0].passes[0].states[0].value else {
        panic!("{effect:?}")
    };
    assert_eq!(code.evaluate(&effect.parameters)[0], 6.0);
}

#[test]
fn preshaders_can_be_switched_off() {
    let text = pixel_effect("float T;", "ps_2_0", "return a * sin(T);");
    let [with, without] = [true, false].map(|preshaders| {
        compile_with(&text, &Options { preshaders, ..Options::default() }).unwrap().effect
    });
    let [with, without] = [&with, &without].map(|it| it.shaders().next().unwrap());
    assert_eq!((with.preshader.is_some(), with.instructions.len()), (true, 2));
    assert_eq!((without.preshader.is_some(), without.instructions.len()), (false, 7));
}

#[test]
fn xna_holds_to_limits_where_fna_promotes() {
    let cases = [
        (
            "",
            "for (int i = 0; i < 40; i++) a = frac(a * a + i); return a;",
            "arithmetic instruction slots, but ps_2_0 has 64",
        ),
        (
            "sampler S;",
            "for (int i = 0; i < 5; i++) a = tex2D(S, a.xy); return a;",
            "needs 4 levels of dependent texture reads",
        ),
        (
            "float4 T[40];",
            "float4 s = 0; for (int i = 0; i < 40; i++) s += a * T[i]; return s;",
            "needs 40 constant registers",
        ),
        ("", "while (a.x < 9) a *= 2; return a;", "has no constant bound"),
        ("", "return ddx(a);", "`ddx` needs shader model 3"),
    ];
    for (globals, body, message) in cases {
        let text = pixel_effect(globals, "ps_2_0", body);
        let error = compile_with(&text, &Options { target: Target::Xna, ..Options::default() })
            .unwrap_err();
        assert!(error.code == Code::Profile && error.message.contains(message), "{error}");
        let output = compile_with(&text, &Options::default()).unwrap();
        assert_eq!(
            (output.remarks[0].code, output.effect.shaders().next().unwrap().model.major),
            (Code::Promoted, 3)
        );
    }
    let uneven =
        pixel_effect("sampler S;", "ps_3_0", "while (a.x < 9) a += tex2D(S, a.xy); return a;");
    assert!(
        compile_with(&uneven, &Options { target: Target::Xna, ..Options::default() })
            .unwrap_err()
            .message
            .contains("gradients")
    );
    compile(&uneven);
    let reach = Options { target: Target::Xna, profile: Profile::Reach, ..Options::default() };
    assert_eq!(
        compile_with(&pixel_effect("", "ps_3_0", "return a;"), &reach).unwrap_err().code,
        Code::Profile
    );
}

#[test]
fn a_wide_blur_fits_ps_2_0() {
    let text = pixel_effect(
        "sampler S; float2 Offsets[15]; float Weights[15];",
        "ps_2_0",
        "float4 s = 0; for (int i = 0; i < 15; i++) s += tex2D(S, a.xy + Offsets[i]) * Weights[i]; return s;",
    );
    let effect =
        compile_with(&text, &Options { target: Target::Xna, ..Options::default() }).unwrap().effect;
    assert_eq!(effect.shaders().next().unwrap().instructions.len(), 46);
}

#[test]
fn a_long_loop_that_may_stop_early_needs_few_registers() {
    let text = pixel_effect(
        "",
        "ps_3_0",
        "[unroll] for (int i = 0; i < 60; i++) { a = frac(a * a + 0.3); if (a.x > 0.9) break; } return a;",
    );
    assert!(!compile(&text).shaders().next().unwrap().to_string().contains("r9"));
}

#[test]
fn every_semantic_reaches_its_register() {
    for model in ["vs_2_0", "vs_3_0"] {
        let effect = compile(&format!("struct Out {{ float4 p : SV_POSITION; float fog : FOG; float size : PSIZE; float2x3 m : TEXCOORD2; }};
            Out f(float4 p : POSITION, inout float3 c : COLOR1) {{ Out o = {{ p, 2, 3, 4, 5, 6, 7, 8, 9 }}; c = 0.5; return o; }}
            technique {{ pass {{ VertexShader = compile {model} f(); }} }}"));
        mojoshader::load(&effect).unwrap();
        let values =
            World { seed: 0, jitter: 0.0 }.run(effect.shaders().next().unwrap(), &[]).values;
        let first = |usage, index| values[&Semantic { usage, index }][0];
        assert_eq!(
            [
                first(Usage::Fog, 0),
                first(Usage::PSize, 0),
                first(Usage::TexCoord, 4),
                first(Usage::Color, 1)
            ],
            [2.0, 3.0, 6.0, 0.5]
        );
    }
    let effect = compile("void f(float2 p : VPOS, float side : VFACE, float3 n : NORMAL, out float4 a : COLOR0, out float4 b : COLOR1, out float d : DEPTH) { a = p.xyxy; b = side; d = n.z; }
        technique { pass { PixelShader = compile ps_3_0 f(); } }");
    mojoshader::load(&effect).unwrap();
    let text = effect.shaders().next().unwrap().to_string();
    for line in
        ["dcl vPos.xy", "dcl vFace", "dcl_normal0 v0.xyz", "mov oC0, vPos.xyxy", "mov oDepth, v0.z"]
    {
        assert!(text.contains(line), "{line} is not in {text}");
    }
}
