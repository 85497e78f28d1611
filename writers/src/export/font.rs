//! A font as a PNG sheet and a TOML file of metrics.

use cna_formats::{Rectangle, SpriteFont};

use super::{Export, ExportError, Style, float, quoted, texture};

const EXPLANATION: &str = "\
# bounds: x, y, width and height of the glyph on the sheet.
# cropping: x and y of the glyph from the pen, then the width and height of its cell.
# kerning: the space before the glyph, its width, and the space after it.
";

pub(super) fn sheet(font: &SpriteFont) -> Result<Export, ExportError> {
    let rectangle = |it: Rectangle| format!("[{}, {}, {}, {}]", it.x, it.y, it.width, it.height);
    let mut metrics =
        format!("line-spacing = {}\nspacing = {}\n", font.line_spacing, float(font.spacing));
    if let Some(character) = font.default_character {
        metrics += &format!("default-character = {}\n", quoted(character));
    }
    metrics += &format!("\n{EXPLANATION}glyphs = [\n");
    for glyph in &font.glyphs {
        metrics += &format!(
            "  {{ character = {}, bounds = {}, cropping = {}, kerning = [{}] }},\n",
            quoted(glyph.character),
            rectangle(glyph.bounds),
            rectangle(glyph.cropping),
            [glyph.kerning.x, glyph.kerning.y, glyph.kerning.z].map(float).join(", "),
        );
    }
    let export = Export { kind: "font-sheet", ..texture::png(&font.texture, Style::Natural)? };
    // The default search can miss a block of text's few greys.
    Ok(export.set("quality", "best").with_sidecar("metrics", metrics + "]\n"))
}
