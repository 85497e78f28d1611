//! Sound that the game makes as it goes.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::device::Feeder;
use crate::samples::scaled;
use crate::{
    AudioDevice, AudioEmitter, AudioError, AudioListener, Controls, SoundState, StreamVoice,
    StreamWriter,
};

/// XNA's limit.
const MAX_BUFFERS: usize = 64;
/// XNA asks for buffers while fewer than this are waiting.
const ENOUGH_BUFFERS: usize = 3;

/// Plays buffers one after another, with no gap between them. Dropping it stops it.
#[derive(Debug)]
pub struct DynamicSoundEffectInstance {
    device: AudioDevice,
    voice: StreamVoice,
    backlog: Arc<Mutex<Backlog>>,
    channels: u16,
    state: SoundState,
    /// Where each waiting buffer ends, on the voice's clock.
    ends: VecDeque<u64>,
}

/// Samples for which the ring had no room, since buffers may be of any length.
#[derive(Debug)]
struct Backlog {
    writer: StreamWriter,
    samples: VecDeque<f32>,
    channels: usize,
}

impl Backlog {
    fn write(&mut self) {
        let frames = self.writer.write(self.samples.make_contiguous());
        self.samples.drain(..frames * self.channels);
    }
}

impl Feeder for Weak<Mutex<Backlog>> {
    fn feed(&mut self) -> bool {
        self.upgrade().map(|backlog| backlog.lock().write()).is_some()
    }
}

impl DynamicSoundEffectInstance {
    /// An instance for samples of one or two channels. It is stopped, and has no buffers.
    pub fn new(device: &AudioDevice, sample_rate: u32, channels: u16) -> Result<Self, AudioError> {
        let capacity = sample_rate as usize / 2;
        let (voice, writer) = StreamVoice::open(device, sample_rate, channels, capacity, true)?;
        let backlog = Backlog { writer, samples: VecDeque::new(), channels: channels.into() };
        let backlog = Arc::new(Mutex::new(backlog));
        device.add_feeder(Box::new(Arc::downgrade(&backlog)));
        let (device, state) = (device.clone(), SoundState::Stopped);
        Ok(Self { device, voice, backlog, channels, state, ends: VecDeque::new() })
    }

    /// Queues a copy of interleaved samples.
    pub fn submit_buffer(&mut self, samples: &[i16]) -> Result<(), AudioError> {
        self.submit(samples.iter().copied().map(scaled))
    }

    /// The same for samples whose full scale is 1.
    pub fn submit_float_buffer(&mut self, samples: &[f32]) -> Result<(), AudioError> {
        self.submit(samples.iter().copied())
    }

    fn submit(&mut self, samples: impl ExactSizeIterator<Item = f32>) -> Result<(), AudioError> {
        if !samples.len().is_multiple_of(self.channels.into()) {
            return Err(AudioError::PartialFrame {
                samples: samples.len(),
                channels: self.channels,
            });
        }
        if self.pending_buffer_count() == MAX_BUFFERS {
            return Err(AudioError::TooManyBuffers(MAX_BUFFERS));
        }
        let start = self.ends.back().copied().unwrap_or(0);
        self.ends.push_back(start + (samples.len() / usize::from(self.channels)) as u64);
        if self.ends.len() > MAX_BUFFERS {
            self.ends.pop_front();
        }
        let mut backlog = self.backlog.lock();
        backlog.samples.extend(samples);
        backlog.write();
        Ok(())
    }

    /// The buffers that are waiting or being played.
    pub fn pending_buffer_count(&self) -> usize {
        let played = self.voice.frames_played();
        self.ends.len() - self.ends.partition_point(|&end| end <= played)
    }

    /// Whether XNA would raise `BufferNeeded`. Submit while this is true, once a frame.
    pub fn needs_buffer(&self) -> bool {
        self.state == SoundState::Playing && self.pending_buffer_count() < ENOUGH_BUFFERS
    }

    /// It stays `Playing` when it runs out of buffers.
    pub fn state(&self) -> SoundState {
        self.state
    }

    /// Starts or resumes it.
    pub fn play(&mut self) {
        self.state = SoundState::Playing;
        self.voice.play();
    }

    /// Holds it at its place.
    pub fn pause(&mut self) {
        if self.state == SoundState::Playing {
            self.state = SoundState::Paused;
            self.voice.pause();
        }
    }

    /// Stops it at once, and drops its buffers.
    pub fn stop(&mut self) {
        self.state = SoundState::Stopped;
        self.voice.pause();
        self.ends.clear();
        let mut backlog = self.backlog.lock();
        backlog.samples.clear();
        backlog.writer.flush();
    }

    /// As [`SoundEffectInstance::apply_3d`](crate::SoundEffectInstance::apply_3d).
    pub fn apply_3d(&self, listener: &AudioListener, emitter: &AudioEmitter) {
        self.voice.place(&self.device, listener, emitter);
    }
}

impl Deref for DynamicSoundEffectInstance {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.voice
    }
}
