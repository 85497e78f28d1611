//! The reverb bus: early reflections, then a feedback delay network (Jot and Chaigne, 1991).
//!
//! It takes the parameters of XAudio2's reverb, which is what XACT projects are authored with.

use std::f32::consts::TAU;

use cna_formats::xact::REVERB_PARAMETERS;

use crate::filter::audible;

/// The numbers in an XACT preset for Microsoft's reverb.
pub const PARAMETERS: usize = REVERB_PARAMETERS.len();

const LINES: usize = 8;
/// The lengths of the network's lines in the largest room, in milliseconds.
const LINE_LENGTHS: [f32; LINES] = [43.7, 51.1, 59.3, 67.9, 73.1, 83.3, 91.7, 101.3];
/// The same for the all-pass filters that thicken the sound on its way in.
const DIFFUSER_LENGTHS: [f32; 4] = [4.77, 3.59, 12.73, 9.31];
/// The times and weights of the reflections, which go left and right in turn.
const REFLECTIONS: [(f32, f32); 6] =
    [(0.0, 0.5), (1.9, 0.5), (7.3, -0.35), (10.1, 0.35), (15.7, 0.25), (19.3, -0.25)];
/// Sets the late sound's level near that of FAudio's reverb with the same settings.
const LATE_LEVEL: f32 = 0.5;

/// A room, in the terms of XAudio2's reverb. Values are clamped to the ranges given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReverbSettings {
    /// Milliseconds before the first reflection: 0 to 300.
    pub reflections_delay: f32,
    /// Milliseconds from that to the late sound: 0 to 85.
    pub reverb_delay: f32,
    /// How much the walls scatter the first reflections: 0 to 15.
    pub early_diffusion: f32,
    /// The same for the late sound.
    pub late_diffusion: f32,
    /// How long low frequencies last: 0 to 12, where 8 is the decay time.
    pub low_eq_gain: f32,
    /// Which frequencies are low: 0 to 9, for 50 to 500 Hz.
    pub low_eq_cutoff: f32,
    /// How long high frequencies last: 0 to 8, where 8 is the decay time.
    pub high_eq_gain: f32,
    /// Which frequencies are high: 0 to 14, for 1 to 8 kHz.
    pub high_eq_cutoff: f32,
    /// Where the input's high frequencies begin, in hertz.
    pub room_filter_frequency: f32,
    /// The level of the input in decibels: -100 to 0.
    pub room_filter_main: f32,
    /// The level of its high frequencies, likewise.
    pub room_filter_high: f32,
    /// The level of the reflections in decibels: -100 to 20.
    pub reflections_gain: f32,
    /// The level of the late sound, likewise.
    pub reverb_gain: f32,
    /// Seconds in which the late sound falls by 60 dB: 0.1 to 30.
    pub decay_time: f32,
    /// How closely the late sound's resonances lie: 0 to 100.
    pub density: f32,
    /// In feet: 1 to 100.
    pub room_size: f32,
    /// The percentage of the bus's output that is reverb. The rest is its input.
    pub wet_dry_mix: f32,
}

impl Default for ReverbSettings {
    fn default() -> Self {
        Self::from_preset(REVERB_PARAMETERS.map(|parameter| parameter.default))
    }
}

/// Each field's place in a preset. The others position surround speakers.
macro_rules! preset_layout {
    ($($field:ident: $index:literal;)*) => {
        impl ReverbSettings {
            pub(crate) fn from_preset(preset: [f32; PARAMETERS]) -> Self {
                let within = |value: f32, [least, most]: [f32; 2]| value.max(least).min(most);
                Self { $($field: within(preset[$index], REVERB_PARAMETERS[$index].range),)* }
            }

            pub(crate) fn to_preset(self) -> [f32; PARAMETERS] {
                let mut preset = [0.0; PARAMETERS];
                $(preset[$index] = self.$field;)*
                preset
            }
        }
    };
}

