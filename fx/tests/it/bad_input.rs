//! Wrong sources get a place and a reason; huge ones and damaged binaries are refused.

use cna_formats::effect::{Constants, EffectError, MAX_EFFECT_LEN, read};
use cna_fx::{Code, Diagnostic, Options, SourceFile};

use crate::effects::SPRITE;
use crate::support::{compile, compile_with};

fn error(globals: &str, body: &str) -> Diagnostic {
    let text = format!(
        "{globals}\nfloat4 f(float4 a : TEXCOORD0) : COLOR {{ {body} }}\ntechnique {{ pass {{ PixelShader = compile ps_3_0 f(); }} }}"
    );
    compile_with(&text, &Options::default())
        .err()
        .unwrap_or_else(|| panic!("this compiled: {text}"))
}

#[test]
fn errors_give_the_place_and_the_remedy() {
    let cases = [
        (
            "float4 A : register(c0), B : register(c0);",
            "return a * A + B.wzyx * a.x;",
            Code::Name,
            "f",
            "share a register",
        ),
        (
            "sampler S;",
            "return tex2D(S, a.xy) + texCUBE(S, a.xyz);",
            Code::Type,
            "texCUBE",
            "two shapes",
        ),
        ("float4 Color;", "return Colour;", Code::Name, "Colour", "did you mean `Color`?"),
        ("", "return saturat(a);", Code::Name, "saturat", "did you mean `saturate`?"),
        ("", "return a.xy;", Code::Type, "xy", "give all 4 components"),
        ("", "return float4(a.xy, 1);", Code::Type, "float4", "4 components, but 3"),
        ("", "a.x = 1 return a;", Code::Syntax, "1", "expected `;`"),
        ("", "return a[4];", Code::Type, "4", "outside"),
        ("", "const float k = 1; k = 2; return a;", Code::Type, "=", "not `const`"),
        ("", "break; return a;", Code::Syntax, "break", "not inside a loop"),
        ("", "a = 1;", Code::Type, "f", "returns no value"),
        (
            "float4 g(float4 x) { return g(x); }",
            "return g(a);",
            Code::Unsupported,
            "g",
            "recursion",
        ),
        (
            "sampler S = sampler_state { AddressU = Clmap; };",
            "return a;",
            Code::State,
            "Clmap",
            "Clamp",
        ),
        ("#define BAD missing", "return BAD;", Code::Name, "BAD", "`missing` is not declared"),
        ("#include \"gone.fxh\"", "", Code::Include, "\"gone.fxh\"", "cannot find"),
        ("#if 1", "", Code::Preprocessor, "if", "no `#endif`"),
        ("tbuffer B { float x; }", "", Code::Unsupported, "tbuffer", "shader model 4"),
        (
            "Texture2D T; SamplerState S;",
            "return T.Gather(S, a.xy);",
            Code::Unsupported,
            "Gather",
            "`SampleLevel`",
        ),
        (
            "Texture2D T; SamplerState S;",
            "return T.Sample(S, a.xy, 1);",
            Code::Type,
            "Sample",
            "offset",
        ),
        ("", "return (int)a.x << 1;", Code::Unsupported, "<<", "shader model 4"),
        (
            "",
            "switch (a.x) { case 1: if (a.y) break; a = 0; }",
            Code::Unsupported,
            "break",
            "last statement",
        ),
        (
            "",
            "switch (a.x) { case 1: discard; a = 0; case 2: break; }",
            Code::Syntax,
            "discard",
            "falls through",
        ),
        (
            "PixelShader P = compile ps_4_0 f();",
            "return a;",
            Code::Unsupported,
            "ps_4_0",
            "`ps_3_0`",
        ),
    ];
    for (globals, body, code, place, words) in cases {
        let error = error(globals, body);
        assert_eq!((error.code, &error.file.text[error.range.clone()]), (code, place), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn growth_without_bound_is_refused() {
    let chain = |first: &str, step: &dyn Fn(usize) -> String| {
        first.to_owned() + &String::from_iter((1..60).map(step))
    };
    let cases = [
        (chain("#define M0 a+\n", &|n| format!("#define M{n} M{0} M{0}\n", n - 1)), "return M59 a;".into()),
        ("#define D(x) J(x, x)\n#define J(x, y) x##y".into(), format!("return {}a{};", "D(".repeat(60), ")".repeat(60))),
        (chain("float4 g0(float4 x) { return x; }", &|n| format!("float4 g{n}(float4 x) {{ return g{0}(x) + g{0}(x); }}", n - 1)), "return g59(a);".into()),
        (chain("struct S0 { float x; };", &|n| format!("struct S{n} {{ S{0} a, b; }};", n - 1)), String::new()),
        ("float Huge[100000][100000];".into(), String::new()),
        (String::new(), format!("return {}a;", "(".repeat(100_000))),
        (String::new(), format!("return {}a;", "- ".repeat(100_000))),
        (String::new(), format!("return a{};", ".xyzw".repeat(100_000))),
        (String::new(), "{".repeat(100_000)),
        (String::new(), "if (a.x) ".repeat(100_000)),
        (String::new(), "for (int i = 0; i >= 0; i++) a += 1; return a;".into()),
        (String::new(), "[unroll] for (int i = 0; i < 999; i++) [unroll] for (int j = 0; j < 999; j++) a = sin(a); return a;".into()),
    ];
    for (globals, body) in cases {
        let error = error(&globals, &body);
        assert_eq!(error.code, Code::TooComplex, "{error}");
    }
    let files = [SourceFile::new("a", "#include \"b\""), SourceFile::new("b", "\n#include \"a\"")];
    let error = cna_fx::compile(&files[0], &Options::default(), &mut &files[..]).unwrap_err();
    assert!(
        error.code == Code::Include && error.to_string().contains("include each other"),
        "{error}"
    );
}

#[test]
fn the_deepest_code_allowed_fits_a_threads_stack() {
    let nest = |inner: &str| format!("{}{inner}{}", "abs(1 + ".repeat(60), ")".repeat(60));
    let functions: String = (1..20)
        .map(|n| format!("float4 g{n}(float4 x) {{ return {}; }}", nest(&format!("g{}(x)", n - 1))))
        .collect();
    assert_eq!(
        error(&format!("float4 g0(float4 x) {{ return x; }} {functions}"), "return g19(a);").code,
        Code::TooComplex
    );
}

#[test]
fn damaged_sources_never_panic() {
    let words: Vec<_> = SPRITE.split_inclusive(|it: char| !it.is_alphanumeric()).collect();
    let mut random = fastrand::Rng::with_seed(7);
    let outcomes = (0..3000).map(|_| {
        let mut damaged = words.clone();
        damaged[random.usize(..words.len())] =
            if random.bool() { "" } else { words[random.usize(..words.len())] };
        compile_with(&damaged.concat(), &Options::default()).is_ok()
    });
    assert!((1..3000).contains(&outcomes.filter(|&it| it).count()));
}

#[test]
fn damaged_binaries_are_refused() {
    let binary = cna_writers::effect::to_xna_vec(&compile(SPRITE)).unwrap();
    for len in 0..binary.len() {
        assert!(read(&binary[..len]).is_err(), "{len}");
    }
    assert_eq!(read(&vec![0; MAX_EFFECT_LEN + 1]), Err(EffectError::TooLarge(MAX_EFFECT_LEN + 1)));
    let mut refused = 0;
    for (at, word) in (0..binary.len())
        .step_by(4)
        .flat_map(|at| [0, 5, 0x7FFF_FFF0, u32::MAX].map(|word| (at, word)))
    {
        let mut damaged = binary.clone();
        damaged[at..at + 4].copy_from_slice(&word.to_le_bytes());
        match read(&damaged) {
            Ok(effect) => effect.shaders().for_each(|it| {
                drop((it.to_string(), it.validate(), Constants::bind(it, &effect.parameters)))
            }),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > binary.len() / 4);
}

#[test]
fn more_vectors_than_can_be_numbered_are_refused() {
    let body = "float big[16384]; float b = 2;
        [branch] if (a.x > 0) { big = (float[16384])a.y; b = a.z; } return b;";
    assert!(error("", body).to_string().contains("changes over 16384 vectors"));

    let text = "float4 f(float a[16384] : TEXCOORD0, float b : COLOR) : COLOR { return b; }
        technique { pass { PixelShader = compile ps_3_0 f(); } }";
    let error = compile_with(text, &Options::default()).err().unwrap();
    assert!(error.to_string().contains("over 16384 inputs"), "{error}");
}

#[test]
fn one_statement_of_huge_arrays_is_refused_before_they_take_room() {
    let arrays: Vec<_> = (0..100_000).map(|it| format!("t{it}[16384]")).collect();
    let error = error(&format!("texture {};", arrays.join(", ")), "return a;");
    assert!(error.to_string().contains("the global variables hold more than"), "{error}");
}

#[test]
fn a_binary_with_empty_structs_inside_another_is_refused() {
    let mut effect = compile(
        "struct S { float4 x; }; S P; float4 f() : COLOR { return P.x; }
        technique { pass { PixelShader = compile ps_3_0 f(); } }",
    );
    let outer = &mut effect.parameters[0].declaration;
    let mut empty = outer.clone();
    empty.members.clear();
    outer.members.push(empty);
    let error = read(&cna_writers::effect::to_xna_vec(&effect).unwrap()).unwrap_err();
    assert!(error.to_string().ends_with("a struct holds an empty struct"), "{error}");
}
