//! The textures that models ask for: images that may lie inside a model's file, fitted to what the
//! target can draw on a model.

use std::io::{Read, Seek, SeekFrom};

use cna_formats::{Profile, SurfaceFormat, Target, TextureShape, Value};
use cna_importers::image::{Image, ImageSettings};
use cna_pipeline::{Context, Diagnostic, Importer, Processor, Result, Settings, Source, paths};
use cna_processors::texture::{TextureFormat, TextureProcessor, TextureSettings};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::import::embedded_image;
use crate::import::gltf::convert_specular_glossiness;
use crate::scene::{ImageData, linear_to_srgb, srgb_to_linear};

/// The kind that models ask for their textures as.
pub const TEXTURE_KIND: &str = "model-texture";
/// The side of a DXT block.
const BLOCK: u32 = 4;

/// The settings of [`ModelImageImporter`]. Models set them; people need not.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ImageChoice {
    /// Where in the source the image is.
    pub image_data: ImageData,
    /// Whether the image is made opaque.
    pub drop_alpha: bool,
}

impl Settings for ImageChoice {}

/// Imports an image that is a file, or part of one.
#[derive(Debug, Clone, Copy)]
pub struct ModelImageImporter;

impl Importer for ModelImageImporter {
    type Settings = ImageChoice;
    type Output = Image;

    const STREAMS: bool = true;

    fn import(&self, source: Source, choice: &ImageChoice, context: &mut Context) -> Result<Image> {
        let mut image = load(source.path.as_str(), &choice.image_data, context)?;
        let channel_len = match image.layout.format {
            SurfaceFormat::Color if choice.drop_alpha => 1,
            SurfaceFormat::Rgba64 if choice.drop_alpha => 2,
            _ => return Ok(image),
        };
        for level in image.faces.iter_mut().flatten() {
            for pixel in level.chunks_exact_mut(4 * channel_len) {
                (pixel[3 * channel_len], pixel[4 * channel_len - 1]) = (u8::MAX, u8::MAX);
            }
        }
        Ok(image)
    }
}

fn load(path: &str, data: &ImageData, context: &mut Context) -> Result<Image> {
    let real = context.depend_on(path)?;
    let unreadable = |error| Diagnostic::io("read", path, &error);
    let bytes = match data {
        ImageData::Whole => std::fs::read(real).map_err(unreadable)?,
        &ImageData::Bytes(offset, len) => {
            let (mut file, mut bytes) =
                (std::fs::File::open(real).map_err(unreadable)?, Vec::new());
            file.seek(SeekFrom::Start(offset))
                .and_then(|_| file.take(len).read_to_end(&mut bytes))
                .map_err(unreadable)?;
            bytes
        }
        &ImageData::Embedded(index) => {
            let bytes = std::fs::read(real).map_err(unreadable)?;
            context.reserve(2 * bytes.len() as u64);
            embedded_image(&Source { path: path.into(), bytes }, index, context)?
        }
        ImageData::White => {
            let format = SurfaceFormat::Color;
            return Ok(Image::flat(
                format,
                BLOCK,
                BLOCK,
                vec![u8::MAX; format.level_len(BLOCK, BLOCK)],
            ));
        }
        ImageData::Converted {
            metallic_roughness,
            diffuse_map,
            specular_map,
            diffuse,
            specular,
        } => {
            let mut layer = |map: &Option<Box<(String, ImageData)>>, factor: &[f32; 4]| {
                let (file, data) =
                    map.as_deref().map_or((path, &ImageData::White), |it| (&it.0, &it.1));
                let (width, pixels) = load(file, data, context)?.into_rgba()?;
                Ok::<_, Diagnostic>(Layer { width, pixels, factor: Vec4::from(*factor) })
            };
            return Ok(convert(
                &layer(diffuse_map, diffuse)?,
                &layer(specular_map, specular)?,
                *metallic_roughness,
            ));
        }
    };
    // TGA has no signature, so an embedded image without one is taken for it.
    let extension = match data {
        ImageData::Whole => paths::extension(path),
        _ => "tga".into(),
    };
    Image::decode(&bytes, &extension, &ImageSettings { exif_orientation: false }, context)
}

