//! `Sound Bank` sections.

use std::collections::HashSet;

use cna_formats::xact::*;
use cna_pipeline::{Diagnostic, Result};

use super::settings::SettingsNames;
use super::syntax::Node;
use super::{Names, fade, limit, volume};
use crate::project::{Built, WavePlan, drop_unused_wave_banks};

const PITCHES: std::ops::RangeInclusive<f64> = -1200.0..=1200.0;
const EVENTS: [&str; 5] =
    ["Play Wave Event", "Stop Event", "Set Pitch Event", "Set Volume Event", "Marker Event"];

/// A list whose members are named by both name and index, since names may repeat.
struct Members<'a> {
    list: Vec<&'a str>,
    names: Names<'a, u16>,
}

impl<'a> Members<'a> {
    fn new(noun: &'static str, list: Vec<&'a str>) -> Self {
        Self { names: Names::new(noun, list.iter().copied().zip(0..u16::MAX)), list }
    }

    fn find(&self, entry: &Node, name_key: &str, index_key: &str) -> Result<u16> {
        let (name, index) = (entry.word(name_key)?, entry.whole::<u16>(index_key)?);
        match self.list.get(usize::from(index)) == Some(&name.value()) {
            true => Ok(index),
            false => self.names.find(name).copied(),
        }
    }
}

pub struct Reader<'a> {
    settings: &'a SettingsNames<'a>,
    wave_bank_names: Vec<String>,
    wave_banks: Names<'a, (u8, Members<'a>)>,
}

impl<'a> Reader<'a> {
    pub fn new(settings: &'a SettingsNames, wave_banks: &'a [Built<WavePlan>]) -> Self {
        let plans = wave_banks.iter().map(|it| &it.content);
        let entry = |(plan, index): (&'a WavePlan, u8)| {
            (
                &*plan.bank.name,
                (index, Members::new("wave", plan.waves.iter().map(|it| &*it.name).collect())),
            )
        };
        Self {
            settings,
            wave_bank_names: plans
                .clone()
                .take(u8::MAX.into())
                .map(|plan| plan.bank.name.clone())
                .collect(),
            wave_banks: Names::new("wave bank", plans.zip(0..u8::MAX).map(entry)),
        }
    }

    pub fn bank(&self, section: &Node) -> Result<SoundBank> {
        let names = section.sections("Sound").map(|it| Ok(it.word("Name")?.value()));
        let (sounds, mut cue_names) =
            (Members::new("sound", names.collect::<Result<_>>()?), HashSet::new());
        let cue = |cue: &Node| match cue.word("Name")? {
            name if cue_names.insert(name.value().to_owned()) => {
                self.cue(cue, name.value(), &sounds)
            }
            name => Err(name.error("the bank already has a cue of this name")),
        };
        let mut bank = SoundBank {
            header: Header::default(),
            name: section.word("Name")?.value().into(),
            wave_banks: self.wave_bank_names.clone(),
            sounds: section.sections("Sound").map(|it| self.sound(it)).collect::<Result<_>>()?,
            cues: section.sections("Cue").map(cue).collect::<Result<_>>()?,
        };
        drop_unused_wave_banks(&mut bank);
        Ok(bank)
    }

    fn sound(&self, section: &Node) -> Result<Sound> {
        let mut curves = Vec::new();
        for entry in section.sections("RPC Entry") {
            let preset = self.settings.presets.find(entry.word("RPC Name")?)?;
            curves.extend(preset.iter().filter(|curve| curve.is_for_sound).map(|curve| curve.code));
        }
        let effect = section.section("Effect Entry");
        section.required("Track")?;
        Ok(Sound {
            category: *self
                .settings
                .categories
                .find(section.required("Category Entry")?.word("Name")?)?,
            volume: volume(section, "Volume")?,
            pitch: section.clamped("Pitch", PITCHES)? as i16,
            priority: section.whole("Priority")?,
            curves,
            reverb: effect
                .map(|it| self.settings.effects.find(it.word("Effect Name")?).copied())
                .transpose()?,
            tracks: section.sections("Track").map(|it| self.track(it)).collect::<Result<_>>()?,
        })
    }

