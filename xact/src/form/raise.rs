//! From banks to TOML.

use cna_pipeline::paths;
use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use cna_formats::xact::*;

use super::*;
use crate::project::wave_name;

/// Banks that belong together, each with the stem of its file.
#[derive(Default)]
pub struct Banks {
    pub settings: Option<(String, GlobalSettings)>,
    pub sounds: Vec<(String, SoundBank)>,
    pub waves: Vec<(String, WaveBank)>,
}

/// Names that differ by more than letter case.
#[derive(Default)]
struct Unique {
    taken: HashSet<String>,
    /// The last number given to each name, so that many of one name are not tried from the start.
    numbers: HashMap<String, usize>,
}

impl Unique {
    fn take(&mut self, name: &str) -> String {
        let (number, mut candidate) =
            (self.numbers.entry(paths::fold(name)).or_insert(1), name.to_owned());
        while !self.taken.insert(paths::fold(&candidate)) {
            *number += 1;
            candidate = format!("{name} {number}");
        }
        candidate
    }
}

/// A name that is safe as a file's on every system, and cannot be taken for a reference by number.
fn plain(name: &str) -> String {
    let is_safe = |it: char| it.is_alphanumeric() || " -_()".contains(it);
    let name: String =
        name.trim().chars().take(40).map(|it| if is_safe(it) { it } else { '_' }).collect();
    if !paths::is_windows_name(&name) || name.is_empty() || name == SILENCE {
        name + "_"
    } else {
        name
    }
}

/// The text of the project, and the path from its folder at which it expects each wave.
pub fn raise(banks: &Banks) -> (String, Vec<Vec<String>>) {
    let header =
        banks.sounds.first().map(|it| it.1.header).or(banks.waves.first().map(|it| it.1.header));
    let header = banks.settings.as_ref().map(|it| it.1.header).or(header).unwrap_or_default();
    let mut form = ProjectForm {
        settings: Some(
            banks
                .settings
                .as_ref()
                .map_or(Switch::Plain(false), |it| Switch::With(format!("{}.xgs", it.0))),
        ),
        content_version: Some(header.content_version).filter(|version| *version != 46),
        big_endian: header.byte_order == ByteOrder::Big,
        ..ProjectForm::default()
    };
    let mut raising = Raising::default();
    if let Some((_, settings)) = &banks.settings {
        raising.settings(settings, &mut form);
    }

    // Banks keep no names of sounds, and seldom of waves, so each takes that of its first cue.
    let sound_names: Vec<_> = banks.sounds.iter().map(|(_, bank)| sound_names(bank)).collect();
    let mut users = HashMap::new();
    for ((_, bank), names) in banks.sounds.iter().zip(&sound_names) {
        for (sound, name) in bank.sounds.iter().zip(names) {
            for wave in sound.plays().flat_map(|play| &play.waves) {
                users
                    .entry((&bank.wave_banks[usize::from(wave.item.bank)], wave.item.wave))
                    .or_insert(name);
            }
        }
    }
    let (mut taken, mut folders, mut files) = (Unique::default(), Unique::default(), Vec::new());
    for (stem, bank) in &banks.waves {
        let (folder, mut waves) = (folders.take(&plain(stem)), Vec::new());
        for (index, wave) in (0..=u16::MAX).zip(&bank.waves) {
            let user = users
                .get(&(&bank.name, index))
                .map_or_else(|| format!("wave {index}"), |name| name.to_string());
            let name = taken.take(&plain(if wave.name.is_empty() { &user } else { &wave.name }));
            let stored = Some(wave.name.clone()).filter(|stored| bank.has_names && *stored != name);
            waves.push(Short(WaveForm {
                file: format!("{folder}/{name}.wav"),
                name: stored,
                ..WaveForm::default()
            }));
        }
        files.push(waves.iter().map(|wave| wave.0.file.clone()).collect());
        let usual = WaveBank::new(String::new(), bank.is_streaming).alignment;
        form.wave_bank.push(WaveBankForm {
            name: bank.name.clone(),
            file: (*stem != bank.name).then(|| format!("{stem}.xwb")),
            streaming: bank.is_streaming,
            compact: bank.is_compact,
            names: bank.has_names,
            alignment: bank.alignment.try_into().ok().filter(|_| bank.alignment != usual),
            waves,
            ..WaveBankForm::default()
        });
    }
    raising.name_waves(&form.wave_bank);

    for ((stem, bank), names) in banks.sounds.iter().zip(&sound_names) {
        form.sound_bank.push(SoundBankForm {
            name: bank.name.clone(),
            file: (*stem != bank.name).then(|| format!("{stem}.xsb")),
            wave_banks: Some(bank.wave_banks.clone()),
            sounds: bank
                .sounds
                .iter()
                .zip(names)
                .map(|(sound, name)| raising.sound(sound, name, bank))
                .collect(),
            cues: Some(bank.cues.iter().map(|cue| Short(raising.cue(cue, names))).collect()),
        });
    }
    (print(form), files)
}

