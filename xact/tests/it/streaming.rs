//! Loop regions, and banks that are read as they play.

use cna_audio::*;
use cna_testkit::signal::{RATE, length};

use crate::studio::{MS, Stage, Studio};

const SOUNDS: &str = "sounds = [
    { name = 'twice', play = { wave = 'count', loops = 2 } },
    { name = 'held', play = { wave = 'count', loops = 'forever', break-loop = true } },
    { name = 'medley', pitch = 333, play = { waves = ['count', 'tone', 'a'], order = 'ordered', loops = 4, new-wave-on-loop = true } },
]";

#[test]
fn loop_regions_are_exact_in_memory_and_streamed() {
    let counted = |ranges: &[std::ops::Range<i32>]| {
        ranges
            .iter()
            .cloned()
            .flatten()
            .map(|it| [(it + 1) as f32 / 32768.0; 2])
            .collect::<Vec<_>>()
    };
    for keys in ["", "streaming = true"] {
        let mut stage = Stage::with_waves(keys, "", SOUNDS);
        assert!(
            (stage.play("twice"), stage.frames(5001)).1
                == counted(&[0..2000, 1000..2000, 1000..3000, -1..0])
        );
        let cue = stage.play("held");
        stage.frames(100_500);
        cue.stop(StopOptions::AsAuthored);
        assert!(stage.frames(1501) == counted(&[1500..3000, -1..0]), "{keys}");
        assert_eq!(cue.state(), CueState::Stopped);
    }
}

#[test]
fn every_layout_of_a_bank_sounds_the_same() {
    for encoding in ["", "encoding = 'adpcm'\nblock = 32"] {
        let heard = |top: &str, keys: &str| {
            let mut stage = Stage::with_waves(&format!("{keys}\n{encoding}"), top, SOUNDS);
            (stage.play("medley"), stage.hear(3500)).1
        };
        let expected = heard("", "");
        assert!(length(&expected) > 3400 * MS);
        for (top, keys) in [
            ("", "streaming = true"),
            ("big-endian = true", "names = true"),
            ("big-endian = true", "streaming = true"),
        ] {
            assert!(heard(top, keys) == expected, "{top} {keys} {encoding}");
        }
    }
}

fn long_song(seconds: usize) -> Studio {
    let studio = Studio::new();
    let text = "[[wave-bank]]\nname = 'W'\nstreaming = true\ncompact = true\nwaves = ['tick.wav', 'song.wav']\n[[sound-bank]]\nname = 'S'";
    studio.wave("tick.wav", &[1; 3], None).wave(
        "song.wav",
        &vec![99; seconds * RATE as usize],
        None,
    );
    studio.write("G.xact", text).build_cleanly();
    studio
}

#[test]
fn a_streaming_bank_uses_constant_memory() {
    let peak = |seconds: usize| {
        let (studio, (device, mut mixer)) = (long_song(seconds), AudioDevice::offline(RATE));
        let (path, mut second) = (studio.path("bin/G.xgs"), vec![[0.0; 2]; RATE as usize]);
        let play = || {
            let banks = Banks::open(&device, path).unwrap();
            banks.play_cue("song").unwrap();
            for _ in 0..seconds {
                mixer.render_into(&mut second);
                assert!(second.iter().all(|frame| frame[0] == 99.0 / 32768.0));
            }
            mixer.render_into(&mut second);
        };
        let peak = allocation_counter::measure(play).bytes_max;
        assert_eq!(length(&second), 0);
        peak
    };
    assert!(peak(40) == peak(2) && peak(2) < 400_000);
}

#[test]
fn a_file_that_is_cut_while_it_plays_is_reported() {
    let (studio, (device, mut mixer)) = (long_song(3), AudioDevice::offline(RATE));
    let banks = Banks::open(&device, studio.path("bin/S.xsb")).unwrap();
    banks.play_cue("song").unwrap();
    std::fs::File::options()
        .write(true)
        .open(studio.path("bin/W.xwb"))
        .unwrap()
        .set_len(100_000)
        .unwrap();
    assert!(length(&mixer.render(4 * RATE as usize)) < 50_000 && device.voice_count() == 0);
    assert!(matches!(
        banks.engine().update()[..],
        [Notification::StreamFailed(AudioError::Io { .. })]
    ));
}

#[test]
fn changed_banks_are_reloaded() {
    let settings = "variables = [{ name = 'v', global = true }]";
    let mut stage = Stage::new(settings, "");
    stage.set("v", 40.0);
    stage.banks.engine().category("Default").unwrap().set_volume(0.5);
    let old = stage.play("level");
    assert!(stage.banks.reload_changed().is_empty());

    stage.studio.wave("level.wav", &[4096; 9000], None).build_cleanly();
    assert!(matches!(stage.banks.reload_changed()[..], [(_, Ok(()))]));
    assert_eq!((stage.play("level"), stage.level()).1, 0.25 + 0.0625);

    let text = String::from_utf8(stage.studio.read("Game.xact")).unwrap();
    stage
        .studio
        .write("Game.xact", format!("categories = [{{ name = 'New' }}]\n{text}"))
        .build_cleanly();
    assert!(matches!(stage.banks.reload_changed()[..], [(_, Ok(()))]));
    assert_eq!(
        (old.state(), stage.banks.engine().global_variable("v").unwrap()),
        (CueState::Stopped, 40.0)
    );

    stage.studio.write("bin/Sounds.xsb", "SDBK");
    assert!(matches!(stage.banks.reload_changed()[..], [(_, Err(AudioError::Damaged { .. }))]));
    assert_eq!((stage.play("level"), stage.level()).1, 0.0625);
}
