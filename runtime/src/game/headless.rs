//! The loop without a window, on a clock and with input that the caller supplies.

use std::time::Duration;

use super::runner::Runner;
use super::*;
use crate::graphics::{GraphicsDevice, PresentationParameters, RendererKind};
use crate::input::{InputEvent, Keys};

#[cfg(feature = "audio")]
const SAMPLE_RATE: u32 = 48_000;

/// A game that runs only when told to, for tests, servers and screenshots. The same calls give
/// the same frames and sound.
pub struct Headless<G> {
    runner: Runner<G>,
    #[cfg(feature = "audio")]
    mixer: crate::audio::OfflineMixer,
    #[cfg(feature = "audio")]
    sound: Vec<[f32; 2]>,
}

impl GameOptions {
    /// Makes the game with `load`, as if in a window of its preferred size.
    pub fn headless<G: Game>(
        self,
        load: impl FnOnce(&mut Host) -> GameResult<G>,
    ) -> GameResult<Headless<G>> {
        let kind = self.chosen_renderer()?.unwrap_or(RendererKind::Software);
        let (device, size) = (
            GraphicsDevice::new(kind, PresentationParameters::new(1, 1))?,
            self.window.preferred_size,
        );
        let host = Host::new(self, device, size)?;
        #[cfg(feature = "audio")]
        let (host, mixer) = {
            let (device, mixer) = crate::audio::AudioDevice::offline(SAMPLE_RATE);
            (Host { audio: device.into(), ..host }, mixer)
        };
        Ok(Headless {
            runner: Runner::new(host, load)?,
            #[cfg(feature = "audio")]
            mixer,
            #[cfg(feature = "audio")]
            sound: Vec::new(),
        })
    }
}

impl<G: Game> Headless<G> {
    /// The game.
    pub fn game(&mut self) -> &mut G {
        &mut self.runner.game
    }

    /// What the game was given. The last frame is in its device's back buffer.
    pub fn host(&mut self) -> &mut Host {
        &mut self.runner.host
    }

    /// Whether the game has called [`Host::exit`].
    pub fn has_exited(&self) -> bool {
        self.runner.host.requests.exit
    }

    /// Acts as the player, for the next update to see.
    pub fn send(&mut self, event: InputEvent) {
        self.runner.send(event);
    }

    /// Gives the imagined window another size in pixels.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.runner.host.client_size = [width, height];
    }

    /// Lets this much time pass at once, and runs the updates that fall due and one draw.
    pub fn tick(&mut self, passed: Duration) -> GameResult {
        if self.runner.tick(passed)? {
            self.runner.host.device.flush()?;
        }
        self.runner.check_exit()?;
        #[cfg(feature = "audio")]
        {
            let due = (self.runner.clock.time.total.as_secs_f64() * f64::from(SAMPLE_RATE)).round()
                as u64;
            let frames = due.saturating_sub(self.runner.host.audio().frames_mixed());
            self.sound.resize(frames as usize, [0.0; 2]);
            self.mixer.render_into(&mut self.sound);
        }
        Ok(())
    }

    /// Runs so many frames of one update each. A variable step is given a sixtieth of a second.
    pub fn frames(&mut self, count: usize) -> GameResult {
        (0..count).try_for_each(|_| match self.runner.host.time_step {
            TimeStep::Fixed(step) => self.tick(step),
            TimeStep::Variable => self.tick(Duration::from_secs(1) / 60),
        })
    }

    /// Holds a key down for so many frames.
    pub fn hold(&mut self, key: Keys, frames: usize) -> GameResult {
        self.send(InputEvent::Key(key, true));
        self.frames(frames)?;
        self.send(InputEvent::Key(key, false));
        Ok(())
    }

    /// What the game played during the last tick, in stereo at 48 kHz.
    #[cfg(feature = "audio")]
    pub fn sound(&self) -> &[[f32; 2]] {
        &self.sound
    }
}
