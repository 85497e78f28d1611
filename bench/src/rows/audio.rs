//! Building songs, beside FFmpeg doing only the conversion that MGCB asks of it; and playing one.

use std::fs;

use anyhow::{Context, Result};
use cna::audio::AudioDevice;
use cna::media::{MediaPlayer, Song};
use cna_testkit::{corpus, write_file};

use super::Row;
use crate::bench::{Bench, CONTENT, OUR_OUTPUT, OURS};
use crate::race::Contender;
use crate::table::Line;

const MP3: &str = "projects/NeonShooter/Audio/Music.mp3";

pub const ROWS: &[Row] = &[
    Row {
        name: "song-wma",
        work: "Platformer2D's WMA song to Ogg Vorbis",
        run: |bench| song(bench, "projects/Platformer2D/Sounds/Music.wma"),
    },
    Row {
        name: "song-mp3",
        work: "NeonShooter's MP3 song to Ogg Vorbis",
        run: |bench| song(bench, MP3),
    },
    Row { name: "song-play", work: "Play a minute of that Ogg song at 48 kHz, offline", run: play },
];

fn song(bench: &Bench, path: &str) -> Result<Vec<Line>> {
    let (_, name) = path.rsplit_once('/').context("no file name")?;
    let source = format!("{CONTENT}/{name}");
    write_file(bench.path(&source), fs::read(corpus(path))?);
    let conversion = ["-vn", "-c:a", "libvorbis", "-b:a", "192k", "ffmpeg/song.ogg"];
    let mut command = bench.command("ffmpeg", ["-v", "error", "-i", &source]);
    command.args(conversion);
    let ffmpeg = Contender::commands("FFmpeg", vec![command]).only_if(bench.has("ffmpeg"));
    bench.race(vec![
        bench.build(CONTENT, &[]).cold(bench.path(OUR_OUTPUT)),
        ffmpeg.cold(bench.path("ffmpeg")).target(1.0),
    ])
}

fn play(bench: &Bench) -> Result<Vec<Line>> {
    write_file(bench.path(CONTENT).join("song.mp3"), fs::read(corpus(MP3))?);
    bench.build(CONTENT, &[]).primed()?;
    let path = bench.path(OUR_OUTPUT).join("song.ogg");
    let ours = Contender::function(OURS, move || {
        let (device, mut mixer) = AudioDevice::offline(48_000);
        let (player, mut block) = (MediaPlayer::new(&device), [[0.0; 2]; 480]);
        player.play(&Song::open(&path)?)?;
        (0..6000).for_each(|_| mixer.render_into(&mut block));
        Ok(())
    });
    let arguments = "-v error -t 60 -i ours/song.ogg -ar 48000 -c:a pcm_f32le -f null -";
    let ffmpeg = Contender::commands("FFmpeg", vec![bench.command("ffmpeg", arguments.split(' '))]);
    bench.race(vec![ours, ffmpeg.only_if(bench.has("ffmpeg"))])
}
