//! Plays one track: its events, and the curves that shape it.

use std::ops::Range;

use cna_formats::xact::{self, Action, Change, Event, Parameter, Ramp, Sound, Track, Variable};

use super::choose::between;
use super::engine::Settings;
use super::player::Scene;
use super::wave::WavePlayer;
use super::{NEVER, gain, hundredths};
use crate::mixer::Bus;
use crate::{Filter, FilterKind};

/// A time on a sound's clock, with the gain of its fades then.
#[derive(Clone, Copy)]
pub struct Moment {
    pub time: u64,
    pub fade: f32,
}

/// How a track sounds at a moment, before each wave's own variations.
#[derive(Clone, Copy)]
pub struct Tone {
    pub gain: f32,
    pub cents: f32,
    pub send: f32,
    pub filter: Option<Filter>,
    /// What curves set, which goes before a variation.
    pub frequency: Option<f32>,
    pub q: Option<f32>,
    /// The speakers' shares, if the game has placed the cue.
    pub shares: Option<[f32; 2]>,
}

/// What events have made of the pitch or the volume: a ramp, and when it began.
#[derive(Clone, Copy)]
struct Level(Ramp, u64);

impl Level {
    const fn fixed(value: f32) -> Self {
        Self(Ramp { from: value, slope: 0.0, slope_change: 0.0, duration: 0 }, 0)
    }

    fn at(&self, time: u64, scene: &Scene) -> f32 {
        self.0.at(scene.milliseconds(time.saturating_sub(self.1))) as f32
    }

    fn change(&mut self, change: Change, time: u64, scene: &mut Scene) {
        *self = match change {
            Change::Ramp(ramp) => Self(ramp, time),
            Change::Set { value, up_to, add } => {
                let value = up_to.map_or(value, |most| between([value, most], &mut scene.random));
                Self::fixed(value + if add { self.at(time, scene) } else { 0.0 })
            }
        };
    }
}

/// An event's progress.
struct Pending {
    due: u64,
    /// Its first time in milliseconds, with its random offset.
    first: f64,
    /// How often it has happened.
    rounds: u64,
    wave: Option<WavePlayer>,
}

/// The milliseconds between an event's rounds, and how many it has.
pub fn schedule(event: &Event) -> (u64, u64) {
    let count = |repeat: xact::Repeat| {
        if repeat.is_endless() { u64::MAX } else { 1 + u64::from(repeat.count) }
    };
    event.repeat.map_or((1, 1), |repeat| (repeat.interval.max(1).into(), count(repeat)))
}

pub struct TrackPlayer {
    events: Vec<Pending>,
    /// Indices in the settings: the sound's, then its own.
    curves: Vec<usize>,
    /// The sound's and the track's, in hundredths of a decibel.
    authored_volume: f32,
    /// The milliseconds that its curves on `ReleaseTime` last.
    pub release_time: f32,
    pitch: Level,
    volume: Level,
    released_at: u64,
    ends_at: u64,
    /// Whether repeating events end with the waves.
    is_winding_down: bool,
    pub last_level: f32,
}

impl TrackPlayer {
    /// Takes one of `waves` for each of its play events.
    pub fn new(
        sound: &Sound,
        track: &Track,
        settings: &Settings,
        waves: &mut impl Iterator<Item = WavePlayer>,
    ) -> Self {
        let codes = sound.curves.iter().chain(&track.curves);
        let curves: Vec<_> =
            codes.filter_map(|code| settings.curve_codes.binary_search(code).ok()).collect();
        let on_release = curves
            .iter()
            .map(|&it| &settings.data.curves[it])
            .filter(|it| usize::from(it.variable) == Variable::RELEASE_TIME);
        let pending = |event: &Event| {
            let wave = if matches!(event.action, Action::Play(_)) { waves.next() } else { None };
            Pending { due: NEVER, first: 0.0, rounds: 0, wave }
        };
        Self {
            events: track.events.iter().map(pending).collect(),
            release_time: on_release
                .flat_map(|curve| curve.points.last())
                .fold(0.0, |longest, point| point.x.max(longest))
                .min(1e6),
            curves,
            authored_volume: hundredths(sound.volume) + hundredths(track.volume),
            pitch: Level::fixed(0.0),
            volume: Level::fixed(0.0),
            released_at: NEVER,
            ends_at: NEVER,
            is_winding_down: false,
            last_level: 0.0,
        }
    }

