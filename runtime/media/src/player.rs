//! Plays songs.

use std::ops::DerefMut;
use std::sync::{Arc, Weak};
use std::time::Duration;

use cna_audio::{AudioDevice, Feeder};
use parking_lot::Mutex;

use crate::loudness::Loudness;
use crate::playback::Playback;
use crate::song::{Reader, Start};
use crate::{MediaError, MediaQueue, MediaState, Song, VisualizationData};

/// Something that happened to a [`MediaPlayer`].
#[derive(Debug)]
pub enum MediaEvent {
    /// The song at this place in the queue is the one now heard.
    ActiveSongChanged(usize),
    /// It began playing, paused or stopped.
    MediaStateChanged(MediaState),
    /// A song could not be played to its end, and the queue went on without it.
    Failed(MediaError),
}

/// Streams a queue of songs through the mixer, in constant memory. Dropping it stops the music.
///
/// ```no_run
/// # use cna_media::*;
/// # fn play(device: &cna_audio::AudioDevice) -> Result<(), MediaError> {
/// let music = MediaPlayer::new(device);
/// music.set_repeating(true);
/// music.play(&Song::open("theme.ogg")?)?;
/// # Ok(()) }
/// ```
pub struct MediaPlayer(Arc<Mutex<Playback>>);

struct Decoding(Weak<Mutex<Playback>>);

impl Feeder for Decoding {
    fn feed(&mut self) -> bool {
        let Some(playback) = self.0.upgrade() else { return false };
        let mut playback = playback.lock();
        playback.catch_up();
        playback.fill();
        true
    }
}

impl MediaPlayer {
    /// A player with nothing to play.
    pub fn new(device: &AudioDevice) -> Self {
        let playback = Arc::new(Mutex::new(Playback {
            device: device.clone(),
            queue: MediaQueue::default(),
            order: Default::default(),
            is_repeating: false,
            loudness: Loudness::FULL,
            state: MediaState::Stopped,
            line: None,
            events: Default::default(),
        }));
        device.add_feeder(Box::new(Decoding(Arc::downgrade(&playback))));
        Self(playback)
    }

    fn lock(&self) -> impl DerefMut<Target = Playback> {
        let mut playback = self.0.lock();
        playback.catch_up();
        playback
    }

    /// Makes one song the whole queue, and plays it.
    pub fn play(&self, song: &Song) -> Result<(), MediaError> {
        self.play_all([song.clone()], 0)
    }

    /// Makes these songs the queue, and plays from the one at `first`. If that one cannot be
    /// opened, nothing changes.
    pub fn play_all(
        &self,
        songs: impl IntoIterator<Item = Song>,
        first: usize,
    ) -> Result<(), MediaError> {
        let songs: Arc<[Song]> = songs.into_iter().collect();
        let reader =
            Reader::open(songs.get(first).ok_or(MediaError::NoSuchSong(first))?, Start::Frame(0))?;
        let mut playback = self.lock();
        playback.order.deal(songs.len(), first);
        playback.queue = MediaQueue { songs, active_song_index: first };
        playback.tell(MediaEvent::ActiveSongChanged(first));
        playback.start(first, reader, MediaState::Playing)
    }

    /// Holds the song at its place.
    pub fn pause(&self) {
        self.change_state(MediaState::Playing, MediaState::Paused);
    }

    /// Goes on after a pause.
    pub fn resume(&self) {
        self.change_state(MediaState::Paused, MediaState::Playing);
    }

    fn change_state(&self, from: MediaState, to: MediaState) {
        let mut playback = self.lock();
        if playback.state == from {
            playback.set_state(to);
        }
    }

    /// Stops, and keeps the queue.
    pub fn stop(&self) {
        self.lock().set_state(MediaState::Stopped);
    }

    /// Goes to a place in the active song, exact to the frame. A player that was stopped is paused
    /// there.
    pub fn seek(&self, position: Duration) -> Result<(), MediaError> {
        let mut playback = self.lock();
        let state =
            if playback.state == MediaState::Playing { playback.state } else { MediaState::Paused };
        let song = playback.queue.active_song_index;
        cut_to(&mut playback, song, Start::Time(position), state)
    }

