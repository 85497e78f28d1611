//! Video files. Theora with Vorbis is decoded here, and everything else by FFmpeg.

mod foreign;
mod ogg;
mod theora;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use foreign::SOUND_FILTER;
pub use theora::BT709_COMMENT;

use crate::container::{self, MATROSKA_SIGNATURE, asf};
use crate::ffmpeg::Ffmpeg;
use crate::sound::{Sound, Stream};
use crate::{CodecError, Result};

pub(crate) const MAX_SIDE: u32 = 8192;
pub(crate) const MAX_FRAMES_A_SECOND: f64 = 500.0;
/// What XNA's count of milliseconds can hold.
const MAX_DURATION: Duration = Duration::from_millis(i32::MAX as u64);

/// The bytes that tell each container, with their offset and FFmpeg's name for it.
const CONTAINERS: [(usize, &[u8], &str); 9] = [
    (0, b"OggS", "ogg"),
    (0, MATROSKA_SIGNATURE, "matroska"),
    (0, asf::SIGNATURE, "asf"),
    (8, b"AVI ", "avi"),
    (4, b"ftyp", "mov"),
    (4, b"moov", "mov"),
    (4, b"mdat", "mov"),
    (4, b"wide", "mov"),
    (4, b"free", "mov"),
];

/// A frame rate, as a fraction. Neither part is zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    frames: u32,
    seconds: u32,
}

impl Rate {
    /// Frames a second.
    pub fn per_second(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    /// When a frame begins.
    pub fn time_of(self, frame: u64) -> Duration {
        Duration::from_secs(frame.saturating_mul(self.seconds.into())) / self.frames
    }

    /// The frame that shows at a time.
    pub fn frame_at(self, time: Duration) -> u64 {
        // Times are cut to whole nanoseconds, which must not give the frame before.
        let scaled = (time.as_nanos() + 1) * u128::from(self.frames);
        (scaled / (1_000_000_000 * u128::from(self.seconds))) as u64
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.frames, self.seconds)
    }
}

/// The kinds of file that some runtime plays. Each may also be silent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    /// Theora and Vorbis in Ogg, which needs no FFmpeg.
    Theora,
    /// Windows Media Video and Audio in ASF.
    Wmv,
    /// H.264 in 4:2:0 and AAC, in MP4.
    H264,
}

impl Codec {
    /// The file extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Theora => "ogv",
            Self::Wmv => "wmv",
            Self::H264 => "mp4",
        }
    }
}

/// The shape of a video.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Info {
    /// Pixels across and down, as it is shown.
    pub size: [u32; 2],
    /// How quickly frames follow.
    pub rate: Rate,
    /// The length of its picture or of its sound, whichever is longer.
    pub duration: Duration,
    /// Whether it has a sound track.
    pub has_sound: bool,
    /// Whether the file tells FFmpeg how its samples stand for colours.
    pub states_colors: bool,
    /// The kind of file that it is, if a runtime plays it.
    pub codec: Option<Codec>,
}

impl Info {
    /// The FFmpeg filter that gives this size at this steady rate. Options of `scale` may follow.
    pub fn picture_filter(&self) -> String {
        let [width, height] = self.size;
        format!("fps={}:start_time=0,scale={width}:{height}", self.rate)
    }
}

/// Frames that are being decoded.
pub trait Pictures: Send {
    /// Moves on to a frame, and leaves its pixels in `rgba`, from the top. Past the end the last
    /// frame stays. Every call takes the same buffer, of four bytes a pixel.
    fn read(&mut self, frame: u64, rgba: &mut [u8]) -> Result<()>;
}

/// A video file whose headers have been read.
pub struct Movie {
    /// Its shape.
    pub info: Info,
    input: foreign::Input,
    theora: Option<ogg::Index>,
}

impl Movie {
    /// Recognises a file by its contents. Unless it is Theora, `ffprobe` is asked for that program.
    pub fn read(
        path: impl Into<PathBuf>,
        ffprobe: impl FnOnce() -> Option<PathBuf>,
    ) -> Result<Self> {
        let (path, mut head) = (path.into(), Vec::new());
        File::open(&path)?.take(16).read_to_end(&mut head)?;
        let container = CONTAINERS.iter().find(|(offset, signature, _)| {
            head.get(*offset..).is_some_and(|rest| rest.starts_with(signature))
        });
        let input = foreign::Input { path, demuxer: container.ok_or(CodecError::UnknownVideo)?.2 };
        let indexed = if input.demuxer == "ogg" { ogg::Index::read(&input.path)? } else { None };
        let (theora, info) = match indexed {
            Some((index, info)) => (Some(index), info),
            None => (None, input.probe(ffprobe())?),
        };
        if info.size.contains(&0) || info.duration.is_zero() {
            return Err(damaged("it has no frames"));
        }
        if info.size.iter().any(|side| *side > MAX_SIDE)
            || info.rate.per_second() > MAX_FRAMES_A_SECOND
            || info.duration > MAX_DURATION
        {
            return Err(CodecError::VideoLimit(info));
        }
        Ok(Self { info, input, theora })
    }

    /// Refuses a file whose container shows it to be cut short or corrupt, and describes one that
    /// may be.
    pub fn check_whole(&self) -> Result<Option<String>> {
        container::check(File::open(self.path())?, self.input.demuxer).map_err(damaged)
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.input.path
    }

    /// Has an FFmpeg command read the file.
    pub fn give_to(&self, command: &mut Command) {
        Ffmpeg::read_from(command, self.input.demuxer, self.path());
    }

    /// Starts decoding at this frame.
    pub fn pictures(&self, first: u64) -> Result<Box<dyn Pictures>> {
        Ok(match &self.theora {
            Some(index) => Box::new(index.frames(self.path(), first)?),
            None => Box::new(self.input.frames(self.info, first)?),
        })
    }

    /// Starts decoding the sound track at this time, if there is one.
    pub fn sound(&self, from: Duration) -> Result<Option<Stream>> {
        let open = || {
            if self.theora.is_none() {
                return self.input.sound(from);
            }
            let stream = Sound::read(self.path())?.decode(|| Some("ffmpeg".into()))?;
            let first = (from.as_secs_f64() * f64::from(stream.layout.rate)).round();
            stream.starting_at(first as u64)
        };
        self.info.has_sound.then(open).transpose()
    }
}

fn damaged(problem: impl ToString) -> CodecError {
    CodecError::DamagedVideo(problem.to_string())
}
