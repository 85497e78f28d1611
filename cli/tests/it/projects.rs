//! Real `.mgcb` and `.contentproj` projects, unedited.

use cna_formats::Platform;
use cna_testkit::{copy_folder, corpus};

use crate::studio::{Studio, contents, read_xnb};

const FONTS: &str = "--set=substitute-fonts.Segoe UI Mono=DejaVu Sans Mono";

fn studio(project: &str) -> Studio {
    let studio = Studio::new();
    copy_folder(&corpus(&format!("projects/{project}")), &studio.source(""));
    studio
}

#[test]
fn platformer_gives_the_same_assets_from_either_file() {
    let studio = studio("Platformer2D");
    studio.try_build(&[]).assert(2, &["Platformer2D.contentproj, Platformer2D.mgcb"]);
    studio.build(&["Content/Platformer2D.contentproj", "-o", "Xna"]);
    // As MonoGame's build task calls MGCB.
    let paths = [
        ("@", "Content/Platformer2D.mgcb"),
        ("outputDir", "Mono"),
        ("intermediateDir", "Obj"),
        ("workingDir", "Content"),
    ];
    let switches = paths.map(|(switch, path)| format!("/{switch}:{}", studio.path(path).display()));
    studio
        .run(&[
            "/quiet",
            &switches[0],
            "/platform:DesktopGL",
            &switches[1],
            &switches[2],
            &switches[3],
        ])
        .succeeded();
    let mono = contents(&studio.path("Mono"));
    assert!(!studio.path("Mono/.cna-content").exists(), "MonoGame's build task would ship it");
    assert_eq!(mono.len(), 51);
    assert!(contents(&studio.path("Xna")).keys().all(|name| mono.contains_key(name)));
    assert_eq!(read_xnb(&studio.path("Mono/Sprites/Gem.xnb")).header.platform, Platform::DesktopGl);
    studio.run(&["verify", "Mono", "--target=monogame"]).succeeded();
    studio.run(&["verify", "Xna"]).succeeded();
}

#[test]
fn the_other_projects_fail_only_where_the_corpus_lacks_a_source() {
    for (project, file, built, failed) in [
        (
            "NeonShooter",
            "NeonShooter.mgcb",
            30,
            &["Shaders/BloomCombine.fx", "Shaders/BloomExtract.fx", "Shaders/GaussianBlur.fx"][..],
        ),
        (
            "NeonShooter",
            "NeonShooter.contentproj",
            30,
            &["Shaders/BloomCombine.fx", "Shaders/BloomExtract.fx", "Shaders/GaussianBlur.fx"],
        ),
        ("PerformanceMeasuring", "", 3, &[]),
        ("ZombieCharacterEditor", "", 20, &[]),
    ] {
        let run = studio(project).try_build(&[&format!("Content/{file}"), "-o", "Out", FONTS]);
        assert_eq!(run.each("failed", "source"), failed, "{}", run.stderr);
        assert_eq!(run.summary()["built"], built, "{project}");
    }
}

#[test]
fn a_custom_processor_fails_by_name_in_the_form_that_ides_read() {
    let studio = Studio::with_pictures(&["Art/Hero.png", "map.png"]);
    studio.write("Content.mgcb", "/outputDir:bin\n/build:art\\hero.PNG;Player\n/processor:TerrainProcessor\n/build:map.png\n");
    let run = studio.run(&["build"]);
    run.assert(1, &["Content.mgcb(4,", "): error ", "TerrainProcessor"]);
    assert_eq!((run.stderr.lines().count(), studio.outputs()), (1, vec!["Player.xnb".to_owned()]));
}

#[test]
fn a_destination_cannot_leave_the_output_folder() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.write(
        "Content.mgcb",
        "/outputDir:bin\n/build:a.png;../../escaped\n/copy:a.png;../b.png\n",
    );
    assert_eq!(studio.run(&["build"]).status, 1);
    assert!(!studio.path("escaped.xnb").exists() && !studio.source("b.png").exists());
}

#[test]
fn models_textures_get_the_names_that_mgcb_gives_and_never_clash() {
    let studio = Studio::with_pictures(&["skin.png", "skin.tga"]);
    for kind in ["png", "tga"] {
        studio.write(
            &format!("{kind}.obj"),
            format!(
                "mtllib {kind}.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
            ),
        );
        studio.write(&format!("{kind}.mtl"), format!("newmtl m\nmap_Kd skin.{kind}\n"));
    }
    studio.write("Content.mgcb", "/build:png.obj\n/build:tga.obj\n");
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["png.xnb", "skin_0.xnb", "skin_tga_0.xnb", "tga.xnb"]);
    let color = "/processor:ModelProcessor\n/processorParam:TextureFormat=Color\n";
    studio.write(
        "Content.mgcb",
        format!("/build:png.obj\n{color}/build:png.obj;a\n/build:png.obj;b\n"),
    );
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["a.xnb", "b.xnb", "png.xnb", "skin_0.xnb", "skin_1.xnb"]);
    assert_eq!(studio.texture("skin_0").format, cna_formats::SurfaceFormat::Color);
}

#[test]
fn an_accent_may_be_one_character_or_two() {
    let studio = Studio::with_pictures(&["Cafe\u{301}.png"]);
    studio.write("Content.mgcb", "/build:Caf\u{e9}.png");
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["Caf\u{e9}.xnb"]);
    studio.write("content.toml", "[[rule]]\nmatch = 'caf\u{e9}.*'\nas = 'ignore'");
    assert_eq!(studio.build(&["-o", "Out"]).summary()["built"], 0);
}
