//! A cue in the mixer: which of its sounds play, and the transitions between them.

use std::sync::Arc;

use cna_formats::xact::{Choice, Enter, Interactive, Leave, Stop, Transition};
use fastrand::Rng;
use rtrb::Producer;

use super::NEVER;
use super::fade::Slope;
use super::instance::{Instance, Phase};
use super::sound::SoundPlayer;
use crate::mixer::{Bus, Node};

/// The seconds that a transition to a streamed sound waits for its first frames to be read.
const STREAM_LEAD: f64 = 0.04;

/// What a cue's sounds share while they play.
pub struct Scene {
    pub cue: Arc<Instance>,
    pub random: Rng,
    pub markers: Producer<(u32, u64)>,
    /// The device's frames a second.
    pub rate: f64,
    /// What a stop event has asked of the whole cue.
    pub stop: Option<Stop>,
}

impl Scene {
    pub fn frames(&self, milliseconds: impl Into<f64>) -> u64 {
        (milliseconds.into() * self.rate / 1000.0).round() as u64
    }

    pub fn milliseconds(&self, frames: u64) -> f64 {
        frames as f64 * 1000.0 / self.rate
    }

    /// A slope from a sound's time `start`.
    pub fn slope(
        &self,
        start: u64,
        (milliseconds, curve): (u16, cna_formats::xact::FadeCurve),
    ) -> Slope {
        Slope { start, frames: self.frames(milliseconds), curve }
    }
}

/// When a sound starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Turn {
    Idle,
    /// At this time on the cue's clock. It has been mixed up to there.
    At(u64),
    /// When the sound of this index ends.
    After(usize),
}

pub struct CuePlayer {
    scene: Scene,
    sounds: Vec<SoundPlayer>,
    turns: Vec<Turn>,
    /// Frames for which it has played, without pauses.
    clock: u64,
    is_released: bool,
    /// For an interactive cue: the state that it is in or is going to, that state's sound, and the
    /// value that chose it.
    state: Option<(usize, usize)>,
    value: f32,
    /// The time before which no other transition is planned.
    busy_until: u64,
}

impl CuePlayer {
    /// The sounds to make players for. Each state has two if there are fades, so that it can come
    /// back while it is still fading out.
    pub fn cast(cue: &Interactive) -> Vec<u16> {
        let copies =
            1 + usize::from(cue.transitions.iter().any(|it| it.is_faded && it.fade.fade_out > 0));
        let mut between: Vec<_> = cue.transitions.iter().filter_map(|it| it.through).collect();
        between.sort_unstable();
        between.dedup();
        cue.states
            .iter()
            .map(|state| state.sound)
            .collect::<Vec<_>>()
            .repeat(copies)
            .into_iter()
            .chain(between)
            .collect()
    }

    pub fn new(
        cue: Arc<Instance>,
        mut sounds: Vec<SoundPlayer>,
        random: Rng,
        markers: Producer<(u32, u64)>,
        rate: f64,
    ) -> Self {
        let is_interactive = matches!(cue.cue().choice, Choice::Interactive(_));
        let (mut scene, mut turns) =
            (Scene { cue, random, markers, rate, stop: None }, vec![Turn::Idle; sounds.len()]);
        if !is_interactive {
            sounds[0].prime(0, &mut scene);
            turns[0] = Turn::At(0);
        }
        Self {
            scene,
            sounds,
            turns,
            clock: 0,
            is_released: false,
            state: None,
            value: f32::NAN,
            busy_until: 0,
        }
    }

    /// Gives it a level to be compared by before it has been mixed.
    pub fn estimate_level(&mut self) {
        self.scene.cue.level.set(self.sounds[0].level(&self.scene));
    }

    /// Follows the variable of an interactive cue.
    fn direct(&mut self, cue: &Interactive) {
        let value = self.scene.cue.variable(cue.variable.into());
        let is_waiting = self.clock < self.busy_until
            || self.turns.iter().any(|turn| matches!(turn, Turn::After(_)));
        if is_waiting || value == std::mem::replace(&mut self.value, value) {
            return;
        }
        let holds = |&state: &usize| {
            (cue.states[state].range[0]..=cue.states[state].range[1]).contains(&value)
        };
        let now = self.state.map(|(state, _)| state);
        if now.is_some_and(|state| holds(&state) && cue.states[state].linger) {
            return;
        }
        let fitting = || (0..cue.states.len()).filter(holds);
        let next = fitting().nth(self.scene.random.usize(..fitting().count().max(1)));
        if next != now {
            self.go_to(cue, next);
        }
    }

