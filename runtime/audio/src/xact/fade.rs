//! Fades, on a clock in frames.

use std::f32::consts::FRAC_PI_2;

use cna_formats::xact::FadeCurve;

use super::NEVER;

/// The decibels that a logarithmic fade covers.
const DEPTH: f32 = 60.0;

/// A rise, or a fall.
#[derive(Debug, Clone, Copy)]
pub struct Slope {
    pub start: u64,
    pub frames: u64,
    pub curve: FadeCurve,
}

impl Slope {
    pub const NONE: Self = Self { start: NEVER, frames: 0, curve: FadeCurve::Linear };

    pub fn end(self) -> u64 {
        self.start.saturating_add(self.frames)
    }

    /// The gain of a rise. One of no length is there from the start.
    pub fn rising(self, time: u64) -> f32 {
        if self.frames == 0 { 1.0 } else { self.gain(self.part(time)) }
    }

    /// The gain of a fall. One of no length only cuts the sound off.
    pub fn falling(self, time: u64) -> f32 {
        if self.frames == 0 { 1.0 } else { self.gain(1.0 - self.part(time)) }
    }

    fn part(self, time: u64) -> f32 {
        time.saturating_sub(self.start).min(self.frames) as f32 / self.frames as f32
    }

    fn gain(self, part: f32) -> f32 {
        match self.curve {
            FadeCurve::Linear => part,
            FadeCurve::Logarithmic if part == 0.0 => 0.0,
            FadeCurve::Logarithmic => 10f32.powf((part - 1.0) * DEPTH / 20.0),
            FadeCurve::EqualPower => (part * FRAC_PI_2).sin(),
        }
    }
}
