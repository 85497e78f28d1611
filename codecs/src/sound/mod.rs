//! Sound files. A [`Sound`] is recognised by its contents, and decoded a block at a time.

mod packets;
mod trim;
mod untagged;
mod wave;

use std::fs::File;
use std::io::{ErrorKind, Read, Seek};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use cna_formats::samples;

use crate::container::{self, asf};
use crate::ffmpeg::Ffmpeg;
use crate::{CodecError, Result};

pub use asf::AsfValue;
pub use samples::Planes;
pub use wave::Wave;
pub(crate) use wave::{PIPED_WAV, decode_piped};

pub(crate) const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;
pub(crate) const MAX_CHANNELS: usize = 32;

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
    /// FFmpeg's name for its container, unless it is a bare stream.
    container: Option<&'static str>,
    body: Body,
}

enum Body {
    Wave(Wave),
    Packets(Box<packets::Packets>),
    Asf(Option<Duration>),
    /// Only FFmpeg decodes the codec of this name.
    Foreign(&'static str),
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
        let packets_or = |name| {
            let packets = packets::Packets::open(file.try_clone()?, at(4, b"ftyp"))?;
            Ok::<_, CodecError>(packets.map_or(Body::Foreign(name), |it| Body::Packets(it.into())))
        };
        let (container, body) = if at(0, b"RIFF") && at(8, b"WAVE") {
            (Some("wav"), Body::Wave(Wave::read(file)?))
        } else if at(0, b"RIFF") && at(8, b"XWMA") {
            (Some("xwma"), Body::Foreign("xWMA"))
        } else if at(0, b"RF64") || at(0, b"RIFX") {
            (Some("wav"), Body::Foreign("RF64 or big-endian WAV"))
        } else if at(0, asf::SIGNATURE) {
            (Some("asf"), Body::Asf(asf::duration(&file)))
        } else if at(0, b"OggS") && at(28, b"OpusHead") {
            (Some("ogg"), Body::Foreign("Opus"))
        } else if at(0, b"OggS") {
            (Some("ogg"), packets_or("the codec in this Ogg file")?)
        } else if at(4, b"ftyp") {
            (Some("mov"), packets_or("the codec in this MP4 file")?)
        } else if at(0, b"FORM") {
            (Some("aiff"), packets_or("the codec in this AIFF file")?)
        } else {
            let packets = packets::Packets::open(file, false)?.ok_or(CodecError::Unknown)?;
            (None, Body::Packets(packets.into()))
        };
        Ok(Self { path, container, body })
    }

    /// Refuses a file whose container shows it to be cut short or corrupt, and describes one that
    /// may be. Decoding does neither: it gives as much as there is.
    pub fn check_whole(&self) -> Result<Option<String>> {
        match (&self.body, self.container) {
            (Body::Wave(wave), _) => Ok(wave.doubt()),
            (_, Some(container)) => container::check(self.file()?, container).map_err(damaged),
            (Body::Packets(packets), None) if packets.is_aac() => {
                container::check(self.file()?, "aac").map_err(damaged)
            }
            (_, None) => Ok(None),
        }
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
                let frames = packets.count_frames(self.file()?)?;
                packets.shortfall(frames)?;
                Some(packets.duration(frames))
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
            Body::Asf(_) | Body::Foreign(_) => true,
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
            Body::Packets(packets) => Some(packets.duration(packets.count_frames(self.file()?)?)),
            Body::Asf(duration) => *duration,
            Body::Foreign(_) => None,
        })
    }

    /// Starts decoding. If no library of ours knows the codec, `ffmpeg` is asked for that program.
    pub fn decode(self, ffmpeg: impl FnOnce() -> Option<PathBuf>) -> Result<Stream> {
        let foreign = |codec: &str| {
            let missing = || CodecError::NeedsFfmpeg(format!("decode {codec}"));
            let demuxer = self.container.ok_or(CodecError::Unknown)?;
            let mut command = Ffmpeg::command(ffmpeg().ok_or_else(missing)?);
            Ffmpeg::read_from(command.arg("-xerror"), demuxer, &self.path);
            match Ffmpeg::start(command.args(PIPED_WAV)) {
                Err(error) if error.kind() == ErrorKind::NotFound => Err(missing()),
                started => wave::decode_piped(started?.0),
            }
        };
        let stream = match self.body {
            Body::Wave(wave) if samples::is_known(&wave.format) => wave.decode()?,
            Body::Wave(wave) => foreign(&format!("the WAV codec {:#06x}", wave.format.tag))?,
            Body::Packets(packets) => packets.decode(),
            Body::Asf(_) => foreign("WMA")?,
            Body::Foreign(name) => foreign(name)?,
        };
        let Layout { rate, channels, .. } = stream.layout;
        if !RATES.contains(&rate) || !(1..=MAX_CHANNELS).contains(&channels) {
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

    fn damage(&self) -> Result<Option<String>> {
        Ok(None)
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

    /// The damage that decoding has passed over, once it has reached the end. It is an error if
    /// the sound was certainly cut short.
    pub fn damage(&self) -> Result<Option<String>> {
        self.decoder.damage()
    }
}

fn damaged(problem: impl ToString) -> CodecError {
    CodecError::Damaged(problem.to_string())
}
