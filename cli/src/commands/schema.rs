//! `schema`.

use cna_data::{SCHEMA_EXTENSION, Schema};
use cna_pipeline::{Diagnostic, Result, Utf8Path, Utf8PathBuf};

use super::Outcome;
use crate::report::{Console, count};

pub(super) fn schema(
    assemblies: &[Utf8PathBuf],
    output: Option<&Utf8Path>,
    console: &Console,
) -> Result<Outcome> {
    if let Some(output) = output.filter(|it| it.extension() != Some(SCHEMA_EXTENSION)) {
        return Err(Diagnostic::error(
            "bad-schema-name",
            format!("a build would not find a schema named {output}"),
        )
        .with_help(format!("end the name with .{SCHEMA_EXTENSION}")));
    }
    let schema = match Schema::load(assemblies) {
        Ok(schema) => schema,
        Err(error) => return Ok(console.failure(&error)),
    };
    match output {
        None => console.print(&schema.to_string()),
        Some(output) => {
            std::fs::write(output, schema.to_string())
                .map_err(|error| Diagnostic::io("write", output, &error))?;
            console.status(&format!("{output}: {}", count(schema.len(), "type")));
        }
    }
    Ok(Outcome::Success)
}
