//! Takes a source through the resampler, the filter and the output matrix.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use crate::filter::{self, Filter};
use crate::kernels::{self, FRAME};
use crate::mixer::{Bus, INPUT};

/// Where a voice's frames come from.
pub trait Source {
    /// Fills the start of the planes, and says with how many frames. Mono fills only the left.
    fn read(&mut self, left: &mut [f32], right: &mut [f32]) -> usize;
}

/// What each channel of a source gives to the left, the right and the reverb.
pub type Gains = [[f32; 3]; 2];

/// How a source is to sound.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// One or two.
    pub channels: usize,
    /// Source frames a second, with the pitch applied.
    pub rate: f64,
    /// Reached at the end of the span, so that changes do not click.
    pub gains: Gains,
    pub filter: Option<Filter>,
}

/// What playing a source carries from one block to the next.
#[derive(Debug, Default)]
pub struct Voice {
    /// Of the way from the first frame that has not been passed to the next.
    fraction: u64,
    /// Frames that were read, to interpolate towards, but not passed.
    held: [[f32; 2]; 2],
    held_frames: usize,
    /// Where the last span ended. A new voice starts at its shape's.
    pub gains: Option<Gains>,
    filters: [filter::State; 2],
}

impl Voice {
    /// The frames that have been read from the source but not yet played.
    pub fn held_frames(&self) -> usize {
        self.held_frames
    }

    /// The same, less the part of a frame that has been played.
    pub fn lookahead(&self) -> f64 {
        self.held_frames as f64 - self.fraction as f64 / FRAME as f64
    }

    /// Adds to `span` of the block, and returns where it stopped: early if the source ran out.
    pub fn mix(
        &mut self,
        source: &mut dyn Source,
        shape: &Shape,
        bus: &mut Bus,
        span: Range<usize>,
    ) -> usize {
        dispatch!(bus.level, simd => self.mix_with(simd, source, shape, bus, span))
    }

    #[inline(always)]
    fn mix_with<S: Simd>(
        &mut self,
        simd: S,
        source: &mut dyn Source,
        shape: &Shape,
        bus: &mut Bus,
        span: Range<usize>,
    ) -> usize {
        // Rounded up, so that a sound whose length is a whole number of frames gains none.
        let step = (shape.rate / bus.rate * FRAME as f64).ceil() as u64;
        let step = step.clamp(FRAME >> 16, FRAME << 8);
        let from = self.gains.replace(shape.gains).unwrap_or(shape.gains);
        let filter = shape.filter.map(|filter| filter::Kernel::new(filter, bus.rate as f32));
        let mut at = span.start;
        while at < span.end {
            let wanted = (span.end - at).min(((INPUT as u64 - 3) * FRAME / step) as usize);
            let (frames, available) = self.read(source, shape.channels, step, wanted, bus);
            let padded = frames.next_multiple_of(S::f32s::LEN);
            for (channel, from) in from.iter().enumerate().take(shape.channels) {
                let (samples, to) = (&mut bus.voice.0, &shape.gains[channel]);
                kernels::resample(
                    simd,
                    &bus.input[channel].0,
                    self.fraction,
                    step,
                    samples,
                    frames,
                );
                if let Some(filter) = &filter {
                    filter.apply(simd, &mut self.filters[channel], samples, frames);
                }
                if frames < padded {
                    samples[frames..padded].fill(0.0);
                }
                for ((sum, &from), &to) in bus.sums.iter_mut().zip(from).zip(to) {
                    if from != 0.0 || to != 0.0 {
                        let slope = (to - from) / span.len() as f32;
                        let gain = from + slope * (at - span.start) as f32;
                        kernels::accumulate(
                            simd,
                            &samples[..padded],
                            gain,
                            slope,
                            &mut sum.0[at..],
                        );
                    }
                }
                bus.has_send |= from[2] != 0.0 || to[2] != 0.0;
            }

            let position = self.fraction + step * frames as u64;
            let passed = available.min((position / FRAME) as usize);
            self.held_frames = available - passed;
            self.fraction = position % FRAME;
            for (held, input) in self.held.iter_mut().zip(&bus.input) {
                *held = [input.0[passed], input.0[passed + 1]];
            }
            at += frames;
            if frames < wanted {
                break;
            }
        }
        at
    }

    /// Puts in the bus the input for `wanted` frames of output. Returns the frames of output that
    /// the source had enough for, and the frames of input.
    #[inline(always)]
    fn read(
        &self,
        source: &mut dyn Source,
        channels: usize,
        step: u64,
        wanted: usize,
        bus: &mut Bus,
    ) -> (usize, usize) {
        let place = |frames: usize| ((self.fraction + step * frames as u64) / FRAME) as usize;
        let needed = (place(wanted - 1) + 2).max(place(wanted));
        for (input, held) in bus.input.iter_mut().zip(&self.held).take(channels) {
            input.0[..2].copy_from_slice(held);
        }
        let [left, right] = &mut bus.input;
        let fresh = self.held_frames..needed;
        let available = fresh.start + source.read(&mut left.0[fresh.clone()], &mut right.0[fresh]);
        if available == needed {
            return (wanted, available);
        }
        // The last frame is held, so that there is no dip if another sound follows at once.
        for plane in [left, right] {
            plane.0[available] = plane.0[available.saturating_sub(1)];
        }
        let frames = (available as u64 * FRAME).saturating_sub(self.fraction).div_ceil(step);
        (wanted.min(frames as usize), available)
    }
}
