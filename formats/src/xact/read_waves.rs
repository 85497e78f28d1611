//! Reads the tables of `.xwb` files.

use std::io::{self, Read};

use super::input::{Input, Result};
use super::layout::*;
use super::*;
use crate::samples;

/// The offset and the length of the bank's facts, its entries, seek tables, names and samples.
type Segments = [[u32; 2]; 5];

fn open(file: &[u8]) -> Result<(Input<'_>, u16, Segments)> {
    let mut input = Input::new(file, WAVES_SIGNATURE, "an XACT wave bank")?;
    let version = input.u32()?;
    let (version, _layout_version) = (input.content_version(version)?, input.u32()?);
    let segments = input.array(|input| input.array(Input::u32))?;
    Ok((input, version, segments))
}

impl WaveBank {
    /// As much of the start of a file as [`read`](Self::read) needs.
    pub fn read_start(mut file: impl Read) -> io::Result<Vec<u8>> {
        let mut start = Vec::new();
        (&mut file).take(WAVES_HEADER_LEN as u64).read_to_end(&mut start)?;
        if let Ok((_, _, segments)) = open(&start) {
            let ends =
                segments[..4].iter().map(|&[offset, len]| u64::from(offset) + u64::from(len));
            file.take(ends.max().unwrap_or(0).saturating_sub(start.len() as u64))
                .read_to_end(&mut start)?;
        }
        Ok(start)
    }

    /// Reads the tables from the start of a file that is `file_len` bytes long in all.
    pub fn read(start: &[u8], file_len: u64) -> Result<Self> {
        let (mut input, content_version, [facts, entries, seek_tables, names, data]) = open(start)?;
        let input = &mut input;
        let (data_start, data_len) = (u64::from(data[0]), u64::from(data[1]));
        input.require(data_start + data_len <= file_len, || {
            format!("the file is cut short: it has {file_len} of {} bytes", data_start + data_len)
        })?;
        let (flags, count, name) =
            (input.seek(facts[0]).u32()?, input.u32()?, input.padded_name()?);
        let (is_compact, entry_len) = (flags & WAVES_COMPACT != 0, input.u32()?);
        input.require(entry_len == if is_compact { 4 } else { 24 }, || {
            format!("an entry cannot have {entry_len} bytes")
        })?;
        let (name_len, alignment, format, time) =
            (input.u32()?, input.u32()?, input.u32()?, input.u64()?);

        let entry = |input: &mut Input, index: usize| {
            input.position = entries[0] as usize + index * entry_len as usize;
            let mut wave = match is_compact {
                true => compact_entry(
                    input,
                    PackedFormat(format),
                    alignment,
                    (index + 1 == count as usize).then_some(data_len),
                )?,
                false => full_entry(input)?,
            };
            let (format, len) = (wave.format.unpack(), wave.data.end.wrapping_sub(wave.data.start));
            input.require(wave.data.start <= wave.data.end && wave.data.end <= data_len, || {
                format!("bytes {:?} are not among the {data_len} bytes of samples", wave.data)
            })?;
            input.require(format.channels > 0 && format.sample_rate > 0, || {
                format!("the format is {} channels at {} Hz", format.channels, format.sample_rate)
            })?;
            wave.data = data_start + wave.data.start..data_start + wave.data.end;
            if flags & WAVES_SEEK_TABLES != 0 && seek_tables[1] > 0 {
                wave.seek_table =
                    seek_table(input, seek_tables[0] as usize, count as usize, index)?;
            }
            if flags & WAVES_NAMED != 0 && names[1] > 0 {
                input.position = names[0] as usize + index * NAME_LEN;
                wave.name = input.padded_name()?;
            }
            if is_compact {
                let last = wave.seek_table.last().copied().unwrap_or(0);
                wave.frames = match wave.format.codec() {
                    Codec::Pcm | Codec::Adpcm => samples::frames(&format, len) as u32,
                    Codec::Xma => last,
                    Codec::Xwma => last / (2 * u32::from(format.channels)),
                };
            }
            Ok(wave)
        };
        Ok(Self {
            waves: input.list(count, "wave", entry)?,
            header: Header { content_version, byte_order: input.order, time },
            name,
            is_streaming: flags & WAVES_STREAMING != 0,
            is_compact,
            has_names: flags & WAVES_NAMED != 0,
            name_len,
            alignment,
        })
    }
}

fn full_entry(input: &mut Input) -> Result<Wave> {
    let [head, format, offset, len, loop_start, loop_length] = input.array(Input::u32)?;
    let data = offset.into()..u64::from(offset) + u64::from(len);
    Ok(Wave {
        flags: head as u8 & 15,
        frames: head >> 4,
        loop_start,
        loop_length,
        ..Wave::new(PackedFormat(format), data)
    })
}

/// A wave ends where the next starts, or the last at `end`, less the padding that its entry gives.
fn compact_entry(
    input: &mut Input,
    format: PackedFormat,
    alignment: u32,
    end: Option<u64>,
) -> Result<Wave> {
    let offset =
        |entry: u32| u64::from(entry & ((1 << COMPACT_OFFSET_BITS) - 1)) * u64::from(alignment);
    let entry = input.u32()?;
    let end = end.map_or_else(|| input.u32().map(offset), Ok)?;
    Ok(Wave::new(format, offset(entry)..end.saturating_sub((entry >> COMPACT_OFFSET_BITS).into())))
}

fn seek_table(input: &mut Input, start: usize, count: usize, index: usize) -> Result<Vec<u32>> {
    input.position = start + 4 * index;
    let offset = input.u32()?;
    if offset == ABSENT {
        return Ok(Vec::new());
    }
    input.position = start + 4 * count + offset as usize;
    let len = input.u32()?;
    input.list(len, "seek point", |input, _| input.u32())
}
