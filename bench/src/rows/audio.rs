//! Songs, beside FFmpeg doing only the conversion that MGCB asks of it.

use std::fs;

use anyhow::{Context, Result};
use cna_testkit::{corpus, write_file};

use super::Row;
use crate::bench::{Bench, CONTENT, OUR_OUTPUT};
use crate::race::Contender;
use crate::table::Line;

pub const ROWS: &[Row] = &[
    Row {
        name: "song-wma",
        work: "Platformer2D's WMA song to Ogg Vorbis",
        run: |bench| song(bench, "projects/Platformer2D/Sounds/Music.wma"),
    },
    Row {
        name: "song-mp3",
        work: "NeonShooter's MP3 song to Ogg Vorbis",
        run: |bench| song(bench, "projects/NeonShooter/Audio/Music.mp3"),
    },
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
