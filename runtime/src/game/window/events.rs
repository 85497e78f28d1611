//! Turns winit's events into ours.

use winit::event::{MouseButton as Button, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use crate::input::{InputEvent, Keys, MouseButton, Switch, TouchLocationState};
use crate::vec2;

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_A_NOTCH: f32 = 40.0;

/// winit's message, without the place in its own source that it starts with.
pub fn reason(error: &impl std::fmt::Display) -> String {
    let message = error.to_string();
    message
        .rsplit_once(".rs:")
        .and_then(|it| it.1.split_once(": "))
        .map_or(&*message, |it| it.1)
        .into()
}

pub fn translate(event: WindowEvent, mut send: impl FnMut(InputEvent)) {
    match event {
        WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
            let placed = match event.physical_key {
                PhysicalKey::Code(code) => key(code),
                PhysicalKey::Unidentified(_) => None,
            };
            if let Some(key) = in_layout(event.key_without_modifiers().to_text(), placed) {
                send(InputEvent::Key(key, event.state.is_pressed()));
            }
            if let Some(text) =
                event.text.filter(|it| event.state.is_pressed() && !is_synthetic && it != "\u{1b}")
            {
                send(InputEvent::Text(text.into()));
            }
        }
        WindowEvent::CursorMoved { position, .. } => {
            send(InputEvent::MouseMoved(vec2(position.x as f32, position.y as f32)));
        }
        WindowEvent::MouseInput { state, button, .. } => {
            let button = match button {
                Button::Left => MouseButton::Left,
                Button::Middle => MouseButton::Middle,
                Button::Right => MouseButton::Right,
                Button::Back => MouseButton::XButton1,
                Button::Forward => MouseButton::XButton2,
                Button::Other(_) => return,
            };
            send(InputEvent::MouseButton(button, state.is_pressed()));
        }
        WindowEvent::MouseWheel { delta, .. } => send(InputEvent::Wheel(match delta {
            MouseScrollDelta::LineDelta(left, away) => vec2(-left, away),
            MouseScrollDelta::PixelDelta(it) => vec2(-it.x as f32, it.y as f32) / PIXELS_A_NOTCH,
        })),
        WindowEvent::Touch(touch) => {
            let state = match touch.phase {
                TouchPhase::Started => TouchLocationState::Pressed,
                TouchPhase::Moved => TouchLocationState::Moved,
                TouchPhase::Ended | TouchPhase::Cancelled => TouchLocationState::Released,
            };
            send(InputEvent::Touch(
                touch.id,
                state,
                vec2(touch.location.x as f32, touch.location.y as f32),
            ));
        }
        WindowEvent::Focused(is_focused) => send(InputEvent::Focus(is_focused)),
        _ => {}
    }
}

/// The key that types this text, and lies where a US keyboard has `placed`.
fn in_layout(text: Option<&str>, placed: Option<Keys>) -> Option<Keys> {
    let Some(&[typed]) = text.map(str::as_bytes) else { return placed };
    // A letter's number is its capital's.
    if typed.is_ascii_alphabetic() {
        return Keys::ALL.iter().copied().find(|it| it.code() == typed.to_ascii_uppercase());
    }
    if !placed?.code().is_ascii_uppercase() {
        return placed;
    }
    // A layout such as AZERTY or Dvorak has this place's letter on another key.
    match typed {
        b',' => Some(Keys::OemComma),
        b'.' => Some(Keys::OemPeriod),
        b';' => Some(Keys::OemSemicolon),
        b'\'' => Some(Keys::OemQuotes),
        _ => placed,
    }
}

fn key(code: KeyCode) -> Option<Keys> {
    macro_rules! table {
        ($($same:ident)*; $($theirs:ident $ours:ident,)*) => {
            match code {
                $(KeyCode::$same => Keys::$same,)*
                $(KeyCode::$theirs => Keys::$ours,)*
                _ => return None,
            }
        };
    }
    Some(table! {
        Tab Enter Pause CapsLock Escape Space PageUp PageDown End Home PrintScreen Insert Delete Help
        Sleep NumLock F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 F13 F14 F15 F16 F17 F18 F19 F20 F21 F22
        F23 F24 BrowserBack BrowserForward BrowserRefresh BrowserStop BrowserSearch BrowserFavorites
        BrowserHome MediaStop MediaPlayPause LaunchMail;
        KeyA A, KeyB B, KeyC C, KeyD D, KeyE E, KeyF F, KeyG G, KeyH H, KeyI I, KeyJ J, KeyK K, KeyL L,
        KeyM M, KeyN N, KeyO O, KeyP P, KeyQ Q, KeyR R, KeyS S, KeyT T, KeyU U, KeyV V, KeyW W, KeyX X,
        KeyY Y, KeyZ Z, Digit0 D0, Digit1 D1, Digit2 D2, Digit3 D3, Digit4 D4, Digit5 D5, Digit6 D6,
        Digit7 D7, Digit8 D8, Digit9 D9, Numpad0 NumPad0, Numpad1 NumPad1, Numpad2 NumPad2,
        Numpad3 NumPad3, Numpad4 NumPad4, Numpad5 NumPad5, Numpad6 NumPad6, Numpad7 NumPad7,
        Numpad8 NumPad8, Numpad9 NumPad9, NumpadMultiply Multiply, NumpadAdd Add, NumpadComma Separator,
        NumpadSubtract Subtract, NumpadDecimal Decimal, NumpadDivide Divide, NumpadEnter Enter,
        Backspace Back, ArrowLeft Left, ArrowUp Up, ArrowRight Right, ArrowDown Down, ScrollLock Scroll,
        SuperLeft LeftWindows, SuperRight RightWindows, ContextMenu Apps, ShiftLeft LeftShift,
        ShiftRight RightShift, ControlLeft LeftControl, ControlRight RightControl, AltLeft LeftAlt,
        AltRight RightAlt, Semicolon OemSemicolon, Equal OemPlus, Comma OemComma, Minus OemMinus,
        Period OemPeriod, Slash OemQuestion, Backquote OemTilde, BracketLeft OemOpenBrackets,
        Backslash OemPipe, BracketRight OemCloseBrackets, Quote OemQuotes, IntlBackslash OemBackslash,
        AudioVolumeMute VolumeMute, AudioVolumeDown VolumeDown, AudioVolumeUp VolumeUp,
        MediaTrackNext MediaNextTrack, MediaTrackPrevious MediaPreviousTrack, MediaSelect SelectMedia,
        KanaMode Kana, Convert ImeConvert, NonConvert ImeNoConvert,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_letter_is_only_the_key_that_types_it() {
        use Keys::*;
        let azerty = [("a", Q, A), ("m", OemSemicolon, M), (",", M, OemComma), ("&", D1, D1)];
        let others = [("'", Q, OemQuotes), ("q", X, Q), ("ц", W, W), (".", Decimal, Decimal)];
        for (text, placed, expected) in azerty.into_iter().chain(others) {
            assert_eq!(in_layout(Some(text), Some(placed)), Some(expected), "{text}");
        }
    }
}
