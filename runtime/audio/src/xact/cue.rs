//! The game's handle on a cue.

use std::fmt;
use std::sync::Arc;

use cna_formats::xact::{Action, Choice, Play, Variable, WaveIndex};
use parking_lot::Mutex;
use rtrb::RingBuffer;

use super::AudioEngine;
use super::instance::{Instance, Phase};
use super::player::CuePlayer;
use super::sound::SoundPlayer;
use super::sound_bank::Bank;
use crate::atomic::Atomic;
use crate::spatial::Placement;
use crate::{AudioEmitter, AudioError, AudioListener, Space};

/// The markers that one cue can pass between two calls of [`AudioEngine::update`].
const MAX_MARKERS: usize = 256;

/// How a cue is stopped: XNA's `AudioStopOptions`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StopOptions {
    /// With its fade, release or transition, if it has one.
    AsAuthored,
    /// At once.
    Immediate,
}

impl StopOptions {
    pub(super) fn apply(self, cue: &Instance) {
        match self {
            Self::AsAuthored => cue.stop_as_authored(),
            Self::Immediate => cue.finish(0),
        }
    }
}

/// Where a cue is in its life. It passes through these once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CueState {
    /// It has not been played.
    Prepared,
    /// It is sounding, is paused, or waits in a queue.
    Playing,
    /// Its fade or release is sounding.
    Stopping,
    /// It has ended, or a limit kept it from starting.
    Stopped,
}

/// One instance of a cue, which plays once. Dropping it stops it.
pub struct Cue {
    engine: AudioEngine,
    instance: Arc<Instance>,
    /// Until it is handed to the mixer.
    player: Mutex<Option<Box<CuePlayer>>>,
    is_detached: bool,
}

impl Cue {
    pub(super) fn prepare(
        engine: &AudioEngine,
        bank: &Arc<Bank>,
        index: usize,
    ) -> Result<Self, AudioError> {
        let (cue, mut random) = (&bank.data.cues[index], engine.0.state.lock().random.fork());
        let sounds = match &cue.choice {
            Choice::One(sound) => vec![*sound],
            Choice::Varied { order, sounds } => {
                vec![sounds[bank.cue_choosers[index].next(*order, sounds, &mut random)].item]
            }
            Choice::Interactive(interactive) => CuePlayer::cast(interactive),
        };
        let find = |wave: WaveIndex| {
            let name = &bank.data.wave_banks[usize::from(wave.bank)];
            let waves =
                engine.0.state.lock().wave_banks.get(name).and_then(|waves| waves.upgrade());
            waves.ok_or_else(|| AudioError::not_found("open wave bank", name))?.get(wave.wave)
        };
        let mut feeders = Vec::new();
        let players =
            sounds.iter().map(|&sound| SoundPlayer::new(bank, sound, &find, &mut feeders));
        let players = players.collect::<Result<Vec<_>, _>>()?;

        let data = || sounds.iter().map(|&sound| &bank.data.sounds[usize::from(sound)]);
        let mut events = data().flat_map(|sound| &sound.tracks).flat_map(|track| &track.events);
        let has_markers = events.any(|event| matches!(event.action, Action::Marker(_)));
        let (markers, passed) = RingBuffer::new(if has_markers { MAX_MARKERS } else { 0 });
        let (first, fade) =
            (data().next().expect("a cue has a sound"), cue.limit.unwrap_or_default().fade);
        let instance = Arc::new(Instance {
            bank: bank.clone(),
            index,
            sounds,
            category: first.category.into(),
            priority: first.priority,
            has_tail: fade.fade_out > 0
                || matches!(cue.choice, Choice::Interactive(_))
                || players.iter().any(|player| player.has_tail(bank)),
            phase: Atomic::new(Phase::Prepared),
            is_paused: Atomic::default(),
            holds: Default::default(),
            fade_in: Default::default(),
            fade_out: Default::default(),
            is_replaced: Atomic::default(),
            variables: bank
                .settings
                .data
                .variables
                .iter()
                .map(|it| Atomic::new(it.initial))
                .collect(),
            is_placed: Atomic::default(),
            shares: Atomic::default(),
            level: Atomic::default(),
            markers: Mutex::new(passed),
        });
        instance.fade_out.set(fade.fade_out, fade.curve);
        let rate = engine.0.device.sample_rate().into();
        let player = Box::new(CuePlayer::new(instance.clone(), players, random, markers, rate));
        for mut feeder in feeders {
            feeder.fill_start();
            engine.0.device.add_feeder(Box::new(feeder));
        }
        Ok(Self {
            engine: engine.clone(),
            instance,
            player: Mutex::new(Some(player)),
            is_detached: false,
        })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.instance.cue().name
    }

