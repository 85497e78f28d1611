//! How the back buffer goes into the window.

use crate::{Rectangle, Vector2};

/// How a game of one size is shown in a window of another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PresentationMode {
    /// As large as fits, between black bars.
    #[default]
    Letterbox,
    /// Large enough to fill the window, with what is left over cut off.
    Overscan,
    /// Over the whole window, whatever that does to its shape.
    Stretch,
    /// The back buffer takes the window's size in pixels, so nothing is scaled.
    Native,
    /// The back buffer keeps its height, and takes the width that fills the window.
    FixedHeight,
}

/// A back buffer in a window.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Layout {
    pub back_buffer: [u32; 2],
    /// In the window's pixels.
    pub destination: Rectangle,
}

impl PresentationMode {
    pub(super) fn lay_out(
        self,
        preferred: [u32; 2],
        window: [u32; 2],
        longest_side: u32,
    ) -> Layout {
        let [game, room] =
            [preferred, window].map(|size| Vector2::from(size.map(|it| it.max(1) as f32)));
        let scales = room / game;
        let (size, shown) = match self {
            Self::Letterbox => (game, game * scales.min_element()),
            Self::Overscan => (game, game * scales.max_element()),
            Self::Stretch => (game, room),
            Self::Native => (room, room),
            Self::FixedHeight => (room / scales.y, room),
        };
        let shown = shown.round().max(Vector2::ONE);
        let corner = ((room - shown) / 2.0).floor();
        Layout {
            back_buffer: size.round().to_array().map(|it| (it as u32).clamp(1, longest_side)),
            destination: Rectangle::new(
                corner.x as i32,
                corner.y as i32,
                shown.x as i32,
                shown.y as i32,
            ),
        }
    }
}

impl Layout {
    /// The back buffer's pixels in each of the window's.
    pub fn scale(&self) -> Vector2 {
        Vector2::from(self.back_buffer.map(|it| it as f32)) / self.destination.size().to_vector2()
    }

    pub fn to_back_buffer(self, in_window: Vector2) -> Vector2 {
        (in_window - self.destination.location().to_vector2()) * self.scale()
    }

    pub fn to_window(self, in_back_buffer: Vector2) -> Vector2 {
        in_back_buffer / self.scale() + self.destination.location().to_vector2()
    }
}
