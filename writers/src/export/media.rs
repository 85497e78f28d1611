//! Sounds as WAV files; songs and videos as TOML files that name their media.

use cna_formats::{Song, SoundEffect, Video, WaveFormat};

use super::{Export, Style, float, quoted};

pub(super) fn wav(sound: &SoundEffect, style: Style) -> Export {
    let SoundEffect { format, data, loop_start, loop_length, duration_ms } = sound;
    let mut body = b"WAVE".to_vec();
    chunk(&mut body, b"fmt ", &format.to_bytes());
    if style == Style::Exact {
        let frames = (u64::from(*duration_ms) * u64::from(format.sample_rate)).div_ceil(1000);
        chunk(&mut body, b"fact", &(frames as u32).to_le_bytes());
    }
    // With no marker the loop is the whole sound, which stays right when an edit changes its length.
    let loop_ms = (u64::from(*loop_length) * 1000).checked_div(format.sample_rate.into());
    if style == Style::Exact || *loop_start != 0 || loop_ms != Some((*duration_ms).into()) {
        const MIDDLE_C: u32 = 60;
        let period = 1_000_000_000 / format.sample_rate.max(1);
        let last = loop_start.wrapping_add(*loop_length).wrapping_sub(1);
        let (sampler, marker) =
            ([0, 0, period, MIDDLE_C, 0, 0, 0, 1, 0], [0, 0, *loop_start, last, 0, 0]);
        chunk(&mut body, b"smpl", bytemuck::cast_slice(&[&sampler[..], &marker].concat()));
    }
    chunk(&mut body, b"data", data);
    let mut file = Vec::new();
    chunk(&mut file, b"RIFF", &body);
    let encoding = match (format.tag, style) {
        (WaveFormat::PCM, Style::Natural) => "pcm",
        (WaveFormat::MS_ADPCM, Style::Natural) => "adpcm",
        (WaveFormat::MS_ADPCM | WaveFormat::IMA_ADPCM, _) => "keep-adpcm",
        _ => "keep",
    };
    Export::new("sound-effect", "wav", file).set("encoding", encoding)
}

fn chunk(out: &mut Vec<u8>, name: &[u8; 4], body: &[u8]) {
    for part in [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]] {
        out.extend_from_slice(part);
    }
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
