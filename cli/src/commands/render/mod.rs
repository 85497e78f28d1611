//! `render`: a picture or a sound of one asset.

mod opened;
mod picture;
mod scratch;
mod sound;
mod video;

use cna_pipeline::{Compiler, Diagnostic, Result, Utf8Path, catch_panic};
pub(super) use opened::{Opened, project_of};
use serde_json::json;
pub(super) use sound::Recorder;

use super::Outcome;
use crate::arguments::Render;
use crate::report::Console;

/// A file's extension and its bytes.
type Rendered = (&'static str, Vec<u8>);

pub(super) fn render(
    compiler: &Compiler,
    arguments: &Render,
    console: &Console,
) -> Result<Outcome> {
    let Render { file, output, .. } = arguments;
    if file.canonicalize().is_ok_and(|it| output.canonicalize().is_ok_and(|other| it == other)) {
        let error = Diagnostic::error("output-is-input", format!("{output} is the file to render"));
        return Err(error.with_help("give -o another name"));
    }
    let made =
        catch_panic(file, || make(&Opened::new(compiler, file, console)?, arguments, console));
    let (extension, bytes) = match made {
        Ok(made) => made,
        Err(error) => return Ok(console.failure(&error)),
    };
    if output.extension().is_some_and(|it| !it.eq_ignore_ascii_case(extension)) {
        let error =
            Diagnostic::error("output-type", format!("{file} renders to a .{extension} file"));
        return Err(error.with_help(format!("use -o {}", output.with_extension(extension))));
    }
    write(output, &bytes).map_err(|error| Diagnostic::io("write", output, &error))?;
    console.event(|| json!({"event": "rendered", "file": file, "output": output}));
    console.status(&format!("wrote {output}"));
    Ok(Outcome::Success)
}

fn make(opened: &Opened, arguments: &Render, console: &Console) -> Result<Rendered> {
    let rendered =
        picture::render(opened, arguments, console).or_else(|| sound::render(opened, arguments));
    rendered
        .or_else(|| video::render(opened, arguments))
        .unwrap_or_else(|| Err(opened.nothing_to_show()))
}

fn write(output: &Utf8Path, bytes: &[u8]) -> std::io::Result<()> {
    output.parent().map(std::fs::create_dir_all).transpose()?;
    std::fs::write(output, bytes)
}
