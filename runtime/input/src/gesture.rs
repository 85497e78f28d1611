//! Finds taps, drags, flicks and pinches in the touches of one update after another.
//!
//! XNA's reference says what each gesture is, but not its distances and times. Those are FNA's.

use std::collections::VecDeque;
use std::time::Duration;

use cna_math::Vector2;

use crate::{TouchLocation, TouchLocationState};

/// How far a finger may stray and still be on one spot, in an ordinary display's pixels.
const SLACK: f32 = 35.0;
/// The least speed of a flick, in such pixels a second.
const FLICK_SPEED: f32 = 100.0;
/// How much of the end of a drag its speed is measured over.
const FLICK_SPAN: Duration = Duration::from_millis(100);
const HOLD_TIME: Duration = Duration::from_secs(1);
const DOUBLE_TAP_TIME: Duration = Duration::from_millis(300);

/// Something that fingers do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum GestureType {
    /// A finger touched one spot, and left within a second.
    Tap,
    /// A finger came down where one had tapped within 0.3 seconds. It makes no second `Tap`.
    DoubleTap,
    /// A finger has rested on one spot for a second.
    Hold,
    /// A finger moved in a drag that began more across than up or down. The delta has no `y`.
    HorizontalDrag,
    /// A finger moved in a drag that began more up or down. The delta has no `x`.
    VerticalDrag,
    /// A finger moved in a drag that is neither of those, or whose kind is not enabled.
    FreeDrag,
    /// One of two fingers moved. While this is enabled, two fingers make no drag.
    Pinch,
    /// A finger left while it moved. The delta is its pixels a second, and there is no position.
    Flick,
    /// A drag has ended. It has no position.
    DragComplete,
    /// A pinch has ended. It has no position.
    PinchComplete,
}

/// One step of a gesture. What its type does not use is zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GestureSample {
    /// What the fingers did.
    pub gesture_type: GestureType,
    /// The game's total time at the update that saw it.
    pub timestamp: Duration,
    /// Where the finger is.
    pub position: Vector2,
    /// Where the second finger is.
    pub position2: Vector2,
    /// How far the finger moved since the last update.
    pub delta: Vector2,
    /// How far the second finger did.
    pub delta2: Vector2,
}

/// One update's touches, and where its gestures go.
pub(crate) struct Frame<'a> {
    pub touches: &'a [TouchLocation],
    pub enabled: &'a [GestureType],
    pub found: &'a mut Vec<GestureSample>,
    pub time: Duration,
    pub pixel: f32,
}

/// A finger's position and delta.
type Motion = (Vector2, Vector2);

const NOWHERE: Motion = (Vector2::ZERO, Vector2::ZERO);

fn motion(touch: &TouchLocation) -> Motion {
    (touch.position, touch.position - touch.previous_position.unwrap_or(touch.origin))
}

fn is_down(touch: &&TouchLocation) -> bool {
    touch.state != TouchLocationState::Released
}

