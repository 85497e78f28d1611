//! Lists the files of a source folder, leaving out what is never content.

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use crate::output::OutputFolder;
use crate::paths::{self, STATE_FOLDER};
use crate::{Diagnostic, Project};

const LEFTOVER_NAMES: [&str; 4] = ["thumbs.db", "desktop.ini", "__macosx", "icon\r"];
const LEFTOVER_EXTENSIONS: [&str; 10] =
    ["tmp", "temp", "bak", "swp", "swx", "orig", "part", "crdownload", "blend1", "blend2"];

/// A project's folder, and the parts of it that hold no sources.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tree<'a> {
    pub root: &'a Utf8Path,
    /// The output folder's project path.
    pub output: &'a str,
    /// The project paths of the folders that are passed over, in any letter case.
    pub ignored: &'a [String],
}

impl<'a> Tree<'a> {
    pub fn of(project: &'a Project, output: &'a OutputFolder) -> Self {
        Self { root: &project.root, output: &output.from_root, ignored: &project.ignored_folders }
    }

    /// All that is below `root`.
    pub fn whole(root: &'a Utf8Path) -> Self {
        Self { root: paths::or_current(root), output: "", ignored: &[] }
    }

    fn ignores(&self, folder: &str) -> bool {
        let folder = paths::fold(folder);
        self.ignored.iter().any(|ignored| paths::fold(ignored) == folder)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Scan {
    /// Project paths, sorted.
    pub files: Vec<String>,
    /// Those of `files` that are links, and the links to folders that were followed.
    pub links: Vec<String>,
    /// The ignored folders that were passed over.
    pub ignored_folders: Vec<String>,
    /// What could not be listed. While there is any, nobody knows which sources have gone.
    pub errors: Vec<Diagnostic>,
}

impl Scan {
    /// Looks again at the file or folder `path`, and gives whether the list of files changed.
    pub fn refresh(&mut self, tree: Tree, path: &str) -> bool {
        let there = tree.root.join(path);
        let mut now = Scan::default();
        if !is_out_of_reach(tree, path) {
            if there.is_dir() {
                now = scan(tree, path);
            } else if there.is_symlink() || there.is_file() {
                now.files.push(path.to_owned());
            }
            now.links.extend(there.is_symlink().then(|| path.to_owned()));
        }
        self.links.retain(|link| !paths::is_within(link, path));
        self.links.append(&mut now.links);
        let is_here = |file: &&String| paths::is_within(file, path);
        if self.files.iter().filter(is_here).eq(&now.files) && now.errors.is_empty() {
            return false;
        }
        self.files.retain(|file| !is_here(&file));
        self.files.append(&mut now.files);
        // A stable sort merges the two runs in linear time.
        self.files.sort();
        self.errors.append(&mut now.errors);
        true
    }

    fn absorb(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.links.extend(other.links);
        self.ignored_folders.extend(other.ignored_folders);
        self.errors.extend(other.errors);
        self
    }
}

/// Whether a file or folder with this name is hidden, or something an editor left behind.
fn is_leftover(name: &str) -> bool {
    let among = |list: &[&str], word: &str| list.iter().any(|it| it.eq_ignore_ascii_case(word));
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || among(&LEFTOVER_NAMES, name)
        || among(&LEFTOVER_EXTENSIONS, paths::split_extension(name).1)
}

/// Whether a scan from the root would never reach the project path `path`.
fn is_out_of_reach(tree: Tree, path: &str) -> bool {
    paths::leaves_root(path)
        || path.split('/').any(is_leftover)
        || paths::ancestors(path).any(|folder| {
            let folder_there = tree.root.join(folder);
            folder == tree.output
                || (tree.ignores(folder) && folder_there.is_dir())
                || folder_there.join(STATE_FOLDER).exists()
        })
}

/// Lists the files below the project path `folder`. Output folders are left out: `output`, and any
/// other that holds a build's state.
pub(crate) fn scan(tree: Tree, folder: &str) -> Scan {
    scan_where(tree, folder, &|_, _| true)
}

type Filter<'a> = dyn Fn(&str, bool) -> bool + Sync + 'a;

/// Like [`scan`], but only for the entries that `keep` accepts, by name and whether they are folders.
pub(crate) fn scan_where(tree: Tree, folder: &str, keep: &Filter) -> Scan {
    let mut scan = Scanner { tree, top: folder, keep }.folder(folder, &[]);
    scan.files.par_sort_unstable();
    scan
}

struct Scanner<'a> {
    tree: Tree<'a>,
    top: &'a str,
    keep: &'a Filter<'a>,
}

impl Scanner<'_> {
    /// `entered` holds the real folders in which links were followed to get here.
    fn folder(&self, folder: &str, entered: &[Utf8PathBuf]) -> Scan {
        let mut scan = Scan::default();
        let mut subfolders = Vec::new();
        let here = self.tree.root.join(folder);
        let failed = |error| Diagnostic::io("list", &here, &error);
        let entries = match here.read_dir() {
            Ok(entries) => entries,
            Err(error) => {
                return Scan { errors: vec![failed(error)], ..scan };
            }
        };
        for entry in entries {
            let (name, kind) = match entry.and_then(|it| Ok((it.file_name(), it.file_type()?))) {
                Ok(entry) => entry,
                Err(error) => {
                    scan.errors.push(failed(error));
                    break;
                }
            };
            if name == STATE_FOLDER && folder != self.top {
                return Scan::default();
            }
            let lossy = name.to_string_lossy();
            if !(self.keep)(&lossy, kind.is_dir()) || is_leftover(&lossy) {
                continue;
            }
            let path = paths::child(folder, &lossy);
            if name.to_str().is_none() {
                let error = Diagnostic::error("bad-asset-name", "this name is not valid Unicode");
                scan.errors.push(error.in_file(path).with_help("rename it"));
            } else if !(kind.is_dir() || (kind.is_symlink() && self.tree.root.join(&path).is_dir()))
            {
                // A broken link is kept, so that it fails by name.
                if kind.is_symlink() {
                    scan.links.push(path.clone());
                }
                if kind.is_file() || kind.is_symlink() {
                    scan.files.push(path);
                }
            } else if self.tree.ignores(&path) {
                scan.ignored_folders.push(path);
            } else if path != self.tree.output {
                subfolders.push((path, kind.is_symlink()));
            }
        }
        let below = subfolders.into_par_iter().map(|(path, is_link)| match is_link {
            true => self.link(path, &here, entered),
            false => self.folder(&path, entered),
        });
        scan.absorb(below.reduce(Scan::default, Scan::absorb))
    }

    /// Follows a link to a folder, unless that would come back to where the scan has been.
    fn link(&self, path: String, parent: &Utf8Path, entered: &[Utf8PathBuf]) -> Scan {
        let target = self.tree.root.join(&path).canonicalize_utf8();
        let (Ok(target), Ok(parent)) = (target, parent.canonicalize_utf8()) else {
            return Scan::default();
        };
        let entered = [entered, &[parent]].concat();
        if entered.iter().any(|folder| folder.starts_with(&target)) {
            return Scan::default();
        }
        let mut scan = self.folder(&path, &entered);
        scan.links.push(path);
        scan
    }
}
