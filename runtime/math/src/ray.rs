//! Rays, and how far they go before they hit something.

use crate::{BoundingBox, BoundingFrustum, BoundingSphere, Plane, Vector3};

/// Half a line. Distances along it are in lengths of its direction, and 0 from inside a volume.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Ray {
    /// Where it starts.
    pub position: Vector3,
    /// Which way it goes.
    pub direction: Vector3,
}

impl Ray {
    /// From its start and direction.
    pub const fn new(position: Vector3, direction: Vector3) -> Self {
        Self { position, direction }
    }

    /// The point at a distance along it.
    pub fn at(&self, distance: f32) -> Vector3 {
        self.position + self.direction * distance
    }

    /// The distance to a plane, from either side.
    pub fn intersects_plane(&self, plane: &Plane) -> Option<f32> {
        Some(self.crossing(plane)).filter(|it| (0.0..f32::INFINITY).contains(it))
    }

    /// The distance to a box.
    pub fn intersects_box(&self, other: &BoundingBox) -> Option<f32> {
        self.enters(Vector3::AXES.into_iter().flat_map(|axis| {
            [Plane::new(axis, -other.max.dot(axis)), Plane::new(-axis, other.min.dot(axis))]
        }))
    }

    /// The distance to a frustum.
    pub fn intersects_frustum(&self, other: &BoundingFrustum) -> Option<f32> {
        self.enters(other.planes())
    }

    /// The distance to a sphere.
    pub fn intersects_sphere(&self, other: &BoundingSphere) -> Option<f32> {
        let (towards, reach) = (other.center - self.position, other.radius * other.radius);
        if towards.length_squared() <= reach {
            return Some(0.0);
        }
        let step = self.direction.length_squared();
        let nearest = towards.dot(self.direction) / step;
        let inside = reach - self.at(nearest).distance_squared(other.center);
        (nearest >= 0.0 && inside >= 0.0).then(|| nearest - (inside / step).sqrt())
    }

    fn crossing(&self, plane: &Plane) -> f32 {
        -plane.dot_coordinate(self.position) / plane.normal.dot(self.direction)
    }

    /// Where it is first behind all of `planes`.
    fn enters(&self, planes: impl IntoIterator<Item = Plane>) -> Option<f32> {
        let (mut enters, mut leaves) = (0.0_f32, f32::INFINITY);
        for plane in planes {
            match plane.normal.dot(self.direction) {
                outwards if outwards > 0.0 => leaves = leaves.min(self.crossing(&plane)),
                outwards if outwards < 0.0 => enters = enters.max(self.crossing(&plane)),
                _ if plane.dot_coordinate(self.position) > 0.0 => return None,
                _ => {}
            }
        }
        (enters <= leaves).then_some(enters)
    }
}
