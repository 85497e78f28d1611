//! Sound files. A [`Sound`] is recognised by its contents, and decoded a block at a time.

mod asf;
mod mp4;
mod packets;
mod wave;

use std::fs::File;
use std::io::{ErrorKind, Read, Seek};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use cna_formats::samples;

use crate::ffmpeg::Ffmpeg;
use crate::{CodecError, Result};

pub use asf::AsfValue;
pub use samples::Planes;
pub use wave::Wave;
pub(crate) use wave::decode_piped;

pub(crate) const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;
pub(crate) const MOST_CHANNELS: usize = 32;

/// The kinds of file that some runtime streams as a song.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SongCodec {
    /// Vorbis in Ogg.
    Ogg,
    /// Windows Media Audio in ASF.
    Wma,
    /// AAC in MP4.
    M4a,
    /// MPEG Layer III.
    Mp3,
}

impl SongCodec {
    /// The file extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Ogg => "ogg",
            Self::Wma => "wma",
            Self::M4a => "m4a",
            Self::Mp3 => "mp3",
        }
    }
}

/// A sound file whose header has been read.
pub struct Sound {
    path: PathBuf,
    body: Body,
}

enum Body {
    Wave(Wave),
    Packets(Box<packets::Packets>),
    Asf(Option<Duration>),
    /// Only FFmpeg decodes it, with this demuxer.
    Foreign {
        name: &'static str,
        demuxer: &'static str,
    },
}

impl Sound {
    /// Reads the header of a file.
    pub fn read(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        let mut file = File::open(&path)?;
        let mut head = Vec::new();
        (&file).take(64).read_to_end(&mut head)?;
        file.rewind()?;
        let at = |offset: usize, signature: &[u8]| {
            head.get(offset..).is_some_and(|rest| rest.starts_with(signature))
        };
        let foreign = |name, demuxer| Body::Foreign { name, demuxer };

        let body = if at(0, b"RIFF") && at(8, b"WAVE") {
            Body::Wave(Wave::read(file)?)
        } else if at(0, b"RIFF") && at(8, b"XWMA") {
            foreign("xWMA", "xwma")
        } else if at(0, b"RF64") || at(0, b"RIFX") {
            foreign("RF64 or big-endian WAV", "wav")
        } else if at(0, asf::SIGNATURE) {
            Body::Asf(asf::duration(&file))
        } else if at(0, b"OggS") && at(28, b"OpusHead") {
            foreign("Opus", "ogg")
        } else {
            match packets::Packets::open(file, at(4, b"ftyp"))? {
                Some(packets) => Body::Packets(Box::new(packets)),
                None if at(0, b"OggS") => foreign("the codec in this Ogg file", "ogg"),
                None if at(4, b"ftyp") => foreign("the codec in this MP4 file", "mov"),
                None if at(0, b"FORM") => foreign("the codec in this AIFF file", "aiff"),
                None => return Err(CodecError::Unknown),
            }
        };
        Ok(Self { path, body })
    }

    /// The chunks of a WAV file.
    pub fn wave(&self) -> Option<&Wave> {
        match &self.body {
            Body::Wave(wave) => Some(wave),
            _ => None,
        }
    }

    /// The file's length, if it can be streamed as it is where songs are in `codec`.
    pub fn duration_as(&self, codec: SongCodec) -> Result<Option<Duration>> {
        Ok(match &self.body {
            Body::Packets(packets) if packets.song_codec() == Some(codec) => {
                Some(packets.duration(self.file()?)?)
            }
            Body::Asf(duration) if codec == SongCodec::Wma => *duration,
            _ => None,
        })
    }

    /// The file, to be copied.
    pub fn file(&self) -> Result<File> {
        Ok(File::open(&self.path)?)
    }

    /// Whether only FFmpeg can decode it.
    pub fn needs_ffmpeg(&self) -> bool {
        match &self.body {
            Body::Wave(wave) => !samples::is_known(&wave.format),
            Body::Packets(_) => false,
            Body::Asf(_) | Body::Foreign { .. } => true,
        }
    }

    /// The frames that the file asks to have repeated: a WAV file's loop, or what the tags
    /// `LOOPSTART` with `LOOPLENGTH` or `LOOPEND` give. They may lie outside the sound.
    pub fn marked_loop(&self) -> Option<Range<u64>> {
        match &self.body {
            Body::Wave(wave) => wave.marked_loop.clone(),
            Body::Packets(packets) => packets.marked_loop.clone(),
            _ => None,
        }
    }

