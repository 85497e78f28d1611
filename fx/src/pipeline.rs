//! The parts that build `.fx` files in a content pipeline.

use std::collections::BTreeMap;

use cna_formats::{Effect, Profile, Target, Value};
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

/// Old effects have comments in every code page. HLSL itself is ASCII, so those do no harm.
fn decode(path: &Utf8Path, bytes: &[u8]) -> Result<SourceFile> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    Ok(SourceFile::new(path.as_str(), &Text::decode(path, text.as_bytes())?))
}

/// How effects are built.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct EffectSettings {
    /// The runtime that will load the effect.
    pub target: Target,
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
        Self { target, profile, defines: BTreeMap::new(), optimize, preshaders }
    }
}

impl Settings for EffectSettings {}

impl EffectSettings {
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
        if settings.target == Target::MonoGame {
            let error = Diagnostic::error(
                "effect-format",
                "MonoGame needs effects in its MGFX format, and only Direct3D 9 effects can be built",
            );
            return Err(error.with_help(
                "build with `--target fna`, or pass `--mgcb` to have MGCB build the effects",
            ));
        }
        let output = crate::compile(&source, &settings.options(), context)
            .map_err(|it| report(it, Severity::Error))?;
        for remark in output.remarks {
            let severity =
                if remark.code == Code::IgnoredState { Severity::Warning } else { Severity::Note };
            context.report(report(remark, severity));
        }
        let bytecode = cna_writers::effect::to_xna_vec(&output.effect).map_err(|error| {
            Diagnostic::error(Code::TooComplex.name(), error).with_help("set `preshaders = false`")
        })?;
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
