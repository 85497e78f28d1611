//! Materials, textures and images.

use cna_pipeline::Result;
use glam::{Affine2, Vec3, Vec4};
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::{self, Valid};
use serde_json::Value;

use super::document::{decode_path, extension, is_data_uri};
use super::{Document, TRANSMISSION, float, floats, invalid, item, name_of, number};
use crate::import::files::Files;
use crate::scene::{Image, ImageData, Loss, Material, Sampler, Scene, Slot, TextureUse};
use crate::tags::{Address, AlphaMode, Filter};

/// The share of light that a surface which is no metal reflects head on.
const DIELECTRIC: f32 = 0.04;

pub(super) fn read(document: &Document, scene: &mut Scene, files: &mut Files) -> Result<()> {
    let images = vec![None; document.root.images.len()];
    let mut reader = Reader { document, scene, files, images };
    for (index, material) in document.root.materials.iter().enumerate() {
        let place = format!("materials[{index}]");
        // The extensions are untyped, so the core is read in the same way.
        let json = serde_json::to_value(material)
            .map_err(|_| invalid(&place, "has an unknown alphaMode"))?;
        let material = reader.material(&json, index, &place)?;
        reader.scene.materials.push(material);
    }
    Ok(())
}

struct Reader<'a, 'f, 'c> {
    document: &'a Document<'a>,
    scene: &'a mut Scene,
    files: &'a mut Files<'f, 'c>,
    /// The scene's number for each image that has been looked for.
    images: Vec<Option<Option<usize>>>,
}

