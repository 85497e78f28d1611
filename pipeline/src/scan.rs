//! Lists the files of a source folder, leaving out what is never content.

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use crate::Diagnostic;
use crate::paths::{self, STATE_FOLDER};

/// Folders at a project's top that hold other tools' output.
const BUILD_FOLDERS: [&str; 2] = ["bin", "obj"];

const LEFTOVER_NAMES: [&str; 4] = ["thumbs.db", "desktop.ini", "__macosx", "icon\r"];
const LEFTOVER_EXTENSIONS: [&str; 10] = [
    "tmp",
    "temp",
    "bak",
    "swp",
    "swx",
    "orig",
    "part",
    "crdownload",
    "blend1",
    "blend2",
];

#[derive(Debug, Default)]
pub(crate) struct Scan {
    /// Project paths, sorted.
    pub files: Vec<String>,
    /// Those of `files` that are links.
    pub links: Vec<String>,
    /// The `bin` and `obj` folders that were passed over.
    pub build_folders: Vec<String>,
    /// What could not be listed. While there is any, nobody knows which sources have gone.
    pub errors: Vec<Diagnostic>,
}

impl Scan {
    /// Looks again at the file or folder `path`, and gives whether the list of files changed.
    pub fn refresh(&mut self, root: &Utf8Path, output: &str, path: &str) -> bool {
        let there = root.join(path);
        let mut now = Scan::default();
        if !is_out_of_reach(root, output, path) {
            if there.is_dir() {
                now = scan(root, output, path);
            } else if there.is_symlink() || there.is_file() {
                now.files.push(path.to_owned());
                now.links
                    .extend(there.is_symlink().then(|| path.to_owned()));
            }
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
        self.build_folders.extend(other.build_folders);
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

fn is_build_folder(path: &str) -> bool {
    BUILD_FOLDERS
        .iter()
        .any(|folder| folder.eq_ignore_ascii_case(path))
}

/// Whether a scan from the root would never reach the project path `path`.
fn is_out_of_reach(root: &Utf8Path, output: &str, path: &str) -> bool {
    paths::leaves_root(path)
        || path.split('/').any(is_leftover)
        || paths::ancestors(path).any(|folder| {
            let folder_there = root.join(folder);
            folder == output
                || (is_build_folder(folder) && folder_there.is_dir())
                || folder_there.join(STATE_FOLDER).exists()
        })
}

/// Lists the files below the project path `folder`. Output folders are left out: `output`, and any
/// other that holds a build's state.
pub(crate) fn scan(root: &Utf8Path, output: &str, folder: &str) -> Scan {
    scan_where(root, output, folder, &|_, _| true)
}

type Filter<'a> = dyn Fn(&str, bool) -> bool + Sync + 'a;

/// Like [`scan`], but only for the entries that `keep` accepts, by name and whether they are folders.
pub(crate) fn scan_where(root: &Utf8Path, output: &str, folder: &str, keep: &Filter) -> Scan {
    let mut scan = Scanner {
        root,
        output,
        top: folder,
        keep,
    }
    .folder(folder, &[]);
    scan.files.par_sort_unstable();
    scan
}

struct Scanner<'a> {
    root: &'a Utf8Path,
    output: &'a str,
    top: &'a str,
    keep: &'a Filter<'a>,
}

impl Scanner<'_> {
    /// `entered` holds the real folders in which links were followed to get here.
    fn folder(&self, folder: &str, entered: &[Utf8PathBuf]) -> Scan {
        let mut scan = Scan::default();
        let mut subfolders = Vec::new();
        let here = self.root.join(folder);
        let failed = |error| Diagnostic::io("list", &here, &error);
        let entries = match here.read_dir() {
            Ok(entries) => entries,
            Err(error) => {
                return Scan {
                    errors: vec![failed(error)],
                    ..scan
                };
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
            } else if !(kind.is_dir() || (kind.is_symlink() && self.root.join(&path).is_dir())) {
                // A broken link is kept, so that it fails by name.
                if kind.is_symlink() {
                    scan.links.push(path.clone());
                }
                if kind.is_file() || kind.is_symlink() {
                    scan.files.push(path);
                }
            } else if is_build_folder(&path) {
                scan.build_folders.push(path);
            } else if path != self.output {
                subfolders.push((path, kind.is_symlink()));
            }
        }
        let below = subfolders
            .into_par_iter()
            .map(|(path, is_link)| match is_link {
                true => self.link(path, &here, entered),
                false => self.folder(&path, entered),
            });
        scan.absorb(below.reduce(Scan::default, Scan::absorb))
    }

    /// Follows a link to a folder, unless that would come back to where the scan has been.
    fn link(&self, path: String, parent: &Utf8Path, entered: &[Utf8PathBuf]) -> Scan {
        let target = self.root.join(&path).canonicalize_utf8();
        let (Ok(target), Ok(parent)) = (target, parent.canonicalize_utf8()) else {
            return Scan::default();
        };
        let entered = [entered, &[parent]].concat();
        if entered.iter().any(|folder| folder.starts_with(&target)) {
            return Scan::default();
        }
        self.folder(&path, &entered)
    }
}
