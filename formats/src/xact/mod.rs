//! XACT's three files: global settings (`.xgs`), sound banks (`.xsb`) and wave banks (`.xwb`).
//!
//! Content versions 45 (XNA 3.1) and 46 (XNA 4.0) are read, in either byte order. Times are in
//! milliseconds and pitches in cents.

/// An enumeration that banks store by its members' positions.
macro_rules! coded {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $member:ident,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name {
            $($(#[$doc])* $member,)*
        }

        impl $crate::xact::Coded for $name {
            const ALL: &'static [Self] = &[$(Self::$member,)*];
        }
    };
}

mod common;
mod input;
pub mod layout;
mod read_settings;
mod read_sounds;
mod read_waves;
mod settings;
mod sounds;
mod waves;

pub use common::*;
pub use input::BankError;
pub use settings::*;
pub use sounds::*;
pub use waves::*;

/// One of the three files.
#[derive(Debug, Clone, PartialEq)]
pub enum Bank {
    /// An `.xgs` file.
    Settings(GlobalSettings),
    /// An `.xsb` file.
    Sounds(SoundBank),
    /// An `.xwb` file.
    Waves(WaveBank),
}

impl Bank {
    /// The extensions of the three, in the order above.
    pub const EXTENSIONS: [&str; 3] = ["xgs", "xsb", "xwb"];

    /// Reads a file by its signature. `None` if it has none of XACT's.
    pub fn read(file: &[u8]) -> Option<Result<Self, BankError>> {
        let is = |signature| ByteOrder::of(file, signature).is_some();
        Some(match () {
            () if is(layout::SETTINGS_SIGNATURE) => GlobalSettings::read(file).map(Self::Settings),
            () if is(layout::SOUNDS_SIGNATURE) => SoundBank::read(file).map(Self::Sounds),
            () if is(layout::WAVES_SIGNATURE) => {
                WaveBank::read(file, file.len() as u64).map(Self::Waves)
            }
            () => return None,
        })
    }

    /// What the file says about itself.
    pub fn header(&self) -> Header {
        match self {
            Self::Settings(settings) => settings.header,
            Self::Sounds(sounds) => sounds.header,
            Self::Waves(waves) => waves.header,
        }
    }
}
