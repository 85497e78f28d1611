//! Why a document could not be read or written.

use std::ops::Range;

use cna_formats::xnb::MAX_DEPTH;

use crate::TypeError;
use crate::schema::HOW_TO_SUPPLY;

/// A fault in a document.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct XmlError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// What is wrong.
    pub kind: Box<XmlErrorKind>,
}

/// What is wrong with a document.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum XmlErrorKind {
    #[error("the XML is malformed: {0}")]
    Malformed(String),
    #[error("a document type declaration is not allowed")]
    Doctype,
    #[error("expected {expected} but found {found}")]
    Unexpected { expected: String, found: String },
    #[error("expected {expected} but found {found}, which is out of order or repeated")]
    OutOfOrder { expected: String, found: String },
    #[error("`{0}` cannot be null")]
    Null(String),
    #[error("`{0}` is abstract")]
    Abstract(String),
    #[error(transparent)]
    Schema(#[from] TypeError),
    #[error("this element needs a `{0}` attribute")]
    MissingAttribute(&'static str),
    #[error("the type `{0}` is not known")]
    UnknownType(String),
    #[error("the prefix `{0}:` is not declared")]
    UnknownPrefix(String),
    #[error("`{text}` is not {expected}")]
    BadValue { text: String, expected: String },
    #[error("{0} cannot be written out in XML")]
    NotData(String),
    #[error("nothing has the ID `{0}`")]
    UnknownId(String),
    #[error("this {0} is used twice")]
    Repeated(&'static str),
    #[error("values are nested over {MAX_DEPTH} deep")]
    TooDeep,
}

impl XmlError {
    /// A fault at a place.
    #[cold]
    pub fn new(span: Range<usize>, kind: XmlErrorKind) -> Self {
        Self { span, kind: Box::new(kind) }
    }

    /// Something found where something else should be.
    #[cold]
    pub fn unexpected(span: Range<usize>, expected: impl ToString, found: impl ToString) -> Self {
        Self::new(
            span,
            XmlErrorKind::Unexpected { expected: expected.to_string(), found: found.to_string() },
        )
    }

    /// A stable name for this kind of fault.
    pub fn code(&self) -> &'static str {
        use XmlErrorKind::*;
        match *self.kind {
            Malformed(_) | Doctype => "xml-malformed",
            Unexpected { .. } | OutOfOrder { .. } | MissingAttribute(_) | TooDeep => {
                "xml-structure"
            }
            UnknownType(_) | UnknownPrefix(_) | NotData(_) | Abstract(_) | Schema(_) => "xml-type",
            BadValue { .. } | Null(_) => "xml-value",
            UnknownId(_) | Repeated(_) => "xml-id",
        }
    }

    /// What to do about it, where the message does not already say.
    pub fn remedy(&self) -> Option<&'static str> {
        use XmlErrorKind::*;
        Some(match *self.kind {
            Doctype => "remove it, and write out what its entities stand for",
            UnknownType(_) => HOW_TO_SUPPLY,
            Schema(ref error) => return error.remedy(),
            OutOfOrder { .. } => {
                "members come in a fixed order: the base class's, then properties, then fields"
            }
            Abstract(_) => "name a class that derives from it, with a `Type` attribute",
            UnknownPrefix(_) => {
                "declare it on <XnaContent>, as in xmlns:Generic=\"System.Collections.Generic\""
            }
            NotData(_) => "make it an asset of its own, and name it with an ExternalReference",
            _ => return None,
        })
    }
}

/// A value that XML cannot hold.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum WriteError {
    #[error("{0} cannot be written out in XML")]
    NotData(String),
    #[error("a {0} is outside its type's range")]
    OutOfRange(&'static str),
    #[error(transparent)]
    Schema(#[from] TypeError),
    #[error("values are nested over {MAX_DEPTH} deep")]
    TooDeep,
}
