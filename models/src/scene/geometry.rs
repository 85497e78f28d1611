//! Vertices and the primitives between them.

use glam::Vec3;
use rayon::prelude::*;

use super::{Loss, Losses};
use crate::tags::Topology;

/// What an attribute means. Numbers tell apart sets, or morph targets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Usage {
    Position,
    Normal,
    Tangent,
    Binormal,
    TexCoord(usize),
    Color(usize),
    /// The four strongest joints, strongest first.
    Joints,
    /// Their weights, which add up to one.
    Weights,
    MorphPosition(usize),
    MorphNormal(usize),
    MorphTangent(usize),
}

impl Usage {
    /// How many numbers each vertex has.
    pub fn width(self) -> usize {
        match self {
            Self::TexCoord(_) => 2,
            Self::Color(_) | Self::Joints | Self::Weights => 4,
            _ => 3,
        }
    }
}

/// One property of every vertex.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    /// What it means.
    pub usage: Usage,
    /// [`Usage::width`] numbers for each vertex.
    pub values: Vec<f32>,
}

impl Attribute {
    /// The values of the listed vertices.
    pub fn gathered(&self, vertices: &[u32]) -> Self {
        fn gather<const WIDTH: usize>(values: &[f32], vertices: &[u32]) -> Vec<f32> {
            let rows = values.as_chunks::<WIDTH>().0;
            let gathered: Vec<_> = vertices.iter().map(|&it| rows[it as usize]).collect();
            gathered.into_flattened()
        }
        let values = match self.usage.width() {
            2 => gather::<2>(&self.values, vertices),
            3 => gather::<3>(&self.values, vertices),
            _ => gather::<4>(&self.values, vertices),
        };
        Self { usage: self.usage, values }
    }
}

/// A list of triangles, lines or points.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Geometry {
    /// What the indices list.
    pub topology: Topology,
    /// The vertices of each primitive.
    pub indices: Vec<u32>,
    /// The attributes, in the order that the vertex buffer will have. Positions are among them.
    pub attributes: Vec<Attribute>,
}

impl Geometry {
    /// How many vertices there are.
    pub fn vertex_count(&self) -> usize {
        self.vectors(Usage::Position).len()
    }

    /// The values of an attribute.
    pub fn get(&self, usage: Usage) -> Option<&[f32]> {
        let found = self.attributes.iter().find(|it| it.usage == usage);
        found.map(|it| &it.values[..])
    }

    /// The values of an attribute, to change.
    pub fn get_mut(&mut self, usage: Usage) -> Option<&mut [f32]> {
        let found = self.attributes.iter_mut().find(|it| it.usage == usage);
        found.map(|it| &mut it.values[..])
    }

    /// Whether it has an attribute.
    pub fn has(&self, usage: Usage) -> bool {
        self.get(usage).is_some()
    }

    /// The values of an attribute of width three; empty if there is none.
    pub fn vectors(&self, usage: Usage) -> &[Vec3] {
        bytemuck::cast_slice(self.get(usage).unwrap_or_default())
    }

    /// Adds an attribute, or replaces it.
    pub fn set(&mut self, usage: Usage, values: Vec<f32>) {
        match self.attributes.iter_mut().find(|it| it.usage == usage) {
            Some(attribute) => attribute.values = values,
            None => self.attributes.push(Attribute { usage, values }),
        }
    }

    /// Adds an attribute of width three, or replaces it.
    pub fn set_vectors(&mut self, usage: Usage, vectors: Vec<Vec3>) {
        self.set(usage, bytemuck::cast_vec(vectors));
    }

    /// Keeps the listed vertices, in that order. The indices must be changed to match.
    pub fn gather(&mut self, vertices: &[u32]) {
        self.attributes.par_iter_mut().for_each(|it| *it = it.gathered(vertices));
    }

    /// The primitives that `indices` lists, with only their vertices, in the order of first use.
    /// `numbers` is scratch space, which makes many small subsets of one geometry cheap.
    pub fn subset(
        &self,
        topology: Topology,
        mut indices: Vec<u32>,
        numbers: &mut Vec<u32>,
    ) -> Self {
        let used = renumber(&mut indices, self.vertex_count(), numbers);
        let attributes = self.attributes.iter().map(|it| it.gathered(&used)).collect();
        Self { topology, indices, attributes }
    }

    /// Drops unused vertices, and puts the others in the order of first use.
    pub fn compact(&mut self) {
        let count = self.vertex_count();
        let used = renumber(&mut self.indices, count, &mut Vec::new());
        self.gather(&used);
    }

    /// Gives each corner a vertex of its own.
    pub fn unweld(&mut self) {
        let corners = (0..self.indices.len() as u32).collect();
        let vertices = std::mem::replace(&mut self.indices, corners);
        self.gather(&vertices);
    }

    /// Turns every triangle over.
    pub fn reverse_winding(&mut self) {
        if self.topology == Topology::Triangles {
            for triangle in self.indices.as_chunks_mut::<3>().0 {
                triangle.swap(1, 2);
            }
        }
    }

    /// Sets joints and weights. `influences` lists the joints and weights of one vertex, and a
    /// vertex without any follows the joint that `fallback` gives.
    pub fn set_influences(
        &mut self,
        mut influences: impl FnMut(usize, &mut Vec<(u32, f32)>),
        mut fallback: impl FnMut() -> u32,
        losses: &mut Losses,
    ) {
        let count = self.vertex_count();
        let (mut joints, mut weights) = (vec![[0.0; 4]; count], vec![[0.0; 4]; count]);
        let (mut listed, mut overfull) = (Vec::new(), 0);
        for vertex in 0..count {
            listed.clear();
            influences(vertex, &mut listed);
            listed.retain(|&(_, weight)| weight > 0.0);
            listed.sort_by(|a, b| b.1.total_cmp(&a.1));
            overfull += usize::from(listed.len() > 4);
            listed.truncate(4);
            if listed.is_empty() {
                listed.push((fallback(), 1.0));
            }
            let total: f32 = listed.iter().map(|it| it.1).sum();
            for (slot, &(joint, weight)) in listed.iter().enumerate() {
                (joints[vertex][slot], weights[vertex][slot]) = (joint as f32, weight / total);
            }
        }
        losses.count(Loss::JointWeights, "", overfull);
        self.set(Usage::Joints, joints.into_flattened());
        self.set(Usage::Weights, weights.into_flattened());
    }
}

/// Numbers vertices by first use, and lists their old numbers.
fn renumber(indices: &mut [u32], vertex_count: usize, numbers: &mut Vec<u32>) -> Vec<u32> {
    const UNUSED: u32 = u32::MAX;
    numbers.resize(vertex_count, UNUSED);
    let mut used = Vec::with_capacity(vertex_count.min(indices.len()));
    for index in indices {
        let number = &mut numbers[*index as usize];
        if *number == UNUSED {
            *number = used.len() as u32;
            used.push(*index);
        }
        *index = *number;
    }
    used.iter().for_each(|&it| numbers[it as usize] = UNUSED);
    used
}
