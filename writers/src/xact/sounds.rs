//! Writes `.xsb` files.

use cna_formats::xact::layout::*;
use cna_formats::xact::*;

use super::output::{Output, bucket_count, flags};
use super::{BankWriteError, Result, at_most, count_u8, count_u16};

/// What XactBld stores for a track without a filter.
const UNUSED_FILTER: Filter = Filter { kind: FilterKind::LowPass, frequency: 1000, q: 30.0 };

/// The bytes of the file. Simple cues are moved before the others.
pub fn write_sound_bank(bank: &SoundBank) -> Result<Vec<u8>> {
    let (simple, complex): (Vec<_>, Vec<_>) = bank.cues.iter().partition(|cue| cue.is_simple());
    count_u16(bank.cues.len(), "cues")?;
    let mut out = Output::with_header(SOUNDS_SIGNATURE, bank.header, SOUNDS_TOOL_VERSION, [1, 3]);
    out.all([simple.len() as u16, complex.len() as u16, 0, bucket_count(bank.cues.len())]);
    out.put(count_u8(bank.wave_banks.len(), "wave banks")?)
        .put(count_u16(bank.sounds.len(), "sounds")?);
    let names_len_at = out.position();
    out.all([0_u16; 2]).all([0_u32; 10]).padded_name(&bank.name)?;
    let wave_banks_at = out.position();
    bank.wave_banks.iter().try_for_each(|name| out.padded_name(name))?;

    let (sounds_at, mut sounds) = (out.position(), Vec::new());
    for it in &bank.sounds {
        sounds.push(out.position());
        sound(&mut out, it, bank.header.has_filters())?;
    }
    let mut writer = CueWriter { out, sounds };
    let [simple_at, complex_at, tables_at, transitions_at] = writer.cues(&simple, &complex)?;
    let mut out = writer.out;

    let names =
        out.names(&simple.iter().chain(&complex).map(|cue| &*cue.name).collect::<Vec<_>>())?;
    let names_len = out.position().saturating_sub(names.text);
    // MonoGame reads only the lower half of this length.
    out.patch(
        names_len_at,
        [at_most(names_len as usize, u16::MAX.into(), "the length of all cue names")? as u16],
    );
    let offsets =
        [simple_at, complex_at, names.text, ABSENT, tables_at, transitions_at, wave_banks_at];
    out.patch(
        names_len_at + 4,
        offsets.into_iter().chain([names.buckets, names.entries, sounds_at]),
    );
    Ok(out.with_checksum())
}

/// The wave of a sound that does no more than play it once.
fn only_wave(sound: &Sound) -> Option<WaveIndex> {
    let ([track], play) = (&sound.tracks[..], sound.plays().next()?) else { return None };
    let wave = play.waves.first()?.item;
    let is_plain =
        matches!(&track.events[..], [Event { time: 0, random_offset: 0, repeat: None, .. }])
            && (track.volume, track.filter) == (Volume::default(), None)
            && (play.waves.len(), play.loops, play.is_positioned, is_varied(play))
                == (1, 0, false, false)
            && !play.break_loop;
    is_plain.then_some(wave)
}

fn is_varied(play: &Play) -> bool {
    play.pitch.is_some() || play.volume.is_some() || play.frequency.is_some() || play.q.is_some()
}

fn sound(out: &mut Output, sound: &Sound, has_filters: bool) -> Result<()> {
    let (start, only_wave) = (out.position(), only_wave(sound));
    let has_track_curves = sound.tracks.iter().any(|track| !track.curves.is_empty());
    out.put(flags([
        (only_wave.is_none(), SOUND_HAS_TRACKS),
        (!sound.curves.is_empty(), SOUND_HAS_CURVES),
        (has_track_curves, SOUND_HAS_TRACK_CURVES),
        (sound.reverb.is_some(), SOUND_HAS_REVERB),
    ]));
    out.put(sound.category).put(sound.volume.0).put(sound.pitch).put(sound.priority).put(0_u16);
    match only_wave {
        Some(wave) => out.put(wave.wave).put(wave.bank),
        None => out.put(count_u8(sound.tracks.len(), "tracks in a sound")?),
    };
    let own = Some(&sound.curves[..]).filter(|curves| !curves.is_empty());
    let of_tracks = sound.tracks.iter().map(|track| &track.curves[..]).filter(|_| has_track_curves);
    code_lists(out, own.into_iter().chain(of_tracks).collect())?;
    code_lists(out, sound.reverb.iter().map(std::slice::from_ref).collect())?;

    if only_wave.is_none() {
        let mut offsets_at = Vec::new();
        for track in &sound.tracks {
            let Filter { kind, frequency, q } = track.filter.unwrap_or(UNUSED_FILTER);
            let q =
                at_most((q * 100.0).round() as usize, 0x1fff, "a filter's Q in hundredths")? as u16;
            offsets_at.push(out.put(track.volume.0).position());
            out.put(0_u32);
            if has_filters {
                out.all([
                    u16::from(track.filter.is_some()) | (kind as u16) << 1 | q << 3,
                    frequency,
                ]);
            } else {
                at_most(
                    track.filter.iter().count(),
                    0,
                    "the number of filters in content version 43",
                )?;
            }
        }
        for (offset_at, track) in offsets_at.into_iter().zip(&sound.tracks) {
            out.patch(offset_at, [out.position()]);
            out.put(count_u8(track.events.len(), "events in a track")?);
            track.events.iter().try_for_each(|it| event(out, it))?;
        }
    }
    let len =
        at_most((out.position() - start) as usize, u16::MAX.into(), "a sound's length in bytes")?;
    out.patch(start + 7, [len as u16]);
    Ok(())
}

