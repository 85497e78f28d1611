//! GLSL as MonoGame's OpenGL runtime binds it: version 1.10, or ES 1.00 on phones.
//!
//! Stages are linked by the names of their varyings, which are those of MonoGame's own shaders. All
//! parameters of a stage are floats in one array.

use std::collections::BTreeSet;
use std::fmt::Write;

use cna_formats::effect::{
    Comparison, Register, RegisterFile, RegisterSet, Semantic, Shader, Stage, TextureShape, Usage,
};

use crate::code::Code;
use crate::dialect::{COMPONENTS, Dialect, Level, Sample, letters, operator};
use crate::flow::RUN;
use crate::{Result, Signature, TranslateError, Varying};

/// MonoGame sets this to (1, 1 or -1, half a pixel in x and y), to turn render targets upside down
/// and to imitate Direct3D 9's pixel centres.
const FIX_UP: &str = "uniform vec4 posFixup;";
const PRECISION: &str = "#ifdef GL_ES
#if defined(GL_FRAGMENT_PRECISION_HIGH)
precision highp float;
#else
precision mediump float;
#endif
#endif
";

/// How a shader meets its effect.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Linkage {
    /// For each row of its constant table, the first vector of that parameter in the array.
    pub places: Vec<usize>,
    /// Varyings that a vertex shader must write although its code does not.
    pub also_written: Vec<Semantic>,
    /// Pairs of sampler registers. The second is read where the first has no texture.
    pub fallbacks: Vec<(u16, u16)>,
}

/// The name of the array that holds a stage's parameters.
pub fn uniforms_name(stage: Stage) -> &'static str {
    if stage == Stage::Vertex { "vs_uniforms_vec4" } else { "ps_uniforms_vec4" }
}

/// The name of a sampler.
pub fn sampler_name(register: u16) -> String {
    format!("ps_s{register}")
}

/// The name of the vertex shader's input that has this place in its [`Signature`].
pub fn attribute_name(position: usize) -> String {
    format!("vs_v{position}")
}

fn varying_name(Semantic { usage, index }: Semantic) -> String {
    match (usage, index) {
        (Usage::Color, 0) => "vFrontColor".into(),
        (Usage::Color, 1) => "vFrontSecondaryColor".into(),
        _ => format!("v{usage}{index}"),
    }
}

/// Translates a shader that has no preshader and, as MonoGame needs, no textures in its vertex stage.
pub fn translate(shader: &Shader, signature: &Signature, linkage: &Linkage) -> Result<String> {
    let dialect = Glsl {
        shader,
        signature,
        linkage,
        vectors: 0,
        is_damaged: false,
        picks: [false; 3],
        extensions: BTreeSet::new(),
        declarations: BTreeSet::new(),
    };
    let mut code = Code::new(shader, signature, dialect);
    code.functions()?;
    code.line("void main() {");
    match shader.model.stage {
        Stage::Vertex => vertex_main(&mut code),
        Stage::Pixel => pixel_main(&mut code),
    }
    code.line("}");
    let glsl = &code.dialect;
    if glsl.is_damaged {
        return Err(TranslateError::Damaged("it reads a constant that its table lacks"));
    }
    let mut text: String = glsl.extensions.iter().copied().collect();
    if shader.model.is_pixel() {
        text += PRECISION;
    }
    if glsl.vectors > 0 {
        _ = writeln!(text, "uniform vec4 {}[{}];", uniforms_name(shader.model.stage), glsl.vectors);
    }
    text.extend(glsl.declarations.iter().flat_map(|it| [it, "\n"]));
    Ok(text + &code.globals() + &code.text)
}

fn vertex_main(code: &mut Code<'_, Glsl<'_>>) {
    let (signature, linkage) = (code.signature, code.dialect.linkage);
    for (position, input) in signature.inputs.iter().enumerate() {
        let name = code.dialect.declare("attribute vec4", attribute_name(position));
        code.load_input(input, &name);
    }
    code.line(&format!("{RUN}();"));
    for output in &signature.outputs {
        let name = match output.semantic {
            Semantic { usage: Usage::Position, index: 0 } => "gl_Position".into(),
            semantic => code.dialect.declare("varying vec4", varying_name(semantic)),
        };
        let value = code.output(output);
        code.line(&format!("{name} = {value};"));
    }
    for &semantic in &linkage.also_written {
        let name = code.dialect.declare("varying vec4", varying_name(semantic));
        code.line(&format!("{name} = {};", literal(Varying::unwritten(semantic))));
    }
    code.dialect.declarations.insert(FIX_UP.into());
    code.line("gl_Position.xy = gl_Position.xy * posFixup.xy + gl_Position.w * posFixup.zw;");
    code.line("gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;");
}

