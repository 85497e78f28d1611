//! Inputs that several rows share.

use std::io::Cursor;
use std::path::Path;

use anyhow::Result;
use cna_testkit::{copy_folder, corpus, files_below, write_file};
use image::{ImageFormat, Rgba, RgbaImage};
use rayon::prelude::*;

use crate::bench::{Bench, CONTENT};

/// The project file that [`list_for_mgcb`] writes.
pub const MGCB_PROJECT: &str = "../list.mgcb";

/// A PNG like a sprite: a noisy gradient inside a transparent margin, different for each seed.
pub fn sprite(side: u32, seed: u64) -> Result<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let blue = random.u8(..);
    let image = RgbaImage::from_fn(side, side, |x, y| {
        let inside = x.min(y) > side / 8 && x.max(y) < side - side / 8;
        let mut ramp = |position: u32| (position * 240 / side) as u8 + random.u8(..16);
        Rgba([ramp(x), ramp(y), blue, if inside { 255 } else { 0 }])
    });
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

/// Fills the content folder with 32x32 sprites, a hundred to a folder, and returns their names.
pub fn small_sprites(bench: &Bench, count: u64) -> Result<Vec<String>> {
    let content = bench.path(CONTENT);
    let sprites = (0..count).into_par_iter().map(|index| {
        let name = format!("set{}/sprite{index}.png", index / 100);
        write_file(content.join(&name), sprite(32, index)?);
        Ok(name)
    });
    sprites.collect()
}

/// Copies the corpus's benchmark textures to the content folder, and returns their names.
pub fn large_textures(bench: &Bench) -> Vec<String> {
    let content = bench.path(CONTENT);
    copy_folder(&corpus("textures/bench"), &content);
    names_below(&content)
}

/// The relative paths of the files below `folder`.
pub fn names_below(folder: &Path) -> Vec<String> {
    let files = files_below(folder);
    let relative = files.iter().filter_map(|file| file.strip_prefix(folder).ok());
    relative.map(|name| name.display().to_string()).collect()
}

/// Lists `names` for MGCB after `switches`. The file lies outside the content folder, which we
/// therefore still build as a bare one.
pub fn list_for_mgcb(bench: &Bench, switches: &[&str], names: &[String]) {
    let mut text = format!("/workingDir:{CONTENT}\n{}\n", switches.join("\n"));
    text.extend(names.iter().map(|name| format!("/build:{name}\n")));
    write_file(bench.path(CONTENT).join(MGCB_PROJECT), text);
}
