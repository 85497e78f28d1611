//! Reads XNB files.
//!
//! A file is a [`Header`] and a payload, which may be compressed. The payload is a table of
//! readers, one value, and the resources that the value shares. `docs/xnb.md` has the layout.

mod container;
mod error;
mod graphics;
mod header;
mod input;
mod media;
mod model;
mod reader;
mod table;
pub mod variants;
mod xna31;

pub use container::{Container, MAX_PAYLOAD_LEN};
pub use error::{Place, ReadError, ReadErrorKind};
pub use header::{Header, Platform, Version};
pub use input::Input;
pub use reader::{GameReaders, MAX_DEPTH, Reader};
pub use table::ReaderEntry;

use crate::Value;

/// All that an XNB file holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Xnb {
    /// What the file says about itself.
    pub header: Header,
    /// The table of readers. The writer keeps these, and adds XNA's name for each that is missing.
    pub readers: Vec<ReaderEntry>,
    /// The asset.
    pub root: Value,
    /// The values that [`SharedReference`](crate::SharedReference)s point to.
    pub shared: Vec<Value>,
}

impl Xnb {
    /// A new asset that shares no resources.
    pub fn new(header: Header, root: impl Into<Value>) -> Self {
        Self { header, readers: Vec::new(), root: root.into(), shared: Vec::new() }
    }
}

/// Reads a file that holds only built-in types. [`Container`] offers the steps one by one.
pub fn read(file: &[u8]) -> Result<Xnb, ReadError> {
    Container::open(file)?.read()
}
