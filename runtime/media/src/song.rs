//! Music in a file, and reading it as stereo.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cna_audio::{AudioDevice, StreamVoice, StreamWriter};
use cna_codecs::sound::{Sound, Stream};
use cna_formats::samples::stereo_weights;

use crate::MediaError;

/// The part of a song that repeats after its introduction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LoopPoints {
    /// Where the part starts.
    pub start: Duration,
    /// Where it ends, if that is before the song does.
    pub end: Option<Duration>,
}

/// Music that is streamed from a file: Ogg Vorbis, MP3, FLAC, WAV, AIFF or M4A, and through FFmpeg
/// WMA or Opus.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Song {
    /// The file.
    pub path: PathBuf,
    /// Its title.
    pub name: String,
    /// How long it plays.
    pub duration: Duration,
    /// What repeats when it is the only song in a repeating queue. With none, the file's own marks
    /// count, and without those all of it repeats.
    pub loop_points: Option<LoopPoints>,
}

impl Song {
    /// A song of a known length, named for its file, which is not opened.
    pub fn new(path: impl Into<PathBuf>, duration: Duration) -> Self {
        let path = path.into();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { path, name, duration, loop_points: None }
    }

    /// The song in a file, which is read to learn its length.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self, MediaError> {
        let song = Self::new(path, Duration::ZERO);
        // A WMA file's header may count seconds that it has no sound for.
        let stated = Sound::read(&song.path)
            .and_then(|it| if it.needs_ffmpeg() { Ok(None) } else { it.duration() });
        let duration = match stated.map_err(MediaError::in_file(&song.path))? {
            Some(duration) => duration,
            None => {
                let (mut reader, mut block) = (Reader::open(&song, Start::Frame(0))?, Vec::new());
                while reader.read(&mut block, u64::MAX)? {}
                time_of(reader.position, reader.rate())
            }
        };
        Ok(Self { duration, ..song })
    }
}

pub(crate) fn time_of(frames: u64, rate: u32) -> Duration {
    Duration::from_secs(frames) / rate
}

pub(crate) fn frame_at(time: Duration, rate: u32) -> u64 {
    (time.as_secs_f64() * f64::from(rate)).round() as u64
}

/// A stereo voice that holds the quarter of a second which is decoded ahead.
pub(crate) fn open_voice(
    device: &AudioDevice,
    rate: u32,
) -> Result<(StreamVoice, StreamWriter), MediaError> {
    Ok(StreamVoice::new(device, rate, 2, rate as usize / 4)?)
}

/// Where to start reading.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Start {
    Frame(u64),
    Time(Duration),
}

/// A song that is being decoded.
pub(crate) struct Reader {
    path: PathBuf,
    stream: Stream,
    /// What each channel adds to the left and the right.
    weights: Vec<[f32; 2]>,
    /// The next frame.
    pub position: u64,
    pub repeated: Range<u64>,
}

impl Reader {
    pub fn open(song: &Song, start: Start) -> Result<Self, MediaError> {
        let blame = MediaError::in_file(&song.path);
        let sound = Sound::read(&song.path).map_err(&blame)?;
        let marked = sound.marked_loop();
        let stream = sound.decode(|| Some("ffmpeg".into())).map_err(&blame)?;
        let rate = stream.layout.rate;
        let given = song
            .loop_points
            .map(|it| frame_at(it.start, rate)..it.end.map_or(u64::MAX, |it| frame_at(it, rate)));
        let position = match start {
            Start::Frame(frame) => frame,
            Start::Time(time) => frame_at(time, rate),
        };
        Ok(Self {
            position,
            repeated: given.or(marked).filter(|it| !it.is_empty()).unwrap_or(0..u64::MAX),
            ..Self::of(&song.path, stream.starting_at(position).map_err(&blame)?)
        })
    }

    /// Reads a stream from where it stands.
    pub fn of(path: &Path, stream: Stream) -> Self {
        let weights = match stream.layout.channels {
            1 => vec![[1.0; 2]],
            2 => vec![[1.0, 0.0], [0.0, 1.0]],
            channels => stereo_weights(channels, stream.layout.speakers),
        };
        Self { path: path.to_owned(), stream, weights, position: 0, repeated: 0..u64::MAX }
    }

    pub fn rate(&self) -> u32 {
        self.stream.layout.rate
    }

    pub fn is_mono(&self) -> bool {
        self.stream.layout.channels == 1
    }

    /// Replaces `block` with the next frames before `end`, and says whether there may be more.
    pub fn read(&mut self, block: &mut Vec<[f32; 2]>, end: u64) -> Result<bool, MediaError> {
        block.clear();
        let wanted = end.saturating_sub(self.position);
        let planes = if wanted > 0 { self.stream.next_block() } else { Ok(None) };
        let Some(planes) = planes.map_err(MediaError::in_file(&self.path))? else {
            return Ok(false);
        };
        block.resize(wanted.min(planes[0].len() as u64) as usize, [0.0; 2]);
        for (plane, [left, right]) in planes.iter().zip(&self.weights) {
            for (frame, sample) in block.iter_mut().zip(plane) {
                *frame = [frame[0] + sample * left, frame[1] + sample * right];
            }
        }
        self.position += block.len() as u64;
        Ok(true)
    }
}
