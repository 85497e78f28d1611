//! Reads a model's tags, and checks every number in them that is later used as an index.

use std::sync::{Arc, OnceLock};

use cna_formats::tags::{self, MeshTag, ModelTag, PartTag, Tagged};
use cna_formats::{self as stored, Value, pbr};
use cna_graphics::*;
use cna_math::{Stored, Vector3};
use parking_lot::Mutex;

use super::morph::Morpher;
use super::vertices::Vertices;
use super::{Camera, Part, Scene, Shared};
use crate::animation::Pose;
use crate::error::intact;
use crate::{DamagedScene, Light, PbrMaterial, PbrVertices, Rig};

fn record<T: Tagged>(value: Value, whose: &str) -> Result<T, DamagedScene> {
    T::from_value(value)
        .ok_or_else(|| DamagedScene(format!("{whose} tag has a value of the wrong type")))
}

/// Whether a model's tag follows the schema, and is not a game's own.
fn is_ours(tag: &Value) -> bool {
    matches!(tag, Value::Dictionary(it) if it.entries.iter().any(|it| it.0 == "CnaModel".to_owned().into()))
}

impl Scene {
    /// The scene that a compiled model holds. One without tags has no clips, and is drawn with its
    /// own effects.
    pub fn from_content<R: ModelResources<Error: From<DamagedScene>>>(
        device: &GraphicsDevice,
        mut content: stored::Model,
        resources: &mut R,
    ) -> Result<Self, R::Error> {
        let is_tagged = is_ours(&content.tag);
        let mut tag = ModelTag { cna_model: tags::VERSION, ..Default::default() };
        if is_tagged {
            tag = record(std::mem::take(&mut content.tag), "the model's")?;
        }
        intact!(
            tag.cna_model == tags::VERSION,
            "they are of version {}, not {}",
            tag.cna_model,
            tags::VERSION
        );
        let model = Model::from_content(device, content, resources)?;
        let ours = |tag: &Value| if is_tagged { tag.clone() } else { Value::Null };
        let mesh_tags =
            model.meshes.iter().map(|it| Ok((it.parent_bone, record(ours(&it.tag), "a mesh's")?)));
        let mesh_tags: Vec<(_, MeshTag)> = mesh_tags.collect::<Result<_, DamagedScene>>()?;
        let carriers =
            tag.cameras.iter().map(|it| it.bone).chain(tag.lights.iter().map(|it| it.bone));
        intact!(
            carriers.chain(mesh_tags.iter().filter_map(|it| it.0)).all(|it| it < model.bones.len()),
            "a camera, light or mesh is on a bone that the model lacks"
        );
        let rig = Rig::new(&model.bones, &tag, &mesh_tags)?;
        let rest = Pose::at_rest(&rig);

        let mut parts = Vec::new();
        for (number, (mesh, (bone, mesh_tag))) in model.meshes.iter().zip(&mesh_tags).enumerate() {
            for geometry in &mesh.mesh_parts {
                let part_tag: PartTag = record(ours(&geometry.tag), "a part's")?;
                let mut materials = part_tag.material.iter().chain(&part_tag.variant_materials);
                intact!(
                    materials.all(|&it| it < tag.materials.len()),
                    "a part of `{}` lacks its material",
                    mesh.name
                );
                let palette = palette(&rig, mesh_tag, &part_tag)?;
                let (is_replaced, has_bones) = kind_of_effect(geometry);
                let material = part_tag.material.filter(|_| is_replaced);
                let mut part = Part {
                    geometry: geometry.clone(),
                    vertices: PbrVertices::of(&geometry.vertex_buffer.declaration().elements),
                    bone: *bone,
                    is_built_mirrored: bone
                        .is_some_and(|it| rest.bones[it].matrix3.determinant() < 0.0),
                    material,
                    variant_materials: part_tag.variant_materials,
                    palette: if material.is_some() || has_bones { palette } else { Vec::new() },
                    morph: None,
                    mesh_middle: mesh.bounding_sphere.center,
                    own_middle: OnceLock::new(),
                };
                if let Some(morph) = part_tag.morph {
                    intact!(
                        morph < tag.morphs.len(),
                        "a part of `{}` lacks its morph targets",
                        mesh.name
                    );
                    let (vertices, weights) = (Vertices::read(geometry)?, rig.weights(number));
                    part.geometry.vertex_offset = 0;
                    part.geometry.vertex_buffer = VertexBuffer::with_data(
                        device,
                        &(&vertices.declaration, &vertices.floats[..]),
                    )?;
                    let morpher = Morpher::new(vertices, &tag.morphs[morph], weights.len())?;
                    part.morph = Some((Mutex::new(morpher), weights));
                }
                parts.push(part);
            }
        }
        let materials = tag.materials.into_iter().map(|it| PbrMaterial::from_tag(it, resources));
        Ok(Self {
            materials: materials.collect::<Result<_, _>>()?,
            shared: Arc::new(Shared {
                blended: Mutex::new(Vec::with_capacity(parts.len())),
                variants: tag.variants,
                cameras: tag
                    .cameras
                    .into_iter()
                    .map(|it| (it.bone, Camera::from_tag(it)))
                    .collect(),
                lights: tag.lights.iter().map(|it| (it.bone, light(it))).collect(),
                model,
                rig,
                rest,
                parts,
            }),
        })
    }
}

/// The part's joints, among those of all skins.
fn palette(rig: &Rig, mesh: &MeshTag, part: &PartTag) -> Result<Vec<usize>, DamagedScene> {
    let joints = mesh.skin.and_then(|it| rig.skin(it)).unwrap_or_default();
    intact!(
        part.palette.len() <= SkinnedEffect::MAX_BONES
            && part.palette.iter().all(|&it| it < joints.len()),
        "a part has too many joints, or one that its skin lacks"
    );
    Ok(part.palette.iter().map(|it| joints.start + it).collect())
}

/// Whether a part's effect only stands in for its PBR material, and whether it takes bones.
fn kind_of_effect(part: &ModelMeshPart) -> (bool, bool) {
    let Some(effect) = &part.effect else { return (true, false) };
    match &*effect.lock() {
        Material::Basic(_) | Material::AlphaTest(_) => (true, false),
        Material::Skinned(_) => (true, true),
        Material::Custom(effect) => (effect.has(pbr::VERTEX_SHADER), effect.has("Bones")),
        _ => (false, false),
    }
}

fn light(tag: &tags::Light) -> Light {
    Light {
        kind: tag.kind,
        position: Vector3::ZERO,
        direction: Vector3::from_record(tag.direction),
        color: Vector3::from_record(tag.color),
        intensity: tag.intensity,
        range: (tag.range > 0.0).then_some(tag.range),
        inner_cone_angle: tag.inner_cone_angle,
        outer_cone_angle: tag.outer_cone_angle,
    }
}
