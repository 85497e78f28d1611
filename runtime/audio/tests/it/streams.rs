use cna_audio::*;
use cna_testkit::signal::{RATE, frequency, sine};

#[test]
fn the_clock_counts_exactly_the_frames_that_were_played() {
    let (device, mut mixer) = AudioDevice::offline(RATE);
    let (voice, mut writer) = StreamVoice::new(&device, 24000, 1, 1000).unwrap();
    let ramp: Vec<f32> = (0..1500).map(|frame| frame as f32 / 2048.0).collect();
    assert_eq!(writer.write(&ramp), 1000);
    assert_eq!((mixer.render(10)[9], voice.state()), ([0.0; 2], SoundState::Paused));
    voice.play();
    assert_eq!(mixer.render(600)[599], [299.5 / 2048.0; 2]);
    assert_eq!((voice.frames_played(), voice.frames_queued()), (300, 700));
    let mut recent = [9.0; 302];
    voice.recent_samples(&mut recent);
    assert!(recent[..2] == [0.0; 2] && recent[2..] == ramp[..300]);
    mixer.render(5000);
    assert_eq!((voice.frames_played(), voice.state()), (1000, SoundState::Playing));
    writer.write(&ramp[1000..]);
    writer.finish();
    assert_eq!(mixer.render(1000)[0], [1000.0 / 2048.0; 2]);
    assert_eq!((voice.frames_played(), voice.state()), (1500, SoundState::Stopped));
    drop(voice);
    assert!(writer.is_abandoned());
}

#[test]
fn a_flush_drops_only_what_came_before_it() {
    let (device, mut mixer) = AudioDevice::offline(RATE);
    let (voice, mut writer) = StreamVoice::new(&device, RATE, 2, 100).unwrap();
    voice.play();
    voice.set_volume(0.5);
    writer.write(&[1.0; 100]);
    mixer.render(10);
    writer.flush();
    writer.write(&[0.5, 0.25]);
    assert_eq!((voice.frames_played(), voice.frames_queued()), (0, 1));
    assert_eq!(mixer.render(2), [[0.25, 0.125], [0.0; 2]]);
    assert_eq!((voice.frames_played(), writer.free_frames()), (1, 100));
}

#[test]
fn another_thread_can_feed_a_silent_device() {
    let device = AudioDevice::silent();
    let (voice, mut writer) = StreamVoice::new(&device, RATE, 1, 1000).unwrap();
    voice.play();
    let feed = move || {
        let mut left = 5000;
        while left > 0 {
            left -= writer.write(&[0.5; 5000][..left]);
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        writer.finish();
    };
    std::thread::spawn(feed).join().unwrap();
    cna_testkit::eventually("its end", || (voice.state() == SoundState::Stopped).then_some(()));
    assert_eq!(voice.frames_played(), 5000);
}

#[test]
fn dynamic_buffers_of_any_length_join() {
    let (device, mut mixer) = AudioDevice::offline(RATE);
    let mut instance = DynamicSoundEffectInstance::new(&device, 44100, 1).unwrap();
    let tone = sine(441.0, 44100, 100_000);
    let mut buffers = [&tone[..7], &tone[7..60_001]].into_iter().chain(tone[60_001..].chunks(999));
    assert!(!instance.needs_buffer());
    instance.play();
    let mut output = Vec::new();
    for _ in 0..120 {
        while instance.needs_buffer() {
            instance.submit_buffer(buffers.next().unwrap()).unwrap();
        }
        output.extend(mixer.render(800));
    }
    assert!((frequency(&output) - 441.0).abs() < 0.01);
    assert!(output.windows(2).all(|pair| (pair[0][0] - pair[1][0]).abs() < 0.03));
    instance.stop();
    assert_eq!((instance.pending_buffer_count(), mixer.render(1)[0]), (0, [0.0; 2]));
    (0..64).for_each(|_| instance.submit_float_buffer(&[0.5]).unwrap());
    assert!(matches!(instance.submit_buffer(&[1]), Err(AudioError::TooManyBuffers(64))));
    instance.play();
    mixer.render(35);
    assert_eq!(instance.pending_buffer_count(), 32);
}
