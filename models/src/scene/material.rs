//! Materials, and the images that they use.

use std::collections::BTreeMap;

use cna_formats::Value;
use glam::{Affine2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::tags::{Address, AlphaMode, Filter};

/// A metallic-roughness material, as glTF defines it. Factors are linear.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "the fields are those of `tags::Material`")]
pub struct Material {
    pub name: String,
    pub base_color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub emissive: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub ior: f32,
    pub specular: f32,
    pub specular_color: Vec3,
    pub alpha_mode: AlphaMode,
    pub alpha_cutoff: f32,
    pub double_sided: bool,
    pub unlit: bool,
    pub maps: BTreeMap<Slot, TextureUse>,
    /// The stock effects' own values, if the file has them.
    pub phong: Option<Phong>,
    /// The effect that the file asks for.
    pub effect: Option<CustomEffect>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            unlit: false,
            maps: BTreeMap::new(),
            phong: None,
            effect: None,
        }
    }
}

/// What the stock effects light with. Colours are sRGB.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the fields are `BasicEffect`'s")]
pub struct Phong {
    pub diffuse: Vec3,
    pub emissive: Vec3,
    pub specular: Vec3,
    pub power: f32,
    pub alpha: f32,
}

impl Default for Phong {
    fn default() -> Self {
        Self {
            diffuse: Vec3::ONE,
            emissive: Vec3::ZERO,
            specular: Vec3::ONE,
            power: 16.0,
            alpha: 1.0,
        }
    }
}

impl Material {
    /// The material nearest to these values, which it keeps. A power of zero becomes XNA's default.
    pub fn from_phong(mut phong: Phong) -> Self {
        if phong.power <= 0.0 {
            phong.power = Phong::default().power;
        }
        Self {
            base_color: phong.diffuse.map(srgb_to_linear).extend(phong.alpha),
            emissive: phong.emissive.map(srgb_to_linear),
            metallic: 0.0,
            roughness: (2.0 / (phong.power + 2.0)).sqrt().sqrt(),
            alpha_mode: if phong.alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            phong: Some(phong),
            ..Self::default()
        }
    }

    /// The values that make a stock effect look most like this material.
    pub fn to_phong(&self) -> Phong {
        if let Some(phong) = self.phong {
            return phong;
        }
        let color = self.base_color.truncate().map(linear_to_srgb);
        let alpha = if self.alpha_mode == AlphaMode::Opaque { 1.0 } else { self.base_color.w };
        if self.unlit {
            // With or without lights, a stock effect shows its emissive colour times its texture.
            let (diffuse, specular) = (Vec3::ZERO, Vec3::ZERO);
            return Phong { diffuse, emissive: color, specular, alpha, ..Phong::default() };
        }
        // Without its map, the factor would light the whole surface.
        let emissive = match self.maps.contains_key(&Slot::Emissive) {
            true => Vec3::ZERO,
            false => self.emissive.min(Vec3::ONE).map(linear_to_srgb),
        };
        let gloss = (1.0 - self.roughness).clamp(0.0, 1.0);
        Phong {
            diffuse: color,
            emissive,
            specular: (self.specular_color * (0.5 * self.specular)).lerp(color, self.metallic)
                * gloss,
            power: (2.0 / libm::powf(self.roughness, 4.0) - 2.0).clamp(1.0, 256.0),
            alpha,
        }
    }
}

/// What a material uses an image for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are those of `tags::Material`'s maps")]
pub enum Slot {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    Specular,
    SpecularColor,
    /// `DualTextureEffect`'s second texture.
    Second,
    /// `EnvironmentMapEffect`'s cube map.
    Environment,
}

/// An image, and how it is laid on.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TextureUse {
    /// The image.
    pub image: usize,
    /// The set of texture coordinates.
    pub uv_set: usize,
    /// What is done to them first.
    pub transform: Affine2,
    /// How it is sampled.
    pub sampler: Sampler,
}

impl TextureUse {
    /// An image laid on by the first texture coordinates.
    pub fn of(image: usize) -> Self {
        Self { image, ..Self::default() }
    }
}

/// How an image is sampled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are those of `tags::Map`")]
pub struct Sampler {
    pub address_u: Address,
    pub address_v: Address,
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mip_filter: Filter,
}

/// An effect file, with values for its parameters.
#[derive(Debug, Clone, PartialEq)]
pub struct CustomEffect {
    /// The file's path in the project.
    pub file: String,
    /// The parameters' names and values.
    pub parameters: Vec<(String, Parameter)>,
}

/// The value of an effect's parameter.
#[derive(Debug, Clone, PartialEq)]
pub enum Parameter {
    /// Numbers.
    Value(Value),
    /// One of the scene's images.
    Image(usize),
}

/// An image that has not been read yet.
#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    /// The path in the project of the file that holds it.
    pub file: String,
    /// Where in that file it is.
    pub data: ImageData,
    /// What tells it from the model's other images, unless it is a whole file.
    pub label: String,
}

/// Where in a file an image is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "kebab-case")]
pub enum ImageData {
    /// It is the whole file.
    #[default]
    Whole,
    /// It is the bytes at this offset, of this length.
    Bytes(u64, u64),
    /// It is the image of this number in a model's file, which must be parsed to find it.
    Embedded(usize),
    /// It is plain white, for the stock effects that cannot draw without a texture.
    White,
    /// It is worked out from the maps of a specular-glossiness material.
    #[allow(missing_docs, reason = "the fields are the extension's")]
    Converted {
        /// Whether it is the metallic-roughness map rather than the base colour.
        metallic_roughness: bool,
        diffuse_map: Option<Box<(String, ImageData)>>,
        specular_map: Option<Box<(String, ImageData)>>,
        diffuse: [f32; 4],
        /// The specular colour, then the glossiness.
        specular: [f32; 4],
    },
}

pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    match f64::from(value) {
        ..=0.003_130_8 => value * 12.92,
        wide => (1.055 * libm::pow(wide, 1.0 / 2.4) - 0.055) as f32,
    }
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    match f64::from(value) {
        ..=0.040_45 => value / 12.92,
        wide => libm::pow((wide + 0.055) / 1.055, 2.4) as f32,
    }
}
