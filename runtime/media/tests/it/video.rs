//! `VideoPlayer`, against FFmpeg and on a simulated clock.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cna_audio::{AudioDevice, OfflineMixer};
use cna_graphics::{GraphicsDevice, PresentationParameters, RendererKind};
use cna_media::*;
use cna_testkit::{corpus, files_below};
use tempfile::TempDir;

/// Each frame is one gray, which tells its number up to 50.
const COUNTER: &str = "color=s=16x16:r=25,geq=lum=20+4*mod(N\\,50):cb=128:cr=128";

/// Runs FFmpeg with `arguments`, in which `FILE` stands for `file`.
fn ffmpeg(arguments: &str, file: &Path) -> Vec<u8> {
    let arguments = arguments.split(' ').map(|it| if it == "FILE" { file } else { Path::new(it) });
    cna_testkit::ffmpeg(|it| it.args(arguments))
}

fn make(folder: &TempDir, name: &str, arguments: &str) -> PathBuf {
    let path = folder.path().join(name);
    ffmpeg(&format!("-f lavfi -i {arguments} -y FILE"), &path);
    path
}

fn player(renderer: RendererKind, rate: u32) -> (VideoPlayer, OfflineMixer) {
    let graphics = GraphicsDevice::new(renderer, PresentationParameters::new(1, 1)).unwrap();
    let (audio, mixer) = AudioDevice::offline(rate);
    (VideoPlayer::new(&graphics, &audio), mixer)
}

fn playing(path: &Path, rate: u32) -> (VideoPlayer, OfflineMixer) {
    let (mut player, mixer) = player(RendererKind::Software, rate);
    player.play(&Video::open(path).unwrap()).unwrap();
    (player, mixer)
}

fn pixels(player: &mut VideoPlayer) -> Vec<u8> {
    bytemuck::cast_slice(&player.texture().unwrap().to_colors().unwrap()).to_vec()
}

fn count(player: &mut VideoPlayer) -> usize {
    ((f32::from(pixels(player)[0]) * 219.0 / 255.0 - 4.0) / 4.0).round() as usize
}

/// BT.601 in floating point, of FFmpeg's own samples, which is off by at most one from ours if the
/// samples are the same.
fn exact_frames(path: &Path, video: &Video, format: &str, shift: [usize; 2]) -> Vec<Vec<u8>> {
    let fps = video.frames_per_second;
    let samples = ffmpeg(&format!("-i FILE -vf fps={fps} -pix_fmt {format} -f rawvideo -"), path);
    let (width, height) = (video.width as usize, video.height as usize);
    let columns = width.div_ceil(1 << shift[0]);
    let (luma_len, chroma_len) = (width * height, columns * height.div_ceil(1 << shift[1]));
    let convert = |frame: &[u8]| {
        let pixel = |index: usize| {
            let at =
                luma_len + ((index / width) >> shift[1]) * columns + ((index % width) >> shift[0]);
            let y = (f32::from(frame[index]) - 16.0) * 255.0 / 219.0;
            let [u, v] =
                [at, at + chroma_len].map(|it| (f32::from(frame[it]) - 128.0) * 255.0 / 224.0);
            [y + 1.402 * v, y - 0.344136 * u - 0.714136 * v, y + 1.772 * u, 255.0]
        };
        (0..luma_len).flat_map(pixel).map(|it| it.round() as u8).collect()
    };
    samples.chunks(luma_len + 2 * chroma_len).map(convert).collect()
}

