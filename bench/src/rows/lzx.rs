//! The LZX codec, in memory and on one core, on the files that XNA compressed.

use std::fs;
use std::hint::black_box;
use std::path::PathBuf;

use std::time::Duration;

use anyhow::Result;
use cna_formats::Compression;
use cna_formats::xnb::{Container, Header};
use cna_testkit::{Peer, corpus, files_below, repository};

use super::Row;
use crate::bench::{Bench, OURS, output_of};
use crate::meter::Cost;
use crate::race::Contender;
use crate::table::{Figure, Line};

/// Decoding takes milliseconds, so each timed run repeats it.
const PASSES: usize = 20;

pub const ROWS: &[Row] = &[
    Row { name: "lzx-decode", work: "Decode the corpus's LZX textures 20 times", run: decode },
    Row {
        name: "lzx-encode",
        work: "Encode the corpus's LZX files again, on one core",
        run: encode,
    },
];

struct Sample {
    path: PathBuf,
    file: Vec<u8>,
    header: Header,
    payload: Vec<u8>,
    is_texture: bool,
}

fn samples() -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for path in files_below(&corpus("")) {
        if path.extension().is_none_or(|extension| extension != "xnb") {
            continue;
        }
        let file = fs::read(&path)?;
        let container = Container::open(&file)?;
        if container.header.compression == Compression::Lzx {
            let root = container.read().map(|xnb| xnb.root);
            samples.push(Sample {
                is_texture: matches!(root, Ok(cna_formats::Value::Texture2D(_))),
                header: container.header,
                payload: container.payload.into_owned(),
                path,
                file,
            });
        }
    }
    Ok(samples)
}

fn megabytes(samples: &[Sample]) -> f64 {
    samples.iter().map(|it| it.payload.len() as f64 / 1e6).sum()
}

fn decode(bench: &Bench) -> Result<Vec<Line>> {
    let mut samples = samples()?;
    samples.retain(|sample| sample.is_texture);
    let output = megabytes(&samples) * PASSES as f64;
    let fna = fna(bench, &samples)?.target(3.0);
    let ours = Contender::function(OURS, move || {
        for sample in std::iter::repeat_n(&samples, PASSES).flatten() {
            black_box(Container::open(&sample.file)?);
        }
        Ok(())
    });
    let mut lines = bench.race(vec![ours, fna])?;
    for line in &mut lines {
        line.derive(|seconds| Figure::new(output / seconds, " MB/s"));
    }
    Ok(lines)
}

/// Compiles `FnaLzx.cs`, which keeps its own time so that Mono's start does not count.
fn fna(bench: &Bench, samples: &[Sample]) -> Result<Contender> {
    let Some(assembly) = bench.peer(Peer::FnaAssembly) else {
        return Ok(Contender::absent("FNA"));
    };
    fs::copy(assembly, bench.path("FNA.dll"))?;
    let mut compile = bench.command("mcs", ["-optimize", "-r:FNA.dll", "-out:FnaLzx.exe"]);
    output_of(compile.arg(repository().join("bench/FnaLzx.cs")))?;
    let mut command = bench.command("mono", ["FnaLzx.exe", &PASSES.to_string()]);
    command.args(samples.iter().map(|sample| &sample.path));
    Ok(Contender::measured("FNA", move || {
        Ok(Cost {
            time: Duration::from_nanos(output_of(&mut command)?.trim().parse()?),
            peak: None,
        })
    }))
}

fn encode(bench: &Bench) -> Result<Vec<Line>> {
    let samples = samples()?;
    let (input, ours) = (megabytes(&samples), encoded_len(&samples)?);
    let xna: usize = samples.iter().map(|sample| sample.file.len()).sum();
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let job = move || one_core.install(|| encoded_len(&samples)).map(drop);
    let mut lines = bench.race(vec![Contender::function(OURS, job)])?;
    lines[0].derive(|seconds| Figure::new(input / seconds, " MB/s").at_least(30.0));
    let size = Figure::new(100.0 * ours as f64 / xna as f64, "% of XNA's size");
    lines[0].others.push(size.with_decimals(1).at_most(102.0));
    Ok(lines)
}

fn encoded_len(samples: &[Sample]) -> Result<usize> {
    let mut files = Vec::new();
    for sample in samples {
        let container =
            Container { header: sample.header, payload: sample.payload.as_slice().into() };
        cna_writers::xnb::write_container(&container, &mut files)?;
    }
    Ok(files.len())
}
