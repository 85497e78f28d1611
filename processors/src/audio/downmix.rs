//! Folds surround sound into stereo, with the weights of ITU-R BS.775.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use cna_importers::audio::Layout;
use cna_pipeline::{Context, Diagnostic};

/// The left and right weight of each speaker, in the order of a WAV file's channel mask.
const SPEAKERS: [[f32; 2]; 11] = [
    [1.0, 0.0],               // front left
    [0.0, 1.0],               // front right
    [HALF_POWER, HALF_POWER], // front centre
    [0.0, 0.0],               // low-frequency effects
    [HALF_POWER, 0.0],        // back left
    [0.0, HALF_POWER],        // back right
    [1.0, 0.0],               // front left of centre
    [0.0, 1.0],               // front right of centre
    [0.5, 0.5],               // back centre
    [HALF_POWER, 0.0],        // side left
    [0.0, HALF_POWER],        // side right
];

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
    let mask = match planes.len() {
        count if speakers.count_ones() as usize == count => speakers,
        4 => 0x33,
        5 => 0x37,
        7 => 0x70f,
        8 => 0x63f,
        _ => u32::MAX,
    };
    let weights: Vec<[f32; 2]> = (0..32)
        .filter(|bit| mask >> bit & 1 == 1)
        .map(|bit| SPEAKERS.get(bit).copied().unwrap_or([0.5, 0.5]))
        .take(planes.len())
        .collect();
    let total = |side: usize| weights.iter().map(|weight| weight[side]).sum::<f32>();
    let gain = 1.0 / total(0).max(total(1));
    let mix = |side: usize| {
        let mut mix = vec![0.0; planes[0].len()];
        for (plane, weight) in planes.iter().zip(&weights) {
            for (sum, sample) in mix.iter_mut().zip(plane) {
                *sum += sample * (weight[side] * gain);
            }
        }
        mix
    };
    vec![mix(0), mix(1)]
}
