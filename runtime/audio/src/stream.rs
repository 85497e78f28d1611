//! A voice that another thread feeds, and that serves as a clock.

use std::ops::Deref;
use std::sync::Arc;

use cna_formats::samples::finite;

use crate::atomic::Atomic;
use crate::error::check_layout;
use crate::mixer::{Bus, Node};
use crate::ring::{Marks, RingReader, RingWriter, ring};
use crate::voice::{Source, Voice};
use crate::{AudioDevice, AudioError, Controls, SoundState};

/// Twice what [`StreamVoice::recent_samples`] gives, so that the mixer can write meanwhile.
const TAP: usize = 2 * StreamVoice::RECENT_SAMPLES;
/// The end of a stream that has none yet.
const OPEN: u64 = u64::MAX;

#[derive(Debug)]
struct Shared {
    controls: Controls,
    marks: Arc<Marks>,
    is_paused: Atomic<bool>,
    /// The place of the next frame to be heard.
    played: Atomic<u64>,
    /// The place at which the writer finished.
    end: Atomic<u64>,
    is_dropped: Atomic<bool>,
    /// The latest frames, as mono, by their places.
    tap: Box<[Atomic<f32>]>,
}

impl Shared {
    fn flush(&self) {
        self.end.set(OPEN);
        self.marks.flush();
    }
}

/// Plays what its [`StreamWriter`] writes, and is silent while there is nothing. It begins paused.
/// Dropping it ends the stream.
#[derive(Debug)]
pub struct StreamVoice(Arc<Shared>);

/// The end of a stream that takes frames. It may be sent to another thread, and never waits.
#[derive(Debug)]
pub struct StreamWriter {
    ring: RingWriter,
    shared: Arc<Shared>,
    channels: usize,
}

impl StreamVoice {
    /// The most that [`recent_samples`](Self::recent_samples) can look back.
    pub const RECENT_SAMPLES: usize = 2048;

    /// A stream of one or two channels, whose ring holds `capacity` frames. As with XNA's songs and
    /// videos, the master volume does not apply to it.
    pub fn new(
        device: &AudioDevice,
        sample_rate: u32,
        channels: u16,
        capacity: usize,
    ) -> Result<(Self, StreamWriter), AudioError> {
        Self::open(device, sample_rate, channels, capacity, false)
    }

    pub(crate) fn open(
        device: &AudioDevice,
        rate: u32,
        channels: u16,
        capacity: usize,
        is_effect: bool,
    ) -> Result<(Self, StreamWriter), AudioError> {
        check_layout(rate, channels, 2)?;
        let ((writer, reader), channels) = (ring(capacity), usize::from(channels));
        let shared = Arc::new(Shared {
            controls: Controls::new(),
            marks: writer.marks.clone(),
            is_paused: Atomic::new(true),
            played: Atomic::new(0),
            end: Atomic::new(OPEN),
            is_dropped: Atomic::new(false),
            tap: (0..TAP).map(|_| Atomic::default()).collect(),
        });
        let tapped = Tapped { ring: reader, shared: shared.clone() };
        device.add(Box::new(Player {
            tapped,
            voice: Voice::default(),
            flushed: 0,
            rate,
            channels,
            is_effect,
        }))?;
        Ok((Self(shared.clone()), StreamWriter { ring: writer, shared, channels }))
    }

    /// Starts or resumes it.
    pub fn play(&self) {
        self.0.is_paused.set(false);
    }

    /// Holds it at its place. Frames can still be written.
    pub fn pause(&self) {
        self.0.is_paused.set(true);
    }

    /// `Stopped` once the writer has [finished](StreamWriter::finish) and every frame was played.
    pub fn state(&self) -> SoundState {
        match self.0.is_paused.get() {
            _ if self.place() >= self.0.end.get() => SoundState::Stopped,
            true => SoundState::Paused,
            false => SoundState::Playing,
        }
    }

