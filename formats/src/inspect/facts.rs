//! An ordered tree of facts, and its two renderings.

use std::fmt::{self, Write};

use serde::{Serialize, Serializer};

/// The most items of one list that the text shows.
const SHOWN: usize = 24;
/// A list or record that fits in this many characters stays on one line.
const LINE_LEN: usize = 88;

/// A tree in the manner of JSON.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "the variants are JSON's")]
pub enum Facts {
    Null,
    Boolean(bool),
    Integer(i128),
    Single(f32),
    Double(f64),
    Text(String),
    List(Vec<Facts>),
    /// A listing, which the text shows whole.
    Lines(Vec<String>),
    #[serde(serialize_with = "as_map")]
    Record(Vec<(&'static str, Facts)>),
}

fn as_map<S: Serializer>(
    fields: &[(&'static str, Facts)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|(name, facts)| (name, facts)))
}

macro_rules! from {
    ($variant:ident: $($ty:ty),*) => {$(
        impl From<$ty> for Facts {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

from!(Boolean: bool);
from!(Integer: u8, i8, u16, i16, u32, i32, u64, i64);
from!(Single: f32);
from!(Double: f64);
from!(Text: &str, String, char);

impl From<usize> for Facts {
    fn from(value: usize) -> Self {
        Self::Integer(value as i128)
    }
}

impl<T: Into<Facts>> From<Option<T>> for Facts {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Facts>> FromIterator<T> for Facts {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// An indented outline. Each line is preceded by its line break.
impl fmt::Display for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outline(f, 0)
    }
}

/// Takes one line's worth of text, then fails.
struct Line(String);

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LINE_LEN { Err(fmt::Error) } else { Ok(()) }
    }
}

impl Facts {
    fn outline(&self, f: &mut dyn Write, indent: usize) -> fmt::Result {
        let mut entry = |label: &dyn fmt::Display, facts: &Self| {
            write!(f, "\n{:indent$}{label}:", "")?;
            if matches!(facts, Self::List(_) | Self::Lines(_) | Self::Record(_))
                && facts.inline(&mut Line(String::new())).is_err()
            {
                return facts.outline(f, indent + 2);
            }
            f.write_char(' ')?;
            facts.inline(f)
        };
        match self {
            Self::Record(fields) => {
                fields.iter().try_for_each(|(name, facts)| entry(&name.replace('_', " "), facts))
            }
            Self::List(items) => {
                items
                    .iter()
                    .take(SHOWN)
                    .enumerate()
                    .try_for_each(|(index, item)| entry(&index, item))?;
                match items.len().saturating_sub(SHOWN) {
                    0 => Ok(()),
                    more => write!(f, "\n{:indent$}and {more} more", ""),
                }
            }
            Self::Lines(lines) => lines.iter().try_for_each(|line| {
                write!(f, "\n{:indent$}", "")?;
                Self::from(line.as_str()).inline(f)
            }),
            simple => simple.inline(f),
        }
    }

    fn inline(&self, f: &mut dyn Write) -> fmt::Result {
        match self {
            Self::Null => f.write_str("none"),
            Self::Boolean(it) => write!(f, "{it}"),
            Self::Integer(it) => write!(f, "{it}"),
            Self::Single(it) => write!(f, "{it}"),
            Self::Double(it) => write!(f, "{it}"),
            // A file's text must not reach a terminal as control characters.
            Self::Text(it) if it.trim().is_empty() || it.contains(char::is_control) => {
                write!(f, "{it:?}")
            }
            Self::Text(it) => f.write_str(it),
            // Whatever holds a listing does not fit on one line.
            Self::Lines(_) => Err(fmt::Error),
            Self::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    f.write_str(if index == 0 { "" } else { ", " })?;
                    item.inline(f)?;
                }
                f.write_char(']')
            }
            Self::Record(fields) => {
                f.write_char('{')?;
                for (index, (name, facts)) in fields.iter().enumerate() {
                    write!(
                        f,
                        "{}{}: ",
                        if index == 0 { "" } else { ", " },
                        name.replace('_', " ")
                    )?;
                    facts.inline(f)?;
                }
                f.write_char('}')
            }
        }
    }
}
