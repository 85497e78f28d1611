//! What glTF has, and where it ends up in the model.

use cna_formats::VertexElementUsage::{
    Binormal, Color, Normal, Position, Tangent, TextureCoordinate,
};
use cna_formats::tags::{self, Address, AlphaMode, Filter, LightKind, Topology};
use cna_formats::{
    AlphaTestEffect, BasicEffect, CompareFunction, EffectMaterial, Value, Vector3, Vector4,
};
use cna_models::scene::Loss;
use cna_testkit::{corpus, repository};
use glam::{Vec3, Vec4, vec3, vec4};
use serde_json::json;

use crate::drawn::{assert_same_points, front, part_tag};
use crate::sketch::{FLOAT, Sketch};
use crate::workspace::{Workspace, tga};

fn build_textured(sketch: Sketch) -> crate::drawn::Built {
    sketch.workspace().file("a.tga", tga(4, 4, [9; 4])).model("m.glb", json!({}))
}

#[test]
fn every_mode_becomes_a_list() {
    let square = |mode: u32, order: &[u32]| {
        Sketch::of(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0])
            .indices(order)
            .set("/meshes/0/primitives/0/mode", mode)
            .build()
    };
    for built in [square(5, &[0, 1, 3, 2]), square(6, &[0, 1, 2, 3])] {
        assert_eq!(built.triangles().into_iter().map(front).collect::<Vec<_>>(), [Vec3::Z; 2]);
        assert_eq!(built.corners(built.parts()[0], Normal, 0), [Vec4::Z; 6]);
        assert_eq!(built.parts()[0].vertex_count, 4, "flat normals that agree are welded");
    }
    for (mode, topology, indices) in [
        (0, Topology::Points, &[0, 1, 2, 3][..]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
    ] {
        let built = square(mode, &[0, 1, 2, 3]);
        let part = built.parts()[0];
        assert_eq!(
            (part.primitive_count, part_tag(part).topology, &built.indices(part)[..]),
            (0, topology, indices)
        );
        assert_eq!(built.report(), [("model-not-triangles".into(), 1)]);
    }
}

#[test]
fn a_mirrored_node_keeps_its_fronts_and_others_share_buffers() {
    let nodes = json!([{ "mesh": 0 }, { "mesh": 0, "scale": [-1, 1, 1] }, { "mesh": 0, "scale": [-1, -1, 1] }]);
    let built =
        Sketch::triangle().set("/nodes", nodes).set("/scenes/0/nodes", json!([0, 1, 2])).build();
    assert_eq!(built.triangles().into_iter().map(front).collect::<Vec<_>>(), [Vec3::Z; 3]);
    let parts = built.parts();
    assert!(parts[0] == parts[2] && parts[0].start_index != parts[1].start_index);
}

#[test]
fn instances_become_bones() {
    let mut sketch = Sketch::triangle();
    let places = sketch.accessor(FLOAT, "VEC3", &[0.0_f32, 0.0, 1.0, 0.0, 0.0, 2.0]);
    let instances =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    let built = sketch
        .set("/nodes/0/scale", json!([1, 1, 10]))
        .set("/nodes/0/extensions", instances)
        .build();
    assert_eq!(built.triangles().iter().map(|it| it[0].z).collect::<Vec<_>>(), [10.0, 20.0]);
    assert_eq!(built.parts()[0], built.parts()[1]);
}

