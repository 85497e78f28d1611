//! What `SpriteBatch` costs a sprite, beside FNA. The sprites lie off the screen.

use std::time::{Duration, Instant};

use anyhow::Result;
use cna::graphics::*;
use cna::vec2;

use super::Row;
use crate::bench::{Bench, OURS};
use crate::meter::Cost;
use crate::race::Contender;
use crate::table::{Figure, Line};

pub const ROWS: &[Row] = &[
    Row {
        name: "sprites",
        work: "Draw and end 10,000 sprites, off screen",
        run: |bench| sprites(bench, SpriteSortMode::Deferred),
    },
    Row {
        name: "sprites-sorted",
        work: "The same, sorted by depth",
        run: |bench| sprites(bench, SpriteSortMode::BackToFront),
    },
];

const SPRITES: u32 = 10_000;
const FRAMES: u32 = 100;

/// Software culls the sprites after the batch has ended, so its time runs until they are finished.
fn ours(kind: RendererKind, sort_mode: SpriteSortMode) -> Result<Contender> {
    let device = GraphicsDevice::new(kind, PresentationParameters::new(256, 256))?;
    let texture = Texture2D::new(&device, 16, 16, false, SurfaceFormat::Color)?;
    let mut batch = SpriteBatch::new(&device)?;
    let mut frame = move || -> Result<Duration> {
        let start = Instant::now();
        let mut sprites = batch.begin_with(SpriteOptions { sort_mode, ..Default::default() });
        for index in 0..SPRITES {
            let place = vec2(-100.0 - (index % 100) as f32, (index / 100) as f32);
            sprites.draw(
                &texture,
                Sprite::at(place).layer_depth((index * 7919 % 1000) as f32 / 1000.0),
            );
        }
        sprites.end()?;
        let ended = start.elapsed();
        device.finish()?;
        Ok(if kind == RendererKind::Software { start.elapsed() } else { ended })
    };
    frame()?;
    Ok(Contender::measured(&format!("{OURS}, {kind}"), move || {
        Ok(Cost {
            time: (0..FRAMES).map(|_| frame()).sum::<Result<Duration>>()? / FRAMES,
            peak: None,
        })
    }))
}

fn fna(bench: &Bench, sort_mode: SpriteSortMode) -> Contender {
    bench.fna(
        "FnaSprites.cs",
        &[&SPRITES.to_string(), &FRAMES.to_string(), &format!("{sort_mode:?}")],
    )
}

fn sprites(bench: &Bench, sort_mode: SpriteSortMode) -> Result<Vec<Line>> {
    let mut contenders = vec![ours(RendererKind::Software, sort_mode)?];
    contenders.extend(ours(RendererKind::Gpu, sort_mode));
    contenders.push(fna(bench, sort_mode).target(3.0));
    let mut lines = bench.race(contenders)?;
    for line in &mut lines {
        line.derive(|seconds| Figure::new(1e9 * seconds / f64::from(SPRITES), " ns a sprite"));
    }
    Ok(lines)
}
