//! Chooses variations.

use cna_formats::xact::{Order, Weighted};
use fastrand::Rng;

use crate::atomic::Atomic;

/// What a cue or a play event remembers of its choices, from one instance to the next.
pub struct Chooser {
    last: Atomic<usize>,
    /// Which have come up in this round of a shuffle.
    is_used: Box<[Atomic<bool>]>,
}

impl Chooser {
    pub fn new(count: usize) -> Self {
        Self {
            last: Atomic::new(usize::MAX),
            is_used: (0..count).map(|_| Atomic::default()).collect(),
        }
    }

    /// The index of the next of `variations`, of which there is at least one.
    pub fn next<T>(&self, order: Order, variations: &[Weighted<T>], random: &mut Rng) -> usize {
        let (count, last) = (variations.len(), self.last.get());
        let mut draw = |is_allowed: &dyn Fn(usize) -> bool| {
            // If every weight is zero, all are equal.
            let has_weights = variations.iter().any(|it| it.weight() > 0);
            let weight = |index: usize| match has_weights {
                _ if !is_allowed(index) => 0,
                true => u32::from(variations[index].weight()),
                false => 1,
            };
            let total = (0..count).map(weight).sum::<u32>();
            let mut left = (total > 0).then(|| random.u32(..total))?;
            (0..count)
                .find(|&index| left.checked_sub(weight(index)).map(|rest| left = rest).is_none())
        };
        let chosen = match order {
            _ if count == 1 => Some(0),
            Order::OrderedFromRandom if last == usize::MAX => draw(&|_| true),
            Order::Ordered | Order::OrderedFromRandom => Some(last.wrapping_add(1) % count),
            Order::Random => draw(&|_| true),
            Order::RandomNoRepeats => draw(&|index| index != last),
            Order::Shuffle => draw(&|index| !self.is_used[index].get()).or_else(|| {
                self.is_used.iter().for_each(|is_used| is_used.set(false));
                draw(&|index| index != last)
            }),
        };
        let chosen = chosen.unwrap_or(last.min(count - 1));
        self.last.set(chosen);
        self.is_used[chosen].set(true);
        chosen
    }
}

/// A number in a range whose ends may be either way round.
pub fn between([from, to]: [f32; 2], random: &mut Rng) -> f32 {
    from + (to - from) * random.f32()
}