fn sound_names(bank: &SoundBank) -> Vec<String> {
    let mut names = vec![None; bank.sounds.len()];
    for cue in bank.cues.iter().filter(|cue| !cue.name.is_empty()) {
        for sound in cue.choice.sounds() {
            names[usize::from(sound)].get_or_insert(&cue.name);
        }
    }
    let mut taken = Unique::default();
    let name = |(index, name): (usize, Option<&String>)| {
        taken.take(&name.map_or(format!("sound {index}"), |it| plain(it)))
    };
    names.into_iter().enumerate().map(name).collect()
}

/// The names of what banks hold as numbers.
#[derive(Default)]
struct Raising {
    categories: HashMap<u32, String>,
    variables: HashMap<u32, String>,
    curves: HashMap<u32, String>,
    reverb: Option<u32>,
    waves: HashMap<(String, u16), String>,
}

fn named(names: &HashMap<u32, String>, number: impl Into<u32>) -> String {
    let number = number.into();
    names.get(&number).cloned().unwrap_or_else(|| format!("#{number}"))
}

/// The shortest number of a text's units that gives `value` back.
fn unscaled(value: f32, scale: f64) -> f64 {
    shortest(f64::from(value) / scale, |short| (short * scale) as f32 == value)
}

/// A key's value, unless it is what would be assumed.
fn unless<T: PartialEq>(value: T, assumed: T) -> Option<T> {
    (value != assumed).then_some(value)
}

impl Raising {
    fn settings(&mut self, settings: &GlobalSettings, form: &mut ProjectForm) {
        let (built_in, own) = (GlobalSettings::default(), own_variable());
        self.categories = (0..).zip(settings.categories.iter().map(|it| it.name.clone())).collect();
        self.variables = (0..).zip(settings.variables.iter().map(|it| it.name.clone())).collect();
        for (index, it) in settings
            .categories
            .iter()
            .enumerate()
            .filter(|(index, it)| built_in.categories.get(*index) != Some(it))
        {
            let assumed = built_in.categories.get(index).unwrap_or(&built_in.categories[1]);
            form.categories.push(CategoryForm {
                name: it.name.clone(),
                parent: unless(it.parent, assumed.parent)
                    .flatten()
                    .map(|parent| named(&self.categories, parent)),
                volume: it.volume,
                limit: it.limit,
                private: !it.is_public,
                background_music: unless(it.is_background_music, assumed.is_background_music),
            });
        }
        for (index, it) in settings
            .variables
            .iter()
            .enumerate()
            .filter(|(index, it)| built_in.variables.get(*index) != Some(it))
        {
            let assumed = built_in.variables.get(index).unwrap_or(&own);
            form.variables.push(VariableForm {
                name: it.name.clone(),
                global: unless(!it.is_per_cue, !assumed.is_per_cue),
                initial: Some(it.initial),
                range: Some(it.range),
                private: !it.is_public,
                read_only: unless(it.is_read_only, assumed.is_read_only),
            });
        }
        let ((codes, reverb), mut taken) = (settings.curve_codes(), Unique::default());
        for (curve, code) in settings.curves.iter().zip(codes) {
            let (variable, sets) =
                (named(&self.variables, curve.variable), curve.parameter.name().to_owned());
            let point = |it: &CurvePoint| match (unscaled(it.y, scale(curve.parameter)), it.shape) {
                (y, CurveShape::Linear) => PointForm::Plain(it.x, y),
                (y, shape) => PointForm::Shaped(it.x, y, shape),
            };
            let name = taken.take(&format!("{sets} by {variable}"));
            self.curves.insert(code, name.clone());
            form.curves.push(CurveForm {
                name,
                variable,
                sets,
                points: curve.points.iter().map(point).collect(),
            });
        }
        self.reverb = settings.reverb.map(|_| reverb);
        form.reverb = settings.reverb.map(|values| {
            let changed = REVERB_PARAMETERS
                .iter()
                .zip(values)
                .filter(|(parameter, value)| parameter.default != *value);
            changed.map(|(parameter, value)| (parameter.name.into(), value)).collect()
        });
    }