fn pixel_main(code: &mut Code<'_, Glsl<'_>>) {
    let signature = code.signature;
    for input in &signature.inputs {
        let value = match input.semantic.usage {
            Usage::PixelPosition => "vec4(floor(gl_FragCoord.xy), 0.0, 1.0)".into(),
            Usage::Face => "vec4(gl_FrontFacing ? 1.0 : -1.0)".into(),
            _ => code.dialect.declare("varying vec4", varying_name(input.semantic)),
        };
        code.load_input(input, &value);
    }
    code.line(&format!("{RUN}();"));
    code.discard_if_killed();
    for output in &signature.outputs {
        let (value, Semantic { usage, index }) = (code.output(output), output.semantic);
        if usage == Usage::Depth {
            code.dialect.extensions.insert(DEPTH);
            code.line(&format!("FRAG_DEPTH = {value}.x;"));
        } else {
            code.dialect.extensions.extend((index > 0).then_some(SEVERAL_TARGETS));
            code.line(&format!("gl_FragData[{index}] = {value};"));
        }
    }
}

const DERIVATIVES: &str = "#ifdef GL_ES\n#extension GL_OES_standard_derivatives : enable\n#endif\n";
const VOLUMES: &str = "#ifdef GL_ES\n#extension GL_OES_texture_3D : enable\n#endif\n";
const SEVERAL_TARGETS: &str = "#ifdef GL_ES\n#extension GL_EXT_draw_buffers : enable\n#endif\n";
const DEPTH: &str = "#ifdef GL_ES
#extension GL_EXT_frag_depth : enable
#define FRAG_DEPTH gl_FragDepthEXT
#else
#define FRAG_DEPTH gl_FragDepth
#endif
";
const LEVELS: &str = "#ifdef GL_ES
#extension GL_EXT_shader_texture_lod : enable
#define texture2DLod texture2DLodEXT
#define textureCubeLod textureCubeLodEXT
#define texture2DGradARB texture2DGradEXT
#define textureCubeGradARB textureCubeGradEXT
#else
#extension GL_ARB_shader_texture_lod : enable
#endif
";
/// A slot without a texture reads as opaque black.
const EITHER: &str =
    "vec4 either(vec4 a, vec4 b) { return a == vec4(0.0, 0.0, 0.0, 1.0) ? b : a; }";

fn literal(value: [f32; 4]) -> String {
    let [x, y, z, w] = value.map(|it| if it.is_nan() { 0.0 } else { it.clamp(f32::MIN, f32::MAX) });
    format!("vec4({x:?}, {y:?}, {z:?}, {w:?})")
}

struct Glsl<'a> {
    shader: &'a Shader,
    signature: &'a Signature,
    linkage: &'a Linkage,
    /// How much of the array is read.
    vectors: usize,
    is_damaged: bool,
    /// Whether the function that selects is declared, for two to four components.
    picks: [bool; 3],
    extensions: BTreeSet<&'static str>,
    declarations: BTreeSet<String>,
}

impl Glsl<'_> {
    fn declare(&mut self, kind: &str, name: String) -> String {
        self.declarations.insert(format!("{kind} {name};"));
        name
    }

    /// The place in the array of a register, all of whose parameter may then be read.
    fn place(&mut self, set: RegisterSet, index: u16) -> usize {
        let mut rows = self.shader.constants.iter().zip(&self.linkage.places);
        let found = rows.find(|(it, _)| it.set == set && index.wrapping_sub(it.first) < it.count);
        self.is_damaged |= found.is_none();
        found.map_or(0, |(row, place)| {
            self.vectors = self.vectors.max(place + usize::from(row.count));
            place + usize::from(index - row.first)
        })
    }
}

