//! Makes the normals and second sides that a file left out.

use foldhash::HashMap;
use glam::Vec3;

use crate::scene::{Geometry, Usage};

/// Gives each triangle its own normal, as glTF asks, and each morph target its change to it.
pub(super) fn add_flat_normals(geometry: &mut Geometry) {
    geometry.unweld();
    let normals_of = |corners: &[Vec3]| -> Vec<Vec3> {
        // Adding zero clears the sign of zeros, which would keep equal normals from welding.
        corners
            .as_chunks()
            .0
            .iter()
            .flat_map(|it| [face_normal(*it).normalize_or(Vec3::Y) + 0.0; 3])
            .collect()
    };
    let positions = geometry.vectors(Usage::Position);
    let normals = normals_of(positions);
    let mut changes = Vec::new();
    for attribute in &geometry.attributes {
        if let Usage::MorphPosition(target) = attribute.usage {
            let offsets: &[Vec3] = bytemuck::cast_slice(&attribute.values);
            let moved: Vec<_> = positions.iter().zip(offsets).map(|(a, b)| a + b).collect();
            let change = normals_of(&moved).iter().zip(&normals).map(|(a, b)| a - b).collect();
            changes.push((Usage::MorphNormal(target), change));
        }
    }
    geometry.set_vectors(Usage::Normal, normals);
    // Elements keep glTF's usual order, with the normal after the position.
    geometry.attributes[1..].rotate_right(1);
    changes.into_iter().for_each(|(usage, change)| geometry.set_vectors(usage, change));
}

/// Gives the vertices at each place the mean normal of the triangles that meet there, as XNA does.
pub(super) fn add_smooth_normals(geometry: &mut Geometry) {
    let positions = geometry.vectors(Usage::Position);
    let key = |position: &Vec3| (position + 0.0).to_array().map(f32::to_bits);
    let mut sums = HashMap::<_, Vec3>::default();
    for triangle in geometry.indices.as_chunks::<3>().0 {
        let corners = triangle.map(|it| positions[it as usize]);
        let normal = face_normal(corners).normalize_or_zero();
        corners.iter().for_each(|it| *sums.entry(key(it)).or_default() += normal);
    }
    let normal = |it| sums.get(&key(it)).map_or(Vec3::Y, |sum| sum.normalize_or(Vec3::Y));
    geometry.set_vectors(Usage::Normal, positions.iter().map(normal).collect());
}

fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// Adds a copy of every triangle that faces the other way.
pub(super) fn add_back_faces(geometry: &mut Geometry) {
    let count = geometry.vertex_count() as u32;
    let triangles = geometry.indices.as_chunks().0.iter();
    let back: Vec<_> = triangles.flat_map(|&[a, b, c]| [a, c, b].map(|it| it + count)).collect();
    geometry.indices.extend(back);
    for attribute in &mut geometry.attributes {
        let front = attribute.values.len();
        attribute.values.extend_from_within(..);
        use Usage::*;
        if matches!(attribute.usage, Normal | Tangent | Binormal | MorphNormal(_) | MorphTangent(_))
        {
            attribute.values[front..].iter_mut().for_each(|it| *it = 0.0 - *it);
        }
    }
}
