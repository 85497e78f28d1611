//! Posed vertices, against values worked out from the glTF specification.

use cna_formats::SkinnedEffect;
use cna_formats::tags::Interpolation;
use cna_testkit::corpus;
use glam::{Mat4, Quat, Vec3, vec3};
use gltf::animation::util::ReadOutputs;
use gltf::animation::{Interpolation as Given, Property};
use serde_json::json;

use crate::corpus::models_below;
use crate::drawn::{assert_same_points, part_tag, sample};
use crate::sketch::{FLOAT, Sketch};
use crate::workspace::Workspace;

/// The `gltf` crate cannot parse this file, which has a channel without a node.
const LACKS_A_NODE: &str = "Animation_NodeMisc_08.gltf";

/// Poses a file with the `gltf` crate's own readers, which the importer does not use.
pub fn pose_source(path: &std::path::Path, clip: usize, time: f32) -> Vec<Vec3> {
    use base64::Engine;
    let file = gltf::Gltf::from_slice_without_validation(&std::fs::read(path).unwrap()).unwrap();
    let buffers: Vec<_> = file
        .buffers()
        .map(|buffer| match buffer.source() {
            gltf::buffer::Source::Bin => file.blob.clone().unwrap(),
            gltf::buffer::Source::Uri(uri) => match uri.split_once("base64,") {
                Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).unwrap(),
                None => std::fs::read(path.with_file_name(uri)).unwrap(),
            },
        })
        .collect();
    let data = |buffer: gltf::Buffer| Some(&buffers[buffer.index()][..]);
    let animation = file.animations().nth(clip).unwrap();
    let sampled = |node: &gltf::Node, property| {
        let channel = animation.channels().find(|it| {
            it.target().node().index() == node.index() && it.target().property() == property
        })?;
        let reader = channel.reader(data);
        let values: Vec<f32> = match reader.read_outputs()? {
            ReadOutputs::Translations(it) | ReadOutputs::Scales(it) => it.flatten().collect(),
            ReadOutputs::Rotations(it) => it.into_f32().flatten().collect(),
            ReadOutputs::MorphTargetWeights(it) => it.into_f32().collect(),
        };
        let interpolation = match channel.sampler().interpolation() {
            Given::Linear => Interpolation::Linear,
            Given::Step => Interpolation::Step,
            Given::CubicSpline => Interpolation::Cubic,
        };
        Some(sample(
            &reader.read_inputs()?.collect::<Vec<_>>(),
            &values,
            interpolation,
            property == Property::Rotation,
            time,
        ))
    };
    let (mut world, mut shown) = (vec![Mat4::IDENTITY; file.nodes().len()], Vec::new());
    let scene = file.default_scene().or(file.scenes().next()).unwrap();
    let mut waiting: Vec<_> = scene.nodes().map(|it| (it, Mat4::IDENTITY)).collect();
    while let Some((node, parent)) = waiting.pop() {
        let local = match node.transform() {
            gltf::scene::Transform::Matrix { matrix } => Mat4::from_cols_array_2d(&matrix),
            gltf::scene::Transform::Decomposed { translation, rotation, scale } => {
                Mat4::from_scale_rotation_translation(
                    Vec3::from_slice(&sampled(&node, Property::Scale).unwrap_or(scale.into())),
                    Quat::from_slice(
                        &sampled(&node, Property::Rotation)
                            .unwrap_or(Quat::from_array(rotation).normalize().to_array().into()),
                    ),
                    Vec3::from_slice(
                        &sampled(&node, Property::Translation).unwrap_or(translation.into()),
                    ),
                )
            }
        };
        world[node.index()] = parent * local;
        waiting.extend(node.children().map(|it| (it, parent * local)));
        shown.push(node);
    }
    let mut corners = Vec::new();
    for (node, mesh) in shown.iter().filter_map(|it| Some((it, it.mesh()?))) {
        let weights = sampled(node, Property::MorphTargetWeights)
            .or(mesh.weights().map(Into::into))
            .unwrap_or_default();
        for primitive in mesh.primitives() {
            let reader = primitive.reader(data);
            let mut points: Vec<_> = reader.read_positions().unwrap().map(Vec3::from).collect();
            for ((offsets, ..), weight) in reader.read_morph_targets().zip(&weights) {
                points
                    .iter_mut()
                    .zip(offsets.into_iter().flatten())
                    .for_each(|(point, it)| *point += Vec3::from(it) * *weight);
            }
            if let Some(skin) = node.skin() {
                let inverses = skin
                    .reader(data)
                    .read_inverse_bind_matrices()
                    .into_iter()
                    .flatten()
                    .map(|it| Mat4::from_cols_array_2d(&it));
                let inverses = inverses.chain(std::iter::repeat(Mat4::IDENTITY));
                let matrices: Vec<_> = skin
                    .joints()
                    .zip(inverses)
                    .map(|(joint, inverse)| world[joint.index()] * inverse)
                    .collect();
                let influences = reader
                    .read_joints(0)
                    .unwrap()
                    .into_u16()
                    .zip(reader.read_weights(0).unwrap().into_f32());
                for (point, (joints, weights)) in points.iter_mut().zip(influences) {
                    let moved = (0..4).map(|at| {
                        matrices[usize::from(joints[at])].transform_point3(*point) * weights[at]
                    });
                    *point = moved.sum::<Vec3>() / weights.iter().sum::<f32>();
                }
            } else {
                points.iter_mut().for_each(|it| *it = world[node.index()].transform_point3(*it));
            }
            match reader.read_indices() {
                Some(indices) => corners.extend(indices.into_u32().map(|it| points[it as usize])),
                None => corners.extend(points),
            }
        }
    }
    corners
}

