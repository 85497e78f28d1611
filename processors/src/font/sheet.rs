//! Fonts from a packed sheet and its metrics, as `unpack` makes them.

use cna_formats::SpriteFont;
use cna_importers::image::Image;
use cna_importers::unpacked;
use cna_pipeline::{Context, Diagnostic, Processor, Result};

use crate::texture::{TextureProcessor, TextureSettings};

/// Makes a [`SpriteFont`] of a picture and the `.metrics` file beside it.
#[derive(Debug, Clone, Copy)]
pub struct FontSheetProcessor;

impl Processor for FontSheetProcessor {
    type Settings = TextureSettings;
    type Input = Image;
    type Output = SpriteFont;

    fn process(
        &self,
        image: Image,
        settings: &TextureSettings,
        context: &mut Context,
    ) -> Result<SpriteFont> {
        let not_flat =
            |_| Diagnostic::error("font-sheet", "a font's sheet cannot be a cube or a volume");
        let texture =
            TextureProcessor.process(image, settings, context)?.try_into().map_err(not_flat)?;
        unpacked::font_on_sheet(texture, context)
    }
}
