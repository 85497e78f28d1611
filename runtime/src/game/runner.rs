//! One turn of the loop, the same with a window and without.

use std::time::Duration;

use super::clock::Clock;
use super::*;
use crate::input::InputEvent;

pub(super) struct Runner<G> {
    pub game: G,
    pub host: Host,
    pub clock: Clock,
}

impl<G: Game> Runner<G> {
    pub fn new(mut host: Host, load: impl FnOnce(&mut Host) -> GameResult<G>) -> GameResult<Self> {
        Ok(Self { game: load(&mut host)?, host, clock: Clock::default() })
    }

    pub fn send(&mut self, event: InputEvent) {
        if let InputEvent::Focus(is_active) = event {
            self.host.is_active = is_active;
        }
        let layout = self.host.layout();
        self.host.input.apply(event, |place| layout.to_back_buffer(place));
    }

    /// Lets time pass, runs the updates that are due, and says whether it then drew a frame.
    pub fn tick(&mut self, passed: Duration) -> GameResult<bool> {
        let Self { game, host, clock } = self;
        let (count, length) = clock.advance(passed, host.time_step);
        if count == 0 || host.requests.exit {
            return Ok(false);
        }
        host.fit_back_buffer()?;
        #[cfg(feature = "hot-reload")]
        for reload in host.content.reload_changed() {
            game.reloaded(host, reload)?;
        }
        for _ in 0..count {
            let time = clock.step(length);
            game.update(host, time)?;
            host.run_components(|it| it.update_order(), |it, host| it.update(host, time))?;
            host.input.end_update();
            if host.requests.exit {
                return Ok(false);
            }
        }
        if std::mem::take(&mut host.requests.suppress_draw) {
            return Ok(false);
        }
        let time = GameTime { elapsed: length * count, ..clock.time };
        host.fit_back_buffer()?;
        game.draw(host, time)?;
        host.run_components(|it| it.draw_order(), |it, host| it.draw(host, time))?;
        Ok(true)
    }
}
