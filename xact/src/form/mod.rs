//! Projects in TOML. `docs/xact.md` describes the keys.
//!
//! Things refer to one another by name, or by `#` and the number that a bank would hold. Volumes
//! are decibels here, where events and curves in banks have hundredths.

mod lower;
mod raise;
mod short;

use cna_formats::xact::*;
use serde::{Deserialize, Serialize};

pub use self::lower::parse;
pub use self::raise::{Banks, raise};
use self::short::{Short, Shorthand};

/// The name of a transition's end at which nothing plays.
const SILENCE: &str = "silence";

/// Declares tables whose keys may all be left out, and are when they have their defaults.
macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        struct $name {
            $($(#[$meta])* #[serde(skip_serializing_if = "is_default")] $field: $ty,)*
        }
    )*};
}

tables! {
    ProjectForm {
        settings: Option<Switch<String>>,
        content_version: Option<u16>,
        big_endian: bool,
        categories: Vec<CategoryForm>,
        variables: Vec<VariableForm>,
        curves: Vec<CurveForm>,
        reverb: Option<std::collections::BTreeMap<String, f32>>,
        wave_bank: Vec<WaveBankForm>,
        sound_bank: Vec<SoundBankForm>,
    }
    CategoryForm {
        name: String,
        parent: Option<String>,
        volume: Volume,
        limit: InstanceLimit,
        private: bool,
        background_music: Option<bool>,
    }
    VariableForm {
        name: String,
        global: Option<bool>,
        initial: Option<f32>,
        range: Option<[f32; 2]>,
        private: bool,
        read_only: Option<bool>,
    }
    CurveForm {
        name: String,
        variable: String,
        sets: String,
        points: Vec<PointForm>,
    }
    WaveBankForm {
        name: String,
        file: Option<String>,
        streaming: bool,
        compact: bool,
        names: bool,
        alignment: Option<u16>,
        encoding: Option<Encoding>,
        block: Option<u16>,
        waves: Vec<Short<WaveForm>>,
    }
    WaveForm {
        file: String,
        name: Option<String>,
        encoding: Option<Encoding>,
        block: Option<u16>,
    }
    SoundBankForm {
        name: String,
        file: Option<String>,
        wave_banks: Option<Vec<String>>,
        sounds: Vec<SoundForm>,
        cues: Option<Vec<Short<CueForm>>>,
    }
    SoundForm {
        name: String,
        category: Option<String>,
        volume: Volume,
        pitch: i16,
        priority: u8,
        curves: Vec<String>,
        reverb: Option<Switch<u32>>,
        play: Option<Short<PlayForm>>,
        tracks: Option<Vec<TrackForm>>,
    }
    TrackForm {
        volume: Volume,
        filter: Option<Filter>,
        curves: Vec<String>,
        play: Option<Short<PlayForm>>,
        events: Vec<EventForm>,
    }
    EventForm {
        at: u32,
        random_offset: u16,
        repeat: Option<Count>,
        every: u16,
        play: Option<Short<PlayForm>>,
        stop: Option<Stop>,
        pitch: Option<ChangeForm>,
        volume: Option<ChangeForm>,
        marker: Option<u32>,
    }
    PlayForm {
        wave: Option<String>,
        waves: Vec<Short<VariationForm>>,
        order: Order,
        new_wave_on_loop: bool,
        loops: Option<Count>,
        break_loop: bool,
        position: Option<Position>,
        /// What the editor kept of a position that is turned off.
        unused_position: Position,
        pitch: Option<Vary<i16>>,
        volume: Option<Vary<Volume>>,
        frequency: Option<Vary<f32>>,
        q: Option<Vary<f32>>,
    }
    /// A step has `to` or `random`, and a ramp has `from`, `to` and `over`.
    ChangeForm {
        from: Option<f64>,
        to: Option<f64>,
        random: Option<[f64; 2]>,
        add: bool,
        over: u16,
        /// How much of the change comes from the curve, and not from the first slope.
        bend: f64,
    }
    VariationForm {
        name: String,
        weight: Option<u8>,
        weight_floor: u8,
        range: Option<[f32; 2]>,
        linger: Option<bool>,
    }
    CueForm {
        name: String,
        sound: Option<String>,
        sounds: Vec<Short<VariationForm>>,
        order: Order,
        variable: Option<String>,
        limit: Option<InstanceLimit>,
        transitions: Vec<TransitionForm>,
    }
    TransitionForm {
        from: Option<String>,
        to: Option<String>,
        leave: Leave,
        leave_markers: Option<[u32; 2]>,
        enter: Enter,
        enter_markers: Option<[u32; 2]>,
        fade: Option<Fade>,
        /// What the editor kept of a fade that is turned off.
        unused_fade: Fade,
        through: Option<String>,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "true, false, or the value that the manual gives for this key")]
enum Switch<T> {
    Plain(bool),
    With(T),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number of times, or \"forever\"")]
enum Count {
    Times(u16),
    Word(Forever),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Forever {
    Forever,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "[x, y], or [x, y, shape] with \"linear\", \"fast\", \"slow\" or \"sin-cos\""
)]
enum PointForm {
    Shaped(f32, f64, CurveShape),
    Plain(f32, f64),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Encoding {
    Auto,
    Pcm,
    Adpcm,
}

/// What a bank holds for one of a text's units.
fn scale(parameter: Parameter) -> f64 {
    if matches!(parameter, Parameter::Volume | Parameter::ReverbSend) { 100.0 } else { 1.0 }
}

/// The ramp that a text's numbers mean.
fn ramp([from, to, bend]: [f64; 3], duration: u16, scale: f64) -> Ramp {
    let time = f64::from(duration.max(1));
    Ramp {
        from: (from * scale) as f32,
        slope: ((to - from - bend) * scale / time) as f32,
        slope_change: (bend * scale / (time * (time + 1.0) / 2.0)) as f32,
        duration,
    }
}

macro_rules! shorthands {
    ($($name:ident: $field:ident),*) => {$(
        impl Shorthand for $name {
            fn from_word(word: &str) -> Self {
                Self { $field: word.to_owned().into(), ..Self::default() }
            }

            fn word(&self) -> Option<String> {
                self.$field.clone().into()
            }
        }
    )*};
}

shorthands!(WaveForm: file, CueForm: name, VariationForm: name, PlayForm: wave);

/// What a variable of the project's own is unless it says otherwise.
fn own_variable() -> Variable {
    Variable {
        name: String::new(),
        initial: 0.0,
        range: [0.0, 100.0],
        is_public: true,
        is_read_only: false,
        is_per_cue: true,
        is_reserved: false,
    }
}
