//! `init`.

use cna_testkit::{copy_folder, corpus, repository, write_file};

use crate::studio::{Studio, contents, noise};

/// Builds `project`, converts it, builds the folder, and gives the conversion's text.
fn convert(studio: &Studio, project: &str, options: &[&str]) -> String {
    let project = format!("Content/{project}");
    let target: Vec<_> = options.iter().copied().filter(|it| it.starts_with("--target")).collect();
    studio.try_build(&[&[&project, "-o", "Old"], &target[..]].concat());
    studio.run(&[&["init", &project], options].concat()).succeeded();
    let run = studio.build(&["-o", "New"]);
    assert!(run.codes().iter().all(|it| it != "unmatched-rule" && it != "unused-setting"));
    let [old, new] = ["Old", "New"].map(|folder| contents(&studio.path(folder)));
    assert_eq!(Vec::from_iter(old.keys()), Vec::from_iter(new.keys()));
    assert!(!old.is_empty() && old == new, "{project} builds other bytes");
    std::fs::read_to_string(studio.source("content.toml")).unwrap()
}

#[test]
fn a_starter_changes_nothing_and_each_of_its_suggestions_builds() {
    let studio = Studio::new();
    for name in ["Sprites/Coin.png", "Sounds/Coin.wav", "Music/Evening.ogg", "Shaders/Sepia.fx"]
        .into_iter()
        .chain(["Fonts/Hud.spritefont", "Fonts/Pebble.ttf", "Models/Island.obj"])
    {
        studio
            .write(name, std::fs::read(repository().join("testdata/Content").join(name)).unwrap());
    }
    studio.write("Sprites/Coin.kra", "paint");
    studio.build(&[]);
    studio.run(&["init"]).succeeded();
    assert_eq!(studio.build(&[]).summary()["built"], 0);

    let starter = std::fs::read_to_string(studio.source("content.toml")).unwrap();
    assert_eq!(starter.matches("#[[rule]]").count(), 7, "{starter}");
    let taken =
        starter.lines().filter(|it| !it.starts_with("# ")).map(|it| it.trim_start_matches('#'));
    studio.write("content.toml", taken.collect::<Vec<_>>().join("\n"));
    assert_eq!(studio.build(&[]).stderr, "");
    assert!(studio.path("Game/Content/Sprites/Coin.kra").exists());
}

#[test]
fn a_new_folder_is_made_and_no_project_is_overwritten() {
    let studio = Studio::new();
    studio.run(&["init", "Other", "--target", "xna"]).succeeded();
    let text = std::fs::read_to_string(studio.path("Other/content.toml")).unwrap();
    assert!(text.contains("\ntarget = \"xna\"\n"), "{text}");

    studio.write("Content.TOML", "mine");
    studio.write("a.mgcb", "/outputDir:bin");
    for path in ["Content", "Content/a.mgcb", "Content/Content.TOML"] {
        studio.run(&["init", path]).assert(2, &["Content.TOML is there already"]);
    }
    studio.run(&["init", "None.mgcb"]).assert(2, &["there is no file or folder None.mgcb"]);
    assert!(contents(&studio.source("")).into_values().eq([&b"mine"[..], b"/outputDir:bin"]));
    assert!(!studio.path("None.mgcb").exists());
}

#[test]
fn real_projects_build_the_same_bytes_once_converted() {
    for (folder, project, options) in [
        ("projects/Platformer2D", "Platformer2D.mgcb", &["--target=monogame"][..]),
        // The corpus lacks this one's effects.
        ("projects/NeonShooter", "NeonShooter.contentproj", &["--partial"]),
        ("pairs/lens-flare/src", "LensFlareContent.contentproj", &["--target=xna"]),
    ] {
        let studio = Studio::new();
        copy_folder(&corpus(folder), &studio.source(""));
        let text = convert(&studio, project, options);
        assert!(text.lines().count() < 50, "{text}");
    }
}

#[test]
fn names_kinds_and_parameters_become_few_rules() {
    let studio = Studio::with_pictures(&[
        "Art/Hero.png",
        "Tiles/a.png",
        "Tiles/Deep/b.png",
        "odd[1].png",
        "raw.png",
        "draft.png",
        "odd[1].jpg",
    ]);
    studio.write("notes.dat", "plain");
    studio.write(
        "a.mgcb",
        "/outputDir:bin/$(Platform)\n/platform:DesktopGL\n/compress\n/build:art\\hero.PNG\n\
         /copy:raw.png\n/copy:notes.dat;Text/notes.v2\n/processor:TextureProcessor\n\
         /processorParam:ColorKeyColor=255,0,255,255\n/processorParam:GenerateMipmaps=True\n\
         /build:Tiles/a.png\n/build:Tiles/Deep/b.png\n/build:odd[1].png",
    );
    assert_eq!(convert(&studio, "a.mgcb", &[]), include_str!("converted.toml").replace('\r', ""));
}

#[test]
fn what_cannot_be_converted_is_named_and_stops_the_conversion() {
    let studio = Studio::with_pictures(&["good.png", "twice.png", "map.png", "obj/old.png"]);
    write_file(studio.path("outside.png"), noise(4, 0));
    studio.write(
        "a.mgcb",
        "/build:good.png\n/build:twice.png\n/copy:twice.png\n/build:../outside.png;in\n\
         /build:obj/old.png\n/build:absent.png\n/processor:TerrainProcessor\n/build:map.png",
    );
    let losses = [
        "twice.png, for twice.png, is both compiled and copied",
        "../outside.png, for in.xnb, lies outside",
        "obj/old.png, for obj/old.xnb, is hidden",
        "there is no file absent.png",
        "map.png cannot be built: `TerrainProcessor` is a custom processor",
    ];
    studio.run(&["init"]).assert(1, &[&losses[..], &["--partial"]].concat());
    assert!(!studio.source("content.toml").exists() && !studio.output("").exists());

    studio.run(&["init", "--partial"]).assert(0, &losses);
    let text = std::fs::read_to_string(studio.source("content.toml")).unwrap();
    assert_eq!(text.matches("# Not converted: ").count(), losses.len(), "{text}");
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["good.xnb", "twice.xnb"]);
}
