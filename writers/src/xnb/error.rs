//! Why an asset could not be written.

use cna_formats::TextureError;
use cna_formats::xnb::{MAX_DEPTH, MAX_PAYLOAD_LEN};

/// Why an asset could not be written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum WriteError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("a payload of {0} bytes is over the limit of {MAX_PAYLOAD_LEN}")]
    TooLarge(usize),
    #[error("values are nested over {MAX_DEPTH} deep")]
    TooDeep,
    #[error("U+{:X} does not fit in a .NET char, which ends at U+FFFF", u32::from(*.0))]
    WideCharacter(char),
    #[error("expected {expected} but found {found}")]
    WrongType { expected: String, found: String },
    #[error("{what} {index} is named, but there are {count}")]
    OutOfRange { what: &'static str, index: usize, count: usize },
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error(transparent)]
    Texture(#[from] TextureError),
    #[error("{0}")]
    Invalid(&'static str),
}
