//! Reads textures and fonts.

use super::{ReadError, ReadErrorKind, Reader, Version, variants};
use crate::{
    Glyph, Rectangle, SpriteFont, SurfaceFormat, Texture2D, Texture3D, TextureCube, TextureLayout,
    TextureShape, Vector3,
};

impl Reader<'_> {
    pub(super) fn texture_2d(&mut self) -> Result<Texture2D, ReadError> {
        let layout = self.texture_layout(TextureShape::Flat)?;
        let [width, height, _] = layout.size;
        Ok(Texture2D { format: layout.format, width, height, levels: self.levels(&layout)? })
    }

    pub(super) fn texture_3d(&mut self) -> Result<Texture3D, ReadError> {
        let layout = self.texture_layout(TextureShape::Volume)?;
        let [width, height, depth] = layout.size;
        Ok(Texture3D { format: layout.format, width, height, depth, levels: self.levels(&layout)? })
    }

    pub(super) fn texture_cube(&mut self) -> Result<TextureCube, ReadError> {
        let layout = self.texture_layout(TextureShape::Cube)?;
        let mut faces: [_; 6] = Default::default();
        for face in &mut faces {
            *face = self.levels(&layout)?;
        }
        Ok(TextureCube { format: layout.format, size: layout.size[0], faces })
    }

    fn texture_layout(&mut self, shape: TextureShape) -> Result<TextureLayout, ReadError> {
        let place = self.input.place();
        let format = self.surface_format()?;
        let width = self.input.plain()?;
        let size = match shape {
            TextureShape::Flat => [width, self.input.plain()?, 1],
            TextureShape::Cube => [width, width, 1],
            TextureShape::Volume => [width, self.input.plain()?, self.input.plain()?],
        };
        let layout = TextureLayout { shape, format, size, level_count: self.input.count(4)? };
        layout.check().map_err(|error| ReadError::new(place, error))?;
        Ok(layout)
    }

    fn surface_format(&mut self) -> Result<SurfaceFormat, ReadError> {
        if self.header.version == Version::Xna40 {
            return self.input.member();
        }
        let place = self.input.place();
        let number: i32 = self.input.plain()?;
        let found = variants::XNA31_SURFACE_FORMATS.into_iter().find(|(code, _)| *code == number);
        found.map(|(_, format)| format).ok_or_else(|| {
            ReadError::new(
                place,
                ReadErrorKind::Unsupported(format!("XNA 3.1's surface format {number}")),
            )
        })
    }

    fn levels(&mut self, layout: &TextureLayout) -> Result<Vec<Vec<u8>>, ReadError> {
        let read_level = |level| {
            let place = self.input.place();
            let stored = self.input.counted_bytes()?;
            layout
                .check_level(level, stored.len())
                .map_err(|error| ReadError::new(place, error))?;
            let mut pixels = stored.to_vec();
            variants::swap_words(&mut pixels, variants::pixel_word_len(self.header, layout.format));
            Ok(pixels)
        };
        (0..layout.level_count).map(read_level).collect()
    }

    pub(super) fn sprite_font(&mut self) -> Result<SpriteFont, ReadError> {
        let texture = self.object_as("Texture2D")?;
        let place = self.input.place();
        let bounds: Vec<Rectangle> = self.object_as("List<Rectangle>")?;
        let cropping: Vec<Rectangle> = self.object_as("List<Rectangle>")?;
        let characters: Vec<char> = self.object_as("List<Char>")?;
        let (line_spacing, spacing) = (self.input.plain()?, self.input.plain()?);
        let kerning: Vec<Vector3> = self.object_as("List<Vector3>")?;
        let default_character =
            self.input.boolean()?.then(|| self.input.character()).transpose()?;
        if [bounds.len(), cropping.len(), kerning.len()] != [characters.len(); 3] {
            return Err(ReadError::new(
                place,
                ReadErrorKind::Invalid("the font's lists of glyphs differ in length"),
            ));
        }
        let glyph = |(index, character)| Glyph {
            character,
            bounds: bounds[index],
            cropping: cropping[index],
            kerning: kerning[index],
        };
        let glyphs = characters.into_iter().enumerate().map(glyph).collect();
        Ok(SpriteFont { texture, glyphs, line_spacing, spacing, default_character })
    }
}
