//! Sounds as they are stored, decoded while they play.

use std::ops::Range;
use std::sync::Arc;

use cna_formats::WaveFormat;
use cna_formats::samples::{self, Adpcm};
use fearless_simd::{Level, dispatch};

use crate::cursor::Cursor;
use crate::error::{AudioError, check_layout};
use crate::voice::Source;

/// XACT's most.
pub const MAX_CHANNELS: u16 = 8;

/// How to decode a sound, and which part of it loops.
#[derive(Debug, Clone)]
pub struct Layout {
    codec: Codec,
    stored_channels: usize,
    /// For more than two channels, which are played as two.
    weights: Vec<[f32; 2]>,
    pub rate: u32,
    pub frames: usize,
    pub looped: Range<usize>,
}

#[derive(Debug, Clone)]
enum Codec {
    Unsigned8,
    Signed16,
    Float,
    Adpcm(Adpcm),
}

impl Layout {
    /// `len` bytes in `format`. A loop that is empty or lies outside them is the whole sound.
    pub fn new(format: &WaveFormat, len: usize, looped: (u32, u32)) -> Result<Self, AudioError> {
        check_layout(format.sample_rate, format.channels, MAX_CHANNELS)?;
        let unplayable = || AudioError::Unplayable { codec: format.codec_name() };
        let codec = match (samples::codec(format), format.block_align / format.channels) {
            _ if !samples::is_known(format) => return Err(unplayable()),
            (WaveFormat::PCM, 1) => Codec::Unsigned8,
            (WaveFormat::PCM, 2) => Codec::Signed16,
            (WaveFormat::FLOAT, 4) => Codec::Float,
            _ if format.channels > 2 => return Err(unplayable()),
            _ => Codec::Adpcm(Adpcm::of(format).ok_or_else(unplayable)?),
        };
        let frames = samples::frames(format, len as u64) as usize;
        let (start, length) = (looped.0 as usize, looped.1 as usize);
        let looped = start..start.saturating_add(length).min(frames);
        let channels = usize::from(format.channels);
        Ok(Self {
            codec,
            stored_channels: channels,
            weights: match channels {
                ..=2 => Vec::new(),
                _ => samples::stereo_weights(channels, samples::speakers(format)),
            },
            rate: format.sample_rate,
            frames,
            looped: if looped.is_empty() { 0..frames } else { looped },
        })
    }

    /// The same with at most `frames`.
    pub fn cut_to(mut self, frames: usize) -> Self {
        self.frames = self.frames.min(frames);
        self.looped.end = self.looped.end.min(self.frames);
        self.looped.start = if self.looped.is_empty() { 0 } else { self.looped.start };
        self
    }

    /// One or two.
    pub fn channels(&self) -> usize {
        self.stored_channels.min(2)
    }

    pub fn cursor(&self, loops: u32) -> Cursor {
        Cursor { position: 0, end: self.frames, looped: self.looped.clone(), loops }
    }

    /// The frames and the bytes of the smallest piece that can be decoded alone.
    pub fn unit(&self) -> (usize, usize) {
        match &self.codec {
            Codec::Unsigned8 => (1, self.stored_channels),
            Codec::Signed16 => (1, 2 * self.stored_channels),
            Codec::Float => (1, 4 * self.stored_channels),
            Codec::Adpcm(adpcm) => (adpcm.block_frames, adpcm.block_len),
        }
    }

    /// Damage is looked for ahead of time, because the mixer cannot stop to report it.
    pub fn check(&self, data: &[u8]) -> Result<(), AudioError> {
        match &self.codec {
            Codec::Adpcm(adpcm) => adpcm
                .first_bad_block(data)
                .map_or(Ok(()), |offset| Err(AudioError::BadBlock { offset })),
            _ => Ok(()),
        }
    }

    /// The frames of ADPCM that are decoded together.
    fn batch(&self) -> usize {
        match &self.codec {
            Codec::Adpcm(adpcm) => adpcm.block_frames,
            _ => 0,
        }
    }
}

/// A sound in memory.
#[derive(Debug, Clone)]
pub struct Samples {
    pub layout: Layout,
    /// A whole wave bank, perhaps.
    pub bytes: Arc<Vec<u8>>,
    pub range: Range<usize>,
}

