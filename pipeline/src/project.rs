//! What to build and how, whichever kind of project file said so.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::{Diagnostic, Span, paths};

/// One key and its value.
#[derive(Debug, Clone)]
pub struct Setting {
    /// The key, as a part's [`Settings`](crate::Settings) spells it.
    pub key: String,
    /// The value. A table is merged with the table that it overrides.
    pub value: Value,
    /// Where it was written, unless on the command line.
    pub span: Option<Span>,
}

impl Setting {
    /// A setting that comes from no file.
    pub fn new(key: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { key: key.into(), value: value.into(), span: None }
    }
}

/// Settings for the sources that match a pattern.
#[derive(Debug, Clone, Default)]
pub struct Rule {
    /// Globs over paths from the root. They ignore letter case and take either slash.
    pub patterns: Vec<(String, Option<Span>)>,
    /// The name of the kind to build them as.
    pub kind: Option<(String, Option<Span>)>,
    /// The path in the output folder of the one source that it matches, as an [`Item`]'s
    /// `destination`.
    pub output_name: Option<String>,
    /// Their settings.
    pub settings: Vec<Setting>,
}

impl Rule {
    /// The pattern that matches just this path.
    pub fn pattern_for(path: &str) -> String {
        globset::escape(path)
    }
}

/// One entry of a project that lists its sources.
#[derive(Debug, Clone, Default)]
pub struct Item {
    /// The source's path from the root, with either slash and in any letter case.
    pub source: String,
    /// Its path in the output folder, if not `source`. When the item is compiled, the kind's
    /// extension replaces this path's.
    pub destination: Option<String>,
    /// The name of its kind, if not the one that its extension chooses.
    pub kind: Option<String>,
    /// Its settings. Keys that its kind does not read are passed over.
    pub settings: Vec<Setting>,
    /// Where it is listed.
    pub span: Option<Span>,
    /// Why it cannot be built. It then fails with this error while the rest builds.
    pub refusal: Option<Diagnostic>,
}

/// Which files a project builds.
#[derive(Debug, Clone)]
pub enum Sources {
    /// Every file below the root.
    Folder,
    /// Only these.
    Listed(Vec<Item>),
}

/// What to build and how.
///
/// An asset's settings are, from weakest to strongest: its parts' defaults, `settings`, its item's,
/// those of the `rules` that match it in order, and `overrides`.
#[derive(Debug, Clone)]
pub struct Project {
    /// The folder that sources, patterns and diagnostics are relative to.
    pub root: Utf8PathBuf,
    /// The output folder. Like `root`, it is absolute or relative to the working directory.
    pub output: Utf8PathBuf,
    /// The folder that holds the build's state, if that is not the output folder.
    pub state: Option<Utf8PathBuf>,
    /// Tells this project from others with the same root and output folder, so that neither
    /// deletes the other's files: the name of the file that lists its items.
    pub name: String,
    /// The files that describe it, from the root. A watch reloads the project when one changes.
    pub files: Vec<Utf8PathBuf>,
    /// What it builds.
    pub sources: Sources,
    /// The folders, from the root, in which no source is looked for.
    pub ignored_folders: Vec<String>,
    /// Settings for every asset.
    pub settings: Vec<Setting>,
    /// Settings for some assets.
    pub rules: Vec<Rule>,
    /// Settings from the command line.
    pub overrides: Vec<Setting>,
    /// Whether outputs stay when their sources leave the project.
    pub keep_orphans: bool,
    /// Warnings and notes from reading the project's files.
    pub diagnostics: Vec<Diagnostic>,
}

impl Project {
    /// Every file below `root`, with default settings, into `root/bin`.
    pub fn folder(root: &Utf8Path) -> Self {
        let root = paths::or_current(root);
        Self {
            root: root.to_owned(),
            output: root.join("bin"),
            state: None,
            name: String::new(),
            files: Vec::new(),
            sources: Sources::Folder,
            // Other tools build into these.
            ignored_folders: vec!["bin".into(), "obj".into()],
            settings: Vec::new(),
            rules: Vec::new(),
            overrides: Vec::new(),
            keep_orphans: false,
            diagnostics: Vec::new(),
        }
    }

    /// The `items` that the file at `path` lists, into `bin` beside it.
    pub fn listed(path: &Utf8Path, items: Vec<Item>) -> Self {
        Self {
            name: path.file_name().unwrap_or_default().to_owned(),
            sources: Sources::Listed(items),
            ..Self::folder(path.parent().unwrap_or(path))
        }
    }

    /// One source file, into `bin` beside it.
    pub fn file(path: &Utf8Path) -> Self {
        let source = path.file_name().unwrap_or_default().to_owned();
        Self::listed(path, vec![Item { source, ..Item::default() }])
    }
}
