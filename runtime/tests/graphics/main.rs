//! One suite that reads pixels back for every feature, on both renderers.

#[macro_use]
mod rig;

mod animation;
mod content;
mod effects;
#[path = "../it/folder.rs"]
#[allow(dead_code, reason = "the other suite uses the rest")]
mod folder;
mod game;
mod geometry;
mod pbr;
mod peers;
mod random;
mod safety;
mod sampling;
mod shader_effects;
mod sketch;
mod sprites;
mod states;
mod stock;
mod targets;
mod textures;
mod xna;
