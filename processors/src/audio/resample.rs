//! Changes the sample rate with a Kaiser-windowed sinc filter.
//!
//! The ratio is any fraction, so that a loop can be stretched to a whole number of frames or
//! blocks. Sums are taken in a fixed order without fused multiplication, so every processor gives
//! the same bytes; resampling libraries pick their arithmetic at run time and do not.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// Zero crossings on each side of the filter's centre.
const HALF_WIDTH: f64 = 32.0;
/// With `HALF_WIDTH`, rejects about 90 dB.
const KAISER_BETA: f64 = 9.0;
/// The middle of the transition band, placed so that the band ends at the Nyquist frequency.
const CUTOFF: f64 = 0.915;
/// Filters tabulated between two input samples; positions between them are interpolated.
const PHASES: usize = 128;
/// Fixed, since the order of a sum would otherwise follow the processor's vector width.
const LANES: usize = 16;
/// The taps of a filter that does not lower the rate by much.
const SHORTEST: usize = 2 * HALF_WIDTH as usize;

/// Makes `to` output frames for every `from` input frames.
pub struct Resampler {
    from: u64,
    to: u64,
    taps: usize,
    filters: Vec<f32>,
}

impl Resampler {
    pub fn new(from: u64, to: u64) -> Self {
        let stretch = (from as f64 / to as f64).max(1.0);
        let taps = ((2.0 * HALF_WIDTH * stretch) as usize).next_multiple_of(LANES);
        let reach = (taps / 2) as f64;
        let mut filters = Vec::with_capacity((PHASES + 1) * taps);
        for phase in 0..=PHASES {
            let centre = reach - 1.0 + phase as f64 / PHASES as f64;
            let filter: Vec<f64> = (0..taps)
                .map(|tap| tap as f64 - centre)
                .map(|x| sinc(x * CUTOFF / stretch) * kaiser(x / reach))
                .collect();
            let gain: f64 = filter.iter().sum();
            filters.extend(filter.iter().map(|weight| (weight / gain) as f32));
        }
        Self { from, to, taps, filters }
    }

    /// How many input frames on either side of its position an output frame depends on.
    fn reach(&self) -> i64 {
        self.taps as i64 / 2
    }

    /// The input frame at or before output frame `index`.
    fn position(&self, index: i64) -> i64 {
        (index * self.from as i64).div_euclid(self.to as i64)
    }

    /// The output from frame `first` on, from a `window` of the input that begins at `window_start`.
    fn fill(&self, output: &mut [f32], first: i64, window: &[f32], window_start: i64) {
        dispatch!(Level::new(), simd => match self.taps {
            // The usual length, as a constant, lets the sums be unrolled.
            SHORTEST => self.fill_with(simd, SHORTEST, output, first, window, window_start),
            taps => self.fill_with(simd, taps, output, first, window, window_start),
        });
    }

    #[inline(always)]
    fn fill_with<S: Simd>(
        &self,
        simd: S,
        taps: usize,
        output: &mut [f32],
        first: i64,
        window: &[f32],
        window_start: i64,
    ) {
        let mut start = (self.position(first) + 1 - self.reach() - window_start) as usize;
        let mut remainder = (first * self.from as i64).rem_euclid(self.to as i64) as u64;
        let (whole_step, remainder_step) = ((self.from / self.to) as usize, self.from % self.to);
        let phases_per_unit = PHASES as f32 / self.to as f32;
        for sample in output {
            let phase = remainder as i64 as f32 * phases_per_unit;
            let lower = (phase as usize).min(PHASES - 1);
            let (before, after) = self.filters[lower * taps..][..2 * taps].split_at(taps);
            let mut sums = [f32x16::splat(simd, 0.0); 2];
            let weights = before.chunks_exact(LANES).zip(after.chunks_exact(LANES));
            for (input, (before, after)) in window[start..][..taps].chunks_exact(LANES).zip(weights)
            {
                let input = f32x16::from_slice(simd, input);
                sums[0] += input * f32x16::from_slice(simd, before);
                sums[1] += input * f32x16::from_slice(simd, after);
            }
            let (low, high) = (sums[0] + (sums[1] - sums[0]) * (phase - lower as f32)).split();
            let (low, high) = (low + high).split();
            let four = low + high;
            *sample = (four[0] + four[2]) + (four[1] + four[3]);

            remainder += remainder_step;
            let carries = remainder >= self.to;
            remainder -= if carries { self.to } else { 0 };
            start += whole_step + usize::from(carries);
        }
    }

