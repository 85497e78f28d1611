//! Songs: a file in the codec that the target streams, beside an asset that names it.

use std::io::{self, Write};
use std::num::{NonZeroU8, NonZeroU32};
use std::sync::mpsc;
use std::time::Duration;

use cna_formats::{Platform, Song, Target};
use cna_importers::audio::Ffmpeg;
use cna_importers::audio::{self, Planes, SongCodec, Sound, Stream};
use cna_pipeline::{Context, Diagnostic, Processor, Result, Settings, paths};
use serde::{Deserialize, Serialize};
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use super::resample::StreamResampler;
use super::retime::RATES;
use super::{Quality, downmix};

/// Ogg asks for a random number, which would make every build differ.
const STREAM_SERIAL: i32 = 0x434e41;
/// The frames that the decoding thread hands over at once, and how many such blocks it may lead by.
const BLOCK_FRAMES: usize = 16384;
const BLOCKS_AHEAD: usize = 8;
/// libvorbis moves all the samples that it holds after each packet, so it is given few at a time.
const VORBIS_FRAMES: usize = 1024;

/// The settings of [`SongProcessor`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct SongSettings {
    /// The runtime.
    pub target: Target,
    /// MonoGame's platform.
    pub platform: Option<Platform>,
    /// The bit rate, if the source has to be encoded.
    pub quality: Quality,
    /// Overrides the codec that the target and platform choose.
    pub song_codec: Option<SongCodec>,
}

impl SongSettings {
    fn codec(&self) -> SongCodec {
        use Platform::*;
        self.song_codec.unwrap_or(match (self.target, self.platform) {
            (Target::Fna, _) | (Target::MonoGame, None) => SongCodec::Ogg,
            (Target::Xna, _) => SongCodec::Wma,
            (Target::MonoGame, Some(platform)) => {
                match platform {
                    Windows | WindowsStore | WindowsPhone7 | WindowsPhone8 | WindowsGdk
                    | Xbox360 => SongCodec::Wma,
                    Ios | MacOs | Android | Ouya | NativeClient | RaspberryPi
                    | PlayStationMobile => SongCodec::M4a,
                    Web => SongCodec::Mp3,
                    _ => SongCodec::Ogg,
                }
            }
        })
    }
}

impl Settings for SongSettings {
    fn check(&self) -> Result<()> {
        let codec = self.codec();
        let plays = match self.target {
            Target::Fna => codec == SongCodec::Ogg,
            Target::Xna => matches!(codec, SongCodec::Wma | SongCodec::Mp3),
            Target::MonoGame => true,
        };
        let message = format!("{} cannot play {} songs", self.target.title(), codec.extension());
        plays.then_some(()).ok_or_else(|| {
            Diagnostic::error("bad-setting", message).with_help("leave `song-codec` out")
        })
    }
}

/// Makes a [`Song`] and the file that it streams.
#[derive(Debug, Clone, Copy, Default)]
pub struct SongProcessor;

impl Processor for SongProcessor {
    type Settings = SongSettings;
    type Input = Sound;
    type Output = Song;

    fn process(
        &self,
        sound: Sound,
        settings: &SongSettings,
        context: &mut Context,
    ) -> Result<Song> {
        let codec = settings.codec();
        let path = format!("{}.{}", context.asset_name(), codec.extension());
        let duration = match sound.duration_as(codec)? {
            Some(duration) => {
                context.side_file(&path, |out| Ok(io::copy(&mut sound.file()?, out)?))?;
                duration
            }
            None => encode(sound, codec, settings.quality, &path, context)?,
        };
        let file = paths::file_name(&path).to_owned();
        Ok(Song { file, duration_ms: duration.as_millis().min(i32::MAX as u128) as u32 })
    }
}

fn encode(
    sound: Sound,
    codec: SongCodec,
    quality: Quality,
    path: &str,
    context: &mut Context,
) -> Result<Duration> {
    let mut stream = audio::decode(sound, context)?;
    let channels = downmix::channels(stream.layout, context);
    let rate = match (codec, stream.layout.rate) {
        (SongCodec::Ogg, rate) => rate.clamp(*RATES.start(), *RATES.end()),
        // The only rates at which these codecs offer all of our bit rates.
        (_, ..=44100) => 44100,
        _ => 48000,
    };
    let mut feed = Feed { stream: &mut stream, rate, channels, frames: 0 };
    let mut external =
        |encoder, muxer| with_ffmpeg(&mut feed, [encoder, muxer], quality, path, context);
    match codec {
        SongCodec::Wma => external("wmav2", "asf"),
        SongCodec::M4a => external("aac", "ipod"),
        SongCodec::Mp3 => external("libmp3lame", "mp3"),
        SongCodec::Ogg => context.side_file(path, |out| to_vorbis(&mut feed, quality, out)),
    }?;
    let duration = Duration::from_millis(feed.frames * 1000 / u64::from(rate));
    audio::finish(stream, context)?;
    Ok(duration)
}

