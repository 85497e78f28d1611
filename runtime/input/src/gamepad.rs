//! Gamepads, laid out as the Xbox 360's.

use cna_math::{Vector2, vec2};

use crate::set::switches;
use crate::{Switch, Switches};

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

impl GamePadAxis {
    /// The buttons that its negative and its positive end count as.
    fn ends(self) -> [Option<Buttons>; 2] {
        use Buttons::*;
        match self {
            Self::LeftX => [LeftThumbstickLeft, LeftThumbstickRight].map(Some),
            Self::LeftY => [LeftThumbstickDown, LeftThumbstickUp].map(Some),
            Self::RightX => [RightThumbstickLeft, RightThumbstickRight].map(Some),
            Self::RightY => [RightThumbstickDown, RightThumbstickUp].map(Some),
            Self::LeftTrigger => [None, Some(LeftTrigger)],
            Self::RightTrigger => [None, Some(RightTrigger)],
        }
    }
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

/// What a gamepad has. The default is nothing, as for one that is not plugged in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GamePadCapabilities {
    /// Those that it has are down.
    buttons: Switches<Buttons>,
    has_vibration: bool,
}

impl GamePadCapabilities {
    /// For a gamepad with these buttons and axes, and perhaps motors.
    pub fn new(
        buttons: impl IntoIterator<Item = Buttons>,
        axes: impl IntoIterator<Item = GamePadAxis>,
        has_vibration: bool,
    ) -> Self {
        let ends = axes.into_iter().flat_map(GamePadAxis::ends).flatten();
        let mut all = Switches::default();
        buttons.into_iter().chain(ends).for_each(|it| all.set(it, true));
        Self { buttons: all, has_vibration }
    }

    /// Whether it has a button, or the axis that counts as that button.
    pub fn has_button(&self, button: Buttons) -> bool {
        self.buttons.is_down(button)
    }

    /// Whether it has a trigger, or one axis of a stick.
    pub fn has_axis(&self, axis: GamePadAxis) -> bool {
        axis.ends().into_iter().flatten().all(|it| self.has_button(it))
    }

    /// Whether it has motors.
    pub fn has_vibration(&self) -> bool {
        self.has_vibration
    }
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
    /// What it has. That is all of an Xbox 360's, unless it has said otherwise.
    pub capabilities: GamePadCapabilities,
    /// A number that changes whenever the gamepad reports something.
    pub packet_number: u32,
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
        self.capabilities = match is_connected {
            true => GamePadCapabilities::new(Buttons::ALL.iter().copied(), [], true),
            false => GamePadCapabilities::default(),
        };
    }

    pub(crate) fn set_axis(&mut self, axis: GamePadAxis, value: f32) {
        self.axes[axis as usize] = value.clamp(-1.0, 1.0);
        let zone = DEAD_ZONES[axis as usize / 2];
        for (end, reach) in axis.ends().into_iter().zip([-value, value]) {
            if let Some(button) = end {
                self.buttons.set(button, reach > zone);
            }
        }
    }
}
