//! What a surface is made of.

use cna_formats::pbr::{self, MAPS};
use cna_formats::tags::{self, Address, AlphaMode};
use cna_graphics::{Filter, ModelResources, SamplerState, Texture2D, TextureAddressMode};
use cna_math::{Matrix, Stored, Vector3, Vector4};

/// A texture, and how it is laid on.
#[derive(Debug, Clone, PartialEq)]
pub struct PbrMap {
    /// The texture.
    pub texture: Texture2D,
    /// How it is read.
    pub sampler_state: SamplerState,
    /// The usage index of its texture coordinates, below 4.
    pub uv_set: usize,
    /// What `(u, v, 0)` is transformed by.
    pub transform: Matrix,
    /// Whether its colours are multiplied by its alpha. Only a base colour's may be.
    pub premultiplied: bool,
}

/// A premultiplied texture, as the build makes them, that wraps on the first coordinates.
impl From<Texture2D> for PbrMap {
    fn from(texture: Texture2D) -> Self {
        let (sampler_state, transform) = (SamplerState::LINEAR_WRAP, Matrix::IDENTITY);
        Self { texture, sampler_state, uv_set: 0, transform, premultiplied: true }
    }
}

/// A metallic-roughness material, with glTF's meanings and defaults. Factors are linear, and each
/// is multiplied by its map.
#[derive(Debug, Clone, PartialEq)]
pub struct PbrMaterial {
    /// Its name, or nothing.
    pub name: String,
    /// Its colour and alpha.
    pub base_color: Vector4,
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// The light that it gives, which may pass 1.
    pub emissive: Vector3,
    /// What the normal map's X and Y are multiplied by.
    pub normal_scale: f32,
    /// How much the occlusion map dims the sky and the ground.
    pub occlusion_strength: f32,
    /// A dielectric's index of refraction.
    pub ior: f32,
    /// The strength of a dielectric's reflection.
    pub specular: f32,
    /// The colour of that reflection, head on.
    pub specular_color: Vector3,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// The least alpha that a mask keeps.
    pub alpha_cutoff: f32,
    /// Whether the backs of triangles are shown, and lit as fronts.
    pub double_sided: bool,
    /// Whether it shows its base colour plus its emissive, without lights, exposure or tone map.
    pub unlit: bool,
    /// Whether the vertices' colours are multiplied by their alpha.
    pub premultiplied_vertex_colors: bool,
    /// sRGB colour, and alpha.
    pub base_color_map: Option<PbrMap>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_map: Option<PbrMap>,
    /// Normals along the tangent, binormal and normal.
    pub normal_map: Option<PbrMap>,
    /// Occlusion in red.
    pub occlusion_map: Option<PbrMap>,
    /// sRGB light.
    pub emissive_map: Option<PbrMap>,
    /// Specular strength in alpha.
    pub specular_map: Option<PbrMap>,
    /// sRGB specular colour.
    pub specular_color_map: Option<PbrMap>,
}

impl Default for PbrMaterial {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vector4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emissive: Vector3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vector3::ONE,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            unlit: false,
            premultiplied_vertex_colors: false,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            occlusion_map: None,
            emissive_map: None,
            specular_map: None,
            specular_color_map: None,
        }
    }
}

impl PbrMaterial {
    /// Its maps, in the order of [`MAPS`].
    pub(crate) fn maps(&self) -> [Option<&PbrMap>; MAPS.len()] {
        [
            &self.base_color_map,
            &self.metallic_roughness_map,
            &self.normal_map,
            &self.occlusion_map,
            &self.emissive_map,
            &self.specular_map,
            &self.specular_color_map,
        ]
        .map(Option::as_ref)
    }

    pub(crate) fn from_tag<R: ModelResources>(
        tag: tags::Material,
        resources: &mut R,
    ) -> Result<Self, R::Error> {
        let alpha_mode = pbr::alpha_mode_of(&tag);
        let mut map =
            |map: Option<tags::Map>| map.map(|it| PbrMap::from_tag(it, resources)).transpose();
        Ok(Self {
            name: tag.name,
            base_color: Vector4::from_record(tag.base_color),
            metallic: tag.metallic,
            roughness: tag.roughness,
            emissive: Vector3::from_record(tag.emissive),
            normal_scale: tag.normal_scale,
            occlusion_strength: tag.occlusion_strength,
            ior: tag.ior,
            specular: tag.specular,
            specular_color: Vector3::from_record(tag.specular_color),
            alpha_mode,
            alpha_cutoff: tag.alpha_cutoff,
            double_sided: tag.double_sided,
            unlit: tag.unlit,
            premultiplied_vertex_colors: tag.premultiplied_vertex_colors,
            base_color_map: map(tag.base_color_map)?,
            metallic_roughness_map: map(tag.metallic_roughness_map)?,
            normal_map: map(tag.normal_map)?,
            occlusion_map: map(tag.occlusion_map)?,
            emissive_map: map(tag.emissive_map)?,
            specular_map: map(tag.specular_map)?,
            specular_color_map: map(tag.specular_color_map)?,
        })
    }
}

impl PbrMap {
    fn from_tag<R: ModelResources>(tag: tags::Map, resources: &mut R) -> Result<Self, R::Error> {
        let filter = |filter| match filter {
            tags::Filter::Linear => Some(Filter::Linear),
            tags::Filter::Point => Some(Filter::Point),
            tags::Filter::None => None,
        };
        let address = |address| match address {
            Address::Wrap => TextureAddressMode::Wrap,
            Address::Clamp => TextureAddressMode::Clamp,
            Address::Mirror => TextureAddressMode::Mirror,
        };
        Ok(Self {
            texture: resources.texture_2d(&tag.texture.0)?,
            sampler_state: SamplerState {
                mag_filter: filter(tag.mag_filter).unwrap_or(Filter::Linear),
                min_filter: filter(tag.min_filter).unwrap_or(Filter::Linear),
                mip_filter: filter(tag.mip_filter),
                address: [tag.address_u, tag.address_v, Address::Wrap].map(address),
                ..SamplerState::LINEAR_WRAP
            },
            uv_set: tag.uv_set,
            transform: tag.transform.map_or(Matrix::IDENTITY, Matrix::from_record),
            premultiplied: tag.premultiplied,
        })
    }
}
