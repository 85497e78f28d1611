//! Colours of four bytes.

use std::ops::Mul;

use crate::{Vector3, Vector4};

/// Red, green, blue and alpha. As in XNA, drawing takes the colours as multiplied by alpha, so
/// `Color::WHITE * 0.5` is half transparent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the type's text covers the fields")]
pub struct Color {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
}

impl Color {
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self::new(0, 0, 0, 0);

    /// From its channels.
    pub const fn new(r: u8, g: u8, b: u8, a: u8) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour.
    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self::new(r, g, b, 255)
    }

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::rgb(r, g, b)
    }

    /// From colours that are not yet multiplied by alpha.
    pub fn from_non_premultiplied(r: u8, g: u8, b: u8, a: u8) -> Self {
        let [r, g, b] = [r, g, b].map(|it| (u16::from(it) * u16::from(a) / 255) as u8);
        Self { r, g, b, a }
    }

    /// The same, from channels of 0 to 1.
    pub fn from_non_premultiplied_vector(channels: Vector4) -> Self {
        (channels * channels.w).with_w(channels.w).into()
    }

    /// The inverse of [`packed_value`](Self::packed_value).
    pub fn from_packed_value(value: u32) -> Self {
        value.to_le_bytes().into()
    }

    /// Its channels in order.
    pub fn to_array(self) -> [u8; 4] {
        bytemuck::cast(self)
    }

    /// Its channels with red in the lowest byte.
    pub fn packed_value(self) -> u32 {
        u32::from_le_bytes(self.to_array())
    }

    /// Red, green and blue from 0 to 1.
    pub fn to_vector3(self) -> Vector3 {
        self.to_vector4().truncate()
    }

    /// Its channels from 0 to 1.
    pub fn to_vector4(self) -> Vector4 {
        Vector4::from(self.to_array().map(f32::from)) / 255.0
    }

    /// The colour `amount` of the way to `other`, rounded down as in XNA.
    pub fn lerp(self, other: Self, amount: f32) -> Self {
        let (from, to, amount) = (self.to_array(), other.to_array(), amount.clamp(0.0, 1.0));
        Self::from(std::array::from_fn(|channel| {
            let (from, to) = (f32::from(from[channel]), f32::from(to[channel]));
            (from + (to - from) * amount) as u8
        }))
    }
}

impl From<[u8; 4]> for Color {
    fn from(channels: [u8; 4]) -> Self {
        bytemuck::cast(channels)
    }
}

/// Channels from 0 to 1, to the nearest byte.
impl From<Vector4> for Color {
    fn from(channels: Vector4) -> Self {
        channels.to_array().map(|it| (it * 255.0).round_ties_even() as u8).into()
    }
}

/// An opaque colour.
impl From<Vector3> for Color {
    fn from(channels: Vector3) -> Self {
        channels.extend(1.0).into()
    }
}

impl From<Color> for Vector4 {
    fn from(color: Color) -> Self {
        color.to_vector4()
    }
}

/// Scales every channel, rounding down as in XNA.
impl Mul<f32> for Color {
    type Output = Self;

    fn mul(self, scale: f32) -> Self {
        self.to_array().map(|it| (f32::from(it) * scale) as u8).into()
    }
}
