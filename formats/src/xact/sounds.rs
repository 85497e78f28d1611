//! Sound banks: cues, which choose sounds, whose tracks hold timed events.

use serde::{Deserialize, Serialize};

use super::{Fade, GlobalSettings, Header, InstanceLimit, Volume, is_default};

/// An `.xsb` file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SoundBank {
    /// What the file says about itself.
    pub header: Header,
    /// Its own name, which need not be the file's.
    pub name: String,
    /// The names of the wave banks that its waves are in.
    pub wave_banks: Vec<String>,
    /// Cues name these by index.
    pub sounds: Vec<Sound>,
    /// In a file, those that are [simple](Cue::is_simple) come first.
    pub cues: Vec<Cue>,
}

impl SoundBank {
    /// The first thing that it needs and `settings` lack.
    pub fn mismatch(&self, settings: &GlobalSettings) -> Option<String> {
        let (codes, reverb) = settings.curve_codes();
        let of_sounds = self.sounds.iter().enumerate().find_map(|(index, sound)| {
            let mut curves =
                sound.tracks.iter().flat_map(|track| &track.curves).chain(&sound.curves);
            let lack = match () {
                () if usize::from(sound.category) >= settings.categories.len() => "category",
                () if curves.any(|code| codes.binary_search(code).is_err()) => "curve",
                () if sound.reverb.is_some() && sound.reverb != settings.reverb.map(|_| reverb) => {
                    "reverb"
                }
                () => return None,
            };
            Some(format!("sound {index} uses a {lack} that the global settings do not have"))
        });
        let lacks_variable = |cue: &&Cue| matches!(&cue.choice, Choice::Interactive(it) if usize::from(it.variable) >= settings.variables.len());
        let of_cues = self.cues.iter().find(lacks_variable);
        of_sounds.or(of_cues.map(|cue| {
            format!("the cue `{}` uses a variable that the global settings do not have", cue.name)
        }))
    }
}

/// A wave, by its indices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct WaveIndex {
    /// In [`SoundBank::wave_banks`].
    pub bank: u8,
    /// In that bank.
    pub wave: u16,
}

/// Tracks that play together.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sound {
    /// Its index in the global settings.
    pub category: u16,
    /// Its level.
    pub volume: Volume,
    /// Cents up.
    pub pitch: i16,
    /// The least is the first to be replaced.
    pub priority: u8,
    /// The [codes](super::GlobalSettings::curve_codes) of the curves on all its tracks.
    pub curves: Vec<u32>,
    /// The code of the reverb, if it goes there too.
    pub reverb: Option<u32>,
    /// Its tracks.
    pub tracks: Vec<Track>,
}

impl Sound {
    /// The play events of all its tracks.
    pub fn plays(&self) -> impl Iterator<Item = &Play> {
        self.tracks.iter().flat_map(|track| &track.events).filter_map(|event| match &event.action {
            Action::Play(play) => Some(play),
            _ => None,
        })
    }
}

/// A line of events with its own level and filter.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Track {
    /// Its level.
    pub volume: Volume,
    /// Its filter.
    pub filter: Option<Filter>,
    /// The codes of its own curves.
    pub curves: Vec<u32>,
    /// Its events.
    pub events: Vec<Event>,
}

impl Track {
    /// The track that only plays `wave`, once.
    pub fn of(wave: WaveIndex) -> Self {
        let play = Play { waves: vec![Weighted::new(wave)], ..Play::default() };
        Self { events: vec![Event::at_start(Action::Play(play))], ..Self::default() }
    }
}

coded! {
    /// Which frequencies pass.
    FilterKind {
        /// Those below the filter's.
        #[default]
        LowPass,
        /// Those near it.
        BandPass,
        /// Those above it.
        HighPass,
    }
}

/// A track's filter.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// Which frequencies pass.
    #[serde(default)]
    pub kind: FilterKind,
    /// Hertz.
    pub frequency: u16,
    /// The gain at that frequency. It is stored in hundredths.
    #[serde(default = "one")]
    pub q: f32,
}

fn one() -> f32 {
    1.0
}

/// Something that happens at a time in a track.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// From the start of the sound.
    pub time: u32,
    /// Up to this much is added at random.
    pub random_offset: u16,
    /// Only changes and markers can repeat.
    pub repeat: Option<Repeat>,
    /// What happens.
    pub action: Action,
}

