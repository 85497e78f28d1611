//! Sound effects, streams and XACT cues: `Microsoft.Xna.Framework.Audio`.
//!
//! ```no_run
//! use cna::audio::{AudioDevice, SoundEffect};
//!
//! let device = AudioDevice::silent();
//! let content = cna::ContentManager::new("Content/bin")?;
//! content.load::<SoundEffect>("sounds/jump")?.get().play(&device)?;
//! content.open_banks(&device, "audio/game")?.play_cue("music")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use cna_audio::*;
use cna_formats as formats;

use crate::{Asset, ContentManager, LoadContext, LoadError, LoadErrorKind, Types, Value};

/// A reload changes what the handle gives. Instances keep the sound that they were made from.
impl Asset for SoundEffect {
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        Ok(Self::new(formats::SoundEffect::from_value(value, context)?)?)
    }

    fn declare(types: &mut Types) -> formats::Type {
        formats::SoundEffect::declare(types)
    }
}

impl ContentManager {
    /// Opens an XACT project's settings, with the banks beside them. `name` is the path of the
    /// `.xgs` file in the content folder, without its extension and in any letter case.
    pub fn open_banks(&self, device: &AudioDevice, name: &str) -> Result<Banks, LoadError> {
        let path = self.find_file(&format!("{name}.xgs")).map_err(|error| error.kind);
        path.and_then(|path| Ok(Banks::open(device, path)?)).map_err(LoadError::of(name))
    }
}
