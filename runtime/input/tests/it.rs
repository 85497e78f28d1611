//! Gestures, as XNA's reference describes them, and what gamepads say of themselves.

use std::time::Duration;

use GestureType::*;
use TouchLocationState::*;
use cna_input::*;
use cna_math::{Vector2, vec2};

/// A screen that is looked at a hundred times a second.
struct Screen {
    input: Input,
    time: Duration,
    pixel: f32,
    seen: Vec<GestureSample>,
}

impl Screen {
    fn new(enabled: &[GestureType]) -> Self {
        let mut input = Input::default();
        input.enabled_gestures = enabled.to_vec();
        Self { input, time: Duration::ZERO, pixel: 1.0, seen: Vec::new() }
    }

    fn send(&mut self, id: u64, state: TouchLocationState, x: f32, y: f32) -> &mut Self {
        self.input.apply(InputEvent::Touch(id, state, vec2(x, y)), |it| it);
        self
    }

    fn wait(&mut self, milliseconds: u32) -> &mut Self {
        for _ in 0..milliseconds / 10 {
            self.time += Duration::from_millis(10);
            self.input.begin_update(self.time, self.pixel);
            self.seen.extend(&self.input.gestures);
            self.input.end_update();
        }
        self
    }

    fn touch(&mut self, id: u64, state: TouchLocationState, x: f32, y: f32) -> &mut Self {
        self.send(id, state, x, y).wait(10)
    }

    fn tap(&mut self, x: f32) -> &mut Self {
        self.send(1, Pressed, x, 0.0).send(1, Released, x, 0.0).wait(20)
    }

    fn types(&mut self) -> Vec<GestureType> {
        self.seen.drain(..).map(|it| it.gesture_type).collect()
    }
}

#[test]
fn a_second_tap_is_double_only_if_it_is_soon_and_near() {
    let mut screen = Screen::new(&[Tap, DoubleTap]);
    assert!(!screen.input.has_touch_panel);
    assert_eq!(screen.tap(9.0).tap(20.0).tap(9.0).wait(400).types(), [Tap, DoubleTap, Tap]);
    assert_eq!(screen.tap(9.0).tap(90.0).wait(400).tap(90.0).types(), [Tap; 3]);
    assert!(screen.input.has_touch_panel);
    assert_eq!(Screen::new(&[Tap]).tap(9.0).tap(9.0).types(), [Tap; 2]);
    assert_eq!(Screen::new(&[]).tap(9.0).tap(9.0).types(), []);
}

#[test]
fn a_hold_comes_once_and_is_no_tap() {
    let mut screen = Screen::new(&[Tap, Hold]);
    screen
        .touch(1, Pressed, 5.0, 5.0)
        .touch(1, Moved, 9.0, 5.0)
        .wait(3000)
        .touch(1, Released, 9.0, 5.0);
    assert_eq!(
        (screen.seen[0].timestamp.as_millis(), screen.seen[0].position),
        (1010, vec2(9.0, 5.0))
    );
    assert_eq!(screen.types(), [Hold]);
}

#[test]
fn a_drag_keeps_the_kind_that_it_began_as() {
    for (enabled, expected, delta) in [
        ([HorizontalDrag, FreeDrag], HorizontalDrag, vec2(5.0, 0.0)),
        ([VerticalDrag, FreeDrag], FreeDrag, vec2(5.0, 90.0)),
    ] {
        let mut screen = Screen::new(&[&enabled[..], &[Tap, Hold, Flick, DragComplete]].concat());
        screen.touch(1, Pressed, 0.0, 0.0).touch(1, Moved, 50.0, 10.0).touch(1, Moved, 55.0, 100.0);
        screen.wait(2000).touch(1, Released, 55.0, 100.0);
        assert_eq!((screen.seen[1].position, screen.seen[1].delta), (vec2(55.0, 100.0), delta));
        assert_eq!(screen.types(), [expected, expected, DragComplete]);
    }
    let mut screen = Screen::new(&[Tap, VerticalDrag, DragComplete]);
    screen.touch(1, Pressed, 0.0, 0.0).touch(1, Moved, 50.0, 0.0).touch(1, Released, 0.0, 0.0);
    assert_eq!(screen.types(), []);
    screen.pixel = 0.1;
    screen.touch(1, Pressed, 0.0, 0.0).touch(1, Released, 0.0, 5.0);
    assert_eq!(screen.types(), [VerticalDrag, DragComplete]);
}

#[test]
fn a_flick_has_the_last_speed_and_no_position() {
    let mut screen = Screen::new(&[Flick]);
    screen.touch(1, Pressed, 0.0, 0.0).wait(500);
    (1..20).for_each(|step| _ = screen.touch(1, Moved, 0.0, -7.0 * step as f32));
    screen.touch(1, Released, 0.0, -140.0);
    let [flick] = screen.seen[..] else { panic!("{:?}", screen.seen) };
    assert!(flick.position == Vector2::ZERO && flick.delta.abs_diff_eq(vec2(0.0, -700.0), 0.01));
    screen.send(2, Pressed, 0.0, 0.0).send(2, Released, 80.0, 0.0).wait(20);
    assert_eq!(screen.types(), [Flick; 2], "a swipe between two updates counts");
}

#[test]
fn a_pinch_goes_before_a_drag() {
    let play = |enabled: &[_]| {
        let mut screen = Screen::new(enabled);
        screen.touch(1, Pressed, 0.0, 0.0).touch(1, Moved, 50.0, 0.0).touch(2, Pressed, 200.0, 0.0);
        screen.send(1, Moved, 40.0, 0.0).touch(2, Moved, 230.0, 0.0);
        screen.touch(2, Released, 230.0, 0.0).touch(1, Released, 40.0, 0.0);
        screen
    };
    let mut screen = play(&[Tap, FreeDrag, DragComplete, Pinch, PinchComplete]);
    let GestureSample { position, position2, delta, delta2, .. } = screen.seen[2];
    assert_eq!([position.x, position2.x, delta.x, delta2.x], [40.0, 230.0, -10.0, 30.0]);
    assert_eq!(screen.types(), [FreeDrag, DragComplete, Pinch, PinchComplete]);
    assert_eq!(play(&[Tap, FreeDrag, DragComplete]).types(), [FreeDrag, FreeDrag, DragComplete]);
}

#[test]
fn a_gamepad_has_everything_until_it_says_otherwise() {
    let mut input = Input::default();
    let mut after = |event| {
        input.apply(event, |it| it);
        let GamePadState { capabilities: has, packet_number, .. } = input.gamepads[2];
        let axes = [GamePadAxis::LeftX, GamePadAxis::LeftY].map(|it| has.has_axis(it));
        (packet_number, has.has_button(Buttons::A), axes, has.has_vibration())
    };
    assert_eq!(after(InputEvent::GamePadConnected(2, true)), (1, true, [true; 2], true));
    let wheel = GamePadCapabilities::new([Buttons::A], [GamePadAxis::LeftX], false);
    assert_eq!(after(InputEvent::GamePadCapabilities(2, wheel)), (2, true, [true, false], false));
    assert_eq!(after(InputEvent::GamePadConnected(2, false)), (3, false, [false; 2], false));
}
