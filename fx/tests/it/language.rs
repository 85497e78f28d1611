//! Each feature of the language, against values worked out by hand or by Rust.
//!
//! Every case runs in every shader model, with its operands as inputs, as parameters (so in a
//! preshader) and as constants (so folded), and with and without optimisation.

use cna_formats::Target;
use cna_formats::effect::interpret::{Detail, Environment, Vector, run};
use cna_formats::effect::*;
use cna_fx::Options;

use crate::mojoshader;
use crate::support::{compile_with, reread};

const A: Vector = [0.3, -1.75, 2.5, 0.8];
const B: Vector = [0.6, 0.5, -1.2, 3.0];
const TEXCOORD: Semantic = Semantic { usage: Usage::TexCoord, index: 0 };

struct Fixed;

impl Environment for Fixed {
    /// `a.x` grows by 0.5 to the right and by 1 downwards.
    fn input(&self, invocation: usize, semantic: Semantic) -> Vector {
        if semantic == TEXCOORD { [A[0] + 0.5 * invocation as f32, A[1], A[2], A[3]] } else { B }
    }

    /// Tells what it was asked.
    fn sample(&self, sampler: u16, shape: TextureShape, at: Vector, detail: Detail) -> Vector {
        let z = if shape == TextureShape::Flat { f32::from(sampler) } else { at[2] };
        [
            at[0],
            at[1],
            z,
            match detail {
                Detail::Level(level) => level,
                Detail::Gradients { bias, dx, .. } => bias + 10.0 * dx[1],
            },
        ]
    }
}

/// `body` is that of `float4 f(float4 a, float4 b)`.
fn check_in(targets: &[&str], globals: &str, body: &str, expected: Vector) {
    let [a, b] = [A, B].map(|[x, y, z, w]| format!("float4({x}, {y}, {z}, {w})"));
    let mut text =
        format!("float4 A = {a}, B = {b};\n{globals}\nfloat4 f(float4 a, float4 b) {{ {body} }}\n");
    let mut passes = String::new();
    for (index, arguments) in ["a, b", "A, B", "a, B", &format!("{a}, {b}")].into_iter().enumerate()
    {
        for target in targets {
            let (state, semantic) =
                if target.starts_with('v') { ("Vertex", "POSITION") } else { ("Pixel", "COLOR") };
            text += &format!(
                "float4 {target}_{index}(float4 a : TEXCOORD0, float4 b : TEXCOORD1) : {semantic} {{ return f({arguments}); }}\n"
            );
            passes += &format!("pass {{ {state}Shader = compile {target} {target}_{index}(); }}\n");
        }
    }
    text += &format!("technique T {{ {passes} }}");
    for optimize in [true, false] {
        // Without optimisation a shader may outgrow model 2.
        let options = Options {
            optimize,
            target: if optimize { Target::Xna } else { Target::Fna },
            ..Options::default()
        };
        let effect = reread(
            &compile_with(&text, &options).unwrap_or_else(|error| panic!("{body}: {error}")).effect,
        );
        let seen = mojoshader::load(&effect).unwrap_or_else(|error| panic!("{body}: {error}"));
        for (pass, shader) in effect.shaders().enumerate() {
            let constants = Constants::bind(shader, &effect.parameters);
            let mut theirs = constants.clone();
            // MojoShader's own run of the preshader must serve as well as ours.
            let outputs = shader
                .preshader
                .iter()
                .flat_map(|it| &it.steps)
                .map(|it| it.destination)
                .filter(|it| it.bank == Bank::Output);
            // But it reads a matrix's default transposed, and a struct's as zero.
            let misreads = globals.contains("float2x") || globals.contains("struct");
            for at in outputs.map(|it| it.offset as usize).filter(|_| !misreads) {
                theirs.floats[at / 4][at % 4] =
                    seen.registers[2 * pass + usize::from(shader.model.is_pixel())][at];
            }
            for constants in [constants, theirs] {
                let [outputs, ..] = run::<4>(shader, &constants, &Fixed).unwrap();
                let found = if outputs.discarded {
                    DISCARDED
                } else {
                    *outputs.values.values().next().unwrap()
                };
                let is_close = found.iter().zip(expected).all(|(found, expected)| {
                    (found - expected).abs() < 2e-4 * expected.abs().max(1.0)
                });
                assert!(is_close, "{body}\nexpected {expected:?}, found {found:?}, in\n{shader}");
            }
        }
    }
}

