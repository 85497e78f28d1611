//! How the shaders of the PBR effect are chosen, by the build for an `EffectMaterial` and by the
//! runtime for a draw.

use crate::tags::{AlphaMode, Map, Material};
use crate::{VertexElement, VertexElementUsage};

/// The parameter that takes [`Features::vertex_shader`]. No other effect is likely to have it.
pub const VERTEX_SHADER: &str = "PbrVertexShader";
/// The parameter that takes [`Features::pixel_shader`].
pub const PIXEL_SHADER: &str = "PbrPixelShader";
/// How many sets of texture coordinates the effect reads.
pub const MAX_UV_SETS: usize = 4;

/// The parameters of one map.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "the fields are those of `tags::Map`")]
pub struct MapNames {
    pub texture: &'static str,
    pub uv_set: &'static str,
    pub transform: &'static str,
}

macro_rules! maps {
    ($($name:literal)*) => {
        [$(MapNames {
            texture: $name,
            uv_set: concat!($name, "UvSet"),
            transform: concat!($name, "Transform"),
        }),*]
    };
}

/// The maps, in the order of their samplers.
pub const MAPS: [MapNames; 7] = maps! {
    "BaseColorMap" "MetallicRoughnessMap" "NormalMap" "OcclusionMap" "EmissiveMap" "SpecularMap"
    "SpecularColorMap"
};
const NORMAL_MAP: usize = 2;

/// A material's maps, in that order.
pub fn maps_of(material: &Material) -> [Option<&Map>; MAPS.len()] {
    [
        &material.base_color_map,
        &material.metallic_roughness_map,
        &material.normal_map,
        &material.occlusion_map,
        &material.emissive_map,
        &material.specular_map,
        &material.specular_color_map,
    ]
    .map(Option::as_ref)
}

/// What alpha does when a material is drawn. Only in XNA's formats has an opaque material a
/// premultiplied map, and they say nothing of the holes in it, so that is a mask.
pub fn alpha_mode_of(material: &Material) -> AlphaMode {
    match (material.alpha_mode, &material.base_color_map) {
        (AlphaMode::Opaque, Some(Map { premultiplied: true, .. })) => AlphaMode::Mask,
        (mode, _) => mode,
    }
}

/// What vertices have besides positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PbrVertices {
    /// Normals. Without them each triangle is lit as a plane.
    pub normals: bool,
    /// Tangents and binormals. Without them a normal map is left out.
    pub tangents: bool,
    /// Colours, in sRGB.
    pub colors: bool,
    /// How many sets of texture coordinates, from the first. A map on another is left out.
    pub uv_sets: usize,
}

/// Normals and one set of texture coordinates.
impl Default for PbrVertices {
    fn default() -> Self {
        Self { normals: true, tangents: false, colors: false, uv_sets: 1 }
    }
}

impl PbrVertices {
    /// All that these elements offer.
    pub fn of(elements: &[VertexElement]) -> Self {
        use VertexElementUsage::*;
        let has =
            |usage, index| elements.iter().any(|it| it.usage == usage && it.usage_index == index);
        Self {
            normals: has(Normal, 0),
            tangents: has(Tangent, 0) && has(Binormal, 0),
            colors: has(Color, 0),
            uv_sets: (0..).take_while(|&set| has(TextureCoordinate, set)).count(),
        }
    }
}

/// What one draw asks of the effect.
#[derive(Debug, Clone, Copy)]
pub struct Features {
    /// What its vertices have.
    pub vertices: PbrVertices,
    /// False for lines and points.
    pub has_faces: bool,
    /// Whether they follow bones.
    pub skinned: bool,
    /// Whether alpha cuts pixels out.
    pub masked: bool,
    /// Whether it ignores lights.
    pub unlit: bool,
    /// The set of texture coordinates of each of the [`MAPS`] that it has.
    pub uv_sets: [Option<usize>; MAPS.len()],
    /// Whether the base colour's map has a transform.
    pub transforms_base_map: bool,
}

impl Features {
    /// The same without the maps that its vertices cannot carry. As glTF asks, lines and points
    /// without normals become unlit.
    #[must_use]
    pub fn fitted(mut self) -> Self {
        let PbrVertices { normals, tangents, uv_sets, .. } = self.vertices;
        self.uv_sets = self.uv_sets.map(|it| it.filter(|&set| set < uv_sets.min(MAX_UV_SETS)));
        self.unlit |= !(self.has_faces || normals);
        self.uv_sets[NORMAL_MAP].take_if(|_| !(normals && tangents));
        self
    }

    /// Whether normals come from the triangles' planes.
    pub fn is_flat_shaded(&self) -> bool {
        !self.vertices.normals && !self.unlit
    }

    /// The place of its vertex shader in the effect's array.
    pub fn vertex_shader(&self) -> i32 {
        let frame =
            usize::from(self.vertices.normals) + usize::from(self.uv_sets[NORMAL_MAP].is_some());
        let uv_sets = self.uv_sets.iter().flatten().max().map_or(0, |it| it + 1);
        let inputs =
            2 * (3 * usize::from(self.skinned) + frame) + usize::from(self.vertices.colors);
        ((MAX_UV_SETS + 1) * inputs + uv_sets) as i32
    }

    /// The place of its pixel shader.
    pub fn pixel_shader(&self) -> i32 {
        let [base, others @ ..] = self.uv_sets;
        let maps = match base {
            _ if self.is_flat_shaded() || others.iter().any(Option::is_some) => 2,
            None => 0,
            Some(0) if !self.transforms_base_map => 1,
            Some(_) => 2,
        };
        2 * maps + i32::from(self.masked)
    }
}
