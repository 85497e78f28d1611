//! The loop in a window.

mod displays;
mod events;
#[cfg(feature = "gamepad")]
mod gamepads;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use displays::{Display, DisplayMode};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use super::runner::Runner;
use super::*;
use crate::graphics::{GraphicsDevice, Presentation, PresentationParameters, RendererKind};

/// How long a frame takes at least while there is nothing to show it on.
const IDLE_FRAME: Duration = Duration::from_millis(20);
/// The longest that a game without the focus sleeps for at once.
const MAX_SLEEP: Duration = Duration::from_secs(60);

/// There is no window system, or it would not open a window.
#[derive(Debug, thiserror::Error)]
#[error("cannot open a window: {0}")]
pub struct WindowError(String);

impl GameOptions {
    /// Opens the window, makes the game with `load`, and runs it until it exits. Call it once, on
    /// the main thread.
    pub fn run<G: Game>(self, load: impl FnOnce(&mut Host) -> GameResult<G>) -> GameResult {
        let events = EventLoop::new().map_err(|error| WindowError(events::reason(&error)))?;
        let mut app = App { start: Some((self, load)), running: None, result: Ok(()) };
        events.run_app(&mut app).map_err(|error| WindowError(events::reason(&error)))?;
        app.result
    }
}

struct App<G, Load> {
    start: Option<(GameOptions, Load)>,
    running: Option<Running<G>>,
    result: GameResult,
}

impl<G: Game, Load> App<G, Load> {
    fn step(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut Running<G>) -> GameResult) {
        let Some(running) = &mut self.running else { return };
        let has_ended = step(running).and_then(|()| running.runner.check_exit());
        if !matches!(has_ended, Ok(false)) {
            self.result = has_ended.map(drop);
            // The game and its surface must go while the window system is still there.
            self.running = None;
            events.exit();
        }
    }
}

impl<G: Game, Load: FnOnce(&mut Host) -> GameResult<G>> ApplicationHandler for App<G, Load> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((options, load)) = self.start.take() else { return };
        match Running::new(events, options, load) {
            Ok(running) => self.running = Some(running),
            Err(error) => {
                self.result = Err(error);
                events.exit();
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.step(events, |running| running.hear(event));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.step(events, |running| {
            if Instant::now() >= running.next_frame {
                running.frame()?;
            }
            events.set_control_flow(ControlFlow::WaitUntil(running.next_frame));
            Ok(())
        });
    }
}

struct Running<G> {
    runner: Runner<G>,
    window: Arc<Window>,
    /// What the window was last made to be.
    applied: GameWindow,
    /// The display's time for a frame, if the renderer cannot wait for the display itself.
    refresh: Option<Duration>,
    is_occluded: bool,
    last_frame: Instant,
    next_frame: Instant,
    #[cfg(feature = "gamepad")]
    gamepads: Option<gamepads::GamePads>,
}

fn open_device(
    window: &Arc<Window>,
    chosen: Option<RendererKind>,
) -> GameResult<(GraphicsDevice, RendererKind)> {
    let open = |kind| {
        let device =
            GraphicsDevice::for_window(kind, window.clone(), PresentationParameters::new(1, 1));
        device.map(|device| (device, kind))
    };
    Ok(match chosen {
        Some(kind) => open(kind)?,
        None if RendererKind::has_gpu() => {
            open(RendererKind::Gpu).or_else(|_| open(RendererKind::Software))?
        }
        None if cfg!(feature = "software") => open(RendererKind::Software)?,
        None => open(RendererKind::Gpu)?,
    })
}

fn full_screen(settings: &GameWindow) -> Option<Fullscreen> {
    settings.is_full_screen.then_some(Fullscreen::Borderless(None))
}

