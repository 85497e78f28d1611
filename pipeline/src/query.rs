//! Questions that parts ask about the world, other than what a file holds.
//!
//! A record keeps each question with the hash of its answer, even "nothing". Asking again tells
//! whether a missing file has appeared, or a nearer one now hides the one that was used.

use std::hash::Hash as StdHash;
use std::sync::{Arc, Mutex};

use blake3::Hash;
use camino::{Utf8Path, Utf8PathBuf};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::scan::Tree;
use crate::stamp::FileState;
use crate::{Diagnostic, Result, paths, rules, scan};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Query {
    /// The files whose path is this one, ignoring letter case.
    Find(String),
    /// The files below a folder that match a glob.
    List { folder: String, pattern: String },
    /// An environment variable's value.
    Variable(String),
    /// Where a program is on `PATH`.
    Program(String),
    /// Whether a path, with its links resolved, lies inside a folder.
    Inside { path: String, folder: String },
}

impl Query {
    /// Whether a change at the project path `changed`, which may now be a file, could alter the answer.
    pub fn concerns(&self, changed: &str, is_file: bool) -> bool {
        match self {
            Self::List { pattern, .. } if is_file && !may_end_like(changed, pattern) => false,
            Self::Find(path) | Self::Inside { path, .. } => {
                paths::is_within(&paths::fold(path), &paths::fold(changed))
            }
            Self::List { folder, .. } => {
                let (folder, changed) = (paths::fold(folder), paths::fold(changed));
                paths::is_within(&changed, &folder) || paths::is_within(&folder, &changed)
            }
            Self::Variable(_) | Self::Program(_) => false,
        }
    }
}

/// Whether `path` ends in the plain text that ends the glob `pattern`.
fn may_end_like(path: &str, pattern: &str) -> bool {
    let ending = pattern.rsplit(['*', '?', ']', '}']).next().unwrap_or_default();
    paths::fold(path).ends_with(&paths::fold(ending))
}

impl std::fmt::Display for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Find(path) => write!(f, "{path} appeared or went"),
            Self::List { folder, pattern } => {
                write!(f, "other files match {}", paths::child(folder, pattern))
            }
            Self::Variable(name) => write!(f, "${name} changed"),
            Self::Program(name) => write!(f, "PATH finds another {name}"),
            Self::Inside { path, .. } => write!(f, "{path} leads elsewhere"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub values: Vec<String>,
    pub hash: Hash,
}

/// A folder's names, by their [folded](paths::fold) form.
type Listing = HashMap<String, Vec<(String, bool)>>;

/// The world as one build sees it. Each question is answered once, however many assets ask.
pub(crate) struct World<'a> {
    pub root: &'a Utf8Path,
    pub tree: Tree<'a>,
    answers: Memo<Query, Arc<Answer>>,
    listings: Memo<String, Arc<Listing>>,
    files: Memo<String, Option<FileState>>,
}

impl<'a> World<'a> {
    pub fn new(tree: Tree<'a>) -> Self {
        let (answers, listings, files) = Default::default();
        Self { root: tree.root, tree, answers, listings, files }
    }

    /// The state of a file that many assets may depend on.
    pub fn shared_file(&self, path: &String) -> Option<FileState> {
        self.files.get(path, || FileState::observe(self.root, path).ok())
    }

    pub fn answer(&self, query: &Query) -> Arc<Answer> {
        self.answers.get(query, || {
            let values = self.work_out(query);
            let hash = blake3::hash(&postcard::to_stdvec(&values).expect("strings serialise"));
            Arc::new(Answer { values, hash })
        })
    }

    fn work_out(&self, query: &Query) -> Vec<String> {
        match query {
            Query::Find(path) => self.spellings(path, false),
            Query::List { folder, pattern } => {
                let Ok(glob) = rules::matcher(pattern) else {
                    return Vec::new();
                };
                let is_deep = pattern.contains('/') || pattern.contains("**");
                let keep = |_: &str, is_folder: bool| is_deep || !is_folder;
                let mut files = Vec::new();
                for folder in self.spellings(folder, true) {
                    let prefix = paths::child(&folder, "").len();
                    let found = scan::scan_where(self.tree, &folder, &keep).files.into_iter();
                    files.extend(found.filter(|file| glob.is_match(paths::fold(&file[prefix..]))));
                }
                files
            }
            Query::Variable(name) => std::env::var(name).into_iter().collect(),
            Query::Program(name) => {
                let found = which::which(name).ok();
                found
                    .and_then(|path| path.into_os_string().into_string().ok())
                    .into_iter()
                    .collect()
            }
            Query::Inside { path, folder } => {
                let inside = paths::resolves_within(&self.root.join(path), &self.root.join(folder));
                inside.then(|| path.clone()).into_iter().collect()
            }
        }
    }

