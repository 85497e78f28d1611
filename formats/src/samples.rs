//! Decodes the sample formats of WAV files: integers, floats, G.711, MS-ADPCM and IMA-ADPCM.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use crate::WaveFormat;

/// A stretch of sound: the samples of each channel, with full scale at 1.
pub type Planes = Vec<Vec<f32>>;

const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xfffe;

/// MS-ADPCM's standard predictors: weights of the last two samples, in 256ths.
pub const MS_PREDICTORS: [[i32; 2]; 7] =
    [[256, 0], [512, -256], [0, 0], [192, 64], [240, 0], [460, -208], [392, -232]];
/// How MS-ADPCM's step grows after a code of each magnitude, in 256ths.
pub const MS_ADAPTATION: [i32; 9] = [230, 230, 230, 230, 307, 409, 512, 614, 768];
/// MS-ADPCM's step never falls below this.
pub const MS_SMALLEST_STEP: i32 = 16;

const IMA_STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66,
    73, 80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449,
    494, 544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272,
    2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493,
    10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];

/// The left and right weight of each speaker, in the order of a WAV file's channel mask.
const SPEAKERS: [[f32; 2]; 11] = [
    [1.0, 0.0],               // front left
    [0.0, 1.0],               // front right
    [HALF_POWER, HALF_POWER], // front centre
    [0.0, 0.0],               // low-frequency effects
    [HALF_POWER, 0.0],        // back left
    [0.0, HALF_POWER],        // back right
    [1.0, 0.0],               // front left of centre
    [0.0, 1.0],               // front right of centre
    [0.5, 0.5],               // back centre
    [HALF_POWER, 0.0],        // side left
    [0.0, HALF_POWER],        // side right
];

/// The codec's tag, looking through an extensible header.
pub fn codec(format: &WaveFormat) -> u16 {
    match (format.tag, format.codec_data().get(6..8)) {
        (EXTENSIBLE, Some(&[low, high])) => u16::from_le_bytes([low, high]),
        (tag, _) => tag,
    }
}

/// The channel mask of an extensible header, or zero.
pub fn speakers(format: &WaveFormat) -> u32 {
    let mask = format.codec_data().get(2..).and_then(<[u8]>::first_chunk);
    mask.filter(|_| format.tag == EXTENSIBLE).map_or(0, |mask| u32::from_le_bytes(*mask))
}

/// What each of more than two channels gives to the left and the right of a stereo mix: the weights
/// of ITU-R BS.775, at a level that cannot clip. `speakers` is a mask, or zero for the usual layout.
pub fn stereo_weights(channels: usize, speakers: u32) -> Vec<[f32; 2]> {
    let mask = match channels {
        count if speakers.count_ones() as usize == count => speakers,
        4 => 0x33,
        5 => 0x37,
        7 => 0x70f,
        8 => 0x63f,
        _ => u32::MAX,
    };
    let weights: Vec<[f32; 2]> = (0..32)
        .filter(|bit| mask >> bit & 1 == 1)
        .map(|bit| SPEAKERS.get(bit).copied().unwrap_or([0.5, 0.5]))
        .take(channels)
        .collect();
    let total = |side: usize| weights.iter().map(|weight| weight[side]).sum::<f32>();
    let gain = 1.0 / total(0).max(total(1));
    weights.iter().map(|weight| weight.map(|weight| weight * gain)).collect()
}

/// The header of MS-ADPCM with the standard predictors, and an even number of frames in a block.
pub fn ms_adpcm_format(channels: u16, sample_rate: u32, block_frames: u16) -> WaveFormat {
    let block_align = channels * (block_frames / 2 + 6);
    let counts = [block_frames.into(), MS_PREDICTORS.len() as i32];
    let numbers = counts.iter().chain(MS_PREDICTORS.as_flattened());
    let codec_data: Vec<u8> = numbers.flat_map(|&number| (number as i16).to_le_bytes()).collect();
    let format = WaveFormat {
        tag: WaveFormat::MS_ADPCM,
        block_align,
        bytes_per_second: sample_rate * u32::from(block_align) / u32::from(block_frames),
        ..WaveFormat::pcm(channels, sample_rate, 4)
    };
    format.with_codec_data(&codec_data)
}

/// The bytes of one block that belong to each channel.
fn share(format: &WaveFormat) -> usize {
    usize::from(format.block_align.checked_div(format.channels).unwrap_or(0))
}

/// Whether [`decode`] can read this format.
pub fn is_known(format: &WaveFormat) -> bool {
    let share = share(format);
    let fits = match codec(format) {
        WaveFormat::PCM => (1..=4).contains(&share),
        WaveFormat::FLOAT => matches!(share, 4 | 8),
        A_LAW | MU_LAW => share == 1,
        WaveFormat::MS_ADPCM => share >= 7,
        WaveFormat::IMA_ADPCM => share >= 4 && format.bits_per_sample == 4,
        _ => false,
    };
    fits && format.block_align.is_multiple_of(format.channels)
}

