//! `MediaPlayer`, by the samples that come out of the mixer.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cna_audio::{AudioDevice, OfflineMixer};
use cna_media::*;
use cna_testkit::{corpus, files_below};
use tempfile::TempDir;

const RATE: u32 = 44_100;
/// A sweep, so that no stretch of it is like another, and the two sides differ.
const SWEEP: &str = "aevalsrc=0.5*sin(2*PI*(200+90*t)*t)|0.3*sin(2*PI*(900-50*t)*t):s=44100:d=4";

type Frames = Vec<[f32; 2]>;

pub fn ffmpeg(arguments: &[&str]) -> Vec<u8> {
    cna_testkit::ffmpeg(|it| it.args(arguments))
}

fn make(folder: &TempDir, name: &str, source: &str, options: &[&str]) -> Song {
    let path = folder.path().join(name);
    ffmpeg(&[&["-f", "lavfi", "-i", source], options, &[path.to_str().unwrap()]].concat());
    Song::open(path).unwrap()
}

fn level(folder: &TempDir, level: f32, rate: u32) -> Song {
    make(
        folder,
        &format!("{level}.wav"),
        &format!("aevalsrc={level}:s={rate}:d=0.5"),
        &["-c:a", "pcm_f32le"],
    )
}

/// What FFmpeg makes of a file, with its rate.
fn decoded(path: &Path) -> (Frames, u32) {
    let stereo = "pan=stereo|FL=FL+FC|FR=FR+FC";
    let wave = ffmpeg(&[
        "-i",
        path.to_str().unwrap(),
        "-map_metadata",
        "-1",
        "-af",
        stereo,
        "-c:a",
        "pcm_f32le",
        "-f",
        "wav",
        "-",
    ]);
    let data = wave.windows(4).position(|it| it == b"data").unwrap() + 8;
    (
        bytemuck::pod_collect_to_vec(&wave[data..]),
        u32::from_le_bytes(wave[24..28].try_into().unwrap()),
    )
}

fn player(rate: u32) -> (MediaPlayer, OfflineMixer) {
    let (device, mixer) = AudioDevice::offline(rate);
    (MediaPlayer::new(&device), mixer)
}

#[track_caller]
fn assert_same(found: &[[f32; 2]], expected: &[[f32; 2]], what: &Song) {
    let worst = found
        .as_flattened()
        .iter()
        .zip(expected.as_flattened())
        .map(|(a, b)| (a - b).abs())
        .max_by(f32::total_cmp)
        .unwrap();
    assert!(expected.iter().any(|it| it[0].abs() > 0.001), "{} is silent", what.path.display());
    assert!(found.len() == expected.len() && worst < 1e-3, "{}: {worst}", what.path.display());
}

fn time(frames: usize) -> Duration {
    Duration::from_secs(frames as u64) / RATE
}

fn encodings(folder: &TempDir) -> Vec<Song> {
    let kinds = [
        ("a.ogg", "libvorbis"),
        ("a.mp3", "libmp3lame"),
        ("a.flac", "flac"),
        ("a.wav", "pcm_s16le"),
        ("b.wav", "adpcm_ms"),
        ("b.m4a", "alac"),
    ];
    let mut songs = kinds.map(|(name, codec)| make(folder, name, SWEEP, &["-c:a", codec])).to_vec();
    // Decoders make up AAC's noise bands at random.
    songs.push(make(folder, "a.m4a", SWEEP, &["-aac_pns", "0"]));
    songs
}

#[test]
fn the_corpus_plays_as_ffmpeg_decodes_it() {
    let files: Vec<PathBuf> = ["audio/compressed", "audio/tagged"]
        .iter()
        .flat_map(|it| files_below(&corpus(it)))
        .collect();
    assert!(files.len() >= 11);
    for path in files {
        let ((expected, rate), song) = (decoded(&path), Song::open(&path).unwrap());
        let (player, mut mixer) = player(rate);
        player.play(&song).unwrap();
        let len = (song.duration.as_secs_f64() * f64::from(rate)) as usize;
        assert!(
            len.abs_diff(expected.len()) < rate as usize / 15,
            "{}: {len} of {}",
            path.display(),
            expected.len()
        );
        let len = len.min(expected.len());
        assert_same(&mixer.render(len), &expected[..len], &song);
        mixer.render(rate as usize / 10);
        assert_eq!(player.state(), MediaState::Stopped);
    }
}

