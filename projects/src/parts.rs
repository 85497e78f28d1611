//! The importers and processors that XNA and MonoGame ship, and the kinds that stand for them.

use cna_pipeline::{Diagnostic, Result, Utf8Path};

use crate::listing::{Recipe, Word};

/// What a stock processor does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Processor {
    Texture,
    /// XNA's preset of the above for models: DXT with mipmaps.
    ModelTexture,
    /// An image that is passed through as it is.
    PlainTexture,
    SoundEffect,
    Song,
    Video,
    Font,
    BitmapFont,
    Data,
    Model,
    Effect,
    Xact,
    /// No kind builds these. It holds what they make, in the plural.
    Missing(&'static str),
}

use Processor::*;

impl Processor {
    /// The name of the kind that does its work.
    pub fn kind(self) -> Option<&'static str> {
        Some(match self {
            Texture | ModelTexture | PlainTexture => "texture",
            SoundEffect => "sound-effect",
            Song => "song",
            Video => "video",
            Font => "font",
            BitmapFont => "bitmap-font",
            Data => "data",
            Model => "model",
            Effect => "effect",
            Xact => "xact",
            Missing(_) => return None,
        })
    }
}

const MATERIALS: Processor = Missing("materials of their own");

/// Each importer, with its default processor and the usual extensions that choose it.
const IMPORTERS: [(&str, Processor, &[&str]); 15] = [
    (
        "TextureImporter",
        Texture,
        &["png", "jpg", "jpeg", "bmp", "tga", "dds", "gif", "hdr", "tif", "tiff", "webp"],
    ),
    ("WavImporter", SoundEffect, &["wav"]),
    ("Mp3Importer", Song, &["mp3"]),
    ("OggImporter", Song, &["ogg"]),
    ("WmaImporter", Song, &["wma"]),
    ("FontDescriptionImporter", Font, &["spritefont"]),
    ("XmlImporter", Data, &["xml"]),
    ("FbxImporter", Model, &["fbx"]),
    ("XImporter", Model, &["x"]),
    ("OpenAssetImporter", Model, &["dae", "gltf", "glb", "obj", "3ds", "blend", "ply", "stl"]),
    ("EffectImporter", Effect, &["fx"]),
    ("H264Importer", Video, &["mp4"]),
    ("WmvImporter", Video, &["wmv"]),
    ("VideoImporter", Video, &["ogv"]),
    ("XactImporter", Xact, &["xap"]),
];

/// The `MG` names are those of MonoGame 3's add-in for XNA.
const PROCESSORS: [(&str, Processor); 21] = [
    ("TextureProcessor", Texture),
    ("SpriteTextureProcessor", Texture),
    ("MGTextureProcessor", Texture),
    ("ModelTextureProcessor", ModelTexture),
    ("SoundEffectProcessor", SoundEffect),
    ("MGSoundEffectProcessor", SoundEffect),
    ("SongProcessor", Song),
    ("MGSongProcessor", Song),
    ("FontDescriptionProcessor", Font),
    ("LocalizedFontProcessor", Font),
    ("MGSpriteFontDescriptionProcessor", Font),
    ("FontTextureProcessor", BitmapFont),
    ("MGSpriteFontTextureProcessor", BitmapFont),
    ("PassThroughProcessor", Data),
    ("ModelProcessor", Model),
    ("MaterialProcessor", MATERIALS),
    ("MGMaterialProcessor", MATERIALS),
    ("EffectProcessor", Effect),
    ("MGEffectProcessor", Effect),
    ("VideoProcessor", Video),
    ("XactProcessor", Xact),
];

/// The code of refusals that MGCB might not share.
pub(crate) const CUSTOM: &str = "custom-part";
/// Likewise.
pub(crate) const UNSUPPORTED: &str = "unsupported";

/// What builds `source`. `None` leaves that to the compiler, which knows more extensions.
pub(crate) fn choose(
    recipe: &Recipe,
    source: &Utf8Path,
    has_references: bool,
) -> Result<Option<Processor>> {
    let by_importer = match &recipe.importer {
        Some(name) => Some(find("importer", name, IMPORTERS.iter().map(|it| (it.0, it.1)))?),
        None => {
            let extension = source.extension().unwrap_or_default().to_ascii_lowercase();
            let importer = IMPORTERS.iter().find(|it| it.2.contains(&extension.as_str()));
            importer.map(|it| it.1)
        }
    };
    let named = recipe.processor.as_ref();
    let named = named.map(|name| find("processor", name, PROCESSORS.into_iter()));
    let chosen = match (named.transpose()?, by_importer) {
        (Some(Data), Some(Texture)) => Some(PlainTexture),
        (named, by_importer) => named.or(by_importer),
    };
    match chosen {
        Some(Missing(things)) => {
            let error = Diagnostic::error(UNSUPPORTED, format!("{things} cannot be built"));
            Err(with_handover_help(error))
        }
        _ if by_importer.is_none() && has_references => {
            let extension = source.extension().unwrap_or_default();
            let message = format!("`.{extension}` files need a custom importer, which needs .NET");
            Err(with_handover_help(Diagnostic::error(CUSTOM, message)))
        }
        _ => Ok(chosen),
    }
}

fn find(
    role: &str,
    name: &Word,
    mut stock: impl Iterator<Item = (&'static str, Processor)>,
) -> Result<Processor> {
    let found = stock.find(|(known, _)| known.eq_ignore_ascii_case(name.text.trim()));
    found.map(|(_, processor)| processor).ok_or_else(|| {
        let message = format!("`{}` is a custom {role}, which needs .NET", name.text);
        with_handover_help(Diagnostic::error(CUSTOM, message))
    })
}

pub(crate) fn with_handover_help(error: Diagnostic) -> Diagnostic {
    error.with_help("`--mgcb PROGRAM` has your MGCB build just such items")
}