/// The sources that have clips, and that [`pose_source`] can read.
pub fn animated_models(workspace: &Workspace) -> Vec<String> {
    let has_clips = |bytes: Vec<u8>| bytes.windows(12).any(|it| it == b"\"animations\"");
    let mut sources = models_below(&workspace.path(""));
    sources.retain(|it| {
        !it.ends_with(LACKS_A_NODE) && has_clips(std::fs::read(workspace.path(it)).unwrap())
    });
    sources
}

#[test]
fn every_clip_of_the_corpus_poses_as_its_source_does() {
    let (workspace, mut clips) = (Workspace::copy_of(&corpus("gltf")), 0);
    for source in animated_models(&workspace) {
        let built = workspace.model(&source, json!({}));
        for (number, clip) in built.tag().clips.iter().enumerate() {
            for time in [0.0, 0.37 * clip.duration, 0.81 * clip.duration] {
                let expected = pose_source(&workspace.path(&source), number, time);
                assert_same_points(
                    &built.posed(number, time),
                    &expected,
                    &format!("{source} at {time}"),
                );
            }
            clips += 1;
        }
    }
    assert_eq!(clips, 57);
}

#[test]
fn keys_interpolate_by_the_specifications_formulas() {
    let moved = |interpolation, values: &[f32]| {
        let built =
            Sketch::triangle().clip(0, "translation", interpolation, &[1.0, 3.0], values).build();
        built.posed(0, 1.5).into_iter().map(|it| it.z).next().unwrap()
    };
    assert_eq!(moved("STEP", &[0.0, 0.0, 4.0, 0.0, 0.0, 8.0]), 4.0);
    assert_eq!(moved("LINEAR", &[0.0, 0.0, 4.0, 0.0, 0.0, 8.0]), 5.0);
    // At t = 1/4: 27/32 * 4 + 2 * 9/64 * 16 + 5/32 * 8 - 2 * 3/64 * 32.
    let keys = [99.0, 4.0, 16.0, 32.0, 8.0, 99.0].map(|z| [0.0, 0.0, z]);
    assert_eq!(moved("CUBICSPLINE", keys.as_flattened()), 6.125);
}

/// A triangle whose top follows a hand, on a skeleton whose root is moved, turned and scaled.
fn arm() -> Sketch {
    let half = 0.5_f32.sqrt();
    let mut sketch = Sketch::triangle()
        .influences(0, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0], [[1.0, 0.0, 0.0, 0.0]; 3].as_flattened())
        .set("/scenes/0/nodes", json!([0, 1]))
        .set("/nodes", json!([
            { "name": "Skin", "mesh": 0, "skin": 0, "translation": [100, 100, 100] },
            { "name": "Armature", "children": [2], "translation": [10, 0, 0], "rotation": [0, half, 0, half], "scale": [2, 2, 2] },
            { "name": "Shoulder", "children": [3] },
            { "name": "Hand", "translation": [0, 1, 0] },
        ]))
        .clip(3, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    let inverses =
        [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|it| it.to_cols_array());
    let inverses = sketch.accessor(FLOAT, "MAT4", inverses.as_flattened());
    sketch.set("/skins", json!([{ "joints": [2, 3], "inverseBindMatrices": inverses }]))
}

const ARM_AT_REST: [Vec3; 3] = [vec3(10.0, 0.0, 0.0), vec3(10.0, 0.0, -2.0), vec3(10.0, 2.0, 0.0)];
const ARM_HALF_WAY: [Vec3; 3] = [ARM_AT_REST[0], ARM_AT_REST[1], vec3(10.0, 2.0, -1.0)];