    /// A wave goes by its name if no other has that.
    fn name_waves(&mut self, banks: &[WaveBankForm]) {
        let mut holders = HashMap::new();
        for bank in banks {
            for (index, Short(wave)) in (0..=u16::MAX).zip(&bank.waves) {
                let name = wave.name.as_deref().unwrap_or(wave_name(&wave.file));
                holders
                    .entry(name)
                    .and_modify(|holder| *holder = None)
                    .or_insert(Some((bank.name.clone(), index)));
            }
        }
        let is_usable = |(name, _): &(&str, _)| !name.contains('/');
        self.waves = holders
            .into_iter()
            .filter(is_usable)
            .filter_map(|(name, holder)| Some((holder?, name.into())))
            .collect();
    }

    fn curves(&self, codes: &[u32]) -> Vec<String> {
        codes.iter().map(|&code| named(&self.curves, code)).collect()
    }

    fn sound(&self, sound: &Sound, name: &str, bank: &SoundBank) -> SoundForm {
        let tracks: Vec<_> = sound.tracks.iter().map(|track| self.track(track, bank)).collect();
        let only_play = match &tracks[..] {
            [track] if *track == TrackForm { play: track.play.clone(), ..TrackForm::default() } => {
                track.play.clone()
            }
            _ => None,
        };
        SoundForm {
            name: name.into(),
            category: unless(sound.category, 1).map(|category| named(&self.categories, category)),
            volume: sound.volume,
            pitch: sound.pitch,
            priority: sound.priority,
            curves: self.curves(&sound.curves),
            reverb: sound.reverb.map(|code| {
                if self.reverb == Some(code) { Switch::Plain(true) } else { Switch::With(code) }
            }),
            tracks: only_play.is_none().then_some(tracks),
            play: only_play.and_then(|Short(mut play)| {
                play.wave.take_if(|wave| wave == name);
                unless(Short(play), Short::default())
            }),
        }
    }

    fn track(&self, track: &Track, bank: &SoundBank) -> TrackForm {
        let mut events: Vec<_> = track.events.iter().map(|event| self.event(event, bank)).collect();
        let starts_with_play = events
            .first()
            .is_some_and(|it| it.play.is_some() && (it.at, it.random_offset) == (0, 0));
        let play = if starts_with_play { events.remove(0).play } else { None };
        TrackForm {
            volume: track.volume,
            filter: track.filter,
            curves: self.curves(&track.curves),
            play,
            events,
        }
    }

    fn event(&self, event: &Event, bank: &SoundBank) -> EventForm {
        let mut form = EventForm {
            at: event.time,
            random_offset: event.random_offset,
            repeat: event.repeat.map(|repeat| count(repeat.count, u16::MAX)),
            every: event.repeat.map_or(0, |repeat| repeat.interval),
            ..EventForm::default()
        };
        match &event.action {
            Action::Play(play) => form.play = Some(Short(self.play(play, bank))),
            Action::Stop(stop) => form.stop = Some(*stop),
            Action::Pitch(it) => form.pitch = Some(change(*it, scale(Parameter::Pitch))),
            Action::Volume(it) => form.volume = Some(change(*it, scale(Parameter::Volume))),
            Action::Marker(marker) => form.marker = Some(*marker),
        }
        form
    }

    fn play(&self, play: &Play, bank: &SoundBank) -> PlayForm {
        let wave = |it: &Weighted<WaveIndex>| {
            let key = (bank.wave_banks[usize::from(it.item.bank)].clone(), it.item.wave);
            variation(
                self.waves.get(&key).cloned().unwrap_or_else(|| format!("{}/#{}", key.0, key.1)),
                it.weights,
            )
        };
        let mut waves: Vec<_> = play.waves.iter().map(wave).collect();
        let has_choice = waves.len() > 1;
        PlayForm {
            wave: waves.pop_if(|_| !has_choice).map(|wave| wave.0.name),
            waves,
            order: play.order,
            new_wave_on_loop: play.new_wave_on_loop,
            loops: unless(play.loops, 0).map(|loops| count(loops.into(), Play::FOREVER.into())),
            break_loop: play.break_loop,
            position: play.is_positioned.then_some(play.position),
            unused_position: if play.is_positioned { Position::default() } else { play.position },
            pitch: play.pitch,
            volume: play.volume,
            frequency: play.frequency,
            q: play.q,
        }
    }

