//! The backdrop: plain sprites.

use cna::game::GameResult;
use cna::graphics::*;
use cna::{Color, ContentManager, Handle, vec2};

use crate::SCREEN;

/// The height on the screen, the scale and the starting place of each cloud.
const CLOUDS: [(f32, f32, f32); 6] = [
    (150.0, 0.8, 500.0),
    (260.0, 1.1, 1250.0),
    (330.0, 1.3, 330.0),
    (470.0, 1.7, 1480.0),
    (540.0, 2.0, 380.0),
    (620.0, 1.5, 1150.0),
];

pub struct Sky {
    sky: Handle<Texture2D>,
    cloud: Handle<Texture2D>,
}

impl Sky {
    pub fn load(content: &ContentManager) -> GameResult<Self> {
        Ok(Self { sky: content.load("Sprites/Sky")?, cloud: content.load("Sprites/Cloud")? })
    }

    pub fn draw(&self, batch: &mut SpriteBatch, seconds: f32) -> GameResult {
        let (screen, cloud) = (batch.graphics_device().viewport().bounds, self.cloud.get());
        let mut sprites = batch
            .begin_with(SpriteOptions { blend_state: BlendState::OPAQUE, ..Default::default() });
        sprites.draw(&self.sky.get(), screen);
        sprites.end()?;

        let mut sprites = batch.begin();
        for (height, scale, start) in CLOUDS {
            let width = cloud.width() as f32 * scale;
            let left = (start + 9.0 * scale * seconds) % (SCREEN.x + width) - width;
            let tint = Color::MEDIUM_PURPLE.lerp(Color::PAPAYA_WHIP, height / SCREEN.y) * 0.55;
            sprites.draw(&cloud, Sprite::at(vec2(left, height)).scale(scale).color(tint));
        }
        Ok(sprites.end()?)
    }
}