const DISCARDED: Vector = [-999.0; 4];
const ALL: &[&str] = &["vs_2_0", "ps_2_0", "vs_3_0", "ps_3_0"];
const MODEL_3: &[&str] = &["vs_3_0", "ps_3_0"];
const PIXEL: &[&str] = &["ps_2_0", "ps_3_0"];

fn check(body: &str, expected: Vector) {
    check_in(ALL, "", body, expected);
}

#[test]
fn lanewise_operators_and_intrinsics() {
    type Case = (&'static str, fn(f32, f32) -> f32);
    let cases: &[Case] = &[
        ("a * b - a / b + 2", |a, b| a * b - a / b + 2.0),
        ("a % b", |a, b| a % b),
        ("fmod(a * 5, 0.7)", |a, _| a * 5.0 % 0.7),
        ("(int4)(a * 4) / (int4)(b * 3)", |a, b| ((a * 4.0) as i32 / (b * 3.0) as i32) as f32),
        ("(int4)(a * 4) % 3", |a, _| ((a * 4.0) as i32 % 3) as f32),
        ("(a < b) + 2 * (a >= 0.8) + 4 * (a == a) + 8 * (a != b)", |a, b| {
            f32::from(a < b) + 2.0 * f32::from(a >= 0.8) + 12.0
        }),
        ("a > 0 && b > 0 || !(a < 2) ? a : -b", |a, b| {
            if a > 0.0 && b > 0.0 || a >= 2.0 { a } else { -b }
        }),
        ("abs(a) - sign(b)", |a, b| a.abs() - b.signum()),
        ("floor(a) + 10 * ceil(b) + 100 * round(a + b)", |a, b| {
            a.floor() + 10.0 * b.ceil() + 100.0 * (a + b).round()
        }),
        ("trunc(a) + frac(b)", |a, b| a.trunc() + b - b.floor()),
        ("min(a, b) + 10 * max(a, b)", |a, b| a.min(b) + 10.0 * a.max(b)),
        ("saturate(a) + clamp(b, -1, 2)", |a, b| a.clamp(0.0, 1.0) + b.clamp(-1.0, 2.0)),
        ("lerp(a, b, a) + step(a, b)", |a, b| a + a * (b - a) + f32::from(b >= a)),
        ("smoothstep(0, 2, a)", |a, _| {
            let t = (a / 2.0).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }),
        ("sqrt(abs(a)) + rsqrt(abs(b))", |a, b| a.abs().sqrt() + 1.0 / b.abs().sqrt()),
        ("exp(a) + exp2(b) + ldexp(a, b)", |a, b| a.exp() + b.exp2() + a * b.exp2()),
        ("log(abs(a)) + log2(abs(b)) + log10(abs(a))", |a, b| {
            a.abs().ln() + b.abs().log2() + a.abs().log10()
        }),
        ("pow(abs(a), b) + pow(b, 2)", |a, b| a.abs().powf(b) + b * b),
        ("sin(a * 3)", |a, _| (a * 3.0).sin()),
        ("cos(b * 3)", |_, b| (b * 3.0).cos()),
        ("tan(a)", |a, _| a.tan()),
        ("asin(a / 3) + 2 * acos(b / 4)", |a, b| (a / 3.0).asin() + 2.0 * (b / 4.0).acos()),
        ("atan(a)", |a, _| a.atan()),
        ("atan2(a, b)", f32::atan2),
        ("sinh(a) + cosh(a) * 2 + tanh(b)", |a, b| a.sinh() + a.cosh() * 2.0 + b.tanh()),
        ("tanh(a * 1000)", |a, _| a.signum()),
        ("degrees(a) + radians(b)", |a, b| a.to_degrees() + b.to_radians()),
        ("isfinite(a) + isinf(b) + isnan(a)", |_, _| 1.0),
    ];
    for (expression, function) in cases {
        check(
            &format!("return {expression};"),
            std::array::from_fn(|lane| function(A[lane], B[lane])),
        );
    }
}

#[test]
fn geometric_intrinsics() {
    check(
        "return float4(dot(a, b), dot(a.xyz, b.xyz), dot(a.zw, b.xy), length(a.xw));",
        [-1.295, -3.695, 1.9, 0.73_f32.sqrt()],
    );
    check(
        "return float4(cross(a.xyz, b.xyz), distance(a.xy, b.xy));",
        [0.85, 1.86, 1.2, 5.1525_f32.sqrt()],
    );
    let len = 9.4025_f32.sqrt();
    check(
        "return float4(normalize(a.xyz), normalize(b.ww).x);",
        [0.3 / len, -1.75 / len, 2.5 / len, 0.5_f32.sqrt()],
    );
    check(
        "return float4(reflect(a.xy, b.xy), faceforward(a.zw, a.xy, b.xy));",
        [1.134, -1.055, 2.5, 0.8],
    );
    check(
        "return float4(refract(float2(b.x, -a.w), float2(0, 1), b.y), refract(float2(b.x, -a.w), float2(0, 1), b.w));",
        [0.3, -0.91_f32.sqrt(), 0.0, 0.0],
    );
    check("return lit(a.x, b.y, b.w) + 10 * dst(a, b);", [11.0, -8.45, 25.125, 31.0]);
    check("return float4(all(a), any(a * 0), all(a > 0), any(a < 0));", [1.0, 0.0, 0.0, 1.0]);
    check(
        "float s, c, w; sincos(a.x, s, c); float r = modf(a.y, w); return float4(s, c, r, w);",
        [0.3_f32.sin(), 0.3_f32.cos(), -0.75, -1.0],
    );
    check(
        "float e, m = frexp(a.z, e); return float4(m, e, D3DCOLORtoUBYTE4(a).zw);",
        [0.625, 2.0, 76.0, 204.0],
    );
}

#[test]
fn matrices_in_both_packings() {
    for packing in ["", "row_major", "#pragma pack_matrix(row_major)\n"] {
        let globals = format!("{packing} float2x3 M = {{ 1, 2, 3, 4, 5, 6 }};");
        check_in(ALL, &globals, "return float4(mul(a.xy, M), M._21);", [-6.7, -8.15, -9.6, 4.0]);
        check_in(
            ALL,
            &globals,
            "return float4(mul(M, a.xyz), M[1].z, transpose(M)[2][0]);",
            [4.3, 7.45, 6.0, 3.0],
        );
    }
    check("return (float4)mul(float2x2(a), float2x2(b));", [2.28, -5.1, 0.54, 3.65]);
    check(
        "float3x3 m = float3x3(a.xyz, b.xyz, 1, 0, 2); m._m20_m21 += 1; return float4(determinant(m), ((float2x2)m)[1], m._32);",
        [5.96, 0.6, 0.5, 1.0],
    );
}

#[test]
fn variables_functions_and_conversions() {
    check("a.wx = b.xy; a.y++; --a.z; a *= 2; return a;", [1.0, -1.5, 3.0, 1.2]);
    check(
        "float2 cut = a; int whole = b.z; bool truth = a.y; return float4(cut, whole, truth);",
        [0.3, -1.75, -1.0, 1.0],
    );
    check(
        "return float4(7 / 2, 7 / 2.0, 0x10 | 010, 1e1f + .5h) + 0.0.xxxx;",
        [3.0, 3.5, 24.0, 10.5],
    );
    let types = "typedef vector<float, 2> Pair; struct Inner { Pair p[2]; }; struct Outer { float x; Inner inner; };";
    check_in(
        ALL,
        types,
        "Outer o = (Outer)1; Inner i = { a }; o.inner = i; o.inner.p[1].y = b.w; return float4(o.x, o.inner.p[0].y, o.inner.p[1]);",
        [1.0, -1.75, 2.5, 3.0],
    );
    let overloads = "float g(float x) { return 1; } float g(float2 x) { return 2; } float g(int x) { return 3; } float h(float x, float y = 4) { return y; }";
    check_in(ALL, overloads, "return float4(g(a.x), g(a.xy), g(1), h(a.x));", [1.0, 2.0, 3.0, 4.0]);
    let outputs = "static float calls = 10; static const float K[] = { 5, 6 }; void g(inout float x, out float2 y) { y = x; x += K[1]; calls++; }";
    check_in(
        ALL,
        outputs,
        "g(a.x, a.zy); g(b.x, b.yz); B.w = calls; return float4(a.xyz, B.w);",
        [6.3, 0.3, 0.3, 12.0],
    );
    check_in(
        ALL,
        "struct Light { float3 color; int count; }; Light L[2] = { 1, 2, 3, 4, 5, 6, 7, 8 }; bool On = true;",
        "return On ? float4(L[1].color * a.x, L[0].count) : 0;",
        [1.5, 1.8, 2.1, 4.0],
    );
}

#[test]
fn indices_that_are_not_constant() {
    check_in(
        ALL,
        "int Next[3] < int Note = 1; >= { 1, 2, 0 };",
        "return Next[Next[Next[a.x]]] + 10 * Next[Next[a.x]];",
        [20.0; 4],
    );
    check_in(
        ALL,
        "float2 T[4] = { 1, 2, 3, 4, 5, 6, 7, 8 };",
        "return float4(T[a.z] + T[b.w], T[T[a.x].x]);",
        [12.0, 14.0, 3.0, 4.0],
    );
    check(
        "float t[3] = { 1, 2, 3 }; t[a.z] = 9; t[a.x] += 4; return float4(t[0], t[1], t[2], a[b.w]);",
        [5.0, 2.0, 9.0, 0.8],
    );
}

#[test]
fn branches_and_jumps() {
    for attribute in ["", "[branch]", "[flatten]"] {
        check(
            &format!(
                "{attribute} if (a.x < b.x) {{ a.y = 7; {attribute} if (a.z < b.z) a = 0; else a.w *= 2; }} else a.z = 8; return a;"
            ),
            [0.3, 7.0, 2.5, 1.6],
        );
        check(
            &format!(
                "{attribute} if (a.y > 0) return 1; a += 1; if (a.z > 3) {{ if (b.x < 0) return 2; return a; }} return 3;"
            ),
            [1.3, -0.75, 3.5, 1.8],
        );
    }
}

#[test]
fn loops_unrolled_and_kept() {
    for attribute in ["", "[unroll]", "[loop]"] {
        check(
            &format!("{attribute} for (int i = 0; i < 3; i++) a += b * i; return a;"),
            [2.1, -0.25, -1.1, 9.8],
        );
        check(
            &format!(
                "float s = 0; {attribute} for (int i = 0; i < 4; i++) {{ if (a[i] < 0) continue; if (a[i] > 2) break; s += a[i]; }} return float4(s, i, 0, 0);"
            ),
            [0.3, 2.0, 0.0, 0.0],
        );
        check(
            &format!(
                "{attribute} for (int i = 0; i < 4; i++) {{ if (i > a.z) return a * i; a.x++; }} return 0;"
            ),
            [9.9, -5.25, 7.5, 2.4],
        );
        check(
            &format!("int i = 0; {attribute} do {{ a.xy = a.yx; }} while (++i < 3); return a;"),
            [-1.75, 0.3, 2.5, 0.8],
        );
    }
    check("[unroll(4)] while (a.y < 0) a.y += 1; return a;", [0.3, 0.25, 2.5, 0.8]);
    check_in(
        MODEL_3,
        "",
        "int n = 0; while (a.x < 20) { a.x *= 2; for (int j = 0; j < b.w; j++) n++; } return float4(a.x, n, 0, 0);",
        [38.4, 21.0, 0.0, 0.0],
    );
    check_in(
        MODEL_3,
        "",
        "int n = 0; while (n++ < a.z) a.x += 1; while (true) { if (++a.y > 1) break; } return float4(a.xy, n, 0);",
        [3.3, 1.25, 4.0, 0.0],
    );
    check_in(
        &["vs_2_0", "vs_3_0", "ps_3_0"],
        "int N = 3; float4 T[3] = { 1.xxxx, 2.xxxx, 4.xxxx };",
        "for (int i = 0; i < N; i++) a += T[i]; return a;",
        [7.3, 5.25, 9.5, 7.8],
    );
}

#[test]
fn textures_derivatives_and_discarding() {
    check_in(
        PIXEL,
        "sampler S[3];",
        "float4 sum = 0; [loop] for (int i = 0; i < 3; i++) sum += tex2D(S[i], b.xy); return sum;",
        [1.8, 1.5, 3.0, 0.0],
    );
    let samplers = "sampler S : register(s3); samplerCUBE C; sampler3D V; float4 read(sampler s, float2 at) { return tex2D(s, at); }";
    check_in(PIXEL, samplers, "return read(S, a.zy) + tex1D(S, a.w);", [3.3, -0.95, 6.0, 0.0]);
    check_in(
        PIXEL,
        samplers,
        "return texCUBE(C, b.xyz) + tex3D(V, a.wzy);",
        [1.4, 3.0, -2.95, 0.0],
    );
    check_in(
        PIXEL,
        samplers,
        "return tex2Dproj(S, b) + tex2Dbias(S, b);",
        [0.8, 0.5 + 0.5 / 3.0, 6.0, 3.0],
    );
    check_in(MODEL_3, samplers, "return tex2Dlod(S, b * 2);", [1.2, 1.0, 3.0, 6.0]);
    check_in(
        &["ps_3_0"],
        samplers,
        "return tex2Dgrad(S, b.xy, a.yz, a.zw);",
        [0.6, 0.5, 3.0, 25.0],
    );
    check_in(PIXEL, "", "clip(abs(a)); if (a.x > 1) discard; return b;", B);
    check_in(PIXEL, "", "clip(a.xzwy); return b;", DISCARDED);
    check_in(PIXEL, "", "if (a.x < 1) discard; return b;", DISCARDED);
    let effect = crate::support::compile(
        "float4 f(float4 a : TEXCOORD0) : COLOR { return float4(ddx(a.x), ddy(a.x * 3), fwidth(a.xy)); } technique { pass { PixelShader = compile ps_3_0 f(); } }",
    );
    let [outputs, ..] = run::<4>(
        effect.shaders().next().unwrap(),
        &Constants::bind(effect.shaders().next().unwrap(), &[]),
        &Fixed,
    )
    .unwrap();
    assert_eq!(
        outputs.values.values().next().unwrap().map(|it| (it * 10.0).round()),
        [5.0, 30.0, 15.0, 0.0]
    );
}

#[test]
fn macros_and_conditionals() {
    let macros = "#define TWICE(x) ((x) * 2)\n#define JOIN(a, b) a##b\n#define a a\n#define LONG 1 + \\\n 2\n\
        #if defined(TWICE) && (LONG) == 3 || 1 / 0\n#define PICK 5\n#elif 1\n#error wrong\n#else\nwhat's this\n#endif\n#undef LONG\n#ifndef LONG\n#define LONG 6\n#endif";
    check_in(
        &["ps_2_0"],
        macros,
        "return JOIN(float, 4)(TWICE(TWICE(a.x)), PICK, LONG, JOIN(, 7));",
        [1.2, 5.0, 6.0, 7.0],
    );
}

#[test]
fn isnan_can_choose_and_be_scaled() {
    let targets = ["vs_2_0", "ps_2_0", "vs_3_0", "ps_3_0"];
    let body = "float nan = exp2(10000 * a.x) - exp2(10000 * b.x);
        return float4(isnan(nan) ? 2 : 3, isnan(a.y) ? 2 : 3, 5 * isnan(nan), !isnan(nan));";
    check_in(&targets, "", body, [2.0, 3.0, 5.0, 0.0]);
}

#[test]
fn a_constructor_of_variables_can_be_assigned_to() {
    check(
        "float2 p; float3 q = 0; float4(p, q.zx) = a * 2; return float4(p.yx, q.xz);",
        [A[1], A[0], A[3], A[2]].map(|it| it * 2.0),
    );
}

#[test]
fn a_switch_takes_one_case_and_a_struct_may_be_empty() {
    let functions = "struct Nothing {}; [call] float pick(Nothing n, float x) {
        float y = 1;
        switch (x) { default: y = 7; break; case 0: case -1: { y += 2; break; } case 2: return 5; }
        return y;
    }";
    let body = "Nothing n; return float4(pick(n, a.x), pick(n, a.y), pick(n, a.z), pick(n, b.w));";
    check_in(ALL, functions, body, [3.0, 3.0, 5.0, 7.0]);
}
