//! All the banks of a folder, opened and reloaded together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cna_formats::xact::{self, GlobalSettings};

use super::{AudioEngine, Cue, SoundBank, WaveBank};
use crate::error::read_file;
use crate::{AudioDevice, AudioError};

/// What tells a file from its earlier self.
type Stamp = Option<(u64, SystemTime)>;

/// An engine with every sound and wave bank that lies beside its settings.
#[derive(Debug)]
pub struct Banks {
    device: AudioDevice,
    /// The file that it was opened by.
    first: PathBuf,
    settings: Option<PathBuf>,
    /// Whether they have changed, and could not yet be reloaded.
    are_settings_stale: bool,
    engine: AudioEngine,
    sounds: BTreeMap<PathBuf, SoundBank>,
    waves: BTreeMap<PathBuf, WaveBank>,
    stamps: BTreeMap<PathBuf, Stamp>,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The banks in the folder of `file`.
fn list(file: &Path) -> Result<BTreeMap<PathBuf, Stamp>, AudioError> {
    let folder = file.parent().unwrap_or(file);
    let paths =
        folder.read_dir().map_err(AudioError::io(folder))?.flatten().map(|entry| entry.path());
    let banks =
        paths.filter(|path| xact::Bank::EXTENSIONS.iter().any(|it| has_extension(path, it)));
    let stamp =
        |path: &Path| path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
    Ok(banks.map(|path| (path.clone(), stamp(&path))).collect())
}

impl Banks {
    /// Opens an `.xgs` file with the banks beside it, or an `.xsb` file with the settings that fit
    /// it and the wave banks. Sound banks that were built with other settings are passed over.
    pub fn open(device: &AudioDevice, path: impl AsRef<Path>) -> Result<Self, AudioError> {
        let first = std::path::absolute(&path).map_err(AudioError::io(path.as_ref()))?;
        let stamps = list(&first)?;
        let all_settings: Vec<_> =
            stamps.keys().filter(|path| has_extension(path, "xgs")).collect();
        let settings = match has_extension(&first, "xgs") {
            true => Some(first.clone()),
            false => settings_for(&first, &all_settings)?,
        };
        let engine = match &settings {
            Some(path) => AudioEngine::open(device, path)?,
            None => AudioEngine::new(device, GlobalSettings::default())?,
        };
        let is_shared = all_settings.len() > 1;
        let (sounds, waves) = Default::default();
        let mut banks = Self {
            device: device.clone(),
            first,
            settings,
            are_settings_stale: false,
            engine,
            sounds,
            waves,
            stamps,
        };
        for path in banks.stamps.clone().into_keys() {
            match banks.load(&path) {
                Err(AudioError::Mismatch(_)) if is_shared && path != banks.first => {}
                loaded => loaded?,
            }
        }
        Ok(banks)
    }

    fn load(&mut self, path: &Path) -> Result<(), AudioError> {
        let is_wanted = if has_extension(&self.first, "xgs") {
            has_extension(path, "xsb")
        } else {
            path == self.first
        };
        if has_extension(path, "xwb") {
            self.waves.insert(path.into(), WaveBank::open(&self.engine, path)?);
        } else if is_wanted {
            self.sounds.insert(path.into(), SoundBank::open(&self.engine, path)?);
        }
        Ok(())
    }

    /// The engine, for variables and categories. A reload of the settings makes a new one.
    pub fn engine(&self) -> &AudioEngine {
        &self.engine
    }

    /// The sound banks, in the order of their files' names.
    pub fn sound_banks(&self) -> impl Iterator<Item = &SoundBank> {
        self.sounds.values()
    }

    /// Prepares a cue of the first sound bank that has it.
    pub fn cue(&self, name: &str) -> Result<Cue, AudioError> {
        let bank = self.sound_banks().find(|bank| bank.has_cue(name));
        bank.ok_or_else(|| AudioError::not_found("cue", name))?.cue(name)
    }

    /// Plays such a cue to its end.
    pub fn play_cue(&self, name: &str) -> Result<(), AudioError> {
        self.cue(name)?.play_detached()
    }

    /// Reads again the banks that have changed or appeared, and lists them. One that fails is
    /// reported once, and its old self stays. This lists the folder, so call it a few times a second.
    ///
    /// Cues that are playing go on with what they have. New settings stop them, and keep the
    /// variables and volumes that the game has set.
    pub fn reload_changed(&mut self) -> Vec<(PathBuf, Result<(), AudioError>)> {
        let Ok(stamps) = list(&self.first) else { return Vec::new() };
        let old = std::mem::replace(&mut self.stamps, stamps.clone());
        let changed: Vec<_> = stamps
            .into_iter()
            .filter(|(path, stamp)| old.get(path) != Some(stamp))
            .map(|it| it.0)
            .collect();
        self.are_settings_stale |= changed.iter().any(|path| Some(path) == self.settings.as_ref());
        // The sound banks that go with new settings may come a moment after them.
        if self.are_settings_stale && !changed.is_empty() {
            let reopened = Self::open(&self.device, &self.first).map(|new| {
                new.engine.succeed(&self.engine);
                *self = new;
            });
            return vec![(self.settings.clone().unwrap_or_default(), reopened)];
        }
        changed.into_iter().map(|path| (path.clone(), self.load(&path))).collect()
    }
}

/// Which of the `candidates` a sound bank goes with: of those that fit, the one of its own name or
/// else the first.
fn settings_for(bank: &Path, candidates: &[&PathBuf]) -> Result<Option<PathBuf>, AudioError> {
    let sounds = xact::SoundBank::read(&read_file(bank)?).map_err(AudioError::damaged(bank))?;
    let fits = |path: &Path| {
        let settings = std::fs::read(path).ok().and_then(|bytes| GlobalSettings::read(&bytes).ok());
        settings.is_some_and(|settings| sounds.mismatch(&settings).is_none())
    };
    Ok(candidates
        .iter()
        .min_by_key(|path| (!fits(path), path.file_stem() != bank.file_stem()))
        .map(|path| path.to_path_buf()))
}
