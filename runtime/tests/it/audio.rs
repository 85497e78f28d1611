//! Sounds and banks from the content folder.

use cna::audio::{AudioDevice, AudioError, SoundEffect};
use cna::formats::{self, WaveFormat};
use cna::{ContentManager, LoadErrorKind};

use crate::folder::Folder;
use crate::reload::next_reloads;

fn sound(tag: u16, level: u8) -> formats::SoundEffect {
    let format = WaveFormat { tag, ..WaveFormat::pcm(1, 8000, 8) };
    formats::SoundEffect {
        format,
        data: vec![128 + level; 8],
        loop_start: 0,
        loop_length: 8,
        duration_ms: 1,
    }
}

#[test]
fn a_sound_plays_and_is_reloaded() {
    let folder = Folder::new();
    folder.put("jump", sound(WaveFormat::PCM, 64)).put("xbox", sound(WaveFormat::XMA2, 0));
    let (content, (device, mut mixer)) =
        (ContentManager::with_hot_reload(folder.root()).unwrap(), AudioDevice::offline(8000));
    let jump = content.load::<SoundEffect>("Jump").unwrap();
    jump.get().play(&device).unwrap();
    folder.put("jump", sound(WaveFormat::PCM, 32));
    while next_reloads(&content)[0].result.is_err() {}
    jump.get().play(&device).unwrap();
    assert_eq!(mixer.render(1), [[0.75; 2]]);
    let error = content.load::<SoundEffect>("xbox").unwrap_err();
    assert!(matches!(error.kind, LoadErrorKind::Audio(AudioError::Unplayable { codec: "XMA2" })));
}

#[test]
fn banks_open_by_a_name_in_any_letter_case() {
    let content = ContentManager::new(cna_testkit::corpus("xact/monogame-tests")).unwrap();
    let (device, mut mixer) = AudioDevice::offline(8000);
    content.open_banks(&device, r"win\tests").unwrap().play_cue("blast_mono").unwrap();
    assert_eq!(cna_testkit::signal::length(&mixer.render(800)), 0, "the cue stops with its engine");
    let banks = content.open_banks(&device, "Win/Tests").unwrap();
    banks.play_cue("blast_mono").unwrap();
    assert!(cna_testkit::signal::length(&mixer.render(800)) > 700);
    assert!(matches!(
        content.open_banks(&device, "../x").unwrap_err().kind,
        LoadErrorKind::OutsideRoot(_)
    ));
}
