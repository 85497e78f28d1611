//! Real gamepads, through gilrs.

use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder};
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs, GilrsBuilder};

use crate::input::{Buttons, GamePadAxis, InputEvent, MAX_GAMEPADS};

struct Player {
    gamepad: GamepadId,
    vibration: [f32; 2],
    /// It runs for as long as it is kept.
    _rumble: Option<Effect>,
}

pub struct GamePads {
    gilrs: Gilrs,
    players: [Option<Player>; MAX_GAMEPADS],
}

impl GamePads {
    /// None where the system has no gamepad support, so that every gamepad reads as unplugged.
    pub fn open() -> Option<Self> {
        // Dead zones are XNA's, so gilrs's own filters are off.
        let gilrs = GilrsBuilder::new().with_default_filters(false).build().ok()?;
        Some(Self { gilrs, players: Default::default() })
    }

    pub fn poll(&mut self, vibration: [[f32; 2]; MAX_GAMEPADS], mut send: impl FnMut(InputEvent)) {
        use gilrs::ev::filter::{Filter, axis_dpad_to_button};
        self.seat_newcomers(&mut send);
        while let Some(event) =
            self.gilrs.next_event().filter_ev(&axis_dpad_to_button, &mut self.gilrs)
        {
            self.seat_newcomers(&mut send);
            let Some(player) = self.player_of(event.id) else { continue };
            if event.event == EventType::Disconnected {
                self.players[player] = None;
            }
            translate(player, event.event).map(&mut send);
        }
        for (player, wanted) in self.players.iter_mut().zip(vibration) {
            if let Some(player) = player.as_mut().filter(|it| it.vibration != wanted) {
                let _rumble = rumble(&mut self.gilrs, player.gamepad, wanted);
                *player = Player { gamepad: player.gamepad, vibration: wanted, _rumble };
            }
        }
    }

    fn player_of(&self, gamepad: GamepadId) -> Option<usize> {
        self.players.iter().position(|it| it.as_ref().is_some_and(|it| it.gamepad == gamepad))
    }

    /// Gives each gamepad that has no player the first that is free.
    fn seat_newcomers(&mut self, send: &mut impl FnMut(InputEvent)) {
        for (gamepad, _) in self.gilrs.gamepads() {
            let free = self.players.iter().position(Option::is_none);
            if let Some(free) = free.filter(|_| self.player_of(gamepad).is_none()) {
                self.players[free] = Some(Player { gamepad, vibration: [0.0; 2], _rumble: None });
                send(InputEvent::GamePadConnected(free, true));
            }
        }
    }
}

/// None if the motors are still, or the gamepad has none.
fn rumble(gilrs: &mut Gilrs, gamepad: GamepadId, strengths: [f32; 2]) -> Option<Effect> {
    let [low, high] = strengths.map(|it| (it * f32::from(u16::MAX)) as u16);
    if low == 0 && high == 0 {
        return None;
    }
    let mut builder = EffectBuilder::new();
    for kind in
        [BaseEffectType::Strong { magnitude: low }, BaseEffectType::Weak { magnitude: high }]
    {
        builder.add_effect(BaseEffect { kind, ..Default::default() });
    }
    builder.gamepads(&[gamepad]).finish(gilrs).ok().filter(|it| it.play().is_ok())
}

fn translate(player: usize, event: EventType) -> Option<InputEvent> {
    let moved = |axis, value| InputEvent::GamePadAxis(player, axis, value);
    Some(match event {
        EventType::Disconnected => InputEvent::GamePadConnected(player, false),
        EventType::ButtonPressed(it, _) => InputEvent::GamePadButton(player, button(it)?, true),
        EventType::ButtonReleased(it, _) => InputEvent::GamePadButton(player, button(it)?, false),
        EventType::ButtonChanged(Button::LeftTrigger2, value, _) => {
            moved(GamePadAxis::LeftTrigger, value)
        }
        EventType::ButtonChanged(Button::RightTrigger2, value, _) => {
            moved(GamePadAxis::RightTrigger, value)
        }
        EventType::AxisChanged(Axis::LeftStickX, value, _) => moved(GamePadAxis::LeftX, value),
        EventType::AxisChanged(Axis::LeftStickY, value, _) => moved(GamePadAxis::LeftY, value),
        EventType::AxisChanged(Axis::RightStickX, value, _) => moved(GamePadAxis::RightX, value),
        EventType::AxisChanged(Axis::RightStickY, value, _) => moved(GamePadAxis::RightY, value),
        _ => return None,
    })
}

fn button(button: Button) -> Option<Buttons> {
    Some(match button {
        Button::South => Buttons::A,
        Button::East => Buttons::B,
        Button::West => Buttons::X,
        Button::North => Buttons::Y,
        Button::LeftTrigger => Buttons::LeftShoulder,
        Button::RightTrigger => Buttons::RightShoulder,
        Button::Select => Buttons::Back,
        Button::Start => Buttons::Start,
        Button::Mode => Buttons::BigButton,
        Button::LeftThumb => Buttons::LeftStick,
        Button::RightThumb => Buttons::RightStick,
        Button::DPadUp => Buttons::DPadUp,
        Button::DPadDown => Buttons::DPadDown,
        Button::DPadLeft => Buttons::DPadLeft,
        Button::DPadRight => Buttons::DPadRight,
        _ => return None,
    })
}
