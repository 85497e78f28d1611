//! Wavefront OBJ, with its material libraries.

use cna_pipeline::{Diagnostic, Result, Source, Text, Utf8PathBuf};

use super::files::Files;
use super::{damaged, fbx, lenient_text};
use crate::scene::{Loss, Scene};

pub(super) fn import(source: &Source, files: &mut Files) -> Result<Scene> {
    let text = lenient_text(&source.path, &source.bytes)?;
    let home = files.context.source_folder();
    let (mut libraries, mut missing) = (Vec::new(), Vec::new());
    for names in text
        .lines()
        .filter_map(|line| line.trim().strip_prefix("mtllib"))
        .map(str::trim)
    {
        // The format separates names by spaces, but exporters write names that contain them.
        let mut found = Vec::from_iter(files.search(&home, names.trim_matches('"'))?);
        if found.is_empty() {
            for name in names.split_whitespace() {
                found.extend(files.search(&home, name)?);
            }
        }
        missing.extend(found.is_empty().then_some(names));
        found.retain(|it| !libraries.contains(it));
        libraries.extend::<Vec<Utf8PathBuf>>(found);
    }
    let mut materials = String::new();
    for path in &libraries {
        let library = lenient_text(path, &files.context.read(path)?)?;
        if load("", &library).is_err() {
            return Err(locate(&library, |start| load("", start).err()));
        }
        materials.extend([&*library, "\n"]);
    }
    let loaded = load(&text, &materials)
        .map_err(|_| locate(&text, |start| load(start, &materials).err()))?;
    if loaded.meshes.iter().all(|it| it.num_faces == 0) {
        return Err(damaged("it has no faces"));
    }
    let folder = libraries
        .first()
        .and_then(|it| it.parent())
        .unwrap_or(&home);
    let mut scene = fbx::convert(&loaded, folder, files)?;
    missing
        .into_iter()
        .for_each(|name| scene.losses.add(Loss::MissingFile, name));
    Ok(scene)
}

fn load(geometry: &str, materials: &str) -> Result<ufbx::SceneRoot> {
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Obj,
        obj_mtl_data: materials.as_bytes().into(),
        ..fbx::options()
    };
    // `ufbx` takes no empty file.
    let geometry = if geometry.is_empty() { "#\n" } else { geometry };
    ufbx::load_memory(geometry.as_bytes(), options).map_err(|error| fbx::explain(&error))
}

/// `ufbx` gives no line for a fault, so this finds the shortest start of the text that has one.
fn locate(text: &Text, fault_in: impl Fn(&str) -> Option<Diagnostic>) -> Diagnostic {
    let ends: Vec<_> = text
        .match_indices('\n')
        .map(|it| it.0)
        .chain([text.len()])
        .collect();
    let line = ends
        .partition_point(|&end| fault_in(&text[..end]).is_none())
        .min(ends.len() - 1);
    let start = line.checked_sub(1).map_or(0, |it| ends[it] + 1);
    let fault = fault_in(&text[..ends[line]]).unwrap_or_else(|| damaged("it is not OBJ"));
    fault.at(&text.span(start..ends[line]))
}