fn code_lists(out: &mut Output, lists: Vec<&[u32]>) -> Result<()> {
    if !lists.is_empty() {
        out.put(lists.iter().fold(2, |len, list| len + 1 + 4 * list.len()) as u16);
    }
    for list in lists {
        out.put(count_u8(list.len(), "curves on a sound or track")?).all(list.iter().copied());
    }
    Ok(())
}

fn event(out: &mut Output, event: &Event) -> Result<()> {
    let kind = match &event.action {
        Action::Stop(_) => EVENT_STOP,
        Action::Play(play) => match (is_varied(play), play.waves.len() != 1) {
            (false, false) => EVENT_PLAY,
            (false, true) => EVENT_PLAY_CHOICE,
            (true, false) => EVENT_PLAY_VARIED,
            (true, true) => EVENT_PLAY_VARIED_CHOICE,
        },
        Action::Pitch(_) => EVENT_PITCH,
        Action::Volume(_) => EVENT_VOLUME,
        Action::Marker(_) => EVENT_MARKER,
    };
    let is_ramp =
        matches!(event.action, Action::Pitch(Change::Ramp(_)) | Action::Volume(Change::Ramp(_)));
    if event.repeat.is_some() && (kind < EVENT_PITCH || is_ramp) {
        return Err(BankWriteError::Invalid(
            "only markers and steps of pitch or volume can repeat".into(),
        ));
    }
    let time = at_most(event.time as usize, EVENT_TIME_MASK, "an event's time")?;
    let kind = kind + if event.repeat.is_some() { EVENT_REPEATING } else { 0 };
    out.put(kind | time << 5 | EVENT_FROM_START).put(event.random_offset).put(u8::MAX);
    match &event.action {
        Action::Stop(stop) => {
            out.put(flags([(stop.immediate, STOP_IMMEDIATE), (stop.cue, STOP_CUE)]))
        }
        Action::Play(it) => play(out, it)?,
        Action::Pitch(it) | Action::Volume(it) => change(out, *it),
        Action::Marker(marker) => out.put(*marker),
    }
    .all(event.repeat.iter().flat_map(|repeat| [repeat.count, repeat.interval]));
    Ok(())
}

fn play<'a>(out: &'a mut Output, play: &Play) -> Result<&'a mut Output> {
    out.put(flags([
        (play.break_loop, PLAY_BREAK_LOOP),
        (play.is_positioned, PLAY_POSITIONED),
        (play.position.center, PLAY_CENTER_SPEAKER),
        (play.position.on_loop, PLAY_NEW_POSITION_ON_LOOP),
    ]));
    if let [only] = play.waves[..] {
        out.put(only.item.wave).put(only.item.bank);
    }
    let angles = [play.position.angle.rem_euclid(360.0), play.position.arc.min(360.0)];
    out.put(play.loops).all(angles.map(|degrees| (degrees * 100.0).round() as u16));
    if is_varied(play) {
        // What XactBld stores for those that do not vary.
        let (pitch, pitch_flags) = vary(play.pitch, [-100, 100], VARY_PITCH);
        let (volume, volume_flags) =
            vary(play.volume, [-3.0, 3.0].map(Volume::from_decibels), VARY_VOLUME);
        let (frequency, frequency_flags) =
            vary(play.frequency, [UNUSED_FILTER.frequency.into(); 2], VARY_FREQUENCY);
        let (q, q_flags) = vary(play.q, [UNUSED_FILTER.q; 2], VARY_Q);
        out.all(pitch).all(volume.map(|volume| volume.0)).all(frequency).all(q);
        out.put(pitch_flags | volume_flags | frequency_flags | q_flags);
    }
    if play.waves.len() != 1 {
        let kind = TABLE_OF_WAVES << 19 | flags([(play.new_wave_on_loop, TABLE_NEW_ON_LOOP)]);
        table(out, play.waves.len(), play.order, kind, NONE)?;
        for wave in &play.waves {
            out.put(wave.item.wave).put(wave.item.bank).all(wave.weights);
        }
    }
    Ok(out)
}

