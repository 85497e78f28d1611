//! One primitive's way from the scene to vertices and indices that can be drawn.

use cna_formats::{Profile, VertexBuffer};
use glam::{Affine2, Vec2};

use super::buffers::MAX_SHORT_VERTICES;
use super::{DefaultEffect, ModelSettings, optimize, pack, shading, split, tangents};
use crate::scene::{
    Convention, Geometry, Loss, Losses, Material, Slot, TextureUse, Usage, linear_to_srgb,
};
use crate::tags::{AlphaMode, Morph, Topology};

/// Direct3D 9's shaders take eight sets of texture coordinates and two colours.
const MAX_UV_SETS: usize = 8;
const MAX_COLORS: usize = 2;
/// The largest buffer that XNA makes.
const MAX_BUFFER_LEN: usize = (64 << 20) - 1;

/// The texture coordinates that a part's stock effect needs in set 0, when they are not the
/// file's set 0 as it is. The file's sets then move up by one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BakedUvs {
    set: usize,
    /// The bits of the transform, so that it can be a key.
    transform: [u32; 6],
}

impl BakedUvs {
    pub fn of(map: &TextureUse) -> Option<Self> {
        let transform = map.transform.to_cols_array().map(f32::to_bits);
        (map.uv_set != 0 || map.transform != Affine2::IDENTITY)
            .then_some(Self { set: map.uv_set, transform })
    }

    /// The set that a map reads in a part with these coordinates, and what is left to do to it.
    pub fn mapping(baked: Option<Self>, map: &TextureUse) -> (usize, Affine2) {
        match baked {
            None => (map.uv_set, map.transform),
            baked if baked == Self::of(map) => (0, Affine2::IDENTITY),
            _ => (map.uv_set + 1, map.transform),
        }
    }
}

/// What a part's vertices must suit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Look {
    /// The scene's material.
    pub material: usize,
    /// Its stock effect, never `Auto`; none if it has a custom one.
    pub effect: Option<DefaultEffect>,
    pub baked: Option<BakedUvs>,
    pub has_colors: bool,
}

/// A primitive, and what is to be done with it.
pub(super) struct Job {
    pub geometry: Geometry,
    pub look: Look,
    pub is_mirrored: bool,
    /// How many joints its skin has, if it has one.
    pub joint_count: Option<usize>,
    pub target_count: usize,
    /// The set of texture coordinates of its normal map, or else of a variant's.
    pub normal_uv_set: Option<usize>,
}

/// One draw call's data.
pub(super) struct Piece {
    pub topology: Topology,
    pub vertices: VertexBuffer,
    pub indices: Vec<u32>,
    pub palette: Vec<usize>,
    pub weights_per_vertex: u32,
    pub morph: Option<Morph>,
}

impl Job {
    /// Gives the geometry the attributes that its effect reads, and only those that it may have.
    pub fn fit_attributes(&mut self, material: &Material, losses: &mut Losses) {
        let geometry = &mut self.geometry;
        let count = geometry.vertex_count();
        for map in material.maps.iter().filter(|it| *it.0 != Slot::Environment).map(|it| it.1) {
            if !geometry.has(Usage::TexCoord(map.uv_set)) {
                losses.add(Loss::MissingUvs, "");
                geometry.set(Usage::TexCoord(map.uv_set), vec![0.0; 2 * count]);
            }
        }
        if let Some(baked) = self.look.baked {
            let transform = Affine2::from_cols_array(&baked.transform.map(f32::from_bits));
            let uvs = geometry.get(Usage::TexCoord(baked.set)).unwrap_or_default().as_chunks().0;
            let uvs = uvs
                .iter()
                .flat_map(|&it| transform.transform_point2(Vec2::from_array(it)).to_array())
                .collect();
            for attribute in &mut geometry.attributes {
                if let Usage::TexCoord(set) = &mut attribute.usage {
                    *set += 1;
                }
            }
            geometry.set(Usage::TexCoord(0), uvs);
        }
        geometry.attributes.retain(|attribute| match attribute.usage {
            Usage::TexCoord(MAX_UV_SETS..) | Usage::Color(MAX_COLORS..) => {
                losses.add(
                    Loss::Attribute,
                    "one past eight sets of texture coordinates or two colours",
                );
                false
            }
            Usage::Joints | Usage::Weights => self.joint_count.is_some(),
            _ => true,
        });
        let effect = self.look.effect;
        if effect.is_some_and(|it| !matches!(it, DefaultEffect::Basic | DefaultEffect::Pbr))
            && !geometry.has(Usage::TexCoord(0))
        {
            geometry.set(Usage::TexCoord(0), vec![0.0; 2 * count]);
        }
        if effect == Some(DefaultEffect::DualTexture) && !geometry.has(Usage::TexCoord(1)) {
            geometry.set(
                Usage::TexCoord(1),
                geometry.get(Usage::TexCoord(0)).unwrap_or_default().to_vec(),
            );
        }
        if effect == Some(DefaultEffect::Skinned) && !geometry.has(Usage::Joints) {
            geometry.set_influences(|_, _| {}, || 0, losses);
        }
    }

