//! Places and areas in whole pixels.

use std::ops::{Add, Sub};

use crate::Vector2;

/// A place, with `y` growing downwards.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the type's text covers the fields")]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    /// The origin.
    pub const ZERO: Self = Self::new(0, 0);

    /// From its coordinates.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The same place as a vector.
    pub fn to_vector2(self) -> Vector2 {
        Vector2::new(self.x as f32, self.y as f32)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

/// An area from its top left corner. Its right and bottom edges lie outside it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the type's text covers the fields")]
pub struct Rectangle {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rectangle {
    /// No area, at the origin.
    pub const EMPTY: Self = Self::new(0, 0, 0, 0);

    /// From its corner and size.
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// An area of this size at the origin.
    pub const fn of_size(width: u32, height: u32) -> Self {
        Self::new(0, 0, width as i32, height as i32)
    }

    fn between(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right.saturating_sub(left), bottom.saturating_sub(top))
    }

    /// The first column past it.
    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    /// The first row past it.
    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    /// Its top left corner.
    pub fn location(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// Its width and height.
    pub fn size(self) -> Point {
        Point::new(self.width, self.height)
    }

    /// Its middle, rounded towards its corner.
    pub fn center(self) -> Point {
        Point::new(self.x + self.width / 2, self.y + self.height / 2)
    }

    /// Whether it holds no pixel.
    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    /// Whether the pixel at `point` is in it.
    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// Whether all of `other` is in it.
    pub fn contains_rectangle(self, other: Self) -> bool {
        self.x <= other.x
            && self.y <= other.y
            && other.right() <= self.right()
            && other.bottom() <= self.bottom()
    }

    /// Whether the two overlap. Touching is not enough.
    pub fn intersects(self, other: Self) -> bool {
        other.x < self.right()
            && self.x < other.right()
            && other.y < self.bottom()
            && self.y < other.bottom()
    }

    /// The area that the two share, or [`EMPTY`](Self::EMPTY).
    pub fn intersect(self, other: Self) -> Self {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        let shared = Self::between(self.x.max(other.x), self.y.max(other.y), right, bottom);
        if shared.is_empty() { Self::EMPTY } else { shared }
    }

    /// The least area that holds both.
    pub fn union(self, other: Self) -> Self {
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::between(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    /// The same area, moved.
    #[must_use]
    pub fn offset(self, x: i32, y: i32) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    /// The area with each side pushed outwards.
    #[must_use]
    pub fn inflate(self, across: i32, down: i32) -> Self {
        Self::new(self.x - across, self.y - down, self.width + 2 * across, self.height + 2 * down)
    }
}