impl Samples {
    /// The sound from `cursor` on.
    pub fn source<'a>(&'a self, cursor: &'a mut Cursor, decoder: &'a mut Decoder) -> impl Source {
        struct Reading<'a>(&'a Samples, &'a mut Cursor, &'a mut Decoder);

        impl Source for Reading<'_> {
            fn read(&mut self, left: &mut [f32], right: &mut [f32]) -> usize {
                let Self(Samples { layout, bytes, range }, cursor, decoder) = self;
                let mut done = 0;
                loop {
                    let frames = cursor.advance(left.len() - done);
                    if frames.is_empty() {
                        return done;
                    }
                    let part = done..done + frames.len();
                    done = part.end;
                    let planes = [&mut left[part.clone()], &mut right[part]];
                    decoder.decode(layout, &bytes[range.clone()], frames.start, planes);
                }
            }
        }
        Reading(self, cursor, decoder)
    }
}

/// Turns stored samples into floats, keeping the ADPCM that it last decoded.
pub struct Decoder {
    level: Level,
    planes: [Vec<i16>; 2],
    cached: Range<usize>,
}

impl Decoder {
    /// A decoder with room for any of `layouts`.
    pub fn new<'a>(layouts: impl IntoIterator<Item = &'a Layout>) -> Self {
        let mut lens = [0; 2];
        for layout in layouts {
            lens[..layout.channels()].iter_mut().for_each(|len| *len = layout.batch().max(*len));
        }
        Self { level: Level::new(), planes: lens.map(|len| vec![0; len]), cached: 0..0 }
    }

    /// Must come between different data.
    pub fn forget(&mut self) {
        self.cached = 0..0;
    }

    /// Fills `planes` from frame `first` of `data`.
    pub fn decode(&mut self, layout: &Layout, data: &[u8], first: usize, planes: [&mut [f32]; 2]) {
        dispatch!(self.level, _simd => match &layout.codec {
            Codec::Unsigned8 => convert(layout, data, first, planes, |[byte]| f32::from(byte) / 128.0 - 1.0),
            Codec::Signed16 => convert(layout, data, first, planes, |bytes| scaled(i16::from_le_bytes(bytes))),
            Codec::Float => convert(layout, data, first, planes, |bytes| samples::finite(f32::from_le_bytes(bytes))),
            Codec::Adpcm(adpcm) => self.decode_adpcm(layout, adpcm, data, first, planes),
        });
    }

    #[inline(always)]
    fn decode_adpcm(
        &mut self,
        layout: &Layout,
        adpcm: &Adpcm,
        data: &[u8],
        first: usize,
        mut planes: [&mut [f32]; 2],
    ) {
        let (mut frame, end) = (first, first + planes[0].len());
        while frame < end {
            if !self.cached.contains(&frame) {
                let block = frame / adpcm.block_frames;
                let start = block * adpcm.block_frames;
                self.cached = start..(start + layout.batch()).min(layout.frames);
                for (channel, plane) in self.planes[..layout.channels()].iter_mut().enumerate() {
                    let plane = &mut plane[..self.cached.len()];
                    if adpcm.decode(&data[block * adpcm.block_len..], channel, plane).is_none() {
                        plane.fill(0);
                    }
                }
            }
            let stop = end.min(self.cached.end);
            for (plane, decoded) in planes.iter_mut().zip(&self.planes).take(layout.channels()) {
                let decoded = &decoded[frame - self.cached.start..];
                for (sample, &decoded) in plane[frame - first..stop - first].iter_mut().zip(decoded)
                {
                    *sample = scaled(decoded);
                }
            }
            frame = stop;
        }
    }
}

#[inline(always)]
pub fn scaled(sample: i16) -> f32 {
    f32::from(sample) / 32768.0
}

/// Deinterleaves samples of `N` bytes.
#[inline(always)]
fn convert<const N: usize>(
    layout: &Layout,
    data: &[u8],
    first: usize,
    [left, right]: [&mut [f32]; 2],
    value: impl Fn([u8; N]) -> f32,
) {
    let stored = &data.as_chunks::<N>().0[first * layout.stored_channels..];
    match layout.stored_channels {
        1 => {
            for (left, &sample) in left.iter_mut().zip(stored) {
                *left = value(sample);
            }
        }
        2 => {
            for ((left, right), frame) in left.iter_mut().zip(right).zip(stored.as_chunks::<2>().0)
            {
                (*left, *right) = (value(frame[0]), value(frame[1]));
            }
        }
        channels => {
            for ((left, right), frame) in left.iter_mut().zip(right).zip(stored.chunks(channels)) {
                (*left, *right) = (0.0, 0.0);
                for (&sample, weight) in frame.iter().zip(&layout.weights) {
                    *left += value(sample) * weight[0];
                    *right += value(sample) * weight[1];
                }
            }
        }
    }
}
