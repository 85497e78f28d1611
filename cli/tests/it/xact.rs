//! XACT projects and banks through the commands.

use cna_testkit::{copy_folder, corpus};

use crate::studio::Studio;

#[test]
fn a_project_builds_verifies_unpacks_and_builds_again() {
    let studio = Studio::new();
    copy_folder(&corpus("xact/dxsdk-stream"), &studio.source("Audio"));
    let banks = ["InMemoryWaveBank.xwb", "Sounds.xsb", "StreamingWaveBank.xwb", "Tut02_Stream.xgs"]
        .map(|name| format!("Audio/{name}"));
    studio.build(&["--cache", "cache", "--depfile", "deps"]);
    assert_eq!(studio.outputs(), banks);
    let dependencies = std::fs::read_to_string(studio.path("deps")).unwrap();
    assert!(dependencies.contains("Tut02_Stream.xgs:") && dependencies.contains("song3.wav"));
    std::fs::remove_dir_all(studio.output("")).unwrap();
    assert_eq!(studio.build(&["--cache", "cache"]).summary()["cached"], 3);

    assert_eq!(
        studio.run(&["verify", "Content/bin", "--target", "xna", "--json"]).succeeded().summary()["files"],
        4
    );
    let shown =
        studio.command(&["inspect", "Content/bin/Audio/Sounds.xsb"]).output().unwrap().stdout;
    assert!(
        ["song3", "StreamingWaveBank/#3"]
            .iter()
            .all(|it| String::from_utf8_lossy(&shown).contains(it))
    );
    for (path, folder) in [("Content/bin", "Mod"), ("Content/bin/Audio/Sounds.xsb", "Lone")] {
        assert_eq!(
            studio.run(&["unpack", path, "-o", folder, "--json"]).succeeded().summary()["unpacked"],
            4
        );
    }
    studio.run(&["build", "Mod"]).succeeded();
    for name in &banks {
        assert!(
            std::fs::read(studio.output(name)).unwrap()
                == std::fs::read(studio.path("Mod/bin").join(name)).unwrap()
        );
    }
}

#[test]
fn verify_finds_what_is_damaged_or_missing() {
    let studio = Studio::new();
    let mut sounds = std::fs::read(corpus("xact/dxsdk-play-cue/Sounds.xsb")).unwrap();
    sounds[205] += 1;
    studio.write("Sounds.xsb", &sounds);
    studio.run(&["verify", "Content"]).assert(0, &["bank-checksum", "no .xgs file", "`Wave Bank`"]);
    studio.run(&["verify", "Content", "--target", "xna"]).assert(1, &["bank-checksum"]);
    studio.write("Sounds.xsb", &sounds[..250]);
    studio
        .run(&["inspect", "Content/Sounds.xsb"])
        .assert(1, &["damaged-file", "in event 0 of track 0 of sound 0"]);
    studio.run(&["unpack", "Content", "-o", "Mod"]).assert(1, &["damaged-file", "kept as it is"]);
}

#[test]
fn a_content_project_builds_its_xact_item() {
    let studio = Studio::new();
    copy_folder(&corpus("xact/monogame-tests"), &studio.source("Audio"));
    let item = r#"<Compile Include="Audio\Tests.xap"><Name>Tests</Name><Importer>XactImporter</Importer><Processor>XactProcessor</Processor></Compile>"#;
    studio.write("Game.contentproj", format!("<Project><ItemGroup>{item}</ItemGroup></Project>"));
    studio.build(&["-o", "Content/bin"]);
    assert_eq!(studio.outputs(), ["Audio/Tests.xgs", "Audio/Tests.xsb", "Audio/Tests.xwb"]);
}

/// The rate and the stereo samples of what `render` writes for these arguments.
fn rendered(studio: &Studio, arguments: &[&str]) -> (u32, Vec<i16>) {
    studio.run(&[&["render", "-o", "out.wav"], arguments].concat()).succeeded();
    let file = std::fs::read(studio.path("out.wav")).unwrap();
    let samples = file[46..].as_chunks().0.iter().map(|bytes| i16::from_le_bytes(*bytes));
    (u32::from_le_bytes(file[24..28].try_into().unwrap()), samples.collect())
}

#[test]
fn render_records_a_cue_or_a_sound() {
    let studio = Studio::new();
    copy_folder(&corpus("xact/dxsdk-variable"), &studio.source(""));
    let (rate, samples) = rendered(&studio, &["Content/zap.wav"]);
    let source = std::fs::read(studio.source("zap.wav")).unwrap();
    assert!(
        rate == 44_100
            && samples.iter().flat_map(|it| it.to_le_bytes()).eq(source[44..].iter().copied())
    );

    let zap = rendered(&studio, &["Content/Sounds.xsb", "--cue", "zap"]);
    assert!(zap.0 == 48_000 && (100_000..140_000).contains(&zap.1.len()));
    assert!(zap == rendered(&studio, &["Content/Tut03_Variable.xap", "--cue", "zap"]));
    let crossings = |revolutions: &str| {
        let (_, samples) = rendered(
            &studio,
            &["Content/Sounds.xsb", "--cue", "engine", "--variable", revolutions],
        );
        assert_eq!(samples.len(), 2 * 48_000 * 10);
        samples.windows(2).filter(|pair| (pair[0] < 0) != (pair[1] < 0)).count()
    };
    assert!(crossings("RPM=8000") > 2 * crossings("RPM=500"));
    assert_eq!(
        rendered(&studio, &["Content/Sounds.xsb", "--cue", "song1", "--time", "0.5"]).1.len(),
        48_000
    );
    studio
        .run(&["render", "Content/Sounds.xsb", "-o", "x.wav"])
        .assert(1, &["no-such-cue", "zap, engine, song1"]);
}
