//! Shows frames in a window.

use std::num::NonZeroU32;
use std::sync::Arc;

use cna_render::{RenderError, Result, Window};
use softbuffer::{Context, SoftBufferError, Surface};

use crate::texture::Texture;

pub struct Presenter(Surface<Arc<dyn Window>, Arc<dyn Window>>);

fn failure(error: SoftBufferError) -> RenderError {
    RenderError::Device(format!("the window cannot be drawn to: {error}"))
}

impl Presenter {
    pub fn new(window: Arc<dyn Window>) -> Result<Self> {
        let context = Context::new(window.clone()).map_err(failure)?;
        Surface::new(&context, window).map(Self).map_err(failure)
    }

    pub fn present(&mut self, frame: &Texture) -> Result<()> {
        let [width, height, _] =
            frame.layout.size.map(|it| NonZeroU32::new(it).unwrap_or(NonZeroU32::MIN));
        self.0.resize(width, height).map_err(failure)?;
        let mut buffer = self.0.buffer_mut().map_err(failure)?;
        for (y, row) in
            buffer.chunks_exact_mut(width.get() as usize).take(height.get() as usize).enumerate()
        {
            for (shown, rgba) in row.iter_mut().zip(frame.row(0, 0, y)) {
                *shown = (rgba & 0xFF) << 16 | rgba & 0xFF00 | rgba >> 16 & 0xFF;
            }
        }
        buffer.present().map_err(failure)
    }
}
