//! A clip's keys, laid out to be sampled quickly.
//!
//! Channels that have the same times form a group, which is searched once and keeps each key's
//! values side by side.

use std::collections::HashMap;

use cna_formats::tags::{self, Interpolation, Property};
use cna_math::{Vector4, vec4};

use crate::DamagedScene;
use crate::error::intact;

/// An animation.
#[derive(Debug)]
pub struct Clip {
    name: String,
    duration: f32,
    groups: Vec<Group>,
}

#[derive(Debug)]
struct Group {
    interpolation: Interpolation,
    turns: bool,
    times: Vec<f32>,
    /// For each of some equal slices of its time, the last key that is not after the slice's start.
    /// It is empty where keys are evenly spaced, and a slice is a key.
    slices: Vec<u32>,
    /// Slices a second.
    rate: f32,
    slots: Vec<u32>,
    /// For each key, or each third of a cubic one, the value of each slot.
    values: Vec<Vector4>,
    /// For each linear rotation but the last, the square of the angle to the next.
    arcs: Vec<f32>,
}

/// Where a channel's values go.
pub(super) struct Target {
    pub first_slot: usize,
    /// The floats in one value.
    pub width: usize,
}

impl Clip {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    pub(super) fn new(
        clip: &tags::Clip,
        target: impl Fn(&tags::Channel) -> Option<Target>,
    ) -> Result<Self, DamagedScene> {
        let tags::Clip { name, duration, channels } = clip;
        intact!(
            (0.0..f32::INFINITY).contains(duration),
            "the clip `{name}` lasts {duration} seconds"
        );
        let (mut numbers, mut drafts) = (HashMap::new(), Vec::new());
        for channel in channels.iter().filter(|it| !it.times.is_empty()) {
            let tags::Channel { times, values, interpolation, .. } = channel;
            intact!(
                times.is_sorted() && times.iter().chain(values).all(|it| it.is_finite()),
                "the clip `{name}` has times that descend, or numbers that are not finite"
            );
            let turns = channel.property == Property::Rotation;
            let is_cubic = *interpolation == Interpolation::Cubic;
            let rows = times.len() * if is_cubic { 3 } else { 1 };
            let Some(Target { first_slot, width }) = target(channel) else { continue };
            intact!(
                values.len() == rows * width,
                "a channel of the clip `{name}` has {} numbers for {} keys",
                values.len(),
                times.len()
            );
            for (slot, first) in (first_slot..).zip((0..width).step_by(4)) {
                let value = |row: &[f32]| {
                    Vector4::from_array([0, 1, 2, 3].map(|it| *row.get(first + it).unwrap_or(&0.0)))
                };
                let mut column: Vec<_> = values.chunks(width).map(value).collect();
                if turns && !is_cubic {
                    take_shorter_arcs(&mut column);
                }
                let is_still = !is_cubic && column.iter().all(|it| *it == column[0]);
                let (interpolation, times) = if is_still {
                    (Interpolation::Step, &[0.0][..])
                } else {
                    (*interpolation, &times[..])
                };
                column.truncate(if is_still { 1 } else { rows });
                let key = (interpolation, turns, bytemuck::cast_slice::<_, u32>(times));
                let number = *numbers.entry(key).or_insert_with(|| {
                    drafts.push((interpolation, turns, times, Vec::new()));
                    drafts.len() - 1
                });
                drafts[number].3.push((slot as u32, column));
            }
        }
        let groups = drafts.into_iter().map(|it| Group::new(it.0, it.1, it.2, &it.3)).collect();
        Ok(Self { name: name.clone(), duration: *duration, groups })
    }

    /// Gives `write` each slot that it moves, with its value at `time`.
    #[inline]
    pub(super) fn sample(&self, time: f32, mut write: impl FnMut(usize, Vector4)) {
        for group in &self.groups {
            group.sample(time, &mut write);
        }
    }
}

pub(super) fn unit_rotation(rotation: Vector4) -> Vector4 {
    rotation.normalize_or(Vector4::W)
}

fn take_shorter_arcs(rotations: &mut [Vector4]) {
    let mut last = Vector4::ZERO;
    for rotation in rotations {
        last = unit_rotation(if rotation.dot(last) < 0.0 { -*rotation } else { *rotation });
        *rotation = last;
    }
}

