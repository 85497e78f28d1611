//! Encodes MS-ADPCM.
//!
//! A block names one of seven predictors and then spends four bits a sample on the prediction's
//! error. Each block is encoded with the most promising predictors, and the best result is kept.

use cna_formats::WaveFormat;
use cna_importers::audio::samples::{MS_ADAPTATION, MS_PREDICTORS, MS_SMALLEST_STEP};
use rayon::prelude::*;

/// What XNA and XACT use. XAudio2 plays only powers of two from 32 to 512.
pub const FRAMES_PER_BLOCK: usize = 128;
/// One channel's share of a block: a seven-byte header that holds two samples, then the rest.
const BYTES_PER_CHANNEL: usize = 7 + (FRAMES_PER_BLOCK - 2) / 2;
/// FAudio and Windows keep the step in 16 bits, and would wrap a larger one.
const LARGEST_STEP: i32 = i16::MAX as i32;
/// Predictors tried in full. Their arithmetic is independent, so they run side by side.
const TRIALS: usize = 3;

/// The header of what [`encode`] makes.
pub fn format(channels: u16, sample_rate: u32) -> WaveFormat {
    let block_align = channels * BYTES_PER_CHANNEL as u16;
    let counts = [FRAMES_PER_BLOCK as i32, MS_PREDICTORS.len() as i32];
    let numbers = counts.iter().chain(MS_PREDICTORS.as_flattened());
    let codec_data: Vec<u8> = numbers
        .flat_map(|&number| (number as i16).to_le_bytes())
        .collect();
    let format = WaveFormat {
        tag: WaveFormat::MS_ADPCM,
        block_align,
        bytes_per_second: sample_rate * u32::from(block_align) / FRAMES_PER_BLOCK as u32,
        ..WaveFormat::pcm(channels, sample_rate, 4)
    };
    format.with_codec_data(&codec_data)
}

/// Encodes one or two channels whose length is a multiple of [`FRAMES_PER_BLOCK`].
pub fn encode(planes: &[Vec<i16>]) -> Vec<u8> {
    let block_len = BYTES_PER_CHANNEL * planes.len();
    let mut data = vec![0; planes[0].len() / FRAMES_PER_BLOCK * block_len];
    data.par_chunks_mut(block_len)
        .enumerate()
        .with_min_len(64)
        .for_each(|(index, block)| {
            let channels = planes.len();
            for (channel, plane) in planes.iter().enumerate() {
                let samples = &plane.as_chunks().0[index];
                let best = best_trial(samples);
                block[channel] = best.predictor as u8;
                for (field, value) in [best.first_step as i16, samples[1], samples[0]]
                    .iter()
                    .enumerate()
                {
                    let offset = channels + 2 * (field * channels + channel);
                    block[offset..offset + 2].copy_from_slice(&value.to_le_bytes());
                }
                for (frame, code) in best.codes.iter().enumerate() {
                    let nibble = frame * channels + channel;
                    block[7 * channels + nibble / 2] |= code << (4 - nibble % 2 * 4);
                }
            }
        });
    data
}

/// One way to encode a block, with the decoder's state.
struct Trial {
    predictor: usize,
    first_step: i32,
    step: i32,
    history: [i32; 2],
    squared_error: i64,
    codes: [u8; FRAMES_PER_BLOCK - 2],
}

fn best_trial(samples: &[i16; FRAMES_PER_BLOCK]) -> Trial {
    let ranking = rank_predictors(samples);
    let mut trials: [Trial; TRIALS] =
        std::array::from_fn(|rank| Trial::new(ranking[rank], samples));
    for (index, &sample) in samples[2..].iter().enumerate() {
        for trial in &mut trials {
            trial.codes[index] = trial.encode(sample.into());
        }
    }
    trials
        .into_iter()
        .min_by_key(|trial| trial.squared_error)
        .expect("there are trials")
}

/// Orders the predictors by their squared error on the original samples.
fn rank_predictors(samples: &[i16; FRAMES_PER_BLOCK]) -> [usize; 7] {
    let product = |a: usize, b: usize| -> i64 {
        let lagged = |lag: usize| {
            samples[2 - lag..FRAMES_PER_BLOCK - lag]
                .iter()
                .map(|&s| i32::from(s))
        };
        lagged(a)
            .zip(lagged(b))
            .map(|(a, b)| i64::from(a * b))
            .sum()
    };
    let [p01, p02, p11, p12, p22] =
        [(0, 1), (0, 2), (1, 1), (1, 2), (2, 2)].map(|(a, b)| product(a, b));
    let errors = MS_PREDICTORS.map(|weights| {
        let [a, b] = weights.map(i64::from);
        a * a * p11 + 2 * a * b * p12 + b * b * p22 - 512 * (a * p01 + b * p02)
    });
    let mut ranking = std::array::from_fn(|index| index);
    ranking.sort_by_key(|&index| errors[index]);
    ranking
}

fn predict(predictor: usize, history: [i32; 2]) -> i32 {
    let [a, b] = MS_PREDICTORS[predictor];
    (history[0] * a + history[1] * b) / 256
}

impl Trial {
    fn new(predictor: usize, samples: &[i16; FRAMES_PER_BLOCK]) -> Self {
        let errors = samples.windows(3).take(4).map(|three| {
            (i32::from(three[2]) - predict(predictor, [three[1].into(), three[0].into()])).abs()
        });
        let step = (errors.max().unwrap_or(0) / 5).clamp(MS_SMALLEST_STEP, LARGEST_STEP);
        Self {
            predictor,
            first_step: step,
            step,
            history: [samples[1].into(), samples[0].into()],
            squared_error: 0,
            codes: [0; FRAMES_PER_BLOCK - 2],
        }
    }

    fn encode(&mut self, sample: i32) -> u8 {
        let prediction = predict(self.predictor, self.history);
        let error = sample - prediction;
        let mut code = ((2 * error + error.signum() * self.step) / (2 * self.step)).clamp(-8, 7);
        let next_step = |code: i32| (MS_ADAPTATION[code.unsigned_abs() as usize] * self.step) >> 8;
        while next_step(code) > LARGEST_STEP {
            code -= code.signum();
        }
        let decoded = (prediction + code * self.step).clamp(i16::MIN.into(), i16::MAX.into());
        self.step = next_step(code).max(MS_SMALLEST_STEP);
        self.history = [decoded, self.history[0]];
        self.squared_error += i64::from(sample - decoded).pow(2);
        code as u8 & 15
    }
}
