//! MonoGame's effect binaries (MGFX), versions 10 and 11.
//!
//! The parts of an effect name each other by their places in its lists. [`read`] checks those.

mod read;
mod states;

pub use read::read;
pub use states::*;

use crate::VertexElementUsage;
use crate::effect::Stage;

/// Starts and ends a file.
pub const MAGIC: [u8; 4] = *b"MGFX";
/// The version that MonoGame 3.8.2 and all later releases load.
pub const VERSION: u8 = 10;
/// The [`Mgfx::profile`] whose shaders are GLSL.
pub const OPENGL: u8 = 0;

/// An effect.
#[derive(Debug, Clone, PartialEq)]
pub struct Mgfx {
    /// The version of the format.
    pub version: u8,
    /// Which graphics interface the shaders are for.
    pub profile: u8,
    /// MonoGame takes two effects with one key to be the same.
    pub key: u32,
    /// Where shaders find parameters.
    pub buffers: Vec<ConstantBuffer>,
    /// The shaders.
    pub shaders: Vec<Shader>,
    /// The parameters.
    pub parameters: Vec<Parameter>,
    /// The techniques; at least one.
    pub techniques: Vec<Technique>,
}

impl Mgfx {
    /// The name of its [`profile`](Self::profile).
    pub fn profile_name(&self) -> &'static str {
        match self.profile {
            OPENGL => "OpenGL",
            1 => "DirectX 11",
            80 => "Vulkan",
            _ => "another graphics interface",
        }
    }
}

/// Parameters side by side. On OpenGL it is an array of `vec4`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConstantBuffer {
    /// The name of that array.
    pub name: String,
    /// Its bytes, below 32,768.
    pub len: u16,
    /// Each parameter, and the byte at which all of it is stored.
    pub parameters: Vec<(u32, u16)>,
}

/// A vertex or pixel shader.
#[derive(Debug, Clone, PartialEq)]
pub struct Shader {
    /// Which.
    pub stage: Stage,
    /// In version 11, its source file and its function.
    pub origin: [String; 2],
    /// GLSL text, or another profile's bytecode.
    pub code: Vec<u8>,
    /// The textures that it reads.
    pub samplers: Vec<Sampler>,
    /// The constant buffers that it reads.
    pub buffers: Vec<u8>,
    /// The inputs of a vertex shader.
    pub attributes: Vec<Attribute>,
}

numbered! {
    /// The shape of texture that a sampler reads.
    SamplerShape { Flat = 0, Cube = 1, Volume = 2, Line = 3, }
}

/// A texture slot. Applying a pass fills it from the parameter, even if that holds nothing.
#[derive(Debug, Clone, PartialEq)]
pub struct Sampler {
    /// What it reads.
    pub shape: SamplerShape,
    /// The slot of the texture.
    pub texture_slot: u8,
    /// The slot of the state.
    pub sampler_slot: u8,
    /// What replaces the device's state.
    pub state: Option<SamplerState>,
    /// Its name in the shader.
    pub name: String,
    /// The parameter that holds the texture.
    pub parameter: u8,
}

/// An input of a vertex shader.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attribute {
    /// Its name in the shader.
    pub name: String,
    /// What it means.
    pub usage: VertexElementUsage,
    /// Which of that usage it is.
    pub index: u8,
    /// Where it is bound; OpenGL finds that out itself.
    pub location: i16,
}

numbered! {
    /// The shape of a parameter.
    Class { Scalar = 0, Vector = 1, Matrix = 2, Object = 3, Struct = 4, }
}

numbered! {
    /// The type of a parameter's components.
    Kind {
        Void = 0, Bool = 1, Int32 = 2, Single = 3, String = 4,
        Texture = 5, Texture1D = 6, Texture2D = 7, Texture3D = 8, TextureCube = 9,
    }
}

impl Kind {
    /// Whether values of it are stored in the file.
    pub fn is_number(self) -> bool {
        matches!(self, Self::Bool | Self::Int32 | Self::Single)
    }
}

/// A parameter, an element of an array or a member of a struct.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    /// Its shape.
    pub class: Class,
    /// The type of its components.
    pub kind: Kind,
    /// Its name; nothing for an element.
    pub name: String,
    /// Its semantic, or nothing.
    pub semantic: String,
    /// Its rows.
    pub rows: u8,
    /// Its columns.
    pub columns: u8,
    /// The elements of an array.
    pub elements: Vec<Parameter>,
    /// The members of a struct.
    pub members: Vec<Parameter>,
    /// With neither, the bits of its default, column by column. On OpenGL all are floats.
    pub value: Vec<u32>,
}

impl Parameter {
    /// How many vectors of a constant buffer MonoGame fills from it. It passes over structs.
    pub fn vector_count(&self) -> usize {
        match self.class {
            _ if !self.elements.is_empty() => self.elements.iter().map(Self::vector_count).sum(),
            _ if self.value.is_empty() => 0,
            Class::Matrix => self.columns.into(),
            _ => self.rows.into(),
        }
    }
}

/// One way to draw.
#[derive(Debug, Clone, PartialEq)]
pub struct Technique {
    /// Its name, or nothing.
    pub name: String,
    /// Its passes.
    pub passes: Vec<Pass>,
}

/// The shaders and states of one draw call. What it lacks stays as the device has it.
#[derive(Debug, Clone, Default, PartialEq)]
#[allow(missing_docs, reason = "each field is named for what it replaces")]
pub struct Pass {
    pub name: String,
    pub vertex_shader: Option<u32>,
    pub pixel_shader: Option<u32>,
    pub blend: Option<BlendState>,
    pub depth_stencil: Option<DepthStencilState>,
    pub rasterizer: Option<RasterizerState>,
}
