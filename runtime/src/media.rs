//! XNA's Media namespace: songs, the user's library, and video.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cna_formats as formats;

pub use cna_media::*;

use crate::{Asset, LoadContext, LoadErrorKind, Value};

impl Asset for Song {
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        let song = formats::Song::from_value(value, context)?;
        Ok(Self::new(
            stream(context, &song.file, "ogg")?,
            Duration::from_millis(song.duration_ms.into()),
        ))
    }
}

impl Asset for Video {
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        let video = formats::Video::from_value(value, context)?;
        Ok(Self {
            path: stream(context, &video.file, "ogv")?,
            duration: Duration::from_millis(video.duration_ms.into()),
            width: video.width,
            height: video.height,
            frames_per_second: video.frames_per_second,
            soundtrack: video.soundtrack,
        })
    }
}

/// Ports to FNA leave XNA's assets naming Windows Media files, and put Ogg files beside them.
fn stream(
    context: &mut LoadContext<'_>,
    file: &str,
    ogg_extension: &str,
) -> Result<PathBuf, LoadErrorKind> {
    let converted = Path::new(file).with_extension(ogg_extension);
    match context.side_file(&converted.to_string_lossy()) {
        Err(LoadErrorKind::NotFound(_)) => context.side_file(file),
        found => found,
    }
}
