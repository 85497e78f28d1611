//! The delay from a save to its new `.xnb`, and what watching costs in between.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cna_testkit::{Running, write_file};

use super::Row;
use crate::bench::{Bench, CONTENT, OUR_OUTPUT, OURS};
use crate::inputs;
use crate::race::median;
use crate::table::{Figure, Line};
use crate::usage::Usage;

const SAVES_A_RUN: usize = 4;
/// Long enough for the watcher to finish whatever follows a build.
const BETWEEN_SAVES: Duration = Duration::from_millis(400);
const IDLE: Duration = Duration::from_secs(3);
const GIVE_UP: Duration = Duration::from_secs(60);

pub const ROWS: &[Row] = &[
    Row {
        name: "watch-small",
        work: "Save a 256x256 PNG among 50 watched assets",
        run: |bench| watch(bench, 50),
    },
    Row {
        name: "watch-large",
        work: "Save a 256x256 PNG among 50,000 watched assets",
        run: |bench| watch(bench, 50_000),
    },
];

fn watch(bench: &Bench, count: u64) -> Result<Vec<Line>> {
    inputs::small_sprites(bench, count - 1)?;
    let source = bench.path(CONTENT).join("set0/hero.png");
    let output = bench.path(OUR_OUTPUT).join("set0/hero.xnb");
    write_file(&source, inputs::sprite(256, 0)?);
    bench.build(CONTENT, &[]).primed()?;

    let mut command = bench.command(&bench.program, ["watch", CONTENT, "-o", OUR_OUTPUT, "-q"]);
    let watcher = Running(command.stdout(Stdio::null()).spawn()?);
    // The first save also waits for the watcher to start.
    save(&source, &output, 1)?;
    sleep(IDLE);
    let delays = (0..bench.runs * SAVES_A_RUN).map(|index| {
        let delay = save(&source, &output, 2 + index as u64);
        sleep(BETWEEN_SAVES);
        delay
    });
    let delays = delays.collect::<Result<Vec<_>>>()?;
    let slowest = delays.iter().max().context("no saves")?.as_secs_f64();

    let mut others = vec![Figure::new(slowest * 1e3, " ms at worst").at_most(50.0)];
    sleep(IDLE);
    let usage = Usage::of(&watcher);
    if let Some(before) = usage.processor_time() {
        sleep(IDLE);
        let after = usage.processor_time().context("the watcher stopped")?;
        let share = after.saturating_sub(before).div_duration_f64(IDLE);
        others.push(Figure::new(share * 100.0, "% of a core when idle").at_most(0.0));
    }
    Ok(vec![Line {
        tool: OURS.to_owned(),
        time: median(delays),
        ratio: None,
        peak: usage.peak_memory().map(Figure::megabytes),
        others,
    }])
}

/// Overwrites the source and waits for its output to be replaced.
fn save(source: &Path, output: &Path, seed: u64) -> Result<Duration> {
    let written = || fs::metadata(output)?.modified();
    let (png, before) = (inputs::sprite(256, seed)?, written()?);
    let start = Instant::now();
    fs::write(source, png)?;
    while written()? == before {
        anyhow::ensure!(start.elapsed() < GIVE_UP, "the save was not noticed");
        sleep(Duration::from_micros(200));
    }
    Ok(start.elapsed())
}
