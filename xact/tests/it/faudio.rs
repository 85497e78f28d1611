//! FAudio plays our banks, and our engine is held to what it makes of them.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use cna_audio::{AudioDevice, Banks};
use cna_testkit::corpus;
use cna_testkit::signal::{RATE, decibels, frequency, length, rms};

use crate::studio::{MS, Stage, Studio, assert_near};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    cna_testkit::faudio(env!("CARGO_TARGET_TMPDIR").as_ref())
        .expect("this test needs libfaudio-dev")
});

/// Each cue as our engine and as FAudio play it.
fn both(studio: &Studio, bank: &str, cues: &[&str], seconds: usize) -> Vec<[Vec<[f32; 2]>; 2]> {
    let names = studio.list("bin");
    let of = |extension: &'static str| {
        names.iter().filter(move |name| name.ends_with(extension) && !name.contains('/'))
    };
    let output = Command::new(&*PROGRAM)
        .current_dir(studio.path("bin"))
        .args(["cues", &seconds.to_string(), "0"])
        .args(of(".xgs").chain(of(".xwb")))
        .args([bank, "--"])
        .args(cues)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (theirs, frames) =
        (bytemuck::pod_collect_to_vec::<_, [f32; 2]>(&output.stdout), seconds * RATE as usize);
    assert_eq!(theirs.len(), cues.len() * frames);
    let ours = |cue: &str| {
        let (device, mut mixer) = AudioDevice::offline(RATE);
        let banks = Banks::open(&device, studio.path("bin").join(bank)).unwrap();
        banks.play_cue(cue).unwrap();
        mixer.render(frames)
    };
    cues.iter()
        .zip(theirs.chunks(frames))
        .map(|(cue, theirs)| [ours(cue), theirs.to_vec()])
        .collect()
}

fn gap(ours: &[[f32; 2]], theirs: &[[f32; 2]]) -> f32 {
    let gaps = [0, 1].map(|side| decibels(rms(ours)[side] / rms(theirs)[side]));
    if gaps[0].abs() > gaps[1].abs() { gaps[0] } else { gaps[1] }
}

/// The best correlation of the left sides within a few frames. Only the same pitch keeps it high.
fn likeness(ours: &[[f32; 2]], theirs: &[[f32; 2]]) -> f32 {
    let product = |a: &[[f32; 2]], b: &[[f32; 2]]| {
        a.iter().zip(b).map(|(a, b)| f64::from(a[0] * b[0])).sum::<f64>()
    };
    let best = (0..5).map(|lag| product(&ours[2..], &theirs[lag..])).fold(0.0, f64::max);
    (best / (product(ours, ours) * product(theirs, theirs)).sqrt()) as f32
}

#[test]
fn deterministic_cues_of_the_corpus_agree_in_level_pitch_and_length() {
    let mut compared = 0;
    for (project, bank) in [
        ("dxsdk-droid", "droid.xsb"),
        ("dxsdk-stream", "Sounds.xsb"),
        ("dxsdk-variable", "Sounds.xsb"),
        ("monogame-tests", "Tests.xsb"),
        ("monogame-rpc-reverb", "Tests.xsb"),
        ("zombie-smashers", "sfxsnds.xsb"),
    ] {
        let studio = Studio::copy_of(&corpus(&format!("xact/{project}")));
        if project == "dxsdk-droid" {
            (1..=3).for_each(|number| {
                _ = studio.wave(&format!("XACTGameGroove{number}.wav"), &[0], None)
            });
        }
        studio.build();
        let cna_formats::xact::Bank::Sounds(data) = studio.bank(&format!("bin/{bank}")) else {
            panic!()
        };
        let is_fixed = |cue: &&cna_formats::xact::Cue| {
            let cna_formats::xact::Choice::One(sound) = cue.choice else { return false };
            let sound = &data.sounds[usize::from(sound)];
            sound.reverb.is_none()
                && sound.plays().all(|it| it.pitch.is_none() && it.frequency.is_none())
        };
        let fixed: Vec<_> = data.cues.iter().filter(is_fixed).map(|cue| &*cue.name).collect();
        for (cue, [ours, theirs]) in fixed.iter().zip(both(&studio, bank, &fixed, 12)) {
            // FAudio's formula for volumes is 0.1 dB off at -12 dB, and it rounds a filter's Q.
            let tolerance =
                if cue.contains("lowpass") || cue.contains("filter") { 0.3 } else { 0.12 };
            assert_near(gap(&ours, &theirs), 0.0, tolerance);
            assert!(
                likeness(&ours, &theirs) > 0.999 && length(&ours).abs_diff(length(&theirs)) <= 5,
                "{project} {cue}"
            );
            compared += 1;
        }
    }
    assert_eq!(compared, 20);
}

