//! Direct3D 9 effect binaries (`fx_2_0`): reflection, shader bytecode and preshaders.
//!
//! [`read`] gives a [`CompiledEffect`], in which the file's offsets and object numbers are
//! resolved. [`Constants::bind`] fills a shader's registers from the parameters, and
//! [`interpret::run`] executes it. `Display` on a [`Shader`] is its disassembly.

mod bind;
mod bytecode;
mod bytes;
mod disassemble;
pub mod interpret;
mod preshader;
mod read;
mod read_shader;
mod states;
mod validate;

pub use bind::{Constants, Placement};
pub use bytecode::*;
pub use bytes::EffectError;
pub use preshader::*;
pub use read::{MAX_EFFECT_LEN, read};
pub use states::*;
pub use validate::{Limits, Violation};

/// The numbers that mark the parts of a file.
pub mod magic {
    /// Starts the header that XNA 4.0 puts before an effect.
    pub const XNA: u32 = 0xBCF0_0BCF;
    /// Starts an effect.
    pub const FX_2_0: u32 = 0xFEFF_0901;
    /// The upper half of a preshader's version.
    pub const PRESHADER: u32 = 0x4658_0000;
    /// The lower half of a token that starts a comment.
    pub const COMMENT: u32 = 0xFFFE;
    /// Ends a shader or a preshader.
    pub const END: u32 = 0xFFFF;
}

/// An effect: parameters, and techniques that use them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CompiledEffect {
    /// The parameters, in the order of their declarations.
    pub parameters: Vec<Parameter>,
    /// The techniques.
    pub techniques: Vec<Technique>,
}

/// A parameter or an annotation.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    /// Its name and type.
    pub declaration: Declaration,
    /// Its default value.
    pub value: ParameterValue,
    /// Whether it was declared `shared`.
    pub shared: bool,
    /// Its annotations.
    pub annotations: Vec<Parameter>,
}

/// The name and type of a parameter, a struct's member or a shader's constant.
#[derive(Debug, Clone, PartialEq)]
pub struct Declaration {
    /// Its name.
    pub name: String,
    /// Its semantic, or nothing.
    pub semantic: String,
    /// Its shape. Only in a shader's constant table does this tell how a matrix is packed.
    pub class: ParameterClass,
    /// The type of its components.
    pub kind: ParameterKind,
    /// Its rows, as the source counts them: 4 for a `float4x3`, 1 for a vector.
    pub rows: u32,
    /// Its columns.
    pub columns: u32,
    /// The length of an array; 0 for anything else.
    pub elements: u32,
    /// A struct's members.
    pub members: Vec<Declaration>,
}

impl Declaration {
    /// How many numbers or objects it holds in all.
    pub fn component_count(&self) -> usize {
        let element = match self.class {
            ParameterClass::Object => 1,
            ParameterClass::Struct => {
                self.members.iter().map(Self::component_count).fold(0, usize::saturating_add)
            }
            _ => self.rows as usize * self.columns as usize,
        };
        element.saturating_mul(self.elements.max(1) as usize)
    }
}

numbered! {
    /// The shape of a parameter.
    ParameterClass { Scalar = 0, Vector = 1, MatrixRows = 2, MatrixColumns = 3, Object = 4, Struct = 5, }
}

numbered! {
    /// The type of a parameter's components.
    ParameterKind {
        Void = 0, Bool = 1, Int = 2, Float = 3, String = 4,
        Texture = 5, Texture1D = 6, Texture2D = 7, Texture3D = 8, TextureCube = 9,
        Sampler = 10, Sampler1D = 11, Sampler2D = 12, Sampler3D = 13, SamplerCube = 14,
        PixelShader = 15, VertexShader = 16,
    }
}

impl ParameterKind {
    /// Whether it is a texture of any shape.
    pub fn is_texture(self) -> bool {
        (Self::Texture as u8..=Self::TextureCube as u8).contains(&(self as u8))
    }

    /// Whether it is a sampler of any shape.
    pub fn is_sampler(self) -> bool {
        (Self::Sampler as u8..=Self::SamplerCube as u8).contains(&(self as u8))
    }

    /// The number that a stored word of this kind stands for.
    pub fn decode(self, word: u32) -> f32 {
        match self {
            Self::Bool => f32::from(word != 0),
            Self::Int => word as i32 as f32,
            _ => f32::from_bits(word),
        }
    }
}

/// What a parameter holds. Lists have an item for each element of an array, or else one.
#[derive(Debug, Clone, PartialEq)]
pub enum ParameterValue {
    /// The bits of each component, unpadded, with matrices row by row.
    Numbers(Vec<u32>),
    /// Strings.
    Strings(Vec<String>),
    /// Textures, which the game supplies.
    Textures,
    /// The states of each sampler.
    Samplers(Vec<Vec<State>>),
    /// Shaders, which may be null.
    Shaders(Vec<Option<Shader>>),
}

/// One way to draw.
#[derive(Debug, Clone, PartialEq)]
pub struct Technique {
    /// Its name, or nothing.
    pub name: String,
    /// Its annotations.
    pub annotations: Vec<Parameter>,
    /// Its passes.
    pub passes: Vec<Pass>,
}

/// The states and shaders of one draw call.
#[derive(Debug, Clone, PartialEq)]
pub struct Pass {
    /// Its name, or nothing.
    pub name: String,
    /// Its annotations.
    pub annotations: Vec<Parameter>,
    /// What it sets, shaders included.
    pub states: Vec<State>,
}

/// An assignment in a pass or a sampler.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    /// What is set.
    pub id: StateId,
    /// The number in brackets, as in `AddressU[1]`.
    pub index: u32,
    /// What it is set to.
    pub value: StateValue,
}

/// The right side of an assignment.
#[derive(Debug, Clone, PartialEq)]
pub enum StateValue {
    /// The bits of constants of the state's own [type](StateInfo::ty).
    Numbers(Vec<u32>),
    /// No shader or texture.
    Null,
    /// A shader.
    Shader(Box<Shader>),
    /// The value of the named parameter.
    Parameter(String),
    /// A value computed from parameters.
    Expression(Preshader),
    /// An element of an array of shaders or textures.
    Element {
        /// The array parameter's name.
        array: String,
        /// What computes the index.
        index: Preshader,
    },
}

impl CompiledEffect {
    /// The parameter with this name.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        find(&self.parameters, name)
    }

    /// Every shader: those of parameters, then those of passes.
    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        let held = self.parameters.iter().flat_map(|parameter| match &parameter.value {
            ParameterValue::Shaders(shaders) => &shaders[..],
            _ => &[],
        });
        let passes = self.techniques.iter().flat_map(|it| &it.passes);
        let inline = passes.flat_map(|it| &it.states).filter_map(|state| match &state.value {
            StateValue::Shader(shader) => Some(&**shader),
            _ => None,
        });
        held.flatten().chain(inline)
    }
}

impl StateValue {
    /// The shader that this stands for while the parameters have these values.
    pub fn shader<'a>(&'a self, parameters: &'a [Parameter]) -> Option<&'a Shader> {
        let (name, index) = match self {
            Self::Shader(shader) => return Some(shader),
            Self::Parameter(name) => (name, 0),
            Self::Element { array, index } => (array, index.evaluate(parameters)[0] as usize),
            _ => return None,
        };
        match &find(parameters, name)?.value {
            ParameterValue::Shaders(shaders) => shaders.get(index)?.as_ref(),
            _ => None,
        }
    }
}

fn find<'a>(parameters: &'a [Parameter], name: &str) -> Option<&'a Parameter> {
    parameters.iter().find(|it| it.declaration.name == name)
}
