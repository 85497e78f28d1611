//! The game loop, without a window.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use cna::game::*;
use cna::input::*;

use crate::rig::*;

const STEP: Duration = Duration::from_millis(10);

/// Notes what each update and draw saw.
#[derive(Default)]
struct Diary {
    updates: Vec<(GameTime, Input)>,
    draws: Vec<GameTime>,
    news: Vec<String>,
}

impl Game for Diary {
    fn active_changed(&mut self, _: &mut Host, is_active: bool) -> GameResult {
        self.news.push(format!("active: {is_active}"));
        Ok(())
    }

    fn client_size_changed(&mut self, host: &mut Host, size: [u32; 2]) -> GameResult {
        self.news.push(format!("{size:?}, {} wide", host.device.back_buffer().width()));
        Ok(())
    }

    fn exiting(&mut self, _: &mut Host) -> GameResult {
        self.news.push("exiting".into());
        Ok(())
    }

    fn update(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        self.updates.push((time, host.input.clone()));
        match host.input.text.as_str() {
            "exit" => host.exit(),
            "skip" => host.suppress_draw(),
            "fail" => return Err("it failed".into()),
            _ => {}
        }
        Ok(())
    }

    fn draw(&mut self, host: &mut Host, time: GameTime) -> GameResult {
        self.draws.push(time);
        Ok(host.device.clear(Color::rgb(self.draws.len() as u8, 0, 0))?)
    }
}

fn start() -> Headless<Diary> {
    let options =
        GameOptions { time_step: TimeStep::Fixed(STEP), ..GameOptions::new("Test", 40, 20) };
    options.headless(|_| Ok(Diary::default())).unwrap()
}

/// What the update after these events sees.
fn after(game: &mut Headless<Diary>, events: impl IntoIterator<Item = InputEvent>) -> Input {
    events.into_iter().for_each(|it| game.send(it));
    game.frames(1).unwrap();
    game.game().updates.last().unwrap().1.clone()
}

#[test]
fn fixed_steps_wait_catch_up_and_tell_when_they_are_slow() -> GameResult {
    let mut game = start();
    let mut tick = |milliseconds: f64| {
        let before = game.game().updates.len();
        game.tick(Duration::from_secs_f64(milliseconds / 1e3)).unwrap();
        let Diary { updates, draws, .. } = game.game();
        (updates.len() - before, draws.len(), draws.last().is_some_and(|it| it.is_running_slowly))
    };
    assert_eq!([4.0, 7.0, 29.0].map(&mut tick), [(0, 0, false), (1, 1, false), (3, 2, false)]);
    assert!(
        (0..100).all(|_| tick(9.9).0 == 1),
        "a display that is nearly in step gets one update a frame"
    );
    assert_eq!(tick(60_000.0), (50, 103, true));
    assert_eq!((0..30).filter(|_| tick(10.0).2).count(), 19);
    let Diary { updates, draws, .. } = game.game();
    assert!(
        updates
            .iter()
            .zip(1..)
            .all(|((time, _), count)| (time.elapsed, time.total) == (STEP, STEP * count))
    );
    assert_eq!((draws[1].elapsed, draws[1].total), (3 * STEP, 4 * STEP));
    assert_eq!(pixel(&game.host().device, 39, 19).r, 133);
    Ok(())
}

#[test]
fn a_variable_step_is_as_long_as_the_frame() -> GameResult {
    let mut game = start();
    game.host().time_step = TimeStep::Variable;
    [3, 47, 9000].into_iter().try_for_each(|it| game.tick(Duration::from_millis(it)))?;
    assert_eq!(
        game.game().updates.iter().map(|it| it.0.elapsed.as_millis()).collect::<Vec<_>>(),
        [3, 47, 500]
    );
    Ok(())
}

#[test]
fn a_game_skips_draws_fails_and_exits() -> GameResult {
    let mut game = start();
    after(&mut game, [InputEvent::Text("skip".into())]);
    after(&mut game, []);
    after(&mut game, [InputEvent::Text("exit".into())]);
    game.frames(3)?;
    assert_eq!(
        (game.game().updates.len(), game.game().draws.len(), game.has_exited()),
        (3, 1, true)
    );
    let mut game = start();
    game.send(InputEvent::Text("fail".into()));
    assert_eq!(game.frames(1).unwrap_err().to_string(), "it failed");
    Ok(())
}

