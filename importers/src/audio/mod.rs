//! Sound files. A [`Sound`] is recognised by its contents, and decoded a block at a time.

mod asf;
pub mod ffmpeg;
mod mp4;
mod packets;
mod wave;

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::time::Duration;

use cna_formats::samples;
use cna_pipeline::{Context, Diagnostic, Importer, NoSettings, Result, Source, Utf8PathBuf};

pub use samples::Planes;
pub use wave::Wave;

/// Extensions of files that are sound effects unless the project says otherwise.
pub const EFFECT_EXTENSIONS: &[&str] = &["wav", "aif", "aiff"];
/// Extensions of files that are songs unless the project says otherwise.
pub const SONG_EXTENSIONS: &[&str] = &["mp3", "ogg", "oga", "flac", "m4a", "aac", "opus", "wma"];

const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;
const MOST_CHANNELS: usize = 32;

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
    path: Utf8PathBuf,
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

/// Imports any sound file.
#[derive(Debug, Clone, Copy, Default)]
pub struct SoundImporter;

impl Importer for SoundImporter {
    type Settings = NoSettings;
    type Output = Sound;

    const STREAMS: bool = true;

    fn import(&self, source: Source, _: &NoSettings, context: &mut Context) -> Result<Sound> {
        Sound::read(context.depend_on(&source.path)?)
    }
}

impl Sound {
    /// Reads the header of the file at `path`, which [`Context::depend_on`] gave.
    pub fn read(path: Utf8PathBuf) -> Result<Self> {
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
            Body::Asf(asf::duration(BufReader::new(file)))
        } else if at(0, b"OggS") && at(28, b"OpusHead") {
            foreign("Opus", "ogg")
        } else {
            match packets::Packets::open(file, at(4, b"ftyp"))? {
                Some(packets) => Body::Packets(Box::new(packets)),
                None if at(0, b"OggS") => foreign("the codec in this Ogg file", "ogg"),
                None if at(4, b"ftyp") => foreign("the codec in this MP4 file", "mov"),
                None if at(0, b"FORM") => foreign("the codec in this AIFF file", "aiff"),
                None => {
                    return Err(Diagnostic::error(
                        "audio-unknown",
                        "the file is not in a known sound format",
                    )
                    .with_help("save it as WAV, AIFF, FLAC, Ogg, MP3, M4A or WMA"));
                }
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

    /// Starts decoding, through FFmpeg if no library of ours knows the codec.
    pub fn decode(self, context: &mut Context) -> Result<Stream> {
        let mut foreign = |name, demuxer| ffmpeg::decode(&self.path, name, demuxer, context);
        let stream = match self.body {
            Body::Wave(wave) if samples::is_known(&wave.format) => wave.decode()?,
            Body::Wave(wave) => foreign(&format!("the WAV codec {:#06x}", wave.format.tag), "wav")?,
            Body::Packets(packets) => packets.decode(),
            Body::Asf(_) => foreign("WMA", "asf")?,
            Body::Foreign { name, demuxer } => foreign(name, demuxer)?,
        };
        let Layout { rate, channels, .. } = stream.layout;
        if !RATES.contains(&rate) || !(1..=MOST_CHANNELS).contains(&channels) {
            let message = format!("the sound has {channels} channels at {rate} Hz");
            let (lowest, highest) = RATES.into_inner();
            return Err(Diagnostic::error("audio-limit", message).with_help(format!(
                "use 1 to {MOST_CHANNELS} channels at {lowest} to {highest} Hz"
            )));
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
}

trait Decoder: Send {
    fn next_block(&mut self) -> Result<Option<Planes>>;

    fn warning(&self) -> Option<Diagnostic> {
        None
    }
}

impl Stream {
    /// The next few thousand frames, or `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<Planes>> {
        self.decoder.next_block()
    }

    /// Reports damage that decoding passed over.
    pub fn finish(self, context: &mut Context) {
        if let Some(warning) = self.decoder.warning() {
            context.report(warning);
        }
    }
}

fn damaged(problem: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("audio-damaged", problem).with_help("export the sound again")
}

/// The error for a sound without a single frame.
pub fn empty() -> Diagnostic {
    Diagnostic::error("audio-empty", "the sound has no samples").with_help("export the sound again")
}
