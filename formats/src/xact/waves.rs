//! Wave banks.

use std::ops::Range;

use super::Header;
use crate::{WaveFormat, samples};

/// What an `.xwb` file says about its waves. The samples stay in the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WaveBank {
    /// What the file says about itself.
    pub header: Header,
    /// The name by which sound banks know it, which need not be the file's.
    pub name: String,
    /// Whether it is read while it plays.
    pub is_streaming: bool,
    /// Whether its waves share one format and have no loop regions, to make its table small.
    pub is_compact: bool,
    /// Whether the waves' names are stored.
    pub has_names: bool,
    /// The room for a name, which some tools state as zero if there are none.
    pub name_len: u32,
    /// Each wave starts at a multiple of this.
    pub alignment: u32,
    /// The waves.
    pub waves: Vec<Wave>,
}

impl WaveBank {
    /// An empty bank as XACT would lay it out.
    pub fn new(name: String, is_streaming: bool) -> Self {
        Self {
            header: Header::default(),
            name,
            is_streaming,
            is_compact: false,
            has_names: false,
            name_len: super::layout::NAME_LEN as u32,
            // A sector of a DVD.
            alignment: if is_streaming { 2048 } else { 4 },
            waves: Vec::new(),
        }
    }
}

/// One wave of a bank.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wave {
    /// Empty if names are not stored.
    pub name: String,
    /// How it is stored.
    pub format: PackedFormat,
    /// Hints to the Xbox's streaming, in four bits.
    pub flags: u8,
    /// Its length.
    pub frames: u32,
    /// Where it lies in the file.
    pub data: Range<u64>,
    /// The first frame of its loop.
    pub loop_start: u32,
    /// The frames in its loop. Zero loops it whole.
    pub loop_length: u32,
    /// For xWMA, the bytes that each packet decodes up to. For XMA, the frames of each block.
    pub seek_table: Vec<u32>,
}

impl Wave {
    /// A wave with no name, length or loop yet.
    pub fn new(format: PackedFormat, data: Range<u64>) -> Self {
        let (name, seek_table) = Default::default();
        Self { name, format, flags: 0, frames: 0, data, loop_start: 0, loop_length: 0, seek_table }
    }
}

coded! {
    /// How a bank's wave is encoded.
    Codec {
        /// Integers of 8 or 16 bits, in the bank's byte order.
        #[default]
        Pcm,
        /// The Xbox 360's.
        Xma,
        /// Microsoft's ADPCM.
        Adpcm,
        /// Windows Media Audio.
        Xwma,
    }
}

/// A wave's format in 32 bits: `WAVEBANKMINIWAVEFORMAT`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PackedFormat(pub u32);

/// What is taken from a channel's share of an ADPCM block to make it fit eight bits.
const ADPCM_BLOCK_OFFSET: u16 = 22;
const WMA_BYTES_PER_SECOND: [u32; 7] = [12000, 24000, 4000, 6000, 8000, 20000, 2500];
const WMA_PACKET_LENS: [u16; 17] = [
    929, 1487, 1280, 2230, 8917, 8192, 4459, 5945, 2304, 1536, 1485, 1008, 2731, 4096, 6827, 5462,
    1280,
];

impl PackedFormat {
    /// `None` unless `format` is PCM or standard MS-ADPCM that these bits can describe.
    pub fn new(format: &WaveFormat) -> Option<Self> {
        let share = format.block_align.checked_div(format.channels)?;
        let (codec, block) = match (samples::codec(format), format.bits_per_sample) {
            (WaveFormat::PCM, 8) if share == 1 => (Codec::Pcm, format.block_align),
            (WaveFormat::PCM, 16) if share == 2 => (Codec::Pcm, format.block_align),
            (WaveFormat::MS_ADPCM, 4)
                if samples::ms_predictors(format) == samples::MS_PREDICTORS =>
            {
                (Codec::Adpcm, share.checked_sub(ADPCM_BLOCK_OFFSET)?)
            }
            _ => return None,
        };
        let fits = format.channels <= 6 && format.sample_rate < 1 << 18 && block < 1 << 8;
        let fields =
            u32::from(format.channels) << 2 | format.sample_rate << 5 | u32::from(block) << 23;
        let is_wide = u32::from(format.bits_per_sample == 16);
        (fits && samples::is_known(format)).then_some(Self(codec as u32 | fields | is_wide << 31))
    }

    /// How the wave is encoded.
    pub fn codec(self) -> Codec {
        <Codec as super::Coded>::ALL[self.0 as usize & 3]
    }

    /// The format in full. XMA's lacks the part that describes its streams.
    pub fn unpack(self) -> WaveFormat {
        let (channels, rate) = ((self.0 >> 2 & 7) as u16, self.0 >> 5 & 0x3_ffff);
        let (block, is_wide) = ((self.0 >> 23 & 0xff) as u16, self.0 >> 31 == 1);
        let decoded = WaveFormat::pcm(channels, rate, 16);
        match self.codec() {
            Codec::Pcm => WaveFormat::pcm(channels, rate, if is_wide { 16 } else { 8 }),
            Codec::Adpcm => {
                samples::ms_adpcm_format(channels, rate, (block + ADPCM_BLOCK_OFFSET - 6) * 2)
            }
            Codec::Xma => WaveFormat { tag: WaveFormat::XMA2, ..decoded },
            Codec::Xwma => WaveFormat {
                // The bit tells WMA Professional from WMA 2.
                tag: 0x161 + u16::from(is_wide),
                bytes_per_second: WMA_BYTES_PER_SECOND
                    .get(usize::from(block >> 5))
                    .map_or(0, |it| *it),
                block_align: WMA_PACKET_LENS.get(usize::from(block & 31)).map_or(0, |it| *it),
                ..decoded
            },
        }
    }

    /// Puts samples that a big-endian bank held into little-endian order. Only PCM has an order.
    pub fn swap_bytes(self, data: &mut [u8]) {
        if self.codec() == Codec::Pcm && self.0 >> 31 == 1 {
            data.as_chunks_mut::<2>().0.iter_mut().for_each(|sample| sample.reverse());
        }
    }
}
