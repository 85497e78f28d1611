//! Plays a video's sound, whose voice is the clock.
//!
//! The voice never runs dry: silence stands in where there is no sound, and one lap follows another.

use std::sync::Arc;
use std::time::Duration;

use cna_audio::{AudioDevice, StreamVoice, StreamWriter};
use cna_codecs::video::Movie;

use crate::MediaError;
use crate::song::{Reader, frame_at, open_voice, time_of};

const SILENT_BLOCK: u64 = 1024;

pub(super) struct Soundtrack {
    pub voice: StreamVoice,
    writer: StreamWriter,
    movie: Arc<Movie>,
    rate: u32,
    /// The frames in a lap, and where in its lap the voice began.
    lap_len: u64,
    start: u64,
    /// The same beginning, not rounded to a frame.
    start_time: Duration,
    reader: Option<Reader>,
    block: Vec<[f32; 2]>,
    /// Frames of `block` that the voice has taken.
    sent: usize,
    /// Where `block` ends, counted through the laps.
    decoded: u64,
    /// Where playing ends, unless it loops.
    end: Option<u64>,
    /// Why the sound broke off.
    pub fault: Option<MediaError>,
}

impl Soundtrack {
    /// Its voice is paused.
    pub fn open(
        device: &AudioDevice,
        movie: Arc<Movie>,
        start_time: Duration,
        is_looped: bool,
    ) -> Result<Self, MediaError> {
        let reader = open_reader(&movie, start_time)?;
        let rate = reader.as_ref().map_or(device.sample_rate(), Reader::rate);
        let (voice, writer) = open_voice(device, rate)?;
        let lap_len = frame_at(movie.info.duration, rate).max(1);
        let start = frame_at(start_time, rate).min(lap_len - 1);
        let mut soundtrack = Self {
            voice,
            writer,
            movie,
            rate,
            lap_len,
            start,
            start_time,
            reader,
            block: Vec::new(),
            sent: 0,
            decoded: start,
            end: (!is_looped).then_some(lap_len),
            fault: None,
        };
        soundtrack.fill();
        Ok(soundtrack)
    }

    fn heard(&self) -> u64 {
        self.start + self.voice.frames_played()
    }

    /// How far into its lap it has been heard, or `None` once it has ended.
    pub fn position(&self) -> Option<Duration> {
        match self.heard() {
            heard if self.end.is_some_and(|end| heard >= end) => None,
            heard if heard == self.start => Some(self.start_time),
            heard => Some(time_of(heard % self.lap_len, self.rate)),
        }
    }

    /// False if that is too late, because what follows this lap has already been settled.
    pub fn set_looped(&mut self, is_looped: bool) -> bool {
        let lap_end = (self.heard() / self.lap_len + 1) * self.lap_len;
        self.end = (!is_looped).then_some(lap_end);
        self.decoded < lap_end
    }

    /// Decodes until the voice has enough.
    pub fn fill(&mut self) {
        loop {
            self.sent += self.writer.write(self.block[self.sent..].as_flattened());
            if self.sent < self.block.len() || self.end.is_some_and(|end| self.decoded >= end) {
                return;
            }
            self.sent = 0;
            if let Err(error) = self.next_block() {
                (self.reader, self.fault) = (None, Some(error));
            }
        }
    }

    fn next_block(&mut self) -> Result<(), MediaError> {
        self.block.clear();
        let left = self.lap_len - self.decoded % self.lap_len;
        match &mut self.reader {
            Some(reader) => {
                if !reader.read(&mut self.block, reader.position + left)? {
                    self.reader = None;
                }
            }
            None => self.block.resize(left.min(SILENT_BLOCK) as usize, [0.0; 2]),
        }
        self.decoded += self.block.len() as u64;
        if self.block.len() as u64 == left && self.end.is_none() {
            self.reader = open_reader(&self.movie, Duration::ZERO)?;
        }
        Ok(())
    }
}

fn open_reader(movie: &Movie, from: Duration) -> Result<Option<Reader>, MediaError> {
    let stream = movie.sound(from).map_err(MediaError::in_file(movie.path()))?;
    Ok(stream.map(|stream| Reader::of(movie.path(), stream)))
}
