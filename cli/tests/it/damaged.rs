//! Cut and overwritten copies of every kind of input, in 2 GiB of address space.

use std::path::{Path, PathBuf};
use std::process::Command;

use cna_testkit::{copy_folder, corpus, files_below, repository, write_file};
use fastrand::Rng;

use crate::studio::*;

/// With this side a picture is just within the limits, and larger than the memory.
const SIDE: u16 = 23_000;

fn ours(path: &str) -> PathBuf {
    repository().join("testdata").join(path)
}

fn read(path: impl AsRef<Path>) -> Vec<u8> {
    std::fs::read(path).unwrap()
}

fn make(studio: &Studio, command: &str) {
    let mut words = command.split(' ');
    Run::of(Command::new(words.next().unwrap()).args(words).current_dir(studio.path("")))
        .succeeded();
}

/// Runs the program, which must end by itself, without a panic, and naming a file in each error.
fn run_capped(studio: &Studio, arguments: &[&str]) -> Run {
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -v 2097152; ulimit -t 60; "$0" --json "$@""#, PROGRAM]);
    command.args(arguments).current_dir(studio.path("")).env_remove("CNA_CONTENT_CACHE");
    // Each thread's stack takes address space.
    let run = Run::of(command.env("RAYON_NUM_THREADS", "2"));
    assert!(run.status <= 2 && !run.stderr.contains("panicked"), "{arguments:?}: {}", run.stderr);
    let errors: Vec<_> =
        run.events("diagnostic").into_iter().filter(|it| it["severity"] == "error").collect();
    assert_eq!(run.status == 0, errors.is_empty(), "{arguments:?}: {}", run.stderr);
    for error in errors {
        assert!(error["file"].is_string() && error["code"] != "internal", "{error}");
        assert!(error["message"].as_str().unwrap().len() < 4000, "{}", error["file"]);
    }
    run
}

fn put(whole: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut copy = whole.to_vec();
    copy[offset..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new);
    copy
}

/// A number of a text made huge, or else bytes changed, mostly in the header.
fn overwritten(whole: &[u8], random: &mut Rng) -> Vec<u8> {
    const NUMBERS: [&str; 5] = ["0", "-1", "150000000", "4294967295", "1e39"];
    const WORDS: [[u8; 4]; 5] =
        [[0; 4], [255; 4], [0x4e; 4], [255, 255, 255, 127], [127, 255, 255, 255]];
    let reach = random.choice([48, 200, whole.len()]).unwrap();
    let offset = random.usize(..whole.len().min(reach));
    let digit = (offset..whole.len()).find(|&at| whole[at].is_ascii_digit());
    match digit.filter(|_| !whole.contains(&0) && random.bool()) {
        Some(at) => {
            let end = at + whole[at..].iter().take_while(|it| it.is_ascii_digit()).count();
            [&whole[..at], random.choice(NUMBERS).unwrap().as_bytes(), &whole[end..]].concat()
        }
        None if random.bool() => put(whole, offset, &[random.u8(..)]),
        None => put(whole, offset, &random.choice(WORDS).unwrap()),
    }
}

fn cuts(whole: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    [0, 21, whole.len() / 2, whole.len() * 3 / 4].map(|len| whole[..len].to_vec()).into_iter()
}

fn copies(whole: &[u8], overwrites: usize, random: &mut Rng) -> Vec<Vec<u8>> {
    cuts(whole).chain((0..overwrites).map(|_| overwritten(whole, random))).collect()
}

/// Many damaged files for one build, each in a folder of its own.
struct Batch {
    studio: Studio,
    random: Rng,
    folders: usize,
    /// The folders in which an asset has to fail.
    doomed: Vec<(usize, String)>,
}

impl Batch {
    fn new() -> Self {
        Self { studio: Studio::new(), random: Rng::with_seed(13), folders: 0, doomed: Vec::new() }
    }

    /// Adds `bytes` in the place of the first of `files`.
    fn add(&mut self, files: &[PathBuf], bytes: &[u8], is_doomed: bool) {
        self.folders += 1;
        let name =
            |file: &Path| format!("{}/{}", self.folders, file.file_name().unwrap().display());
        files[1..].iter().for_each(|file| self.studio.write(&name(file), read(file)));
        self.studio.write(&name(&files[0]), bytes);
        let title = format!("{} of {} bytes", name(&files[0]), bytes.len());
        self.doomed.extend(is_doomed.then_some((self.folders, title)));
    }

