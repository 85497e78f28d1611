//! What is refused, and what the message names.

use serde_json::json;

use crate::classic::{sample_text, samples};
use crate::sketch::Sketch;
use crate::workspace::{Workspace, tga};

fn with_image(uri: &str) -> Sketch {
    Sketch::textured(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }), uri)
}

#[test]
fn invalid_gltf_is_refused_by_place() {
    let triangle = Sketch::triangle;
    let moving = |times: &[f32]| triangle().clip(0, "scale", "LINEAR", times, &[1.0; 9]);
    assert_eq!(moving(&[0.0, 1.0, 1.0]).build().tag().clips[0].channels[0].times, [0.0, 1.0, 1.0]);
    let skinned = triangle()
        .influences(0, &[3; 12], &[0.25; 12])
        .set("/nodes/0/skin", 0)
        .set("/skins", json!([{ "joints": [0] }]));
    let sparse = json!({ "count": 1, "indices": { "bufferView": 1, "componentType": 5125 }, "values": { "bufferView": 0 } });
    let meshopt = |stride| json!({ "EXT_meshopt_compression": { "buffer": 0, "byteLength": 36, "count": 3, "byteStride": stride, "mode": "ATTRIBUTES" } });
    for (sketch, expected) in [
        (
            moving(&[0.0, 2.0, 1.0]),
            "animations[0].samplers[0] has times that go backwards, from 2 to 1 at key 2",
        ),
        (moving(&[0.0, 1.0]), "animations[0].samplers[0] has 3 outputs"),
        (triangle().set("/accessors/0/byteOffset", 2), "accessors[0] is not aligned"),
        (triangle().set("/bufferViews/0/byteStride", 14), "bufferViews[0] has the byteStride 14"),
        (triangle().set("/bufferViews/0/byteStride", 8), "bufferViews[0] has the byteStride 8"),
        (
            triangle().set("/accessors/0/count", u64::MAX),
            "accessors[0] has 18446744073709551615 elements",
        ),
        (
            triangle().set("/accessors/0/byteOffset", u64::MAX - 3),
            "past the 36 bytes of bufferViews[0]",
        ),
        (
            triangle().set("/bufferViews/0/byteOffset", u64::MAX - 3),
            "bufferViews[0] has 36 bytes at offset",
        ),
        (triangle().set("/buffers", json!([{ "byteLength": 99 }])), "buffers[0] has 36 bytes"),
        (
            triangle()
                .set("/accessors/0/bufferView", json!(null))
                .set("/accessors/0/count", 1_u64 << 40),
            "accessors[0] passes the limit",
        ),
        (triangle().indices(&[0, 1, 3]), "meshes[0].primitives[0].indices have 3 at position 2"),
        (
            triangle().indices(&[7]).set("/accessors/0/sparse", sparse),
            "accessors[0].sparse has the index 7",
        ),
        (triangle().attribute("NORMAL", "VEC3", &[1.0; 6]), "attributes.NORMAL has 2 elements"),
        (triangle().attribute("NORMAL", "VEC2", &[1.0; 6]), "attributes.NORMAL needs 3 components"),
        (
            Sketch::of(&[0.0, 0.0, 0.0, f32::NAN, 0.0, 0.0]),
            "accessors[0] has NaN or infinity in element 1",
        ),
        (triangle().set("/nodes/0/mesh", 4), "nodes[0] refers to meshes[4]"),
        (triangle().set("/meshes/0/primitives/0/material", 0), "refers to materials[0]"),
        (
            triangle().set("/nodes", json!([{ "children": [1] }, { "children": [0] }])),
            "is its own ancestor",
        ),
        (
            triangle().set("/nodes", json!([{ "children": [2] }, { "children": [2] }, {}])),
            "nodes[2] is a child of both",
        ),
        (skinned, "nodes[0] has a mesh that uses joint 3"),
        (
            triangle().set("/bufferViews/0/extensions", meshopt(12)),
            "bufferViews[0] has damaged data",
        ),
        (triangle().set("/bufferViews/0/extensions", meshopt(260)), "does not suit its byteStride"),
        (
            triangle().set(
                "/meshes/0/primitives/0/extensions",
                json!({ "KHR_draco_mesh_compression": { "bufferView": 0 } }),
            ),
            "damaged KHR_draco",
        ),
        (
            triangle().set("/extensionsRequired", json!(["KHR_materials_transmission"])),
            "KHR_materials_transmission, which is only approximated",
        ),
        (
            triangle().set("/extensionsRequired", json!(["KHR_texture_basisu"])),
            "KHR_texture_basisu, which is not supported",
        ),
        (triangle().set("/asset/version", "1.0"), "glTF 1.0"),
        (with_image("gone.png"), "images[0].uri is `gone.png`, and there is no such file"),
    ] {
        let error = sketch.workspace().error("m.glb");
        assert!(error.message().contains(expected), "{error}\nlacks: {expected}");
    }
}