#[test]
fn quantised_and_compressed_geometry_is_decoded() {
    let mut sketch = Sketch::triangle();
    let positions =
        sketch.accessor::<i16>(5122, "VEC3", &[0, 0, 0, 0, 32767, 0, 0, 0, 0, -32768, 0, 0]);
    let built = sketch
        .set("/meshes/0/primitives/0/attributes/POSITION", positions)
        .set("/accessors/1/normalized", true)
        .set("/accessors/1/count", 3)
        .set("/bufferViews/1/byteStride", 8)
        .set("/extensionsRequired", json!(["KHR_mesh_quantization"]))
        .build();
    assert_same_points(&built.triangles()[0], &[Vec3::ZERO, Vec3::X, Vec3::NEG_Y], "quantised");
    let workspace = Workspace::copy_of(&corpus("gltf/extensions"));
    for source in [
        "draco/BoxDraco.gltf",
        "draco/Box_Draco.glb",
        "meshopt/BoxMeshopt.glb",
        "meshopt/BoxMeshopt.gltf",
    ] {
        let triangles = workspace.model(source, json!({})).triangles();
        assert_eq!(triangles.len(), 12);
        for triangle in triangles {
            let is_corner = |it: &Vec3| it.abs().abs_diff_eq(Vec3::splat(0.5), 1e-3);
            assert!(
                triangle.iter().all(is_corner) && front(triangle).dot(triangle[0]) > 0.49,
                "{source}: {triangle:?}"
            );
        }
    }
}

#[test]
fn generated_tangents_agree_with_blenders() {
    let workspace = Workspace::copy_of(&corpus("gltf/khronos/VertexColorTest/glTF"));
    let frames = || {
        let built =
            workspace.model("VertexColorTest.gltf", json!({ "tangents": true, "optimize": false }));
        let each = |part| [Tangent, Binormal].map(|it| built.corners(part, it, 0)).concat();
        // Some triangles of the other part have no area in the texture, and so no one tangent.
        each(built.parts().into_iter().find(|it| it.primitive_count == 12).unwrap())
    };
    let given = frames();
    let text = std::fs::read_to_string(workspace.path("VertexColorTest.gltf")).unwrap();
    assert!(text.contains("\"TANGENT\""));
    cna_testkit::write_file(
        workspace.path("VertexColorTest.gltf"),
        text.replace("\"TANGENT\"", "\"_UNUSED\""),
    );
    for (made, given) in frames().into_iter().zip(given) {
        assert!(made.abs_diff_eq(given, 1e-4), "{made} {given}");
    }
}

#[test]
fn a_material_is_whole_in_the_tag_and_approximated_in_the_effect() {
    let material = json!({
        "name": "Gold", "doubleSided": true, "alphaMode": "BLEND", "emissiveFactor": [0.5, 0, 0],
        "pbrMetallicRoughness": { "baseColorFactor": [1, 0.2158605, 0, 0.5], "metallicFactor": 0.25, "roughnessFactor": 0.5 },
        "occlusionTexture": { "index": 0, "strength": 0.125 },
        "extensions": {
            "KHR_materials_emissive_strength": { "emissiveStrength": 8 },
            "KHR_materials_ior": { "ior": 2 },
            "KHR_materials_specular": { "specularFactor": 0.75, "specularColorFactor": [1, 2, 3] },
        },
    });
    let sketch = Sketch::textured(material, "a.tga")
        .attribute("COLOR_0", "VEC4", [[1.0, 0.2158605, 0.0, 0.5]; 3].as_flattened())
        .set(
            "/samplers",
            json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9729 }]),
        )
        .set("/textures/0/sampler", 0);
    let built = build_textured(sketch);
    let occlusion_map = tags::Map {
        texture: cna_formats::ExternalReference("a_opaque".into()),
        address_u: Address::Clamp,
        address_v: Address::Mirror,
        mag_filter: Filter::Point,
        mip_filter: Filter::None,
        ..tags::Map::default()
    };
    let expected = tags::Material {
        name: "Gold".into(),
        base_color: Vector4::new(1.0, 0.2158605, 0.0, 0.5),
        metallic: 0.25,
        roughness: 0.5,
        emissive: Vector3::new(4.0, 0.0, 0.0),
        normal_scale: 1.0,
        occlusion_strength: 0.125,
        ior: 2.0,
        specular: 0.75,
        specular_color: Vector3::new(1.0, 2.0, 3.0),
        alpha_mode: AlphaMode::Blend,
        alpha_cutoff: 0.5,
        double_sided: true,
        premultiplied_vertex_colors: true,
        occlusion_map: Some(occlusion_map),
        ..tags::Material::default()
    };
    assert_eq!(
        (built.tag().materials, part_tag(built.parts()[0]).material),
        (vec![expected], Some(0))
    );
    let effect = built.effect::<BasicEffect>(0);
    assert_eq!(((effect.diffuse_color.y * 255.0).round(), effect.alpha), (128.0, 0.5));
    assert_eq!(built.corners(built.parts()[0], Color, 0)[0], vec4(128.0, 64.0, 0.0, 128.0));
}

