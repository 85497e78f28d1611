//! Effects, beside glslang's HLSL front end. They come from the folder that `CNA_EFFECTS` names.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use cna_testkit::{files_below, write_file};

use super::Row;
use crate::bench::{Bench, CONTENT, OUR_OUTPUT};
use crate::race::Contender;
use crate::table::Line;

pub const ROWS: &[Row] = &[
    Row {
        name: "effects",
        work: "Real effects without includes, cold",
        run: |bench| effects(bench, usize::MAX),
    },
    Row { name: "effect-one", work: "One real effect, cold", run: |bench| effects(bench, 1) },
];

const GLSLANG: &str = "glslangValidator";

/// The stage and name of each function that `text` compiles.
fn entry_points(text: &str) -> Vec<(&'static str, &str)> {
    let mut all: Vec<_> = text
        .split("compile ")
        .skip(1)
        .filter_map(|rest| {
            let (target, rest) = rest.split_once(' ')?;
            Some((
                if target.starts_with('v') { "vert" } else { "frag" },
                rest.split_once('(')?.0.trim(),
            ))
        })
        .collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// Takes the effects that we build and of which glslang accepts an entry point. We build all of
/// each; glslang, one process an entry point, only those that it accepts.
fn effects(bench: &Bench, most: usize) -> Result<Vec<Line>> {
    let Some(folder) = std::env::var_os("CNA_EFFECTS").map(PathBuf::from) else {
        return Ok(Vec::new());
    };
    let (has_glslang, mut commands, mut count) = (bench.has(GLSLANG), Vec::new(), 0);
    for path in files_below(&folder).iter().filter(|it| it.extension().is_some_and(|it| it == "fx"))
    {
        let text = String::from_utf8_lossy(&fs::read(path)?).replace('\u{feff}', "");
        if count == most || text.contains("#include") {
            continue;
        }
        // glslang knows neither techniques nor anything after them.
        let (source, functions) = (format!("{CONTENT}/{count}.fx"), format!("hlsl/{count}.hlsl"));
        write_file(bench.path(&source), &text);
        write_file(bench.path(&functions), text.split("\ntechnique").next().unwrap_or_default());
        let glslang = |(stage, name)| {
            bench.command(
                GLSLANG,
                [
                    "-D",
                    "-V",
                    "--hlsl-dx9-compatible",
                    "--auto-map-bindings",
                    "--auto-map-locations",
                    "-S",
                    stage,
                    "-e",
                    name,
                    "-o",
                    "out.spv",
                    &functions,
                ],
            )
        };
        let succeeds = |mut command: std::process::Command| {
            command.output().is_ok_and(|it| it.status.success())
        };
        let accepted: Vec<_> = entry_points(&text)
            .into_iter()
            .filter(|&it| !has_glslang || succeeds(glslang(it)))
            .collect();
        if accepted.is_empty()
            || !succeeds(bench.command(&bench.program, ["build", &source, "-o", "trial"]))
        {
            fs::remove_file(bench.path(&source))?;
            continue;
        }
        commands.extend(accepted.into_iter().map(glslang));
        count += 1;
    }
    let glslang = Contender::commands("glslang", commands).only_if(has_glslang);
    bench.race(vec![bench.build(CONTENT, &[]).cold(bench.path(OUR_OUTPUT)), glslang.target(5.0)])
}
