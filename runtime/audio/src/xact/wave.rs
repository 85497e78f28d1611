//! Plays one play event: its waves, loops and variations.

use std::ops::Range;
use std::sync::Arc;

use cna_formats::xact::{Play, Vary};
use fastrand::Rng;

use super::choose::{Chooser, between};
use super::engine::Settings;
use super::streaming::{Stream, StreamFeeder};
use super::track::Tone;
use super::wave_bank::Wave;
use super::{gain, hundredths};
use crate::Filter;
use crate::cursor::{Cursor, FOREVER};
use crate::mixer::Bus;
use crate::samples::Decoder;
use crate::spatial::shares;
use crate::voice::{Shape, Voice};

/// XACT's range of pitch, all told.
const MAX_CENTS: f32 = 2400.0;
/// How many passes are gone through to enter a sound late. After that it starts where it has got to.
const MAX_SKIPPED_PASSES: usize = 1000;

/// A stretch of one wave, with the variations that were drawn for it.
#[derive(Clone, Default)]
struct Passage {
    wave: usize,
    cursor: Cursor,
    cents: Option<f32>,
    volume: Option<f32>,
    frequency: Option<f32>,
    q: Option<f32>,
    shares: Option<[f32; 2]>,
}

pub struct WavePlayer {
    waves: Arc<[Arc<Wave>]>,
    chooser: Arc<Chooser>,
    pub breaks_loop: bool,
    /// Whether each loop is a passage of its own, because something is drawn again.
    varies: bool,
    /// The passages that are still to be drawn.
    passages_left: u32,
    current: Passage,
    /// Drawn a passage ahead, so that a stream can be read in time.
    next: Option<Passage>,
    /// For the current passage, and then the next. None if the waves are in memory.
    streams: Vec<Stream>,
    decoder: Decoder,
    voice: Voice,
    is_playing: bool,
    /// Source frames a second, when it was last mixed.
    rate: f64,
}

impl WavePlayer {
    pub fn new(
        play: &Play,
        waves: Arc<[Arc<Wave>]>,
        chooser: Arc<Chooser>,
        settings: &Arc<Settings>,
        feeders: &mut Vec<StreamFeeder>,
    ) -> Self {
        let on_loop = [
            play.new_wave_on_loop && waves.len() > 1,
            play.pitch.is_some_and(|it| it.on_loop),
            play.volume.is_some_and(|it| it.on_loop),
            play.frequency.is_some_and(|it| it.on_loop),
            play.q.is_some_and(|it| it.on_loop),
            play.is_positioned && play.position.on_loop && play.position.arc > 0.0,
        ];
        let varies = play.loops > 0 && on_loop.contains(&true);
        let has_tail = play.loops > 0
            && waves.iter().any(|wave| wave.layout().looped.end < wave.layout().frames);
        let is_streamed = waves.iter().any(|wave| matches!(**wave, Wave::Streamed(_)));
        let count = if is_streamed { 1 + usize::from(varies || has_tail) } else { 0 };
        let (streams, new_feeders): (_, Vec<_>) =
            (0..count).map(|_| Stream::new(waves.clone(), settings.clone())).unzip();
        feeders.extend(new_feeders);
        Self {
            decoder: Decoder::new(waves.iter().map(|wave| wave.layout())),
            waves,
            chooser,
            breaks_loop: play.break_loop,
            varies,
            passages_left: 0,
            current: Passage::default(),
            next: None,
            streams,
            voice: Voice::default(),
            is_playing: false,
            rate: 0.0,
        }
    }

