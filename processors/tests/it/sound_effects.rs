use cna_formats::{SoundEffect, WaveFormat};
use cna_testkit::{corpus, files_below, repository};
use serde_json::{Value, json};

use crate::audio_tools::*;
use crate::workspace::{Built, Workspace, pairs, read_xnb};

fn build(bytes: &[u8], settings: Value) -> Built {
    Workspace::new().file("a.wav", bytes).build("sound-effect", "a.wav", settings)
}

fn sound(bytes: &[u8], settings: Value) -> SoundEffect {
    build(bytes, settings).clean()
}

fn source(name: &str) -> Vec<u8> {
    std::fs::read(corpus(&format!("audio/{name}"))).unwrap()
}

#[test]
fn pairs_equal_xnas_output() {
    let pairs = pairs("SoundEffectProcessor");
    assert_eq!(pairs.len(), 6);
    for (source, built) in pairs {
        let expected: SoundEffect = read_xnb(&built);
        assert!(sound(&std::fs::read(&source).unwrap(), json!({})) == expected, "{source:?}");
    }
}

#[test]
fn every_corpus_file_has_the_samples_that_ffmpeg_finds() {
    let files = files_below(&corpus("audio"));
    assert_eq!(files.len(), 33);
    for path in files {
        let name = path.file_name().unwrap().to_str().unwrap();
        let built = sound(&std::fs::read(&path).unwrap(), json!({ "encoding": "pcm" }));
        let actual = play(&built);
        let expected = match name {
            // Four frames at 192 kHz are one at 48 kHz.
            "waveformatextensible-24bit-192kHz-mono.wav" => {
                assert_eq!((built.format.sample_rate, actual.len()), (48000, 1));
                continue;
            }
            // FFmpeg misreads these two, whose 24 bits lie at the low end of four bytes.
            _ if name.contains("24bit-4byte") => {
                [-96.0, 23052.0, 8388607.0, -8360672.0].map(|it| it / 8388608.0).to_vec()
            }
            _ => decode(&path),
        };
        let frames = match name {
            // FFmpeg leaves in the padding that these files tell it to cut.
            "m4a_codec_aac.m4a" => 68546,
            _ => expected.len() / usize::from(built.format.channels),
        };
        assert_eq!(actual.len(), frames * usize::from(built.format.channels), "{name}");
        let worst = expected
            .iter()
            .zip(&actual)
            .map(|(a, b)| (a.clamp(-1.0, 1.0) - b).abs())
            .fold(0.0, f32::max);
        assert!(worst <= 1.01 / 32768.0, "{name} is off by {worst}");
    }
}

#[test]
fn other_wav_codecs_and_aiff_decode_as_ffmpeg_does() {
    let folder = tempfile::tempdir().unwrap();
    for (codec, name) in [
        ("pcm_alaw", "a.wav"),
        ("pcm_mulaw", "a.wav"),
        ("pcm_f64le", "a.wav"),
        ("pcm_s32le", "a.wav"),
        ("pcm_s16be", "a.aiff"),
        ("adpcm_yamaha", "a.wav"),
    ] {
        let path = folder.path().join(name);
        ffmpeg(
            corpus("audio/compressed/rock_loop_stereo.ogg"),
            &format!("-t 0.5 -c:a {codec}"),
            &path,
        );
        let (expected, actual) =
            (decode(&path), play(&sound(&std::fs::read(&path).unwrap(), json!({}))));
        assert_eq!(expected.len(), actual.len(), "{codec}");
        assert!(decibels(&expected, &actual) > 75.0, "{codec}");
    }
}

#[test]
fn what_the_target_plays_is_copied_and_the_rest_converted() {
    for (name, fna, xna) in [
        ("8bit", (1, 8), (1, 8)),
        ("24bit", (1, 16), (1, 16)),
        ("float", (3, 32), (1, 16)),
        ("msadpcm", (2, 4), (1, 16)),
        ("imaadpcm", (1, 16), (1, 16)),
    ] {
        let bytes = source(&format!("wav/tone_stereo_44khz_{name}.wav"));
        for (target, expected) in [("fna", fna), ("xna", xna)] {
            let built = sound(&bytes, json!({ "target": target }));
            assert_eq!(
                (built.format.tag, built.format.bits_per_sample),
                expected,
                "{name} for {target}"
            );
            assert_eq!(bytes.ends_with(&built.data), expected.1 != 16, "{name} for {target}");
        }
    }
    let built = sound(&source("wav/heli_adpcm.wav"), json!({ "target": "xna" }));
    assert_eq!((built.format.tag, built.loop_start, built.loop_length), (2, 0, 61440));
}

