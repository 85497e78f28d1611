//! A fresh checkout with a warm shared cache, beside the least work that could fill it.

use std::fs;
use std::hint::black_box;

use anyhow::Result;
use cna_testkit::{copy_folder, files_below};
use rayon::prelude::*;

use super::{Row, textures};
use crate::bench::{Bench, CONTENT, OUR_OUTPUT};
use crate::inputs;
use crate::race::Contender;
use crate::table::Line;

pub const ROWS: &[Row] = &[
    Row {
        name: "cache-textures",
        work: "24 textures to DXT, from a warm cache",
        run: |bench| {
            inputs::large_textures(bench);
            from_cache(bench, &textures::DXT)
        },
    },
    Row {
        name: "cache-5k",
        work: "5,000 small PNG files, from a warm cache",
        run: |bench| {
            inputs::small_sprites(bench, 5_000)?;
            from_cache(bench, &[])
        },
    },
];

fn from_cache(bench: &Bench, options: &[&str]) -> Result<Vec<Line>> {
    let ours = bench.build(CONTENT, &[options, &["--cache", "cache"]].concat());
    let ours = ours.cold(bench.path(OUR_OUTPUT)).primed()?;

    let (built, copies) = (bench.path("built"), bench.path("copies"));
    copy_folder(&bench.path(OUR_OUTPUT), &built);
    let sources = files_below(&bench.path(CONTENT));
    let mut outputs = inputs::names_below(&built);
    outputs.retain(|name| name.ends_with(".xnb"));
    let floor = Contender::function("Hash the sources and copy the outputs", move || {
        sources.par_iter().try_for_each(|source| {
            black_box(blake3::hash(&fs::read(source)?));
            anyhow::Ok(())
        })?;
        outputs.par_iter().try_for_each(|name| {
            let copy = copies.join(name);
            copy.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::copy(built.join(name), copy)?;
            Ok(())
        })
    });
    bench.race(vec![ours, floor.cold(bench.path("copies"))])
}
