//! From TOML to a project: the sound banks.

use std::collections::HashSet;

use super::*;
use crate::project::drop_unused_wave_banks;

const DEFAULT_CATEGORY: u16 = 1;

struct Lowering<'a> {
    places: &'a Places<'a>,
    settings: &'a SettingsNames,
    wave_banks: &'a [String],
    /// By their names, with and without their banks'. `None` if several have the name.
    waves: HashMap<String, Option<WaveIndex>>,
    sound_names: Numbers,
    sounds: Vec<Sound>,
}

pub fn bank(
    form: &SoundBankForm,
    header: Header,
    settings: &SettingsNames,
    plans: &[Built<WavePlan>],
    places: &Places,
) -> Result<SoundBank> {
    let all = || plans.iter().map(|plan| plan.content.bank.name.clone()).collect();
    let wave_banks: Vec<String> = form.wave_banks.clone().unwrap_or_else(all);
    let sound_names =
        Numbers::new("sound", form.sounds.iter().map(|it| &it.name).zip(0..), places)?;
    let mut lowering = Lowering {
        places,
        settings,
        wave_banks: &wave_banks,
        waves: HashMap::new(),
        sound_names,
        sounds: Vec::new(),
    };
    let mut every_wave = Vec::new();
    for (bank, name) in (0..u8::MAX).zip(&wave_banks) {
        let plan = plans.iter().find(|plan| plan.content.bank.name == *name);
        for (wave, source) in (0..u16::MAX).zip(plan.iter().flat_map(|plan| &plan.content.waves)) {
            every_wave.push((&source.name, WaveIndex { bank, wave }));
            for key in [source.name.clone(), format!("{name}/{}", source.name)] {
                lowering
                    .waves
                    .entry(key)
                    .and_modify(|known| *known = None)
                    .or_insert(Some(WaveIndex { bank, wave }));
            }
        }
    }
    for sound in &form.sounds {
        let sound =
            lowering.sound(sound).map_err(|error| lowering.inside("sound", &sound.name, error))?;
        lowering.sounds.push(sound);
    }

    let cues = form.cues.clone().unwrap_or_else(|| {
        let plays = lowering.sounds.iter().flat_map(Sound::plays).flat_map(|play| &play.waves);
        let played: HashSet<_> = plays.map(|wave| wave.item).collect();
        let unplayed = every_wave.iter().filter(|(name, index)| {
            !played.contains(index) && !lowering.sound_names.1.contains_key(*name)
        });
        let names = form.sounds.iter().map(|it| &it.name).chain(unplayed.map(|(name, _)| *name));
        names.map(|name| Short(CueForm::from_word(name))).collect()
    });
    // A bank that was built without names has cues that are known only by their numbers.
    if cues.iter().any(|cue| cue.0.name != "#") {
        Numbers::new("cue", cues.iter().map(|cue| (&cue.0.name, 0)), places)?;
    }
    let cue = |Short(cue): &Short<CueForm>| {
        lowering.cue(cue).map_err(|error| lowering.inside("cue", &cue.name, error))
    };
    let cues = cues.iter().map(cue).collect::<Result<_>>()?;
    let mut bank =
        SoundBank { header, name: form.name.clone(), sounds: lowering.sounds, wave_banks, cues };
    if form.wave_banks.is_none() {
        drop_unused_wave_banks(&mut bank);
    }
    Ok(bank)
}

