//! Models: bones, and meshes whose buffers and effects are shared resources.

use crate::{BoundingSphere, Matrix, SharedReference, Value};

/// A hierarchy of bones with meshes attached. Bones are named by their index in `bones`.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The bones.
    pub bones: Vec<ModelBone>,
    /// The meshes.
    pub meshes: Vec<ModelMesh>,
    /// The bone at the top.
    pub root: Option<usize>,
    /// The game's own data.
    pub tag: Value,
}

/// A node of a [`Model`].
#[derive(Debug, Clone, PartialEq)]
pub struct ModelBone {
    /// Its name.
    pub name: Option<String>,
    /// Its place relative to its parent.
    pub transform: Matrix,
    /// The bone above.
    pub parent: Option<usize>,
    /// The bones below.
    pub children: Vec<usize>,
}

/// Geometry that moves with one bone.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelMesh {
    /// Its name.
    pub name: Option<String>,
    /// The bone that it moves with.
    pub parent_bone: Option<usize>,
    /// A sphere around it, in that bone's space.
    pub bounds: BoundingSphere,
    /// The game's own data.
    pub tag: Value,
    /// Its draw calls.
    pub parts: Vec<ModelMeshPart>,
}

/// One draw call: a list of triangles with an effect.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelMeshPart {
    /// The number added to each index.
    pub vertex_offset: u32,
    /// How many vertices it uses.
    pub vertex_count: u32,
    /// Where its indices begin.
    pub start_index: u32,
    /// How many triangles it has.
    pub primitive_count: u32,
    /// The game's own data.
    pub tag: Value,
    /// Its `VertexBuffer`.
    pub vertex_buffer: SharedReference,
    /// Its `IndexBuffer`.
    pub index_buffer: SharedReference,
    /// Its stock effect or `EffectMaterial`.
    pub effect: SharedReference,
}

/// Whether bones form trees: no bone is above itself, and each is listed at most once as a child,
/// by its parent. Code that walks a model that was read may rely on this.
pub fn bones_form_trees(bones: &[ModelBone]) -> bool {
    let mut is_listed = vec![false; bones.len()];
    // For each bone, the bone whose climb to the top first passed through it.
    let mut climbed_by = vec![None; bones.len()];
    bones.iter().enumerate().all(|(index, bone)| {
        let mut above = Some(index);
        while let Some(next) = above.filter(|&next| climbed_by.get(next) == Some(&None)) {
            climbed_by[next] = Some(index);
            above = bones[next].parent;
        }
        let is_own = |&child: &usize| {
            bones.get(child).is_some_and(|it| it.parent == Some(index))
                && !std::mem::replace(&mut is_listed[child], true)
        };
        above.is_none_or(|end| climbed_by.get(end).is_some_and(|by| *by != Some(index)))
            && bone.children.iter().all(is_own)
    })
}