impl<G: Game> Running<G> {
    fn new(
        events: &ActiveEventLoop,
        options: GameOptions,
        load: impl FnOnce(&mut Host) -> GameResult<G>,
    ) -> GameResult<Self> {
        let applied = options.window.clone();
        let attributes = Window::default_attributes()
            .with_title(&applied.title)
            .with_inner_size(LogicalSize::<u32>::from(applied.preferred_size))
            .with_resizable(applied.allow_user_resizing)
            .with_fullscreen(full_screen(&applied));
        let window = Arc::new(
            events.create_window(attributes).map_err(|it| WindowError(events::reason(&it)))?,
        );
        window.set_cursor_visible(applied.is_mouse_visible);
        let (device, kind) = open_device(&window, options.chosen_renderer()?)?;
        let mut host = Host::new(options, device, window.inner_size().into())?;
        host.scale_factor = window.scale_factor() as f32;
        host.system_window = Some(window.clone());
        let rate = window.current_monitor().and_then(|it| it.refresh_rate_millihertz());
        let refresh = Duration::from_secs(1000) / rate.filter(|it| *it > 0).unwrap_or(60_000);
        let runner = Runner::new(host, load)?;
        let now = Instant::now();
        Ok(Self {
            // The first frame is due at once, and does not catch up on loading.
            last_frame: now.checked_sub(runner.clock.wait(runner.host.time_step)).unwrap_or(now),
            next_frame: now,
            runner,
            window,
            applied,
            refresh: (kind == RendererKind::Software).then_some(refresh),
            is_occluded: false,
            #[cfg(feature = "gamepad")]
            gamepads: gamepads::GamePads::open(),
        })
    }

    fn hear(&mut self, event: WindowEvent) -> GameResult {
        let Runner { game, host, .. } = &mut self.runner;
        match event {
            WindowEvent::CloseRequested => game.close_requested(host)?,
            WindowEvent::Destroyed => host.exit(),
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                host.client_size = size.into()
            }
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => {
                host.scale_factor = scale_factor as f32
            }
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            other => {
                // A game that is asleep wakes as soon as it has the focus again.
                if other == WindowEvent::Focused(true) {
                    self.next_frame = Instant::now();
                }
                events::translate(other, |it| self.runner.send(it));
            }
        }
        Ok(())
    }

    fn frame(&mut self) -> GameResult {
        #[cfg(feature = "gamepad")]
        if let Some(gamepads) = &mut self.gamepads {
            gamepads.poll(self.runner.host.vibration, |it| self.runner.send(it));
        }
        let start = Instant::now();
        let has_drawn = self.runner.tick(start - std::mem::replace(&mut self.last_frame, start))?;
        let host = &mut self.runner.host;
        let is_shown = has_drawn && !self.is_occluded;
        if is_shown {
            let (destination, GameWindow { filter, vsync, .. }) =
                (host.layout().destination, &host.window);
            self.window.pre_present_notify();
            host.device.present(&Presentation {
                window_size: host.client_size,
                destination,
                filter: *filter,
                vsync: *vsync,
            })?;
        } else if has_drawn {
            host.device.flush()?;
        }
        if std::mem::take(&mut host.requests.reset_elapsed_time) {
            self.last_frame = Instant::now();
        }
        let wait = match host.time_step {
            TimeStep::Fixed(_) => self.runner.clock.wait(host.time_step),
            TimeStep::Variable if !is_shown => IDLE_FRAME,
            TimeStep::Variable => self.refresh.filter(|_| host.window.vsync).unwrap_or_default(),
        };
        let sleep = if host.is_active { Duration::ZERO } else { host.inactive_sleep_time };
        self.next_frame = self.last_frame + wait.max(sleep.min(MAX_SLEEP));
        self.apply_settings();
        Ok(())
    }

    fn apply_settings(&mut self) {
        let (host, window) = (&mut self.runner.host, &self.window);
        if let Some(place) = host.requests.mouse_position.take() {
            // Wayland does not allow it, and the next motion then says where the mouse is.
            let _ = window.set_cursor_position(PhysicalPosition::new(place.x, place.y));
        }
        let wanted = &host.window;
        if *wanted == self.applied {
            return;
        }
        window.set_title(&wanted.title);
        window.set_resizable(wanted.allow_user_resizing);
        window.set_cursor_visible(wanted.is_mouse_visible);
        if wanted.is_full_screen != self.applied.is_full_screen {
            window.set_fullscreen(full_screen(wanted));
        }
        if wanted.preferred_size != self.applied.preferred_size && !wanted.is_full_screen {
            let granted =
                window.request_inner_size(LogicalSize::<u32>::from(wanted.preferred_size));
            host.client_size = granted.map_or(host.client_size, Into::into);
        }
        self.applied.clone_from(wanted);
    }
}