    /// Adds copies of the first of `files`. No cut goes unnoticed, unless it `may_end_anywhere`.
    fn sweep(&mut self, files: &[PathBuf], overwrites: usize, may_end_anywhere: bool) {
        let whole = read(&files[0]);
        for bytes in copies(&whole, overwrites, &mut self.random) {
            self.add(
                files,
                &bytes,
                !may_end_anywhere && whole[..whole.len() - 1].starts_with(&bytes),
            );
        }
    }

    fn build(self, arguments: &[&str]) {
        let run = run_capped(&self.studio, &[&["build"], arguments].concat());
        let failed = run.each("failed", "source");
        for (folder, title) in self.doomed {
            let prefix = format!("{folder}/");
            assert!(failed.iter().any(|it| it.starts_with(&prefix)), "{title} was built");
        }
    }
}

#[test]
fn images() {
    let (mut batch, formats) = (Batch::new(), corpus("textures/formats"));
    let (little, big) = (SIDE.to_le_bytes().repeat(2), SIDE.to_be_bytes().repeat(2));
    let wide = u32::from(SIDE).to_le_bytes().repeat(2);
    for (name, size) in [
        ("pngsuite/basi3p04.png", None),
        ("tga/rocket_proj.tga", Some((12, &little))),
        ("bmp/pal8rle.bmp", Some((18, &wide))),
        ("other/LogoOnly_64px.gif", Some((6, &little))),
        ("jpg/jpg-progressive.jpg", Some((163, &big))),
        ("hdr/rgbr4x4.hdr", None),
        ("dds/SampleCube64DXT1Mips.dds", Some((12, &wide))),
    ] {
        let file = [formats.join(name)];
        batch.sweep(&file, 20, false);
        size.inspect(|(offset, size)| batch.add(&file, &put(&read(&file[0]), *offset, size), true));
    }
    use image::ImageFormat::{Pnm, Tga, Tiff, WebP};
    for (name, format) in [("a.tif", Tiff), ("a.webp", WebP), ("a.pnm", Pnm)] {
        let file = [batch.studio.path(name)];
        write_file(&file[0], encoded(format, 40, 40, |x, y| [(x * y) as u8, x as u8, 0, 255]));
        batch.sweep(&file, 20, false);
    }
    // This one is long enough to hold the size that it claims.
    let mut tga = put(&encoded(Tga, 1, 1, |_, _| [0; 4]), 12, &little);
    tga.resize(5 << 20, 0);
    batch.add(&["long.tga".into()], &tga, true);
    batch.build(&[]);
}

#[test]
fn sounds() {
    let mut batch = Batch::new();
    batch.studio.write("content.toml", "[[rule]]\nmatch = '*/full_*'\nas = 'sound-effect'");
    make(&batch.studio, "ffmpeg -v error -f lavfi -i sine=d=0.3 a.aiff -movflags faststart a.m4a");
    for (file, overwrites) in [
        (corpus("audio/wav/tone_mono_44khz_imaadpcm.wav"), 20),
        (ours("Content/Sounds/Engine.wav"), 20),
        (corpus("audio/tagged/full_test.flac"), 10),
        (corpus("audio/tagged/full_test.mp3"), 10),
        (ours("Content/Music/Evening.ogg"), 10),
        (batch.studio.path("a.aiff"), 10),
        (batch.studio.path("a.m4a"), 4),
        (corpus("audio/tagged/full_test.opus"), 2),
        (corpus("audio/compressed/rock_loop_stereo.wma"), 0),
        (corpus("audio/wav/musicmono_xwma.wav"), 0),
    ] {
        batch.sweep(&[file], overwrites, false);
    }
    let flac = [corpus("audio/tagged/full_test.flac")];
    batch.add(&flac, read(&flac[0]).split_last().unwrap().1, true);
    batch.build(&[]);

    let mut copied = Batch::new();
    copied.sweep(&[corpus("audio/compressed/rock_loop_stereo.mp3")], 10, false);
    copied.build(&["--target", "xna", "--set", "song-codec=mp3"]);
}

