//! The waveform and the spectrum of what is playing.

use std::array::from_fn;
use std::f32::consts::TAU;

const LEN: usize = 256;
const WINDOW: usize = 2 * LEN;

/// The waveform and the spectrum of what is playing, as mono.
#[derive(Debug, Clone, PartialEq)]
pub struct VisualizationData {
    /// The last samples, oldest first, from -1 to 1.
    pub samples: [f32; LEN],
    /// The amplitude in even steps from 0 Hz to half the song's rate. A full-scale sine reads 0.85
    /// to 1, by how near it is to a step.
    pub frequencies: [f32; LEN],
}

impl VisualizationData {
    /// `read` fills in the last samples.
    pub(crate) fn of(read: impl FnOnce(&mut [f32])) -> Self {
        let mut recent = [0.0; WINDOW];
        read(&mut recent);
        // Hann's window, scaled so that a sine's peak is its amplitude.
        let weight = |index: usize| (1.0 - (TAU * index as f32 / WINDOW as f32).cos()) / LEN as f32;
        let mut windowed = from_fn(|index| recent[index] * weight(index));
        let spectrum = microfft::real::rfft_512(&mut windowed);
        // The first step holds the last one's value beside its own, which has no mirror image.
        spectrum[0] = microfft::Complex32::new(spectrum[0].re / 2.0, 0.0);
        Self {
            samples: from_fn(|index| recent[LEN + index]),
            frequencies: spectrum.map(|it| it.re.hypot(it.im)),
        }
    }
}
