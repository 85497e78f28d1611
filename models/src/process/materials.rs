//! Materials to stock effects, custom effects, and the materials in the model's `Tag`.

use cna_formats::{
    AlphaTestEffect, BasicEffect, CompareFunction, DualTextureEffect, EffectMaterial,
    EnvironmentMapEffect, ExternalReference, SkinnedEffect, Value, Vector3,
};
use cna_pipeline::{Context, Diagnostic, Result};
use foldhash::HashMap;
use glam::{Affine2, Mat4, Vec4};

use super::assets::{self, Treatment};
use super::part::{BakedUvs, Look, premultiplies_colors};
use super::pbr::{self, PbrPart};
use super::{DefaultEffect, ModelSettings};
use crate::scene::{
    Convention, CustomEffect, Image, ImageData, Material, Parameter, Scene, Slot, to_xna, vector3,
};
use crate::tags::{self, AlphaMode};

/// The name of the parameter that a custom effect gets each map in.
const PARAMETERS: [(Slot, &str); 9] = [
    (Slot::BaseColor, "Texture"),
    (Slot::Second, "Texture2"),
    (Slot::Environment, "EnvironmentMap"),
    (Slot::Normal, "NormalMap"),
    (Slot::MetallicRoughness, "MetallicRoughnessMap"),
    (Slot::Occlusion, "OcclusionMap"),
    (Slot::Emissive, "EmissiveMap"),
    (Slot::Specular, "SpecularMap"),
    (Slot::SpecularColor, "SpecularColorMap"),
];

/// Turns a scene's materials into what a model stores.
pub(super) struct Materials<'a, 'c> {
    scene: &'a Scene,
    settings: &'a ModelSettings,
    context: &'a mut Context<'c>,
    /// The materials of the `Tag`.
    pub tagged: Vec<tags::Material>,
    numbers: HashMap<(usize, Option<BakedUvs>), usize>,
}

impl<'a, 'c> Materials<'a, 'c> {
    pub fn new(
        scene: &'a Scene,
        settings: &'a ModelSettings,
        context: &'a mut Context<'c>,
    ) -> Self {
        Self { scene, settings, context, tagged: Vec::new(), numbers: HashMap::default() }
    }

    /// The stock or custom effect of a part.
    pub fn effect(&mut self, look: &Look, weights_per_vertex: u32) -> Result<Value> {
        let material = &self.scene.materials[look.material];
        let Some(effect) = look.effect else {
            return self.custom_effect(material);
        };
        let phong = material.to_phong();
        let [diffuse_color, emissive_color, specular_color] =
            [phong.diffuse, phong.emissive, phong.specular].map(vector3);
        // The effects without lights have one colour.
        let unlit_color = if material.unlit { emissive_color } else { diffuse_color };
        let (specular_power, alpha, vertex_color_enabled) =
            (phong.power, phong.alpha, look.has_colors);
        let texture = match self.texture(material, Slot::BaseColor)? {
            Some(texture) => texture,
            None if effect == DefaultEffect::Basic => ExternalReference::default(),
            None => {
                let file = self.context.source_path().to_string();
                let white = Image { file, data: ImageData::White, label: "white".into() };
                assets::texture(&white, Treatment::Opaque, self.settings, self.context)?
            }
        };
        Ok(match effect {
            DefaultEffect::Auto | DefaultEffect::Basic | DefaultEffect::Pbr => BasicEffect {
                texture,
                diffuse_color,
                emissive_color,
                specular_color,
                specular_power,
                alpha,
                vertex_color_enabled,
            }
            .into(),
            DefaultEffect::Skinned => SkinnedEffect {
                texture,
                weights_per_vertex,
                diffuse_color,
                emissive_color,
                specular_color,
                specular_power,
                alpha,
            }
            .into(),
            DefaultEffect::AlphaTest => {
                let (alpha_function, reference_alpha) = match material.alpha_mode {
                    AlphaMode::Mask => (
                        CompareFunction::GreaterEqual,
                        (material.alpha_cutoff * 255.0).ceil() as u32,
                    ),
                    _ => (CompareFunction::Greater, 0),
                };
                AlphaTestEffect {
                    texture,
                    alpha_function,
                    reference_alpha,
                    diffuse_color: unlit_color,
                    alpha,
                    vertex_color_enabled,
                }
                .into()
            }
            DefaultEffect::DualTexture => {
                let slot = if material.maps.contains_key(&Slot::Second) {
                    Slot::Second
                } else {
                    Slot::Occlusion
                };
                let texture2 = self.texture(material, slot)?.ok_or_else(|| {
                    lacking(material, "second texture")
                        .with_help("give it a light map, or choose another `default-effect`")
                })?;
                DualTextureEffect {
                    texture,
                    texture2,
                    diffuse_color: unlit_color,
                    alpha,
                    vertex_color_enabled,
                }
                .into()
            }
            DefaultEffect::EnvironmentMap => EnvironmentMapEffect {
                texture,
                environment_map: self.texture(material, Slot::Environment)?.ok_or_else(|| {
                    lacking(material, "cube map")
                        .with_help("set `environment-map` to the path of a DDS cube map")
                })?,
                environment_map_amount: 1.0,
                environment_map_specular: Vector3::default(),
                fresnel_factor: 1.0,
                diffuse_color,
                emissive_color,
                alpha,
            }
            .into(),
        })
    }

    /// The PBR effect of a part.
    pub fn pbr_effect(&mut self, look: &Look, part: PbrPart) -> Result<Value> {
        let number = self.tag(look.material, look.baked)?;
        let parameters = pbr::parameters(&self.tagged[number], part);
        Ok(EffectMaterial { effect: assets::pbr_effect(self.context), parameters }.into())
    }

