//! Theora to RGBA on one thread, beside FFmpeg doing the same.

use anyhow::Result;
use cna_codecs::video::Movie;

use super::Row;
use crate::bench::{Bench, OURS, output_of};
use crate::race::Contender;
use crate::table::Line;

const FRAMES: u64 = 600;

pub const ROWS: &[Row] =
    &[Row { name: "video-theora", work: "600 frames of 720p Theora to RGBA", run: theora }];

fn theora(bench: &Bench) -> Result<Vec<Line>> {
    if !bench.has("ffmpeg") {
        return bench.race(vec![Contender::absent("FFmpeg")]);
    }
    let ffmpeg = |arguments: &str| bench.command("ffmpeg", arguments.split(' '));
    // The turning keeps every block changing.
    let source = "-f lavfi -i testsrc2=s=1280x720:r=30,rotate=t/4";
    output_of(&mut ffmpeg(&format!("-v error {source} -frames:v {FRAMES} -q:v 8 -g 64 clip.ogv")))?;
    let (path, mut rgba) = (bench.path("clip.ogv"), vec![0; 1280 * 720 * 4]);
    let ours = Contender::function(OURS, move || {
        let mut pictures = Movie::read(&path, || None)?.pictures(0)?;
        Ok((0..FRAMES).try_for_each(|frame| pictures.read(frame, &mut rgba))?)
    });
    let theirs =
        ffmpeg("-v error -threads 1 -i clip.ogv -filter_threads 1 -pix_fmt rgba -f null -");
    bench.race(vec![ours, Contender::commands("FFmpeg", vec![theirs])])
}
