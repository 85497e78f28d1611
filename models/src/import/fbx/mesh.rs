//! Meshes, with their skins and blend shapes.

use cna_formats::Matrix;
use cna_pipeline::Result;
use glam::Vec3;

use super::vec3;
use crate::import::{Allowance, damaged, own_joint};
use crate::scene::{Geometry, Loss, Mesh, Primitive, Scene, Usage};
use crate::tags::{Skin, Topology};

/// Adds the mesh of `node`, and gives the node its skin.
pub(super) fn add(
    mesh: &ufbx::Mesh,
    materials: &[usize],
    node: usize,
    placed: &[Option<usize>],
    allowance: &Allowance,
    scene: &mut Scene,
) -> Result<()> {
    let width =
        16 + 6 * blend_channels(mesh).count() + 2 * mesh.uv_sets.len() + 4 * mesh.color_sets.len();
    allowance.spend(mesh.num_indices, width, format!("the mesh `{}`", mesh.element.name))?;
    // Positions, weights and shapes belong to points; all else belongs to the corners of faces.
    let mut whole = Geometry::default();
    whole.set_vectors(Usage::Position, mesh.vertices.iter().copied().map(vec3).collect());
    if let Some(deformer) = mesh.skin_deformers.first() {
        scene.nodes[node].skin = Some(scene.skins.len());
        let skin = read_skin(deformer, node, placed, &mut whole, scene);
        scene.skins.push(skin);
        scene.losses.count(Loss::Ignored, "a mesh's second skin", mesh.skin_deformers.len() - 1);
    }
    let mut result = Mesh { name: Some(mesh.element.name.to_string()), ..Mesh::default() };
    for (target, channel) in blend_channels(mesh).enumerate() {
        result.weights.push(channel.weight as f32);
        result.target_names.push(channel.element.name.to_string());
        let between = channel.keyframes.len().saturating_sub(1);
        scene.losses.count(Loss::Ignored, "an in-between blend shape", between);
        if let Some(shape) = &channel.target_shape {
            add_shape(shape, target, &mut whole);
        }
    }
    if mesh.vertex_indices.iter().any(|&it| it as usize >= mesh.vertices.len()) {
        return Err(damaged(format!("the mesh `{}` has an index out of range", mesh.element.name)));
    }
    whole.gather(&mesh.vertex_indices);
    add_corner_attributes(mesh, &mut whole);

    let (mut numbers, mut triangles) = (Vec::new(), vec![0; mesh.max_face_triangles * 3]);
    for part in &mesh.material_parts {
        let mut lists =
            [Topology::Points, Topology::Lines, Topology::Triangles].map(|it| (it, Vec::new()));
        for face in part.face_indices.iter().map(|&it| mesh.faces[it as usize]) {
            match face.num_indices {
                0 => {}
                count @ 1..=3 => {
                    lists[count as usize - 1].1.extend(face.index_begin..face.index_begin + count)
                }
                _ => {
                    let count = ufbx::triangulate_face(&mut triangles, mesh, face) as usize;
                    lists[2].1.extend(&triangles[..count * 3]);
                }
            }
        }
        for (topology, indices) in lists.into_iter().rev().filter(|it| !it.1.is_empty()) {
            result.primitives.push(Primitive {
                geometry: whole.subset(topology, indices, &mut numbers),
                material: materials.get(part.index as usize).copied(),
                variants: Vec::new(),
            });
        }
    }
    scene.meshes.push(result);
    Ok(())
}

/// A mesh's morph targets, in order.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|it| it.channels.iter().map(AsRef::as_ref))
}