#[test]
fn a_glb_cut_anywhere_is_refused() {
    let (glb, workspace) = (Sketch::triangle().glb(), Workspace::new());
    for len in 0..glb.len() {
        cna_testkit::write_file(workspace.path(&format!("{len}.glb")), &glb[..len]);
    }
    assert_eq!(workspace.build(json!({})).codes(), vec!["model-damaged"; glb.len()]);
}

#[test]
fn absolute_and_network_uris_are_not_followed() {
    let workspace = Workspace::new().file("a.tga", tga(4, 4, [9; 4]));
    let path = workspace.path("a.tga").to_str().unwrap().to_owned();
    for uri in [
        &path,
        &format!("file://{path}"),
        &path.replace('/', "%2F"),
        "https://models.invalid/a.tga",
        "C:\\a.tga",
    ] {
        cna_testkit::write_file(workspace.path("m.glb"), with_image(uri).glb());
        assert_eq!(workspace.error("m.glb").code(), "model-absolute-path", "{uri}");
    }
}

#[test]
fn a_file_outside_the_project_needs_its_folder_allowed() {
    let workspace = with_image("../Art/a.tga").workspace().file("../Art/a.tga", tga(4, 4, [9; 4]));
    let error = workspace.error("m.glb");
    assert!(
        error.code() == "model-outside-project" && error.help().unwrap().contains("[\"../Art\"]"),
        "{error}"
    );
    assert!(!workspace.output("a_opaque.xnb").exists());
    workspace.model("m.glb", json!({ "allow-folders": ["../Art"] }));
    assert_eq!(workspace.texture("a_opaque").width, 4);

    let buffer =
        Sketch::triangle().set("/buffers", json!([{ "uri": "../Art/a.tga", "byteLength": 36 }]));
    let workspace = workspace.file("b.glb", buffer.glb()).file("c.obj", "mtllib ../Art/a.tga\n");
    assert_eq!(
        [workspace.error("b.glb").code(), workspace.error("c.obj").code()],
        ["model-outside-project"; 2]
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../Art/a.tga", workspace.path("link.tga")).unwrap();
        assert_eq!(
            workspace.file("m.glb", with_image("link.tga").glb()).error("m.glb").code(),
            "model-outside-project"
        );
    }
}

#[test]
fn faults_in_text_are_given_their_lines() {
    for (source, edited, from, to, line) in [
        ("flag.x", "flag.x", "4; 0, 1, 2, 3;;", "4; 0, 1, 2, 4;;", 16),
        ("flag.x", "flag.x", "2.0; 1.0; 0.0;,", "2,0; 1,0; 0,0;,", 16),
        ("flag.x", "flag.x", "2.0; 1.0; 0.0;,", "2.0; l.0; 0.0;,", 20),
        ("flag.x", "flag.x", "{ Cloth }", "{ Silk }", 28),
        ("flag.x", "flag.x", "20; 4;", "-1; 4;", 44),
        ("step.obj", "step.obj", "5/1 6/1", "5/1 9/1", 12),
        ("step.obj", "step.obj", "v 2.0 1.0 0.0", "v 2,0 1,0 0,0", 6),
        ("step.obj", "step.mtl", "Kd 0.5 0.25 0.125", "Kd 0,5 0,25 0,125", 2),
    ] {
        let error = samples().file(edited, sample_text(edited).replace(from, to)).error(source);
        assert_eq!(
            (error.file(), error.location().map(|it| it.line)),
            (Some(edited), Some(line)),
            "{error}"
        );
    }
    let error = Workspace::new()
        .file("m.gltf", "{\n\"asset\": {\"version\": \"2.0\"},\n\"nodes\": 5\n}")
        .error("m.gltf");
    assert_eq!(error.location().unwrap().line, 3);
    let deep = format!("xof 0303txt 0032{}", "Frame {".repeat(100_000));
    assert!(
        Workspace::new().file("m.x", deep).error("m.x").message().contains("nested more than 256")
    );
    let cut = &sample_text("sail.fbx")[..700];
    assert_eq!(Workspace::new().file("m.fbx", cut).error("m.fbx").code(), "model-damaged");
}