    pub fn waves(&self) -> impl Iterator<Item = &WavePlayer> {
        self.events.iter().filter_map(|event| event.wave.as_ref())
    }

    fn waves_mut(&mut self) -> impl Iterator<Item = &mut WavePlayer> {
        self.events.iter_mut().filter_map(|event| event.wave.as_mut())
    }

    /// Makes it ready to play from `time`. Events before that then happen at once, as of their times.
    pub fn prime(&mut self, sound: &Sound, track: &Track, time: u64, scene: &mut Scene) {
        (self.pitch, self.volume) = (Level::fixed(0.0), Level::fixed(0.0));
        (self.released_at, self.ends_at, self.is_winding_down) = (NEVER, NEVER, false);
        for (pending, event) in self.events.iter_mut().zip(&track.events) {
            pending.first =
                f64::from(event.time) + f64::from(event.random_offset) * scene.random.f64();
            (pending.due, pending.rounds) = (scene.frames(pending.first), 0);
            if let (Some(wave), Action::Play(play)) = (&mut pending.wave, &event.action) {
                let late = time.saturating_sub(pending.due) as f64 / scene.rate;
                wave.prime(
                    play,
                    late * (f64::from(sound.pitch) / 1200.0).exp2(),
                    &mut scene.random,
                );
            }
        }
    }

    /// Does what is due at `time`, which is `frame` on the device's clock.
    pub fn fire(&mut self, track: &Track, time: u64, frame: u64, scene: &mut Scene) {
        loop {
            let due = self
                .events
                .iter_mut()
                .zip(&track.events)
                .filter(|(pending, _)| pending.due <= time);
            let Some((pending, event)) = due.min_by_key(|(pending, _)| pending.due) else { break };
            let (due, (interval, count)) = (pending.due, schedule(event));
            pending.rounds += 1;
            let next = scene.frames(pending.first + (pending.rounds * interval) as f64);
            pending.due = if pending.rounds < count { next } else { NEVER };
            match &event.action {
                Action::Play(_) => pending.wave.iter_mut().for_each(WavePlayer::start),
                Action::Pitch(change) => self.pitch.change(*change, due, scene),
                Action::Volume(change) => self.volume.change(*change, due, scene),
                Action::Marker(value) if due == time => drop(scene.markers.push((*value, frame))),
                Action::Marker(_) => {}
                Action::Stop(stop) if stop.cue => scene.stop = Some(*stop),
                Action::Stop(stop) if stop.immediate => self.ends_at = due,
                Action::Stop(_) => self.release(due, scene.frames(self.release_time)),
            }
        }
        if time >= self.ends_at {
            self.waves_mut().for_each(WavePlayer::stop);
            self.events.iter_mut().for_each(|event| event.due = NEVER);
        }
    }

    /// The next time after `now` at which something happens.
    pub fn next_change(&self, now: u64) -> u64 {
        let times = self.events.iter().map(|event| event.due).chain([self.ends_at]);
        times.filter(|&time| time > now).min().unwrap_or(NEVER)
    }

    pub fn has_ended(&self) -> bool {
        self.events.iter().all(|event| event.due == NEVER)
            && !self.waves().any(WavePlayer::is_playing)
    }

    /// Lets its waves finish their passes, and stops repeating its events after that.
    pub fn leave_loops(&mut self) {
        self.waves_mut().for_each(WavePlayer::leave_loop);
        self.is_winding_down = true;
    }

