//! Sound files, as a build reads them.

use std::process::Command;

use cna_codecs::CodecError;
pub use cna_codecs::ffmpeg::Ffmpeg;
pub use cna_codecs::sound::*;
use cna_pipeline::{Context, Diagnostic, Importer, NoSettings, Result, Source, Utf8Path};

/// Extensions of files that are sound effects unless the project says otherwise.
pub const EFFECT_EXTENSIONS: &[&str] = &["wav", "aif", "aiff"];
/// Extensions of files that are songs unless the project says otherwise.
pub const SONG_EXTENSIONS: &[&str] = &["mp3", "ogg", "oga", "flac", "m4a", "aac", "opus", "wma"];

/// Imports any sound file.
#[derive(Debug, Clone, Copy, Default)]
pub struct SoundImporter;

impl Importer for SoundImporter {
    type Settings = NoSettings;
    type Output = Sound;

    const STREAMS: bool = true;

    fn import(&self, source: Source, _: &NoSettings, context: &mut Context) -> Result<Sound> {
        read(&source.path, context)
    }
}

/// Opens a sound file of the project, which must be whole.
pub fn read(path: &Utf8Path, context: &mut Context) -> Result<Sound> {
    let sound = Sound::read(context.depend_on(path)?)?;
    warn_of(sound.check_whole()?, context);
    Ok(sound)
}

/// Starts decoding a sound. FFmpeg, if that needs it, becomes an input of the asset.
pub fn decode(sound: Sound, context: &mut Context) -> Result<Stream> {
    Ok(sound.decode(|| context.program("ffmpeg").map(Into::into))?)
}

/// Reports damage that decoding passed over, and refuses a sound that was cut short.
pub fn finish(stream: Stream, context: &mut Context) -> Result<()> {
    stream.damage().map(|damage| warn_of(damage, context)).map_err(Into::into)
}

fn warn_of(damage: Option<String>, context: &mut Context) {
    if let Some(damage) = damage {
        let warning = Diagnostic::warning("audio-damaged", damage);
        context.report(warning.with_help("listen to the result, or export the sound again"));
    }
}

/// An FFmpeg command to add arguments to. `task` completes the message "FFmpeg is needed to".
pub fn ffmpeg(task: &str, context: &mut Context) -> Result<Command> {
    let missing = || Diagnostic::error("needs-ffmpeg", CodecError::NeedsFfmpeg(task.into()));
    Ok(Ffmpeg::command(context.program("ffmpeg").ok_or_else(missing)?))
}

/// The error for a sound without a single frame.
pub fn empty() -> Diagnostic {
    CodecError::Empty.into()
}
