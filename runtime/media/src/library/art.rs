//! Cover art, and thumbnails.

use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult};

use super::{LibraryError, Problem, tags};

const THUMBNAIL_SIDE: u32 = 128;
/// The most bytes of pixels that are decoded for a thumbnail.
const MAX_PIXEL_BYTES: u64 = 512 << 20;
const COVER_NAMES: [&str; 4] = ["cover", "folder", "front", "albumart"];

/// The art in the first of these songs that has any, or else a cover beside the first.
pub fn of_album<'a>(mut songs: impl Iterator<Item = &'a Path> + Clone) -> Option<Vec<u8>> {
    songs.clone().find_map(|it| tags::read(it, true).ok()?.art).or_else(|| {
        let beside = songs.next()?.parent()?.read_dir().ok()?.flatten().map(|it| it.path());
        let rank = |path: &Path| {
            let stem = path.file_stem()?.to_str()?.to_lowercase();
            COVER_NAMES
                .iter()
                .position(|it| *it == stem)
                .filter(|_| ImageFormat::from_path(path).is_ok() && path.is_file())
        };
        std::fs::read(beside.filter_map(|it| Some((rank(&it)?, it))).min()?.1).ok()
    })
}

pub fn problem(error: ImageError) -> Problem {
    match error {
        ImageError::Limits(_) => Problem::TooLarge("512 MiB of pixels"),
        other => Problem::damaged(other),
    }
}

pub fn decode(bytes: &[u8]) -> ImageResult<DynamicImage> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_PIXEL_BYTES);
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// A PNG file of the image, upright and no larger than 128 pixels either way.
pub fn thumbnail(bytes: &[u8], path: &Path) -> Result<Vec<u8>, LibraryError> {
    let shrink = |image: DynamicImage| {
        let (side, mut png) =
            (image.width().max(image.height()).min(THUMBNAIL_SIDE), Cursor::new(Vec::new()));
        image.thumbnail(side, side).into_rgba8().write_to(&mut png, ImageFormat::Png)?;
        Ok(png.into_inner())
    };
    decode(bytes).and_then(shrink).map_err(|error| problem(error).at(path))
}
