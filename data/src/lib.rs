//! XNA's intermediate XML, in and out.
//!
//! [`parse`] streams a document into [`Value`]s without building a tree of it, and [`write()`] makes
//! a document that parses back to the same values. `docs/xml.md` describes the syntax. A
//! [`Schema`] adds a game's own types, and [`XmlImporter`] puts all this in a build.
//!
//! ```
//! let xml = r#"<XnaContent><Asset Type="int[]">1 2 3</Asset></XnaContent>"#;
//! let document = cna_data::parse(xml)?;
//! assert_eq!(document.root, cna_formats::Value::array(vec![1, 2, 3]));
//! # Ok::<(), cna_data::XmlError>(())
//! ```

mod assembly;
mod enums;
mod error;
mod importer;
mod names;
mod read;
mod scalar;
mod schema;
mod shape;
mod time;
mod write;

use std::ops::Range;

use cna_formats::Value;

pub use assembly::AssemblyError;
pub use error::{WriteError, XmlError, XmlErrorKind};
pub use importer::{DataSettings, XmlImporter};
pub use read::{is_xna_content, parse, parse_with};
pub use schema::{SCHEMA_EXTENSION, Schema, SchemaError, TypeError};
pub use write::{write, write_with};

/// What a document holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Document {
    /// The `Asset`.
    pub root: Value,
    /// The `Resources`, in order.
    pub shared: Vec<Value>,
    /// The `ExternalReferences`, in order.
    pub external: Vec<ExternalFile>,
    /// The members that were read but are not stored, each with the place of its first element.
    pub unstored: Vec<(String, Range<usize>)>,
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
        cna_pipeline::paths::split_extension(&self.path).0
    }
}
