//! XNA's game loop, in a window or without one.
//!
//! ```no_run
//! use cna::Color;
//! use cna::game::*;
//! use cna::input::Keys;
//!
//! struct Blue;
//!
//! impl Game for Blue {
//!     fn update(&mut self, host: &mut Host, _: GameTime) -> GameResult {
//!         if host.input.keyboard.was_pressed(Keys::Escape) {
//!             host.exit();
//!         }
//!         Ok(())
//!     }
//!
//!     fn draw(&mut self, host: &mut Host, _: GameTime) -> GameResult {
//!         Ok(host.device.clear(Color::CORNFLOWER_BLUE)?)
//!     }
//! }
//!
//! # #[cfg(feature = "window")]
//! GameOptions::new("Blue", 1280, 720).run(|_| Ok(Blue))?;
//! # GameResult::Ok(())
//! ```

mod clock;
mod components;
mod headless;
mod host;
mod options;
mod presentation;
mod runner;
#[cfg(feature = "window")]
mod window;

pub use clock::{GameTime, TimeStep};
pub use components::{ComponentId, Components, GameComponent};
pub use headless::Headless;
pub use host::Host;
pub use options::{GameOptions, GameWindow};
pub use presentation::PresentationMode;
#[cfg(feature = "window")]
pub use window::{Display, DisplayMode, WindowError};

/// What a game's own code returns. An error ends the game, and is what running it returns.
pub type GameResult<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A game. The function that makes it does the work of XNA's `Initialize` and `LoadContent`, and
/// `Drop` that of `UnloadContent`.
pub trait Game {
    /// Moves the game on by `time.elapsed`. The [components](Host::components) update after it.
    fn update(&mut self, host: &mut Host, time: GameTime) -> GameResult;

    /// Draws a frame to the back buffer. The components draw after it.
    fn draw(&mut self, host: &mut Host, time: GameTime) -> GameResult;

    /// Hears that hot reload has loaded an asset again, or failed to. The default prints a failure
    /// to standard error.
    #[cfg(feature = "hot-reload")]
    fn reloaded(&mut self, _host: &mut Host, reload: crate::Reload) -> GameResult {
        if let Err(error) = reload.result {
            eprintln!("{error}");
        }
        Ok(())
    }

    /// Hears that the window has got or lost the focus, before the next update.
    fn active_changed(&mut self, _host: &mut Host, _is_active: bool) -> GameResult {
        Ok(())
    }

    /// Hears that the window has another size in pixels, once the back buffer has followed it.
    fn client_size_changed(&mut self, _host: &mut Host, _size: [u32; 2]) -> GameResult {
        Ok(())
    }

    /// Hears that the game is about to end through [`Host::exit`]. It is the last call.
    fn exiting(&mut self, _host: &mut Host) -> GameResult {
        Ok(())
    }

    /// Hears that the player wants to close the window. The default exits.
    fn close_requested(&mut self, host: &mut Host) -> GameResult {
        host.exit();
        Ok(())
    }
}
