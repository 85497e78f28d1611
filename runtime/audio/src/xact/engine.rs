//! The engine: global settings, their present values, and the cues that are playing.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Weak};

use cna_formats::xact::{GlobalSettings, Parameter};
use parking_lot::Mutex;

use super::instance::{Instance, Phase};
use super::limits::Room;
use super::wave_bank::Waves;
use super::{gain, hundredths};
use crate::atomic::Atomic;
use crate::error::read_file;
use crate::mixer::{Bus, Node};
use crate::{AudioDevice, AudioError, ReverbSettings};

/// The most notifications that are kept for a game that does not ask for them.
const MAX_NOTIFICATIONS: usize = 4096;

/// The global settings and their present values, as the mixer sees them.
pub struct Settings {
    pub data: GlobalSettings,
    pub curve_codes: Vec<u32>,
    pub globals: Box<[Atomic<f32>]>,
    /// Each category's gain, with its ancestors'.
    pub gains: Box<[Atomic<f32>]>,
    pub rooms: Box<[Room]>,
    /// Never locked by the mixer.
    pub notifications: Mutex<Vec<Notification>>,
    is_closed: Atomic<bool>,
}

impl Settings {
    pub fn notify(&self, notification: Notification) {
        let mut notifications = self.notifications.lock();
        if notifications.len() < MAX_NOTIFICATIONS {
            notifications.push(notification);
        }
    }

    /// The index of a variable that a game may use.
    pub fn variable(
        &self,
        name: &str,
        is_per_cue: bool,
        is_written: bool,
    ) -> Result<usize, AudioError> {
        let index = self.data.variables.iter().position(|it| it.name == name);
        let index = index.ok_or_else(|| AudioError::not_found("variable", name))?;
        let variable = &self.data.variables[index];
        let reason = match variable.is_per_cue {
            _ if !variable.is_public => "is private",
            true if !is_per_cue => "belongs to each cue",
            false if is_per_cue => "is global",
            _ if is_written && variable.is_read_only => "is set only by the engine",
            _ => return Ok(index),
        };
        Err(AudioError::Variable { name: name.into(), reason })
    }
}

/// Something that happened while cues played.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notification {
    /// A cue passed a marker event.
    Marker {
        /// The cue's name.
        cue: String,
        /// The marker's number.
        value: u32,
        /// When, by [`AudioDevice::frames_mixed`].
        frame: u64,
    },
    /// A streamed wave could not be read, and is silent from there on.
    StreamFailed(AudioError),
}

/// A project's global settings, playing on a device. Clones are the same engine. Its cues stop when
/// the last clone, bank and cue have been dropped.
#[derive(Clone)]
pub struct AudioEngine(pub(super) Arc<Engine>);

pub struct Engine {
    pub device: AudioDevice,
    pub settings: Arc<Settings>,
    pub state: Mutex<State>,
}

pub struct State {
    pub random: fastrand::Rng,
    pub wave_banks: HashMap<String, Weak<Waves>>,
    /// The cues that have been played, oldest first.
    pub live: Vec<Arc<Instance>>,
    /// What the game has set each category's volume to.
    pub volumes: Vec<f32>,
}

impl State {
    /// Collects markers, and forgets the cues that have stopped.
    pub fn tidy(&mut self) {
        self.live.retain(|cue| {
            let (is_live, mut markers) = (cue.phase.get() != Phase::Stopped, cue.markers.lock());
            while let Ok((value, frame)) = markers.pop() {
                cue.settings().notify(Notification::Marker {
                    cue: cue.cue().name.clone(),
                    value,
                    frame,
                });
            }
            is_live
        });
    }
}

impl AudioEngine {
    /// An engine for an `.xgs` file.
    pub fn open(device: &AudioDevice, path: impl AsRef<Path>) -> Result<Self, AudioError> {
        let path = path.as_ref();
        let settings =
            GlobalSettings::read(&read_file(path)?).map_err(AudioError::damaged(path))?;
        Self::new(device, settings)
    }

