//! XNA's keyboard, mouse, touch and gamepad state. Games use it as `cna::input`.
//!
//! The state is made from [`InputEvent`]s alone, so a test's script and a window drive it alike.

mod gamepad;
mod gesture;
mod keyboard;
mod mouse;
mod set;
mod touch;

use std::time::Duration;

use cna_math::Vector2;
pub use gamepad::{Buttons, GamePadAxis, GamePadCapabilities, GamePadDeadZone, GamePadState};
pub use gesture::{GestureSample, GestureType};
pub use keyboard::{KeyboardState, Keys};
pub use mouse::{MouseButton, MouseState};
pub use set::{Switch, Switches};
pub use touch::{TouchLocation, TouchLocationState};

/// How many gamepads there can be.
pub const MAX_GAMEPADS: usize = 4;

/// Something that the player did. Places are in the window's pixels, and `true` means down.
#[derive(Debug, Clone, PartialEq)]
pub enum InputEvent {
    /// A key went down or up.
    Key(Keys, bool),
    /// Characters were typed.
    Text(String),
    /// The mouse moved here.
    MouseMoved(Vector2),
    /// A mouse button went down or up.
    MouseButton(MouseButton, bool),
    /// The wheel turned by so many notches, to the right and away from the player.
    Wheel(Vector2),
    /// The finger of this number came down, moved or was lifted.
    Touch(u64, TouchLocationState, Vector2),
    /// The gamepad of this player was plugged in or pulled out.
    GamePadConnected(usize, bool),
    /// It said what it has.
    GamePadCapabilities(usize, GamePadCapabilities),
    /// One of its buttons went down or up.
    GamePadButton(usize, Buttons, bool),
    /// One of its sticks or triggers moved.
    GamePadAxis(usize, GamePadAxis, f32),
    /// The window got or lost the focus. When it loses it, all keys and buttons come up.
    Focus(bool),
}

/// What the player is doing, as of this update. Places are in the back buffer's pixels.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Input {
    /// The keys.
    pub keyboard: KeyboardState,
    /// What was typed since the last update, with repeats. Backspace, Tab and Enter are `\u{8}`,
    /// `\t` and `\r`.
    pub text: String,
    /// The mouse.
    pub mouse: MouseState,
    /// The fingers on the screen, and those that left it since the last update.
    pub touches: Vec<TouchLocation>,
    /// Whether there is a touch screen, which is known once it has been touched.
    pub has_touch_panel: bool,
    /// The gestures to look for, which the game chooses. At first there are none.
    pub enabled_gestures: Vec<GestureType>,
    /// The gestures that the fingers made since the last update.
    pub gestures: Vec<GestureSample>,
    /// The gamepads, by player.
    pub gamepads: [GamePadState; MAX_GAMEPADS],
    recognizer: gesture::Recognizer,
}

impl Input {
    /// Takes an event in. `place` turns the window's pixels into the back buffer's.
    pub fn apply(&mut self, event: InputEvent, place: impl Fn(Vector2) -> Vector2) {
        match event {
            InputEvent::Key(key, is_down) => self.keyboard.set(key, is_down),
            InputEvent::Text(text) => self.text += &text,
            InputEvent::MouseMoved(to) => self.mouse.move_to(place(to)),
            InputEvent::MouseButton(button, is_down) => self.mouse.buttons.set(button, is_down),
            InputEvent::Wheel(notches) => self.mouse.scroll(notches),
            InputEvent::Touch(id, state, at) => {
                self.has_touch_panel = true;
                touch::apply(&mut self.touches, id, state, place(at));
            }
            InputEvent::GamePadConnected(player, it) => {
                self.change_gamepad(player, |pad| pad.connect(it))
            }
            InputEvent::GamePadCapabilities(player, it) => {
                self.change_gamepad(player, |pad| pad.capabilities = it);
            }
            InputEvent::GamePadButton(player, button, is_down) => {
                self.change_gamepad(player, |pad| pad.buttons.set(button, is_down));
            }
            InputEvent::GamePadAxis(player, axis, value) => {
                self.change_gamepad(player, |pad| pad.set_axis(axis, value));
            }
            InputEvent::Focus(true) => {}
            InputEvent::Focus(false) => {
                self.keyboard.release_all();
                self.mouse.buttons.release_all();
            }
        }
    }

    fn change_gamepad(&mut self, player: usize, change: impl FnOnce(&mut GamePadState)) {
        if let Some(gamepad) = self.gamepads.get_mut(player) {
            gamepad.packet_number = gamepad.packet_number.wrapping_add(1);
            change(gamepad);
        }
    }

    /// Finds the gestures of the update at `time`. `pixel` is the length in the back buffer of one
    /// pixel of an ordinary display, so that a drag begins as soon at any resolution.
    pub fn begin_update(&mut self, time: Duration, pixel: f32) {
        let frame = gesture::Frame {
            touches: &self.touches,
            enabled: &self.enabled_gestures,
            found: &mut self.gestures,
            time,
            pixel,
        };
        self.recognizer.update(frame);
    }

    /// Forgets what happened since the last update, and keeps what is held.
    pub fn end_update(&mut self) {
        self.keyboard.end_update();
        self.text.clear();
        self.mouse.end_update();
        touch::end_update(&mut self.touches);
        self.gestures.clear();
        self.gamepads.iter_mut().for_each(|it| it.buttons.end_update());
    }
}
