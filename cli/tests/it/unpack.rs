//! `unpack`, and building what it made.

use std::collections::BTreeMap;
use std::path::Path;

use cna_formats::xnb::Container;
use cna_formats::{
    Compression, Effect, Header, SoundEffect, SpriteFont, SurfaceFormat, Texture2D, Value,
    WaveFormat, Xnb,
};
use cna_testkit::{copy_folder, corpus, files_below};

use crate::studio::{Run, Studio, contents, noise, png, read_xnb};

/// A studio whose `Game` folder has these files of the corpus, unpacked into `Content`.
fn unpacked(files: &[&str]) -> Studio {
    let studio = Studio::new();
    for file in files {
        let name = file.rsplit('/').next().unwrap();
        studio.write(&format!("../Game/{name}"), std::fs::read(corpus(file)).unwrap());
    }
    assert_eq!(unpack(&studio).succeeded().stderr, "");
    studio
}

fn unpack(studio: &Studio) -> Run {
    studio.run(&["unpack", "Game", "-o", "Content", "--json"])
}

fn compile(studio: &Studio, name: &str, value: impl Into<Value>) {
    let xnb = Xnb::new(Header::default(), value);
    studio.write(&format!("../Game/{name}.xnb"), cna_writers::xnb::to_vec(&xnb).unwrap());
}

/// Each file's header and payload, or its bytes if it has none.
fn payloads(folder: &Path) -> BTreeMap<String, (Option<Header>, Vec<u8>)> {
    let open = |bytes: Vec<u8>| match Container::open(&bytes) {
        Ok(container) => (Some(container.header), container.payload.into_owned()),
        Err(_) => (None, bytes),
    };
    contents(folder).into_iter().map(|(name, bytes)| (name, open(bytes))).collect()
}

/// Builds, and gives the files that differ from the game's.
pub fn rebuild(studio: &Studio) -> Vec<String> {
    studio.build(&[]);
    let (ours, theirs) = (payloads(&studio.output("")), payloads(&studio.path("Game")));
    assert!(ours.keys().eq(theirs.keys()));
    theirs.into_iter().filter(|(name, file)| ours[name] != *file).map(|(name, _)| name).collect()
}

#[test]
fn the_whole_corpus_comes_back() {
    let studio = Studio::new();
    copy_folder(&corpus("xnb"), &studio.path("Game"));
    for file in
        files_below(&corpus("pairs")).iter().filter(|file| file.extension().unwrap() == "xnb")
    {
        studio.write(
            &format!("../Game/pairs/{}", file.strip_prefix(corpus("pairs")).unwrap().display()),
            std::fs::read(file).unwrap(),
        );
    }
    let run = unpack(&studio).succeeded();
    assert_eq!(rebuild(&studio), [""; 0]);

    let assets = run.events("unpacked");
    assert_eq!(assets.len(), 180);
    let raw = assets
        .iter()
        .filter(|asset| asset["sources"].is_null())
        .map(|asset| asset["file"].as_str().unwrap());
    let is_readable = |file: &&str| {
        let xnb = cna_formats::xnb::read(&std::fs::read(studio.path("Game").join(file)).unwrap());
        xnb.is_ok()
    };
    assert_eq!(raw.filter(is_readable).collect::<Vec<_>>(), [""; 0], "{}", run.stderr);
    assert!(run.stderr.contains("RolePlayingGameData.Map"), "an unknown reader is named");
}

