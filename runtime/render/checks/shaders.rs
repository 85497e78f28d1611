//! Shaders give what the reference interpreter gives.

use cna_formats::SurfaceFormat;
use cna_formats::effect::interpret::{self, Detail, Environment};
use cna_formats::effect::*;
use cna_render::{PrimitiveType, SamplerState};

use super::support::*;

/// The one colour of every texture.
const TEXEL: Vector = [0.25, 0.5, 0.75, 0.875];
/// What shows where nothing was drawn.
const UNTOUCHED: Vector = [-77.0; 4];
const COLOR: Semantic = Semantic { usage: Usage::Color, index: 0 };
const POSITION: Semantic = Semantic { usage: Usage::Position, index: 0 };
const SIDE: usize = 8;

/// Varyings that are exact in binary, so that both sides take the same branches.
fn vectors(x: f32, y: f32) -> [Vector; 2] {
    [
        [x / 8.0 + 0.0625, y / 8.0 + 0.03125, (x - y) / 4.0 + 0.125, 0.75],
        [x / 2.0 - 1.75, 1.125 - y / 4.0, 0.375, (x + y) / 16.0 + 0.25],
    ]
}

struct Inputs<F>(F);

impl<F: Fn(usize, Semantic) -> Vector> Environment for Inputs<F> {
    fn input(&self, invocation: usize, semantic: Semantic) -> Vector {
        self.0(invocation, semantic)
    }

    fn sample(&self, _: u16, _: TextureShape, _: Vector, _: Detail) -> Vector {
        TEXEL
    }
}

fn canvas(variant: Variant) -> Canvas {
    use cna_formats::TextureShape::*;
    let mut canvas = Canvas::floats(variant, [SIDE as u32; 2]);
    for shape in [Flat, Cube, Volume] {
        let layout = layout(shape, SurfaceFormat::Vector4, [1; 3], 1);
        canvas
            .bind(layout, SamplerState::POINT_CLAMP, |_, _| bytemuck::cast_slice(&TEXEL).to_vec());
    }
    canvas.clear(UNTOUCHED);
    canvas
}

fn instruction(opcode: Opcode, to: Option<Register>, sources: &[Register]) -> Instruction {
    let (destination, sources) =
        (to.map(|it| Destination::new(it, 15)), sources.iter().map(|&it| it.into()).collect());
    Instruction { opcode, control: 0, destination, predicate: None, sources }
}

fn port(register: Register, semantic: Semantic) -> Port {
    Port { register: Destination::new(register, 15), role: Role::Varying(semantic) }
}

/// A shader of model 3 that copies inputs to outputs.
fn copier(stage: Stage, semantics: &[Semantic]) -> Bound {
    let (mut interface, mut instructions) = (Vec::new(), Vec::new());
    for (index, &semantic) in (0..).zip(semantics) {
        let file =
            if stage == Stage::Pixel { RegisterFile::ColorOut } else { RegisterFile::Output };
        interface.push(port(RegisterFile::Input.at(index), semantic));
        interface.extend((stage == Stage::Vertex).then(|| port(file.at(index), semantic)));
        instructions.push(instruction(
            Opcode::Mov,
            Some(file.at(index)),
            &[RegisterFile::Input.at(index)],
        ));
    }
    let model = Model { stage, major: 3, minor: 0 };
    let shader = Shader {
        model,
        constants: Vec::new(),
        preshader: None,
        definitions: Vec::new(),
        interface,
        instructions,
    };
    Bound(shader, Constants::default())
}

/// What the renderer and the interpreter make of a pixel shader's first colour.
pub fn run_pixel_shader(variant: Variant, shader: &Bound) -> Vec<(Vector, Vector)> {
    let mut semantics = vec![POSITION];
    semantics.extend(shader.0.interface.iter().filter_map(|port| match port.role {
        Role::Varying(semantic) if semantic.usage != Usage::Position => Some(semantic),
        _ => None,
    }));
    let mut canvas = canvas(variant);
    canvas
        .triangles(&[copier(Stage::Vertex, &semantics), shader.clone()], &canvas.covering(vectors));
    let expected = |at: usize| {
        let (x, y) = (at % SIDE, at / SIDE);
        let inputs = Inputs(|invocation: usize, semantic: Semantic| {
            let [x, y] = [x & !1 | invocation & 1, y & !1 | invocation >> 1].map(|it| it as f32);
            match semantic.usage {
                Usage::PixelPosition => [x, y, 0.0, 1.0],
                Usage::Face => [1.0; 4],
                _ => vectors(x, y)[vector_of(semantic).max(1) - 1],
            }
        });
        let outputs =
            &interpret::run::<4>(&shader.0, &shader.1, &inputs).unwrap()[y % 2 * 2 + x % 2];
        outputs.values.get(&COLOR).copied().filter(|_| !outputs.discarded).unwrap_or(UNTOUCHED)
    };
    canvas.pixels().into_iter().zip((0..).map(expected)).collect()
}