    /// An engine for settings in memory. If they have a reverb, it becomes the device's.
    pub fn new(device: &AudioDevice, data: GlobalSettings) -> Result<Self, AudioError> {
        let has_variable = |index: u16| usize::from(index) < data.variables.len();
        if data.first_rootless_category().is_some()
            || !data.curves.iter().all(|it| has_variable(it.variable))
        {
            return Err(AudioError::Mismatch("the settings refer to what they do not have".into()));
        }
        let volumes = vec![1.0; data.categories.len()];
        let settings = Arc::new(Settings {
            curve_codes: data.curve_codes().0,
            globals: data.variables.iter().map(|variable| Atomic::new(variable.initial)).collect(),
            gains: volumes.iter().map(|_| Atomic::default()).collect(),
            rooms: volumes.iter().map(|_| Room::default()).collect(),
            notifications: Mutex::default(),
            is_closed: Atomic::new(false),
            data,
        });
        if let Some(preset) = settings.data.reverb {
            device.set_reverb(ReverbSettings::from_preset(preset));
        }
        if settings.data.curves.iter().any(|curve| matches!(curve.parameter, Parameter::Reverb(_)))
        {
            device.add(Box::new(ReverbCurves(settings.clone())))?;
        }
        let state = State {
            random: fastrand::Rng::new(),
            wave_banks: HashMap::new(),
            live: Vec::new(),
            volumes,
        };
        let engine = Engine { device: device.clone(), settings, state: Mutex::new(state) };
        engine.apply_volumes(&engine.state.lock().volumes);
        Ok(Self(Arc::new(engine)))
    }

    /// Makes every later choice follow from `seed`, so that the same calls give the same sound.
    pub fn set_seed(&self, seed: u64) {
        self.0.state.lock().random.seed(seed);
    }

    /// What has happened since the last call. Unlike XNA's, cues play without it.
    pub fn update(&self) -> Vec<Notification> {
        self.0.state.lock().tidy();
        std::mem::take(&mut self.0.settings.notifications.lock())
    }

    /// The value of a global variable.
    pub fn global_variable(&self, name: &str) -> Result<f32, AudioError> {
        Ok(self.0.settings.globals[self.0.settings.variable(name, false, false)?].get())
    }

    /// Sets a global variable, within its range.
    pub fn set_global_variable(&self, name: &str, value: f32) -> Result<(), AudioError> {
        let settings = &self.0.settings;
        let index = settings.variable(name, false, true)?;
        let [least, most] = settings.data.variables[index].range;
        settings.globals[index].set_within(value, least, most);
        Ok(())
    }

    /// Takes over what the game has set in an engine of older settings, and stops that one's cues.
    pub(super) fn succeed(&self, old: &Self) {
        for variable in &old.0.settings.data.variables {
            if let Some(value) =
                old.global_variable(&variable.name).ok().filter(|value| *value != variable.initial)
            {
                let _ = self.set_global_variable(&variable.name, value);
            }
        }
        for category in &old.0.settings.data.categories {
            if let (Ok(new), Ok(old)) =
                (self.category(&category.name), old.category(&category.name))
            {
                new.set_volume(old.volume());
            }
        }
        old.0.close();
    }
}

impl Engine {
    pub fn apply_volumes(&self, volumes: &[f32]) {
        let categories = &self.settings.data.categories;
        let mut gains = vec![None; categories.len()];
        for index in 0..categories.len() {
            let line: Vec<_> = self.ancestry(index).take_while(|&it| gains[it].is_none()).collect();
            for index in line.into_iter().rev() {
                let above = categories[index].parent.and_then(|parent| gains[usize::from(parent)]);
                let own = above.unwrap_or(1.0)
                    * volumes[index]
                    * gain(hundredths(categories[index].volume));
                gains[index] = Some(f32::min(own, 1e6));
                self.settings.gains[index].set(own.min(1e6));
            }
        }
    }

    /// A category, then its parent, and so on.
    pub fn ancestry(&self, category: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(category), |&it| {
            self.settings.data.categories[it].parent.map(usize::from)
        })
    }

    /// Whether any cue that has been played, and has not stopped, is one of these.
    pub fn is_playing(&self, is_meant: impl Fn(&Instance) -> bool) -> bool {
        self.state.lock().live.iter().any(|cue| cue.phase.get() != Phase::Stopped && is_meant(cue))
    }

    fn close(&self) {
        self.settings.is_closed.set(true);
        self.state.lock().live.iter().for_each(|cue| cue.finish(0));
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for AudioEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AudioEngine").field(&self.0.device).finish()
    }
}

/// Keeps the reverb in step with the variables that its curves follow.
struct ReverbCurves(Arc<Settings>);

impl Node for ReverbCurves {
    fn mix(&mut self, bus: &mut Bus) -> bool {
        if self.0.is_closed.get() {
            return false;
        }
        for curve in &self.0.data.curves {
            if let Parameter::Reverb(index) = curve.parameter
                && let Some(parameter) = bus.shared.reverb.get(usize::from(index))
            {
                parameter.set(curve.at(self.0.globals[usize::from(curve.variable)].get()));
            }
        }
        true
    }
}