/// The frames in `len` bytes of a known format. The last block of ADPCM may be short.
pub fn frames(format: &WaveFormat, len: u64) -> u64 {
    let (block, channels) = (u64::from(format.block_align), u64::from(format.channels));
    let in_block = |len: u64| match (codec(format), len / channels) {
        (WaveFormat::MS_ADPCM, 7..) => 2 + (len - 7 * channels) * 2 / channels,
        (WaveFormat::IMA_ADPCM, share @ 4..) => 1 + (share - 4) / 4 * 8,
        (WaveFormat::MS_ADPCM | WaveFormat::IMA_ADPCM, _) => 0,
        _ => len / block,
    };
    len / block * in_block(block) + in_block(len % block)
}

/// The predictors that an MS-ADPCM header lists, or the standard ones if it lists none.
pub fn ms_predictors(format: &WaveFormat) -> Vec<[i32; 2]> {
    let listed = format.codec_data().get(4..).unwrap_or_default().as_chunks::<4>().0;
    match listed {
        [] => MS_PREDICTORS.to_vec(),
        _ => listed.iter().map(|pair| [0, 2].map(|offset| short(pair, offset))).collect(),
    }
}

/// Decodes `data` of a known format, from the start of a block. `None` if a block is not valid.
pub fn decode(format: &WaveFormat, data: &[u8]) -> Option<Planes> {
    let (block_len, share) = (usize::from(format.block_align), share(format));
    let channels = usize::from(format.channels);
    let plane = |channel: usize| {
        let samples = data.chunks_exact(block_len).map(|frame| &frame[channel * share..][..share]);
        let integer = |bytes| i32::from_le_bytes(bytes) as f32 / -(i32::MIN as f32);
        let plane: Vec<f32> = match (codec(format), share) {
            (WaveFormat::PCM, 1) => samples.map(|s| integer([0, 0, 0, s[0] ^ 0x80])).collect(),
            (WaveFormat::PCM, 2) => samples.map(|s| integer([0, 0, s[0], s[1]])).collect(),
            (WaveFormat::PCM, _) if share == 3 || is_low_aligned(format, data) => {
                samples.map(|s| integer([0, s[0], s[1], s[2]])).collect()
            }
            (WaveFormat::PCM, _) => samples.map(|s| integer([s[0], s[1], s[2], s[3]])).collect(),
            (WaveFormat::FLOAT, 4) => {
                samples.map(|s| finite(f32::from_le_bytes([s[0], s[1], s[2], s[3]]))).collect()
            }
            (WaveFormat::FLOAT, _) => {
                samples.map(|s| finite(bytemuck::pod_read_unaligned::<f64>(s) as f32)).collect()
            }
            (A_LAW, _) => samples.map(|s| scaled(a_law(s[0]))).collect(),
            (MU_LAW, _) => samples.map(|s| scaled(mu_law(s[0]))).collect(),
            _ => {
                let mut plane = vec![0; frames(format, data.len() as u64) as usize];
                Adpcm::of(format)?.decode(data, channel, &mut plane)?;
                plane.into_iter().map(|sample| scaled(sample.into())).collect()
            }
        };
        Some(plane)
    };
    (0..channels).map(plane).collect()
}

/// Whether four-byte samples have 24 bits at their low end, as ALSA's recorder writes them. Under
/// an extensible header they should be at the high end, and then the lowest byte is always zero.
fn is_low_aligned(format: &WaveFormat, data: &[u8]) -> bool {
    let samples = data.as_chunks::<4>().0;
    match format.tag {
        EXTENSIBLE => {
            format.codec_data().starts_with(&[24, 0])
                && samples.iter().all(|sample| sample[3] == 0)
                && samples.iter().any(|sample| sample[0] != 0)
        }
        _ => format.bits_per_sample == 24,
    }
}

/// A decoder of either kind of ADPCM. Decoding allocates nothing.
#[derive(Debug, Clone)]
pub struct Adpcm {
    /// MS-ADPCM's. IMA's has none.
    predictors: Option<Vec<[i32; 2]>>,
    channels: usize,
    /// Bytes in a block.
    pub block_len: usize,
    /// Frames in a block.
    pub block_frames: usize,
}

impl Adpcm {
    /// The decoder for a known format, if that is ADPCM.
    pub fn of(format: &WaveFormat) -> Option<Self> {
        Some(Self {
            predictors: match codec(format) {
                WaveFormat::MS_ADPCM => Some(ms_predictors(format)),
                WaveFormat::IMA_ADPCM => None,
                _ => return None,
            },
            channels: format.channels.into(),
            block_len: format.block_align.into(),
            block_frames: frames(format, format.block_align.into()) as usize,
        })
    }