preset_layout! {
    reflections_delay: 0;
    reverb_delay: 1;
    early_diffusion: 6;
    late_diffusion: 7;
    low_eq_gain: 8;
    low_eq_cutoff: 9;
    high_eq_gain: 10;
    high_eq_cutoff: 11;
    room_filter_frequency: 13;
    room_filter_main: 14;
    room_filter_high: 15;
    reflections_gain: 16;
    reverb_gain: 17;
    decay_time: 18;
    density: 19;
    room_size: 20;
    wet_dry_mix: 21;
}

/// Settings as delays in frames and linear gains.
#[derive(Default)]
struct Tuning {
    reflections: [(usize, f32); REFLECTIONS.len()],
    late_delay: usize,
    diffusers: [(usize, f32); DIFFUSER_LENGTHS.len()],
    lengths: [usize; LINES],
    /// What a trip round each line leaves of the low, middle and high band.
    feedback: [[f32; LINES]; 3],
    /// The one-pole filters that split the bands, and the input.
    poles: [f32; 3],
    input: [f32; 2],
    late: f32,
    dry: f32,
}

impl Tuning {
    fn new(room: &ReverbSettings, rate: f32) -> Self {
        let frames = |milliseconds: f32| (milliseconds * rate / 1000.0) as usize;
        let gain = |decibels: f32| 10f32.powf(decibels / 20.0);
        let pole = |hertz: f32| 1.0 - (-TAU * hertz / rate).exp();
        let (size, wet) = (0.3 + 0.007 * room.room_size, room.wet_dry_mix / 100.0);
        let lengths =
            LINE_LENGTHS.map(|length| frames(length * size * (0.5 + room.density / 200.0)) | 1);
        let feedback = |eq: f32| {
            let decay = room.decay_time * rate * gain(eq - 8.0);
            lengths.map(|length| gain(-60.0 * length as f32 / decay))
        };
        let diffusion = [room.early_diffusion, room.late_diffusion];
        Self {
            reflections: REFLECTIONS.map(|(time, weight)| {
                let delay = frames(room.reflections_delay + time * size);
                (delay, weight * wet * gain(room.reflections_gain))
            }),
            late_delay: frames(room.reflections_delay + room.reverb_delay),
            diffusers: std::array::from_fn(|index| {
                (frames(DIFFUSER_LENGTHS[index]) | 1, diffusion[index / 2] / 20.0)
            }),
            lengths,
            feedback: [room.low_eq_gain, 8.0, room.high_eq_gain].map(feedback),
            poles: [
                pole(50.0 + 50.0 * room.low_eq_cutoff),
                pole(1000.0 + 500.0 * room.high_eq_cutoff),
                pole(room.room_filter_frequency),
            ],
            input: [0.0, room.room_filter_high].map(|high| gain(room.room_filter_main + high)),
            late: LATE_LEVEL * wet * gain(room.reverb_gain),
            dry: 1.0 - wet,
        }
    }
}

/// The past of some signals, for a power of two of frames.
struct Past<const N: usize>(Vec<[f32; N]>);

impl<const N: usize> Past<N> {
    fn new(rate: u32, milliseconds: usize) -> Self {
        Self(vec![[0.0; N]; (rate as usize * milliseconds / 1000 + 2).next_power_of_two()])
    }

    fn at(&mut self, now: usize, ago: usize) -> &mut [f32; N] {
        let mask = self.0.len() - 1;
        &mut self.0[now.wrapping_sub(ago) & mask]
    }
}

pub struct Reverb {
    rate: f32,
    tuned_for: Option<ReverbSettings>,
    tuning: Tuning,
    now: usize,
    input: Past<1>,
    diffusers: Past<4>,
    lines: Past<LINES>,
    input_low: f32,
    /// Each line below the low and the high cutoff.
    bands: [[f32; LINES]; 2],
    /// Frames until nothing that went in or came out is still in a delay.
    ringing: usize,
}

