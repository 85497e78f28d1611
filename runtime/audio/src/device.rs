//! The game's side of the mixer, and the three things that can drive one: a sound card, the wall
//! clock, and the caller.

use std::fmt;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rtrb::{Consumer, Producer, RingBuffer};

use crate::atomic::Atomic;
use crate::mixer::{self, BLOCK, Mixer, Node};
use crate::{AudioError, ReverbSettings, Space};

/// The most sounds, streams and cues that one device plays at once.
pub const MAX_VOICES: usize = 4096;
/// The rate of a device that runs in real time.
pub const RATE: u32 = 48_000;
/// How often such a device's thread refills streams and frees what has ended.
pub const CHORE_PERIOD: Duration = Duration::from_millis(5);

/// Work that keeps a ring full, and may lock and read files.
pub trait Feeder: Send {
    /// False once there will never be more to do.
    fn feed(&mut self) -> bool;
}

/// Where sounds are played. Clones are the same device, which closes with the last of them.
#[derive(Clone)]
pub struct AudioDevice(Arc<Inner>);

pub struct Inner {
    rate: u32,
    pub shared: Arc<mixer::Shared>,
    nodes: Mutex<Nodes>,
    feeders: Mutex<Vec<Box<dyn Feeder>>>,
    /// Apart from the others, so that the game never waits for a read.
    new_feeders: Mutex<Vec<Box<dyn Feeder>>>,
    space: Mutex<Space>,
    pub is_connected: Atomic<bool>,
}

struct Nodes {
    starting: Producer<Box<dyn Node>>,
    ended: Consumer<Box<dyn Node>>,
    /// How many have gone out and not come back.
    count: usize,
}

impl Nodes {
    fn free_ended(&mut self) {
        while self.ended.pop().is_ok() {
            self.count -= 1;
        }
    }
}

impl Inner {
    /// What the mixer may not do for itself.
    pub fn do_chores(&self) {
        self.nodes.lock().free_ended();
        let mut feeders = self.feeders.lock();
        feeders.append(&mut self.new_feeders.lock());
        feeders.retain_mut(|feeder| feeder.feed());
    }
}

impl AudioDevice {
    pub(crate) fn with_mixer(rate: u32) -> (Self, Mixer) {
        let (starting, arriving) = RingBuffer::new(MAX_VOICES);
        let (leaving, ended) = RingBuffer::new(MAX_VOICES);
        let mixer = Mixer::new(rate, arriving, leaving);
        let inner = Inner {
            rate,
            shared: mixer.shared(),
            nodes: Mutex::new(Nodes { starting, ended, count: 0 }),
            feeders: Mutex::default(),
            new_feeders: Mutex::default(),
            space: Mutex::default(),
            is_connected: Atomic::new(false),
        };
        (Self(Arc::new(inner)), mixer)
    }

    /// A device on which time passes only as its mixer is asked for frames. The same calls give
    /// the same samples. The rate is clamped to 8 to 192 kHz.
    pub fn offline(sample_rate: u32) -> (Self, OfflineMixer) {
        let (device, mixer) = Self::with_mixer(sample_rate.clamp(8_000, 192_000));
        (device.clone(), OfflineMixer { device, mixer })
    }

    /// A device that plays in real time to nobody, for a machine without sound.
    pub fn silent() -> Self {
        let (device, mut mixer) = Self::with_mixer(RATE);
        device.spawn(move |device| while play_to_nobody(&device, &mut mixer, Duration::MAX) {});
        device
    }

    pub(crate) fn spawn(&self, run: impl FnOnce(Weak<Inner>) + Send + 'static) {
        let (device, thread) = (Arc::downgrade(&self.0), std::thread::Builder::new());
        thread.name("cna-audio".into()).spawn(|| run(device)).expect("a thread can be started");
    }

    /// Frames a second.
    pub fn sample_rate(&self) -> u32 {
        self.0.rate
    }

    /// The audio clock: the frames that have been mixed.
    pub fn frames_mixed(&self) -> u64 {
        self.0.shared.clock.get()
    }

    /// Whether the sound is reaching hardware.
    pub fn is_connected(&self) -> bool {
        self.0.is_connected.get()
    }

