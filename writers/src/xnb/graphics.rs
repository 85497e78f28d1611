//! Writes textures and fonts.

use bytemuck::Pod;
use cna_formats::xnb::variants;
use cna_formats::{
    Glyph, SpriteFont, SurfaceFormat, TextureError, TextureLayout, TextureShape, Type, Version,
};

use super::WriteError;
use super::writer::{Writer, Written};

impl<'a> Writer<'a> {
    pub(super) fn texture(
        &mut self,
        layout: TextureLayout,
        faces: impl IntoIterator<Item = &'a Vec<Vec<u8>>>,
    ) -> Written {
        layout.check()?;
        let is_old_color =
            (self.header.version, layout.format) == (Version::Xna31, SurfaceFormat::Color);
        self.surface_format(if is_old_color { SurfaceFormat::Bgra32 } else { layout.format })?;
        let sides = match layout.shape {
            TextureShape::Cube => 1,
            TextureShape::Flat => 2,
            TextureShape::Volume => 3,
        };
        self.output.copy(bytemuck::cast_slice(&layout.size[..sides]));
        self.output.count(layout.level_count);
        let word_len = variants::pixel_word_len(self.header, layout.format);
        for levels in faces {
            if levels.len() != layout.level_count {
                return Err(TextureError::UnevenFaces.into());
            }
            for (level, pixels) in levels.iter().enumerate() {
                layout.check_level(level, pixels.len())?;
                self.output.count(pixels.len());
                if word_len == 1 && !is_old_color {
                    self.output.bytes(pixels);
                } else {
                    let mut swapped = pixels.clone();
                    if is_old_color {
                        swapped.chunks_exact_mut(4).for_each(|pixel| pixel.swap(0, 2));
                    }
                    variants::swap_words(&mut swapped, word_len);
                    self.output.copy(&swapped);
                }
            }
        }
        Ok(())
    }

    fn surface_format(&mut self, format: SurfaceFormat) -> Written {
        if self.header.version == Version::Xna40 {
            self.output.member(format);
            return Ok(());
        }
        let found = variants::XNA31_SURFACE_FORMATS.into_iter().find(|(_, known)| *known == format);
        let (code, _) = found
            .ok_or_else(|| WriteError::Unsupported(format!("the format {format} in XNA 3.1")))?;
        self.output.plain(code);
        Ok(())
    }

    pub(super) fn sprite_font(&mut self, font: &'a SpriteFont) -> Written {
        self.tag(&Type::Texture2D)?;
        self.texture(font.texture.layout(), [&font.texture.levels])?;
        self.glyph_list(font, Type::Rectangle, |glyph| glyph.bounds)?;
        self.glyph_list(font, Type::Rectangle, |glyph| glyph.cropping)?;
        self.tag(&Type::list(Type::Char))?;
        self.output.count(font.glyphs.len());
        font.glyphs.iter().try_for_each(|glyph| self.output.character(glyph.character))?;
        self.output.plain(font.line_spacing);
        self.output.plain(font.spacing);
        self.glyph_list(font, Type::Vector3, |glyph| glyph.kerning)?;
        self.output.boolean(font.default_character.is_some());
        font.default_character.map_or(Ok(()), |it| self.output.character(it))
    }

    fn glyph_list<T: Pod>(
        &mut self,
        font: &SpriteFont,
        element: Type,
        field: fn(&Glyph) -> T,
    ) -> Written {
        self.tag(&Type::list(element))?;
        self.output.count(font.glyphs.len());
        font.glyphs.iter().for_each(|glyph| self.output.plain(field(glyph)));
        Ok(())
    }
}
