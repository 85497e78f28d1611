//! Boxes and spheres around things.

use crate::{Matrix, Vector3};

/// How much of one volume is in another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContainmentType {
    /// None.
    Disjoint,
    /// All.
    Contains,
    /// Some, or the two touch.
    Intersects,
}

impl ContainmentType {
    pub(crate) fn of(all: bool, some: impl FnOnce() -> bool) -> Self {
        match all {
            true => Self::Contains,
            false if some() => Self::Intersects,
            false => Self::Disjoint,
        }
    }
}

/// A volume that can be compared with a `T`: a point, box, sphere or frustum.
pub trait Contains<T> {
    /// How much of `other` is in it. Its surface counts as inside.
    fn contains(&self, other: &T) -> ContainmentType;

    /// Whether the two share a point.
    fn intersects(&self, other: &T) -> bool {
        self.contains(other) != ContainmentType::Disjoint
    }
}

/// Whether a convex volume holds all that lies between `corners`.
pub(crate) fn holds_all(volume: &impl Contains<Vector3>, corners: [Vector3; 8]) -> bool {
    corners.iter().all(|corner| volume.intersects(corner))
}

/// A box along the axes.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct BoundingBox {
    /// Its least coordinates.
    pub min: Vector3,
    /// Its greatest coordinates.
    pub max: Vector3,
}

impl BoundingBox {
    /// From its opposite corners.
    pub const fn new(min: Vector3, max: Vector3) -> Self {
        Self { min, max }
    }

    /// The least box around some points, if there are any.
    pub fn from_points(points: impl IntoIterator<Item = Vector3>) -> Option<Self> {
        points.into_iter().map(|it| Self::new(it, it)).reduce(Self::merge)
    }

    /// The least box around both.
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Its middle.
    pub fn center(&self) -> Vector3 {
        self.min.midpoint(self.max)
    }

    /// The face towards +Z, clockwise from its top left, then the face behind it likewise.
    pub fn corners(&self) -> [Vector3; 8] {
        std::array::from_fn(|corner| {
            let at_max = [matches!(corner % 4, 1 | 2), corner % 4 < 2, corner < 4];
            Vector3::select(at_max.into(), self.max, self.min)
        })
    }
}

impl From<BoundingSphere> for BoundingBox {
    fn from(sphere: BoundingSphere) -> Self {
        Self::new(sphere.center - sphere.radius, sphere.center + sphere.radius)
    }
}

impl Contains<Vector3> for BoundingBox {
    fn contains(&self, point: &Vector3) -> ContainmentType {
        ContainmentType::of((self.min.cmple(*point) & point.cmple(self.max)).all(), || false)
    }
}

impl Contains<Self> for BoundingBox {
    fn contains(&self, other: &Self) -> ContainmentType {
        ContainmentType::of(self.intersects(&other.min) && self.intersects(&other.max), || {
            (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
        })
    }
}

impl Contains<BoundingSphere> for BoundingBox {
    fn contains(&self, other: &BoundingSphere) -> ContainmentType {
        let all = self.contains(&Self::from(*other)) == ContainmentType::Contains;
        ContainmentType::of(all, || other.intersects(&other.center.max(self.min).min(self.max)))
    }
}

/// A sphere.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct BoundingSphere {
    /// Its middle.
    pub center: Vector3,
    /// Its radius.
    pub radius: f32,
}

impl BoundingSphere {
    /// From its middle and radius.
    pub const fn new(center: Vector3, radius: f32) -> Self {
        Self { center, radius }
    }

    /// A sphere around some points, if there are any. It is near the least one, by Ritter's
    /// method ("An efficient bounding sphere", Graphics Gems, 1990).
    pub fn from_points(points: &[Vector3]) -> Option<Self> {
        let ends = |axis: usize| {
            let order = |a: &&Vector3, b: &&Vector3| a[axis].total_cmp(&b[axis]);
            let (least, most) = (points.iter().min_by(order)?, points.iter().max_by(order)?);
            Some(Self::new(least.midpoint(*most), least.distance(*most) / 2.0))
        };
        let widest = (0..3).filter_map(ends).max_by(|a, b| a.radius.total_cmp(&b.radius))?;
        Some(points.iter().map(|&it| Self::new(it, 0.0)).fold(widest, Self::merge))
    }

    /// The least sphere around both.
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let apart = self.center.distance(other.center);
        if apart + other.radius <= self.radius {
            return self;
        }
        if apart + self.radius <= other.radius {
            return other;
        }
        let radius = (apart + self.radius + other.radius) / 2.0;
        Self::new(self.center.lerp(other.center, (radius - self.radius) / apart), radius)
    }

    /// The sphere moved by `matrix`, and grown by its greatest scale.
    #[must_use]
    pub fn transform(self, matrix: Matrix) -> Self {
        let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let scale = axes.map(|it| it.truncate().length()).into_iter().fold(0.0, f32::max);
        Self::new(matrix.transform_point3(self.center), self.radius * scale)
    }
}

impl From<BoundingBox> for BoundingSphere {
    fn from(bounds: BoundingBox) -> Self {
        Self::new(bounds.center(), bounds.min.distance(bounds.max) / 2.0)
    }
}

impl Contains<Vector3> for BoundingSphere {
    fn contains(&self, point: &Vector3) -> ContainmentType {
        let inside = self.center.distance_squared(*point) <= self.radius * self.radius;
        ContainmentType::of(inside, || false)
    }
}

impl Contains<Self> for BoundingSphere {
    fn contains(&self, other: &Self) -> ContainmentType {
        let apart = self.center.distance(other.center);
        let all = apart + other.radius <= self.radius;
        ContainmentType::of(all, || apart <= self.radius + other.radius)
    }
}

impl Contains<BoundingBox> for BoundingSphere {
    fn contains(&self, other: &BoundingBox) -> ContainmentType {
        ContainmentType::of(holds_all(self, other.corners()), || other.intersects(self))
    }
}