    fn cue(&self, cue: &Cue, sounds: &[String]) -> CueForm {
        let sound = |index: u16| sounds[usize::from(index)].clone();
        let mut form = CueForm {
            limit: cue.limit,
            ..CueForm::from_word(if cue.name.is_empty() { "#" } else { &cue.name })
        };
        match &cue.choice {
            Choice::One(index) => form.sound = unless(sound(*index), cue.name.clone()),
            Choice::Varied { order, sounds } => {
                form.order = *order;
                form.sounds =
                    sounds.iter().map(|it| variation(sound(it.item), it.weights)).collect();
            }
            Choice::Interactive(it) => {
                let state = |it: &State| VariationForm {
                    range: Some(it.range),
                    linger: unless(it.linger, true),
                    ..VariationForm::from_word(&sound(it.sound))
                };
                let end = |index: usize| match it.states.get(index) {
                    None => SILENCE.into(),
                    Some(state)
                        if it.states[..index].iter().any(|other| other.sound == state.sound) =>
                    {
                        format!("#{index}")
                    }
                    Some(state) => sound(state.sound),
                };
                let transitions = Interactive::pairs(it.states.len()).zip(&it.transitions);
                let transition = |((from, to), it): (_, &Transition)| TransitionForm {
                    from: Some(end(from)),
                    to: Some(end(to)),
                    leave: it.leave,
                    leave_markers: unless((it.leave, it.leave_markers), Default::default())
                        .map(|it| it.1),
                    enter: it.enter,
                    enter_markers: Some(it.enter_markers).filter(|markers| {
                        *markers != [0, 0]
                            || matches!(it.enter, Enter::FirstMarker | Enter::RandomMarker)
                    }),
                    fade: it.is_faded.then_some(it.fade),
                    unused_fade: if it.is_faded { Fade::default() } else { it.fade },
                    through: it.through.map(sound),
                };
                form.variable = Some(named(&self.variables, it.variable));
                form.sounds = it.states.iter().map(state).map(Short).collect();
                form.transitions =
                    transitions.filter(|(_, it)| !is_default(*it)).map(transition).collect();
            }
        }
        form
    }
}

fn count(times: u16, forever: u16) -> Count {
    if times == forever { Count::Word(Forever::Forever) } else { Count::Times(times) }
}

fn variation(name: String, [weight_floor, weight]: [u8; 2]) -> Short<VariationForm> {
    Short(VariationForm {
        name,
        weight: unless(weight, u8::MAX),
        weight_floor,
        ..VariationForm::default()
    })
}

fn change(change: Change, scale: f64) -> ChangeForm {
    match change {
        Change::Set { value, up_to: None, add } => {
            ChangeForm { to: Some(unscaled(value, scale)), add, ..ChangeForm::default() }
        }
        Change::Set { value, up_to: Some(most), add } => ChangeForm {
            random: Some([value, most].map(|it| unscaled(it, scale))),
            add,
            ..ChangeForm::default()
        },
        Change::Ramp(it) => {
            let (from, over) = (unscaled(it.from, scale), it.duration);
            let end = |ramp: Ramp| ramp.at(over.into()) / scale;
            let bend = end(Ramp { from: 0.0, slope: 0.0, ..it });
            let bend = shortest(bend, |bend| {
                ramp([0.0, 0.0, bend], over, scale).slope_change == it.slope_change
            });
            let to = from + bend + end(Ramp { from: 0.0, slope_change: 0.0, ..it });
            let to = shortest(to, |to| ramp([from, to, bend], over, scale) == it);
            ChangeForm { from: Some(from), to: Some(to), over, bend, ..ChangeForm::default() }
        }
    }
}

/// Gives each category, wave, sound and cue a line of its own.
fn print(mut form: ProjectForm) -> String {
    fn inline(value: &impl Serialize) -> String {
        let mut text = String::new();
        value.serialize(toml::ser::ValueSerializer::new(&mut text)).expect("the forms are TOML");
        text
    }
    fn list<T: Serialize>(key: &str, items: Vec<T>) -> String {
        let lines =
            items.iter().fold(String::new(), |lines, item| lines + "    " + &inline(item) + ",\n");
        if items.is_empty() && key != "cues" { lines } else { format!("{key} = [\n{lines}]\n") }
    }
    fn keys(table: &impl Serialize) -> String {
        toml::to_string(table).expect("the forms are TOML")
    }
    use std::mem::take;

    let mut lists = list("categories", take(&mut form.categories))
        + &list("variables", take(&mut form.variables))
        + &list("curves", take(&mut form.curves));
    lists.extend(form.reverb.take().map(|reverb| format!("\n[reverb]\n{}", keys(&reverb))));
    for mut bank in take(&mut form.wave_bank) {
        let waves = list("waves", take(&mut bank.waves));
        let _ = write!(lists, "\n[[wave-bank]]\n{}{waves}", keys(&bank));
    }
    for mut bank in take(&mut form.sound_bank) {
        let (sounds, cues) = (
            list("sounds", take(&mut bank.sounds)),
            list("cues", bank.cues.take().unwrap_or_default()),
        );
        let _ = write!(lists, "\n[[sound-bank]]\n{}{sounds}{cues}", keys(&bank));
    }
    keys(&form) + &lists
}
