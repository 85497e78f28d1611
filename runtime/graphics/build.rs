//! Compiles the stock effects, so that a game links no compiler.

use std::error::Error;
use std::path::{Path, PathBuf};

use cna_fx::{Options, SourceFile};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=effects");
    let output = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut sources = Vec::new();
    for entry in std::fs::read_dir("effects")? {
        let entry = entry?;
        // File managers and editors leave files of their own, which need not be text.
        if entry.path().extension().is_none_or(|it| it != "fx" && it != "fxh") {
            continue;
        }
        let text = std::fs::read_to_string(entry.path())?;
        sources.push(SourceFile::new(&entry.file_name().to_string_lossy(), &text));
    }
    for source in sources.iter().filter(|it| it.path.ends_with(".fx")) {
        let compiled = cna_fx::compile(source, &Options::default(), &mut &sources[..]);
        let effect = compiled.map_err(|error| error.to_string())?.effect;
        let name = Path::new(&*source.path).with_extension("fxb");
        std::fs::write(output.join(name), cna_writers::effect::to_vec(&effect)?)?;
    }
    Ok(())
}