#[test]
fn every_format_seeks_to_the_frame_and_repeats_without_a_gap() {
    let folder = tempfile::tempdir().unwrap();
    for song in encodings(&folder) {
        let (whole, _) = decoded(&song.path);
        let (player, mut mixer) = player(RATE);
        let len = (song.duration.as_secs_f64() * f64::from(RATE)).round() as usize;
        assert!((0..1024).contains(&(len - 4 * RATE as usize)), "only ADPCM is padded: {song:?}");
        player.set_repeating(true);
        player.play(&song).unwrap();
        for frame in [100_003, 17, 50_000] {
            player.seek(time(frame)).unwrap();
            assert_same(&mixer.render(3000), &whole[frame..frame + 3000], &song);
            assert!(player.play_position().abs_diff(time(frame + 3000)) <= time(4));
        }
        player.seek(time(len - 20_000)).unwrap();
        assert_same(
            &mixer.render(40_000),
            &[&whole[len - 20_000..len], &whole[..20_000]].concat(),
            &song,
        );
        player.set_repeating(false);
        player.seek(Duration::from_secs(3600)).unwrap();
        assert!(
            mixer.render(600).iter().all(|it| *it == [0.0; 2])
                && player.state() == MediaState::Stopped,
            "{song:?}"
        );
    }
}

#[test]
fn an_introduction_plays_once_before_the_loop() {
    let folder = tempfile::tempdir().unwrap();
    let tagged = |name| {
        make(
            &folder,
            name,
            SWEEP,
            &["-metadata", "LOOPSTART=60000", "-metadata", "LOOPLENGTH=30001"],
        )
    };
    let given = Song {
        loop_points: Some(LoopPoints { start: time(60_000), end: Some(time(90_001)) }),
        ..make(&folder, "a.mp3", SWEEP, &[])
    };
    for song in [tagged("a.ogg"), tagged("a.flac"), given] {
        let ((whole, _), (player, mut mixer)) = (decoded(&song.path), player(RATE));
        player.set_repeating(true);
        player.play(&song).unwrap();
        assert_same(
            &mixer.render(130_002),
            &[&whole[..90_001], &whole[60_000..90_001], &whole[60_000..70_000]].concat(),
            &song,
        );
        assert!(player.play_position().abs_diff(time(70_000)) <= time(4));
    }
}