    /// The sounds, streams and cues that are playing or paused, as of the mixer's last block.
    pub fn voice_count(&self) -> usize {
        let mut nodes = self.0.nodes.lock();
        nodes.free_ended();
        nodes.count
    }

    /// The factor on every sound effect.
    pub fn master_volume(&self) -> f32 {
        self.0.shared.master_volume.get()
    }

    /// From 0 to 1. As in XNA, cues, songs and videos keep their own volumes.
    pub fn set_master_volume(&self, volume: f32) {
        self.0.shared.master_volume.set_within(volume, 0.0, 1.0);
    }

    /// The scale of the world.
    pub fn space(&self) -> Space {
        *self.0.space.lock()
    }

    /// Applies from each sound's next `apply_3d`.
    pub fn set_space(&self, space: Space) {
        *self.0.space.lock() = space;
    }

    /// The room of the reverb bus.
    pub fn reverb(&self) -> ReverbSettings {
        ReverbSettings::from_preset(self.0.shared.reverb.each_ref().map(Atomic::get))
    }

    /// The device has one reverb, which an XACT engine with a preset sets too.
    pub fn set_reverb(&self, room: ReverbSettings) {
        for (parameter, value) in self.0.shared.reverb.iter().zip(room.to_preset()) {
            parameter.set(value);
        }
    }

    /// Refills streamed waves and frees voices that have ended. Only a program that calls
    /// [`OfflineMixer::callback`] itself needs this, every few milliseconds.
    pub fn do_chores(&self) {
        self.0.do_chores();
    }

    pub(crate) fn add(&self, node: Box<dyn Node>) -> Result<(), AudioError> {
        let mut nodes = self.0.nodes.lock();
        nodes.free_ended();
        if nodes.count == MAX_VOICES || nodes.starting.push(node).is_err() {
            return Err(AudioError::TooManyVoices);
        }
        nodes.count += 1;
        Ok(())
    }

    /// Has `feeder` called every few milliseconds, or before each block that is mixed offline.
    pub fn add_feeder(&self, feeder: Box<dyn Feeder>) {
        self.0.new_feeders.lock().push(feeder);
    }
}

impl fmt::Debug for AudioDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AudioDevice({} Hz)", self.0.rate)
    }
}

/// Mixes by the wall clock for `duration`. False if the device was dropped first.
pub fn play_to_nobody(device: &Weak<Inner>, mixer: &mut Mixer, duration: Duration) -> bool {
    let (start, mut mixed) = (Instant::now(), 0);
    while start.elapsed() < duration {
        std::thread::sleep(CHORE_PERIOD);
        let due = (start.elapsed().as_secs_f64() * f64::from(RATE)) as u64;
        // After the machine has slept, the time that was missed is not made up.
        mixed = due.saturating_sub(RATE.into()).max(mixed);
        while mixed < due {
            let Some(device) = device.upgrade() else { return false };
            let frames = BLOCK.min((due - mixed) as usize);
            device.do_chores();
            mixer.mix(&mut [[0.0; 2]; BLOCK][..frames]);
            mixed += frames as u64;
        }
    }
    true
}

/// Drives an [offline](AudioDevice::offline) device. Frames are left and right, and are not clipped.
pub struct OfflineMixer {
    device: AudioDevice,
    mixer: Mixer,
}

impl OfflineMixer {
    /// The next `frames` frames.
    pub fn render(&mut self, frames: usize) -> Vec<[f32; 2]> {
        let mut output = vec![[0.0; 2]; frames];
        self.render_into(&mut output);
        output
    }

    /// Fills `output` with the next frames, reading streamed waves as it goes.
    pub fn render_into(&mut self, output: &mut [[f32; 2]]) {
        for block in output.chunks_mut(BLOCK) {
            self.device.do_chores();
            self.callback(block);
        }
    }

    /// Just what a sound card's callback does: it never locks, allocates, frees or reads a file.
    /// A program with its own output can call it from there, and have another thread call
    /// [`AudioDevice::do_chores`].
    pub fn callback(&mut self, output: &mut [[f32; 2]]) {
        self.mixer.mix(output);
    }

    /// Whether the reverb can still be heard.
    pub fn is_ringing(&self) -> bool {
        self.mixer.is_ringing()
    }
}
