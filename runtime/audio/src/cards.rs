//! The system's sound cards, through miniaudio, which loads the system's library at run time.

use std::fmt;

use maudio::backend::Backend;
use maudio::context::{Context, ContextBuilder, ContextOps, EnumerateControl};
use maudio::device::device_id::DeviceId;
use maudio::device::device_type::DeviceType;

/// Each system has only some of these. Without a list, miniaudio would end with one that is silent.
const BACKENDS: [Backend; 8] = [
    Backend::Wasapi,
    Backend::DSound,
    Backend::CoreAudio,
    Backend::Sndio,
    Backend::Oss,
    Backend::PulseAudio,
    Backend::Alsa,
    Backend::Aaudio,
];

pub(crate) fn context() -> maudio::MaResult<Context> {
    ContextBuilder::new().preferred_backends(BACKENDS).build()
}

/// One of the system's outputs or inputs of sound.
#[derive(Clone, PartialEq, Eq)]
pub struct SoundCard {
    /// What the system calls it.
    pub name: String,
    /// Whether the system uses it unless it is told otherwise.
    pub is_default: bool,
    pub(crate) id: DeviceId,
}

impl SoundCard {
    /// Those that play, for [`AudioDevice::open_on`](crate::AudioDevice::open_on).
    pub fn outputs() -> Vec<Self> {
        Self::list(DeviceType::Playback)
    }

    /// Those that record, for [`Microphone::on`](crate::Microphone::on).
    pub fn inputs() -> Vec<Self> {
        Self::list(DeviceType::Capture)
    }

    fn list(wanted: DeviceType) -> Vec<Self> {
        let mut cards = Vec::new();
        // A system without sound has none.
        let _ = context().and_then(|context| {
            context.enumerate_devices(|kind, card| {
                if kind == wanted {
                    cards.push(Self {
                        name: card.name().into(),
                        is_default: card.is_default(),
                        id: card.id(),
                    });
                }
                EnumerateControl::Continue
            })
        });
        cards
    }
}

impl fmt::Debug for SoundCard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SoundCard").field(&self.name).finish()
    }
}
