//! Images: flat pictures in the common formats, and DDS textures of any shape.

mod dds;
mod picture;

use cna_formats::{SurfaceFormat, TextureLayout, TextureShape, pixels};
use cna_pipeline::{Context, Diagnostic, Importer, Result, Settings, Source};
use serde::{Deserialize, Serialize};

/// The longest side that is read. No graphics card takes more.
pub const MAX_SIDE: u32 = 32_768;

/// An image, in the surface format that is nearest to its file's and loses nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    /// Its shape, format, size and number of levels.
    pub layout: TextureLayout,
    /// The levels of each face. A cube has six faces, and any other image has one.
    pub faces: Vec<Vec<Vec<u8>>>,
    /// Whether the file says that its colours are already multiplied by alpha.
    pub premultiplied: bool,
}

impl Image {
    /// A picture with one level and straight alpha.
    pub fn flat(format: SurfaceFormat, width: u32, height: u32, pixels: Vec<u8>) -> Self {
        let layout = TextureLayout {
            shape: TextureShape::Flat,
            format,
            size: [width, height, 1],
            level_count: 1,
        };
        Self { layout, faces: vec![vec![pixels]], premultiplied: false }
    }

    /// Decodes a file, whose contents decide its format. `extension` serves for TGA and bare DIB,
    /// which have no signature.
    pub fn decode(
        bytes: &[u8],
        extension: &str,
        settings: &ImageSettings,
        context: &mut Context,
    ) -> Result<Self> {
        if bytes.starts_with(b"DDS ") {
            dds::decode(bytes, context)
        } else {
            picture::decode(bytes, extension, settings, context)
        }
    }

    /// The width, and the 8-bit pixels, of the first face's largest level.
    pub fn into_rgba(mut self) -> Result<(usize, Vec<[u8; 4]>)> {
        let TextureLayout { format, size: [width, height, _], .. } = self.layout;
        let level = self.faces.swap_remove(0).swap_remove(0);
        let rgba = pixels::decode(format, width, height, &level).map_err(damaged)?;
        Ok((width as usize, rgba.as_chunks().0.to_vec()))
    }
}

/// The settings of [`ImageImporter`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ImageSettings {
    /// Whether a photograph is turned the way its Exif data says, as image viewers show it.
    pub exif_orientation: bool,
}

impl Default for ImageSettings {
    fn default() -> Self {
        Self { exif_orientation: true }
    }
}

impl Settings for ImageSettings {}

/// Imports PNG, JPEG, BMP, TGA, GIF, TIFF, WebP, Radiance HDR, Netpbm and DDS files.
#[derive(Debug, Clone, Copy)]
pub struct ImageImporter;

impl ImageImporter {
    /// The extensions of those formats.
    pub const EXTENSIONS: &[&str] = &[
        "png", "jpg", "jpeg", "bmp", "dib", "tga", "gif", "tif", "tiff", "webp", "hdr", "dds",
        "ppm", "pgm", "pbm", "pnm",
    ];
}

impl Importer for ImageImporter {
    type Settings = ImageSettings;
    type Output = Image;

    fn import(
        &self,
        source: Source,
        settings: &ImageSettings,
        context: &mut Context,
    ) -> Result<Image> {
        Image::decode(&source.bytes, &source.extension(), settings, context)
    }
}

/// Refuses a size that cannot be a texture, before anything is allocated for it.
pub fn check_size(layout: &TextureLayout) -> Result<()> {
    let [width, height, depth] = layout.size;
    if layout.size.contains(&0) {
        return Err(damaged("it has no pixels"));
    }
    // An XNB file counts a level's bytes in 31 bits.
    if width.max(height).max(depth) > MAX_SIDE || layout.level_len(0) > i32::MAX as usize {
        return Err(Diagnostic::error(
            "image-too-large",
            format!("an image of {width} x {height} pixels is too large"),
        )
        .with_note(format!("the limits are {MAX_SIDE} pixels along a side and 2 GiB of pixels"))
        .with_help("scale it down, or cut it into tiles"));
    }
    Ok(())
}

/// Room for the largest level. A damaged size can ask for more than there is, which must not end
/// the build.
fn allocate(layout: &TextureLayout) -> Result<Vec<u8>> {
    let [width, height, _] = layout.size;
    bytemuck::try_zeroed_vec(layout.level_len(0)).map_err(|()| {
        let message = format!("there is not enough memory for {width} x {height} pixels");
        Diagnostic::error("image-too-large", message)
            .with_help("scale it down, or cut it into tiles")
    })
}

fn damaged(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("image-damaged", format!("the image cannot be read: {reason}"))
        .with_help("export it again from the program that made it")
}

fn unsupported(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("image-unsupported", what).with_help("export it as PNG")
}
