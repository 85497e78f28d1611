//! Project paths: text with forward slashes, relative to the project's root unless it is absolute.
//!
//! They are handled as text, so that a project means the same on every host. A network path, such as
//! `\\server\share`, is read as `/server/share`: opening one would send the user's credentials to
//! whichever machine a source names. The root and the output folder themselves may lie on a share.

use camino::{Utf8Path, Utf8PathBuf};
use unicode_normalization::UnicodeNormalization;

use crate::{Diagnostic, Result};

/// The folder, inside an output folder, that holds the build's state.
pub(crate) const STATE_FOLDER: &str = ".cna-content";

const SLASHES: [char; 2] = ['/', '\\'];

/// Whether a path with either slash starts at a root or a drive.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

/// Joins `reference` to `folder`, taking either slash and resolving `.` and `..`.
pub fn join(folder: &str, reference: &str) -> String {
    let (first, second) = match folder.is_empty() || is_absolute(reference) {
        true => (reference, ""),
        false => (folder, reference),
    };
    let (root, first) = match first.as_bytes() {
        [b'/' | b'\\', ..] => (Some(""), first),
        [_, b':'] | [_, b':', b'/' | b'\\', ..] => (Some(&first[..2]), &first[2..]),
        _ => (None, first),
    };
    let mut parts: Vec<&str> = Vec::new();
    for part in first.split(SLASHES).chain(second.split(SLASHES)) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if root.is_some() => {}
            _ => parts.push(part),
        }
    }
    match root {
        Some(root) => [root, "/", &parts.join("/")].concat(),
        None => parts.join("/"),
    }
}

/// The path of the entry `name` in `folder`.
pub fn child(folder: &str, name: &str) -> String {
    let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
    [folder, slash, name].concat()
}

/// The folder that holds `path`, which is empty for the project's root.
pub fn parent(path: &str) -> &str {
    match path.rfind('/') {
        Some(0) => "/",
        Some(slash) => &path[..slash],
        None => "",
    }
}

/// The last part of a path with either slash.
pub fn file_name(path: &str) -> &str {
    path.rsplit(SLASHES).next().unwrap_or(path)
}

/// `path` and the folders above it, short of the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path)))
        .take_while(|path| !matches!(*path, "" | "/"))
}

/// `path` without its extension, and the extension without its dot.
pub fn split_extension(path: &str) -> (&str, &str) {
    match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains(SLASHES) => (stem, extension),
        _ => (path, ""),
    }
}

/// The extension in lower case, without its dot.
pub fn extension(path: &str) -> String {
    split_extension(path).1.to_ascii_lowercase()
}

/// Whether `path` has this extension, in any letter case.
pub fn has_extension(path: impl AsRef<str>, extension: &str) -> bool {
    split_extension(path.as_ref()).1.eq_ignore_ascii_case(extension)
}

/// The form in which names are compared. Windows and macOS ignore letter case, and macOS also
/// whether `é` is one character or two.
pub fn fold(path: &str) -> String {
    if path.is_ascii() { path.to_ascii_lowercase() } else { path.to_lowercase().nfc().collect() }
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    match path.strip_prefix(folder) {
        Some(_) if folder.is_empty() => !leaves_root(path),
        Some(rest) => rest.is_empty() || rest.starts_with('/') || folder.ends_with('/'),
        None => false,
    }
}

/// Whether a path that [`join`] made lies outside the root.
pub fn leaves_root(path: &str) -> bool {
    is_absolute(path) || path == ".." || path.starts_with("../")
}

/// Whether `path` exists and, with every link resolved, lies in `folder`.
pub fn resolves_within(path: &Utf8Path, folder: &Utf8Path) -> bool {
    let [path, folder] = [path, folder].map(|it| or_current(it).canonicalize().ok());
    path.zip(folder).is_some_and(|(path, folder)| path.starts_with(folder))
}

