//! Built models in the runtime's `Scene`, and the `pbr` effect there and in FNA.

use cna::graphics::*;
use cna::scene::*;
use cna::{BoundingSphere, Color, ContentManager, Matrix, Vector3, matrix, vec3};
use cna_formats::EffectMaterial;
use cna_preview::{Look, draw_model};
use cna_testkit::{Picture, copy_folder, corpus, fna_program, fna_render, repository};
use serde_json::json;

use crate::corpus::models_below;
use crate::poses::{animated_models, pose_source};
use crate::sketch::Sketch;
use crate::workspace::{Workspace, tga};

const SIDE: u32 = 256;

fn device(kind: RendererKind, side: u32) -> GraphicsDevice {
    GraphicsDevice::new(kind, PresentationParameters::new(side, side)).unwrap()
}

fn load(workspace: &Workspace, device: &GraphicsDevice, source: &str) -> Scene {
    let content = ContentManager::new(workspace.output("")).unwrap().with(device.clone());
    Scene::clone(&content.load(source.rsplit_once('.').unwrap().0).unwrap().get())
}

fn picture(device: &GraphicsDevice) -> Picture {
    let colors = device.back_buffer().to_colors().unwrap();
    Picture {
        width: device.back_buffer().width(),
        pixels: colors.into_iter().map(Color::to_array).collect(),
    }
}

/// A built copy of some of the corpus, and its models.
fn built(folders: &[&str], settings: serde_json::Value) -> (Workspace, Vec<String>) {
    let workspace = Workspace::new();
    folders.iter().for_each(|it| copy_folder(&corpus(it), &workspace.path(it)));
    assert_eq!(workspace.build(settings).errors().next(), None);
    let models = models_below(&workspace.path(""));
    (workspace, models)
}

#[track_caller]
fn assert_alike(ours: &Picture, theirs: &Picture, what: &str) {
    let (drawn, apart) = (theirs.drawn(), ours.pixels_apart(theirs, 4));
    assert!(drawn > 50 && apart <= drawn / 50, "{what}: {apart} of {drawn} pixels differ");
}

#[test]
fn the_player_poses_every_clip_of_the_corpus_as_its_source_does() {
    let (workspace, device) =
        (Workspace::copy_of(&corpus("gltf")), device(RendererKind::Software, 1));
    let mut clips = 0;
    for source in animated_models(&workspace) {
        workspace.model(&source, json!({}));
        let scene = load(&workspace, &device, &source);
        let mut player = AnimationPlayer::new(&scene);
        for (number, clip) in scene.clips().iter().enumerate() {
            for time in [0.0, 0.37, 0.81, 1.0].map(|it| it * clip.duration()) {
                player.play(number).unwrap().time = time;
                player.update(0.0);
                // One list has each corner, and the other each vertex.
                let found = scene.positions(&player).unwrap();
                let expected = pose_source(&workspace.path(&source), number, time);
                let tolerance = 2e-4 * BoundingSphere::from_points(&expected).unwrap().radius;
                for (from, to) in [(&found, &expected), (&expected, &found)] {
                    for point in from.iter().step_by(from.len() / 200 + 1) {
                        let is_there = to.iter().any(|it| it.distance(*point) <= tolerance);
                        assert!(is_there, "{source}, clip {number} at {time}: {point}");
                    }
                }
            }
            clips += 1;
        }
    }
    assert_eq!(clips, 57);
}

#[test]
fn both_renderers_draw_the_corpus_alike() {
    let (workspace, models) = built(
        &["gltf/khronos", "gltf/extensions/draco", "gltf/extensions/lights", "models"],
        json!({}),
    );
    let devices = [RendererKind::Software, RendererKind::Gpu].map(|it| device(it, 128));
    assert!(models.len() > 60);
    for source in models {
        let [software, gpu] = devices.each_ref().map(|device| {
            let look = Look { time: 0.6, ..Look::default() };
            draw_model(device, &load(&workspace, device, &source), &look).unwrap();
            picture(device)
        });
        assert_alike(&software, &gpu, &source);
    }
}

