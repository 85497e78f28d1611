//! Reads `.xsb` files.

use super::input::{Input, Result};
use super::layout::*;
use super::*;

impl SoundBank {
    /// Reads a whole file. What it says of the other two files is not checked.
    pub fn read(file: &[u8]) -> Result<Self> {
        let input = &mut Input::new(file, SOUNDS_SIGNATURE, "an XACT sound bank")?;
        let header = input.header(SOUNDS_TOOL_VERSION)?;
        let [simple, complex, _, _] = input.array(Input::u16)?;
        let (wave_banks, sounds, _names_len) = (input.u8()?, input.u16()?, input.u32()?);
        let [simple_at, complex_at, names_at, _, _, _, wave_banks_at, _, names, sounds_at] =
            input.array(Input::u32)?;
        let names = if names_at == ABSENT { ABSENT } else { names };
        let name = input.padded_name()?;

        let mut reader = Reader {
            wave_banks,
            has_filters: header.has_filters(),
            offsets: Vec::new(),
            sounds: Vec::new(),
        };
        let wave_banks = input
            .seek(wave_banks_at)
            .list(wave_banks, "wave bank", |input, _| input.padded_name())?;
        reader.sounds = input.seek(sounds_at).list(sounds, "sound", |input, _| {
            reader.offsets.push(input.position);
            reader.sound(input)
        })?;
        let cues = input.list(u32::from(simple) + u32::from(complex), "cue", |input, index| {
            let name = input.indexed_name(names, index)?;
            let place = index.checked_sub(simple.into());
            input.position =
                place.map_or(simple_at as usize + 5 * index, |it| complex_at as usize + 15 * it);
            reader.cue(input, name, place.is_some())
        })?;
        Ok(Self { header, name, wave_banks, sounds: reader.sounds, cues })
    }
}

struct Reader {
    wave_banks: u8,
    has_filters: bool,
    /// Of the file's own sounds, in rising order.
    offsets: Vec<usize>,
    sounds: Vec<Sound>,
}

/// A table of variations begins with these.
struct Table {
    count: u16,
    order: Order,
    kind: u32,
    is_new_on_loop: bool,
    variable: u16,
}

impl Reader {
    fn sound(&self, input: &mut Input) -> Result<Sound> {
        let (start, flags) = (input.position, input.u8()?);
        let mut sound = Sound {
            category: input.u16()?,
            volume: Volume(input.u8()?),
            pitch: input.i16()?,
            priority: input.u8()?,
            ..Sound::default()
        };
        let end = start + usize::from(input.u16()?);
        let tracks = if flags & SOUND_HAS_TRACKS != 0 { input.u8()? } else { 1 };
        if flags & SOUND_HAS_TRACKS == 0 {
            sound.tracks.push(Track::of(self.wave(input)?));
        }
        let mut track_curves = Vec::new();
        if flags & (SOUND_HAS_CURVES | SOUND_HAS_TRACK_CURVES | SOUND_HAS_EFFECT_CURVES) != 0 {
            let end = input.position + usize::from(input.u16()?);
            if flags & SOUND_HAS_CURVES != 0 {
                sound.curves = codes(input)?;
            }
            if flags & SOUND_HAS_TRACK_CURVES != 0 {
                track_curves = input.list(tracks, "track", |input, _| codes(input))?;
            }
            // The codes of curves on the reverb may follow. They apply whether or not a sound lists them.
            input.position = input.position.max(end);
        }
        if flags & SOUND_HAS_REVERB != 0 {
            input.u16()?;
            sound.reverb = codes(input)?.first().copied();
        }
        if flags & SOUND_HAS_TRACKS != 0 {
            sound.tracks = input.list(tracks, "track", |input, _| self.track(input))?;
        }
        sound.tracks.iter_mut().zip(track_curves).for_each(|(track, curves)| track.curves = curves);
        input.require(input.position <= end, || "the sound is longer than it says".into())?;
        input.position = end;
        Ok(sound)
    }

    fn track(&self, input: &mut Input) -> Result<Track> {
        let (volume, events_at) = (Volume(input.u8()?), input.u32()?);
        let [flags, frequency] = if self.has_filters { input.array(Input::u16)? } else { [0; 2] };
        let filter = match flags & 1 {
            0 => None,
            _ => Some(Filter {
                kind: input.coded(flags >> 1 & 3, "filter")?,
                frequency,
                q: f32::from(flags >> 3) / 100.0,
            }),
        };
        let next = input.position;
        let count = input.seek(events_at).u8()?;
        let events = input.list(count, "event", |input, _| self.event(input))?;
        input.position = next;
        Ok(Track { volume, filter, curves: Vec::new(), events })
    }

