//! Takes a schema from a .NET assembly's metadata (ECMA-335, partition II). Nothing is executed.
//!
//! `tables` reads the container, `signature` and `catalogue` make sense of its rows, `members`
//! applies the rules of XNA's serializer, and `constructor` finds the members' defaults.

mod bytes;
mod catalogue;
mod constant;
mod constructor;
mod members;
mod signature;
mod tables;

use cna_pipeline::{Diagnostic, Utf8Path};

use crate::Schema;
use catalogue::Catalogue;
use tables::{Metadata, Table};

/// The assemblies whose names are these, or start with these and a dot, are no game's own.
const FRAMEWORKS: [&str; 6] =
    ["mscorlib", "netstandard", "System", "Microsoft", "MonoGame.Framework", "FNA"];

/// Why a file gave no schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AssemblyError {
    /// It is no Windows executable or library.
    #[error("this is not a .NET assembly, or it is cut short")]
    NotPortableExecutable,
    /// It is a native executable or library.
    #[error("this is native code, not a .NET assembly")]
    Native,
    /// Its metadata is unsound.
    #[error("the assembly is damaged: {0}")]
    Damaged(&'static str),
}

type Result<T> = std::result::Result<T, AssemblyError>;

impl AssemblyError {
    /// The fault as a build reports it.
    pub fn diagnostic(&self, path: &Utf8Path) -> Diagnostic {
        let help = match self {
            Self::Native => "if it starts a .NET game, name the .dll of the same name",
            _ => "build the game again, and name the .dll or .exe that holds its types",
        };
        Diagnostic::error("bad-assembly", self).in_file(path).with_help(help)
    }
}

impl Schema {
    /// The types of one .NET assembly, given as its file's bytes.
    pub fn from_assembly(file: &[u8]) -> Result<Self> {
        members::schema(&Catalogue::new(Metadata::read(file)?)?)
    }
}

/// The assemblies that this one refers to, other than .NET's and XNA's.
pub(crate) fn game_references(file: &[u8]) -> Result<Vec<&str>> {
    let metadata = Metadata::read(file)?;
    let names = metadata.rows(Table::AssemblyRef).map(|row| metadata.string(row, 6));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.retain(|name| !is_framework(name) && !name.contains(['/', '\\', ':']));
    Ok(names)
}

/// Whether an assembly or a type with this name belongs to .NET or XNA.
fn is_framework(name: &str) -> bool {
    let mut rests = FRAMEWORKS.iter().filter_map(|it| name.strip_prefix(it));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}
