//! The XACT engine.
//!
//! A cue is prepared on the game's thread, with every buffer that it could come to need, and then
//! plays as one node of the mixer. Its events, loops, fades and transitions so fall on exact frames,
//! whether or not the game is keeping up.

mod category;
mod choose;
mod cue;
mod engine;
mod fade;
mod folder;
mod instance;
mod limits;
mod player;
mod sound;
mod sound_bank;
mod streaming;
mod track;
mod wave;
mod wave_bank;

pub use category::AudioCategory;
pub use cue::{Cue, CueState, StopOptions};
pub use engine::{AudioEngine, Notification};
pub use folder::Banks;
pub use sound_bank::SoundBank;
pub use wave_bank::WaveBank;

/// A time that does not come.
const NEVER: u64 = u64::MAX;

/// The factor for hundredths of a decibel. XACT's lowest level is silence.
fn gain(hundredths: f32) -> f32 {
    if hundredths > -9600.0 { 10f32.powf(hundredths.min(9600.0) / 2000.0) } else { 0.0 }
}

fn hundredths(volume: cna_formats::xact::Volume) -> f32 {
    volume.decibels() as f32 * 100.0
}
