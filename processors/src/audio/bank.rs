//! Waves for XACT's banks, which hold PCM of up to six channels, and MS-ADPCM.

use cna_formats::xact::PackedFormat;
use cna_formats::{SoundEffect, WaveFormat, samples};
use cna_importers::audio::{self, Sound};
use cna_pipeline::{Context, Result};

use super::effect::{convert, copy, decode, usable_loop};
use super::retime::RATES;

/// How a bank stores a wave.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BankEncoding {
    /// As in the source if a bank can hold that, and else PCM.
    #[default]
    Auto,
    /// Integers of 8 or 16 bits.
    Pcm,
    /// MS-ADPCM with this many frames in a block. A source that already is MS-ADPCM is kept.
    Adpcm(u16),
}

/// The wave as XactBld stores it. The loop of PCM is empty unless the source marks one.
pub fn bank_wave(
    sound: Sound,
    encoding: BankEncoding,
    context: &mut Context,
) -> Result<SoundEffect> {
    let marked_loop = sound.wave().and_then(|wave| usable_loop(wave, context));
    let is_marked = marked_loop.is_some();
    let copyable = sound.wave().and_then(|wave| {
        let format = PackedFormat::new(&wave.format)?.unpack();
        let block = samples::frames(&format, format.block_align.into());
        let fits = match format.tag {
            WaveFormat::PCM => !matches!(encoding, BankEncoding::Adpcm(_)),
            _ => encoding != BankEncoding::Pcm && format.channels <= 2,
        };
        let is_whole = wave.data_len().is_multiple_of(format.block_align.into())
            && marked_loop
                .iter()
                .all(|marked| marked.start % block == 0 && marked.end % block == 0);
        (fits && is_whole).then_some((wave, format))
    });
    let mut wave = match copyable {
        Some((wave, _)) if wave.data_len() == 0 => return Err(audio::empty()),
        Some((wave, format)) => copy(wave, format, marked_loop, context)?,
        None => {
            let clip = decode(sound, marked_loop, context)?;
            let rate = clip.rate.clamp(*RATES.start(), *RATES.end());
            let block = if let BankEncoding::Adpcm(block) = encoding { Some(block) } else { None };
            convert(clip, rate, block, context)
        }
    };
    if !is_marked && wave.format.tag == WaveFormat::PCM {
        wave.loop_length = 0;
    }
    Ok(wave)
}
