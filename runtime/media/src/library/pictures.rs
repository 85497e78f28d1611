//! Pictures, in albums that follow their folders.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;

use super::walk::{self, Found, name_of};
use super::{LibraryError, PictureAlbumInfo, PictureInfo, Problem, art};

pub const SAVED: &str = "Saved Pictures";
const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "bmp", "gif"];
/// Leaves room for a number and an extension in a name of 255 bytes.
const MAX_NAME_LEN: usize = 200;

#[derive(Debug)]
pub struct Gallery {
    pub pictures: Vec<PictureInfo>,
    /// The first is the top one, which stands for every root.
    pub albums: Vec<PictureAlbumInfo>,
}

impl Gallery {
    pub fn scan(roots: &[PathBuf], skipped: &mut Vec<LibraryError>) -> Self {
        let mut files = walk::files(roots, skipped);
        files.retain(|it| EXTENSIONS.contains(&&*it.extension()));
        files.sort_by_cached_key(|it| name_of(&it.path, false).to_lowercase());
        let read: Vec<_> = files.par_iter().map(|it| describe(&it.path)).collect();
        let album = |name, parent| PictureAlbumInfo {
            name,
            parent,
            albums: Vec::new(),
            pictures: Vec::new(),
        };
        let mut albums =
            vec![album(roots.first().map(|it| name_of(it, true)).unwrap_or_default(), None)];
        let (mut pictures, mut by_name) = (Vec::new(), HashMap::new());
        for (Found { path, depth }, picture) in files.iter().zip(read) {
            let Ok(picture) = picture.map_err(|it| skipped.push(it.at(path))) else { continue };
            let folders: Vec<_> =
                path.ancestors().skip(1).take(*depth).map(|it| name_of(it, true)).collect();
            let home = folders.into_iter().rev().fold(0, |parent: usize, name| {
                *by_name.entry((parent, name.clone())).or_insert_with(|| {
                    albums.push(album(name, Some(parent)));
                    albums.len() - 1
                })
            });
            albums[home].pictures.push(pictures.len());
            pictures.push(PictureInfo { album: home, ..picture });
        }
        let mut children: Vec<_> = by_name
            .into_iter()
            .map(|((parent, name), it)| (name.to_lowercase(), it, parent))
            .collect();
        children.sort();
        children.into_iter().for_each(|(_, child, parent)| albums[parent].albums.push(child));
        Self { pictures, albums }
    }
}

fn describe(path: &Path) -> Result<PictureInfo, Problem> {
    let mut file = BufReader::new(File::open(path)?);
    let size = imagesize::reader_size(&mut file).map_err(Problem::damaged)?;
    file.rewind()?;
    let is_jpeg =
        image::ImageFormat::from_path(path).is_ok_and(|it| it == image::ImageFormat::Jpeg);
    let taken = is_jpeg.then(|| date_taken(&mut file)).flatten();
    Ok(PictureInfo {
        name: name_of(path, false),
        path: path.to_owned(),
        width: size.width as u32,
        height: size.height as u32,
        date: taken.map_or_else(|| file.get_ref().metadata()?.modified(), Ok)?,
        album: 0,
    })
}

fn date_taken(file: &mut BufReader<File>) -> Option<SystemTime> {
    let exif = exif::Reader::new().read_from_container(file).ok()?;
    let text = |tag| match &exif.get_field(tag, exif::In::PRIMARY)?.value {
        exif::Value::Ascii(texts) => texts.first(),
        _ => None,
    };
    let mut time = exif::DateTime::from_ascii(text(exif::Tag::DateTimeOriginal)?).ok()?;
    // A time without a zone is taken as UTC.
    text(exif::Tag::OffsetTimeOriginal).map(|offset| time.parse_offset(offset));
    let day =
        chrono::NaiveDate::from_ymd_opt(time.year.into(), time.month.into(), time.day.into())?;
    let moment =
        day.and_hms_opt(time.hour.into(), time.minute.into(), time.second.into())?.and_utc();
    Some((moment - chrono::TimeDelta::minutes(time.offset.unwrap_or(0).into())).into())
}

/// A name that is one plain, visible file on every system.
fn tidy(name: &str) -> String {
    let name = name.replace(|it: char| it.is_control() || "/\\:*?\"<>|".contains(it), "_");
    let name = name[..name.floor_char_boundary(MAX_NAME_LEN)].trim_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().to_uppercase();
    let is_device = ["CON", "CONIN$", "CONOUT$", "PRN", "AUX", "NUL", "COM", "LPT"]
        .contains(&stem.trim_end().trim_end_matches(char::is_numeric));
    if name.is_empty() || is_device { format!("_{name}") } else { name.into() }
}

/// Writes a new file in the album of saved pictures, and gives its path.
pub fn save(root: &Path, name: &str, image: &[u8]) -> Result<PathBuf, LibraryError> {
    let folder = root.join(SAVED);
    let format = art::decode(image).and_then(|_| image::guess_format(image));
    let extensions = format.map_err(|it| art::problem(it).at(name.as_ref()))?.extensions_str();
    let bare = name.rsplit_once('.').filter(|it| extensions.contains(&&*it.1.to_lowercase()));
    let (name, extension) = (tidy(bare.map_or(name, |it| it.0)), extensions[0]);
    let write = || {
        if !EXTENSIONS.contains(&extension) {
            return Err(Problem::damaged(format!("the library holds no .{extension} pictures")));
        }
        fs::create_dir_all(&folder)?;
        if folder.is_symlink() {
            return Err(Problem::Outside);
        }
        for number in 1.. {
            let suffix = if number == 1 { String::new() } else { format!(" ({number})") };
            let path = folder.join(format!("{name}{suffix}.{extension}"));
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => {
                    file?.write_all(image).inspect_err(|_| _ = fs::remove_file(&path))?;
                    return Ok(path);
                }
            }
        }
        unreachable!("there are more numbers than files")
    };
    write().map_err(|it| it.at(&folder))
}
