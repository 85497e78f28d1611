//! Planes.

use crate::{BoundingBox, BoundingFrustum, BoundingSphere, Matrix, Quaternion, Vector3, Vector4};

/// The points `p` for which `normal.dot(p) + d` is zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Plane {
    /// Which way its front faces.
    pub normal: Vector3,
    /// How far the origin is in front of it.
    pub d: f32,
}

/// Where a volume is, seen from a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlaneIntersectionType {
    /// Wholly on the side that the normal points to.
    Front,
    /// Wholly on the other side.
    Back,
    /// On both, or touching.
    Intersecting,
}

impl From<Vector4> for Plane {
    fn from(coefficients: Vector4) -> Self {
        Self::new(coefficients.truncate(), coefficients.w)
    }
}

impl Plane {
    /// From its coefficients.
    pub const fn new(normal: Vector3, d: f32) -> Self {
        Self { normal, d }
    }

    /// The plane through three points, which run counter-clockwise seen from its front.
    pub fn from_points(a: Vector3, b: Vector3, c: Vector3) -> Self {
        let normal = (b - a).cross(c - a).normalize();
        Self::new(normal, -normal.dot(a))
    }

    /// Its four coefficients.
    pub fn to_vector4(self) -> Vector4 {
        self.normal.extend(self.d)
    }

    /// The same plane with a normal of length 1.
    #[must_use]
    pub fn normalize(self) -> Self {
        (self.to_vector4() / self.normal.length()).into()
    }

    /// How far `point` is in front, in lengths of the normal.
    pub fn dot_coordinate(self, point: Vector3) -> f32 {
        self.normal.dot(point) + self.d
    }

    /// The plane that `matrix` takes its points to.
    #[must_use]
    pub fn transform(self, matrix: Matrix) -> Self {
        (matrix.inverse().transpose() * self.to_vector4()).into()
    }

    /// The plane turned about the origin.
    #[must_use]
    pub fn rotate(self, rotation: Quaternion) -> Self {
        Self::new(rotation * self.normal, self.d)
    }

    /// Where a box is.
    pub fn intersects_box(self, other: &BoundingBox) -> PlaneIntersectionType {
        let reach = self.normal.abs().dot(other.max - other.min) / 2.0;
        let middle = self.dot_coordinate(other.center());
        side(middle - reach, middle + reach)
    }

    /// Where a sphere is. The plane must be normalised.
    pub fn intersects_sphere(self, other: &BoundingSphere) -> PlaneIntersectionType {
        let middle = self.dot_coordinate(other.center);
        side(middle - other.radius, middle + other.radius)
    }

    /// Where a frustum is.
    pub fn intersects_frustum(self, other: &BoundingFrustum) -> PlaneIntersectionType {
        let (least, most) = extent(&other.corners(), self.normal);
        side(least + self.d, most + self.d)
    }
}

fn side(least: f32, most: f32) -> PlaneIntersectionType {
    if least > 0.0 {
        PlaneIntersectionType::Front
    } else if most < 0.0 {
        PlaneIntersectionType::Back
    } else {
        PlaneIntersectionType::Intersecting
    }
}

/// The least and the most that points reach along `axis`.
pub(crate) fn extent(points: &[Vector3], axis: Vector3) -> (f32, f32) {
    let along = points.iter().map(|it| it.dot(axis));
    along
        .fold((f32::INFINITY, f32::NEG_INFINITY), |(least, most), it| (least.min(it), most.max(it)))
}
