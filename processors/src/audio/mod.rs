//! Sounds to `SoundEffect` and `Song`.

pub mod adpcm;
mod bank;
mod downmix;
mod effect;
mod resample;
mod retime;
mod song;

use serde::{Deserialize, Serialize};

pub use bank::{BankEncoding, bank_wave};
pub use effect::{Encoding, SoundEffectProcessor, SoundEffectSettings};
pub use song::{SongProcessor, SongSettings};

/// XNA's `ConversionQuality`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quality {
    /// Sound effects are not compressed. Songs take about 192 kbit/s.
    #[default]
    #[serde(alias = "default")]
    Best,
    /// Sound effects are MS-ADPCM at three quarters of their rate. Songs take about 128 kbit/s.
    Medium,
    /// Sound effects are MS-ADPCM at half their rate. Songs take about 96 kbit/s.
    Low,
}
