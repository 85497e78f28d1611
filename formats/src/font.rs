//! Fonts drawn from a sheet of glyphs.

use crate::{Rectangle, Texture2D, Vector3};

/// A sheet of glyphs with their metrics.
#[derive(Debug, Clone, PartialEq)]
pub struct SpriteFont {
    /// The sheet.
    pub texture: Texture2D,
    /// The glyphs. XNA and MonoGame need them in ascending order of character.
    pub glyphs: Vec<Glyph>,
    /// Pixels from one line to the next.
    pub line_spacing: i32,
    /// Pixels added between characters.
    pub spacing: f32,
    /// What is drawn for a character that the font lacks.
    pub default_character: Option<char>,
}

/// One character of a [`SpriteFont`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Glyph {
    /// The character. Files hold only those up to U+FFFF.
    pub character: char,
    /// Where it is on the sheet.
    pub bounds: Rectangle,
    /// Where it is drawn from the pen (`x`, `y`), and the size of its cell.
    pub cropping: Rectangle,
    /// The left bearing, the width and the right bearing.
    pub kerning: Vector3,
}
