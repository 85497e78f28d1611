//! MP3, Ogg Vorbis, FLAC, AAC, ALAC and AIFF, through Symphonia.

use std::fs::File;
use std::io::ErrorKind;
use std::ops::Range;
use std::time::Duration;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_FLAC, CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_VORBIS,
};
use symphonia::core::codecs::audio::{AudioCodecId, AudioDecoder};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::trim::{Edit, Trim};
use super::untagged::Untagged;
use super::{Decoder, Layout, Planes, SongCodec, Stream, damaged};
use crate::{CodecError, Result};

/// Seconds by which encoders miscount the length that they state.
const MISCOUNT: f64 = 0.1;

/// A track of a container, with its decoder.
pub(super) struct Packets {
    reader: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: Track,
    codec: AudioCodecId,
    is_mp4: bool,
    layout: Layout,
    trim: Trim,
    /// The block that was decoded to learn the layout.
    first: Option<Planes>,
    /// Frames decoded so far, before `trim`.
    position: u64,
    /// How many packets could not be decoded, and the frames in them.
    lost: (usize, u64),
    /// The time in the file at which the last block that was decoded ends.
    clock: i64,
    pub marked_loop: Option<Range<u64>>,
}

impl Packets {
    /// `None` if Symphonia does not know the container or the codec.
    pub fn open(mut file: File, is_mp4: bool) -> Result<Option<Self>> {
        let edit = is_mp4.then(|| Edit::read(&mut file)).flatten();
        let source = MediaSourceStream::new(Box::new(Untagged::new(file)?), Default::default());
        let probe = symphonia::default::get_probe();
        let mut reader = match probe.probe(
            &Default::default(),
            source,
            Default::default(),
            Default::default(),
        ) {
            Err(Error::Unsupported(_)) => return Ok(None),
            other => other.map_err(unreadable)?,
        };
        let Some(track) = reader.default_track(TrackType::Audio).cloned() else {
            return Ok(None);
        };
        let Some(parameters) = track.codec_params.as_ref().and_then(|any| any.audio()) else {
            return Ok(None);
        };
        let decoder = match symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &Default::default())
        {
            Err(Error::Unsupported(_)) => return Ok(None),
            other => other.map_err(unreadable)?,
        };
        let codec = parameters.codec;
        let tagged = reader.metadata().skip_to_latest().and_then(|revision| {
            let tag = revision.media.tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
            Trim::from_itunes_tag(&tag.raw.value.to_string()).filter(|_| codec == CODEC_ID_AAC)
        });
        let marked_loop = reader.metadata().current().and_then(|revision| {
            let number = |key: &str| {
                let tag =
                    revision.media.tags.iter().find(|tag| tag.raw.key.eq_ignore_ascii_case(key))?;
                tag.raw.value.to_string().trim().parse::<u64>().ok()
            };
            let start = number("LOOPSTART")?;
            let end =
                number("LOOPLENGTH").map(|len| start.saturating_add(len)).or(number("LOOPEND"));
            Some(start..end.unwrap_or(u64::MAX))
        });
        let mut packets = Self {
            reader,
            decoder,
            track,
            codec,
            is_mp4,
            layout: Layout { rate: 0, channels: 0, speakers: 0 },
            trim: Trim::default(),
            first: None,
            position: 0,
            lost: (0, 0),
            clock: 0,
            marked_loop,
        };
        // Containers misstate the layout, so the decoder is asked.
        let (layout, first) = packets.decode_packet()?.ok_or(CodecError::Empty)?;
        let edited = edit.and_then(|edit| edit.trim(layout.rate));
        (packets.layout, packets.first) = (layout, Some(first));
        packets.trim = tagged.or(edited).unwrap_or_default();
        Ok(Some(packets))
    }

    pub fn is_aac(&self) -> bool {
        self.codec == CODEC_ID_AAC
    }

    pub fn song_codec(&self) -> Option<SongCodec> {
        match self.codec {
            _ if self.layout.channels > 2 => None,
            CODEC_ID_VORBIS => Some(SongCodec::Ogg),
            CODEC_ID_MP3 => Some(SongCodec::Mp3),
            CODEC_ID_AAC if self.is_mp4 => Some(SongCodec::M4a),
            _ => None,
        }
    }

    /// Adds up the packets of `file`, the same file opened again, without decoding them. Headers
    /// only estimate the length of some MP3 files, and say nothing of a file cut short.
    pub fn count_frames(&self, file: File) -> Result<u64> {
        let mut again = Self::open(file, self.is_mp4)?.ok_or(CodecError::Empty)?;
        let mut frames = again.first.take().map_or(0, |first| first[0].len() as u64);
        while let Some(packet) = again.next_packet()? {
            frames = frames.saturating_add(packet.dur.get());
        }
        Ok(frames)
    }

    /// How long so many frames of packets play.
    pub fn duration(&self, frames: u64) -> Duration {
        let frames = frames.min(self.stated_frames().unwrap_or(u64::MAX));
        let frames = frames.saturating_sub(self.trim.skip).min(self.trim.keep.unwrap_or(u64::MAX));
        Duration::from_millis(frames.saturating_mul(1000) / u64::from(self.layout.rate.max(1)))
    }

    /// Describes how `frames` fall short of the stated length. That is an error for the codecs
    /// that have no container to tell of a cut.
    pub fn shortfall(&self, frames: u64) -> Result<Option<String>> {
        let missing = self.stated_frames().unwrap_or(0).saturating_sub(frames);
        let seconds = missing as f64 / f64::from(self.layout.rate);
        let problem = format!("the sound is {seconds:.3} s shorter than its header says");
        match self.codec {
            CODEC_ID_FLAC if missing > 0 => Err(damaged(problem)),
            _ if seconds < MISCOUNT => Ok(None),
            CODEC_ID_MP3 => Err(damaged(problem)),
            _ => Ok(Some(problem)),
        }
    }

    pub fn decode(self: Box<Self>) -> Stream {
        Stream::new(self.layout, self)
    }

    /// The length that the file states. That of bare AAC is a guess, and so is that of an MP3 file
    /// without the Xing header that also gives its delay.
    fn stated_frames(&self) -> Option<u64> {
        self.track.num_frames.filter(|&frames| match self.codec {
            _ if frames == 0 => false,
            CODEC_ID_AAC => self.is_mp4,
            CODEC_ID_MP2 | CODEC_ID_MP3 => self.track.delay.is_some(),
            _ => true,
        })
    }

    /// The first of several joined MP3 files states its own length, and the rest would be cut off.
    fn is_of_another_mp3(&self, packet: &Packet) -> bool {
        let stated =
            self.stated_frames().filter(|_| self.codec == CODEC_ID_MP3 && self.layout.rate > 0);
        let beyond = stated.map_or(0, |frames| packet.pts.get().saturating_sub_unsigned(frames));
        beyond as f64 > f64::from(self.layout.rate) * MISCOUNT
    }

    fn next_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Ok(Some(packet)) if self.is_of_another_mp3(&packet) => {
                    return Err(CodecError::Chained);
                }
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                Err(Error::ResetRequired) => return Err(CodecError::Chained),
                other => return other.map_err(unreadable),
            }
        }
    }

    fn decode_packet(&mut self) -> Result<Option<(Layout, Planes)>> {
        while let Some(packet) = self.next_packet()? {
            let buffer = match self.decoder.decode(&packet) {
                Err(Error::DecodeError(_) | Error::IoError(_)) => {
                    self.lost = (self.lost.0 + 1, self.lost.1.saturating_add(packet.dur.get()));
                    continue;
                }
                other => other.map_err(unreadable)?,
            };
            if buffer.is_empty() {
                continue;
            }
            let start = packet.pts.get().saturating_add_unsigned(packet.trim_start.get());
            self.clock = start.saturating_add_unsigned(buffer.frames() as u64);
            let speakers = match buffer.spec().channels() {
                Channels::Positioned(positions) => positions.bits() as u32,
                _ => 0,
            };
            let mut planes = Planes::new();
            buffer.copy_to_vecs_planar(&mut planes);
            return Ok(Some((
                Layout { rate: buffer.spec().rate(), channels: planes.len(), speakers },
                planes,
            )));
        }
        Ok(None)
    }
}

