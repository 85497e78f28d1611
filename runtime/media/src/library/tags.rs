//! Reads what the header of one song says.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::Path;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use cna_codecs::ffmpeg::Ffmpeg;
use cna_codecs::sound::{AsfValue, Sound};
use id3::TagLike;
use lofty::config::ParseOptions;
use lofty::file::{AudioFile, FileType, TaggedFile, TaggedFileExt};
use lofty::mp4::{AtomData, AtomIdent, Mp4Codec, Mp4File};
use lofty::ogg::tag::VorbisComments;
use lofty::ogg::{OpusFile, VorbisFile};
use lofty::picture::PictureType;
use lofty::probe::Probe;
use lofty::tag::{Accessor, ItemKey};

use super::Problem;

pub const EXTENSIONS: &[&str] =
    &["mp3", "ogg", "oga", "flac", "wav", "m4a", "aif", "aiff", "opus", "wma"];

static HAS_FFMPEG: LazyLock<bool> = LazyLock::new(|| {
    let mut command = Ffmpeg::command("ffmpeg");
    command.arg("-version").stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok()
});

#[derive(Debug, Default)]
pub struct Tags {
    pub title: Option<String>,
    pub artist: Option<String>,
    pub album_artist: Option<String>,
    pub album: Option<String>,
    pub genre: Option<String>,
    pub disc: Option<u32>,
    pub track: Option<u32>,
    /// From 0 to 10.
    pub rating: Option<u8>,
    pub duration: Duration,
    /// The front cover, or else any picture, if it was asked for.
    pub art: Option<Vec<u8>>,
}

/// The first of several values, unless it is blank.
fn text(value: Option<impl AsRef<str>>) -> Option<String> {
    let value = value?;
    value.as_ref().split('\0').next().map(str::trim).filter(|it| !it.is_empty()).map(Into::into)
}

fn needs_ffmpeg(codec: &str) -> Result<(), Problem> {
    HAS_FFMPEG.then_some(()).ok_or_else(|| Problem::Unplayable(format!("without FFmpeg, {codec}")))
}

/// Taggers write stars up to 5, or per cent.
fn from_stars_or_percent(value: f32) -> Option<u8> {
    (0.0..=100.0)
        .contains(&value)
        .then(|| if value <= 5.0 { 2.0 * value } else { value / 10.0 }.round() as u8)
}

fn vorbis_rating(comments: &VorbisComments) -> Option<u8> {
    let number = |key| comments.get(key)?.trim().parse::<f32>().ok();
    let fraction = number("FMPS_RATING").filter(|it| (0.0..=1.0).contains(it));
    fraction
        .map(|it| (it * 10.0).round() as u8)
        .or_else(|| from_stars_or_percent(number("RATING")?))
}

/// ID3's byte, in which 0 is unknown. The steps are Windows' stars, with the usual halves.
fn from_popularimeter(byte: u8) -> Option<u8> {
    Some(match byte {
        0 => return None,
        13 => 1,
        54 => 3,
        118 => 5,
        186 => 7,
        242 => 9,
        1..32 => 2,
        32..96 => 4,
        96..160 => 6,
        160..224 => 8,
        224.. => 10,
    })
}

pub fn read(path: &Path, with_art: bool) -> Result<Tags, Problem> {
    // lofty does not know WMA, and takes the bytes of a JPEG cover in its header for an MP3 frame.
    if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("wma")) {
        return wma(path, with_art);
    }
    let probe = Probe::new(BufReader::new(File::open(path)?)).guess_file_type()?;
    let (kind, options) = (probe.file_type(), ParseOptions::new().read_cover_art(with_art));
    let file = &mut probe.into_inner();
    file.rewind()?;
    let (tagged, rating): (TaggedFile, _) = match kind {
        Some(FileType::Mpeg) => return mp3(file, with_art),
        Some(FileType::Vorbis) => {
            let it = VorbisFile::read_from(file, options).map_err(Problem::damaged)?;
            let rating = vorbis_rating(it.vorbis_comments());
            (it.into(), rating)
        }
        Some(FileType::Opus) => {
            needs_ffmpeg("Opus")?;
            let it = OpusFile::read_from(file, options).map_err(Problem::damaged)?;
            let rating = vorbis_rating(it.vorbis_comments());
            (it.into(), rating)
        }
        Some(FileType::Flac) => {
            let it = lofty::flac::FlacFile::read_from(file, options).map_err(Problem::damaged)?;
            let rating = it.vorbis_comments().and_then(vorbis_rating);
            (it.into(), rating)
        }
        Some(FileType::Mp4) => mp4(Mp4File::read_from(file, options).map_err(Problem::damaged)?)?,
        Some(kind @ (FileType::Wav | FileType::Aiff)) => {
            playable(path)?;
            let it = Probe::with_file_type(file, kind)
                .options(options)
                .read()
                .map_err(Problem::damaged)?;
            let stars = it.tags().iter().flat_map(|tag| tag.ratings()).next();
            (it, stars.map(|it| 2 * it.rating as u8))
        }
        _ => return wma(path, with_art),
    };
    let tags = || tagged.primary_tag().into_iter().chain(tagged.tags());
    let pictures = || tags().flat_map(|tag| tag.pictures());
    let art = pictures()
        .find(|it| it.pic_type() == PictureType::CoverFront)
        .or_else(|| pictures().next());
    Ok(Tags {
        title: tags().find_map(|it| text(it.title())),
        artist: tags().find_map(|it| text(it.artist())),
        album_artist: tags().find_map(|it| text(it.get_string(ItemKey::AlbumArtist))),
        album: tags().find_map(|it| text(it.album())),
        genre: tags().find_map(|it| text(it.genre())),
        disc: tags().find_map(|it| it.disk()),
        track: tags().find_map(|it| it.track()),
        rating,
        duration: tagged.properties().duration(),
        art: art.map(|it| it.data().to_vec()),
    })
}

