//! Our models in a real FNA.

use std::process::Command;

use cna_testkit::{Peer, corpus, fna_probe, fna_render, repository};
use glam::Vec3;
use serde_json::json;

use crate::drawn::bounds;
use crate::workspace::Workspace;

#[test]
#[ignore = "needs FNA"]
fn fna_loads_and_draws_the_corpus() {
    for (folder, least) in [("gltf/khronos", 40), ("models", 17)] {
        // A folder named `obj` at the top would be ignored.
        let workspace = Workspace::new();
        cna_testkit::copy_folder(&corpus(folder), &workspace.path("All"));
        assert_eq!(workspace.build(json!({})).errors().next(), None);
        let answers = fna_probe(workspace.output(""));
        assert_eq!(answers.iter().find(|it| it["ok"] != true), None);
        let models: Vec<_> = answers.iter().filter(|it| it["type"] == "Model").collect();
        assert!(models.len() >= least, "{}", models.len());
        // Drawing fails if a part lacks an element that its effect reads.
        for model in models {
            let asset = workspace.output(model["asset"].as_str().unwrap());
            fna_render(&workspace.output(""), &asset, &workspace.path("drawn.png"));
        }
    }
}

#[test]
#[ignore = "needs FNA"]
fn the_manuals_example_plays_a_clip() {
    const SIDE: usize = 256;
    const HALF_HEIGHT: f32 = 2.0;
    let page = std::fs::read_to_string(repository().join("docs/model-tags.md")).unwrap();
    let example = page.split("```csharp").nth(1).unwrap().split("```").next().unwrap();
    let workspace =
        Workspace::copy_of(&corpus("gltf/khronos/CesiumMan/glTF-Binary")).file("Clips.cs", example);
    let built = workspace.model("CesiumMan.glb", json!({}));
    let (fna, program, picture) =
        (Peer::FnaAssembly.path(), workspace.path("PlayClip.exe"), workspace.path("drawn.rgba"));
    let mut compile = Command::new("mcs");
    compile.arg(format!("-r:{}", fna.display())).arg(format!("-out:{}", program.display()));
    assert!(
        compile
            .args([workspace.path("Clips.cs"), repository().join("models/tests/it/PlayClip.cs")])
            .status()
            .unwrap()
            .success()
    );
    for time in [0.1, 0.55] {
        let mut run = Command::new("xvfb-run");
        run.args(["-a", "mono"]).args([&program, &workspace.output("")]);
        run.args(["CesiumMan", &time.to_string(), &HALF_HEIGHT.to_string()]).arg(&picture);
        run.envs(["MONO_PATH", "LD_LIBRARY_PATH"].map(|it| (it, fna.parent().unwrap())));
        run.envs([
            ("FNA_PLATFORM_BACKEND", "SDL2"),
            ("FNA3D_FORCE_DRIVER", "OpenGL"),
            ("SDL_AUDIODRIVER", "dummy"),
        ]);
        assert!(run.status().unwrap().success());
        let pixel = 2.0 * HALF_HEIGHT / SIDE as f32;
        let place = |at: usize| {
            Vec3::new((at % SIDE) as f32 + 0.5, (SIDE - at / SIDE) as f32 - 0.5, 0.0) * pixel
                - HALF_HEIGHT
        };
        let pixels = std::fs::read(&picture).unwrap();
        let covered: Vec<_> =
            (0..SIDE * SIDE).filter(|at| pixels[4 * at + 3] > 0).map(place).collect();
        for (drawn, posed) in bounds(&covered).into_iter().zip(bounds(&built.posed(0, time))) {
            assert!(drawn.truncate().abs_diff_eq(posed.truncate(), 1.5 * pixel), "{drawn} {posed}");
        }
    }
}
