//! The stars to catch: sprites that stand in the 3D world.

use cna::game::GameResult;
use cna::graphics::*;
use cna::{Color, ContentManager, Handle, Vector2, Vector3};

use crate::on_ground;

/// How near the robot must come.
const GRASP: f32 = 0.65;
const HEIGHT: f32 = 0.6;

pub struct Stars {
    star: Handle<Texture2D>,
    halo: Handle<Texture2D>,
    left: Vec<Vector2>,
    caught: usize,
    /// Where the last one was caught, and how many seconds ago.
    last_catch: (Vector2, f32),
}

impl Stars {
    pub fn load(content: &ContentManager, places: &[Vector2]) -> GameResult<Self> {
        Ok(Self {
            star: content.load("Sprites/Star")?,
            halo: content.load("Sprites/Halo")?,
            left: places.into(),
            caught: 0,
            last_catch: (Vector2::ZERO, 60.0),
        })
    }

    pub fn scatter(&mut self, places: &[Vector2]) {
        (self.left, self.caught) = (places.into(), 0);
    }

    pub fn caught(&self) -> usize {
        self.caught
    }

    pub fn are_all_caught(&self) -> bool {
        self.left.is_empty()
    }

    pub fn last_catch(&self) -> (Vector3, f32) {
        (on_ground(self.last_catch.0, HEIGHT), self.last_catch.1)
    }

    /// Says whether the robot caught one.
    pub fn update(&mut self, robot: Vector2, seconds: f32) -> bool {
        self.last_catch.1 += seconds;
        let Some(index) = self.left.iter().position(|star| star.distance(robot) < GRASP) else {
            return false;
        };
        self.last_catch = (self.left.remove(index), 0.0);
        self.caught += 1;
        true
    }

    pub fn draw(&self, batch: &mut SpriteBatch, camera: Matrices, seconds: f32) -> GameResult {
        let (viewport, to_screen) =
            (batch.graphics_device().viewport(), camera.projection * camera.view);
        // The depth test lets the robot stand in front of a star.
        let mut sprites = batch.begin_with(SpriteOptions {
            sort_mode: SpriteSortMode::BackToFront,
            depth_stencil_state: DepthStencilState::DEPTH_READ,
            ..Default::default()
        });
        for &place in &self.left {
            let phase = 2.0 * seconds + place.x + 2.0 * place.y;
            let middle = on_ground(place, HEIGHT + 0.08 * phase.sin());
            let [at, above] =
                [middle, middle + Vector3::Y].map(|it| viewport.project(it, to_screen));
            // A premultiplied colour without alpha adds light.
            for (texture, size, color) in [
                (self.halo.get(), 2.0, Color::new(190, 140, 50, 0)),
                (self.star.get(), 0.62, Color::WHITE),
            ] {
                let texels = texture.bounds().size().to_vector2();
                let sprite = Sprite::at(at.truncate())
                    .origin(texels / 2.0)
                    .scale(size * (at.y - above.y) / texels.y);
                sprites.draw(
                    &texture,
                    sprite.rotation(0.2 * phase.cos()).layer_depth(at.z).color(color),
                );
            }
        }
        Ok(sprites.end()?)
    }
}
