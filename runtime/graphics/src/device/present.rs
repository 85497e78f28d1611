//! Ends a frame, in a window or without one.

use cna_math::{Color, Rectangle, Vector2};

use crate::error::require;
use crate::*;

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

impl GraphicsDevice {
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
