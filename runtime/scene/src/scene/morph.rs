//! Moves a part's vertices by its morph targets.
//!
//! This is done on the processor, so any effect can draw the result and there may be any number of
//! targets. Instances share one buffer, which is written when the weights differ from the last.

use cna_formats::tags::{Morph, MorphTarget};
use cna_graphics::VertexElementUsage::{Binormal, Normal, Position, Tangent};
use cna_graphics::{Result, SetDataOptions, VertexBuffer, VertexElementFormat};
use cna_math::{Stored, Vector3};

use super::vertices::Vertices;
use crate::DamagedScene;
use crate::error::intact;

#[derive(Debug)]
pub(super) struct Morpher {
    rest: Vertices,
    /// For each target, where among the floats it adds what.
    targets: Vec<Vec<(usize, Vector3)>>,
    /// The offsets of the normal, tangent and binormal, if the last must follow the others.
    frame: Option<[usize; 3]>,
    weights: Vec<f32>,
    pub moved: Vertices,
}

impl Morpher {
    pub fn new(rest: Vertices, morph: &Morph, weight_count: usize) -> Result<Self, DamagedScene> {
        let count = morph.targets.len();
        intact!(
            count == weight_count,
            "a part has {count} morph targets for {weight_count} weights"
        );
        let [position, normal, tangent, binormal] = [Position, Normal, Tangent, Binormal]
            .map(|it| rest.offset(it, VertexElementFormat::Vector3));
        let mut targets = Vec::new();
        for MorphTarget { vertices, positions, normals, tangents } in &morph.targets {
            let mut moves = Vec::new();
            for (offset, changes) in [(position, positions), (normal, normals), (tangent, tangents)]
            {
                intact!(
                    [0, vertices.len()].contains(&changes.len())
                        && vertices.iter().all(|&it| it < rest.each().len()),
                    "a morph target does not fit its part's vertices"
                );
                let Some(offset) = offset else { continue };
                let places = vertices.iter().map(|it| it * rest.stride() + offset);
                moves.extend(places.zip(changes.iter().copied().map(Vector3::from_record)));
            }
            targets.push(moves);
        }
        let turns =
            morph.targets.iter().any(|it| !it.normals.is_empty() || !it.tangents.is_empty());
        let frame =
            normal.zip(tangent).zip(binormal).filter(|_| turns).map(|((n, t), b)| [n, t, b]);
        Ok(Self { targets, frame, weights: vec![0.0; count], moved: rest.clone(), rest })
    }

    /// Brings [`moved`](Self::moved) and the buffer that mirrors it to these weights.
    pub fn update(&mut self, weights: &[f32], buffer: &VertexBuffer) -> Result<()> {
        if self.weights == weights {
            return Ok(());
        }
        self.weights.copy_from_slice(weights);
        let floats = &mut self.moved.floats;
        floats.copy_from_slice(&self.rest.floats);
        for (moves, &weight) in self.targets.iter().zip(weights).filter(|it| *it.1 != 0.0) {
            for &(at, change) in moves {
                (Vector3::from_slice(&floats[at..]) + change * weight)
                    .write_to_slice(&mut floats[at..]);
            }
        }
        if let Some(frame) = self.frame {
            let axes = |vertex: &[f32]| frame.map(|at| Vector3::from_slice(&vertex[at..]));
            for (moved, rest) in floats.chunks_exact_mut(self.rest.stride()).zip(self.rest.each()) {
                let ([normal, tangent, _], [n, t, b]) = (axes(moved), axes(rest));
                let binormal = normal.cross(tangent) * 1f32.copysign(n.cross(t).dot(b));
                binormal.write_to_slice(&mut moved[frame[2]..]);
            }
        }
        buffer.set_data(0, floats, SetDataOptions::Discard)
    }
}