/// The two are different rooms with the same controls, so only the broad measures can agree.
#[test]
fn the_reverb_agrees_in_decay_and_roughly_in_level() {
    for reverb in ["", "decay-time = 3\nroom-size = 30", "reflections-gain = -100"] {
        let stage = Stage::new(
            &format!("[reverb]\n{reverb}"),
            "sounds = [{ name = 'tone', reverb = true }]",
        );
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<_> = (0..1000 * MS).map(|_| random.i16(..) / 4).collect();
        stage.studio.wave("tone.wav", &noise, None).build_cleanly();
        let [ours, theirs] = &both(&stage.studio, "Sounds.xsb", &["tone"], 2)[0];
        let gap_at =
            |start: usize| gap(&ours[start * MS..][..200 * MS], &theirs[start * MS..][..200 * MS]);
        assert_near(gap_at(600), 0.0, 3.0);
        assert_near(gap_at(1200), 0.0, 5.0);
        assert_near(gap_at(1800), gap_at(1200), 1.0);
    }
}

#[test]
fn faudio_plays_what_toml_can_say() {
    let bank = r#"sounds = [
        { name = "tone", volume = -6, pitch = 700 },
        { name = "set", tracks = [{ play = "tone", events = [{ pitch = { to = -1200 } }, { volume = { to = -12 } }, { marker = 1, repeat = 2, every = 5 }] }] },
        { name = "curved", play = "tone", curves = ["up"] },
        { name = "drawn", play = { waves = ["tone", "tone"], pitch = { range = [500, 500] }, volume = { range = [-6, -6] } } },
        { name = "layers", tracks = [{ play = "tone", volume = -6 }, { play = "tone", filter = { kind = "high-pass", frequency = 4000 } }] },
    ]
    cues = ["tone", "set", "curved", "drawn", "layers", { name = "varied", sounds = ["tone", "tone"], limit = { max = 2 } }]"#;
    let settings = "variables = [{ name = 'v', global = true, initial = 25 }]
        curves = [{ name = 'up', variable = 'v', sets = 'pitch', points = [[0, 0, 'fast'], [100, 1200]] }]";
    for (top, waves) in [
        ("", ""),
        ("big-endian = true", ""),
        ("content-version = 45", "names = true"),
        ("content-version = 43", ""),
        ("", "streaming = true\nencoding = 'adpcm'\nblock = 64"),
    ] {
        let filter = r#", filter = { kind = "high-pass", frequency = 4000 }"#;
        let bank = bank.replace(filter, if top.contains("43") { "" } else { filter });
        let stage = Stage::with_waves(waves, &format!("{top}\n{settings}"), &bank);
        // FAudio does not turn round the floats of a big-endian bank.
        let cues = ["tone", "drawn", "layers", "varied", "set", "curved"];
        let cues = &cues[..if top.contains("big") { 4 } else { 6 }];
        for (cue, [ours, theirs]) in cues.iter().zip(both(&stage.studio, "Sounds.xsb", cues, 1)) {
            let [ours, theirs] = [&ours[50 * MS..], &theirs[50 * MS..]];
            println!("{top} {waves} {cue}");
            assert_near(gap(ours, theirs), 0.0, 0.15);
            assert_near(frequency(ours) / frequency(theirs), 1.0, 0.001);
        }
    }
}
