//! From TOML to a project: the settings and the wave banks.

mod sounds;

use std::collections::HashMap;

use cna_formats::xact::*;
use cna_pipeline::{Diagnostic, Result, Span, Text};
use cna_processors::audio::{BankEncoding, adpcm};
use toml::de::{DeTable, DeValue};

use super::*;
use crate::project::{Built, Project, WavePlan, WaveSource, invalid, stem, wave_name};

pub fn parse(text: &Text) -> Result<Project> {
    let unreadable = |error: toml::de::Error| {
        invalid(error.message()).maybe_at(error.span().map(|it| text.span(it)).as_ref())
    };
    let table = DeTable::parse(text).map_err(unreadable)?;
    if table.get_ref().is_empty() {
        return Err(invalid("the project is empty").with_help("add a `[[wave-bank]]`"));
    }
    let mut places = Places { text, strings: HashMap::new() };
    table.get_ref().values().try_for_each(|value| places.record(value))?;
    let form = ProjectForm::deserialize(toml::de::Deserializer::from(table)).map_err(unreadable)?;

    let header = Header {
        content_version: form.content_version.unwrap_or(46),
        byte_order: if form.big_endian { ByteOrder::Big } else { ByteOrder::Little },
        time: 0,
    };
    if !Header::CONTENT_VERSIONS.contains(&header.content_version) {
        return Err(invalid("`content-version` is 46, or 43 to 45 for an XNA before 4.0"));
    }
    let (settings, names) = settings(&form, header, &places)?;
    let mut project = Project::default();
    for bank in &form.wave_bank {
        project.wave_banks.push(places.built(
            &bank.name,
            &bank.file,
            "xwb",
            wave_bank(bank, header, &places)?,
        )?);
    }
    for bank in &form.sound_bank {
        let content = sounds::bank(bank, header, &names, &project.wave_banks, &places)?;
        project.sound_banks.push(places.built(&bank.name, &bank.file, "xsb", content)?);
    }
    let stem = match &form.settings {
        Some(Switch::Plain(false)) => None,
        Some(Switch::With(file)) => Some(stem(file, "xgs")),
        _ => text.path().file_stem(),
    };
    project.settings = stem.map(|stem| Built { stem: stem.into(), content: settings, span: None });
    Ok(project)
}

/// Where each string stands in the text, which is how faults of meaning get their lines.
struct Places<'a> {
    text: &'a Text,
    /// The first and the last place of each.
    strings: HashMap<String, [std::ops::Range<usize>; 2]>,
}

impl Places<'_> {
    fn record(&mut self, value: &toml::Spanned<DeValue>) -> Result<()> {
        let span = value.span();
        match value.get_ref() {
            DeValue::String(string) => {
                let [first, last] =
                    self.strings.entry(string.to_string()).or_insert([span.clone(), span.clone()]);
                match span.start {
                    start if start < first.start => *first = span,
                    start if start > last.start => *last = span,
                    _ => {}
                }
                Ok(())
            }
            DeValue::Float(number)
                if !number.as_str().parse().is_ok_and(|number: f32| number.abs() < 1e30) =>
            {
                Err(invalid("the number is out of range").at(&self.text.span(span)))
            }
            DeValue::Array(items) => items.iter().try_for_each(|item| self.record(item)),
            DeValue::Table(table) => table.values().try_for_each(|item| self.record(item)),
            _ => Ok(()),
        }
    }

    fn first(&self, string: &str) -> Span {
        self.text.span(self.strings.get(string).map_or(0..0, |places| places[0].clone()))
    }

    /// A fault at the last use of `string`, which is past its definition if it has one.
    fn error(&self, string: &str, message: impl std::fmt::Display) -> Diagnostic {
        invalid(message).maybe_at(
            self.strings.get(string).map(|places| self.text.span(places[1].clone())).as_ref(),
        )
    }

    fn built<T>(
        &self,
        name: &str,
        file: &Option<String>,
        extension: &str,
        content: T,
    ) -> Result<Built<T>> {
        let stem = stem(file.as_deref().unwrap_or(name), extension).to_owned();
        match name.is_empty() {
            true => Err(invalid("a bank has no `name`")),
            false => Ok(Built { stem, content, span: Some(self.first(name)) }),
        }
    }
}