fn playable(path: &Path) -> Result<Sound, Problem> {
    let sound = Sound::read(path).map_err(Problem::damaged)?;
    if sound.needs_ffmpeg() {
        needs_ffmpeg("its codec")?;
    }
    Ok(sound)
}

fn mp4(file: Mp4File) -> Result<(TaggedFile, Option<u8>), Problem> {
    if file.properties().is_drm_protected() {
        return Err(Problem::Unplayable("a protected song".into()));
    }
    if !matches!(
        file.properties().codec(),
        Some(Mp4Codec::AAC | Mp4Codec::ALAC | Mp4Codec::MP3 | Mp4Codec::FLAC)
    ) {
        needs_ffmpeg("its codec")?;
    }
    let rate = file.ilst().and_then(|it| it.get(&AtomIdent::Fourcc(*b"rate"))?.data().next());
    let rating = match rate {
        Some(AtomData::UTF8(text)) => text.trim().parse().ok().and_then(from_stars_or_percent),
        _ => None,
    };
    Ok((file.into(), rating))
}

fn mp3(file: &mut BufReader<File>, with_art: bool) -> Result<Tags, Problem> {
    let stream = lofty::mpeg::MpegFile::read_from(file, ParseOptions::new().read_tags(false));
    let properties = *stream.map_err(Problem::damaged)?.properties();
    if *properties.layer() != lofty::mpeg::Layer::Layer3 {
        return Err(Problem::Unplayable("MPEG audio of layer 1 or 2".into()));
    }
    file.rewind()?;
    // A song whose tag is damaged still plays, and its names then come from its path.
    let tag = id3::partial_tag_ok(id3::v1v2::read_from(file)).unwrap_or_default();
    let front = tag.pictures().find(|it| it.picture_type == id3::frame::PictureType::CoverFront);
    Ok(Tags {
        title: text(tag.title()),
        artist: text(tag.artist()),
        album_artist: text(tag.album_artist()),
        album: text(tag.album()),
        genre: text(tag.genre_parsed()),
        disc: tag.disc(),
        track: tag.track(),
        rating: tag
            .frames()
            .find_map(|it| from_popularimeter(it.content().popularimeter()?.rating)),
        duration: properties.duration(),
        art: front.or_else(|| tag.pictures().next()).filter(|_| with_art).map(|it| it.data.clone()),
    })
}

fn wma(path: &Path, with_art: bool) -> Result<Tags, Problem> {
    const FRONT_COVER: u8 = 3;
    let sound = playable(path)?;
    let duration = sound.duration().map_err(Problem::damaged)?;
    let tags = sound.asf_tags().map_err(Problem::damaged)?;
    let get = |name: &str| {
        tags.iter().filter(|it| it.0.eq_ignore_ascii_case(name)).find_map(|it| match &it.1 {
            AsfValue::Text(value) => text(Some(value)),
            AsfValue::Picture(..) => None,
        })
    };
    let number = |name| get(name)?.split('/').next()?.trim().parse::<u32>().ok();
    let pictures = tags.iter().filter_map(|it| match &it.1 {
        AsfValue::Picture(kind, file) if with_art => Some((*kind, file)),
        _ => None,
    });
    // Windows stores one to five stars as 1, 25, 50, 75 and 99.
    let stars =
        number("WM/SharedUserRating").filter(|it| (1..=100).contains(it)).map(|it| (it + 37) / 25);
    Ok(Tags {
        title: get("Title"),
        artist: get("Author"),
        album_artist: get("WM/AlbumArtist"),
        album: get("WM/AlbumTitle"),
        genre: get("WM/Genre"),
        disc: number("WM/PartOfSet"),
        track: number("WM/TrackNumber"),
        rating: stars.map(|it| 2 * it as u8),
        duration: duration.ok_or_else(|| Problem::damaged("its length is unknown"))?,
        art: pictures.min_by_key(|it| it.0 != FRONT_COVER).map(|it| it.1.clone()),
    })
}
