//! Makes a model's meshes: plans their parts, builds them in parallel, and stores them in order.

use std::collections::hash_map::Entry;

use cna_formats::pbr::{MAX_UV_SETS, PbrVertices};
use cna_formats::{BoundingSphere, ModelMesh, ModelMeshPart};
use cna_pipeline::{Context, Result};
use foldhash::HashMap;
use rayon::prelude::*;

use super::buffers::Shared;
use super::materials::Materials;
use super::part::{BakedUvs, Job, Look, Piece};
use super::pbr::PbrPart;
use super::{DefaultEffect, ModelSettings, bounds, hierarchy};
use crate::import::{Allowance, too_large};
use crate::scene::{Convention, Loss, Losses, MAX_NODES, Mesh, Primitive, Scene, Slot, Usage};
use crate::tags::{AlphaMode, MeshTag, ModelTag, PartTag, Tagged, Topology};

/// What decides a mesh's buffers. Nodes that agree on it share them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FormKey {
    mesh: usize,
    is_mirrored: bool,
    joint_count: Option<usize>,
}

/// A mesh in the form that some nodes draw it in.
struct Form {
    key: FormKey,
    bounds: BoundingSphere,
    /// For each primitive, its look and its material in each variant.
    looks: Vec<(Look, Vec<(usize, usize)>)>,
    jobs: Vec<Job>,
}

/// A bone, and the form that it draws.
type Drawn = (usize, usize);

/// A part that lacks only its effect.
struct Stored {
    part: ModelMeshPart,
    look: Look,
    weights_per_vertex: u32,
    /// What the PBR effect must know of it, if it has that.
    pbr: Option<PbrPart>,
}

/// The meshes, with their resources added to `shared` and their materials and morphs to `tag`.
pub(super) fn build(
    scene: &mut Scene,
    settings: &ModelSettings,
    shared: &mut Shared,
    tag: &mut ModelTag,
    context: &mut Context,
) -> Result<Vec<ModelMesh>> {
    let (mut forms, drawn) = plan(scene, settings)?;
    let scene = &*scene;
    let run = |job: Job| {
        let material = &scene.materials[job.look.material];
        job.run(material, scene.convention, settings)
    };
    let pieces: Vec<Vec<Vec<Piece>>> = forms
        .par_iter_mut()
        .map(|it| std::mem::take(&mut it.jobs).into_par_iter().map(run).collect())
        .collect();

    let mut materials = Materials::new(scene, settings, context);
    let tags_materials = settings.tags
        && (has_rich_materials(scene) || settings.default_effect == DefaultEffect::Pbr);
    let mut stored: Vec<Vec<Stored>> = Vec::new();
    for (form, pieces) in forms.iter().zip(pieces) {
        let mut parts = Vec::new();
        for ((look, variants), pieces) in form.looks.iter().zip(pieces) {
            let mut part_tag = PartTag::default();
            if tags_materials {
                let own = materials.tag(look.material, look.baked)?;
                part_tag.material = Some(own);
                part_tag.variant_materials =
                    vec![own; if variants.is_empty() { 0 } else { scene.variants.len() }];
                for &(variant, material) in variants {
                    part_tag.variant_materials[variant] = materials.tag(material, look.baked)?;
                }
            }
            parts.extend(
                pieces
                    .into_iter()
                    .map(|it| store(it, *look, part_tag.clone(), settings, shared, tag)),
            );
        }
        stored.push(parts);
    }
    if drawn.iter().map(|it| stored[it.1].len()).sum::<usize>() > MAX_NODES {
        return Err(too_large("its parts pass the limit"));
    }

    let (mut meshes, mut effects) = (Vec::new(), HashMap::default());
    for (bone, form) in drawn.into_iter().filter(|it| !stored[it.1].is_empty()) {
        let (node, mesh) = (&scene.nodes[bone], &scene.meshes[forms[form].key.mesh]);
        let mut parts = Vec::new();
        for (number, it) in stored[form].iter().enumerate() {
            // An effect holds its bones, so a skinned part cannot share one.
            let key = (it.look, it.pbr, node.skin.map(|_| (bone, number)));
            if let Entry::Vacant(slot) = effects.entry(key) {
                slot.insert(shared.add(match it.pbr {
                    Some(part) => materials.pbr_effect(&it.look, part)?,
                    None => materials.effect(&it.look, it.weights_per_vertex)?,
                }));
            }
            parts.push(ModelMeshPart { effect: Some(effects[&key]), ..it.part.clone() });
        }
        let mut weights = node.weights.clone().unwrap_or_else(|| mesh.weights.clone());
        weights.resize(mesh.weights.len(), 0.0);
        let mesh_tag =
            MeshTag { skin: node.skin, weights, target_names: mesh.target_names.clone() };
        let blends = stored[form].iter().any(|it| draws_last(scene, it.look.material));
        meshes.push((
            blends,
            ModelMesh {
                name: node.name.clone().or_else(|| mesh.name.clone()),
                parent_bone: Some(bone),
                bounds: forms[form].bounds,
                tag: if settings.tags { mesh_tag } else { MeshTag::default() }.into_value(),
                parts,
            },
        ));
    }
    tag.materials = materials.tagged;
    meshes.sort_by_key(|it| it.0);
    Ok(meshes.into_iter().map(|it| it.1).collect())
}