fn worst(ours: &[u8], theirs: &[u8]) -> u8 {
    assert_eq!(ours.len(), theirs.len());
    ours.iter().zip(theirs).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn theora_gives_ffmpegs_samples_in_order_and_after_seeks() {
    let folder = TempDir::new().unwrap();
    for (source, format, shift, quality) in [
        ("testsrc2=s=208x112:r=25", "yuv420p", [1, 1], 3),
        ("testsrc2=s=160x96:r=25,scale=151:93", "yuv420p", [1, 1], 5),
        ("mandelbrot=s=96x80:r=25,noise=alls=30:allf=t", "yuv420p", [1, 1], 10),
        ("testsrc2=s=160x96:r=25,rotate=t", "yuv422p", [1, 0], 6),
        ("testsrc2=s=160x96:r=25,rotate=t,scale=151:93", "yuv444p", [0, 0], 0),
    ] {
        let options = format!("{source} -t 2 -g 12 -pix_fmt {format} -q:v {quality}");
        let path = make(&folder, "clip.ogv", &format!("{options} -page_duration 200000"));
        let (mut player, mut mixer) = playing(&path, 8000);
        let frames = exact_frames(&path, &Video::open(&path).unwrap(), format, shift);
        assert_eq!(frames.len(), 50);
        for (number, frame) in frames.iter().enumerate() {
            mixer.render(160);
            assert!(worst(&pixels(&mut player), frame) <= 1, "frame {number} of {source}");
            mixer.render(160);
        }
        for number in (0..49).rev() {
            player.seek(Duration::from_millis(40) * number).unwrap();
            assert!(worst(&pixels(&mut player), &frames[number as usize]) <= 1, "{number}");
        }
    }
}

#[test]
fn the_corpus_looks_and_sounds_as_in_ffmpeg() {
    for path in files_below(&corpus("video")) {
        let video = Video::open(&path).unwrap();
        // The WMV file's sound starts late. Sun's format has a header that is easy to read.
        let sound = ffmpeg("-i FILE -af aresample=first_pts=0 -c:a pcm_f32be -f au -", &path);
        let words = sound.as_chunks::<4>().0;
        let [start, rate, channels] = [1, 4, 5].map(|it| u32::from_be_bytes(words[it]) as usize);
        let (mut player, mut mixer) = playing(&path, rate as u32);
        let theirs = words[start / 4..].chunks(channels).map(|it| f32::from_be_bytes(it[0]));
        let ours = mixer.render((video.duration.as_secs_f64() * rate as f64) as usize);
        let errors = ours.iter().zip(theirs).map(|(a, b)| (a[0] - b).abs());
        assert!(errors.max_by(f32::total_cmp).unwrap() < 1e-4, "{path:?}");

        let fps = video.frames_per_second;
        for seconds in [0.0, 0.1, 0.2, 0.5, 2.9] {
            let frame = (seconds * fps) as u32;
            let filter = format!("tpad=stop=-1:stop_mode=clone,fps={fps}:0,select=eq(n\\,{frame})");
            let options = format!("-i FILE -vf {filter} -frames:v 1 -pix_fmt rgba -f rawvideo -");
            player.seek(Duration::from_secs_f32((frame as f32 + 0.5) / fps)).unwrap();
            if path.extension().is_some_and(|it| it == "ogv") {
                let frames = exact_frames(&path, &video, "yuv420p", [1, 1]);
                let theirs = &frames[(frame as usize).min(frames.len() - 1)];
                assert!(worst(&pixels(&mut player), theirs) <= 1, "{path:?} {frame}");
            } else {
                assert!(pixels(&mut player) == ffmpeg(&options, &path), "{path:?} {frame}");
            }
        }
    }
}

#[test]
fn sound_and_picture_stay_together_for_ten_minutes() {
    let folder = TempDir::new().unwrap();
    // The tone sounds during the first half of each round of the counter.
    let tone = "aevalsrc=0.5*sin(2*PI*500*t)*lt(mod(t\\,2)\\,1):s=11025:d=2,aloop=-1:22050";
    let options = format!("{COUNTER} -f lavfi -i {tone} -t 600 -q:v 10");
    let (mut player, mut mixer) = playing(&make(&folder, "long.ogv", &options), 8000);
    for frame in 0..600 * 25 {
        let is_loud = cna_testkit::signal::rms(&mixer.render(160))[0] > 0.1;
        assert_eq!((count(&mut player), is_loud), (frame % 50, frame % 50 < 25), "frame {frame}");
        mixer.render(160);
    }
    mixer.render(320);
    assert_eq!(player.state(), MediaState::Stopped);
}

#[test]
fn time_is_kept_without_sound_and_through_pauses_and_loops() {
    let folder = TempDir::new().unwrap();
    for (name, options) in [
        ("silent.ogv", "-q:v 10"),
        ("short.ogv", "-f lavfi -i sine=d=0.3 -q:v 10"),
        ("short.mp4", "-f lavfi -i sine=d=0.3"),
        ("av1.mkv", "-c:v libaom-av1 -cpu-used 8 -crf 0"),
    ] {
        let (mut player, mut mixer) =
            playing(&make(&folder, name, &format!("{COUNTER} {options} -t 1")), 8000);
        player.set_looped(true);
        mixer.render(160);
        for frame in 0..74 {
            assert_eq!(count(&mut player), frame % 25, "{name}");
            mixer.render(320);
        }
        player.pause();
        player.set_looped(false);
        mixer.render(8000);
        assert_eq!((player.state(), count(&mut player)), (MediaState::Paused, 24), "{name}");
        player.resume();
        mixer.render(320);
        assert_eq!((player.state(), count(&mut player)), (MediaState::Stopped, 24), "{name}");
        player.seek(Duration::from_millis(280)).unwrap();
        assert_eq!((player.state(), count(&mut player)), (MediaState::Paused, 7), "{name}");
    }
}

#[test]
fn volume_and_mute_scale_the_sound() {
    let folder = TempDir::new().unwrap();
    let path = make(&folder, "tone.ogv", &format!("{COUNTER} -f lavfi -i sine=f=441 -t 1"));
    let (mut player, mut mixer) = playing(&path, 44_100);
    let mut level = || cna_testkit::signal::rms(&mixer.render(6000)[3000..])[0];
    let full = level();
    player.set_volume(0.5);
    assert!((level() / full - 0.5).abs() < 0.02);
    player.set_muted(true);
    assert_eq!(level(), 0.0);
}

#[test]
fn damaged_files_give_errors() {
    let folder = TempDir::new().unwrap();
    let path = make(&folder, "clip.ogv", "testsrc2=s=64x48:r=25 -t 1 -page_duration 100000");
    let whole = std::fs::read(&path).unwrap();
    let play = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        let (mut player, _mixer) = player(RendererKind::Software, 8000);
        player.play(&Video::open(&path)?)?;
        (0..25).try_for_each(|frame| {
            player.seek(Duration::from_millis(40) * frame)?;
            player.texture().map(drop)
        })
    };
    play(&whole).unwrap();
    for place in (1..whole.len()).step_by(whole.len() / 40) {
        let mut changed = whole.clone();
        changed[place] ^= 0x55;
        assert!(play(&changed).is_err(), "changed at {place}");
        assert!(
            play(&whole[..place]).is_err() || whole[place..].starts_with(b"OggS"),
            "cut at {place}"
        );
    }
    let mp4 = std::fs::read(corpus("video/video_h264_1280x720_5s.mp4")).unwrap();
    assert!(play(&mp4[..200]).is_err());
    assert!(play(b"ffconcat version 1.0\nfile clip.ogv\n").is_err());
}

