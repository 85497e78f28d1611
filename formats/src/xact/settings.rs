//! Global settings: categories, variables, curves and the reverb.

use super::{Header, InstanceLimit, Volume, layout};

/// An `.xgs` file.
#[derive(Debug, Clone, PartialEq)]
pub struct GlobalSettings {
    /// What the file says about itself.
    pub header: Header,
    /// Sounds name these by index.
    pub categories: Vec<Category>,
    /// Curves and cues name these by index.
    pub variables: Vec<Variable>,
    /// Sounds name these by [code](Self::curve_codes).
    pub curves: Vec<Curve>,
    /// The values of [`REVERB_PARAMETERS`], if the project has a reverb.
    pub reverb: Option<[f32; REVERB_PARAMETERS.len()]>,
}

impl GlobalSettings {
    /// The number by which sound banks know each curve, which is its offset in this file, and then
    /// the reverb's.
    pub fn curve_codes(&self) -> (Vec<u32>, u32) {
        let mut offset =
            layout::SETTINGS_HEADER_LEN + 10 * self.categories.len() + 13 * self.variables.len();
        let mut place = |curve: &Curve| {
            let code = offset as u32;
            offset += 5 + 9 * curve.points.len();
            code
        };
        (self.curves.iter().map(&mut place).collect(), offset as u32)
    }

    /// The first category that is its own ancestor, or whose parent does not exist.
    pub fn first_rootless_category(&self) -> Option<usize> {
        // Each holds the number of the walk that first reached it, so none is walked twice.
        let mut walks = vec![None; self.categories.len()];
        (0..walks.len()).find(|&start| {
            let mut next = Some(start);
            while let Some(index) = next {
                match walks.get_mut(index) {
                    None => return true,
                    Some(Some(walk)) => return *walk == start,
                    Some(unvisited) => *unvisited = Some(start),
                }
                next = self.categories[index].parent.map(usize::from);
            }
            false
        })
    }
}

/// What every new XACT project has.
impl Default for GlobalSettings {
    fn default() -> Self {
        let category = |(name, parent): (&str, _)| Category {
            name: name.into(),
            parent,
            volume: Volume::default(),
            limit: InstanceLimit::default(),
            is_public: true,
            is_background_music: name == "Music",
        };
        let variable = |(index, (initial, range)): (usize, _)| Variable {
            name: Variable::RESERVED[index].into(),
            initial,
            range,
            is_public: true,
            is_read_only: index <= Variable::RELEASE_TIME,
            is_per_cue: index != Variable::SPEED_OF_SOUND,
            is_reserved: true,
        };
        let variables = [
            (0.0, [0.0, 1024.0]),
            (0.0, [0.0, 15000.0]),
            (0.0, [0.0, 15000.0]),
            (0.0, [-180.0, 180.0]),
            (1.0, [0.0, 4.0]),
            (343.5, [0.0, 1e6]),
            (0.0, [0.0, 1e6]),
        ];
        Self {
            header: Header::default(),
            categories: [("Global", None), ("Default", Some(0)), ("Music", Some(0))]
                .map(category)
                .into(),
            variables: variables.into_iter().enumerate().map(variable).collect(),
            curves: Vec::new(),
            reverb: None,
        }
    }
}

/// A group of sounds that are limited, paused and turned down together.
#[derive(Debug, Clone, PartialEq)]
pub struct Category {
    /// Empty if names were left out.
    pub name: String,
    /// The category that holds this one.
    pub parent: Option<u16>,
    /// Its authored level.
    pub volume: Volume,
    /// How many of its cues play at once.
    pub limit: InstanceLimit,
    /// Whether a game may ask for it.
    pub is_public: bool,
    /// Whether the Xbox mutes it while the player's own music plays.
    pub is_background_music: bool,
}

/// A number that the game or the engine sets, and that curves and cues follow.
#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    /// Empty if names were left out.
    pub name: String,
    /// Its first value.
    pub initial: f32,
    /// Its least and greatest.
    pub range: [f32; 2],
    /// Whether a game may ask for it.
    pub is_public: bool,
    /// Whether only the engine sets it.
    pub is_read_only: bool,
    /// Whether each cue has its own.
    pub is_per_cue: bool,
    /// Whether it is one of XACT's own.
    pub is_reserved: bool,
}

/// The names and indices of XACT's own variables, which come first in every file.
#[allow(missing_docs, reason = "the names are XACT's")]
impl Variable {
    pub const RESERVED: [&str; 7] = [
        "NumCueInstances",
        "AttackTime",
        "ReleaseTime",
        "OrientationAngle",
        "DopplerPitchScalar",
        "SpeedOfSound",
        "Distance",
    ];
    pub const NUM_CUE_INSTANCES: usize = 0;
    pub const ATTACK_TIME: usize = 1;
    pub const RELEASE_TIME: usize = 2;
    pub const ORIENTATION_ANGLE: usize = 3;
    pub const DOPPLER_PITCH_SCALAR: usize = 4;
    pub const SPEED_OF_SOUND: usize = 5;
    pub const DISTANCE: usize = 6;
}

