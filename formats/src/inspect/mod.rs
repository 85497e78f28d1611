//! Describes what a file holds, for people (`Display`) and for programs (`Serialize`).

mod bank;
mod describe;
mod effect;
mod facts;
mod mgfx;

use std::fmt;

use serde::Serialize;

pub use bank::inspect_bank;
pub use effect::inspect_effect;
pub use facts::Facts;

use crate::xnb::{Container, ReadError, ReaderEntry};
use crate::{Compression, Header, Reference, TypeName, Version};

/// What an XNB file holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Description {
    /// What the file says about itself.
    #[serde(flatten)]
    pub header: Header,
    /// Bytes in the file.
    pub file_bytes: usize,
    /// Bytes in the payload, decompressed.
    pub payload_bytes: usize,
    /// The table of readers.
    pub readers: Vec<ReaderEntry>,
    /// The asset, with its `type`; null if it was not read.
    pub asset: Facts,
    /// The shared resources.
    pub shared: Vec<Facts>,
    /// The other files that the asset needs.
    pub references: Vec<Reference>,
    /// Why the asset was not read, if it holds a game's own types or other unsupported content.
    pub unread: Option<String>,
}

/// Describes an XNB file. Only a damaged one is an error.
pub fn inspect(file: &[u8]) -> Result<Description, ReadError> {
    let container = Container::open(file)?;
    let mut description = Description {
        header: container.header,
        file_bytes: file.len(),
        payload_bytes: container.payload.len(),
        readers: container.readers()?,
        asset: Facts::Null,
        shared: Vec::new(),
        references: Vec::new(),
        unread: None,
    };
    match container.read() {
        Ok(xnb) => {
            description.asset = describe::typed(&xnb.root);
            description.shared = xnb.shared.iter().map(describe::typed).collect();
            description.references = xnb.references();
        }
        Err(error) if error.is_unsupported() => description.unread = Some(error.to_string()),
        Err(error) => return Err(error),
    }
    Ok(description)
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Header { platform, version, profile, compression } = self.header;
        let release = if version == Version::Xna31 { "3.1" } else { "4.0" };
        write!(
            f,
            "XNA {release} content for {}, {profile} profile, {} bytes",
            platform.title(),
            self.file_bytes
        )?;
        if compression != Compression::None {
            write!(f, " ({compression}, {} decompressed)", self.payload_bytes)?;
        }
        let short = |entry: &ReaderEntry| match entry.name.parse::<TypeName>() {
            Ok(name) => Facts::from(name.without_assemblies().to_string()),
            Err(_) => Facts::from(&*entry.name),
        };
        let asset = match &self.unread {
            Some(reason) => ("not read", Facts::from(&**reason)),
            None => ("asset", self.asset.clone()),
        };
        let lists = [
            ("shared", self.shared.clone()),
            ("references", self.references.iter().map(|it| Facts::from(&*it.path)).collect()),
            ("readers", self.readers.iter().map(short).collect()),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        let sections =
            [asset].into_iter().chain(lists.map(|(name, list)| (name, Facts::List(list))));
        Facts::Record(sections.collect()).fmt(f)
    }
}