/// Changes a byte of one page's packets, and mends the checksum so that the decoder meets it.
fn garble(ogg: &mut [u8], random: &mut fastrand::Rng) {
    let mut starts: Vec<_> = (0..ogg.len()).filter(|it| ogg[*it..].starts_with(b"OggS")).collect();
    starts.push(ogg.len());
    let chosen = random.usize(1..starts.len());
    let page = &mut ogg[starts[chosen - 1]..starts[chosen]];
    page[random.usize(27 + usize::from(page[26])..page.len())] = random.u8(..);
    page[22..26].fill(0);
    let step = |sum: u32, _| (sum << 1) ^ ((sum >> 31) * 0x04c1_1db7);
    let sum = page.iter().fold(0, |sum, byte| (0..8).fold(sum ^ (u32::from(*byte) << 24), step));
    page[22..26].copy_from_slice(&sum.to_le_bytes());
}

#[test]
fn garbled_packets_never_upset_the_decoder() {
    let folder = TempDir::new().unwrap();
    let path = make(&folder, "clip.ogv", "testsrc2=s=64x48:r=25,rotate=t -t 0.5 -q:v 5");
    let (whole, mut random) = (std::fs::read(&path).unwrap(), fastrand::Rng::with_seed(1));
    let refused = (0..1000).filter(|_| {
        let mut bytes = whole.clone();
        garble(&mut bytes, &mut random);
        std::fs::write(&path, bytes).unwrap();
        let played = cna_codecs::video::Movie::read(&path, || None).and_then(|movie| {
            let [width, height] = movie.info.size;
            movie.pictures(0)?.read(12, &mut vec![0; (4 * width * height) as usize])
        });
        played.is_err()
    });
    assert!((100..1000).contains(&refused.count()));
}