/// In OBJ, some faces may lack an attribute that others have.
fn add_corner_attributes(mesh: &ufbx::Mesh, whole: &mut Geometry) {
    fn each<'a, T>(values: &'a [T], indices: &'a [u32]) -> impl Iterator<Item = Option<&'a T>> {
        indices.iter().map(|&it| values.get(it as usize))
    }
    if mesh.vertex_normal.exists {
        let given = each(&mesh.vertex_normal.values, &mesh.vertex_normal.indices);
        let mut normals: Vec<_> = given.map(|it| it.copied().map_or(Vec3::ZERO, vec3)).collect();
        for &face in &mesh.faces {
            let corners = &mut normals[face.index_begin as usize..][..face.num_indices as usize];
            if corners.contains(&Vec3::ZERO) {
                let flat = vec3(ufbx::get_weighted_face_normal(&mesh.vertex_position, face));
                corners.fill(flat.normalize_or(Vec3::Y));
            }
        }
        whole.set_vectors(Usage::Normal, normals);
    }
    for (set, uvs) in
        mesh.uv_sets.iter().map(|it| &it.vertex_uv).enumerate().filter(|it| it.1.exists)
    {
        let values = each(&uvs.values, &uvs.indices)
            .flat_map(|it| it.map_or([0.0; 2], |it| [it.x, 1.0 - it.y]));
        whole.set(Usage::TexCoord(set), values.map(|it| it as f32).collect());
    }
    for (set, colors) in
        mesh.color_sets.iter().map(|it| &it.vertex_color).enumerate().filter(|it| it.1.exists)
    {
        let values = each(&colors.values, &colors.indices)
            .flat_map(|it| it.map_or([1.0; 4], |it| [it.x, it.y, it.z, it.w]));
        whole.set(Usage::Color(set), values.map(|it| it as f32).collect());
    }
}

fn add_shape(shape: &ufbx::BlendShape, target: usize, whole: &mut Geometry) {
    for (usage, offsets) in [
        (Usage::MorphPosition(target), &shape.position_offsets),
        (Usage::MorphNormal(target), &shape.normal_offsets),
    ] {
        let mut values = vec![Vec3::ZERO; whole.vertex_count()];
        for (&vertex, &offset) in shape.offset_vertices.iter().zip(offsets) {
            if let Some(value) = values.get_mut(vertex as usize) {
                *value = vec3(offset);
            }
        }
        whole.set_vectors(usage, values);
    }
}

fn read_skin(
    deformer: &ufbx::SkinDeformer,
    node: usize,
    placed: &[Option<usize>],
    whole: &mut Geometry,
    scene: &mut Scene,
) -> Skin {
    let mut skin = Skin { name: deformer.element.name.to_string(), ..Skin::default() };
    for cluster in &deformer.clusters {
        let bone = cluster.bone_node.as_ref().and_then(|it| placed[it.element.typed_id as usize]);
        skin.bones.push(bone.unwrap_or(node));
        skin.inverse_bind_matrices
            .push(bone.map_or(Matrix::IDENTITY, |_| matrix(&cluster.geometry_to_bone)));
    }
    if !matches!(
        deformer.skinning_method,
        ufbx::SkinningMethod::Linear | ufbx::SkinningMethod::Rigid
    ) {
        scene.losses.add(Loss::Approximated, "dual-quaternion skinning, as linear");
    }
    let influences = |vertex: usize, listed: &mut Vec<_>| {
        if let Some(range) = deformer.vertices.get(vertex) {
            let weights =
                &(*deformer.weights)[range.weight_begin as usize..][..range.num_weights as usize];
            listed.extend(weights.iter().map(|it| (it.cluster_index, it.weight as f32)));
        }
    };
    whole.set_influences(influences, own_joint(&mut skin, node), &mut scene.losses);
    skin
}

fn matrix(it: &ufbx::Matrix) -> Matrix {
    let rows = [
        [it.m00, it.m10, it.m20, 0.0],
        [it.m01, it.m11, it.m21, 0.0],
        [it.m02, it.m12, it.m22, 0.0],
        [it.m03, it.m13, it.m23, 1.0],
    ];
    Matrix::new(rows.map(|row| row.map(|it| it as f32)))
}