#[test]
fn an_edited_picture_changes_only_its_asset_and_keeps_its_format() {
    let studio = unpacked(&[
        "pairs/dpsf-lzx/xnb/Textures/Ball.xnb",
        "pairs/dpsf-lzx/xnb/Textures/Arrow.xnb",
        "xnb/monogame/monogame-tests/Textures/Logo_65x64_16bit.xnb",
    ]);
    for name in ["Ball", "Logo_65x64_16bit"] {
        studio.write(
            &format!("{name}.png"),
            png(5, 3, |x, _| [255, 0, 255, if x == 0 { 255 } else { 136 }]),
        );
    }
    assert_eq!(rebuild(&studio), ["Ball.xnb", "Logo_65x64_16bit.xnb"]);
    for name in ["Ball.xnb", "Logo_65x64_16bit.xnb"] {
        let [ours, theirs] =
            [studio.output(name), studio.path("Game").join(name)].map(|path| read_xnb(&path));
        assert_eq!((ours.header, &ours.readers), (theirs.header, &theirs.readers));
        let [ours, theirs] = [ours, theirs].map(|xnb| Texture2D::try_from(xnb.root).unwrap());
        assert_eq!((ours.format, ours.width, ours.height), (theirs.format, 5, 3));
    }
    assert_eq!(read_xnb(&studio.output("Ball.xnb")).header.compression, Compression::Lzx);
    assert_eq!(studio.texture("Ball").levels[0][..8], [255, 0, 255, 255, 136, 0, 136, 136]);
}

#[test]
fn an_edited_sound_keeps_its_codec_and_loops_whole() {
    let names = ["tone_mono_44khz_msadpcm", "tone_mono_44khz_16bit"];
    let files = names.map(|name| format!("xnb/monogame/monogame-tests/Audio/{name}.xnb"));
    let studio = unpacked(&files.each_ref().map(String::as_str));
    let edit = std::fs::read(corpus("audio/wav/tone_stereo_44khz_24bit.wav")).unwrap();
    names.iter().for_each(|name| studio.write(&format!("{name}.wav"), &edit));
    studio.build(&[]);
    let sounds = names.map(|name| SoundEffect::try_from(studio.asset(name)).unwrap());
    let facts = sounds.map(|sound| {
        (sound.format.tag, sound.format.channels, sound.loop_length * 2 / sound.format.sample_rate)
    });
    assert_eq!(facts, [(WaveFormat::MS_ADPCM, 2, 1), (WaveFormat::PCM, 2, 1)]);
}

#[test]
fn every_premultiplied_value_and_hidden_colour_survives_many_trips() {
    let studio = Studio::new();
    let texture = |pixel: fn(u8, u8) -> [u8; 4]| Texture2D {
        format: SurfaceFormat::Color,
        width: 256,
        height: 256,
        levels: vec![
            (0..=255)
                .flat_map(|alpha| (0..=255).flat_map(move |color| pixel(color, alpha)))
                .collect(),
        ],
    };
    compile(&studio, "premultiplied", texture(|color, alpha| [color.min(alpha), 0, alpha, alpha]));
    compile(&studio, "straight [1]", texture(|color, alpha| [color, 0, 255, alpha]));
    for _ in 0..3 {
        assert_eq!(unpack(&studio).succeeded().summary()["unpacked"], 2);
        assert!(!studio.source("premultiplied.original").exists());
        assert_eq!(rebuild(&studio), [""; 0]);
        copy_folder(&studio.output(""), &studio.path("Game"));
        std::fs::remove_dir_all(studio.source("")).unwrap();
    }
}

#[test]
fn every_surface_format_comes_back_with_any_bits() {
    use cna_formats::{Numbered, Texture3D, TextureCube};
    let (studio, mut random) = (Studio::new(), fastrand::Rng::with_seed(9));
    for &format in SurfaceFormat::ALL.iter().filter(|format| {
        !format.to_string().starts_with("Astc") && !format.to_string().contains("Explicit")
    }) {
        let mut levels = |count: usize, depth: usize| -> Vec<Vec<u8>> {
            let len =
                |level: usize| format.level_len(8 >> level, 8 >> level) * (depth >> level).max(1);
            (0..count).map(|level| (0..len(level)).map(|_| random.u8(..)).collect()).collect()
        };
        for count in [1, 2, 4] {
            compile(
                &studio,
                &format!("{format}-{count}"),
                Texture2D { format, width: 8, height: 8, levels: levels(count, 1) },
            );
        }
        if format.is_xna() && format != SurfaceFormat::HdrBlendable {
            compile(
                &studio,
                &format!("{format}-cube"),
                TextureCube { format, size: 8, faces: std::array::from_fn(|_| levels(4, 1)) },
            );
            if !format.is_compressed() {
                compile(
                    &studio,
                    &format!("{format}-volume"),
                    Texture3D { format, width: 8, height: 8, depth: 2, levels: levels(2, 2) },
                );
            }
        }
    }
    assert_eq!(unpack(&studio).succeeded().stderr, "");
    assert_eq!(rebuild(&studio), [""; 0]);
}

