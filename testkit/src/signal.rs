//! Makes and measures sound.

/// The rate at which tests mix.
pub const RATE: u32 = 48_000;

/// A tone at half of full scale, whose RMS level is -9.03 dB. It starts at its peak.
pub fn sine(hertz: f32, rate: u32, frames: usize) -> Vec<i16> {
    let step = std::f64::consts::TAU * f64::from(hertz) / f64::from(rate);
    (0..frames).map(|frame| ((frame as f64 * step).cos() * 16384.0).round() as i16).collect()
}

/// The root mean square of each side.
pub fn rms(frames: &[[f32; 2]]) -> [f32; 2] {
    [0, 1].map(|side| {
        let energy: f64 = frames.iter().map(|frame| f64::from(frame[side]).powi(2)).sum();
        (energy / frames.len() as f64).sqrt() as f32
    })
}

/// A level relative to full scale.
pub fn decibels(level: f32) -> f32 {
    20.0 * level.log10()
}

/// The frames up to the last that is not silent.
pub fn length(frames: &[[f32; 2]]) -> usize {
    frames
        .iter()
        .rposition(|frame| frame[0].abs() + frame[1].abs() > 1e-7)
        .map_or(0, |last| last + 1)
}

/// The hertz of a tone on the left at [`RATE`], from the times at which it rises through zero.
pub fn frequency(frames: &[[f32; 2]]) -> f32 {
    let rises =
        frames.windows(2).enumerate().filter(|(_, pair)| pair[0][0] < 0.0 && pair[1][0] >= 0.0);
    let times: Vec<f64> = rises
        .map(|(at, pair)| at as f64 + f64::from(pair[0][0] / (pair[0][0] - pair[1][0])))
        .collect();
    ((times.len() - 1) as f64 * f64::from(RATE) / (times[times.len() - 1] - times[0])) as f32
}
