//! Gives the compiler a digest of its own source code.
//!
//! Two builds from git can share a version number and still make different bytes. With the digest,
//! neither trusts the other's outputs, while builds of the same code share a cache on any machine.
//! A published package has no crates beside it, and its version number is enough.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

/// Every crate that has a say in the bytes of an output.
const CRATES: &[&str] =
    &["cli", "data", "formats", "fx", "importers", "models", "pipeline", "processors", "writers"];

fn main() -> std::io::Result<()> {
    let mut digest = DefaultHasher::new();
    let sources = CRATES.iter().map(|name| Path::new("..").join(name).join("src"));
    println!("cargo::rerun-if-changed=build.rs");
    for path in sources.chain(["../Cargo.lock".into()]).filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let mut bytes = std::fs::read(entry.path())?;
                // Git may check lines out with either ending.
                bytes.retain(|&byte| byte != b'\r');
                digest.write(&bytes);
            }
        }
    }
    println!("cargo::rustc-env=SOURCE_DIGEST={:016x}", digest.finish());
    Ok(())
}
