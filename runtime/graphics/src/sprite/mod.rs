//! Sprites and text.

mod batch;
mod font;
mod placement;

pub use batch::{SpriteBatch, SpriteOptions, SpriteSortMode, Sprites};
pub use font::SpriteFont;
pub use placement::{Sprite, SpriteEffects};