    /// Plays the song at this place in the queue.
    pub fn move_to(&self, index: usize) -> Result<(), MediaError> {
        cut_to(&mut self.lock(), index, Start::Frame(0), MediaState::Playing)
    }

    /// Plays the next song, or after the last the first.
    pub fn move_next(&self) -> Result<(), MediaError> {
        let playback = &mut *self.lock();
        let next = playback.order.after(playback.queue.active_song_index, true);
        cut_to(playback, next.unwrap_or(0), Start::Frame(0), MediaState::Playing)
    }

    /// Plays the song before, or before the first the last.
    pub fn move_previous(&self) -> Result<(), MediaError> {
        let playback = &mut *self.lock();
        let previous = playback.order.before(playback.queue.active_song_index);
        cut_to(playback, previous.unwrap_or(0), Start::Frame(0), MediaState::Playing)
    }

    /// Whether it is playing, paused or stopped.
    pub fn state(&self) -> MediaState {
        self.lock().state
    }

    /// The songs, and which is active.
    pub fn queue(&self) -> MediaQueue {
        self.lock().queue.clone()
    }

    /// How far into the active song the mixer is.
    pub fn play_position(&self) -> Duration {
        self.lock().line.as_mut().map_or(Duration::ZERO, |line| line.heard().1)
    }

    /// What has happened since the last call, oldest first.
    pub fn events(&self) -> Vec<MediaEvent> {
        self.lock().events.drain(..).collect()
    }

    /// What was played last, before the volume. All zeros while it is stopped.
    pub fn visualization_data(&self) -> VisualizationData {
        VisualizationData::of(|samples| {
            self.lock().line.iter().for_each(|it| it.voice.recent_samples(samples))
        })
    }

    /// The factor on the music, from 0 to 1.
    pub fn volume(&self) -> f32 {
        self.lock().loudness.volume()
    }

    /// Changes the [`volume`](Self::volume). It is clamped.
    pub fn set_volume(&self, volume: f32) {
        let mut playback = self.lock();
        playback.loudness.set_volume(volume);
        playback.steer_voice();
    }

    /// Whether it plays on unheard.
    pub fn is_muted(&self) -> bool {
        self.lock().loudness.is_muted
    }

    /// Changes [`is_muted`](Self::is_muted).
    pub fn set_muted(&self, is_muted: bool) {
        let mut playback = self.lock();
        playback.loudness.is_muted = is_muted;
        playback.steer_voice();
    }

    /// Whether the queue starts over at its end. A song alone repeats between its loop points.
    pub fn is_repeating(&self) -> bool {
        self.lock().is_repeating
    }

    /// Changes [`is_repeating`](Self::is_repeating). What follows a song is settled a quarter of a
    /// second before its end.
    pub fn set_repeating(&self, is_repeating: bool) {
        self.lock().is_repeating = is_repeating;
    }

    /// Whether songs come in a random order, each once before any comes again.
    pub fn is_shuffled(&self) -> bool {
        self.lock().order.is_shuffled
    }

    /// Changes [`is_shuffled`](Self::is_shuffled), from the active song on.
    pub fn set_shuffled(&self, is_shuffled: bool) {
        let Playback { order, queue, .. } = &mut *self.lock();
        if std::mem::replace(&mut order.is_shuffled, is_shuffled) != is_shuffled {
            order.deal(queue.songs.len(), queue.active_song_index);
        }
    }

    /// Makes later shuffles repeatable.
    pub fn set_seed(&self, seed: u64) {
        self.lock().order.random.seed(seed);
    }
}

fn cut_to(
    playback: &mut Playback,
    song: usize,
    start: Start,
    state: MediaState,
) -> Result<(), MediaError> {
    let reader =
        Reader::open(playback.queue.songs.get(song).ok_or(MediaError::NoSuchSong(song))?, start)?;
    playback.start(song, reader, state)
}

impl std::fmt::Debug for MediaPlayer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("MediaPlayer").field(&self.state()).finish()
    }
}
