//! Video files, as a build reads them.

pub use cna_codecs::video::*;
use cna_pipeline::{Context, Diagnostic, Importer, NoSettings, Result, Source};

/// Imports any video file.
#[derive(Debug, Clone, Copy, Default)]
pub struct VideoImporter;

impl VideoImporter {
    /// The extensions of videos.
    pub const EXTENSIONS: &[&str] = &["ogv", "mp4", "m4v", "mov", "mkv", "webm", "avi", "wmv"];
}

impl Importer for VideoImporter {
    type Settings = NoSettings;
    type Output = Movie;

    const STREAMS: bool = true;

    fn import(&self, source: Source, _: &NoSettings, context: &mut Context) -> Result<Movie> {
        let path = context.depend_on(&source.path)?;
        let movie = Movie::read(path, || context.program("ffprobe").map(Into::into))?;
        if let Some(doubt) = movie.check_whole()? {
            context.report(may_be_damaged(doubt));
        }
        Ok(movie)
    }
}

/// The warning for a video that builds, though something is wrong with its source.
pub fn may_be_damaged(message: String) -> Diagnostic {
    Diagnostic::warning("video-damaged", message)
        .with_help("watch the result, or export the video again")
}
