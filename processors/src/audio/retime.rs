//! Resamples a whole sound so that its loop still joins.
//!
//! A loop must last a whole number of frames, and in ADPCM of blocks. Padding it would leave a gap,
//! so it is stretched to fit, and the sample rate is changed by as much to keep the pitch. XACT
//! does the same, which is why its sounds have rates such as 44,073 Hz.

use std::ops::{Range, RangeInclusive};

use cna_importers::audio::Planes;

use super::resample::Resampler;

/// The sample rates that XNA allows a `SoundEffect`.
pub const RATES: RangeInclusive<u32> = 8000..=48000;

/// Decoded samples.
pub struct Clip {
    pub samples: ClipSamples,
    pub rate: u32,
    /// The frames between the source's loop markers. A sound without markers loops whole.
    pub marked_loop: Option<Range<usize>>,
}

/// The commonest source is left as it is, since making floats of it all costs more than encoding it.
pub enum ClipSamples {
    Floats(Planes),
    /// Interleaved 16-bit integers.
    Integers {
        bytes: Vec<u8>,
        channels: usize,
    },
}

impl Clip {
    pub fn channels(&self) -> usize {
        match &self.samples {
            ClipSamples::Floats(planes) => planes.len(),
            ClipSamples::Integers { channels, .. } => *channels,
        }
    }

    pub fn frames(&self) -> usize {
        match &self.samples {
            ClipSamples::Floats(planes) => planes[0].len(),
            ClipSamples::Integers { bytes, channels } => bytes.len() / (2 * channels),
        }
    }

    fn read(&self, channel: usize, first: usize, output: &mut [f32]) {
        fn convert<const N: usize>(samples: &[[u8; 2]], channel: usize, output: &mut [f32]) {
            for (output, frame) in output.iter_mut().zip(samples.as_chunks::<N>().0) {
                *output = f32::from(i16::from_le_bytes(frame[channel % N])) / 32768.0;
            }
        }
        match &self.samples {
            ClipSamples::Floats(planes) => {
                output.copy_from_slice(&planes[channel][first..][..output.len()])
            }
            ClipSamples::Integers { bytes, channels: 1 } => {
                convert::<1>(&bytes.as_chunks().0[first..], 0, output)
            }
            // A constant channel lets the loop be vectorised.
            ClipSamples::Integers { bytes, .. } if channel == 0 => {
                convert::<2>(&bytes.as_chunks().0[2 * first..], 0, output)
            }
            ClipSamples::Integers { bytes, .. } => {
                convert::<2>(&bytes.as_chunks().0[2 * first..], 1, output)
            }
        }
    }

    /// Reads from `first` on. Frames outside `span` repeat it, or else continue it by turning it
    /// about its last point. Silence there would click if the game loops the sound, and wrapping
    /// round would if it does not.
    fn read_beyond(
        &self,
        channel: usize,
        span: Range<usize>,
        repeats: bool,
        first: i64,
        output: &mut [f32],
    ) {
        let (start, last) = (span.start as i64, span.end as i64 - 1);
        if first >= start && first + output.len() as i64 <= last + 1 {
            return self.read(channel, first as usize, output);
        }
        let at = |frame: i64| {
            let mut sample = [0.0];
            self.read(channel, frame.clamp(start, last) as usize, &mut sample);
            sample[0]
        };
        for (frame, sample) in (first..).zip(output) {
            *sample = match frame.clamp(start, last) {
                edge if edge == frame => at(frame),
                _ if repeats => at(start + (frame - start).rem_euclid(span.len() as i64)),
                edge => 2.0 * at(edge) - at(2 * edge - frame),
            };
        }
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
    pub fn retimed(&self, rate: u32, block: usize) -> Option<Retimed<'_>> {
        let looped = self.looped();
        let (loop_frames, rate) = self.fit(rate, block)?;
        let scale = |frames: usize| {
            (frames as u64 * loop_frames as u64).div_ceil(looped.len() as u64) as usize
        };
        let (intro, tail) = (scale(looped.start), scale(self.frames() - looped.end));
        let loop_start = intro.next_multiple_of(block);
        Some(Retimed {
            clip: self,
            resampler: (loop_frames != looped.len())
                .then(|| Resampler::new(looped.len() as u64, loop_frames as u64)),
            rate,
            frames: (loop_start + loop_frames + tail).next_multiple_of(block),
            looped: loop_start..loop_start + loop_frames,
            sounding: loop_start - intro..loop_start + loop_frames + tail,
        })
    }
}

/// A clip at another rate, which is worked out a stretch at a time.
pub struct Retimed<'a> {
    clip: &'a Clip,
    resampler: Option<Resampler>,
    pub rate: u32,
    pub frames: usize,
    pub looped: Range<usize>,
    /// The frames that are not padding.
    sounding: Range<usize>,
}

impl Retimed<'_> {
    /// Fills `output` with one channel, from frame `first` on.
    pub fn read(&self, channel: usize, first: usize, output: &mut [f32]) {
        let (clip, end, source_loop) = (self.clip, first + output.len(), self.clip.looped());
        output.fill(0.0);
        let parts = [
            (self.sounding.start..self.looped.start, false),
            (self.looped.clone(), clip.marked_loop.is_some()),
            (self.looped.end..self.sounding.end, false),
        ];
        for (part, repeats) in parts {
            let (from, to) = (part.start.clamp(first, end), part.end.clamp(first, end));
            let span = if repeats { source_loop.clone() } else { 0..clip.frames() };
            // Positions count from the start of the loop, which so falls exactly on a frame.
            let input = |position: i64, window: &mut [f32]| {
                clip.read_beyond(
                    channel,
                    span.clone(),
                    repeats,
                    position + source_loop.start as i64,
                    window,
                );
            };
            let (position, output) =
                (from as i64 - self.looped.start as i64, &mut output[from - first..to - first]);
            match &self.resampler {
                _ if output.is_empty() => {}
                Some(resampler) => resampler.run(position, output, input),
                None => input(position, output),
            }
        }
    }
}