/// A map of sRGB colour and linear alpha, with its factor.
struct Layer {
    width: usize,
    pixels: Vec<[u8; 4]>,
    factor: Vec4,
}

/// The base colour map, or the metallic-roughness map, of a specular-glossiness material.
fn convert(diffuse: &Layer, specular: &Layer, metallic_roughness: bool) -> Image {
    use rayon::prelude::*;
    let linear: [f32; 256] = std::array::from_fn(|it| srgb_to_linear(it as f32 / 255.0));
    let height_of = |layer: &Layer| layer.pixels.len() / layer.width;
    let larger = if diffuse.pixels.len() >= specular.pixels.len() { diffuse } else { specular };
    let (width, height) = (larger.width, height_of(larger));
    let pixel = |at: usize| {
        let [diffuse, specular] = [diffuse, specular].map(|layer| {
            let (x, y) = (at % width * layer.width / width, at / width * height_of(layer) / height);
            let [color @ .., alpha] = layer.pixels[y * layer.width + x];
            Vec3::from(color.map(|it| linear[usize::from(it)])).extend(f32::from(alpha) / 255.0)
                * layer.factor
        });
        let (color, metallic) =
            convert_specular_glossiness(diffuse.truncate(), specular.truncate());
        let value = match metallic_roughness {
            true => Vec4::new(1.0, 1.0 - specular.w, metallic, 1.0),
            false => color.map(linear_to_srgb).extend(diffuse.w),
        };
        value.to_array().map(|it| (it * 255.0 + 0.5) as u8)
    };
    let pixels: Vec<_> = (0..width * height).into_par_iter().map(pixel).collect();
    Image::flat(SurfaceFormat::Color, width as u32, height as u32, pixels.into_flattened())
}

/// Makes a texture as [`TextureProcessor`] does, but changes what would keep a model from loading
/// or drawing, since nobody chose these settings for this image.
#[derive(Debug, Clone, Copy)]
pub struct ModelTextureProcessor;

impl Processor for ModelTextureProcessor {
    type Settings = TextureSettings;
    type Input = Image;
    type Output = Value;

    fn process(
        &self,
        image: Image,
        settings: &TextureSettings,
        context: &mut Context,
    ) -> Result<Value> {
        let mut fitted = settings.clone();
        let [width, height, _] = image.layout.size;
        let mut note = |what: &str, why: &str| {
            let message =
                format!("this {width} x {height} image is {what} for its model, because {why}");
            context.report(Diagnostic::note("model-texture-fitted", message));
        };
        let most = settings.profile.max_texture_side();
        let is_too_large = settings.target.enforces_profile()
            && image.layout.shape == TextureShape::Flat
            && width.max(height) > most;
        let is_dxt = settings.format == TextureFormat::Dxt
            || settings.format.fixed().is_some_and(SurfaceFormat::is_compressed);
        if is_too_large {
            note("scaled down", &format!("the profile allows {most} pixels a side"));
            // Its mipmaps are the smaller image.
            (fitted.target, fitted.mipmaps, fitted.power_of_two) = (Target::Fna, true, true);
        } else if settings.profile == Profile::Reach
            && !fitted.power_of_two
            && !(width.is_power_of_two() && height.is_power_of_two())
        {
            note("stretched to powers of two", "Reach cannot repeat other sizes");
            fitted.power_of_two = true;
        }
        let side = |side: u32| {
            if fitted.power_of_two { side.next_power_of_two() } else { side }
        };
        let halvings = if is_too_large { (side(width.max(height)) / most).ilog2() } else { 0 };
        let is_whole = |it: u32| (side(it) >> halvings).max(1) % BLOCK == 0;
        if is_dxt && !(is_whole(width) && is_whole(height)) {
            note("left uncompressed", "DXT needs sides that are multiples of four");
            fitted.format = TextureFormat::Color;
        }
        let mut texture = TextureProcessor.process(image, &fitted, context)?;
        if let Value::Texture2D(texture) = &mut texture
            && is_too_large
        {
            texture.levels.drain(..halvings as usize);
            texture.levels.truncate(if settings.mipmaps { usize::MAX } else { 1 });
            [texture.width, texture.height] =
                [texture.width, texture.height].map(|it| (it >> halvings).max(1));
        }
        Ok(texture)
    }
}
