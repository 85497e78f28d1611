//! The graphics device: its making, its back buffer and the end of a frame.

mod draw;
mod input;
mod state;
mod targets;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;
use cna_math::{Color, Rectangle, Vector2};
use cna_render::Resource;
use parking_lot::{Mutex, MutexGuard};
pub use state::SamplerSlot;
pub(crate) use state::{BoundShader, NativeProgram, State};
pub use targets::ClearOptions;

use crate::error::require;
use crate::stock::StockEffects;
use crate::*;

/// Which renderer draws. Each is a cargo feature of the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RendererKind {
    /// The processor. It needs no window, driver or GPU.
    Software,
    /// Vulkan, Metal or Direct3D 12.
    Gpu,
}

impl std::str::FromStr for RendererKind {
    type Err = GraphicsError;

    fn from_str(name: &str) -> Result<Self> {
        let kind = [Self::Software, Self::Gpu].into_iter().find(|it| it.to_string() == name);
        kind.ok_or_else(|| {
            GraphicsError::Argument(format!("`{name}` is neither `software` nor `gpu`"))
        })
    }
}

impl fmt::Display for RendererKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Software => "software",
            Self::Gpu => "gpu",
        })
    }
}

impl RendererKind {
    /// Whether [`Gpu`](Self::Gpu) would find real hardware, and not a driver that imitates it.
    pub fn has_gpu() -> bool {
        #[cfg(feature = "gpu")]
        return cna_gpu::has_hardware();
        #[cfg(not(feature = "gpu"))]
        false
    }

    fn start(self, window: Option<Arc<dyn Window>>) -> Result<Box<dyn Renderer>> {
        match (self, window) {
            #[cfg(feature = "software")]
            (Self::Software, None) => Ok(Box::new(cna_software::SoftwareRenderer::new()?)),
            #[cfg(all(feature = "software", feature = "window"))]
            (Self::Software, Some(it)) => {
                Ok(Box::new(cna_software::SoftwareRenderer::for_window(it)?))
            }
            #[cfg(feature = "gpu")]
            (Self::Gpu, None) => Ok(Box::new(cna_gpu::GpuRenderer::new()?)),
            #[cfg(feature = "gpu")]
            (Self::Gpu, Some(it)) => Ok(Box::new(cna_gpu::GpuRenderer::for_window(it)?)),
            #[allow(unreachable_patterns, reason = "it depends on the features")]
            _ => Err(RenderError::Device(format!("the `{self}` feature of `cna` is off")).into()),
        }
    }
}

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

/// How the back buffer is shown in a window.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Presentation {
    /// The window's width and height in pixels.
    pub window_size: [u32; 2],
    /// What the back buffer is stretched over. It may reach past the window, whose rest is black.
    pub destination: Rectangle,
    /// How it is stretched.
    pub filter: Filter,
    /// Whether to wait for the display.
    pub vsync: bool,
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

    /// Ends a frame that no window shows, and waits until it is drawn.
    pub fn finish(&self) -> Result<()> {
        Ok(self.lock().renderer.flush(true)?)
    }

    /// Ends a frame that no window shows, without waiting.
    pub fn flush(&self) -> Result<()> {
        Ok(self.lock().renderer.flush(false)?)
    }

    /// Ends a frame by showing the back buffer in the device's window.
    pub fn present(&self, presentation: &Presentation) -> Result<()> {
        require!(
            self.render_targets().is_empty(),
            State,
            "a render target is still set at the end of the frame"
        );
        let ([width, height], back_buffer) = (presentation.window_size, self.back_buffer());
        let window = Rectangle::of_size(width, height);
        let is_direct = [back_buffer.bounds(), presentation.destination] == [window; 2]
            && back_buffer.format() == SurfaceFormat::Color;
        let frame = if is_direct { back_buffer } else { self.stretch(&back_buffer, presentation)? };
        let (target, mut core) = (RenderTargetBinding::from(&frame).target(), self.lock());
        core.resolve_if_current(target)?;
        Ok(core.renderer.present(target.texture, presentation.vsync)?)
    }

    /// Draws the back buffer to a target of the window's size, and leaves all state as it was.
    fn stretch(
        &self,
        back_buffer: &Texture2D,
        presentation: &Presentation,
    ) -> Result<RenderTarget2D> {
        let [width, height] = presentation.window_size;
        let kept = self.0.window_frame.lock().take();
        let frame = match kept.filter(|it| it.bounds() == Rectangle::of_size(width, height)) {
            Some(frame) => frame,
            None => RenderTarget2D::new(self, width, height, Default::default())?,
        };
        let state = std::mem::take(&mut self.lock().state);
        let draw = || {
            self.set_render_target(Some(&frame))?;
            self.clear(Color::BLACK)?;
            self.set_texture(0, Some(back_buffer))?;
            self.set_sampler_state(
                0,
                SamplerState::new(presentation.filter, TextureAddressMode::Clamp),
            )?;
            SpriteEffect::default().apply(self)?;
            let area = presentation.destination;
            let quad = [Vector2::ZERO, Vector2::X, Vector2::Y, Vector2::ONE].map(|corner| {
                let place = area.location().to_vector2() + corner * area.size().to_vector2();
                VertexPositionColorTexture::new(place.extend(0.0), Color::WHITE, corner)
            });
            self.draw_user_primitives(PrimitiveType::TriangleStrip, &quad)
        };
        let drawn = draw().and(self.set_render_targets(&[]));
        self.lock().resume(state);
        *self.0.window_frame.lock() = Some(frame.clone());
        drawn.map(|()| frame)
    }
}

impl fmt::Debug for GraphicsDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GraphicsDevice").field(&self.capabilities().adapter).finish()
    }
}
