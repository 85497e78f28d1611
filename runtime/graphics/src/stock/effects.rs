//! The six stock effects. Their fields are XNA's properties, with its defaults. What XNA switches
//! on with a flag is an `Option` here.
#![allow(missing_docs, reason = "the fields are XNA's properties")]

use cna_math::{Matrix, Vector3, matrix, vec3};

use super::parts::{Finish, Lighting};
use super::{File, Name};
use crate::error::require;
use crate::*;

/// A colour, with any of a texture, vertex colours, lights and fog.
#[derive(Debug, Clone, PartialEq)]
pub struct BasicEffect {
    pub matrices: Matrices,
    pub fog: Option<Fog>,
    pub lights: Option<Lights>,
    pub prefer_per_pixel_lighting: bool,
    pub texture: Option<Texture2D>,
    pub vertex_color_enabled: bool,
    pub diffuse_color: Vector3,
    pub emissive_color: Vector3,
    pub specular_color: Vector3,
    pub specular_power: f32,
    pub alpha: f32,
}

impl Default for BasicEffect {
    fn default() -> Self {
        Self {
            matrices: Matrices::default(),
            fog: None,
            lights: None,
            prefer_per_pixel_lighting: false,
            texture: None,
            vertex_color_enabled: false,
            diffuse_color: Vector3::ONE,
            emissive_color: Vector3::ZERO,
            specular_color: Vector3::ONE,
            specular_power: 16.0,
            alpha: 1.0,
        }
    }
}

/// The [`Finish`] of an effect that has all its fields.
macro_rules! finish {
    ($effect:expr) => {
        &Finish {
            diffuse: $effect.diffuse_color,
            emissive: $effect.emissive_color,
            specular: $effect.specular_color,
            specular_power: $effect.specular_power,
            alpha: $effect.alpha,
            per_pixel: $effect.prefer_per_pixel_lighting,
        }
    };
}

impl AnyEffect for BasicEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        let textured = self.texture.is_some();
        if textured {
            device.set_texture(0, self.texture.as_deref())?;
        }
        File::Basic.apply(device, pass, |effect| {
            let (lighting, color) = match &self.lights {
                Some(lights) => {
                    (effect.set_lights(&self.matrices, lights, finish!(self))?, self.diffuse_color)
                }
                None => (Lighting::default(), self.diffuse_color + self.emissive_color),
            };
            effect.set_scene(&self.matrices, self.fog, color, self.alpha)?;
            let inputs = 2 * usize::from(textured) + usize::from(self.vertex_color_enabled);
            effect.choose(4 * inputs + lighting.vertex, lighting.pixel(textured, self.fog))
        })
    }
}

/// How many bones move each vertex.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WeightsPerVertex {
    One,
    Two,
    Four,
}

/// A lit surface whose vertices follow bones. Without a texture it is white.
#[derive(Debug, Clone, PartialEq)]
pub struct SkinnedEffect {
    pub matrices: Matrices,
    pub fog: Option<Fog>,
    pub lights: Lights,
    pub prefer_per_pixel_lighting: bool,
    pub texture: Option<Texture2D>,
    /// Up to [`MAX_BONES`](Self::MAX_BONES). Any that are left out are the identity.
    pub bone_transforms: Vec<Matrix>,
    pub weights_per_vertex: WeightsPerVertex,
    pub diffuse_color: Vector3,
    pub emissive_color: Vector3,
    pub specular_color: Vector3,
    pub specular_power: f32,
    pub alpha: f32,
}

impl SkinnedEffect {
    /// The most bones in one draw.
    pub const MAX_BONES: usize = 72;

    /// Some bones, and the identity for each of the others.
    #[doc(hidden)]
    pub fn all_bones(given: &[Matrix]) -> Result<[Matrix; Self::MAX_BONES]> {
        let (mut bones, count, most) = ([Matrix::IDENTITY; _], given.len(), Self::MAX_BONES);
        require!(count <= most, Argument, "a skinned effect has {most} bones, not {count}");
        bones[..count].copy_from_slice(given);
        Ok(bones)
    }
}

impl Default for SkinnedEffect {
    fn default() -> Self {
        let basic = BasicEffect::default();
        Self {
            matrices: basic.matrices,
            fog: None,
            lights: Lights::default(),
            prefer_per_pixel_lighting: false,
            texture: None,
            bone_transforms: Vec::new(),
            weights_per_vertex: WeightsPerVertex::Four,
            diffuse_color: basic.diffuse_color,
            emissive_color: basic.emissive_color,
            specular_color: basic.specular_color,
            specular_power: basic.specular_power,
            alpha: basic.alpha,
        }
    }
}

impl AnyEffect for SkinnedEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        let (textured, bones) = (self.texture.is_some(), Self::all_bones(&self.bone_transforms)?);
        device.set_texture(0, self.texture.as_deref())?;
        File::Skinned.apply(device, pass, |effect| {
            effect.set(Name::Bones, &bones[..])?;
            effect.set_scene(&self.matrices, self.fog, self.diffuse_color, self.alpha)?;
            let lighting = effect.set_lights(&self.matrices, &self.lights, finish!(self))?;
            let inputs = 3 * usize::from(textured) + self.weights_per_vertex as usize;
            effect.choose(3 * inputs + lighting.vertex - 1, lighting.pixel(textured, self.fog))
        })
    }
}

