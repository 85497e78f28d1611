//! Writes `.xwb` files.

use std::io::{self, Read, Write};

use cna_formats::xact::WaveBank;
use cna_formats::xact::layout::*;

use super::output::{Output, flags};
use super::{BankWriteError, Result, at_most};

/// Writes the bank with one slice of samples for each wave, in the bank's byte order. Where the
/// waves say that their data lies is ignored.
pub fn write_wave_bank(bank: &WaveBank, samples: &[&[u8]], file: &mut dyn Write) -> Result<()> {
    assert_eq!(bank.waves.len(), samples.len(), "each wave has its samples");
    let alignment = bank.alignment.max(1) as usize;
    let version = u32::from(bank.header.content_version);
    let mut out = Output::new(WAVES_SIGNATURE, bank.header.byte_order);
    out.all([version, (version - 2).max(42)]).all([0_u32; 10]);
    let mut segments = Vec::new();
    let mut end_segment =
        |out: &Output, start: u32| segments.extend([start, out.position() - start]);

    let start = out.position();
    let shared_format =
        bank.waves.first().filter(|_| bank.is_compact).map_or(0, |wave| wave.format.0);
    let kind = flags([
        (bank.is_streaming, WAVES_STREAMING),
        (bank.has_names, WAVES_NAMED),
        (bank.is_compact, WAVES_COMPACT),
    ]);
    out.all([
        kind | WAVES_SEEK_TABLES,
        at_most(bank.waves.len(), u16::MAX.into(), "the number of waves")?,
    ]);
    out.padded_name(&bank.name)?;
    out.all([if bank.is_compact { 4 } else { 24 }, bank.name_len, bank.alignment, shared_format])
        .put(bank.header.time);
    end_segment(&out, start);

    let (start, mut offset) = (out.position(), 0);
    for (wave, data) in bank.waves.iter().zip(samples) {
        let padded = data.len().next_multiple_of(alignment);
        if !bank.is_compact {
            let frames = at_most(wave.frames as usize, (1 << 28) - 1, "a wave's number of frames")?;
            out.all([
                u32::from(wave.flags) | frames << 4,
                wave.format.0,
                offset as u32,
                data.len() as u32,
            ]);
            out.all([wave.loop_start, wave.loop_length]);
        } else if wave.format.0 == shared_format {
            let place = at_most(
                offset / alignment,
                (1 << COMPACT_OFFSET_BITS) - 1,
                "a compact wave's offset in units of the alignment",
            )?;
            out.put(
                place
                    | at_most(padded - data.len(), 2047, "a compact wave's padding")?
                        << COMPACT_OFFSET_BITS,
            );
        } else {
            return Err(BankWriteError::Invalid(
                "the waves of a compact bank must have one format and rate".into(),
            ));
        }
        offset += padded;
    }
    end_segment(&out, start);

    let start = out.position();
    if bank.waves.iter().any(|wave| !wave.seek_table.is_empty()) {
        let (tables, mut offset) = (bank.waves.iter().map(|wave| &wave.seek_table), 0);
        for table in tables.clone() {
            out.put(if table.is_empty() { ABSENT } else { offset });
            offset += if table.is_empty() { 0 } else { 4 + 4 * table.len() as u32 };
        }
        for table in tables.filter(|table| !table.is_empty()) {
            out.put(table.len() as u32).all(table.iter().copied());
        }
    }
    end_segment(&out, start);

    if bank.has_names {
        let start = out.position();
        bank.waves.iter().try_for_each(|wave| out.padded_name(&wave.name))?;
        end_segment(&out, start);
    } else {
        segments.extend([0, 0]);
    }
    let data_start = out.bytes.len().next_multiple_of(alignment);
    at_most(data_start + offset, u32::MAX, "a wave bank's length in bytes")?;
    out.patch(12, segments.into_iter().chain([data_start as u32, offset as u32]));

    for part in [&out.bytes[..]].iter().chain(samples) {
        file.write_all(part)?;
        let padding = part.len().next_multiple_of(alignment) - part.len();
        io::copy(&mut io::repeat(0).take(padding as u64), file)?;
    }
    Ok(())
}