#[test]
fn masks_unlit_and_glass_choose_their_stock_effects() {
    let mask = json!({ "alphaMode": "MASK", "alphaCutoff": 0.25, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let effect = build_textured(Sketch::textured(mask, "a.tga")).effect::<AlphaTestEffect>(0);
    assert_eq!(
        (effect.alpha_function, effect.reference_alpha, &*effect.texture.0),
        (CompareFunction::GreaterEqual, 64, "a_mask")
    );
    let unlit = Sketch::textured(json!({ "extensions": { "KHR_materials_unlit": {} } }), "")
        .build()
        .effect::<BasicEffect>(0);
    assert_eq!(
        (unlit.diffuse_color, unlit.emissive_color),
        (Vector3::default(), Vector3::new(1.0, 1.0, 1.0))
    );
    let glass = Sketch::textured(
        json!({ "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } }),
        "",
    )
    .set("/extensionsUsed", json!(["KHR_materials_transmission", "KHR_materials_sheen"]))
    .build();
    assert_eq!(glass.effect::<BasicEffect>(0).alpha, 0.25);
    assert_eq!(
        glass.report(),
        [("model-extension-ignored".into(), 1), ("model-transmission".into(), 1)]
    );
}

#[test]
fn the_base_maps_coordinates_are_baked_into_the_set_that_stock_effects_read() {
    let moved = json!({ "KHR_texture_transform": { "offset": [10, 20], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3] } });
    let material = json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "texCoord": 1, "extensions": moved } },
        "emissiveTexture": { "index": 0, "extensions": moved },
    });
    let built = build_textured(Sketch::textured(material, "a.tga").attribute(
        "TEXCOORD_1",
        "VEC2",
        &[1.0; 6],
    ));
    let (part, material) = (built.parts()[0], &built.tag().materials[0]);
    // The extension's matrix takes (1, 1) to (10 + 3 sin, 20 - 2 sin).
    assert!(
        built.corners(part, TextureCoordinate, 0)[0].abs_diff_eq(vec4(13.0, 18.0, 0.0, 0.0), 1e-5)
    );
    assert_eq!(built.corners(part, TextureCoordinate, 1), built.corners(part, Position, 0));
    let [base, emissive] =
        [&material.base_color_map, &material.emissive_map].map(|it| it.clone().unwrap());
    assert_eq!((base.uv_set, base.transform, emissive.uv_set), (0, None, 1));
    let point =
        crate::drawn::mat4(&emissive.transform.unwrap()).transform_point3(vec3(1.0, 1.0, 0.0));
    assert!(point.abs_diff_eq(vec3(13.0, 18.0, 0.0), 1e-5));
}

