//! A mixer for XNA's sound effects, and an XACT engine.
//!
//! A game owns an [`AudioDevice`], which is real, silent or offline. Sounds are plain data that any
//! device can play:
//!
//! ```
//! use cna_audio::{AudioDevice, SoundEffect};
//!
//! let (device, mut mixer) = AudioDevice::offline(48_000);
//! let click = SoundEffect::from_pcm(&[16_384; 100], 48_000, 1)?;
//! click.play(&device)?;
//! assert_eq!(mixer.render(200)[99..101], [[0.5, 0.5], [0.0, 0.0]]);
//! # Ok::<(), cna_audio::AudioError>(())
//! ```
//!
//! The thread that mixes never locks, allocates, frees or reads a file. Voices reach it and come
//! back through wait-free rings, and their controls are atomics.

mod atomic;
#[cfg(feature = "device")]
mod cards;
mod controls;
mod cursor;
mod device;
mod dynamic;
mod effect;
mod error;
mod filter;
mod kernels;
#[cfg(feature = "device")]
mod microphone;
mod mixer;
#[cfg(feature = "device")]
mod output;
mod reverb;
mod ring;
mod samples;
mod spatial;
mod stream;
mod voice;
mod xact;

#[cfg(feature = "device")]
pub use cards::SoundCard;
pub use controls::{Controls, SoundState};
pub use device::{AudioDevice, Feeder, MAX_VOICES, OfflineMixer};
pub use dynamic::DynamicSoundEffectInstance;
pub use effect::{SoundEffect, SoundEffectInstance};
pub use error::AudioError;
pub use filter::{Filter, FilterKind};
#[cfg(feature = "device")]
pub use microphone::{Microphone, MicrophoneState};
pub use reverb::ReverbSettings;
pub use spatial::{AudioEmitter, AudioListener, Space};
pub use stream::{StreamVoice, StreamWriter};
pub use xact::{
    AudioCategory, AudioEngine, Banks, Cue, CueState, Notification, SoundBank, StopOptions,
    WaveBank,
};
