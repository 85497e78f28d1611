//! What the `cna` runtime asks of a renderer.
//!
//! The model is Direct3D 9's, as XNA 4.0 shows it:
//!
//! - Rows run from the top, and depth from 0 to 1.
//! - The centre of the top left pixel is at (0, 0) of the viewport, not at (0.5, 0.5). Vertices
//!   snap to 1/256 of a pixel, and a triangle owns its top and left edges.
//! - Calls take effect in the order in which they were made, however late the work is done.
//!
//! `GraphicsDevice` checks every argument against the [`Capabilities`] first, so a renderer may
//! take what it is given as valid. The one exception is the value of an index.

mod draw;
mod resource;
mod state;
mod table;

use std::sync::Arc;

use cna_formats::SurfaceFormat;
use cna_formats::effect::Shader;
pub use draw::*;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
pub use resource::*;
pub use state::*;
pub use table::Table;

/// How far, in pixels, the place where a triangle's texture coordinates are read may lean.
///
/// Direct3D leaves a point sample on the very edge between two texels to rounding. In XNA's
/// pictures the two triangles of a quad round it opposite ways, and this rule is fitted to them:
/// what lies right of a triangle's first corner leans left and up, and the rest right and down.
/// There is no lean along an axis on which that corner lies on a whole or a half pixel, so sprites
/// and full-screen quads get no seam.
pub const LEAN: f32 = 1.0 / 1024.0;

/// Why a renderer could not do what was asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RenderError {
    /// The renderer or its hardware cannot do this.
    #[error("the renderer does not support {0}")]
    Unsupported(String),
    /// A shader could not be compiled.
    #[error("the shader cannot be used: {0}")]
    Shader(String),
    /// There is no room for a resource.
    #[error("the renderer is out of memory")]
    OutOfMemory,
    /// There is no device, or it was lost.
    #[error("the graphics device failed: {0}")]
    Device(String),
}

/// What a renderer's calls return.
pub type Result<T> = std::result::Result<T, RenderError>;

/// What a renderer can do. Anything within these limits works.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Capabilities {
    /// The hardware or instruction set that draws.
    pub adapter: String,
    /// The longest side of a 2D texture or a cube.
    pub max_texture_size: u32,
    /// The longest side of a volume.
    pub max_volume_size: u32,
    /// The most bytes in a buffer.
    pub max_buffer_len: usize,
    /// The most render targets in one draw.
    pub max_render_targets: usize,
    /// The most vertex buffers in one draw.
    pub max_vertex_streams: usize,
    /// The highest [`SamplerState::max_anisotropy`] that has an effect.
    pub max_anisotropy: u8,
    /// Whether [`FillMode::WireFrame`] works.
    pub wireframe: bool,
    /// Whether [`RasterizerState::multi_sample_anti_alias`] can be off in a multisampled target.
    pub aliased_multisampling: bool,
    /// Whether a query counts samples. If not, it only tells none from some.
    pub exact_occlusion_counts: bool,
    /// Whether [`Renderer::create_native_program`] works.
    pub shader_effects: bool,
}

/// What a renderer can do with one format.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FormatSupport {
    /// Whether textures of every shape can have it.
    pub texture: bool,
    /// Whether it can be sampled with filters other than [`Filter::Point`].
    pub filter: bool,
    /// Whether it can be blended into.
    pub blend: bool,
    /// The samples a pixel that a render target can have, rising from 1. None if it cannot be one.
    pub sample_counts: Vec<u32>,
}

/// A window that frames can be shown in.
pub trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for T {}

/// Something that draws.
pub trait Renderer: Send {
    /// Its limits.
    fn capabilities(&self) -> &Capabilities;

    /// What it can do with a format.
    fn format_support(&self, format: SurfaceFormat) -> FormatSupport;

    /// Makes a texture of zero bytes. A depth buffer starts at 1, and its stencil at 0.
    fn create_texture(&mut self, description: &TextureDescription<'_>) -> Result<TextureId>;

    /// Names a texture for graphics debuggers.
    fn name_texture(&mut self, texture: TextureId, name: &str);

    /// Replaces a region with tightly packed pixels or blocks of the texture's own format.
    /// In a multisampled target, every sample of a pixel takes its value.
    fn write_texture(&mut self, texture: TextureId, region: &Region, data: &[u8]) -> Result<()>;

    /// The inverse of [`write_texture`](Self::write_texture), to the bit. A render target is
    /// [resolved](Self::resolve) first by the caller, and may be among the current targets.
    fn read_texture(&mut self, texture: TextureId, region: &Region, data: &mut [u8]) -> Result<()>;

    /// Makes what was drawn to a face of a render target readable: averages its samples, which
    /// are kept, and halves level 0 into each further level.
    fn resolve(&mut self, target: Target) -> Result<()>;

    /// Makes a buffer of `len` zero bytes.
    fn create_buffer(&mut self, kind: BufferKind, len: usize) -> Result<BufferId>;

    /// Replaces bytes of a buffer, at any alignment.
    fn write_buffer(
        &mut self,
        buffer: BufferId,
        offset: usize,
        data: &[u8],
        options: SetDataOptions,
    ) -> Result<()>;

    /// Reads bytes of a buffer, at any alignment.
    fn read_buffer(&mut self, buffer: BufferId, offset: usize, data: &mut [u8]) -> Result<()>;

    /// Takes a shader, which may come from a damaged file. This is cheap: most shaders of an effect
    /// are never drawn with, so a fault may also be reported by [`draw`](Self::draw).
    fn create_shader(&mut self, shader: Arc<Shader>) -> Result<ShaderId>;

    /// Compiles a pair of shaders in a language of today's GPUs.
    fn create_native_program(
        &mut self,
        vertex: NativeSource<'_>,
        fragment: NativeSource<'_>,
    ) -> Result<(ProgramId, NativeInterface)>;

    /// Makes an occlusion query.
    fn create_query(&mut self) -> Result<QueryId>;

    /// Has the draws from now on counted by this query, from zero, or by none.
    fn set_query(&mut self, query: Option<QueryId>) -> Result<()>;

    /// How many samples passed the depth and stencil tests and were not discarded, for a query
    /// that has ended. Without `wait` it may be unknown still, but asking again ends that.
    fn query_result(&mut self, query: QueryId, wait: bool) -> Result<Option<u64>>;

    /// Frees a resource once the calls before this are done with it. It is not a current target.
    fn destroy(&mut self, resource: Resource);

    /// Chooses where clears and draws go: one target or more, of one size and sample count, whose
    /// contents are kept. The depth buffer is the first one's, and all faces of a cube share one.
    fn set_targets(&mut self, targets: &[Target]) -> Result<()>;

    /// Fills the whole of the current targets, whatever the states of earlier draws.
    fn clear(&mut self, clear: &Clear) -> Result<()>;

    /// Draws. No texture that it samples is a current target.
    fn draw(&mut self, draw: &Draw<'_>) -> Result<()>;

    /// Ends a frame: starts all work that was asked for, and with `wait` sees it finished.
    fn flush(&mut self, wait: bool) -> Result<()>;

    /// Ends a frame by showing a resolved `Color` target, which has the window's size in pixels,
    /// in the window that the renderer was made for. Alpha is ignored.
    fn present(&mut self, frame: TextureId, vsync: bool) -> Result<()>;
}
