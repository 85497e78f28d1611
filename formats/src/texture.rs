//! The three kinds of texture.
//!
//! Pixels are always little-endian here; the reader and writer convert the Xbox 360's.

use crate::{SurfaceFormat, TextureShape};

/// An image with its mipmaps.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Texture2D {
    /// How pixels are stored.
    pub format: SurfaceFormat,
    /// Pixels across level 0.
    pub width: u32,
    /// Pixels down level 0.
    pub height: u32,
    /// Rows from the top, for each level from the largest.
    pub levels: Vec<Vec<u8>>,
}

/// Six square images with their mipmaps.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextureCube {
    /// How pixels are stored.
    pub format: SurfaceFormat,
    /// Pixels along a side of level 0.
    pub size: u32,
    /// The levels of +X, -X, +Y, -Y, +Z and -Z. Every face has as many.
    pub faces: [Vec<Vec<u8>>; 6],
}

/// A volume with its mipmaps.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Texture3D {
    /// How pixels are stored.
    pub format: SurfaceFormat,
    /// Pixels across level 0.
    pub width: u32,
    /// Pixels down level 0.
    pub height: u32,
    /// Slices in level 0.
    pub depth: u32,
    /// Slices from the front, for each level from the largest.
    pub levels: Vec<Vec<u8>>,
}

/// Everything about a texture of any kind but its pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TextureLayout {
    /// Which kind it is.
    pub shape: TextureShape,
    /// How pixels are stored.
    pub format: SurfaceFormat,
    /// Width, height and depth of level 0.
    pub size: [u32; 3],
    /// How many levels there are.
    pub level_count: usize,
}

/// A texture that no runtime could create.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum TextureError {
    #[error("a texture cannot be {0} pixels along a side")]
    Side(u32),
    #[error("the texture has {found} levels, but its size allows 1 to {most}")]
    LevelCount { found: usize, most: usize },
    #[error("level {level} of the texture has {found} bytes, but its size needs {needed}")]
    ShortLevel { level: usize, found: usize, needed: usize },
    #[error("the faces of the cube map have different numbers of levels")]
    UnevenFaces,
}

/// The length in pixels, at mipmap `level`, of a side that is `side` long at level 0.
pub fn level_side(side: u32, level: usize) -> u32 {
    (side >> level.min(31)).max(1)
}

impl TextureLayout {
    /// How many levels a whole chain of mipmaps has.
    pub fn full_level_count(&self) -> usize {
        self.size.into_iter().fold(1, u32::max).ilog2() as usize + 1
    }

    /// The bytes that a level takes (of one face, for a cube).
    pub fn level_len(&self, level: usize) -> usize {
        let [width, height, depth] = self.size.map(|side| level_side(side, level));
        self.format.level_len(width, height).saturating_mul(depth as usize)
    }

    /// Checks the size and the number of levels.
    pub fn check(&self) -> Result<(), TextureError> {
        if let Some(side) = self.size.into_iter().find(|&side| side as i32 <= 0) {
            return Err(TextureError::Side(side));
        }
        let (found, most) = (self.level_count, self.full_level_count());
        if !(1..=most).contains(&found) {
            return Err(TextureError::LevelCount { found, most });
        }
        Ok(())
    }

    /// Checks that `found` bytes fill a level. Some tools pad small levels, so more are allowed.
    pub fn check_level(&self, level: usize, found: usize) -> Result<(), TextureError> {
        let needed = self.level_len(level);
        if found < needed {
            return Err(TextureError::ShortLevel { level, found, needed });
        }
        Ok(())
    }
}

impl Texture2D {
    /// The texture's description.
    pub fn layout(&self) -> TextureLayout {
        TextureLayout {
            shape: TextureShape::Flat,
            format: self.format,
            size: [self.width, self.height, 1],
            level_count: self.levels.len(),
        }
    }

    /// The width and height of a level.
    pub fn level_size(&self, level: usize) -> (u32, u32) {
        (level_side(self.width, level), level_side(self.height, level))
    }
}

impl TextureCube {
    /// The texture's description.
    pub fn layout(&self) -> TextureLayout {
        TextureLayout {
            shape: TextureShape::Cube,
            format: self.format,
            size: [self.size, self.size, 1],
            level_count: self.faces[0].len(),
        }
    }
}

impl Texture3D {
    /// The texture's description.
    pub fn layout(&self) -> TextureLayout {
        TextureLayout {
            shape: TextureShape::Volume,
            format: self.format,
            size: [self.width, self.height, self.depth],
            level_count: self.levels.len(),
        }
    }
}
