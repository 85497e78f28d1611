//! The sample game in a real window under Xvfb, on the software renderer, timed by its screen.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cna_testkit::{Display, Picture, Running, copy_folder, repository};

use super::Row;
use crate::bench::{Bench, CONTENT, OUR_OUTPUT, OURS};
use crate::race::median;
use crate::table::{Figure, Line};
use crate::usage::Usage;

pub const ROWS: &[Row] = &[
    Row { name: "sample-start", work: "Start the sample game, to its first frame", run: start },
    Row { name: "sample-frames", work: "A frame of it at 1280x720", run: frames },
    Row {
        name: "sample-texture",
        work: "Save its 640x360 sky, to the screen",
        run: |it| saves(it, save_texture),
    },
    Row {
        name: "sample-shader",
        work: "Save its shader, to the screen",
        run: |it| saves(it, save_shader),
    },
    Row {
        name: "sample-soak",
        work: "7,000 reloads of 7 assets; growth after the first 1,400",
        run: soak,
    },
];

const POLL: Duration = Duration::from_millis(1);
const GIVE_UP: Duration = Duration::from_secs(20);
/// The last row of the screen, which changes when a frame is complete.
const LAST_ROW: u32 = 719;

fn prepare(bench: &Bench) -> Result<Display> {
    copy_folder(&repository().join("testdata/Content"), &bench.path(CONTENT));
    bench.build(CONTENT, &[]).primed()?;
    Ok(Display::new(1280, 720))
}

fn corner(display: &Display) -> [u8; 4] {
    display.rows(LAST_ROW..LAST_ROW + 1).pixels[0]
}

/// Does something, and gives how long it took for the screen's corner to change.
fn time_change<T>(display: &Display, act: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let (before, start) = (corner(display), Instant::now());
    let kept = act()?;
    while corner(display) == before {
        ensure!(start.elapsed() < GIVE_UP, "the screen did not change");
        sleep(POLL);
    }
    Ok((start.elapsed(), kept))
}

fn launch(bench: &Bench, display: &Display) -> Result<(Duration, Running)> {
    let mut command = bench.command(bench.program.with_file_name("starfall"), [OUR_OUTPUT]);
    display.admit(&mut command).env("CNA_RENDERER", "software").stderr(Stdio::null());
    time_change(display, || Ok(Running(command.spawn()?)))
}

fn watch(bench: &Bench) -> Result<Running> {
    Ok(Running(bench.command(&bench.program, ["watch", CONTENT, "-o", OUR_OUTPUT, "-q"]).spawn()?))
}

fn line(times: Vec<Duration>, limit: f64) -> Vec<Line> {
    let slowest = times
        .iter()
        .max()
        .map(|it| Figure::new(it.as_secs_f64() * 1e3, " ms at worst").at_most(limit));
    vec![Line {
        tool: OURS.into(),
        time: median(times),
        ratio: None,
        peak: None,
        others: slowest.into_iter().collect(),
    }]
}

fn start(bench: &Bench) -> Result<Vec<Line>> {
    prepare(bench)?;
    let times = (0..bench.runs).map(|_| Ok(launch(bench, &Display::new(1280, 720))?.0));
    Ok(line(times.collect::<Result<_>>()?, 200.0))
}

/// Counts the changes of a row that the clouds drift across.
fn frames(bench: &Bench) -> Result<Vec<Line>> {
    let display = prepare(bench)?;
    let _game = launch(bench, &display)?;
    let (mut last, mut changes, start) = (display.rows(600..601), Vec::new(), Instant::now());
    while start.elapsed() < Duration::from_secs(5) {
        sleep(POLL);
        let row = display.rows(600..601);
        if std::mem::replace(&mut last, row) != last {
            changes.push(start.elapsed());
        }
    }
    let gaps: Vec<_> = changes.windows(2).map(|it| it[1] - it[0]).collect();
    let rate = gaps.len() as f64 / gaps.iter().sum::<Duration>().as_secs_f64();
    let others = vec![Figure::new(rate.round(), " frames a second").at_least(60.0)];
    Ok(vec![Line { tool: OURS.into(), time: median(gaps), ratio: None, peak: None, others }])
}