impl Decoder for Packets {
    fn next_block(&mut self) -> Result<Option<Planes>> {
        let mut planes = match self.first.take() {
            Some(first) => first,
            None => match self.decode_packet()? {
                Some((layout, planes)) if layout == self.layout => planes,
                Some(_) => return Err(CodecError::Chained),
                None => return Ok(None),
            },
        };
        let (start, len) = (self.position, planes[0].len() as u64);
        self.position += len;
        let within = |frame: u64| frame.saturating_sub(start).min(len) as usize;
        let Trim { skip, keep } = self.trim;
        for plane in &mut planes {
            plane.truncate(within(skip.saturating_add(keep.unwrap_or(u64::MAX))));
            plane.drain(..within(skip));
        }
        Ok(Some(planes))
    }

    fn jump_towards(&mut self, frame: u64) -> Result<u64> {
        let rate = u64::from(self.layout.rate);
        let counts_frames = self
            .track
            .time_base
            .is_some_and(|it| u64::from(it.denom.get()) == rate * u64::from(it.numer.get()));
        // A codec needs some packets before the one that is wanted, and MP3 up to half a second.
        let Some(early) = frame.checked_sub(rate).filter(|_| counts_frames) else { return Ok(0) };
        let block_start = |clock: i64, block: &Planes| clock.saturating_sub(block[0].len() as i64);
        let origin = self.first.take().map_or(0, |first| block_start(self.clock, &first));
        let ts = Timestamp::new(origin.saturating_add_unsigned(early + self.trim.skip));
        match self
            .reader
            .seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: self.track.id })
        {
            Ok(_) => self.decoder.reset(),
            // It lies past the end, so nothing is to be heard.
            Err(Error::SeekError(_) | Error::IoError(_)) => self.trim.keep = Some(0),
            Err(other) => return Err(unreadable(other)),
        }
        let Some((_, first)) = self.decode_packet()? else { return Ok(frame) };
        self.position = block_start(self.clock, &first).saturating_sub(origin).max(0) as u64;
        self.first = Some(first);
        Ok(self.position.saturating_sub(self.trim.skip))
    }

    fn damage(&self) -> Result<Option<String>> {
        let (packets, frames) = self.lost;
        let shortfall = self.shortfall(self.position.saturating_add(frames))?;
        Ok((packets > 0).then(|| format!("{packets} damaged packets were left out")).or(shortfall))
    }
}

fn unreadable(error: Error) -> CodecError {
    damaged(format!("cannot decode the sound: {error}"))
}
