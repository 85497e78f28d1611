//! Materials and their textures.

use cna_pipeline::{Result, Utf8Path};
use foldhash::HashMap;
use glam::{Affine2, Vec2, Vec3};
use ufbx::MaterialMap;

use crate::import::files::Files;
use crate::scene::{Image, ImageData, Loss, Material, Phong, Sampler, Scene, Slot, TextureUse};
use crate::tags::Address;

/// The materials and images that have been added to a scene.
pub(super) struct Materials<'a, 'f, 'c> {
    folder: &'a Utf8Path,
    files: &'a mut Files<'f, 'c>,
    /// By `ufbx`'s number and the names of a mesh's texture coordinates, which textures choose from.
    materials: HashMap<(u32, Vec<String>), usize>,
    images: HashMap<u32, Option<usize>>,
}

impl<'a, 'f, 'c> Materials<'a, 'f, 'c> {
    pub fn new(folder: &'a Utf8Path, files: &'a mut Files<'f, 'c>) -> Self {
        Self { folder, files, materials: HashMap::default(), images: HashMap::default() }
    }

    /// The scene's number for a material of `mesh`.
    pub fn add(
        &mut self,
        source: &ufbx::Material,
        mesh: &ufbx::Mesh,
        scene: &mut Scene,
    ) -> Result<usize> {
        let sets = mesh.uv_sets.iter().skip(1).map(|it| it.name.to_string()).collect();
        let key = (source.element.typed_id, sets);
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let mut material = Material {
            name: source.element.name.to_string(),
            ..Material::from_phong(phong(source))
        };
        let (fbx, pbr) = (&source.fbx, &source.pbr);
        if source.features.metalness.enabled && pbr.metalness.has_value {
            material.metallic = pbr.metalness.value_vec4.x as f32;
            material.roughness = pbr.roughness.value_vec4.x as f32;
        }
        for (slot, map, layer) in [
            (Slot::BaseColor, &fbx.diffuse_color, 0),
            (Slot::BaseColor, &pbr.base_color, 0),
            (Slot::Second, &fbx.diffuse_color, 1),
            (Slot::Second, &fbx.ambient_color, 0),
            (Slot::Environment, &fbx.reflection_color, 0),
            (Slot::Normal, &fbx.normal_map, 0),
            (Slot::Occlusion, &pbr.ambient_occlusion, 0),
            (Slot::Emissive, &fbx.emission_color, 0),
            (Slot::SpecularColor, &fbx.specular_color, 0),
        ] {
            let texture = map.texture.as_ref().and_then(|it| it.file_textures.get(layer));
            if let Some(texture) = texture.filter(|_| !material.maps.contains_key(&slot))
                && let Some(image) = self.image(texture, scene)?
            {
                material.maps.insert(slot, laid_on(texture, image, &key.1));
            }
        }
        let file_of = |map: &MaterialMap| Some(map.texture.as_ref()?.file_index);
        for (map, subject) in [
            (&fbx.bump, "a bump map"),
            (
                if is_mtl(source) { &pbr.opacity } else { &fbx.transparency_color },
                "an opacity map apart from the diffuse map",
            ),
            (&pbr.metalness, "a metalness map"),
            (&pbr.roughness, "a roughness or shininess map"),
        ] {
            if file_of(map).is_some() && file_of(map) != file_of(&fbx.diffuse_color) {
                scene.losses.add(Loss::Ignored, subject);
            }
        }
        scene.materials.push(material);
        Ok(*self.materials.entry(key).or_insert(scene.materials.len() - 1))
    }

    fn image(&mut self, texture: &ufbx::Texture, scene: &mut Scene) -> Result<Option<usize>> {
        if !texture.has_file {
            return Ok(None);
        }
        if let Some(&known) = self.images.get(&texture.file_index) {
            return Ok(known);
        }
        let index = texture.file_index as usize;
        let image = if texture.element.scene.texture_files[index].content.is_empty() {
            let paths = [&texture.relative_filename, &texture.absolute_filename, &texture.filename];
            let path = paths.into_iter().find(|it| !it.is_empty()).unwrap_or(paths[0]);
            let statement = ufbx::find_prop(&texture.element.props, "obj|args");
            let path = statement.map_or(&**path, |it| after_options(&it.value_str));
            self.files.image(self.folder, path, scene)?
        } else {
            let file = self.files.context.source_path().to_string();
            scene.images.push(Image {
                file,
                data: ImageData::Embedded(index),
                label: format!("image{index}"),
            });
            Some(scene.images.len() - 1)
        };
        Ok(*self.images.entry(texture.file_index).or_insert(image))
    }
}

