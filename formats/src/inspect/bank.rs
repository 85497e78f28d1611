//! The facts about XACT's files.

use super::Facts;
use super::effect::record;
use crate::xact::*;

/// Describes global settings, a sound bank or a wave bank.
pub fn inspect_bank(bank: &Bank) -> Facts {
    let header = bank.header();
    let (kind, fields) = match bank {
        Bank::Settings(it) => ("XACT global settings", settings(it)),
        Bank::Sounds(it) => ("XACT sound bank", sounds(it)),
        Bank::Waves(it) => ("XACT wave bank", waves(it)),
    };
    let common = [
        ("type", kind.into()),
        ("content_version", header.content_version.into()),
        ("big_endian", (header.byte_order == ByteOrder::Big).into()),
    ];
    Facts::Record(common.into_iter().chain(fields).collect())
}

type Fields = Vec<(&'static str, Facts)>;

fn limit(limit: InstanceLimit) -> Facts {
    (limit.max != u8::MAX).then_some(limit.max).into()
}

fn settings(settings: &GlobalSettings) -> Fields {
    let category = |it: &Category| {
        let parent = it.parent.map(|parent| &*settings.categories[usize::from(parent)].name);
        record([
            ("name", it.name.as_str().into()),
            ("parent", parent.into()),
            ("decibels", it.volume.rounded().into()),
            ("limit", limit(it.limit)),
        ])
    };
    let variable = |it: &Variable| {
        let range = it.range.into_iter().collect();
        record([
            ("name", it.name.as_str().into()),
            ("global", (!it.is_per_cue).into()),
            ("initial", it.initial.into()),
            ("range", range),
        ])
    };
    let curve = |it: &Curve| {
        let variable = settings.variables[usize::from(it.variable)].name.as_str();
        record([
            ("variable", variable.into()),
            ("sets", it.parameter.name().into()),
            ("points", it.points.len().into()),
        ])
    };
    let reverb = |values: [f32; 22]| {
        Facts::Record(
            REVERB_PARAMETERS
                .iter()
                .zip(values)
                .map(|(it, value)| (it.name, value.into()))
                .collect(),
        )
    };
    vec![
        ("categories", settings.categories.iter().map(category).collect()),
        ("variables", settings.variables.iter().map(variable).collect()),
        ("curves", settings.curves.iter().map(curve).collect()),
        ("reverb", settings.reverb.map(reverb).into()),
    ]
}

fn sounds(bank: &SoundBank) -> Fields {
    let cue = |it: &Cue| {
        let is_interactive = matches!(it.choice, Choice::Interactive(_)).then_some(true);
        record([
            ("name", it.name.as_str().into()),
            ("sounds", it.choice.sounds().into_iter().collect()),
            ("interactive", is_interactive.into()),
            ("limit", limit(it.limit.unwrap_or_default())),
        ])
    };
    let sound = |it: &Sound| {
        let waves = it.plays().flat_map(|play| &play.waves).map(|wave| wave.item);
        record([
            ("category", it.category.into()),
            ("decibels", it.volume.rounded().into()),
            ("tracks", it.tracks.len().into()),
            (
                "waves",
                waves
                    .map(|it| format!("{}/#{}", bank.wave_banks[usize::from(it.bank)], it.wave))
                    .collect(),
            ),
        ])
    };
    vec![
        ("name", bank.name.as_str().into()),
        ("wave_banks", bank.wave_banks.iter().map(String::as_str).collect()),
        ("cues", bank.cues.iter().map(cue).collect()),
        ("sounds", bank.sounds.iter().map(sound).collect()),
    ]
}

fn waves(bank: &WaveBank) -> Fields {
    let wave = |it: &Wave| {
        let (format, looped) = (it.format.unpack(), [it.loop_start, it.loop_length]);
        record([
            ("name", bank.has_names.then_some(it.name.as_str()).into()),
            ("codec", format.codec_name().into()),
            ("channels", format.channels.into()),
            ("sample_rate", format.sample_rate.into()),
            ("frames", it.frames.into()),
            ("loop", (it.loop_length > 0).then(|| Facts::from_iter(looped)).into()),
        ])
    };
    vec![
        ("name", bank.name.as_str().into()),
        ("streaming", bank.is_streaming.into()),
        ("compact", bank.is_compact.into()),
        ("waves", bank.waves.iter().map(wave).collect()),
    ]
}
