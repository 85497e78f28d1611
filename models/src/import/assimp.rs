//! The formats that only Assimp reads, which it converts to GLB for us.

use std::process::{Command, Stdio};

use cna_pipeline::{Diagnostic, Result};

use super::files::Files;
use super::{damaged, gltf};
use crate::scene::{Convention, Material, Phong, Scene};

pub(super) fn import(files: &mut Files) -> Result<Scene> {
    let glb = convert(files)?;
    let mut scene = gltf::read_scene(&gltf::Document::converted(&glb, files)?, files)?;
    // Assimp copies the file's colours into glTF's fields without making them linear.
    scene.convention = Convention::Xna;
    for material in &mut scene.materials {
        let phong = Phong {
            diffuse: material.base_color.truncate(),
            emissive: material.emissive,
            alpha: material.base_color.w,
            ..material.to_phong()
        };
        *material = Material {
            name: std::mem::take(&mut material.name),
            maps: std::mem::take(&mut material.maps),
            double_sided: material.double_sided,
            ..Material::from_phong(phong)
        };
    }
    Ok(scene)
}

/// The asset's source as a GLB file.
pub(super) fn convert(files: &mut Files) -> Result<Vec<u8>> {
    let context = &mut *files.context;
    let source = context.source_path().to_owned();
    let Some(program) = context.program("assimp") else {
        let extension = source.extension().unwrap_or_default();
        let message =
            format!("`.{extension}` models need the `assimp` program, which is not on PATH");
        return Err(Diagnostic::error("assimp-missing", message).with_help(
            "install Assimp (Debian's assimp-utils), or export the model as glTF or FBX",
        ));
    };
    let output = context.scratch_file("glb");
    // An absolute path cannot be taken for an option.
    let run = Command::new(&program)
        .arg("export")
        .arg(std::path::absolute(context.depend_on(&source)?)?)
        .arg(std::path::absolute(&output)?)
        .args(["-fglb2", "-tri", "-sbpt"])
        .stdin(Stdio::null())
        .output()
        .map_err(|error| Diagnostic::io("run", &program, &error))?;
    match std::fs::read(&output) {
        Ok(glb) if run.status.success() => Ok(glb),
        _ => {
            let log = String::from_utf8_lossy(&run.stdout);
            let reason = match log.split_once("ERROR:") {
                Some((_, reason)) => reason.split_whitespace().collect::<Vec<_>>().join(" "),
                None => run.status.to_string(),
            };
            Err(damaged(format!("Assimp failed: {reason}")))
        }
    }
}
