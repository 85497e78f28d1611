//! Takes the runtime's calls, and decides when queued work is done.

use std::sync::Arc;

use cna_formats::SurfaceFormat;
use cna_formats::effect::Shader;
use cna_render::*;

use crate::geometry::{self, Piece};
use crate::memory::zeroed;
use crate::programs::Programs;
use crate::queue::{Buffer, Chunks, Fill, PADDING, Query, Queue, Resources, Scene};
use crate::raster::{self, Tile};
use crate::simd::Level;
use crate::texture::format::{self, Format};
use crate::texture::surface::{Grid, Surface};
use crate::texture::{Attachments, Texture, sample};
use crate::threads::Threads;

/// Draws with the processor's cores and vector instructions.
///
/// It works on as many threads as the `rayon` pool has in which it is made. What it draws does not
/// depend on their number.
pub struct SoftwareRenderer {
    capabilities: Capabilities,
    level: Level,
    threads: Threads,
    resources: Resources,
    programs: Programs,
    targets: Vec<Target>,
    formats: Vec<Format>,
    grid: Grid,
    query: Option<QueryId>,
    queue: Queue,
    chunks: Chunks,
    /// Counts the times that vertex work, and that all work, has been done. A resource that was
    /// last used at the current count is still needed.
    vertex_round: u64,
    batch: u64,
    /// What went wrong in a call that cannot report it.
    failure: Option<RenderError>,
    vertex_scratch: Vec<geometry::Scratch>,
    tile_scratch: Vec<raster::Scratch>,
    #[cfg(feature = "window")]
    presenter: Option<crate::window::Presenter>,
}

fn instruction_set(level: Level) -> &'static str {
    #[cfg(target_arch = "x86_64")]
    return level
        .as_avx512()
        .map(|_| "AVX-512")
        .or(level.as_avx2().map(|_| "AVX2"))
        .unwrap_or("SSE2");
    #[cfg(not(target_arch = "x86_64"))]
    return if cfg!(target_arch = "aarch64") && !level.is_fallback() { "NEON" } else { "portable" };
}

fn no_native_programs() -> RenderError {
    RenderError::Unsupported("shaders in WGSL, GLSL or SPIR-V".into())
}

impl SoftwareRenderer {
    /// A renderer without a window.
    pub fn new() -> Result<Self> {
        Ok(Self::with_instruction_set(Level::new()))
    }

    /// A renderer that presents its frames in a window, without waiting for the display's refresh.
    #[cfg(feature = "window")]
    pub fn for_window(window: Arc<dyn Window>) -> Result<Self> {
        Ok(Self { presenter: Some(crate::window::Presenter::new(window)?), ..Self::new()? })
    }

    /// A renderer without a window that keeps to an instruction set, for tests and measurements.
    pub fn with_instruction_set(level: Level) -> Self {
        let capabilities = Capabilities {
            adapter: format!("software ({})", instruction_set(level)),
            max_texture_size: 8192,
            max_volume_size: 512,
            max_buffer_len: 1 << 30,
            max_render_targets: 4,
            max_vertex_streams: 16,
            max_anisotropy: sample::MAX_ANISOTROPY,
            wireframe: true,
            aliased_multisampling: true,
            exact_occlusion_counts: true,
            shader_effects: false,
        };
        Self {
            capabilities,
            level,
            threads: Threads::new(),
            resources: Resources::default(),
            programs: Programs::default(),
            targets: Vec::new(),
            formats: Vec::new(),
            grid: Grid::default(),
            query: None,
            queue: Queue::default(),
            chunks: Chunks::default(),
            vertex_round: 1,
            batch: 1,
            failure: None,
            vertex_scratch: Vec::new(),
            tile_scratch: Vec::new(),
            #[cfg(feature = "window")]
            presenter: None,
        }
    }

    fn attachments(&mut self, target: Target) -> &mut Attachments {
        self.resources.textures[target.texture.0]
            .attachments
            .as_mut()
            .expect("it is a render target")
    }

    /// Turns the queued draws into primitives, after which they need no buffer.
    fn do_vertex_work(&mut self, is_last: bool) {
        let scene = Scene {
            level: self.level,
            grid: self.grid,
            queue: &self.queue,
            resources: &self.resources,
        };
        self.threads.for_each_with(
            self.chunks.take_unfinished(is_last),
            &mut self.vertex_scratch,
            |scratch, (chunk, is_closed)| {
                chunk.process(&scene, scratch);
                if is_closed {
                    chunk.sort(scene.grid);
                }
            },
        );
        self.vertex_round += 1;
    }