    /// Plans the way to a state, or to silence.
    fn go_to(&mut self, cue: &Interactive, next: Option<usize>) {
        let (silence, old) = (cue.states.len(), self.state.take());
        let way = cue.transition(old.map_or(silence, |it| it.0), next.unwrap_or(silence));
        let old = old.map(|(_, sound)| sound).filter(|&sound| self.turns[sound] != Turn::Idle);
        let new = next.map(|state| self.free_sound(cue.states[state].sound, [old, None]));
        let between = way.through.map(|sound| self.free_sound(sound, [old, new]));
        let streams =
            [new, between].into_iter().flatten().any(|sound| self.sounds[sound].is_streamed());
        let lead = if streams { (STREAM_LEAD * self.scene.rate) as u64 } else { 0 };
        let fade = if way.is_faded { way.fade } else { Default::default() };

        let (mut turn, mut left_at, mut marker) = (Turn::At(self.clock + lead), 0, None);
        self.busy_until = self.clock + lead;
        if let Some(index) = old {
            let sound = &mut self.sounds[index];
            (left_at, marker) = exit(sound, &way, lead, &mut self.scene);
            if way.leave == Leave::EndOfSound {
                sound.leave_loops();
                turn = Turn::After(index);
            } else {
                self.busy_until = self.clock + (left_at - sound.clock);
                turn = Turn::At(self.busy_until);
                sound.fade_out = self.scene.slope(left_at, (fade.fade_out, fade.curve));
            }
        }
        if let Some(index) = between.filter(|index| Some(*index) != old) {
            self.sounds[index].prime(0, &mut self.scene);
            self.sounds[index].leave_loops();
            self.turns[index] = std::mem::replace(&mut turn, Turn::After(index));
        }
        if let Some((state, index)) = next.zip(new) {
            let sound = &mut self.sounds[index];
            let entry = entry(sound, &way, left_at, marker, &mut self.scene);
            sound.prime(entry, &mut self.scene);
            sound.fade_in = self.scene.slope(entry, (fade.fade_in, fade.curve));
            self.turns[index] =
                if turn == Turn::After(index) { Turn::At(self.clock + lead) } else { turn };
            self.state = Some((state, index));
        }
    }

    /// The player of `sound` that can best be spared.
    fn free_sound(&self, sound: u16, taken: [Option<usize>; 2]) -> usize {
        let players = (0..self.sounds.len()).filter(|&index| self.sounds[index].index == sound);
        let cost = |&index: &usize| {
            let left = self.sounds[index].fade_out.end().saturating_sub(self.sounds[index].clock);
            (taken.contains(&Some(index)), self.turns[index] != Turn::Idle, left)
        };
        players.min_by_key(cost).expect("the cast has every sound")
    }

    /// Begins a stop as authored, or the fade of a cue that is replaced.
    fn release(&mut self, cue: &Instance) {
        let is_first = !std::mem::replace(&mut self.is_released, true);
        for (index, turn) in self.turns.iter_mut().enumerate().filter(|_| is_first) {
            if !matches!(*turn, Turn::At(time) if time <= self.clock) {
                *turn = Turn::Idle;
                self.state.take_if(|(_, sound)| *sound == index);
            }
        }
        if cue.is_replaced.replace(false) {
            for sound in self.sounds.iter_mut() {
                sound.fade_away(self.scene.slope(sound.clock, cue.fade_out.get()));
            }
        } else if is_first {
            self.stop_as_authored(cue);
        }
    }

    fn stop_as_authored(&mut self, cue: &Instance) {
        if let (Choice::Interactive(it), Some((state, _))) = (&cue.cue().choice, self.state)
            && let way = it.transition(state, it.states.len())
            && (way.is_faded || way.through.is_some() || way.leave != Leave::Immediately)
        {
            self.go_to(it, None);
        } else {
            self.sounds.iter_mut().for_each(|sound| sound.release(&mut self.scene));
        }
    }

