//! Whole projects build, and load in our runtime and in FNA.

use cna::ContentManager;
use cna::formats::{SoundEffect, SpriteFont, Texture2D};
use cna::media::Song;
use cna_testkit::{copy_folder, corpus, fna_probe, repository};

use crate::studio::{Run, Studio};

fn example() -> Studio {
    let studio = Studio::new();
    copy_folder(&repository().join("testdata/Content"), &studio.source(""));
    studio
}

/// Platformer2D as a bare folder, less its WMA song.
fn platformer() -> Studio {
    let studio = Studio::new();
    copy_folder(&corpus("projects/Platformer2D"), &studio.source(""));
    ["Platformer2D.mgcb", "Platformer2D.contentproj", "Sounds/Music.wma"]
        .iter()
        .for_each(|name| studio.delete(name));
    studio
}

#[test]
fn the_example_needs_no_font_or_program_and_loads() {
    let studio = example();
    let run = Run::of(studio.command(&["build"]).env_clear()).succeeded();
    assert_eq!(run.stderr, "");
    studio.run(&["verify", "Content/bin"]).succeeded();
    let content = ContentManager::new(studio.output("")).unwrap();
    assert_eq!(
        content.load::<Texture2D>("textures\\ground").unwrap().get().format,
        cna::formats::SurfaceFormat::Dxt1
    );
    assert_eq!(content.load::<SpriteFont>("Fonts/Hud").unwrap().get().glyphs.len(), 95);
    content.load::<SpriteFont>("Fonts/Score").unwrap();
    content.load::<SoundEffect>("Sounds/Coin").unwrap();
    content.load::<Song>("Music/Theme").unwrap();
}

#[test]
fn platformer_loads_in_our_runtime() {
    let studio = platformer();
    assert_eq!(studio.build(&[]).summary()["built"], 49);
    let content = ContentManager::new(studio.output("")).unwrap();
    for name in studio.outputs().iter().filter_map(|file| file.strip_suffix(".xnb")) {
        match name.split('/').next().unwrap() {
            "Sounds" => assert!(!content.load::<SoundEffect>(name).unwrap().get().data.is_empty()),
            "Fonts" => assert_eq!(content.load::<SpriteFont>(name).unwrap().get().line_spacing, 22),
            _ => assert!(content.load::<Texture2D>(name).unwrap().get().width > 0),
        }
    }
}

#[track_caller]
fn assert_loads_in_fna(studio: &Studio) {
    let rows = fna_probe(studio.output(""));
    assert!(!rows.is_empty());
    rows.iter().for_each(|row| assert_eq!(row["ok"], true, "{row}"));
}

#[test]
#[ignore = "needs FNA"]
fn projects_load_in_fna_compressed_or_not() {
    let example = example();
    // FNA has no class for the sample game's level.
    example.delete("Levels/Island.xml");
    for studio in [example, platformer()] {
        for settings in [&[][..], &["--compress=lzx", "--set=mipmaps=true", "--set=format=dxt"]] {
            studio.build(settings);
            assert_loads_in_fna(&studio);
        }
    }
}

#[test]
#[ignore = "needs FNA"]
fn every_shape_and_format_of_texture_loads_in_fna() {
    let studio = Studio::new();
    for name in [
        "dds/LobbyCube.dds",
        "dds/smallnoise3d.dds",
        "dds/tree01S.dds",
        "dds/cat_n.dds",
        "hdr/image1.hdr",
        "png16/RGBA16.png",
    ] {
        studio.write(name, std::fs::read(corpus(&format!("textures/formats/{name}"))).unwrap());
    }
    for format in [
        "auto",
        "color",
        "dxt",
        "16-bit",
        "source",
        "rgba1010102",
        "alpha8",
        "single",
        "vector4",
        "half-vector4",
    ] {
        studio.build(&["--set=mipmaps=true", &format!("--set=format={format}")]);
        assert_loads_in_fna(&studio);
    }
}
