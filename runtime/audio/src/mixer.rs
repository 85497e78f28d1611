//! The audio thread's side: sums every playing node, a block at a time.

use std::sync::Arc;

use fearless_simd::Level;
use rtrb::{Consumer, Producer};

use crate::MAX_VOICES;
use crate::atomic::Atomic;
use crate::reverb::{self, Reverb, ReverbSettings};

/// The most frames that are mixed at once.
pub const BLOCK: usize = 512;
/// Room past the end of a buffer, so that vector code needs no loop for the remainder.
pub const SLACK: usize = 48;
/// The most source frames that a voice reads at once.
pub const INPUT: usize = 2 * BLOCK + 16;

/// Something that makes sound. It is made and dropped on other threads.
pub trait Node: Send {
    /// Adds the next [`Bus::frames`] frames to `bus`. False once it has ended for good.
    fn mix(&mut self, bus: &mut Bus) -> bool;
}

/// Samples that start on a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Plane<const N: usize>(pub [f32; N]);

/// The block that is being mixed.
pub struct Bus {
    /// Frames a second.
    pub rate: f64,
    /// Frames in this block.
    pub frames: usize,
    /// Frames before this block.
    pub clock: u64,
    pub shared: Arc<Shared>,
    pub level: Level,
    /// Left, right, and the input of the reverb.
    pub sums: [Plane<{ BLOCK + SLACK }>; 3],
    /// Whether anything was sent to the reverb.
    pub has_send: bool,
    /// A voice's channels before resampling.
    pub input: [Plane<{ INPUT + SLACK }>; 2],
    /// One of them after it.
    pub voice: Plane<{ BLOCK + SLACK }>,
}

/// What the mixer and its device both see.
pub struct Shared {
    pub clock: Atomic<u64>,
    pub master_volume: Atomic<f32>,
    pub reverb: [Atomic<f32>; reverb::PARAMETERS],
}

pub struct Mixer {
    bus: Box<Bus>,
    reverb: Reverb,
    nodes: Vec<Box<dyn Node>>,
    arriving: Consumer<Box<dyn Node>>,
    ended: Producer<Box<dyn Node>>,
}

impl Mixer {
    /// The device never has more than [`MAX_VOICES`] nodes out, which is what both rings hold.
    pub fn new(
        rate: u32,
        arriving: Consumer<Box<dyn Node>>,
        ended: Producer<Box<dyn Node>>,
    ) -> Self {
        let bus = Box::new(Bus {
            rate: rate.into(),
            frames: 0,
            clock: 0,
            shared: Arc::new(Shared {
                clock: Atomic::new(0),
                master_volume: Atomic::new(1.0),
                reverb: ReverbSettings::default().to_preset().map(Atomic::new),
            }),
            level: Level::new(),
            sums: [Plane([0.0; _]); 3],
            has_send: false,
            input: [Plane([0.0; _]); 2],
            voice: Plane([0.0; _]),
        });
        let nodes = Vec::with_capacity(MAX_VOICES);
        Self { bus, reverb: Reverb::new(rate), nodes, arriving, ended }
    }

    pub fn shared(&self) -> Arc<Shared> {
        self.bus.shared.clone()
    }

    pub fn is_ringing(&self) -> bool {
        self.reverb.is_ringing()
    }

    /// The audio callback.
    pub fn mix(&mut self, output: &mut [[f32; 2]]) {
        for block in output.chunks_mut(BLOCK) {
            self.mix_block(block);
        }
    }

    fn mix_block(&mut self, output: &mut [[f32; 2]]) {
        let bus = &mut *self.bus;
        while let Ok(node) = self.arriving.pop() {
            self.nodes.push(node);
        }
        bus.frames = output.len();
        bus.has_send = false;
        bus.sums.iter_mut().for_each(|sum| sum.0.fill(0.0));
        // The order is kept, because queued cues take their turns by it.
        for node in self.nodes.extract_if(.., |node| !node.mix(bus)) {
            let _ = self.ended.push(node);
        }

        let [left, right, send] = bus.sums.each_mut().map(|sum| &mut sum.0[..output.len()]);
        if bus.has_send || self.reverb.is_ringing() {
            let preset = bus.shared.reverb.each_ref().map(Atomic::get);
            self.reverb.mix(ReverbSettings::from_preset(preset), send, left, right);
        }
        for ((frame, left), right) in output.iter_mut().zip(left).zip(right) {
            *frame = [*left, *right];
        }
        bus.clock += output.len() as u64;
        bus.shared.clock.set(bus.clock);
    }
}
