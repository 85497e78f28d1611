use cna_audio::*;
use cna_formats::{WaveFormat, samples};
use cna_testkit::corpus;
use cna_testkit::signal::{RATE, decibels, frequency, length, rms, sine};
use glam::Vec3;

fn tone(hertz: f32) -> SoundEffect {
    SoundEffect::from_pcm(&sine(hertz, RATE, RATE as usize), RATE, 1).unwrap()
}

/// A second of a looping instance, after `set_up`.
fn heard(sound: &SoundEffect, set_up: impl FnOnce(&SoundEffectInstance)) -> Vec<[f32; 2]> {
    let (device, mut mixer) = AudioDevice::offline(RATE);
    let mut instance = sound.create_instance(&device);
    instance.set_looped(true);
    set_up(&instance);
    instance.play().unwrap();
    mixer.render(RATE as usize)
}

fn numbers(frames: &[[f32; 2]]) -> Vec<i16> {
    frames.iter().map(|frame| (frame[0] * 32768.0) as i16).collect()
}

#[test]
fn a_hard_pan_keeps_both_channels() {
    let stereo = SoundEffect::from_pcm(&[16384, 8192], RATE, 2).unwrap();
    let mono = SoundEffect::from_pcm(&[16384], RATE, 1).unwrap();
    for (sound, pan, expected) in [
        (&stereo, 0.0, [0.5, 0.25]),
        (&stereo, -1.0, [0.375, 0.0]),
        (&stereo, 1.0, [0.0, 0.375]),
        (&stereo, 0.5, [0.25, 0.3125]),
        (&mono, 0.0, [0.5, 0.5]),
        (&mono, -0.5, [0.5, 0.25]),
    ] {
        assert_eq!(heard(sound, |it| it.set_pan(pan))[100], expected, "{pan}");
    }
}

#[test]
fn pitch_and_rate_set_frequency_and_length() {
    for (rate, pitch) in [(44100, 0.0), (22050, -1.0), (48000, 1.0), (96000, 0.5), (8000, 0.25)] {
        let (device, mut mixer) = AudioDevice::offline(RATE);
        let sound = SoundEffect::from_pcm(&sine(440.0, rate, rate as usize), rate, 1).unwrap();
        sound.play_with(&device, 0.5, pitch, 0.0).unwrap();
        let (output, speed) = (mixer.render(100_000), 2f32.powf(pitch));
        let frames = length(&output);
        assert!((frames as f32 - RATE as f32 / speed).abs() <= 1.0, "{rate}: {frames}");
        assert!((frequency(&output[..frames]) / speed - 440.0).abs() < 0.05);
        assert!((decibels(rms(&output[..frames])[0]) + 15.05).abs() < 0.1);
        assert_eq!(device.voice_count(), 0);
    }
}

#[test]
fn a_loop_region_is_exact_and_is_left_as_authored() {
    let (device, mut mixer) = AudioDevice::offline(RATE);
    let sound = SoundEffect::from_pcm_with_loop(&[1, 2, 3, 4, 5, 6, 7], RATE, 1, 2..5).unwrap();
    let mut instance = sound.create_instance(&device);
    instance.set_looped(true);
    instance.play().unwrap();
    assert_eq!(numbers(&mixer.render(9)), [1, 2, 3, 4, 5, 3, 4, 5, 3]);
    instance.pause();
    assert_eq!((instance.state(), numbers(&mixer.render(2))), (SoundState::Paused, vec![0, 0]));
    instance.resume().unwrap();
    instance.stop_as_authored();
    assert_eq!(numbers(&mixer.render(6)), [4, 5, 6, 7, 0, 0]);
    assert_eq!(instance.state(), SoundState::Stopped);
    instance.play().unwrap();
    assert_eq!(numbers(&mixer.render(2)), [1, 2]);
    drop(instance);
    assert_eq!(numbers(&mixer.render(2)), [0, 0]);
}

#[test]
fn the_size_of_the_callback_changes_nothing() {
    let sound = SoundEffect::from_pcm(&sine(997.0, 44100, 3000), 44100, 1).unwrap();
    let filter = Filter { kind: FilterKind::HighPass, frequency: 900.0, q: 2.0 };
    let whole = heard(&sound, |it| it.set_filter(Some(filter)));
    let (device, mut mixer) = AudioDevice::offline(RATE);
    let mut instance = sound.create_instance(&device);
    instance.set_filter(Some(filter));
    instance.set_looped(true);
    instance.play().unwrap();
    let pieces = (1..200).flat_map(|frames| mixer.render(frames));
    assert!(pieces.zip(whole).all(|(piece, whole)| (piece[0] - whole[0]).abs() < 1e-5));
}

#[test]
fn a_change_of_volume_glides() {
    let (device, mut mixer) = AudioDevice::offline(RATE);
    SoundEffect::from_pcm(&[16384; 5000], RATE, 1).unwrap().play(&device).unwrap();
    let mut output = mixer.render(512);
    device.set_master_volume(0.25);
    device.set_master_volume(f32::NAN);
    output.extend(mixer.render(1024));
    assert!(output.windows(2).all(|pair| (pair[0][0] - pair[1][0]).abs() < 0.001));
    assert_eq!(output[1500], [0.125; 2]);
}