/// `Model.Draw` keeps the order of the file, so what blends goes after what it blends over. XNA's
/// formats keep XNA's order.
fn draws_last(scene: &Scene, material: usize) -> bool {
    scene.convention == Convention::Gltf && scene.materials[material].alpha_mode == AlphaMode::Blend
}

/// Whether the materials say more than the stock effects do.
pub(super) fn has_rich_materials(scene: &Scene) -> bool {
    let mut slots = scene.materials.iter().flat_map(|it| it.maps.keys());
    scene.convention == Convention::Gltf
        || slots.any(|it| !matches!(it, Slot::BaseColor | Slot::Second | Slot::Environment))
}

fn store(
    piece: Piece,
    look: Look,
    mut part_tag: PartTag,
    settings: &ModelSettings,
    shared: &mut Shared,
    tag: &mut ModelTag,
) -> Stored {
    let count = piece.indices.len() / piece.topology.corners();
    let pbr = (look.effect == Some(DefaultEffect::Pbr)).then(|| PbrPart {
        vertices: PbrVertices::of(&piece.vertices.declaration.elements),
        bone_count: piece.palette.len(),
        has_faces: piece.topology == Topology::Triangles,
    });
    let mut part = shared.add_part(piece.vertices, piece.indices);
    match piece.topology {
        Topology::Triangles => part.primitive_count = count as u32,
        other => (part_tag.topology, part_tag.primitive_count) = (other, count),
    }
    if settings.tags {
        part_tag.palette = piece.palette;
        part_tag.morph = piece.morph.is_some().then_some(tag.morphs.len());
        tag.morphs.extend(piece.morph);
        part.tag = part_tag.into_value();
    }
    Stored { part, look, weights_per_vertex: piece.weights_per_vertex, pbr }
}

