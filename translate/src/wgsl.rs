//! WGSL, as a function for the caller's entry point to call.
//!
//! The text declares `fn shade(inputs: Inputs) -> Outputs`. Both are arrays of `vec4f` in the order
//! of the [`Signature`], with one spare element. Uniforms are in group 0, at binding 0 for a vertex
//! shader and 1 for a pixel shader. Group 1 has each texture, at [`texture_binding`], and its
//! sampler after it.

use std::fmt::Write;

use cna_formats::effect::{
    Comparison, Constants, Register, RegisterFile, Shader, Stage, TextureShape, lanes,
};

use crate::code::Code;
use crate::dialect::{COMPONENTS, Dialect, Level, Sample, operator};
use crate::flow::RUN;
use crate::{Result, Signature, TranslateError};

const MAX_FLOATS: usize = 256;
const MAX_SAMPLERS: usize = 16;
/// No shader's uniforms have more bytes than this.
pub const MAX_UNIFORMS_LEN: usize = 16 * (1 + 16 + 16 + MAX_SAMPLERS / 4 + MAX_FLOATS);
/// The expression for the two floats that the caller passes to [`Function::write_uniforms`].
pub const CALLERS_UNIFORM: &str = "uniforms.extra[0].zw";

/// A translated shader.
#[derive(Debug, Clone)]
pub struct Function {
    /// The declarations, which must start the module.
    pub text: String,
    /// What it takes and gives.
    pub signature: Signature,
    uniforms: Wgsl,
}

/// The binding of the texture of the sampler that is declared in this position.
pub fn texture_binding(stage: Stage, position: usize) -> u32 {
    2 * (position + if stage == Stage::Vertex { MAX_SAMPLERS } else { 0 }) as u32
}

/// Four floats that precede the float registers in the uniforms.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Extra {
    /// How many float registers follow, and the caller's two floats.
    Header,
    Int(usize),
    Bool(usize),
    /// The level biases of the four samplers from this position on.
    Biases(usize),
}

#[derive(Debug, Clone)]
struct Wgsl {
    stage: Stage,
    extras: Vec<Extra>,
    /// One past the last float register that is read by its own number.
    floats: usize,
    is_indexed: bool,
}

impl Function {
    /// Translates a shader.
    pub fn new(shader: &Shader) -> Result<Self> {
        let (stage, signature) = (shader.model.stage, Signature::of(shader));
        if signature.samplers.len() > MAX_SAMPLERS {
            return Err(TranslateError::Damaged("it declares more than 16 samplers"));
        }
        let dialect = Wgsl { stage, extras: vec![Extra::Header], floats: 0, is_indexed: false };
        let mut code = Code::new(shader, &signature, dialect);
        code.functions()?;
        code.line("fn shade(inputs: Inputs) -> Outputs {");
        for (position, input) in signature.inputs.iter().enumerate() {
            code.load_input(input, &format!("inputs[{position}]"));
        }
        code.line(&format!("{RUN}();"));
        code.discard_if_killed();
        let outputs: String = signature.outputs.iter().map(|it| code.output(it) + ", ").collect();
        code.line(&format!("return Outputs({outputs}vec4f());\n}}"));
        if code.dialect.floats > MAX_FLOATS {
            return Err(TranslateError::Damaged("it reads a constant register beyond c255"));
        }
        let text = code.dialect.resources(&signature) + &code.globals() + &code.text;
        let uniforms = code.dialect;
        Ok(Self { text, signature, uniforms })
    }

    /// How many bytes of uniforms it declares.
    pub fn uniforms_len(&self) -> usize {
        16 * (self.uniforms.extras.len() + self.uniforms.declared_floats())
    }

    /// Appends the bytes of the uniforms. `bias` gives what a pixel shader adds to the level that
    /// the sampler in a position reads. What follows the bytes in the buffer is never used.
    pub fn write_uniforms(
        &self,
        constants: &Constants,
        callers: [f32; 2],
        bias: impl Fn(usize) -> f32,
        bytes: &mut Vec<u8>,
    ) {
        let Wgsl { extras, floats, is_indexed, .. } = &self.uniforms;
        let given = constants.floats.len().min(if *is_indexed { MAX_FLOATS } else { *floats });
        for extra in extras {
            let value = match *extra {
                Extra::Header => [given as f32, 0.0, callers[0], callers[1]],
                Extra::Int(index) => constants.ints[index].map(|it| it as f32),
                Extra::Bool(index) => [constants.bools[index].into(); 4],
                Extra::Biases(first) => [0, 1, 2, 3].map(|lane| bias(first + lane)),
            };
            bytes.extend_from_slice(bytemuck::bytes_of(&value));
        }
        bytes.extend_from_slice(bytemuck::cast_slice(&constants.floats[..given]));
        bytes.resize(bytes.len() + 16 * floats.saturating_sub(given), 0);
    }
}

impl Wgsl {
    fn extra(&mut self, extra: Extra) -> String {
        let position = self.extras.iter().position(|it| *it == extra).unwrap_or_else(|| {
            self.extras.push(extra);
            self.extras.len() - 1
        });
        format!("uniforms.extra[{position}]")
    }

