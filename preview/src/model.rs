//! A model, posed, framed and lit.

use cna::BoundingSphere;
use cna::graphics::*;
use cna::scene::*;

use crate::{BACKDROP, Look};

/// One of a model's clips, variants or cameras.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pick {
    /// By its name, or by a number that nothing is named.
    Name(String),
    /// By its number, whatever the names are.
    Index(usize),
}

impl Pick {
    /// The number of an [`Index`](Self::Index).
    pub fn index(&self) -> Option<usize> {
        if let Self::Index(index) = self { Some(*index) } else { None }
    }
}

impl std::fmt::Display for Pick {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Name(name) => name.fmt(out),
            Self::Index(index) => index.fmt(out),
        }
    }
}

impl NameOrIndex for &Pick {
    fn position<'a>(self, names: impl ExactSizeIterator<Item = &'a str>) -> Option<usize> {
        match self {
            Pick::Name(name) => NameOrIndex::position(name.as_str(), names),
            Pick::Index(index) => index.position(names),
        }
    }
}

/// How many moments of a clip [`clip_bounds`] looks at.
const MOMENTS: usize = 16;

fn lacking(error: NotInScene) -> GraphicsError {
    GraphicsError::Argument(error.to_string())
}

/// The model at the look's time in the look's clip.
fn posed(scene: &Scene, clip: Option<&Pick>, time: f32) -> Result<AnimationPlayer> {
    let mut player = AnimationPlayer::new(scene);
    if let Some(clip) = clip.or((!scene.clips().is_empty()).then_some(&Pick::Index(0))) {
        player.play(clip).map_err(lacking)?.time = time;
        player.update(0.0);
    }
    Ok(player)
}

/// A sphere around a model throughout a clip, for a camera that keeps still while it plays.
pub fn clip_bounds(scene: &Scene, clip: Option<&Pick>) -> Result<BoundingSphere> {
    let mut player = posed(scene, clip, 0.0)?;
    let mut bounds = scene.bounding_sphere(&player)?.unwrap_or_default();
    if let Some(duration) = player.tracks().first().map(|it| scene.clips()[it.clip()].duration()) {
        for _ in 1..MOMENTS {
            player.update(duration / MOMENTS as f32);
            bounds = scene.bounding_sphere(&player)?.map_or(bounds, |it| bounds.merge(it));
        }
    }
    Ok(bounds)
}

/// Clears the target and draws a model. PBR materials get the default lighting and stock effects
/// XNA's, unless it is seen through its own camera and has its own lights.
pub fn draw_model(device: &GraphicsDevice, scene: &Scene, look: &Look) -> Result<()> {
    let player = posed(scene, look.clip.as_ref(), look.time)?;
    let aspect_ratio = device.viewport().aspect_ratio();
    let mut lighting = Lighting { stock_lights: Some(Lights::DEFAULT_RIG), ..Lighting::default() };
    let matrices = match (&look.camera, look.bounds) {
        (Some(camera), _) => {
            if scene.lights(&player).len() > 0 {
                lighting.lights = scene.lights(&player).collect();
                lighting.tone_map = ToneMap::Neutral;
            }
            scene.camera(camera, &player).map_err(lacking)?.matrices(aspect_ratio)
        }
        (None, Some(bounds)) => look.orbit.matrices(bounds, aspect_ratio),
        (None, None) => {
            look.orbit.matrices(scene.bounding_sphere(&player)?.unwrap_or_default(), aspect_ratio)
        }
    };
    let options = DrawOptions {
        variant: look.variant.as_ref().map(|it| scene.variant(it)).transpose().map_err(lacking)?,
        setup: Some(&crate::effect::guess_matrices),
        ..Default::default()
    };
    device.clear(BACKDROP)?;
    device.set_depth_stencil_state(DepthStencilState::DEFAULT);
    device.set_rasterizer_state(RasterizerState::default());
    scene.draw_with(device, &player, matrices, &lighting, options)
}