    /// Mixes each sound whose turn has come, and gives the last frame at which one ended.
    fn mix_sounds(&mut self, bus: &mut Bus, first: usize) -> usize {
        let (start, mut ended, mut level) = (self.clock, first, 0f32);
        self.clock += (bus.frames - first) as u64;
        while let Some((index, time)) =
            self.turns.iter().enumerate().find_map(|(index, turn)| match *turn {
                Turn::At(time) if time < self.clock => Some((index, time)),
                _ => None,
            })
        {
            let (sound, from) =
                (&mut self.sounds[index], first + time.saturating_sub(start) as usize);
            let end = sound.mix(&mut self.scene, bus, from);
            level = level.max(sound.last_level);
            self.turns[index] = if end.is_some() { Turn::Idle } else { Turn::At(self.clock) };
            if let Some(end) = end {
                ended = ended.max(end);
                for turn in self.turns.iter_mut().filter(|turn| **turn == Turn::After(index)) {
                    *turn = Turn::At(start + (end - first) as u64);
                }
            }
        }
        self.scene.cue.level.set(level);
        ended
    }
}

/// The time at which a transition leaves `sound`, and the value and occurrence of the marker there.
fn exit(
    sound: &SoundPlayer,
    way: &Transition,
    lead: u64,
    scene: &mut Scene,
) -> (u64, Option<(u32, usize)>) {
    let earliest = sound.clock + lead;
    let marker = |scene: &mut Scene, is_random| {
        sound.find_marker(scene, way.leave_markers, earliest, is_random, 0)
    };
    let found = match way.leave {
        Leave::FirstMarker => marker(scene, false),
        Leave::RandomMarker => marker(scene, true),
        Leave::EndOfLoop => return (sound.end_of_loop(scene).max(earliest), None),
        Leave::Immediately | Leave::EndOfSound => None,
    };
    found.map_or((earliest, None), |(time, value)| {
        (time, Some((value, sound.markers_before(scene, value, time))))
    })
}

/// The time at which a transition enters `sound`.
fn entry(
    sound: &SoundPlayer,
    way: &Transition,
    left_at: u64,
    marker: Option<(u32, usize)>,
    scene: &mut Scene,
) -> u64 {
    let found = match (way.enter, marker) {
        (Enter::AlignedTime, _) => return left_at.min(NEVER / 2),
        (Enter::AlignedMarker, Some((value, skipped))) => {
            sound.find_marker(scene, [value; 2], 0, false, skipped)
        }
        (Enter::FirstAlignedMarker, Some((value, _))) => {
            sound.find_marker(scene, [value; 2], 0, false, 0)
        }
        (Enter::FirstMarker, _) => sound.find_marker(scene, way.enter_markers, 0, false, 0),
        (Enter::RandomMarker, _) => sound.find_marker(scene, way.enter_markers, 0, true, 0),
        _ => None,
    };
    found.map_or(0, |(time, _)| time)
}

impl Node for CuePlayer {
    fn mix(&mut self, bus: &mut Bus) -> bool {
        // The player keeps its own count, so this never frees anything.
        let (cue, mut first) = (self.scene.cue.clone(), 0);
        match cue.phase.get() {
            Phase::Stopped => return false,
            _ if cue.is_paused.get() => return true,
            Phase::Queued => {
                let Some(free_from) = cue.enter_rooms() else { return true };
                if !cue.phase.step(Phase::Queued, Phase::Playing) {
                    cue.finish(0);
                    return false;
                }
                first = (free_from.saturating_sub(bus.clock) as usize).min(bus.frames);
            }
            Phase::Stopping => self.release(&cue),
            Phase::Prepared | Phase::Playing => {}
        }
        let interactive =
            if let Choice::Interactive(it) = &cue.cue().choice { Some(it) } else { None };
        if let Some(interactive) = interactive.filter(|_| !self.is_released) {
            self.direct(interactive);
        }
        if self.clock == 0 && cue.fade_in.get().0 > 0 {
            self.sounds
                .iter_mut()
                .for_each(|sound| sound.fade_in = self.scene.slope(sound.clock, cue.fade_in.get()));
        }
        let ended = self.mix_sounds(bus, first);

        let stop = self.scene.stop.take();
        if stop.is_some() {
            // The event's own sound has already acted on it, at its exact frame.
            cue.phase.step(Phase::Playing, Phase::Stopping);
        }
        let is_silent = self.turns.iter().all(|turn| *turn == Turn::Idle);
        let has_ended = stop.is_some_and(|stop| stop.immediate)
            || (is_silent && (interactive.is_none() || cue.phase.get() == Phase::Stopping));
        if has_ended {
            cue.finish(bus.clock + ended as u64);
        }
        !has_ended
    }
}