    fn event(&self, input: &mut Input) -> Result<Event> {
        let head = input.u32()?;
        let (kind, time) = (head & 31, head >> 5 & EVENT_TIME_MASK);
        let unknown = input.error(format!("{kind} is no type of event that XACT 3 has"));
        let (random_offset, relative_to) = (input.u16()?, input.u8()?);
        input.require(relative_to == u8::MAX, || {
            "an event that is timed from another is not supported".into()
        })?;
        let repeats = kind >= EVENT_PITCH + EVENT_REPEATING;
        let action = match if repeats { kind - EVENT_REPEATING } else { kind } {
            EVENT_STOP => {
                let flags = input.u8()?;
                Action::Stop(Stop {
                    immediate: flags & STOP_IMMEDIATE != 0,
                    cue: flags & STOP_CUE != 0,
                })
            }
            EVENT_PLAY | EVENT_PLAY_CHOICE | EVENT_PLAY_VARIED | EVENT_PLAY_VARIED_CHOICE => {
                Action::Play(self.play(input, kind)?)
            }
            EVENT_PITCH => Action::Pitch(change(input)?),
            EVENT_VOLUME => Action::Volume(change(input)?),
            EVENT_MARKER => Action::Marker(input.u32()?),
            _ => return Err(unknown),
        };
        let repeat = if repeats {
            Some(Repeat { count: input.u16()?, interval: input.u16()? })
        } else {
            None
        };
        Ok(Event { time, random_offset, repeat, action })
    }

    fn play(&self, input: &mut Input, kind: u32) -> Result<Play> {
        let (flags, mut play) = (input.u8()?, Play::default());
        let has_choice = matches!(kind, EVENT_PLAY_CHOICE | EVENT_PLAY_VARIED_CHOICE);
        if !has_choice {
            play.waves.push(Weighted::new(self.wave(input)?));
        }
        play.loops = input.u8()?;
        play.break_loop = flags & PLAY_BREAK_LOOP != 0;
        play.is_positioned = flags & PLAY_POSITIONED != 0;
        play.position = Position {
            angle: f32::from(input.u16()?) / 100.0,
            arc: f32::from(input.u16()?) / 100.0,
            on_loop: flags & PLAY_NEW_POSITION_ON_LOOP != 0,
            center: flags & PLAY_CENTER_SPEAKER != 0,
        };
        if kind >= EVENT_PLAY_VARIED {
            let (pitch, volume) = (input.array(Input::i16)?, input.array(Input::u8)?.map(Volume));
            let (frequency, q, flags) =
                (input.array(Input::f32)?, input.array(Input::f32)?, input.u16()?);
            play.pitch = vary(pitch, flags, VARY_PITCH);
            play.volume = vary(volume, flags, VARY_VOLUME);
            play.frequency = vary(frequency, flags, VARY_FREQUENCY);
            play.q = vary(q, flags, VARY_Q);
        }
        if has_choice {
            let table = table(input)?;
            (play.order, play.new_wave_on_loop) = (table.order, table.is_new_on_loop);
            play.waves = self.waves(input, &table)?;
        }
        Ok(play)
    }

    fn wave(&self, input: &mut Input) -> Result<WaveIndex> {
        let (wave, bank) = (input.u16()?, input.u8()?);
        input.require(bank < self.wave_banks, || format!("there is no wave bank {bank}"))?;
        Ok(WaveIndex { bank, wave })
    }

    fn waves(&self, input: &mut Input, table: &Table) -> Result<Vec<Weighted<WaveIndex>>> {
        input.list(table.count, "variation", |input, _| match table.kind {
            TABLE_OF_WAVES => {
                Ok(Weighted { item: self.wave(input)?, weights: input.array(Input::u8)? })
            }
            TABLE_OF_COMPACT_WAVES => self.wave(input).map(Weighted::new),
            kind => Err(input.error(format!("a table of type {kind} cannot stand here"))),
        })
    }

    fn sound_at(&self, input: &Input, offset: u32) -> Result<u16> {
        let index = self.offsets.binary_search(&(offset as usize));
        index
            .map(|index| index as u16)
            .map_err(|_| input.error(format!("no sound starts at byte {offset}")))
    }

    fn sound_index(&self, input: &mut Input) -> Result<u16> {
        let offset = input.u32()?;
        self.sound_at(input, offset)
    }

