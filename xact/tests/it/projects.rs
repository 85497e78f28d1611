//! Project files as people have them.

use cna_formats::xact::*;
use cna_testkit::corpus;

use crate::studio::Studio;

const NAME: &str = "Tut01_PlayCue.xap";

fn tutorial() -> (Studio, String) {
    let studio = Studio::copy_of(&corpus("xact/dxsdk-play-cue"));
    let text = String::from_utf8(studio.read(NAME)).unwrap();
    (studio, text)
}

fn outputs(studio: &Studio) -> Vec<(String, Vec<u8>)> {
    studio
        .list("bin")
        .into_iter()
        .map(|name| (name.clone(), studio.read(&format!("bin/{name}"))))
        .collect()
}

#[test]
fn the_way_a_project_is_saved_changes_nothing() {
    let (studio, text) = tutorial();
    let expected = outputs(studio.build_cleanly());
    assert_eq!(studio.list("bin"), ["Sounds.xgs", "Sounds.xsb", "Sounds.xwb"]);
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let noted = text
        .replace("Name = zap;", "Name = zap;\nComment = Loud; too loud?\n{ Ask = Kim }\nSoon.;");
    for saved in [
        utf16,
        text.replace('\r', "").into(),
        text.replace("Volume =", "VOLUME=").into(),
        noted.into(),
    ] {
        assert!(outputs(studio.write(NAME, saved).build_cleanly()) == expected);
    }
    std::fs::create_dir(studio.path("Waves")).unwrap();
    std::fs::rename(studio.path("zap.wav"), studio.path("Waves/zap.wav")).unwrap();
    for path in [
        r"waves\ZAP.WAV",
        r"C:\Users\Kim\Game\Content\Waves\zap.wav",
        r"\\server\art\Waves\zap.wav",
    ] {
        assert!(
            outputs(studio.write(NAME, text.replace("zap.wav", path)).build_cleanly()) == expected,
            "{path}"
        );
    }
}

#[test]
fn a_wave_is_a_dependency_and_a_broken_project_keeps_its_banks() {
    let (studio, text) = tutorial();
    studio.build_cleanly();
    assert!(studio.build().built.is_empty());
    assert_eq!(studio.wave("zap.wav", &[1; 50], None).build().built, ["Sounds.xwb"]);
    studio.write(NAME, &text[..text.len() / 2]).build();
    assert_eq!(
        studio.write(NAME, text.replace("= Sounds.xsb", "= Cues.xsb")).build_cleanly().list("bin"),
        ["Cues.xsb", "Sounds.xgs", "Sounds.xsb", "Sounds.xwb"]
    );
}

#[test]
fn every_kind_of_event_is_read_from_the_editors_format() {
    let (studio, text) = tutorial();
    let events = "Set Volume Event | { | Event Header | { | Timestamp = 100; | } | Ramp | { | Initial Value = -9600; | Slope = 19.2; | Slope Delta = -0.019181; | Duration = 1000; | } | }
        Set Pitch Event | { | Event Header | { | Timestamp = 5; | Relative = 1; | Relative Event Index = 0; | } | Recurrence | { | Count = 2; | Frequency = 30; | }
            Equation | { | Operator = 1; | Operand | { | Min Random = -5; | Max Random = 5; | } | } | }
        Marker Event | { | Data = 77; | } | Stop Event | { | Immediate = 1; | Stop Cue = 1; | } | Play Wave Event";
    studio.write(NAME, text.replace("Play Wave Event", &events.replace('|', "\n"))).build_cleanly();
    let Bank::Sounds(bank) = studio.bank("bin/Sounds.xsb") else { panic!() };
    let [volume, pitch, marker, stop, _] = &bank.sounds[0].tracks[0].events[..] else { panic!() };
    assert!(
        matches!(volume, Event { time: 100, action: Action::Volume(Change::Ramp(ramp)), .. } if ramp.at(1000.0).abs() < 0.1)
    );
    assert_eq!((pitch.time, pitch.repeat), (1105, Some(Repeat { count: 2, interval: 30 })));
    assert_eq!(
        pitch.action,
        Action::Pitch(Change::Set { value: -5.0, up_to: Some(5.0), add: true })
    );
    assert_eq!(
        (&marker.action, &stop.action),
        (&Action::Marker(77), &Action::Stop(Stop { immediate: true, cue: true }))
    );
}

#[test]
fn any_sound_file_can_be_a_wave() {
    let studio = Studio::new();
    let files = cna_testkit::files_below(&corpus("audio"));
    let files: Vec<_> = files
        .iter()
        .filter(|it| it.metadata().unwrap().len() < 100_000 && it.extension().unwrap() != "opus")
        .collect();
    for (index, file) in files.iter().enumerate() {
        studio.write(&format!("{index}.snd"), std::fs::read(file).unwrap());
    }
    let waves: Vec<_> = (0..files.len()).map(|index| format!("{index}.snd")).collect();
    let outcome =
        studio.write("A.xact", format!("[[wave-bank]]\nname = 'W'\nwaves = {waves:?}")).build();
    assert!(
        outcome.diagnostics.iter().all(|it| it.file().unwrap().ends_with(".snd")),
        "{outcome:#?}"
    );
    let Bank::Waves(bank) = studio.bank("bin/W.xwb") else { panic!() };
    assert!(bank.waves.len() > 10 && bank.waves.iter().all(|wave| wave.frames > 0));
}

#[test]
fn the_manuals_examples_build() {
    let manual = std::fs::read_to_string(cna_testkit::repository().join("docs/xact.md")).unwrap();
    let examples: Vec<_> =
        manual.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() >= 2);
    for example in examples {
        let studio = Studio::new();
        for file in
            example.split('"').filter(|word| word.ends_with(".wav") || word.ends_with(".ogg"))
        {
            studio.wave(file, &[5; 4800], None);
        }
        assert!(studio.write("Game.xact", example).build_cleanly().list("bin").len() >= 3);
    }
}
