//! Model files to scenes.

mod assimp;
mod fbx;
pub(crate) mod files;
pub(crate) mod gltf;
mod obj;
pub(crate) mod x;

use cna_pipeline::{Context, Diagnostic, Importer, Result, Settings, Source, Text, Utf8Path};
use serde::{Deserialize, Serialize};

use self::files::Files;
use crate::scene::{MAX_NODES, MAX_NUMBERS, Scene};
use crate::tags::Skin;

/// The settings of [`ModelImporter`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ImportSettings {
    /// Folders outside the project that a model may take images and buffers from.
    pub allow_folders: Vec<String>,
    /// Whose sizes and bones an FBX file gets.
    pub fbx_like: FbxLike,
}

/// The two compilers that games' FBX files were made to fit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FbxLike {
    /// Lengths become centimetres, and cameras and lights do not shift the numbers of other bones.
    #[default]
    Xna,
    /// Lengths and the order of bones are the file's.
    Mgcb,
}

impl Settings for ImportSettings {}

/// Imports glTF, GLB, FBX, DirectX X and OBJ files, and others through the `assimp` program.
#[derive(Debug, Clone, Copy)]
pub struct ModelImporter;

impl ModelImporter {
    /// The extensions of files that are models unless the project says otherwise.
    pub const EXTENSIONS: &[&str] = &["gltf", "glb", "fbx", "x", "obj", "dae", "3ds", "ply", "stl"];
    /// The extensions of Assimp's other formats, which are often working files or something else.
    pub const OTHER_EXTENSIONS: &[&str] = &[
        "3d", "3mf", "ac", "ase", "b3d", "blend", "bvh", "cob", "csm", "dxf", "hmp", "ifc", "irr",
        "irrmesh", "lwo", "lws", "lxo", "md2", "md3", "md5mesh", "mdc", "mdl", "ms3d", "ndo",
        "nff", "off", "ogex", "pk3", "q3d", "q3s", "scn", "smd", "ter", "vta", "x3d", "xgl", "zgl",
    ];
}

impl Importer for ModelImporter {
    type Settings = ImportSettings;
    type Output = Scene;

    fn import(
        &self,
        source: Source,
        settings: &ImportSettings,
        context: &mut Context,
    ) -> Result<Scene> {
        if source.bytes.is_empty() {
            return Err(damaged("the file is empty"));
        }
        // The scene, and then the buffers that are made of it.
        context.reserve(2 * source.bytes.len() as u64);
        let files = &mut Files::new(context, &settings.allow_folders);
        match source.extension().as_str() {
            "gltf" | "glb" => gltf::import(&source.bytes, files),
            "fbx" => fbx::import(&source, settings.fbx_like, files),
            "obj" => obj::import(&source, files),
            "x" => x::import(&source, files),
            // Assimp would look for the rest of it for ever.
            "ply" if !source.bytes.windows(10).any(|it| it == b"end_header") => {
                Err(damaged("the file ends inside its header"))
            }
            _ => assimp::import(files),
        }
    }
}

/// The bytes of the image that an importer described as [`ImageData::Embedded`](crate::scene::ImageData).
pub(crate) fn embedded_image(
    source: &Source,
    index: usize,
    context: &mut Context,
) -> Result<Vec<u8>> {
    let files = &mut Files::new(context, &[]);
    match source.extension().as_str() {
        "gltf" | "glb" => gltf::embedded_image(&source.bytes, index, files),
        "fbx" => fbx::embedded_image(source, index),
        _ => gltf::embedded_image(&assimp::convert(files)?, index, files),
    }
}

pub(crate) fn damaged(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("model-damaged", format!("the model cannot be read: {reason}"))
        .with_help("export it again from the program that made it")
}

pub(crate) fn too_large(what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("model-too-large", format!("the model is too large: {what}"))
        .with_note(format!(
            "the limits are {MAX_NODES} bones, as many parts, and {MAX_NUMBERS} numbers in \
             vertices, indices and keys"
        ))
        .with_help("cut it into several models")
}

/// What is left of [`MAX_NUMBERS`], since a small file can name the same data many times.
#[derive(Debug)]
pub(crate) struct Allowance(std::cell::Cell<usize>);

impl Default for Allowance {
    fn default() -> Self {
        Self(MAX_NUMBERS.into())
    }
}

impl Allowance {
    pub fn spend(&self, count: usize, width: usize, place: impl std::fmt::Display) -> Result<()> {
        let left = self.0.get().checked_sub(count.saturating_mul(width));
        self.0.set(left.ok_or_else(|| too_large(format!("{place} passes the limit")))?);
        Ok(())
    }
}

/// Gives the joint for vertices without weights, adding it when it is first needed. As in the
/// programs that write FBX and X, they stay with their mesh's node.
fn own_joint(skin: &mut Skin, node: usize) -> impl FnMut() -> u32 {
    let joint = skin.bones.len();
    move || {
        skin.bones.resize(joint + 1, node);
        skin.inverse_bind_matrices.resize(joint + 1, cna_formats::Matrix::IDENTITY);
        joint as u32
    }
}

/// Decodes a format from before Unicode, whose comments and names may be in any code page.
fn lenient_text(path: &Utf8Path, bytes: &[u8]) -> Result<Text> {
    let mut text = encoding_rs::UTF_8.decode(bytes).0;
    // Lines from the classic Mac OS end in a carriage return alone.
    if !text.trim_end().contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    // X files may end in a NUL. One before that is for `Text` to explain.
    Text::decode(path, text.trim_end_matches('\0').as_bytes())
}
