//! The settings of models.

use cna_formats::{Profile, Target};
use cna_pipeline::{Diagnostic, Result, Settings};
use cna_processors::texture::{TextureFormat, TextureSettings};
use serde::{Deserialize, Serialize};

/// The settings of [`ModelProcessor`](super::ModelProcessor). The defaults are XNA's.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ModelSettings {
    /// What every length is multiplied by.
    pub scale: f32,
    /// Degrees to turn about X, after Z.
    pub rotation_x: f32,
    /// Degrees to turn about Y, last.
    pub rotation_y: f32,
    /// Degrees to turn about Z, first.
    pub rotation_z: f32,
    /// Whether every triangle is turned over.
    pub swap_winding: bool,
    /// Whether all textured triangles get tangents and binormals, not only those with a normal map.
    pub tangents: bool,
    /// Whether vertex colours are multiplied by their alpha.
    pub premultiply_vertex_colors: bool,
    /// The stock effect of each part.
    pub default_effect: DefaultEffect,
    /// The path in the project of an effect that every part draws with instead.
    pub custom_effect: Option<String>,
    /// The path in the project of the cube map for `EnvironmentMapEffect`.
    pub environment_map: Option<String>,
    /// Whether double-sided triangles get a second side, so that they show under any culling.
    pub back_faces: bool,
    /// Whether vertices are welded and triangles ordered for the vertex cache.
    pub optimize: bool,
    /// Whether what `Model` has no field for is stored in `Tag`s.
    pub tags: bool,
    /// How the textures' pixels are stored.
    pub texture_format: TextureFormat,
    /// How those of normal maps are, which DXT spoils.
    pub normal_map_format: TextureFormat,
    /// Whether the textures have mipmaps.
    pub texture_mipmaps: bool,
    /// Whether their colours are multiplied by alpha.
    pub texture_premultiply: bool,
    /// Their colour key, in any form that a texture's takes.
    pub texture_color_key: serde_json::Value,
    /// Whether their sides are stretched to powers of two.
    pub texture_power_of_two: bool,
    /// A number that stands for the texture settings in the textures' names, in place of words.
    pub texture_number: Option<u32>,
    /// The runtime, which decides whether the profile's limits hold.
    pub target: Target,
    /// The limits that parts are split to fit.
    pub profile: Profile,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self {
            scale: 1.0,
            rotation_x: 0.0,
            rotation_y: 0.0,
            rotation_z: 0.0,
            swap_winding: false,
            tangents: false,
            premultiply_vertex_colors: true,
            default_effect: DefaultEffect::Auto,
            custom_effect: None,
            environment_map: None,
            back_faces: false,
            optimize: true,
            tags: true,
            texture_format: TextureFormat::Dxt,
            normal_map_format: TextureFormat::Color,
            texture_mipmaps: true,
            texture_premultiply: true,
            texture_color_key: true.into(),
            texture_power_of_two: false,
            texture_number: None,
            target: Target::default(),
            profile: Profile::default(),
        }
    }
}

impl ModelSettings {
    /// The colour key, read as a texture reads its own.
    pub(super) fn color_key(&self) -> Result<Option<[u8; 4]>> {
        let mut texture = serde_json::json!(TextureSettings::default());
        texture["color-key"] = self.texture_color_key.clone();
        match serde_json::from_value::<TextureSettings>(texture) {
            Ok(texture) => Ok(texture.color_key),
            Err(error) => {
                Err(Diagnostic::error("bad-setting", format!("`texture-color-key`: {error}")))
            }
        }
    }
}

impl Settings for ModelSettings {
    fn check(&self) -> Result<()> {
        if !(self.scale.is_normal() && self.scale > 0.0) {
            return Err(Diagnostic::error("bad-setting", "`scale` must be above zero"));
        }
        if self.default_effect == DefaultEffect::Pbr && self.target == Target::MonoGame {
            let message =
                "the `pbr` effect chooses its shaders by parameters, which MonoGame cannot do";
            return Err(Diagnostic::error("bad-setting", message)
                .with_help("choose another `default-effect`"));
        }
        self.color_key().map(drop)
    }
}

/// Which stock effect parts draw with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DefaultEffect {
    /// `SkinnedEffect` for a skinned part, `AlphaTestEffect` for a textured mask, and otherwise
    /// `BasicEffect`.
    Auto,
    /// `BasicEffect`.
    Basic,
    /// `SkinnedEffect`.
    Skinned,
    /// `AlphaTestEffect`.
    AlphaTest,
    /// `DualTextureEffect`.
    DualTexture,
    /// `EnvironmentMapEffect`.
    EnvironmentMap,
    /// An `EffectMaterial` of the PBR effect, which is built beside the models.
    Pbr,
}