    fn custom_effect(&mut self, material: &Material) -> Result<Value> {
        let Some(CustomEffect { file, parameters: given }) = &material.effect else {
            return Ok(Value::Null);
        };
        let mut parameters = Vec::new();
        for (name, parameter) in given {
            parameters.push((
                name.clone(),
                match parameter {
                    Parameter::Value(value) => value.clone(),
                    Parameter::Image(image) => {
                        let is_normals = name.to_ascii_lowercase().contains("normal");
                        let treatment = if is_normals { Treatment::Data } else { Treatment::Keyed };
                        assets::texture(
                            &self.scene.images[*image],
                            treatment,
                            self.settings,
                            self.context,
                        )?
                        .into()
                    }
                },
            ));
        }
        if given.is_empty() {
            let phong = material.to_phong();
            let colors = [
                ("DiffuseColor", phong.diffuse),
                ("EmissiveColor", phong.emissive),
                ("SpecularColor", phong.specular),
            ];
            parameters.extend(colors.map(|(name, color)| (name.into(), vector3(color).into())));
            parameters.extend([
                ("SpecularPower".into(), phong.power.into()),
                ("Alpha".into(), phong.alpha.into()),
            ]);
            for (slot, name) in PARAMETERS {
                parameters.extend(self.texture(material, slot)?.map(|it| (name.into(), it.into())));
            }
        }
        // A dictionary may have each name once.
        let mut names = foldhash::HashSet::default();
        parameters.retain(|it| names.insert(it.0.clone()));
        Ok(EffectMaterial { effect: assets::effect(file, self.context), parameters }.into())
    }

    /// The number in the `Tag` of a material, as a part with these texture coordinates sees it.
    pub fn tag(&mut self, index: usize, baked: Option<BakedUvs>) -> Result<usize> {
        if let Some(&known) = self.numbers.get(&(index, baked)) {
            return Ok(known);
        }
        let material = &self.scene.materials[index];
        let premultiplied_vertex_colors =
            premultiplies_colors(material, self.scene.convention, self.settings);
        let has_back_faces = self.settings.back_faces;
        let mut map = |slot| self.map(material, slot, baked);
        let tagged = tags::Material {
            name: material.name.clone(),
            base_color: bytemuck::cast(material.base_color),
            metallic: material.metallic,
            roughness: material.roughness,
            emissive: vector3(material.emissive),
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            ior: material.ior,
            specular: material.specular,
            specular_color: vector3(material.specular_color),
            alpha_mode: material.alpha_mode,
            alpha_cutoff: material.alpha_cutoff,
            double_sided: material.double_sided && !has_back_faces,
            unlit: material.unlit,
            premultiplied_vertex_colors,
            base_color_map: map(Slot::BaseColor)?,
            metallic_roughness_map: map(Slot::MetallicRoughness)?,
            normal_map: map(Slot::Normal)?,
            occlusion_map: map(Slot::Occlusion)?,
            emissive_map: map(Slot::Emissive)?,
            specular_map: map(Slot::Specular)?,
            specular_color_map: map(Slot::SpecularColor)?,
        };
        self.tagged.push(tagged);
        Ok(*self.numbers.entry((index, baked)).or_insert(self.tagged.len() - 1))
    }

    fn map(
        &mut self,
        material: &Material,
        slot: Slot,
        baked: Option<BakedUvs>,
    ) -> Result<Option<tags::Map>> {
        let Some(texture) = self.texture(material, slot)? else {
            return Ok(None);
        };
        let map = &material.maps[&slot];
        let (uv_set, transform) = BakedUvs::mapping(baked, map);
        let [x, y, offset] =
            [transform.x_axis, transform.y_axis, transform.translation].map(|it| it.extend(0.0));
        let matrix = Mat4::from_cols(x.extend(0.0), y.extend(0.0), Vec4::Z, offset.extend(1.0));
        Ok(Some(tags::Map {
            texture,
            premultiplied: self.treatment(material, slot).premultiplies(self.settings),
            uv_set,
            transform: (transform != Affine2::IDENTITY).then(|| to_xna(matrix)),
            address_u: map.sampler.address_u,
            address_v: map.sampler.address_v,
            mag_filter: map.sampler.mag_filter,
            min_filter: map.sampler.min_filter,
            mip_filter: map.sampler.mip_filter,
        }))
    }

    fn texture(&mut self, material: &Material, slot: Slot) -> Result<Option<ExternalReference>> {
        let Some(map) = material.maps.get(&slot) else {
            return Ok(None);
        };
        let treatment = self.treatment(material, slot);
        assets::texture(&self.scene.images[map.image], treatment, self.settings, self.context)
            .map(Some)
    }

    fn treatment(&self, material: &Material, slot: Slot) -> Treatment {
        match (slot, self.scene.convention, material.alpha_mode) {
            (Slot::BaseColor | Slot::Second, Convention::Xna, _) => Treatment::Keyed,
            (Slot::BaseColor, _, AlphaMode::Blend) => Treatment::Blended,
            (Slot::BaseColor, _, AlphaMode::Mask) => Treatment::Masked,
            (Slot::Normal, ..) => Treatment::Normals,
            (Slot::Specular | Slot::Environment, ..) => Treatment::Data,
            _ => Treatment::Opaque,
        }
    }
}

fn lacking(material: &Material, what: &str) -> Diagnostic {
    let message = format!("the material `{}` has no {what}, which its effect needs", material.name);
    Diagnostic::error("model-effect-texture", message)
}