    /// The files or folders that `path` names when letter case is ignored: only itself, if it is
    /// spelt exactly. Folders are listed on every host, so that all give the same answer.
    pub fn spellings(&self, path: &str, folder: bool) -> Vec<String> {
        let name = paths::file_name(path);
        if matches!(name, "" | "..") || (cfg!(windows) && name.ends_with(':')) {
            return if folder { vec![path.to_owned()] } else { Vec::new() };
        }
        let mut found = Vec::new();
        for parent in self.spellings(paths::parent(path), true) {
            let listing = self.listings.get(&parent, || Arc::new(self.listing(&parent)));
            let entries = listing.get(&paths::fold(name)).into_iter().flatten();
            let entries = entries.filter(|(_, is_folder)| *is_folder == folder);
            found.extend(entries.map(|(name, _)| paths::child(&parent, name)));
        }
        if !folder && found.iter().any(|spelling| spelling == path) {
            return vec![path.to_owned()];
        }
        found.sort_unstable();
        found
    }

    fn listing(&self, folder: &str) -> Listing {
        let mut listing = Listing::default();
        let entries = self.root.join(paths::child(folder, "")).read_dir_utf8();
        for entry in entries.into_iter().flatten().flatten() {
            let is_folder = entry
                .file_type()
                .is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()));
            let name = entry.file_name();
            listing.entry(paths::fold(name)).or_default().push((name.to_owned(), is_folder));
        }
        listing
    }
}

/// The one file among `spellings`, which are what `reference` might mean.
pub(crate) fn only(reference: &str, spellings: &[String]) -> Result<Option<String>> {
    match spellings {
        [] => Ok(None),
        [only] => Ok(Some(only.clone())),
        several => {
            let message = format!("`{reference}` could mean {}", several.join(" or "));
            Err(Diagnostic::error("ambiguous-path", message)
                .with_help("rename one of them: names that differ only in case clash on Windows"))
        }
    }
}

/// Resolves `reference` against `root`, with either slash and in any letter case, to a path from
/// `root`. This is for readers of project files; parts use [`Context::find`](crate::Context::find).
pub fn find_file(root: &Utf8Path, reference: &str) -> Result<Option<Utf8PathBuf>> {
    let spellings = World::new(Tree::whole(root)).spellings(&paths::join("", reference), false);
    Ok(only(reference, &spellings)?.map(Into::into))
}

/// Resolves many references below one root, listing each folder once.
pub struct FileFinder<'a>(World<'a>);

/// A file that a [`FileFinder`] found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// Its path from the root.
    pub path: Utf8PathBuf,
    /// Whether the reference has its letter case.
    pub is_exact: bool,
}

impl<'a> FileFinder<'a> {
    /// A finder that sees each folder as it is when first asked about it.
    pub fn new(root: &'a Utf8Path) -> Self {
        Self(World::new(Tree::whole(root)))
    }

    /// The first file that `reference`, written in a file in `folder`, could mean.
    pub fn find(&self, folder: &Utf8Path, reference: &str) -> Option<Found> {
        let written = paths::join(folder.as_str(), reference);
        let path = self.0.spellings(&written, false).into_iter().next()?;
        Some(Found { is_exact: path == written, path: path.into() })
    }
}

struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + StdHash, V: Clone> Memo<K, V> {
    /// The lock is not held during `compute`, which may wait on other threads of the pool.
    fn get(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        let table = || self.0.lock().expect("nothing panics under this lock");
        if let Some(value) = table().get(key) {
            return value.clone();
        }
        let value = compute();
        table().entry(key.clone()).or_insert(value).clone()
    }
}
