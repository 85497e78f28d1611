//! XAudio2's filter: Chamberlin's state-variable filter, with XAudio2's limits.

use std::f32::consts::PI;

use bytemuck::{CheckedBitPattern, NoUninit};
use fearless_simd::{f32x8, prelude::*};

/// Which frequencies pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub enum FilterKind {
    /// Those below the filter's.
    LowPass,
    /// Those near it.
    BandPass,
    /// Those above it.
    HighPass,
}

/// A filter with two poles.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Filter {
    /// Which frequencies pass.
    pub kind: FilterKind,
    /// In hertz. It stops at a sixth of the device's rate, as XAudio2's does.
    pub frequency: f32,
    /// The gain at that frequency, from 2/3 up.
    pub q: f32,
}

/// The low-pass and the band-pass output.
pub type State = [f32; 2];

/// Frames in a stride of the filter.
const STRIDE: usize = 6;

/// The filter is linear, so the outputs of a stride and the state after it are a matrix times its
/// inputs and the state before it. That is a few vector operations, of which only two wait for the
/// stride before.
pub struct Kernel {
    kind: FilterKind,
    tuning: f32,
    damping: f32,
}

impl Kernel {
    pub fn new(filter: Filter, rate: f32) -> Self {
        Self {
            kind: filter.kind,
            tuning: 2.0 * (PI * (filter.frequency.max(0.0) / rate).min(1.0 / 6.0)).sin(),
            // At 1.5 and the highest tuning, it would never settle.
            damping: (1.0 / filter.q.max(0.67)).max(0.001),
        }
    }

    #[inline(always)]
    fn step(&self, [low, band]: &mut State, input: f32) -> f32 {
        *low += self.tuning * *band;
        let high = input - *low - self.damping * *band;
        *band += self.tuning * high;
        match self.kind {
            FilterKind::LowPass => *low,
            FilterKind::BandPass => *band,
            FilterKind::HighPass => high,
        }
    }

    /// The outputs and the last state of a stride that has a single one in its state or inputs.
    #[inline(always)]
    fn response(&self, one: usize) -> [f32; STRIDE + 2] {
        let mut numbers = [0.0; STRIDE + 2];
        numbers[one] = 1.0;
        let mut state = [numbers[STRIDE], numbers[STRIDE + 1]];
        for number in &mut numbers[..STRIDE] {
            *number = self.step(&mut state, *number);
        }
        numbers[STRIDE..].copy_from_slice(&state);
        numbers
    }

    /// Filters the first `frames` samples in place.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, state: &mut State, samples: &mut [f32], frames: usize) {
        let mut columns = [f32x8::splat(simd, 0.0); STRIDE + 2];
        for (one, column) in columns.iter_mut().enumerate() {
            *column = f32x8::from_slice(simd, &self.response(one));
        }
        let (strides, rest) = samples[..frames].as_chunks_mut::<STRIDE>();
        let [mut low, mut band] = *state;
        for stride in strides {
            let mut sum = columns[0] * stride[0];
            for (column, &input) in columns[1..].iter().zip(&stride[1..]) {
                sum = column.mul_add(input, sum);
            }
            let sum = columns[STRIDE].mul_add(low, columns[STRIDE + 1].mul_add(band, sum));
            stride.copy_from_slice(&sum.as_slice()[..STRIDE]);
            (low, band) = (sum.as_slice()[STRIDE], sum.as_slice()[STRIDE + 1]);
        }
        *state = [low, band];
        for sample in rest {
            *sample = self.step(state, *sample);
        }
        *state = state.map(audible);
    }
}

/// Zero for what has decayed almost to a subnormal number, which processors are slow with.
pub fn audible(sample: f32) -> f32 {
    if sample.abs() < 1e-15 { 0.0 } else { sample }
}
