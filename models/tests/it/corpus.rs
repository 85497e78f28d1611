//! Real files, against what XNA and Assimp make of them.

use std::path::Path;
use std::process::Command;

use cna_formats::{BasicEffect, Target};
use cna_testkit::{corpus, files_below};
use glam::{Vec3, Vec4};
use serde_json::json;

use crate::drawn::{Built, bounds, mat4};
use crate::workspace::Workspace;

/// The paths of the models below a folder, from there.
pub fn models_below(folder: &Path) -> Vec<String> {
    let paths = files_below(folder)
        .into_iter()
        .map(|it| it.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/"));
    paths
        .filter(|it| [".gltf", ".glb", ".fbx", ".x", ".obj"].iter().any(|end| it.ends_with(end)))
        .collect()
}

#[test]
fn pairs_have_the_names_bones_geometry_and_winding_that_xna_gave_them() {
    let mut rows = cna_testkit::xna_pairs();
    rows.retain(|row| row.0.extension().is_some_and(|it| it == "x" || it == "fbx"));
    assert_eq!(rows.len(), 8);
    for (source, built, parameters) in rows {
        let name = source.file_name().unwrap().to_str().unwrap();
        let settings =
            json!({ "rotation-x": if parameters.contains("RotationX=-90") { -90 } else { 0 } });
        let ours = Workspace::copy_of(source.parent().unwrap()).model(name, settings);
        let theirs = Built::read(&built);
        assert_eq!(ours.model.tag, theirs.model.tag, "{name}");
        let outline = |it: &Built| {
            let bones: Vec<_> =
                it.model.bones.iter().map(|it| (it.name.clone(), it.parent)).collect();
            let meshes: Vec<_> = it
                .model
                .meshes
                .iter()
                .map(|it| (it.name.clone(), it.parent_bone, it.parts.len()))
                .collect();
            (bones, meshes, it.model.root)
        };
        assert_eq!(outline(&ours), outline(&theirs), "{name}");
        for (a, b) in ours.model.bones.iter().zip(&theirs.model.bones) {
            assert!(
                mat4(&a.transform).abs_diff_eq(mat4(&b.transform), 1e-4),
                "{name}: {a:?} {b:?}"
            );
        }
        // The method depends on the order of the vertices, so the spheres are only alike.
        let (sphere, xnas) = (ours.model.meshes[0].bounds, theirs.model.meshes[0].bounds);
        let points = ours.corners(ours.parts()[0], cna_formats::VertexElementUsage::Position, 0);
        let reach = points
            .iter()
            .map(|it| it.truncate().distance(bytemuck::cast(sphere.center)))
            .fold(0.0, f32::max);
        assert!(
            reach <= sphere.radius * 1.000_01 && sphere.radius <= xnas.radius * 1.01,
            "{name}: {sphere:?} {xnas:?}"
        );
        let (a, b) = (ours.parts()[0], theirs.parts()[0]);
        assert_eq!(
            ours.vertex_buffer(a).declaration,
            theirs.vertex_buffer(b).declaration,
            "{name}"
        );
        assert!(
            a.vertex_count <= b.vertex_count && a.primitive_count == b.primitive_count,
            "{name}: {a:?} {b:?}"
        );
        let (found, expected) = (whole_triangles(&ours), whole_triangles(&theirs));
        let is_near =
            |a: &[Vec4], b: &[Vec4]| a.iter().zip(b).all(|(a, b)| a.abs_diff_eq(*b, 1e-3));
        for triangle in &expected {
            let is_same = |other: &[Vec<Vec4>; 3]| {
                (0..3).any(|turn| (0..3).all(|at| is_near(&other[(at + turn) % 3], &triangle[at])))
            };
            assert!(found.iter().any(is_same), "{name} lacks {triangle:?}");
        }
        let [a, b] = [&ours, &theirs].map(|it| it.effect::<BasicEffect>(0));
        let numbers = |it: &BasicEffect| {
            let colors = [it.diffuse_color, it.emissive_color, it.specular_color]
                .map(|it| Vec4::new(it.x, it.y, it.z, 0.0));
            [&colors[..], &[Vec4::new(it.specular_power, it.alpha, 0.0, 0.0)]].concat()
        };
        assert!(
            a.texture == b.texture && is_near(&numbers(&a), &numbers(&b)),
            "{name}: {a:?} {b:?}"
        );
    }
}

/// Every element of every corner of the first part's triangles.
fn whole_triangles(built: &Built) -> Vec<[Vec<Vec4>; 3]> {
    let part = built.parts()[0];
    let elements = built.vertex_buffer(part).declaration.elements.iter();
    let elements: Vec<_> =
        elements.map(|it| built.corners(part, it.usage, it.usage_index)).collect();
    let triangle = |first: usize| {
        [0, 1, 2].map(|corner| elements.iter().map(|it| it[first + corner]).collect())
    };
    (0..elements[0].len()).step_by(3).map(triangle).collect()
}

/// The triangles that Assimp finds, in the scene's space; none if it cannot read the file.
pub fn assimps_triangles(source: &Path, scratch: &Path) -> Option<Vec<Vec3>> {
    let mut command = Command::new("assimp");
    let run = command
        .arg("export")
        .args([source, scratch])
        .arg("-fstlb")
        .output()
        .expect("the tests need `assimp`");
    let bytes = std::fs::read(scratch).ok().filter(|_| run.status.success())?;
    Some(
        bytes[84..]
            .chunks(50)
            .flat_map(|it| bytemuck::pod_collect_to_vec::<_, Vec3>(&it[12..48]))
            .collect(),
    )
}

/// Files in metres. Assimp leaves them so, where XNA makes them centimetres.
const IN_METRES: [&str; 2] = ["spacewar-7.4-binary/Models/bfg_proj.fbx", "BoxVertexColors.fbx"];
/// An Assimp without Draco makes up this file's positions.
const NEEDS_DRACO: &str = "DenseSphere.glb";

/// Builds every model of a folder and compares it with Assimp's, where Assimp can read it. Gives
/// the names of those that are refused, and how many were compared.
fn survey(folder: &str) -> (Vec<String>, usize) {
    let workspace = Workspace::copy_of(&corpus(folder));
    let (mut refused, mut compared) = (Vec::new(), 0);
    for source in models_below(&workspace.path("")) {
        if workspace.build_as("model", &source, json!({})).errors().next().is_some() {
            refused.push(source);
            continue;
        }
        let output = workspace.output(&source).with_extension("xnb");
        let report = cna_formats::verify::verify(&std::fs::read(&output).unwrap(), Target::Fna);
        assert!(report.findings.is_empty(), "{source}: {:?}", report.findings);
        for need in report.needs {
            assert!(
                output.with_file_name(&need.candidates[0]).exists(),
                "{source} needs {:?}",
                need.candidates
            );
        }
        let built = Built::read(&output);
        let ours = built.triangles().into_flattened();
        if ours.is_empty() {
            continue;
        }
        let Some(theirs) =
            assimps_triangles(&workspace.path(&source), &workspace.output("assimp.stl"))
        else {
            continue;
        };
        assert_eq!(ours.len(), theirs.len(), "{source}");
        compared += 1;
        // Assimp puts a skinned glTF mesh at its node, which the specification says to ignore.
        if source.ends_with(NEEDS_DRACO) || (folder == "gltf" && !built.tag().skins.is_empty()) {
            continue;
        }
        let unit = if IN_METRES.iter().any(|it| source.ends_with(it)) { 100.0 } else { 1.0 };
        let ([least, most], expected) = (bounds(&ours), bounds(&theirs).map(|it| it * unit));
        let tolerance = 1e-4 * least.distance(most);
        assert!(
            least.abs_diff_eq(expected[0], tolerance) && most.abs_diff_eq(expected[1], tolerance),
            "{source}: {least} {most} {expected:?}"
        );
    }
    (refused, compared)
}

#[test]
fn gltf_files_build_and_agree_with_assimp() {
    let (refused, compared) = survey("gltf");
    // The two among the positive cases need glTF 2.1 and a made-up extension.
    let must_fail = |it: &String| {
        ["/Negative/", "Compatibility_04", "Compatibility_05"].iter().any(|part| it.contains(part))
    };
    assert!(refused.len() == 11 && refused.iter().all(must_fail), "{refused:?}");
    assert!(compared >= 120, "{compared}");
}

#[test]
fn fbx_x_and_obj_files_build_and_agree_with_assimp() {
    // Assimp does not read the three files of FBX 6.
    assert_eq!(survey("models"), (Vec::new(), 14));
}