#[test]
fn a_font_is_a_sheet_and_metrics_that_can_each_be_edited() {
    let studio = unpacked(&[
        "pairs/character-editor/xnb/gfx/Arial.xnb",
        "xnb/monogame/platformer/iOS/Fonts/Hud.xnb",
    ]);
    let font = |name| SpriteFont::try_from(studio.asset(name)).unwrap();
    assert_eq!(rebuild(&studio), [""; 0]);
    let (original, metrics) =
        (font("Arial"), std::fs::read_to_string(studio.source("Arial.metrics")).unwrap());
    studio.write("Arial.metrics", metrics.replace("line-spacing = 22", "line-spacing = 30"));
    studio.build(&[]);
    assert!(font("Arial") == SpriteFont { line_spacing: 30, ..original });

    ["Arial.png", "Hud.png"].iter().for_each(|name| studio.write(name, noise(256, 1)));
    assert_eq!(studio.build(&[]).codes(), ["texture-format-changed"]);
    assert_eq!(
        [font("Arial").texture.format, font("Hud").texture.format],
        [SurfaceFormat::Dxt3, SurfaceFormat::Color]
    );

    studio.write("Arial.png", noise(8, 1));
    studio.delete("Hud.metrics");
    studio.try_build(&[]).assert(
        1,
        &["Arial.metrics:", "outside the 8 x 8 sheet", "needs Hud.metrics, which is missing"],
    );
}

#[test]
fn data_and_effects_become_files_of_their_own() {
    let studio = Studio::new();
    compile(&studio, "scores", Value::list(vec![3, 1, 4]));
    compile(&studio, "glow", Effect { bytecode: b"\xCF\x0B\xF0\xBCanything".to_vec() });
    unpack(&studio).succeeded();
    assert_eq!(rebuild(&studio), [""; 0]);
    assert!(studio.source("glow.fxb").exists());
    let xml = std::fs::read_to_string(studio.source("scores.xml")).unwrap();
    studio.write("scores.xml", xml.replace("3 1 4", "2 7"));
    assert_eq!(rebuild(&studio), ["scores.xnb"]);
    assert_eq!(studio.asset("scores"), Value::list(vec![2, 7]));
}

#[test]
fn damaged_files_are_named_and_the_batch_goes_on() {
    let studio = Studio::new();
    let good = std::fs::read(corpus("pairs/dpsf-lzx/xnb/Textures/Ball.xnb")).unwrap();
    studio.write("../Game/good.xnb", &good);
    studio.write("../Game/cut.xnb", &good[..500]);
    studio.write("../Game/zipped.xnb", b"\x1F\x8B\x08 and so on");
    studio.write("../Game/loose.xnb", &good);
    studio.write("../Game/Loose.png", "the game's own");
    unpack(&studio)
        .assert(1, &["Game/cut.xnb", "gzip", "the game has a file loose.png of its own"]);
    assert!(studio.source("good.png").exists());
    assert_eq!(rebuild(&studio), [""; 0]);
    unpack(&studio).assert(2, &["Content is not empty"]);
}

#[test]
fn a_lone_file_brings_what_it_names_but_nothing_from_outside_its_folder() {
    let studio = Studio::new();
    let song = corpus("xnb/monogame/windows/uncompressed/song/one_two_three.xnb");
    studio.run(&["unpack", song.to_str().unwrap(), "-o", "Song"]).succeeded();
    assert!(contents(&studio.path("Song")).keys().eq([
        "content.toml",
        "one_two_three.media",
        "one_two_three.ogg"
    ]));

    studio.write("../secret.ogg", "secret");
    compile(&studio, "song", cna_formats::Song { file: "../secret.ogg".into(), duration_ms: 1 });
    studio.run(&["unpack", "Game/song.xnb", "-o", "Deep/Out"]).succeeded();
    assert!(contents(&studio.path("Deep")).keys().eq(["Out/content.toml", "Out/song.media"]));
}

