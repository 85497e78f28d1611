//! FBX, through `ufbx`, which also parses OBJ for us.

mod animation;
mod material;
mod mesh;

use std::borrow::Cow;

use cna_formats::Matrix;
use cna_pipeline::{Diagnostic, Result, Source, Utf8Path};
use foldhash::HashMap;
use glam::{Mat4, Quat, Vec3, Vec4};
use ufbx::{GeometryTransformHandling, LightType, LoadOpts, ProjectionMode, WarningType};

use self::material::Materials;
use super::files::Files;
use super::{Allowance, FbxLike, damaged, lenient_text};
use crate::scene::{Loss, Node, Scene, Transform, to_xna, vector3};
use crate::tags::{Camera, Light, LightKind};

/// XNA measures FBX scenes in centimetres, whatever their own unit.
const METRES_A_UNIT: f64 = 0.01;
/// What `ufbx` may allocate, for its work and again for its result.
const MAX_BYTES: usize = u32::MAX as usize;

pub(super) fn import(source: &Source, like: FbxLike, files: &mut Files) -> Result<Scene> {
    let load = |geometry_transform_handling| {
        let options = LoadOpts {
            target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
            target_unit_meters: if like == FbxLike::Xna { METRES_A_UNIT } else { 0.0 },
            space_conversion: ufbx::SpaceConversion::AdjustTransforms,
            geometry_transform_handling,
            inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
            use_blender_pbr_material: true,
            ..options()
        };
        load(source, options)
    };
    let mut loaded = load(GeometryTransformHandling::Preserve)?;
    if !pivots_fit_bones(&loaded) {
        drop(loaded);
        loaded = load(GeometryTransformHandling::ModifyGeometry)?;
    }
    if loaded.root_node.children.is_empty() {
        return Err(damaged("it has no objects"));
    }
    let folder = files.context.source_folder();
    let mut scene = convert(&loaded, &folder, files)?;
    if like == FbxLike::Xna {
        let cameras = scene.cameras.iter().map(|it| it.bone);
        for bone in cameras.chain(scene.lights.iter().map(|it| it.bone)) {
            let node = &mut scene.nodes[bone];
            node.comes_last = node.children.is_empty() && node.mesh.is_none();
        }
    }
    Ok(scene)
}

/// XNA and MGCB put the offset of a mesh from its pivot in the mesh's bone. There it would also
/// move the bone's children, and a clip would replace it.
fn pivots_fit_bones(loaded: &ufbx::Scene) -> bool {
    let is_still = loaded.skin_deformers.is_empty()
        && loaded.anim_curves.iter().all(|curve| curve.min_value == curve.max_value);
    loaded.nodes.iter().all(|it| !it.has_geometry_transform || (is_still && it.children.is_empty()))
}

pub(super) fn embedded_image(source: &Source, index: usize) -> Result<Vec<u8>> {
    let options = LoadOpts { ignore_geometry: true, ignore_animation: true, ..options() };
    let loaded = load(source, options)?;
    let image = loaded.texture_files.get(index);
    Ok(image.ok_or_else(|| damaged(format!("it has no image {index}")))?.content.to_vec())
}

fn load(source: &Source, options: LoadOpts) -> Result<ufbx::SceneRoot> {
    let is_text = !source.bytes.starts_with(b"Kaydara FBX Binary");
    let text = is_text.then(|| lenient_text(&source.path, &source.bytes)).transpose()?;
    let text = text.as_ref().map(|it| without_stray_numbers(it));
    let bytes = text.as_ref().map_or(&source.bytes[..], |it| it.as_bytes());
    ufbx::load_memory(bytes, LoadOpts { file_format: ufbx::FileFormat::Fbx, ..options })
        .map_err(|error| explain(&error))
}

/// Blender 2.61 and 2.62 write numbers after a closing brace, which XNA passes over.
fn without_stray_numbers(text: &str) -> Cow<'_, str> {
    const MARK: &str = "\t},";
    if !text.contains(MARK) {
        return text.into();
    }
    let is_stray = |it: char| it.is_ascii_digit() || ",.-e \t\r\n".contains(it);
    let mut parts = text.split(MARK);
    let first = parts.next();
    first
        .into_iter()
        .chain(parts.flat_map(|it| ["\t}\n", it.trim_start_matches(is_stray)]))
        .collect()
}

pub(super) fn options<'a>() -> LoadOpts<'a> {
    let bounded = || ufbx::AllocatorOpts { memory_limit: MAX_BYTES, ..Default::default() };
    LoadOpts {
        temp_allocator: bounded(),
        result_allocator: bounded(),
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        generate_missing_normals: true,
        normalize_normals: true,
        clean_skin_weights: true,
        ..LoadOpts::default()
    }
}

pub(super) fn explain(error: &ufbx::Error) -> Diagnostic {
    match error.info() {
        "" => damaged(&error.description),
        info => damaged(format!("{} ({info})", error.description)),
    }
}