#[test]
fn a_transformed_root_and_bones_without_keys_pose_rightly_and_no_bone_is_invented() {
    let built = arm().build();
    let names: Vec<_> = built.model.bones.iter().map(|it| it.name.as_deref().unwrap()).collect();
    assert_eq!(names, ["RootNode", "Skin", "Armature", "Shoulder", "Hand"]);
    assert_eq!(built.tag().clips[0].channels.len(), 1);
    assert_same_points(&built.posed(0, 0.5), &ARM_HALF_WAY, "posed");
    assert_same_points(
        built.triangles().as_flattened(),
        &ARM_AT_REST,
        "as a game without animation draws it",
    );
    assert_eq!(built.effect::<SkinnedEffect>(0).weights_per_vertex, 1);
}

#[test]
fn scale_and_rotation_move_every_pose_alike() {
    for (x, y, z) in [(-90.0_f32, 0.0_f32, 180.0_f32), (30.0, 45.0, 10.0)] {
        let settings = json!({ "scale": 3, "rotation-x": x, "rotation-y": y, "rotation-z": z });
        let turn =
            Quat::from_euler(glam::EulerRot::YXZ, y.to_radians(), x.to_radians(), z.to_radians());
        let stretched = Sketch::triangle().clip(0, "scale", "STEP", &[0.0], &[2.0, 5.0, 7.0]);
        for (sketch, expected) in
            [(arm(), ARM_HALF_WAY), (stretched, [Vec3::ZERO, 2.0 * Vec3::X, 5.0 * Vec3::Y])]
        {
            let built = sketch.workspace().model("m.glb", settings.clone());
            assert_same_points(&built.posed(0, 0.5), &expected.map(|it| turn * it * 3.0), "posed");
        }
    }
}

#[test]
fn a_skin_of_200_bones_is_split_and_still_poses() {
    const BONES: usize = 200;
    let corners = |bone: usize| {
        [vec3(bone as f32, 0.0, 0.0), vec3(bone as f32, 1.0, 0.0), vec3(bone as f32, 0.0, 1.0)]
    };
    let positions: Vec<_> = (0..BONES).flat_map(corners).collect();
    let joints: Vec<_> = (0..3 * BONES)
        .flat_map(|it| [it / 3, (it / 3 + 1) % BONES, 0, 0].map(|it| it as u16))
        .collect();
    let mut nodes = vec![json!({ "mesh": 0, "skin": 0 })];
    nodes.extend((0..BONES).map(|bone| json!({ "translation": [0, 4 * bone, 0] })));
    let built = Sketch::of(bytemuck::cast_slice(&positions))
        .influences(0, &joints, [[0.75, 0.25, 0.0, 0.0]; 3 * BONES].as_flattened())
        .set("/nodes", nodes)
        .set("/scenes/0/nodes", Vec::from_iter(0..=BONES))
        .set("/skins", json!([{ "joints": Vec::from_iter(1..=BONES) }]))
        .clip(0, "scale", "STEP", &[0.0], &[1.0; 3])
        .build();
    let parts = built.parts();
    assert_eq!(parts.len(), 3);
    assert!(parts.iter().all(|it| part_tag(it).palette.len() <= 72));
    assert!(parts[0].effect != parts[1].effect, "each palette needs an effect of its own");
    let lifted =
        |bone: usize| corners(bone).map(|it| it + Vec3::Y * (3 * bone + (bone + 1) % BONES) as f32);
    assert_same_points(&built.posed(0, 0.0), &Vec::from_iter((0..BONES).flat_map(lifted)), "posed");
}

#[test]
fn a_fifth_weight_is_counted_and_the_strongest_four_share_it() {
    let built = Sketch::triangle()
        .influences(0, [[0, 1, 2, 3]; 3].as_flattened(), [[0.1, 0.2, 0.2, 0.2]; 3].as_flattened())
        .influences(1, [[4, 0, 0, 0]; 3].as_flattened(), [[0.3, 0.0, 0.0, 0.0]; 3].as_flattened())
        .set(
            "/nodes",
            json!([{ "mesh": 0, "skin": 0, "children": [1, 2, 3, 4, 5] }, {}, {}, {}, {}, {}]),
        )
        .set("/skins", json!([{ "joints": [1, 2, 3, 4, 5] }]))
        .clip(5, "translation", "STEP", &[0.0], &[0.0, 0.0, 9.0])
        .build();
    assert_eq!(built.report(), [("model-joint-weights".into(), 3)]);
    assert!(built.posed(0, 0.0).iter().all(|it| (it.z - 3.0).abs() < 1e-5));
}
