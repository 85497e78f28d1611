//! Resamples a whole sound so that its loop still joins.
//!
//! A loop must last a whole number of frames, and in ADPCM of blocks. Padding it would leave a gap,
//! so it is stretched to fit, and the sample rate is changed by as much to keep the pitch. XACT
//! does the same, which is why its sounds have rates such as 44,073 Hz.

use std::ops::{Range, RangeInclusive};

use super::resample::Resampler;

/// The sample rates that XNA allows a `SoundEffect`.
pub const RATES: RangeInclusive<u32> = 8000..=48000;

/// Decoded samples.
pub struct Clip {
    pub planes: Vec<Vec<f32>>,
    pub rate: u32,
    /// The frames between the source's loop markers. A sound without markers loops whole.
    pub marked_loop: Option<Range<usize>>,
}

impl Clip {
    pub fn frames(&self) -> usize {
        self.planes[0].len()
    }

    pub fn looped(&self) -> Range<usize> {
        self.marked_loop.clone().unwrap_or(0..self.frames())
    }

    /// The new length of the loop and the new rate, as near to `rate` as possible, with which
    /// the loop is a multiple of `block` frames. `None` if it is too short for such blocks.
    fn fit(&self, rate: u32, block: usize) -> Option<(usize, u32)> {
        let frames_per_hertz = self.looped().len() as f64 / f64::from(self.rate);
        let ideal = frames_per_hertz * f64::from(rate) / block as f64;
        // Less than a frame over a whole sound is not worth an odd rate.

        if block == 1 && self.marked_loop.is_none() {
            return Some(((ideal.round() as usize).max(1), rate));
        }
        [ideal.round(), ideal.floor(), ideal.ceil()]
            .map(|blocks| blocks as usize * block)
            .map(|frames| (frames, (frames as f64 / frames_per_hertz).round() as u32))
            .into_iter()
            .find(|(_, fitted)| RATES.contains(fitted) && fitted.abs_diff(rate) <= rate / 2)
    }

    /// The same sound at about `rate`, with its length and both loop markers on multiples of
    /// `block` frames. Less than a block of silence is added at each end if that needs it.
    /// `None` if the loop is too short, which cannot be so for single frames without markers.
    pub fn retimed(&self, rate: u32, block: usize) -> Option<Self> {
        let looped = self.looped();
        let (loop_frames, rate) = self.fit(rate, block)?;
        let scale = |frames: usize| {
            (frames as u64 * loop_frames as u64).div_ceil(looped.len() as u64) as usize
        };
        let (intro, tail) = (scale(looped.start), scale(self.frames() - looped.end));
        let loop_start = intro.next_multiple_of(block);
        let resampler = (loop_frames != looped.len())
            .then(|| Resampler::new(looped.len() as u64, loop_frames as u64));

        let planes = self.planes.iter().map(|plane| {
            let mut output = vec![0.0; loop_start - intro];
            if let Some(resampler) = &resampler {
                // Positions count from the start of the loop, which so falls exactly on a frame.
                let once = |frame: i64| continued(plane, frame + looped.start as i64);
                let repeated = |frame: i64| {
                    plane[looped.start + frame.rem_euclid(looped.len() as i64) as usize]
                };
                let end = loop_frames as i64;
                output.append(&mut resampler.run(-(intro as i64)..0, once));
                output.append(&mut match self.marked_loop {
                    Some(_) => resampler.run(0..end, repeated),
                    None => resampler.run(0..end, once),
                });
                output.append(&mut resampler.run(end..end + tail as i64, once));
            } else {
                output.extend(plane);
            }
            output.resize(output.len().next_multiple_of(block), 0.0);
            output
        });
        Some(Self {
            planes: planes.collect(),
            rate,
            marked_loop: self.marked_loop.as_ref().map(|_| loop_start..loop_start + loop_frames),
        })
    }
}

/// A sample of `plane`, which is continued past each end by turning it about its last point.
/// Silence there would click if the game loops the sound, and wrapping round would if it does not.
fn continued(plane: &[f32], frame: i64) -> f32 {
    let clamped = |frame: i64| frame.clamp(0, plane.len() as i64 - 1);
    let edge = clamped(frame);
    if edge == frame {
        plane[frame as usize]
    } else {
        2.0 * plane[edge as usize] - plane[clamped(2 * edge - frame) as usize]
    }
}
