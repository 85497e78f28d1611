//! Clears and draws, each with all that it needs.

use cna_formats::VertexElementFormat;
use cna_formats::effect::{Constants, Semantic};

use crate::*;

/// An area of a render target in pixels. It lies inside the target.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Area {
    /// Its left and top.
    pub origin: [u32; 2],
    /// Its width and height.
    pub size: [u32; 2],
}

/// What to fill, and with what. A part that the targets lack is never given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clear {
    /// The colour of every target.
    pub color: Option<[f32; 4]>,
    /// The depth, from 0 to 1.
    pub depth: Option<f32>,
    /// The stencil value.
    pub stencil: Option<u8>,
}

/// How vertices make primitives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PrimitiveType {
    /// Each three are a triangle.
    TriangleList,
    /// Each makes a triangle with the two before it. No index restarts the strip.
    TriangleStrip,
    /// Each two are a line, one pixel wide, which leaves out its last pixel.
    LineList,
    /// Each makes a line with the one before it.
    LineStrip,
    /// Each is one pixel. XNA 4.0 lacks this; FNA and glTF have it.
    PointList,
}

impl PrimitiveType {
    /// How many vertices make `primitives` primitives.
    pub fn vertex_count(self, primitives: usize) -> usize {
        match self {
            _ if primitives == 0 => 0,
            Self::TriangleList => primitives.saturating_mul(3),
            Self::TriangleStrip => primitives.saturating_add(2),
            Self::LineList => primitives.saturating_mul(2),
            Self::LineStrip => primitives.saturating_add(1),
            Self::PointList => primitives,
        }
    }

    /// How many whole primitives `vertices` vertices make.
    pub fn primitive_count(self, vertices: usize) -> usize {
        match self {
            Self::TriangleList => vertices / 3,
            Self::TriangleStrip => vertices.saturating_sub(2),
            Self::LineList => vertices / 2,
            Self::LineStrip => vertices.saturating_sub(1),
            Self::PointList => vertices,
        }
    }
}

/// Where vertices or indices lie.
#[derive(Debug, Clone, Copy)]
pub enum Data<'a> {
    /// In a buffer, from this byte on, which is a multiple of 4 for vertices.
    Buffer(BufferId, usize),
    /// In the caller's memory, at any alignment, for this call only.
    User(&'a [u8]),
}

/// One input of a vertex shader. Components that its format lacks are those of (0, 0, 0, 1).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// What the shader calls it. For a native program, `index` is the location.
    pub semantic: Semantic,
    /// Which stream holds it.
    pub stream: u8,
    /// Bytes from the start of the vertex: a multiple of 4.
    pub offset: u32,
    /// How it is stored. `Color` is bytes of red, green, blue and alpha.
    pub format: VertexElementFormat,
}

/// How one stream is stepped through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StreamLayout {
    /// Bytes from one element to the next: a multiple of 4, up to 2048.
    pub stride: u32,
    /// 0 to step with each vertex, or else after how many instances to step.
    pub instance_frequency: u32,
}

/// How a vertex shader's inputs are fetched.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VertexInput {
    /// Equal for equal inputs and for no others, for as long as the renderer lives.
    pub id: u32,
    /// One for each input that the shader declares.
    pub attributes: Vec<Attribute>,
    /// One for each of [`Draw::streams`].
    pub streams: Vec<StreamLayout>,
}

/// The numbers of the vertices to draw.
#[derive(Debug, Clone, Copy)]
pub struct Indices<'a> {
    /// Where the first lies.
    pub data: Data<'a>,
    /// Whether they have 32 bits rather than 16.
    pub wide: bool,
}

/// What one sampler reads.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Binding {
    /// The sampler's register; for a native program, the texture's place in its interface.
    pub register: u16,
    /// A texture of the shape that the shader declares.
    pub texture: TextureId,
    /// How it is read.
    pub sampler: SamplerState,
}

/// A Direct3D 9 shader with all that it reads.
#[derive(Debug, Clone, Copy)]
pub struct Stage<'a> {
    /// The shader.
    pub shader: ShaderId,
    /// Its registers, with its own definitions among them. Any beyond these read as 0.
    pub constants: &'a Constants,
    /// If this equals that of the same stage of the last draw, so do the constants.
    pub revision: u64,
    /// One for each sampler that it declares, in the order of the declarations.
    pub bindings: &'a [Binding],
}

/// What shades a draw.
#[derive(Debug, Clone, Copy)]
pub enum Program<'a> {
    /// Shaders of any two models, linked by semantic. A component that the vertex shader does not
    /// write reads as that of (0, 0, 0, 1), or as 1 in `COLOR0`. Colours that leave a vertex shader
    /// below model 3 are clamped to 0..1. A target that the pixel shader does not write is kept.
    Compiled {
        /// The vertex shader.
        vertex: Stage<'a>,
        /// The pixel shader.
        pixel: Stage<'a>,
    },
    /// Shaders from [`Renderer::create_native_program`]. They see Direct3D 9's pixel centres too.
    Native {
        /// The pair.
        program: ProgramId,
        /// [`NativeInterface::uniforms_len`] bytes.
        uniforms: &'a [u8],
        /// One for each of [`NativeInterface::textures`].
        bindings: &'a [Binding],
    },
}

/// One draw call.
#[derive(Debug, Clone, Copy)]
pub struct Draw<'a> {
    /// The shaders.
    pub program: Program<'a>,
    /// The fixed stages.
    pub state: &'a DrawState,
    /// How vertices are fetched.
    pub input: &'a VertexInput,
    /// Where they lie.
    pub streams: &'a [Data<'a>],
    /// Which are drawn. An index may lie outside the streams, and then gives any vertex or zeros.
    pub indices: Option<Indices<'a>>,
    /// What is added to each index, or without indices the first vertex.
    pub base_vertex: i32,
    /// How vertices make primitives.
    pub primitive: PrimitiveType,
    /// How many indices or vertices are drawn: those of one whole primitive or more.
    pub count: u32,
    /// How many times; at least once.
    pub instances: u32,
}

/// The fixed stages of a draw.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DrawState {
    /// How colours are combined with the targets.
    pub blend: BlendState,
    /// Which samples are kept. A test that the target has no buffer for is off here.
    pub depth_stencil: DepthStencilState,
    /// How triangles become pixels.
    pub rasterizer: RasterizerState,
    /// What clip space is stretched over. It is not empty.
    pub viewport: Area,
    /// What depths 0 and 1 become, the lower first.
    pub depth_range: [f32; 2],
    /// The only pixels that may change: the viewport, less what the scissor test cuts away if
    /// it is on. It is not empty.
    pub scissor: Area,
}
