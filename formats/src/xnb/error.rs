//! Why a file could not be read.

use std::fmt;

use super::{MAX_DEPTH, MAX_PAYLOAD_LEN};
use crate::{Compression, TextureError, TypeNameError};

/// Where a fault lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Bytes from the start of the file.
    File(usize),
    /// Bytes from the start of the payload, once it is decompressed.
    Decompressed(usize),
}

impl Place {
    pub(crate) fn plus(self, len: usize) -> Self {
        match self {
            Self::File(offset) => Self::File(offset + len),
            Self::Decompressed(offset) => Self::Decompressed(offset + len),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(offset) => write!(f, "offset {offset}"),
            Self::Decompressed(offset) => write!(f, "offset {offset} of the decompressed payload"),
        }
    }
}

/// A fault and its place.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{kind} (at {place})")]
pub struct ReadError {
    /// Where it lies.
    pub place: Place,
    /// What it is.
    pub kind: Box<ReadErrorKind>,
}

impl ReadError {
    /// A fault at a place.
    #[cold]
    pub fn new(place: Place, kind: impl Into<ReadErrorKind>) -> Self {
        Self { place, kind: Box::new(kind.into()) }
    }

    /// Whether the file may well be sound, and holds something that this reader does not know.
    pub fn is_unsupported(&self) -> bool {
        use ReadErrorKind::*;
        matches!(
            *self.kind,
            UnknownReader(_)
                | GameType(_)
                | Unsupported(_)
                | UnsupportedVersion(_)
                | UnknownPlatform(_)
        )
    }
}

/// What is wrong with a file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum ReadErrorKind {
    #[error("this is not an XNB file{}", looks_like.map(|it| format!(" but {it}")).unwrap_or_default())]
    NotXnb { looks_like: Option<&'static str> },
    #[error("the platform letter `{}` is not known", .0.escape_ascii())]
    UnknownPlatform(u8),
    #[error("XNB version {version}{} is not supported, only 4 (XNA 3.1) and 5 (XNA 4.0)", release(*.0), version = .0)]
    UnsupportedVersion(u8),
    #[error("the header's flags {0:#04x} are not known")]
    UnknownFlags(u8),
    #[error("the file is cut short: its header says {declared} bytes, but it has {found}")]
    CutShort { declared: usize, found: usize },
    #[error("the data ends early: {needed} bytes are needed and {left} are left")]
    Truncated { needed: usize, left: usize },
    #[error("a count of {count} is more than the {left} bytes that are left can hold")]
    CountTooLarge { count: usize, left: usize },
    #[error("a payload of {0} bytes is over the limit of {MAX_PAYLOAD_LEN}")]
    PayloadTooLarge(usize),
    #[error("the {codec} data is damaged: {problem}")]
    Compressed { codec: Compression, problem: String },
    #[error("values are nested over {MAX_DEPTH} deep")]
    TooDeep,
    #[error("a reader's name is damaged: {0}")]
    ReaderName(#[from] TypeNameError),
    #[error("the reader `{0}` needs a type of the game's own")]
    UnknownReader(String),
    #[error("{0}")]
    GameType(String),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("{what} {number} is named, but the file has {count}")]
    OutOfRange { what: &'static str, number: usize, count: usize },
    #[error("{number} is not a known {enumeration}")]
    UnknownMember { enumeration: &'static str, number: i32 },
    #[error("expected {expected} but found {found}")]
    WrongType { expected: String, found: String },
    #[error(transparent)]
    Texture(#[from] TextureError),
    #[error("{0}")]
    Invalid(&'static str),
}

fn release(version: u8) -> &'static str {
    match version {
        1 => " (XNA 1.0)",
        2 => " (XNA 2.0)",
        3 => " (XNA 3.0)",
        _ => "",
    }
}
