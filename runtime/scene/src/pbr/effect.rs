//! The two PBR effects. Like the stock effects, each is plain settings that it copies to the
//! parameters of a compiled effect when it is applied.

use cna_formats::pbr::{self, Features, MAPS};
use cna_graphics::{AnyEffect, GraphicsDevice, Matrices, Result, SkinnedEffect};
use cna_math::{Matrix, Vector3, Vector4};

use crate::{AlphaMode, Lighting, PbrMaterial, PbrVertices};

static BINARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/Pbr.fxb"));

/// A surface of a [`PbrMaterial`]. It gives sRGB colours that are multiplied by alpha, sets the
/// samplers of its maps, and leaves blending and culling to the game.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PbrEffect {
    /// Where it is, and how it is seen.
    pub matrices: Matrices,
    /// What it is lit by.
    pub lighting: Lighting,
    /// What it is made of.
    pub material: PbrMaterial,
    /// What its vertices have.
    pub vertices: PbrVertices,
}

/// A [`PbrEffect`] whose vertices each follow four bones.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SkinnedPbrEffect {
    /// All but the bones.
    pub surface: PbrEffect,
    /// Up to [`SkinnedEffect::MAX_BONES`]. Any that are left out are the identity.
    pub bone_transforms: Vec<Matrix>,
}

impl PbrEffect {
    fn shading(&self) -> Shading<'_> {
        Shading {
            matrices: self.matrices,
            lighting: &self.lighting,
            material: &self.material,
            vertices: self.vertices,
            bones: None,
            middle: self.matrices.world.w_axis.truncate(),
            tint: Vector4::ONE,
            is_mirrored: self.matrices.world.determinant() < 0.0,
            has_faces: true,
        }
    }
}

impl AnyEffect for PbrEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        self.shading().apply_pass(device, pass)
    }
}

impl AnyEffect for SkinnedPbrEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        let bones = SkinnedEffect::all_bones(&self.bone_transforms)?;
        Shading { bones: Some(&bones), ..self.surface.shading() }.apply_pass(device, pass)
    }
}

/// All that one draw sets, borrowed.
pub(crate) struct Shading<'a> {
    pub matrices: Matrices,
    pub lighting: &'a Lighting,
    pub material: &'a PbrMaterial,
    pub vertices: PbrVertices,
    pub bones: Option<&'a [Matrix]>,
    /// The place in the world that lights are chosen for.
    pub middle: Vector3,
    pub tint: Vector4,
    /// Whether the fronts of triangles run counter-clockwise.
    pub is_mirrored: bool,
    /// False for lines and points.
    pub has_faces: bool,
}

impl AnyEffect for Shading<'_> {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        let (material, maps) = (self.material, self.material.maps());
        let base_map = material.base_color_map.as_ref();
        let features = Features {
            vertices: self.vertices,
            skinned: self.bones.is_some(),
            masked: material.alpha_mode == AlphaMode::Mask,
            has_faces: self.has_faces,
            unlit: material.unlit,
            uv_sets: maps.map(|it| it.map(|it| it.uv_set)),
            transforms_base_map: base_map.is_some_and(|it| it.transform != Matrix::IDENTITY),
        }
        .fitted();
        let effect = device.shared_effect(BINARY)?;
        for (slot, names) in MAPS.iter().enumerate() {
            let map = maps[slot].filter(|_| features.uv_sets[slot].is_some());
            // What the game left in a slot may be a texture that cannot be read.
            device.set_texture(slot, map.map(|it| &*it.texture))?;
            effect.set(names.uv_set, map.map_or(-1, |it| it.uv_set as i32))?;
            if let Some(map) = map {
                device.set_sampler_state(slot, map.sampler_state)?;
                effect.set(names.transform, map.transform)?;
            }
        }
        for (name, value) in [
            ("Metallic", material.metallic),
            ("Roughness", material.roughness),
            ("NormalScale", material.normal_scale),
            ("OcclusionStrength", material.occlusion_strength),
            ("Ior", material.ior),
            ("Specular", material.specular),
            ("AlphaCutoff", material.alpha_cutoff),
            ("Opacity", self.tint.w),
        ] {
            effect.set(name, value)?;
        }
        for (name, value) in [
            ("Blended", material.alpha_mode == AlphaMode::Blend),
            ("DoubleSided", material.double_sided && self.has_faces),
            ("Unlit", features.unlit),
            ("PremultipliedBaseColorMap", base_map.is_some_and(|it| it.premultiplied)),
            ("PremultipliedVertexColors", material.premultiplied_vertex_colors),
            ("Mirrored", self.is_mirrored),
            ("FlatShaded", features.is_flat_shaded()),
        ] {
            effect.set(name, value)?;
        }
        effect.set("BaseColor", material.base_color * self.tint.with_w(1.0))?;
        effect.set("Emissive", material.emissive)?;
        effect.set("SpecularColor", material.specular_color)?;
        effect.set("World", self.matrices.world)?;
        effect.set("View", self.matrices.view)?;
        effect.set("Projection", self.matrices.projection)?;
        self.bones.map(|it| effect.set("Bones", it)).transpose()?;
        effect.set(pbr::VERTEX_SHADER, features.vertex_shader())?;
        effect.set(pbr::PIXEL_SHADER, features.pixel_shader())?;
        self.lighting.store(&effect, self.middle)?;
        effect.apply_pass(device, pass)
    }
}
