//! Turns a scene's nodes into bones, and moves the whole scene.

use std::collections::VecDeque;

use cna_formats::ModelBone;
use cna_pipeline::Result;
use glam::{Mat3, Mat4, Quat, Vec3};

use super::ModelSettings;
use crate::import::{Allowance, too_large};
use crate::scene::{
    Geometry, MAX_NODES, Mesh, Scene, Transform, Usage, from_xna, to_xna, vec3, vector3,
};
use crate::tags::Property;

/// Leaves one root, and numbers the nodes so that each comes after its parent, as XNA needs.
pub(super) fn order_nodes(scene: &mut Scene) -> Result<()> {
    if scene.roots.len() != 1 {
        scene.add_root(Some("RootNode"), Transform::default());
    }
    let (mut numbers, mut nodes) = (vec![None; scene.nodes.len()], Vec::new());
    let mut waiting = std::mem::replace(&mut scene.roots, vec![0]);
    let mut last = VecDeque::new();
    while let Some(old) = waiting.pop().or_else(|| last.pop_front()) {
        numbers[old] = Some(nodes.len());
        let children = scene.nodes[old].children.iter().copied();
        let (late, early): (Vec<_>, Vec<_>) = children.partition(|&it| scene.nodes[it].comes_last);
        waiting.extend(early.iter().rev());
        last.extend(&late);
        scene.nodes[old].children = [early, late].concat();
        nodes.push(std::mem::take(&mut scene.nodes[old]));
    }
    if nodes.len() > MAX_NODES {
        return Err(too_large(format!("it has {} bones", nodes.len())));
    }
    let renumber = |node: &mut usize| numbers[*node].map(|new| *node = new).is_some();
    nodes.iter_mut().for_each(|it| it.children.retain_mut(renumber));
    scene.nodes = nodes;
    scene.skins.iter_mut().for_each(|it| it.bones.retain_mut(renumber));
    scene.cameras.retain_mut(|it| renumber(&mut it.bone));
    scene.lights.retain_mut(|it| renumber(&mut it.bone));
    for clip in &mut scene.clips {
        clip.channels.retain_mut(|it| renumber(&mut it.bone));
    }
    Ok(())
}

/// Each node's transform from its space to the scene's. The nodes must be in order.
pub(super) fn absolute_transforms(scene: &Scene) -> Vec<Mat4> {
    let mut absolute: Vec<_> = scene.nodes.iter().map(|it| it.transform.matrix).collect();
    for (index, node) in scene.nodes.iter().enumerate() {
        for &child in &node.children {
            absolute[child] = absolute[index] * absolute[child];
        }
    }
    absolute
}

pub(super) fn bones(scene: &Scene) -> Vec<ModelBone> {
    let bone = |node: &crate::scene::Node| ModelBone {
        name: node.name.clone(),
        transform: to_xna(node.transform.matrix),
        parent: None,
        children: node.children.clone(),
    };
    let mut bones: Vec<_> = scene.nodes.iter().map(bone).collect();
    for (index, node) in scene.nodes.iter().enumerate() {
        node.children.iter().for_each(|&child| bones[child].parent = Some(index));
    }
    bones
}

/// Scales and turns the scene as XNA does: the vertices move, and every transform is expressed anew
/// in the moved space. A game that ignores its bones therefore sees the change too.
pub(super) fn transform_scene(scene: &mut Scene, settings: &ModelSettings) {
    let angles =
        [settings.rotation_y, settings.rotation_x, settings.rotation_z].map(|it| it % 360.0);
    let about = |axis: Vec3, degrees: f32| {
        let (sine, cosine) = libm::sincosf(degrees.to_radians() / 2.0);
        Quat::from_vec4((axis * sine).extend(cosine))
    };
    let [y, x, z] = angles;
    let mut turn = Mat3::from_quat(about(Vec3::Y, y) * about(Vec3::X, x) * about(Vec3::Z, z));
    if angles.iter().all(|it| it % 90.0 == 0.0) {
        turn = Mat3::from_cols_array(&turn.to_cols_array().map(|it| it.round() + 0.0));
    } else if !scene.clips.is_empty() {
        // Along slanted axes, a key's scale would no longer be three numbers.
        scene.add_root(
            Some("RootNode"),
            Transform::from_parts(Vec3::ZERO, Quat::from_mat3(&turn), Vec3::ONE),
        );
        turn = Mat3::IDENTITY;
    }
    let change = Mat4::from_mat3(turn * settings.scale);
    if change == Mat4::IDENTITY {
        return;
    }
    let inverse = Mat4::from_mat3(turn.transpose() * settings.scale.recip());
    let translation = |it: Vec3| change.transform_vector3(it);
    let rotation = |it: Quat| Quat::from_vec4((turn * it.xyz()).extend(it.w));
    let scale = |it: Vec3| turn.abs() * it;
    for transform in scene.nodes.iter_mut().map(|it| &mut it.transform) {
        *transform = Transform {
            matrix: change * transform.matrix * inverse,
            translation: translation(transform.translation),
            rotation: rotation(transform.rotation),
            scale: scale(transform.scale),
        };
    }
    for channel in scene.clips.iter_mut().flat_map(|it| &mut it.channels) {
        let values = &mut channel.values;
        match channel.property {
            Property::Translation => map_vectors(values, translation),
            Property::Scale => map_vectors(values, scale),
            Property::Rotation => values
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|it| *it = rotation(Quat::from_array(*it)).into()),
            Property::Weights => {}
        }
    }
    for matrix in scene.skins.iter_mut().flat_map(|it| &mut it.inverse_bind_matrices) {
        *matrix = to_xna(change * from_xna(matrix) * inverse);
    }
    for camera in &mut scene.cameras {
        camera.transform = to_xna(Mat4::from_mat3(turn) * from_xna(&camera.transform));
        [&mut camera.near, &mut camera.far, &mut camera.height]
            .into_iter()
            .for_each(|it| *it *= settings.scale);
    }
    for light in &mut scene.lights {
        light.direction = vector3(turn * vec3(light.direction));
        light.range *= settings.scale;
    }
    scene.meshes.iter_mut().for_each(|it| transform_mesh(it, change));
}

