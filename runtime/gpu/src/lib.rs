//! The `cna` runtime's renderer on wgpu: Vulkan, Metal or Direct3D 12.
//!
//! Calls are noted as commands, and submitted when a frame ends, a result is read or enough has
//! gathered. Pipelines, bind groups and buffers are kept, so a steady frame creates none;
//! [`GpuRenderer::counters`] shows that. `WGPU_BACKEND` and `WGPU_POWER_PREF` choose the adapter.
//!
//! Where today's GPUs cannot do as Direct3D 9 did:
//!
//! - A draw to a multisampled target without `multi_sample_anti_alias` is an error, and so is a
//!   sampler's level bias in a native program.
//! - A native program reads `Byte4`, `Short2` and `Short4` as integers.
//! - Lines and wireframes follow Direct3D's diamond rule, except in a native program, above 64 MiB
//!   of vertices, or where the corners of a primitive together have more inputs than the device.
//!   Then they are the device's own, which may be a pixel thicker on a slant.
//! - Targets of 16 bits a pixel blend with 8 bits a channel, and are narrowed when resolved.

mod bindings;
mod blit;
mod buffer;
mod commands;
mod context;
mod draw;
mod entry;
mod formats;
mod geometry;
mod native;
mod pipeline;
mod placement;
mod query;
mod states;
mod submit;
mod targets;
mod texture;

mod window;

use std::sync::Arc;

use cna_formats::SurfaceFormat;
use cna_formats::effect::Shader;
use cna_render::*;
use context::Context;
pub use context::{Counters, Counts, has_hardware};
use pipeline::{CompiledShader, Shaders};

/// Above any of these, what has gathered is submitted, to bound memory and latency.
const MAX_ARENA_LEN: usize = 16 << 20;
const MAX_COMMANDS: usize = 1 << 17;
const MAX_STAGED_LEN: usize = 64 << 20;
const MAX_DESTROYED: usize = 1 << 10;

/// Draws on a GPU.
pub struct GpuRenderer {
    capabilities: Capabilities,
    textures: Table<texture::Texture>,
    buffers: Table<buffer::Buffer>,
    shaders: Table<CompiledShader>,
    programs: Table<native::NativeProgram>,
    queries: query::Queries,
    targets: targets::Targets,
    bindings: bindings::Bindings,
    pipelines: pipeline::Pipelines,
    blitter: blit::Blitter,
    /// The number of the submission that is being noted.
    submission: u64,
    commands: commands::Commands,
    buffers_in_use: Vec<u32>,
    /// The uniforms of the vertex and pixel stages.
    written: [Option<draw::Written>; 2],
    /// The bytes written to textures since the last submission, which wgpu holds until the next.
    staged_len: usize,
    submitter: submit::Submitter,
    screen: Option<window::Screen>,
    context: Context,
}

impl GpuRenderer {
    /// A renderer without a window, on the most powerful adapter.
    ///
    /// # Errors
    /// [`RenderError::Device`] if there is no adapter.
    pub fn new() -> Result<Self> {
        Self::open(Context::open(context::instance(), None, context::OPTIONAL_FEATURES)?, None)
    }

    /// A renderer that can [`present`](Renderer::present) in a window.
    pub fn for_window(window: Arc<dyn Window>) -> Result<Self> {
        let instance = context::instance();
        let screen = window::Screen::new(&instance, window)?;
        let context = Context::open(instance, Some(&screen.surface), context::OPTIONAL_FEATURES)?;
        Self::open(context, Some(screen))
    }

    /// A renderer that does without all that some GPUs lack, such as compressed textures and
    /// filtered 32-bit floats, to see how a game fares there.
    pub fn with_least_features() -> Result<Self> {
        Self::open(Context::open(context::instance(), None, wgpu::Features::empty())?, None)
    }

    /// What reads how much this renderer has created and submitted.
    pub fn counters(&self) -> Counters {
        self.context.counters.clone()
    }

