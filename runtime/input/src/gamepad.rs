//! Gamepads, laid out as the Xbox 360's.

use cna_math::{Vector2, vec2};

use crate::Switches;
use crate::set::switches;

/// XInput's dead zones of the left stick, the right stick and the triggers.
const DEAD_ZONES: [f32; 3] = [7849.0 / 32768.0, 8689.0 / 32768.0, 30.0 / 255.0];

switches! {
    /// A button. Triggers and the directions of sticks count as buttons beyond their dead zones.
    Buttons {
        A, B, X, Y, Back, Start, BigButton, LeftShoulder, RightShoulder, LeftStick, RightStick,
        DPadUp, DPadDown, DPadLeft, DPadRight, LeftTrigger, RightTrigger,
        LeftThumbstickUp, LeftThumbstickDown, LeftThumbstickLeft, LeftThumbstickRight,
        RightThumbstickUp, RightThumbstickDown, RightThumbstickLeft, RightThumbstickRight,
    }
}

/// A stick's axis, from -1 to 1 with right and up positive, or a trigger, from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the type's text covers them")]
pub enum GamePadAxis {
    LeftX,
    LeftY,
    RightX,
    RightY,
    LeftTrigger,
    RightTrigger,
}

/// How the slack around a stick's middle is left out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GamePadDeadZone {
    /// It is not.
    None,
    /// For each axis by itself, which makes straight lines easy.
    #[default]
    IndependentAxes,
    /// By the distance from the middle, which keeps the direction.
    Circular,
}

/// One gamepad.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct GamePadState {
    /// Whether it is plugged in. One that is not reads as at rest.
    pub is_connected: bool,
    /// Its buttons.
    pub buttons: Switches<Buttons>,
    /// How its sticks and triggers are read. The game may change this.
    pub dead_zone: GamePadDeadZone,
    axes: [f32; 6],
}

/// What is left of `value` beyond `zone`, stretched to reach 1 again.
fn beyond(value: f32, zone: f32) -> f32 {
    ((value.abs() - zone).max(0.0) / (1.0 - zone)).min(1.0).copysign(value)
}

impl GamePadState {
    /// The left stick.
    pub fn left_stick(&self) -> Vector2 {
        self.stick(0)
    }

    /// The right stick.
    pub fn right_stick(&self) -> Vector2 {
        self.stick(1)
    }

    /// The left and the right trigger.
    pub fn triggers(&self) -> [f32; 2] {
        let zone = if self.dead_zone == GamePadDeadZone::None { 0.0 } else { DEAD_ZONES[2] };
        [self.axes[4], self.axes[5]].map(|it| beyond(it, zone))
    }

    fn stick(&self, side: usize) -> Vector2 {
        let (raw, zone) = (vec2(self.axes[2 * side], self.axes[2 * side + 1]), DEAD_ZONES[side]);
        match self.dead_zone {
            GamePadDeadZone::None => raw,
            GamePadDeadZone::IndependentAxes => raw.map(|it| beyond(it, zone)),
            GamePadDeadZone::Circular => raw.normalize_or_zero() * beyond(raw.length(), zone),
        }
    }

    pub(crate) fn connect(&mut self, is_connected: bool) {
        (self.is_connected, self.axes) = (is_connected, [0.0; 6]);
        self.buttons.release_all();
    }

    pub(crate) fn set_axis(&mut self, axis: GamePadAxis, value: f32) {
        use Buttons::*;
        self.axes[axis as usize] = value.clamp(-1.0, 1.0);
        let (negative, positive) = match axis {
            GamePadAxis::LeftX => (Some(LeftThumbstickLeft), LeftThumbstickRight),
            GamePadAxis::LeftY => (Some(LeftThumbstickDown), LeftThumbstickUp),
            GamePadAxis::RightX => (Some(RightThumbstickLeft), RightThumbstickRight),
            GamePadAxis::RightY => (Some(RightThumbstickDown), RightThumbstickUp),
            GamePadAxis::LeftTrigger => (None, LeftTrigger),
            GamePadAxis::RightTrigger => (None, RightTrigger),
        };
        let zone = DEAD_ZONES[axis as usize / 2];
        self.buttons.set(positive, value > zone);
        if let Some(negative) = negative {
            self.buttons.set(negative, value < -zone);
        }
    }
}
