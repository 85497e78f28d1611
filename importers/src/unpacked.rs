//! The sources that only `unpack` makes: font metrics, original textures, effect binaries, and
//! links to songs and videos.

use cna_formats::effect::{self, EffectError};
use cna_formats::{
    Effect, EffectKind, Glyph, Rectangle, Song, SpriteFont, Texture2D, Value, Vector3, Video,
    VideoSoundtrackType, mgfx, xnb,
};
use cna_pipeline::{Context, Diagnostic, Importer, NoSettings, Result, Source, Text, Utf8PathBuf};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

/// Extensions of the files that lie beside an unpacked picture.
pub const SIDECAR_EXTENSIONS: &[&str] = &["metrics", "original"];

fn parse<T: DeserializeOwned>(text: &Text) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        Diagnostic::error("toml-syntax", error.message())
            .at(&text.span(error.span().unwrap_or(0..0)))
    })
}

/// The file beside the source that has its name and this extension.
fn sidecar(extension: &str, remedy: &str, context: &mut Context) -> Result<Utf8PathBuf> {
    let path = context.source_path().with_extension(extension);
    let missing = || {
        Diagnostic::error("sidecar-missing", format!("this picture needs {path}, which is missing"))
            .with_help(format!("copy it from the unpacked folder, or {remedy}"))
    };
    context.find("", path.as_str())?.ok_or_else(missing)
}

/// The texture that the source was unpacked from.
pub fn original_texture(context: &mut Context) -> Result<Texture2D> {
    let path = sidecar("original", "take `keep-original` out of its rule", context)?;
    let texture = xnb::read(&context.read(&path)?).map_err(|error| error.to_string());
    let texture =
        texture.and_then(|xnb| xnb.root.try_into().map_err(|_| "it is not a texture".to_owned()));
    texture.map_err(|reason| {
        Diagnostic::error("sidecar-damaged", reason).in_file(path).with_help("unpack it again")
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Metrics {
    line_spacing: i32,
    spacing: f32,
    default_character: Option<Spanned<char>>,
    glyphs: Vec<GlyphMetrics>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GlyphMetrics {
    character: Spanned<char>,
    bounds: Spanned<[i32; 4]>,
    cropping: [i32; 4],
    kerning: [f32; 3],
}

/// The font that the `.metrics` file beside the source describes, with `texture` as its sheet.
pub fn font_on_sheet(texture: Texture2D, context: &mut Context) -> Result<SpriteFont> {
    let path = sidecar("metrics", "build the picture as a texture", context)?;
    let text = context.read_text(path)?;
    let Metrics { line_spacing, spacing, default_character, mut glyphs } = parse(&text)?;
    let mistake = |range, message: String| {
        Err(Diagnostic::error("font-metrics", message).at(&text.span(range)))
    };
    // The runtimes find a character by bisection.
    glyphs.sort_by_key(|glyph| *glyph.character.get_ref());
    if let Some([_, again]) = glyphs.array_windows().find(|[a, b]| a.character == b.character) {
        return mistake(again.character.span(), "this character has two glyphs".into());
    }
    if let Some(default) =
        default_character.as_ref().filter(|it| glyphs.iter().all(|glyph| glyph.character != **it))
    {
        return mistake(default.span(), "the default character has no glyph".into());
    }
    for glyph in &glyphs {
        let [x, y, width, height] = glyph.bounds.get_ref().map(i64::from);
        if x.min(y).min(width).min(height) < 0
            || x + width > texture.width.into()
            || y + height > texture.height.into()
        {
            let message =
                format!("this glyph lies outside the {} x {} sheet", texture.width, texture.height);
            return mistake(glyph.bounds.span(), message);
        }
    }
    let rectangle = |[x, y, width, height]: [i32; 4]| Rectangle::new(x, y, width, height);
    let glyphs = glyphs.into_iter().map(
        |GlyphMetrics { character, bounds, cropping, kerning: [x, y, z] }| Glyph {
            character: character.into_inner(),
            bounds: rectangle(bounds.into_inner()),
            cropping: rectangle(cropping),
            kerning: Vector3 { x, y, z },
        },
    );
    let default_character = default_character.map(Spanned::into_inner);
    Ok(SpriteFont { texture, glyphs: glyphs.collect(), line_spacing, spacing, default_character })
}

/// Imports an effect that is already compiled, as it is.
#[derive(Debug, Clone, Copy)]
pub struct EffectBinaryImporter;

impl Importer for EffectBinaryImporter {
    type Settings = NoSettings;
    type Output = Effect;

    fn import(&self, source: Source, _: &NoSettings, context: &mut Context) -> Result<Effect> {
        let effect = Effect { bytecode: source.bytes };
        let fault = match effect.kind() {
            EffectKind::Xna | EffectKind::Direct3D9 => match effect::read(&effect.bytecode) {
                Err(error @ EffectError::Damaged { .. }) => Some(error.to_string()),
                _ => None,
            },
            EffectKind::Mgfx => match mgfx::read(&effect.bytecode) {
                Err(error) if !error.is_unsupported() => Some(error.to_string()),
                _ => None,
            },
            // Other kinds, such as the Xbox 360's, are taken on trust.
            EffectKind::Unknown => effect.bytecode.is_empty().then(|| "the file is empty".into()),
        };
        // The readers take what they do not know for damage, and a game may well load that.
        if let Some(fault) = fault {
            let warning = Diagnostic::warning("damaged-file", fault);
            context.report(warning.with_help("if the game cannot load it, copy it afresh"));
        }
        Ok(effect)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "kebab-case", deny_unknown_fields)]
enum MediaLink {
    Song {
        file: String,
        milliseconds: u32,
    },
    Video {
        file: String,
        milliseconds: u32,
        width: u32,
        height: u32,
        frames_per_second: f32,
        soundtrack: VideoSoundtrackType,
    },
}

/// Imports a `.media` file: a `Song` or `Video` that names a file which is shipped by itself.
#[derive(Debug, Clone, Copy)]
pub struct MediaLinkImporter;

impl Importer for MediaLinkImporter {
    type Settings = NoSettings;
    type Output = Value;

    fn import(&self, source: Source, _: &NoSettings, _: &mut Context) -> Result<Value> {
        Ok(match parse(&source.into_text()?)? {
            MediaLink::Song { file, milliseconds } => {
                Song { file, duration_ms: milliseconds }.into()
            }
            MediaLink::Video {
                file,
                milliseconds,
                width,
                height,
                frames_per_second,
                soundtrack,
            } => Video {
                file,
                duration_ms: milliseconds,
                width,
                height,
                frames_per_second,
                soundtrack,
            }
            .into(),
        })
    }
}