#[test]
fn variants_cameras_and_lights_are_kept_and_a_fourth_light_is_counted() {
    let light = json!({ "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    let built = Sketch::textured(json!({ "name": "Red" }), "")
        .set("/materials", json!([{ "name": "Red" }, { "name": "Blue" }]))
        .set("/meshes/0/primitives/0/extensions", json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [1] }] } }))
        .set("/extensions", json!({
            "KHR_materials_variants": { "variants": [{ "name": "Day" }, { "name": "Night" }] },
            "KHR_lights_punctual": { "lights": [{ "type": "spot", "range": 7, "spot": { "innerConeAngle": 0.5 } }] },
        }))
        .set("/cameras", json!([{ "type": "orthographic", "orthographic": { "xmag": 4, "ymag": 2, "znear": 1, "zfar": 9 } }]))
        .set("/nodes", json!([{ "mesh": 0, "children": [5, 4, 3, 2, 1] }, light, light, light, light, { "camera": 0 }]))
        .build();
    let tag = built.tag();
    let names: Vec<_> = part_tag(built.parts()[0])
        .variant_materials
        .iter()
        .map(|&it| &*tag.materials[it].name)
        .collect();
    assert_eq!((&tag.variants[1][..], names), ("Night", vec!["Red", "Blue"]));
    let (camera, light) = (&tag.cameras[0], &tag.lights[0]);
    assert_eq!((camera.bone, camera.height, camera.aspect_ratio, camera.far), (1, 4.0, 2.0, 9.0));
    assert_eq!(
        (light.bone, light.kind, light.range, light.inner_cone_angle),
        (5, LightKind::Spot, 7.0, 0.5)
    );
    assert_eq!(built.report(), [("model-extra-lights".into(), 1)]);
}

#[test]
fn back_faces_are_added_on_request() {
    let built = Sketch::textured(json!({ "doubleSided": true }), "")
        .workspace()
        .model("m.glb", json!({ "back-faces": true }));
    let normals = built.corners(built.parts()[0], Normal, 0);
    let fronts: Vec<_> = built.triangles().into_iter().map(front).collect();
    assert!(fronts == [normals[0].truncate(), normals[3].truncate()] && fronts[0] == -fronts[1]);
}

#[test]
fn a_custom_effect_gets_the_materials_values() {
    let sketch = Sketch::textured(json!({ "normalTexture": { "index": 0 } }), "../a.tga");
    let workspace = Workspace::new()
        .file("Ships/m.glb", sketch.glb())
        .file("a.tga", tga(4, 4, [9; 4]))
        .file("Fx/Toon.xnb", "");
    let effect = workspace
        .model("Ships/m.glb", json!({ "custom-effect": "fx/toon.xnb" }))
        .effect::<EffectMaterial>(0);
    assert_eq!(effect.effect.0, "..\\Fx\\Toon");
    assert!(effect.parameters.contains(&(
        "NormalMap".into(),
        cna_formats::ExternalReference("..\\a_normals".into()).into()
    )));
    assert!(effect.parameters.contains(&("Alpha".into(), Value::Single(1.0))));
}

#[test]
fn a_hierarchy_may_be_very_deep() {
    let mut nodes: Vec<_> = (1..50_000).map(|next| json!({ "children": [next] })).collect();
    nodes.push(json!({ "mesh": 0 }));
    assert_eq!(
        Sketch::triangle().set("/nodes", nodes).build().model.meshes[0].parent_bone,
        Some(49_999)
    );
}

#[test]
fn the_manual_names_every_key_and_code() {
    use tags::*;
    let page = |name: &str| std::fs::read_to_string(repository().join("docs").join(name)).unwrap();
    let keys = [
        ModelTag::keys(),
        MeshTag::keys(),
        PartTag::keys(),
        Material::keys(),
        Map::keys(),
        Skin::keys(),
        Morph::keys(),
        MorphTarget::keys(),
        Clip::keys(),
        Channel::keys(),
        Camera::keys(),
        Light::keys(),
        Finding::keys(),
    ];
    let mut words: Vec<_> = Loss::ALL.iter().map(|it| it.code().to_owned()).collect();
    words.extend(json!(cna_models::ModelSettings::default()).as_object().unwrap().keys().cloned());
    for (text, words) in [(page("model-tags.md"), keys.concat()), (page("models.md"), words)] {
        assert_eq!(words.iter().find(|it| !text.contains(&format!("`{it}`"))), None);
    }
}
