//! A player's volume, and whether it is muted.

use cna_audio::StreamVoice;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Loudness {
    volume: f32,
    pub is_muted: bool,
}

impl Loudness {
    pub const FULL: Self = Self { volume: 1.0, is_muted: false };

    pub fn volume(self) -> f32 {
        self.volume
    }

    /// Keeps it from 0 to 1. NaN is silence.
    pub fn set_volume(&mut self, volume: f32) {
        self.volume = if volume > 0.0 { volume.min(1.0) } else { 0.0 };
    }

    /// Has a voice play this loud, or wait.
    pub fn steer(self, voice: &StreamVoice, is_playing: bool) {
        voice.set_volume(if self.is_muted { 0.0 } else { self.volume });
        if is_playing { voice.play() } else { voice.pause() }
    }
}
