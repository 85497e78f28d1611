//! The mouse.

use cna_math::{Point, Vector2};

use crate::Switches;
use crate::set::switches;

switches! {
    /// A button of the mouse.
    MouseButton { Left, Middle, Right, XButton1, XButton2 }
}

/// Where the mouse is, and what its buttons and wheel do.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct MouseState {
    /// Where it is. It may lie outside the back buffer.
    pub position: Vector2,
    /// How far it moved since the last update.
    pub movement: Vector2,
    /// Its buttons.
    pub buttons: Switches<MouseButton>,
    /// The notches that the wheel turned since the last update, to the right and away from the
    /// player.
    pub wheel: Vector2,
    all_notches: Vector2,
    has_been_seen: bool,
}

impl MouseState {
    /// The pixel that it is on.
    pub fn point(&self) -> Point {
        Point::new(self.position.x.floor() as i32, self.position.y.floor() as i32)
    }

    /// How far the wheel has turned since the game began, at XNA's 120 a notch.
    pub fn scroll_wheel_value(&self) -> i32 {
        (self.all_notches.y * 120.0).round() as i32
    }

    pub(crate) fn move_to(&mut self, position: Vector2) {
        if std::mem::replace(&mut self.has_been_seen, true) {
            self.movement += position - self.position;
        }
        self.position = position;
    }

    pub(crate) fn scroll(&mut self, notches: Vector2) {
        self.wheel += notches;
        self.all_notches += notches;
    }

    pub(crate) fn end_update(&mut self) {
        (self.movement, self.wheel) = (Vector2::ZERO, Vector2::ZERO);
        self.buttons.end_update();
    }
}