#[test]
fn content_in_folders_named_bin_and_obj_comes_back() {
    let studio = Studio::new();
    ["Obj/tree", "bin/lid"].iter().for_each(|name| compile(&studio, name, Value::list(vec![1])));
    unpack(&studio).succeeded();
    assert_eq!(studio.build(&[]).summary()["output"], "Content/bin_");
    assert_eq!(contents(&studio.source("bin_")), contents(&studio.path("Game")));
}

#[test]
fn a_model_is_a_gltf_that_assimp_opens_with_its_texture() {
    let studio = Studio::new();
    studio
        .run(&[
            "unpack",
            corpus("pairs/particle3d/xnb/grid.xnb").to_str().unwrap(),
            "-o",
            "Content",
        ])
        .succeeded();
    assert!(contents(&studio.source("")).keys().eq([
        "checker_0.dds",
        "content.toml",
        "grid.0.preview.png",
        "grid.bin",
        "grid.gltf"
    ]));
    let facts =
        Run::of(std::process::Command::new("assimp").arg("info").arg(studio.source("grid.gltf")))
            .succeeded()
            .stdout;
    assert!(facts.contains("grid.0.preview.png"), "{facts}");
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["checker_0.xnb", "grid.xnb"]);
}

#[test]
fn a_sound_with_an_odd_header_takes_any_replacement() {
    let studio = Studio::new();
    let (format, data) = (WaveFormat::pcm(1, 8000, 16), vec![0; 1600]);
    let odd = SoundEffect { format, data, loop_start: 0, loop_length: 800, duration_ms: 99 };
    compile(&studio, "beep", odd);
    unpack(&studio).succeeded();
    assert_eq!(rebuild(&studio), [""; 0]);
    studio
        .write("beep.wav", std::fs::read(corpus("audio/wav/tone_stereo_44khz_24bit.wav")).unwrap());
    studio.build(&[]);
    let sound = SoundEffect::try_from(studio.asset("beep")).unwrap();
    assert_eq!(sound.format, WaveFormat::pcm(2, 44_100, 16));
}

#[test]
fn an_old_games_textures_can_be_repainted() {
    let studio = Studio::new();
    let header = Header { version: cna_formats::Version::Xna31, ..Header::default() };
    let bgra = |pixel: [u8; 4]| Texture2D {
        format: SurfaceFormat::Bgra32,
        width: 1,
        height: 1,
        levels: vec![pixel.into()],
    };
    let old = Xnb::new(header, bgra([1, 2, 3, 255]));
    studio.write("../Game/a.xnb", cna_writers::xnb::to_vec(&old).unwrap());
    unpack(&studio).succeeded();
    ["a.png", "new.png"]
        .iter()
        .for_each(|name| studio.write(name, png(1, 1, |_, _| [10, 20, 30, 255])));
    assert_eq!(studio.build(&[]).codes(), [""; 0]);
    assert_eq!(["a", "new"].map(|it| studio.texture(it)), [[30, 20, 10, 255]; 2].map(bgra));
}

#[test]
fn new_sources_are_built_for_the_games_own_runtime() {
    let target = |file: &str, contents: &[u8], options: &[&str]| {
        let studio = Studio::new();
        compile(&studio, "number", 1);
        studio.write(&format!("../Game/{file}"), contents);
        studio.run(&[&["unpack", "Game", "-o", "Content"], options].concat()).succeeded();
        assert_eq!(rebuild(&studio), [""; 0]);
        let manifest = std::fs::read_to_string(studio.source("content.toml")).unwrap();
        manifest.parse::<toml::Table>().unwrap()["target"].as_str().unwrap().to_owned()
    };
    let mgfx = Xnb::new(Header::default(), Effect { bytecode: b"MGFX\x0a\0".into() });
    assert_eq!(target("a.xnb", &cna_writers::xnb::to_vec(&mgfx).unwrap(), &[]), "monogame");
    assert_eq!(target("Theme.wma", b"", &[]), "xna");
    assert_eq!(target("Theme.ogg", b"", &[]), "fna");
    assert_eq!(target("Theme.wma", b"", &["--target", "monogame"]), "monogame");
}