fn save_texture(bench: &Bench, turn: u8) -> Result<(&'static str, Vec<u8>)> {
    let mut sky = Picture::open(&repository().join("testdata/Content/Sprites/Sky.png"));
    sky.pixels.iter_mut().for_each(|it| it[1] /= 2 + turn % 2);
    sky.save(&bench.path("draft.png"));
    Ok(("Sprites/Sky.png", fs::read(bench.path("draft.png"))?))
}

fn save_shader(_: &Bench, turn: u8) -> Result<(&'static str, Vec<u8>)> {
    let text = fs::read_to_string(repository().join("testdata/Content/Shaders/Dusk.fx"))?;
    Ok((
        "Shaders/Dusk.fx",
        text.replace("Vignette = 0.45", &format!("Vignette = 0.{}", turn % 2)).into(),
    ))
}

/// A source's name, and new contents for it that differ at each turn.
type Edit = fn(&Bench, u8) -> Result<(&'static str, Vec<u8>)>;

fn saves(bench: &Bench, edit: Edit) -> Result<Vec<Line>> {
    let display = prepare(bench)?;
    let _watcher = watch(bench)?;
    let _game = launch(bench, &display)?;
    let times = (0..4 * bench.runs).map(|turn| {
        let (name, bytes) = edit(bench, turn as u8)?;
        sleep(Duration::from_millis(307));
        Ok(time_change(&display, || Ok(fs::write(bench.path(CONTENT).join(name), bytes)?))?.0)
    });
    Ok(line(times.collect::<Result<_>>()?, 100.0))
}

/// Saves a font, a model, the level, a sound bank and a sprite, and then waits for the screen to
/// show a save of the sky, and one of the shader.
fn soak(bench: &Bench) -> Result<Vec<Line>> {
    const ROUNDS: usize = 1000;
    let display = prepare(bench)?;
    let source = |name: &str| bench.path(CONTENT).join(name);
    let edited = |name: &'static str, old: &str, new: &str| -> Result<_> {
        let text = fs::read_to_string(source(name))?;
        ensure!(text.contains(old), "{name} lacks {old}");
        Ok([(name, text.replacen(old, new, 1).into_bytes()), (name, text.into_bytes())])
    };
    let sprite = |from: &str| fs::read(source(from)).map(|it| ("Sprites/Star.png", it));
    let unseen = [
        edited("Fonts/Title.spritefont", "</Size>", ".5</Size>")?,
        edited("Models/Island.obj", "v 0 0 0 ", "v 0 0.1 0 ")?,
        edited("Levels/Island.xml", "2.6<", "2.7<")?,
        edited("Audio/Game.xact", "volume = -6", "volume = -7")?,
        [sprite("Sprites/Halo.png")?, sprite("Sprites/Star.png")?],
    ];
    let both = |edit: Edit| anyhow::Ok([edit(bench, 0)?, edit(bench, 1)?]);
    let seen = [both(save_texture)?, both(save_shader)?];

    let processes = [("watch", watch(bench)?), ("the sample", launch(bench, &display)?.1)];
    let measure = || {
        sleep(Duration::from_secs(1));
        let usages = processes.iter().map(|it| Usage::of(&it.1));
        let figures = usages.map(|it| it.peak_memory().zip(it.handles()).context("no /proc"));
        figures.collect::<Result<Vec<_>>>()
    };
    let (mut settled, start) = (Vec::new(), Instant::now());
    for round in 0..ROUNDS {
        if round == ROUNDS / 5 {
            settled = measure()?;
        }
        let save = |versions: &[(&str, Vec<u8>); 2]| {
            let (name, bytes) = &versions[round % 2];
            Ok(fs::write(source(name), bytes)?)
        };
        unseen.iter().try_for_each(save)?;
        seen.iter().try_for_each(|it| time_change(&display, || save(it)).map(drop))?;
    }
    let time = Some(start.elapsed());
    let line = |name: &str, before: (u64, usize), after: (u64, usize)| Line {
        tool: format!("{OURS}, {name}"),
        time,
        ratio: None,
        peak: Some(Figure::megabytes(after.0)),
        others: vec![
            Figure::new((after.0 as f64 - before.0 as f64) / 1e6, " MB more"),
            Figure::new(after.1 as f64 - before.1 as f64, " more handles")
                .with_decimals(0)
                .at_most(0.0),
        ],
    };
    let figures = processes.iter().zip(settled).zip(measure()?);
    Ok(figures.map(|(((name, _), before), after)| line(name, before, after)).collect())
}