    fn track(&self, section: &Node) -> Result<Track> {
        let mut track = Track { volume: volume(section, "Volume")?, ..Track::default() };
        if section.flag("Use Filter")? {
            let (kind, frequency) =
                (section.coded("Filter Mode")?, section.whole_or("Filter Frequency", 1000)?);
            track.filter = Some(Filter {
                kind,
                frequency,
                q: section.number_or("Filter Q Factor", 1.0)? as f32,
            });
        }
        for entry in section.sections("RPC Curve Entry") {
            let (preset, name) = (
                self.settings.presets.find(entry.word("RPC Name")?)?,
                entry.word("RPC Curve Name")?,
            );
            let curve = preset.iter().find(|curve| curve.name == name.value());
            track.curves.push(
                curve.ok_or_else(|| name.error("the RPC preset has no curve of this name"))?.code,
            );
        }
        for event in section.picked(|child| EVENTS.iter().any(|name| child.is(name))) {
            track.events.push(self.event(event, &track.events)?);
        }
        Ok(track)
    }

    fn event(&self, section: &Node, earlier: &[Event]) -> Result<Event> {
        let action = match EVENTS.iter().position(|name| section.is(name)) {
            Some(0) => Action::Play(self.play(section)?),
            Some(1) => Action::Stop(Stop {
                immediate: section.flag("Immediate")?,
                cue: section.flag("Stop Cue")?,
            }),
            Some(2) => Action::Pitch(change(section)?),
            Some(3) => Action::Volume(change(section)?),
            _ => Action::Marker(section.whole("Data")?),
        };
        let mut event = Event::at_start(action);
        if let Some(header) = section.section("Event Header") {
            event.time = header.whole::<u32>("Timestamp")?.saturating_add(origin(header, earlier)?);
            event.random_offset = header.whole("Random Offset")?;
        }
        if let Some(it) = section.section("Recurrence") {
            event.repeat =
                Some(Repeat { count: it.whole("Count")?, interval: it.whole("Frequency")? });
        }
        Ok(event)
    }

    fn play(&self, section: &Node) -> Result<Play> {
        let wave = |entry: &Node| {
            let (bank, waves) = self.wave_banks.find(entry.word("Bank Name")?)?;
            let item =
                WaveIndex { bank: *bank, wave: waves.find(entry, "Entry Name", "Entry Index")? };
            Ok(Weighted {
                item,
                weights: [entry.whole("Weight Min")?, entry.whole_or("Weight", 255)?],
            })
        };
        section.required("Wave Entry")?;
        let variation = section.section("Variation");
        Ok(Play {
            waves: section.sections("Wave Entry").map(wave).collect::<Result<_>>()?,
            order: order(section)?,
            new_wave_on_loop: variation.map_or(Ok(false), |it| it.flag("New Variation on Loop"))?,
            loops: section.whole("Loop Count")?,
            break_loop: section.flag("Break Loop")?,
            is_positioned: section.flag("Use Speaker Position")?,
            position: Position {
                angle: section.float("Speaker Position Angle")?,
                // Releases before 2010 misspell it.
                arc: section
                    .float("Speaker Position Arc")?
                    .max(section.float("Speaer Position Arc")?),
                on_loop: section.flag("New Speaker Position On Loop")?,
                center: section.flag("Use Center Speaker")?,
            },
            pitch: vary(
                section,
                "Pitch Variation",
                |it, key| Ok(it.clamped(key, PITCHES)? as i16),
            )?,
            volume: vary(section, "Volume Variation", volume)?,
            frequency: vary(section, "Frequency Variation", |it, key| it.float(key))?,
            q: vary(section, "Q Factor Variation", |it, key| it.float(key))?,
        })
    }

    fn cue(&self, section: &Node, name: &str, sounds: &Members) -> Result<Cue> {
        let first = section.required("Sound Entry")?;
        let entries: Vec<_> = section.sections("Sound Entry").collect();
        let sound = |entry: &Node| sounds.find(entry, "Name", "Index");
        let variable = section.section("Variation").and_then(|it| it.section("Variable Entry"));
        let kind =
            section.section("Variation").map_or(Ok(0), |it| it.whole("Variation Table Type"))?;
        let choice = if kind == layout::TABLE_INTERACTIVE {
            let variable = variable
                .ok_or_else(|| section.error("an interactive cue has no `Variable Entry`"))?;
            let state = |it: &&Node| {
                let range = [it.float("Variable Min")?, it.float("Variable Max")?];
                Ok(State { sound: sound(it)?, range, linger: it.flag("Linger")? })
            };
            Choice::Interactive(Interactive {
                variable: *self.settings.variables.find(variable.word("Name")?)?,
                states: entries.iter().map(state).collect::<Result<_>>()?,
                transitions: transitions(section, entries.len())?,
            })
        } else if entries.len() == 1 {
            Choice::One(sound(first)?)
        } else {
            let weighted = |it: &&Node| {
                Ok(Weighted {
                    item: sound(it)?,
                    weights: [it.whole("Weight Min")?, it.whole_or("Weight Max", 255)?],
                })
            };
            Choice::Varied {
                order: order(section)?,
                sounds: entries.iter().map(weighted).collect::<Result<_>>()?,
            }
        };
        Ok(Cue { name: name.into(), choice, limit: limit(section)? })
    }
}

