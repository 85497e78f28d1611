//! What more than one of the files holds.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An enumeration that banks store by its members' positions.
pub trait Coded: Copy + 'static {
    /// Every member, in that order.
    const ALL: &'static [Self];

    /// The member that is stored as `code`.
    fn from_code(code: u32) -> Option<Self> {
        Self::ALL.get(code as usize).copied()
    }
}

/// Whether a value can be left out of a text.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The shortest decimal near `value` that `stands_for` the same stored number.
pub fn shortest(value: f64, stands_for: impl Fn(f64) -> bool) -> f64 {
    let rounded = |digits: usize| format!("{value:.digits$}").parse().ok();
    (0..20).filter_map(rounded).find(|&short| stands_for(short)).unwrap_or(value)
}

/// The order of a file's bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ByteOrder {
    /// Windows's.
    #[default]
    Little,
    /// The Xbox 360's.
    Big,
}

impl ByteOrder {
    /// Which way round `file` starts with `signature`, if it does.
    pub fn of(file: &[u8], mut signature: [u8; 4]) -> Option<Self> {
        if file.starts_with(&signature) {
            return Some(Self::Little);
        }
        signature.reverse();
        file.starts_with(&signature).then_some(Self::Big)
    }
}

/// What each file says about itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Header {
    /// 45 or 46.
    pub content_version: u16,
    /// The order of its bytes.
    pub byte_order: ByteOrder,
    /// When it was made, as a Windows `FILETIME`. Ours is zero.
    pub time: u64,
}

impl Header {
    /// The content versions that are read and written, as in FNA.
    pub const CONTENT_VERSIONS: std::ops::RangeInclusive<u16> = 43..=46;

    /// Whether tracks can have filters.
    pub fn has_filters(&self) -> bool {
        self.content_version > 43
    }
}

impl Default for Header {
    fn default() -> Self {
        Self { content_version: 46, byte_order: ByteOrder::Little, time: 0 }
    }
}

/// A level as banks store it: 180 times the square root of the gain. In text it is decibels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Volume(pub u8);

impl Default for Volume {
    fn default() -> Self {
        Self(180)
    }
}

impl Volume {
    /// XACT's range in decibels. Its lower end is silence.
    pub const RANGE: std::ops::RangeInclusive<f64> = -96.0..=6.0;

    /// The nearest level, or the end of the range.
    pub fn from_decibels(decibels: f64) -> Self {
        Self(match decibels {
            ..=-96.0 => 0,
            6.0.. => u8::MAX,
            _ => (180.0 * libm::exp10(decibels / 40.0)).round() as u8,
        })
    }

    /// The level in decibels.
    pub fn decibels(self) -> f64 {
        (40.0 * libm::log10(f64::from(self.0) / 180.0)).clamp(-96.0, 6.0)
    }

    /// The shortest number of decibels that gives this level.
    pub fn rounded(self) -> f64 {
        shortest(self.decibels(), |short| Self::from_decibels(short) == self) + 0.0
    }
}

impl Serialize for Volume {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.rounded())
    }
}

impl<'de> Deserialize<'de> for Volume {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let decibels = f64::deserialize(deserializer)?;
        let error = || serde::de::Error::custom("a volume is from -96 to 6 decibels");
        Self::RANGE.contains(&decibels).then(|| Self::from_decibels(decibels)).ok_or_else(error)
    }
}

coded! {
    /// The course of a fade.
    FadeCurve {
        /// The gain changes evenly.
        #[default]
        Linear,
        /// The decibels change evenly.
        Logarithmic,
        /// Two that cross keep their total power.
        EqualPower,
    }
}

/// How one sound gives way to another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fade {
    /// How long the new one takes to rise.
    #[serde(rename = "in", skip_serializing_if = "is_default")]
    pub fade_in: u16,
    /// How long the old one takes to fall.
    #[serde(rename = "out", skip_serializing_if = "is_default")]
    pub fade_out: u16,
    /// The course of both.
    #[serde(skip_serializing_if = "is_default")]
    pub curve: FadeCurve,
}

coded! {
    /// What happens to a cue that is played when a limit has been reached.
    WhenFull {
        /// It is not played.
        #[default]
        Fail,
        /// It waits for another to end.
        Queue,
        /// The one that began first is stopped.
        ReplaceOldest,
        /// The one with the lowest volume is stopped.
        ReplaceQuietest,
        /// The one with the least priority is stopped.
        ReplaceLowestPriority,
    }
}

/// How many instances of a cue, or cues of a category, may play at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct InstanceLimit {
    /// 255 is no limit.
    pub max: u8,
    /// What happens to one more.
    #[serde(skip_serializing_if = "is_default")]
    pub when_full: WhenFull,
    /// For a replacement. A cue also fades out so when it is stopped as authored.
    #[serde(skip_serializing_if = "is_default")]
    pub fade: Fade,
}

impl Default for InstanceLimit {
    fn default() -> Self {
        Self { max: u8::MAX, when_full: WhenFull::Fail, fade: Fade::default() }
    }
}