/// The numbers that banks hold for things with names.
struct Numbers(&'static str, HashMap<String, u32>);

impl Numbers {
    fn new<'a>(
        noun: &'static str,
        entries: impl IntoIterator<Item = (&'a String, u32)>,
        places: &Places,
    ) -> Result<Self> {
        let mut numbers = HashMap::new();
        for (name, number) in entries {
            if name.is_empty() {
                return Err(invalid(format!("a {noun} has no `name`")));
            }
            if numbers.insert(name.clone(), number).is_some() {
                return Err(places.error(name, format!("there is already a {noun} `{name}`")));
            }
        }
        Ok(Self(noun, numbers))
    }

    fn find<T: TryFrom<u32>>(&self, name: &str, places: &Places) -> Result<T> {
        let number = self.1.get(name).copied().or_else(|| name.strip_prefix('#')?.parse().ok());
        let number = number.and_then(|number| number.try_into().ok());
        number.ok_or_else(|| places.error(name, format!("there is no {} `{name}`", self.0)))
    }
}

/// How sound banks reach the settings.
struct SettingsNames {
    categories: Numbers,
    variables: Numbers,
    curves: Numbers,
    reverb: Option<u32>,
}

/// Changes the member of `list` that is built in under `name`, or else a new one.
fn entry<T>(list: &mut Vec<T>, built_in: usize, is_it: impl Fn(&T) -> bool, new: T) -> &mut T {
    let index = list[..built_in].iter().position(is_it).unwrap_or_else(|| {
        list.push(new);
        list.len() - 1
    });
    &mut list[index]
}

fn settings(
    form: &ProjectForm,
    header: Header,
    places: &Places,
) -> Result<(GlobalSettings, SettingsNames)> {
    let built_in = GlobalSettings::default();
    let mut settings = GlobalSettings { header, ..built_in.clone() };
    for it in &form.categories {
        let new = Category { name: it.name.clone(), ..built_in.categories[1].clone() };
        let category = entry(
            &mut settings.categories,
            built_in.categories.len(),
            |old| old.name == it.name,
            new,
        );
        (category.volume, category.limit, category.is_public) = (it.volume, it.limit, !it.private);
        category.is_background_music = it.background_music.unwrap_or(category.is_background_music);
    }
    let categories =
        Numbers::new("category", settings.categories.iter().map(|it| &it.name).zip(0..), places)?;
    for (name, parent) in
        form.categories.iter().filter_map(|it| Some((&it.name, it.parent.as_ref()?)))
    {
        settings.categories[categories.find::<usize>(name, places)?].parent =
            Some(categories.find(parent, places)?);
    }

    for it in &form.variables {
        let new = Variable { name: it.name.clone(), ..own_variable() };
        let variable = entry(
            &mut settings.variables,
            built_in.variables.len(),
            |old| old.name == it.name,
            new,
        );
        variable.range = it.range.unwrap_or(variable.range);
        variable.initial =
            it.initial.unwrap_or(variable.initial.max(variable.range[0]).min(variable.range[1]));
        variable.is_per_cue = it.global.map_or(variable.is_per_cue, |global| !global);
        variable.is_read_only = it.read_only.unwrap_or(variable.is_read_only);
        variable.is_public = !it.private;
    }
    let variables =
        Numbers::new("variable", settings.variables.iter().map(|it| &it.name).zip(0..), places)?;

    if let Some(given) = &form.reverb {
        let mut values = REVERB_PARAMETERS.map(|parameter| parameter.default);
        for (name, &value) in given {
            let index = REVERB_PARAMETERS.iter().position(|parameter| parameter.name == name);
            let index = index.ok_or_else(|| invalid(format!("the reverb has no `{name}`")))?;
            let [least, most] = REVERB_PARAMETERS[index].range;
            if !(least..=most).contains(&value) {
                return Err(invalid(format!("the reverb's `{name}` is from {least} to {most}")));
            }
            values[index] = value;
        }
        settings.reverb = Some(values);
    }
    for it in &form.curves {
        let curve = curve(it, &variables, places)?;
        if matches!(curve.parameter, Parameter::Reverb(_)) && settings.reverb.is_none() {
            return Err(places.error(&it.sets, "the project has no `reverb`"));
        }
        settings.curves.push(curve);
    }
    let (codes, reverb) = settings.curve_codes();
    let curves = Numbers::new("curve", form.curves.iter().map(|it| &it.name).zip(codes), places)?;
    let reverb = settings.reverb.map(|_| reverb);
    Ok((settings, SettingsNames { categories, variables, curves, reverb }))
}

fn curve(form: &CurveForm, variables: &Numbers, places: &Places) -> Result<Curve> {
    let Some((parameter, _)) = Parameter::all().find(|(_, name)| *name == form.sets) else {
        let names: Vec<_> = Parameter::OF_SOUNDS.map(|(_, name)| name).into();
        let error = places
            .error(&form.sets, format!("the curve `{}` cannot set `{}`", form.name, form.sets));
        return Err(
            error.with_help(format!("`sets` is {}, or a key of the reverb", names.join(", ")))
        );
    };
    let point = |point: &PointForm| {
        let (x, y, shape) = match *point {
            PointForm::Shaped(x, y, shape) => (x, y, shape),
            PointForm::Plain(x, y) => (x, y, CurveShape::Linear),
        };
        CurvePoint { x, y: (y * scale(parameter)) as f32, shape }
    };
    let points: Vec<_> = form.points.iter().map(point).collect();
    if points.is_empty() || !points.is_sorted_by(|a, b| a.x <= b.x) {
        return Err(
            invalid("a curve needs `points`, from left to right").at(&places.first(&form.name))
        );
    }
    let variable: u16 = variables.find(&form.variable, places)?;
    if usize::from(variable) >= variables.1.len() {
        return Err(places.error(&form.variable, format!("there is no variable {variable}")));
    }
    Ok(Curve { variable, parameter, points })
}

fn wave_bank(form: &WaveBankForm, header: Header, places: &Places) -> Result<WavePlan> {
    let mut bank = WaveBank::new(form.name.clone(), form.streaming);
    (bank.header, bank.is_compact, bank.has_names) = (header, form.compact, form.names);
    bank.alignment = form.alignment.map_or(bank.alignment, |alignment| alignment.max(4).into());
    let wave = |Short(wave): &Short<WaveForm>| {
        let block = wave.block.or(form.block).unwrap_or(adpcm::FRAMES_PER_BLOCK);
        if !adpcm::BLOCK_SIZES.contains(&block) {
            return Err(
                places.error(&wave.file, format!("`block` is one of {:?}", adpcm::BLOCK_SIZES))
            );
        }
        Ok(WaveSource {
            name: wave.name.clone().unwrap_or_else(|| wave_name(&wave.file).into()),
            file: wave.file.clone(),
            encoding: match wave.encoding.or(form.encoding) {
                None | Some(Encoding::Auto) => BankEncoding::Auto,
                Some(Encoding::Pcm) => BankEncoding::Pcm,
                Some(Encoding::Adpcm) => BankEncoding::Adpcm(block),
            },
            span: places.first(&wave.file),
        })
    };
    Ok(WavePlan { bank, waves: form.waves.iter().map(wave).collect::<Result<_>>()? })
}
