//! Shows frames in a window.

use std::sync::Arc;

use cna_render::{RenderError, Result, Target, TextureId, Window};
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode, TextureFormat};

use crate::GpuRenderer;
use crate::blit::Blit;
use crate::context::{Context, device_error};

/// Formats that show a frame's bytes as they are.
const FORMATS: [TextureFormat; 2] = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];

pub struct Screen {
    window: Arc<dyn Window>,
    pub surface: wgpu::Surface<'static>,
    /// The size and vertical synchronisation that the surface is set up for.
    setup: Option<([u32; 2], bool)>,
}

impl Screen {
    pub fn new(instance: &wgpu::Instance, window: Arc<dyn Window>) -> Result<Self> {
        let surface = instance.create_surface(window.clone()).map_err(device_error)?;
        Ok(Self { window, surface, setup: None })
    }

    fn configure(&mut self, context: &Context, size: [u32; 2], vsync: bool) -> Result<()> {
        let offered = self.surface.get_capabilities(&context.adapter).formats;
        let format = offered.into_iter().find(|it| FORMATS.contains(it));
        let default = self.surface.get_default_config(&context.adapter, size[0], size[1]);
        let (Some(format), Some(default)) = (format, default) else {
            return Err(RenderError::Unsupported("this window's pixel formats".into()));
        };
        let present_mode = if vsync { PresentMode::AutoVsync } else { PresentMode::AutoNoVsync };
        let configuration = wgpu::SurfaceConfiguration { format, present_mode, ..default };
        self.surface.configure(&context.device, &configuration);
        context.check()?;
        self.setup = Some((size, vsync));
        Ok(())
    }

    /// The image to draw on, unless the window cannot be seen or has just changed.
    fn acquire(
        &mut self,
        context: &Context,
        size: [u32; 2],
        vsync: bool,
    ) -> Result<Option<wgpu::SurfaceTexture>> {
        for _ in 0..2 {
            if self.setup != Some((size, vsync)) {
                self.configure(context, size, vsync)?;
            }
            match context.checked(self.surface.get_current_texture())? {
                Acquired::Success(image) | Acquired::Suboptimal(image) => return Ok(Some(image)),
                Acquired::Timeout | Acquired::Occluded => break,
                Acquired::Outdated => self.setup = None,
                Acquired::Lost => *self = Self::new(&context.instance, self.window.clone())?,
                Acquired::Validation => return Err(device_error("the window cannot be drawn to")),
            }
        }
        Ok(None)
    }
}

impl GpuRenderer {
    pub(crate) fn show(&mut self, frame: TextureId, vsync: bool) -> Result<()> {
        let screen = self.screen.as_mut();
        let screen =
            screen.ok_or_else(|| RenderError::Unsupported("presenting without a window".into()))?;
        let [width, height, _] = self.textures[frame.0].layout.size;
        let Some(image) = screen.acquire(&self.context, [width, height], vsync)? else {
            return self.submit();
        };
        self.blit(Blit {
            source: Target { texture: frame, face: 0 },
            from: Some(0),
            to: image.texture.create_view(&Default::default()),
            halves: false,
            area: None,
            steps: [-1.0, -1.0, -1.0, 0.0],
        })?;
        self.submit()?;
        self.context.queue.present(image);
        self.context.check()
    }
}