    fn cue(&mut self, input: &mut Input, name: String, is_complex: bool) -> Result<Cue> {
        let (flags, target) = (input.u8()?, input.u32()?);
        let one =
            if flags & CUE_ONE_SOUND != 0 { Some(self.sound_at(input, target)?) } else { None };
        let (transitions_at, limit) =
            if is_complex { (input.u32()?, Some(input.limit()?)) } else { (ABSENT, None) };
        if let Some(sound) = one {
            return Ok(Cue { name, choice: Choice::One(sound), limit });
        }
        let table = table(input.seek(target))?;
        let choice = match table.kind {
            TABLE_INTERACTIVE => {
                Choice::Interactive(self.interactive(input, &table, transitions_at)?)
            }
            TABLE_OF_SOUNDS => {
                let sounds = input.list(table.count, "variation", |input, _| {
                    Ok(Weighted {
                        item: self.sound_index(input)?,
                        weights: input.array(Input::u8)?,
                    })
                })?;
                Choice::Varied { order: table.order, sounds }
            }
            // A cue may name waves with no sound between. Each gets a sound, which plays the same.
            _ => {
                let mut sounds = Vec::new();
                for Weighted { item, weights } in self.waves(input, &table)? {
                    let index = u16::try_from(self.sounds.len())
                        .map_err(|_| input.error("there are too many sounds"))?;
                    self.sounds.push(Sound { tracks: vec![Track::of(item)], ..Sound::default() });
                    sounds.push(Weighted { item: index, weights });
                }
                Choice::Varied { order: table.order, sounds }
            }
        };
        Ok(Cue { name, choice, limit: limit.filter(|limit| !is_default(limit)) })
    }

    fn interactive(
        &self,
        input: &mut Input,
        table: &Table,
        transitions_at: u32,
    ) -> Result<Interactive> {
        let count = usize::from(table.count);
        input.require(count <= Interactive::MAX_STATES, || {
            format!("an interactive cue has {count} sounds")
        })?;
        let states = input.list(table.count, "variation", |input, _| {
            Ok(State {
                sound: self.sound_index(input)?,
                range: input.array(Input::f32)?,
                linger: input.u32()? != 0,
            })
        })?;
        let mut transitions = Vec::new();
        if !matches!(transitions_at, 0 | ABSENT) {
            let stated = input.seek(transitions_at).u32()?;
            input.require(stated as usize == count * (count + 1), || {
                format!("{count} sounds cannot have {stated} transitions")
            })?;
            transitions = input.list(stated, "transition", |input, _| self.transition(input))?;
        }
        Ok(Interactive { variable: table.variable, states, transitions })
    }

    fn transition(&self, input: &mut Input) -> Result<Transition> {
        let sound = input.u32()?;
        let sound = if sound == ABSENT { None } else { Some(self.sound_at(input, sound)?) };
        let (leave_markers, enter_markers) = (input.array(Input::u32)?, input.array(Input::u32)?);
        let [fade_in, fade_out, flags] = input.array(Input::u16)?;
        Ok(Transition {
            leave: input.coded(flags >> 4 & 15, "source of a transition")?,
            leave_markers,
            enter: input.coded(flags >> 8 & 15, "destination of a transition")?,
            enter_markers,
            is_faded: flags & 4 != 0,
            fade: Fade { fade_in, fade_out, curve: input.coded(flags & 3, "crossfade")? },
            through: sound.filter(|_| flags & 8 != 0),
        })
    }
}

fn codes(input: &mut Input) -> Result<Vec<u32>> {
    let count = input.u8()?;
    input.list(count, "code", |input, _| input.u32())
}

fn table(input: &mut Input) -> Result<Table> {
    let head = input.u32()?;
    input.require(head as u16 > 0, || "a table has no variations".into())?;
    Ok(Table {
        count: head as u16,
        order: input.coded(head >> 16 & 7, "order of variations")?,
        kind: head >> 19 & 7,
        is_new_on_loop: head & TABLE_NEW_ON_LOOP != 0,
        variable: input.array::<_, 2>(Input::u16)?[1],
    })
}

fn vary<T>(range: [T; 2], flags: u16, bits: [u16; 3]) -> Option<Vary<T>> {
    let [is_on, on_loop, add] = bits.map(|bit| flags & bit != 0);
    is_on.then_some(Vary { range, on_loop, add })
}

fn change(input: &mut Input) -> Result<Change> {
    if input.u8()? & 1 != 0 {
        let [from, slope, slope_change] = input.array(Input::f32)?;
        return Ok(Change::Ramp(Ramp { from, slope, slope_change, duration: input.u16()? }));
    }
    let flags = input.u8()?;
    input.require(flags & (CHANGE_VALUE | CHANGE_RANDOM) != 0, || {
        "a change is to neither a value nor a random one".into()
    })?;
    let ([value, most], _) = (input.array(Input::f32)?, input.bytes(5)?);
    Ok(Change::Set {
        value,
        up_to: (flags & CHANGE_VALUE == 0).then_some(most),
        add: flags & CHANGE_ADD != 0,
    })
}