    pub fn run(
        mut self,
        material: &Material,
        convention: Convention,
        settings: &ModelSettings,
    ) -> Vec<Piece> {
        convert_colors(&mut self.geometry, material, convention, settings);
        let mut geometry = std::mem::take(&mut self.geometry);
        if geometry.topology == Topology::Triangles {
            self.shade(&mut geometry, material, convention, settings);
            // XNA culls counter-clockwise triangles, so their order is reversed unless they are
            // to be seen from the other side.
            if self.is_mirrored == settings.swap_winding {
                geometry.reverse_winding();
            }
            if settings.optimize {
                optimize::weld(&mut geometry);
                // The order of blended triangles shows.
                if material.alpha_mode != AlphaMode::Blend {
                    optimize::order_for_cache(&mut geometry);
                }
            }
        }
        if settings.optimize {
            geometry.compact();
        }
        let (most_vertices, most_primitives) = limits(&geometry, settings);
        let by_joints = match self.joint_count.filter(|_| geometry.has(Usage::Joints)) {
            Some(count) => split::by_joints(geometry, count),
            None => vec![(geometry, Vec::new())],
        };
        let mut pieces = Vec::new();
        for (geometry, palette) in by_joints {
            pieces.extend(
                split::by_size(geometry, most_vertices, most_primitives).into_iter().map(|it| {
                    Piece {
                        topology: it.topology,
                        vertices: pack::vertex_buffer(&it),
                        palette: palette.clone(),
                        weights_per_vertex: weights_per_vertex(&it),
                        morph: pack::morph(&it, self.target_count),
                        indices: it.indices,
                    }
                }),
            );
        }
        pieces
    }

    fn shade(
        &self,
        geometry: &mut Geometry,
        material: &Material,
        convention: Convention,
        settings: &ModelSettings,
    ) {
        match (geometry.has(Usage::Normal), convention) {
            (true, _) => {}
            (false, Convention::Gltf) => shading::add_flat_normals(geometry),
            (false, Convention::Xna) => shading::add_smooth_normals(geometry),
        }
        let uv_set = self.normal_uv_set.map_or(0, |it| it + usize::from(self.look.baked.is_some()));
        let is_shown = settings.tags || matches!(self.look.effect, None | Some(DefaultEffect::Pbr));
        if settings.tangents || (self.normal_uv_set.is_some() && is_shown) {
            if !geometry.has(Usage::Tangent) && geometry.has(Usage::TexCoord(uv_set)) {
                tangents::add(geometry, uv_set, convention == Convention::Gltf);
            } else if geometry.has(Usage::Tangent) && !geometry.has(Usage::Binormal) {
                tangents::add_binormals(geometry);
            }
        }
        if settings.back_faces && material.double_sided {
            shading::add_back_faces(geometry);
        }
    }
}

/// Whether the colours of a material's vertices are multiplied by their alpha.
pub(super) fn premultiplies_colors(
    material: &Material,
    convention: Convention,
    settings: &ModelSettings,
) -> bool {
    settings.premultiply_vertex_colors
        && (convention == Convention::Xna || material.alpha_mode == AlphaMode::Blend)
}

/// Makes the first colour what the stock effects multiply by: sRGB, and premultiplied.
fn convert_colors(
    geometry: &mut Geometry,
    material: &Material,
    convention: Convention,
    settings: &ModelSettings,
) {
    let premultiply = premultiplies_colors(material, convention, settings);
    for [color @ .., alpha] in
        geometry.get_mut(Usage::Color(0)).unwrap_or_default().as_chunks_mut::<4>().0
    {
        if convention == Convention::Gltf {
            *color = color.map(linear_to_srgb);
            if material.alpha_mode == AlphaMode::Opaque {
                *alpha = 1.0;
            }
        }
        if premultiply {
            *color = color.map(|it| it * *alpha);
        }
    }
}

/// The most vertices and primitives of a part.
fn limits(geometry: &Geometry, settings: &ModelSettings) -> (usize, usize) {
    let most_primitives = settings.profile.max_primitives() as usize;
    match settings.profile {
        Profile::Reach => (MAX_SHORT_VERTICES, most_primitives),
        Profile::HiDef if settings.target.enforces_profile() => {
            (MAX_BUFFER_LEN / pack::declaration(geometry).stride as usize, most_primitives)
        }
        Profile::HiDef => (usize::MAX, usize::MAX),
    }
}

/// The least of 1, 2 and 4 that covers every vertex's weights.
fn weights_per_vertex(geometry: &Geometry) -> u32 {
    let weights = geometry.get(Usage::Weights).unwrap_or_default().chunks(4);
    let most = weights.map(|it| it.iter().filter(|&&weight| weight > 0.0).count()).max();
    (most.unwrap_or(1) as u32).next_power_of_two()
}
