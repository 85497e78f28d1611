//! What both kinds of project file come to.

use cna_formats::xact::{Action, GlobalSettings, SoundBank, WaveBank};
use cna_pipeline::{Diagnostic, Result, Span, Text, paths};
use cna_processors::audio::BankEncoding;

/// The extension of projects in TOML.
pub const EXTENSION: &str = "xact";

/// A project that has been read and checked. Its waves have not been looked for.
#[derive(Debug, Default)]
pub struct Project {
    /// The global settings, unless the project has none of its own.
    pub settings: Option<Built<GlobalSettings>>,
    /// The sound banks.
    pub sound_banks: Vec<Built<SoundBank>>,
    pub(crate) wave_banks: Vec<Built<WavePlan>>,
    /// What was passed over or approximated.
    pub warnings: Vec<Diagnostic>,
}

/// Something that becomes a file.
#[derive(Debug)]
pub struct Built<T> {
    /// The file's name, without folder or extension.
    pub stem: String,
    /// What it holds.
    pub content: T,
    pub(crate) span: Option<Span>,
}

#[derive(Debug)]
pub struct WavePlan {
    /// With no waves yet.
    pub bank: WaveBank,
    pub waves: Vec<WaveSource>,
}

#[derive(Debug)]
pub struct WaveSource {
    pub name: String,
    /// As the project writes it.
    pub file: String,
    pub encoding: BankEncoding,
    pub span: Span,
}

impl Project {
    /// Reads TOML if the file's name ends in `.xact`, and the editor's format otherwise.
    pub fn parse(text: &Text) -> Result<Self> {
        match paths::has_extension(text.path(), EXTENSION) {
            true => crate::form::parse(text),
            false => crate::xap::parse(text),
        }
    }
}

pub fn invalid(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("xact-invalid", message)
}

/// The last part of a path with either slash, less the extension that it is expected to have.
pub fn stem<'a>(path: &'a str, extension: &str) -> &'a str {
    let name = paths::file_name(path);
    if paths::has_extension(name, extension) { paths::split_extension(name).0 } else { name }
}

/// The name of a wave that is not given one: that of its file.
pub fn wave_name(file: &str) -> &str {
    paths::split_extension(paths::file_name(file)).0
}

/// Lists only the wave banks that sounds use, in the order of their first use, as XactBld does.
pub fn drop_unused_wave_banks(bank: &mut SoundBank) {
    let mut used = Vec::new();
    for event in bank.sounds.iter_mut().flat_map(|it| &mut it.tracks).flat_map(|it| &mut it.events)
    {
        let Action::Play(play) = &mut event.action else { continue };
        for wave in &mut play.waves {
            if !used.contains(&wave.item.bank) {
                used.push(wave.item.bank);
            }
            wave.item.bank = used.iter().take_while(|&&it| it != wave.item.bank).count() as u8;
        }
    }
    bank.wave_banks =
        used.into_iter().map(|index| bank.wave_banks[usize::from(index)].clone()).collect();
}
