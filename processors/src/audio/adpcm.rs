//! Encodes MS-ADPCM.
//!
//! A block names one of seven predictors and then spends four bits a sample on the prediction's
//! error. Each block is encoded with all seven, and the best result is kept.
//!
//! Each SIMD lane encodes a block of its own. The decoder's integers all fit a float exactly, so
//! the encoder follows it without drift, and the bytes are the same with every instruction set.

use cna_formats::samples::{MS_ADAPTATION, MS_PREDICTORS, MS_SMALLEST_STEP};
use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

/// What XNA uses, and XACT unless it is told otherwise.
pub const FRAMES_PER_BLOCK: u16 = 128;
/// The frames in the blocks that XAudio2 plays.
pub const BLOCK_SIZES: [u16; 5] = [32, 64, 128, 256, 512];
/// FAudio and Windows keep the step in 16 bits, and would wrap a larger one.
const MAX_STEP: f32 = i16::MAX as f32;
/// Adding this rounds a small float to an integer, which is then in the low bits.
const ROUNDER: f32 = (3 << 22) as f32;
const BLOCKS_PER_TASK: usize = 64;

/// Encodes `frames` of one or two channels, in whole blocks of an even `block_frames`. `read` fills
/// a buffer with a channel's samples from a frame on, with full scale at 1.
pub fn encode(
    channels: usize,
    frames: usize,
    block_frames: u16,
    read: impl Fn(usize, usize, &mut [f32]) + Sync,
) -> Vec<u8> {
    encode_with(Level::new(), channels, frames, block_frames.into(), &read)
}

/// One channel's share of a block: a seven-byte header that holds two samples, then the rest.
fn share(frames: usize) -> usize {
    7 + (frames - 2) / 2
}

type Read<'a> = dyn Fn(usize, usize, &mut [f32]) + Sync + 'a;

fn encode_with(level: Level, channels: usize, total: usize, frames: usize, read: &Read) -> Vec<u8> {
    let block_len = share(frames) * channels;
    let mut data = vec![0; total / frames * block_len];
    data.par_chunks_mut(BLOCKS_PER_TASK * block_len).enumerate().for_each(|(task, data)| {
        let mut plane = vec![0.0; data.len() / block_len * frames];
        for channel in 0..channels {
            read(channel, task * BLOCKS_PER_TASK * frames, &mut plane);
            dispatch!(level, simd => encode_channel(simd, &plane, frames, channel, channels, data));
        }
    });
    data
}

/// Fills in one channel's share of every block in `data`.
#[inline(always)]
fn encode_channel<S: Simd>(
    simd: S,
    plane: &[f32],
    frames: usize,
    channel: usize,
    channels: usize,
    data: &mut [u8],
) {
    let (lanes, block_len) = (S::f32s::LEN, share(frames) * channels);
    let zero = S::f32s::splat(simd, 0.0);
    let (mut samples, mut codes) = (vec![zero; frames], vec![zero; frames - 2]);
    for (blocks, data) in plane.chunks(lanes * frames).zip(data.chunks_mut(lanes * block_len)) {
        for (lane, block) in blocks.chunks(frames).enumerate() {
            for (across, &sample) in samples.iter_mut().zip(block) {
                across.as_mut_slice()[lane] = sample;
            }
        }
        for sample in &mut samples {
            let rounded = (*sample * 32768.0 + (zero + 0.5).copysign(*sample)).trunc();
            *sample = rounded.max(zero - 32768.0).min(zero + 32767.0);
        }
        let (predictor, mut decoder) = best_predictor(simd, &samples);
        let first_step = decoder.step;
        for (code, &sample) in codes.iter_mut().zip(&samples[2..]) {
            *code = decoder.follow(simd, sample);
        }

        for (lane, block) in data.chunks_exact_mut(block_len).enumerate() {
            block[channel] = predictor.as_slice()[lane] as u8;
            for (field, value) in [first_step, samples[1], samples[0]].iter().enumerate() {
                let offset = channels + 2 * (field * channels + channel);
                block[offset..offset + 2]
                    .copy_from_slice(&(value.as_slice()[lane] as i16).to_le_bytes());
            }
        }
        // Four bytes of every block at a time. The first code of a byte is its high half.
        for (word, codes) in codes.chunks(8 / channels).enumerate() {
            let mut bits = S::u32s::splat(simd, 0);
            for (nibble, &code) in (channel..).step_by(channels).zip(codes) {
                bits |= ((code + ROUNDER).to_bits() & 15) << (4 * (nibble ^ 1)) as u32;
            }
            for (block, bits) in data.chunks_exact_mut(block_len).zip(bits.as_slice()) {
                let bytes = &mut block[7 * channels + 4 * word..];
                match bytes.first_chunk_mut() {
                    Some(four) => *four = (u32::from_le_bytes(*four) | bits).to_le_bytes(),
                    None => bytes
                        .iter_mut()
                        .zip(bits.to_le_bytes())
                        .for_each(|(byte, bits)| *byte |= bits),
                }
            }
        }
    }
}