impl Reader<'_, '_, '_> {
    fn material(&mut self, json: &Value, index: usize, place: &str) -> Result<Material> {
        let (pbr, extensions) = (&json["pbrMetallicRoughness"], &json["extensions"]);
        let specular = &extensions["KHR_materials_specular"];
        let glossy = &extensions["KHR_materials_pbrSpecularGlossiness"];
        let strength =
            float(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
        let mut material = Material {
            name: name_of(json),
            base_color: floats(&pbr["baseColorFactor"], [1.0; 4]).into(),
            metallic: float(&pbr["metallicFactor"], 1.0),
            roughness: float(&pbr["roughnessFactor"], 1.0),
            emissive: Vec3::from(floats(&json["emissiveFactor"], [0.0; 3])) * strength,
            normal_scale: float(&json["normalTexture"]["scale"], 1.0),
            occlusion_strength: float(&json["occlusionTexture"]["strength"], 1.0),
            ior: float(&extensions["KHR_materials_ior"]["ior"], 1.5),
            specular: float(&specular["specularFactor"], 1.0),
            specular_color: floats(&specular["specularColorFactor"], [1.0; 3]).into(),
            alpha_mode: match json["alphaMode"].as_str() {
                Some("MASK") => AlphaMode::Mask,
                Some("BLEND") => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            alpha_cutoff: float(&json["alphaCutoff"], 0.5),
            double_sided: json["doubleSided"] == true,
            unlit: extensions["KHR_materials_unlit"].is_object(),
            ..Material::default()
        };
        let is_glossy = glossy.is_object() && !self.document.is_converted;
        let pbr = if is_glossy { &Value::Null } else { pbr };
        for (slot, info) in [
            (Slot::BaseColor, &pbr["baseColorTexture"]),
            (Slot::MetallicRoughness, &pbr["metallicRoughnessTexture"]),
            (Slot::Normal, &json["normalTexture"]),
            (Slot::Occlusion, &json["occlusionTexture"]),
            (Slot::Emissive, &json["emissiveTexture"]),
            (Slot::Specular, &specular["specularTexture"]),
            (Slot::SpecularColor, &specular["specularColorTexture"]),
        ] {
            material.maps.extend(self.texture(info, place)?.map(|it| (slot, it)));
        }
        if is_glossy {
            self.convert(glossy, &mut material, index, place)?;
        }
        let transmission = float(&extensions[TRANSMISSION]["transmissionFactor"], 0.0).min(1.0);
        if transmission > 0.0 {
            // Clear glass still reflects, so a quarter of it stays.
            material.base_color.w = material.to_phong().alpha * (1.0 - 0.75 * transmission);
            material.alpha_mode = AlphaMode::Blend;
            self.scene.losses.add(Loss::Transmission, "");
        }
        Ok(material)
    }

    /// Makes a specular-glossiness material metallic-roughness.
    fn convert(
        &mut self,
        json: &Value,
        material: &mut Material,
        index: usize,
        place: &str,
    ) -> Result<()> {
        let diffuse = floats(&json["diffuseFactor"], [1.0; 4]);
        let specular = Vec3::from(floats(&json["specularFactor"], [1.0; 3]));
        let glossiness = float(&json["glossinessFactor"], 1.0);
        let diffuse_map = self.texture(&json["diffuseTexture"], place)?;
        let specular_map = self.texture(&json["specularGlossinessTexture"], place)?;
        let varies = specular_map.is_some() || specular.max_element() > DIELECTRIC;
        let Some(layout) = diffuse_map.or(specular_map).filter(|_| varies) else {
            let (color, metallic) =
                convert_specular_glossiness(Vec3::from_slice(&diffuse), specular);
            material.base_color = color.extend(diffuse[3]);
            (material.metallic, material.roughness) = (metallic, 1.0 - glossiness);
            material.maps.extend(diffuse_map.map(|it| (Slot::BaseColor, it)));
            return Ok(());
        };
        if specular_map
            .is_some_and(|it| (it.uv_set, it.transform) != (layout.uv_set, layout.transform))
        {
            let subject =
                "a specular-glossiness map that is laid on differently from the diffuse map";
            self.scene.losses.add(Loss::Approximated, subject);
        }
        (material.base_color, material.metallic, material.roughness) = (Vec4::ONE, 1.0, 1.0);
        for (slot, label) in [(Slot::BaseColor, "base"), (Slot::MetallicRoughness, "metal")] {
            let source = |map: Option<TextureUse>| {
                let image = &self.scene.images[map?.image];
                Some(Box::new((image.file.clone(), image.data.clone())))
            };
            let data = ImageData::Converted {
                metallic_roughness: slot == Slot::MetallicRoughness,
                diffuse_map: source(diffuse_map),
                specular_map: source(specular_map),
                diffuse,
                specular: specular.extend(glossiness).into(),
            };
            let file = self.files.context.source_path().to_string();
            material.maps.insert(slot, TextureUse { image: self.scene.images.len(), ..layout });
            self.scene.images.push(Image { file, data, label: format!("material{index}_{label}") });
        }
        Ok(())
    }

    fn texture(&mut self, info: &Value, place: &str) -> Result<Option<TextureUse>> {
        let root = &self.document.root;
        let Some(index) = number(&info["index"]) else {
            return Ok(None);
        };
        let texture = item(&root.textures, index, place, "textures")?;
        let place = &format!("textures[{index}]");
        // The `gltf` crate marks an absent source with the largest number.
        let core = Some(texture.source.value()).filter(|&it| it != u32::MAX as usize);
        let other = |name: &str| number(&extension!(texture, name)["source"]);
        let Some(source) =
            core.or_else(|| other("EXT_texture_webp")).or_else(|| other("MSFT_texture_dds"))
        else {
            self.scene.losses.add(Loss::Ignored, "a texture without an image that can be read");
            return Ok(None);
        };
        let image = match *item(&self.images, source, place, "images")? {
            Some(known) => known,
            None => self.image(source)?,
        };
        self.images[source] = Some(image);
        let sampler = texture.sampler.map(|it| item(&root.samplers, it.value(), place, "samplers"));
        let sampler = sampler.transpose()?.map(read_sampler).unwrap_or_default();
        let moved = &info["extensions"]["KHR_texture_transform"];
        // The rotation is counter-clockwise on the image, whose V points down.
        let transform = Affine2::from_scale_angle_translation(
            floats(&moved["scale"], [1.0; 2]).into(),
            -float(&moved["rotation"], 0.0),
            floats(&moved["offset"], [0.0; 2]).into(),
        );
        let uv_set = number(&moved["texCoord"])
            .or(number(&info["texCoord"]))
            .unwrap_or(0)
            .min(u16::MAX.into());
        Ok(image.map(|image| TextureUse { image, uv_set, transform, sampler }))
    }

    fn image(&mut self, index: usize) -> Result<Option<usize>> {
        let (json, place) = (&self.document.root.images[index], &format!("images[{index}]"));
        let own = self.files.context.source_path().to_string();
        let (file, data) = match (json.uri.as_deref(), json.buffer_view) {
            (_, Some(view)) => {
                let len = self.document.view(view.value(), place)?.len() as u64;
                match self.document.home_of_view(view.value()) {
                    Some((file, offset)) => (file.to_string(), ImageData::Bytes(offset, len)),
                    None => (own, ImageData::Embedded(index)),
                }
            }
            (Some(uri), _) if is_data_uri(uri) => (own, ImageData::Embedded(index)),
            (Some(uri), _) if self.document.is_converted => {
                let folder = self.files.context.source_folder();
                return self.files.image(&folder, uri, self.scene);
            }
            (Some(uri), _) => (
                self.files.exactly(&decode_path(uri), &format!("{place}.uri"))?.into(),
                ImageData::Whole,
            ),
            (None, None) => return Err(invalid(place, "has neither a uri nor a bufferView")),
        };
        self.scene.images.push(Image { file, data, label: format!("image{index}") });
        Ok(Some(self.scene.images.len() - 1))
    }
}

fn read_sampler(json: &gltf::json::texture::Sampler) -> Sampler {
    let address = |mode: Checked<WrappingMode>| match mode {
        Valid(WrappingMode::ClampToEdge) => Address::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Address::Mirror,
        _ => Address::Wrap,
    };
    let (min_filter, mip_filter) = match json.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Filter::Point, Filter::None),
        Some(Valid(MinFilter::Linear)) => (Filter::Linear, Filter::None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Filter::Point, Filter::Point),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Filter::Linear, Filter::Point),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Filter::Point, Filter::Linear),
        _ => (Filter::Linear, Filter::Linear),
    };
    let is_sharp = json.mag_filter == Some(Valid(MagFilter::Nearest));
    Sampler {
        address_u: address(json.wrap_s),
        address_v: address(json.wrap_t),
        mag_filter: if is_sharp { Filter::Point } else { Filter::Linear },
        min_filter,
        mip_filter,
    }
}

/// The base colour and metalness that reflect as much as these linear colours.
///
/// A base colour `b` of metalness `m` has the diffuse colour `b (1 - m) (1 - DIELECTRIC)` and the
/// specular colour `lerp(DIELECTRIC, b, m)`. Eliminating `b` leaves a quadratic in `m`.
pub(crate) fn convert_specular_glossiness(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let scattered = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let linear = brightness(scattered) + brightness(specular) - 2.0 * DIELECTRIC;
    let constant = DIELECTRIC - brightness(specular);
    let metallic = match constant < 0.0 {
        true => {
            ((linear * linear - 4.0 * DIELECTRIC * constant).sqrt() - linear) / (2.0 * DIELECTRIC)
        }
        false => 0.0,
    };
    let metallic = metallic.clamp(0.0, 1.0);
    let from_diffuse = scattered / (1.0 - metallic).max(1e-6);
    let from_specular = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-6);
    let color = from_diffuse.lerp(from_specular, metallic * metallic);
    (color.clamp(Vec3::ZERO, Vec3::ONE), metallic)
}