#[test]
fn keep_gives_back_every_compiled_sound_of_the_corpus() {
    let mut count = 0;
    for path in files_below(&corpus("xnb"))
        .iter()
        .filter(|path| path.extension().is_some_and(|it| it == "xnb"))
    {
        let root = cna_formats::xnb::read(&std::fs::read(path).unwrap()).map(|xnb| xnb.root);
        let Some(original) = root.ok().and_then(|root| SoundEffect::try_from(root).ok()) else {
            continue;
        };
        let looped =
            [original.loop_start, (original.loop_start + original.loop_length).wrapping_sub(1)];
        let frames = (original.duration_ms * original.format.sample_rate).div_ceil(1000);
        let file = [
            wav(&original.format, &original.data, Some(looped)),
            chunk(b"fact", &frames.to_le_bytes()),
        ];
        let built = sound(&file.concat(), json!({ "encoding": "keep" }));
        assert!(
            built == original,
            "{path:?}: {} ms, not {}",
            built.duration_ms,
            original.duration_ms
        );
        count += 1;
    }
    assert_eq!(count, 18);
}

#[test]
fn rates_out_of_range_change_without_changing_pitch_or_length() {
    for (from, to) in [(96000, 48000), (88200, 48000), (4000, 8000)] {
        let built = sound(
            &pcm_wav(1, from, &tone(f64::from(from) / 440.0, from as usize / 2), None),
            json!({}),
        );
        assert_eq!(
            (built.format.sample_rate, built.duration_ms, built.loop_length),
            (to, 500, to / 2)
        );
        // Past the source's last sample the tone can only be guessed.
        let known = tone(f64::from(to) / 440.0, to as usize / 2 - 64);
        assert!(decibels(&known, &play(&built)) > 80.0, "{from}");
    }
}

#[test]
fn loops_follow_resampling_and_compression_without_a_gap() {
    // The loop is 37 cycles of a tone, and the intro and the tail go on with it.
    let (start, length) = (1001, 9973);
    let source = pcm_wav(
        1,
        96000,
        &tone(f64::from(length) / 37.0, 12000),
        Some([start, start + length - 1]),
    );
    for (quality, block, least) in [("best", 1, 75.0), ("medium", 128, 50.0), ("low", 128, 50.0)] {
        let built = sound(&source, json!({ "quality": quality }));
        assert_eq!((built.loop_start % block, built.loop_length % block), (0, 0));
        let seconds = |frames: u32| f64::from(frames) / f64::from(built.format.sample_rate);
        assert!(
            (seconds(built.loop_length) * 96000.0 / f64::from(length) - 1.0).abs() < 1e-4,
            "the pitch changed"
        );
        let delay = seconds(built.loop_start) - f64::from(start) / 96000.0;
        assert!((0.0..=seconds(block)).contains(&delay));

        let samples = play(&built);
        let looped = &samples[built.loop_start as usize..][..built.loop_length as usize];
        let cycles = |frame: usize| {
            37.0 * (frame as f64 / looped.len() as f64 + f64::from(start) / f64::from(length))
        };
        let ideal: Vec<f32> = (0..looped.len())
            .map(|frame| (cycles(frame) * std::f64::consts::TAU).sin() as f32 / 2.0)
            .collect();
        let seam = |samples: &[f32]| [&samples[samples.len() - 16..], &samples[..16]].concat();
        assert!(decibels(&ideal, looped) > least, "{quality}");
        assert!(decibels(&seam(&ideal), &seam(looped)) > least - 5.0, "{quality}");
    }
}

