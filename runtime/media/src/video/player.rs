//! Plays a video.

use std::sync::{Arc, Weak};
use std::time::Duration;

use cna_audio::{AudioDevice, Feeder};
use cna_codecs::video::Movie;
use cna_graphics::{GraphicsDevice, SurfaceFormat, Texture2D};
use parking_lot::Mutex;

use super::pictures::Pictures;
use super::soundtrack::Soundtrack;
use crate::loudness::Loudness;
use crate::{MediaError, MediaState, Video};

/// A frame that lies further ahead than this is sought, not decoded up to.
const MAX_CATCH_UP: Duration = Duration::from_secs(2);

/// Plays a video's sound through the mixer, and gives the frame that goes with what is heard.
/// Dropping it stops the video.
///
/// ```no_run
/// # use cna_media::*;
/// # fn play(graphics: &cna_graphics::GraphicsDevice, audio: &cna_audio::AudioDevice)
/// # -> Result<(), MediaError> {
/// let mut player = VideoPlayer::new(graphics, audio);
/// player.play(&Video::open("intro.ogv")?)?;
/// // Each time the game draws:
/// let frame = player.texture()?;
/// # Ok(()) }
/// ```
pub struct VideoPlayer {
    graphics: GraphicsDevice,
    audio: AudioDevice,
    /// None while it is stopped, unless the video has ended by itself.
    soundtrack: Arc<Mutex<Option<Soundtrack>>>,
    screen: Option<Screen>,
    is_paused: bool,
    is_looped: bool,
    loudness: Loudness,
}

struct Screen {
    video: Video,
    movie: Arc<Movie>,
    texture: Texture2D,
    pictures: Option<Pictures>,
    /// The frame in the texture.
    shown: Option<u64>,
}

struct Decoding(Weak<Mutex<Option<Soundtrack>>>);

impl Feeder for Decoding {
    fn feed(&mut self) -> bool {
        self.0.upgrade().map(|it| it.lock().as_mut().map(Soundtrack::fill)).is_some()
    }
}

impl VideoPlayer {
    /// A player with nothing to play.
    pub fn new(graphics: &GraphicsDevice, audio: &AudioDevice) -> Self {
        let soundtrack = Arc::default();
        audio.add_feeder(Box::new(Decoding(Arc::downgrade(&soundtrack))));
        Self {
            graphics: graphics.clone(),
            audio: audio.clone(),
            soundtrack,
            screen: None,
            is_paused: false,
            is_looped: false,
            loudness: Loudness::FULL,
        }
    }

    /// Plays a video from its start. If it cannot be opened, nothing changes.
    pub fn play(&mut self, video: &Video) -> Result<(), MediaError> {
        let movie = Arc::new(super::read(&video.path)?);
        let [width, height] = movie.info.size;
        let texture = Texture2D::new(&self.graphics, width, height, false, SurfaceFormat::Color)?;
        let pictures = Some(Pictures::start(movie.clone(), 0));
        self.start(movie.clone(), Duration::ZERO, false)?;
        self.screen = Some(Screen { video: video.clone(), movie, texture, pictures, shown: None });
        Ok(())
    }

    fn start(
        &mut self,
        movie: Arc<Movie>,
        at: Duration,
        is_paused: bool,
    ) -> Result<(), MediaError> {
        let soundtrack = Soundtrack::open(&self.audio, movie, at, self.is_looped)?;
        *self.soundtrack.lock() = Some(soundtrack);
        self.is_paused = is_paused;
        self.steer_voice();
        Ok(())
    }

    fn steer_voice(&self) {
        if let Some(Soundtrack { voice, .. }) = &*self.soundtrack.lock() {
            self.loudness.steer(voice, !self.is_paused);
        }
    }

    /// The video that was last given to [`play`](Self::play).
    pub fn video(&self) -> Option<&Video> {
        self.screen.as_ref().map(|it| &it.video)
    }

