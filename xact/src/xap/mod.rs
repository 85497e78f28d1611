//! Reads the project files of Microsoft's editor.

mod settings;
mod sounds;
mod syntax;

use std::collections::{HashMap, HashSet};

use cna_formats::xact::{Fade, InstanceLimit, Volume, WaveBank};
use cna_pipeline::{Diagnostic, Result, Text};
use cna_processors::audio::{BankEncoding, adpcm};

use self::syntax::Node;
use crate::project::{Built, Project, WavePlan, WaveSource, stem};

/// Keys and sections that concern only the editor, C++ headers or the Xbox, or that repeat another.
/// Names that have "Last Modified" or "Last Revised" in them do too.
const PASSED_OVER: &[&str] = &[
    "audition sync disabled",
    "bank index",
    "beats per minute",
    "beats per minute frequency",
    "cache",
    "comment",
    "compression preset id",
    "content version",
    "effect entry",
    "effect name",
    "exclude category names",
    "exclude cue names",
    "exclude variable names",
    "external",
    "file",
    "filter frequency",
    "filter mode",
    "filter q factor",
    "find best quality",
    "global",
    "header file",
    "high freq cut",
    "index",
    "internal",
    "line color",
    "linger",
    "loop",
    "maximum",
    "minimum",
    "monitored",
    "name",
    "new variation on loop",
    "options",
    "parameter preset",
    "property",
    "random recurrence",
    "release",
    "relative event index",
    "relative to start",
    "samples per block",
    "seek tables",
    "sound index",
    "target sample rate",
    "time",
    "transition type",
    "type",
    "value",
    "variable index",
    "variation",
    "variation table type",
    "variation type",
    "version",
    "viewable",
    "weight max",
    "weight min",
    "windows bank path edited",
    "wma quality",
    "xbox bank path edited",
    "xbox file",
    "xbox format tag",
    "xma quality",
];

pub fn parse(text: &Text) -> Result<Project> {
    let root = syntax::parse(text)?;
    if !root.key("Signature").is_some_and(|it| it.value().to_uppercase().starts_with("XACT")) {
        return Err(root.error("the file is not an XACT project: it has no `Signature = XACT3;`"));
    }
    let (global, mut project) = (root.required("Global Settings")?, Project::default());
    let (settings, names) = settings::read(global)?;
    let own_stem = text.path().file_stem().unwrap_or_default();
    project.settings = Some(built(global, "xgs", own_stem, settings));

    let presets = presets(global, &mut project.warnings)?;
    for section in root.sections("Wave Bank") {
        let plan = wave_bank(section, &presets)?;
        project.wave_banks.push(built(section, "xwb", &plan.bank.name.clone(), plan));
    }
    let reader = sounds::Reader::new(&names, &project.wave_banks);
    for section in root.sections("Sound Bank") {
        let bank = reader.bank(section)?;
        project.sound_banks.push(built(section, "xsb", &bank.name.clone(), bank));
    }

    let (mut unused, mut seen) = (Vec::new(), HashSet::new());
    root.unused(&mut unused);
    for (node, is_section) in unused {
        let name = node.name.to_lowercase();
        if PASSED_OVER.contains(&&*name)
            || name.contains("last modified")
            || name.contains("last revised")
        {
            continue;
        }
        if is_section {
            let message = format!("`{}` is not supported here", node.name);
            return Err(Diagnostic::error("xact-unsupported", message)
                .at(&node.span())
                .with_help("remove it"));
        }
        // One warning stands for all of a name.
        if seen.insert(name) {
            let message = format!("`{}` is not known here, and has no effect", node.name);
            project.warnings.push(Diagnostic::warning("xap-unknown-key", message).at(&node.span()));
        }
    }
    Ok(project)
}

fn built<T>(section: &Node, extension: &str, default: &str, content: T) -> Built<T> {
    let file = section.key("Windows File").or_else(|| section.key("File"));
    let stem = file.map(|file| stem(file.value(), extension)).filter(|stem| !stem.is_empty());
    Built { stem: stem.unwrap_or(default).to_owned(), content, span: Some(section.span()) }
}

