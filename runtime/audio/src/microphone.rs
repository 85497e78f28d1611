//! Records from a sound card.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use maudio::audio::sample_rate::SampleRate;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use maudio::device::{Device, DeviceOps};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::device::RATE;
use crate::{AudioError, SoundCard, SoundEffect, cards};

/// How much sound waits for the game: twice the longest buffer.
const KEPT: Duration = Duration::from_secs(2);
/// XNA's range.
const BUFFER_DURATIONS: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
/// How often a card is asked whether it is still there.
const WATCH_PERIOD: Duration = Duration::from_millis(100);

/// Whether a microphone is recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MicrophoneState {
    /// It is.
    Started,
    /// It has not begun, was stopped, or was unplugged.
    Stopped,
}

/// Records one channel of 16 bits at 48 kHz. The card is open only between [`start`](Self::start)
/// and [`stop`](Self::stop). Dropping it stops it.
///
/// ```no_run
/// # use cna_audio::*;
/// let mut microphone = Microphone::default();
/// microphone.start()?;
/// // In each update:
/// let mut samples = [0; 4800];
/// let count = microphone.get_data(&mut samples);
/// # Ok::<(), AudioError>(())
/// ```
#[derive(Debug)]
pub struct Microphone {
    card: Option<SoundCard>,
    buffer_duration: Duration,
    samples: Option<Consumer<i16>>,
    recording: Option<Recording>,
}

/// The thread that holds the card, since Windows has it closed by the one that opened it.
#[derive(Debug)]
struct Recording {
    /// Dropping it ends the thread.
    keep_going: Sender<()>,
    thread: JoinHandle<()>,
}

/// The system's default input.
impl Default for Microphone {
    fn default() -> Self {
        Self { card: None, buffer_duration: BUFFER_DURATIONS[1], samples: None, recording: None }
    }
}

impl Microphone {
    /// One of the [`inputs`](SoundCard::inputs).
    pub fn on(card: &SoundCard) -> Self {
        let mut microphone = Self::default();
        microphone.card = Some(card.clone());
        microphone
    }

    /// Samples a second.
    pub fn sample_rate(&self) -> u32 {
        RATE
    }

    /// Whether it is recording.
    pub fn state(&self) -> MicrophoneState {
        match &self.recording {
            Some(recording) if !recording.thread.is_finished() => MicrophoneState::Started,
            _ => MicrophoneState::Stopped,
        }
    }

    /// Opens the card and starts recording, unless it is doing so. Unread samples are dropped.
    pub fn start(&mut self) -> Result<(), AudioError> {
        if self.state() == MicrophoneState::Started {
            return Ok(());
        }
        let (writer, samples) = RingBuffer::new(SoundEffect::sample_count(KEPT, RATE, 1));
        let ((report, outcome), (keep_going, stop)) = (mpsc::channel(), mpsc::channel());
        let card = self.card.clone();
        let record = move || match open(card.as_ref(), writer) {
            Ok(card) => {
                let _ = report.send(Ok(()));
                while stop.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout)
                    && card.is_started()
                {}
            }
            Err(error) => drop(report.send(Err(error.to_string()))),
        };
        let thread = std::thread::Builder::new().name("cna-microphone".into()).spawn(record);
        let thread = thread.expect("a thread can be started");
        let outcome = outcome.recv().unwrap_or_else(|error| Err(error.to_string()));
        outcome.map_err(AudioError::NoMicrophone)?;
        (self.samples, self.recording) = (Some(samples), Some(Recording { keep_going, thread }));
        Ok(())
    }

    /// Stops recording, and closes the card. What was recorded can still be read.
    pub fn stop(&mut self) {
        if let Some(Recording { keep_going, thread }) = self.recording.take() {
            drop(keep_going);
            let _ = thread.join();
        }
    }

    /// Moves the oldest unread samples to the start of `samples`, and says how many. Two seconds
    /// wait to be read, and what comes while they do is lost.
    pub fn get_data(&mut self, samples: &mut [i16]) -> usize {
        self.samples.as_mut().map_or(0, |ring| ring.pop_partial_slice(samples).0.len())
    }

    /// Whether XNA would raise `BufferReady`: a [`buffer_duration`](Self::buffer_duration) is unread.
    pub fn is_buffer_ready(&self) -> bool {
        let wanted = SoundEffect::sample_count(self.buffer_duration, RATE, 1);
        self.samples.as_ref().is_some_and(|ring| ring.slots() >= wanted)
    }

    /// How much sound makes a buffer. At first a second.
    pub fn buffer_duration(&self) -> Duration {
        self.buffer_duration
    }

    /// From 0.1 to 1 seconds. It is clamped.
    pub fn set_buffer_duration(&mut self, duration: Duration) {
        self.buffer_duration = duration.clamp(BUFFER_DURATIONS[0], BUFFER_DURATIONS[1]);
    }
}

impl Drop for Microphone {
    fn drop(&mut self) {
        self.stop();
    }
}

fn open(chosen: Option<&SoundCard>, mut ring: Producer<i16>) -> maudio::MaResult<Device<i16>> {
    let mut builder = DeviceBuilder::capture().i16();
    if let Some(chosen) = chosen {
        builder.capture_device_id(&chosen.id);
    }
    let mut card = builder
        .context(&cards::context()?)
        .capture_channels(1)
        .sample_rate(SampleRate::Sr48000)
        .with_callback(move |_, samples| _ = ring.push_partial_slice(samples))?;
    card.device_start()?;
    Ok(card)
}