impl Lowering<'_> {
    /// Gives a fault that has no place yet that of the thing that holds it.
    fn inside(&self, noun: &str, name: &str, error: Diagnostic) -> Diagnostic {
        let error = error.with_note(format!("it is in the {noun} `{name}`"));
        if error.location().is_some() { error } else { error.at(&self.places.first(name)) }
    }

    fn wave(&self, name: &str) -> Result<WaveIndex> {
        let by_number = || {
            let (bank, wave) = name.rsplit_once("/#")?;
            let bank = self.wave_banks.iter().position(|name| name == bank)?.try_into().ok()?;
            Some(WaveIndex { bank, wave: wave.parse().ok()? })
        };
        match self.waves.get(name).copied().or_else(|| by_number().map(Some)) {
            Some(Some(wave)) => Ok(wave),
            Some(None) => {
                let error = self.places.error(name, format!("several waves are called `{name}`"));
                Err(error
                    .with_help("put its bank's name and a slash first, or give one another `name`"))
            }
            None => Err(self.places.error(name, format!("there is no wave `{name}`"))),
        }
    }

    fn curves(&self, names: &[String]) -> Result<Vec<u32>> {
        names.iter().map(|name| self.settings.curves.find(name, self.places)).collect()
    }

    fn sound(&self, form: &SoundForm) -> Result<Sound> {
        let tracks = match (&form.play, &form.tracks) {
            (None, Some(tracks)) if !tracks.is_empty() => tracks.clone(),
            (play, None) => vec![TrackForm {
                play: Some(play.clone().unwrap_or_default()),
                ..TrackForm::default()
            }],
            _ => return Err(invalid("a sound has either `play` or one or more `tracks`")),
        };
        let category =
            form.category.as_ref().map(|name| self.settings.categories.find(name, self.places));
        Ok(Sound {
            category: category.unwrap_or(Ok(DEFAULT_CATEGORY))?,
            volume: form.volume,
            pitch: form.pitch,
            priority: form.priority,
            curves: self.curves(&form.curves)?,
            reverb: match form.reverb {
                None | Some(Switch::Plain(false)) => None,
                Some(Switch::With(code)) => Some(code),
                Some(Switch::Plain(true)) => Some(
                    self.settings.reverb.ok_or_else(|| invalid("the project has no `reverb`"))?,
                ),
            },
            tracks: tracks
                .iter()
                .map(|track| self.track(track, &form.name))
                .collect::<Result<_>>()?,
        })
    }

    fn track(&self, form: &TrackForm, sound: &str) -> Result<Track> {
        let first =
            form.play.clone().map(|play| EventForm { play: Some(play), ..EventForm::default() });
        let events = first.iter().chain(&form.events).map(|event| self.event(event, sound));
        let events = events.collect::<Result<_>>()?;
        Ok(Track {
            volume: form.volume,
            filter: form.filter,
            curves: self.curves(&form.curves)?,
            events,
        })
    }

    fn event(&self, form: &EventForm, sound: &str) -> Result<Event> {
        let mut actions = Vec::new();
        actions.extend(form.play.as_ref().map(|play| self.play(&play.0, sound).map(Action::Play)));
        actions.extend(form.stop.map(Action::Stop).map(Ok));
        actions
            .extend(form.pitch.as_ref().map(|it| change(it, Parameter::Pitch).map(Action::Pitch)));
        actions.extend(
            form.volume.as_ref().map(|it| change(it, Parameter::Volume).map(Action::Volume)),
        );
        actions.extend(form.marker.map(Action::Marker).map(Ok));
        let (Some(action), true) = (actions.pop(), actions.is_empty()) else {
            return Err(invalid(
                "an event has one of `play`, `stop`, `pitch`, `volume` and `marker`",
            ));
        };
        let repeat =
            form.repeat.map(|count| Repeat { count: times(count, u16::MAX), interval: form.every });
        if repeat.is_none() && form.every != 0 {
            return Err(invalid("`every` goes with `repeat`"));
        }
        Ok(Event { time: form.at, random_offset: form.random_offset, repeat, action: action? })
    }

    fn play(&self, form: &PlayForm, sound: &str) -> Result<Play> {
        let waves = match (&form.wave, &form.waves[..]) {
            (wave, []) => vec![Weighted::new(self.wave(wave.as_deref().unwrap_or(sound))?)],
            (None, waves) => waves
                .iter()
                .map(|Short(it)| weighted(it, self.wave(&it.name)?))
                .collect::<Result<_>>()?,
            _ => return Err(invalid("`play` has either `wave` or `waves`")),
        };
        let loops = form.loops.map_or(0, |count| times(count, Play::FOREVER.into()));
        Ok(Play {
            waves,
            order: form.order,
            new_wave_on_loop: form.new_wave_on_loop,
            loops: loops
                .try_into()
                .map_err(|_| invalid("`loops` is at most 254, or \"forever\""))?,
            break_loop: form.break_loop,
            is_positioned: form.position.is_some(),
            position: form.position.unwrap_or(form.unused_position),
            pitch: form.pitch,
            volume: form.volume,
            frequency: form.frequency,
            q: form.q,
        })
    }

    /// A sound's index. The name of a wave makes a sound that plays it.
    fn sound_index(&mut self, name: &str) -> Result<u16> {
        if !self.sound_names.1.contains_key(name) && self.waves.contains_key(name) {
            self.sound_names.1.insert(name.into(), self.sounds.len() as u32);
            self.sounds.push(self.sound(&SoundForm { name: name.into(), ..SoundForm::default() })?);
        }
        self.sound_names.find(name, self.places)
    }

    fn cue(&mut self, form: &CueForm) -> Result<Cue> {
        let choice = match (&form.sound, &form.sounds[..], &form.variable) {
            (_, _, None) if !form.transitions.is_empty() => {
                return Err(invalid("`transitions` go with a `variable`"));
            }
            (sound, [], None) => {
                Choice::One(self.sound_index(sound.as_ref().unwrap_or(&form.name))?)
            }
            (None, sounds, None) => {
                let sounds =
                    sounds.iter().map(|Short(it)| weighted(it, self.sound_index(&it.name)?));
                Choice::Varied { order: form.order, sounds: sounds.collect::<Result<_>>()? }
            }
            (None, [_, ..], Some(variable)) => {
                Choice::Interactive(self.interactive(form, variable)?)
            }
            _ => {
                return Err(invalid(
                    "a cue has either `sound` or `sounds`, and a `variable` only with `sounds`",
                ));
            }
        };
        Ok(Cue {
            name: if form.name == "#" { String::new() } else { form.name.clone() },
            choice,
            limit: form.limit,
        })
    }

    fn interactive(&mut self, form: &CueForm, variable: &str) -> Result<Interactive> {
        let count = form.sounds.len();
        if count > Interactive::MAX_STATES {
            return Err(invalid(format!(
                "an interactive cue has at most {} sounds",
                Interactive::MAX_STATES
            )));
        }
        let mut states = Vec::new();
        for Short(it) in &form.sounds {
            let range = it.range.filter(|_| it.weight.is_none());
            let range = range.ok_or_else(|| {
                invalid("each sound of an interactive cue has a `range`, and no `weight`")
            })?;
            states.push(State {
                sound: self.sound_index(&it.name)?,
                range,
                linger: it.linger.unwrap_or(true),
            });
        }
        let mut transitions = vec![Transition::default(); count * (count + 1)];
        for it in &form.transitions {
            let places = self.places;
            let end = |name: &Option<String>| {
                let Some(name) = name else { return Ok(None) };
                let state = form.sounds.iter().position(|sound| sound.0.name == *name);
                let state = state
                    .or((name == SILENCE).then_some(count))
                    .or_else(|| name.strip_prefix('#')?.parse().ok());
                state.map(Some).ok_or_else(|| {
                    places.error(
                        name,
                        format!("`{name}` is neither one of the cue's sounds nor `{SILENCE}`"),
                    )
                })
            };
            let (from, to) = (end(&it.from)?, end(&it.to)?);
            let markers = |given: Option<_>, is_used| {
                given.unwrap_or(if is_used { [0, u32::MAX] } else { [0, 0] })
            };
            let transition = Transition {
                leave: it.leave,
                leave_markers: markers(
                    it.leave_markers,
                    matches!(it.leave, Leave::FirstMarker | Leave::RandomMarker),
                ),
                enter: it.enter,
                enter_markers: markers(
                    it.enter_markers,
                    matches!(it.enter, Enter::FirstMarker | Enter::RandomMarker),
                ),
                is_faded: it.fade.is_some(),
                fade: it.fade.unwrap_or(it.unused_fade),
                through: it.through.as_ref().map(|name| self.sound_index(name)).transpose()?,
            };
            let all = |end: Option<usize>| end.map_or(0..=count, |end| end..=end.min(count));
            for (from, to) in all(from)
                .flat_map(|from| all(to).map(move |to| (from, to)))
                .filter(|(from, to)| from != to)
            {
                transitions[Interactive::index(count, from, to)] = transition;
            }
        }
        Ok(Interactive {
            variable: self.settings.variables.find(variable, self.places)?,
            states,
            transitions,
        })
    }
}

