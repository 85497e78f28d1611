//! The `Global Settings` section.

use cna_formats::xact::*;
use cna_pipeline::Result;

use super::syntax::Node;
use super::{Names, limit, volume};

/// How sound banks' sections reach the settings.
pub struct SettingsNames<'a> {
    pub categories: Names<'a, u16>,
    pub variables: Names<'a, u16>,
    pub presets: Names<'a, Vec<PresetCurve<'a>>>,
    /// The code of the reverb.
    pub effects: Names<'a, u32>,
}

/// One curve of an RPC preset.
pub struct PresetCurve<'a> {
    pub name: &'a str,
    pub code: u32,
    /// Whether it is for a whole sound, and not for a track or the reverb.
    pub is_for_sound: bool,
}

pub fn read<'a>(global: &Node<'a>) -> Result<(GlobalSettings, SettingsNames<'a>)> {
    let mut settings = GlobalSettings::default();
    let names = |sections: &[&Node<'a>]| -> Result<Vec<_>> {
        sections.iter().map(|it| Ok(it.word("Name")?.value())).collect()
    };

    let sections: Vec<_> = global.sections("Category").collect();
    let categories = Names::new("category", names(&sections)?.into_iter().zip(0..u16::MAX));
    settings.categories =
        sections.iter().map(|it| category(it, &categories)).collect::<Result<_>>()?;

    // Engines know XACT's own variables by their places, so those come first whatever the order here.
    let mut variable_names = Variable::RESERVED.to_vec();
    for section in global.sections("Variable") {
        let (name, variable) = (section.word("Name")?.value(), variable(section)?);
        match Variable::RESERVED.iter().position(|&it| it == name) {
            Some(index) => settings.variables[index] = variable,
            None => {
                variable_names.push(name);
                settings.variables.push(variable);
            }
        }
    }
    let variables = Names::new("variable", variable_names.into_iter().zip(0..u16::MAX));

    let (mut effect_name, mut parameters) = (None, Vec::new());
    if let Some(effect) = global.section("Effect") {
        let sections: Vec<_> = effect.sections("Effect Parameter").collect();
        let values = sections.iter().map(|it| it.float("Value")).collect::<Result<Vec<_>>>()?;
        let message = format!(
            "an effect should have the {} parameters of Microsoft's reverb",
            REVERB_PARAMETERS.len()
        );
        settings.reverb = Some(values.try_into().map_err(|_| effect.error(message))?);
        (effect_name, parameters) = (Some(effect.word("Name")?.value()), names(&sections)?);
    }
    let parameters = Names::new("effect parameter", parameters.into_iter().zip(0..u8::MAX));

    let mut presets = Vec::new();
    for preset in global.sections("RPC") {
        let mut curves = Vec::new();
        for section in preset.sections("RPC Curve") {
            let name = section.key("Name").map_or("", Node::value);
            curves.push(PresetCurve {
                name,
                code: settings.curves.len() as u32,
                is_for_sound: section.flag("Sound")?,
            });
            settings.curves.push(curve(section, &variables, &parameters)?);
        }
        presets.push((preset.word("Name")?.value(), curves));
    }
    let (codes, reverb_code) = settings.curve_codes();
    presets
        .iter_mut()
        .flat_map(|(_, curves)| curves)
        .for_each(|it| it.code = codes[it.code as usize]);
    let effects = Names::new("effect", effect_name.map(|name| (name, reverb_code)));
    Ok((
        settings,
        SettingsNames {
            categories,
            variables,
            presets: Names::new("RPC preset", presets),
            effects,
        },
    ))
}

fn category(section: &Node, categories: &Names<u16>) -> Result<Category> {
    let parent = section.section("Category Entry").and_then(|entry| entry.key("Name"));
    Ok(Category {
        name: section.word("Name")?.value().into(),
        parent: parent.map(|name| categories.find(name).copied()).transpose()?,
        volume: volume(section, "Volume")?,
        limit: limit(section)?.unwrap_or_default(),
        is_public: section.flag("Public")?,
        is_background_music: section.flag("Background Music")?,
    })
}

fn variable(section: &Node) -> Result<Variable> {
    Ok(Variable {
        name: section.word("Name")?.value().into(),
        initial: section.float("Initial Value")?,
        range: [section.float("Min")?, section.float("Max")?],
        is_public: section.flag("Public")?,
        is_read_only: section.flag("Read Only")?,
        is_per_cue: !section.flag("Global")?,
        is_reserved: section.flag("Reserved")?,
    })
}

fn curve(section: &Node, variables: &Names<u16>, parameters: &Names<u8>) -> Result<Curve> {
    let parameter = match section.section("Effect Parameter Entry") {
        Some(entry) => Parameter::Reverb(*parameters.find(entry.word("Parameter Name")?)?),
        None => {
            let known = Parameter::OF_SOUNDS.get(section.whole::<usize>("Property")?);
            known.ok_or_else(|| section.error("a curve's `Property` is from 0 to 4"))?.0
        }
    };
    let point = |it: &Node| {
        Ok(CurvePoint { x: it.float("X")?, y: it.float("Y")?, shape: it.coded("Curve")? })
    };
    section.required("RPC Point")?;
    Ok(Curve {
        variable: *variables.find(section.required("Variable Entry")?.word("Name")?)?,
        parameter,
        points: section.sections("RPC Point").map(point).collect::<Result<_>>()?,
    })
}
