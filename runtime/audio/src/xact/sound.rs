//! Plays one sound: its clock, its fades, and its tracks together.

use std::sync::Arc;

use cna_formats::xact::{self, Action, Variable, WaveIndex};

use super::NEVER;
use super::fade::Slope;
use super::player::Scene;
use super::sound_bank::Bank;
use super::streaming::StreamFeeder;
use super::track::{Moment, TrackPlayer};
use super::wave::WavePlayer;
use super::wave_bank::Wave;
use crate::AudioError;
use crate::mixer::Bus;

/// The most frames between two evaluations of curves, ramps and fades. Levels glide between them.
const CONTROL_FRAMES: usize = 256;

pub struct SoundPlayer {
    /// In its bank.
    pub index: u16,
    /// Frames from the sound's start.
    pub clock: u64,
    pub fade_in: Slope,
    pub fade_out: Slope,
    /// The gain of its loudest track, without fades, when it was last mixed.
    pub last_level: f32,
    tracks: Vec<TrackPlayer>,
    is_released: bool,
}

impl SoundPlayer {
    /// Allocates all that the sound can need.
    pub fn new(
        bank: &Bank,
        index: u16,
        find: &dyn Fn(WaveIndex) -> Result<Arc<Wave>, AudioError>,
        feeders: &mut Vec<StreamFeeder>,
    ) -> Result<Self, AudioError> {
        let sound = &bank.data.sounds[usize::from(index)];
        let mut waves = Vec::new();
        for (play, chooser) in sound.plays().zip(&bank.wave_choosers[usize::from(index)]) {
            let found = play.waves.iter().map(|wave| find(wave.item)).collect::<Result<_, _>>()?;
            waves.push(WavePlayer::new(play, found, chooser.clone(), &bank.settings, feeders));
        }
        let mut waves = waves.into_iter();
        let tracks = sound
            .tracks
            .iter()
            .map(|track| TrackPlayer::new(sound, track, &bank.settings, &mut waves))
            .collect();
        Ok(Self {
            index,
            clock: 0,
            fade_in: Slope::NONE,
            fade_out: Slope::NONE,
            last_level: 0.0,
            tracks,
            is_released: false,
        })
    }

