//! Splits geometry that is too much for one draw call.

use foldhash::HashMap;

use crate::scene::{Geometry, Usage};

/// The bones that `SkinnedEffect` has room for.
pub(super) const MAX_JOINTS: usize = 72;

/// Splits skinned geometry into pieces of few enough joints, and gives each its palette: the
/// skin's joint for each number that its vertices now hold.
pub(super) fn by_joints(geometry: Geometry, joint_count: usize) -> Vec<(Geometry, Vec<usize>)> {
    if joint_count <= MAX_JOINTS {
        return vec![(geometry, (0..joint_count).collect())];
    }
    let [joints, weights] =
        [Usage::Joints, Usage::Weights].map(|it| geometry.get(it).unwrap_or_default());
    let corners = geometry.topology.corners();
    let (mut pieces, mut numbers, mut added) = (Vec::new(), Vec::new(), Vec::new());
    let mut waiting = geometry.indices.clone();
    while !waiting.is_empty() {
        let (mut taken, mut left) = (Vec::new(), Vec::new());
        let (mut palette, mut slots) = (Vec::new(), HashMap::default());
        for primitive in waiting.chunks(corners) {
            let places = primitive.iter().flat_map(|&it| it as usize * 4..it as usize * 4 + 4);
            added.clear();
            for joint in places.filter(|&at| weights[at] > 0.0).map(|at| joints[at] as usize) {
                if !slots.contains_key(&joint) && !added.contains(&joint) {
                    added.push(joint);
                }
            }
            if palette.len() + added.len() > MAX_JOINTS {
                left.extend(primitive);
                continue;
            }
            slots.extend(added.iter().copied().zip(palette.len()..));
            palette.extend(&added);
            taken.extend(primitive);
        }
        let mut piece = geometry.subset(geometry.topology, taken, &mut numbers);
        for joint in piece.get_mut(Usage::Joints).unwrap_or_default() {
            // A joint without weight may be absent from the palette.
            *joint = slots.get(&(*joint as usize)).map_or(0.0, |&slot| slot as f32);
        }
        pieces.push((piece, palette));
        waiting = left;
    }
    pieces
}

/// Splits geometry into runs of primitives that stay within both limits.
pub(super) fn by_size(
    geometry: Geometry,
    most_vertices: usize,
    most_primitives: usize,
) -> Vec<Geometry> {
    let corners = geometry.topology.corners();
    if geometry.vertex_count() <= most_vertices
        && geometry.indices.len() / corners <= most_primitives
    {
        return vec![geometry];
    }
    // For each vertex, the last run that used it.
    let mut last_run = vec![usize::MAX; geometry.vertex_count()];
    let (mut runs, mut vertex_count) = (vec![Vec::new()], 0);
    for primitive in geometry.indices.chunks(corners) {
        if vertex_count + corners > most_vertices
            || runs[runs.len() - 1].len() / corners == most_primitives
        {
            runs.push(Vec::new());
            vertex_count = 0;
        }
        let run = runs.len() - 1;
        for &vertex in primitive {
            vertex_count +=
                usize::from(std::mem::replace(&mut last_run[vertex as usize], run) != run);
        }
        runs[run].extend(primitive);
    }
    let mut numbers = Vec::new();
    runs.into_iter().map(|run| geometry.subset(geometry.topology, run, &mut numbers)).collect()
}
