//! What XNA's `Model` has no field for, as it is stored in `Tag`s.
//!
//! These declarations are the schema; `docs/model-tags.md` gives it to those who read it from C#.
//! A record is a `Dictionary<string, object>` whose keys are its fields' names in Pascal case. A
//! field that has its type's default value is left out.

use crate::{
    Dictionary, ExternalReference, Items, Matrix, Quaternion, Type, Value, Vector3, Vector4,
};

/// The version of the schema, which changes only if the meaning of a key does.
pub const VERSION: i32 = 1;

/// A type that is stored in a `Tag`.
pub trait Tagged: Sized {
    /// Stores it.
    fn into_value(self) -> Value;
    /// Reads it, unless the value has another shape.
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! plain {
    ($store:expr => $($ty:ty),*) => {$(
        impl Tagged for $ty {
            fn into_value(self) -> Value {
                $store(self)
            }

            fn from_value(value: Value) -> Option<Self> {
                value.try_into().ok()
            }
        }
    )*};
}

plain!(Value::from => bool, i32, f32, String, Vector3, Vector4, Matrix, ExternalReference);
plain!(Value::array => Vec<i32>, Vec<f32>, Vec<Vector3>, Vec<Quaternion>, Vec<Matrix>);

impl Tagged for usize {
    fn into_value(self) -> Value {
        i32::try_from(self).unwrap_or(i32::MAX).into()
    }

    fn from_value(value: Value) -> Option<Self> {
        i32::from_value(value)?.try_into().ok()
    }
}

impl Tagged for Vec<usize> {
    fn into_value(self) -> Value {
        Value::array(self.into_iter().map(|it| it as i32).collect::<Vec<_>>())
    }

    fn from_value(value: Value) -> Option<Self> {
        let numbers = Vec::<i32>::from_value(value)?;
        numbers.into_iter().map(|it| it.try_into().ok()).collect()
    }
}

impl<T: Tagged> Tagged for Option<T> {
    fn into_value(self) -> Value {
        self.map_or(Value::Null, T::into_value)
    }

    fn from_value(value: Value) -> Option<Self> {
        T::from_value(value).map(Some)
    }
}

macro_rules! list {
    ($ty:ty, $element:expr) => {
        impl Tagged for Vec<$ty> {
            fn into_value(self) -> Value {
                let values = self.into_iter().map(Tagged::into_value).collect();
                Value::array(Items::Values($element, values))
            }

            fn from_value(value: Value) -> Option<Self> {
                let Value::Array(items) = value else {
                    return None;
                };
                let Items::Values(_, values) = *items else {
                    return None;
                };
                values.into_iter().map(Tagged::from_value).collect()
            }
        }
    };
}

list!(String, Type::String);

fn key_of(field: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    field.split('_').map(capitalised).collect()
}

macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct $name {
            $($(#[$doc])* pub $field: $ty,)*
        }

        impl $name {
            /// The keys of the dictionary that stores it.
            pub fn keys() -> Vec<String> {
                vec![$(key_of(stringify!($field))),*]
            }
        }

        /// A record without entries is stored as null.
        impl Tagged for $name {
            fn into_value(self) -> Value {
                let mut entries = Vec::new();
                $(if self.$field != <$ty>::default() {
                    entries.push((key_of(stringify!($field)).into(), self.$field.into_value()));
                })*
                if entries.is_empty() {
                    return Value::Null;
                }
                Dictionary { key: Type::String, value: Type::Object, entries }.into()
            }

            fn from_value(value: Value) -> Option<Self> {
                let mut record = Self::default();
                if value == Value::Null {
                    return Some(record);
                }
                for (key, value) in Dictionary::try_from(value).ok()?.entries {
                    let key = String::try_from(key).ok()?;
                    $(if key == key_of(stringify!($field)) {
                        record.$field = Tagged::from_value(value)?;
                        continue;
                    })*
                }
                Some(record)
            }
        }

        list!($name, Type::Object);
    )*};
}

