//! Welds vertices and orders triangles for the vertex cache, with meshoptimizer.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use meshopt::VertexStream;
use rayon::prelude::*;

use crate::scene::{Attribute, Geometry};

/// How many streams meshoptimizer compares at once.
const MAX_STREAMS: usize = 16;
/// About how many vertices, with their table, stay in the processor's cache.
const MAX_CACHED_VERTICES: usize = 1 << 16;
/// Past this many triangles, the quicker of the two orderings is used.
const MAX_THOROUGH_TRIANGLES: usize = 1 << 16;
/// The size of cache that the quicker ordering assumes.
const CACHE_SIZE: u32 = 16;

/// Numbers the vertices so that equal ones share a number; none if all differ.
pub(super) fn equal_groups(attributes: &[&Attribute], count: usize) -> Option<Vec<u32>> {
    if count > MAX_CACHED_VERTICES && surely_differ(attributes, count) {
        return None;
    }
    // Vertices are equal if they were in every earlier round, and are in this one.
    let mut groups: Vec<u32> = Vec::new();
    for attributes in attributes.chunks(MAX_STREAMS - 1) {
        let mut streams: Vec<_> =
            attributes.iter().map(|it| stream(&it.values, it.usage.width())).collect();
        streams.extend((!groups.is_empty()).then(|| stream(&groups, 1)));
        let (distinct, next) = meshopt::generate_vertex_remap_multi(count, &streams, None);
        if distinct == count {
            return None;
        }
        groups = next;
    }
    Some(groups)
}

/// Whether no two vertices even hash alike. Exporters have mostly welded them already, and sorting
/// finds that out on every core, without the cache misses of a huge table.
fn surely_differ(attributes: &[&Attribute], count: usize) -> bool {
    let hash = |vertex: usize| {
        let mut hasher = FixedState::default().build_hasher();
        for Attribute { usage, values } in attributes {
            hasher.write(bytemuck::cast_slice(&values[vertex * usage.width()..][..usage.width()]));
        }
        hasher.finish()
    };
    let mut hashes: Vec<_> = (0..count).into_par_iter().map(hash).collect();
    hashes.par_sort_unstable();
    hashes.windows(2).all(|pair| pair[0] != pair[1])
}

/// Points the indices at one of each set of equal vertices. The others become unused.
pub(super) fn weld(geometry: &mut Geometry) {
    let count = geometry.vertex_count();
    let Some(groups) = equal_groups(&Vec::from_iter(&geometry.attributes), count) else {
        return;
    };
    let mut members = vec![0; count];
    for (vertex, &group) in groups.iter().enumerate() {
        members[group as usize] = vertex as u32;
    }
    geometry.indices.iter_mut().for_each(|it| *it = members[groups[*it as usize] as usize]);
}

fn stream<T>(values: &[T], width: usize) -> VertexStream<'_> {
    let mut stream = VertexStream::new(values.as_ptr());
    stream.size = width * size_of::<T>();
    stream.stride = stream.size;
    stream
}

pub(super) fn order_for_cache(geometry: &mut Geometry) {
    let count = geometry.vertex_count();
    geometry.indices = match geometry.indices.len() / 3 {
        ..=MAX_THOROUGH_TRIANGLES => meshopt::optimize_vertex_cache(&geometry.indices, count),
        _ => meshopt::optimize_vertex_cache_fifo(&geometry.indices, count, CACHE_SIZE),
    };
}