fn told(player: &MediaPlayer) -> String {
    let name = |event: &MediaEvent| match event {
        MediaEvent::ActiveSongChanged(index) => index.to_string(),
        MediaEvent::MediaStateChanged(state) => format!("{state:?}"),
        MediaEvent::Failed(_) => "Failed".into(),
    };
    player.events().iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_queue_goes_on_past_a_bad_song_and_tells_what_is_heard() {
    let folder = tempfile::tempdir().unwrap();
    let songs = [
        level(&folder, 0.1, RATE),
        Song::new("missing.ogg", time(1)),
        level(&folder, 0.2, RATE),
        level(&folder, 0.3, 22_050),
    ];
    let (player, mut mixer) = player(RATE);
    assert!(player.play_all(songs.clone(), 1).unwrap_err().to_string().contains("missing.ogg"));
    player.play_all(songs, 0).unwrap();
    let mut heard = |frames| mixer.render(frames).last().map(|it| (it[1] * 100.0).round());
    assert_eq!((heard(22_000), told(&player).as_str()), (Some(10.0), "0 Playing Failed"));
    assert_eq!((heard(50), heard(1)), (Some(10.0), Some(20.0)));
    player.set_volume(0.5);
    assert_eq!((heard(2000), told(&player).as_str()), (Some(10.0), "2"));
    player.pause();
    let position = player.play_position();
    assert_eq!((heard(50_000), player.play_position()), (Some(0.0), position));
    player.resume();
    player.set_muted(true);
    assert_eq!(heard(25_000), Some(0.0));
    player.set_muted(false);
    assert_eq!(
        (heard(2000), heard(25_000), told(&player).as_str()),
        (Some(15.0), Some(0.0), "Paused Playing 3 Stopped")
    );
    player.move_next().unwrap();
    player.move_previous().unwrap();
    assert_eq!(
        (told(&player).as_str(), player.queue().active_song().unwrap().name.as_str()),
        ("0 Playing 3", "0.3")
    );
}

#[test]
fn a_shuffle_plays_each_song_once_a_round() {
    let folder = tempfile::tempdir().unwrap();
    let (player, mut mixer) = player(RATE);
    player.set_seed(3);
    player.set_shuffled(true);
    player.set_repeating(true);
    player.play_all(vec![level(&folder, 0.1, RATE); 6], 4).unwrap();
    mixer.render(9 * RATE as usize - 100);
    let order: Vec<usize> = told(&player).split(' ').filter_map(|it| it.parse().ok()).collect();
    assert!(order.len() == 18 && order[0] == 4 && order[..6] != order[6..12], "{order:?}");
    assert!(order.chunks(6).all(|round| (0..6).all(|song| round.contains(&song))), "{order:?}");
}

#[test]
fn a_repeating_song_that_vanishes_stops() {
    let folder = tempfile::tempdir().unwrap();
    let (song, (player, mut mixer)) = (level(&folder, 0.1, RATE), player(RATE));
    player.set_repeating(true);
    player.play(&song).unwrap();
    std::fs::remove_file(&song.path).unwrap();
    mixer.render(RATE as usize);
    assert!(told(&player).ends_with("Failed Stopped"));
}

#[test]
fn a_full_scale_sine_reads_about_one() {
    let folder = tempfile::tempdir().unwrap();
    let (player, mut mixer) = player(RATE);
    assert_eq!(player.visualization_data().frequencies, [0.0; 256]);
    for (step, least) in [(40.0, 0.99), (99.5, 0.84)] {
        let source = format!("aevalsrc=sin(2*PI*{}*t):s=44100:d=1", step * 44_100.0 / 512.0);
        player.set_volume(0.1);
        player.play(&make(&folder, &format!("{step}.flac"), &source, &[])).unwrap();
        mixer.render(5000);
        let VisualizationData { samples, frequencies } = player.visualization_data();
        assert!((least..1.01).contains(&frequencies[step as usize]), "{frequencies:?}");
        assert!((0..256).all(|it| (it as f32 - step).abs() < 4.0 || frequencies[it] < 0.01));
        assert!(samples.iter().any(|it| *it > 0.97));
    }
}

#[test]
fn memory_does_not_grow_with_the_song() {
    let folder = tempfile::tempdir().unwrap();
    let [short, long] = [5, 60].map(|seconds| {
        let song =
            make(&folder, &format!("{seconds}.ogg"), &format!("sine=r=44100:d={seconds}"), &[]);
        let (player, mut mixer) = player(RATE);
        let measured = allocation_counter::measure(|| {
            player.play(&song).unwrap();
            while player.state() == MediaState::Playing {
                mixer.render_into(&mut [[0.0; 2]; 2048]);
            }
        });
        measured.bytes_max
    });
    assert!(long < short + 10_000, "{short} and {long} bytes");
}

#[test]
fn a_sound_effect_is_read_from_a_file_with_its_loop() {
    let folder = tempfile::tempdir().unwrap();
    let options = ["-sample_fmt", "s16", "-metadata", "LOOPSTART=2", "-metadata", "LOOPLENGTH=3"];
    let song = make(&folder, "ramp.flac", "aevalsrc=n/64:s=8000:d=0.005", &options);
    let (effect, (device, mut mixer)) =
        (read_sound_effect(song.path).unwrap(), AudioDevice::offline(8000));
    assert_eq!(effect.duration(), Duration::from_millis(5));
    let mut instance = effect.create_instance(&device);
    instance.set_looped(true);
    instance.set_pan(0.5);
    instance.play().unwrap();
    let mono = [0, 1, 2, 3, 4, 2, 3, 4, 2].map(|it| [it as f32 / 128.0, it as f32 / 64.0]);
    assert_eq!(mixer.render(9), mono);
    assert!(
        read_sound_effect(folder.path().join("no.wav")).unwrap_err().to_string().contains("no.wav")
    );
}
