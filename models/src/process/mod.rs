//! Scenes to XNA's `Model`.

mod assets;
pub(crate) mod bounds;
mod buffers;
mod hierarchy;
mod materials;
mod meshes;
mod optimize;
mod pack;
mod part;
mod pbr;
mod settings;
mod shading;
mod split;
mod tangents;

use cna_formats::{Header, Model, Xnb};
use cna_pipeline::{Context, Diagnostic, Processor, Result};

use self::buffers::Shared;
pub use self::pbr::PBR_KIND;
pub use self::settings::{DefaultEffect, ModelSettings};
use crate::import::damaged;
use crate::scene::{
    Convention, CustomEffect, Image, ImageData, Loss, Material, Phong, Scene, Slot, TextureUse,
    Usage, vector3,
};
use crate::tags::{self, ModelTag, Tagged};

/// How many lights the stock effects have.
const STOCK_LIGHTS: usize = 3;

/// Turns a scene into a `Model` with its buffers and effects, and asks for its textures.
///
/// The output's header is a placeholder, for the writer to replace.
#[derive(Debug, Clone, Copy)]
pub struct ModelProcessor;

impl Processor for ModelProcessor {
    type Settings = ModelSettings;
    type Input = Scene;
    type Output = Xnb;

    fn process(
        &self,
        mut scene: Scene,
        settings: &ModelSettings,
        context: &mut Context,
    ) -> Result<Xnb> {
        complete_materials(&mut scene, settings, context)?;
        hierarchy::transform_scene(&mut scene, settings);
        hierarchy::order_nodes(&mut scene)?;
        if scene.convention == Convention::Gltf {
            hierarchy::rebind_skins(&mut scene)?;
        }
        check_finite(&scene)?;
        let (mut shared, mut tag) = (Shared::default(), ModelTag::default());
        let meshes = meshes::build(&mut scene, settings, &mut shared, &mut tag, context)?;
        let is_empty = meshes.is_empty() && scene.clips.is_empty();
        scene.losses.count(Loss::Empty, "", is_empty.into());
        let bones = hierarchy::bones(&scene);
        count_losses(&mut scene, settings);
        scene.losses.diagnostics().for_each(|it| context.report(it));
        let tag = if settings.tags { complete_tag(tag, scene) } else { ModelTag::default() };
        let model = Model { bones, meshes, root: Some(0), tag: tag.into_value() };
        Ok(Xnb { shared: shared.values, ..Xnb::new(Header::default(), model) })
    }
}

/// Adds the format's default material, last, and gives every material what the settings name.
fn complete_materials(
    scene: &mut Scene,
    settings: &ModelSettings,
    context: &mut Context,
) -> Result<()> {
    show_invisible_model(scene);
    scene.materials.push(match scene.convention {
        Convention::Xna => Material::from_phong(Phong::default()),
        Convention::Gltf => Material::default(),
    });
    let mut find = |key: &str, path: &str| {
        let missing = || {
            Diagnostic::error(
                "bad-setting",
                format!("`{key}` is {path}, and there is no such file"),
            )
            .with_help("correct the path, which starts at the project's root")
        };
        context.find("", path)?.map(String::from).ok_or_else(missing)
    };
    if let Some(path) = &settings.custom_effect {
        let effect = CustomEffect { file: find("custom-effect", path)?, parameters: Vec::new() };
        scene.materials.iter_mut().for_each(|it| it.effect = Some(effect.clone()));
    }
    if let Some(path) = &settings.environment_map {
        let map = TextureUse::of(scene.images.len());
        scene.images.push(Image {
            file: find("environment-map", path)?,
            data: ImageData::Whole,
            label: String::new(),
        });
        scene.materials.iter_mut().for_each(|it| it.maps.extend([(Slot::Environment, map)]));
    }
    Ok(())
}

/// Some exporters write zero for an alpha that was never set. Nobody makes a whole model invisible.
fn show_invisible_model(scene: &mut Scene) {
    let is_invisible = |it: &Material| it.phong.is_some_and(|phong| phong.alpha == 0.0);
    if !scene.materials.iter().all(is_invisible) {
        return;
    }
    for material in &mut scene.materials {
        material.phong.iter_mut().for_each(|it| it.alpha = 1.0);
        (material.base_color.w, material.alpha_mode) = (1.0, tags::AlphaMode::Opaque);
        scene.losses.add(Loss::Approximated, "an alpha of zero in every material, as opaque");
    }
}

/// Refuses places that no longer fit a float, or never did.
fn check_finite(scene: &Scene) -> Result<()> {
    let name = |name: &Option<String>, index: usize| {
        name.as_ref().map_or(index.to_string(), |it| format!("`{it}`"))
    };
    if let Some(index) = scene.nodes.iter().position(|it| !it.transform.matrix.is_finite()) {
        return Err(damaged(format!(
            "the node {} has NaN or infinity",
            name(&scene.nodes[index].name, index)
        )));
    }
    for (index, mesh) in scene.meshes.iter().enumerate() {
        let numbers =
            mesh.primitives.iter().filter_map(|it| it.geometry.get(Usage::Position)).flatten();
        if numbers.fold(false, |found, it| found | !it.is_finite()) {
            return Err(damaged(format!(
                "the mesh {} has NaN or infinity",
                name(&mesh.name, index)
            )));
        }
    }
    Ok(())
}

fn count_losses(scene: &mut Scene, settings: &ModelSettings) {
    if settings.tags {
        scene.losses.count(Loss::ExtraLights, "", scene.lights.len().saturating_sub(STOCK_LIGHTS));
        return;
    }
    let materials = if meshes::has_rich_materials(scene) { scene.materials.len() - 1 } else { 0 };
    for (subject, count) in [
        ("a clip", scene.clips.len()),
        ("a skin", scene.nodes.iter().filter(|it| it.skin.is_some()).count()),
        ("a morph target", scene.meshes.iter().map(|it| it.weights.len()).sum()),
        ("a camera", scene.cameras.len()),
        ("a light", scene.lights.len()),
        ("a material variant", scene.variants.len()),
        ("what a material has beyond its stock effect", materials),
    ] {
        scene.losses.count(Loss::TagsOff, subject, count);
    }
}

fn complete_tag(tag: ModelTag, scene: Scene) -> ModelTag {
    let posed = if scene.clips.is_empty() { &[] } else { &scene.nodes[..] };
    let poses = || posed.iter().map(|it| &it.transform);
    let mut tag = ModelTag {
        translations: poses().map(|it| vector3(it.translation)).collect(),
        rotations: poses().map(|it| bytemuck::cast(it.rotation)).collect(),
        scales: poses().map(|it| vector3(it.scale)).collect(),
        report: scene.losses.findings(),
        variants: scene.variants,
        skins: scene.skins,
        clips: scene.clips,
        cameras: scene.cameras,
        lights: scene.lights,
        ..tag
    };
    if tag != ModelTag::default() {
        tag.cna_model = tags::VERSION;
    }
    tag
}
