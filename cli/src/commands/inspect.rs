//! `inspect`.

use cna_formats::verify::Finding;
use cna_pipeline::{Diagnostic, Result, Utf8Path};

use super::Outcome;
use crate::report::Console;

pub(super) fn inspect(file: &Utf8Path, console: &Console) -> Result<Outcome> {
    let bytes = std::fs::read(file).map_err(|error| Diagnostic::io("read", file, &error))?;
    match cna_formats::inspect::inspect(&bytes) {
        Ok(description) if console.json => console.print_json(&description),
        Ok(description) => console.print(description.to_string().trim_end()),
        Err(error) => {
            console.diagnostic(&super::verify::diagnostic(&Finding::from(&error), file));
            return Ok(Outcome::AssetFailed);
        }
    }
    Ok(Outcome::Success)
}