#[test]
fn a_press_is_seen_by_exactly_one_update() -> GameResult {
    let mut game = start();
    [(Keys::OemClear, true), (Keys::A, true), (Keys::A, false)]
        .into_iter()
        .for_each(|(key, is_down)| game.send(InputEvent::Key(key, is_down)));
    game.tick(STEP / 2)?;
    game.tick(2 * STEP)?;
    let [first, second] = [0, 1].map(|it| game.game().updates[it].1.keyboard);
    assert!(
        first.was_pressed(Keys::A) && first.was_released(Keys::A) && !second.was_pressed(Keys::A)
    );
    assert_eq!(
        (second.all_down().collect::<Vec<_>>(), second.axis(Keys::OemClear, Keys::A)),
        (vec![Keys::OemClear], -1.0)
    );
    assert!(
        !after(&mut game, [InputEvent::Key(Keys::OemClear, true)])
            .keyboard
            .was_pressed(Keys::OemClear),
        "a repeat"
    );
    assert!(
        after(&mut game, [InputEvent::Focus(false)]).keyboard.was_released(Keys::OemClear)
            && !game.host().is_active()
    );
    Ok(())
}

#[test]
fn each_presentation_sizes_the_back_buffer_and_maps_the_mouse() {
    use PresentationMode::*;
    // A game of 40x20 in a window of 100x100, with the mouse at (25, 30).
    for (mode, size, place) in [
        (Letterbox, [40, 20], vec2(10.0, 2.0)),
        (Overscan, [40, 20], vec2(15.0, 6.0)),
        (Stretch, [40, 20], vec2(10.0, 6.0)),
        (Native, [100, 100], vec2(25.0, 30.0)),
        (FixedHeight, [20, 20], vec2(5.0, 6.0)),
    ] {
        let mut game = start();
        game.host().window.presentation = mode;
        game.resize(100, 100);
        let at = vec2(25.0, 30.0);
        let input = after(
            &mut game,
            [InputEvent::MouseMoved(at), InputEvent::Touch(1, TouchLocationState::Pressed, at)],
        );
        assert_eq!([input.mouse.position, input.touches[0].position], [place; 2], "{mode:?}");
        assert_eq!(
            game.host().device.viewport().bounds,
            Rectangle::of_size(size[0], size[1]),
            "{mode:?}"
        );
    }
}

#[test]
fn the_mouse_adds_up_its_movement_and_its_wheel() {
    let mut game = start();
    let moved = |x| InputEvent::MouseMoved(vec2(x, 3.5));
    let first = after(
        &mut game,
        [
            moved(9.0),
            moved(7.0),
            moved(-0.5),
            InputEvent::Wheel(Vector2::Y),
            InputEvent::Wheel(Vector2::Y),
        ],
    )
    .mouse;
    assert_eq!(
        (first.movement, first.point(), first.wheel.y),
        (vec2(-9.5, 0.0), Point::new(-1, 3), 2.0)
    );
    let second = after(
        &mut game,
        [InputEvent::Wheel(-Vector2::Y), InputEvent::MouseButton(MouseButton::Right, true)],
    )
    .mouse;
    assert_eq!(
        (second.movement, second.scroll_wheel_value(), second.buttons.is_down(MouseButton::Right)),
        (Vector2::ZERO, 120, true)
    );
}

#[test]
fn the_shortest_touch_is_pressed_and_then_released() {
    use TouchLocationState::*;
    let mut game = start();
    let touch = |id, state, x| InputEvent::Touch(id, state, vec2(x, 0.0));
    let mut states = |events: Vec<_>| {
        let touches = after(&mut game, events).touches;
        touches
            .iter()
            .map(|it| (it.id, it.state, it.previous_position.map(|it| it.x)))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        states(vec![touch(1, Pressed, 1.0), touch(1, Released, 2.0), touch(2, Pressed, 5.0)]),
        [(1, Pressed, None), (2, Pressed, None)]
    );
    assert_eq!(
        states(vec![touch(2, Moved, 6.0)]),
        [(1, Released, Some(2.0)), (2, Moved, Some(5.0))]
    );
    assert_eq!(
        states(vec![touch(2, Released, 6.0), touch(7, Moved, 0.0)]),
        [(2, Released, Some(6.0))]
    );
    assert_eq!(states(vec![]), []);
}

