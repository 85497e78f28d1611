//! The graphics device: its making, its limits and its back buffer.

mod draw;
mod input;
mod kind;
mod present;
mod state;
mod targets;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;
use cna_math::{Color, Rectangle};
use cna_render::Resource;
pub use kind::RendererKind;
use parking_lot::{Mutex, MutexGuard};
pub use present::Presentation;
pub use state::SamplerSlot;
pub(crate) use state::{BoundShader, NativeProgram, State};
pub use targets::ClearOptions;

use crate::stock::StockEffects;
use crate::*;

/// The back buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PresentationParameters {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// The rest.
    pub back_buffer: RenderTargetOptions,
}

impl PresentationParameters {
    /// A `Color` back buffer with depth and stencil.
    pub fn new(width: u32, height: u32) -> Self {
        let depth_format = DepthFormat::Depth24Stencil8;
        Self {
            width,
            height,
            back_buffer: RenderTargetOptions { depth_format, ..Default::default() },
        }
    }
}

/// Draws, and makes resources. Clones share one device, and threads may share it too.
#[derive(Clone)]
pub struct GraphicsDevice(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    capabilities: Capabilities,
    core: Mutex<Core>,
    /// Resources may be dropped while `core` is locked, so they wait here for the next call.
    garbage: Mutex<Vec<Resource>>,
    has_garbage: AtomicBool,
    pub stock: StockEffects,
    /// Where a back buffer that does not fill the window is stretched to.
    window_frame: Mutex<Option<RenderTarget2D>>,
}

pub(crate) struct Core {
    pub renderer: Box<dyn Renderer>,
    pub state: State,
    pub is_querying: bool,
    /// How many sets of shader constants there have been.
    pub revisions: u64,
    targets: targets::Targets,
    inputs: input::Inputs,
    /// What an empty sampler reads, for each shape.
    black: Vec<Texture>,
}

impl GraphicsDevice {
    /// A device without a window.
    pub fn new(kind: RendererKind, parameters: PresentationParameters) -> Result<Self> {
        Self::with_renderer(kind.start(None)?, parameters)
    }

    /// A device that can [present](Self::present) to a window.
    #[cfg(feature = "window")]
    pub fn for_window(
        kind: RendererKind,
        window: Arc<dyn Window>,
        parameters: PresentationParameters,
    ) -> Result<Self> {
        Self::with_renderer(kind.start(Some(window))?, parameters)
    }

    /// A device on any renderer.
    pub fn with_renderer(
        renderer: Box<dyn Renderer>,
        parameters: PresentationParameters,
    ) -> Result<Self> {
        let device = Self(Arc::new(Shared {
            capabilities: renderer.capabilities().clone(),
            core: Mutex::new(Core {
                renderer,
                state: State::default(),
                is_querying: false,
                revisions: 0,
                targets: Default::default(),
                inputs: Default::default(),
                black: Vec::new(),
            }),
            garbage: Mutex::default(),
            has_garbage: AtomicBool::new(false),
            stock: StockEffects::default(),
            window_frame: Mutex::default(),
        }));
        device.lock().black = device.black_textures()?;
        device.reset(parameters)?;
        Ok(device)
    }

    fn black_textures(&self) -> Result<Vec<Texture>> {
        let black = [Color::BLACK];
        let flat = Texture2D::from_colors(self, 1, 1, &black)?;
        let volume = Texture3D::new(self, [1; 3], false, SurfaceFormat::Color)?;
        volume.set_data(0, None, &black)?;
        let cube = TextureCube::new(self, 1, false, SurfaceFormat::Color)?;
        CubeMapFace::ALL.into_iter().try_for_each(|face| cube.set_data(face, 0, None, &black))?;
        Ok(vec![(*flat).clone(), (*volume).clone(), (*cube).clone()])
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Core> {
        let mut core = self.0.core.lock();
        if self.0.has_garbage.load(Ordering::Relaxed) {
            let mut garbage = self.0.garbage.lock();
            self.0.has_garbage.store(false, Ordering::Relaxed);
            garbage.drain(..).for_each(|resource| core.renderer.destroy(resource));
        }
        core
    }

    pub(crate) fn discard(&self, resource: Resource) {
        let mut garbage = self.0.garbage.lock();
        garbage.push(resource);
        self.0.has_garbage.store(true, Ordering::Relaxed);
    }

    /// The renderer's limits.
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    /// What the renderer can do with a format.
    pub fn format_support(&self, format: SurfaceFormat) -> FormatSupport {
        self.lock().renderer.format_support(format)
    }

    /// The nearest to `wanted` that a render target or a back buffer can be, as XNA would choose:
    /// `Color` for a format that cannot be drawn to, and the most samples up to those wanted.
    pub fn nearest_target_options(&self, wanted: RenderTargetOptions) -> RenderTargetOptions {
        let with = |format| {
            let counts = self.format_support(format).sample_counts;
            let multi_sample_count =
                counts.into_iter().rfind(|it| *it <= wanted.multi_sample_count.max(1))?;
            Some(RenderTargetOptions { format, multi_sample_count, ..wanted })
        };
        with(wanted.format).or_else(|| with(SurfaceFormat::Color)).unwrap_or(wanted)
    }

    /// The back buffer's size and format.
    pub fn presentation_parameters(&self) -> PresentationParameters {
        let back_buffer = self.back_buffer();
        let (width, height) = (back_buffer.width(), back_buffer.height());
        PresentationParameters { width, height, back_buffer: back_buffer.options() }
    }

    /// Makes a new back buffer, and draws to it from now on. Other resources are kept.
    pub fn reset(&self, parameters: PresentationParameters) -> Result<()> {
        let PresentationParameters { width, height, back_buffer } = parameters;
        let back_buffer = RenderTarget2D::new(self, width, height, back_buffer)?;
        back_buffer.set_name("back buffer");
        self.lock().targets.back_buffer = Some(back_buffer);
        self.set_render_targets(&[])
    }

    /// The back buffer, to read or save.
    pub fn back_buffer(&self) -> RenderTarget2D {
        self.lock().targets.back_buffer.clone().expect("a device is made with a back buffer")
    }

    /// Reads an area of the back buffer, or all of it, row by row from the top left.
    pub fn get_back_buffer_data<T: Pod>(
        &self,
        area: Option<Rectangle>,
        data: &mut [T],
    ) -> Result<()> {
        self.back_buffer().get_data(0, area, data)
    }
}

impl fmt::Debug for GraphicsDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GraphicsDevice").field(&self.capabilities().adapter).finish()
    }
}