impl Event {
    /// An event that happens once, at once.
    pub fn at_start(action: Action) -> Self {
        Self { time: 0, random_offset: 0, repeat: None, action }
    }
}

/// How an event happens again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Repeat {
    /// How many more times.
    pub count: u16,
    /// The time between them.
    pub interval: u16,
}

impl Repeat {
    /// Whether the count is one of the two that mean no end.
    pub fn is_endless(self) -> bool {
        matches!(self.count, 0xff | 0xffff)
    }
}

/// What an event does.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Starts a wave.
    Play(Play),
    /// Stops the track or the cue.
    Stop(Stop),
    /// Changes the track's pitch, in cents.
    Pitch(Change),
    /// Changes the track's volume, in hundredths of a decibel.
    Volume(Change),
    /// Tells the game this number, and marks a place for transitions.
    Marker(u32),
}

/// What a stop event stops, and how.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stop {
    /// At once, and not as authored.
    #[serde(skip_serializing_if = "is_default")]
    pub immediate: bool,
    /// The whole cue, and not only the track.
    #[serde(skip_serializing_if = "is_default")]
    pub cue: bool,
}

/// A change of pitch or volume.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    /// A step.
    Set {
        /// The value, or the least of a random one.
        value: f32,
        /// The greatest of a random one.
        up_to: Option<f32>,
        /// Whether it is added to what earlier events left.
        add: bool,
    },
    /// A glide.
    Ramp(Ramp),
}

/// A glide along a parabola.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ramp {
    /// The first value.
    pub from: f32,
    /// The change in a millisecond.
    pub slope: f32,
    /// The change of the slope in a millisecond.
    pub slope_change: f32,
    /// How long it lasts. The last value stays.
    pub duration: u16,
}

impl Ramp {
    /// The value at a time from its start.
    pub fn at(&self, time: f64) -> f64 {
        let time = time.clamp(0.0, self.duration.into());
        let slope = f64::from(self.slope) + f64::from(self.slope_change) * (time + 1.0) / 2.0;
        f64::from(self.from) + slope * time
    }
}

coded! {
    /// The order in which variations are chosen.
    Order {
        /// From first to last, and round again.
        Ordered,
        /// The same, from a random one.
        OrderedFromRandom,
        /// At random, by weight.
        Random,
        /// The same, but never twice in a row.
        #[default]
        RandomNoRepeats,
        /// Each once, in a random order, and then again.
        Shuffle,
    }
}

/// One of several variations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Weighted<T> {
    /// The wave or the sound.
    pub item: T,
    /// Its chance is in proportion to the second less the first.
    pub weights: [u8; 2],
}

impl<T> Weighted<T> {
    /// A variation with the full weight.
    pub fn new(item: T) -> Self {
        Self { item, weights: [0, u8::MAX] }
    }

    /// Its share of the chances.
    pub fn weight(&self) -> u8 {
        self.weights[1].saturating_sub(self.weights[0])
    }
}

/// A value that is drawn at random for each wave.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Vary<T> {
    /// Its least and greatest.
    pub range: [T; 2],
    /// Whether it is drawn again for each loop.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_loop: bool,
    /// Whether that is added to the one before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub add: bool,
}

/// Where among the speakers a wave is put.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Position {
    /// Degrees clockwise from straight ahead, stored in hundredths.
    pub angle: f32,
    /// The width in degrees of an arc about that angle, in which it lies at random.
    pub arc: f32,
    /// Whether it is drawn again for each loop.
    pub on_loop: bool,
    /// Whether a centre speaker may be used.
    pub center: bool,
}

impl Default for Position {
    fn default() -> Self {
        Self { angle: 0.0, arc: 0.0, on_loop: true, center: true }
    }
}

/// A play event.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Play {
    /// One is chosen.
    pub waves: Vec<Weighted<WaveIndex>>,
    /// How it is chosen.
    pub order: Order,
    /// Whether it is chosen again for each loop.
    pub new_wave_on_loop: bool,
    /// How many more times it plays. [`Play::FOREVER`] has no end.
    pub loops: u8,
    /// Whether a stop as authored lets it leave its loop and play to the end.
    pub break_loop: bool,
    /// Whether `position` applies.
    pub is_positioned: bool,
    /// Its place among the speakers.
    pub position: Position,
    /// Cents to add.
    pub pitch: Option<Vary<i16>>,
    /// A level to add.
    pub volume: Option<Vary<Volume>>,
    /// The frequency of the track's filter.
    pub frequency: Option<Vary<f32>>,
    /// The Q of the track's filter.
    pub q: Option<Vary<f32>>,
}

