//! Turns real time into updates.

use std::time::Duration;

/// The most time that one frame catches up on. The rest is dropped, as in XNA.
const MAX_ELAPSED: Duration = Duration::from_millis(500);
/// How many updates a game must fall behind by to be running slowly.
const SLOW_LAG: u32 = 5;

/// How updates follow time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeStep {
    /// Every update is this long. A frame has as many as have fallen due, and waits for the first.
    Fixed(Duration),
    /// A frame has one update, as long as the frame before it took.
    Variable,
}

/// Sixty updates a second.
impl Default for TimeStep {
    fn default() -> Self {
        Self::Fixed(Duration::from_nanos(16_666_667))
    }
}

/// The game's own time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GameTime {
    /// How long this update is, or for a draw all of this frame's updates.
    pub elapsed: Duration,
    /// How long all updates so far are, this one included.
    pub total: Duration,
    /// Whether fixed steps keep falling due faster than frames are drawn.
    pub is_running_slowly: bool,
}

impl GameTime {
    /// [`elapsed`](Self::elapsed) in seconds.
    pub fn seconds(&self) -> f32 {
        self.elapsed.as_secs_f32()
    }
}

#[derive(Debug, Default)]
pub(super) struct Clock {
    /// Real time that no update has covered.
    owed: Duration,
    /// Updates that shared a frame, less the frames since that had just one.
    lag: u32,
    pub time: GameTime,
}

impl Clock {
    /// How much more time must pass before an update is due.
    #[cfg(feature = "window")]
    pub fn wait(&self, step: TimeStep) -> Duration {
        match step {
            TimeStep::Fixed(step) => step.saturating_sub(self.owed),
            TimeStep::Variable => Duration::ZERO,
        }
    }

    /// Lets time pass, and gives the number of updates that are due and the length of each.
    pub fn advance(&mut self, passed: Duration, step: TimeStep) -> (u32, Duration) {
        let step = match step {
            TimeStep::Fixed(step) if !step.is_zero() => step,
            _ => {
                (self.lag, self.time.is_running_slowly) = (0, false);
                return (1, (std::mem::take(&mut self.owed) + passed).min(MAX_ELAPSED));
            }
        };
        // A display that is nearly in step would otherwise skip or double an update now and then.
        let passed = if passed.abs_diff(step) < step / 64 { step } else { passed };
        self.owed = (self.owed + passed).min(MAX_ELAPSED.max(step));
        let count = (self.owed.as_nanos() / step.as_nanos()) as u32;
        self.owed -= step * count;
        self.lag = match count {
            0 => self.lag,
            1 => self.lag.saturating_sub(1),
            _ => (self.lag + count - 1).min(4 * SLOW_LAG),
        };
        self.time.is_running_slowly =
            self.lag >= if self.time.is_running_slowly { 1 } else { SLOW_LAG };
        (count, step)
    }

    /// The time of the next update.
    pub fn step(&mut self, elapsed: Duration) -> GameTime {
        self.time = GameTime { elapsed, total: self.time.total + elapsed, ..self.time };
        self.time
    }
}
