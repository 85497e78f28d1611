//! Unpacks a model, with pictures of its textures for the programs that open glTF.

use std::cell::RefCell;
use std::collections::BTreeMap;

use cna_data::Schema;
use cna_formats::{Texture2D, Xnb};
use cna_pipeline::{FileFinder, Utf8Path};
use cna_writers::export::{self, Export};

/// Ends the name of a picture that is only to be looked at.
pub(super) const PREVIEW_SUFFIX: &str = ".preview.png";

/// `file` is the model's path from `root`.
pub(super) fn sources(
    xnb: &Xnb,
    root: &Utf8Path,
    file: &Utf8Path,
    schema: &Schema,
) -> Result<Export, cna_models::ExportError> {
    let (finder, stem) = (FileFinder::new(root), file.file_stem().unwrap_or_default());
    let previews = RefCell::new(BTreeMap::new());
    let picture = |reference: &str| {
        let found = finder
            .find(file.parent()?, &format!("{reference}.xnb"))
            .filter(|it| super::is_inside(root, &it.path))?;
        let texture =
            cna_formats::xnb::read(&std::fs::read(root.join(&found.path)).ok()?).ok()?.root;
        let texture = Texture2D::try_from(texture).ok()?;
        if export::becomes_png(&texture) && found.is_exact {
            return Some(format!("{reference}.png"));
        }
        // glTF has no place for the DDS file that the texture becomes.
        let (mut previews, png) = (previews.borrow_mut(), export::preview(&texture).ok()?);
        let next = previews.len();
        let (suffix, _) =
            previews.entry(found.path).or_insert((format!(".{next}{PREVIEW_SUFFIX}"), png));
        Some(format!("{stem}{suffix}"))
    };
    let mut files = cna_models::export(xnb, stem, &picture, schema)?;
    files.extend(previews.into_inner().into_values());
    Ok(Export { kind: cna_models::UNPACKED_KIND, settings: Vec::new(), files })
}
