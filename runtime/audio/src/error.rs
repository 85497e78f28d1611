//! What can go wrong with sound.

use std::io;
use std::path::{Path, PathBuf};

use cna_formats::xact::BankError;

use crate::MAX_VOICES;

/// Why a sound could not be made or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AudioError {
    /// XNA's `NoAudioHardwareException`.
    #[error("no sound device could be opened: {0}")]
    NoDevice(String),
    /// XNA's `NoMicrophoneConnectedException`.
    #[error("no microphone could be opened: {0}")]
    NoMicrophone(String),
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
    /// A bank's file could not be read.
    #[error("cannot read {}: {reason}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        reason: io::Error,
    },
    /// A bank is damaged.
    #[error("{}: {reason}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        reason: BankError,
    },
    /// Banks do not belong together.
    #[error("{0}; use settings and banks from one build")]
    Mismatch(String),
    /// A cue uses a wave that cannot be played.
    #[error(
        "wave {index} of the bank `{bank}` is {codec}, which cannot be played; unpack the bank and build it again"
    )]
    UnplayableWave {
        /// The wave bank's name.
        bank: String,
        /// The wave's place in it.
        index: u16,
        /// The codec's name.
        codec: &'static str,
    },
    /// Nothing has the name.
    #[error("there is no {kind} `{name}`")]
    NotFound {
        /// What was looked for, such as `cue`.
        kind: &'static str,
        /// The name.
        name: String,
    },
    /// A variable cannot be used in that way.
    #[error("the variable `{name}` {reason}")]
    Variable {
        /// Its name.
        name: String,
        /// Why.
        reason: &'static str,
    },
    /// An instance of a cue plays once.
    #[error("this instance of `{0}` has been played or stopped; ask the bank for another")]
    AlreadyPlayed(String),
}

impl AudioError {
    pub(crate) fn not_found(kind: &'static str, name: &str) -> Self {
        Self::NotFound { kind, name: name.into() }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        |reason| Self::Io { path: path.into(), reason }
    }

    pub(crate) fn damaged(path: &Path) -> impl Fn(BankError) -> Self {
        |reason| Self::Damaged { path: path.into(), reason }
    }
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, AudioError> {
    std::fs::read(path).map_err(AudioError::io(path))
}

pub(crate) fn check_layout(sample_rate: u32, channels: u16, most: u16) -> Result<(), AudioError> {
    let fits = (1..=most).contains(&channels) && (1..=768_000).contains(&sample_rate);
    fits.then_some(()).ok_or(AudioError::Layout { channels, sample_rate })
}
