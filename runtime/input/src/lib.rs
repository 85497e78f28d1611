//! XNA's keyboard, mouse, touch and gamepad state. Games use it as `cna::input`.
//!
//! The state is made from [`InputEvent`]s alone, so a test's script and a window drive it alike.

mod gamepad;
mod keyboard;
mod mouse;
mod set;
mod touch;

use cna_math::Vector2;
pub use gamepad::{Buttons, GamePadAxis, GamePadDeadZone, GamePadState};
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
    /// The gamepads, by player.
    pub gamepads: [GamePadState; MAX_GAMEPADS],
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
                touch::apply(&mut self.touches, id, state, place(at))
            }
            InputEvent::GamePadConnected(player, it) => {
                self.change_gamepad(player, |pad| pad.connect(it))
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
        self.gamepads.get_mut(player).map(change);
    }

    /// Forgets what happened since the last update, and keeps what is held.
    pub fn end_update(&mut self) {
        self.keyboard.end_update();
        self.text.clear();
        self.mouse.end_update();
        touch::end_update(&mut self.touches);
        self.gamepads.iter_mut().for_each(|it| it.buttons.end_update());
    }
}
