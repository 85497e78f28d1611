//! Wave banks: read, verified, and their first waves played.

#![no_main]

use cna_audio::{AudioDevice, AudioEngine, SoundBank, WaveBank};
use cna_formats::xact::{self, Choice, Cue, Sound, Track, WaveIndex};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    cna_formats::verify::verify(file, cna_formats::Target::Fna);
    let (device, mut mixer) = AudioDevice::offline(8000);
    let engine = AudioEngine::new(&device, xact::GlobalSettings::default()).unwrap();
    let Ok(waves) = WaveBank::from_bytes(&engine, file.to_vec()) else { return };
    let sound = |wave| Sound { tracks: vec![Track::of(WaveIndex { bank: 0, wave })], ..Sound::default() };
    let cue = |sound: u16| Cue { name: sound.to_string(), choice: Choice::One(sound), limit: None };
    let sounds = xact::SoundBank {
        wave_banks: vec![waves.name().into()],
        sounds: (0..3).map(sound).collect(),
        cues: (0..3).map(cue).collect(),
        ..xact::SoundBank::default()
    };
    let Ok(bytes) = cna_writers::xact::write_sound_bank(&sounds) else { return };
    let bank = SoundBank::from_bytes(&engine, &bytes).unwrap();
    bank.cue_names().for_each(|name| drop(bank.play_cue(name)));
    mixer.render(600);
});
