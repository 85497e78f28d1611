//! The hierarchy, and what hangs on it: instances, skins, cameras and lights.

use std::f32::consts::FRAC_PI_4;

use cna_formats::Matrix;
use cna_pipeline::Result;
use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::json;
use serde_json::Value;

use super::document::extension;
use super::{Document, float, floats, invalid, item, list, name_of, number};
use crate::import::too_large;
use crate::scene::{Loss, MAX_NODES, Node, Scene, Transform, Usage, vector3};
use crate::tags::{Camera, Light, LightKind, Skin};

const LIGHTS: &str = "KHR_lights_punctual";

pub(super) fn read(document: &Document, scene: &mut Scene) -> Result<()> {
    let root = &document.root;
    for (index, skin) in root.skins.iter().enumerate() {
        scene.skins.push(read_skin(document, skin, &format!("skins[{index}]"))?);
    }
    // Meshes may be drawn many times, so each is scanned once.
    let joints_used: Vec<_> = scene
        .meshes
        .iter()
        .map(|mesh| {
            let joints = mesh.primitives.iter().filter_map(|it| it.geometry.get(Usage::Joints));
            joints.flatten().fold(0, |most, &it| most.max(it as usize + 1))
        })
        .collect();
    for (index, json) in root.nodes.iter().enumerate() {
        let place = &format!("nodes[{index}]");
        let (mesh, skin) = (json.mesh.map(|it| it.value()), json.skin.map(|it| it.value()));
        let used = mesh.map(|it| item(&joints_used, it, place, "meshes")).transpose()?;
        let joints = skin.map(|it| item(&scene.skins, it, place, "skins")).transpose()?;
        if let (Some(&used), Some(count)) = (used, joints.map(|it| it.bones.len()))
            && used > count
        {
            return Err(invalid(
                place,
                format!("has a mesh that uses joint {}, but its skin has {count}", used - 1),
            ));
        }
        scene.nodes.push(Node {
            comes_last: false,
            name: json.name.clone(),
            transform: transform_of(json),
            children: json.children.iter().flatten().map(|it| it.value()).collect(),
            mesh,
            skin: skin.filter(|_| used.is_some_and(|&it| it > 0)),
            weights: json.weights.clone(),
        });
    }
    let shown = choose_roots(document, scene)?;
    for (index, json) in root.nodes.iter().enumerate() {
        let place = &format!("nodes[{index}]");
        if !shown[index] {
            let had_mesh = scene.nodes[index].mesh.take().is_some();
            scene.losses.count(Loss::OtherScenes, "", had_mesh.into());
            continue;
        }
        if let Some(camera) = json.camera {
            let camera = item(&root.cameras, camera.value(), place, "cameras")?;
            scene.cameras.push(read_camera(camera, index, place)?);
        }
        if let Some(light) = number(&extension!(json, LIGHTS)["light"]) {
            let light = item(list(&extension!(root, LIGHTS)["lights"]), light, place, "lights")?;
            scene.lights.push(read_light(light, index, place)?);
        }
        let instances = &extension!(json, "EXT_mesh_gpu_instancing")["attributes"];
        add_instances(document, instances, index, place, scene)?;
    }
    Ok(())
}

pub(crate) fn transform_of(node: &json::Node) -> Transform {
    match node.matrix {
        Some(matrix) => Transform::from_matrix(Mat4::from_cols_array(&matrix)),
        None => Transform::from_parts(
            node.translation.map_or(Vec3::ZERO, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |it| unit(it.0)),
            node.scale.map_or(Vec3::ONE, Vec3::from),
        ),
    }
}

fn unit(quaternion: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(quaternion).normalize_or(Vec4::W))
}

/// Checks that the nodes form trees, sets the scene's roots, and says which nodes are shown.
fn choose_roots(document: &Document, scene: &mut Scene) -> Result<Vec<bool>> {
    let mut parents = vec![None; scene.nodes.len()];
    for (index, node) in scene.nodes.iter().enumerate() {
        for &child in &node.children {
            if let Some(other) = item(&parents, child, &format!("nodes[{index}]"), "nodes")? {
                let fault = format!("is a child of both nodes[{other}] and nodes[{index}]");
                return Err(invalid(format!("nodes[{child}]"), fault));
            }
            parents[child] = Some(index);
        }
    }
    let tops: Vec<_> = (0..parents.len()).filter(|&it| parents[it].is_none()).collect();
    let mut top_of = vec![None; parents.len()];
    let mut waiting: Vec<_> = tops.iter().map(|&it| (it, it)).collect();
    while let Some((node, top)) = waiting.pop() {
        top_of[node] = Some(top);
        waiting.extend(scene.nodes[node].children.iter().map(|&it| (it, top)));
    }
    if let Some(below) = top_of.iter().position(Option::is_none) {
        // Climbing from below a cycle ends up in it.
        let node = (0..parents.len()).fold(below, |node, _| parents[node].unwrap_or(node));
        return Err(invalid(format!("nodes[{node}]"), "is its own ancestor"));
    }
    let top_of: Vec<_> = top_of.into_iter().flatten().collect();

    let root = &document.root;
    let listed = match root.scene.map(|it| it.value()).or((!root.scenes.is_empty()).then_some(0)) {
        Some(index) => item(&root.scenes, index, "scene", "scenes")?
            .nodes
            .iter()
            .map(|it| it.value())
            .collect(),
        None => tops,
    };
    let mut is_root = vec![false; top_of.len()];
    let mut add_root = |top: usize, is_root: &mut [bool]| {
        if !std::mem::replace(&mut is_root[top], true) {
            scene.roots.push(top);
        }
    };
    for node in listed {
        add_root(*item(&top_of, node, "the scene", "nodes")?, &mut is_root);
    }
    let shown: Vec<_> = top_of.iter().map(|&top| is_root[top]).collect();
    // A skeleton may stand outside the scene of its mesh.
    for &joint in scene.skins.iter().flat_map(|it| &it.bones) {
        add_root(top_of[joint], &mut is_root);
    }
    Ok(shown)
}

