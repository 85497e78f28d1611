//! What can go wrong with sound.

use crate::MAX_VOICES;

/// Why a sound could not be made or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AudioError {
    /// XNA's `NoAudioHardwareException`.
    #[error("no sound device could be opened: {0}")]
    NoDevice(String),
    /// XNA's `InstancePlayLimitException`.
    #[error("{MAX_VOICES} voices are already playing")]
    TooManyVoices,
    /// The codec is one that only Microsoft's systems decode, or the header contradicts itself.
    #[error("{codec} in this layout cannot be played; build the sound as PCM or ADPCM")]
    Unplayable {
        /// Its name.
        codec: &'static str,
    },
    /// The rate or the number of channels is out of range.
    #[error("{channels} channels at {sample_rate} Hz cannot be played")]
    Layout {
        /// Samples in a frame.
        channels: u16,
        /// Frames a second.
        sample_rate: u32,
    },
    /// The samples are damaged.
    #[error("the ADPCM block at byte {offset} of the samples has a bad header")]
    BadBlock {
        /// Where the block starts.
        offset: usize,
    },
    /// A buffer ends inside a frame.
    #[error("{samples} samples are not a whole number of frames of {channels} channels")]
    PartialFrame {
        /// The buffer's length.
        samples: usize,
        /// Samples in a frame.
        channels: u16,
    },
    /// XNA's limit on a dynamic sound's queue.
    #[error("{0} buffers are already waiting to be played")]
    TooManyBuffers(usize),
}

pub(crate) fn check_layout(sample_rate: u32, channels: u16, most: u16) -> Result<(), AudioError> {
    let fits = (1..=most).contains(&channels) && (1..=768_000).contains(&sample_rate);
    fits.then_some(()).ok_or(AudioError::Layout { channels, sample_rate })
}
