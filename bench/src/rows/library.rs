//! Scanning a music library.

use anyhow::{Result, ensure};
use cna::media::{MediaLibrary, MediaSource};
use cna_testkit::{corpus, write_file};

use super::Row;
use crate::bench::{Bench, OURS};
use crate::race::Contender;
use crate::table::{Figure, Line};

pub const ROWS: &[Row] =
    &[Row { name: "library", work: "Scan 20,000 tagged MP3, Ogg, FLAC and M4A songs", run: scan }];

const SONGS: usize = 20_000;

fn scan(bench: &Bench) -> Result<Vec<Line>> {
    let names = ["full_test.mp3", "full_test.ogg", "full_test.flac", "m4a_codec_aac.m4a"];
    let songs = names.map(|name| std::fs::read(corpus("audio/tagged").join(name)));
    let songs = songs.into_iter().collect::<Result<Vec<_>, _>>()?;
    for index in 0..SONGS {
        let path = format!("Music/{}/{}/{index} {}", index / 100, index / 10, names[index % 4]);
        write_file(bench.path(path), &songs[index % 4]);
    }
    let source = MediaSource { music: vec![bench.path("Music")], ..MediaSource::default() };
    let mut lines = bench.race(vec![Contender::function(OURS, move || {
        ensure!(MediaLibrary::new(source.clone()).songs().len() == SONGS, "songs were skipped");
        Ok(())
    })])?;
    lines[0].derive(|seconds| Figure::new(seconds, " s").at_most(2.0));
    Ok(lines)
}