/// The number of the predictor that leaves the least error, and a decoder about to start with it.
#[inline(always)]
fn best_predictor<S: Simd>(simd: S, samples: &[S::f32s]) -> (S::f32s, Decoder<S>) {
    let zero = S::f32s::splat(simd, 0.0);
    let mut trials = [Decoder::new(simd, [zero; 2], samples); MS_PREDICTORS.len()];
    for (trial, [a, b]) in trials.iter_mut().zip(MS_PREDICTORS) {
        *trial = Decoder::new(simd, [zero + a as f32 / 256.0, zero + b as f32 / 256.0], samples);
    }
    for &sample in &samples[2..] {
        for trial in &mut trials {
            trial.follow(simd, sample);
        }
    }
    let (mut number, mut least, mut weights) = (zero, zero + f32::MAX, [zero; 2]);
    for (index, trial) in trials.iter().enumerate() {
        let is_better = trial.squared_error.simd_lt(least);
        least = least.min(trial.squared_error);
        number = is_better.select(zero + index as f32, number);
        weights = [
            is_better.select(trial.weights[0], weights[0]),
            is_better.select(trial.weights[1], weights[1]),
        ];
    }
    (number, Decoder::new(simd, weights, samples))
}

/// What a player will hold while it decodes a block.
#[derive(Clone, Copy)]
struct Decoder<S: Simd> {
    weights: [S::f32s; 2],
    /// The last sample and the one before it.
    history: [S::f32s; 2],
    step: S::f32s,
    squared_error: S::f32s,
}

impl<S: Simd> Decoder<S> {
    /// The first step suits the errors of the first few predictions.
    #[inline(always)]
    fn new(simd: S, weights: [S::f32s; 2], samples: &[S::f32s]) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let mut step = zero + MS_SMALLEST_STEP as f32;
        for three in samples.windows(3).take(4) {
            let error = three[2] - (three[1] * weights[0] + three[0] * weights[1]);
            step = step.max((error.abs() / 5.0).trunc());
        }
        Self { weights, history: [samples[1], samples[0]], step, squared_error: zero }
    }

    /// Chooses the code, from -8 to 7, that comes nearest to `sample`, and decodes it.
    #[inline(always)]
    fn follow(&mut self, simd: S, sample: S::f32s) -> S::f32s {
        let zero = S::f32s::splat(simd, 0.0);
        let prediction =
            (self.history[0] * self.weights[0] + self.history[1] * self.weights[1]).trunc();
        let inverse_step = (zero + 1.0) / self.step;
        // No code above 3 multiplies the step by more than 0.43 times one less than itself.
        let largest =
            (inverse_step * (MAX_STEP / 0.43) + 1.0).max(zero + 3.0).min(zero + 8.0).trunc();
        let code =
            ((sample - prediction) * inverse_step).max(-largest).min(largest.min(zero + 7.0));
        let code = (code + ROUNDER) - ROUNDER;
        let decoded = (prediction + code * self.step).max(zero - 32768.0).min(zero + 32767.0);

        // `MS_ADAPTATION` without a table: its entries for 4 to 7 lie on a line.
        let line = (code.abs() * 102.4 - 102.3).trunc().max(zero + MS_ADAPTATION[0] as f32);
        let growth = code.simd_lt(zero - 7.0).select(zero + MS_ADAPTATION[8] as f32, line);
        self.step =
            (self.step * (growth * (1.0 / 256.0))).trunc().max(zero + MS_SMALLEST_STEP as f32);
        self.history = [decoded, self.history[0]];
        self.squared_error += (sample - decoded) * (sample - decoded);
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bursts of noise at every level, with some full-scale square waves.
    fn harsh() -> Vec<i16> {
        let mut random = fastrand::Rng::with_seed(2);
        let sample = |index: usize| match index / 50 % 17 {
            16 => [i16::MIN, i16::MAX][index / 3 % 2],
            shift => random.i16(..) >> (shift * 7 % 16),
        };
        (0..128 * 101).map(sample).collect()
    }

    fn encoded(level: Level, planes: &[Vec<i16>]) -> Vec<u8> {
        let read = |channel: usize, first: usize, output: &mut [f32]| {
            output
                .iter_mut()
                .zip(&planes[channel][first..])
                .for_each(|(to, &from)| *to = f32::from(from) / 32768.0);
        };
        encode_with(level, planes.len(), planes[0].len(), 128, &read)
    }

    #[test]
    fn every_instruction_set_gives_the_same_bytes() {
        let planes = [harsh(), harsh().into_iter().rev().collect()];
        assert!(encoded(Level::new(), &planes) == encoded(Level::baseline(), &planes));
    }

    #[test]
    fn the_step_never_outgrows_sixteen_bits() {
        for block in encoded(Level::new(), &[harsh()]).chunks(share(128)) {
            let mut step = i32::from(i16::from_le_bytes([block[1], block[2]]));
            for code in
                block[7..].iter().flat_map(|&byte| [byte as i8 >> 4, (byte << 4) as i8 >> 4])
            {
                step = (step * MS_ADAPTATION[usize::from(code.unsigned_abs())] / 256)
                    .max(MS_SMALLEST_STEP);
                assert!(step <= i16::MAX.into());
            }
        }
    }
}
