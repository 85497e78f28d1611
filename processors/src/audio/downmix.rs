//! Folds surround sound into stereo.

use cna_formats::samples;
use cna_importers::audio::Layout;
use cna_pipeline::{Context, Diagnostic};

/// The channels that [`to_stereo`] will leave, with a warning if it has to mix.
pub fn channels(layout: Layout, context: &mut Context) -> usize {
    if layout.channels > 2 {
        let message =
            format!("{} channels were mixed down to the two that XNA plays", layout.channels);
        context.report(
            Diagnostic::warning("audio-downmixed", message)
                .with_help("export the sound in stereo to choose the mix yourself"),
        );
    }
    layout.channels.min(2)
}

/// Mixes more than two channels down to two, at a level that cannot clip. `speakers` is a WAV
/// channel mask, or zero for the usual layout.
pub fn to_stereo(planes: Vec<Vec<f32>>, speakers: u32) -> Vec<Vec<f32>> {
    if planes.len() <= 2 {
        return planes;
    }
    let weights = samples::stereo_weights(planes.len(), speakers);
    let mix = |side: usize| {
        let mut mix = vec![0.0; planes[0].len()];
        for (plane, weight) in planes.iter().zip(&weights) {
            for (sum, sample) in mix.iter_mut().zip(plane) {
                *sum += sample * weight[side];
            }
        }
        mix
    };
    vec![mix(0), mix(1)]
}
