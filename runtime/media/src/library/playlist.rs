//! M3U and M3U8 playlists.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use cna_formats::names::{Route, fold};

use super::walk::name_of;
use super::{LibraryError, PlaylistInfo, Problem, SongInfo};

const LONGEST: u64 = 16 << 20;

/// What all spellings of a path share: it has no `..`, backslash or capital.
fn key(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_default();
    fold(&Route::new(&path.to_string_lossy()).parts.join("/"))
}

/// The path that follows `file://`.
fn path_of_url(url: &str) -> Cow<'_, str> {
    let path = url.trim_start_matches("localhost");
    let has_drive = matches!(path.as_bytes(), [b'/', _, b':', b'/', ..]);
    percent_encoding::percent_decode_str(&path[usize::from(has_drive)..]).decode_utf8_lossy()
}

fn text_of(path: &Path) -> Result<String, Problem> {
    if path.metadata()?.len() > LONGEST {
        return Err(Problem::TooLarge("16 MiB"));
    }
    let bytes = std::fs::read(path)?;
    // Old players write M3U in Windows' code page, and new ones in UTF-8. A byte-order mark wins.
    let encoding =
        if str::from_utf8(&bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    Ok(encoding.decode(&bytes).0.into())
}

pub fn read_all<'a>(
    paths: impl Iterator<Item = &'a Path>,
    songs: &[SongInfo],
    skipped: &mut Vec<LibraryError>,
) -> Vec<PlaylistInfo> {
    let by_path = std::cell::LazyCell::new(|| {
        songs.iter().map(|it| key(&it.song.path)).zip(0..).collect::<HashMap<_, usize>>()
    });
    let mut playlists = Vec::new();
    for path in paths {
        let Ok(text) = text_of(path).map_err(|it| skipped.push(it.at(path))) else { continue };
        let mut members = Vec::new();
        for entry in text
            .split(['\r', '\n'])
            .map(str::trim)
            .filter(|it| !it.is_empty() && !it.starts_with('#'))
        {
            let file = entry.strip_prefix("file://").map_or(entry.into(), path_of_url);
            match by_path.get(&key(&path.parent().unwrap_or(path).join(&*file))) {
                Some(&song) => members.push(song),
                None => skipped.push(Problem::MissingEntry(entry.into()).at(path)),
            }
        }
        let duration = members.iter().map(|&it: &usize| songs[it].song.duration).sum();
        playlists.push(PlaylistInfo { name: name_of(path, false), duration, songs: members });
    }
    playlists.sort_by_cached_key(|it| it.name.to_lowercase());
    playlists
}
