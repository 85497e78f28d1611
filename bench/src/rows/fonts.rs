//! A font with many glyphs.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use cna_testkit::write_file;

use super::Row;
use crate::bench::{Bench, CONTENT, MGCB_OUTPUT, OUR_OUTPUT};
use crate::inputs::{self, MGCB_PROJECT};
use crate::table::Line;

const GLYPHS: usize = 3000;

pub const ROWS: &[Row] =
    &[Row { name: "font", work: "3,000 glyphs of DejaVu Sans at 16 points", run: many_glyphs }];

pub struct Font {
    pub file: String,
    characters: Vec<u32>,
}

/// Asks fontconfig for a font, and refuses a substitute.
pub fn installed(pattern: &str) -> Result<Font> {
    let output = Command::new("fc-match")
        .args(["--format", "%{family[0]}\n%{file}\n%{charset}", pattern])
        .output()
        .context("cannot run fc-match")?;
    let answer = String::from_utf8(output.stdout)?;
    let [family, file, charset] = answer.lines().collect::<Vec<_>>()[..] else {
        anyhow::bail!("{pattern} is not installed");
    };
    ensure!(pattern.starts_with(family), "{pattern} is not installed");
    let mut characters = Vec::new();
    for range in charset.split_whitespace() {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        characters.extend(u32::from_str_radix(first, 16)?..=u32::from_str_radix(last, 16)?);
    }
    Ok(Font { file: file.to_owned(), characters })
}

fn many_glyphs(bench: &Bench) -> Result<Vec<Line>> {
    let font = installed("DejaVu Sans")?;
    let characters = font.characters.get(..GLYPHS).context("too few glyphs")?;
    let regions: String = characters
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| (run[0], run[run.len() - 1]))
        .map(|(first, last)| {
            format!(
                "<CharacterRegion><Start>&#{first};</Start><End>&#{last};</End></CharacterRegion>"
            )
        })
        .collect();
    let description = format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<XnaContent xmlns:Graphics="Microsoft.Xna.Framework.Content.Pipeline.Graphics">
  <Asset Type="Graphics:FontDescription">
    <FontName>Face.ttf</FontName>
    <Size>16</Size>
    <Spacing>0</Spacing>
    <UseKerning>true</UseKerning>
    <Style>Regular</Style>
    <CharacterRegions>{regions}</CharacterRegions>
  </Asset>
</XnaContent>"#
    );
    let content = bench.path(CONTENT);
    write_file(content.join("Large.spritefont"), description);
    std::fs::copy(font.file, content.join("Face.ttf"))?;
    inputs::list_for_mgcb(bench, &[], &["Large.spritefont".to_owned()]);
    let mgcb = bench.mgcb(MGCB_PROJECT).target(2.0);
    bench.race(vec![
        bench.build(CONTENT, &[]).cold(bench.path(OUR_OUTPUT)),
        mgcb.cold(bench.path(MGCB_OUTPUT)),
    ])
}
