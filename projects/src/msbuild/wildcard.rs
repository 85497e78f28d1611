//! The file specifications of `Include`, `Exclude` and `Remove`.

use cna_pipeline::paths::{fold, follow, relative};
use cna_pipeline::{Diagnostic, Result, Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSet};

use super::properties::unescape;

/// One path, or a pattern with `*`, `?` or `**`.
pub(super) struct FileSpec {
    /// The path up to the first part with a wildcard.
    fixed: Utf8PathBuf,
    /// The rest, with how many levels down it reaches.
    pattern: Option<(GlobSet, usize)>,
}

impl FileSpec {
    /// Reads a list that `;` separates, still escaped.
    pub fn list(text: &str, folder: &Utf8Path) -> Result<Vec<Self>> {
        let specs = text.split(';').map(str::trim).filter(|it| !it.is_empty());
        specs.map(|spec| Self::new(spec, folder)).collect()
    }

    fn new(spec: &str, folder: &Utf8Path) -> Result<Self> {
        if spec.contains("@(") {
            let message = format!("`{spec}` is made from other items, which is not supported");
            return Err(
                Diagnostic::error("msbuild-unsupported", message).with_help("list the files")
            );
        }
        let spec = spec.replace('\\', "/");
        let after_slash = |wildcard| spec[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
        let (fixed, rest) = spec.split_at(spec.find(['*', '?']).map_or(spec.len(), after_slash));
        Ok(Self {
            fixed: follow(folder, &unescape(fixed)),
            pattern: (!rest.is_empty()).then(|| pattern(rest)).transpose()?,
        })
    }

    pub fn matches(&self, path: &Utf8Path) -> bool {
        let folded = |path: &Utf8Path| Utf8PathBuf::from(fold(path.as_str()));
        match (folded(path).strip_prefix(folded(&self.fixed)), &self.pattern) {
            (Ok(rest), Some((pattern, _))) => pattern.is_match(rest),
            (Ok(rest), None) => rest == "",
            (Err(_), _) => false,
        }
    }

    /// Each file, with the folders that `**` stood for. A plain path need not exist. `project` is
    /// the project's folder.
    pub fn files(&self, project: &Utf8Path) -> Result<Vec<(Utf8PathBuf, String)>> {
        let Some((_, depth)) = self.pattern else {
            return Ok(vec![(self.fixed.clone(), String::new())]);
        };
        // Walking down from a folder that is spelt right lets the others be in any letter case.
        let is_spelt_right = |folder: &&Utf8Path| {
            let mut steps = folder.ancestors().take_while(|it| !project.starts_with(it));
            folder.is_dir() && steps.all(is_listed)
        };
        let start = self.fixed.ancestors().find(is_spelt_right);
        let start = start.unwrap_or(&self.fixed);
        let misspelt: Vec<_> = self.fixed.iter().skip(start.iter().count()).collect();
        let is_on_the_way = |entry: &walkdir::DirEntry| {
            let wanted = entry.depth().checked_sub(1).and_then(|it| misspelt.get(it));
            let name = entry.file_name().to_string_lossy();
            wanted.is_none_or(|wanted| fold(wanted) == fold(&name))
        };
        let walk = walkdir::WalkDir::new(start).sort_by_file_name();
        let walk = walk.max_depth(depth.saturating_add(misspelt.len()));
        let mut files = Vec::new();
        for entry in walk.into_iter().filter_entry(is_on_the_way) {
            let entry = entry.map_err(|error| Diagnostic::error("io", error))?;
            let path = Utf8PathBuf::from(entry.path().to_string_lossy().into_owned());
            if self.matches(&path) && path.is_file() {
                let below = relative(&path, start);
                let folders = below.split_inclusive('/').skip(misspelt.len());
                let folders = folders.filter(|part| part.ends_with('/')).collect();
                files.push((path, folders));
            }
        }
        Ok(files)
    }
}

/// Whether `path`'s folder has an entry of just that name. To ask for the path itself would ignore
/// letter case on some hosts, and assets would be named otherwise there.
fn is_listed(path: &Utf8Path) -> bool {
    path.parent().zip(path.file_name()).is_none_or(|(folder, name)| {
        folder.read_dir().into_iter().flatten().flatten().any(|entry| entry.file_name() == name)
    })
}

fn pattern(text: &str) -> Result<(GlobSet, usize)> {
    let mut glob = String::new();
    // As on Windows, `*.*` matches names without a dot too.
    for piece in text.replace("*.*", "*").split_inclusive(['*', '?']) {
        let literal = piece.trim_end_matches(['*', '?']);
        glob += &globset::escape(&fold(&unescape(literal)));
        glob += &piece[literal.len()..];
    }
    let glob = GlobBuilder::new(&glob).literal_separator(true).build();
    // A lone glob would panic on a pattern that is too large.
    let glob = glob.and_then(|glob| GlobSet::new([glob]));
    let glob = glob.map_err(|error| Diagnostic::error("bad-pattern", error.kind()))?;
    let depth = match text.contains("**") {
        true => usize::MAX,
        false => text.split('/').count(),
    };
    Ok((glob, depth))
}
