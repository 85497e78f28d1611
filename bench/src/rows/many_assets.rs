//! Thousands of small assets, where the build graph is all that costs.
//!
//! MGCB sits out the rows of 50,000: it compares every item with every other.

use anyhow::Result;
use cna_testkit::write_file;

use super::{MEMORY_TARGET, Row};
use crate::bench::{Bench, CONTENT, MGCB_OUTPUT, OUR_OUTPUT};
use crate::inputs::{self, MGCB_PROJECT};
use crate::race::Contender;
use crate::table::{Figure, Line};

const MAX_FOR_MGCB: u64 = 5_000;

pub const ROWS: &[Row] = &[
    Row { name: "cold-5k", work: "5,000 small PNG files, cold", run: |bench| cold(bench, 5_000) },
    Row {
        name: "cold-50k",
        work: "50,000 small PNG files, cold",
        run: |bench| cold(bench, 50_000),
    },
    Row {
        name: "unchanged-5k",
        work: "5,000 small PNG files, unchanged",
        run: |bench| unchanged(bench, 5_000),
    },
    Row {
        name: "unchanged-50k",
        work: "50,000 small PNG files, unchanged",
        run: |bench| unchanged(bench, 50_000),
    },
];

fn cold(bench: &Bench, count: u64) -> Result<Vec<Line>> {
    let names = inputs::small_sprites(bench, count)?;
    let mut contenders = vec![bench.build(CONTENT, &[]).cold(bench.path(OUR_OUTPUT))];
    if count <= MAX_FOR_MGCB {
        inputs::list_for_mgcb(bench, &[], &names);
        let mgcb = bench.mgcb(MGCB_PROJECT).target(10.0);
        contenders.push(mgcb.cold(bench.path(MGCB_OUTPUT)));
    }
    race(bench, contenders, count)
}

fn unchanged(bench: &Bench, count: u64) -> Result<Vec<Line>> {
    let names = inputs::small_sprites(bench, count)?;
    let mut contenders =
        vec![bench.build(CONTENT, &[]).primed()?, ninja(bench, &names).target(1.0).primed()?];
    if count <= MAX_FOR_MGCB {
        inputs::list_for_mgcb(bench, &[], &names);
        contenders.push(bench.mgcb(MGCB_PROJECT).target(70.0).primed()?);
    }
    race(bench, contenders, count)
}

/// The same graph for Ninja. What its commands do is never timed, so they only make the file.
fn ninja(bench: &Bench, names: &[String]) -> Contender {
    let mut manifest = "rule make\n  command = : $in > $out\n".to_owned();
    let edge = |name| format!("build ninja/{name}.xnb: make {CONTENT}/{name}\n");
    manifest.extend(names.iter().map(edge));
    write_file(bench.path("build.ninja"), manifest);
    let command = bench.command("ninja", ["--quiet"]);
    Contender::commands("Ninja", vec![command]).only_if(bench.has("ninja"))
}

fn race(bench: &Bench, contenders: Vec<Contender>, count: u64) -> Result<Vec<Line>> {
    let mut lines = bench.race(contenders)?;
    lines[0].limit_memory(MEMORY_TARGET);
    lines[0].derive(|seconds| Figure::new(seconds * 1e6 / count as f64, " µs an asset"));
    Ok(lines)
}