/// The source, at the rate and in the channels that the encoder takes.
struct Feed<'a> {
    stream: &'a mut Stream,
    rate: u32,
    channels: usize,
    /// How many the encoder has been given.
    frames: u64,
}

impl Feed<'_> {
    /// Gives every block to `encode`, while another thread prepares those that follow. That thread
    /// is not one of rayon's, since it would hold up other assets whenever it waits.
    fn run(&mut self, mut encode: impl FnMut(&Planes) -> Result<()>) -> Result<()> {
        let (sender, receiver) = mpsc::sync_channel(BLOCKS_AHEAD);
        let mut frames = 0;
        std::thread::scope(|scope| {
            let decoding = scope.spawn(|| self.send_blocks(sender));
            let encoded =
                receiver.into_iter().filter(|block| !block[0].is_empty()).try_for_each(|block| {
                    frames += block[0].len() as u64;
                    encode(&block)
                });
            decoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(encoded)
        })?;
        self.frames = frames;
        if frames == 0 { Err(audio::empty()) } else { Ok(()) }
    }

    /// Stops early, without an error of its own, if the encoder has given up.
    fn send_blocks(&mut self, sender: mpsc::SyncSender<Planes>) -> Result<()> {
        let layout = self.stream.layout;
        let mut resampler = (layout.rate != self.rate)
            .then(|| StreamResampler::new(layout.rate, self.rate, self.channels));
        loop {
            let mut block = vec![Vec::new(); self.channels];
            while block[0].len() < BLOCK_FRAMES
                && let Some(decoded) = self.stream.next_block()?
            {
                for (plane, mut samples) in
                    block.iter_mut().zip(downmix::to_stereo(decoded, layout.speakers))
                {
                    plane.append(&mut samples);
                }
            }
            let is_last = block[0].len() < BLOCK_FRAMES;
            if let Some(resampler) = &mut resampler {
                block = resampler.push(&block);
            }
            if sender.send(block).is_err() || is_last {
                break;
            }
        }
        if let Some(resampler) = resampler {
            let _ = sender.send(resampler.finish());
        }
        Ok(())
    }
}

fn to_vorbis(feed: &mut Feed, quality: Quality, out: impl Write) -> Result<()> {
    let failed =
        |error| Diagnostic::error("audio-encoding", format!("cannot write Ogg Vorbis: {error}"));
    let target_quality = match quality {
        Quality::Best => 0.55,
        Quality::Medium => 0.3,
        Quality::Low => 0.1,
    };
    let rate = NonZeroU32::new(feed.rate).expect("the rate is in range");
    let channels = NonZeroU8::new(feed.channels as u8).expect("there are one or two channels");
    let mut encoder = VorbisEncoderBuilder::new_with_serial(rate, channels, out, STREAM_SERIAL)
        .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality })
        .build()
        .map_err(failed)?;
    feed.run(|block| {
        let frames = block[0].len();
        (0..frames).step_by(VORBIS_FRAMES).try_for_each(|start| {
            let piece = block.iter().map(|plane| &plane[start..frames.min(start + VORBIS_FRAMES)]);
            encoder.encode_audio_block(piece.collect::<Vec<_>>()).map_err(failed)
        })
    })?;
    encoder.finish().map(drop).map_err(failed)
}

fn with_ffmpeg(
    feed: &mut Feed,
    [encoder, muxer]: [&str; 2],
    quality: Quality,
    path: &str,
    context: &mut Context,
) -> Result<()> {
    let bit_rate = match quality {
        Quality::Best => "192k",
        Quality::Medium => "128k",
        Quality::Low => "96k",
    };
    let mut command = audio::ffmpeg(&format!("encode {path}"), context).map_err(|error| {
        error.with_help("install FFmpeg, or supply the song in that format, which is then copied")
    })?;
    // These containers go back to finish their headers, so a pipe will not do.
    let file = context.scratch_file(muxer);
    command.args([
        "-f",
        "f32le",
        "-ar",
        &feed.rate.to_string(),
        "-ac",
        &feed.channels.to_string(),
        "-i",
        "pipe:0",
    ]);
    command
        .args(["-c:a", encoder, "-b:a", bit_rate, "-bitexact", "-f", muxer, "-y"])
        .arg(Ffmpeg::file_argument(&file));
    let (mut ffmpeg, mut input) = Ffmpeg::start(&mut command)?;
    let fed = feed.run(|block| {
        let frames =
            (0..block[0].len()).flat_map(|frame| block.iter().map(move |plane| plane[frame]));
        Ok(input.write_all(bytemuck::cast_slice(&frames.collect::<Vec<f32>>()))?)
    });
    drop(input);
    // If FFmpeg stopped reading, its own message says more than "broken pipe".
    ffmpeg.finish()?;
    fed?;
    context.side_file(path, |out| Ok(io::copy(&mut std::fs::File::open(&file)?, out).map(drop)?))
}
