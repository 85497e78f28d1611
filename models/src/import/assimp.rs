//! The formats that only Assimp reads, which it converts to GLB for us.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use cna_pipeline::{Diagnostic, Result};

use super::files::Files;
use super::{damaged, gltf};
use crate::scene::{Convention, Material, Phong, Scene};

/// Assimp loops for ever on some damaged files. It has this long, and as long again for each MiB.
const PATIENCE: Duration = Duration::from_secs(20);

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
    let (input, output) = (context.depend_on(&source)?, context.scratch_file("glb"));
    let patience = PATIENCE.mul_f64(1.0 + input.metadata()?.len() as f64 / f64::from(1 << 20));
    let mut command = Command::new(&program);
    // An absolute path cannot be taken for an option.
    command.arg("export").args([std::path::absolute(input)?, std::path::absolute(&output)?]);
    let failure = run(command.args(["-fglb2", "-tri", "-sbpt"]), patience)
        .map_err(|error| Diagnostic::io("run", &program, &error))?;
    let glb = failure.map_or_else(|| std::fs::read(&output).map_err(|it| it.to_string()), Err);
    glb.map_err(|reason| damaged(format!("Assimp failed: {reason}")))
}

/// Says why it failed, if it did.
fn run(command: &mut Command, patience: Duration) -> std::io::Result<Option<String>> {
    let command = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn()?;
    let (mut printed, (sender, receiver)) =
        (child.stdout.take().expect("it is piped"), mpsc::channel());
    std::thread::spawn(move || {
        let mut log = Vec::new();
        sender.send(printed.read_to_end(&mut log).map(|_| log))
    });
    let Ok(log) = receiver.recv_timeout(patience) else {
        child.kill()?;
        child.wait()?;
        return Ok(Some(format!("it had not finished after {} s", patience.as_secs())));
    };
    let (status, log) = (child.wait()?, log?);
    let reason = || match String::from_utf8_lossy(&log).split_once("ERROR:") {
        Some((_, reason)) => reason.split_whitespace().collect::<Vec<_>>().join(" "),
        None => status.to_string(),
    };
    Ok((!status.success()).then(reason))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_does_not_finish_is_stopped() {
        let failure = run(Command::new("sleep").arg("1000"), Duration::ZERO).unwrap();
        assert_eq!(failure.as_deref(), Some("it had not finished after 0 s"));
    }
}
