//! Clips, and the poses that they give.
//!
//! All that a clip can move is one array of four-float *slots*: the translation, rotation and scale
//! of each animated bone, and then the morph weights, four to a slot.

mod clip;
mod player;
mod pose;
mod rig;

pub use clip::Clip;
pub use player::{AnimationPlayer, Track};
pub(crate) use pose::Pose;
pub use rig::Rig;
