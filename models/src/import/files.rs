//! Finds the files that a model names, and keeps it from reaching outside the project.

use cna_pipeline::paths::{self, file_name};
use cna_pipeline::{Context, Diagnostic, Result, Utf8Path, Utf8PathBuf};

use crate::scene::{Image, ImageData, Loss, Scene};

/// A model's view of the project.
pub(crate) struct Files<'a, 'c> {
    pub context: &'a mut Context<'c>,
    allowed: &'a [String],
}

impl<'a, 'c> Files<'a, 'c> {
    pub fn new(context: &'a mut Context<'c>, allowed: &'a [String]) -> Self {
        Self { context, allowed }
    }

    /// The file at a relative path, which must be there.
    pub fn exactly(&mut self, reference: &str, place: &str) -> Result<Utf8PathBuf> {
        if is_absolute(reference) {
            let message =
                format!("{place} is `{reference}`; absolute and network paths are not followed");
            return Err(Diagnostic::error("model-absolute-path", message).with_help(
                "copy the file into the project, and name it by a path from the model",
            ));
        }
        let folder = self.context.source_folder();
        self.first(&folder, &[reference])?.ok_or_else(|| {
            let message = format!("{place} is `{reference}`, and there is no such file");
            Diagnostic::error(Loss::MissingFile.code(), message)
                .with_help("add the file, or correct its path, which starts at the model's folder")
        })
    }

    /// The file that an exporter meant. They write the paths of the artist's machine, so the bare
    /// name is also tried, in `folder` and in the usual folders of textures.
    pub fn search(&mut self, folder: &Utf8Path, reference: &str) -> Result<Option<Utf8PathBuf>> {
        let name = file_name(reference);
        let usual = [format!("textures/{name}"), format!("../textures/{name}")];
        match self.first(folder, &[reference, name])? {
            Some(found) => Ok(Some(found)),
            // A guess that lands outside the project is no fault of the model's.
            None => Ok(self.first(folder, &[&usual[0], &usual[1]]).unwrap_or(None)),
        }
    }

    /// Adds the image that [`search`](Self::search) finds, or else counts it as missing.
    pub fn image(
        &mut self,
        folder: &Utf8Path,
        reference: &str,
        scene: &mut Scene,
    ) -> Result<Option<usize>> {
        let Some(file) = self.search(folder, reference)? else {
            scene.losses.add(Loss::MissingFile, file_name(reference));
            return Ok(None);
        };
        scene.images.push(Image {
            file: file.into(),
            data: ImageData::Whole,
            label: String::new(),
        });
        Ok(Some(scene.images.len() - 1))
    }

    /// The first of the paths that leads to a file which may be read. It is an error if only
    /// forbidden files are found.
    fn first(&mut self, folder: &Utf8Path, references: &[&str]) -> Result<Option<Utf8PathBuf>> {
        let mut forbidden = None;
        for reference in references.iter().filter(|it| !it.is_empty() && !is_absolute(it)) {
            let Some(file) = self.context.find(folder, reference)? else {
                continue;
            };
            let mut folders = std::iter::once("").chain(self.allowed.iter().map(String::as_str));
            if folders.any(|folder| self.context.is_inside(&file, folder)) {
                return Ok(Some(file));
            }
            forbidden.get_or_insert(file);
        }
        let Some(file) = forbidden else {
            return Ok(None);
        };
        let folder = file.parent().unwrap_or(&file);
        let message = format!("the model uses {file}, which is outside the project");
        Err(Diagnostic::error("model-outside-project", message).with_help(format!(
            "move the file into the project, or set `allow-folders = [{:?}]`; for a link, name the \
             folder that it leads to",
            folder.as_str()
        )))
    }
}

/// Whether a reference is an absolute path, or starts with a URI's scheme.
fn is_absolute(reference: &str) -> bool {
    let first = reference.split(['/', '\\']).next().unwrap_or_default();
    paths::is_absolute(reference) || first.contains(':')
}
