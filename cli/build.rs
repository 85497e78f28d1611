//! Gives the compiler a digest of its own source code, and says how to link it.
//!
//! Two builds from git can share a version number and still make different bytes. With the digest,
//! neither trusts the other's outputs, while builds of the same code share a cache on any machine.
//! A published package has no crates beside it, and its version number is enough.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

/// Every crate that has a say in the bytes of an output.
const CRATES: &[&str] = &[
    "cli",
    "codecs",
    "data",
    "formats",
    "fx",
    "importers",
    "models",
    "pipeline",
    "processors",
    "translate",
    "writers",
    "xact",
];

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
    match ["OS", "ENV"]
        .map(|it| std::env::var(format!("CARGO_CFG_TARGET_{it}")).unwrap_or_default())
    {
        [system, _] if system == "linux" => link_cpp_library_statically(),
        [system, toolchain] if system == "windows" => enlarge_stack(&toolchain),
        _ => {}
    }
    Ok(())
}

/// Parsers recurse as deep as the main thread of other systems allows. Windows gives it 1 MiB.
fn enlarge_stack(toolchain: &str) {
    let option = if toolchain == "msvc" { "/STACK:" } else { "-Wl,--stack," };
    println!("cargo::rustc-link-arg-bins={option}{}", 8 << 20);
}

/// meshoptimizer needs three functions of the C++ library. Loading all of it at each start would be
/// a tenth of a small build. Where the archive is not installed, the shared library serves.
fn link_cpp_library_statically() {
    let mut compiler = cc::Build::new().cpp(true).get_compiler().to_command();
    let answer = compiler.arg("-print-file-name=libstdc++.a").output().map(|it| it.stdout);
    let archive = String::from_utf8(answer.unwrap_or_default()).unwrap_or_default();
    if let Some(folder) = Path::new(archive.trim()).parent().filter(|it| it.is_absolute()) {
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=static:-bundle=stdc++");
    }
}
