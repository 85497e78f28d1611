//! All that the loop gives a game.

use std::time::Duration;

use super::presentation::Layout;
use super::*;
use crate::graphics::{GraphicsDevice, PresentationParameters};
use crate::input::{Input, MAX_GAMEPADS};
use crate::{ContentManager, Services, Vector2};

/// All that the loop gives a game.
pub struct Host {
    /// What draws.
    pub device: GraphicsDevice,
    /// What loads assets, onto that device.
    pub content: ContentManager,
    /// What the player is doing.
    pub input: Input,
    /// How the window should be.
    pub window: GameWindow,
    /// How updates follow time.
    pub time_step: TimeStep,
    /// The least time from one frame to the next while the window lacks the focus. At first none.
    pub inactive_sleep_time: Duration,
    /// Parts of the game that update and draw by themselves.
    pub components: Components,
    /// What those parts share.
    pub services: Services,
    /// For each gamepad, how hard its low and its high motor should run, from 0 to 1.
    pub vibration: [[f32; 2]; MAX_GAMEPADS],
    #[cfg(feature = "audio")]
    pub(super) audio: std::sync::OnceLock<crate::audio::AudioDevice>,
    #[cfg(feature = "window")]
    pub(super) system_window: Option<std::sync::Arc<winit::window::Window>>,
    pub(super) client_size: [u32; 2],
    pub(super) scale_factor: f32,
    pub(super) is_active: bool,
    pub(super) requests: Requests,
}

/// What the game has asked of the loop.
#[derive(Debug, Default)]
pub(super) struct Requests {
    pub exit: bool,
    pub suppress_draw: bool,
    pub reset_elapsed_time: bool,
    /// In the window's pixels.
    pub mouse_position: Option<Vector2>,
}

impl Host {
    pub(super) fn new(
        options: GameOptions,
        device: GraphicsDevice,
        client_size: [u32; 2],
    ) -> GameResult<Self> {
        let open = ContentManager::new;
        #[cfg(feature = "hot-reload")]
        let open = if options.hot_reload { ContentManager::with_hot_reload } else { open };
        let host = Self {
            content: open(options.content_folder())?.with(device.clone()),
            device,
            input: Input::default(),
            window: options.window,
            time_step: options.time_step,
            inactive_sleep_time: Duration::ZERO,
            components: Components::default(),
            services: Services::default(),
            vibration: Default::default(),
            #[cfg(feature = "audio")]
            audio: Default::default(),
            #[cfg(feature = "window")]
            system_window: None,
            client_size,
            scale_factor: 1.0,
            is_active: true,
            requests: Requests::default(),
        };
        host.fit_back_buffer()?;
        Ok(host)
    }

    /// What plays sounds. It is opened at the first call, and is silent if the machine has no
    /// sound card or the `audio-device` feature is off.
    #[cfg(feature = "audio")]
    pub fn audio(&self) -> &crate::audio::AudioDevice {
        #[cfg(feature = "audio-device")]
        return self.audio.get_or_init(crate::audio::AudioDevice::open_or_silent);
        #[cfg(not(feature = "audio-device"))]
        self.audio.get_or_init(crate::audio::AudioDevice::silent)
    }

    /// Ends the game after this update.
    pub fn exit(&mut self) {
        self.requests.exit = true;
    }

    /// Skips this frame's draw, which saves power when nothing has changed.
    pub fn suppress_draw(&mut self) {
        self.requests.suppress_draw = true;
    }

    /// Keeps the loop from catching up on the time that this frame takes, as after a long load.
    pub fn reset_elapsed_time(&mut self) {
        self.requests.reset_elapsed_time = true;
    }

    /// Moves the mouse to a place in the back buffer, where the system allows that.
    pub fn set_mouse_position(&mut self, position: Vector2) {
        self.input.mouse.position = position;
        self.requests.mouse_position = Some(self.layout().to_window(position));
    }

    /// Whether the window has the focus.
    pub fn is_active(&self) -> bool {
        self.is_active
    }

    /// The window's size in pixels.
    pub fn client_size(&self) -> [u32; 2] {
        self.client_size
    }

    /// How many pixels the display has for each of an ordinary one's.
    pub fn scale_factor(&self) -> f32 {
        self.scale_factor
    }

    pub(super) fn layout(&self) -> Layout {
        let longest = self.device.capabilities().max_texture_size;
        self.window.presentation.lay_out(self.window.preferred_size, self.client_size, longest)
    }

    /// Makes the back buffer what the window and the game's wishes call for.
    pub(super) fn fit_back_buffer(&self) -> crate::graphics::Result<()> {
        let ([width, height], mut back_buffer) =
            (self.layout().back_buffer, self.window.back_buffer);
        back_buffer.multi_sample_count = back_buffer.multi_sample_count.max(1);
        let wanted = PresentationParameters { width, height, back_buffer };
        if self.device.presentation_parameters() == wanted {
            Ok(())
        } else {
            self.device.reset(wanted)
        }
    }
}
