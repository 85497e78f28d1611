//! Plays a model's clips, and draws it with glTF's materials. Games use it as `cna::scene`.

mod animation;
mod error;
mod pbr;
mod scene;

pub use animation::{AnimationPlayer, Clip, Rig, Track};
pub use cna_formats::pbr::PbrVertices;
pub use cna_formats::tags::{AlphaMode, LightKind};
pub use error::{DamagedScene, NameOrIndex, NotInScene};
pub use pbr::{Light, Lighting, PbrEffect, PbrMap, PbrMaterial, SkinnedPbrEffect, ToneMap};
pub use scene::{Camera, DrawOptions, EffectSetup, Lens, Parts, Scene};
