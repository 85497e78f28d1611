//! Fonts, and the layout of text.

use cna_formats::Glyph;
use cna_math::{Rectangle, Stored, Vector2, vec2};

use super::placement::texels;
use crate::{GraphicsDevice, GraphicsError, Result, Texture2D};

/// A sheet of glyphs on a device, with their metrics.
#[derive(Debug, Clone)]
pub struct SpriteFont {
    texture: Texture2D,
    glyphs: foldhash::HashMap<char, Glyph>,
    /// Pixels from one line to the next.
    pub line_spacing: i32,
    /// Pixels added between characters.
    pub spacing: f32,
    /// What is drawn for a character that the font lacks.
    pub default_character: Option<char>,
}

impl SpriteFont {
    /// The font that a compiled file holds.
    pub fn from_content(
        device: &GraphicsDevice,
        content: &cna_formats::SpriteFont,
    ) -> Result<Self> {
        Ok(Self {
            texture: Texture2D::from_content(device, &content.texture)?,
            glyphs: content.glyphs.iter().map(|it| (it.character, *it)).collect(),
            line_spacing: content.line_spacing,
            spacing: content.spacing,
            default_character: content.default_character,
        })
    }

    /// The sheet.
    pub fn texture(&self) -> &Texture2D {
        &self.texture
    }

    /// The characters that it has glyphs for, in order.
    pub fn characters(&self) -> Vec<char> {
        let mut characters: Vec<_> = self.glyphs.keys().copied().collect();
        characters.sort_unstable();
        characters
    }

    /// The glyph that is drawn for a character: its own, or the default character's.
    pub fn glyph(&self, character: char) -> Option<&Glyph> {
        self.glyphs.get(&character).or_else(|| self.glyphs.get(&self.default_character?))
    }

    /// The width and height of a text.
    pub fn measure_string(&self, text: &str) -> Result<Vector2> {
        self.lay_out(text, |_, _| {})
    }

    /// Tells `place` where each glyph goes and which texels it has, and gives the text's size.
    pub(super) fn lay_out(
        &self,
        text: &str,
        mut place: impl FnMut(Vector2, (Vector2, Vector2)),
    ) -> Result<Vector2> {
        let (mut size, mut top) = (Vector2::ZERO, 0.0);
        for line in text.split('\n').filter(|_| !text.is_empty()) {
            let (mut pen, mut height) = (None, self.line_spacing);
            for character in line.chars().filter(|it| *it != '\r') {
                let Glyph { bounds, cropping, kerning, .. } =
                    *self.glyph(character).ok_or(GraphicsError::MissingGlyph(character))?;
                // A line's first glyph never hangs out to the left.
                let left = pen.map_or(kerning.x.abs(), |pen| pen + self.spacing + kerning.x);
                let offset = vec2(left + cropping.x as f32, top + cropping.y as f32);
                place(offset, texels(Rectangle::from_record(bounds)));
                (pen, height) = (Some(left + kerning.y + kerning.z), height.max(cropping.height));
            }
            size = vec2(size.x.max(pen.unwrap_or(0.0)), top + height as f32);
            top += self.line_spacing as f32;
        }
        Ok(size)
    }
}
