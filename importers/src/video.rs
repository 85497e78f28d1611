//! Video files, as a build reads them.

pub use cna_codecs::video::*;
use cna_pipeline::{Context, Importer, NoSettings, Result, Source};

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
        Ok(Movie::read(path, || context.program("ffprobe").map(Into::into))?)
    }
}