    /// The tags of a WMA file by name, such as `Title` and `WM/AlbumTitle`. Other files have none.
    pub fn asf_tags(&self) -> Result<Vec<(String, AsfValue)>> {
        Ok(if let Body::Asf(_) = self.body { asf::tags(&self.file()?) } else { Vec::new() })
    }

    /// Its length, if that can be known without FFmpeg.
    pub fn duration(&self) -> Result<Option<Duration>> {
        Ok(match &self.body {
            Body::Wave(wave) => {
                wave.frames().map(|it| Duration::from_secs(it) / wave.format.sample_rate)
            }
            Body::Packets(packets) => Some(packets.duration(self.file()?)?),
            Body::Asf(duration) => *duration,
            Body::Foreign { .. } => None,
        })
    }

    /// Starts decoding. If no library of ours knows the codec, `ffmpeg` is asked for that program.
    pub fn decode(self, ffmpeg: impl FnOnce() -> Option<PathBuf>) -> Result<Stream> {
        let foreign = |codec: &str, demuxer| {
            let missing = || CodecError::NeedsFfmpeg(format!("decode {codec}"));
            let mut command = Ffmpeg::command(ffmpeg().ok_or_else(missing)?);
            Ffmpeg::read_from(command.arg("-xerror"), demuxer, &self.path);
            command.args([
                "-map",
                "0:a:0",
                "-map_metadata",
                "-1",
                "-c:a",
                "pcm_f32le",
                "-f",
                "wav",
                "pipe:1",
            ]);
            match Ffmpeg::start(&mut command) {
                Err(error) if error.kind() == ErrorKind::NotFound => Err(missing()),
                started => wave::decode_piped(started?.0),
            }
        };
        let stream = match self.body {
            Body::Wave(wave) if samples::is_known(&wave.format) => wave.decode()?,
            Body::Wave(wave) => foreign(&format!("the WAV codec {:#06x}", wave.format.tag), "wav")?,
            Body::Packets(packets) => packets.decode(),
            Body::Asf(_) => foreign("WMA", "asf")?,
            Body::Foreign { name, demuxer } => foreign(name, demuxer)?,
        };
        let Layout { rate, channels, .. } = stream.layout;
        if !RATES.contains(&rate) || !(1..=MOST_CHANNELS).contains(&channels) {
            return Err(CodecError::Limit { channels, rate });
        }
        Ok(stream)
    }
}

/// The shape of decoded sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// Frames a second.
    pub rate: u32,
    /// Samples in a frame.
    pub channels: usize,
    /// Where the channels are, as a WAV channel mask. Zero if the file does not say.
    pub speakers: u32,
}

/// A sound that is being decoded.
pub struct Stream {
    /// Its shape.
    pub layout: Layout,
    decoder: Box<dyn Decoder>,
    /// Frames to drop before the place that was skipped to.
    unwanted: u64,
}

trait Decoder: Send {
    fn next_block(&mut self) -> Result<Option<Planes>>;

    /// Moves a decoder that has given nothing yet to `frame` or before it, and says where to.
    fn jump_towards(&mut self, frame: u64) -> Result<u64>;

    fn damage(&self) -> Option<String> {
        None
    }
}

impl Stream {
    fn new(layout: Layout, decoder: Box<dyn Decoder>) -> Self {
        Self { layout, decoder, unwanted: 0 }
    }

    /// Has a stream that has given nothing yet start at exactly this frame.
    pub fn starting_at(mut self, frame: u64) -> Result<Self> {
        self.unwanted = frame.saturating_sub(self.decoder.jump_towards(frame)?);
        Ok(self)
    }

    /// The next few thousand frames, which may be none, or `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<Planes>> {
        let mut block = self.decoder.next_block()?;
        if let Some(planes) = &mut block {
            let dropped = self.unwanted.min(planes[0].len() as u64);
            planes.iter_mut().for_each(|plane| drop(plane.drain(..dropped as usize)));
            self.unwanted -= dropped;
        }
        Ok(block)
    }

    /// The damage that decoding has passed over, once it has reached the end.
    pub fn damage(&self) -> Option<String> {
        self.decoder.damage()
    }
}

fn damaged(problem: impl ToString) -> CodecError {
    CodecError::Damaged(problem.to_string())
}