    fn open(context: Context, screen: Option<window::Screen>) -> Result<Self> {
        let (limits, info) = (&context.limits, context.adapter.get_info());
        let downlevel = context.adapter.get_downlevel_capabilities().flags;
        let is_anisotropic = downlevel.contains(wgpu::DownlevelFlags::ANISOTROPIC_FILTERING);
        let widest_targets = limits.max_color_attachment_bytes_per_sample / 16;
        let capabilities = Capabilities {
            adapter: format!("{} ({:?})", info.name, info.backend),
            max_texture_size: limits.max_texture_dimension_2d,
            max_volume_size: limits.max_texture_dimension_3d,
            max_buffer_len: limits.max_buffer_size.min(i32::MAX as u64) as usize & !3,
            max_render_targets: limits.max_color_attachments.min(widest_targets).min(4) as usize,
            max_vertex_streams: commands::MAX_STREAMS.min(limits.max_vertex_buffers as usize),
            max_anisotropy: if is_anisotropic { 16 } else { 1 },
            wireframe: context.features.contains(wgpu::Features::POLYGON_MODE_LINE),
            aliased_multisampling: false,
            exact_occlusion_counts: false,
            shader_effects: true,
        };
        let mut renderer = Self {
            capabilities,
            textures: Table::default(),
            buffers: Table::default(),
            shaders: Table::default(),
            programs: Table::default(),
            queries: Default::default(),
            targets: Default::default(),
            bindings: Default::default(),
            pipelines: Default::default(),
            blitter: blit::Blitter::new(&context)?,
            submission: 1,
            commands: Default::default(),
            buffers_in_use: Vec::new(),
            written: [None; 2],
            staged_len: 0,
            submitter: submit::Submitter::new(&context)?,
            screen,
            context,
        };
        // wgpu asks only whether any sample passed. Most Vulkan drivers count them all the same.
        renderer.capabilities.exact_occlusion_counts =
            info.backend == wgpu::Backend::Vulkan && query::counts_exactly(&mut renderer)?;
        Ok(renderer)
    }

    fn submit_if_full(&mut self) -> Result<()> {
        let is_full = self.commands.arena.len() > MAX_ARENA_LEN
            || self.commands.list.len() > MAX_COMMANDS
            || self.queries.spans.len() == query::MAX_SPANS
            || self.staged_len > MAX_STAGED_LEN;
        if is_full { self.submit() } else { Ok(()) }
    }

    fn submit(&mut self) -> Result<()> {
        let Self { context, commands, .. } = self;
        commands.end_pass();
        for id in self.buffers_in_use.drain(..) {
            if let Some(buffer) = self.buffers.get_mut(id) {
                buffer.upload(context, commands);
                (buffer.is_in_use, buffer.has_diverged) = (false, false);
            }
        }
        let outcome = match commands.passes.is_empty() && self.staged_len == 0 {
            true => context.check(),
            false => self.submitter.submit(context, commands, &mut self.queries),
        };
        commands.clear();
        for span in std::mem::take(&mut self.queries.spans) {
            self.queries.add(span, 0);
        }
        (self.written, self.staged_len) = ([None; 2], 0);
        self.submission += 1;
        self.forget_destroyed();
        outcome
    }

    /// Drops what the caches hold of destroyed resources, whose numbers are then free.
    fn forget_destroyed(&mut self) {
        let Self { textures, shaders, programs, .. } = self;
        let is_crowded = self.bindings.is_crowded();
        if is_crowded || textures.removed() > 0 {
            self.bindings.retain(|id| !is_crowded && textures.contains(id));
        }
        let is_crowded = self.pipelines.is_crowded();
        if is_crowded || shaders.removed() + programs.removed() > 0 {
            self.pipelines.retain(|it| match it {
                _ if is_crowded => false,
                Shaders::Compiled { vertex, pixel } => {
                    shaders.contains(vertex) && shaders.contains(pixel)
                }
                Shaders::Native(program) => programs.contains(program),
            });
        }
        textures.recycle();
        shaders.recycle();
        programs.recycle();
        self.buffers.recycle();
        self.queries.table.recycle();
    }

    /// Submits the commands that use a texture, ahead of an access that does not wait its turn.
    fn settle(&mut self, texture: TextureId) -> Result<()> {
        match self.textures[texture.0].used == self.submission {
            true => self.submit(),
            false => self.submit_if_full(),
        }
    }
}

impl Renderer for GpuRenderer {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn format_support(&self, format: SurfaceFormat) -> FormatSupport {
        formats::support(&self.context, format)
    }

    fn create_texture(&mut self, description: &TextureDescription<'_>) -> Result<TextureId> {
        if self.textures.removed() > MAX_DESTROYED {
            self.submit()?;
        }
        self.submit_if_full()?;
        let mut texture = texture::Texture::new(&self.context, description)?;
        self.staged_len += texture.convert_zeros(&self.context)?;
        Ok(TextureId(self.textures.insert(texture)))
    }

