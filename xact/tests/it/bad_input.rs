use cna_audio::{AudioDevice, AudioEngine, AudioError, Banks, SoundBank, WaveBank};
use cna_formats::xact::{self, Bank};
use cna_pipeline::Text;
use cna_testkit::corpus;
use cna_xact::Project;

use crate::studio::{Stage, Studio};

#[test]
fn a_bank_cut_anywhere_is_an_error_with_a_place() {
    for (name, file) in crate::corpus::banks() {
        let lengths = (4..file.len()).step_by(1 + file.len() / 2000);
        for len in lengths {
            let error = Bank::read(&file[..len]).unwrap().expect_err(&name);
            assert!(error.to_string().contains(", at byte "));
        }
    }
}

#[test]
fn a_damaged_bank_is_refused_or_plays() {
    let folder = corpus("xact/monogame-rpc-reverb/Win");
    let [settings, sounds, mut waves] =
        Bank::EXTENSIONS.map(|it| std::fs::read(folder.join(format!("Tests.{it}"))).unwrap());
    let (device, mut mixer) = AudioDevice::offline(8000);
    let engine = AudioEngine::new(&device, xact::GlobalSettings::read(&settings).unwrap()).unwrap();
    let _waves = WaveBank::from_bytes(&engine, std::mem::take(&mut waves)).unwrap();
    let mut played = 0;
    for (offset, flip) in (0..sounds.len()).flat_map(|offset| [(offset, 1), (offset, 0xf4)]) {
        let mut damaged = sounds.clone();
        damaged[offset] ^= flip;
        let Ok(bank) = SoundBank::from_bytes(&engine, &damaged) else { continue };
        let cues: Vec<_> = bank
            .cue_names()
            .filter_map(|name| bank.cue(name).ok())
            .inspect(|cue| cue.play().unwrap())
            .collect();
        assert!(mixer.render(40).as_flattened().iter().all(|sample| sample.is_finite()));
        played += cues.len();
    }
    assert!(played > 1000);
}

#[test]
fn an_error_in_a_bank_names_its_part() {
    let mut file = std::fs::read(corpus("xact/dxsdk-droid/droid.xsb")).unwrap();
    file[0xde] = 2;
    let error = xact::SoundBank::read(&file).unwrap_err().to_string();
    assert_eq!(
        error,
        "2 is no type of event that XACT 3 has, at byte 222 in event 0 of track 0 of sound 0"
    );
    file[4] = 41;
    assert!(xact::SoundBank::read(&file).unwrap_err().to_string().contains("version is 41"));
}

#[test]
fn an_xwma_wave_is_named_and_harms_only_its_own_cues() {
    let stage = Stage::new("", "");
    let mut file = stage.studio.read("bin/Waves.xwb");
    file[148 + 24 + 4] |= 3;
    let banks =
        Banks::open(&stage.device, stage.studio.write("bin/Waves.xwb", file).path("bin/Game.xgs"))
            .unwrap();
    assert!(matches!(
        banks.cue("a"),
        Err(AudioError::UnplayableWave { index: 1, codec: "xWMA", .. })
    ));
    assert!(banks.cue("b").is_ok());
    let real = WaveBank::open(banks.engine(), corpus("xact/banks/WaveBankxWMA.xwb")).unwrap();
    assert_eq!(real.unplayable().count(), 3);
}

#[test]
fn banks_of_another_project_are_refused() {
    let (device, _mixer) = AudioDevice::offline(8000);
    let engine = AudioEngine::open(&device, corpus("xact/dxsdk-play-cue/Sounds.xgs")).unwrap();
    assert!(matches!(
        SoundBank::open(&engine, corpus("xact/dxsdk-droid/droid.xsb")),
        Err(AudioError::Mismatch(_))
    ));
    let bank = SoundBank::open(&engine, corpus("xact/dxsdk-play-cue/Sounds.xsb")).unwrap();
    assert_eq!(bank.cue("zap").unwrap_err().to_string(), "there is no open wave bank `Wave Bank`");
}

/// The message, and the text that it points at.
fn fault(name: &str, text: &str) -> (String, String) {
    let error = Project::parse(&Text::new(name, text)).unwrap_err();
    (error.message().into(), error.location().map_or(String::new(), |it| it.excerpt.trim().into()))
}