impl Play {
    /// The count of loops that has no end.
    pub const FOREVER: u8 = u8::MAX;
}

/// What a game plays by name.
#[derive(Debug, Clone, PartialEq)]
pub struct Cue {
    /// Empty if names were left out.
    pub name: String,
    /// What it plays.
    pub choice: Choice,
    /// How many instances play at once.
    pub limit: Option<InstanceLimit>,
}

impl Cue {
    /// Whether it is stored in the short form.
    pub fn is_simple(&self) -> bool {
        matches!(self.choice, Choice::One(_)) && self.limit.is_none()
    }
}

/// How a cue comes to a sound. Sounds are indices in the bank.
#[derive(Debug, Clone, PartialEq)]
pub enum Choice {
    /// Always the same.
    One(u16),
    /// One of several for each instance.
    Varied {
        /// How it is chosen.
        order: Order,
        /// The sounds.
        sounds: Vec<Weighted<u16>>,
    },
    /// The one whose range holds a variable, for as long as it does.
    Interactive(Interactive),
}

impl Choice {
    /// Every sound that it may play, with those of its transitions last.
    pub fn sounds(&self) -> Vec<u16> {
        match self {
            Self::One(sound) => vec![*sound],
            Self::Varied { sounds, .. } => sounds.iter().map(|sound| sound.item).collect(),
            Self::Interactive(it) => {
                let between = it.transitions.iter().filter_map(|transition| transition.through);
                it.states.iter().map(|state| state.sound).chain(between).collect()
            }
        }
    }
}

/// The sounds of an interactive cue, and the ways between them.
#[derive(Debug, Clone, PartialEq)]
pub struct Interactive {
    /// The variable's index.
    pub variable: u16,
    /// The sounds.
    pub states: Vec<State>,
    /// In the order of [`pairs`](Self::pairs), or none if all are direct.
    pub transitions: Vec<Transition>,
}

impl Interactive {
    /// The most states that a cue may have. There is a transition for each pair.
    pub const MAX_STATES: usize = 255;

    /// Each pair of different states among `count`, from and to. `count` itself is silence.
    pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
        let pairs = (0..=count).flat_map(move |from| (0..=count).map(move |to| (from, to)));
        pairs.filter(|(from, to)| from != to)
    }

    /// The place of a pair among [`pairs`](Self::pairs).
    pub fn index(count: usize, from: usize, to: usize) -> usize {
        from * count + to - usize::from(to > from)
    }

    /// The way from one state to another, where the number of states is silence.
    pub fn transition(&self, from: usize, to: usize) -> Transition {
        let index = Self::index(self.states.len(), from, to);
        self.transitions.get(index).copied().unwrap_or_default()
    }
}

/// One sound of an interactive cue.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct State {
    /// Its index in the bank.
    pub sound: u16,
    /// The values of the variable for which it may play.
    pub range: [f32; 2],
    /// Whether it stays while the variable moves within that range, though another's holds it too.
    pub linger: bool,
}

coded! {
    /// When the old sound is left.
    Leave {
        /// At once.
        #[default]
        Immediately,
        /// At its next marker in the range.
        FirstMarker,
        /// At a random one of its markers in the range.
        RandomMarker,
        /// At the end of its loop.
        EndOfLoop,
        /// At its end.
        EndOfSound,
    }
}

coded! {
    /// Where the new sound is entered.
    Enter {
        /// At its start.
        #[default]
        Beginning,
        /// At the time that the old one had reached.
        AlignedTime,
        /// At the same occurrence of the marker at which the old one was left.
        AlignedMarker,
        /// At the first occurrence of that marker.
        FirstAlignedMarker,
        /// At its first marker in the range.
        FirstMarker,
        /// At a random one of its markers in the range.
        RandomMarker,
    }
}

/// The way from one sound of an interactive cue to another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Transition {
    /// When the old sound is left.
    pub leave: Leave,
    /// The least and greatest marker for that.
    pub leave_markers: [u32; 2],
    /// Where the new sound is entered.
    pub enter: Enter,
    /// The least and greatest marker for that.
    pub enter_markers: [u32; 2],
    /// Whether `fade` applies.
    pub is_faded: bool,
    /// How they cross.
    pub fade: Fade,
    /// A sound that plays between them.
    pub through: Option<u16>,
}
