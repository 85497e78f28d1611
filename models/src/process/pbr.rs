//! A material as the parameters of the PBR effect.

use cna_formats::pbr::{self, Features, MAPS, PbrVertices};
use cna_formats::{Matrix, Value};
use glam::Mat4;

use crate::scene::to_xna;
use crate::tags::{AlphaMode, Material};

/// The kind that models ask for the PBR effect as. It has no source.
pub const PBR_KIND: &str = "pbr-effect";

/// What of a part decides the effect's shaders.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PbrPart {
    pub vertices: PbrVertices,
    pub bone_count: usize,
    pub has_faces: bool,
}

pub(super) fn parameters(material: &Material, part: PbrPart) -> Vec<(String, Value)> {
    let (maps, alpha_mode) = (pbr::maps_of(material), pbr::alpha_mode_of(material));
    let base_map = material.base_color_map.as_ref();
    let features = Features {
        vertices: part.vertices,
        has_faces: part.has_faces,
        skinned: part.bone_count > 0,
        masked: alpha_mode == AlphaMode::Mask,
        unlit: material.unlit,
        uv_sets: maps.map(|it| it.map(|it| it.uv_set)),
        transforms_base_map: base_map.is_some_and(|it| it.transform.is_some()),
    }
    .fitted();
    let mut parameters: Vec<(&str, Value)> = vec![
        (pbr::VERTEX_SHADER, features.vertex_shader().into()),
        (pbr::PIXEL_SHADER, features.pixel_shader().into()),
        ("BaseColor", material.base_color.into()),
        ("Metallic", material.metallic.into()),
        ("Roughness", material.roughness.into()),
        ("Emissive", material.emissive.into()),
        ("NormalScale", material.normal_scale.into()),
        ("OcclusionStrength", material.occlusion_strength.into()),
        ("Ior", material.ior.into()),
        ("Specular", material.specular.into()),
        ("SpecularColor", material.specular_color.into()),
        ("AlphaCutoff", material.alpha_cutoff.into()),
        ("Blended", (alpha_mode == AlphaMode::Blend).into()),
        ("DoubleSided", (material.double_sided && part.has_faces).into()),
        ("Unlit", features.unlit.into()),
        ("PremultipliedBaseColorMap", base_map.is_some_and(|it| it.premultiplied).into()),
        ("PremultipliedVertexColors", material.premultiplied_vertex_colors.into()),
    ];
    for ((names, map), uv_set) in MAPS.iter().zip(maps).zip(features.uv_sets) {
        let Some((map, uv_set)) = map.zip(uv_set) else { continue };
        parameters.push((names.texture, map.texture.clone().into()));
        parameters.push((names.uv_set, (uv_set as f32).into()));
        parameters.extend(map.transform.map(|it| (names.transform, it.into())));
    }
    if features.skinned {
        // Until the game poses it, a skinned part is in its bind pose.
        let bones: Vec<Matrix> = vec![to_xna(Mat4::IDENTITY); part.bone_count];
        parameters.push(("Bones", Value::array(bones)));
    }
    parameters.into_iter().map(|(name, value)| (name.into(), value)).collect()
}