/// What a curve sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    /// Hundredths of a decibel to add.
    Volume,
    /// Cents to add.
    Pitch,
    /// Hundredths of a decibel.
    ReverbSend,
    /// Hertz.
    FilterFrequency,
    /// The filter's Q.
    FilterQ,
    /// One of [`REVERB_PARAMETERS`].
    Reverb(u8),
}

impl Parameter {
    /// Those of sounds and tracks, in the order of their codes, with their names.
    pub const OF_SOUNDS: [(Self, &str); 5] = [
        (Self::Volume, "volume"),
        (Self::Pitch, "pitch"),
        (Self::ReverbSend, "reverb-send"),
        (Self::FilterFrequency, "filter-frequency"),
        (Self::FilterQ, "filter-q"),
    ];

    /// All of them, in the order of their codes, with their names.
    pub fn all() -> impl Iterator<Item = (Self, &'static str)> {
        let reverb =
            (0..).zip(&REVERB_PARAMETERS).map(|(index, it)| (Self::Reverb(index), it.name));
        Self::OF_SOUNDS.into_iter().chain(reverb)
    }

    /// Its name in text.
    pub fn name(self) -> &'static str {
        Self::all().find(|it| it.0 == self).map_or("unknown", |it| it.1)
    }
}

/// A runtime parameter control, or RPC: a function from a variable to a parameter.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// The variable's index.
    pub variable: u16,
    /// What it sets.
    pub parameter: Parameter,
    /// From left to right.
    pub points: Vec<CurvePoint>,
}

/// A point of a curve.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CurvePoint {
    /// The variable's value.
    pub x: f32,
    /// The parameter's.
    pub y: f32,
    /// The way to the next point.
    pub shape: CurveShape,
}

coded! {
    /// The way from one point of a curve to the next.
    CurveShape {
        /// A straight line.
        #[default]
        Linear,
        /// Most of the change comes early.
        Fast,
        /// Most of it comes late.
        Slow,
        /// Early when it rises and late when it falls, for crossfades.
        SinCos,
    }
}

impl Curve {
    /// The parameter's value. Beyond the first and last point, the curve is level.
    pub fn at(&self, x: f32) -> f32 {
        let next = self.points.iter().position(|point| x < point.x);
        let Some([from, to]) = next.and_then(|next| self.points.get(next.checked_sub(1)?..=next))
        else {
            return self
                .points
                .get(next.unwrap_or(self.points.len().saturating_sub(1)))
                .map_or(0.0, |it| it.y);
        };
        let part = (x - from.x) / (to.x - from.x);
        // Each shape is a quarter of a superellipse.
        let bend = |power: f32| 1.0 - (1.0 - part.powf(power)).powf(1.0 / power);
        let share = match from.shape {
            CurveShape::Linear => part,
            CurveShape::Fast => bend(1.0 / 1.5),
            CurveShape::Slow => bend(1.5),
            CurveShape::SinCos => bend(if to.y > from.y { 0.5 } else { 2.0 }),
        };
        from.y + (to.y - from.y) * share
    }
}

/// One of the numbers of Microsoft's reverb.
#[derive(Debug, Clone, Copy)]
pub struct ReverbParameter {
    /// Its name in text.
    pub name: &'static str,
    /// Its value if none is given.
    pub default: f32,
    /// Its least and greatest.
    pub range: [f32; 2],
}

/// How many of [`REVERB_PARAMETERS`], from the first, are whole numbers.
pub const WHOLE_REVERB_PARAMETERS: usize = 13;

/// The numbers of Microsoft's reverb, in the order of a preset.
pub const REVERB_PARAMETERS: [ReverbParameter; 22] = {
    const fn parameter(name: &'static str, default: f32, least: f32, most: f32) -> ReverbParameter {
        ReverbParameter { name, default, range: [least, most] }
    }
    [
        parameter("reflections-delay", 5.0, 0.0, 300.0),
        parameter("reverb-delay", 5.0, 0.0, 85.0),
        parameter("position-left", 6.0, 0.0, 30.0),
        parameter("position-right", 6.0, 0.0, 30.0),
        parameter("position-left-matrix", 27.0, 0.0, 30.0),
        parameter("position-right-matrix", 27.0, 0.0, 30.0),
        parameter("early-diffusion", 8.0, 0.0, 15.0),
        parameter("late-diffusion", 8.0, 0.0, 15.0),
        parameter("low-eq-gain", 8.0, 0.0, 12.0),
        parameter("low-eq-cutoff", 4.0, 0.0, 9.0),
        parameter("high-eq-gain", 8.0, 0.0, 8.0),
        parameter("high-eq-cutoff", 4.0, 0.0, 14.0),
        parameter("rear-delay", 5.0, 0.0, 5.0),
        parameter("room-filter-frequency", 5000.0, 20.0, 20000.0),
        parameter("room-filter-main", 0.0, -100.0, 0.0),
        parameter("room-filter-high", 0.0, -100.0, 0.0),
        parameter("reflections-gain", 0.0, -100.0, 20.0),
        parameter("reverb-gain", 0.0, -100.0, 20.0),
        parameter("decay-time", 1.0, 0.1, 30.0),
        parameter("density", 100.0, 0.0, 100.0),
        parameter("room-size", 100.0, 1.0, 100.0),
        parameter("wet-dry-mix", 100.0, 0.0, 100.0),
    ]
};