impl Dialect for Glsl<'_> {
    const FLOATS: [&'static str; 4] = ["float", "vec2", "vec3", "vec4"];
    const INTEGER: &'static str = "int";
    const INVERSE_SQRT: &'static str = "inversesqrt";
    const PROCEDURE: &'static str = "void";

    fn local(kind: &str, name: &str, value: &str) -> String {
        format!("{kind} {name} = {value};")
    }

    fn global(name: &str, len: Option<usize>) -> String {
        match len {
            Some(len) => format!("vec4 {name}[{len}];"),
            None => format!("vec4 {name} = vec4(0.0);"),
        }
    }

    fn definition(name: &str, value: [f32; 4]) -> Option<String> {
        Some(format!("const vec4 {name} = {};", literal(value)))
    }

    fn assign(register: &str, mask: u8, value: &str) -> String {
        match mask {
            15 => format!("{register} = {value};"),
            _ => format!("{register}.{} = {value};", letters(mask)),
        }
    }

    fn compare(comparison: Comparison, a: &str, b: &str, width: usize) -> String {
        let function = match comparison {
            _ if width == 1 => return format!("({a} {} {b})", operator(comparison)),
            Comparison::Gt => "greaterThan",
            Comparison::Eq => "equal",
            Comparison::Ge => "greaterThanEqual",
            Comparison::Lt => "lessThan",
            Comparison::Ne => "notEqual",
            Comparison::Le => "lessThanEqual",
        };
        format!("{function}({a}, {b})")
    }

    fn select(&mut self, condition: &str, yes: &str, no: &str, width: usize) -> String {
        if width == 1 {
            return format!("({condition} ? {yes} : {no})");
        }
        if !std::mem::replace(&mut self.picks[width - 2], true) {
            let lanes = COMPONENTS[..width].iter().map(|it| format!("c.{it} ? a.{it} : b.{it}"));
            let (kind, lanes) = (Self::FLOATS[width - 1], lanes.collect::<Vec<_>>().join(", "));
            self.declarations.insert(format!(
                "{kind} pick(b{kind} c, {kind} a, {kind} b) {{ return {kind}({lanes}); }}"
            ));
        }
        format!("pick({condition}, {yes}, {no})")
    }

    fn constant(&mut self, Register { file, index }: Register) -> String {
        let array = uniforms_name(self.shader.model.stage);
        match file {
            RegisterFile::ConstInt => {
                format!("vec4({array}[{}].x, 0.0, 1.0, 0.0)", self.place(RegisterSet::Int, index))
            }
            RegisterFile::ConstBool => {
                format!("{array}[{}].xxxx", self.place(RegisterSet::Bool, index))
            }
            _ => format!("{array}[{}]", self.place(RegisterSet::Float, index)),
        }
    }

    fn indexed_constant(&mut self, base: u16, shift: &str) -> String {
        let array = uniforms_name(self.shader.model.stage);
        format!("{array}[{shift} + {}]", self.place(RegisterSet::Float, base))
    }

    fn sample(&mut self, Sample { position, coordinates, level }: Sample) -> String {
        let (register, shape) = self.signature.samplers[position];
        let shape = match shape {
            TextureShape::Flat => "2D",
            TextureShape::Cube => "Cube",
            TextureShape::Volume => {
                self.extensions.insert(VOLUMES);
                // Sorted, this precedes the samplers.
                self.declarations
                    .insert("#ifdef GL_ES\nprecision mediump sampler3D;\n#endif".into());
                "3D"
            }
        };
        let (suffix, level) = match level {
            Level::Implicit(bias) => ("", bias.map(|it| format!(", {it}")).unwrap_or_default()),
            Level::Explicit(level) => ("Lod", format!(", {level}")),
            Level::Gradients(dx, dy) => ("GradARB", format!(", {dx}, {dy}")),
        };
        self.extensions.extend((!suffix.is_empty()).then_some(LEVELS));
        let fallback = self.linkage.fallbacks.iter().find(|it| it.0 == register);
        let mut read = |register| {
            let name = self.declare(&format!("uniform sampler{shape}"), sampler_name(register));
            format!("texture{shape}{suffix}({name}, {coordinates}{level})")
        };
        let Some(&(_, spare)) = fallback else { return read(register) };
        let text = format!("either({}, {})", read(register), read(spare));
        self.declarations.insert(EITHER.into());
        text
    }

    fn derivative(&mut self, value: &str, downwards: bool) -> String {
        self.extensions.insert(DERIVATIVES);
        if !downwards {
            return format!("dFdx({value})");
        }
        self.declarations.insert(FIX_UP.into());
        format!("(-posFixup.y * dFdy({value}))")
    }
}
