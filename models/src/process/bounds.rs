//! Bounding spheres.

use cna_formats::BoundingSphere;
use glam::Vec3;

use crate::scene::vector3;

/// A sphere around the points. XNA's method is Ritter's, which starts from the farthest pair of the
/// six extreme points and grows to take in each point in turn. It depends on their order and may
/// be far too large, so the sphere about the middle of their box is used if that is smaller.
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
    let (least, most) =
        extremes.into_iter().max_by(|a, b| span(a).total_cmp(&span(b))).unwrap_or_default();
    let (mut center, mut radius) = (least.midpoint(most), least.distance(most) / 2.0);
    let middle = Vec3::from_array(
        [0, 1, 2].map(|axis| extremes[axis].0[axis].midpoint(extremes[axis].1[axis])),
    );
    let mut reach = 0.0_f32;
    points.for_each(|point| {
        reach = reach.max(point.distance(middle));
        let distance = point.distance(center);
        if distance > radius {
            radius = radius.midpoint(distance);
            center += (point - center) * (1.0 - radius / distance);
        }
    });
    if reach <= radius {
        (center, radius) = (middle, reach);
    }
    BoundingSphere::new(vector3(center), radius)
}
