//! The writer that every built-in kind ends in.

use std::io::Write;

use cna_formats::xnb::ReaderEntry;
use cna_formats::{
    Compression, Field, Header, Platform, Profile, Target, TypeName, Value, Version, Xnb,
};
use cna_pipeline::{Diagnostic, Result, Settings};
use cna_writers::xnb::WriteError;
use serde::{Deserialize, Serialize};

/// The settings of [`write_xnb`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ContainerSettings {
    /// The runtime that will load the file.
    pub target: Target,
    /// The graphics hardware that the file says it needs.
    pub profile: Profile,
    /// How the payload is stored.
    pub compress: Compression,
    /// The platform that the file names, if not the target's usual one.
    pub platform: Option<Platform>,
    /// The version of XNA whose format the file has.
    pub xna_version: Version,
    /// The table of readers to start from, where it must be spelt as another tool spelt it.
    pub readers: Vec<String>,
}

impl Settings for ContainerSettings {
    fn check(&self) -> Result<()> {
        if self.target.loads_compression(self.compress) {
            return Ok(());
        }
        let message = format!("{} cannot load {} compression", self.target.title(), self.compress);
        Err(Diagnostic::error("unsupported-compression", message)
            .with_help("compress with lzx, which every target loads"))
    }
}

/// Writes a value as an XNB file.
pub fn write_xnb<T: Into<Value>>(
    value: T,
    settings: &ContainerSettings,
    out: &mut dyn Write,
) -> Result<()> {
    write_asset(Xnb::new(Header::default(), value), settings, out)
}

/// Writes an asset that may share resources. Its header is replaced by the one that `settings` give.
pub fn write_asset(
    mut xnb: Xnb,
    settings: &ContainerSettings,
    mut out: &mut dyn Write,
) -> Result<()> {
    xnb.header = Header {
        platform: settings.platform.unwrap_or(settings.target.platform()),
        version: settings.xna_version,
        profile: settings.profile,
        compression: settings.compress,
    };
    xnb.readers = merge_readers(&settings.readers, xnb.readers);
    let written = cna_writers::xnb::write(&xnb, &mut out);
    if is_slow_to_free(&xnb.root) {
        // If no thread can be had, the closure is dropped here with the asset in it.
        let _ = std::thread::Builder::new().spawn(move || drop(xnb));
    }
    written.map_err(|error| match error {
        WriteError::Io(error) => Diagnostic::io("write", "the output", &error),
        error => Diagnostic::error("unwritable", error),
    })
}

/// Whether `value` or one of its members is so large a collection that the output should not wait
/// for it to be freed, which takes a sixth of such a file's build.
fn is_slow_to_free(value: &Value) -> bool {
    const MANY: usize = 50_000;
    match value {
        Value::List(items) | Value::Array(items) => items.len() >= MANY,
        Value::Dictionary(dictionary) => dictionary.entries.len() >= MANY,
        Value::Custom(object) => object
            .fields
            .iter()
            .any(|field| matches!(field, Field::Object(it) if is_slow_to_free(it))),
        _ => false,
    }
}

/// The readers that are `named`, as they are spelt, and then those others that the asset `needs`.
fn merge_readers(named: &[String], mut needs: Vec<ReaderEntry>) -> Vec<ReaderEntry> {
    let bare = |name: &str| name.parse::<TypeName>().ok().map(|it| it.without_assemblies());
    let mut readers = Vec::new();
    for name in named {
        let same = needs.iter().position(|needed| bare(&needed.name) == bare(name));
        let version = same.map_or(0, |index| needs.remove(index).version);
        readers.push(ReaderEntry { name: name.clone(), version });
    }
    readers.extend(needs);
    readers
}
