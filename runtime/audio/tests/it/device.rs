//! Real output and input, through an ALSA configuration of the test's own. Each test runs again in a child
//! process, whose environment names that configuration.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use cna_audio::*;

const IS_CHILD: &str = "CNA_AUDIO_CHILD";

fn run_child(test: &str, folder: &Path, configuration: &str) {
    cna_testkit::write_file(folder.join("alsa.conf"), configuration);
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", test])
        .env(IS_CHILD, "1")
        .env("HOME", folder)
        .env("XDG_RUNTIME_DIR", folder)
        .env("PULSE_SERVER", format!("unix:{}/none", folder.display()))
        .env("ALSA_CONFIG_PATH", folder.join("alsa.conf"))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
}

fn play_to_the_end(device: &AudioDevice) {
    let ramp: Vec<i16> = (1..=4800).collect();
    SoundEffect::from_pcm(&ramp, 48_000, 1).unwrap().play(device).unwrap();
    cna_testkit::eventually("its end", || (device.voice_count() == 0).then_some(()));
}

#[test]
fn a_missing_device_is_an_error_or_silence() {
    if std::env::var_os(IS_CHILD).is_none() {
        let folder = tempfile::tempdir().unwrap();
        return run_child("device::a_missing_device_is_an_error_or_silence", folder.path(), "");
    }
    assert!(matches!(AudioDevice::open(), Err(AudioError::NoDevice(_))));
    let device = AudioDevice::open_or_silent();
    play_to_the_end(&device);
    assert!(!device.is_connected());
    let mut microphone = Microphone::default();
    assert!(matches!(microphone.start(), Err(AudioError::NoMicrophone(_))));
    assert_eq!(
        (microphone.state(), microphone.get_data(&mut [0; 4])),
        (MicrophoneState::Stopped, 0)
    );
}

#[test]
fn the_mix_reaches_alsa() {
    if std::env::var_os(IS_CHILD).is_some() {
        let device = AudioDevice::open().unwrap();
        assert!(device.is_connected());
        play_to_the_end(&device);
        let end = device.frames_mixed() + 48_000;
        cna_testkit::eventually("a second of sound", || {
            (device.frames_mixed() >= end).then_some(())
        });
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("played");
    let configuration =
        format!("pcm.default {{ type file slave.pcm {{ type null }} format raw file {file:?} }}");
    run_child("device::the_mix_reaches_alsa", folder.path(), &configuration);
    let played: Vec<f32> = bytemuck::pod_collect_to_vec(&std::fs::read(file).unwrap());
    let heard = played.into_iter().filter(|&sample| sample != 0.0);
    assert!(heard.eq((1..=4800).flat_map(|number| [number as f32 / 32768.0; 2])));
}

/// The card is a pipe, which stops taking frames when it is full.
#[test]
fn a_card_that_stalls_is_closed_and_opened_again() {
    if std::env::var_os(IS_CHILD).is_none() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let configuration = format!(
            "pcm.default {{ type file slave.pcm {{ type null }} format raw file {pipe:?} }}"
        );
        return run_child(
            "device::a_card_that_stalls_is_closed_and_opened_again",
            folder.path(),
            &configuration,
        );
    }
    let pipe = Path::new(&std::env::var_os("HOME").unwrap()).join("pipe");
    let mut pipe = std::fs::File::options().read(true).write(true).open(pipe).unwrap();
    let (device, start) = (AudioDevice::open().unwrap(), std::time::Instant::now());
    let wait_for = |is_connected| {
        while device.is_connected() != is_connected {
            assert!(start.elapsed() < Duration::from_secs(30), "it never became {is_connected}");
            std::thread::sleep(Duration::from_millis(1));
        }
    };
    wait_for(false);
    std::thread::spawn(move || std::io::copy(&mut pipe, &mut std::io::sink()));
    play_to_the_end(&device);
    wait_for(true);
    play_to_the_end(&device);
}

/// Only a card with a name of its own is configured, so the default cannot stand in for it.
#[test]
fn a_chosen_card_plays_and_records() {
    let spoken: Vec<i16> = (-12_000..12_000).collect();
    if std::env::var_os(IS_CHILD).is_none() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("spoken");
        cna_testkit::write_file(&file, bytemuck::cast_slice(&spoken));
        let configuration = format!(
            "pcm.studio {{ type file slave.pcm {{ type null }} format raw file \"/dev/null\" infile {file:?} \
             hint {{ show on description Studio }} }}"
        );
        return run_child("device::a_chosen_card_plays_and_records", folder.path(), &configuration);
    }
    let studio = |cards: Vec<SoundCard>| cards.into_iter().find(|it| it.name == "Studio").unwrap();
    let device = AudioDevice::open_on(&studio(SoundCard::outputs())).unwrap();
    assert!(device.is_connected());
    drop(device);

    let mut microphone = Microphone::on(&studio(SoundCard::inputs()));
    microphone.set_buffer_duration(Duration::from_millis(500));
    assert!(!microphone.is_buffer_ready());
    microphone.start().unwrap();
    cna_testkit::eventually("a buffer", || microphone.is_buffer_ready().then_some(()));
    assert_eq!(microphone.state(), MicrophoneState::Started);
    microphone.stop();
    let mut heard = vec![0; spoken.len()];
    assert_eq!(
        (microphone.state(), microphone.get_data(&mut heard)),
        (MicrophoneState::Stopped, 24_000)
    );
    // miniaudio begins with a block of silence.
    let silence = heard.iter().take_while(|it| **it == 0).count();
    assert!(silence < 2400 && spoken.starts_with(&heard[silence..]), "{silence}");
}
