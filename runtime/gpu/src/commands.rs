//! The work of one submission, noted down until it is known how much memory it needs.
//!
//! All that changes from draw to draw (uniforms, the caller's vertices, writes to buffers) is
//! gathered in one *arena*, which reaches the device in one copy.

use std::ops::Range;

use cna_render::Area;

/// The most uniform blocks of a program: what wgpu grants on every device.
pub const MAX_UNIFORM_BLOCKS: usize = 8;
pub const MAX_STREAMS: usize = 16;

/// The attachments of a render pass, and what they start with if not their contents.
#[derive(Default)]
pub struct Pass {
    pub colors: Vec<wgpu::TextureView>,
    pub depth_stencil: Option<wgpu::TextureView>,
    pub color: Option<[f32; 4]>,
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
}

/// Where in the arena the uniform blocks of one layout lie.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Uniforms {
    pub layout: u16,
    pub offsets: [u32; MAX_UNIFORM_BLOCKS],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    pub origin: [f32; 2],
    pub size: [f32; 2],
    pub depth_range: [f32; 2],
}

/// A command of a render pass. Without a buffer, the arena is meant.
pub enum Command {
    Pipeline(wgpu::RenderPipeline),
    Uniforms(Uniforms),
    Textures(wgpu::BindGroup),
    Vertices { slot: u32, buffer: Option<wgpu::Buffer>, offset: u64 },
    Indices { buffer: Option<wgpu::Buffer>, wide: bool },
    Viewport(Viewport),
    Scissor(Area),
    BlendFactor([u8; 4]),
    StencilReference(u8),
    BeginQuery(u32),
    EndQuery,
    Draw { vertices: Range<u32>, instances: Range<u32> },
    DrawIndexed { indices: Range<u32>, base_vertex: i32, instances: Range<u32> },
}

/// A copy from the arena, made ahead of all passes.
pub struct Upload {
    pub from: Range<u64>,
    pub buffer: wgpu::Buffer,
    pub offset: u64,
}

/// What the open pass has set, so that nothing is set twice.
#[derive(Default)]
struct Bound {
    pipeline: Option<wgpu::RenderPipeline>,
    uniforms: Option<Uniforms>,
    textures: Option<wgpu::BindGroup>,
    vertices: [Option<(Option<wgpu::Buffer>, u64)>; MAX_STREAMS],
    indices: Option<(Option<wgpu::Buffer>, bool)>,
    viewport: Option<Viewport>,
    scissor: Option<Area>,
    blend_factor: Option<[u8; 4]>,
    stencil_reference: Option<u8>,
    is_counting: bool,
}

#[derive(Default)]
pub struct Commands {
    pub arena: Vec<u8>,
    pub uploads: Vec<Upload>,
    /// Each pass, with the place of its first command in the list.
    pub passes: Vec<(Pass, usize)>,
    pub list: Vec<Command>,
    /// Whether the last pass draws to the current targets and may be added to.
    pub is_open: bool,
    bound: Bound,
}

macro_rules! setters {
    ($($name:ident: $command:ident($kind:ty),)*) => {$(
        pub fn $name(&mut self, value: &$kind) {
            if self.bound.$name.as_ref() != Some(value) {
                self.bound.$name = Some(value.clone());
                self.list.push(Command::$command(value.clone()));
            }
        }
    )*};
}

impl Commands {
    setters! {
        pipeline: Pipeline(wgpu::RenderPipeline),
        uniforms: Uniforms(Uniforms),
        textures: Textures(wgpu::BindGroup),
        viewport: Viewport(Viewport),
        scissor: Scissor(Area),
        blend_factor: BlendFactor([u8; 4]),
        stencil_reference: StencilReference(u8),
    }

    pub fn vertices(&mut self, slot: usize, buffer: Option<&wgpu::Buffer>, offset: usize) {
        let (bound, offset) = (&mut self.bound.vertices[slot], offset as u64);
        if bound.as_ref().is_none_or(|it| (it.0.as_ref(), it.1) != (buffer, offset)) {
            *bound = Some((buffer.cloned(), offset));
            self.list.push(Command::Vertices {
                slot: slot as u32,
                buffer: buffer.cloned(),
                offset,
            });
        }
    }

    pub fn indices(&mut self, buffer: Option<&wgpu::Buffer>, wide: bool) {
        if self.bound.indices.as_ref().is_none_or(|it| (it.0.as_ref(), it.1) != (buffer, wide)) {
            self.bound.indices = Some((buffer.cloned(), wide));
            self.list.push(Command::Indices { buffer: buffer.cloned(), wide });
        }
    }

    pub fn begin_pass(&mut self, pass: Pass) {
        self.end_pass();
        self.bound = Bound::default();
        self.passes.push((pass, self.list.len()));
    }

    pub fn end_pass(&mut self) {
        self.stop_counting();
        self.is_open = false;
    }

    /// Has the draws that follow counted, in a new slot of the query set unless they already are.
    pub fn count(&mut self, new_slot: impl FnOnce() -> u32) {
        if !std::mem::replace(&mut self.bound.is_counting, true) {
            self.list.push(Command::BeginQuery(new_slot()));
        }
    }

    pub fn stop_counting(&mut self) {
        if std::mem::take(&mut self.bound.is_counting) {
            self.list.push(Command::EndQuery);
        }
    }

    /// Pads the arena to a multiple of a power of two, and gives its length.
    pub fn align(&mut self, alignment: usize) -> usize {
        let len = (self.arena.len() + alignment - 1) & !(alignment - 1);
        self.arena.resize(len, 0);
        len
    }

    /// Adds bytes to the arena, and gives their place.
    pub fn add(&mut self, bytes: &[u8], alignment: usize) -> usize {
        let start = self.align(alignment);
        self.arena.extend_from_slice(bytes);
        start
    }

    pub fn upload(&mut self, buffer: &wgpu::Buffer, offset: usize, bytes: &[u8]) {
        let from = self.add(bytes, 4) as u64..self.arena.len() as u64;
        self.uploads.push(Upload { from, buffer: buffer.clone(), offset: offset as u64 });
    }

    pub fn clear(&mut self) {
        self.arena.clear();
        self.uploads.clear();
        self.passes.clear();
        self.list.clear();
        self.bound = Bound::default();
        self.is_open = false;
    }
}