    /// The offset of the first block whose header [`decode`](Self::decode) would refuse.
    pub fn first_bad_block(&self, data: &[u8]) -> Option<usize> {
        let (stride, start, limit) = match &self.predictors {
            Some(predictors) => (1, 0, predictors.len()),
            None => (4, 2, IMA_STEPS.len()),
        };
        let is_bad = |block: &[u8]| {
            let mut numbers = block.iter().skip(start).step_by(stride).take(self.channels);
            numbers.any(|&number| usize::from(number) >= limit)
        };
        data.chunks(self.block_len).position(is_bad).map(|block| block * self.block_len)
    }

    /// Fills `plane` with one channel of `data`, which starts at a block and holds at least that
    /// many [`frames`]. `None` if a block is not valid.
    pub fn decode(&self, data: &[u8], channel: usize, plane: &mut [i16]) -> Option<()> {
        for (block, plane) in data.chunks(self.block_len).zip(plane.chunks_mut(self.block_frames)) {
            match &self.predictors {
                Some(predictors) => decode_ms(block, channel, self.channels, predictors, plane)?,
                None => decode_ima(block, channel, self.channels, plane)?,
            }
        }
        Some(())
    }
}

fn decode_ms(
    block: &[u8],
    channel: usize,
    channels: usize,
    predictors: &[[i32; 2]],
    plane: &mut [i16],
) -> Option<()> {
    let [a, b] = predictors.get(usize::from(block[channel]))?.map(i64::from);
    let [mut step, mut last, mut older] =
        [0, 1, 2].map(|field| short(block, channels + 2 * (field * channels + channel)));
    let (first, rest) = plane.split_at_mut(plane.len().min(2));
    first.copy_from_slice(&[older as i16, last as i16][..first.len()]);
    let (codes, mut nibble) = (&block[7 * channels..], channel);
    for sample in rest {
        let code = i32::from((codes[nibble / 2] << (nibble % 2 * 4)) as i8 >> 4);
        let prediction = ((i64::from(last) * a + i64::from(older) * b) / 256) as i32;
        (older, last) = (last, clipped(prediction + code * step));
        step = ((MS_ADAPTATION[code.unsigned_abs() as usize] * step) >> 8)
            .clamp(MS_SMALLEST_STEP, i32::MAX / 768);
        *sample = last as i16;
        nibble += channels;
    }
    Some(())
}

fn decode_ima(block: &[u8], channel: usize, channels: usize, plane: &mut [i16]) -> Option<()> {
    let mut words = block.as_chunks::<4>().0.iter().skip(channel).step_by(channels);
    let header = words.next()?;
    let (mut sample, mut index) = (short(header, 0), usize::from(header[2]));
    plane[0] = sample as i16;
    let codes = words.flatten().flat_map(|byte| [byte & 15, byte >> 4]);
    for (decoded, code) in plane[1..].iter_mut().zip(codes) {
        let change = ((2 * i32::from(code & 7) + 1) * IMA_STEPS.get(index)?) >> 3;
        sample = clipped(if code & 8 == 0 { sample + change } else { sample - change });
        index = match usize::from(code & 7) {
            ..4 => index.saturating_sub(1),
            large => (index + 2 * (large - 3)).min(IMA_STEPS.len() - 1),
        };
        *decoded = sample as i16;
    }
    Some(())
}

fn a_law(byte: u8) -> i32 {
    let (exponent, mantissa) = ((byte ^ 0x55) >> 4 & 7, i32::from((byte ^ 0x55) & 15) << 4);
    let magnitude = if exponent == 0 { mantissa + 8 } else { (mantissa + 0x108) << (exponent - 1) };
    if byte & 0x80 == 0 { -magnitude } else { magnitude }
}

fn mu_law(byte: u8) -> i32 {
    let magnitude = (((i32::from(!byte & 15) << 3) + 0x84) << (!byte >> 4 & 7)) - 0x84;
    if byte & 0x80 == 0 { -magnitude } else { magnitude }
}

fn short(bytes: &[u8], offset: usize) -> i32 {
    i16::from_le_bytes([bytes[offset], bytes[offset + 1]]).into()
}

fn clipped(sample: i32) -> i32 {
    sample.clamp(i16::MIN.into(), i16::MAX.into())
}

fn scaled(sample: i32) -> f32 {
    sample as f32 / 32768.0
}

/// Keeps infinities and absurd levels away from filters and encoders, which would spread them.
#[inline]
pub fn finite(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-64.0, 64.0) }
}