/// The camera of FNA's probe, with FNA's pixel centres.
fn probes_camera(model: &Model) -> Matrices {
    let (BoundingSphere { center, radius }, angle) =
        (model.bounding_sphere().unwrap(), std::f32::consts::FRAC_PI_4);
    let distance = radius / (angle / 2.0).sin();
    let eye = center + vec3(1.0, 0.75, 1.5).normalize() * distance;
    let lens = matrix::perspective_field_of_view(
        angle,
        1.0,
        distance - 1.5 * radius,
        distance + 1.5 * radius,
    );
    let projection = Matrix::from_translation(vec3(-1.0, 1.0, 0.0) / SIDE as f32) * lens;
    Matrices { view: matrix::look_at(eye, center, Vector3::Y), projection, ..Default::default() }
}

/// Models that need nothing of the game but matrices: no morph weights, samplers or culling.
const PLAIN: [&str; 10] = [
    "gltf/khronos/BoxVertexColors",
    "gltf/khronos/CesiumMan",
    "gltf/khronos/CesiumMilkTruck",
    "gltf/khronos/MultiUVTest",
    "gltf/khronos/NormalTangentTest",
    "gltf/khronos/TwoSidedPlane",
    "gltf/khronos/UnlitTest",
    "gltf/khronos/VertexColorTest",
    "gltf/extensions/lights",
    "gltf/asset-generator/Positive/Node_NegativeScale",
];

/// Draws what was built with the `pbr` effect from its tags, for `check` to compare.
fn with_each_pbr_model(check: impl Fn(&Workspace, &str, &Scene, &GraphicsDevice) -> Picture) {
    let (workspace, models) = built(&PLAIN, json!({ "default-effect": "pbr" }));
    for source in models {
        let device = device(RendererKind::Software, SIDE);
        let mut scene = load(&workspace, &device, &source);
        for material in scene.materials_mut() {
            material.double_sided = false;
            let PbrMaterial {
                base_color_map,
                normal_map,
                emissive_map,
                metallic_roughness_map,
                occlusion_map,
                ..
            } = material;
            let maps =
                [base_color_map, normal_map, emissive_map, metallic_roughness_map, occlusion_map];
            maps.into_iter().flatten().for_each(|it| it.sampler_state = SamplerState::LINEAR_WRAP);
        }
        device.clear(Color::CORNFLOWER_BLUE).unwrap();
        scene.draw(&device, None, probes_camera(scene.model()), &Lighting::default()).unwrap();
        assert_alike(&picture(&device), &check(&workspace, &source, &scene, &device), &source);
    }
}

#[test]
fn the_pbr_effects_parameters_and_default_lights_say_what_the_tags_do() {
    with_each_pbr_model(|_, _, scene, device| {
        assert!(scene.model().effects().all(|it| matches!(*it.lock(), Material::Custom(_))));
        device.clear(Color::CORNFLOWER_BLUE).unwrap();
        scene.model().draw(device, probes_camera(scene.model())).unwrap();
        picture(device)
    });
}

#[test]
#[ignore = "needs FNA"]
fn fna_draws_the_pbr_effect_as_we_do() {
    with_each_pbr_model(|workspace, source, _, _| {
        let (asset, png) =
            (workspace.output(source).with_extension("xnb"), workspace.path("fna.png"));
        fna_render(&workspace.output(""), &asset, &png);
        Picture::open(&png)
    });
}

