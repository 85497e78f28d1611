//! `ContentManager` loading textures onto a device one after another, beside FNA.

use std::time::Instant;

use anyhow::Result;
use cna::ContentManager;
use cna::graphics::*;

use super::{Row, textures};
use crate::bench::{Bench, CONTENT, OUR_OUTPUT, OURS};
use crate::inputs;
use crate::meter::Cost;
use crate::race::Contender;
use crate::table::Line;

pub const ROWS: &[Row] = &[
    Row {
        name: "load-small",
        work: "Load 2,000 small textures",
        run: |bench| {
            inputs::small_sprites(bench, 2_000)?;
            load(bench, &[])
        },
    },
    Row {
        name: "load-large",
        work: "Load the 24 textures, as DXT with mipmaps and LZX",
        run: |bench| {
            inputs::large_textures(bench);
            load(bench, &[&textures::DXT[..], &["--compress=lzx"]].concat())
        },
    },
];

fn ours(bench: &Bench, kind: RendererKind) -> Result<Contender> {
    let device = GraphicsDevice::new(kind, PresentationParameters::new(64, 64))?;
    let root = bench.path(OUR_OUTPUT);
    let files = inputs::names_below(&root);
    Ok(Contender::measured(&format!("{OURS}, {kind}"), move || {
        let content = ContentManager::new(&root)?.with(device.clone());
        let (names, start) =
            (files.iter().filter_map(|it| it.strip_suffix(".xnb")), Instant::now());
        let _kept = names.map(|it| content.load::<Texture2D>(it)).collect::<Result<Vec<_>, _>>()?;
        device.finish()?;
        Ok(Cost { time: start.elapsed(), peak: None })
    }))
}

fn load(bench: &Bench, options: &[&str]) -> Result<Vec<Line>> {
    bench.build(CONTENT, options).primed()?;
    let devices = [RendererKind::Gpu, RendererKind::Software].into_iter();
    let mut contenders: Vec<_> = devices.filter_map(|kind| ours(bench, kind).ok()).collect();
    contenders.push(bench.fna("FnaLoad.cs", &[&bench.path(OUR_OUTPUT)]).target(2.0));
    bench.race(contenders)
}
