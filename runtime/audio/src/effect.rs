//! Sounds that are held whole in memory.

use std::ops::{Deref, Range};
use std::sync::Arc;
use std::time::Duration;

use cna_formats::samples::{self, Adpcm};
use cna_formats::{self as formats, WaveFormat};

use crate::atomic::Atomic;
use crate::cursor::{Cursor, FOREVER};
use crate::error::check_layout;
use crate::mixer::{Bus, Node};
use crate::samples::{Decoder, Layout, MAX_CHANNELS, Samples};
use crate::voice::Voice;
use crate::{AudioDevice, AudioEmitter, AudioError, AudioListener, Controls, SoundState};

/// A sound that any device can play, any number of times at once. Clones share the samples.
#[derive(Debug, Clone)]
pub struct SoundEffect(Arc<Samples>);

impl SoundEffect {
    /// Takes over the samples of a compiled sound. PCM, float and ADPCM stay as they are stored.
    pub fn new(sound: formats::SoundEffect) -> Result<Self, AudioError> {
        let formats::SoundEffect { mut format, mut data, loop_start, loop_length, .. } = sound;
        let (channels, rate, looped) =
            (format.channels, format.sample_rate, (loop_start, loop_length));
        check_layout(rate, channels, MAX_CHANNELS)?;
        let is_rare = Layout::new(&format, 0, looped).is_err() && Adpcm::of(&format).is_none();
        if is_rare && samples::is_known(&format) {
            let planes = samples::decode(&format, &data).expect("only ADPCM can be invalid");
            let frame =
                |frame: usize| planes.iter().flat_map(move |plane| plane[frame].to_le_bytes());
            data = (0..planes[0].len()).flat_map(frame).collect();
            format = WaveFormat { tag: WaveFormat::FLOAT, ..WaveFormat::pcm(channels, rate, 32) };
        }
        let layout = Layout::new(&format, data.len(), looped)?;
        layout.check(&data)?;
        Ok(Self(Arc::new(Samples { layout, range: 0..data.len(), bytes: Arc::new(data) })))
    }

    /// A sound of interleaved samples, which loops whole.
    pub fn from_pcm(samples: &[i16], sample_rate: u32, channels: u16) -> Result<Self, AudioError> {
        Self::from_pcm_with_loop(samples, sample_rate, channels, 0..0)
    }

    /// The same, with the frames that loop.
    pub fn from_pcm_with_loop(
        samples: &[i16],
        sample_rate: u32,
        channels: u16,
        looped: Range<u32>,
    ) -> Result<Self, AudioError> {
        check_layout(sample_rate, channels, MAX_CHANNELS)?;
        Self::new(formats::SoundEffect {
            format: WaveFormat::pcm(channels, sample_rate, 16),
            data: bytemuck::cast_slice(samples).to_vec(),
            loop_start: looped.start,
            loop_length: looped.len() as u32,
            duration_ms: 0,
        })
    }

    /// Frames a second.
    pub fn sample_rate(&self) -> u32 {
        self.0.layout.rate
    }

    /// How long it plays without looping.
    pub fn duration(&self) -> Duration {
        Self::sample_duration(self.0.layout.frames, self.sample_rate(), 1)
    }

    /// How long so many interleaved samples last.
    pub fn sample_duration(samples: usize, sample_rate: u32, channels: u16) -> Duration {
        let frames = samples.checked_div(channels.into()).unwrap_or(0);
        Duration::from_secs(frames as u64).checked_div(sample_rate).unwrap_or_default()
    }

    /// How many interleaved samples last so long, to the nearest frame.
    pub fn sample_count(duration: Duration, sample_rate: u32, channels: u16) -> usize {
        let frames = (duration.as_secs_f64() * f64::from(sample_rate)).round() as usize;
        frames.saturating_mul(channels.into())
    }

    /// Plays it once, to its end.
    pub fn play(&self, device: &AudioDevice) -> Result<(), AudioError> {
        self.play_with(device, 1.0, 0.0, 0.0)
    }

    /// The same, with the [`Controls`] of those names set.
    pub fn play_with(
        &self,
        device: &AudioDevice,
        volume: f32,
        pitch: f32,
        pan: f32,
    ) -> Result<(), AudioError> {
        let controls = Arc::new(Controls::new());
        controls.set_volume(volume);
        controls.set_pitch(pitch);
        controls.set_pan(pan);
        self.start(device, controls, false).map(drop)
    }

