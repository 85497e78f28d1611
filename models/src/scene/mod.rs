//! A model as its file describes it, whatever the format.
//!
//! Space is right-handed with Y up, the front of a triangle is counter-clockwise, and texture
//! coordinates start at the top left. Every index in a scene is in range, and nodes form trees.

mod geometry;
mod loss;
mod material;

use cna_formats::{Matrix, Vector3};
use glam::{Mat4, Quat, Vec3};

pub use self::geometry::{Attribute, Geometry, Usage};
pub use self::loss::{Loss, Losses};
pub use self::material::{
    CustomEffect, Image, ImageData, Material, Parameter, Phong, Sampler, Slot, TextureUse,
};
pub(crate) use self::material::{linear_to_srgb, srgb_to_linear};
use crate::tags::{Camera, Clip, Light, Skin};

/// The most nodes that a model may have, and the most parts.
pub const MAX_NODES: usize = 1_000_000;
/// The most numbers that a model's vertices, indices and keys may add up to: an XNB file's 2 GiB.
pub const MAX_NUMBERS: usize = 1 << 29;

/// Whose rules a scene follows where glTF's and XNA's differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Convention {
    /// Colours are sRGB, images are colour-keyed, missing normals are smooth, and a mirroring
    /// transform turns triangles over.
    #[default]
    Xna,
    /// Colours are linear, images are never keyed, missing normals are flat, and mirrored triangles
    /// keep their fronts.
    Gltf,
}

/// Everything in a model's file. A "bone" in the types from [`tags`](cna_formats::tags) is a node here.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs, reason = "the fields' types describe them")]
pub struct Scene {
    pub convention: Convention,
    pub nodes: Vec<Node>,
    /// The nodes at the top that are shown. Nodes below no root are left out of the model.
    pub roots: Vec<usize>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// The names of the material variants.
    pub variants: Vec<String>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    pub cameras: Vec<Camera>,
    pub lights: Vec<Light>,
    /// What the importer could not carry over.
    pub losses: Losses,
}

/// A place in the hierarchy.
#[derive(Debug, Clone, Default)]
pub struct Node {
    /// Whether its bone follows all others. It has no children.
    pub comes_last: bool,
    /// Its name.
    pub name: Option<String>,
    /// Its place relative to its parent.
    pub transform: Transform,
    /// The nodes below it.
    pub children: Vec<usize>,
    /// The mesh that is drawn here.
    pub mesh: Option<usize>,
    /// The skin that moves that mesh.
    pub skin: Option<usize>,
    /// The weights of that mesh's morph targets, if they are not the mesh's own.
    pub weights: Option<Vec<f32>>,
}

/// A node's transform, with the parts that animation replaces one by one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Transform {
    /// The whole, which may also shear.
    pub matrix: Mat4,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    /// Scales, then rotates, then translates.
    pub fn from_parts(translation: Vec3, rotation: Quat, scale: Vec3) -> Self {
        let matrix = Mat4::from_scale_rotation_translation(scale, rotation, translation);
        Self { matrix, translation, rotation, scale }
    }

    /// Finds the parts of a matrix.
    pub fn from_matrix(matrix: Mat4) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY };
        Self { matrix, translation, rotation, scale }
    }

    /// Whether the parts fail to give the matrix back.
    pub fn shears(&self) -> bool {
        let rebuilt = Self::from_parts(self.translation, self.rotation, self.scale).matrix;
        !rebuilt.abs_diff_eq(self.matrix, 1e-3 * self.scale.abs().max_element())
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::from_parts(Vec3::ZERO, Quat::IDENTITY, Vec3::ONE)
    }
}

/// Geometry that nodes draw.
#[derive(Debug, Clone, Default)]
pub struct Mesh {
    /// Its name.
    pub name: Option<String>,
    /// Its pieces.
    pub primitives: Vec<Primitive>,
    /// The weight at rest of each morph target.
    pub weights: Vec<f32>,
    /// The names of the morph targets, if they have any.
    pub target_names: Vec<String>,
}

/// Geometry of one material.
#[derive(Debug, Clone, Default)]
pub struct Primitive {
    /// Its vertices and indices.
    pub geometry: Geometry,
    /// Its material; none for the format's default.
    pub material: Option<usize>,
    /// The variants in which it has another material, each with that material.
    pub variants: Vec<(usize, usize)>,
}

impl Scene {
    /// Adds a node below `parent`, or at the top.
    pub fn add_node(&mut self, parent: Option<usize>, node: Node) -> usize {
        let index = self.nodes.len();
        self.nodes.push(node);
        match parent {
            Some(parent) => self.nodes[parent].children.push(index),
            None => self.roots.push(index),
        }
        index
    }

    /// Puts a new root above the present ones.
    pub fn add_root(&mut self, name: Option<&str>, transform: Transform) {
        let children = std::mem::take(&mut self.roots);
        let name = name.map(String::from);
        self.add_node(None, Node { name, transform, children, ..Node::default() });
    }
}

/// glam's columns are XNA's rows, so the bytes are the same.
pub(crate) fn to_xna(matrix: Mat4) -> Matrix {
    Matrix::new(matrix.to_cols_array_2d())
}

pub(crate) fn from_xna(matrix: &Matrix) -> Mat4 {
    Mat4::from_cols_array_2d(&matrix.rows)
}

pub(crate) fn vector3(vector: Vec3) -> Vector3 {
    bytemuck::cast(vector)
}

pub(crate) fn vec3(vector: Vector3) -> Vec3 {
    bytemuck::cast(vector)
}
