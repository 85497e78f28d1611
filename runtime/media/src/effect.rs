//! Sound effects from files that were not compiled.

use std::path::Path;
use std::time::Duration;

use cna_audio::SoundEffect;

use crate::song::{Reader, Start};
use crate::{MediaError, Song};

/// A gibibyte, which is an hour and a half of stereo at 48 kHz.
const MAX_SAMPLES: usize = 1 << 29;

/// Decodes all of any file that a [`Song`] can be, to 16 bits, with the loop that it marks. This is
/// XNA's `SoundEffect.FromStream`.
pub fn read_sound_effect(path: impl AsRef<Path>) -> Result<SoundEffect, MediaError> {
    let song = Song::new(path.as_ref(), Duration::ZERO);
    let mut reader = Reader::open(&song, Start::Frame(0))?;
    let channels: u16 = if reader.is_mono() { 1 } else { 2 };
    let (mut block, mut samples) = (Vec::new(), Vec::new());
    while reader.read(&mut block, u64::MAX)? {
        let decoded = block.iter().flat_map(|frame| &frame[..usize::from(channels)]);
        if samples.len() + block.len() * usize::from(channels) > MAX_SAMPLES {
            return Err(MediaError::TooLong(song.path));
        }
        samples.extend(decoded.map(|sample| (sample * 32768.0).round() as i16));
    }
    let [start, end] =
        [reader.repeated.start, reader.repeated.end].map(|it| it.min(reader.position) as u32);
    Ok(SoundEffect::from_pcm_with_loop(&samples, reader.rate(), channels, start..end)?)
}
