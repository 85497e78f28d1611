//! Sounds as WAV files; songs and videos as TOML files that name their media.

use cna_formats::{Song, SoundEffect, Video, WaveFormat};

use super::{Export, Style, float, quoted};

pub(super) fn wav(sound: &SoundEffect, style: Style) -> Export {
    let SoundEffect { format, data, loop_start, loop_length, duration_ms } = sound;
    let frames = (u64::from(*duration_ms) * u64::from(format.sample_rate)).div_ceil(1000) as u32;
    // With no marker the loop is the whole sound, which stays right when an edit changes its length.
    let loop_ms = (u64::from(*loop_length) * 1000).checked_div(format.sample_rate.into());
    let is_marked =
        style == Style::Exact || *loop_start != 0 || loop_ms != Some((*duration_ms).into());
    let looped = is_marked.then_some((*loop_start, *loop_length));
    let file = wav_file(format, data, (style == Style::Exact).then_some(frames), looped);
    let encoding = match (format.tag, style) {
        (WaveFormat::PCM, Style::Natural) => "pcm",
        (WaveFormat::MS_ADPCM, Style::Natural) => "adpcm",
        (WaveFormat::MS_ADPCM | WaveFormat::IMA_ADPCM, _) => "keep-adpcm",
        (WaveFormat::PCM, _)
            if matches!((format.bits_per_sample, format.channels), (8 | 16, 1 | 2)) =>
        {
            "keep-pcm"
        }
        _ => "keep",
    };
    Export::new("sound-effect", "wav", file).set("encoding", encoding)
}

/// A WAV file, which may state its count of frames, and the start and length of a loop.
pub fn wav_file(
    format: &WaveFormat,
    data: &[u8],
    frames: Option<u32>,
    looped: Option<(u32, u32)>,
) -> Vec<u8> {
    const MIDDLE_C: u32 = 60;
    let (header, frames) = (format.to_bytes(), frames.map(u32::to_le_bytes));
    let sampler = looped.map(|(start, length)| {
        let (period, last) =
            (1_000_000_000 / format.sample_rate.max(1), start.wrapping_add(length).wrapping_sub(1));
        [&[0, 0, period, MIDDLE_C, 0, 0, 0, 1, 0][..], &[0, 0, start, last, 0, 0]].concat()
    });
    let mut chunks = vec![(b"fmt ", &header[..])];
    chunks.extend(frames.as_ref().map(|frames| (b"fact", &frames[..])));
    chunks.extend(sampler.as_ref().map(|sampler| (b"smpl", bytemuck::cast_slice(sampler))));
    chunks.push((b"data", data));
    riff(b"WAVE", &chunks)
}

/// A RIFF file of this form and these chunks.
pub fn riff(form: &[u8; 4], chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let len =
        chunks.iter().fold(form.len(), |len, (_, body)| len + 8 + body.len().next_multiple_of(2));
    let mut file = [b"RIFF", &(len as u32).to_le_bytes(), form].map(|part| &part[..]).concat();
    for (name, body) in chunks {
        for part in [&name[..], &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]] {
            file.extend_from_slice(part);
        }
    }
    file
}

pub(super) fn song(song: &Song) -> Export {
    let text =
        format!("[song]\nfile = {}\nmilliseconds = {}\n", quoted(&song.file), song.duration_ms);
    Export::new("media-link", "media", text)
}

pub(super) fn video(video: &Video) -> Export {
    let Video { file, duration_ms, width, height, frames_per_second, soundtrack } = video;
    let text = format!(
        "[video]\nfile = {}\nmilliseconds = {duration_ms}\nwidth = {width}\nheight = {height}\n\
         frames-per-second = {}\nsoundtrack = \"{soundtrack}\"\n",
        quoted(file),
        float(*frames_per_second),
    );
    Export::new("media-link", "media", text)
}
