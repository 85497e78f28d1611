//! Sounds, songs and videos.

/// How samples are stored: Windows's `WAVEFORMATEX`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WaveFormat {
    /// The codec, such as [`WaveFormat::PCM`].
    pub tag: u16,
    /// Interleaved channels.
    pub channels: u16,
    /// Frames a second.
    pub sample_rate: u32,
    /// Average bytes a second.
    pub bytes_per_second: u32,
    /// Bytes in a frame, or in a block of a compressed codec.
    pub block_align: u16,
    /// Bits in one channel's sample.
    pub bits_per_sample: u16,
    /// All that follows those 16 bytes. XNA always has the two bytes of `cbSize` here, then the
    /// codec's own; [`WaveFormat::with_codec_data`] and [`WaveFormat::codec_data`] look after that.
    pub extension: Vec<u8>,
}

impl WaveFormat {
    /// The `WAVEFORMATEX` structure, as XNB and WAV files store it.
    pub fn to_bytes(&self) -> Vec<u8> {
        [
            bytemuck::bytes_of(&[self.tag, self.channels]),
            bytemuck::bytes_of(&[self.sample_rate, self.bytes_per_second]),
            bytemuck::bytes_of(&[self.block_align, self.bits_per_sample]),
            &self.extension,
        ]
        .concat()
    }

    /// Integer samples: unsigned at 8 bits, signed above.
    pub const PCM: u16 = 1;
    /// Microsoft's ADPCM.
    pub const MS_ADPCM: u16 = 2;
    /// 32-bit floats.
    pub const FLOAT: u16 = 3;
    /// IMA's ADPCM.
    pub const IMA_ADPCM: u16 = 0x11;
    /// The Xbox 360's codec.
    pub const XMA2: u16 = 0x166;

    /// Integer samples behind XNA's 18-byte header.
    pub fn pcm(channels: u16, sample_rate: u32, bits_per_sample: u16) -> Self {
        let block_align = channels * bits_per_sample.div_ceil(8);
        Self {
            tag: Self::PCM,
            channels,
            sample_rate,
            bytes_per_second: sample_rate * u32::from(block_align),
            block_align,
            bits_per_sample,
            extension: vec![0, 0],
        }
    }

    /// Sets the codec's own bytes, and the `cbSize` before them.
    pub fn with_codec_data(mut self, data: &[u8]) -> Self {
        self.extension = [&(data.len() as u16).to_le_bytes(), data].concat();
        self
    }

    /// The codec's own bytes, after `cbSize`.
    pub fn codec_data(&self) -> &[u8] {
        self.extension.get(2..).unwrap_or_default()
    }

    /// The codec's name, for messages.
    pub fn codec_name(&self) -> &'static str {
        match self.tag {
            Self::PCM => "PCM",
            Self::MS_ADPCM => "MS-ADPCM",
            Self::FLOAT => "float",
            Self::IMA_ADPCM => "IMA-ADPCM",
            Self::XMA2 => "XMA2",
            0x161 | 0x162 => "xWMA",
            0xFFFE => "extensible",
            _ => "unknown",
        }
    }
}

/// A sound held whole in memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SoundEffect {
    /// How `data` is stored.
    pub format: WaveFormat,
    /// The samples.
    pub data: Vec<u8>,
    /// The first frame of the loop.
    pub loop_start: u32,
    /// Frames in the loop.
    pub loop_length: u32,
    /// The length in milliseconds.
    pub duration_ms: u32,
}

/// Music streamed from a file beside the asset.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Song {
    /// The file, with its extension, relative to the asset's folder.
    pub file: String,
    /// The length in milliseconds.
    pub duration_ms: u32,
}

numbered! {
    /// What a video's sound holds, which decides whether the player's own music replaces it.
    VideoSoundtrackType {
        Music = 0,
        Dialog = 1,
        MusicAndDialog = 2,
    }
}

/// A video streamed from a file beside the asset.
#[derive(Debug, Clone, PartialEq)]
pub struct Video {
    /// The file, with its extension, relative to the asset's folder.
    pub file: String,
    /// The length in milliseconds.
    pub duration_ms: u32,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Frames a second.
    pub frames_per_second: f32,
    /// What the sound holds.
    pub soundtrack: VideoSoundtrackType,
}
