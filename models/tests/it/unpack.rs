//! Models to glTF and back.

use std::path::Path;

use cna_data::Schema;
use cna_formats::xnb::Container;
use cna_formats::{BasicEffect, Header, Target, Value, Xnb};
use cna_models::{UNPACKED_KIND, export};
use cna_testkit::{corpus, files_below, repository};
use glam::Vec3;
use serde_json::json;

use crate::corpus::models_below;
use crate::drawn::{Built, assert_same_points, bounds};
use crate::workspace::Workspace;

fn game_schema() -> (Schema, Vec<u8>) {
    let path = repository().join("data/tests/game/xna.cnaschema");
    let schema = Schema::load(&[cna_pipeline::Utf8PathBuf::try_from(path.clone()).unwrap()])
        .unwrap()
        .for_target(Target::Fna);
    (schema, std::fs::read(path).unwrap())
}

fn unpacked(xnb: &Xnb) -> Workspace {
    let (schema, text) = game_schema();
    let files = export(xnb, "a b", &|_| None, &schema).unwrap();
    files
        .into_iter()
        .fold(Workspace::new().file("game.cnaschema", text), |workspace, (suffix, bytes)| {
            workspace.file(&format!("a b{suffix}"), bytes)
        })
}

fn rebuild(workspace: &Workspace) -> std::path::PathBuf {
    assert_eq!(workspace.build_as(UNPACKED_KIND, "a b.gltf", json!({})).errors().next(), None);
    workspace.output("a b.xnb")
}

fn read(path: &Path) -> Option<Xnb> {
    Container::open(&std::fs::read(path).unwrap()).ok()?.read_with(&game_schema().0).ok()
}

#[track_caller]
fn assert_comes_back(xnb: Xnb, name: &str) {
    let rebuilt = read(&rebuild(&unpacked(&xnb))).unwrap();
    let header = Header { compression: Default::default(), ..xnb.header };
    let rebuilt = Xnb { header, readers: xnb.readers.clone(), ..rebuilt };
    let [before, after] =
        [Xnb { header, ..xnb }, rebuilt].map(|it| cna_writers::xnb::to_vec(&it).unwrap());
    assert!(before == after, "{name} changed");
}

#[test]
fn every_windows_model_of_the_corpus_comes_back_exactly() {
    let files = [corpus("xnb"), corpus("pairs")].map(|it| files_below(&it)).concat();
    let mut count = 0;
    for path in files.iter().filter(|it| it.extension().is_some_and(|it| it == "xnb")) {
        if let Some(xnb) = read(path).filter(|it| matches!(it.root, Value::Model(_))) {
            assert_comes_back(xnb, &path.to_string_lossy());
            count += 1;
        }
    }
    // One more stores its vertices with its game's own reader, and so stays compiled.
    assert_eq!(count, 18);
}

#[test]
fn our_own_models_come_back_with_their_tags() {
    for workspace in [Workspace::copy_of(&corpus("gltf/khronos")), crate::classic::samples()] {
        for source in
            models_below(&workspace.path("")).iter().filter(|it| !it.contains("NormalTangent"))
        {
            assert_comes_back(workspace.model(source, json!({})).xnb, source);
        }
    }
}

fn tank() -> Built {
    Built::read(&corpus("xnb/xna/reach-graphics-demo/tank.xnb"))
}

fn edit(workspace: &Workspace, change: impl FnOnce(&mut serde_json::Value, &mut Vec<u8>)) {
    let paths = ["a b.gltf", "a b.bin"].map(|it| workspace.path(it));
    let [text, mut binary] = paths.clone().map(|it| std::fs::read(it).unwrap());
    let mut json = serde_json::from_slice(&text).unwrap();
    change(&mut json, &mut binary);
    std::fs::write(&paths[0], json.to_string()).unwrap();
    std::fs::write(&paths[1], binary).unwrap();
}

#[test]
fn the_gltf_shows_the_same_triangles_to_other_readers() {
    let (tank, workspace) = (tank(), unpacked(&tank().xnb));
    let expected = tank.triangles().into_flattened();
    assert_same_points(
        workspace.model("a b.gltf", json!({})).triangles().as_flattened(),
        &expected,
        "as a new model",
    );
    // Assimp 5.2 does not decode the escapes in a URI.
    std::fs::copy(workspace.path("a b.bin"), workspace.path("a%20b.bin")).unwrap();
    let assimps =
        crate::corpus::assimps_triangles(&workspace.path("a b.gltf"), &workspace.output("a.stl"));
    assert_same_points(&assimps.unwrap(), &expected, "by Assimp");
    gltf::Gltf::open(workspace.path("a b.gltf")).unwrap();
}

#[test]
fn edits_to_the_gltf_reach_the_model() {
    let (tank, workspace) = (tank(), unpacked(&tank().xnb));
    edit(&workspace, |json, binary| {
        binary[4..8].copy_from_slice(&90_000_f32.to_le_bytes());
        json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0, 0, 0.5]);
        json["nodes"][1]["name"] = "renamed".into();
        let indices = json["meshes"][1]["primitives"][0]["indices"].as_u64().unwrap() as usize;
        json["accessors"][indices]["count"] = 30.into();
    });
    let built = Built::read(&rebuild(&workspace));
    assert!(bounds(built.triangles().as_flattened())[1].max_element() > 89_000.0);
    assert!(built.model.meshes[0].bounds.radius > 44_000.0, "the sphere follows the vertex");
    assert_eq!(built.model.meshes[2], tank.model.meshes[2]);
    assert_eq!(built.model.bones[1].name.as_deref(), Some("renamed"));
    assert_eq!(built.indices(built.parts()[1]), tank.indices(tank.parts()[1])[..30]);
    let effect = built.effect::<BasicEffect>(0);
    assert_eq!((bytemuck::cast(effect.diffuse_color), effect.alpha), (Vec3::X, 0.5));

    edit(&workspace, |json, _| json["extras"] = json!({}));
    assert_eq!(
        workspace.build_as(UNPACKED_KIND, "a b.gltf", json!({})).codes(),
        ["model-reshaped"]
    );
}
