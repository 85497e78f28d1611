//! Large files of XML data.

use std::fmt::Write;

use anyhow::{Result, ensure};
use cna_testkit::write_file;

use super::Row;
use crate::bench::{Bench, CONTENT, MGCB_OUTPUT, OUR_OUTPUT};
use crate::inputs::{self, MGCB_PROJECT};
use crate::table::Line;

const FILE_LEN: usize = 50_000_000;

const CLASSES: &str = "
    public enum Kind { Tree, Rock, Chest }
    public struct Place { public float X, Y; }
    public class Thing {
        public string Name { get; set; }
        public Kind Kind;
        public Place Place;
        public int[] Frames;
    }";

pub const ROWS: &[Row] = &[
    Row { name: "xml-classes", work: "50 MB of XML against a game's assembly", run: classes },
    Row {
        name: "xml-dictionary",
        work: "50 MB of XML: a dictionary of rectangles",
        run: dictionary,
    },
];

/// Makes `Game.dll`.
pub fn compile_classes(bench: &Bench) -> Result<()> {
    write_file(bench.path("Game.cs"), CLASSES);
    let compiled = bench.command("mcs", ["-target:library", "Game.cs"]).status();
    ensure!(compiled.is_ok_and(|it| it.success()), "mcs cannot compile the classes");
    Ok(())
}

fn classes(bench: &Bench) -> Result<Vec<Line>> {
    compile_classes(bench)?;
    race(bench, &["/reference:../Game.dll"], "Generic:List[Thing]", |n| {
        let (kind, x, y) = (["Tree", "Rock", "Chest"][n % 3], n as f32 / 7.0, n % 977);
        format!(
            "<Name>thing {n}</Name>\n      <Kind>{kind}</Kind>\n      \
             <Place><X>{x}</X><Y>{y}.5</Y></Place>\n      <Frames>{y} 1 2 30</Frames>"
        )
    })
}

fn dictionary(bench: &Bench) -> Result<Vec<Line>> {
    let ty = "Generic:Dictionary[string,Microsoft.Xna.Framework.Rectangle]";
    race(bench, &[], ty, |n| {
        format!("<Key>sprite {n}</Key>\n      <Value>{} {} 32 48</Value>", n % 4096, n / 4096)
    })
}

fn race(
    bench: &Bench,
    switches: &[&str],
    ty: &str,
    item: fn(usize) -> String,
) -> Result<Vec<Line>> {
    let mut xml = format!(
        "<XnaContent xmlns:Generic=\"System.Collections.Generic\">\n  <Asset Type=\"{ty}\">\n"
    );
    let mut count = 0;
    while xml.len() < FILE_LEN {
        writeln!(xml, "    <Item>\n      {}\n    </Item>", item(count))?;
        count += 1;
    }
    write_file(bench.path(CONTENT).join("Large.xml"), xml + "  </Asset>\n</XnaContent>\n");
    inputs::list_for_mgcb(bench, switches, &["Large.xml".to_owned()]);
    let ours = bench.build(&format!("{CONTENT}/{MGCB_PROJECT}"), &[]);
    let mgcb = bench.mgcb(MGCB_PROJECT).target(10.0);
    bench.race(vec![ours.cold(bench.path(OUR_OUTPUT)), mgcb.cold(bench.path(MGCB_OUTPUT))])
}
