//! The benchmarks, a file for each group.

mod audio;
mod cache;
mod commands;
mod data;
mod effects;
mod encoders;
mod fonts;
#[cfg(unix)]
mod gpu;
mod library;
mod loading;
mod lzx;
mod many_assets;
mod mixer;
mod models;
mod platformer;
mod sample;
mod scale;
mod scenes;
mod software;
mod sprites;
mod textures;
mod unpack;
mod video;
mod watch;

use anyhow::Result;

use crate::bench::Bench;
use crate::table::Line;

/// The most memory that a build of textures may take, in megabytes.
const MEMORY_TARGET: f64 = 200.0;

/// One job, done by us and by each peer that can do it.
pub struct Row {
    /// What the command line's filters match.
    pub name: &'static str,
    /// What the table calls it.
    pub work: &'static str,
    pub run: fn(&Bench) -> Result<Vec<Line>>,
}

pub fn all() -> impl Iterator<Item = &'static Row> {
    let groups = [
        textures::ROWS,
        encoders::ROWS,
        many_assets::ROWS,
        platformer::ROWS,
        audio::ROWS,
        mixer::ROWS,
        video::ROWS,
        fonts::ROWS,
        effects::ROWS,
        models::ROWS,
        data::ROWS,
        scale::ROWS,
        watch::ROWS,
        cache::ROWS,
        lzx::ROWS,
        unpack::ROWS,
        commands::ROWS,
        loading::ROWS,
        software::ROWS,
        sprites::ROWS,
        sample::ROWS,
        library::ROWS,
        #[cfg(unix)]
        gpu::ROWS,
        scenes::ROWS,
    ];
    groups.into_iter().flatten()
}
