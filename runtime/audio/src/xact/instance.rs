//! What the game and the mixer both see of a cue.

use std::sync::Arc;

use bytemuck::{CheckedBitPattern, NoUninit};
use cna_formats::xact::{self, Coded, FadeCurve, Variable};
use parking_lot::Mutex;
use rtrb::Consumer;

use super::engine::Settings;
use super::sound_bank::Bank;
use crate::atomic::Atomic;

#[derive(Debug, Clone, Copy, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub enum Phase {
    Prepared,
    /// Waiting for room under a limit.
    Queued,
    Playing,
    Stopping,
    Stopped,
}

/// A fade's length and curve.
#[derive(Default)]
pub struct AtomicFade(Atomic<[u16; 2]>);

impl AtomicFade {
    pub fn set(&self, milliseconds: u16, curve: FadeCurve) {
        self.0.set([milliseconds, curve as u16]);
    }

    pub fn get(&self) -> (u16, FadeCurve) {
        let [milliseconds, curve] = self.0.get();
        (milliseconds, FadeCurve::ALL[usize::from(curve)])
    }
}

pub struct Instance {
    pub bank: Arc<Bank>,
    pub index: usize,
    /// The sounds that it may play, by their places in the bank.
    pub sounds: Vec<u16>,
    /// Those of the sound that was chosen, or of an interactive cue's first.
    pub category: usize,
    pub priority: u8,
    /// Whether a stop as authored takes any time.
    pub has_tail: bool,
    pub phase: Atomic<Phase>,
    pub is_paused: Atomic<bool>,
    /// Whether it counts against its cue's limit, and its category's.
    pub holds: [Atomic<bool>; 2],
    pub fade_in: AtomicFade,
    pub fade_out: AtomicFade,
    /// Whether it is stopping to make room, and so only fades.
    pub is_replaced: Atomic<bool>,
    /// One for each variable, though only those of cues are used.
    pub variables: Box<[Atomic<f32>]>,
    pub is_placed: Atomic<bool>,
    pub shares: Atomic<[f32; 2]>,
    /// The gain of its loudest track.
    pub level: Atomic<f32>,
    /// The values and frames of markers that have passed.
    pub markers: Mutex<Consumer<(u32, u64)>>,
}

impl Instance {
    pub fn settings(&self) -> &Settings {
        &self.bank.settings
    }

    pub fn cue(&self) -> &xact::Cue {
        &self.bank.data.cues[self.index]
    }

    /// Whether any of its sounds has a wave in the wave bank of this name.
    pub fn plays_from(&self, wave_bank: &str) -> bool {
        let data = &self.bank.data;
        let plays = self.sounds.iter().flat_map(|&sound| data.sounds[usize::from(sound)].plays());
        plays
            .flat_map(|play| &play.waves)
            .any(|wave| data.wave_banks[usize::from(wave.item.bank)] == wave_bank)
    }

    pub fn variable(&self, index: usize) -> f32 {
        match index {
            Variable::NUM_CUE_INSTANCES => self.bank.rooms[self.index].used() as f32,
            _ if self.settings().data.variables[index].is_per_cue => self.variables[index].get(),
            _ => self.settings().globals[index].get(),
        }
    }

    /// Sets a variable within its range, if there is one at `index`.
    pub fn set_variable(&self, index: usize, value: f32) {
        if let Some((variable, slot)) =
            self.settings().data.variables.get(index).zip(self.variables.get(index))
        {
            slot.set_within(value, variable.range[0], variable.range[1]);
        }
    }

    /// Ends it, at this frame of the device's clock if the mixer knows it.
    pub fn finish(&self, frame: u64) {
        self.phase.set(Phase::Stopped);
        self.leave_rooms(frame);
    }

    pub fn stop_as_authored(&self) {
        // A paused cue's tail would never be heard.
        let has_tail = self.has_tail && !self.is_paused.get();
        self.phase.step(Phase::Playing, Phase::Stopping);
        if !has_tail || self.phase.get() != Phase::Stopping {
            self.finish(0);
        }
    }
}
