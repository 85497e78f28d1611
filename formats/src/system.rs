//! .NET's types for time and decimal numbers, laid out as files store them.

use bytemuck::{Pod, Zeroable};

/// A length of time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct TimeSpan {
    /// Units of 100 nanoseconds.
    pub ticks: i64,
}

impl TimeSpan {
    /// Ticks in a second.
    pub const TICKS_PER_SECOND: i64 = 10_000_000;
}

/// A date and time of day.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct DateTime {
    /// The ticks in the low 62 bits, and the kind in the high two.
    pub bits: u64,
}

impl DateTime {
    /// Makes one from the parts that [`DateTime::ticks`] and [`DateTime::kind`] give.
    pub fn new(ticks: u64, kind: u8) -> Self {
        Self { bits: ticks | u64::from(kind) << 62 }
    }

    /// Units of 100 nanoseconds since the start of the year 1.
    pub fn ticks(self) -> u64 {
        self.bits & (u64::MAX >> 2)
    }

    /// The time zone: 0 for unspecified, 1 for UTC, 2 for local.
    pub fn kind(self) -> u8 {
        (self.bits >> 62) as u8
    }
}

/// A 96-bit integer with a sign, divided by a power of ten.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Decimal {
    /// The integer's three words from the lowest, then the scale and the sign.
    pub words: [u32; 4],
}

impl Decimal {
    /// `magnitude / 10^scale`, if the magnitude fits 96 bits and the scale is at most 28.
    pub fn new(is_negative: bool, magnitude: u128, scale: u32) -> Option<Self> {
        (magnitude >> 96 == 0 && scale <= 28).then(|| {
            let flags = scale << 16 | u32::from(is_negative) << 31;
            bytemuck::cast(magnitude | u128::from(flags) << 96)
        })
    }

    /// The integer.
    pub fn magnitude(self) -> u128 {
        bytemuck::cast::<_, u128>(self) & (u128::MAX >> 32)
    }

    /// Digits after the decimal point.
    pub fn scale(self) -> u32 {
        self.words[3] >> 16 & 0xFF
    }

    /// Whether the sign is set.
    pub fn is_negative(self) -> bool {
        self.words[3] >> 31 != 0
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let scale = self.scale() as usize;
        let digits = format!("{:0width$}", self.magnitude(), width = scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let sign = if self.is_negative() { "-" } else { "" };
        let point = if scale == 0 { "" } else { "." };
        write!(f, "{sign}{whole}{point}{fraction}")
    }
}
