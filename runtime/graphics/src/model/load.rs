//! Puts the model that a compiled file holds on a device.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use cna_formats::tags::{PartTag, Tagged, Topology};
use cna_formats::{self as stored, ExternalReference, Items, SharedReference, Value};
use cna_math::{BoundingSphere, Color, Matrix, Quaternion, Stored, Vector2, Vector3, Vector4};

use crate::*;

/// What a model's file refers to. `ContentManager` supplies it.
pub trait ModelResources {
    /// Why something could not be had.
    type Error: From<GraphicsError>;

    /// Takes one of the file's shared resources.
    fn take_shared(&mut self, reference: SharedReference) -> Value;
    /// Loads a flat texture.
    fn texture_2d(&mut self, name: &str) -> Result<Texture2D, Self::Error>;
    /// Loads a volume.
    fn texture_3d(&mut self, name: &str) -> Result<Texture3D, Self::Error>;
    /// Loads a cube.
    fn texture_cube(&mut self, name: &str) -> Result<TextureCube, Self::Error>;
    /// Loads an effect, and clones it.
    fn effect(&mut self, name: &str) -> Result<Effect, Self::Error>;
}

/// What has been made of each shared resource.
struct Made<T>(HashMap<SharedReference, T>);

impl<T: Clone> Made<T> {
    fn get<R: ModelResources>(
        &mut self,
        reference: SharedReference,
        resources: &mut R,
        make: impl FnOnce(Value, &mut R) -> Result<T, R::Error>,
    ) -> Result<T, R::Error> {
        Ok(match self.0.entry(reference) {
            Entry::Occupied(made) => made.get().clone(),
            Entry::Vacant(place) => {
                place.insert(make(resources.take_shared(reference), resources)?).clone()
            }
        })
    }
}

fn unexpected(wanted: &str, found: &Value) -> GraphicsError {
    GraphicsError::Argument(format!("the model has {} in place of {wanted}", found.type_name()))
}

impl Model {
    /// The model that a compiled file holds.
    pub fn from_content<R: ModelResources>(
        device: &GraphicsDevice,
        content: stored::Model,
        resources: &mut R,
    ) -> Result<Self, R::Error> {
        let (mut vertices, mut indices) = (Made(HashMap::new()), Made(HashMap::new()));
        let mut effects = Made(HashMap::new());
        let mut part = |part: stored::ModelMeshPart| -> Result<_, R::Error> {
            let tag = PartTag::from_value(part.tag.clone()).unwrap_or_default();
            let (primitive_type, primitive_count) = match tag.topology {
                Topology::Triangles => (PrimitiveType::TriangleList, part.primitive_count as usize),
                Topology::Lines => (PrimitiveType::LineList, tag.primitive_count),
                Topology::Points => (PrimitiveType::PointList, tag.primitive_count),
            };
            Ok(ModelMeshPart {
                vertex_buffer: vertices
                    .get(part.vertex_buffer, resources, |it, _| Ok(vertex_buffer(device, it)?))?,
                index_buffer: indices
                    .get(part.index_buffer, resources, |it, _| Ok(index_buffer(device, it)?))?,
                vertex_offset: part.vertex_offset,
                num_vertices: part.vertex_count as usize,
                start_index: part.start_index as usize,
                primitive_type,
                primitive_count,
                effect: effects.get(part.effect, resources, |it, resources| match it {
                    Value::Null => Ok(None),
                    it => Ok(Some(Material::from_content(it, resources)?.into())),
                })?,
                tag: Arc::new(part.tag),
            })
        };
        let mesh = |mesh: stored::ModelMesh| -> Result<_, R::Error> {
            Ok(ModelMesh {
                name: mesh.name.unwrap_or_default(),
                parent_bone: mesh.parent_bone,
                bounding_sphere: BoundingSphere::from_record(mesh.bounds),
                mesh_parts: mesh.parts.into_iter().map(&mut part).collect::<Result<_, _>>()?,
                tag: Arc::new(mesh.tag),
            })
        };
        let bone = |stored::ModelBone { name, transform, parent, children }| {
            let (name, transform) = (name.unwrap_or_default(), Matrix::from_record(transform));
            ModelBone { name, transform, parent, children }
        };
        Ok(Self {
            meshes: content.meshes.into_iter().map(mesh).collect::<Result<_, _>>()?,
            bones: content.bones.into_iter().map(bone).collect(),
            root: content.root,
            tag: Arc::new(content.tag),
        })
    }
}

fn vertex_buffer(device: &GraphicsDevice, value: Value) -> Result<VertexBuffer> {
    let stored = stored::VertexBuffer::try_from(value).map_err(|it| unexpected("vertices", &it))?;
    VertexBuffer::with_data(device, &(&stored.declaration.into(), &stored.data[..]))
}

fn index_buffer(device: &GraphicsDevice, value: Value) -> Result<IndexBuffer> {
    match stored::IndexBuffer::try_from(value).map_err(|it| unexpected("indices", &it))? {
        stored::IndexBuffer::U16(indices) => IndexBuffer::with_data(device, &indices),
        stored::IndexBuffer::U32(indices) => IndexBuffer::with_data(device, &indices),
    }
}

