//! Large and mixed geometry.

use cna_formats::{IndexBuffer, Value};
use glam::{Vec3, vec3};
use serde_json::json;

use crate::drawn::{Built, front};
use crate::sketch::Sketch;

/// A square of `side` by `side` cells, whose triangles come in no order.
fn shuffled_grid(side: u32) -> Sketch {
    let row = side + 1;
    let positions: Vec<_> =
        (0..row * row).map(|it| vec3((it % row) as f32, (it / row) as f32, 0.0)).collect();
    let cells = (0..side * side).map(|it| it / side * row + it % side);
    let mut triangles: Vec<_> =
        cells.flat_map(|it| [[it, it + 1, it + row], [it + 1, it + row + 1, it + row]]).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut triangles);
    let normals = vec![Vec3::Z; positions.len()];
    Sketch::of(bytemuck::cast_slice(&positions))
        .attribute("NORMAL", "VEC3", bytemuck::cast_slice(&normals))
        .indices(triangles.as_flattened())
}

/// How many vertices a cache of 16 misses for each triangle.
fn misses(built: &Built) -> f32 {
    let part = built.parts()[0];
    let (mut entered, mut count) = (vec![None; part.vertex_count as usize], 0);
    for vertex in built.indices(part) {
        if entered[vertex].is_none_or(|at| count - at > 16) {
            entered[vertex] = Some(count);
            count += 1;
        }
    }
    count as f32 / part.primitive_count as f32
}

#[test]
fn triangles_are_ordered_for_the_cache() {
    for side in [40, 260] {
        let workspace = shuffled_grid(side).workspace();
        assert!(misses(&workspace.model("m.glb", json!({ "optimize": false }))) > 2.9);
        assert!(misses(&workspace.model("m.glb", json!({}))) < 0.75);
    }
}

#[test]
fn reach_gets_parts_of_16_bit_indices_and_hidef_one_of_32() {
    let workspace = shuffled_grid(260).workspace();
    let is_wide =
        |built: &Built| {
            built.xnb.shared.iter().any(
                |it| matches!(it, Value::IndexBuffer(it) if matches!(**it, IndexBuffer::U32(_))),
            )
        };
    let [hidef, reach] =
        ["hidef", "reach"].map(|it| workspace.model("m.glb", json!({ "profile": it })));
    assert!(hidef.parts().len() == 1 && is_wide(&hidef));
    assert!(reach.parts().len() == 3 && !is_wide(&reach));
    assert!(
        reach.parts().iter().all(|it| it.vertex_count <= 65_535 && it.primitive_count <= 65_535)
    );
    assert!(reach.triangles() == hidef.triangles());
    assert_eq!(
        reach.triangles().into_iter().filter(|&it| front(it) == Vec3::Z).count(),
        2 * 260 * 260
    );
}

#[test]
fn parts_share_a_vertex_buffer_only_if_their_layouts_agree() {
    let plain = json!({ "attributes": { "POSITION": 0 } });
    let mapped = json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 } });
    let built = Sketch::triangle()
        .attribute("TEXCOORD_0", "VEC2", &[0.0; 6])
        .set("/meshes/0/primitives", json!([plain, mapped, plain]))
        .build();
    let places: Vec<_> = built
        .parts()
        .iter()
        .map(|it| {
            (
                it.vertex_buffer.unwrap(),
                it.vertex_offset,
                built.vertex_buffer(it).declaration.stride,
            )
        })
        .collect();
    assert_eq!(places, [(0, 0, 24), (2, 0, 32), (0, 3, 24)]);
}

#[test]
fn vertices_that_differ_only_in_a_late_morph_target_are_not_welded() {
    let mut sketch = Sketch::of([[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]; 2].as_flattened())
        .attribute("NORMAL", "VEC3", &[1.0; 18]);
    let mut offsets = [0.0_f32; 18];
    let mut targets =
        vec![json!({ "POSITION": sketch.accessor(crate::sketch::FLOAT, "VEC3", &offsets) }); 39];
    offsets[17] = 1.0;
    targets.push(json!({ "POSITION": sketch.accessor(crate::sketch::FLOAT, "VEC3", &offsets) }));
    let built = sketch.set("/meshes/0/primitives/0/targets", targets).build();
    assert_eq!(
        (built.parts()[0].vertex_count, built.tag().morphs[0].targets[39].vertices.len()),
        (4, 1)
    );
}

#[test]
fn tangents_have_no_seams_between_the_blocks_that_they_are_solved_in() {
    use cna_formats::VertexElementUsage::{Binormal, Tangent};
    let uvs = (0..131 * 131).map(|it| ((it % 131) as f32, (it / 131) as f32));
    let uvs: Vec<_> = uvs.flat_map(|(x, y)| [x + 0.2 * (y / 3.0).sin(), -y]).collect();
    let built = shuffled_grid(130)
        .attribute("TEXCOORD_0", "VEC2", &uvs)
        .workspace()
        .model("m.glb", json!({ "tangents": true }));
    let part = built.parts()[0];
    assert_eq!((part.vertex_count, part.primitive_count), (131 * 131, 2 * 130 * 130));
    for (usage, expected) in [(Tangent, Vec3::X), (Binormal, Vec3::Y)] {
        assert!(
            built
                .corners(part, usage, 0)
                .iter()
                .all(|it| it.truncate().abs_diff_eq(expected, 1e-3))
        );
    }
}
