//! The corpus's 24 benchmark textures.

use anyhow::Result;

use super::{MEMORY_TARGET, Row};
use crate::bench::{Bench, CONTENT, MGCB_OUTPUT, OUR_OUTPUT};
use crate::inputs::{self, MGCB_PROJECT};
use crate::psnr;
use crate::race::Contender;
use crate::table::{Figure, Line};

pub const ROWS: &[Row] = &[
    Row {
        name: "textures-dxt",
        work: "24 textures (22.5 Mpx) to DXT with mipmaps",
        run: |bench| {
            let targets = Targets { mgcb: 80.0, nvcompress: Some(6.5), decibels: 39.89 };
            to_dxt(bench, &[], targets)
        },
    },
    Row {
        name: "textures-best",
        work: "The same at `quality = \"best\"`",
        run: |bench| {
            let targets = Targets { mgcb: 10.0, nvcompress: None, decibels: 40.5 };
            to_dxt(bench, &["--set", "quality=best"], targets)
        },
    },
    Row { name: "textures-color", work: "24 textures (22.5 Mpx) to Color", run: to_color },
];

/// Our options for DXT with mipmaps.
pub const DXT: [&str; 4] = ["--set", "format=dxt", "--set", "mipmaps=true"];

struct Targets {
    mgcb: f64,
    nvcompress: Option<f64>,
    decibels: f64,
}

fn to_dxt(bench: &Bench, options: &[&str], targets: Targets) -> Result<Vec<Line>> {
    let names = inputs::large_textures(bench);
    let switches = [
        "/processor:TextureProcessor",
        "/processorParam:TextureFormat=Compressed",
        "/processorParam:GenerateMipmaps=True",
    ];
    inputs::list_for_mgcb(bench, &switches, &names);
    let (ours, theirs) = (bench.path(OUR_OUTPUT), bench.path(MGCB_OUTPUT));
    let build = bench.build(CONTENT, &[&DXT, options].concat());
    let mgcb = bench.mgcb(MGCB_PROJECT).target(targets.mgcb);
    let mut contenders = vec![build.cold(ours.clone()), mgcb.cold(theirs.clone())];
    if let Some(target) = targets.nvcompress {
        contenders.push(nvcompress(bench, &names)?.target(target));
    }
    let mut lines = bench.race(contenders)?;

    let quality = |output| psnr::mean(&bench.path(CONTENT), output, &names).map(Figure::decibels);
    lines[0].limit_memory(MEMORY_TARGET);
    lines[0].others.push(quality(&ours)?.at_least(targets.decibels));
    if lines[1].time.is_some() {
        lines[1].others.push(quality(&theirs.join("bin"))?);
    }
    Ok(lines)
}

/// One process a file. It neither keys nor premultiplies, so its quality is not comparable.
fn nvcompress(bench: &Bench, names: &[String]) -> Result<Contender> {
    let mut commands = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let mut source = format!("{CONTENT}/{name}");
        if name.ends_with(".bmp") {
            // It reads no BMP, so it gets the same pixels as a TGA.
            let image = image::open(bench.path(source))?;
            source = format!("{index}.tga");
            image.save(bench.path(&source))?;
        }
        let has_alpha = name.starts_with("alpha");
        let format = if has_alpha { "-bc3" } else { "-bc1" };
        let output = format!("nvcompress/{index}.dds");
        let arguments = ["-fast", "-nocuda", "-silent", format, &source, &output];
        commands.push(bench.command("nvcompress", arguments));
    }
    let contender = Contender::commands("`nvcompress -fast`", commands);
    let contender = contender.only_if(bench.has("nvcompress"));
    Ok(contender.cold(bench.path("nvcompress")))
}

fn to_color(bench: &Bench) -> Result<Vec<Line>> {
    inputs::list_for_mgcb(bench, &[], &inputs::large_textures(bench));
    let mgcb = bench.mgcb(MGCB_PROJECT).target(15.0);
    let mut lines = bench.race(vec![
        bench.build(CONTENT, &[]).cold(bench.path(OUR_OUTPUT)),
        mgcb.cold(bench.path(MGCB_OUTPUT)),
    ])?;
    lines[0].limit_memory(MEMORY_TARGET);
    Ok(lines)
}