impl Material {
    /// The stock effect, or the game's own effect with values, that a compiled file holds.
    pub fn from_content<R: ModelResources>(
        value: Value,
        resources: &mut R,
    ) -> Result<Self, R::Error> {
        let mut flat =
            |it: &ExternalReference| it.path().map(|name| resources.texture_2d(name)).transpose();
        let vector = Vector3::from_record;
        Ok(match value {
            Value::BasicEffect(it) => Self::Basic(BasicEffect {
                texture: flat(&it.texture)?,
                vertex_color_enabled: it.vertex_color_enabled,
                diffuse_color: vector(it.diffuse_color),
                emissive_color: vector(it.emissive_color),
                specular_color: vector(it.specular_color),
                specular_power: it.specular_power,
                alpha: it.alpha,
                ..Default::default()
            }),
            Value::SkinnedEffect(it) => Self::Skinned(SkinnedEffect {
                texture: flat(&it.texture)?,
                weights_per_vertex: match it.weights_per_vertex {
                    1 => WeightsPerVertex::One,
                    2 => WeightsPerVertex::Two,
                    _ => WeightsPerVertex::Four,
                },
                diffuse_color: vector(it.diffuse_color),
                emissive_color: vector(it.emissive_color),
                specular_color: vector(it.specular_color),
                specular_power: it.specular_power,
                alpha: it.alpha,
                ..Default::default()
            }),
            Value::AlphaTestEffect(it) => Self::AlphaTest(AlphaTestEffect {
                texture: flat(&it.texture)?,
                vertex_color_enabled: it.vertex_color_enabled,
                diffuse_color: vector(it.diffuse_color),
                alpha: it.alpha,
                alpha_function: it.alpha_function,
                reference_alpha: it.reference_alpha.try_into().unwrap_or(u8::MAX),
                ..Default::default()
            }),
            Value::DualTextureEffect(it) => Self::DualTexture(DualTextureEffect {
                texture: flat(&it.texture)?,
                texture2: flat(&it.texture2)?,
                vertex_color_enabled: it.vertex_color_enabled,
                diffuse_color: vector(it.diffuse_color),
                alpha: it.alpha,
                ..Default::default()
            }),
            Value::EnvironmentMapEffect(it) => Self::EnvironmentMap(EnvironmentMapEffect {
                texture: flat(&it.texture)?,
                environment_map: it
                    .environment_map
                    .path()
                    .map(|it| resources.texture_cube(it))
                    .transpose()?,
                environment_map_amount: it.environment_map_amount,
                environment_map_specular: vector(it.environment_map_specular),
                fresnel_factor: it.fresnel_factor,
                diffuse_color: vector(it.diffuse_color),
                emissive_color: vector(it.emissive_color),
                alpha: it.alpha,
                ..Default::default()
            }),
            Value::EffectMaterial(it) => {
                let effect = resources.effect(&it.effect.0)?;
                // As in XNA, a material may carry values that its effect has no use for.
                for (name, value) in it.parameters.into_iter().filter(|it| effect.has(&it.0)) {
                    set_stored(&effect, &name, value, resources)?;
                }
                Self::Custom(effect)
            }
            other => return Err(unexpected("an effect", &other).into()),
        })
    }
}

fn set_stored<R: ModelResources>(
    effect: &Effect,
    name: &str,
    value: Value,
    resources: &mut R,
) -> Result<(), R::Error> {
    fn all<T: Stored + Numbers>(records: Vec<T::Record>) -> Vec<T> {
        records.into_iter().map(T::from_record).collect()
    }

    // Modelling tools give vectors of any length, and XNA fits them to the parameter.
    let fitted = |vector: Vector4| {
        let columns = effect.declaration(name).map_or(0, |it| it.columns.min(4) as usize);
        effect.set(name, &vector.to_array()[..columns])
    };
    Ok(match value {
        Value::Boolean(it) => effect.set(name, it),
        Value::Int32(it) => effect.set(name, it),
        Value::Single(it) => effect.set(name, it),
        Value::Vector2(it) => fitted(Vector2::from_record(it).extend(0.0).extend(1.0)),
        Value::Vector3(it) => fitted(Vector3::from_record(it).extend(1.0)),
        Value::Vector4(it) => fitted(Vector4::from_record(it)),
        Value::Color(it) => fitted(Color::from_record(it).into()),
        Value::Quaternion(it) => effect.set(name, Quaternion::from_record(it)),
        Value::Matrix(it) => effect.set(name, Matrix::from_record(*it)),
        Value::Array(items) => match *items {
            Items::Boolean(it) => effect.set(name, &it[..]),
            Items::Int32(it) => effect.set(name, &it[..]),
            Items::Single(it) => effect.set(name, &it[..]),
            Items::Vector2(it) => effect.set(name, &all::<Vector2>(it)[..]),
            Items::Vector3(it) => effect.set(name, &all::<Vector3>(it)[..]),
            Items::Vector4(it) => effect.set(name, &all::<Vector4>(it)[..]),
            Items::Matrix(it) => effect.set(name, &all::<Matrix>(it)[..]),
            other => Err(unexpected("a parameter's value", &Value::array(other))),
        },
        Value::ExternalReference(it) => match it.path() {
            // The reference does not tell the texture's shape, and a plain `texture` takes any.
            Some(path) => match resources.texture_2d(path) {
                Ok(texture) => effect.set(name, &texture),
                Err(error) => match resources.texture_cube(path) {
                    Ok(texture) => effect.set(name, &texture),
                    Err(_) => effect.set(name, &resources.texture_3d(path).map_err(|_| error)?),
                },
            },
            None => Ok(()),
        },
        // No shader can read a string.
        Value::Null | Value::String(_) => Ok(()),
        other => Err(unexpected("a parameter's value", &other)),
    }?)
}