/// Refuses a name that would not be a file of the build's own inside the output folder.
pub fn check_output(path: &str) -> Result<()> {
    let odd_part = path.split('/').any(|part| matches!(part, "" | "." | ".."));
    let state = path.split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(STATE_FOLDER));
    if odd_part || state || is_absolute(path) || path.contains(['\\', '\0']) {
        let message = format!("`{path}` is not a name inside the output folder");
        return Err(Diagnostic::error("bad-asset-name", message)
            .with_help("give the asset a relative name without `..` or backslashes"));
    }
    if cfg!(windows) && !path.split('/').all(is_windows_name) {
        let message = format!("Windows cannot have a file named `{path}`");
        return Err(Diagnostic::error("bad-asset-name", message).with_help(
            "avoid `<>:\"|?*`, a final dot or space, and the names of devices such as `aux`",
        ));
    }
    Ok(())
}

/// Whether Windows takes `name` for a file of just that name, and not for a device or a stream.
pub fn is_windows_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt")).and_then(|it| it.parse().ok());
    let is_device = ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&stem.as_str())
        || matches!(port, Some('1'..='9' | '¹' | '²' | '³'));
    !is_device
        && !name.ends_with(['.', ' '])
        && !name.contains(|c| c < ' ' || "<>:\"|?*".contains(c))
}

pub(crate) fn or_current(folder: &Utf8Path) -> &Utf8Path {
    if folder.as_str().is_empty() { Utf8Path::new(".") } else { folder }
}

/// The absolute form of `path`, without `.` or `..`. It need not exist, and links are not resolved.
pub fn absolute(path: &Utf8Path) -> Result<Utf8PathBuf> {
    let absolute = camino::absolute_utf8(or_current(path));
    Ok(follow(&absolute.map_err(|error| Diagnostic::io("find", path, &error))?, ""))
}

/// Like [`join`], for a path of this host that is to be opened. It may lead to a network share.
pub fn follow(folder: &Utf8Path, reference: &str) -> Utf8PathBuf {
    let joined = path_clean::clean(folder.join(reference.replace('\\', "/")));
    joined.try_into().expect("it is made of UTF-8 parts")
}

/// The absolute path of a file or folder that exists, with every link resolved.
pub fn canonical(path: &Utf8Path) -> Result<Utf8PathBuf> {
    let real = or_current(path).canonicalize_utf8();
    Ok(without_verbatim(real.map_err(|error| Diagnostic::io("find", path, &error))?))
}

/// Windows resolves paths to a form that starts with `\\?\`, which nothing else is written in.
fn without_verbatim(path: Utf8PathBuf) -> Utf8PathBuf {
    match path.as_str().strip_prefix(r"\\?\") {
        Some(rest) if let Some(share) = rest.strip_prefix(r"UNC\") => format!(r"\\{share}").into(),
        Some(rest) if is_absolute(rest) => rest.into(),
        _ => path,
    }
}

/// The project path of `path`. Both arguments are absolute, and so is the result if they lie on
/// different drives.
pub fn relative(path: &Utf8Path, root: &Utf8Path) -> String {
    let same_drive = path.components().next() == root.components().next();
    let way = pathdiff::diff_utf8_paths(path, root).filter(|_| same_drive);
    way.as_deref().unwrap_or(path).as_str().replace(std::path::MAIN_SEPARATOR, "/")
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
            ("C:/Art", "../../a.png", "C:/a.png"),
            ("C:", "a.png", "C:/a.png"),
            ("Art", r"\\server\share\a.png", "/server/share/a.png"),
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

    #[test]
    fn windows_names_are_no_devices_or_streams() {
        for bad in ["AUX.xnb", "nul", "com1.a.b", "Con .txt", "a:b", "C:a", "a.", ".. ", "a?"] {
            assert!(!is_windows_name(bad), "{bad}");
        }
        for good in ["auxiliary.xnb", "com10", "a.con", ".hidden", "é è"] {
            assert!(is_windows_name(good), "{good}");
        }
    }

    #[test]
    fn verbatim_paths_become_plain_ones() {
        for (real, plain) in [
            (r"\\?\C:\Game", r"C:\Game"),
            (r"\\?\UNC\server\share\Game", r"\\server\share\Game"),
            (r"\\?\Volume{1}\Game", r"\\?\Volume{1}\Game"),
            ("/game", "/game"),
        ] {
            assert_eq!(without_verbatim(real.into()).as_str(), plain);
        }
    }
}
