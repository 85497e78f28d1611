//! Sound effects: copied when the target plays them as they are, and converted otherwise.

use std::ops::Range;

use cna_formats::{SoundEffect, Target, WaveFormat, samples};
use cna_importers::audio::{self, Sound, Wave};
use cna_pipeline::{Context, Diagnostic, Processor, Result, Settings};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::retime::{Clip, ClipSamples, RATES, Retimed};
use super::{Quality, adpcm, downmix};

/// Samples in all channels of a WAV file that is used as it lies: 93 minutes of stereo at 48 kHz.
const MAX_STORED_SAMPLES: u64 = 1 << 29;
/// The same of any other sound, where each takes ten bytes of memory and a small file can hold many.
const MAX_DECODED_SAMPLES: u64 = 1 << 27;
const FRAMES_PER_TASK: usize = 1 << 14;

/// How a sound effect's samples are stored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// At the best quality, as in the source if the target plays that, else PCM. Below it, ADPCM.
    #[default]
    Auto,
    /// 8-bit or 16-bit integers.
    Pcm,
    /// MS-ADPCM, at a little over a quarter of the size.
    Adpcm,
    /// A WAV file's `fmt ` and `data` chunks exactly, whether or not the target plays them. The
    /// loop is the `smpl` chunk's, unchecked, and a `fact` chunk gives the duration.
    Keep,
    /// `Keep` for a WAV file in either kind of ADPCM, and `Adpcm` for any other sound.
    KeepAdpcm,
    /// `Keep` for a mono or stereo WAV file of 8-bit or 16-bit integers, and `Pcm` for any other sound.
    KeepPcm,
}

/// The settings of [`SoundEffectProcessor`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct SoundEffectSettings {
    /// The runtime, which decides what can be copied.
    pub target: Target,
    /// Chooses the encoding and the rate, unless those are set.
    pub quality: Quality,
    /// How samples are stored.
    pub encoding: Encoding,
    /// Frames a second.
    pub sample_rate: Option<u32>,
}

impl Settings for SoundEffectSettings {
    fn check(&self) -> Result<()> {
        let problem = match self.sample_rate {
            Some(_) if self.encoding == Encoding::Keep => {
                "`sample-rate` cannot go with `encoding = \"keep\"`".into()
            }
            Some(rate) if !RATES.contains(&rate) => {
                format!(
                    "`sample-rate` is {rate}, but XNA plays {} to {} Hz",
                    RATES.start(),
                    RATES.end()
                )
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error("bad-setting", problem))
    }
}

impl SoundEffectSettings {
    fn rate(&self, source: u32) -> u32 {
        let source = source.min(*RATES.end());
        let reduced = match self.quality {
            Quality::Best => source,
            Quality::Medium => source * 3 / 4,
            Quality::Low => source / 2,
        };
        self.sample_rate.unwrap_or(reduced.max(*RATES.start()))
    }

    fn keeps(&self, format: Option<&WaveFormat>) -> bool {
        let plays =
            |it: &&WaveFormat| self.target != Target::Xna || RATES.contains(&it.sample_rate);
        let form = format.filter(plays).map(|it| (it.tag, it.bits_per_sample, it.channels));
        matches!(
            (self.encoding, form),
            (Encoding::Keep, _)
                | (Encoding::KeepAdpcm, Some((WaveFormat::MS_ADPCM | WaveFormat::IMA_ADPCM, ..)))
                | (Encoding::KeepPcm, Some((WaveFormat::PCM, 8 | 16, 1 | 2)))
        )
    }

    fn wants_adpcm(&self) -> bool {
        matches!(self.encoding, Encoding::Adpcm | Encoding::KeepAdpcm)
            || (self.encoding == Encoding::Auto && self.quality != Quality::Best)
    }

    /// Whether the file's samples are already what these settings ask for, and the target plays them.
    fn can_copy(&self, wave: &Wave, marked_loop: Option<&Range<u64>>) -> bool {
        let format = &wave.format;
        let is_packed = u32::from(format.block_align) * 8
            == u32::from(format.channels) * u32::from(format.bits_per_sample);
        let plays = match (format.tag, format.bits_per_sample) {
            _ if wave.frames().is_none() => return false,
            (WaveFormat::PCM, 8 | 16) => is_packed && !self.wants_adpcm(),
            (WaveFormat::FLOAT, 32) => {
                is_packed
                    && !self.wants_adpcm()
                    && self.encoding == Encoding::Auto
                    && self.target != Target::Xna
            }
            (WaveFormat::MS_ADPCM, 4) => {
                // Players ignore the header's predictors, and move loop markers to block boundaries.
                let block = samples::frames(format, format.block_align.into());
                let xaudio_plays = block.is_power_of_two()
                    && (32..=512).contains(&block)
                    && !format.codec_data().is_empty();
                !matches!(self.encoding, Encoding::Pcm | Encoding::KeepPcm)
                    && (self.target != Target::Xna || xaudio_plays)
                    && samples::ms_predictors(format) == samples::MS_PREDICTORS
                    && marked_loop
                        .is_none_or(|marked| marked.start % block == 0 && marked.end % block == 0)
            }
            _ => false,
        };
        plays
            && format.channels <= 2
            && self.rate(format.sample_rate) == format.sample_rate
            && wave.data_len().is_multiple_of(format.block_align.into())
    }
}

/// Makes a [`SoundEffect`].
#[derive(Debug, Clone, Copy, Default)]
pub struct SoundEffectProcessor;

impl Processor for SoundEffectProcessor {
    type Settings = SoundEffectSettings;
    type Input = Sound;
    type Output = SoundEffect;