/// The same for each output of a vertex shader. Its position is shown as one more of those.
pub fn run_vertex_shader(variant: Variant, shader: &Bound) -> Vec<(Vector, Vector)> {
    let vertices: Vec<Vertex> = (0..SIDE * SIDE)
        .map(|at| {
            let (x, y) = ((at % SIDE) as f32, (at / SIDE) as f32);
            [[x / 4.0 - 1.0, 1.0 - y / 4.0, 0.5, 1.0], vectors(x, y)[0], vectors(x, y)[1]]
        })
        .collect();
    let (mut moved, input, spare) =
        (shader.clone(), RegisterFile::Input.at(99), RegisterFile::Output.at(99));
    let declares = |it: &&Port| {
        it.role == Role::Varying(POSITION) && it.register.register.file == RegisterFile::Output
    };
    let output = moved
        .0
        .interface
        .iter()
        .find(declares)
        .map_or(RegisterFile::RasterizerOut.at(0), |it| it.register.register);
    moved
        .0
        .interface
        .extend([port(input, POSITION), port(spare, Semantic { usage: Usage::Sample, index: 9 })]);
    let end = moved
        .0
        .instructions
        .iter()
        .position(|it| it.opcode == Opcode::Ret)
        .unwrap_or(moved.0.instructions.len());
    let moves = [
        instruction(Opcode::Mov, Some(spare), &[output]),
        instruction(Opcode::Mov, Some(output), &[input]),
    ];
    moved.0.instructions.splice(end..end, moves);
    let run = |vertex: &Vertex| {
        let [outputs] =
            interpret::run(&moved.0, &moved.1, &Inputs(|_, it| vertex[vector_of(it)])).unwrap();
        outputs.values
    };
    let outputs: Vec<_> = vertices.iter().map(run).collect();
    let mut pairs = Vec::new();
    for &semantic in outputs[0].keys().filter(|&&it| it != POSITION) {
        let mut canvas = canvas(variant);
        canvas
            .draw(
                &[moved.clone(), copier(Stage::Pixel, &[semantic])],
                PrimitiveType::PointList,
                &vertices,
            )
            .unwrap();
        for (mut found, outputs) in canvas.pixels().into_iter().zip(&outputs) {
            let mut expected = outputs[&semantic];
            if semantic.usage == Usage::Color && shader.0.model.major < 3 {
                expected = expected.map(|it| it.clamp(0.0, 1.0));
            }
            // The interpreter gives 0 for a component that is not written.
            (0..4)
                .filter(|&it| expected[it] == 0.0)
                .for_each(|it| found[it] -= f32::from(found[it] == 1.0));
            pairs.push((found, expected));
        }
    }
    pairs
}

#[track_caller]
fn assert_agree(pairs: &[(Vector, Vector)], name: &str) {
    assert!(pairs.iter().any(|it| it.1 != pairs[0].1), "{name} is the same everywhere");
    for (at, &(found, expected)) in pairs.iter().enumerate() {
        assert!(
            is_close(found, expected, 2e-5),
            "{name} gives {found:?} at {at}, not {expected:?}"
        );
    }
}

const GLOBALS: &str =
    "float4 k = {0.5, -2, 3, 0.25}; int n = 5; int many = 200; bool yes = true; sampler s;
    float4 table[4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {-1, -2, -3, -4}, {9, 8, 7, 6}};";