#[test]
fn every_codec_plays_as_ffmpeg_decodes_it() {
    let mut codecs = std::collections::BTreeSet::new();
    for path in cna_testkit::files_below(&corpus("audio")) {
        let file = std::fs::read(&path).unwrap();
        let chunk = |name: &[u8]| {
            let at = file.windows(4).position(|window| window == name)?;
            let len = u32::from_le_bytes(file[at + 4..at + 8].try_into().unwrap());
            file.get(at + 8..at + 8 + len as usize)
        };
        let (true, Some(fmt), Some(data)) =
            (&file[8..12] == b"WAVE", chunk(b"fmt "), chunk(b"data"))
        else {
            continue;
        };
        let short = |at: usize| u16::from_le_bytes([fmt[at], fmt[at + 1]]);
        let rate = u32::from(short(4)) | u32::from(short(6)) << 16;
        let format = WaveFormat {
            tag: short(0),
            block_align: short(12),
            extension: fmt[16..].to_vec(),
            ..WaveFormat::pcm(short(2), rate, short(14))
        };
        let is_packed = format.bits_per_sample * format.channels == format.block_align * 8;
        // FFmpeg takes 24 bits in four bytes for floats.
        let is_padded = format.codec_data().starts_with(&[24, 0]) && format.bits_per_sample == 32;
        if format.channels > 2 || is_padded || !(is_packed || format.bits_per_sample == 4) {
            continue;
        }
        codecs.insert((samples::codec(&format), format.bits_per_sample));
        let channels = usize::from(format.channels);
        let sound = cna_formats::SoundEffect {
            format,
            data: data.to_vec(),
            loop_start: 0,
            loop_length: 0,
            duration_ms: 0,
        };
        let (device, mut mixer) = AudioDevice::offline(rate);
        SoundEffect::new(sound).unwrap().play(&device).unwrap();
        let decoded = cna_testkit::ffmpeg(|it| it.arg("-i").arg(&path).args(["-f", "f32le", "-"]));
        let expected: Vec<f32> = bytemuck::pod_collect_to_vec(&decoded);
        let output = mixer.render(expected.len() / channels);
        assert!(!output.is_empty());
        for (ours, theirs) in output.iter().zip(expected.chunks(channels)) {
            assert_eq!(
                *ours,
                [theirs[0], theirs[channels - 1]].map(samples::finite),
                "{}",
                path.display()
            );
        }
    }
    assert!(
        codecs.is_superset(&[(1, 8), (1, 16), (1, 24), (2, 4), (3, 32), (0x11, 4)].into()),
        "{codecs:?}"
    );
}

#[test]
fn bad_sounds_are_errors() {
    let new = |format, data| {
        SoundEffect::new(cna_formats::SoundEffect {
            format,
            data,
            loop_start: 9,
            loop_length: u32::MAX,
            duration_ms: 0,
        })
    };
    let xma = WaveFormat { tag: WaveFormat::XMA2, ..WaveFormat::pcm(1, RATE, 16) };
    assert!(matches!(new(xma, vec![]), Err(AudioError::Unplayable { codec: "XMA2" })));
    assert!(matches!(new(WaveFormat::pcm(0, RATE, 16), vec![]), Err(AudioError::Layout { .. })));
    let damaged = [[0; 70], [9; 70]].concat();
    let adpcm = samples::ms_adpcm_format(1, RATE, 128);
    assert!(matches!(new(adpcm, damaged), Err(AudioError::BadBlock { offset: 70 })));
    assert_eq!(length(&heard(&new(WaveFormat::pcm(1, RATE, 16), vec![]).unwrap(), |_| {})), 0);
}

#[test]
fn the_voice_limit_is_an_error_and_passes() {
    let (device, mut mixer) = AudioDevice::offline(RATE);
    let sound = SoundEffect::from_pcm(&[1], RATE, 1).unwrap();
    (0..MAX_VOICES).for_each(|_| sound.play(&device).unwrap());
    assert!(matches!(sound.play(&device), Err(AudioError::TooManyVoices)));
    assert_eq!(numbers(&mixer.render(2)), [MAX_VOICES as i16, 0]);
    sound.play(&device).unwrap();
}

#[test]
fn position_is_heard_about_the_listeners_own_axes() {
    let sound = SoundEffect::from_pcm(&[16384], RATE, 1).unwrap();
    let turned = AudioListener { position: Vec3::X * 10.0, forward: Vec3::X, ..Default::default() };
    let upside_down = AudioListener { up: Vec3::NEG_Y, ..Default::default() };
    for (listener, position, expected) in [
        (AudioListener::default(), Vec3::X, [0.0, 0.5]),
        (AudioListener::default(), Vec3::NEG_X * 4.0, [0.125, 0.0]),
        (AudioListener::default(), Vec3::new(0.5, 0.0, -0.5), [0.125, 0.375]),
        (AudioListener::default(), Vec3::ZERO, [0.25, 0.25]),
        (turned, Vec3::new(10.0, 0.0, 2.0), [0.0, 0.25]),
        (turned, Vec3::X * 12.0, [0.125, 0.125]),
        (upside_down, Vec3::X, [0.5, 0.0]),
    ] {
        let emitter = AudioEmitter { position, ..Default::default() };
        let [left, right] = heard(&sound, |it| it.apply_3d(&listener, &emitter))[9];
        assert!((left - expected[0]).abs() + (right - expected[1]).abs() < 1e-4, "{position}");
    }
}