    /// A voice for this sound that can be controlled while it plays.
    pub fn create_instance(&self, device: &AudioDevice) -> SoundEffectInstance {
        SoundEffectInstance {
            device: device.clone(),
            sound: self.clone(),
            controls: Arc::new(Controls::new()),
            is_looped: false,
            run: None,
        }
    }

    fn start(
        &self,
        device: &AudioDevice,
        controls: Arc<Controls>,
        is_looped: bool,
    ) -> Result<Arc<Run>, AudioError> {
        let run = Arc::new(Run {
            state: Atomic::new(SoundState::Playing),
            is_looped: Atomic::new(is_looped),
        });
        device.add(Box::new(Player {
            cursor: self.0.layout.cursor(0),
            decoder: Decoder::new([&self.0.layout]),
            voice: Voice::default(),
            samples: self.0.clone(),
            controls,
            run: run.clone(),
        }))?;
        Ok(run)
    }
}

/// One playing of an instance, from its start to its stop.
#[derive(Debug)]
struct Run {
    state: Atomic<SoundState>,
    is_looped: Atomic<bool>,
}

struct Player {
    samples: Arc<Samples>,
    controls: Arc<Controls>,
    run: Arc<Run>,
    cursor: Cursor,
    decoder: Decoder,
    voice: Voice,
}

impl Node for Player {
    fn mix(&mut self, bus: &mut Bus) -> bool {
        match self.run.state.get() {
            SoundState::Playing => {}
            state => return state == SoundState::Paused,
        }
        let layout = &self.samples.layout;
        self.cursor.loops = if self.run.is_looped.get() { FOREVER } else { 0 };
        let shape =
            self.controls.shape(layout.channels(), layout.rate, bus.shared.master_volume.get());
        let mut source = self.samples.source(&mut self.cursor, &mut self.decoder);
        let goes_on = self.voice.mix(&mut source, &shape, bus, 0..bus.frames) == bus.frames;
        if !goes_on {
            self.run.state.set(SoundState::Stopped);
        }
        goes_on
    }
}

/// A sound with its own [`Controls`]. Dropping it stops it.
#[derive(Debug)]
pub struct SoundEffectInstance {
    device: AudioDevice,
    sound: SoundEffect,
    controls: Arc<Controls>,
    is_looped: bool,
    run: Option<Arc<Run>>,
}

impl SoundEffectInstance {
    /// Whether it is sounding.
    pub fn state(&self) -> SoundState {
        self.run.as_ref().map_or(SoundState::Stopped, |run| run.state.get())
    }

    /// Starts from the beginning if it is stopped, and resumes if it is paused.
    pub fn play(&mut self) -> Result<(), AudioError> {
        self.step(SoundState::Paused, SoundState::Playing);
        if self.state() == SoundState::Stopped {
            self.run =
                Some(self.sound.start(&self.device, self.controls.clone(), self.is_looped)?);
        }
        Ok(())
    }

    /// Does what [`play`](Self::play) does, as in XNA.
    pub fn resume(&mut self) -> Result<(), AudioError> {
        self.play()
    }

    /// Holds it at its place.
    pub fn pause(&mut self) {
        self.step(SoundState::Playing, SoundState::Paused);
    }

    /// Stops it at once.
    pub fn stop(&mut self) {
        if let Some(run) = self.run.take() {
            run.state.set(SoundState::Stopped);
        }
    }

    /// Lets it leave its loop and play to the end: XNA's `Stop(false)`.
    pub fn stop_as_authored(&mut self) {
        match &self.run {
            Some(run) if run.state.get() == SoundState::Playing => run.is_looped.set(false),
            _ => self.stop(),
        }
    }

    /// Whether it repeats the sound's loop until it is stopped.
    pub fn is_looped(&self) -> bool {
        self.is_looped
    }

    /// Unlike XNA's, this may be changed while it plays.
    pub fn set_looped(&mut self, is_looped: bool) {
        self.is_looped = is_looped;
        if let Some(run) = &self.run {
            run.is_looped.set(is_looped);
        }
    }

    /// Sets its pan, its fall with distance and its Doppler shift, in the device's
    /// [space](AudioDevice::set_space).
    pub fn apply_3d(&self, listener: &AudioListener, emitter: &AudioEmitter) {
        self.controls.place(&self.device, listener, emitter);
    }

    fn step(&self, from: SoundState, to: SoundState) {
        if let Some(run) = &self.run {
            run.state.step(from, to);
        }
    }
}

impl Deref for SoundEffectInstance {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

impl Drop for SoundEffectInstance {
    fn drop(&mut self) {
        self.stop();
    }
}