/// Moves the scene's geometry into forms, and lists each bone that draws one.
fn plan(scene: &mut Scene, settings: &ModelSettings) -> Result<(Vec<Form>, Vec<Drawn>)> {
    let absolute = hierarchy::absolute_transforms(scene);
    let (mut keys, mut numbers, mut drawn) = (Vec::new(), HashMap::default(), Vec::new());
    let mut uses_left = vec![0; scene.meshes.len()];
    for (bone, node) in scene.nodes.iter().enumerate() {
        let Some(mesh) = node.mesh else { continue };
        let key = FormKey {
            mesh,
            is_mirrored: scene.convention == Convention::Gltf && absolute[bone].determinant() < 0.0,
            joint_count: node.skin.map(|it| scene.skins[it].bones.len()),
        };
        drawn.push((
            bone,
            *numbers.entry(key).or_insert_with(|| {
                uses_left[mesh] += 1;
                keys.push(key);
                keys.len() - 1
            }),
        ));
    }
    let (mut forms, mut losses, allowance) =
        (Vec::new(), std::mem::take(&mut scene.losses), Allowance::default());
    for key in keys {
        uses_left[key.mesh] -= 1;
        let Mesh { primitives, weights, .. } = &mut scene.meshes[key.mesh];
        let attributes = primitives.iter().flat_map(|it| &it.geometry.attributes);
        allowance.spend(attributes.map(|it| it.values.len()).sum(), 1, "a mesh")?;
        let target_count = weights.len();
        let mut primitives =
            if uses_left[key.mesh] == 0 { std::mem::take(primitives) } else { primitives.clone() };
        primitives.retain(|it| !it.geometry.indices.is_empty());
        primitives.sort_by_key(|it| it.material.is_some_and(|it| draws_last(scene, it)));
        let points = primitives.iter().flat_map(|it| it.geometry.vectors(Usage::Position)).copied();
        let mut form = Form {
            key,
            bounds: bounds::sphere_around(points),
            looks: Vec::new(),
            jobs: Vec::new(),
        };
        for primitive in primitives {
            let look = look_of(&primitive, key.joint_count.is_some(), scene, settings, &mut losses);
            let FormKey { is_mirrored, joint_count, .. } = key;
            let variants = primitive.variants.iter().map(|it| it.1).filter(|_| settings.tags);
            let mut materials = [look.material].into_iter().chain(variants);
            let normal_map = materials.find_map(|it| scene.materials[it].maps.get(&Slot::Normal));
            let normal_uv_set = normal_map.map(|it| it.uv_set);
            let mut job = Job {
                geometry: primitive.geometry,
                look,
                is_mirrored,
                joint_count,
                target_count,
                normal_uv_set,
            };
            job.fit_attributes(&scene.materials[look.material], &mut losses);
            form.looks.push((look, primitive.variants));
            form.jobs.push(job);
        }
        forms.push(form);
    }
    scene.losses = losses;
    Ok((forms, drawn))
}

fn look_of(
    primitive: &Primitive,
    has_skin: bool,
    scene: &Scene,
    settings: &ModelSettings,
    losses: &mut Losses,
) -> Look {
    // The processor has put the default material last.
    let index = primitive.material.unwrap_or(scene.materials.len() - 1);
    let (material, geometry) = (&scene.materials[index], &primitive.geometry);
    let base_map = material.maps.get(&Slot::BaseColor);
    let (is_mask, has_colors) =
        (material.alpha_mode == AlphaMode::Mask, geometry.has(Usage::Color(0)));
    let effect = match settings.default_effect {
        _ if material.effect.is_some() => None,
        DefaultEffect::Auto if has_skin && geometry.has(Usage::Joints) => {
            Some(DefaultEffect::Skinned)
        }
        DefaultEffect::Auto if is_mask && base_map.is_some() => Some(DefaultEffect::AlphaTest),
        DefaultEffect::Auto => Some(DefaultEffect::Basic),
        chosen => Some(chosen),
    };
    if has_colors && matches!(effect, Some(DefaultEffect::Skinned | DefaultEffect::EnvironmentMap))
    {
        losses.add(Loss::StockEffect, "vertex colours");
    }
    if material.double_sided && !settings.back_faces && geometry.topology == Topology::Triangles {
        losses.add(Loss::DoubleSided, "");
    }
    if is_mask
        && effect.is_some_and(|it| !matches!(it, DefaultEffect::AlphaTest | DefaultEffect::Pbr))
    {
        losses.add(Loss::StockEffect, "an alpha mask");
    }
    let baked = base_map.and_then(BakedUvs::of);
    if material.maps.values().any(|it| BakedUvs::mapping(baked, it).0 >= MAX_UV_SETS) {
        losses.add(Loss::StockEffect, "a map past the fourth set of texture coordinates");
    }
    losses.count(Loss::NotTriangles, "", usize::from(geometry.topology != Topology::Triangles));
    Look { material: index, effect, baked, has_colors }
}