/// Things by their names, which the editor keeps apart by letter case.
struct Names<'a, T>(&'static str, HashMap<&'a str, T>);

impl<'a, T> Names<'a, T> {
    /// The first of each name wins.
    fn new(noun: &'static str, entries: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut names = HashMap::new();
        for (name, value) in entries {
            names.entry(name).or_insert(value);
        }
        Self(noun, names)
    }

    fn find(&self, key: &Node) -> Result<&T> {
        self.1
            .get(key.value())
            .ok_or_else(|| key.error(format!("there is no {} `{}`", self.0, key.value())))
    }
}

fn presets<'a>(
    global: &Node<'a>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Names<'a, BankEncoding>> {
    let mut presets = vec![("<none>", BankEncoding::Auto), ("", BankEncoding::Auto)];
    for preset in global.sections("Compression Preset") {
        let encoding = match preset.whole("PC Format Tag")? {
            0_u16 | 1 => BankEncoding::Auto,
            2 => {
                let block = preset.whole_or("Samples Per Block", adpcm::FRAMES_PER_BLOCK.into())?;
                let error = || {
                    preset.error(format!("`Samples Per Block` is one of {:?}", adpcm::BLOCK_SIZES))
                };
                adpcm::BLOCK_SIZES
                    .contains(&block)
                    .then_some(BankEncoding::Adpcm(block))
                    .ok_or_else(error)?
            }
            _ => {
                let message = "only Microsoft's tools encode xWMA, so this preset's waves are ADPCM, which is larger";
                let help = "choose ADPCM in the preset, which FNA and MonoGame play too";
                warnings.push(
                    Diagnostic::warning("xact-xwma", message).at(&preset.span()).with_help(help),
                );
                BankEncoding::Adpcm(adpcm::FRAMES_PER_BLOCK)
            }
        };
        presets.push((preset.word("Name")?.value(), encoding));
    }
    Ok(Names::new("compression preset", presets))
}

fn wave_bank(section: &Node, presets: &Names<BankEncoding>) -> Result<WavePlan> {
    let encoding = |node: &Node| {
        node.key("Compression Preset Name").map(|key| presets.find(key).copied()).transpose()
    };
    let mut bank = WaveBank::new(section.word("Name")?.value().into(), section.flag("Streaming")?);
    bank.has_names = section.flag("Entry Names")?;
    bank.is_compact = section.flag("Compact")?;
    bank.alignment = bank.alignment.max(section.whole::<u16>("Alignment")?.into());
    let shared = encoding(section)?.unwrap_or_default();
    let wave = |wave: &Node| {
        let file = wave.word("File")?;
        Ok(WaveSource {
            name: wave.word("Name")?.value().into(),
            file: file.value().into(),
            encoding: encoding(wave)?.unwrap_or(shared),
            span: file.span(),
        })
    };
    Ok(WavePlan { bank, waves: section.sections("Wave").map(wave).collect::<Result<_>>()? })
}

/// A key in hundredths of a decibel.
fn volume(section: &Node, key: &str) -> Result<Volume> {
    section.number_or(key, 0.0).map(|hundredths| Volume::from_decibels(hundredths / 100.0))
}

fn fade(section: &Node) -> Result<Fade> {
    let Some(it) = section.section("Crossfade") else { return Ok(Fade::default()) };
    Ok(Fade {
        fade_in: it.whole("Fade In")?,
        fade_out: it.whole("Fade Out")?,
        curve: it.coded("Crossfade Type")?,
    })
}

fn limit(section: &Node) -> Result<Option<InstanceLimit>> {
    let Some(it) = section.section("Instance Limit") else { return Ok(None) };
    Ok(Some(InstanceLimit {
        max: it.whole_or("Max Instances", 255)?,
        when_full: it.coded("Behavior")?,
        fade: fade(it)?,
    }))
}
