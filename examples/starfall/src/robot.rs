//! The player: a skinned model, and a player of its clips.

use cna::game::GameResult;
use cna::graphics::*;
use cna::scene::{AnimationPlayer, Lighting, Scene};
use cna::{ContentManager, Handle, Matrix, Quaternion, Vector2, Vector3, vec2, vec3};

use crate::on_ground;

/// How far from the island's middle it may walk.
const REACH: f32 = 3.4;
const SIZE: f32 = 1.35;
/// The distance from one footstep to the next.
const STRIDE: f32 = 0.75;

pub struct Robot {
    model: Handle<Scene>,
    shadow: Handle<Texture2D>,
    player: AnimationPlayer,
    pub position: Vector2,
    facing: Quaternion,
    since_step: f32,
}

impl Robot {
    pub fn load(content: &ContentManager) -> GameResult<Self> {
        let model = content.load::<Scene>("Models/Robot")?;
        Ok(Self {
            player: AnimationPlayer::new(&model.get()),
            model,
            shadow: content.load("Sprites/Halo")?,
            position: vec2(0.0, 0.9),
            facing: Quaternion::IDENTITY,
            since_step: 0.0,
        })
    }

    /// Moves it, and says whether a foot came down.
    pub fn update(&mut self, velocity: Vector2, is_happy: bool, seconds: f32) -> GameResult<bool> {
        self.position = (self.position + velocity * seconds).clamp_length_max(REACH);
        let (clip, heading) = match velocity.try_normalize() {
            Some(way) => ("Walk", Quaternion::from_rotation_y(way.x.atan2(way.y))),
            None if is_happy => ("Cheer", Quaternion::IDENTITY),
            None => ("Idle", self.facing),
        };
        self.facing = self.facing.rotate_towards(heading, 10.0 * seconds);
        // Fading to the clip that is playing already changes nothing.
        self.player.cross_fade(clip, 0.2)?.speed = 1.0 + velocity.length() / 4.0;
        self.player.update(seconds);

        let walked = self.since_step + velocity.length() * seconds;
        self.since_step = walked % STRIDE;
        Ok(walked >= STRIDE)
    }

    pub fn draw(
        &self,
        device: &GraphicsDevice,
        camera: Matrices,
        lighting: &Lighting,
    ) -> GameResult {
        let world = Matrix::from_scale_rotation_translation(
            Vector3::splat(SIZE),
            self.facing,
            on_ground(self.position, 0.0),
        );
        let matrices = Matrices { world, ..camera };
        self.draw_shadow(device, matrices)?;
        Ok(self.model.get().draw(device, &self.player, matrices, lighting)?)
    }

    /// A dark spot on the ground: four vertices and a stock effect.
    fn draw_shadow(&self, device: &GraphicsDevice, matrices: Matrices) -> GameResult {
        let corners = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)]
            .map(|uv| VertexPositionTexture::new(vec3(uv.x - 0.5, 0.01, uv.y - 0.5) * 1.5, uv));
        let texture = Some(Texture2D::clone(&self.shadow.get()));
        BasicEffect {
            matrices,
            texture,
            diffuse_color: vec3(0.02, 0.05, 0.1),
            alpha: 0.9,
            ..Default::default()
        }
        .apply(device)?;
        device.set_blend_state(BlendState::ALPHA_BLEND);
        Ok(device.draw_user_primitives(PrimitiveType::TriangleStrip, &corners)?)
    }
}