#[test]
fn videos() {
    let mut batch = Batch::new();
    make(&batch.studio, "ffmpeg -v error -f lavfi -i testsrc=d=1:s=32x32 a.avi a.mkv a.wmv");
    make(&batch.studio, "ffmpeg -v error -i a.avi -movflags faststart a.mp4");
    for name in ["a.avi", "a.mkv", "a.wmv", "a.mp4"] {
        let (file, whole) = ([batch.studio.path(name)], read(batch.studio.path(name)));
        batch.add(&file, &whole[..whole.len() * 3 / 4], true);
    }
    let theora = [corpus("video/sample.ogv")];
    batch.sweep(&theora, 10, false);
    // Its frames are copied, not decoded.
    let whole = read(&theora[0]);
    batch.add(&theora, &put(&whole, whole.len() - 20, b"damage"), true);
    batch.build(&[]);
}

#[test]
fn a_cut_that_proves_nothing_gives_a_warning() {
    let studio = Studio::new();
    let (ogg, wav) =
        (read(ours("Content/Music/Evening.ogg")), read(ours("Content/Sounds/Engine.wav")));
    studio.write("a.ogg", &ogg[..ogg.windows(4).rposition(|it| it == b"OggS").unwrap()]);
    studio.write("b.wav", &wav[..wav.windows(4).rposition(|it| it == b"smpl").unwrap()]);
    studio.write("tagged.ogg", [&ogg[..], b"TAG", &[0; 125]].concat());
    assert_eq!(studio.build(&[]).each("diagnostic", "file"), ["Content/a.ogg", "Content/b.wav"]);
}