    fn declared_floats(&self) -> usize {
        if self.is_indexed { MAX_FLOATS } else { self.floats.max(1) }
    }

    fn resources(&self, signature: &Signature) -> String {
        let floats = self.declared_floats();
        let mut text = format!(
            "diagnostic(off, derivative_uniformity);
alias Inputs = array<vec4f, {}>;
alias Outputs = array<vec4f, {}>;
struct Uniforms {{ extra: array<vec4f, {}>, floats: array<vec4f, {floats}> }}
@group(0) @binding({}) var<uniform> uniforms: Uniforms;\n",
            signature.inputs.len() + 1,
            signature.outputs.len() + 1,
            self.extras.len(),
            u32::from(self.stage == Stage::Pixel),
        );
        if self.is_indexed {
            text += "fn constant(index: i32) -> vec4f {
let at = u32(index);
return select(vec4f(), uniforms.floats[min(at, 255u)], at < u32(uniforms.extra[0].x));
}\n";
        }
        for (position, (_, shape)) in signature.samplers.iter().enumerate() {
            let binding = texture_binding(self.stage, position);
            let kind = match shape {
                TextureShape::Flat => "2d",
                TextureShape::Cube => "cube",
                TextureShape::Volume => "3d",
            };
            _ = writeln!(
                text,
                "@group(1) @binding({binding}) var t{position}: texture_{kind}<f32>;
@group(1) @binding({}) var s{position}: sampler;",
                binding + 1
            );
        }
        text
    }
}

impl Dialect for Wgsl {
    const FLOATS: [&str; 4] = ["f32", "vec2f", "vec3f", "vec4f"];
    const INTEGER: &str = "i32";
    const INVERSE_SQRT: &str = "inverseSqrt";
    const PROCEDURE: &str = "fn";

    fn local(kind: &str, name: &str, value: &str) -> String {
        format!("var {name}: {kind} = {value};")
    }

    fn global(name: &str, len: Option<usize>) -> String {
        match len {
            Some(len) => format!("var<private> {name}: array<vec4f, {len}>;"),
            None => format!("var<private> {name}: vec4f;"),
        }
    }

    /// A variable, since an expression of constants that overflows is an error.
    fn definition(name: &str, value: [f32; 4]) -> Option<String> {
        let [x, y, z, w] = value;
        let is_finite = value.iter().all(|it| it.abs() < f32::MAX);
        is_finite.then(|| format!("var<private> {name} = vec4f({x:?}, {y:?}, {z:?}, {w:?});"))
    }

    fn assign(register: &str, mask: u8, value: &str) -> String {
        if mask == 15 {
            return format!("{register} = {value};");
        }
        let mut targets = lanes(mask).map(|lane| COMPONENTS[lane]);
        if mask.count_ones() == 1 {
            return format!("{register}.{} = {value};", targets.next().unwrap_or('x'));
        }
        let stores: String = targets
            .zip(COMPONENTS)
            .map(|(to, from)| format!(" {register}.{to} = it.{from};"))
            .collect();
        format!("{{ let it = {value};{stores} }}")
    }

    fn compare(comparison: Comparison, a: &str, b: &str, _: usize) -> String {
        format!("({a} {} {b})", operator(comparison))
    }

    fn select(&mut self, condition: &str, yes: &str, no: &str, _: usize) -> String {
        format!("select({no}, {yes}, {condition})")
    }

    fn constant(&mut self, register: Register) -> String {
        let index = usize::from(register.index);
        match register.file {
            RegisterFile::ConstInt => self.extra(Extra::Int(index % 16)),
            RegisterFile::ConstBool => self.extra(Extra::Bool(index % 16)),
            _ => {
                self.floats = self.floats.max(index + 1);
                format!("uniforms.floats[{index}]")
            }
        }
    }

    fn indexed_constant(&mut self, base: u16, shift: &str) -> String {
        self.is_indexed = true;
        format!("constant({shift} + {base})")
    }

    fn sample(&mut self, Sample { position, coordinates, level }: Sample) -> String {
        let bias = match self.stage {
            Stage::Vertex => "0.0".into(),
            Stage::Pixel => {
                format!("{}.{}", self.extra(Extra::Biases(position & !3)), COMPONENTS[position & 3])
            }
        };
        let (function, level) = match level {
            Level::Implicit(None) => ("Bias", bias),
            Level::Implicit(Some(more)) => ("Bias", format!("{more} + {bias}")),
            Level::Explicit(level) => ("Level", format!("{level} + {bias}")),
            Level::Gradients(dx, dy) => {
                ("Grad", format!("{dx} * exp2({bias}), {dy} * exp2({bias})"))
            }
        };
        format!("textureSample{function}(t{position}, s{position}, {coordinates}, {level})")
    }

    fn derivative(&mut self, value: &str, downwards: bool) -> String {
        format!("{}({value})", if downwards { "dpdyFine" } else { "dpdxFine" })
    }
}