    /// Exchanges the surfaces of the current targets, with those of depth and stencil last.
    fn swap_surfaces(&mut self, [colors @ .., depth, stencil]: &mut [Surface; 6]) {
        for (at, color) in colors.iter_mut().enumerate().take(self.targets.len()) {
            let target = self.targets[at];
            let attachments = self.attachments(target);
            attachments.unresolved[target.face as usize] = true;
            std::mem::swap(color, &mut attachments.faces[target.face as usize]);
            if at == 0 {
                std::mem::swap(depth, &mut attachments.depth);
                std::mem::swap(stencil, &mut attachments.stencil);
            }
        }
    }

    /// Draws every primitive so far. The queue keeps its jobs.
    fn draw_chunks(&mut self) {
        if self.chunks.used().is_empty() {
            return;
        }
        self.do_vertex_work(true);
        let mut surfaces = Default::default();
        self.swap_surfaces(&mut surfaces);
        let scene = Scene {
            level: self.level,
            grid: self.grid,
            queue: &self.queue,
            resources: &self.resources,
        };
        let (chunks, mut planes) = (self.chunks.used(), surfaces.each_mut().map(Surface::tiles));
        let tiles = (0..self.grid.tile_count()).map(|number| {
            let [colors @ .., depth, stencil] =
                planes.each_mut().map(|it| it.next().unwrap_or_default());
            Tile { number, colors, depth, stencil }
        });
        let touched =
            tiles.filter(|tile| chunks.iter().any(|it| !it.bin(tile.number).is_empty())).collect();
        self.threads.for_each_with(touched, &mut self.tile_scratch, |scratch, tile| {
            tile.draw(&scene, &self.formats, chunks, scratch)
        });
        drop(planes);
        self.swap_surfaces(&mut surfaces);
        self.chunks.clear();
    }

    /// Does all that is queued.
    fn finish(&mut self) -> Result<()> {
        self.draw_chunks();
        self.queue.clear();
        self.batch += 1;
        if std::mem::take(self.queue.overrun.get_mut()) {
            return Err(RenderError::Shader("it runs for too long".into()));
        }
        self.failure.take().map_or(Ok(()), Err)
    }

    fn finish_if(&mut self, is_needed: bool) -> Result<()> {
        if is_needed { self.finish() } else { Ok(()) }
    }

    fn is_queued(&self, texture: TextureId) -> bool {
        self.resources.textures[texture.0].last_use == self.batch
            || self.targets.iter().any(|it| it.texture == texture)
    }

    fn release_buffer(&mut self, buffer: BufferId) {
        if self.resources.buffers[buffer.0].last_use == self.vertex_round {
            self.do_vertex_work(false);
        }
    }
}

impl Renderer for SoftwareRenderer {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn format_support(&self, format: SurfaceFormat) -> FormatSupport {
        format::support(format)
    }

    fn create_texture(&mut self, description: &TextureDescription<'_>) -> Result<TextureId> {
        Ok(TextureId(self.resources.textures.insert(Texture::new(&self.threads, description)?)))
    }

    /// No debugger can look into this renderer.
    fn name_texture(&mut self, _: TextureId, _: &str) {}

    fn write_texture(&mut self, texture: TextureId, region: &Region, data: &[u8]) -> Result<()> {
        self.finish_if(self.is_queued(texture))?;
        self.resources.textures[texture.0].write(&self.threads, region, data)
    }

    fn read_texture(&mut self, texture: TextureId, region: &Region, data: &mut [u8]) -> Result<()> {
        self.resources.textures[texture.0].read(region, data);
        Ok(())
    }

    fn resolve(&mut self, target: Target) -> Result<()> {
        let finished = self.finish_if(self.is_queued(target.texture));
        self.resources.textures[target.texture.0].resolve(
            self.level,
            &self.threads,
            target.face as usize,
        );
        finished
    }

    fn create_buffer(&mut self, _: BufferKind, len: usize) -> Result<BufferId> {
        Ok(BufferId(
            self.resources.buffers.insert(Buffer { bytes: zeroed(len + PADDING)?, last_use: 0 }),
        ))
    }

    fn write_buffer(
        &mut self,
        buffer: BufferId,
        offset: usize,
        data: &[u8],
        options: SetDataOptions,
    ) -> Result<()> {
        if options != SetDataOptions::NoOverwrite {
            self.release_buffer(buffer);
        }
        self.resources.buffers[buffer.0].bytes[offset..][..data.len()].copy_from_slice(data);
        Ok(())
    }

    fn read_buffer(&mut self, buffer: BufferId, offset: usize, data: &mut [u8]) -> Result<()> {
        data.copy_from_slice(&self.resources.buffers[buffer.0].bytes[offset..][..data.len()]);
        Ok(())
    }

    fn create_shader(&mut self, shader: Arc<Shader>) -> Result<ShaderId> {
        Ok(self.programs.add(shader))
    }

