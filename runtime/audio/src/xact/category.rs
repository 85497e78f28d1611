//! The game's handle on a category.

use super::instance::Instance;
use super::{AudioEngine, StopOptions};
use crate::AudioError;

/// A group of sounds. What is done to it is done to the categories inside it too.
#[derive(Debug, Clone)]
pub struct AudioCategory {
    engine: AudioEngine,
    index: usize,
}

impl AudioEngine {
    /// A public category.
    pub fn category(&self, name: &str) -> Result<AudioCategory, AudioError> {
        let index =
            self.0.settings.data.categories.iter().position(|it| it.name == name && it.is_public);
        Ok(AudioCategory {
            engine: self.clone(),
            index: index.ok_or_else(|| AudioError::not_found("category", name))?,
        })
    }
}

impl AudioCategory {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.engine.0.settings.data.categories[self.index].name
    }

    /// What the game has set.
    pub fn volume(&self) -> f32 {
        self.engine.0.state.lock().volumes[self.index]
    }

    /// A factor on its authored volume, from 0 to 16.
    pub fn set_volume(&self, volume: f32) {
        if !volume.is_nan() {
            let volumes = &mut self.engine.0.state.lock().volumes;
            volumes[self.index] = volume.clamp(0.0, 16.0);
            self.engine.0.apply_volumes(volumes);
        }
    }

    /// Pauses the cues that are playing.
    pub fn pause(&self) {
        self.for_each_cue(|cue| cue.is_paused.set(true));
    }

    /// Resumes those that are paused.
    pub fn resume(&self) {
        self.for_each_cue(|cue| cue.is_paused.set(false));
    }

    /// Stops its cues.
    pub fn stop(&self, options: StopOptions) {
        self.for_each_cue(|cue| options.apply(cue));
    }

    /// Newest first, so that a queued cue is not let in by the stop of an older one.
    fn for_each_cue(&self, apply: impl Fn(&Instance)) {
        let engine = &self.engine.0;
        for cue in engine.state.lock().live.iter().rev() {
            if engine.ancestry(cue.category).any(|category| category == self.index) {
                apply(cue);
            }
        }
    }
}