    fn data<'a>(&self, bank: &'a Bank) -> &'a xact::Sound {
        &bank.data.sounds[usize::from(self.index)]
    }

    pub fn is_streamed(&self) -> bool {
        self.tracks.iter().flat_map(TrackPlayer::waves).any(WavePlayer::is_streamed)
    }

    pub fn has_tail(&self, bank: &Bank) -> bool {
        self.release_time() > 0.0 || self.data(bank).plays().any(|play| play.break_loop)
    }

    fn release_time(&self) -> f32 {
        self.tracks.iter().fold(0.0, |longest, track| track.release_time.max(longest))
    }

    /// Makes it ready to play from `time`.
    pub fn prime(&mut self, time: u64, scene: &mut Scene) {
        let cue = scene.cue.clone();
        let sound = self.data(&cue.bank);
        (self.clock, self.fade_in, self.fade_out, self.is_released) =
            (time, Slope::NONE, Slope::NONE, false);
        for (player, track) in self.tracks.iter_mut().zip(&sound.tracks) {
            player.prime(sound, track, time, scene);
        }
    }

    pub fn level(&self, scene: &Scene) -> f32 {
        let sound = self.data(&scene.cue.bank);
        let levels = self
            .tracks
            .iter()
            .zip(&sound.tracks)
            .map(|(player, track)| player.tone(sound, track, self.clock, scene).gain);
        levels.fold(0.0, f32::max)
    }

    /// Lets every wave finish its pass and end.
    pub fn leave_loops(&mut self) {
        self.tracks.iter_mut().for_each(TrackPlayer::leave_loops);
    }

    /// Fades it out, unless it would end sooner.
    pub fn fade_away(&mut self, slope: Slope) {
        if slope.end() < self.fade_out.end() && self.clock <= self.fade_out.start {
            self.fade_out = slope;
        }
    }

    /// Begins a stop as authored.
    pub fn release(&mut self, scene: &mut Scene) {
        if std::mem::replace(&mut self.is_released, true) {
            return;
        }
        let fade = scene.slope(self.clock, scene.cue.fade_out.get());
        let tail = if fade.frames > 0 { fade.frames } else { scene.frames(self.release_time()) };
        if fade.frames > 0 {
            self.fade_away(fade);
        }
        self.tracks.iter_mut().for_each(|track| track.release(self.clock, tail));
    }

    /// The time at which its first wave comes to the end of its loop, if its pitch stays.
    pub fn end_of_loop(&self, scene: &Scene) -> u64 {
        let seconds =
            self.tracks.iter().flat_map(TrackPlayer::waves).find_map(WavePlayer::left_in_pass);
        self.clock + (seconds.unwrap_or(0.0) * scene.rate - 1e-6).ceil() as u64
    }

    /// Each marker event in a range of values: the value, the first time, the interval and the count.
    fn markers<'a>(
        &self,
        scene: &'a Scene,
        [least, most]: [u32; 2],
    ) -> impl Iterator<Item = (u32, u32, u64, u64)> + Clone + use<'a> {
        let events = self.data(&scene.cue.bank).tracks.iter().flat_map(|track| &track.events);
        events.filter_map(move |event| match event.action {
            Action::Marker(value) if (least..=most).contains(&value) => {
                let (interval, count) = super::track::schedule(event);
                Some((value, event.time, interval, count))
            }
            _ => None,
        })
    }

    /// The time and value of a marker at or after `earliest`: the first once `skipped` have passed,
    /// or the next of a random marker event.
    pub fn find_marker(
        &self,
        scene: &mut Scene,
        range: [u32; 2],
        mut earliest: u64,
        is_random: bool,
        skipped: usize,
    ) -> Option<(u64, u32)> {
        let (choice, scene) = (scene.random.usize(..), &*scene);
        let mut found = None;
        for _ in 0..=skipped.min(1 << 16) {
            let next = self.markers(scene, range).filter_map(|(value, first, interval, count)| {
                let at = |round: u64| scene.frames((u64::from(first) + round * interval) as f64);
                let guess =
                    ((scene.milliseconds(earliest) - f64::from(first)) / interval as f64) as u64;
                (guess..count.min(guess + 2))
                    .map(at)
                    .find(|&time| time >= earliest)
                    .map(|time| (time, value))
            });
            found =
                if is_random { next.clone().nth(choice % next.count().max(1)) } else { next.min() };
            earliest = found?.0 + 1;
        }
        found
    }

    /// How many markers of this value come before `time`.
    pub fn markers_before(&self, scene: &Scene, value: u32, time: u64) -> usize {
        let end = scene.milliseconds(time) - 0.5;
        let passed = |(_, first, interval, count): (u32, u32, u64, u64)| {
            count.min(((end - f64::from(first)) / interval as f64).ceil() as u64)
        };
        self.markers(scene, [value; 2]).map(passed).sum::<u64>() as usize
    }

    /// Mixes the block from frame `at` on. Gives the frame at which the sound ended, if it did.
    pub fn mix(&mut self, scene: &mut Scene, bus: &mut Bus, mut at: usize) -> Option<usize> {
        let cue = scene.cue.clone();
        let sound = self.data(&cue.bank);
        while at < bus.frames {
            if self.clock >= self.fade_out.end() {
                return Some(at);
            }
            let (asked, frame) = (scene.stop.is_some(), bus.clock + at as u64);
            for (player, track) in self.tracks.iter_mut().zip(&sound.tracks) {
                player.fire(track, self.clock, frame, scene);
            }
            match scene.stop.filter(|_| !asked) {
                Some(stop) if stop.immediate => return Some(at),
                Some(_) => self.release(scene),
                None => {}
            }

            let corners = [self.fade_in.end(), self.fade_out.start, self.fade_out.end()];
            let corners = corners
                .into_iter()
                .chain(self.tracks.iter().map(|track| track.next_change(self.clock)));
            let next = corners.filter(|&time| time > self.clock).min().unwrap_or(NEVER);
            let frames = (next - self.clock).min(CONTROL_FRAMES.min(bus.frames - at) as u64);
            let moment = |time| Moment {
                time,
                fade: self.fade_in.rising(time) * self.fade_out.falling(time),
            };
            let (moments, span) =
                ([moment(self.clock), moment(self.clock + frames)], at..at + frames as usize);
            let mut last = at;
            self.last_level = 0.0;
            for (player, track) in self.tracks.iter_mut().zip(&sound.tracks) {
                last = last.max(player.mix(sound, track, moments, scene, bus, span.clone()));
                self.last_level = self.last_level.max(player.last_level);
            }
            (self.clock, at) = (self.clock + frames, span.end);
            if self.tracks.iter().all(TrackPlayer::has_ended) {
                return Some(last);
            }
        }
        cue.set_variable(Variable::ATTACK_TIME, scene.milliseconds(self.clock) as f32);
        if let Some(track) = self.tracks.first() {
            cue.set_variable(Variable::RELEASE_TIME, track.since_release(self.clock, scene));
        }
        None
    }
}
