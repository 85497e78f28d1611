//! What an unpacked glTF file's `extras` say: how its data is laid out in the compiled model.

use std::convert::identity;

use cna_formats::{
    AlphaTestEffect, BasicEffect, CompareFunction, DualTextureEffect, EnvironmentMapEffect,
    ExternalReference, SkinnedEffect, Value, Vector3, VertexElement, VertexElementFormat as Format,
    VertexElementUsage as Usage,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::scene::{linear_to_srgb, srgb_to_linear, vec3, vector3};

/// The key in the file's `extras`.
pub(super) const KEY: &str = "cnaModel";
pub(super) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layout {
    pub version: u32,
    /// How many of the nodes are bones. Later ones only carry a bone's second mesh.
    pub bone_count: usize,
    pub root: Option<usize>,
    pub meshes: Vec<Mesh>,
    /// The shared resources, in order.
    pub resources: Vec<Resource>,
    /// Whether there is a file of tags.
    pub has_tags: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Mesh {
    pub name: Option<String>,
    pub bone: Option<usize>,
    /// The bounding sphere's centre and radius.
    pub bounds: [f32; 4],
    /// How far from that centre the vertices reached. If that changes, the sphere is found anew.
    pub reach: f32,
    /// The glTF mesh, unless it draws nothing.
    pub mesh: Option<usize>,
    pub parts: Vec<Part>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Part {
    /// The primitive of the glTF mesh, unless it draws nothing.
    pub primitive: Option<usize>,
    pub vertex_buffer: Option<usize>,
    pub index_buffer: Option<usize>,
    pub effect: Option<usize>,
    pub vertex_offset: u32,
    pub vertex_count: u32,
    pub start_index: u32,
    pub primitive_count: u32,
    /// How many vertices and indices the primitive had. With other counts, it gets new room.
    pub exported: [usize; 2],
}

/// A shared resource. `base` holds a whole buffer in base64, if no primitive shows some of it.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub(super) enum Resource {
    VertexBuffer {
        stride: u32,
        elements: Vec<Element>,
        count: usize,
        base: Option<String>,
    },
    IndexBuffer {
        is_short: bool,
        count: usize,
        base: Option<String>,
    },
    StockEffect {
        material: usize,
        effect: StockEffect,
    },
    /// Its parameters are in the file of tags.
    EffectMaterial {
        effect: String,
    },
    /// It is in the file of tags.
    Other,
}

/// A vertex element's offset, format, usage and usage index.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Element(pub u32, pub Format, pub Usage, pub u32);

impl From<&VertexElement> for Element {
    fn from(it: &VertexElement) -> Self {
        Self(it.offset, it.format, it.usage, it.usage_index)
    }
}

impl From<&Element> for VertexElement {
    fn from(&Element(offset, format, usage, usage_index): &Element) -> Self {
        Self { offset, format, usage, usage_index }
    }
}

impl Element {
    /// Its name as an attribute: glTF's own where glTF allows the format, else a private one.
    pub fn attribute(self) -> String {
        match (self.2, self.1, self.3) {
            (Usage::Position, Format::Vector3, 0) => "POSITION".into(),
            (Usage::Normal, Format::Vector3, 0) => "NORMAL".into(),
            (Usage::TextureCoordinate, Format::Vector2, set) => format!("TEXCOORD_{set}"),
            (Usage::Color, Format::Color | Format::Vector3 | Format::Vector4, set) => {
                format!("COLOR_{set}")
            }
            (usage, _, set) => format!("_{usage:?}_{set}").to_uppercase(),
        }
    }

    /// Its accessor's `componentType`, how many components it has, and whether they are normalised.
    pub fn storage(self) -> (u32, usize, bool) {
        use gltf::json::accessor::{FLOAT, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT};
        let size = self.1.size() as usize;
        match self.1 {
            Format::Single | Format::Vector2 | Format::Vector3 | Format::Vector4 => {
                (FLOAT, size / 4, false)
            }
            Format::Color | Format::Byte4 => (UNSIGNED_BYTE, size, self.1 == Format::Color),
            Format::Short2 | Format::Short4 => (SHORT, size / 2, false),
            Format::NormalizedShort2 | Format::NormalizedShort4 => (SHORT, size / 2, true),
            Format::HalfVector2 | Format::HalfVector4 => (UNSIGNED_SHORT, size / 2, false),
        }
    }
}

/// A field of an effect, in a form that serde knows.
trait Field {
    type Stored;
    fn store(&self) -> Self::Stored;
    fn load(stored: Self::Stored) -> Self;
}

macro_rules! fields {
    ($($ty:ty => $stored:ty, $store:expr, $load:expr;)*) => {$(
        impl Field for $ty {
            type Stored = $stored;

            fn store(&self) -> $stored {
                $store(self.clone())
            }

            fn load(stored: $stored) -> Self {
                $load(stored)
            }
        }
    )*};
}

fields! {
    f32 => f32, identity, identity;
    u32 => u32, identity, identity;
    bool => bool, identity, identity;
    CompareFunction => CompareFunction, identity, identity;
    Vector3 => [f32; 3], bytemuck::cast, bytemuck::cast;
    ExternalReference => String, |it: ExternalReference| it.0, ExternalReference;
}

macro_rules! stock_effects {
    ($($name:ident { $($field:ident: $stored:ty),* })*) => {
        #[derive(Clone, Serialize, Deserialize)]
        #[serde(rename_all_fields = "camelCase")]
        #[allow(clippy::enum_variant_names, reason = "the names are XNA's, and appear in the file")]
        pub(super) enum StockEffect {
            $($name { diffuse_color: [f32; 3], alpha: f32, texture: String, $($field: $stored),* },)*
        }

        impl StockEffect {
            pub fn of(value: &Value) -> Option<Self> {
                match value {
                    $(Value::$name(it) => Some(Self::$name {
                        diffuse_color: it.diffuse_color.store(),
                        alpha: it.alpha,
                        texture: it.texture.store(),
                        $($field: it.$field.store()),*
                    }),)*
                    _ => None,
                }
            }

            /// The effect, with the colour of its glTF material if that has been changed.
            pub fn into_value(self, base_color: [f32; 4]) -> Value {
                let is_edited = base_color != self.base_color();
                let edited = vector3(Vec3::from_slice(&base_color).map(linear_to_srgb));
                match self {
                    $(Self::$name { diffuse_color, alpha, texture, $($field),* } => $name {
                        diffuse_color: if is_edited { edited } else { Field::load(diffuse_color) },
                        alpha: if is_edited { base_color[3] } else { alpha },
                        texture: Field::load(texture),
                        $($field: Field::load($field)),*
                    }.into(),)*
                }
            }

            /// glTF's `baseColorFactor` for it.
            pub fn base_color(&self) -> [f32; 4] {
                let ($(Self::$name { diffuse_color, alpha, .. })|*) = self;
                let color = vec3(Field::load(*diffuse_color)).map(srgb_to_linear);
                color.extend(*alpha).to_array().map(|it| it.clamp(0.0, 1.0))
            }

            pub fn texture(&self) -> &str {
                let ($(Self::$name { texture, .. })|*) = self;
                texture
            }
        }
    };
}

stock_effects! {
    BasicEffect { emissive_color: [f32; 3], specular_color: [f32; 3], specular_power: f32, vertex_color_enabled: bool }
    SkinnedEffect { emissive_color: [f32; 3], specular_color: [f32; 3], specular_power: f32, weights_per_vertex: u32 }
    AlphaTestEffect { alpha_function: CompareFunction, reference_alpha: u32, vertex_color_enabled: bool }
    DualTextureEffect { texture2: String, vertex_color_enabled: bool }
    EnvironmentMapEffect {
        environment_map: String, environment_map_amount: f32, environment_map_specular: [f32; 3],
        fresnel_factor: f32, emissive_color: [f32; 3]
    }
}

/// The keys of the dictionary in the file of tags.
pub(super) mod keys {
    pub const MODEL: &str = "Model";

    pub fn mesh(mesh: usize) -> String {
        format!("Mesh {mesh}")
    }

    pub fn part(mesh: usize, part: usize) -> String {
        format!("Mesh {mesh} part {part}")
    }

    pub fn parameters(resource: usize) -> String {
        format!("Effect {resource}")
    }
}

/// How far the farthest point is from the centre of `bounds`.
pub(super) fn reach(bounds: [f32; 4], points: &[Vec3]) -> f32 {
    let center = Vec3::from_slice(&bounds);
    points.iter().map(|it| it.distance(center)).fold(0.0, f32::max)
}
