//! The textures that models ask for.

use base64::Engine;
use cna_formats::{BasicEffect, SurfaceFormat};
use cna_testkit::corpus;
use serde_json::{Value, json};

use crate::sketch::Sketch;
use crate::workspace::{Workspace, tga};

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

fn base_mapped(alpha_mode: &str, image: &str) -> Sketch {
    Sketch::textured(
        json!({ "alphaMode": alpha_mode, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }),
        image,
    )
}

fn obj_with(workspace: Workspace, name: &str, image: &str) -> Workspace {
    let geometry = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n";
    workspace.file(name, geometry).file("m.mtl", format!("newmtl a\nmap_Kd {image}\n"))
}

#[test]
fn a_texture_that_ten_models_use_is_built_once_and_alone_when_it_changes() {
    let mut workspace = Workspace::new().file("ground.tga", tga(8, 8, MAGENTA));
    for number in 0..10 {
        workspace = obj_with(workspace, &format!("{number}.obj"), "ground.tga");
    }
    assert_eq!(workspace.build(json!({})).built[10..], ["ground.xnb", "ground_0.xnb"]);
    let texture = workspace.texture("ground_0");
    assert_eq!((texture.format, texture.levels.len()), (SurfaceFormat::Dxt5, 4));
    assert_eq!(texture.decode_level(0).unwrap()[..4], [0; 4]);
    assert_eq!(
        workspace.file("ground.tga", tga(8, 8, [9; 4])).build(json!({})).built,
        ["ground.xnb", "ground_0.xnb"]
    );
}

#[test]
fn an_image_may_share_its_models_name() {
    assert_eq!(
        Workspace::copy_of(&corpus("models/x/Tiger")).build(json!({})).built,
        ["tiger.xnb", "tiger_0.xnb"]
    );
}

#[test]
fn each_treatment_has_its_own_name_and_gltf_is_never_keyed() {
    let texture = json!({ "index": 0 });
    let data = json!({ "normalTexture": texture, "extensions": { "KHR_materials_specular": { "specularTexture": texture } } });
    for pixel in [MAGENTA, [200, 100, 50, 51]] {
        let [red, green, blue, alpha] = pixel;
        let premultiplied =
            [red, green, blue, 255].map(|it| (u32::from(it) * u32::from(alpha) / 255) as u8);
        let mut workspace = Workspace::new()
            .file("a.tga", tga(4, 4, pixel))
            .file("data.glb", Sketch::textured(data.clone(), "a.tga").glb());
        for mode in ["OPAQUE", "MASK", "BLEND"] {
            workspace = workspace.file(&format!("{mode}.glb"), base_mapped(mode, "a.tga").glb());
        }
        assert_eq!(workspace.build(json!({ "texture-format": "color" })).diagnostics, []);
        for (name, expected) in [
            ("a_opaque_color", [red, green, blue, 255]),
            ("a_normals", [red, green, blue, 255]),
            ("a_mask_color", pixel),
            ("a_data_color", pixel),
            ("a_blend_color", premultiplied),
        ] {
            assert_eq!(workspace.texture(name).levels[0][..4], expected, "{name}");
        }
    }
    let workspace = obj_with(Workspace::new(), "m.obj", "a.tga").file("a.tga", tga(4, 4, MAGENTA));
    let settings = json!({ "texture-color-key": false, "texture-mipmaps": false, "texture-premultiply": false });
    assert_eq!(
        workspace.model("m.obj", settings).effect::<BasicEffect>(0).texture.0,
        "a_0_nomips_straight_nokey"
    );
    assert_eq!(
        workspace.texture("a_0_nomips_straight_nokey").decode_level(0).unwrap()[..4],
        MAGENTA
    );
}

#[test]
fn embedded_images_are_extracted() {
    let image = tga(4, 4, [255, 0, 0, 255]);
    let mut in_view = base_mapped("OPAQUE", "");
    let view = in_view.view(&image);
    let uri = format!(
        "data:image/x-tga;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(&image)
    );
    // One red pixel, losslessly.
    let webp = "data:image/webp;base64,UklGRhwAAABXRUJQVlA4TA8AAAAvAAAAAAcQ/Y/+ByKi/wEA";
    let only_webp = base_mapped("OPAQUE", webp)
        .set("/textures", json!([{ "extensions": { "EXT_texture_webp": { "source": 0 } } }]));
    for sketch in [
        in_view.set("/images", json!([{ "bufferView": view }])),
        base_mapped("OPAQUE", &uri),
        only_webp,
    ] {
        let workspace = sketch.workspace();
        assert_eq!(
            workspace.model("m.glb", json!({})).effect::<BasicEffect>(0).texture.0,
            "m_image0_opaque"
        );
        assert_eq!(
            workspace.texture("m_image0_opaque").decode_level(0).unwrap()[..4],
            [255, 0, 0, 255]
        );
    }
}

#[test]
fn sizes_that_the_target_cannot_take_are_fitted() {
    let fitted = |width, height, settings: Value| {
        let workspace =
            base_mapped("OPAQUE", "a.tga").workspace().file("a.tga", tga(width, height, MAGENTA));
        assert_eq!(
            workspace.build_as("model", "m.glb", settings).codes()[0],
            "model-texture-fitted"
        );
        let texture = workspace.texture("a_opaque");
        (texture.width, texture.height, texture.format, texture.levels.len())
    };
    assert_eq!(fitted(30, 8, json!({})), (30, 8, SurfaceFormat::Color, 5));
    assert_eq!(
        fitted(30, 8, json!({ "target": "xna", "profile": "reach" })),
        (32, 8, SurfaceFormat::Dxt1, 6)
    );
    assert_eq!(
        fitted(5000, 64, json!({ "target": "xna", "profile": "reach" })),
        (2048, 16, SurfaceFormat::Dxt1, 12)
    );
}

#[test]
fn specular_glossiness_is_converted() {
    let glossy = |extension: Value| {
        Sketch::textured(
            json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": extension } }),
            "a.tga",
        )
    };
    let plastic = json!({ "diffuseFactor": [0.5, 0.25, 0, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.75 });
    let material = &glossy(plastic).build().tag().materials[0];
    assert!(
        material.metallic < 1e-3
            && material.roughness == 0.25
            && (material.base_color.y - 0.25).abs() < 1e-3,
        "{material:?}"
    );
    // A metal has no diffuse colour, and its specular colour is its base colour.
    let gold =
        json!({ "diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": { "index": 0 } });
    let workspace = glossy(gold).workspace().file("a.tga", tga(4, 4, [255, 200, 90, 200]));
    workspace.model("m.glb", json!({ "texture-format": "color" }));
    assert_eq!(
        workspace.texture("m_material0_base_opaque_color").levels[0][..4],
        [255, 200, 90, 255]
    );
    assert_eq!(workspace.texture("m_material0_metal_opaque_color").levels[0][1..3], [55, 255]);
}
