//! The commands and assets that no peer on this system has.

use anyhow::{Context, Result};
use cna_testkit::{copy_folder, corpus, repository};

use super::{Row, data};
use crate::bench::{Bench, CONTENT, OUR_OUTPUT, OURS};
use crate::inputs;
use crate::race::Contender;
use crate::table::Line;

pub const ROWS: &[Row] = &[
    Row { name: "commands", work: "Other commands, on the example", run: small },
    Row { name: "commands-20k", work: "Other commands, on 20,000 assets", run: large },
];

/// Times each command line. `before` runs ahead of every turn, off the clock.
fn time(bench: &Bench, before: Option<&str>, lines: &[&str]) -> Result<Vec<Line>> {
    let command = |line: &str| bench.command(&bench.program, line.split(' '));
    let time_one = |line: &&str| {
        let (before, timed) = (before.map(command), command(line));
        let contender = Contender::measured(&format!("{OURS} `{line}`"), move || {
            before.as_ref().map(crate::meter::measure).transpose()?;
            crate::meter::measure(&timed)
        });
        bench.race(vec![contender.cold(bench.path("new"))])?.pop().context("no line")
    };
    lines.iter().map(time_one).collect()
}

fn small(bench: &Bench) -> Result<Vec<Line>> {
    copy_folder(&repository().join("testdata/Content"), &bench.path(CONTENT));
    bench.build(CONTENT, &[]).primed()?;
    std::fs::copy(corpus("video/video_h264_1280x720_5s.mp4"), bench.path("clip.mp4"))?;
    data::compile_classes(bench)?;
    let lines = [
        "--version",
        "init new",
        "schema Game.dll",
        "build clip.mp4 -o new",
        "build Content -o new",
        "build Content/Audio/Game.xact -o new",
        "verify ours",
        "inspect ours/Models/Robot.xnb",
        "render ours/Sprites/Sky.xnb -o new/a.png --renderer software",
        "render ours/Models/Robot.xnb -o new/a.png --renderer software",
        "render ours/Music/Evening.xnb -o new/a.wav",
    ];
    time(bench, None, &lines)
}

fn large(bench: &Bench) -> Result<Vec<Line>> {
    inputs::small_sprites(bench, 20_000)?;
    let build = format!("build {CONTENT} -o {OUR_OUTPUT}");
    time(bench, Some(&build), &["verify ours", "unpack ours -o new", "clean Content -o ours"])
}
