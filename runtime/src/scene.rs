//! Animated models with glTF's materials.
//!
//! ```no_run
//! use cna::graphics::*;
//! use cna::scene::*;
//!
//! # let device = GraphicsDevice::new(RendererKind::Software, PresentationParameters::new(640, 360))?;
//! # let (matrices, seconds) = (Matrices::default(), 0.016);
//! let content = cna::ContentManager::new("Content/bin")?.with(device.clone());
//! let robot = content.load::<Scene>("Models/Robot")?;
//! let mut player = AnimationPlayer::new(&robot.get());
//! let lighting = Lighting::default();
//!
//! // In each frame:
//! player.cross_fade("Walk", 0.2)?;
//! player.update(seconds);
//! robot.get().draw(&device, &player, matrices, &lighting)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use cna_formats::{self as formats, Type};
pub use cna_scene::*;

use crate::{Asset, LoadContext, LoadErrorKind, Types, Value};

impl From<DamagedScene> for LoadErrorKind {
    fn from(error: DamagedScene) -> Self {
        Self::Invalid(error.into())
    }
}

impl Asset for Scene {
    fn declare(types: &mut Types) -> Type {
        formats::Model::declare(types)
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        let data = formats::Model::from_value(value, context)?;
        Self::from_content(context.service()?, data, context)
    }

    fn absorb(&self, newer: Self) -> Option<Self> {
        self.hand_over(&newer);
        Some(newer)
    }
}
