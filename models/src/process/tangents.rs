//! Tangents and binormals, by MikkTSpace.
//!
//! A corner's tangent depends only on the triangles around its vertex. So the vertices are cut into
//! blocks, each solved with the triangles that touch it: in parallel, and in bounded memory.

use glam::Vec3;
use rayon::prelude::*;

use super::optimize;
use crate::scene::{Geometry, Usage};

const VERTICES_A_BLOCK: u32 = 1 << 13;

/// Adds tangents and binormals. The binormal points along V, or against it if `green_is_up`, which
/// is how glTF's normal maps are drawn.
pub(super) fn add(geometry: &mut Geometry, uv_set: usize, green_is_up: bool) {
    // Vertices that MikkTSpace takes for one must fall in one block.
    let compared = [Usage::Position, Usage::Normal, Usage::TexCoord(uv_set)];
    let attributes: Vec<_> =
        geometry.attributes.iter().filter(|it| compared.contains(&it.usage)).collect();
    let groups = optimize::equal_groups(&attributes, geometry.vertex_count());
    let block_of = |vertex: u32| {
        (groups.as_ref().map_or(vertex, |it| it[vertex as usize]) / VERTICES_A_BLOCK) as usize
    };
    let mut blocks = vec![Vec::new(); geometry.vertex_count().div_ceil(VERTICES_A_BLOCK as usize)];
    for (triangle, &vertex) in (0..).flat_map(|it| [it; 3]).zip(&geometry.indices) {
        let block = &mut blocks[block_of(vertex)];
        if block.last() != Some(&triangle) {
            block.push(triangle);
        }
    }
    let solve = |(block, triangles): (usize, &Vec<u32>)| {
        let mut frames = Frames {
            indices: &geometry.indices,
            triangles,
            positions: geometry.vectors(Usage::Position),
            normals: geometry.vectors(Usage::Normal),
            uvs: geometry.get(compared[2]).unwrap_or_default().as_chunks().0,
            v_sign: if green_is_up { -1.0 } else { 1.0 },
            found: vec![None; 3 * triangles.len()],
        };
        // Corners that it could not serve, even all of them, get any tangent.
        bevy_mikktspace::generate_tangents(&mut frames).ok();
        frames.solution(|vertex| block_of(vertex) == block)
    };
    let solutions: Vec<_> = blocks.par_iter().enumerate().map(solve).collect();

    let (mut sources, mut tangents, mut binormals) = (Vec::new(), Vec::new(), Vec::new());
    for (solution, triangles) in solutions.into_iter().zip(blocks) {
        let corners = triangles.into_iter().flat_map(|it| it as usize * 3..it as usize * 3 + 3);
        for (corner, number) in corners.zip(solution.corners).filter(|it| it.1 != FOREIGN) {
            geometry.indices[corner] = sources.len() as u32 + number;
        }
        for (source, [x, y, z, sign]) in solution.vertices {
            let normal = geometry.vectors(Usage::Normal)[source as usize];
            let any = || normal.normalize_or(Vec3::Y).any_orthonormal_vector();
            let tangent = Vec3::new(x, y, z).try_normalize().unwrap_or_else(any);
            sources.push(source);
            // Adding zero clears the sign of zeros, which would keep equal vertices from welding.
            tangents.push(tangent + 0.0);
            binormals.push(normal.cross(tangent) * sign + 0.0);
        }
    }
    geometry.gather(&sources);
    geometry.set_vectors(Usage::Tangent, tangents);
    geometry.set_vectors(Usage::Binormal, binormals);
}

/// Marks a corner whose vertex is another block's.
const FOREIGN: u32 = u32::MAX;

/// One block's result.
struct Solution {
    /// Each vertex with its tangent and sign, once for each that it has.
    vertices: Vec<(u32, [f32; 4])>,
    /// For each corner of the block's triangles, its place in `vertices`.
    corners: Vec<u32>,
}

/// Completes the frames of a file that has tangents alone.
pub(super) fn add_binormals(geometry: &mut Geometry) {
    let pairs = geometry.vectors(Usage::Normal).iter().zip(geometry.vectors(Usage::Tangent));
    geometry.set_vectors(
        Usage::Binormal,
        pairs.map(|(normal, tangent)| tangent.cross(*normal)).collect(),
    );
}

struct Frames<'a> {
    indices: &'a [u32],
    /// The triangles that MikkTSpace is shown.
    triangles: &'a [u32],
    positions: &'a [Vec3],
    normals: &'a [Vec3],
    uvs: &'a [[f32; 2]],
    v_sign: f32,
    found: Vec<Option<[f32; 4]>>,
}

impl Frames<'_> {
    fn solution(&self, is_own: impl Fn(u32) -> bool) -> Solution {
        let (mut vertices, mut numbers) = (Vec::new(), foldhash::HashMap::default());
        let number = |(at, found): (usize, &Option<[f32; 4]>)| {
            let (vertex, frame) =
                (self.vertex(at / 3, at % 3) as u32, found.unwrap_or([0.0, 0.0, 0.0, 1.0]));
            if !is_own(vertex) {
                return FOREIGN;
            }
            *numbers.entry((vertex, frame.map(f32::to_bits))).or_insert_with(|| {
                vertices.push((vertex, frame));
                vertices.len() as u32 - 1
            })
        };
        let corners = self.found.iter().enumerate().map(number).collect();
        vertices.shrink_to_fit();
        Solution { vertices, corners }
    }

    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.indices[self.triangles[face] as usize * 3 + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Frames<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.uvs[self.vertex(face, corner)];
        [u, v * self.v_sign]
    }

    fn set_tangent(
        &mut self,
        space: Option<bevy_mikktspace::TangentSpace>,
        face: usize,
        corner: usize,
    ) {
        self.found[face * 3 + corner] = space.map(|it| it.tangent_encoded());
    }
}
