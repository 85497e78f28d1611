//! What the next draw is made with.

use std::sync::Arc;

use cna_formats::effect::{Constants, Stage};
use cna_math::Rectangle;
use cna_render::{NativeInterface, ProgramId};
use smallvec::SmallVec;

use crate::effect::LoadedShader;
use crate::error::require;
use crate::resource::Owned;
use crate::*;

const PIXEL_SAMPLERS: usize = 16;
const VERTEX_SAMPLERS: usize = 4;

/// A place for a texture and its sampler state. A bare number is a pixel shader's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SamplerSlot {
    /// One of a pixel shader's 16.
    Pixel(usize),
    /// One of a vertex shader's 4.
    Vertex(usize),
}

impl From<usize> for SamplerSlot {
    fn from(register: usize) -> Self {
        Self::Pixel(register)
    }
}

impl SamplerSlot {
    pub(crate) fn of(stage: Stage, register: usize) -> Self {
        match stage {
            Stage::Vertex => Self::Vertex(register),
            Stage::Pixel => Self::Pixel(register),
        }
    }

    /// Its place in [`State::textures`] and [`State::samplers`].
    pub(crate) fn index(self) -> Result<usize> {
        match self {
            Self::Pixel(register) if register < PIXEL_SAMPLERS => Ok(register),
            Self::Vertex(register) if register < VERTEX_SAMPLERS => Ok(PIXEL_SAMPLERS + register),
            _ => Err(GraphicsError::Argument(format!(
                "there are {PIXEL_SAMPLERS} pixel and {VERTEX_SAMPLERS} vertex samplers, so no {self:?}"
            ))),
        }
    }
}

/// The shader of one stage, with its constants as they were when its pass was applied.
#[derive(Default)]
pub(crate) struct BoundShader {
    pub shader: Option<Arc<LoadedShader>>,
    pub constants: Constants,
    pub revision: u64,
}

/// The shaders of a [`ShaderEffect`].
#[derive(Debug)]
pub(crate) struct NativeProgram {
    pub program: Owned<ProgramId>,
    pub interface: NativeInterface,
}

pub(crate) struct State {
    pub blend: BlendState,
    pub depth_stencil: DepthStencilState,
    pub rasterizer: RasterizerState,
    pub viewport: Viewport,
    pub scissor: Rectangle,
    pub textures: [Option<Texture>; PIXEL_SAMPLERS + VERTEX_SAMPLERS],
    pub samplers: [SamplerState; PIXEL_SAMPLERS + VERTEX_SAMPLERS],
    pub streams: SmallVec<[VertexBufferBinding; 4]>,
    pub indices: Option<IndexBuffer>,
    /// By [`Stage`]. A pass that sets only one leaves the other, which is how a sprite effect
    /// gets its vertex shader.
    pub shaders: [BoundShader; 2],
    /// If there is one, it draws in place of `shaders`.
    pub native: Option<Arc<NativeProgram>>,
    pub native_uniforms: Vec<u8>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            blend: Default::default(),
            depth_stencil: Default::default(),
            rasterizer: Default::default(),
            viewport: Rectangle::EMPTY.into(),
            scissor: Rectangle::EMPTY,
            textures: Default::default(),
            samplers: Default::default(),
            streams: SmallVec::new(),
            indices: None,
            shaders: Default::default(),
            native: None,
            native_uniforms: Vec::new(),
        }
    }
}

impl State {
    /// Sets a texture that is known to be this device's.
    pub fn bind(&mut self, index: usize, texture: Option<&Texture>) {
        if self.textures[index].as_ref() != texture {
            self.textures[index] = texture.cloned();
        }
    }
}

