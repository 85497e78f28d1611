//! Compiles one `.fx` file that has no includes, and prints its shaders.

use std::io::Write;

use cna_fx::{NoIncludes, Options, SourceFile, compile};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: disassemble FILE.fx")?;
    let bytes = std::fs::read(&path)?;
    let source = SourceFile::new(&path, &encoding_rs::UTF_8.decode(&bytes).0);
    let output = compile(&source, &Options::default(), &mut NoIncludes)
        .map_err(|error| error.to_string())?;
    output.remarks.iter().for_each(|remark| eprintln!("{remark}"));
    for shader in output.effect.shaders() {
        writeln!(std::io::stdout(), "{shader}")?;
    }
    Ok(())
}