#[test]
fn an_approaching_emitter_is_higher() {
    let emitter =
        AudioEmitter { position: Vec3::NEG_Z, velocity: Vec3::Z * 34.35, ..Default::default() };
    let output = heard(&tone(900.0), |it| it.apply_3d(&AudioListener::default(), &emitter));
    assert!((frequency(&output) - 1000.0).abs() < 0.1);
}

#[test]
fn filters_pass_their_bands() {
    for (kind, expected) in [
        (FilterKind::LowPass, [0.0, 6.0, -24.0]),
        (FilterKind::BandPass, [-11.5, 6.0, -11.5]),
        (FilterKind::HighPass, [-24.0, 6.0, 0.0]),
    ] {
        for (hertz, expected) in [125.0, 500.0, 2000.0].into_iter().zip(expected) {
            let filter = Some(Filter { kind, frequency: 500.0, q: 2.0 });
            let gain =
                decibels(rms(&heard(&tone(hertz), |it| it.set_filter(filter))[4800..])[0]) + 9.03;
            assert!((gain - expected).abs() < 0.8, "{kind:?} at {hertz}: {gain}");
        }
    }
}

#[test]
fn the_reverb_waits_decays_on_time_and_ends() {
    for decay_time in [0.5, 2.0] {
        let (device, mut mixer) = AudioDevice::offline(RATE);
        device.set_reverb(ReverbSettings {
            decay_time,
            reflections_delay: 100.0,
            ..Default::default()
        });
        let mut click = SoundEffect::from_pcm(&[30000], RATE, 1).unwrap().create_instance(&device);
        click.set_reverb_send(1.0);
        click.play().unwrap();
        let output = mixer.render(4 * RATE as usize);
        assert!(length(&output[..4790]) == 1 && length(&output[..4900]) > 4790);
        let level = |at: usize| decibels(rms(&output[at..at + 4800])[0]);
        let measured = 60.0 * 0.3 / (level(12000) - level(26400));
        assert!((measured / decay_time - 1.0).abs() < 0.1, "{measured}");
        assert!(output[12000][0] != output[12000][1] && !mixer.is_ringing());
    }
}

#[test]
fn the_callback_neither_allocates_nor_frees() {
    let (device, mut mixer) = AudioDevice::offline(RATE);
    let adpcm = samples::ms_adpcm_format(2, 22050, 128);
    let adpcm = cna_formats::SoundEffect {
        format: adpcm,
        data: vec![1; 1400],
        loop_start: 0,
        loop_length: 0,
        duration_ms: 0,
    };
    SoundEffect::new(adpcm).unwrap().play(&device).unwrap();
    let mut instance = tone(440.0).create_instance(&device);
    instance.set_reverb_send(1.0);
    instance.set_filter(Some(Filter { kind: FilterKind::LowPass, frequency: 500.0, q: 1.0 }));
    instance.play().unwrap();
    let (voice, mut writer) = StreamVoice::new(&device, 44100, 1, 1000).unwrap();
    writer.write(&[0.5; 1000]);
    voice.play();
    drop(StreamVoice::new(&device, 44100, 1, 1000));
    let mut output = vec![[0.0; 2]; 60_000];
    let counted = allocation_counter::measure(|| mixer.callback(&mut output));
    assert_eq!((counted.count_total, counted.count_current), (0, 0));
    assert_eq!((device.voice_count(), voice.frames_played()), (1, 1000));
}

#[test]
fn samples_and_durations_convert_by_whole_frames() {
    let tenth = std::time::Duration::from_millis(100);
    assert_eq!(SoundEffect::sample_count(tenth, 44_100, 2), 8820);
    assert_eq!(SoundEffect::sample_duration(8821, 44_100, 2), tenth);
}

#[test]
fn banks_are_in_use_while_a_cue_plays() -> Result<(), AudioError> {
    let (folder, (device, mut mixer)) =
        (corpus("xact/monogame-tests/Win"), AudioDevice::offline(8000));
    let engine = AudioEngine::open(&device, folder.join("Tests.xgs"))?;
    let waves = WaveBank::open(&engine, folder.join("Tests.xwb"))?;
    let [sounds, idle] =
        [(); 2].map(|()| SoundBank::open(&engine, folder.join("Tests.xsb")).unwrap());
    let in_use = || [waves.is_in_use(), sounds.is_in_use(), idle.is_in_use()];
    let cue = sounds.cue("blast_mono")?;
    assert_eq!(in_use(), [false; 3]);
    cue.play_detached()?;
    assert_eq!(in_use(), [true, true, false]);
    mixer.render(80_000);
    assert_eq!(in_use(), [false; 3]);
    Ok(())
}