    /// The frame for the [`position`](Self::position), which is waited for if it is not ready. It
    /// is the same texture until the next `play`. A stopped player keeps its last frame.
    ///
    /// Damage in the file stops the player, and is the error of one call.
    pub fn texture(&mut self) -> Result<Texture2D, MediaError> {
        let (position, is_stopped) = (self.position(), self.state() == MediaState::Stopped);
        let screen = self.screen.as_mut().ok_or(MediaError::NoVideo)?;
        let fault = self.soundtrack.lock().as_mut().map(|it| it.fault.take());
        let shown = match fault {
            None => Ok(()),
            Some(Some(error)) => Err(error),
            Some(None) => screen.show(position),
        };
        let texture = screen.texture.clone();
        screen.pictures.take_if(|_| is_stopped);
        shown.map(|()| texture).inspect_err(|_| self.stop())
    }

    /// Holds the video at its place.
    pub fn pause(&mut self) {
        self.is_paused = true;
        self.steer_voice();
    }

    /// Goes on after a pause.
    pub fn resume(&mut self) {
        self.is_paused = false;
        self.steer_voice();
    }

    /// Stops, and closes the file.
    pub fn stop(&mut self) {
        *self.soundtrack.lock() = None;
        self.screen.iter_mut().for_each(|screen| screen.pictures = None);
    }

    /// Goes to a place, exact to the frame. A player that was stopped is paused there.
    pub fn seek(&mut self, position: Duration) -> Result<(), MediaError> {
        let movie = self.screen.as_ref().ok_or(MediaError::NoVideo)?.movie.clone();
        let position = position.min(movie.info.duration);
        self.start(movie, position, self.state() != MediaState::Playing)
    }

    /// Stopped also once the video has ended.
    pub fn state(&self) -> MediaState {
        match self.soundtrack.lock().as_ref().and_then(Soundtrack::position) {
            None => MediaState::Stopped,
            Some(_) if self.is_paused => MediaState::Paused,
            Some(_) => MediaState::Playing,
        }
    }

    /// How much has been heard: all of a video that has ended, and none after `stop`.
    pub fn position(&self) -> Duration {
        let end = self.screen.as_ref().map(|it| it.movie.info.duration);
        self.soundtrack.lock().as_ref().and_then(|it| it.position().or(end)).unwrap_or_default()
    }

    /// Whether the video begins again at its end.
    pub fn is_looped(&self) -> bool {
        self.is_looped
    }

    /// Has the video begin again at its end, with no gap in the sound.
    pub fn set_looped(&mut self, is_looped: bool) {
        let is_changed = std::mem::replace(&mut self.is_looped, is_looped) != is_looped;
        if !is_changed || self.state() == MediaState::Stopped {
            return;
        }
        let position = self.position();
        let is_late = self.soundtrack.lock().as_mut().is_some_and(|it| !it.set_looped(is_looped));
        if is_late
            && let Err(error) = self.seek(position)
            && let Some(soundtrack) = &mut *self.soundtrack.lock()
        {
            soundtrack.fault = Some(error);
        }
    }

    /// From 0 to 1.
    pub fn volume(&self) -> f32 {
        self.loudness.volume()
    }

    /// Sets the volume, which is kept between 0 and 1.
    pub fn set_volume(&mut self, volume: f32) {
        self.loudness.set_volume(volume);
        self.steer_voice();
    }

    /// Whether it is silenced.
    pub fn is_muted(&self) -> bool {
        self.loudness.is_muted
    }

    /// Silences it, and keeps the volume.
    pub fn set_muted(&mut self, is_muted: bool) {
        self.loudness.is_muted = is_muted;
        self.steer_voice();
    }
}

impl Screen {
    fn show(&mut self, position: Duration) -> Result<(), MediaError> {
        let info = self.movie.info;
        let last_moment = info.duration.saturating_sub(Duration::from_micros(1));
        let frame = info.rate.frame_at(position.min(last_moment));
        if self.shown == Some(frame) {
            return Ok(());
        }
        let reach = info.rate.frame_at(MAX_CATCH_UP).max(1);
        self.pictures.take_if(|it| !(it.place()..=it.place() + reach).contains(&frame));
        let pictures =
            self.pictures.get_or_insert_with(|| Pictures::start(self.movie.clone(), frame));
        let rgba = pictures.take(frame).map_err(MediaError::in_file(self.movie.path()))?;
        self.texture.set_data(0, None, &rgba)?;
        self.shown = Some(frame);
        Ok(())
    }
}
