//! `inspect`.

use std::fmt::Display;

use cna_formats::verify::Finding;
use cna_formats::xact::Bank;
use cna_formats::{EffectKind, inspect};
use cna_pipeline::{Diagnostic, Result, Utf8Path, catch_panic};
use serde::Serialize;

use super::Outcome;
use crate::report::Console;

pub(super) fn inspect(file: &Utf8Path, console: &Console) -> Result<Outcome> {
    let bytes = std::fs::read(file).map_err(|error| Diagnostic::io("read", file, &error))?;
    let shown = catch_panic(file, || {
        describe(&bytes, console).map_err(|finding| super::verify::diagnostic(&finding, file))
    });
    Ok(shown.map_or_else(|error| console.failure(&error), |()| Outcome::Success))
}

fn describe(bytes: &[u8], console: &Console) -> std::result::Result<(), Finding> {
    match EffectKind::of(bytes) {
        _ if let Some(bank) = Bank::read(bytes) => bank
            .map(|it| show(&inspect::inspect_bank(&it), console))
            .map_err(|it| Finding::from(&it)),
        EffectKind::Unknown => {
            inspect::inspect(bytes).map(|it| show(&it, console)).map_err(|it| Finding::from(&it))
        }
        _ => inspect::inspect_effect(bytes)
            .map(|it| show(&it, console))
            .map_err(|it| Finding::from(&it)),
    }
}

fn show(description: &(impl Display + Serialize), console: &Console) {
    if console.json {
        console.print_json(description);
    } else {
        console.print(description.to_string().trim());
    }
}