#[test]
fn models() {
    let mut batch = Batch::new();
    write_file(batch.studio.path("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    make(&batch.studio, "assimp export a.obj a.ply -fplyb");
    let meshopt =
        ["gltf", "bin"].map(|it| corpus(&format!("gltf/extensions/meshopt/BoxMeshopt.{it}")));
    batch.sweep(&meshopt, 20, false);
    for (file, overwrites, may_end_anywhere) in [
        (corpus("gltf/khronos/BoxTextured/glTF-Binary/BoxTextured.glb"), 20, false),
        (corpus("gltf/extensions/draco/Box_Draco.glb"), 20, false),
        (corpus("models/fbx/animated-7.4-binary/NonSkeletonAnimated.fbx"), 20, false),
        (corpus("models/x/cube_on_plane.x"), 20, false),
        (corpus("models/x/Airplane/airplane 2.x"), 5, false),
        (ours("models/sail.fbx"), 20, true),
        (ours("models/step.obj"), 20, true),
        (batch.studio.path("a.ply"), 0, false),
    ] {
        batch.sweep(&[file], overwrites, may_end_anywhere);
    }
    let accessor = r#"{"count": 150000000, "componentType": 5126, "type": "VEC3"}"#;
    let mesh = r#"{"primitives": [{"attributes": {"POSITION": 0}}]}"#;
    let unbacked = format!(
        r#"{{"asset": {{"version": "2.0"}}, "accessors": [{accessor}], "meshes": [{mesh}]}}"#
    );
    batch.add(&["a.gltf".into()], unbacked.as_bytes(), true);
    let counted = String::from_utf8(read(&meshopt[0])).unwrap();
    let counted = counted.replace(r#""count": 24"#, r#""count": 250000000"#);
    batch.add(&meshopt, counted.as_bytes(), true);
    batch.build(&[]);
}

#[test]
fn fonts_and_texts() {
    let mut batch = Batch::new();
    let content =
        |names: &[&str]| Vec::from_iter(names.iter().map(|it| ours(&format!("Content/{it}"))));
    batch.sweep(&content(&["Fonts/Pebble.ttf", "Fonts/Hud.spritefont"]), 20, false);
    batch.sweep(&content(&["Fonts/Hud.spritefont", "Fonts/Pebble.ttf"]), 10, false);
    batch.sweep(&content(&["Shaders/Dusk.fx"]), 20, false);
    batch.sweep(&content(&["Data/Prices.xml"]), 20, true);
    batch.sweep(&content(&["Audio/Game.xact", "Audio/Chime.wav", "Audio/Step.wav"]), 20, true);
    batch.sweep(&[corpus("xact/dxsdk-play-cue/Tut01_PlayCue.xap")], 20, false);

    let (font, fonts) =
        (read(ours("Content/Fonts/Pebble.ttf")), ["Fonts/Pebble.ttf", "Fonts/Hud.spritefont"]);
    batch.add(&content(&fonts), &font[..font.len() - 8], true);
    batch.add(&["a.xact".into()], b"", true);
    batch.add(&["a.fx".into()], &vec![b';'; 16 << 20], true);
    for (name, start, level) in [
        ("a.spritefont", "", "<a>"),
        ("a.xml", "<XnaContent><Asset Type=\"", "a["),
        ("a.xap", "", "a {\n"),
        ("a.xact", "a = ", "["),
        ("a.fx", "float a = ", "("),
        ("a.x", "xof 0303txt 0032", "a {"),
        ("a.gltf", "{\"extras\": ", "["),
        ("a.fbx", "", "a: {\n"),
    ] {
        let nested = format!("{start}{}\"/></XnaContent>", level.repeat(100_000));
        batch.add(&[name.into()], nested.as_bytes(), name != "a.xml");
    }
    batch.build(&[]);
}

#[test]
fn projects_and_schemas() {
    let (studio, mut random) = (Studio::new(), Rng::with_seed(13));
    studio.write("Island.xml", read(ours("Content/Levels/Island.xml")));
    let game =
        ["Game", "Framework"].map(|it| repository().join(format!("data/tests/game/{it}.cs")));
    Run::of(
        Command::new("mcs")
            .args(["-t:library", "-out:Game.dll"])
            .args(game)
            .current_dir(studio.path("")),
    )
    .succeeded();
    for (file, arguments) in [
        (studio.path("Game.dll"), ["schema", "Content/Game.dll", "-o", "Game.cnaschema"]),
        (ours("Content/Levels/Starfall.cnaschema"), ["build", "Content", "-o", "bin"]),
        (
            corpus("projects/NeonShooter/NeonShooter.mgcb"),
            ["build", "Content/NeonShooter.mgcb", "-o", "a"],
        ),
        (
            corpus("projects/NeonShooter/NeonShooter.contentproj"),
            ["build", "Content/NeonShooter.contentproj", "-o", "b"],
        ),
        (ours("Content/content.toml"), ["build", "Content", "-o", "bin"]),
    ] {
        for bytes in copies(&read(&file), 8, &mut random) {
            studio.write(file.file_name().unwrap().to_str().unwrap(), bytes);
            run_capped(&studio, &arguments);
        }
    }
}

#[test]
fn compiled_files() {
    let (studio, mut random) = (Studio::new(), Rng::with_seed(13));
    copy_folder(&ours("Content"), &studio.path("Content"));
    studio.build(&[]);
    studio.build(&["-o", "packed", "--target", "monogame", "--compress", "lz4"]);
    let mut files = files_below(&studio.output("Audio"));
    let assets = ["Fonts/Hud", "Models/Pyramid", "Shaders/Dusk", "Sounds/Engine", "Data/Prices"];
    files.extend(assets.map(|it| studio.output(&format!("{it}.xnb"))));
    files.extend([
        studio.path("packed/Shaders/Dusk.xnb"),
        corpus("xnb/xna/fonts-lzx/detailsFont.xnb"),
    ]);

    let mut cut_count = 0;
    for (number, file) in files.iter().enumerate() {
        let (whole, extension) = (read(file), file.extension().unwrap().display());
        for (copy, bytes) in copies(&whole, 12, &mut random).into_iter().enumerate() {
            let folder = if bytes.len() < whole.len() { "cut" } else { "overwritten" };
            cut_count += usize::from(folder == "cut");
            let path = format!("damaged/{folder}/{number}-{copy}/a.{extension}");
            write_file(studio.path(&path), bytes);
            if copy % 4 == 2 {
                assert!(run_capped(&studio, &["inspect", &path]).status != 0 || folder != "cut");
                let output = if file.ends_with("Engine.xnb") { "a.wav" } else { "a.png" };
                if cfg!(feature = "runtime") {
                    run_capped(&studio, &["render", &path, "-o", output]);
                }
            }
        }
    }
    assert_eq!(run_capped(&studio, &["verify", "damaged/cut"]).summary()["failed"], cut_count);
    run_capped(&studio, &["verify", "damaged/overwritten"]);
    run_capped(&studio, &["unpack", "damaged", "-o", "unpacked"]);

    let effect: cna_formats::Effect = studio.asset("Shaders/Dusk").try_into().unwrap();
    let studio = Studio::new();
    studio.write("content.toml", "[[rule]]\nmatch = '*.fxb'\nas = 'effect-binary'");
    studio.write("whole.fxb", &effect.bytecode);
    cuts(&effect.bytecode).for_each(|it| studio.write(&format!("{}.fxb", it.len()), it));
    assert_eq!(studio.build(&[]).codes(), ["damaged-file"; 4]);
}