macro_rules! plain_states {
    ($($(#[$meta:meta])* $field:ident: $ty:ty, $get:ident, $set:ident;)*) => {$(
        $(#[$meta])*
        pub fn $get(&self) -> $ty {
            self.lock().state.$field
        }

        #[doc = concat!("Changes the [`", stringify!($get), "`](Self::", stringify!($get), ").")]
        pub fn $set(&self, value: $ty) {
            self.lock().state.$field = value;
        }
    )*};
}

impl GraphicsDevice {
    plain_states! {
        /// How colours are combined with the targets.
        blend: BlendState, blend_state, set_blend_state;
        /// The depth and stencil tests.
        depth_stencil: DepthStencilState, depth_stencil_state, set_depth_stencil_state;
        /// How triangles become pixels.
        rasterizer: RasterizerState, rasterizer_state, set_rasterizer_state;
        /// The only pixels that change while the rasterizer state has its scissor test on. It may
        /// reach past the target.
        scissor: Rectangle, scissor_rectangle, set_scissor_rectangle;
    }

    /// The part of the targets that scenes are stretched over.
    pub fn viewport(&self) -> Viewport {
        self.lock().state.viewport
    }

    /// Changes the [`viewport`](Self::viewport), which must lie in the targets.
    pub fn set_viewport(&self, viewport: impl Into<Viewport>) -> Result<()> {
        let (viewport, mut core) = (viewport.into(), self.lock());
        let (Viewport { bounds, min_depth, max_depth }, target) = (viewport, core.targets.bounds);
        require!(
            !bounds.is_empty() && target.contains_rectangle(bounds),
            Argument,
            "the viewport {bounds:?} is empty or reaches past the target of {}x{} pixels",
            target.width,
            target.height
        );
        require!(
            [0.0, min_depth, max_depth, 1.0].is_sorted(),
            Argument,
            "a viewport's depths rise from 0 to 1, unlike {min_depth} and {max_depth}"
        );
        core.state.viewport = viewport;
        Ok(())
    }

    /// The texture in a slot.
    pub fn texture(&self, slot: impl Into<SamplerSlot>) -> Result<Option<Texture>> {
        Ok(self.lock().state.textures[slot.into().index()?].clone())
    }

    /// Puts a texture in a slot. An empty slot reads as opaque black.
    pub fn set_texture(
        &self,
        slot: impl Into<SamplerSlot>,
        texture: Option<&Texture>,
    ) -> Result<()> {
        texture.map(|it| it.storage().texture.owner.check(self)).transpose()?;
        self.lock().state.bind(slot.into().index()?, texture);
        Ok(())
    }

    /// How the texture in a slot is read.
    pub fn sampler_state(&self, slot: impl Into<SamplerSlot>) -> Result<SamplerState> {
        Ok(self.lock().state.samplers[slot.into().index()?])
    }

    /// Changes a [`sampler_state`](Self::sampler_state).
    pub fn set_sampler_state(
        &self,
        slot: impl Into<SamplerSlot>,
        state: SamplerState,
    ) -> Result<()> {
        self.lock().state.samplers[slot.into().index()?] = state;
        Ok(())
    }

    /// The streams that draws read.
    pub fn vertex_buffers(&self) -> Vec<VertexBufferBinding> {
        self.lock().state.streams.to_vec()
    }

    /// Has draws read one buffer.
    pub fn set_vertex_buffer(&self, buffer: &VertexBuffer) -> Result<()> {
        self.set_vertex_buffers(&[buffer.into()])
    }

    /// Has draws read these streams. Where two elements have one usage and index, the later takes
    /// the first index that is free.
    pub fn set_vertex_buffers(&self, streams: &[VertexBufferBinding]) -> Result<()> {
        let most = self.capabilities().max_vertex_streams;
        if streams.len() > most {
            return Err(GraphicsError::unsupported(format!("more than {most} vertex buffers")));
        }
        for VertexBufferBinding { buffer, vertex_offset, .. } in streams {
            buffer.elements().buffer.owner.check(self)?;
            let count = buffer.vertex_count();
            require!(
                *vertex_offset < count,
                Argument,
                "a buffer of {count} vertices has no vertex {vertex_offset}"
            );
        }
        let bound = &mut self.lock().state.streams;
        if **bound != *streams {
            *bound = streams.into();
        }
        Ok(())
    }

    /// The buffer that indexed draws read.
    pub fn indices(&self) -> Option<IndexBuffer> {
        self.lock().state.indices.clone()
    }

    /// Changes the [`indices`](Self::indices).
    pub fn set_indices(&self, indices: Option<&IndexBuffer>) -> Result<()> {
        indices.map(|it| it.0.buffer.owner.check(self)).transpose()?;
        self.lock().state.indices = indices.cloned();
        Ok(())
    }
}
