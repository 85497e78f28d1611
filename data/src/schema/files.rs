//! Makes one schema from schema files and assemblies.

use std::collections::{HashSet, VecDeque};

use cna_pipeline::{Diagnostic, Result, Text, Utf8Path, Utf8PathBuf};

use super::Schema;
use crate::assembly;

/// A file's path, as diagnostics name it, and its contents.
pub(crate) type File = (Utf8PathBuf, Vec<u8>);

pub(crate) fn is_assembly(path: &Utf8Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["dll", "exe"].iter().any(|it| it.eq_ignore_ascii_case(extension))
}

impl Schema {
    /// Reads schema files and .NET assemblies (`.dll`, `.exe`), and the game's other assemblies
    /// that lie beside those and that they refer to. No code in them is run.
    ///
    /// A type in a schema file takes the place of the same one in an assembly.
    pub fn load(paths: &[impl AsRef<Utf8Path>]) -> Result<Self> {
        let paths = paths.iter().map(|it| it.as_ref().to_owned());
        Self::from_files(&gather(paths, |path, is_named| match std::fs::read(path) {
            Ok(bytes) => Ok(Some((path.to_owned(), bytes))),
            Err(error) if !is_named && error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Diagnostic::io("read", path, &error)),
        })?)
    }

    pub(crate) fn from_files(files: &[File]) -> Result<Self> {
        let (mut texts, mut assemblies) = (Vec::<(&Utf8Path, Self)>::new(), Vec::new());
        for (path, bytes) in files {
            if is_assembly(path) {
                let read = || Self::from_assembly(bytes).map_err(|it| it.diagnostic(path));
                assemblies.push(cna_pipeline::catch_panic(path, read)?);
                continue;
            }
            let text = Text::decode(path, bytes)?;
            let schema = text.parse::<Self>().map_err(|it| it.diagnostic(&text))?;
            for (other, earlier) in &texts {
                if let Some(name) = schema.disagreement(earlier) {
                    let message = format!("{other} describes `{name}` too, and differently");
                    let error = Diagnostic::error("schema-conflict", message).in_file(path);
                    return Err(error.with_help("remove the type from one of the files"));
                }
            }
            texts.push((path, schema));
        }
        let all = texts.into_iter().map(|(_, it)| it).chain(assemblies);
        Ok(all.reduce(Self::fall_back_on).unwrap_or_default())
    }
}

/// Reads `paths`, then the assemblies that they lead to. `read` is told whether a file is one of
/// `paths`, and gives `None` for one that may be missing and is.
pub(crate) fn gather(
    paths: impl IntoIterator<Item = Utf8PathBuf>,
    mut read: impl FnMut(&Utf8Path, bool) -> Result<Option<File>>,
) -> Result<Vec<File>> {
    let mut pending: VecDeque<_> = paths.into_iter().map(|path| (path, true)).collect();
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    while let Some((path, is_named)) = pending.pop_front() {
        if !seen.insert(path.clone()) {
            continue;
        }
        let Some((path, bytes)) = read(&path, is_named)? else {
            continue;
        };
        if is_assembly(&path) {
            let names = assembly::game_references(&bytes).map_err(|it| it.diagnostic(&path))?;
            let beside = |name| (path.with_file_name(format!("{name}.dll")), false);
            pending.extend(names.into_iter().map(beside));
        }
        files.push((path, bytes));
    }
    Ok(files)
}
