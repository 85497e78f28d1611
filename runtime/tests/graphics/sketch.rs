//! Small tagged models, written as a build would write them.

use cna::formats::tags::{self, MeshTag, ModelTag, PartTag, Tagged};
use cna::formats::{self, Header, Xnb};
use cna::scene::*;

use crate::folder::Folder;
use crate::rig::*;

/// Squares that each have a mesh and a bone below a root. Mesh `n` is on bone `n + 1`.
#[derive(Clone)]
pub struct Sketch {
    pub tag: ModelTag,
    pub squares: Vec<Square>,
}

#[derive(Clone)]
pub struct Square {
    pub transform: Matrix,
    pub effect: Value,
    pub mesh: MeshTag,
    pub part: PartTag,
}

/// The pixels that a square covers when nothing moves it. It runs from (0, 0) to (0.5, 0.5).
pub const SQUARE: Rectangle = Rectangle::new(8, 4, 4, 4);

/// A parallel camera that shows -1 to 1 in each direction, with the pixels' edges on whole eighths.
pub fn camera() -> Matrices {
    let projection = Matrix::from_translation(vec3(-1.0, 1.0, 0.0) / SIDE as f32)
        * matrix::orthographic(2.0, 2.0, -1.0, 1.0);
    Matrices { projection, ..Default::default() }
}

pub fn unlit(color: Vector4) -> tags::Material {
    let alpha_mode = if color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    tags::Material {
        base_color: bytemuck::cast(color),
        unlit: true,
        alpha_mode,
        ..Default::default()
    }
}

impl Sketch {
    /// A square of each material.
    pub fn of(materials: Vec<tags::Material>) -> Self {
        let square = |index| Square {
            transform: Matrix::IDENTITY,
            effect: Value::Null,
            mesh: MeshTag::default(),
            part: PartTag { material: Some(index), ..Default::default() },
        };
        let bones = materials.len() + 1;
        Self {
            squares: (0..materials.len()).map(square).collect(),
            tag: ModelTag {
                cna_model: tags::VERSION,
                materials,
                translations: vec![Default::default(); bones],
                rotations: vec![bytemuck::cast(Quaternion::IDENTITY); bones],
                scales: vec![bytemuck::cast(Vector3::ONE); bones],
                ..Default::default()
            },
        }
    }

    pub fn white() -> Self {
        Self::of(vec![unlit(Vector4::ONE)])
    }

    pub fn bytes(&self) -> Vec<u8> {
        use {VertexElementFormat as Format, VertexElementUsage as Usage};
        let elements = vec![
            element(0, Format::Vector3, Usage::Position, 0),
            element(12, Format::Vector3, Usage::Normal, 0),
            element(24, Format::Byte4, Usage::BlendIndices, 0),
            element(28, Format::Vector4, Usage::BlendWeight, 0),
        ];
        let corners = [[0.0_f32, 0.5], [0.5, 0.5], [0.0, 0.0], [0.5, 0.0]];
        let vertices = corners.map(|[x, y]| [x, y, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
        let declaration = formats::VertexDeclaration { stride: 44, elements };
        let mut shared: Vec<Value> = vec![
            formats::VertexBuffer { declaration, data: bytemuck::cast_slice(&vertices).into() }
                .into(),
            formats::IndexBuffer::U16(vec![0, 1, 2, 1, 3, 2]).into(),
        ];
        let bone = |name: String, transform: Matrix, parent, children| formats::ModelBone {
            name: Some(name),
            transform: bytemuck::cast(transform),
            parent,
            children,
        };
        let mut bones =
            vec![bone("Root".into(), Matrix::IDENTITY, None, (1..=self.squares.len()).collect())];
        let mut meshes = Vec::new();
        for square in self.squares.iter().cloned() {
            let part = formats::ModelMeshPart {
                vertex_offset: 0,
                vertex_count: 4,
                start_index: 0,
                primitive_count: 2,
                tag: square.part.into_value(),
                vertex_buffer: Some(0),
                index_buffer: Some(1),
                effect: (square.effect != Value::Null).then_some(shared.len()),
            };
            shared.extend(part.effect.map(|_| square.effect));
            meshes.push(formats::ModelMesh {
                name: None,
                parent_bone: Some(bones.len()),
                bounds: Default::default(),
                tag: square.mesh.into_value(),
                parts: vec![part],
            });
            bones.push(bone(
                format!("Square{}", meshes.len() - 1),
                square.transform,
                Some(0),
                vec![],
            ));
        }
        let model =
            formats::Model { bones, meshes, root: Some(0), tag: self.tag.clone().into_value() };
        cna_writers::xnb::to_vec(&Xnb { shared, ..Xnb::new(Header::default(), model) }).unwrap()
    }

    pub fn load(&self, device: &GraphicsDevice) -> std::result::Result<Scene, LoadError> {
        let folder = Folder::new();
        let content = folder.put_file("model.xnb", &self.bytes()).manager().with(device.clone());
        Ok(Scene::clone(&content.load("model")?.get()))
    }
}

/// Draws a scene alone, and gives the pixels that are white.
pub fn whites(device: &GraphicsDevice, scene: &Scene, player: &AnimationPlayer) -> Vec<(i32, i32)> {
    let lighting =
        Lighting { sky_color: Vector3::ONE, ground_color: Vector3::ONE, ..Lighting::DARK };
    device.clear(Color::BLACK).unwrap();
    scene.draw(device, player, camera(), &lighting).unwrap();
    places(device, Color::WHITE)
}
