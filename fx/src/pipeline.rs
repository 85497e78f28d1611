//! The parts that build `.fx` files in a content pipeline.

use std::collections::BTreeMap;

use cna_formats::{Effect, Platform, Profile, Target, Value};
use cna_pipeline::{
    Context, Diagnostic, Importer, NoSettings, Processor, Result, Settings, Severity, Source, Text,
    Utf8Path,
};
use serde::{Deserialize, Serialize};

use crate::{Code, Includes, Options, SourceFile};

/// The extensions of effects.
pub const EXTENSIONS: &[&str] = &["fx"];
/// The extensions of files that are only included.
pub const INCLUDE_EXTENSIONS: &[&str] = &["fxh", "hlsli"];

/// Reads an effect's text.
#[derive(Debug, Clone, Copy)]
pub struct EffectImporter;

impl Importer for EffectImporter {
    type Settings = NoSettings;
    type Output = SourceFile;

    fn import(&self, source: Source, _: &NoSettings, _: &mut Context) -> Result<SourceFile> {
        decode(&source.path, &source.bytes)
    }
}

/// Gives the text of the PBR effect, whatever the source.
#[derive(Debug, Clone, Copy)]
pub struct PbrImporter;

impl Importer for PbrImporter {
    type Settings = NoSettings;
    type Output = SourceFile;

    fn import(&self, _: Source, _: &NoSettings, _: &mut Context) -> Result<SourceFile> {
        Ok(crate::pbr_source())
    }
}

/// An effect's text. Old effects have comments in every code page. HLSL itself is ASCII, so those do no harm.
pub fn decode(path: &Utf8Path, bytes: &[u8]) -> Result<SourceFile> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    Ok(SourceFile::new(path.as_str(), &Text::decode(path, text.as_bytes())?))
}

/// How effects are built.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct EffectSettings {
    /// The runtime that will load the effect.
    pub target: Target,
    /// MonoGame's platform, if not DesktopGL.
    pub platform: Option<Platform>,
    /// Which shader models XNA allows.
    pub profile: Profile,
    /// Macros, by name.
    pub defines: BTreeMap<String, Replacement>,
    /// Whether to simplify arithmetic and fuse instructions.
    pub optimize: bool,
    /// Whether arithmetic on parameters alone may move to preshaders.
    pub preshaders: bool,
}

/// What a macro from the settings stands for.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Replacement {
    /// 1 or 0.
    Flag(bool),
    /// An integer.
    Integer(i64),
    /// A float.
    Float(f64),
    /// Any tokens.
    Text(String),
}

impl Default for EffectSettings {
    fn default() -> Self {
        let Options { target, profile, optimize, preshaders, .. } = Options::default();
        Self { target, platform: None, profile, defines: BTreeMap::new(), optimize, preshaders }
    }
}

impl Settings for EffectSettings {}

/// The refusal of an effect for one of MonoGame's platforms or profiles without OpenGL.
pub fn needs_other_bytecode(platform: &str) -> Diagnostic {
    let message =
        format!("effects for MonoGame on {platform} cannot be built, only those for OpenGL");
    Diagnostic::error("effect-format", message).with_help("build them with MonoGame's own tools")
}

impl EffectSettings {
    /// The bare effect in the target's format, and the remarks on it.
    pub fn compile(
        &self,
        source: &SourceFile,
        includes: &mut dyn Includes,
    ) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
        if let Some(platform) =
            self.platform.filter(|it| self.target == Target::MonoGame && !it.uses_opengl())
        {
            return Err(needs_other_bytecode(platform.title()));
        }
        let mut output = crate::compile(source, &self.options(), includes)
            .map_err(|it| report(it, Severity::Error))?;
        if self.target == Target::Fna {
            crate::effect::fna::adapt(&mut output.effect);
        }
        let bytes = match &output.mgfx {
            Some(effect) => cna_writers::mgfx::to_vec(effect)
                .map_err(|error| Diagnostic::error(Code::Internal.name(), error))?,
            None => cna_writers::effect::to_xna_vec(&output.effect).map_err(|error| {
                Diagnostic::error(Code::TooComplex.name(), error)
                    .with_help("set `preshaders = false`")
            })?,
        };
        let remarks = output.remarks.into_iter().map(|remark| match remark.code {
            Code::IgnoredState | Code::Approximated => report(remark, Severity::Warning),
            _ => report(remark, Severity::Note),
        });
        Ok((bytes, remarks.collect()))
    }

    fn options(&self) -> Options {
        let defines = self.defines.iter().map(|(name, value)| {
            let text = match value {
                Replacement::Flag(flag) => u8::from(*flag).to_string(),
                Replacement::Integer(number) => number.to_string(),
                Replacement::Float(number) => format!("{number:?}"),
                Replacement::Text(text) => text.clone(),
            };
            (name.clone(), text)
        });
        let Self { target, profile, optimize, preshaders, .. } = *self;
        Options {
            target,
            profile,
            defines: defines.collect(),
            optimize,
            preshaders,
            ..Options::default()
        }
    }
}

/// Compiles an effect.
#[derive(Debug, Clone, Copy)]
pub struct EffectProcessor;

impl Processor for EffectProcessor {
    type Settings = EffectSettings;
    type Input = SourceFile;
    type Output = Value;

    fn process(
        &self,
        source: SourceFile,
        settings: &EffectSettings,
        context: &mut Context,
    ) -> Result<Value> {
        let (bytecode, remarks) = settings.compile(&source, context)?;
        remarks.into_iter().for_each(|remark| context.report(remark));
        Ok(Effect { bytecode }.into())
    }
}

impl Includes for Context<'_> {
    fn open(&mut self, name: &str, from: &str) -> std::result::Result<Option<SourceFile>, String> {
        let folder = Utf8Path::new(from).parent().unwrap_or("".into());
        let file = self
            .find(folder, name)
            .and_then(|found| found.map(|path| decode(&path, &self.read(&path)?)).transpose());
        file.map_err(|error| format!("cannot include `{name}`: {}", error.message()))
    }
}

fn report(it: crate::Diagnostic, severity: Severity) -> Diagnostic {
    let diagnostic = Diagnostic::new(severity, it.code.name(), it.message).at(&Text::new(
        &*it.file.path,
        &*it.file.text,
    )
    .span(it.range));
    it.help.into_iter().fold(diagnostic, Diagnostic::with_help)
}
