//! What the window system says of the monitors, and of the window's place on them.

use std::sync::Arc;

use winit::monitor::{MonitorHandle, VideoModeHandle};

use crate::Rectangle;
use crate::game::Host;
use crate::graphics::Window;

/// A monitor.
#[derive(Debug, Clone, PartialEq)]
pub struct Display {
    /// What the system calls it.
    pub name: String,
    /// Whether it is the main one. On Wayland none is.
    pub is_primary: bool,
    /// The mode that it is in.
    pub mode: DisplayMode,
    /// The modes that it has, the smallest first.
    pub supported_modes: Vec<DisplayMode>,
}

/// A monitor's resolution.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DisplayMode {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl DisplayMode {
    /// Its width over its height.
    pub fn aspect_ratio(self) -> f32 {
        self.width as f32 / self.height.max(1) as f32
    }

    fn of(size: winit::dpi::PhysicalSize<u32>) -> Self {
        Self { width: size.width, height: size.height }
    }
}

impl Display {
    fn of(monitor: &MonitorHandle, primary: Option<MonitorHandle>) -> Self {
        let mode = DisplayMode::of(monitor.size());
        let modes = monitor.video_modes().map(|it: VideoModeHandle| DisplayMode::of(it.size()));
        let mut supported_modes: Vec<_> = modes.chain([mode]).collect();
        supported_modes.sort_unstable();
        supported_modes.dedup();
        let (name, is_primary) =
            (monitor.name().unwrap_or_default(), primary.as_ref() == Some(monitor));
        Self { name, is_primary, mode, supported_modes }
    }
}

/// Without a window, each of these finds nothing.
impl Host {
    /// Every monitor.
    pub fn displays(&self) -> Vec<Display> {
        let of = |window: &Arc<winit::window::Window>| {
            window
                .available_monitors()
                .map(|it| Display::of(&it, window.primary_monitor()))
                .collect()
        };
        self.system_window.as_ref().map(of).unwrap_or_default()
    }

    /// The monitor that the window is on.
    pub fn display(&self) -> Option<Display> {
        let window = self.system_window.as_ref()?;
        Some(Display::of(&window.current_monitor()?, window.primary_monitor()))
    }

    /// Where the inside of the window is on the desktop, in pixels. Wayland does not tell.
    pub fn client_bounds(&self) -> Option<Rectangle> {
        let (corner, [width, height]) =
            (self.system_window.as_ref()?.inner_position().ok()?, self.client_size);
        Some(Rectangle::of_size(width, height).offset(corner.x, corner.y))
    }

    /// The system's window, for libraries that take a `raw-window-handle`.
    pub fn window_handle(&self) -> Option<Arc<dyn Window>> {
        Some(self.system_window.clone()?)
    }
}
