//! Why content could not be loaded.

use std::io;
use std::path::PathBuf;

use cna_formats::Value;
use cna_formats::xnb::ReadError;

use super::MAX_REFERENCE_DEPTH;

/// A content folder that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {} as a content folder: {reason}", path.display())]
pub struct RootError {
    /// The folder.
    pub path: PathBuf,
    /// What the system said.
    pub reason: io::Error,
}

/// An asset that could not be loaded.
#[derive(Debug, thiserror::Error)]
#[error("cannot load `{asset}`: {kind}")]
pub struct LoadError {
    /// The asset's name.
    pub asset: String,
    /// What is wrong with it.
    pub kind: LoadErrorKind,
}

impl LoadError {
    /// Blames the asset of this name.
    pub(crate) fn of(asset: &str) -> impl Fn(LoadErrorKind) -> Self {
        |kind| Self { asset: asset.to_owned(), kind }
    }

    /// The error of the asset that is at fault, which may be one that this asset refers to.
    pub fn origin(&self) -> &Self {
        match &self.kind {
            LoadErrorKind::Reference(inner) => inner.origin(),
            _ => self,
        }
    }
}

/// What is wrong with an asset.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// The asset's file is missing, or one that it streams from.
    #[error("there is no file {}, in any letter case", .0.display())]
    NotFound(PathBuf),
    /// A name fits two files that differ only in letter case, and is the exact name of neither.
    #[error("the name fits both {} and {}; rename one", .0.display(), .1.display())]
    Ambiguous(PathBuf, PathBuf),
    /// A name leads out of the content folder, by `..`, a drive letter or a symbolic link.
    #[error("`{0}` leads outside the content folder")]
    OutsideRoot(String),
    /// A file could not be read.
    #[error("cannot read {}: {reason}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        reason: io::Error,
    },
    /// The file is damaged, or holds something unknown.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// The sound or the banks cannot be played.
    #[cfg(feature = "audio")]
    #[error(transparent)]
    Audio(#[from] cna_audio::AudioError),
    /// The file holds another type than the one asked for.
    #[error("expected {expected} but found {found}")]
    WrongType {
        /// What was asked for.
        expected: &'static str,
        /// What the file holds.
        found: String,
    },
    /// A number is no member of the named Rust enumeration.
    #[error("{1} is no variant of `{0}`")]
    UnknownMember(&'static str, i64),
    /// A field has a type that no member of the file's types has.
    #[error("no member in the file is of type {0}")]
    NotInFile(String),
    /// The named field of a derived type does not fit the file.
    #[error("`{0}`: {1}")]
    Member(&'static str, Box<LoadErrorKind>),
    /// Assets refer to each other in a circle. These are their names, with the first again last.
    #[error("its references run in a circle: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
    /// A chain of references is longer than [`MAX_REFERENCE_DEPTH`].
    #[error("references are nested over {MAX_REFERENCE_DEPTH} deep")]
    TooDeep,
    /// An asset that this one refers to could not be loaded.
    #[error(transparent)]
    Reference(#[from] Box<LoadError>),
    /// The asset needs something of this type that the manager was not given.
    #[error("it needs a `{0}`; give the content manager one with `ContentManager::with`")]
    NoService(&'static str),
    /// A device, or a game's own [`Asset`](crate::Asset), refused the data.
    #[error(transparent)]
    Invalid(Box<dyn std::error::Error + Send + Sync>),
}

impl LoadErrorKind {
    /// The error for a `value` that is not the `expected` type.
    pub fn wrong_type(expected: &'static str, value: &Value) -> Self {
        Self::WrongType { expected, found: value.type_name() }
    }
}
