//! WAV files to feed in, and FFmpeg as the independent decoder of what comes out.

use std::path::Path;

use cna_formats::{SoundEffect, WaveFormat};

pub fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let padding = &[0][..body.len() % 2];
    [name, &(body.len() as u32).to_le_bytes()[..], body, padding].concat()
}

/// A WAV file. `looped` is the first and last frame.
pub fn wav(format: &WaveFormat, data: &[u8], looped: Option<[u32; 2]>) -> Vec<u8> {
    let header = [
        &format.tag.to_le_bytes()[..],
        &format.channels.to_le_bytes(),
        &format.sample_rate.to_le_bytes(),
        &format.bytes_per_second.to_le_bytes(),
        &format.block_align.to_le_bytes(),
        &format.bits_per_sample.to_le_bytes(),
        &format.extension,
    ];
    let sampler = looped.map_or(Vec::new(), |[first, last]| {
        chunk(b"smpl", bytemuck::cast_slice(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0]))
    });
    chunk(
        b"RIFF",
        &[&b"WAVE"[..], &chunk(b"fmt ", &header.concat()), &chunk(b"data", data), &sampler]
            .concat(),
    )
}

/// A 16-bit WAV file of interleaved samples.
pub fn pcm_wav(channels: u16, rate: u32, samples: &[f32], looped: Option<[u32; 2]>) -> Vec<u8> {
    let samples: Vec<i16> =
        samples.iter().map(|sample| (sample * 32768.0).round() as i16).collect();
    wav(&WaveFormat::pcm(channels, rate, 16), bytemuck::cast_slice(&samples), looped)
}

/// A sine at half of full scale.
pub fn tone(frames_per_cycle: f64, frames: usize) -> Vec<f32> {
    (0..frames)
        .map(|frame| (frame as f64 / frames_per_cycle * std::f64::consts::TAU).sin() as f32 / 2.0)
        .collect()
}

/// Runs FFmpeg on `input`, and returns what it prints.
pub fn ffmpeg(input: impl AsRef<Path>, arguments: &str, output: impl AsRef<Path>) -> Vec<u8> {
    let (input, output) = (input.as_ref(), output.as_ref());
    cna_testkit::ffmpeg(|it| it.arg("-i").arg(input).args(arguments.split_whitespace()).arg(output))
}

/// The interleaved samples of a file.
pub fn decode(path: impl AsRef<Path>) -> Vec<f32> {
    bytemuck::pod_collect_to_vec(&ffmpeg(path, "-f f32le", "-"))
}

/// The interleaved samples of a built sound.
pub fn play(sound: &SoundEffect) -> Vec<f32> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, wav(&sound.format, &sound.data, None)).unwrap();
    decode(&file)
}

/// The signal-to-noise ratio in decibels, over the length that both have.
pub fn decibels(reference: &[f32], actual: &[f32]) -> f64 {
    let energy = |value: fn(f64, f64) -> f64| {
        reference.iter().zip(actual).map(|(&a, &b)| value(a.into(), b.into()).powi(2)).sum::<f64>()
    };
    10.0 * (energy(|a, _| a) / energy(|a, b| a - b)).log10()
}
