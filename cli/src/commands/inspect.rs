//! `inspect`.

use std::fmt::Display;

use cna_formats::verify::Finding;
use cna_formats::xact::Bank;
use cna_formats::{EffectKind, inspect};
use cna_pipeline::{Diagnostic, Result, Utf8Path};
use serde::Serialize;

use super::Outcome;
use crate::report::Console;

pub(super) fn inspect(file: &Utf8Path, console: &Console) -> Result<Outcome> {
    let bytes = std::fs::read(file).map_err(|error| Diagnostic::io("read", file, &error))?;
    let shown = match EffectKind::of(&bytes) {
        _ if let Some(bank) = Bank::read(&bytes) => bank
            .map(|it| show(&inspect::inspect_bank(&it), console))
            .map_err(|it| Finding::from(&it)),
        EffectKind::Unknown => {
            inspect::inspect(&bytes).map(|it| show(&it, console)).map_err(|it| Finding::from(&it))
        }
        _ => inspect::inspect_effect(&bytes)
            .map(|it| show(&it, console))
            .map_err(|it| Finding::from(&it)),
    };
    Ok(match shown {
        Ok(()) => Outcome::Success,
        Err(finding) => console.failure(&super::verify::diagnostic(&finding, file)),
    })
}

fn show(description: &(impl Display + Serialize), console: &Console) {
    if console.json {
        console.print_json(description);
    } else {
        console.print(description.to_string().trim());
    }
}
