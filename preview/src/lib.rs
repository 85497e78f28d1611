//! Shows any compiled asset by itself, for `cna-content render` and `view`.

mod camera;
mod effect;
mod font;
mod model;
mod subject;
mod texture;

pub use camera::Orbit;
use cna::Color;
pub use effect::draw_effect;
pub use font::{draw_font, font_size};
pub use model::{Pick, clip_bounds, draw_model};
pub use subject::{Loader, Look, Subject, fit};
pub use texture::Sheet;

/// What lies behind an asset.
pub const BACKDROP: Color = Color::rgb(58, 62, 72);
