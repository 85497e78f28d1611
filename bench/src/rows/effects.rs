//! Effects, beside glslang's HLSL front end. They come from the folder that `CNA_EFFECTS` names.

use std::fs;

use anyhow::Result;
use cna_formats::Target;
use cna_fx::{NoIncludes, Options, SourceFile};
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
    Row {
        name: "effects-monogame",
        work: "Those that MonoGame takes too, for it, beside our own build for FNA",
        run: for_monogame,
    },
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

/// The text of each effect that needs no other file.
fn sources() -> Result<Vec<String>> {
    let folder = cna_testkit::Peer::Effects.find();
    let mut sources = Vec::new();
    for path in folder
        .iter()
        .flat_map(|it| files_below(it))
        .filter(|it| it.extension().is_some_and(|it| it == "fx"))
    {
        let text = String::from_utf8_lossy(&fs::read(&path)?).replace('\u{feff}', "");
        sources.extend((!text.contains("#include")).then_some(text));
    }
    Ok(sources)
}

/// Takes the effects that both targets accept. The aim is at most 1.5 times FNA's time.
fn for_monogame(bench: &Bench) -> Result<Vec<Line>> {
    let accepts = |text: &str, target| {
        let options = Options { target, ..Options::default() };
        cna_fx::compile(&SourceFile::new("", text), &options, &mut NoIncludes).is_ok()
    };
    let mut sources = sources()?;
    sources.retain(|text| accepts(text, Target::Fna) && accepts(text, Target::MonoGame));
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    for (number, text) in sources.iter().enumerate() {
        write_file(bench.path(format!("{CONTENT}/{number}.fx")), text);
    }
    let for_fna = bench.command(&bench.program, ["build", CONTENT, "-o", "fna"]);
    bench.race(vec![
        bench.build(CONTENT, &["--target=monogame"]).cold(bench.path(OUR_OUTPUT)),
        Contender::commands("cna-content for FNA", vec![for_fna])
            .cold(bench.path("fna"))
            .target(0.67),
    ])
}

/// Takes the effects that we build and of which glslang accepts an entry point. We build all of
/// each; glslang, one process an entry point, only those that it accepts.
fn effects(bench: &Bench, most: usize) -> Result<Vec<Line>> {
    let (has_glslang, mut commands, mut count) = (bench.has(GLSLANG), Vec::new(), 0);
    for text in sources()? {
        if count == most {
            break;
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
    if count == 0 {
        return Ok(Vec::new());
    }
    let glslang = Contender::commands("glslang", commands).only_if(has_glslang);
    bench.race(vec![bench.build(CONTENT, &[]).cold(bench.path(OUR_OUTPUT)), glslang.target(5.0)])
}
