//! Turns compiled assets back into sources that people can edit, and that build to the same values.

mod font;
mod media;
mod texture;

use cna_formats::{Value, Xnb};

pub use self::media::{riff, wav_file};
pub use self::texture::{becomes_png, preview};

/// An asset as sources.
#[derive(Debug, Clone, PartialEq)]
pub struct Export {
    /// The kind of asset to build the source as.
    pub kind: &'static str,
    /// The settings to build it with.
    pub settings: Vec<(&'static str, toml::Value)>,
    /// The source and then its sidecars: what each adds to the asset's name, and its contents.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Export {
    /// One source file, built with default settings.
    pub fn new(kind: &'static str, extension: &str, contents: impl Into<Vec<u8>>) -> Self {
        Self { kind, settings: Vec::new(), files: vec![(format!(".{extension}"), contents.into())] }
    }

    fn set(mut self, key: &'static str, value: impl Into<toml::Value>) -> Self {
        self.settings.push((key, value.into()));
        self
    }

    fn with_sidecar(mut self, extension: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.push((format!(".{extension}"), contents.into()));
        self
    }
}

/// How closely the sources cling to the compiled file. Try these in order, and build each result to
/// see whether it gives the asset back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Sources like those that the asset was first built from.
    Natural,
    /// Sources that also carry the oddities of the tool that built it.
    Exact,
}

/// Why an asset has no editable form.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum ExportError {
    #[error("there is no source format for {0}")]
    NoFormat(String),
    #[error(transparent)]
    Pixels(#[from] cna_formats::pixels::PixelError),
    #[error(transparent)]
    Write(#[from] crate::xnb::WriteError),
    #[error(transparent)]
    Png(#[from] png::EncodingError),
}

/// The sources of a texture, font, sound, song, video or effect. `None` means that the asset is of
/// another type, which XML may be able to hold.
pub fn export(xnb: &Xnb, style: Style) -> Option<Result<Export, ExportError>> {
    Some(match &xnb.root {
        Value::Texture2D(it) => texture::flat(it, style),
        Value::TextureCube(it) => texture::dds(it.layout(), it.faces.iter().flatten()),
        Value::Texture3D(it) => texture::dds(it.layout(), &it.levels),
        Value::SpriteFont(it) => font::sheet(it),
        Value::SoundEffect(it) => Ok(media::wav(it, style)),
        Value::Song(it) => Ok(media::song(it)),
        Value::Video(it) => Ok(media::video(it)),
        Value::Effect(it) => {
            let extension = if it.bytecode.starts_with(b"MGFX") { "mgfxo" } else { "fxb" };
            Ok(Export::new("effect-binary", extension, &it.bytecode[..]))
        }
        _ => return None,
    })
}

/// A float in TOML, with the fewest digits that give it back.
fn float(value: f32) -> String {
    format!("{value:?}").to_lowercase()
}

/// A string in TOML, on one line.
fn quoted(text: impl Into<String>) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => format!("\\u{:04X}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.into().chars().map(escaped).collect::<String>())
}
