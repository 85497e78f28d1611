//! glTF's physically based materials, as settings for the effect `Pbr.fx`.

mod effect;
mod lighting;
mod material;

pub(crate) use effect::Shading;
pub use effect::{PbrEffect, SkinnedPbrEffect};
pub use lighting::{Light, Lighting, ToneMap};
pub use material::{PbrMap, PbrMaterial};
