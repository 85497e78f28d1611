//! Textures from and to image files, at their own size or another.

use std::io::{Cursor, Read, Write};

use cna_math::Vector2;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, ImageError, ImageReader, ImageResult, RgbaImage};

use crate::error::require;
use crate::{GraphicsDevice, GraphicsError, Result, Texture2D};

const JPEG_QUALITY: u8 = 90;

/// How an image takes a size of another shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// It keeps its shape, and one side falls short.
    Within,
    /// It keeps its shape and fills the size, and its middle is cut out: XNA's `zoom`.
    Crop,
    /// It takes that shape.
    Stretch,
}

impl Fit {
    fn scale(
        self,
        device: &GraphicsDevice,
        image: &DynamicImage,
        size: [u32; 2],
    ) -> Result<DynamicImage> {
        let ([width, height], most) = (size, device.capabilities().max_texture_size);
        require!(
            size.iter().all(|side| (1..=most).contains(side)),
            Argument,
            "a texture has 1 to {most} pixels a side, unlike {width}x{height}"
        );
        let filter = FilterType::Triangle;
        Ok(match self {
            Self::Within => image.resize(width, height, filter),
            // Cutting first keeps a long, thin image from growing vast in between.
            Self::Crop => {
                let [whole, wanted] = [[image.width(), image.height()], size]
                    .map(|it| Vector2::from(it.map(|side| side as f32)));
                let kept = (wanted * (whole / wanted).min_element()).round().max(Vector2::ONE);
                let [[x, y], [across, down]] =
                    [(whole - kept) / 2.0, kept].map(|it| it.to_array().map(|it| it as u32));
                image.crop_imm(x, y, across, down).resize_exact(width, height, filter)
            }
            Self::Stretch => image.resize_exact(width, height, filter),
        })
    }
}

impl From<ImageError> for GraphicsError {
    fn from(error: ImageError) -> Self {
        Self::Image(error.into())
    }
}

impl Texture2D {
    /// Reads a PNG, JPEG or GIF image of up to 512 MiB of pixels. As in XNA, its colours are
    /// not multiplied by alpha, so draw it with
    /// [`NON_PREMULTIPLIED`](crate::BlendState::NON_PREMULTIPLIED).
    pub fn from_stream(device: &GraphicsDevice, stream: impl Read) -> Result<Self> {
        Self::from_image(device, decode(stream)?)
    }

    /// The same, scaled to a width and a height.
    pub fn from_stream_scaled(
        device: &GraphicsDevice,
        stream: impl Read,
        size: [u32; 2],
        fit: Fit,
    ) -> Result<Self> {
        Self::from_image(device, fit.scale(device, &decode(stream)?, size)?)
    }

    /// A `Color` copy of level 0, scaled to a width and a height: a thumbnail to save, say.
    pub fn scaled(&self, size: [u32; 2], fit: Fit) -> Result<Self> {
        let device = self.graphics_device()?;
        Self::from_image(&device, fit.scale(&device, &self.to_image()?, size)?)
    }

    /// Writes level 0 as a PNG image, with its colours as they are.
    pub fn save_as_png(&self, stream: impl Write) -> Result<()> {
        Ok(self.to_image()?.write_with_encoder(PngEncoder::new(stream))?)
    }

    /// Writes level 0 as a JPEG image, without its alpha.
    pub fn save_as_jpeg(&self, stream: impl Write) -> Result<()> {
        let encoder = JpegEncoder::new_with_quality(stream, JPEG_QUALITY);
        Ok(self.to_image()?.into_rgb8().write_with_encoder(encoder)?)
    }

    fn from_image(device: &GraphicsDevice, image: DynamicImage) -> Result<Self> {
        let image = image.into_rgba8();
        Self::from_colors(device, image.width(), image.height(), bytemuck::cast_slice(&image))
    }

    fn to_image(&self) -> Result<DynamicImage> {
        let pixels = bytemuck::cast_slice(&self.to_colors()?).to_vec();
        let image = RgbaImage::from_raw(self.width(), self.height(), pixels);
        image.map(Into::into).ok_or_else(|| GraphicsError::State("the texture was reloaded".into()))
    }
}

fn decode(mut stream: impl Read) -> ImageResult<DynamicImage> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.decode()
}