#[test]
#[ignore = "needs FNA"]
fn fna_lights_the_pbr_effect_as_the_manual_says() {
    let page = std::fs::read_to_string(repository().join("docs/scenes.md")).unwrap();
    let example = page.split("```csharp").nth(1).unwrap().split("```").next().unwrap();
    let program = include_str!("DrawPbr.cs").replace("// The manual's example.", example);
    let (workspace, _) = built(&["gltf/khronos/TwoSidedPlane"], json!({}));
    let robot = std::fs::read(repository().join("testdata/Content/Models/Robot.glb")).unwrap();
    let workspace = workspace.file("Robot.glb", robot).file("DrawPbr.cs", program);
    let settings = json!({ "default-effect": "pbr", "back-faces": true });
    assert_eq!(workspace.build(settings).errors().next(), None);
    let plane =
        models_below(&workspace.path("")).into_iter().find(|it| it.contains("Plane")).unwrap();
    // The plane is seen from behind.
    for (source, height) in [("Robot.glb", 1.0), (&plane, -1.0)] {
        let (png, device) = (workspace.path("fna.png"), device(RendererKind::Software, SIDE));
        let mut fna = fna_program(&workspace.path("DrawPbr.cs"), &workspace.path(""));
        fna.arg(workspace.output(""))
            .args([source.rsplit_once('.').unwrap().0, &height.to_string()]);
        assert!(fna.arg(&png).status().unwrap().success());
        let lighting = Lighting {
            lights: vec![Light::point(vec3(1.0, height, 1.5), vec3(1.0, 0.8, 0.6), 10.0)],
            tone_map: ToneMap::Neutral,
            ..Lighting::default()
        };
        let matrices = Matrices {
            world: Matrix::from_rotation_y(0.5),
            view: matrix::look_at(vec3(0.0, height, 3.0), Vector3::Y * 0.5, Vector3::Y),
            projection: Matrix::from_translation(vec3(-1.0, 1.0, 0.0) / SIDE as f32)
                * matrix::perspective_field_of_view(0.8, 1.0, 0.5, 10.0),
        };
        device.clear(Color::CORNFLOWER_BLUE).unwrap();
        load(&workspace, &device, source).draw(&device, None, matrices, &lighting).unwrap();
        assert_alike(&picture(&device), &Picture::open(&png), source);
    }
}

#[test]
fn models_share_one_pbr_effect_for_as_long_as_any_asks() {
    let (glb, pbr) = (Sketch::triangle().glb(), json!({ "default-effect": "pbr" }));
    let workspace = Workspace::new().file("a.glb", &glb).file("Deep/b.glb", &glb);
    assert_eq!(workspace.build(pbr.clone()).built, ["CnaPbr.xnb", "Deep/b.xnb", "a.xnb"]);
    assert_eq!(workspace.build(pbr.clone()).built, [""; 0]);
    let material: EffectMaterial = workspace.model("Deep/b.glb", pbr).effect(0);
    assert_eq!(material.effect.0, "..\\CnaPbr");
    let log = workspace.build(json!({ "default-effect": "pbr", "target": "monogame" }));
    assert!(log.errors().count() > 0 && log.codes().contains(&"bad-setting"));
    workspace.build(json!({}));
    assert!(!workspace.output("CnaPbr.xnb").exists());
}

#[test]
fn a_variants_normal_map_gets_tangents_and_is_drawn() {
    let mappings =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [0] }] } });
    let sketch = Sketch::textured(json!({}), "bumps.tga")
        .set("/materials", json!([{}, { "normalTexture": { "index": 0 } }]))
        .set(
            "/extensions",
            json!({ "KHR_materials_variants": { "variants": [{ "name": "Bumpy" }] } }),
        )
        .set("/meshes/0/primitives/0/extensions", mappings);
    let workspace = Workspace::new()
        .file("a.glb", sketch.glb())
        .file("bumps.tga", tga(4, 4, [128, 0, 160, 255]));
    workspace.model("a.glb", json!({}));
    let device = device(RendererKind::Software, 32);
    let [plain, bumpy] = [None, Some(cna_preview::Pick::Name("Bumpy".into()))].map(|variant| {
        draw_model(
            &device,
            &load(&workspace, &device, "a.glb"),
            &Look { variant, ..Look::default() },
        )
        .unwrap();
        picture(&device)
    });
    assert_eq!(bumpy.pixels_apart(&plain, 10), plain.drawn());
}
