//! Keeps a voice fed from a queue of songs, and knows which of them is being heard.

use std::collections::VecDeque;
use std::time::Duration;

use cna_audio::{AudioDevice, StreamVoice, StreamWriter};

use crate::loudness::Loudness;
use crate::queue::Order;
use crate::song::{Reader, Start, open_voice, time_of};
use crate::{MediaError, MediaEvent, MediaQueue, MediaState};

/// The most events that wait for a game that never asks for them.
const MAX_EVENTS: usize = 256;
/// The most blocks that one call decodes, so that a slow file holds nothing else up.
const MAX_BLOCKS: usize = 256;

/// From this frame of the voice on, this song is heard from this frame of its own.
#[derive(Debug, Clone, Copy)]
struct Stretch {
    voice_frame: u64,
    song: usize,
    song_frame: u64,
}

/// A voice with the songs that are going through it. Those of one rate share it, without a gap.
pub(crate) struct Line {
    pub voice: StreamVoice,
    writer: StreamWriter,
    rate: u32,
    /// What is being heard, and then what is waiting to be. It is never empty.
    stretches: VecDeque<Stretch>,
    /// None once the last song for this voice has been written.
    reader: Option<Reader>,
    /// The song that then follows, on a voice of its own.
    sequel: Option<(usize, Reader)>,
    block: Vec<[f32; 2]>,
    /// Frames of `block`, and frames in all, that the voice has taken.
    sent: usize,
    written: u64,
    /// How many songs in a row have given no sound.
    silent_songs: usize,
}

impl Line {
    fn new(device: &AudioDevice, song: usize, reader: Reader) -> Result<Self, MediaError> {
        let rate = reader.rate();
        let (voice, writer) = open_voice(device, rate)?;
        let stretches = [Stretch { voice_frame: 0, song, song_frame: reader.position }].into();
        let (reader, block) = (Some(reader), Vec::new());
        Ok(Self {
            voice,
            writer,
            rate,
            stretches,
            reader,
            sequel: None,
            block,
            sent: 0,
            written: 0,
            silent_songs: 0,
        })
    }

    /// The song that is being heard, and how far into it.
    pub fn heard(&mut self) -> (usize, Duration) {
        let played = self.voice.frames_played();
        while self.stretches.get(1).is_some_and(|next| next.voice_frame <= played) {
            self.stretches.pop_front();
        }
        let Stretch { voice_frame, song, song_frame } = self.stretches[0];
        (song, time_of(song_frame.saturating_add(played - voice_frame), self.rate))
    }
}

pub(crate) struct Playback {
    pub device: AudioDevice,
    pub queue: MediaQueue,
    pub order: Order,
    pub is_repeating: bool,
    pub loudness: Loudness,
    pub state: MediaState,
    pub line: Option<Line>,
    pub events: VecDeque<MediaEvent>,
}

impl Playback {
    pub fn tell(&mut self, event: MediaEvent) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    pub fn set_state(&mut self, state: MediaState) {
        if std::mem::replace(&mut self.state, state) != state {
            self.tell(MediaEvent::MediaStateChanged(state));
        }
        self.line.take_if(|_| state == MediaState::Stopped);
        self.steer_voice();
    }

    pub fn steer_voice(&self) {
        let Some(Line { voice, .. }) = &self.line else { return };
        self.loudness.steer(voice, self.state == MediaState::Playing);
    }

    pub fn set_active(&mut self, song: usize) {
        if std::mem::replace(&mut self.queue.active_song_index, song) != song {
            self.tell(MediaEvent::ActiveSongChanged(song));
        }
    }

    /// Cuts to a song that has been opened.
    pub fn start(
        &mut self,
        song: usize,
        reader: Reader,
        state: MediaState,
    ) -> Result<(), MediaError> {
        self.line = Some(Line::new(&self.device, song, reader)?);
        self.set_active(song);
        self.fill();
        self.set_state(state);
        Ok(())
    }

    /// Notes what has been heard since the last call.
    pub fn catch_up(&mut self) {
        let Some(line) = &mut self.line else { return };
        let ((song, _), has_ended) = (line.heard(), line.voice.state() == MediaState::Stopped);
        let sequel = line.sequel.take_if(|_| has_ended);
        self.set_active(song);
        let started = sequel.map(|(song, reader)| self.start(song, reader, self.state));
        if has_ended && !matches!(started, Some(Ok(()))) {
            started
                .and_then(Result::err)
                .into_iter()
                .for_each(|it| self.tell(MediaEvent::Failed(it)));
            self.set_state(MediaState::Stopped);
        }
    }

    /// Decodes until the voice has enough.
    pub fn fill(&mut self) {
        let Some(mut line) = self.line.take() else { return };
        for _ in 0..MAX_BLOCKS {
            let taken = line.writer.write(line.block[line.sent..].as_flattened());
            (line.sent, line.written) = (line.sent + taken, line.written + taken as u64);
            let Some(reader) = line.reader.as_mut().filter(|_| line.sent == line.block.len())
            else {
                break;
            };
            let is_looping = self.is_repeating && self.queue.songs.len() == 1;
            let end = if is_looping { reader.repeated.end } else { u64::MAX };
            let has_more = reader.read(&mut line.block, end);
            line.sent = 0;
            line.silent_songs *= usize::from(line.block.is_empty());
            if !has_more.unwrap_or_else(|error| {
                self.tell(MediaEvent::Failed(error));
                false
            }) {
                self.go_on(&mut line, is_looping);
            }
        }
        self.line = Some(line);
    }

    /// Opens what follows a song that has been decoded to its end. One that fails is passed over.
    fn go_on(&mut self, line: &mut Line, is_looping: bool) {
        let Some(ended) = line.reader.take() else { return };
        let mut song = line.stretches.back().map_or(0, |it| it.song);
        // Loop points past the end leave the whole song to repeat.
        let from = Some(ended.repeated.start).filter(|it| is_looping && *it < ended.position);
        while line.silent_songs <= self.queue.songs.len()
            && let Some(next) = self.order.after(song, self.is_repeating)
        {
            (song, line.silent_songs) = (next, line.silent_songs + 1);
            match Reader::open(&self.queue.songs[song], Start::Frame(from.unwrap_or(0))) {
                Ok(reader) if reader.rate() == line.rate => {
                    let stretch =
                        Stretch { voice_frame: line.written, song, song_frame: reader.position };
                    line.stretches.push_back(stretch);
                    line.reader = Some(reader);
                    return;
                }
                Ok(reader) => {
                    line.sequel = Some((song, reader));
                    break;
                }
                Err(error) => self.tell(MediaEvent::Failed(error)),
            }
        }
        line.writer.finish();
    }
}