macro_rules! words {
    ($($(#[$meta:meta])* $name:ident { $first:ident $(, $rest:ident)* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the type's text covers them")]
        pub enum $name {
            #[default]
            $first,
            $($rest,)*
        }

        impl Tagged for $name {
            fn into_value(self) -> Value {
                format!("{self:?}").into()
            }

            fn from_value(value: Value) -> Option<Self> {
                match String::from_value(value)?.as_str() {
                    stringify!($first) => Some(Self::$first),
                    $(stringify!($rest) => Some(Self::$rest),)*
                    _ => None,
                }
            }
        }
    )*};
}

words! {
    /// What a part's indices list.
    Topology { Triangles, Lines, Points }
    /// Whether alpha is ignored, cuts pixels out, or blends them.
    AlphaMode { Opaque, Mask, Blend }
    /// What lies past a texture's edge, in XNA's words.
    Address { Wrap, Clamp, Mirror }
    /// How texels, or levels, are mixed. `None` means that mipmaps are not used.
    Filter { Linear, Point, None }
    /// What a channel moves: three floats, a quaternion, three floats, or one for each morph target.
    Property { Translation, Rotation, Scale, Weights }
    /// How values pass from key to key, as glTF defines it.
    Interpolation { Linear, Step, Cubic }
    /// The shape of a light, as `KHR_lights_punctual` defines it.
    LightKind { Directional, Point, Spot }
}

records! {
    /// `Model.Tag`. It is null if the model has nothing to say.
    ModelTag {
        /// [`VERSION`]. The key marks the dictionary as following this schema.
        cna_model: i32,
        /// The materials that parts name.
        materials: Vec<Material>,
        /// The names of the material variants.
        variants: Vec<String>,
        /// The skins that meshes name.
        skins: Vec<Skin>,
        /// The sets of morph targets that parts name.
        morphs: Vec<Morph>,
        /// The animations.
        clips: Vec<Clip>,
        /// Each bone's translation at rest. The three lists are there if any clip is.
        translations: Vec<Vector3>,
        /// Each bone's rotation at rest.
        rotations: Vec<Quaternion>,
        /// Each bone's scale at rest.
        scales: Vec<Vector3>,
        /// The cameras.
        cameras: Vec<Camera>,
        /// The lights.
        lights: Vec<Light>,
        /// What the build lost or approximated.
        report: Vec<Finding>,
    }

    /// `ModelMesh.Tag`.
    MeshTag {
        /// The skin that moves it.
        skin: Option<usize>,
        /// The weight of each morph target at rest.
        weights: Vec<f32>,
        /// The names of the morph targets.
        target_names: Vec<String>,
    }

    /// `ModelMeshPart.Tag`.
    PartTag {
        /// Its material.
        material: Option<usize>,
        /// Its material in each variant.
        variant_materials: Vec<usize>,
        /// What its indices list.
        topology: Topology,
        /// How many lines or points it has.
        primitive_count: usize,
        /// For each of its effect's bones, the joint of the mesh's skin.
        palette: Vec<usize>,
        /// Its morph targets.
        morph: Option<usize>,
    }

    /// A metallic-roughness material. Factors are linear.
    Material {
        /// Its name.
        name: String,
        /// The base colour and alpha.
        base_color: Vector4,
        /// How metallic it is.
        metallic: f32,
        /// How rough it is.
        roughness: f32,
        /// The light that it gives, with its strength multiplied in.
        emissive: Vector3,
        /// The scale of the normal map's X and Y.
        normal_scale: f32,
        /// The strength of the occlusion map.
        occlusion_strength: f32,
        /// The index of refraction.
        ior: f32,
        /// The strength of the specular reflection.
        specular: f32,
        /// The colour of the specular reflection.
        specular_color: Vector3,
        /// What alpha does.
        alpha_mode: AlphaMode,
        /// The least alpha that a mask keeps.
        alpha_cutoff: f32,
        /// Whether to draw it without culling.
        double_sided: bool,
        /// Whether it ignores lights.
        unlit: bool,
        /// Whether its vertex colours are multiplied by their alpha.
        premultiplied_vertex_colors: bool,
        /// sRGB colour, and alpha.
        base_color_map: Option<Map>,
        /// Roughness in green and metalness in blue.
        metallic_roughness_map: Option<Map>,
        /// Normals along the tangent, binormal and normal.
        normal_map: Option<Map>,
        /// Occlusion in red.
        occlusion_map: Option<Map>,
        /// sRGB light.
        emissive_map: Option<Map>,
        /// Specular strength in alpha.
        specular_map: Option<Map>,
        /// sRGB specular colour.
        specular_color_map: Option<Map>,
    }

    /// A texture, and how it is laid on.
    Map {
        /// The texture, which the game receives loaded.
        texture: ExternalReference,
        /// Whether its colours are multiplied by alpha.
        premultiplied: bool,
        /// The usage index of its texture coordinates.
        uv_set: usize,
        /// The transform of `(u, v, 0)`, if there is one.
        transform: Option<Matrix>,
        /// What lies past its left and right.
        address_u: Address,
        /// What lies past its top and bottom.
        address_v: Address,
        /// The filter when it is magnified.
        mag_filter: Filter,
        /// The filter when it is minified.
        min_filter: Filter,
        /// The filter between levels.
        mip_filter: Filter,
    }

    /// Joints. A joint's matrix is its inverse bind matrix times its bone's absolute transform.
    Skin {
        /// Its name.
        name: String,
        /// The bone of each joint.
        bones: Vec<usize>,
        /// For each joint, the transform from the vertices' space to the bone's.
        inverse_bind_matrices: Vec<Matrix>,
    }

    /// The morph targets of a part.
    Morph {
        /// The targets, in the order of the mesh's weights.
        targets: Vec<MorphTarget>,
    }

    /// What one morph target adds at full weight.
    MorphTarget {
        /// The vertices that it moves, ascending, counted from the part's `VertexOffset`.
        vertices: Vec<usize>,
        /// What it adds to their positions, if anything.
        positions: Vec<Vector3>,
        /// What it adds to their normals, if anything.
        normals: Vec<Vector3>,
        /// What it adds to their tangents, if anything.
        tangents: Vec<Vector3>,
    }

    /// An animation.
    Clip {
        /// Its name.
        name: String,
        /// Its length in seconds.
        duration: f32,
        /// What it moves.
        channels: Vec<Channel>,
    }

    /// The keys of one property of one bone. Weights are those of the bone's mesh.
    Channel {
        /// The bone.
        bone: usize,
        /// What it moves.
        property: Property,
        /// How values pass from key to key.
        interpolation: Interpolation,
        /// The keys' times in seconds, never descending.
        times: Vec<f32>,
        /// The keys' values. A cubic key has its in-tangent, its value and its out-tangent.
        values: Vec<f32>,
    }

    /// A camera, which looks along its negative Z with Y up.
    Camera {
        /// Its name.
        name: String,
        /// The bone that carries it.
        bone: usize,
        /// The transform from its space to the bone's.
        transform: Matrix,
        /// The vertical field of view in radians; zero if it is orthographic.
        field_of_view: f32,
        /// Width over height; zero for the viewport's.
        aspect_ratio: f32,
        /// The height of an orthographic view.
        height: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane; zero for infinity.
        far: f32,
    }

    /// A light.
    Light {
        /// Its name.
        name: String,
        /// The bone that carries it.
        bone: usize,
        /// Its shape.
        kind: LightKind,
        /// The way that it shines, in the bone's space.
        direction: Vector3,
        /// Its linear colour.
        color: Vector3,
        /// Its brightness: lux if it is directional, otherwise candela.
        intensity: f32,
        /// How far it reaches; zero for no limit.
        range: f32,
        /// The angle from a spot's axis at which it starts to fade, in radians.
        inner_cone_angle: f32,
        /// The angle at which it is dark.
        outer_cone_angle: f32,
    }

    /// One kind of loss.
    Finding {
        /// The code that the build reported it under.
        code: String,
        /// What was lost, where the code alone does not say.
        subject: String,
        /// How many times it happened.
        count: usize,
    }
}

impl Topology {
    /// How many indices one primitive takes.
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}