/// The file that a map of an MTL file names. After options, `ufbx` keeps only its last word.
fn after_options(mut rest: &str) -> &str {
    let mut option = None;
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        let is_value = word.parse::<f32>().is_ok()
            || ["on", "off"].iter().any(|it| it.eq_ignore_ascii_case(word));
        option = match option {
            Some("-type" | "-imfchan" | "-colorspace") => Some(""),
            Some(_) if is_value => Some(""),
            _ if word.starts_with('-') => Some(word),
            _ if word == "\\" => option,
            _ => break,
        };
        rest = after.trim_start();
    }
    rest.trim_matches('"')
}

fn is_mtl(material: &ufbx::Material) -> bool {
    material.shader_type == ufbx::ShaderType::WavefrontMtl
}

fn phong(source: &ufbx::Material) -> Phong {
    let number = |map: &MaterialMap, default| {
        if map.has_value { map.value_vec4.x as f32 } else { default }
    };
    let color = |color: &MaterialMap, factor: &MaterialMap, default: Vec3| {
        let ufbx::Vec4 { x, y, z, .. } = color.value_vec4;
        let value = Vec3::new(x as f32, y as f32, z as f32) * number(factor, 1.0);
        if color.has_value { value } else { default }
    };
    let (fbx, pbr) = (&source.fbx, &source.pbr);
    let base = color(&pbr.base_color, &pbr.base_factor, Vec3::ONE);
    let transparency = color(&fbx.transparency_color, &fbx.transparency_factor, Vec3::ZERO);
    // Exporters disagree on what the transparency means, but not on the opacity.
    let alpha = match ufbx::find_prop(&source.element.props, "Opacity") {
        Some(opacity) => opacity.value_vec4.x as f32,
        None if is_mtl(source) => {
            let transparency = ufbx::find_prop(&source.element.props, "Tr");
            let transparency = transparency.map_or(0.0, |it| it.value_vec4.x as f32);
            // Some exporters mean opacity by it, and none means a material to be invisible.
            number(&pbr.opacity, if transparency < 1.0 { 1.0 - transparency } else { 1.0 })
        }
        None if fbx.transparency_color.texture.is_some() => 1.0,
        None => 1.0 - transparency.element_sum() / 3.0,
    };
    Phong {
        diffuse: color(&fbx.diffuse_color, &fbx.diffuse_factor, base),
        emissive: color(&fbx.emission_color, &fbx.emission_factor, Vec3::ZERO),
        specular: color(&fbx.specular_color, &fbx.specular_factor, Vec3::ZERO),
        power: number(&fbx.specular_exponent, 0.0),
        alpha: alpha.clamp(0.0, 1.0),
    }
}

/// `later_sets` names the texture coordinates after the first.
fn laid_on(texture: &ufbx::Texture, image: usize, later_sets: &[String]) -> TextureUse {
    let address = |mode| {
        if mode == ufbx::WrapMode::Clamp { Address::Clamp } else { Address::Wrap }
    };
    let option = |name| {
        let found = ufbx::find_prop(&texture.element.props, name);
        found.map_or(Vec2::ZERO, |it| Vec2::new(it.value_vec4.x as f32, it.value_vec4.y as f32))
    };
    let upwards = if texture.has_uv_transform {
        let it = &texture.texture_to_uv;
        Affine2::from_cols_array(
            &[it.m00, it.m10, it.m01, it.m11, it.m03, it.m13].map(|it| it as f32),
        )
    } else {
        // The options `-s` and `-o` of an MTL file. A number that is left out reads as zero.
        let scale = option("s").map(|it| if it == 0.0 { 1.0 } else { it });
        Affine2::from_translation(option("o")) * Affine2::from_scale(scale)
    };
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    let transform = flip * upwards * flip;
    TextureUse {
        image,
        uv_set: later_sets.iter().position(|it| *it == *texture.uv_set).map_or(0, |it| it + 1),
        transform,
        sampler: Sampler {
            address_u: address(texture.wrap_u),
            address_v: address(texture.wrap_v),
            ..Sampler::default()
        },
    }
}