/// A texture whose pixels are dropped unless their alpha passes a test.
#[derive(Debug, Clone, PartialEq)]
pub struct AlphaTestEffect {
    pub matrices: Matrices,
    pub fog: Option<Fog>,
    pub texture: Option<Texture2D>,
    pub vertex_color_enabled: bool,
    pub diffuse_color: Vector3,
    pub alpha: f32,
    pub alpha_function: CompareFunction,
    pub reference_alpha: u8,
}

impl Default for AlphaTestEffect {
    fn default() -> Self {
        Self {
            matrices: Matrices::default(),
            fog: None,
            texture: None,
            vertex_color_enabled: false,
            diffuse_color: Vector3::ONE,
            alpha: 1.0,
            alpha_function: CompareFunction::Greater,
            reference_alpha: 0,
        }
    }
}

impl AnyEffect for AlphaTestEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        use CompareFunction::*;
        // An alpha equals the reference if it rounds to it.
        let [below, above] = [-0.5, 0.5].map(|it| (f32::from(self.reference_alpha) + it) / 255.0);
        let (from, to) = match self.alpha_function {
            Less | GreaterEqual => (f32::MIN, below),
            LessEqual | Greater => (f32::MIN, above),
            Equal | NotEqual => (below, above),
            Never | Always => (0.0, 0.0),
        };
        let keeps_range = matches!(self.alpha_function, Less | LessEqual | Equal | Never);
        device.set_texture(0, self.texture.as_deref())?;
        File::AlphaTest.apply(device, pass, |effect| {
            effect.set(Name::AlphaRange, vec3(from, to, if keeps_range { 1.0 } else { -1.0 }))?;
            effect.set_scene(&self.matrices, self.fog, self.diffuse_color, self.alpha)?;
            effect.choose(self.vertex_color_enabled.into(), self.fog.is_some().into())
        })
    }
}

/// Twice the product of two textures, such as a surface and its light map.
#[derive(Debug, Clone, PartialEq)]
pub struct DualTextureEffect {
    pub matrices: Matrices,
    pub fog: Option<Fog>,
    pub texture: Option<Texture2D>,
    pub texture2: Option<Texture2D>,
    pub vertex_color_enabled: bool,
    pub diffuse_color: Vector3,
    pub alpha: f32,
}

impl Default for DualTextureEffect {
    fn default() -> Self {
        Self {
            matrices: Matrices::default(),
            fog: None,
            texture: None,
            texture2: None,
            vertex_color_enabled: false,
            diffuse_color: Vector3::ONE,
            alpha: 1.0,
        }
    }
}

impl AnyEffect for DualTextureEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        device.set_texture(0, self.texture.as_deref())?;
        device.set_texture(1, self.texture2.as_deref())?;
        File::DualTexture.apply(device, pass, |effect| {
            effect.set_scene(&self.matrices, self.fog, self.diffuse_color, self.alpha)?;
            effect.choose(self.vertex_color_enabled.into(), self.fog.is_some().into())
        })
    }
}

/// A lit texture that reflects a cube map.
#[derive(Debug, Clone, PartialEq)]
pub struct EnvironmentMapEffect {
    pub matrices: Matrices,
    pub fog: Option<Fog>,
    pub lights: Lights,
    pub texture: Option<Texture2D>,
    pub environment_map: Option<TextureCube>,
    pub environment_map_amount: f32,
    pub environment_map_specular: Vector3,
    pub fresnel_factor: f32,
    pub diffuse_color: Vector3,
    pub emissive_color: Vector3,
    pub alpha: f32,
}

impl Default for EnvironmentMapEffect {
    fn default() -> Self {
        Self {
            matrices: Matrices::default(),
            fog: None,
            lights: Lights::default(),
            texture: None,
            environment_map: None,
            environment_map_amount: 1.0,
            environment_map_specular: Vector3::ZERO,
            fresnel_factor: 1.0,
            diffuse_color: Vector3::ONE,
            emissive_color: Vector3::ZERO,
            alpha: 1.0,
        }
    }
}

impl AnyEffect for EnvironmentMapEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        let finish = Finish {
            diffuse: self.diffuse_color,
            emissive: self.emissive_color,
            specular: Vector3::ZERO,
            specular_power: 1.0,
            alpha: self.alpha,
            per_pixel: false,
        };
        device.set_texture(0, self.texture.as_deref())?;
        device.set_texture(1, self.environment_map.as_deref())?;
        File::EnvironmentMap.apply(device, pass, |effect| {
            effect.set(Name::Reflectance, self.environment_map_amount)?;
            effect.set(Name::Fresnel, self.fresnel_factor)?;
            effect.set(Name::Gleam, self.environment_map_specular)?;
            effect.set_scene(&self.matrices, self.fog, self.diffuse_color, self.alpha)?;
            effect.set_lights(&self.matrices, &self.lights, &finish)?;
            effect.choose((self.fresnel_factor != 0.0).into(), self.fog.is_some().into())
        })
    }
}

/// What [`SpriteBatch`] draws with: texture 0 times the vertex colour, at positions in the
/// viewport's pixels, whose corners are whole numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SpriteEffect {
    /// What positions go through first.
    pub transform_matrix: Matrix,
}

impl AnyEffect for SpriteEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        let size = device.viewport().bounds.size().to_vector2();
        // Half a pixel moves Direct3D 9's pixel centres onto the centres of texels.
        let screen =
            matrix::orthographic_off_center(0.5, size.x + 0.5, size.y + 0.5, 0.5, 0.0, -1.0);
        let transform = screen * self.transform_matrix;
        File::Sprite.apply(device, pass, |effect| effect.set(Name::WorldViewProjection, transform))
    }
}