#[test]
fn an_error_in_the_editors_format_has_its_line() {
    let text = std::fs::read_to_string(corpus("xact/dxsdk-variable/Tut03_Variable.xap")).unwrap();
    for (from, to, message) in [
        ("Volume = -1200;", "Volume = loud;", "`Volume` should be a number"),
        ("Priority = 0;", "Priority = 300;", "`Priority` cannot be 300"),
        ("Behavior = 0;", "Behavior = 9;", "`Behavior` is from 0 to 4"),
        ("Entry Name = zap;", "Entry Name = zip;", "there is no wave `zip`"),
        ("Pitch = 0;", "Pitch = 0", "a `;` is missing at the end of the line"),
        ("Pitch Variation", "Branch Event", "`Branch Event` is not supported here"),
    ] {
        assert_eq!(fault("a.xap", &text.replacen(from, to, 1)), (message.into(), to.into()));
    }
    assert!(fault("a.xap", &"A\n{\n".repeat(100_000)).0.contains("nested more than 32"));
    for len in (0..text.rfind('}').unwrap()).step_by(7) {
        // A cut between banks leaves a smaller project.
        let cut = &text[..len];
        assert!(
            Project::parse(&Text::new("a.xap", cut)).is_err() || cut.trim_end().ends_with("\n}"),
            "{len}"
        );
    }
    let unknown =
        Project::parse(&Text::new("a.xap", text.replace("Priority =", "Urgency ="))).unwrap();
    assert_eq!(
        unknown.warnings.iter().map(|it| it.code()).collect::<Vec<_>>(),
        ["xap-unknown-key"]
    );
}

#[test]
fn an_error_in_toml_has_its_line() {
    for (line, message) in [
        ("sounds = [{ name = 'a', volum = 1 }]", "unknown field `volum`"),
        ("sounds = [{ name = 'a', volume = 7 }]", "from -96 to 6"),
        ("sounds = [{ name = 'x', play = { wave = 'a', loop = 1 } }]", "unknown field `loop`"),
        ("sounds = [{ name = 'x', play = 'b' }]", "there is no wave `b`"),
        ("sounds = [{ name = 'a', category = 'Voice' }]", "there is no category `Voice`"),
        ("sounds = [{ name = 'a', reverb = true }]", "has no `reverb`"),
        ("sounds = [{ name = 'x', tracks = [{ events = [{ at = 1 }] }] }]", "an event has one of"),
        ("sounds = [{ name = 'a', play.q.range = [1.0, nan] }]", "out of range"),
        ("cues = ['a', 'a']", "already a cue `a`"),
        ("cues = [{ name = 'x', sounds = ['a'], variable = 'Distance' }]", "has a `range`"),
    ] {
        let (found, excerpt) = fault(
            "a.xact",
            &format!(
                "[[wave-bank]]\nname = 'W'\nwaves = ['a.wav']\n[[sound-bank]]\nname = 'S'\n{line}"
            ),
        );
        assert!(found.contains(message) && excerpt == line, "{found}: {excerpt}");
    }
}

#[test]
fn what_banks_cannot_hold_is_refused_and_stays_in_the_output_folder() {
    for (text, code) in [
        (
            "categories = [{ name = 'A', parent = 'B' }, { name = 'B', parent = 'A' }]".into(),
            "xact-invalid",
        ),
        (format!("[[sound-bank]]\nname = '{}'", "n".repeat(64)), "xact-limit"),
        ("[[sound-bank]]\nname = 'a'\n[[sound-bank]]\nname = 'A'".into(), "name-clash"),
        ("[[wave-bank]]\nname = 'W'\nwaves = ['G.xact']".into(), "audio-unknown"),
    ] {
        let diagnostics = Studio::new().write("G.xact", text).build().diagnostics;
        assert_eq!(diagnostics.iter().map(|it| it.code()).collect::<Vec<_>>(), [code]);
    }
    let studio = Studio::new();
    studio
        .write("G.xact", "settings = '../../x.xgs'\n[[sound-bank]]\nname = '..\\y'")
        .build_cleanly();
    assert_eq!(studio.list("bin"), ["x.xgs", "y.xsb"]);
}
