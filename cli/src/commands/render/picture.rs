//! The PNG of a texture, a font, an effect or a model.

use cna::graphics::{GraphicsDevice, PresentationParameters};
use cna_formats::Value;
use cna_pipeline::{Diagnostic, Result};
use cna_preview::{Look, Pick, Subject};

use super::{Opened, Rendered};
use crate::arguments::Render;
use crate::report::Console;

/// None if the asset has no picture.
pub(super) fn render(
    opened: &Opened,
    arguments: &Render,
    console: &Console,
) -> Option<Result<Rendered>> {
    let load = Subject::loader(&opened.value)?;
    Some(device(arguments).and_then(|device| {
        let subject = load(&opened.content()?.with(device.clone()), &opened.name);
        let look = Look {
            time: arguments.time,
            level: arguments.level,
            clip: arguments.clip.clone().map(Pick::Name),
            variant: arguments.variant.clone().map(Pick::Name),
            camera: arguments.camera.clone().map(Pick::Name),
            ..Look::default()
        };
        let picture =
            subject.map_err(|it| opened.fault(it))?.picture(&device, &look, arguments.size);
        let (picture, mut bytes) = (picture.map_err(|it| opened.fault(it))?, Vec::new());
        picture.save_as_png(&mut bytes).map_err(|it| opened.fault(it))?;
        if matches!(opened.value, Value::Model(_))
            && picture.to_colors().is_ok_and(|all| all.iter().all(|it| *it == all[0]))
        {
            let warning =
                Diagnostic::warning("nothing-visible", "the model does not show in the picture");
            let causes = "it may have only clips, or be meant to be seen from inside, as a sky is";
            console.diagnostic(&warning.in_file(&opened.shown).with_note(causes));
        }
        Ok(("png", bytes))
    }))
}

pub(super) fn device(arguments: &Render) -> Result<GraphicsDevice> {
    GraphicsDevice::new(arguments.renderer, PresentationParameters::new(1, 1)).map_err(|error| {
        Diagnostic::error("no-renderer", error).with_help("`--renderer software` needs no GPU")
    })
}
