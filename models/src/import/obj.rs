//! Wavefront OBJ, with its material libraries.
//!
//! `ufbx` parses them. It gives no line for a fault, takes a wrong index for an absent one and
//! skips a material's bad numbers, so those are looked for here.

use std::borrow::Cow;

use cna_pipeline::{Result, Source, Text, Utf8PathBuf};
use foldhash::HashSet;

use super::files::Files;
use super::{damaged, fbx, lenient_text};
use crate::scene::{Loss, Scene};

/// A character for private use.
const HIDDEN_HASH: &str = "\u{E023}";

pub(super) fn import(source: &Source, files: &mut Files) -> Result<Scene> {
    let text = lenient_text(&source.path, &source.bytes)?;
    let home = files.context.source_folder();
    let (mut libraries, mut missing) = (Vec::<Utf8PathBuf>::new(), Vec::new());
    for names in check_indices(&text)? {
        // The format separates names by spaces, but exporters write names that contain them.
        let mut found = Vec::from_iter(files.search(&home, names.trim_matches('"'))?);
        if found.is_empty() {
            for name in names.split_whitespace() {
                found.extend(files.search(&home, name)?);
            }
        }
        missing.extend(found.is_empty().then_some(names));
        found.retain(|it| !libraries.contains(it));
        libraries.extend(found);
    }
    let mut materials = String::new();
    for path in &libraries {
        let library = lenient_text(path, &files.context.read(path)?)?;
        check_numbers(&library, &["Kd", "Ks", "Ke", "Ns", "d", "Tr"])?;
        materials.extend([&*with_names(&library), "\n"]);
    }
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Obj,
        obj_mtl_data: materials.as_bytes().into(),
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        ..fbx::options()
    };
    let loaded = ufbx::load_memory(with_names(&text).as_bytes(), options).map_err(|error| {
        check_numbers(&text, &["v", "vt", "vn"]).err().unwrap_or_else(|| fbx::explain(&error))
    })?;
    if loaded.meshes.iter().all(|it| it.num_faces == 0) {
        return Err(damaged("it has no faces"));
    }
    let folder = libraries.first().and_then(|it| it.parent()).unwrap_or(&home);
    let mut scene = fbx::convert(&loaded, folder, files)?;
    let shown = |name: &str| name.replace(HIDDEN_HASH, "#");
    let names = scene.nodes.iter_mut().map(|it| &mut it.name);
    let names = names.chain(scene.meshes.iter_mut().map(|it| &mut it.name)).flatten();
    names.chain(scene.materials.iter_mut().map(|it| &mut it.name)).for_each(|it| *it = shown(it));
    if missing.is_empty() {
        let defined: HashSet<_> = statements(&materials)
            .filter(|it| it.0 == "newmtl")
            .flat_map(|it| it.1.split('#').next())
            .map(str::trim)
            .collect();
        // Exporters name a material in brackets, or `None`, where there is none.
        let names = loaded.materials.iter().map(|it| &*it.element.name);
        for name in names.filter(|it| {
            !defined.contains(it) && !it.starts_with('(') && !["None", "default"].contains(it)
        }) {
            scene.losses.add(
                Loss::Approximated,
                &format!("the material `{}`, which no library defines", shown(name)),
            );
        }
    }
    missing.into_iter().for_each(|name| scene.losses.add(Loss::MissingFile, name));
    Ok(scene)
}

/// Names the material that old versions of Blender leave without one, which `ufbx` refuses, and
/// hides the `#` of 3ds Max's `Material #25`, which it would take for a comment.
fn with_names(text: &str) -> Cow<'_, str> {
    let mended = |line: &str| match line.trim_ascii().split_once([' ', '\t']) {
        None if matches!(line.trim_ascii(), "usemtl" | "newmtl") => {
            Some(format!("{line} (unnamed)"))
        }
        Some(("usemtl" | "newmtl" | "o" | "g", name)) => {
            let (_, after) = name.split_once('#')?;
            after
                .starts_with(|it: char| it.is_ascii_digit())
                .then(|| line.replacen('#', HIDDEN_HASH, 1))
        }
        _ => None,
    };
    if text.lines().all(|line| mended(line).is_none()) {
        return text.into();
    }
    text.lines().map(|line| mended(line).unwrap_or_else(|| line.into()) + "\n").collect()
}

/// Each line's keyword, and the rest of it.
fn statements(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.trim_ascii().split_once([' ', '\t']))
}

/// The words of a statement, up to its comment or its continuation.
fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_ascii_whitespace().take_while(|it| !it.starts_with(['#', '\\']))
}

fn fault_at(text: &Text, word: &str, fault: String) -> cna_pipeline::Diagnostic {
    damaged(fault).at(&text.span_of(word))
}

/// Refuses indices that are out of range, and lists what each `mtllib` names.
fn check_indices(text: &Text) -> Result<Vec<&str>> {
    const KINDS: [&str; 3] = ["v", "vt", "vn"];
    // For each kind: how many there are so far, and the greatest index, which may refer ahead.
    let (mut counts, mut greatest, mut libraries) = ([0; 3], [(0, ""); 3], Vec::new());
    let out_of_range = |word: &str, kind: usize, count: i64| {
        fault_at(
            text,
            word,
            format!("`{word}` is not the number of one of the {count} `{}` lines", KINDS[kind]),
        )
    };
    for (keyword, rest) in statements(text) {
        match keyword {
            "mtllib" => libraries.push(rest.trim()),
            "f" | "l" | "p" => {
                let indices = words(rest).flat_map(|corner| corner.split('/').take(3).enumerate());
                for (kind, word) in indices.filter(|&(kind, word)| kind == 0 || !word.is_empty()) {
                    match word.parse::<i64>() {
                        Ok(index) if index > greatest[kind].0 => greatest[kind] = (index, word),
                        // Some exporters write zero for no texture coordinate or normal.
                        Ok(index) if index >= -counts[kind] && (index != 0 || kind > 0) => {}
                        _ => return Err(out_of_range(word, kind, counts[kind])),
                    }
                }
            }
            _ => KINDS
                .iter()
                .zip(&mut counts)
                .for_each(|(kind, count)| *count += i64::from(*kind == keyword)),
        }
    }
    // An index of a kind that the file has none of stands for nothing.
    match (0..3).find(|&kind| greatest[kind].0 > counts[kind] && (kind == 0 || counts[kind] > 0)) {
        Some(kind) => Err(out_of_range(greatest[kind].1, kind, counts[kind])),
        None => Ok(libraries),
    }
}

fn check_numbers(text: &Text, keywords: &[&str]) -> Result<()> {
    let mut values =
        statements(text).filter(|it| keywords.contains(&it.0)).flat_map(|it| words(it.1));
    match values.find(|word| word.parse::<f64>().is_err() && !["xyz", "-halo"].contains(word)) {
        Some(word) => Err(fault_at(text, word, format!("`{word}` is not a number such as 0.5"))),
        None => Ok(()),
    }
}
