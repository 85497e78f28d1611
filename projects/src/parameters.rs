//! Processors' parameters, as the settings of `content.toml`.

use cna_pipeline::{Diagnostic, Result, Setting};
use serde_json::{Value, json};

use crate::listing::Word;
use crate::parts::{Processor, UNSUPPORTED, with_handover_help};

#[derive(Clone, Copy, PartialEq)]
enum TextureFormat {
    Color,
    Color16Bit,
    NoChange,
    Dxt,
    /// Whatever suits the platform.
    Compressed,
    MobileOnly,
}

const TEXTURE_FORMATS: [(&str, TextureFormat); 10] = [
    ("Color", TextureFormat::Color),
    ("Color16Bit", TextureFormat::Color16Bit),
    ("NoChange", TextureFormat::NoChange),
    ("DxtCompressed", TextureFormat::Dxt),
    ("Compressed", TextureFormat::Compressed),
    ("Etc1Compressed", TextureFormat::MobileOnly),
    ("EtcCompressed", TextureFormat::MobileOnly),
    ("PvrCompressed", TextureFormat::MobileOnly),
    ("AtcCompressed", TextureFormat::MobileOnly),
    ("AstcCompressed", TextureFormat::MobileOnly),
];

const DEFAULT_EFFECTS: [(&str, &str); 5] = [
    ("BasicEffect", "basic"),
    ("SkinnedEffect", "skinned"),
    ("AlphaTestEffect", "alpha-test"),
    ("DualTextureEffect", "dual-texture"),
    ("EnvironmentMapEffect", "environment-map"),
];

/// What the meaning of parameters depends on.
#[derive(Clone, Copy)]
pub(crate) struct Circumstances {
    /// Whether the project is MGCB's, not XNA's.
    pub is_mgcb: bool,
    pub is_mobile: bool,
    pub is_dds: bool,
}

/// Translates the parameters of one item.
pub(crate) struct Translator {
    processor: Processor,
    circumstances: Circumstances,
    pub settings: Vec<Setting>,
    /// Warnings and notes, which are the same for every item that they concern.
    pub remarks: Vec<Diagnostic>,
}

impl Translator {
    pub fn run(
        processor: Processor,
        parameters: &[(String, Word)],
        circumstances: Circumstances,
    ) -> Result<Self> {
        let mut translator =
            Self { processor, circumstances, settings: Vec::new(), remarks: Vec::new() };
        let is_given = |name: &str| parameters.iter().any(|it| it.0.eq_ignore_ascii_case(name));
        for (name, text) in presets(processor, circumstances).iter().filter(|it| !is_given(it.0)) {
            let text = text.to_string();
            translator.parameter(name, &Word { text, span: None })?;
        }
        if processor == Processor::Model && circumstances.is_mgcb {
            translator.settings.push(Setting::new("fbx-like", "mgcb"));
        }
        // Switching the key off must override its colour, whichever the project gives first.
        let (switch, others): (Vec<_>, Vec<_>) =
            parameters.iter().partition(|it| it.0.eq_ignore_ascii_case("ColorKeyEnabled"));
        for (name, value) in others.into_iter().chain(switch) {
            translator.parameter(name, value)?;
        }
        Ok(translator)
    }

    fn parameter(&mut self, name: &str, value: &Word) -> Result<()> {
        use Processor::*;
        let is_model = self.processor == Model;
        let is_texture = matches!(self.processor, Texture | ModelTexture | PlainTexture);
        let has_textures = is_texture || is_model;
        let is_font = matches!(self.processor, Font | BitmapFont);
        let boolean = || value.boolean(name).map(Value::from);
        let (key, setting) = match name.to_ascii_lowercase().as_str() {
            "colorkeycolor" if has_textures => ("color-key", json!(color(name, value)?)),
            "colorkeyenabled" if has_textures => match value.boolean(name)? {
                true => return Ok(()),
                false => ("color-key", false.into()),
            },
            "generatemipmaps" if has_textures => ("mipmaps", boolean()?),
            "resizetopoweroftwo" if is_texture => ("power-of-two", boolean()?),
            "makesquare" if is_texture => ("square", boolean()?),
            "premultiplyalpha" if is_texture || is_font => ("premultiply", boolean()?),
            "textureformat" if has_textures || is_font => {
                let format = self.texture_format(name, value)?;
                match (is_font, format) {
                    (true, TextureFormat::Dxt) => ("font-format", "dxt3".into()),
                    (true, _) => ("font-format", "color".into()),
                    (false, TextureFormat::Dxt) => ("format", "dxt".into()),
                    (false, TextureFormat::Color16Bit) => ("format", "16-bit".into()),
                    (false, TextureFormat::NoChange) => ("format", "source".into()),
                    // MGCB's editor writes `Color` for every image, and MGCB keeps DDS blocks anyway.
                    (false, _) if self.circumstances.is_dds => ("format", "auto".into()),
                    (false, _) => ("format", "color".into()),
                }
            }
            "scale" if is_model => ("scale", number(name, value)?),
            "rotationx" if is_model => ("rotation-x", number(name, value)?),
            "rotationy" if is_model => ("rotation-y", number(name, value)?),
            "rotationz" if is_model => ("rotation-z", number(name, value)?),
            "swapwindingorder" if is_model => ("swap-winding", boolean()?),
            "generatetangentframes" if is_model => ("tangents", boolean()?),
            "premultiplyvertexcolors" if is_model => ("premultiply-vertex-colors", boolean()?),
            "premultiplytexturealpha" if is_model => ("premultiply", boolean()?),
            "resizetexturestopoweroftwo" if is_model => ("power-of-two", boolean()?),
            "defaulteffect" if is_model => {
                ("default-effect", value.choose(name, &DEFAULT_EFFECTS)?.into())
            }
            "defines" if self.processor == Effect => ("defines", defines(&value.text).collect()),
            "debugmode" if self.processor == Effect => {
                let choices = [("Auto", true), ("Optimize", true), ("Debug", false)];
                ("optimize", value.choose(name, &choices)?.into())
            }
            "firstcharacter" if self.processor == BitmapFont => {
                ("first-character", json!(character(name, value)?))
            }
            "videosoundtracktype" if self.processor == Video => {
                let choices = [
                    ("Music", "music"),
                    ("Dialog", "dialog"),
                    ("MusicAndDialog", "music-and-dialog"),
                ];
                ("soundtrack", value.choose(name, &choices)?.into())
            }
            "quality" if matches!(self.processor, SoundEffect | Song) => {
                let choices = [("Best", "best"), ("Medium", "medium"), ("Low", "low")];
                ("quality", value.choose(name, &choices)?.into())
            }
            _ => {
                let kind = self.processor.kind().unwrap_or_default();
                let message = format!("`{name}` means nothing for a {kind}, and is passed over");
                let warning = Diagnostic::warning("unknown-parameter", message);
                self.remarks.push(warning.maybe_at(value.span.as_ref()));
                return Ok(());
            }
        };
        let key = match key {
            "color-key" | "mipmaps" | "format" | "premultiply" | "power-of-two" if is_model => {
                format!("texture-{key}")
            }
            _ => key.to_owned(),
        };
        self.settings.push(Setting { span: value.span.clone(), ..Setting::new(key, setting) });
        Ok(())
    }

