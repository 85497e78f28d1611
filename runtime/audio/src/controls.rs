//! Volume, pitch, pan and the rest, which every kind of voice has.

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::atomic::Atomic;
use crate::spatial::Placement;
use crate::voice::Shape;
use crate::{AudioDevice, AudioEmitter, AudioListener, Filter, FilterKind};

/// Whether a voice is sounding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub enum SoundState {
    /// It is being mixed.
    Playing,
    /// It keeps its place.
    Paused,
    /// It has not begun, or has ended.
    Stopped,
}

/// The controls of a voice, which instances and streams dereference to.
///
/// Any thread may set them. Values are clamped to their ranges, and NaN is ignored. Levels glide
/// over one block of the mixer, so changes do not click.
#[derive(Debug)]
pub struct Controls {
    volume: Atomic<f32>,
    pitch: Atomic<f32>,
    pan: Atomic<f32>,
    reverb_send: Atomic<f32>,
    doppler: Atomic<f32>,
    is_placed: Atomic<bool>,
    /// The left and right level that the last placement gave.
    placed: Atomic<[f32; 2]>,
    has_filter: Atomic<bool>,
    filter_kind: Atomic<FilterKind>,
    filter_shape: Atomic<[f32; 2]>,
}

impl Controls {
    pub(crate) fn new() -> Self {
        Self {
            volume: Atomic::new(1.0),
            pitch: Atomic::default(),
            pan: Atomic::default(),
            reverb_send: Atomic::default(),
            doppler: Atomic::new(1.0),
            is_placed: Atomic::default(),
            placed: Atomic::default(),
            has_filter: Atomic::default(),
            filter_kind: Atomic::new(FilterKind::LowPass),
            filter_shape: Atomic::default(),
        }
    }

    /// The factor on the samples.
    pub fn volume(&self) -> f32 {
        self.volume.get()
    }

    /// From 0 to 1. Up to 16 amplifies, as FNA allows.
    pub fn set_volume(&self, volume: f32) {
        self.volume.set_within(volume, 0.0, 16.0);
    }

    /// Octaves up.
    pub fn pitch(&self) -> f32 {
        self.pitch.get()
    }

    /// From -1 to 1 octaves.
    pub fn set_pitch(&self, pitch: f32) {
        self.pitch.set_within(pitch, -1.0, 1.0);
    }

    /// How far to the right the sound is.
    pub fn pan(&self) -> f32 {
        self.pan.get()
    }

    /// From -1 to 1. A stereo sound at either end has half of each channel in that speaker. This
    /// undoes `apply_3d`.
    pub fn set_pan(&self, pan: f32) {
        self.pan.set_within(pan, -1.0, 1.0);
        self.is_placed.set(false);
        self.doppler.set(1.0);
    }

    /// How much of the sound also goes to the [reverb](AudioDevice::set_reverb), from 0 to 1.
    pub fn set_reverb_send(&self, level: f32) {
        self.reverb_send.set_within(level, 0.0, 1.0);
    }

    /// Filters the sound, or stops doing so.
    pub fn set_filter(&self, filter: Option<Filter>) {
        if let Some(Filter { kind, frequency, q }) = filter {
            self.filter_kind.set(kind);
            self.filter_shape.set([frequency, q]);
        }
        self.has_filter.set(filter.is_some());
    }

    /// Pans, attenuates and shifts the sound for these positions in `device`'s space.
    pub(crate) fn place(
        &self,
        device: &AudioDevice,
        listener: &AudioListener,
        emitter: &AudioEmitter,
    ) {
        let space = device.space();
        let placement = Placement::new(listener, emitter, &space);
        let level = (space.distance_scale.max(0.0) / placement.distance).min(1.0);
        self.placed.set(placement.shares.map(|share| share * level));
        self.doppler.set(placement.doppler);
        self.is_placed.set(true);
    }

    pub(crate) fn shape(&self, channels: usize, rate: u32, master_volume: f32) -> Shape {
        let (to_left, to_right) = ((-self.pan()).max(0.0), self.pan().max(0.0));
        let matrix = match channels {
            _ if self.is_placed.get() => [self.placed.get(); 2],
            1 => [[1.0 - to_right, 1.0 - to_left]; 2],
            _ => [
                [1.0 - to_right - to_left / 2.0, to_right / 2.0],
                [to_left / 2.0, 1.0 - to_left - to_right / 2.0],
            ],
        };
        let (volume, send) =
            (self.volume() * master_volume, self.reverb_send.get() / channels as f32);
        let [frequency, q] = self.filter_shape.get();
        Shape {
            channels,
            rate: f64::from(rate) * f64::from(self.pitch().exp2() * self.doppler.get()),
            gains: matrix.map(|[left, right]| {
                [left * volume, right * volume, (left + right).min(1.0) * send * volume]
            }),
            filter: self.has_filter.get().then(|| Filter {
                kind: self.filter_kind.get(),
                frequency,
                q,
            }),
        }
    }
}
