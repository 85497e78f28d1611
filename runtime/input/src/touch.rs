//! Fingers on a screen.

use cna_math::Vector2;

/// How far a touch has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TouchLocationState {
    /// It is new. Every touch is seen so for one update, however short it was.
    Pressed,
    /// It is held, whether it moved or not.
    Moved,
    /// It has ended, and is seen for the last time.
    Released,
}

/// One finger.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TouchLocation {
    /// The same for as long as it stays down.
    pub id: u64,
    /// How far it has come.
    pub state: TouchLocationState,
    /// Where it is.
    pub position: Vector2,
    /// Where it was at the last update, unless it is new.
    pub previous_position: Option<Vector2>,
    /// Where it came down, which the first update may find that it has already left.
    pub(crate) origin: Vector2,
    has_ended: bool,
}

pub(crate) fn apply(
    touches: &mut Vec<TouchLocation>,
    id: u64,
    state: TouchLocationState,
    position: Vector2,
) {
    match touches.iter_mut().find(|it| it.id == id && !it.has_ended) {
        Some(touch) => {
            (touch.position, touch.has_ended) = (position, state == TouchLocationState::Released);
            if touch.has_ended && touch.state != TouchLocationState::Pressed {
                touch.state = state;
            }
        }
        None if state == TouchLocationState::Pressed => {
            touches.push(TouchLocation {
                id,
                state,
                position,
                previous_position: None,
                origin: position,
                has_ended: false,
            });
        }
        None => {}
    }
}

pub(crate) fn end_update(touches: &mut Vec<TouchLocation>) {
    touches.retain(|it| it.state != TouchLocationState::Released);
    for touch in touches {
        touch.previous_position = Some(touch.position);
        touch.state =
            if touch.has_ended { TouchLocationState::Released } else { TouchLocationState::Moved };
    }
}
