//! One turn of the loop, the same with a window and without.

use std::mem::{replace, take};
use std::time::Duration;

use super::clock::Clock;
use super::*;
use crate::input::InputEvent;

pub(super) struct Runner<G> {
    pub game: G,
    pub host: Host,
    pub clock: Clock,
    /// What the game last heard of its window.
    was_active: bool,
    heard_size: [u32; 2],
    has_exited: bool,
}

impl<G: Game> Runner<G> {
    pub fn new(mut host: Host, load: impl FnOnce(&mut Host) -> GameResult<G>) -> GameResult<Self> {
        let (game, clock) = (load(&mut host)?, Clock::default());
        let (was_active, heard_size) = (host.is_active, host.client_size);
        Ok(Self { game, host, clock, was_active, heard_size, has_exited: false })
    }

    pub fn send(&mut self, event: InputEvent) {
        if let InputEvent::Focus(is_active) = event {
            self.host.is_active = is_active;
        }
        let layout = self.host.layout();
        self.host.input.apply(event, |place| layout.to_back_buffer(place));
    }

    /// Says whether the game has ended, and tells it so the first time.
    pub fn check_exit(&mut self) -> GameResult<bool> {
        if self.host.requests.exit && !replace(&mut self.has_exited, true) {
            self.game.exiting(&mut self.host)?;
        }
        Ok(self.has_exited)
    }

    /// Lets time pass, runs the updates that are due, and says whether it then drew a frame.
    pub fn tick(&mut self, passed: Duration) -> GameResult<bool> {
        let Self { game, host, clock, .. } = self;
        let (count, length) = clock.advance(passed, host.time_step);
        if count == 0 || host.requests.exit {
            return Ok(false);
        }
        host.fit_back_buffer()?;
        let (is_active, size) = (host.is_active, host.client_size);
        if replace(&mut self.was_active, is_active) != is_active {
            game.active_changed(host, is_active)?;
        }
        if replace(&mut self.heard_size, size) != size {
            game.client_size_changed(host, size)?;
        }
        #[cfg(feature = "hot-reload")]
        for reload in host.content.reload_changed() {
            game.reloaded(host, reload)?;
        }
        for _ in 0..count {
            let time = clock.step(length);
            host.input
                .begin_update(time.total, host.layout().scale().max_element() * host.scale_factor);
            game.update(host, time)?;
            host.run_components(|it| it.update_order(), |it, host| it.update(host, time))?;
            host.input.end_update();
            if host.requests.exit {
                return Ok(false);
            }
        }
        if take(&mut host.requests.suppress_draw) {
            return Ok(false);
        }
        let time = GameTime { elapsed: length * count, ..clock.time };
        host.fit_back_buffer()?;
        game.draw(host, time)?;
        host.run_components(|it| it.draw_order(), |it, host| it.draw(host, time))?;
        Ok(true)
    }
}
