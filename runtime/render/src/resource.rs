//! Descriptions of what a renderer holds.

use cna_formats::TextureLayout;

macro_rules! identifiers {
    ($($name:ident: $variant:ident,)*) => {
        $(
            #[doc = concat!("A renderer's number for a `", stringify!($variant), "`.")]
            /// It may be given out again once that is destroyed.
            #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
            pub struct $name(pub u32);

            impl From<$name> for Resource {
                fn from(id: $name) -> Self {
                    Self::$variant(id)
                }
            }
        )*

        /// Anything that a renderer holds.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "each variant is named for its number")]
        pub enum Resource {
            $($variant($name),)*
        }
    };
}

identifiers! {
    TextureId: Texture,
    BufferId: Buffer,
    ShaderId: Shader,
    ProgramId: Program,
    QueryId: Query,
}

/// A texture to make.
///
/// A shader reads what Direct3D 9 gives it: 1 in each channel that the format lacks, except that
/// `Alpha8` is black. sRGB formats are decoded before filtering and encoded after blending.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TextureDescription<'a> {
    /// Its shape, format, size and levels. A compressed texture may have any size.
    pub layout: TextureLayout,
    /// What it needs in order to be drawn to. Volumes never are.
    pub target: Option<TargetDescription>,
    /// Its name for graphics debuggers.
    pub name: &'a str,
}

/// What a render target has besides its texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TargetDescription {
    /// Its depth buffer.
    pub depth: DepthFormat,
    /// Samples a pixel, at Direct3D's standard positions.
    pub samples: u32,
}

/// What a depth buffer holds. It may be more precise than its name says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum DepthFormat {
    /// There is none, and every pixel passes the depth and stencil tests.
    #[default]
    None,
    /// 16 bits of depth.
    Depth16,
    /// 24 bits of depth.
    Depth24,
    /// 24 bits of depth and 8 of stencil.
    Depth24Stencil8,
}

/// A box in one level of a texture. In a compressed texture each side lies on the edge of a block
/// or of the level. It is never empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Region {
    /// The face of a cube, in the order +X, -X, +Y, -Y, +Z, -Z; otherwise 0.
    pub face: u32,
    /// The mipmap level.
    pub level: u32,
    /// Its left, top and front, in pixels.
    pub origin: [u32; 3],
    /// Its width, height and depth, in pixels.
    pub size: [u32; 3],
}

/// Level 0 of a render target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    /// The texture.
    pub texture: TextureId,
    /// The face of a cube; otherwise 0.
    pub face: u32,
}

/// What a buffer holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BufferKind {
    /// Vertices.
    Vertex,
    /// Indices.
    Index,
}

/// What the caller of a write promises, so that it need not wait for earlier draws.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SetDataOptions {
    /// Nothing.
    #[default]
    None,
    /// The rest of the buffer is no longer needed.
    Discard,
    /// No earlier draw of this frame uses the bytes that are replaced.
    NoOverwrite,
}

/// One shader in a language of today's GPUs. It has one entry point for its stage.
///
/// Vertex inputs take the elements of the vertex buffers in order, by location. Every resource is
/// in group or set 0: any number of uniform blocks, textures and samplers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NativeSource<'a> {
    /// WGSL text.
    Wgsl(&'a str),
    /// Vulkan's GLSL, of version 440 or later.
    Glsl(&'a str),
    /// A SPIR-V module.
    SpirV(&'a [u8]),
}

/// What a pair of [`NativeSource`]s reads.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NativeInterface {
    /// The locations of the vertex inputs.
    pub inputs: Vec<u32>,
    /// The bytes of all uniform blocks, laid one after another as the renderer sees fit.
    pub uniforms_len: usize,
    /// The members of the blocks, and the blocks that are not structs.
    pub uniforms: Vec<NativeUniform>,
    /// The textures' names and shapes, in the order of their bindings. The nth sampler, in the
    /// order of its bindings, takes the state that is given with the nth texture.
    pub textures: Vec<(String, cna_formats::TextureShape)>,
}

/// A value that a native shader reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NativeUniform {
    /// Its name in the source.
    pub name: String,
    /// Its bytes among those of all blocks.
    pub bytes: std::ops::Range<usize>,
}