/// sin(x) / x from the square of x, to a float's precision up to a right angle.
#[inline]
fn sinc(square: Vector4) -> Vector4 {
    let terms = [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    terms.into_iter().fold(Vector4::splat(-1.0 / 39_916_800.0), |sum, term| sum * square + term)
}

/// A group's `slices` and `rate`, with which a key is nearly always found without a search.
fn slice(times: &[f32]) -> (Vec<u32>, f32) {
    const SLICES_A_KEY: usize = 4;
    let (first, last) = (times[0], times.len() - 1);
    let rate = last as f32 / (times[last] - first);
    if (0..=last).all(|key| ((times[key] - first) * rate - key as f32).abs() < 0.01) {
        return (Vec::new(), rate);
    }
    let rate = rate * SLICES_A_KEY as f32;
    let key = |slice: usize| key_at(times, first + slice as f32 / rate) as u32;
    ((0..SLICES_A_KEY * last).map(key).collect(), rate)
}

/// The last key that is not after `time`, or else the first.
fn key_at(times: &[f32], time: f32) -> usize {
    times.partition_point(|&it| it <= time).saturating_sub(1)
}

impl Group {
    fn new(
        interpolation: Interpolation,
        turns: bool,
        times: &[f32],
        columns: &[(u32, Vec<Vector4>)],
    ) -> Self {
        let rows = 0..columns[0].1.len();
        let values: Vec<_> = rows.flat_map(|row| columns.iter().map(move |it| it.1[row])).collect();
        // The chord gives a small angle more exactly than the dot product does.
        let arc =
            |(from, to): (&Vector4, &Vector4)| (2.0 * (from.distance(*to) / 2.0).asin()).powi(2);
        let arcs = match turns && interpolation == Interpolation::Linear {
            true => values.iter().zip(&values[columns.len()..]).map(arc).collect(),
            false => Vec::new(),
        };
        let (slices, rate) = slice(times);
        Self {
            interpolation,
            turns,
            slices,
            rate,
            times: times.to_vec(),
            slots: columns.iter().map(|it| it.0).collect(),
            values,
            arcs,
        }
    }

    /// The [key at](key_at) `time`. If `time` lies between two, the seconds between them and how
    /// far along it is.
    #[inline]
    fn locate(&self, time: f32) -> (usize, Option<(f32, f32)>) {
        let between = |key: usize| match *self.times.get(key..)? {
            [from, to, ..] if from <= time && time < to => {
                Some((to - from, (time - from) / (to - from)))
            }
            _ => None,
        };
        let slice = ((time - self.times[0]) * self.rate) as u32 as usize;
        let guess = self.slices.get(slice).map_or(slice, |&key| {
            let key = key as usize;
            key + usize::from(self.times.get(key + 1).is_some_and(|&next| next <= time))
        });
        if let Some(found) = between(guess) {
            return (guess, Some(found));
        }
        let key = key_at(&self.times, time);
        (key, between(key))
    }

    #[inline]
    fn sample(&self, time: f32, write: &mut impl FnMut(usize, Vector4)) {
        let width = self.slots.len();
        let row = |row: usize| &self.values[row * width..][..width];
        let slots = self.slots.iter().map(|&it| it as usize);
        match (self.interpolation, self.locate(time)) {
            (Interpolation::Linear, (key, Some((_, t)))) if self.turns => {
                let shares = vec4(1.0 - t, t, 1.0, 1.0);
                let ends = row(key).iter().zip(row(key + 1));
                for ((slot, (from, to)), arc) in slots.zip(ends).zip(&self.arcs[key * width..]) {
                    let sines = shares * sinc(shares * shares * *arc);
                    write(slot, (from * sines.x + to * sines.y) / sines.z);
                }
            }
            (Interpolation::Linear, (key, Some((_, t)))) => {
                for (slot, (from, to)) in slots.zip(row(key).iter().zip(row(key + 1))) {
                    write(slot, from + (to - from) * t);
                }
            }
            (Interpolation::Cubic, (key, between)) => {
                for (at, slot) in slots.enumerate() {
                    let part = |part: usize| row(3 * key + part)[at];
                    let value = between.map_or(part(1), |(span, t)| {
                        let u = 1.0 - t;
                        part(1).lerp(part(4), t * t * (3.0 - 2.0 * t))
                            + (part(2) * u - part(3) * t) * (span * t * u)
                    });
                    write(slot, if self.turns { unit_rotation(value) } else { value });
                }
            }
            (_, (key, _)) => slots.zip(row(key)).for_each(|(slot, value)| write(slot, *value)),
        }
    }
}
