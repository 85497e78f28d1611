//! Interpolation of numbers and vectors.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, Mul, Sub};

use crate::hermite;

/// A number or a vector.
pub trait Linear: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Linear for T {}

/// Eases from `from` to `to`, and stays there beyond an `amount` of 0 to 1.
pub fn smooth_step<T: Linear>(from: T, to: T, amount: f32) -> T {
    let level = from * 0.0;
    hermite(from, level, to, level, amount.clamp(0.0, 1.0))
}

/// The spline through four points, between the middle two.
pub fn catmull_rom<T: Linear>([a, b, c, d]: [T; 4], amount: f32) -> T {
    hermite(b, (c - a) * 0.5, c, (d - b) * 0.5, amount)
}

/// The point of a triangle that has these weights for its second and third corners.
pub fn barycentric<T: Linear>([a, b, c]: [T; 3], second: f32, third: f32) -> T {
    a + (b - a) * second + (c - a) * third
}

/// The same direction as an angle above -π and up to π.
pub fn wrap_angle(radians: f32) -> f32 {
    if radians > -PI && radians <= PI { radians } else { PI - (PI - radians).rem_euclid(TAU) }
}