/// Makes a scene of what `ufbx` loaded. The paths of textures start at `folder`.
pub(super) fn convert(loaded: &ufbx::Scene, folder: &Utf8Path, files: &mut Files) -> Result<Scene> {
    let mut scene = Scene::default();
    let placed = add_nodes(loaded, &mut scene);
    let mut materials = Materials::new(folder, files);
    let (mut meshes, allowance) = (HashMap::default(), Allowance::default());
    for node in &loaded.nodes {
        let Some(index) = placed[node.element.typed_id as usize] else {
            continue;
        };
        scene.cameras.extend(node.camera.as_ref().map(|it| camera(it, node, index)));
        if let Some(light) = &node.light {
            add_light(light, node, index, &mut scene);
        }
        let Some(mesh) = &node.mesh else { continue };
        let used = node.materials.iter().map(|it| materials.add(it, mesh, &mut scene));
        let used = used.collect::<Result<Vec<_>>>()?;
        // A skin's vertices without weights follow their own node, so such meshes are not shared.
        let key = (mesh.element.typed_id, used, (!mesh.skin_deformers.is_empty()).then_some(index));
        if !meshes.contains_key(&key) {
            mesh::add(mesh, &key.1, index, &placed, &allowance, &mut scene)?;
        }
        scene.nodes[index].mesh = Some(*meshes.entry(key).or_insert(scene.meshes.len() - 1));
    }
    for stack in &loaded.anim_stacks {
        animation::add(loaded, stack, &placed, &mut scene)?;
    }
    for (count, subject) in [
        (loaded.nurbs_surfaces.len() + loaded.nurbs_curves.len(), "a NURBS surface or curve"),
        (loaded.line_curves.len(), "a line curve"),
        (loaded.cache_deformers.len(), "a geometry cache"),
        (loaded.constraints.len(), "a constraint"),
    ] {
        scene.losses.count(Loss::Ignored, subject, count);
    }
    for warning in &loaded.metadata.warnings {
        use WarningType::*;
        // Blender leaves out the smoothing of edges, and its normals say the same.
        if matches!(warning.type_, TruncatedArray | MissingGeometryData | MissingPolygonMapping)
            && !warning.description.ends_with("Smoothing")
        {
            let subject = format!("mesh data that the file lacks ({})", warning.description);
            scene.losses.count(Loss::Approximated, &subject, warning.count);
        }
    }
    Ok(scene)
}

/// Adds the nodes, and gives the scene's number for each of `ufbx`'s.
fn add_nodes(loaded: &ufbx::Scene, scene: &mut Scene) -> Vec<Option<usize>> {
    let mut placed = vec![None; loaded.nodes.len()];
    let top = loaded.root_node.children.iter().filter(|it| !is_viewport(it));
    let mut waiting: Vec<_> = top.rev().map(|it| (it, None)).collect();
    while let Some((node, parent)) = waiting.pop() {
        let [mut transform, pivot] = [node.local_transform, node.geometry_transform].map(|it| {
            Transform::from_parts(vec3(it.translation), quat(it.rotation), vec3(it.scale))
        });
        if node.has_geometry_transform && node.mesh.is_some() {
            transform = Transform::from_matrix(transform.matrix * pivot.matrix);
        }
        let name = Some(node.element.name.to_string());
        let index = scene.add_node(parent, Node { name, transform, ..Node::default() });
        placed[node.element.typed_id as usize] = Some(index);
        waiting.extend(node.children.iter().rev().map(|it| (it, Some(index))));
    }
    placed
}

/// Whether a node is one of the editor's own cameras, which FBX 6 files carry outside their scene.
fn is_viewport(node: &ufbx::Node) -> bool {
    let is_producer = node.camera.is_some() && node.element.name.starts_with("Producer ");
    node.children.is_empty() && (is_producer || node.element.name == "Camera Switcher")
}

fn camera(camera: &ufbx::Camera, node: &ufbx::Node, bone: usize) -> Camera {
    let is_perspective = camera.projection_mode == ProjectionMode::Perspective;
    // FBX's cameras look along their X.
    let transform: Matrix = to_xna(Mat4::from_cols(Vec4::Z, Vec4::Y, Vec4::NEG_X, Vec4::W));
    Camera {
        name: node.element.name.to_string(),
        bone,
        transform,
        field_of_view: if is_perspective {
            camera.field_of_view_deg.y.to_radians() as f32
        } else {
            0.0
        },
        aspect_ratio: camera.aspect_ratio as f32,
        height: if is_perspective { 0.0 } else { camera.orthographic_size.y as f32 },
        near: camera.near_plane as f32,
        far: camera.far_plane as f32,
    }
}

fn add_light(light: &ufbx::Light, node: &ufbx::Node, bone: usize, scene: &mut Scene) {
    let kind = match light.type_ {
        LightType::Directional => LightKind::Directional,
        LightType::Spot => LightKind::Spot,
        LightType::Point => LightKind::Point,
        LightType::Area | LightType::Volume => {
            scene.losses.add(Loss::Approximated, "an area light, as a point");
            LightKind::Point
        }
    };
    let half = |degrees: f64| {
        if kind == LightKind::Spot { (degrees / 2.0).to_radians() as f32 } else { 0.0 }
    };
    scene.lights.push(Light {
        name: node.element.name.to_string(),
        bone,
        kind,
        direction: vector3(vec3(light.local_direction)),
        color: vector3(vec3(light.color)),
        intensity: light.intensity as f32,
        range: 0.0,
        inner_cone_angle: half(light.inner_angle),
        outer_cone_angle: half(light.outer_angle),
    });
}

fn vec3(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

fn quat(rotation: ufbx::Quat) -> Quat {
    Quat::from_array([rotation.x, rotation.y, rotation.z, rotation.w].map(|it| it as f32))
}