    /// Begins a stop as authored. With no `tail`, only waves that break their loops go on.
    pub fn release(&mut self, time: u64, tail: u64) {
        self.released_at = self.released_at.min(time);
        for wave in self.waves_mut() {
            match wave.breaks_loop {
                true => wave.leave_loop(),
                false if tail == 0 => wave.stop(),
                false => {}
            }
        }
        match tail {
            0 => self.events.iter_mut().for_each(|event| event.due = NEVER),
            _ => self.ends_at = self.ends_at.min(time + tail),
        }
    }

    pub fn since_release(&self, time: u64, scene: &Scene) -> f32 {
        scene.milliseconds(time.saturating_sub(self.released_at)) as f32
    }

    pub fn tone(&self, sound: &Sound, track: &Track, time: u64, scene: &Scene) -> Tone {
        let (cue, settings) = (&*scene.cue, scene.cue.settings());
        let (mut volume, mut send) = (self.authored_volume + self.volume.at(time, scene), 0.0);
        let (mut cents, mut frequency, mut q) =
            (f32::from(sound.pitch) + self.pitch.at(time, scene), None, None);
        for curve in self.curves.iter().map(|&index| &settings.data.curves[index]) {
            let value = curve.at(match curve.variable.into() {
                Variable::ATTACK_TIME => scene.milliseconds(time) as f32,
                Variable::RELEASE_TIME => self.since_release(time, scene),
                index => cue.variable(index),
            });
            match curve.parameter {
                Parameter::Volume => volume += value,
                Parameter::Pitch => cents += value,
                Parameter::ReverbSend => send += value,
                Parameter::FilterFrequency => frequency = Some(value),
                Parameter::FilterQ => q = Some(value),
                Parameter::Reverb(_) => {}
            }
        }
        let filter = track.filter.map(|filter| Filter {
            kind: [FilterKind::LowPass, FilterKind::BandPass, FilterKind::HighPass]
                [filter.kind as usize],
            frequency: filter.frequency.into(),
            q: filter.q,
        });
        Tone {
            gain: gain(volume) * settings.gains[usize::from(sound.category)].get(),
            cents,
            send: sound.reverb.map_or(0.0, |_| gain(send)),
            filter,
            frequency,
            q,
            shares: cue.is_placed.get().then(|| cue.shares.get()),
        }
    }

    /// Mixes a span that lasts from one of `moments` to the other. Gives the frame up to which the
    /// track lasted.
    pub fn mix(
        &mut self,
        sound: &Sound,
        track: &Track,
        moments: [Moment; 2],
        scene: &mut Scene,
        bus: &mut Bus,
        span: Range<usize>,
    ) -> usize {
        let mut last = span.start;
        self.last_level = 0.0;
        if self.waves().any(WavePlayer::is_playing) {
            let tone = |moment: Moment| {
                let tone = self.tone(sound, track, moment.time, scene);
                (Tone { gain: tone.gain * moment.fade, ..tone }, tone.gain)
            };
            let start = self.waves().any(WavePlayer::is_starting).then(|| tone(moments[0]).0);
            let (end, level) = tone(moments[1]);
            for (pending, event) in self.events.iter_mut().zip(&track.events) {
                if let (Some(wave), Action::Play(play)) =
                    (pending.wave.as_mut().filter(|it| it.is_playing()), &event.action)
                {
                    self.last_level = self.last_level.max(level * wave.gain());
                    last = last.max(wave.mix(
                        play,
                        start.as_ref(),
                        &end,
                        &mut scene.random,
                        bus,
                        span.clone(),
                    ));
                }
            }
        }
        if self.is_winding_down && !self.waves().any(WavePlayer::is_playing) {
            self.events
                .iter_mut()
                .filter(|event| event.rounds > 0)
                .for_each(|event| event.due = NEVER);
        }
        last
    }
}