    /// The output from frame `first` on. `input` fills a window from any position.
    pub fn run(&self, first: i64, output: &mut [f32], input: impl Fn(i64, &mut [f32])) {
        let start = self.position(first) - self.reach();
        let end = self.position(first + output.len() as i64) + self.reach();
        let mut window = vec![0.0; (end - start + 1) as usize];
        input(start, &mut window);
        self.fill(output, first, &window, start);
    }
}

/// Resamples a stream of any length in constant memory, with silence beyond its ends.
pub struct StreamResampler {
    resampler: Resampler,
    windows: Vec<Vec<f32>>,
    window_start: i64,
    next: i64,
}

impl StreamResampler {
    pub fn new(from: u32, to: u32, channels: usize) -> Self {
        let resampler = Resampler::new(from.into(), to.into());
        let reach = resampler.reach();
        let windows = vec![vec![0.0; reach as usize]; channels];
        Self { resampler, windows, window_start: -reach, next: 0 }
    }

    /// Takes a block of each channel and returns the output that it completes.
    pub fn push(&mut self, planes: &[Vec<f32>]) -> Vec<Vec<f32>> {
        for (window, plane) in self.windows.iter_mut().zip(planes) {
            window.extend(plane);
        }
        let Resampler { from, to, .. } = self.resampler;
        let reach = self.resampler.reach();
        let known = (self.window_start + self.windows[0].len() as i64 - reach).max(0);
        let end = (known as u64 * to).div_ceil(from) as i64;
        let output = self.windows.iter().map(|window| {
            let mut plane = vec![0.0; (end - self.next) as usize];
            self.resampler.fill(&mut plane, self.next, window, self.window_start);
            plane
        });
        let output = output.collect();
        self.next = end;
        let spent = self.resampler.position(end) - reach - self.window_start;
        for window in &mut self.windows {
            window.drain(..spent as usize);
        }
        self.window_start += spent;
        output
    }

    /// The rest of the output.
    pub fn finish(mut self) -> Vec<Vec<f32>> {
        self.push(&vec![vec![0.0; self.resampler.reach() as usize]; self.windows.len()])
    }
}

fn sinc(x: f64) -> f64 {
    let angle = x * std::f64::consts::PI;
    if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle }
}

/// The Kaiser window on -1..=1, unnormalised: a power series of the Bessel function I0.
fn kaiser(x: f64) -> f64 {
    let argument = KAISER_BETA * KAISER_BETA * (1.0 - x * x) / 4.0;
    (1..20).rev().fold(1.0, |sum, k| 1.0 + sum * (argument / f64::from(k * k)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(
        from: u64,
        to: u64,
        frames: std::ops::Range<i64>,
        input: impl Fn(i64) -> f32,
    ) -> Vec<f32> {
        let mut output = vec![0.0; (frames.end - frames.start) as usize];
        Resampler::new(from, to).run(frames.start, &mut output, |first, window| {
            (first..).zip(window).for_each(|(frame, sample)| *sample = input(frame));
        });
        output
    }

    fn tone(hertz: f64, rate: u64) -> impl Fn(i64) -> f32 + Sync {
        move |frame| (frame as f64 * hertz / rate as f64 * std::f64::consts::TAU).sin() as f32
    }

    #[test]
    fn tones_in_the_pass_band_keep_pitch_phase_and_level() {
        for (from, to, hertz) in
            [(96000, 48000, 19000.0), (44100, 33075, 440.0), (5512, 8000, 2000.0)]
        {
            let output = run(from, to, -50..20000, tone(hertz, from));
            for (index, sample) in (-50..).zip(output) {
                assert!(
                    (sample - tone(hertz, to)(index)).abs() < 2e-4,
                    "{from} to {to} at {index}"
                );
            }
        }
    }

    #[test]
    fn tones_above_the_new_nyquist_frequency_vanish() {
        let output = run(96000, 44100, 0..2000, tone(22200.0, 96000));
        assert!(output.iter().all(|sample| sample.abs() < 1e-4));
    }

    #[test]
    fn a_stream_gives_the_same_samples_however_it_is_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        for (from, to) in [(88200u32, 48000u32), (6000, 8000), (768_000, 48000)] {
            let input: Vec<f32> = (0..5000).map(|_| random.f32() - 0.5).collect();
            let frames = (5000 * to).div_ceil(from);
            let whole = run(from.into(), to.into(), 0..frames.into(), |frame| {
                input.get(frame as usize).copied().unwrap_or(0.0)
            });
            let mut stream = StreamResampler::new(from, to, 1);
            let (mut rest, mut pieces) = (&input[..], Vec::new());
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(random.usize(..300).min(rest.len()));
                pieces.append(&mut stream.push(&[piece.to_vec()])[0]);
            }
            pieces.append(&mut stream.finish()[0]);
            assert_eq!(pieces, whole);
        }
    }
}