impl Reverb {
    pub fn new(rate: u32) -> Self {
        Self {
            rate: rate as f32,
            tuned_for: None,
            tuning: Tuning::default(),
            now: 0,
            input: Past::new(rate, 385),
            diffusers: Past::new(rate, 13),
            lines: Past::new(rate, 102),
            input_low: 0.0,
            bands: [[0.0; LINES]; 2],
            ringing: 0,
        }
    }

    pub fn is_ringing(&self) -> bool {
        self.ringing > 0
    }

    /// Adds the room's answer to `send` to both sides.
    pub fn mix(&mut self, room: ReverbSettings, send: &[f32], left: &mut [f32], right: &mut [f32]) {
        if self.tuned_for.replace(room) != Some(room) {
            self.tuning = Tuning::new(&room, self.rate);
        }
        let mut peak = 0f32;
        for ((&send, left), right) in send.iter().zip(left).zip(right) {
            let wet = self.step(send);
            *left += wet[0] + send * self.tuning.dry;
            *right += wet[1] + send * self.tuning.dry;
            peak = peak.max(send.abs() + wet[0].abs());
        }
        self.ringing = match peak > 1e-5 {
            true => self.tuning.late_delay + self.rate as usize / 8,
            false => self.ringing.saturating_sub(send.len()),
        };
        self.input_low = audible(self.input_low);
    }

    #[inline(always)]
    fn step(&mut self, send: f32) -> [f32; 2] {
        /// Keeps a fading tail from reaching subnormal numbers.
        const FLOOR: f32 = 1e-18;
        let (tuning, now) = (&self.tuning, self.now);
        self.now = now.wrapping_add(1);
        self.input_low += tuning.poles[2] * (send + FLOOR - self.input_low);
        let mut input =
            self.input_low * tuning.input[0] + (send - self.input_low) * tuning.input[1];
        let mut diffuse = |index: usize, input: f32| {
            let (length, gain) = tuning.diffusers[index];
            let delayed = self.diffusers.at(now, length)[index];
            let stored = input + gain * delayed;
            self.diffusers.at(now, 0)[index] = stored;
            delayed - gain * stored
        };
        input = diffuse(0, input);
        self.input.at(now, 0)[0] = diffuse(1, input);
        input = diffuse(2, self.input.at(now, tuning.late_delay)[0]);
        input = diffuse(3, input);

        let mut output = [0.0; 2];
        for (index, (delay, weight)) in tuning.reflections.into_iter().enumerate() {
            output[index % 2] += self.input.at(now, delay)[0] * weight;
        }
        let delayed: [f32; LINES] =
            std::array::from_fn(|line| self.lines.at(now, tuning.lengths[line])[line]);
        let ([lows, mids], [low_gain, mid_gain, high_gain]) = (&mut self.bands, &tuning.feedback);
        let mut lines = [0.0; LINES];
        for line in 0..LINES {
            // Two shelves in a row, whose product never exceeds the greatest of the three gains.
            lows[line] += tuning.poles[0] * (delayed[line] - lows[line]);
            let shelved =
                delayed[line] * mid_gain[line] + lows[line] * (low_gain[line] - mid_gain[line]);
            mids[line] += tuning.poles[1] * (shelved - mids[line]);
            lines[line] = mids[line] + (shelved - mids[line]) * (high_gain[line] / mid_gain[line]);
        }
        // Hadamard's matrix feeds every line to every other, and loses no energy.
        for _ in 0..3 {
            lines = std::array::from_fn(|line| {
                let pair = &lines[line % 4 * 2..];
                if line < 4 { pair[0] + pair[1] } else { pair[0] - pair[1] }
            });
        }
        *self.lines.at(now, 0) = lines.map(|line| (line + input) * (1.0 / (LINES as f32).sqrt()));
        [output[0] + lines[1] * tuning.late, output[1] + lines[6] * tuning.late]
    }
}