impl<'a> Frame<'a> {
    fn touch(&self, id: u64) -> Option<&'a TouchLocation> {
        self.touches.iter().find(|it| it.id == id)
    }

    fn wants(&self, gesture: GestureType) -> bool {
        self.enabled.contains(&gesture)
    }

    fn are_close(&self, a: Vector2, b: Vector2) -> bool {
        a.distance(b) <= SLACK * self.pixel
    }

    fn report(&mut self, gesture: GestureType, motion: Motion) {
        self.report_two(gesture, [motion, NOWHERE]);
    }

    fn report_two(&mut self, gesture_type: GestureType, motions: [Motion; 2]) {
        if self.wants(gesture_type) {
            let ([(position, delta), (position2, delta2)], timestamp) = (motions, self.time);
            self.found.push(GestureSample {
                gesture_type,
                timestamp,
                position,
                position2,
                delta,
                delta2,
            });
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Recognizer {
    phase: Phase,
    /// When and where the last tap was, until a finger comes down.
    last_tap: Option<(Duration, Vector2)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    One(Finger),
    Pinching([u64; 2]),
}

#[derive(Debug, Clone, PartialEq)]
struct Finger {
    id: u64,
    origin: Vector2,
    since: Duration,
    stage: Stage,
    /// When it was where, for the last [`FLICK_SPAN`] and one update more.
    trail: VecDeque<(Duration, Vector2)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Stage {
    /// It may yet be a tap or a hold.
    Fresh,
    /// It has made another gesture, and may only go on to drag.
    Spent,
    /// It has left its spot, in a drag of this type if one is enabled.
    Moving(Option<GestureType>),
}

impl Recognizer {
    pub fn update(&mut self, mut frame: Frame<'_>) {
        self.phase = match std::mem::take(&mut self.phase) {
            Phase::Idle => Phase::Idle,
            Phase::One(finger) => self.follow(finger, &mut frame),
            Phase::Pinching(ids) => pinch(ids, &mut frame),
        };
        let new = frame.touches.iter().find(|it| it.state == TouchLocationState::Pressed);
        if let (Phase::Idle, Some(touch)) = (&self.phase, new) {
            let is_second = self.last_tap.take().is_some_and(|(time, place)| {
                frame.time.saturating_sub(time) <= DOUBLE_TAP_TIME
                    && frame.are_close(place, touch.origin)
            });
            let mut finger = Finger::new(touch.id, touch.origin, frame.time);
            if is_second && frame.wants(GestureType::DoubleTap) {
                frame.report(GestureType::DoubleTap, (touch.origin, Vector2::ZERO));
                finger.stage = Stage::Spent;
            }
            self.phase = self.follow(finger, &mut frame);
        }
    }

    fn follow(&mut self, mut finger: Finger, frame: &mut Frame<'_>) -> Phase {
        let Some(touch) = frame.touch(finger.id) else { return Phase::Idle };
        let second = frame.touches.iter().filter(is_down).find(|it| it.id != finger.id);
        if let Some(second) = second.filter(|_| is_down(&touch) && frame.wants(GestureType::Pinch))
        {
            finger.end_drag(frame);
            return pinch([finger.id, second.id], frame);
        }
        finger.advance(touch, frame);
        if is_down(&touch) {
            return Phase::One(finger);
        }
        if finger.stage == Stage::Fresh {
            frame.report(GestureType::Tap, (touch.position, Vector2::ZERO));
            self.last_tap = Some((frame.time, touch.position));
        }
        let (then, from) = finger.trail[0];
        let velocity = (touch.position - from) / frame.time.saturating_sub(then).as_secs_f32();
        let is_fast = (FLICK_SPEED * frame.pixel..f32::INFINITY).contains(&velocity.length());
        if is_fast && matches!(finger.stage, Stage::Moving(_)) {
            frame.report(GestureType::Flick, (Vector2::ZERO, velocity));
        }
        finger.end_drag(frame);
        Phase::Idle
    }
}

impl Finger {
    fn new(id: u64, origin: Vector2, since: Duration) -> Self {
        Self { id, origin, since, stage: Stage::Fresh, trail: [(since, origin)].into() }
    }

    /// Reports a drag or a hold.
    fn advance(&mut self, touch: &TouchLocation, frame: &mut Frame<'_>) {
        use GestureType::*;
        let (position, delta) = motion(touch);
        while self.trail.get(1).is_some_and(|it| it.0 + FLICK_SPAN <= frame.time) {
            self.trail.pop_front();
        }
        self.trail.push_back((frame.time, position));
        match self.stage {
            Stage::Fresh | Stage::Spent if !frame.are_close(position, self.origin) => {
                let way = (position - self.origin).abs();
                let straight = if way.x > way.y { HorizontalDrag } else { VerticalDrag };
                self.stage =
                    Stage::Moving([straight, FreeDrag].into_iter().find(|it| frame.wants(*it)));
            }
            Stage::Fresh if frame.time >= self.since + HOLD_TIME => {
                frame.report(Hold, (position, Vector2::ZERO));
                self.stage = Stage::Spent;
            }
            _ => {}
        }
        if let Stage::Moving(Some(drag)) = self.stage
            && delta != Vector2::ZERO
        {
            let axes = match drag {
                HorizontalDrag => Vector2::X,
                VerticalDrag => Vector2::Y,
                _ => Vector2::ONE,
            };
            frame.report(drag, (position, delta * axes));
        }
    }

    fn end_drag(&self, frame: &mut Frame<'_>) {
        if let Stage::Moving(Some(_)) = self.stage {
            frame.report(GestureType::DragComplete, NOWHERE);
        }
    }
}

fn pinch(ids: [u64; 2], frame: &mut Frame<'_>) -> Phase {
    let [Some(first), Some(second)] = ids.map(|it| frame.touch(it)) else { return Phase::Idle };
    let motions = [first, second].map(motion);
    if motions.iter().any(|it| it.1 != Vector2::ZERO) {
        frame.report_two(GestureType::Pinch, motions);
    }
    if is_down(&first) && is_down(&second) {
        return Phase::Pinching(ids);
    }
    frame.report(GestureType::PinchComplete, NOWHERE);
    frame.touches.iter().find(is_down).map_or(Phase::Idle, |left| {
        Phase::One(Finger {
            stage: Stage::Spent,
            ..Finger::new(left.id, left.position, frame.time)
        })
    })
}