    /// The clock: the stream's own frames that have been mixed since the last flush. It stands
    /// still while the stream is paused or empty.
    pub fn frames_played(&self) -> u64 {
        self.0.played.get().saturating_sub(self.0.marks.flushed.get())
    }

    /// The frames that are written but not yet played.
    pub fn frames_queued(&self) -> u64 {
        self.0.marks.written.get().saturating_sub(self.place())
    }

    /// The same as [`StreamWriter::flush`]. A write that is under way on another thread may land on
    /// either side of it, so a decoder that seeks should flush through its writer.
    pub fn flush(&self) {
        self.0.flush();
    }

    /// Fills `samples` with the frames that were played last, oldest first, as mono and before the
    /// volume. What lies before the last flush, or too far back, is zero.
    pub fn recent_samples(&self, samples: &mut [f32]) {
        let (place, known) = (self.place(), self.frames_played().min(Self::RECENT_SAMPLES as u64));
        for (ago, sample) in (1..).zip(samples.iter_mut().rev()) {
            let index = place.wrapping_sub(ago) as usize % TAP;
            *sample = if ago <= known { self.0.tap[index].get() } else { 0.0 };
        }
    }

    fn place(&self) -> u64 {
        self.0.played.get().max(self.0.marks.flushed.get())
    }
}

impl Deref for StreamVoice {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.0.controls
    }
}

impl Drop for StreamVoice {
    fn drop(&mut self) {
        self.0.is_dropped.set(true);
    }
}

impl StreamWriter {
    /// The frames that [`write`](Self::write) would take now.
    pub fn free_frames(&self) -> usize {
        self.ring.room()
    }

    /// Takes as many whole frames of interleaved samples as fit, and says how many frames.
    pub fn write(&mut self, samples: &[f32]) -> usize {
        let frames = samples.chunks_exact(self.channels);
        self.ring.write(frames.map(|frame| [finite(frame[0]), finite(frame[frame.len() - 1])]))
    }

    /// Says that nothing follows what is written, so that the voice stops after it.
    pub fn finish(&mut self) {
        self.shared.end.set(self.ring.marks.written.get());
    }

    /// Drops what has not been played, sets the clock to zero and undoes [`finish`](Self::finish).
    /// The room comes back with the mixer's next block, even if the voice is paused.
    pub fn flush(&mut self) {
        self.shared.flush();
    }

    /// Whether the voice has been dropped, so that there is no point in writing.
    pub fn is_abandoned(&self) -> bool {
        self.shared.is_dropped.get()
    }
}

struct Tapped {
    ring: RingReader,
    shared: Arc<Shared>,
}

impl Source for Tapped {
    fn read(&mut self, left: &mut [f32], right: &mut [f32]) -> usize {
        let first = self.ring.position as usize;
        let frames = self.ring.read(left, right);
        for (frame, (left, right)) in left[..frames].iter().zip(right).enumerate() {
            self.shared.tap[first.wrapping_add(frame) % TAP].set((left + *right) / 2.0);
        }
        frames
    }
}

struct Player {
    tapped: Tapped,
    voice: Voice,
    /// The last flush that was seen.
    flushed: u64,
    rate: u32,
    channels: usize,
    is_effect: bool,
}

impl Node for Player {
    fn mix(&mut self, bus: &mut Bus) -> bool {
        let Tapped { ring, shared } = &mut self.tapped;
        if shared.is_dropped.get() {
            return false;
        }
        let flushed = ring.marks.flushed.get();
        if flushed != self.flushed {
            ring.skip_to(flushed);
            (self.flushed, self.voice) = (flushed, Voice::default());
        }
        if !shared.is_paused.get() {
            let master = if self.is_effect { bus.shared.master_volume.get() } else { 1.0 };
            let shape = shared.controls.shape(self.channels, self.rate, master);
            self.voice.mix(&mut self.tapped, &shape, bus, 0..bus.frames);
            let Tapped { ring, shared } = &self.tapped;
            shared.played.set(ring.position - self.voice.held_frames() as u64);
        }
        true
    }
}
