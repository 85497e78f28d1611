//! Real gamepads, through gilrs.

use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder};
use gilrs::{Axis, Button, EventType, Gamepad, GamepadId, Gilrs, GilrsBuilder};

use crate::input::{Buttons, GamePadAxis, GamePadCapabilities, InputEvent, MAX_GAMEPADS};

const BUTTONS: &[(Button, Buttons)] = &[
    (Button::South, Buttons::A),
    (Button::East, Buttons::B),
    (Button::West, Buttons::X),
    (Button::North, Buttons::Y),
    (Button::LeftTrigger, Buttons::LeftShoulder),
    (Button::RightTrigger, Buttons::RightShoulder),
    (Button::Select, Buttons::Back),
    (Button::Start, Buttons::Start),
    (Button::Mode, Buttons::BigButton),
    (Button::LeftThumb, Buttons::LeftStick),
    (Button::RightThumb, Buttons::RightStick),
    (Button::DPadUp, Buttons::DPadUp),
    (Button::DPadDown, Buttons::DPadDown),
    (Button::DPadLeft, Buttons::DPadLeft),
    (Button::DPadRight, Buttons::DPadRight),
];
const TRIGGERS: &[(Button, GamePadAxis)] = &[
    (Button::LeftTrigger2, GamePadAxis::LeftTrigger),
    (Button::RightTrigger2, GamePadAxis::RightTrigger),
];
const STICKS: &[(Axis, GamePadAxis)] = &[
    (Axis::LeftStickX, GamePadAxis::LeftX),
    (Axis::LeftStickY, GamePadAxis::LeftY),
    (Axis::RightStickX, GamePadAxis::RightX),
    (Axis::RightStickY, GamePadAxis::RightY),
];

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
        for (gamepad, device) in self.gilrs.gamepads() {
            let free = self.players.iter().position(Option::is_none);
            if let Some(free) = free.filter(|_| self.player_of(gamepad).is_none()) {
                self.players[free] = Some(Player { gamepad, vibration: [0.0; 2], _rumble: None });
                send(InputEvent::GamePadConnected(free, true));
                send(InputEvent::GamePadCapabilities(free, capabilities(&device)));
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

fn capabilities(gamepad: &Gamepad<'_>) -> GamePadCapabilities {
    let has = |button: Button| {
        // Many gamepads report their D-pad as two axes.
        gamepad.button_code(button).is_some()
            || button.is_dpad() && gamepad.axis_code(Axis::DPadX).is_some()
    };
    let sticks = STICKS.iter().filter(|it| gamepad.axis_code(it.0).is_some()).map(|it| it.1);
    GamePadCapabilities::new(
        BUTTONS.iter().filter(|it| has(it.0)).map(|it| it.1),
        TRIGGERS.iter().filter(|it| has(it.0)).map(|it| it.1).chain(sticks),
        gamepad.is_ff_supported(),
    )
}

fn ours<Theirs: PartialEq, Ours: Copy>(table: &[(Theirs, Ours)], theirs: Theirs) -> Option<Ours> {
    table.iter().find(|it| it.0 == theirs).map(|it| it.1)
}

fn translate(player: usize, event: EventType) -> Option<InputEvent> {
    use InputEvent::{GamePadAxis, GamePadButton, GamePadConnected};
    Some(match event {
        EventType::Disconnected => GamePadConnected(player, false),
        EventType::ButtonPressed(it, _) => GamePadButton(player, ours(BUTTONS, it)?, true),
        EventType::ButtonReleased(it, _) => GamePadButton(player, ours(BUTTONS, it)?, false),
        EventType::ButtonChanged(it, value, _) => GamePadAxis(player, ours(TRIGGERS, it)?, value),
        EventType::AxisChanged(it, value, _) => GamePadAxis(player, ours(STICKS, it)?, value),
        _ => return None,
    })
}
