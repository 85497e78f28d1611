//! The PNG of a texture, a font, an effect or a model.

use cna::graphics::{GraphicsDevice, PresentationParameters};
use cna_pipeline::{Diagnostic, Result};
use cna_preview::{Look, Subject};

use super::{Opened, Rendered};
use crate::arguments::Render;

/// None if the asset has no picture.
pub(super) fn render(opened: &Opened, arguments: &Render) -> Option<Result<Rendered>> {
    let load = Subject::loader(&opened.value)?;
    Some(device(arguments).and_then(|device| {
        let subject = load(&opened.content()?.with(device.clone()), &opened.name);
        let look = Look {
            time: arguments.time,
            level: arguments.level,
            clip: arguments.clip.clone(),
            variant: arguments.variant.clone(),
            camera: arguments.camera.clone(),
            ..Look::default()
        };
        let picture =
            subject.map_err(|it| opened.fault(it))?.picture(&device, &look, arguments.size);
        let mut bytes = Vec::new();
        picture.and_then(|it| it.save_as_png(&mut bytes)).map_err(|it| opened.fault(it))?;
        Ok(("png", bytes))
    }))
}

pub(super) fn device(arguments: &Render) -> Result<GraphicsDevice> {
    GraphicsDevice::new(arguments.renderer, PresentationParameters::new(1, 1)).map_err(|error| {
        Diagnostic::error("no-renderer", error).with_help("`--renderer software` needs no GPU")
    })
}