    fn create_native_program(
        &mut self,
        _: NativeSource<'_>,
        _: NativeSource<'_>,
    ) -> Result<(ProgramId, NativeInterface)> {
        Err(no_native_programs())
    }

    fn create_query(&mut self) -> Result<QueryId> {
        Ok(QueryId(self.resources.queries.insert(Query::default())))
    }

    fn set_query(&mut self, query: Option<QueryId>) -> Result<()> {
        self.query = query;
        let Some(QueryId(query)) = query else { return Ok(()) };
        let finished = self.finish_if(self.resources.queries[query].last_use == self.batch);
        self.resources.queries[query] = Query::default();
        finished
    }

    fn query_result(&mut self, query: QueryId, _: bool) -> Result<Option<u64>> {
        self.finish_if(self.resources.queries[query.0].last_use == self.batch)?;
        Ok(Some(*self.resources.queries[query.0].samples.get_mut()))
    }

    fn destroy(&mut self, resource: Resource) {
        match resource {
            Resource::Texture(texture) => {
                self.failure =
                    self.finish_if(self.is_queued(texture)).err().or(self.failure.take());
                self.resources.textures.release(texture.0);
            }
            Resource::Query(query) => {
                let is_queued = self.resources.queries[query.0].last_use == self.batch;
                self.failure = self.finish_if(is_queued).err().or(self.failure.take());
                self.query.take_if(|it| *it == query);
                self.resources.queries.release(query.0);
            }
            Resource::Buffer(buffer) => {
                self.release_buffer(buffer);
                self.resources.buffers.release(buffer.0);
            }
            Resource::Shader(shader) => self.programs.remove(shader),
            Resource::Program(_) => {}
        }
    }

    fn set_targets(&mut self, targets: &[Target]) -> Result<()> {
        let finished = self.finish_if(targets != self.targets);
        targets.clone_into(&mut self.targets);
        self.formats =
            targets.iter().map(|it| self.resources.textures[it.texture.0].format).collect();
        self.grid = self.attachments(targets[0]).grid;
        finished
    }

    fn clear(&mut self, clear: &Clear) -> Result<()> {
        self.finish_if(self.chunks.is_full())?;
        let mut colors = [None; 4];
        for (words, format) in colors.iter_mut().zip(&self.formats) {
            *words = clear.color.map(|it| format.cleared(it)).transpose()?;
        }
        self.chunks.push(Piece::Fill(self.queue.fills.len() as u32));
        let (depth, stencil) = (clear.depth.map(f32::to_bits), clear.stencil.map(u32::from));
        self.queue.fills.push(Fill { colors, depth, stencil });
        Ok(())
    }

    fn draw(&mut self, draw: &Draw<'_>) -> Result<()> {
        let Program::Compiled { vertex, pixel } = &draw.program else {
            return Err(no_native_programs());
        };
        let channels = self.formats.iter().zip(draw.state.blend.color_write_channels);
        let targets = channels
            .enumerate()
            .map(|(at, (format, it))| u8::from(format.channels & it.0 != 0) << at)
            .sum();
        let program = self.programs.link([vertex, pixel], draw.input, targets)?;
        self.finish_if(self.queue.is_full() || self.chunks.is_full())?;
        for binding in vertex.bindings.iter().chain(pixel.bindings) {
            let texture = &mut self.resources.textures[binding.texture.0];
            texture.prepare();
            texture.last_use = self.batch;
        }
        if let Some(query) = self.query {
            self.resources.queries[query.0].last_use = self.batch;
        }
        let job = self.queue.push(draw, [vertex, pixel], program, self.query);
        let primitives = draw.primitive.primitive_count(draw.count as usize) as u32;
        for piece in Chunks::pieces(job, primitives, draw.instances) {
            if self.chunks.is_full() {
                self.draw_chunks();
            }
            self.chunks.push(piece);
        }
        for data in draw.streams.iter().chain(draw.indices.as_ref().map(|it| &it.data)) {
            if let Data::Buffer(buffer, _) = data {
                self.resources.buffers[buffer.0].last_use = self.vertex_round;
            }
        }
        Ok(())
    }

    fn flush(&mut self, _: bool) -> Result<()> {
        self.finish()
    }

    #[cfg_attr(not(feature = "window"), expect(unused_variables, reason = "there is no window"))]
    fn present(&mut self, frame: TextureId, _: bool) -> Result<()> {
        self.finish()?;
        #[cfg(feature = "window")]
        if let Some(presenter) = &mut self.presenter {
            return presenter.present(&self.resources.textures[frame.0]);
        }
        Err(RenderError::Unsupported("presenting a frame without a window".into()))
    }
}
