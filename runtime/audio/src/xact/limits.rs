//! Instance limits, of cues and of categories.

use std::sync::Arc;

use cna_formats::xact::{InstanceLimit, WhenFull};

use super::instance::{Instance, Phase};
use crate::atomic::Atomic;

/// The count under one limit.
#[derive(Default)]
pub struct Room {
    used: Atomic<u32>,
    /// The frame at which the last one left, where a queued one may start.
    freed_at: Atomic<u64>,
}

impl Room {
    pub fn used(&self) -> u32 {
        self.used.get()
    }
}

fn has_room(limit: InstanceLimit, used: u32) -> bool {
    limit.max == u8::MAX || used < limit.max.into()
}

impl Instance {
    /// Its cue's and its category's.
    fn rooms(&self) -> [(&Room, InstanceLimit); 2] {
        let settings = self.settings();
        [
            (&self.bank.rooms[self.index], self.cue().limit.unwrap_or_default()),
            (&settings.rooms[self.category], settings.data.categories[self.category].limit),
        ]
    }

    /// Takes a place under both limits, or neither. Gives the frame from which they were free.
    pub fn enter_rooms(&self) -> Option<u64> {
        let mut free_from = 0;
        for ((room, limit), holds) in self.rooms().into_iter().zip(&self.holds) {
            if !room.used.update(|used| has_room(limit, used).then_some(used + 1)) {
                self.leave_rooms(0);
                return None;
            }
            holds.set(true);
            if !has_room(limit, room.used()) {
                free_from = free_from.max(room.freed_at.get());
            }
        }
        Some(free_from)
    }

    pub fn leave_rooms(&self, frame: u64) {
        for ((room, _), holds) in self.rooms().into_iter().zip(&self.holds) {
            if holds.replace(false) {
                room.freed_at.update(|earlier| Some(earlier.max(frame)));
                room.used.update(|used| Some(used - 1));
            }
        }
    }

    /// Decides whether a prepared cue plays, waits or fails, and stops those that it replaces.
    /// `live` is oldest first.
    pub fn admit(&self, live: &[Arc<Instance>]) -> Phase {
        let (mut victims, mut waits): (Vec<(&Instance, InstanceLimit)>, _) = (Vec::new(), false);
        for (which, (room, limit)) in
            self.rooms().into_iter().enumerate().filter(|(_, it)| it.1.max != u8::MAX)
        {
            let is_peer = |other: &&Instance| std::ptr::eq(other.rooms()[which].0, room);
            let peers = || live.iter().map(|other| &**other).filter(is_peer);
            let leaving = victims.iter().map(|it| it.0).filter(is_peer).count() as u32;
            let is_queue = limit.when_full == WhenFull::Queue;
            waits |= is_queue && peers().any(|other| other.phase.get() == Phase::Queued);
            if has_room(limit, room.used().saturating_sub(leaving)) {
                continue;
            }
            // One that is already on its way out goes before any that is not.
            let rank = |other: &Instance| match limit.when_full {
                _ if other.phase.get() == Phase::Stopping => -1.0,
                WhenFull::ReplaceQuietest => other.level.get(),
                WhenFull::ReplaceLowestPriority => other.priority.into(),
                _ => 0.0,
            };
            let holders = peers().filter(|other| other.holds[which].get());
            match (limit.when_full, holders.min_by(|a, b| rank(a).total_cmp(&rank(b)))) {
                (WhenFull::Fail, _) => return Phase::Stopped,
                (WhenFull::Queue, _) => waits = true,
                (_, victim) => victims.extend(victim.map(|victim| (victim, limit))),
            }
        }
        for (victim, InstanceLimit { fade, .. }) in victims {
            self.fade_in.set(fade.fade_in, fade.curve);
            victim.leave_rooms(0);
            if fade.fade_out == 0 || victim.is_paused.get() {
                victim.finish(0);
            } else {
                victim.fade_out.set(fade.fade_out, fade.curve);
                victim.is_replaced.set(true);
                victim.phase.step(Phase::Playing, Phase::Stopping);
            }
        }
        match waits {
            true => Phase::Queued,
            false => self.enter_rooms().map_or(Phase::Stopped, |_| Phase::Playing),
        }
    }
}
