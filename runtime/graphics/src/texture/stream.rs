//! Textures from and to PNG and JPEG streams.

use std::io::{Cursor, Read, Write};

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageError, ImageReader, ImageResult, RgbaImage};

use crate::{GraphicsDevice, GraphicsError, Result, Texture2D};

const JPEG_QUALITY: u8 = 90;

impl From<ImageError> for GraphicsError {
    fn from(error: ImageError) -> Self {
        Self::Image(error.into())
    }
}

impl Texture2D {
    /// Reads a PNG or JPEG image of up to 512 MiB of pixels. As in XNA, its colours are not
    /// multiplied by alpha, so draw it with [`NON_PREMULTIPLIED`](crate::BlendState::NON_PREMULTIPLIED).
    pub fn from_stream(device: &GraphicsDevice, stream: impl Read) -> Result<Self> {
        let image = decode(stream)?.into_rgba8();
        Self::from_colors(device, image.width(), image.height(), bytemuck::cast_slice(&image))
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
