//! Flat textures, volumes and cubes. Their data is tightly packed rows of their own format, in
//! elements of any plain type.

use bytemuck::Pod;
use cna_formats::TextureShape;
use cna_math::{Color, Rectangle};

use super::{Texture, layout};
use crate::{GraphicsDevice, Result, SurfaceFormat};

/// A box of pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Volume {
    /// Its left, top and front.
    pub origin: [u32; 3],
    /// Its width, height and depth.
    pub size: [u32; 3],
}

impl From<Rectangle> for Volume {
    fn from(Rectangle { x, y, width, height }: Rectangle) -> Self {
        // A negative number becomes one that lies outside every texture.
        Self { origin: [x, y, 0].map(|it| it as u32), size: [width, height, 1].map(|it| it as u32) }
    }
}

macro_rules! wrappers {
    ($($(#[$meta:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq)]
        pub struct $name(pub(super) $inner);

        impl std::ops::Deref for $name {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl AsRef<Texture> for $name {
            fn as_ref(&self) -> &Texture {
                self
            }
        }
    )*};
}

pub(super) use wrappers;

wrappers! {
    /// An image on a device. Clones share it.
    Texture2D(Texture);
    /// A volume on a device. Clones share it.
    Texture3D(Texture);
    /// Six square images on a device. Clones share them.
    TextureCube(Texture);
}

impl Texture {
    /// The same texture, if it is flat.
    pub fn as_2d(&self) -> Option<Texture2D> {
        self.if_shaped(TextureShape::Flat).map(Texture2D)
    }

    /// The same texture, if it is a volume.
    pub fn as_3d(&self) -> Option<Texture3D> {
        self.if_shaped(TextureShape::Volume).map(Texture3D)
    }

    /// The same texture, if it is a cube.
    pub fn as_cube(&self) -> Option<TextureCube> {
        self.if_shaped(TextureShape::Cube).map(TextureCube)
    }

    fn if_shaped(&self, shape: TextureShape) -> Option<Self> {
        (self.storage().layout.shape == shape).then(|| self.clone())
    }
}

impl Texture2D {
    /// A texture of zeros.
    pub fn new(
        device: &GraphicsDevice,
        width: u32,
        height: u32,
        mipmaps: bool,
        format: SurfaceFormat,
    ) -> Result<Self> {
        let layout = layout(TextureShape::Flat, format, [width, height, 1], mipmaps);
        Texture::new(device, layout, None).map(Self)
    }

    /// A texture of these pixels, row by row from the top.
    pub fn from_colors(
        device: &GraphicsDevice,
        width: u32,
        height: u32,
        pixels: &[Color],
    ) -> Result<Self> {
        let texture = Self::new(device, width, height, false, SurfaceFormat::Color)?;
        texture.set_data(0, None, pixels)?;
        Ok(texture)
    }

    /// The texture that a compiled file holds.
    pub fn from_content(device: &GraphicsDevice, content: &cna_formats::Texture2D) -> Result<Self> {
        Texture::filled(device, content.layout(), std::slice::from_ref(&content.levels)).map(Self)
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.storage().layout.size[0]
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.storage().layout.size[1]
    }

    /// All of level 0.
    pub fn bounds(&self) -> Rectangle {
        let [width, height, _] = self.storage().layout.size;
        Rectangle::of_size(width, height)
    }

    /// Replaces an area of a level, or all of it.
    pub fn set_data<T: Pod>(
        &self,
        level: usize,
        area: Option<Rectangle>,
        data: &[T],
    ) -> Result<()> {
        self.write(0, level, area.map(Volume::from), data)
    }

    /// Reads an area of a level, or all of it.
    pub fn get_data<T: Pod>(
        &self,
        level: usize,
        area: Option<Rectangle>,
        data: &mut [T],
    ) -> Result<()> {
        self.read(0, level, area.map(Volume::from), data)
    }

    /// Level 0 as colours, whatever its format.
    pub fn to_colors(&self) -> Result<Vec<Color>> {
        let layout = self.storage().layout;
        let mut data = vec![0_u8; layout.level_len(0)];
        self.get_data(0, None, &mut data)?;
        let [width, height, _] = layout.size;
        let pixels = cna_formats::pixels::decode(layout.format, width, height, &data)?;
        Ok(bytemuck::cast_slice(&pixels).to_vec())
    }
}

impl Texture3D {
    /// A volume of zeros, from its width, height and depth.
    pub fn new(
        device: &GraphicsDevice,
        size: [u32; 3],
        mipmaps: bool,
        format: SurfaceFormat,
    ) -> Result<Self> {
        Texture::new(device, layout(TextureShape::Volume, format, size, mipmaps), None).map(Self)
    }

    /// The volume that a compiled file holds.
    pub fn from_content(device: &GraphicsDevice, content: &cna_formats::Texture3D) -> Result<Self> {
        Texture::filled(device, content.layout(), std::slice::from_ref(&content.levels)).map(Self)
    }

    /// Its width, height and depth.
    pub fn size(&self) -> [u32; 3] {
        self.storage().layout.size
    }

    /// Replaces a part of a level, or all of it, slice by slice from the front.
    pub fn set_data<T: Pod>(&self, level: usize, part: Option<Volume>, data: &[T]) -> Result<()> {
        self.write(0, level, part, data)
    }

    /// Reads a part of a level, or all of it.
    pub fn get_data<T: Pod>(
        &self,
        level: usize,
        part: Option<Volume>,
        data: &mut [T],
    ) -> Result<()> {
        self.read(0, level, part, data)
    }
}

/// A face of a cube map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is named for its direction")]
pub enum CubeMapFace {
    PositiveX,
    NegativeX,
    PositiveY,
    NegativeY,
    PositiveZ,
    NegativeZ,
}

impl CubeMapFace {
    /// Every face, in the order of files.
    pub const ALL: [Self; 6] = {
        use CubeMapFace::*;
        [PositiveX, NegativeX, PositiveY, NegativeY, PositiveZ, NegativeZ]
    };
}

impl TextureCube {
    /// A cube of zeros.
    pub fn new(
        device: &GraphicsDevice,
        size: u32,
        mipmaps: bool,
        format: SurfaceFormat,
    ) -> Result<Self> {
        let layout = layout(TextureShape::Cube, format, [size, size, 1], mipmaps);
        Texture::new(device, layout, None).map(Self)
    }

    /// The cube that a compiled file holds.
    pub fn from_content(
        device: &GraphicsDevice,
        content: &cna_formats::TextureCube,
    ) -> Result<Self> {
        Texture::filled(device, content.layout(), &content.faces).map(Self)
    }

    /// Pixels along a side.
    pub fn size(&self) -> u32 {
        self.storage().layout.size[0]
    }

    /// Replaces an area of one level of a face, or all of it.
    pub fn set_data<T: Pod>(
        &self,
        face: CubeMapFace,
        level: usize,
        area: Option<Rectangle>,
        data: &[T],
    ) -> Result<()> {
        self.write(face as u32, level, area.map(Volume::from), data)
    }

    /// Reads an area of one level of a face, or all of it.
    pub fn get_data<T: Pod>(
        &self,
        face: CubeMapFace,
        level: usize,
        area: Option<Rectangle>,
        data: &mut [T],
    ) -> Result<()> {
        self.read(face as u32, level, area.map(Volume::from), data)
    }
}
