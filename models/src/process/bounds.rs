//! Bounding spheres.

use cna_formats::BoundingSphere;
use glam::Vec3;

use crate::scene::vector3;

/// A sphere around the points, found as XNA finds it: by Ritter's method, which starts from the
/// farthest pair of the six extreme points and grows to take in each point in turn.
pub(crate) fn sphere_around(points: impl Iterator<Item = Vec3> + Clone) -> BoundingSphere {
    let Some(first) = points.clone().next() else {
        return BoundingSphere::default();
    };
    let mut extremes = [(first, first); 3];
    points.clone().for_each(|point| {
        for (axis, (least, most)) in extremes.iter_mut().enumerate() {
            if point[axis] < least[axis] {
                *least = point;
            } else if point[axis] > most[axis] {
                *most = point;
            }
        }
    });
    let span = |pair: &(Vec3, Vec3)| pair.0.distance(pair.1);
    let (least, most) = extremes
        .into_iter()
        .max_by(|a, b| span(a).total_cmp(&span(b)))
        .unwrap_or_default();
    let (mut center, mut radius) = (least.midpoint(most), least.distance(most) / 2.0);
    points.for_each(|point| {
        let distance = point.distance(center);
        if distance > radius {
            radius = radius.midpoint(distance);
            center += (point - center) * (1.0 - radius / distance);
        }
    });
    BoundingSphere::new(vector3(center), radius)
}