fn times(count: Count, forever: u16) -> u16 {
    if let Count::Times(times) = count { times } else { forever }
}

fn weighted<T>(form: &VariationForm, item: T) -> Result<Weighted<T>> {
    match (form.range, form.linger) {
        (None, None) => {
            Ok(Weighted { item, weights: [form.weight_floor, form.weight.unwrap_or(u8::MAX)] })
        }
        _ => Err(invalid("`range` and `linger` are for the sounds of a cue that has a `variable`")),
    }
}

fn change(form: &ChangeForm, parameter: Parameter) -> Result<Change> {
    let (stored, add) = (|value: f64| (value * scale(parameter)) as f32, form.add);
    let is_step = form.over == 0 && form.bend == 0.0;
    Ok(match (form.from, form.to, form.random) {
        (Some(from), Some(to), None) if !add => {
            Change::Ramp(ramp([from, to, form.bend], form.over, scale(parameter)))
        }
        (None, Some(to), None) if is_step => Change::Set { value: stored(to), up_to: None, add },
        (None, None, Some([least, most])) if is_step => {
            Change::Set { value: stored(least), up_to: Some(stored(most)), add }
        }
        _ => {
            return Err(invalid(
                "a step has `to` or `random`, and a ramp has `from`, `to` and `over`",
            ));
        }
    })
}
