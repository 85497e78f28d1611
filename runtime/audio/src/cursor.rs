//! A place in a sound that loops.

use std::ops::Range;

/// A count of loops that never runs out.
pub const FOREVER: u32 = u32::MAX;

/// Which frames of a sound are still to be played.
#[derive(Debug, Clone, Default)]
pub struct Cursor {
    pub position: usize,
    pub end: usize,
    /// Not empty, unless the sound is.
    pub looped: Range<usize>,
    /// How many more times the end of the loop leads to its start.
    pub loops: u32,
}

impl Cursor {
    /// The next frames that lie together, up to `most`. Empty at the end.
    pub fn advance(&mut self, most: usize) -> Range<usize> {
        let is_looping = self.loops > 0 && self.position <= self.looped.end;
        if is_looping && self.position == self.looped.end && most > 0 {
            self.position = self.looped.start;
            self.loops -= u32::from(self.loops != FOREVER);
        }
        let stop = if is_looping { self.looped.end } else { self.end };
        let start = self.position;
        self.position = stop.min(start.saturating_add(most));
        start..self.position
    }

    /// Passes over `frames`, in a time that does not depend on how many they are. Gives how
    /// many there were.
    pub fn skip(&mut self, wanted: usize) -> usize {
        let mut frames = wanted;
        frames -= self.advance(frames).len();
        if self.position == self.looped.end && self.loops > 0 {
            let rounds =
                frames.checked_div(self.looped.len()).unwrap_or(0).min(self.loops as usize);
            frames -= rounds * self.looped.len();
            self.loops -= if self.loops == FOREVER { 0 } else { rounds as u32 };
        }
        for _ in 0..3 {
            frames -= self.advance(frames).len();
        }
        wanted - frames
    }

    /// The frames up to the end of this pass through the loop, or to the end after the last.
    pub fn left_in_pass(&self) -> usize {
        match self.looped.end.checked_sub(self.position) {
            Some(left) if self.loops > 0 => left,
            _ => self.end - self.position,
        }
    }
}