/// glTF ignores the node of a skinned mesh, but `Model.Draw` does not. This moves such vertices, and
/// their bind matrices to match, so that a game which never poses the model still draws it in place.
pub(super) fn rebind_skins(scene: &mut Scene) -> Result<()> {
    let (absolute, allowance) = (absolute_transforms(scene), Allowance::default());
    let highest_joints: Vec<_> = scene.meshes.iter().map(strongest_joints).collect();
    for (node, place) in scene.nodes.iter_mut().zip(&absolute) {
        let (Some(mesh), Some(skin)) = (node.mesh, node.skin) else {
            continue;
        };
        let (joints, skin) = (&highest_joints[mesh], &scene.skins[skin]);
        let Some(&joint) = joints.iter().min_by_key(|&&it| skin.bones[it]) else {
            continue;
        };
        let change = place.inverse()
            * absolute[skin.bones[joint]]
            * from_xna(&skin.inverse_bind_matrices[joint]);
        if !change.is_finite()
            || !change.inverse().is_finite()
            || change.abs_diff_eq(Mat4::IDENTITY, 1e-5)
        {
            continue;
        }
        let attributes =
            scene.meshes[mesh].primitives.iter().flat_map(|it| &it.geometry.attributes);
        let size = attributes.map(|it| it.values.len()).sum::<usize>() + 16 * skin.bones.len();
        allowance.spend(size, 1, "a skinned mesh")?;
        let (mut mesh, mut skin) = (scene.meshes[mesh].clone(), skin.clone());
        transform_mesh(&mut mesh, change);
        for matrix in &mut skin.inverse_bind_matrices {
            *matrix = to_xna(from_xna(matrix) * change.inverse());
        }
        (node.mesh, node.skin) = (Some(scene.meshes.len()), Some(scene.skins.len()));
        scene.meshes.push(mesh);
        scene.skins.push(skin);
    }
    Ok(())
}

/// The joints that are the strongest of some vertex.
fn strongest_joints(mesh: &Mesh) -> std::collections::BTreeSet<usize> {
    let joints = mesh.primitives.iter().filter_map(|it| it.geometry.get(Usage::Joints));
    joints.flat_map(|it| it.iter().step_by(4)).map(|&it| it as usize).collect()
}

fn transform_mesh(mesh: &mut Mesh, change: Mat4) {
    mesh.primitives.iter_mut().for_each(|it| transform_geometry(&mut it.geometry, change));
}

fn transform_geometry(geometry: &mut Geometry, change: Mat4) {
    let linear = Mat3::from_mat4(change);
    let size = linear.x_axis.length();
    let along = linear * size.recip();
    let across = along.inverse().transpose();
    for attribute in &mut geometry.attributes {
        let values = &mut attribute.values;
        match attribute.usage {
            Usage::Position => map_vectors(values, |it| change.transform_point3(it)),
            Usage::Normal => map_vectors(values, |it| (across * it).normalize_or_zero()),
            Usage::Tangent | Usage::Binormal => {
                map_vectors(values, |it| (along * it).normalize_or_zero())
            }
            Usage::MorphPosition(_) => map_vectors(values, |it| linear * it),
            Usage::MorphNormal(_) => map_vectors(values, |it| across * it),
            Usage::MorphTangent(_) => map_vectors(values, |it| along * it),
            _ => {}
        }
    }
    if along.determinant() < 0.0 {
        geometry.reverse_winding();
    }
}

fn map_vectors(values: &mut [f32], map: impl Fn(Vec3) -> Vec3) {
    bytemuck::cast_slice_mut(values).iter_mut().for_each(|it: &mut Vec3| *it = map(*it));
}
