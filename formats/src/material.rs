//! Effects, and the settings that a model's parts draw with.

use crate::{ExternalReference, Value, Vector3};

/// A compiled effect.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Effect {
    /// A Direct3D 9 effect binary, or MonoGame's MGFX.
    pub bytecode: Vec<u8>,
}

/// A game's own effect, with values for its parameters.
#[derive(Debug, Clone, PartialEq)]
pub struct EffectMaterial {
    /// The effect's asset.
    pub effect: ExternalReference,
    /// Parameter names and values. A texture is an [`ExternalReference`].
    pub parameters: Vec<(String, Value)>,
}

numbered! {
    /// A test of a new value against a reference.
    CompareFunction {
        Always = 0,
        Never = 1,
        Less = 2,
        LessEqual = 3,
        Equal = 4,
        GreaterEqual = 5,
        Greater = 6,
        NotEqual = 7,
    }
}

/// Settings for the stock effect with lights and one texture.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "the fields are XNA's properties")]
pub struct BasicEffect {
    pub texture: ExternalReference,
    pub diffuse_color: Vector3,
    pub emissive_color: Vector3,
    pub specular_color: Vector3,
    pub specular_power: f32,
    pub alpha: f32,
    pub vertex_color_enabled: bool,
}

/// Settings for the stock effect that discards pixels by their alpha.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "the fields are XNA's properties")]
pub struct AlphaTestEffect {
    pub texture: ExternalReference,
    pub alpha_function: CompareFunction,
    pub reference_alpha: u32,
    pub diffuse_color: Vector3,
    pub alpha: f32,
    pub vertex_color_enabled: bool,
}

/// Settings for the stock effect that multiplies two textures.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "the fields are XNA's properties")]
pub struct DualTextureEffect {
    pub texture: ExternalReference,
    pub texture2: ExternalReference,
    pub diffuse_color: Vector3,
    pub alpha: f32,
    pub vertex_color_enabled: bool,
}

/// Settings for the stock effect that reflects a cube map.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "the fields are XNA's properties")]
pub struct EnvironmentMapEffect {
    pub texture: ExternalReference,
    pub environment_map: ExternalReference,
    pub environment_map_amount: f32,
    pub environment_map_specular: Vector3,
    pub fresnel_factor: f32,
    pub diffuse_color: Vector3,
    pub emissive_color: Vector3,
    pub alpha: f32,
}

/// Settings for the stock effect that moves vertices by bones.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "the fields are XNA's properties")]
pub struct SkinnedEffect {
    pub texture: ExternalReference,
    pub weights_per_vertex: u32,
    pub diffuse_color: Vector3,
    pub emissive_color: Vector3,
    pub specular_color: Vector3,
    pub specular_power: f32,
    pub alpha: f32,
}

/// Whose compiler made an [`Effect`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EffectKind {
    /// A Direct3D 9 binary behind XNA 4.0's header. XNA and FNA load it.
    Xna,
    /// A bare Direct3D 9 binary, which only FNA loads.
    Direct3D9,
    /// MonoGame's own format.
    Mgfx,
    /// None of these.
    Unknown,
}

impl Effect {
    /// Whose compiler made it, going by its first bytes.
    pub fn kind(&self) -> EffectKind {
        EffectKind::of(&self.bytecode)
    }
}

impl EffectKind {
    /// The kind of effect that starts with these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        match bytes.first_chunk() {
            Some([0xCF, 0x0B, 0xF0, 0xBC]) => EffectKind::Xna,
            Some([0x01, 0x09, 0xFF, 0xFE]) => EffectKind::Direct3D9,
            Some(b"MGFX") => EffectKind::Mgfx,
            _ => EffectKind::Unknown,
        }
    }
}

impl std::fmt::Display for EffectKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Xna => "XNA 4.0's Direct3D 9 format",
            Self::Direct3D9 => "the bare Direct3D 9 format",
            Self::Mgfx => "MonoGame's MGFX format",
            Self::Unknown => "an unknown format",
        })
    }
}