    pub fn is_streamed(&self) -> bool {
        !self.streams.is_empty()
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    /// Whether its next span is its first.
    pub fn is_starting(&self) -> bool {
        self.is_playing && self.voice.gains.is_none()
    }

    /// The gain that was drawn.
    pub fn gain(&self) -> f32 {
        self.current.volume.map_or(1.0, gain)
    }

    /// The seconds until it comes to the end of its loop, if it is playing.
    pub fn left_in_pass(&self) -> Option<f64> {
        let frames = self.current.cursor.left_in_pass() as f64 + self.voice.lookahead();
        (self.is_playing && self.rate > 0.0).then(|| frames / self.rate)
    }

    /// Draws its first passage, and passes over `seconds` of it.
    pub fn prime(&mut self, play: &Play, mut seconds: f64, random: &mut Rng) {
        let loops = if play.loops == Play::FOREVER { FOREVER } else { play.loops.into() };
        (self.voice, self.is_playing) = (Voice::default(), false);
        self.current = self.draw(play, None, random);
        (self.current.cursor.loops, self.passages_left) =
            if self.varies { (0, loops) } else { (loops, 0) };
        for _ in 0..MAX_SKIPPED_PASSES {
            let layout = self.waves[self.current.wave].layout();
            let rate = f64::from(layout.rate)
                * f64::from(self.current.cents.unwrap_or(0.0) / 1200.0).exp2();
            self.current.cursor.skip((seconds * rate).round() as usize);
            seconds -= layout.frames as f64 / rate;
            self.next = self.draw_next(play, random);
            let Some(next) = self.next.take_if(|_| seconds >= 0.0) else { break };
            self.current = next;
        }
        self.decoder.forget();
        self.request(0);
        self.request(1);
        if let Some(tail) = self.tail() {
            self.streams[1].request(tail.wave, tail.cursor);
        }
    }

    pub fn start(&mut self) {
        self.is_playing = true;
    }

    pub fn stop(&mut self) {
        self.is_playing = false;
    }

    /// Lets it finish this pass, play what follows the loop, and end.
    pub fn leave_loop(&mut self) {
        if self.varies {
            (self.passages_left, self.next) = (0, None);
        } else if let Some(tail) = self.tail() {
            self.current.cursor.end = tail.cursor.position;
            self.next = Some(tail);
        }
        self.current.cursor.loops = 0;
    }

    /// What follows the loop of a stream that is still in it. The first ring has been filled with
    /// more of the loop by the time that it is left, so this waits in the second.
    fn tail(&self) -> Option<Passage> {
        let Cursor { position, end, ref looped, loops } = self.current.cursor;
        let cursor = Cursor { position: looped.end, end, looped: looped.clone(), loops: 0 };
        let has_tail =
            loops > 0 && position <= looped.end && looped.end < end && self.streams.len() > 1;
        has_tail.then(|| Passage { cursor, ..self.current.clone() })
    }

    /// Has the stream of the current passage, or of the next, filled.
    fn request(&mut self, which: usize) {
        let passage = if which == 0 { Some(&self.current) } else { self.next.as_ref() };
        if let Some((stream, passage)) = self.streams.get_mut(which).zip(passage) {
            stream.request(passage.wave, passage.cursor.clone());
        }
    }

    fn draw_next(&mut self, play: &Play, random: &mut Rng) -> Option<Passage> {
        // An empty wave would go round for ever in no time.
        let left = self.passages_left.checked_sub(1).filter(|_| self.current.cursor.end > 0)?;
        self.passages_left = if self.passages_left == FOREVER { FOREVER } else { left };
        Some(self.draw(play, Some(&self.current), random))
    }

    fn draw(&self, play: &Play, last: Option<&Passage>, random: &mut Rng) -> Passage {
        fn vary<T: Copy>(
            vary: Option<Vary<T>>,
            value: fn(T) -> f32,
            last: Option<f32>,
            random: &mut Rng,
        ) -> Option<f32> {
            let vary = vary?;
            Some(match last {
                Some(last) if !vary.on_loop => last,
                _ => {
                    between(vary.range.map(value), random)
                        + last.filter(|_| vary.add).unwrap_or(0.0)
                }
            })
        }
        let kept = last.filter(|_| !play.new_wave_on_loop).map(|last| last.wave);
        let wave = kept.unwrap_or_else(|| self.chooser.next(play.order, &play.waves, random));
        let (angle, arc) = (play.position.angle, play.position.arc);
        let mut place =
            || shares(between([angle - arc / 2.0, angle + arc / 2.0], random).to_radians());
        Passage {
            wave,
            cursor: self.waves[wave].layout().cursor(0),
            shares: last
                .filter(|_| !play.position.on_loop)
                .map_or_else(|| play.is_positioned.then(&mut place), |last| last.shares),
            cents: vary(play.pitch, f32::from, last.and_then(|it| it.cents), random),
            volume: vary(play.volume, hundredths, last.and_then(|it| it.volume), random),
            frequency: vary(play.frequency, f32::from, last.and_then(|it| it.frequency), random),
            q: vary(play.q, f32::from, last.and_then(|it| it.q), random),
        }
    }

    fn shape(&self, tone: &Tone) -> Shape {
        let (drawn, layout) = (&self.current, self.waves[self.current.wave].layout());
        let (gain, channels) = (tone.gain * self.gain(), layout.channels());
        let matrix = match tone.shares.or(drawn.shares) {
            Some(shares) => [shares; 2],
            None if channels == 1 => [[1.0; 2]; 2],
            None => [[1.0, 0.0], [0.0, 1.0]],
        };
        let cents = tone.cents + drawn.cents.unwrap_or(0.0);
        let cents = if cents.is_nan() { 0.0 } else { cents.clamp(-MAX_CENTS, MAX_CENTS) };
        Shape {
            channels,
            rate: f64::from(layout.rate) * f64::from((cents / 1200.0).exp2()),
            gains: matrix.map(|[left, right]| {
                [left * gain, right * gain, tone.send * gain / channels as f32]
            }),
            filter: tone.filter.map(|filter| Filter {
                frequency: tone.frequency.or(drawn.frequency).unwrap_or(filter.frequency),
                q: tone.q.or(drawn.q).unwrap_or(filter.q),
                ..filter
            }),
        }
    }

    /// Mixes a span over which the tone goes to `end`, and gives the frame up to which it lasted.
    pub fn mix(
        &mut self,
        play: &Play,
        start: Option<&Tone>,
        end: &Tone,
        random: &mut Rng,
        bus: &mut Bus,
        mut span: Range<usize>,
    ) -> usize {
        if let Some(start) = start.filter(|_| self.is_starting()) {
            self.voice.gains = Some(self.shape(start).gains);
        }
        loop {
            let (shape, cursor) = (self.shape(end), &mut self.current.cursor);
            self.rate = shape.rate;
            span.start = match &*self.waves[self.current.wave] {
                Wave::InMemory(samples) => self.voice.mix(
                    &mut samples.source(cursor, &mut self.decoder),
                    &shape,
                    bus,
                    span.clone(),
                ),
                Wave::Streamed(_) => {
                    self.voice.mix(&mut self.streams[0].source(cursor), &shape, bus, span.clone())
                }
            };
            if span.is_empty() {
                return span.end;
            }
            let Some(next) = self.next.take() else {
                self.is_playing = false;
                return span.start;
            };
            (self.current, self.voice.gains) = (next, None);
            self.decoder.forget();
            self.streams.reverse();
            self.next = self.draw_next(play, random);
            self.request(1);
        }
    }
}