#[test]
fn a_compressed_sound_without_markers_loops_whole_without_padding() {
    let built =
        sound(&pcm_wav(1, 44100, &tone(100.0, 10000), None), json!({ "quality": "medium" }));
    let samples = play(&built);
    assert_eq!((built.format.block_align, built.loop_length as usize), (70, samples.len()));
    assert!(built.format.sample_rate.abs_diff(33075) < 300);
    assert_eq!(built.duration_ms, 226);
    assert!(decibels(&tone(samples.len() as f64 / 100.0, samples.len()), &samples) > 45.0);
}

#[test]
fn adpcm_is_cleaner_than_ffmpegs_and_survives_full_scale() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(7);
    let music = decode(corpus("audio/compressed/rock_loop_stereo.ogg"))[..128 * 800].to_vec();
    let harsh: Vec<f32> = (0..128 * 100).map(|_| if random.bool() { 1.0 } else { -1.0 }).collect();
    for samples in [music, harsh] {
        let source = pcm_wav(2, 44100, &samples, None);
        let [input, theirs] = ["in.wav", "theirs.wav"].map(|name| folder.path().join(name));
        std::fs::write(&input, &source).unwrap();
        ffmpeg(&input, "-c:a adpcm_ms -block_size 128", &theirs);
        let ours = play(&sound(&source, json!({ "encoding": "adpcm" })));
        assert_eq!(ours.len(), samples.len());
        let [ours, theirs] = [ours, decode(theirs)].map(|decoded| decibels(&samples, &decoded));
        println!("ours {ours:.2} dB, FFmpeg {theirs:.2} dB");
        assert!(ours > theirs + 1.0);
    }
}

#[test]
fn a_loop_too_short_for_blocks_stays_pcm() {
    let built = build(
        &pcm_wav(1, 44100, &tone(20.0, 400), Some([100, 119])),
        json!({ "encoding": "adpcm" }),
    );
    assert_eq!(built.codes(), ["audio-not-compressed"]);
    let built: SoundEffect = built.value();
    assert_eq!((built.format.tag, built.loop_start, built.loop_length), (1, 100, 20));
}

#[test]
fn a_loop_too_short_to_resample_does_not_change_the_pitch() {
    let built = build(&pcm_wav(1, 192_000, &tone(400.0, 19200), Some([5, 6])), json!({}));
    assert_eq!(built.codes(), ["audio-loop"]);
    assert_eq!(built.value::<SoundEffect>().duration_ms, 100);
}

#[test]
fn markers_outside_the_sound_are_reported() {
    for (markers, codes, expected) in [
        ([10, 100], &[][..], (10, 90)),
        ([10, 500], &["audio-loop"], (10, 90)),
        ([90, 10], &["audio-loop"], (0, 100)),
        ([0, 0], &[], (0, 100)),
    ] {
        let built = build(&pcm_wav(1, 8000, &tone(10.0, 100), Some(markers)), json!({}));
        assert_eq!(built.codes(), codes);
        let built: SoundEffect = built.value();
        assert_eq!((built.loop_start, built.loop_length), expected);
    }
}

#[test]
fn surround_sound_is_mixed_down_as_ffmpeg_does() {
    let mut random = fastrand::Rng::with_seed(3);
    let samples: Vec<f32> = (0..6000).map(|_| random.f32() - 0.5).collect();
    let workspace = Workspace::new().file("a.wav", pcm_wav(6, 48000, &samples, None));
    ffmpeg(workspace.path("a.wav"), "", workspace.path("a.flac"));
    let expected = ffmpeg(workspace.path("a.wav"), "-ac 2 -rematrix_maxval 1 -f f32le", "-");
    for name in ["a.wav", "a.flac"] {
        let built = workspace.build("sound-effect", name, json!({}));
        assert_eq!(built.codes(), ["audio-downmixed"]);
        assert!(decibels(&bytemuck::pod_collect_to_vec(&expected), &play(&built.value())) > 60.0);
    }
}

#[test]
fn mp3_and_aac_lose_their_encoders_padding() {
    let samples = tone(50.0, 12345);
    let workspace = Workspace::new().file("a.wav", pcm_wav(1, 44100, &samples, None));
    for name in ["a.mp3", "a.m4a", "a.ogg", "a.flac"] {
        ffmpeg(workspace.path("a.wav"), "", workspace.path(name));
        let actual = play(&workspace.build("sound-effect", name, json!({})).clean());
        assert_eq!(actual.len(), samples.len(), "{name}");
        assert!(decibels(&samples, &actual) > 20.0, "{name}");
    }
}

