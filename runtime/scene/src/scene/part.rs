//! One draw call of a scene, and how a pose moves it.

use std::ops::Range;
use std::sync::OnceLock;

use cna_graphics::{ModelMeshPart, Result, VertexElementFormat, VertexElementUsage};
use cna_math::glam::Affine3A;
use cna_math::{BoundingBox, Vector3};
use parking_lot::{Mutex, MutexGuard};

use super::morph::Morpher;
use super::vertices::Vertices;
use crate::PbrVertices;
use crate::animation::Pose;

#[derive(Debug)]
pub(super) struct Part {
    /// The model's own, or if it morphs a copy with a buffer to itself.
    pub geometry: ModelMeshPart,
    pub vertices: PbrVertices,
    /// The bone of its mesh.
    pub bone: Option<usize>,
    /// Whether that bone mirrors it at rest, which its triangles' order allows for.
    pub is_built_mirrored: bool,
    /// Its PBR material. Without one, its own effect draws it.
    pub material: Option<usize>,
    pub variant_materials: Vec<usize>,
    /// For each of its effect's bones, one of a pose's joints. Empty unless it is drawn skinned.
    pub palette: Vec<usize>,
    /// Its morph targets, and where their weights are in a pose.
    pub morph: Option<(Mutex<Morpher>, Range<usize>)>,
    /// The middle of its mesh, and of itself, at rest.
    pub mesh_middle: Vector3,
    pub own_middle: OnceLock<Vector3>,
}

impl Part {
    /// From its mesh's bone to the model's space.
    pub fn bone_transform(&self, pose: &Pose) -> Affine3A {
        self.bone.map_or(Affine3A::IDENTITY, |it| pose.bones[it])
    }

    /// Roughly where a pose takes one of its points.
    pub fn carry(&self, pose: &Pose, point: Vector3) -> Vector3 {
        let joints = self.palette.iter().map(|&it| pose.joints[it].transform_point3(point));
        match self.palette.len() {
            0 => self.bone_transform(pose).transform_point3(point),
            count => joints.sum::<Vector3>() / count as f32,
        }
    }

    /// What it is sorted by. The parts of one mesh may lie far apart.
    pub fn middle(&self) -> Result<Vector3> {
        if let Some(&known) = self.own_middle.get() {
            return Ok(known);
        }
        let bounds = BoundingBox::from_points(Vertices::read(&self.geometry)?.positions());
        Ok(*self.own_middle.get_or_init(|| bounds.map_or(self.mesh_middle, |it| it.center())))
    }

    /// Morphs its vertices, which stay so while the guard is held.
    pub fn morphed(&self, pose: &Pose) -> Result<Option<MutexGuard<'_, Morpher>>> {
        let Some((morpher, weights)) = &self.morph else { return Ok(None) };
        let mut morpher = morpher.lock();
        morpher.update(&pose.floats()[weights.clone()], &self.geometry.vertex_buffer)?;
        Ok(Some(morpher))
    }

    pub fn add_positions(&self, pose: &Pose, positions: &mut Vec<Vector3>) -> Result<()> {
        let vertices = match self.morphed(pose)? {
            Some(morpher) => morpher.moved.clone(),
            None => Vertices::read(&self.geometry)?,
        };
        let indices = vertices.offset(VertexElementUsage::BlendIndices, VertexElementFormat::Byte4);
        let weights =
            vertices.offset(VertexElementUsage::BlendWeight, VertexElementFormat::Vector4);
        let (influences, rigid) =
            (indices.zip(weights).filter(|_| !self.palette.is_empty()), self.bone_transform(pose));
        positions.extend(vertices.positions().zip(vertices.each()).map(|(position, vertex)| {
            let Some((indices, weights)) = influences else {
                return rigid.transform_point3(position);
            };
            let moved = |(bone, weight): (u8, &f32)| {
                let joint = self.palette.get(usize::from(bone))?;
                Some(pose.joints[*joint].transform_point3(position) * weight)
            };
            vertex[indices]
                .to_ne_bytes()
                .into_iter()
                .zip(&vertex[weights..])
                .filter_map(moved)
                .sum()
        }));
        Ok(())
    }
}