    /// Where it is in its life.
    pub fn state(&self) -> CueState {
        match self.instance.phase.get() {
            Phase::Prepared => CueState::Prepared,
            Phase::Queued | Phase::Playing => CueState::Playing,
            Phase::Stopping => CueState::Stopping,
            Phase::Stopped => CueState::Stopped,
        }
    }

    /// Whether it is paused, which as in XNA is also playing.
    pub fn is_paused(&self) -> bool {
        self.instance.is_paused.get() && self.state() != CueState::Stopped
    }

    /// Whether it may play until it is stopped: it is interactive, or something in it repeats for
    /// ever and no event stops the cue.
    pub fn is_endless(&self) -> bool {
        let (choice, sounds) = (&self.instance.cue().choice, &self.instance.bank.data.sounds);
        let never_ends = |index: u16| {
            let sound = &sounds[usize::from(index)];
            let mut events = sound.tracks.iter().flat_map(|track| &track.events);
            let repeats = sound.plays().any(|play| play.loops == Play::FOREVER)
                || events.clone().any(|event| event.repeat.is_some_and(|it| it.is_endless()));
            repeats && !events.any(|event| matches!(event.action, Action::Stop(stop) if stop.cue))
        };
        matches!(choice, Choice::Interactive(_)) || choice.sounds().into_iter().any(never_ends)
    }

    /// Starts it, as far as its limits allow. One that they refuse is stopped, which is no error.
    pub fn play(&self) -> Result<(), AudioError> {
        let player = self.player.lock().take().filter(|_| self.state() == CueState::Prepared);
        let mut player = player.ok_or_else(|| AudioError::AlreadyPlayed(self.name().into()))?;
        let mut state = self.engine.0.state.lock();
        state.tidy();
        let phase = self.instance.admit(&state.live);
        self.instance.phase.set(phase);
        if phase == Phase::Stopped {
            return Ok(());
        }
        player.estimate_level();
        state.live.push(self.instance.clone());
        self.engine.0.device.add(player).inspect_err(|_| self.instance.finish(0))
    }

    /// Plays it, and lets it go on without this handle.
    pub fn play_detached(mut self) -> Result<(), AudioError> {
        self.is_detached = true;
        self.play()
    }

    /// Holds it, with its events and fades, at its place.
    pub fn pause(&self) {
        self.instance.is_paused.set(true);
    }

    /// Lets it go on.
    pub fn resume(&self) {
        self.instance.is_paused.set(false);
    }

    /// Stops it. One that is paused or queued stops at once.
    pub fn stop(&self, options: StopOptions) {
        options.apply(&self.instance);
    }

    /// The value of one of its own variables.
    pub fn variable(&self, name: &str) -> Result<f32, AudioError> {
        Ok(self.instance.variable(self.instance.settings().variable(name, true, false)?))
    }

    /// Sets one of its own variables, within its range.
    pub fn set_variable(&self, name: &str, value: f32) -> Result<(), AudioError> {
        self.instance.set_variable(self.instance.settings().variable(name, true, true)?, value);
        Ok(())
    }

    /// Pans it, and sets its `Distance`, `DopplerPitchScalar` and `OrientationAngle`. As in XACT,
    /// those change the sound only through curves.
    pub fn apply_3d(&self, listener: &AudioListener, emitter: &AudioEmitter) {
        let (cue, space) = (&self.instance, Space::default());
        let speed_of_sound = cue
            .settings()
            .globals
            .get(Variable::SPEED_OF_SOUND)
            .map_or(space.speed_of_sound, Atomic::get);
        let placement = Placement::new(listener, emitter, &Space { speed_of_sound, ..space });
        cue.shares.set(placement.shares);
        cue.is_placed.set(true);
        cue.set_variable(Variable::DISTANCE, placement.distance);
        cue.set_variable(Variable::DOPPLER_PITCH_SCALAR, placement.doppler);
        cue.set_variable(Variable::ORIENTATION_ANGLE, placement.orientation);
    }
}

impl Drop for Cue {
    fn drop(&mut self) {
        if !self.is_detached {
            self.instance.finish(0);
        }
    }
}

impl fmt::Debug for Cue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cue").field(&self.name()).field(&self.state()).finish()
    }
}
