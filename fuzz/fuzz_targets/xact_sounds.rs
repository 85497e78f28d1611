//! Sound banks: read, described, and played with a short wave for each that they name.

#![no_main]

use cna_audio::{AudioDevice, AudioEngine, SoundBank, StopOptions, WaveBank};
use cna_formats::{WaveFormat, xact};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(data) = xact::SoundBank::read(file) else { return };
    let _ = cna_writers::xact::write_sound_bank(&data);
    let (device, mut mixer) = AudioDevice::offline(8000);
    let engine = AudioEngine::new(&device, xact::GlobalSettings::default()).unwrap();
    let format = xact::PackedFormat::new(&WaveFormat::pcm(1, 11025, 8)).unwrap();
    let wave_bank = |name: &String| {
        let wave = xact::Wave { loop_start: 3, loop_length: 9, ..xact::Wave::new(format, 0..0) };
        let bank = xact::WaveBank { waves: vec![wave; 16], ..xact::WaveBank::new(name.clone(), false) };
        let mut bytes = Vec::new();
        cna_writers::xact::write_wave_bank(&bank, &[&[200; 40][..]; 16], &mut bytes).ok()?;
        WaveBank::from_bytes(&engine, bytes).ok()
    };
    let _waves: Vec<_> = data.wave_banks.iter().map(wave_bank).collect();
    cna_formats::inspect::inspect_bank(&xact::Bank::Sounds(data));
    let Ok(bank) = SoundBank::from_bytes(&engine, file) else { return };
    let cues: Vec<_> = bank.cue_names().take(8).filter_map(|name| bank.cue(name).ok()).collect();
    for step in 0..6 {
        for cue in &cues {
            match step {
                0 => cue.play().unwrap(),
                4 => cue.stop(StopOptions::AsAuthored),
                _ => cue.set_variable("Distance", step as f32 * 6.0).unwrap(),
            }
        }
        assert!(mixer.render(200).as_flattened().iter().all(|sample| sample.is_finite()));
    }
});
