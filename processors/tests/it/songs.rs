use std::fs;

use cna_formats::Song;
use cna_testkit::corpus;
use lewton::inside_ogg::OggStreamReader;
use lewton::samples::InterleavedSamples;
use serde_json::json;

use crate::audio_tools::*;
use crate::workspace::{Workspace, read_xnb, with_empty_folder_in};

/// The rate, the channels and the interleaved samples, by a decoder that shares no code with ours.
fn lewton(bytes: Vec<u8>) -> (u32, u8, Vec<f32>) {
    let mut reader = OggStreamReader::new(std::io::Cursor::new(bytes)).unwrap();
    let mut samples = Vec::new();
    while let Some(packet) = reader.read_dec_packet_generic::<InterleavedSamples<f32>>().unwrap() {
        samples.extend(packet.samples);
    }
    (reader.ident_hdr.audio_sample_rate, reader.ident_hdr.audio_channels, samples)
}

fn with_source(name: &str, from: &str) -> Workspace {
    Workspace::new().file(name, fs::read(corpus(&format!("audio/{from}"))).unwrap())
}

#[test]
fn songs_become_vorbis_of_the_same_rate_and_length_at_every_quality() {
    let workspace = with_source("Music/a.mp3", "compressed/rock_loop_stereo.mp3");
    let expected = decode(workspace.path("Music/a.mp3"));
    let mut larger = usize::MAX;
    for (quality, kilobits, least) in
        [("best", 192, 18.0), ("medium", 128, 14.0), ("low", 96, 11.0)]
    {
        let song: Song =
            workspace.build("song", "Music/a.mp3", json!({ "quality": quality })).clean();
        assert_eq!(song, Song { file: "a.ogg".into(), duration_ms: 7940 });
        let bytes = workspace.output("Music/a.ogg");
        assert!(
            bytes.len() < larger && (bytes.len() * 8 / 7940).abs_diff(kilobits) < kilobits / 5,
            "{quality}: {}",
            bytes.len()
        );
        larger = bytes.len();
        // The last page's position is the length. lewton overshoots it when short blocks end a stream.
        let last_page = bytes.windows(4).rposition(|four| four == b"OggS").unwrap();
        let frames: u64 = bytemuck::pod_read_unaligned(&bytes[last_page + 6..][..8]);
        let (rate, channels, samples) = lewton(bytes);
        assert_eq!((rate, channels, 2 * frames as usize), (44100, 2, expected.len()));
        assert!(samples.len() >= expected.len());
        assert!(
            decibels(&expected, &samples) > least,
            "{quality}: {}",
            decibels(&expected, &samples)
        );
    }
}

#[test]
fn the_same_source_gives_the_same_bytes() {
    let [first, second] = [(); 2].map(|()| {
        let workspace = with_source("a.flac", "tagged/full_test.flac");
        workspace.build("song", "a.flac", json!({})).clean::<Song>();
        workspace.output("a.ogg")
    });
    assert!(first == second);
}

#[test]
fn a_source_in_the_targets_codec_is_copied() {
    for (source, settings, duration_ms) in [
        ("compressed/rock_loop_stereo.ogg", json!({ "quality": "low" }), 7942),
        (
            "compressed/rock_loop_stereo.mp3",
            json!({ "target": "monogame", "platform": "web" }),
            7940,
        ),
        ("tagged/m4a_codec_aac.m4a", json!({ "target": "monogame", "platform": "android" }), 1428),
    ] {
        let name = format!("a.{}", &source[source.len() - 3..]);
        let workspace = with_source(&name, source);
        let song: Song = workspace.build("song", &name, settings).clean();
        assert_eq!(song, Song { file: name.clone(), duration_ms });
        assert!(workspace.output(&name) == fs::read(workspace.path(&name)).unwrap());
    }
}

#[test]
fn a_wma_song_for_xna_is_what_xna_built() {
    let source = fs::read(corpus("xnb/xna/song/MenuMusic_Loop.wma")).unwrap();
    let workspace = Workspace::new().file("MenuMusic_Loop.wma", &source);
    let song: Song =
        workspace.build("song", "MenuMusic_Loop.wma", json!({ "target": "xna" })).clean();
    assert_eq!(song, read_xnb(&corpus("xnb/xna/song/MenuMusic_Loop.xnb")));
    assert!(workspace.output(&song.file) == source);
}

#[test]
fn other_runtimes_get_their_own_codec() {
    let workspace = with_source("a.flac", "tagged/full_test.flac");
    let expected = decode(workspace.path("a.flac"));
    for (settings, file) in [
        (json!({ "target": "xna" }), "a.wma"),
        (json!({ "target": "monogame", "platform": "ios" }), "a.m4a"),
        (json!({ "target": "monogame", "song-codec": "mp3" }), "a.mp3"),
    ] {
        let song: Song = workspace.build("song", "a.flac", settings).clean();
        assert_eq!(song, Song { file: file.into(), duration_ms: 1428 });
        let samples = decode(workspace.path(&format!("bin/{file}")));
        // FFmpeg's WMA starts up to a block early or late.
        let best = [0, 4096].map(|skip| {
            decibels(&expected[skip..], &samples).max(decibels(&expected, &samples[skip..]))
        });
        assert!(best[0].max(best[1]) > 15.0, "{file}: {best:?}");
    }
}

#[test]
fn foreign_codecs_go_through_ffmpeg_whatever_the_file_is_called() {
    for (name, source) in [
        ("-i.opus", "tagged/full_test.opus"),
        ("concat a%d|b.wma", "compressed/rock_loop_stereo.wma"),
    ] {
        let workspace = with_source(name, source);
        let song: Song = workspace.build("song", name, json!({})).clean();
        let (expected, (.., samples)) =
            (decode(corpus(&format!("audio/{source}"))), lewton(workspace.output(&song.file)));
        assert_eq!(samples.len(), expected.len());
        assert!(decibels(&expected, &samples) > 15.0, "{name}");
    }
}

#[test]
fn a_playlist_is_not_followed() {
    let workspace = with_source("b.wma", "compressed/rock_loop_stereo.wma")
        .file("a.wma", "ffconcat version 1.0\nfile b.wma\n");
    assert_eq!(workspace.build("song", "a.wma", json!({})).error().code(), "audio-unknown");
}

#[test]
fn a_high_rate_is_brought_down_to_48_khz() {
    let workspace = Workspace::new().file("a.wav", pcm_wav(1, 96000, &tone(96.0, 192_000), None));
    assert_eq!(workspace.build("song", "a.wav", json!({})).clean::<Song>().duration_ms, 2000);
    let (rate, channels, samples) = lewton(workspace.output("a.ogg"));
    assert_eq!((rate, channels, samples.len()), (48000, 1, 96000));
    assert!(decibels(&tone(48.0, 96000), &samples) > 30.0);
}

#[test]
fn without_ffmpeg_only_what_needs_it_fails_and_says_so() {
    if with_empty_folder_in("PATH").is_none() {
        return;
    }
    let wma = with_source("a.wma", "compressed/rock_loop_stereo.wma");
    let flac = with_source("a.flac", "tagged/full_test.flac");
    let (fna, xna) = (|| json!({}), || json!({ "target": "xna" }));
    for (built, task) in [
        (wma.build("song", "a.wma", fna()), "decode WMA"),
        (flac.build("song", "a.flac", xna()), "encode a.wma"),
    ] {
        let error = built.error();
        assert!(error.code() == "needs-ffmpeg" && error.message().contains(task), "{error}");
    }
    wma.build("song", "a.wma", xna()).clean::<Song>();
    flac.build("song", "a.flac", fna()).clean::<Song>();
}
