//! Sound banks.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use cna_formats::xact::{self, Choice};

use super::choose::Chooser;
use super::engine::Settings;
use super::limits::Room;
use super::{AudioEngine, Cue};
use crate::error::read_file;
use crate::{AudioEmitter, AudioError, AudioListener};

/// The cues of an `.xsb` file. Clones are the same bank.
#[derive(Clone)]
pub struct SoundBank {
    engine: AudioEngine,
    bank: Arc<Bank>,
}

/// A sound bank and what it remembers, as the mixer sees them.
pub struct Bank {
    pub data: xact::SoundBank,
    pub settings: Arc<Settings>,
    cue_indices: HashMap<String, usize>,
    /// For each cue.
    pub rooms: Box<[Room]>,
    pub cue_choosers: Box<[Chooser]>,
    /// For each play event of each sound.
    pub wave_choosers: Box<[Box<[Arc<Chooser>]>]>,
}

impl SoundBank {
    /// Reads an `.xsb` file. Its wave banks need not be open until a cue is asked for.
    pub fn open(engine: &AudioEngine, path: impl AsRef<Path>) -> Result<Self, AudioError> {
        Self::new(engine, &read_file(path.as_ref())?, path.as_ref())
    }

    /// Reads the bytes of such a file.
    pub fn from_bytes(engine: &AudioEngine, bytes: &[u8]) -> Result<Self, AudioError> {
        Self::new(engine, bytes, Path::new("the sound bank"))
    }

    fn new(engine: &AudioEngine, bytes: &[u8], path: &Path) -> Result<Self, AudioError> {
        let data = xact::SoundBank::read(bytes).map_err(AudioError::damaged(path))?;
        let settings = engine.0.settings.clone();
        if let Some(problem) = data.mismatch(&settings.data) {
            return Err(AudioError::Mismatch(format!("{}: {problem}", path.display())));
        }
        let variations = |cue: &xact::Cue| {
            if let Choice::Varied { sounds, .. } = &cue.choice { sounds.len() } else { 0 }
        };
        let choosers = |sound: &xact::Sound| {
            sound.plays().map(|play| Arc::new(Chooser::new(play.waves.len()))).collect()
        };
        let bank = Bank {
            settings,
            cue_indices: data
                .cues
                .iter()
                .enumerate()
                .rev()
                .map(|(index, cue)| (cue.name.clone(), index))
                .collect(),
            rooms: data.cues.iter().map(|_| Room::default()).collect(),
            cue_choosers: data.cues.iter().map(|cue| Chooser::new(variations(cue))).collect(),
            wave_choosers: data.sounds.iter().map(choosers).collect(),
            data,
        };
        Ok(Self { engine: engine.clone(), bank: Arc::new(bank) })
    }

    /// The names of its cues.
    pub fn cue_names(&self) -> impl Iterator<Item = &str> {
        self.bank.data.cues.iter().map(|cue| &*cue.name)
    }

    /// Whether it has a cue of this name. Letter case counts, as in XNA.
    pub fn has_cue(&self, name: &str) -> bool {
        self.bank.cue_indices.contains_key(name)
    }

    /// Whether any of its cues is playing, paused or stopping.
    pub fn is_in_use(&self) -> bool {
        self.engine.0.is_playing(|cue| Arc::ptr_eq(&cue.bank, &self.bank))
    }

    /// Prepares an instance of a cue, which chooses its variation and starts reading its streams.
    pub fn cue(&self, name: &str) -> Result<Cue, AudioError> {
        let index =
            self.bank.cue_indices.get(name).ok_or_else(|| AudioError::not_found("cue", name))?;
        Cue::prepare(&self.engine, &self.bank, *index)
    }

    /// Plays a cue to its end, or until its category is stopped.
    pub fn play_cue(&self, name: &str) -> Result<(), AudioError> {
        self.cue(name)?.play_detached()
    }

    /// The same, at a position.
    pub fn play_cue_3d(
        &self,
        name: &str,
        listener: &AudioListener,
        emitter: &AudioEmitter,
    ) -> Result<(), AudioError> {
        let cue = self.cue(name)?;
        cue.apply_3d(listener, emitter);
        cue.play_detached()
    }
}

impl fmt::Debug for SoundBank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SoundBank").field(&self.bank.data.name).finish()
    }
}
