//! A content folder that tests fill, and asset types that they share.

use std::path::PathBuf;

use cna::formats::{ExternalReference, Header, Items, Type, Xnb};
use cna::{Asset, ContentManager, Handle, LoadContext, LoadErrorKind, Value};
use cna_testkit::write_file;

/// The folder `Content` inside a temporary one, so that tests have somewhere outside it too.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(folder.root()).unwrap();
        folder
    }

    pub fn root(&self) -> PathBuf {
        self.0.path().canonicalize().unwrap().join("Content")
    }

    pub fn manager(&self) -> ContentManager {
        ContentManager::new(self.root()).unwrap()
    }

    /// Writes an asset.
    pub fn put(&self, name: &str, value: impl Into<Value>) -> &Self {
        self.put_file(&format!("{name}.xnb"), &xnb(value))
    }

    /// Writes a file by rename, as a build does.
    pub fn put_file(&self, name: &str, bytes: &[u8]) -> &Self {
        let (draft, path) = (self.0.path().join("draft"), self.root().join(name));
        write_file(&draft, bytes);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::rename(draft, path).unwrap();
        self
    }
}

pub fn xnb(value: impl Into<Value>) -> Vec<u8> {
    cna_writers::xnb::to_vec(&Xnb::new(Header::default(), value)).unwrap()
}

/// A list of external references.
pub fn references(names: &[&str]) -> Value {
    let reference = |name: &&str| ExternalReference(name.to_string()).into();
    let references = names.iter().map(reference).collect();
    Value::list(Items::Values(Type::ExternalReference, references))
}

pub fn song(file: &str) -> cna::formats::Song {
    cna::formats::Song { file: file.to_owned(), duration_ms: 1500 }
}

/// An asset made from [`references`] to more of its type.
#[derive(Debug)]
pub struct Node(pub Vec<Handle<Node>>);

impl Asset for Node {
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        Vec::from_value(value, context).map(Self)
    }
}