    fn process(
        &self,
        sound: Sound,
        settings: &SoundEffectSettings,
        context: &mut Context,
    ) -> Result<SoundEffect> {
        if settings.keeps(sound.wave().map(|wave| &wave.format)) {
            let wave = sound.wave().ok_or_else(|| {
                Diagnostic::error("bad-setting", "`encoding = \"keep\"` needs a WAV file")
                    .with_help("leave `encoding` out to have the sound decoded")
            })?;
            let mut kept = copy(wave, wave.format.clone(), wave.marked_loop.clone(), context)?;
            if let Some(frames) = wave.stated_frames {
                kept.duration_ms = milliseconds(frames, &kept.format);
            }
            return Ok(kept);
        }
        let marked_loop = sound.wave().and_then(|wave| usable_loop(wave, context));
        match sound.wave() {
            Some(wave) if wave.frames() == Some(0) => Err(audio::empty()),
            Some(wave) if settings.can_copy(wave, marked_loop.as_ref()) => {
                let WaveFormat { tag, channels, sample_rate, bits_per_sample, .. } = wave.format;
                let format = match tag {
                    WaveFormat::MS_ADPCM => {
                        wave.format.clone().with_codec_data(wave.format.codec_data())
                    }
                    _ => WaveFormat {
                        tag,
                        ..WaveFormat::pcm(channels, sample_rate, bits_per_sample)
                    },
                };
                copy(wave, format, marked_loop, context)
            }
            _ => {
                let clip = decode(sound, marked_loop, context)?;
                let block = settings.wants_adpcm().then_some(adpcm::FRAMES_PER_BLOCK);
                let rate = settings.rate(clip.rate);
                Ok(convert(clip, rate, block, context))
            }
        }
    }
}

/// The file's loop, cut to the length of the sound.
pub(super) fn usable_loop(wave: &Wave, context: &mut Context) -> Option<Range<u64>> {
    // A loop whose first frame is its last is an editor's way to say that there is none.
    let marked = wave.marked_loop.clone().filter(|marked| marked.end != marked.start + 1)?;
    let frames = wave.frames().unwrap_or(u64::MAX);
    let mut warn = |message: String| {
        context.report(
            Diagnostic::warning("audio-loop", message)
                .with_help("mark one forward loop inside the sound"),
        );
    };
    if wave.has_other_loops {
        warn("XNA plays one loop, forwards, so only the first is used, in that direction".into());
    }
    let usable = marked.start..marked.end.min(frames);
    // Many editors write the frame after the loop where the format asks for its last.
    if usable.is_empty() || marked.end - 1 > frames {
        let outcome = if usable.is_empty() { "is ignored" } else { "is cut short" };
        warn(format!(
            "the loop from frame {} to {} does not fit the sound's {frames} frames, and {outcome}",
            marked.start,
            marked.end - 1
        ));
    }
    (!usable.is_empty()).then_some(usable)
}

fn check_length(samples: u64, most: u64) -> Result<()> {
    if samples <= most {
        return Ok(());
    }
    let message =
        format!("a sound effect is held in memory, and this one may have at most {most} samples");
    Err(Diagnostic::error("audio-limit", message)
        .with_help("build it with `as = \"song\"`, which streams"))
}

pub(super) fn copy(
    wave: &Wave,
    format: WaveFormat,
    marked_loop: Option<Range<u64>>,
    context: &mut Context,
) -> Result<SoundEffect> {
    let frames = wave.frames().or(wave.stated_frames).unwrap_or(0);
    check_length(
        (frames * u64::from(format.channels)).max(wave.data_len() / 2),
        MAX_STORED_SAMPLES,
    )?;
    context.reserve(wave.data_len());
    Ok(assemble(format, wave.data()?, frames, marked_loop.unwrap_or(0..frames)))
}

fn assemble(format: WaveFormat, data: Vec<u8>, frames: u64, looped: Range<u64>) -> SoundEffect {
    SoundEffect {
        duration_ms: milliseconds(frames, &format),
        loop_start: looped.start as u32,
        loop_length: looped.end.wrapping_sub(looped.start) as u32,
        format,
        data,
    }
}

fn milliseconds(frames: u64, format: &WaveFormat) -> u32 {
    (frames * 1000 / u64::from(format.sample_rate)) as u32
}

pub(super) fn decode(
    sound: Sound,
    marked_loop: Option<Range<u64>>,
    context: &mut Context,
) -> Result<Clip> {
    if let Some(wave) = sound.wave() {
        let samples = wave.frames().unwrap_or(0) * u64::from(wave.format.channels.min(2));
        let WaveFormat { tag, channels, sample_rate: rate, block_align, .. } = wave.format;
        let is_plain = tag == WaveFormat::PCM && matches!((channels, block_align), (1, 2) | (2, 4));
        if is_plain && RATES.contains(&rate) && wave.frames() != Some(0) {
            check_length(samples, MAX_STORED_SAMPLES)?;
            context.reserve(2 * wave.data_len());
            let samples = ClipSamples::Integers { bytes: wave.data()?, channels: channels.into() };
            let marked_loop = marked_loop.map(|marked| marked.start as usize..marked.end as usize);
            return Ok(Clip { samples, rate, marked_loop });
        }
        check_length(samples, MAX_DECODED_SAMPLES)?;
    }
    let mut stream = audio::decode(sound, context)?;
    let layout = stream.layout;
    let mut planes = vec![Vec::new(); downmix::channels(layout, context)];
    while let Some(block) = stream.next_block()? {
        let samples = (block[0].len() * planes.len()) as u64;
        // The floats, with room to grow, and the result.
        context.reserve(samples * 10);
        for (plane, mut samples) in
            planes.iter_mut().zip(downmix::to_stereo(block, layout.speakers))
        {
            plane.append(&mut samples);
        }
        check_length((planes[0].len() * planes.len()) as u64, MAX_DECODED_SAMPLES)?;
    }
    audio::finish(stream, context)?;
    let frames = planes[0].len();
    if frames == 0 {
        return Err(audio::empty());
    }
    let marked_loop =
        marked_loop.map(|marked| marked.start as usize..(marked.end as usize).min(frames));
    Ok(Clip {
        samples: ClipSamples::Floats(planes),
        rate: layout.rate,
        marked_loop: marked_loop.filter(|marked| !marked.is_empty()),
    })
}

/// Makes ADPCM if `block` gives the frames in one, and else PCM.
pub(super) fn convert(
    clip: Clip,
    rate: u32,
    block: Option<u16>,
    context: &mut Context,
) -> SoundEffect {
    let channels = clip.channels();
    let finish = |format, data, retimed: Retimed| {
        let Range { start, end } = retimed.looped;
        assemble(format, data, retimed.frames as u64, start as u64..end as u64)
    };
    if let Some(block) = block {
        if let Some(retimed) = clip.retimed(rate, block.into()) {
            let data = adpcm::encode(channels, retimed.frames, block, |channel, first, output| {
                retimed.read(channel, first, output)
            });
            return finish(
                samples::ms_adpcm_format(channels as u16, retimed.rate, block),
                data,
                retimed,
            );
        }
        let message =
            "the sound or its loop is too short to fill ADPCM blocks, so it is stored as PCM";
        context.report(Diagnostic::note("audio-not-compressed", message));
    }
    let Some(retimed) = clip.retimed(rate, 1) else {
        let message = format!("the loop is shorter than a frame at {rate} Hz, and is ignored");
        context.report(Diagnostic::warning("audio-loop", message));
        // A sound without markers always fits.
        return convert(Clip { marked_loop: None, ..clip }, rate, None, context);
    };
    let mut data = vec![0; 2 * channels * retimed.frames];
    data.par_chunks_mut(2 * channels * FRAMES_PER_TASK).enumerate().for_each(|(task, data)| {
        let mut plane = vec![0.0; data.len() / (2 * channels)];
        for channel in 0..channels {
            retimed.read(channel, task * FRAMES_PER_TASK, &mut plane);
            for (bytes, &sample) in
                data.as_chunks_mut().0[channel..].iter_mut().step_by(channels).zip(&plane)
            {
                *bytes = quantise(sample).to_le_bytes();
            }
        }
    });
    finish(WaveFormat::pcm(channels as u16, retimed.rate, 16), data, retimed)
}

fn quantise(sample: f32) -> i16 {
    // The cast saturates. `round` would call the C library where SSE4.1 is not assumed.
    (sample * 32768.0 + 0.5f32.copysign(sample)) as i16
}
