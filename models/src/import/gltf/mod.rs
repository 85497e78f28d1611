//! glTF 2.0 and GLB.
//!
//! The `gltf` crate parses the JSON. Its validation refuses the compression extensions and its
//! readers trust offsets, so every index and span is checked here, where it is used.

mod accessor;
mod animation;
mod compression;
mod document;
mod material;
mod mesh;
mod nodes;

use std::fmt::Display;

use cna_pipeline::{Diagnostic, Result};
use serde_json::Value;

pub(crate) use self::document::Document;
pub(crate) use self::material::convert_specular_glossiness;
pub(crate) use self::nodes::transform_of;
use super::files::Files;
use crate::scene::{Convention, Loss, Scene};

/// The extensions that are built in full.
const SUPPORTED: &[&str] = &[
    compression::DRACO,
    compression::MESHOPT[0],
    compression::MESHOPT[1],
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "MSFT_texture_dds",
];
const TRANSMISSION: &str = "KHR_materials_transmission";

pub(super) fn import(file: &[u8], files: &mut Files) -> Result<Scene> {
    read_scene(&Document::open(file, files)?, files)
}

pub(super) fn read_scene(document: &Document, files: &mut Files) -> Result<Scene> {
    let mut scene = Scene { convention: Convention::Gltf, ..Scene::default() };
    let is_lacking = |name: &&String| !SUPPORTED.contains(&name.as_str());
    if let Some(name) = document.root.extensions_required.iter().find(is_lacking) {
        let state = if name == TRANSMISSION { "only approximated" } else { "not supported" };
        let message = format!("the file requires the extension {name}, which is {state}");
        return Err(Diagnostic::error("model-extension-required", message)
            .with_help("export it without that extension, or with a fallback for it"));
    }
    for name in document.root.extensions_used.iter().filter(is_lacking) {
        if name != TRANSMISSION && !document.is_converted {
            scene.losses.add(Loss::Extension, name);
        }
    }
    material::read(document, &mut scene, files)?;
    mesh::read(document, &mut scene)?;
    nodes::read(document, &mut scene)?;
    match animation::read(document, &mut scene) {
        // Assimp writes NaN for the times of some formats, which is no fault of the file's.
        Err(_) if document.is_converted => {
            scene.losses.add(Loss::Ignored, "an animation that Assimp could not convert")
        }
        result => result?,
    }
    Ok(scene)
}

pub(super) fn embedded_image(file: &[u8], index: usize, files: &mut Files) -> Result<Vec<u8>> {
    let document = Document::open_alone(file, files)?;
    let image = item(&document.root.images, index, "the setting", "images")?;
    let place = format!("images[{index}]");
    match (&image.uri, image.buffer_view) {
        (_, Some(view)) => document.view(view.value(), &place).map(<[u8]>::to_vec),
        (uri, None) => document::decode_data_uri(uri.as_deref().unwrap_or_default(), &place),
    }
}

/// The error for something that glTF forbids. `fault` continues a sentence that `place` begins.
pub(crate) fn invalid(place: impl Display, fault: impl Display) -> Diagnostic {
    Diagnostic::error("gltf-invalid", format!("{place} {fault}"))
        .with_help("export it again; Khronos's glTF validator lists every fault")
}

/// The entry of the list called `name` that `place` refers to.
pub(crate) fn item<'a, T>(list: &'a [T], index: usize, place: &str, name: &str) -> Result<&'a T> {
    let count = list.len();
    list.get(index)
        .ok_or_else(|| invalid(place, format!("refers to {name}[{index}], but there are {count}")))
}

fn number(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn float(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |it| it as f32)
}

fn floats<const N: usize>(value: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|index| float(&value[index], default[index]))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn name_of(object: &Value) -> String {
    object["name"].as_str().unwrap_or_default().into()
}
