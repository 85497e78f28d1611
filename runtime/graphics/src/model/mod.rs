//! Models: bones, and meshes whose parts each have buffers and an effect.

mod load;
mod material;

use std::sync::Arc;

use cna_formats::Value;
use cna_math::{BoundingSphere, Matrix};
pub use load::ModelResources;
pub use material::{Material, ModelEffect};

use crate::*;

/// A hierarchy of bones with meshes attached. Bones are named by their index in `bones`.
///
/// A clone has bones of its own, to pose, and shares everything else.
#[derive(Debug, Clone)]
pub struct Model {
    /// The bones.
    pub bones: Vec<ModelBone>,
    /// The meshes.
    pub meshes: Vec<ModelMesh>,
    /// The bone at the top.
    pub root: Option<usize>,
    /// The game's own data, or what `docs/model-tags.md` describes.
    pub tag: Arc<Value>,
}

/// A node of a [`Model`].
#[derive(Debug, Clone, PartialEq)]
pub struct ModelBone {
    /// Its name, or nothing.
    pub name: String,
    /// Its place relative to its parent.
    pub transform: Matrix,
    /// The bone above.
    pub parent: Option<usize>,
    /// The bones below.
    pub children: Vec<usize>,
}

/// Geometry that moves with one bone.
#[derive(Debug, Clone)]
pub struct ModelMesh {
    /// Its name, or nothing.
    pub name: String,
    /// The bone that it moves with.
    pub parent_bone: Option<usize>,
    /// A sphere around it, in that bone's space.
    pub bounding_sphere: BoundingSphere,
    /// Its draw calls.
    pub mesh_parts: Vec<ModelMeshPart>,
    /// The game's own data.
    pub tag: Arc<Value>,
}

/// One draw call.
#[derive(Debug, Clone)]
pub struct ModelMeshPart {
    /// Its vertices, which other parts may share.
    pub vertex_buffer: VertexBuffer,
    /// Its indices, likewise.
    pub index_buffer: IndexBuffer,
    /// The number added to each index.
    pub vertex_offset: u32,
    /// How many vertices it uses.
    pub num_vertices: usize,
    /// Where its indices begin.
    pub start_index: usize,
    /// What its indices list: triangles, unless its tag says lines or points.
    pub primitive_type: PrimitiveType,
    /// How many of those it has.
    pub primitive_count: usize,
    /// What it is drawn with, which other parts may share.
    pub effect: Option<ModelEffect>,
    /// The game's own data.
    pub tag: Arc<Value>,
}

impl Model {
    /// The first bone of this name.
    pub fn bone_index(&self, name: &str) -> Option<usize> {
        self.bones.iter().position(|it| it.name == name)
    }

    /// The first mesh of this name.
    pub fn mesh(&self, name: &str) -> Option<&ModelMesh> {
        self.meshes.iter().find(|it| it.name == name)
    }

    /// The effect of each part. One that parts share comes more than once.
    pub fn effects(&self) -> impl Iterator<Item = &ModelEffect> {
        self.meshes.iter().flat_map(ModelMesh::effects)
    }

    /// Each bone's place in the model's own space.
    pub fn absolute_bone_transforms(&self) -> Vec<Matrix> {
        let mut absolute: Vec<Option<Matrix>> = vec![None; self.bones.len()];
        let mut chain = Vec::new();
        for bone in 0..self.bones.len() {
            let mut above = Some(bone);
            // The bound ends a circle of parents that a game has made.
            while let Some(next) =
                above.filter(|&it| absolute[it].is_none() && chain.len() < absolute.len())
            {
                chain.push(next);
                above = self.bones[next].parent;
            }
            let mut transform = above.and_then(|it| absolute[it]).unwrap_or_default();
            for bone in chain.drain(..).rev() {
                transform *= self.bones[bone].transform;
                absolute[bone] = Some(transform);
            }
        }
        absolute.into_iter().flatten().collect()
    }

    /// A sphere around its meshes as its bones are posed, if it has any.
    pub fn bounding_sphere(&self) -> Option<BoundingSphere> {
        let spheres =
            self.placed_meshes().map(|(mesh, place)| mesh.bounding_sphere.transform(place));
        spheres.reduce(BoundingSphere::merge)
    }

    /// Each mesh, with its place in the model's own space.
    pub fn placed_meshes(&self) -> impl Iterator<Item = (&ModelMesh, Matrix)> {
        let bones = self.absolute_bone_transforms();
        self.meshes
            .iter()
            .map(move |mesh| (mesh, mesh.parent_bone.map_or(Matrix::IDENTITY, |it| bones[it])))
    }

    /// Draws every mesh at its bone, after [giving its effects the matrices](Material::set_matrices).
    pub fn draw(&self, device: &GraphicsDevice, matrices: Matrices) -> Result<()> {
        self.placed_meshes().try_for_each(|(mesh, place)| {
            let matrices = Matrices { world: matrices.world * place, ..matrices };
            mesh.effects().try_for_each(|it| it.lock().set_matrices(matrices))?;
            mesh.draw(device)
        })
    }
}

impl ModelMesh {
    /// The effect of each part.
    pub fn effects(&self) -> impl Iterator<Item = &ModelEffect> {
        self.mesh_parts.iter().filter_map(|it| it.effect.as_ref())
    }

    /// Draws each part with every pass of its effect, as that is set now.
    pub fn draw(&self, device: &GraphicsDevice) -> Result<()> {
        self.mesh_parts.iter().try_for_each(|part| {
            let missing = || {
                GraphicsError::State(format!("a part of the mesh `{}` has no effect", self.name))
            };
            let material = part.effect.as_ref().ok_or_else(missing)?.lock();
            material.draw(device, &mut || part.draw(device))
        })
    }
}

impl ModelMeshPart {
    /// Draws it with the effect pass that was last applied.
    pub fn draw(&self, device: &GraphicsDevice) -> Result<()> {
        device.set_vertex_buffer(&self.vertex_buffer)?;
        device.set_indices(Some(&self.index_buffer))?;
        let base_vertex = self.vertex_offset.try_into().unwrap_or(i32::MAX);
        device.draw_indexed_primitives(
            self.primitive_type,
            base_vertex,
            self.start_index,
            self.primitive_count,
        )
    }
}
