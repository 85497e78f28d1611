//! Project paths: strings with forward slashes, relative to the root unless they are absolute.
//!
//! They are handled as text, so that a project means the same on every host.

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Diagnostic, Result};

/// The folder, inside an output folder, that holds the build's state.
pub(crate) const STATE_FOLDER: &str = ".cna-content";

pub(crate) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

/// Joins `reference` to `folder`, taking either slash and resolving `.` and `..`.
pub(crate) fn join(folder: &str, reference: &str) -> String {
    let folder = if is_absolute(reference) { "" } else { folder };
    let first = if folder.is_empty() { reference } else { folder };
    let rooted = first.starts_with(['/', '\\']);
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split(['/', '\\']).chain(reference.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if rooted => {}
            _ => parts.push(part),
        }
    }
    let joined = parts.join("/");
    if rooted { format!("/{joined}") } else { joined }
}

/// The path of the entry `name` in `folder`.
pub(crate) fn child(folder: &str, name: &str) -> String {
    let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
    [folder, slash, name].concat()
}

pub(crate) fn parent(path: &str) -> &str {
    match path.rfind('/') {
        Some(0) => "/",
        Some(slash) => &path[..slash],
        None => "",
    }
}

/// `path` and the folders above it, short of the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path)))
        .take_while(|path| !matches!(*path, "" | "/"))
}

/// `path` without its extension, and the extension without its dot.
pub(crate) fn split_extension(path: &str) -> (&str, &str) {
    match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => (stem, extension),
        _ => (path, ""),
    }
}

pub(crate) fn extension(path: &str) -> String {
    split_extension(path).1.to_ascii_lowercase()
}

/// Whether `path` is `folder` or lies below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    match path.strip_prefix(folder) {
        Some(_) if folder.is_empty() => !leaves_root(path),
        Some(rest) => rest.is_empty() || rest.starts_with('/') || folder.ends_with('/'),
        None => false,
    }
}

/// Whether a path that [`join`] made lies outside the root.
pub(crate) fn leaves_root(path: &str) -> bool {
    is_absolute(path) || path == ".." || path.starts_with("../")
}

/// Refuses a name that would not be a file of the build's own inside the output folder.
pub(crate) fn check_output(path: &str) -> Result<()> {
    let odd_part = path.split('/').any(|part| matches!(part, "" | "." | ".."));
    let state = path.split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(STATE_FOLDER));
    let drive = cfg!(windows) && path.contains(':');
    if odd_part || state || drive || is_absolute(path) || path.contains(['\\', '\0']) {
        let message = format!("`{path}` is not a name inside the output folder");
        return Err(Diagnostic::error("bad-asset-name", message)
            .with_help("give the asset a relative name without `..` or backslashes"));
    }
    Ok(())
}

pub(crate) fn or_current(folder: &Utf8Path) -> &Utf8Path {
    if folder.as_str().is_empty() { Utf8Path::new(".") } else { folder }
}

pub(crate) fn canonical(path: &Utf8Path) -> Result<Utf8PathBuf> {
    path.canonicalize_utf8().map_err(|error| Diagnostic::io("find", path, &error))
}

/// The project path of `path`. Both arguments are canonical.
pub(crate) fn relative(path: &Utf8Path, root: &Utf8Path) -> String {
    let relative = pathdiff::diff_utf8_paths(path, root).unwrap_or_else(|| path.to_owned());
    relative.as_str().replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_join_alike_on_every_host() {
        for (folder, reference, expected) in [
            ("Art", r"..\Fonts\.\a.ttf", "Fonts/a.ttf"),
            ("Art", "../../x", "../x"),
            ("", "a//b/", "a/b"),
            ("Art", "/usr/../../x", "/x"),
            ("/usr/share", "fonts", "/usr/share/fonts"),
            ("Art", r"C:\Art\a.png", "C:/Art/a.png"),
        ] {
            assert_eq!(join(folder, reference), expected);
        }
    }

    #[test]
    fn outputs_stay_inside_their_folder() {
        for bad in ["", "../a", "a/../../b", "/a", "C:/a", r"..\a", ".CNA-content/x"] {
            assert!(check_output(bad).is_err(), "{bad}");
        }
        assert!(check_output("Art/..hero 2.xnb").is_ok());
    }
}
