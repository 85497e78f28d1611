//! The compiled content that a path on the command line means.

use cna_formats::xact::Bank;
use cna_pipeline::paths::has_extension;
use cna_pipeline::{Diagnostic, Result, Utf8Path, Utf8PathBuf};

/// Files, by their paths from `root`.
pub(super) struct Listing {
    /// The folder that is, or holds, the path.
    pub root: Utf8PathBuf,
    pub compiled: Vec<Utf8PathBuf>,
    /// The other files of a folder, except hidden ones.
    pub loose: Vec<Utf8PathBuf>,
}

impl Listing {
    pub fn of(path: &Utf8Path) -> Result<Self> {
        if !path.metadata().map_err(|error| Diagnostic::io("read", path, &error))?.is_dir() {
            let compiled = path.file_name().map(Into::into).into_iter().collect();
            return Ok(Self {
                root: path.parent().unwrap_or(path).to_owned(),
                compiled,
                loose: Vec::new(),
            });
        }
        let mut listing = Self { root: path.to_owned(), compiled: Vec::new(), loose: Vec::new() };
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in walkdir::WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_shown)
        {
            let entry = match entry {
                Err(error) if error.loop_ancestor().is_some() => continue,
                entry => entry.map_err(|error| Diagnostic::error("io", error))?,
            };
            let file = entry.path().strip_prefix(path).unwrap_or(entry.path());
            let file =
                Utf8PathBuf::from(file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
            match (entry.file_type().is_file(), has_extension(&file, "xnb")) {
                (true, true) => listing.compiled.push(file),
                (true, false) => listing.loose.push(file),
                (false, _) => {}
            }
        }
        if listing.compiled.is_empty() && !listing.loose.iter().any(|file| is_bank(file)) {
            return Err(Diagnostic::error(
                "not-found",
                format!("there is no .xnb file or bank in {path}"),
            )
            .with_help("name a folder of compiled content, such as Content/bin"));
        }
        Ok(listing)
    }
}

/// Whether a file is named as one of XACT's.
pub(super) fn is_bank(file: &Utf8Path) -> bool {
    Bank::EXTENSIONS.iter().any(|it| has_extension(file, it))
}

/// The banks in the folder of `file`, sorted. All these paths are from `root`.
pub(super) fn banks_beside(root: &Utf8Path, file: &Utf8Path) -> Vec<Utf8PathBuf> {
    let entries =
        root.join(file).with_file_name(".").read_dir_utf8().into_iter().flatten().flatten();
    let mut banks: Vec<_> =
        entries.map(|it| file.with_file_name(it.file_name())).filter(|it| is_bank(it)).collect();
    banks.sort_unstable();
    banks
}
