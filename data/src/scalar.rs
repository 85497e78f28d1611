//! The words that numbers and other small values are spelt as.

use std::fmt::Write;

use cna_formats::{Color, DateTime, Decimal, TimeSpan};

use crate::{WriteError, time};

/// A value that is one word of text.
pub(crate) trait Scalar: Copy {
    /// What a message says was expected.
    const EXPECTED: &'static str;

    fn parse(word: &str) -> Option<Self>;

    fn print(self, text: &mut String) -> Result<(), WriteError>;
}

fn push(text: &mut String, value: impl std::fmt::Display) -> Result<(), WriteError> {
    write!(text, "{value}").expect("a string takes any text");
    Ok(())
}

macro_rules! integers {
    ($($ty:ty: $expected:literal,)*) => {$(
        impl Scalar for $ty {
            const EXPECTED: &'static str = $expected;

            fn parse(word: &str) -> Option<Self> {
                word.parse().ok()
            }

            fn print(self, text: &mut String) -> Result<(), WriteError> {
                push(text, self)
            }
        }
    )*};
}

integers! {
    u8: "a whole number from 0 to 255",
    i8: "a whole number from -128 to 127",
    u16: "a whole number from 0 to 65535",
    i16: "a whole number from -32768 to 32767",
    u32: "a whole number that fits a uint",
    i32: "a whole number that fits an int",
    u64: "a whole number that fits a ulong",
    i64: "a whole number that fits a long",
}

macro_rules! floats {
    ($($ty:ty, $bits:ty, $nan:literal: $expected:literal,)*) => {$(
        impl Scalar for $ty {
            const EXPECTED: &'static str = $expected;

            fn parse(word: &str) -> Option<Self> {
                match word.parse::<Self>() {
                    Ok(number) if number.is_finite() => Some(number),
                    _ => match word {
                        "INF" | "Infinity" => Some(Self::INFINITY),
                        "-INF" | "-Infinity" => Some(Self::NEG_INFINITY),
                        "NaN" => Some(Self::from_bits($nan)),
                        _ => {
                            let digits = word.strip_prefix("NaN(")?.strip_suffix(')')?;
                            Some(Self::from_bits(<$bits>::from_str_radix(digits, 16).ok()?)).filter(|it| it.is_nan())
                        }
                    },
                }
            }

            fn print(self, text: &mut String) -> Result<(), WriteError> {
                match self {
                    Self::INFINITY => push(text, "INF"),
                    Self::NEG_INFINITY => push(text, "-INF"),
                    // .NET's own NaN; any other keeps its bits.
                    _ if self.to_bits() == $nan => push(text, "NaN"),
                    _ if self.is_nan() => push(text, format_args!("NaN({:X})", self.to_bits())),
                    _ if self == 0.0 || (1e-5..1e15).contains(&self.abs()) => push(text, self),
                    _ => push(text, format_args!("{self:E}")),
                }
            }
        }
    )*};
}

floats! {
    f32, u32, 0xFFC0_0000: "a number such as 1.5 that fits a float",
    f64, u64, 0xFFF8_0000_0000_0000: "a number such as 1.5 that fits a double",
}

impl Scalar for bool {
    const EXPECTED: &'static str = "`true` or `false`";

    fn parse(word: &str) -> Option<Self> {
        match word {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }

    fn print(self, text: &mut String) -> Result<(), WriteError> {
        push(text, self)
    }
}

/// The character itself or, as MonoGame allows, its decimal number in two digits or more.
impl Scalar for char {
    const EXPECTED: &'static str = "one character up to U+FFFF";

    fn parse(word: &str) -> Option<Self> {
        word.parse()
            .ok()
            .or_else(|| Self::from_u32(word.parse().ok()?))
            .filter(|it| it.len_utf16() == 1)
    }

    fn print(self, text: &mut String) -> Result<(), WriteError> {
        if self.len_utf16() > 1 {
            Err(WriteError::OutOfRange("Char"))
        } else if self.is_whitespace()
            || self.is_control()
            || matches!(self, '<' | '>' | '&' | '\u{FFFE}'..)
        {
            push(text, format_args!("{:02}", u32::from(self)))
        } else {
            push(text, self)
        }
    }
}

impl Scalar for Color {
    const EXPECTED: &'static str = "a colour in hexadecimal as AARRGGBB";

    fn parse(word: &str) -> Option<Self> {
        let [a, r, g, b] = u32::from_str_radix(word, 16).ok()?.to_be_bytes();
        Some(Self { r, g, b, a })
    }

    fn print(self, text: &mut String) -> Result<(), WriteError> {
        push(text, format_args!("{:08X}", u32::from_be_bytes([self.a, self.r, self.g, self.b])))
    }
}

impl Scalar for TimeSpan {
    const EXPECTED: &'static str = "a duration such as PT1M2.5S";

    fn parse(word: &str) -> Option<Self> {
        time::parse_span(word)
    }

    fn print(self, text: &mut String) -> Result<(), WriteError> {
        push(text, time::format_span(self))
    }
}

impl Scalar for DateTime {
    const EXPECTED: &'static str = "a date such as 2010-09-16T12:30:00";

    fn parse(word: &str) -> Option<Self> {
        time::parse_date(word)
    }

    fn print(self, text: &mut String) -> Result<(), WriteError> {
        push(text, time::format_date(self).ok_or(WriteError::OutOfRange("DateTime"))?)
    }
}

impl Scalar for Decimal {
    const EXPECTED: &'static str = "a number such as 1.50 whose digits fit a decimal";

    fn parse(word: &str) -> Option<Self> {
        let digits = word.strip_prefix('-').unwrap_or(word);
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let magnitude =
            [whole, fraction].concat().parse().ok().filter(|_| !fraction.starts_with('+'))?;
        Self::new(digits.len() < word.len(), magnitude, fraction.len().try_into().ok()?)
    }

    fn print(self, text: &mut String) -> Result<(), WriteError> {
        if Self::new(self.is_negative(), self.magnitude(), self.scale()) != Some(self) {
            return Err(WriteError::OutOfRange("Decimal"));
        }
        push(text, self)
    }
}
