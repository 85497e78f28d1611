//! Compiles the PBR effect, so that a game links no compiler.

use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let compiled =
        cna_fx::compile(&cna_fx::pbr_source(), &Default::default(), &mut cna_fx::NoIncludes);
    let binary = cna_writers::effect::to_vec(&compiled.map_err(|error| error.to_string())?.effect)?;
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("Pbr.fxb"), binary)?)
}