#[test]
fn a_wav_written_to_a_pipe_is_read_to_its_end() {
    let original = repository().join("testdata/Content/Sounds/Coin.wav");
    let piped = sound(&ffmpeg(&original, "-f wav", "-"), json!({}));
    assert!(piped == sound(&std::fs::read(original).unwrap(), json!({})));
}

#[test]
fn bad_files_and_settings_are_refused_by_name() {
    let good = pcm_wav(1, 8000, &tone(10.0, 40), None);
    for len in 0..good.len() {
        assert!(build(&good[..len], json!({})).error().code().starts_with("audio-"), "{len} bytes");
    }
    let code = |bytes: &[u8], settings| build(bytes, settings).error().code().to_owned();
    assert_eq!(code(&pcm_wav(1, 8000, &[], None), json!({})), "audio-empty");
    assert_eq!(code(&wav(&WaveFormat::pcm(1, 3, 16), &[0; 8], None), json!({})), "audio-limit");
    assert_eq!(code(b"version https://git-lfs.github.com/spec/v1\n", json!({})), "lfs-pointer");
    assert_eq!(code(b"plain text, and no kind of sound at all\n", json!({})), "audio-unknown");
    assert_eq!(code(&source("tagged/full_test.mp3"), json!({ "encoding": "keep" })), "bad-setting");
    assert_eq!(code(&source("tagged/full_test.mp3")[..8000], json!({})), "audio-damaged");
}

#[test]
fn damaged_headers_never_panic() {
    let mut random = fastrand::Rng::with_seed(11);
    for name in [
        "wav/tone_stereo_44khz_msadpcm.wav",
        "wav/waveformatextensible-32bit-48kHz-stereo.wav",
        "tagged/full_test.mp3",
        "tagged/full_test.flac",
    ] {
        let original = source(name);
        for _ in 0..12 {
            let mut bytes = original.clone();
            // Leaving the WAV codec alone keeps FFmpeg, which is slow to start, out of it.
            bytes[random.usize(22..80)] = random.choice([0, 1, 0x7f, 0xff]).unwrap();
            let built = build(&bytes, json!({ "quality": "low" }));
            assert!(
                built.codes().iter().all(|code| code.starts_with("audio-")),
                "{name}: {:?}",
                built.diagnostics
            );
        }
    }
}

#[test]
#[ignore = "needs FNA"]
fn fna_finds_the_length_of_converted_sounds() {
    let workspace = Workspace::new().file("a.wav", source("wav/tone_stereo_44khz_24bit.wav"));
    for quality in ["best", "medium", "low"] {
        workspace
            .build("sound-effect", "a.wav", json!({ "quality": quality }))
            .clean::<SoundEffect>();
        let facts = cna_testkit::fna_probe(workspace.path("bin/a.xnb")).remove(0);
        assert_eq!(facts["duration_ms"].as_f64().map(f64::round), Some(500.0), "{facts}");
    }
}

#[test]
fn tagged_joined_and_cut_streams_are_told_apart() {
    let workspace = Workspace::new().file("a.wav", pcm_wav(1, 44100, &tone(50.0, 50_000), None));
    let encoded = |name: &str| {
        // FFmpeg's own choice for layer II is more than the standard allows one channel.
        ffmpeg(workspace.path("a.wav"), "-b:a 96k", workspace.path(name));
        std::fs::read(workspace.path(name)).unwrap()
    };
    let [flac, mp3, aac, layer_2] = ["a.flac", "a.mp3", "a.aac", "a.mp2"].map(encoded);
    let tagged = [&flac[..], b"TAG", &[b' '; 125]].concat();
    assert!(sound(&tagged, json!({})) == sound(&flac, json!({})));
    let code = |bytes: &[u8]| build(bytes, json!({})).error().code().to_owned();
    assert_eq!(code(&mp3.repeat(2)), "audio-chained");
    assert!([&aac, &layer_2].iter().all(|it| play(&sound(it, json!({}))).len() >= 50_000));
    assert_eq!(code(&aac[..aac.len() - 1]), "audio-damaged");
}
