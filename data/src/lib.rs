//! XNA's intermediate XML, in and out.
//!
//! [`parse`] streams a document into [`Value`]s without building a tree of it, and [`write`] makes
//! a document that parses back to the same values. `docs/xml.md` describes the syntax.
//!
//! ```
//! let xml = r#"<XnaContent><Asset Type="int[]">1 2 3</Asset></XnaContent>"#;
//! let document = cna_data::parse(xml)?;
//! assert_eq!(document.root, cna_formats::Value::array(vec![1, 2, 3]));
//! # Ok::<(), cna_data::XmlError>(())
//! ```

mod enums;
mod error;
mod importer;
mod names;
mod read;
mod scalar;
mod shape;
mod time;
mod write;

use std::ops::Range;
use std::sync::Arc;

use cna_formats::{Custom, CustomType, EnumType, Field, Type, TypeName, Value};

pub use error::{WriteError, XmlError, XmlErrorKind};
pub use importer::XmlImporter;
pub use read::{Element, Parser, is_xna_content, parse, parse_with};
pub use write::{Printer, write, write_with};

/// What a document holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Document {
    /// The `Asset`.
    pub root: Value,
    /// The `Resources`, in order.
    pub shared: Vec<Value>,
    /// The `ExternalReferences`, in order.
    pub external: Vec<ExternalFile>,
}

/// A file that a document refers to. Values name it by [`ExternalFile::asset`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExternalFile {
    /// The path as written, from the document's folder: a source, or an `.xnb`.
    pub path: String,
    /// Where it is written.
    pub span: Range<usize>,
}

impl ExternalFile {
    /// The path without its extension.
    pub fn asset(&self) -> &str {
        match self.path.rsplit_once('.') {
            Some((stem, extension)) if !extension.contains(['/', '\\']) => stem,
            _ => &self.path,
        }
    }
}

/// A game's own types. Without one, only built-in types are read and written.
pub trait GameTypes {
    /// The game's class, struct or enumeration of this name, which has no assembly.
    fn type_named(&self, name: &TypeName) -> Option<Type>;

    /// The names and numbers of the members of one of the game's enumerations.
    fn members(&self, ty: &EnumType) -> Option<&[(String, i64)]>;

    /// Reads the children of an element that holds an instance.
    fn read(&self, ty: &Arc<CustomType>, parser: &mut Parser<'_>) -> Result<Vec<Field>, XmlError>;

    /// Writes the children of an element that holds an instance.
    fn write(&self, value: &Custom, printer: &mut Printer<'_>) -> Result<(), WriteError>;
}