#[test]
fn gamepads_have_xnas_dead_zones() {
    let mut game = start();
    let axis = |axis, value| InputEvent::GamePadAxis(1, axis, value);
    let events = [
        InputEvent::GamePadConnected(1, true),
        InputEvent::GamePadButton(9, Buttons::A, true),
        axis(GamePadAxis::LeftX, -1.0),
        axis(GamePadAxis::LeftY, 0.2),
        axis(GamePadAxis::LeftTrigger, 0.1),
        axis(GamePadAxis::RightTrigger, 1.0),
    ];
    let mut pad = after(&mut game, events).gamepads[1];
    assert_eq!(
        (pad.is_connected, pad.left_stick(), pad.triggers()),
        (true, Vector2::NEG_X, [0.0, 1.0])
    );
    assert_eq!(
        pad.buttons.all_down().collect::<Vec<_>>(),
        [Buttons::RightTrigger, Buttons::LeftThumbstickLeft]
    );
    pad.dead_zone = GamePadDeadZone::Circular;
    assert!(pad.left_stick().abs_diff_eq(vec2(-1.0, 0.2).normalize(), 1e-6));
    let pad = after(&mut game, [InputEvent::GamePadConnected(1, false)]).gamepads[1];
    assert!(pad.left_stick() == Vector2::ZERO && pad.buttons.was_released(Buttons::RightTrigger));
}

struct Part {
    name: &'static str,
    order: Option<i32>,
    log: Rc<RefCell<String>>,
}

impl GameComponent for Part {
    fn initialize(&mut self, _: &mut Host) -> GameResult {
        *self.log.borrow_mut() += "+";
        Ok(())
    }

    fn update(&mut self, host: &mut Host, _: GameTime) -> GameResult {
        *self.log.borrow_mut() += self.name;
        if let Some(doomed) = host.services.remove::<ComponentId>() {
            assert!(host.components.remove(doomed));
            host.components.add(Part { name: "n", order: Some(0), log: self.log.clone() });
        }
        Ok(())
    }

    fn draw(&mut self, _: &mut Host, _: GameTime) -> GameResult {
        *self.log.borrow_mut() += &self.name.to_uppercase();
        Ok(())
    }

    fn update_order(&self) -> Option<i32> {
        self.order
    }
}

#[test]
fn components_run_in_order_and_may_change_one_another() -> GameResult {
    let (mut game, log) = (start(), Rc::new(RefCell::new(String::new())));
    let [a, _, c] = [("a", Some(5)), ("b", Some(-1)), ("c", None)]
        .map(|(name, order)| game.host().components.add(Part { name, order, log: log.clone() }));
    game.frames(1)?;
    assert_eq!(log.take(), "+b+aAB+C");
    game.host().components.get_mut::<Part>(c).unwrap().order = Some(9);
    game.host().services.add(a);
    game.frames(2)?;
    assert_eq!(
        (log.take().as_str(), game.host().components.iter_mut::<Part>().count()),
        ("bcBC+NbncBCN", 3)
    );
    Ok(())
}

#[test]
fn sound_keeps_pace_with_the_games_time() -> GameResult {
    let mut game = start();
    audio::SoundEffect::from_pcm(&[16384; 720], 48_000, 1)?.play(game.host().audio())?;
    let mut loud = || {
        game.frames(1)
            .map(|()| (game.sound().len(), game.sound().iter().filter(|it| it[0] > 0.1).count()))
    };
    assert_eq!([loud()?, loud()?, loud()?], [(480, 480), (480, 240), (480, 0)]);
    Ok(())
}

#[test]
fn a_game_hears_once_of_its_focus_its_size_and_its_end() -> GameResult {
    let mut game = start();
    game.host().window.presentation = PresentationMode::Native;
    after(&mut game, [InputEvent::Focus(true)]);
    game.resize(60, 30);
    after(&mut game, [InputEvent::Focus(false)]);
    after(&mut game, [InputEvent::Text("exit".into())]);
    game.frames(2)?;
    assert_eq!(game.game().news, ["active: false", "[60, 30], 60 wide", "exiting"]);
    Ok(())
}

#[test]
fn a_drag_begins_by_the_windows_pixels_and_moves_by_the_games() {
    let mut game = start();
    game.resize(400, 200);
    game.host().input.enabled_gestures = vec![GestureType::FreeDrag];
    let mut drag = |state, x| {
        let gestures = after(&mut game, [InputEvent::Touch(1, state, vec2(x, 0.0))]).gestures;
        gestures.first().map(|it| (it.delta.x, it.timestamp))
    };
    assert_eq!(
        [drag(TouchLocationState::Pressed, 0.0), drag(TouchLocationState::Moved, 30.0)],
        [None; 2]
    );
    assert_eq!(drag(TouchLocationState::Moved, 50.0), Some((2.0, 3 * STEP)));
}

#[test]
fn content_is_found_beside_the_program() -> GameResult {
    let folder = tempfile::tempdir_in(std::env::current_exe()?.parent().unwrap())?;
    let options = GameOptions::new("Test", 4, 4).content(folder.path().file_name().unwrap());
    let mut game = options.headless(|_| Ok(Diary::default()))?;
    assert_eq!(game.host().content.root(), folder.path().canonicalize()?);
    Ok(())
}
