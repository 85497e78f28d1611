//! Very large jobs, each beside a small one of its kind, to show how time and memory grow.

use std::fs;

use anyhow::Result;
use cna_formats::WaveFormat;
use cna_testkit::{repository, signal, write_file};
use cna_writers::export::wav_file;
use rayon::prelude::*;

use super::Row;
use crate::bench::{Bench, CONTENT, OUR_OUTPUT, OURS};
use crate::inputs;
use crate::table::{Figure, Line};

pub const ROWS: &[Row] = &[
    Row { name: "scale-mixed", work: "50,000 mixed assets (3 GB), cold", run: mixed },
    Row { name: "scale-texture", work: "A 16,384-pixel PNG to DXT with mipmaps", run: texture },
    Row {
        name: "scale-adpcm",
        work: "An hour of stereo WAV to MS-ADPCM",
        run: |bench| audio(bench, "encoding = 'adpcm'"),
    },
    Row {
        name: "scale-song",
        work: "An hour of stereo WAV to Ogg Vorbis",
        run: |bench| audio(bench, "as = 'song'"),
    },
];

const RATE: u32 = 44_100;
/// The small job is this fraction of the large one.
const SHARE: u32 = 16;

/// Builds what `fill` puts in a folder, given how many sixteenths of the whole job it is.
fn compare(bench: &Bench, rule: &str, fill: impl Fn(&str, u32) -> Result<()>) -> Result<Vec<Line>> {
    let mut contenders = Vec::new();
    for (folder, parts) in [(CONTENT, SHARE), ("Small", 1)] {
        write_file(bench.path(folder).join("content.toml"), format!("[[rule]]\n{rule}"));
        fill(folder, parts)?;
        contenders.push(bench.build(folder, &[]).cold(bench.path(OUR_OUTPUT)));
    }
    let mut lines = bench.race(contenders)?;
    let small = lines[1].time.unwrap_or_default().as_secs_f64();
    (lines[1].tool, lines[1].ratio) = (format!("{OURS}, a sixteenth of it"), None);
    lines[0].derive(|seconds| Figure::new(seconds / small, " times as long"));
    Ok(lines)
}

fn tone(seconds: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let second = signal::sine(440.0, RATE, RATE as usize).into_iter();
    let second = second.flat_map(|it| [it / 2, it / 3].map(|it| it + random.i16(-300..300)));
    let second: Vec<_> = second.flat_map(i16::to_le_bytes).collect();
    wav_file(&WaveFormat::pcm(2, RATE, 16), &second.repeat(seconds), None, None)
}

fn mixed(bench: &Bench) -> Result<Vec<Line>> {
    let example = |name: &str| fs::read(repository().join("testdata/Content").join(name));
    let description = String::from_utf8(example("Fonts/Hud.spritefont")?)?;
    // How many of each hundred assets are of each kind.
    let kinds = [
        (60, "png", inputs::sprite(32, 0)?),
        (10, "dxt.png", inputs::sprite(256, 1)?),
        (1, "dxt.png", inputs::sprite(1024, 2)?),
        (10, "wav", tone(1)),
        (2, "glb", example("Models/Robot.glb")?),
        (3, "obj", example("Models/Island.obj")?),
        (5, "xml", example("Data/Prices.xml")?),
        (4, "fx", example("Shaders/Dusk.fx")?),
        (4, "txt", example("Levels/1.txt")?),
        (1, "spritefont", description.into_bytes()),
    ];
    let hundred: Vec<_> = kinds.iter().flat_map(|it| std::iter::repeat_n(it, it.0)).collect();
    let face = example("Fonts/Pebble.ttf")?;
    compare(bench, "match = '**/*.dxt.png'\nformat = 'dxt'\nmipmaps = true", |folder, parts| {
        (0..(50_000 / SHARE * parts) as usize).into_par_iter().for_each(|index| {
            let (_, extension, bytes) = hundred[index % 100];
            let set = bench.path(folder).join(format!("set{}", index / 100));
            write_file(set.join(format!("{index}.{extension}")), bytes);
            if *extension == "spritefont" {
                write_file(set.join("Pebble.ttf"), &face);
            }
        });
        Ok(())
    })
}

fn texture(bench: &Bench) -> Result<Vec<Line>> {
    compare(bench, "match = '*'\nformat = 'dxt'\nmipmaps = true", |folder, parts| {
        write_file(bench.path(folder).join("map.png"), inputs::sprite(4096 * parts.isqrt(), 0)?);
        Ok(())
    })
}

fn audio(bench: &Bench, setting: &str) -> Result<Vec<Line>> {
    compare(bench, &format!("match = '*'\n{setting}"), |folder, parts| {
        write_file(bench.path(folder).join("long.wav"), tone((3600 / SHARE * parts) as usize));
        Ok(())
    })
}