const BODIES: &[&str] = &[
    "return a * b + k - min(a, b) * max(k, -a);",
    "return float4(sin(b.x * 5), cos(b.y * 9), exp2(b.x), log2(a.x));",
    "return float4(pow(a.x, b.x), rsqrt(a.y), 1 / b.y, pow(saturate(b.x), 16));",
    "return float4(normalize(cross(a.xyz, b.xyz)), dot(a.xy, b.xy) + 2);",
    "return lerp(frac(b), abs(b), saturate(a)) + sign(b) + floor(b) + step(a, b);",
    "return lit(b.x, b.y, 7) + dst(a, b) + mul(a, float4x4(table[0], table[1], table[2], table[3]));",
    "[branch] if (b.x > 0) { [branch] if (b.y < 0) return sin(a) * b; a = exp(a * b); } else a *= k; return a;",
    "[branch] if (yes) a += 1; [branch] if (k.y > 0) a = sqrt(a) * b + k; return a;",
    "[loop] for (int i = 0; i < n; i++) { a = a.yzwx * 0.5 + b; } return a;",
    "[loop] for (int i = 0; i < many; i++) { float t = a.x; a.x = a.y; a.y = t + 0.125; } return a;",
    "[loop] for (int i = 0; i < 40; i++) { a.x += 0.25; if (a.x > b.x * 3) break; a.y += a.x; } return a + i;",
    "[loop] while (a.x < 3) {
        [loop] for (float j = 0; j < b.x; j += 0.5) { [branch] if (j == 1) { a.w *= 2; break; } a.z++; }
        a.x += b.w;
    } return a;",
    "return table[(int)(a.x * 4)] + table[n - 3] * b;",
];

#[test]
fn pixel_shaders_agree_with_the_interpreter() {
    let own = [
        "return ddx(a * b) + 3 * ddy(b * b);",
        "clip(b.xy); return a;",
        "[loop] for (int i = 0; i < many; i++) { if (i > 3 * b.x) break; clip(2.5 - i); a += tex2Dlod(s, a); } return a;",
        "return tex2D(s, a.xy) * tex2Dproj(s, b).wzyx + tex2Dbias(s, a) * b + tex2Dgrad(s, a.xy, b.xy, b.zw);",
    ];
    for body in BODIES.iter().chain(&own) {
        let [_, shader] = pixel_shader(GLOBALS, body);
        variants()
            .into_iter()
            .for_each(|variant| assert_agree(&run_pixel_shader(variant, &shader), body));
    }
    let [_, shader] = compile(
        "float4 vs(float4 p : POSITION) : POSITION { return p; }
        float4 ps(float2 at : VPOS, float face : VFACE) : COLOR { return float4(at, face, 2); }",
    );
    assert_agree(&run_pixel_shader(variants()[0], &shader), "the pixel's position");
}

#[test]
fn vertex_shaders_agree_with_the_interpreter() {
    for body in BODIES.iter().chain(&["return tex2Dlod(s, a) * b;"]) {
        let [shader, _] = compile(&format!(
            "{GLOBALS} float4 f(float4 a, float4 b) {{ {body} }}
            void vs(inout float4 p : POSITION, inout float4 a : TEXCOORD0, float4 b : TEXCOORD1) {{ a = f(a, b); }}
            float4 ps() : COLOR {{ return 0; }}"
        ));
        variants()
            .into_iter()
            .for_each(|variant| assert_agree(&run_vertex_shader(variant, &shader), body));
    }
}

/// Our compiler makes none of these.
#[test]
fn calls_predicates_and_indexed_inputs_agree_with_the_interpreter() {
    use {Opcode::*, RegisterFile as File};
    let semantics = [0, 1].map(|index| Semantic { usage: Usage::TexCoord, index });
    let (sum, predicate, label) = (File::Temp.at(0), File::Predicate.at(0), File::Label.at(0));
    let [a, b] = [0, 1].map(|it| File::Input.at(it));
    for count in [2, 2000] {
        let mut shader = copier(Stage::Pixel, &semantics);
        shader.1.ints[0] = [count, 1, -1, 0];
        let mut indexed = instruction(Add, Some(sum), &[sum, a]);
        indexed.sources[1].relative = Some((File::Loop, 0));
        shader.0.instructions = vec![
            Instruction {
                control: Comparison::Gt as u8,
                ..instruction(SetP, Some(predicate), &[a, b])
            },
            instruction(Loop, None, &[File::Loop.at(0), File::ConstInt.at(0)]),
            indexed,
            instruction(EndLoop, None, &[]),
            instruction(CallNz, None, &[label, predicate]),
            instruction(Call, None, &[label]),
            instruction(Mov, Some(File::ColorOut.at(0)), &[sum]),
            instruction(Ret, None, &[]),
            instruction(Label, None, &[label]),
            Instruction {
                predicate: Some(Source { negate: true, ..predicate.into() }),
                ..instruction(Mul, Some(sum), &[sum, b])
            },
            instruction(Ret, None, &[]),
        ];
        assert_agree(&run_pixel_shader(variants()[0], &shader), "the assembled shader");
    }
}
