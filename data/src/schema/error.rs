//! What can be wrong with a schema's text, and with the types that it describes.

use std::ops::Range;

use cna_pipeline::{Diagnostic, Text};

use super::MAX_INLINE_VALUES;
use super::table::MAX_READERS;

pub(crate) const HOW_TO_SUPPLY: &str = "check the spelling and the namespace; for a game's own \
    type, put its schema in the project: `cna-content schema Game.dll > Content/Game.cnaschema`";

/// A fault in a schema's text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SchemaError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
}

impl SchemaError {
    /// The fault as a build reports it, given the text that was parsed.
    pub fn diagnostic(&self, text: &Text) -> Diagnostic {
        Diagnostic::error("schema-syntax", self).at(&text.span(self.span.clone()))
    }
}

/// Why one of a game's types cannot be read or written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum TypeError {
    #[error("the type `{0}` is not known")]
    Unknown(String),
    #[error("the type `{missing}`, which `{user}` needs, is not known")]
    Missing { missing: String, user: String },
    #[error("the game compiles `{0}` with a ContentTypeWriter of its own")]
    OwnWriter(String),
    #[error("the schema does not say what `{0}` is when its element is left out")]
    UnknownDefault(String),
    #[error("the default of `{member}` in the schema is wrong: {problem}")]
    BadDefault { member: String, problem: String },
    #[error("in the schema, `{name}` {problem}")]
    Contradictory { name: String, problem: &'static str },
    #[error("`{0}` holds itself, or over {MAX_INLINE_VALUES} values outside its collections")]
    TooLarge(String),
    #[error("the asset's types need over {MAX_READERS} readers")]
    TooManyReaders,
}

impl TypeError {
    /// What to do about it, where the message does not already say.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(match self {
            Self::Unknown(_) | Self::Missing { .. } => HOW_TO_SUPPLY,
            Self::OwnWriter(_) => {
                "describe what that writer writes in a .cnaschema file, with [Reader = \"...\"]"
            }
            Self::UnknownDefault(_) => {
                "write the element out, or give the member a default in a .cnaschema file"
            }
            _ => return None,
        })
    }
}
