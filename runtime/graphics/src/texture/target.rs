//! Textures that can be drawn to.

use cna_formats::TextureShape;

use super::shapes::wrappers;
use super::{CubeMapFace, Texture, Texture2D, TextureCube, layout};
use crate::{DepthFormat, GraphicsDevice, Result, SurfaceFormat};

/// What becomes of a render target's contents when it is set on the device.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RenderTargetUsage {
    /// It is cleared to XNA's dark purple, with its depth and stencil.
    #[default]
    DiscardContents,
    /// They stay.
    PreserveContents,
}

/// All about a render target but its size. The default is `Color` and nothing more.
///
/// XNA takes these as wishes. Here a target is made as asked or refused;
/// [`GraphicsDevice::format_support`] tells which.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RenderTargetOptions {
    /// How its pixels are stored.
    pub format: SurfaceFormat,
    /// Its depth buffer.
    pub depth_format: DepthFormat,
    /// Samples a pixel. 0 means 1.
    pub multi_sample_count: u32,
    /// Whether it has mipmaps, which are made when it stops being the target.
    pub mipmaps: bool,
    /// What becomes of its contents when it is set.
    pub usage: RenderTargetUsage,
}

impl Default for RenderTargetOptions {
    fn default() -> Self {
        Self {
            format: SurfaceFormat::Color,
            depth_format: DepthFormat::None,
            multi_sample_count: 1,
            mipmaps: false,
            usage: RenderTargetUsage::default(),
        }
    }
}

impl RenderTargetOptions {
    fn create(
        mut self,
        device: &GraphicsDevice,
        shape: TextureShape,
        size: [u32; 3],
    ) -> Result<Texture> {
        self.multi_sample_count = self.multi_sample_count.max(1);
        Texture::new(device, layout(shape, self.format, size, self.mipmaps), Some(self))
    }
}

wrappers! {
    /// A [`Texture2D`] that can be drawn to.
    RenderTarget2D(Texture2D);
    /// A [`TextureCube`] whose faces can be drawn to.
    RenderTargetCube(TextureCube);
}

impl RenderTarget2D {
    /// A target of zeros.
    pub fn new(
        device: &GraphicsDevice,
        width: u32,
        height: u32,
        options: RenderTargetOptions,
    ) -> Result<Self> {
        options.create(device, TextureShape::Flat, [width, height, 1]).map(|it| Self(Texture2D(it)))
    }

    /// What it was made with.
    pub fn options(&self) -> RenderTargetOptions {
        self.storage().target.unwrap_or_default()
    }
}

impl RenderTargetCube {
    /// A target of zeros.
    pub fn new(device: &GraphicsDevice, size: u32, options: RenderTargetOptions) -> Result<Self> {
        options.create(device, TextureShape::Cube, [size, size, 1]).map(|it| Self(TextureCube(it)))
    }

    /// What it was made with.
    pub fn options(&self) -> RenderTargetOptions {
        self.storage().target.unwrap_or_default()
    }

    /// One face, to draw to.
    pub fn face(&self, face: CubeMapFace) -> RenderTargetBinding {
        RenderTargetBinding { texture: self.0.0.clone(), face: face as u32 }
    }
}

/// A [`RenderTarget2D`], or a [face](RenderTargetCube::face) of a cube.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RenderTargetBinding {
    pub(crate) texture: Texture,
    pub(crate) face: u32,
}

impl RenderTargetBinding {
    /// The texture that is drawn to.
    pub fn render_target(&self) -> &Texture {
        &self.texture
    }

    /// The face that is drawn to, if the texture is a cube.
    pub fn cube_map_face(&self) -> Option<CubeMapFace> {
        self.texture.as_cube().map(|_| CubeMapFace::ALL[self.face as usize])
    }

    pub(crate) fn target(&self) -> cna_render::Target {
        cna_render::Target { texture: self.texture.storage().texture.id, face: self.face }
    }
}

impl From<&RenderTarget2D> for RenderTargetBinding {
    fn from(target: &RenderTarget2D) -> Self {
        Self { texture: target.0.0.clone(), face: 0 }
    }
}
