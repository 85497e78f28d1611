//! A specimen of a font.

use cna::graphics::*;
use cna::{Vector2, vec2};

const MARGIN: f32 = 12.0;
const GLYPHS_A_LINE: usize = 32;
const MAX_LINES: usize = 24;

/// A sentence, as far as the font can spell it, and then its characters.
fn specimen(font: &SpriteFont) -> String {
    let mut characters = font.characters();
    characters.retain(|it| !it.is_control());
    let mut sentence = String::from("The quick brown fox jumps over the lazy dog");
    sentence.retain(|it| characters.binary_search(&it).is_ok());
    let lines = characters.chunks(GLYPHS_A_LINE).take(MAX_LINES).map(String::from_iter);
    let lines = [sentence].into_iter().chain(lines).filter(|it| !it.trim().is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

/// The size of what [`draw_font`] draws, with its margins.
pub fn font_size(font: &SpriteFont) -> Result<Vector2> {
    Ok(font.measure_string(&specimen(font))? + 2.0 * MARGIN)
}

/// Draws a specimen from the origin.
pub fn draw_font(sprites: &mut Sprites<'_>, font: &SpriteFont) {
    sprites.draw_string(font, &specimen(font), vec2(MARGIN, MARGIN));
}