    fn name_texture(&mut self, texture: TextureId, name: &str) {
        let found = &mut self.textures[texture.0];
        if found.name != name {
            found.rename(name);
            if found.used > 0 {
                self.bindings.retain(|id| id != texture.0);
            }
        }
    }

    fn write_texture(&mut self, texture: TextureId, region: &Region, data: &[u8]) -> Result<()> {
        self.settle(texture)?;
        self.staged_len += self.textures[texture.0].write(&self.context, region, data)?;
        self.update_canvas(texture, region)
    }

    fn read_texture(&mut self, texture: TextureId, region: &Region, data: &mut [u8]) -> Result<()> {
        self.settle(texture)?;
        self.textures[texture.0].read(&self.context, region, data)
    }

    fn resolve(&mut self, target: Target) -> Result<()> {
        self.submit_if_full()?;
        self.note_resolve(target)
    }

    fn create_buffer(&mut self, kind: BufferKind, len: usize) -> Result<BufferId> {
        Ok(BufferId(self.buffers.insert(buffer::Buffer::new(&self.context, kind, len)?)))
    }

    fn write_buffer(
        &mut self,
        buffer: BufferId,
        offset: usize,
        data: &[u8],
        options: SetDataOptions,
    ) -> Result<()> {
        self.buffers[buffer.0].write(&self.context, &mut self.commands, offset, data, options);
        Ok(())
    }

    fn read_buffer(&mut self, buffer: BufferId, offset: usize, data: &mut [u8]) -> Result<()> {
        data.copy_from_slice(&self.buffers[buffer.0].bytes[offset..offset + data.len()]);
        Ok(())
    }

    fn create_shader(&mut self, shader: Arc<Shader>) -> Result<ShaderId> {
        Ok(ShaderId(self.shaders.insert(CompiledShader::new(shader))))
    }

    fn create_native_program(
        &mut self,
        vertex: NativeSource<'_>,
        fragment: NativeSource<'_>,
    ) -> Result<(ProgramId, NativeInterface)> {
        let layout = |lens: &[u64]| self.submitter.uniform_layout_for(&self.context, lens);
        let (program, interface) = native::NativeProgram::new(vertex, fragment, layout)?;
        Ok((ProgramId(self.programs.insert(program)), interface))
    }

    fn create_query(&mut self) -> Result<QueryId> {
        Ok(QueryId(self.queries.table.insert(Default::default())))
    }

    fn set_query(&mut self, query: Option<QueryId>) -> Result<()> {
        self.commands.stop_counting();
        self.queries.activate(query.map(|it| it.0));
        Ok(())
    }

    fn query_result(&mut self, query: QueryId, wait: bool) -> Result<Option<u64>> {
        if self.queries.table[query.0].uncounted_spans > 0 {
            if self.queries.spans.iter().any(|it| it.query == query.0) {
                self.submit()?;
            }
            self.submitter.land(&self.context, &mut self.queries, wait)?;
        }
        let query = &self.queries.table[query.0];
        Ok((query.uncounted_spans == 0).then_some(query.count))
    }

    fn destroy(&mut self, resource: Resource) {
        match resource {
            Resource::Texture(id) => self.textures.remove(id.0),
            Resource::Buffer(id) => {
                self.buffers[id.0].upload(&self.context, &mut self.commands);
                self.buffers.remove(id.0);
            }
            Resource::Shader(id) => self.shaders.remove(id.0),
            Resource::Program(id) => self.programs.remove(id.0),
            Resource::Query(id) => {
                if self.queries.active.take_if(|it| *it == id.0).is_some() {
                    self.commands.stop_counting();
                }
                self.queries.table.remove(id.0);
            }
        }
    }

    fn set_targets(&mut self, targets: &[Target]) -> Result<()> {
        self.choose_targets(targets);
        Ok(())
    }

    fn clear(&mut self, clear: &Clear) -> Result<()> {
        self.note_clear(clear)
    }

    fn draw(&mut self, draw: &Draw<'_>) -> Result<()> {
        self.note_draw(draw)
    }

    fn flush(&mut self, wait: bool) -> Result<()> {
        self.submit()?;
        if wait { self.context.wait(None) } else { Ok(()) }
    }

    fn present(&mut self, frame: TextureId, vsync: bool) -> Result<()> {
        self.show(frame, vsync)
    }
}