/// The time that an event's own is counted from.
fn origin(header: &Node, earlier: &[Event]) -> Result<u32> {
    if !header.flag("Relative")? {
        return Ok(0);
    }
    let other = earlier.get(header.whole::<usize>("Relative Event Index")?);
    let other = other.filter(|other| other.random_offset == 0);
    let length = match other.map(|other| (&other.action, other.repeat)) {
        Some(_) if header.flag("Relative To Start")? => Some(0),
        Some((Action::Pitch(Change::Ramp(ramp)) | Action::Volume(Change::Ramp(ramp)), _)) => {
            Some(ramp.duration)
        }
        Some((Action::Play(_), _) | (_, Some(_))) | None => None,
        Some(_) => Some(0),
    };
    let message = "an event can be timed only from a fixed moment of an earlier event";
    let error = || {
        Diagnostic::error("xact-unsupported", message)
            .at(&header.span())
            .with_help("give it an absolute time")
    };
    other
        .zip(length)
        .map(|(other, length)| other.time.saturating_add(length.into()))
        .ok_or_else(error)
}

fn order(section: &Node) -> Result<Order> {
    section.section("Variation").map_or(Ok(Order::default()), |it| it.coded("Variation Type"))
}

fn vary<T>(
    play: &Node,
    name: &'static str,
    read: impl Fn(&Node, &str) -> Result<T>,
) -> Result<Option<Vary<T>>> {
    let Some(it) = play.section(name) else { return Ok(None) };
    let range = [read(it, "Min")?, read(it, "Max")?];
    Ok(Some(Vary { range, on_loop: it.flag("New Variation On Loop")?, add: it.flag("Operator")? }))
}

fn change(event: &Node) -> Result<Change> {
    if let Some(it) = event.section("Ramp") {
        let [from, slope, slope_change] =
            [it.float("Initial Value")?, it.float("Slope")?, it.float("Slope Delta")?];
        return Ok(Change::Ramp(Ramp {
            from,
            slope,
            slope_change,
            duration: it.whole("Duration")?,
        }));
    }
    let equation = event.required("Equation")?;
    let (operand, add) = (equation.required("Operand")?, equation.flag("Operator")?);
    Ok(match operand.key("Min Random") {
        Some(_) => Change::Set {
            value: operand.float("Min Random")?,
            up_to: Some(operand.float("Max Random")?),
            add,
        },
        None => Change::Set { value: operand.float("Constant")?, up_to: None, add },
    })
}

fn transitions(cue: &Node, states: usize) -> Result<Vec<Transition>> {
    let read = |it: &Node| {
        let kind: u8 = it.whole("Transition Type")?;
        Ok(Transition {
            leave: it.coded("Transition Source")?,
            leave_markers: [it.whole("Source Marker Min")?, it.whole("Source Marker Max")?],
            enter: it.coded("Transition Destination")?,
            enter_markers: [
                it.whole("Destination Marker Min")?,
                it.whole("Destination Marker Max")?,
            ],
            is_faded: kind & 1 != 0,
            fade: fade(it)?,
            through: if kind & 2 != 0 { Some(it.whole("Sound Index")?) } else { None },
        })
    };
    let listed = cue.sections("Transition Entry").map(read).collect::<Result<Vec<_>>>()?;
    if listed.is_empty() {
        return Ok(listed);
    }
    if listed.len() != states * (states + 1) {
        return Err(cue.error(format!(
            "{states} sounds need {} transitions, not {}",
            states * (states + 1),
            listed.len()
        )));
    }
    // The editor lists silence before the sounds, and the bank has it after them.
    let place = |state: usize| (state + 1) % (states + 1);
    Ok(Interactive::pairs(states)
        .map(|(from, to)| listed[Interactive::index(states, place(from), place(to))])
        .collect())
}