    /// Reads a format, and settles those that depend on the platform.
    fn texture_format(&mut self, name: &str, value: &Word) -> Result<TextureFormat> {
        match value.choose(name, &TEXTURE_FORMATS)? {
            TextureFormat::MobileOnly => {
                let message = format!("the mobile format {} is not supported", value.text);
                let error = Diagnostic::error(UNSUPPORTED, message);
                Err(with_handover_help(error.with_note("Color works everywhere")))
            }
            TextureFormat::Compressed if self.circumstances.is_mobile => {
                let message =
                    "`Compressed` textures and fonts are built as Color for this platform";
                let note = Diagnostic::note("mobile-compression", message)
                    .with_note("ETC and PVRTC are not supported");
                self.remarks.push(note.maybe_at(value.span.as_ref()));
                Ok(TextureFormat::Color)
            }
            TextureFormat::Compressed => Ok(TextureFormat::Dxt),
            format => Ok(format),
        }
    }
}

/// The defaults of a processor, where they may not be those of its kind.
fn presets(
    processor: Processor,
    circumstances: Circumstances,
) -> &'static [(&'static str, &'static str)] {
    match processor {
        // A game casts its models' effects, so they are never chosen for it.
        Processor::Model if circumstances.is_mgcb => &[
            ("DefaultEffect", "BasicEffect"),
            ("TextureFormat", "Compressed"),
            ("ColorKeyColor", "0,0,0,0"),
        ],
        Processor::Model => &[("DefaultEffect", "BasicEffect")],
        Processor::Font => &[("TextureFormat", "Compressed")],
        Processor::ModelTexture => {
            &[("TextureFormat", "DxtCompressed"), ("GenerateMipmaps", "True")]
        }
        Processor::PlainTexture => &[
            ("TextureFormat", "NoChange"),
            ("ColorKeyEnabled", "False"),
            ("PremultiplyAlpha", "False"),
        ],
        _ => &[],
    }
}

/// Reads `255,0,255,255` or `{R:255 G:0 B:255 A:255}`.
fn color(name: &str, value: &Word) -> Result<[u8; 4]> {
    let is_padding = |c: char| c.is_whitespace() || ",;{}RGBA:".contains(c);
    let numbers = value.text.split(is_padding).filter(|it| !it.is_empty());
    let numbers: Option<Vec<u8>> = numbers.map(|it| it.parse().ok()).collect();
    let color = numbers.and_then(|numbers| numbers.try_into().ok());
    color.ok_or_else(|| value.invalid(name, "four numbers up to 255, as in 255,0,255,255"))
}

/// Reads `FOG;LIGHTS=3`.
pub fn defines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let entries = text.split(';').filter(|it| !it.trim().is_empty());
    let entries = entries.map(|it| it.split_once('=').unwrap_or((it, "1")));
    entries.map(|(name, value)| (name.trim(), value.trim()))
}

fn number(name: &str, value: &Word) -> Result<Value> {
    let number = value.text.trim().parse().ok().and_then(serde_json::Number::from_f64);
    number.map(Value::Number).ok_or_else(|| value.invalid(name, "a number, as in 0.5"))
}

/// The usual value is a space, which the readers have trimmed away.
fn character(name: &str, value: &Word) -> Result<char> {
    match value.text.as_str() {
        "" => Ok(' '),
        text => text.parse().map_err(|_| value.invalid(name, "one character")),
    }
}