fn read_skin(document: &Document, json: &json::Skin, place: &str) -> Result<Skin> {
    let bones: Vec<_> = json.joints.iter().map(|it| it.value()).collect();
    for &bone in &bones {
        item(&document.root.nodes, bone, place, "nodes")?;
    }
    let mut matrices = vec![Matrix::IDENTITY; bones.len()];
    if let Some(accessor) = json.inverse_bind_matrices {
        let place = &format!("{place}.inverseBindMatrices");
        let (values, _) = document.floats(accessor.value(), &[16], place, None)?;
        let given = bytemuck::cast_slice(&values).get(..bones.len());
        matrices.copy_from_slice(given.ok_or_else(|| invalid(place, "are fewer than the joints"))?);
    }
    Ok(Skin { name: json.name.clone().unwrap_or_default(), bones, inverse_bind_matrices: matrices })
}

fn read_camera(json: &json::Camera, bone: usize, place: &str) -> Result<Camera> {
    let name = json.name.clone().unwrap_or_default();
    let camera = Camera { name, bone, transform: Matrix::IDENTITY, ..Camera::default() };
    match (&json.perspective, &json.orthographic) {
        (Some(it), _) => Ok(Camera {
            field_of_view: it.yfov,
            aspect_ratio: it.aspect_ratio.unwrap_or(0.0),
            near: it.znear,
            far: it.zfar.unwrap_or(0.0),
            ..camera
        }),
        (_, Some(it)) if it.ymag != 0.0 => Ok(Camera {
            height: 2.0 * it.ymag,
            aspect_ratio: it.xmag / it.ymag,
            near: it.znear,
            far: it.zfar,
            ..camera
        }),
        _ => Err(invalid(place, "has a camera without a projection")),
    }
}

fn read_light(json: &Value, bone: usize, place: &str) -> Result<Light> {
    let (kind, inner_cone_angle, outer_cone_angle) = match json["type"].as_str() {
        Some("directional") => (LightKind::Directional, 0.0, 0.0),
        Some("point") => (LightKind::Point, 0.0, 0.0),
        Some("spot") => {
            let spot = &json["spot"];
            (
                LightKind::Spot,
                float(&spot["innerConeAngle"], 0.0),
                float(&spot["outerConeAngle"], FRAC_PI_4),
            )
        }
        _ => return Err(invalid(place, "has a light of an unknown type")),
    };
    Ok(Light {
        name: name_of(json),
        bone,
        kind,
        direction: vector3(Vec3::NEG_Z),
        color: vector3(floats(&json["color"], [1.0; 3]).into()),
        intensity: float(&json["intensity"], 1.0),
        range: float(&json["range"], 0.0),
        inner_cone_angle,
        outer_cone_angle,
    })
}

/// Moves a node's mesh to a child for each of its instances. They share the mesh's buffers.
fn add_instances(
    document: &Document,
    attributes: &Value,
    node: usize,
    place: &str,
    scene: &mut Scene,
) -> Result<()> {
    let Some(names) = attributes.as_object() else {
        return Ok(());
    };
    let place = &format!("{place}'s instances");
    let (mut count, mut lists) = (None, [const { Vec::new() }; 3]);
    for (name, accessor) in names {
        let accessor = number(accessor).unwrap_or(usize::MAX);
        let found = item(&document.root.accessors, accessor, place, "accessors")?.count.0;
        if *count.get_or_insert(found) != found {
            return Err(invalid(place, "have attributes of different lengths"));
        }
        if found.saturating_add(scene.nodes.len() as u64) > MAX_NODES as u64 {
            return Err(too_large(format!("{place} pass the limit")));
        }
        match ["TRANSLATION", "ROTATION", "SCALE"].iter().position(|it| it == name) {
            Some(at) => lists[at] = document.floats(accessor, &[[3, 4, 3][at]], place, None)?.0,
            None => scene.losses.add(Loss::Attribute, name),
        }
    }
    let Some(count) = count else { return Ok(()) };
    let template = Node { children: Vec::new(), ..scene.nodes[node].clone() };
    scene.nodes[node].mesh = None;
    for instance in 0..count as usize {
        let vector = |at: usize, default| {
            lists[at].as_chunks().0.get(instance).map_or(default, |&it| Vec3::from_array(it))
        };
        let rotation = lists[1].as_chunks().0.get(instance).map_or(Quat::IDENTITY, |&it| unit(it));
        let transform =
            Transform::from_parts(vector(0, Vec3::ZERO), rotation, vector(2, Vec3::ONE));
        let name = template.name.as_ref().map(|it| format!("{it}_{instance}"));
        scene.add_node(Some(node), Node { name, transform, ..template.clone() });
    }
    Ok(())
}
