//! RIFF WAVE files. Their chunks are kept as they are, because XNA copies them.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use cna_formats::WaveFormat;

use super::{Decoder, Layout, Planes, Stream, damaged, samples};
use crate::Result;
use crate::container::{CHUNK_HEADER_LEN, UNKNOWN_LEN};

/// The last arguments of an FFmpeg whose output is for [`decode_piped`].
pub(crate) const PIPED_WAV: [&str; 9] =
    ["-map", "0:a:0", "-map_metadata", "-1", "-c:a", "pcm_f32le", "-f", "wav", "pipe:1"];
/// No `fmt ` or `smpl` chunk needs more.
const MAX_HEADER_LEN: u32 = 1 << 17;
/// About how many bytes are decoded at a time.
const READ_LEN: usize = 32 << 10;

/// The chunks of a WAV file that a game can use.
pub struct Wave {
    /// The `fmt ` chunk, whole.
    pub format: WaveFormat,
    /// The frames of the first loop in the `smpl` chunk. They may lie outside the sound.
    pub marked_loop: Option<Range<u64>>,
    /// Whether the `smpl` chunk asks for more than one forward loop.
    pub has_other_loops: bool,
    /// The `fact` chunk's count of frames.
    pub stated_frames: Option<u64>,
    file: File,
    data: Range<u64>,
    /// The bytes that the header counts and the file lacks.
    missing: u64,
}

impl Wave {
    pub(super) fn read(file: File) -> Result<Self> {
        let file_len = file.metadata()?.len();
        let mut reader = BufReader::with_capacity(512, &file);
        let (mut format, mut data, mut sampler, mut fact) = (None, None, Vec::new(), Vec::new());
        let stated_len =
            Some(u64::from(chunk_header(&mut reader)?.1)).filter(|&it| it < UNKNOWN_LEN);
        let mut offset = 12;
        while offset + 8 <= file_len {
            reader.seek(SeekFrom::Start(offset))?;
            let (name, len) = chunk_header(&mut reader)?;
            let body = offset + 8..offset + 8 + u64::from(len);
            offset = body.end.next_multiple_of(2);
            match &name {
                b"fmt " if format.is_none() => {
                    format = Some(parse_format(&chunk_body(&mut reader, len)?)?)
                }
                b"smpl" => sampler = chunk_body(&mut reader, len)?,
                b"fact" => fact = chunk_body(&mut reader, len)?,
                b"data" if data.is_some() => {}
                b"data" if body.end <= file_len => data = Some(body),
                b"data" if u64::from(len) >= UNKNOWN_LEN => data = Some(body.start..file_len),
                b"data" => {
                    let (start, present) = (body.start, file_len - body.start);
                    return Err(damaged(format!(
                        "the file is cut short: it has {present} of the {len} bytes of samples at offset {start}"
                    )));
                }
                // Zeros after the last chunk would otherwise be walked eight at a time.
                [0, 0, 0, 0] => break,
                _ => {}
            }
        }
        let word = |bytes: &[u8], index: usize| {
            bytes.as_chunks().0.get(index).map(|word| u64::from(u32::from_le_bytes(*word)))
        };
        let loops = word(&sampler, 7).unwrap_or(0);
        let markers = word(&sampler, 11).zip(word(&sampler, 12)).filter(|_| loops > 0);
        Ok(Self {
            format: format.ok_or_else(|| damaged("the WAV file has no `fmt ` chunk"))?,
            data: data.ok_or_else(|| damaged("the WAV file has no `data` chunk"))?,
            marked_loop: markers.map(|(first, last)| first..last + 1),
            has_other_loops: loops > 1 || (loops == 1 && word(&sampler, 10) != Some(0)),
            stated_frames: word(&fact, 0),
            missing: stated_len.map_or(0, |len| (len + CHUNK_HEADER_LEN).saturating_sub(file_len)),
            file,
        })
    }

    /// Loop markers often follow the samples, so a cut after those still matters. Many programs
    /// miscount the file's length, so it proves nothing.
    pub(super) fn doubt(&self) -> Option<String> {
        (self.missing > CHUNK_HEADER_LEN && self.marked_loop.is_none()).then(|| {
            format!(
                "the file lacks {} bytes after its samples, which may mark a loop",
                self.missing
            )
        })
    }

    /// The length of the `data` chunk in bytes.
    pub fn data_len(&self) -> u64 {
        self.data.end - self.data.start
    }

    /// The frames in the `data` chunk, if the codec is one that we decode.
    pub fn frames(&self) -> Option<u64> {
        samples::is_known(&self.format).then(|| samples::frames(&self.format, self.data_len()))
    }

    /// Loads the `data` chunk.
    pub fn data(&self) -> Result<Vec<u8>> {
        let mut data = vec![0; self.data_len() as usize];
        (&self.file).seek(SeekFrom::Start(self.data.start))?;
        (&self.file).read_exact(&mut data)?;
        Ok(data)
    }

