//! A real game's project, MonoGame's Platformer2D, from its own `.mgcb`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use cna_testkit::{copy_folder, corpus};

use super::{Row, fonts};
use crate::bench::{Bench, CONTENT, MGCB_OUTPUT, OUR_OUTPUT};
use crate::race::Contender;

const PROJECT: &str = "Platformer2D.mgcb";

pub const ROWS: &[Row] = &[
    Row {
        name: "platformer-cold",
        work: "Platformer2D without its song, cold",
        run: |bench| {
            let ours = prepare(bench)?.cold(bench.path(OUR_OUTPUT));
            let mgcb = bench.mgcb(PROJECT).cold(bench.path(MGCB_OUTPUT));
            bench.race(vec![ours, mgcb.target(20.0)])
        },
    },
    Row {
        name: "platformer-unchanged",
        work: "Platformer2D without its song, unchanged",
        run: |bench| {
            let ours = prepare(bench)?.primed()?;
            bench.race(vec![ours, bench.mgcb(PROJECT).target(50.0).primed()?])
        },
    },
];

/// Copies the project with the edits that MGCB 3.8.4 needs: a platform that it still knows, and
/// a font that is free.
fn prepare(bench: &Bench) -> Result<Contender> {
    let content = bench.path(CONTENT);
    copy_folder(&corpus("projects/Platformer2D"), &content);
    replace(&content.join(PROJECT), "/build:Sounds/Music.wma", "")?;
    replace(&content.join(PROJECT), "WindowsStoreApp", "DesktopGL")?;
    let font = fonts::installed("Liberation Sans:bold")?;
    fs::copy(font.file, content.join("Fonts/Face.ttf"))?;
    let description = content.join("Fonts/Hud.spritefont");
    replace(&description, ">Arial Bold<", ">Face.ttf<")?;
    Ok(bench.build(&format!("{CONTENT}/{PROJECT}"), &[]))
}

fn replace(file: &Path, old: &str, new: &str) -> Result<()> {
    let text = fs::read_to_string(file)?;
    anyhow::ensure!(text.contains(old), "{} lacks {old}", file.display());
    Ok(fs::write(file, text.replace(old, new))?)
}