fn vary<T>(vary: Option<Vary<T>>, unused: [T; 2], [on, on_loop, add]: [u16; 3]) -> ([T; 2], u16) {
    vary.map_or((unused, 0), |it| (it.range, on | flags([(it.on_loop, on_loop), (it.add, add)])))
}

fn change(out: &mut Output, change: Change) -> &mut Output {
    match change {
        Change::Ramp(ramp) => {
            out.put(1_u8).all([ramp.from, ramp.slope, ramp.slope_change]).put(ramp.duration)
        }
        Change::Set { value, up_to, add } => {
            let kind = if up_to.is_some() { CHANGE_RANDOM } else { CHANGE_VALUE };
            out.all([0, kind | flags([(add, CHANGE_ADD)])])
                .all([value, up_to.unwrap_or(0.0)])
                .all([0_u8; 5])
        }
    }
}

fn table(out: &mut Output, count: usize, order: Order, kind: u32, variable: u16) -> Result<()> {
    if count == 0 {
        return Err(BankWriteError::Invalid("a cue or a play event has nothing to play".into()));
    }
    out.put(u32::from(count_u16(count, "variations")?) | (order as u32) << 16 | kind)
        .all([NONE, variable]);
    Ok(())
}

struct CueWriter {
    out: Output,
    /// The offset of each sound.
    sounds: Vec<u32>,
}

impl CueWriter {
    fn sound(&self, index: u16) -> Result<u32> {
        let offset = self.sounds.get(usize::from(index)).copied();
        offset.ok_or_else(|| BankWriteError::Invalid(format!("there is no sound {index}")))
    }

    /// Gives the offsets of the simple cues, the others, their tables and their transitions.
    fn cues(&mut self, simple: &[&Cue], complex: &[&Cue]) -> Result<[u32; 4]> {
        let simple_at = self.out.start_of(simple.len());
        let complex_at = self.out.position() + 5 * simple.len() as u32;
        for cue in simple.iter().chain(complex) {
            let (kind, target, transitions) = match cue.choice {
                Choice::One(sound) => (CUE_ONE_SOUND, self.sound(sound)?, 0),
                Choice::Varied { .. } => (0, 0, ABSENT),
                Choice::Interactive(_) => (CUE_INTERACTIVE, 0, ABSENT),
            };
            self.out.put(kind | flags([(!cue.is_simple(), CUE_COMPLEX)])).put(target);
            if !cue.is_simple() {
                self.out.put(transitions).limit(cue.limit.unwrap_or_default());
            }
        }
        let places = || (complex_at..).step_by(15).zip(complex);
        let (mut tables_at, mut transitions_at) = (ABSENT, ABSENT);
        for (place, cue) in places().filter(|(_, cue)| !matches!(cue.choice, Choice::One(_))) {
            tables_at = tables_at.min(self.out.position());
            self.out.patch(place + 1, [self.out.position()]);
            self.variations(&cue.choice)?;
        }
        for (place, cue) in places() {
            if let Choice::Interactive(interactive) = &cue.choice
                && !interactive.transitions.is_empty()
            {
                transitions_at = transitions_at.min(self.out.position());
                self.out.patch(place + 5, [self.out.position()]);
                self.transitions(interactive)?;
            }
        }
        Ok([
            simple_at,
            if complex.is_empty() { ABSENT } else { complex_at },
            tables_at,
            transitions_at,
        ])
    }

    fn variations(&mut self, choice: &Choice) -> Result<()> {
        match choice {
            Choice::One(_) => {}
            Choice::Varied { order, sounds } => {
                table(&mut self.out, sounds.len(), *order, TABLE_OF_SOUNDS << 19, NONE)?;
                for sound in sounds {
                    let offset = self.sound(sound.item)?;
                    self.out.put(offset).all(sound.weights);
                }
            }
            Choice::Interactive(Interactive { variable, states, .. }) => {
                count_u8(states.len(), "sounds in an interactive cue")?;
                table(
                    &mut self.out,
                    states.len(),
                    Order::default(),
                    TABLE_INTERACTIVE << 19,
                    *variable,
                )?;
                for state in states {
                    let offset = self.sound(state.sound)?;
                    self.out.put(offset).all(state.range).put(u32::from(state.linger));
                }
            }
        }
        Ok(())
    }

    fn transitions(&mut self, interactive: &Interactive) -> Result<()> {
        let count = interactive.states.len();
        self.out.put((count * (count + 1)) as u32);
        for (from, to) in Interactive::pairs(count) {
            let it = interactive.transition(from, to);
            let through = it.through.map_or(Ok(ABSENT), |sound| self.sound(sound))?;
            let kind = flags([(it.is_faded, 4), (it.through.is_some(), 8)]);
            let flags =
                it.fade.curve as u16 | kind | (it.leave as u16) << 4 | (it.enter as u16) << 8;
            self.out.put(through).all(it.leave_markers).all(it.enter_markers);
            self.out.all([it.fade.fade_in, it.fade.fade_out, flags]);
        }
        Ok(())
    }
}