    pub(super) fn decode(mut self) -> Result<Stream> {
        let stored = samples::frames(&self.format, self.data_len());
        // `fact` tells how much of the last ADPCM block is padding, but is often plainly wrong.
        let per_block = samples::frames(&self.format, self.format.block_align.into());
        let stated =
            self.stated_frames.filter(|&stated| stated <= stored && stored - stated < per_block);
        self.file.seek(SeekFrom::Start(self.data.start))?;
        let reader = self.file.take(self.data.end - self.data.start);
        let pass_over = |reader: &mut io::Take<File>, len: u64| {
            let len = len.min(reader.limit());
            reader.set_limit(reader.limit() - len);
            reader.get_mut().seek_relative(len as i64)
        };
        Ok(stream(self.format, reader, stated.unwrap_or(stored), pass_over))
    }
}

/// Decodes a WAV file that cannot seek, and whose samples go on to its end.
pub(crate) fn decode_piped<R: Read + Send + 'static>(mut pipe: R) -> Result<Stream> {
    chunk_body(&mut pipe, 12).map_err(damaged)?;
    let mut format = None;
    loop {
        match (chunk_header(&mut pipe)?, &format) {
            (([b'd', b'a', b't', b'a'], _), Some(format)) if samples::is_known(format) => {
                let pass_over =
                    |pipe: &mut R, len| io::copy(&mut pipe.take(len), &mut io::sink()).map(drop);
                return Ok(stream(format.clone(), pipe, u64::MAX, pass_over));
            }
            (([b'f', b'm', b't', b' '], len), _) => {
                format = Some(parse_format(&chunk_body(&mut pipe, len)?)?)
            }
            ((_, len), _) => drop(chunk_body(&mut pipe, len.saturating_add(len % 2))?),
        }
    }
}

fn chunk_header(reader: &mut impl Read) -> io::Result<([u8; 4], u32)> {
    let mut header = [[0; 4]; 2];
    reader.read_exact(header.as_flattened_mut())?;
    Ok((header[0], u32::from_le_bytes(header[1])))
}

fn chunk_body(reader: &mut impl Read, len: u32) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    reader.take(len.min(MAX_HEADER_LEN).into()).read_to_end(&mut body)?;
    Ok(body)
}

fn parse_format(chunk: &[u8]) -> Result<WaveFormat> {
    let Some((fixed, extension)) = chunk.split_first_chunk::<16>() else {
        return Err(damaged(format!("the `fmt ` chunk has {} bytes, not 16 or more", chunk.len())));
    };
    let short = |index: usize| u16::from_le_bytes(fixed.as_chunks().0[index]);
    let long = |index: usize| u32::from_le_bytes(fixed.as_chunks().0[index]);
    let format = WaveFormat {
        tag: short(0),
        channels: short(1),
        sample_rate: long(1),
        bytes_per_second: long(2),
        block_align: short(6),
        bits_per_sample: short(7),
        extension: extension.to_vec(),
    };
    if format.channels == 0 || format.sample_rate == 0 {
        let WaveFormat { channels, sample_rate, .. } = format;
        return Err(damaged(format!(
            "the `fmt ` chunk gives {channels} channels at {sample_rate} Hz"
        )));
    }
    Ok(format)
}

/// Moves a reader on by so many bytes.
type PassOver<R> = fn(&mut R, u64) -> io::Result<()>;

fn stream<R: Read + Send + 'static>(
    format: WaveFormat,
    reader: R,
    frames_left: u64,
    pass_over: PassOver<R>,
) -> Stream {
    let layout = Layout {
        rate: format.sample_rate,
        channels: format.channels.into(),
        speakers: samples::speakers(&format),
    };
    let decoder = Blocks { format, reader, pass_over, buffer: Vec::new(), offset: 0, frames_left };
    Stream::new(layout, Box::new(decoder))
}

struct Blocks<R> {
    format: WaveFormat,
    reader: R,
    pass_over: PassOver<R>,
    buffer: Vec<u8>,
    offset: usize,
    frames_left: u64,
}

impl<R: Read + Send> Decoder for Blocks<R> {
    fn jump_towards(&mut self, frame: u64) -> Result<u64> {
        let block_len = u64::from(self.format.block_align);
        let per_block = samples::frames(&self.format, block_len).max(1);
        let blocks = frame.min(self.frames_left) / per_block;
        (self.pass_over)(&mut self.reader, blocks.saturating_mul(block_len))?;
        self.frames_left -= blocks * per_block;
        Ok(blocks * per_block)
    }

    fn next_block(&mut self) -> Result<Option<Planes>> {
        let wanted = READ_LEN.next_multiple_of(self.format.block_align.into());
        self.buffer.clear();
        self.buffer.reserve(wanted);
        let start = self.offset;
        let read = (&mut self.reader).take(wanted as u64).read_to_end(&mut self.buffer);
        self.offset += read.map_err(damaged)?;
        let mut planes = samples::decode(&self.format, &self.buffer).ok_or_else(|| {
            damaged(format!(
                "an ADPCM block in bytes {start} to {} of the samples has a bad header",
                self.offset
            ))
        })?;
        let frames = self.frames_left.min(planes[0].len() as u64);
        self.frames_left -= frames;
        planes.iter_mut().for_each(|plane| plane.truncate(frames as usize));
        Ok((frames > 0).then_some(planes))
    }
}
