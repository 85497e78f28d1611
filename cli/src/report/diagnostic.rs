//! The three forms of a diagnostic: for people, for IDEs, and for programs.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cna_pipeline::{Diagnostic, Severity, Utf8Path};
use serde_json::json;

use super::printable;

/// The file's path from the working directory, so that terminals and editors can open it.
fn file(diagnostic: &Diagnostic, root: &Utf8Path) -> Option<String> {
    let path = root.join(diagnostic.file()?);
    Some(path.strip_prefix(".").unwrap_or(&path).as_str().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// With the line at fault, as compilers show it. It has colour codes.
pub(super) fn annotated(diagnostic: &Diagnostic, root: &Utf8Path) -> String {
    let level = match diagnostic.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group =
        Group::with_title(level.primary_title(diagnostic.message()).id(diagnostic.code()));
    group = match (file(diagnostic, root).map(|file| printable(&file)), diagnostic.location()) {
        (Some(file), Some(at)) => {
            let line = Snippet::source(&at.excerpt).line_start(at.line).path(file);
            group.element(line.annotation(AnnotationKind::Primary.span(at.highlight.clone())))
        }
        (Some(file), None) => group.element(Origin::path(file)),
        (None, _) => group,
    };
    let notes = diagnostic.notes().iter().map(|note| Level::NOTE.message(printable(note)));
    let help = diagnostic.help().map(|help| Level::HELP.message(printable(help)));
    Renderer::styled().render(&[group.elements(notes.chain(help))]) + "\n"
}

/// `file(line,col): error code: message`, which is how MSBuild knows an error. It has no notes, so
/// those are `message`s, which it passes on.
pub(crate) fn one_line(diagnostic: &Diagnostic, root: &Utf8Path) -> String {
    let mut line = file(diagnostic, root).unwrap_or_else(|| "cna-content".to_owned());
    if let Some(at) = diagnostic.location() {
        line += &format!("({},{})", at.line, at.column);
    }
    let category = match diagnostic.severity() {
        Severity::Note => "message".to_owned(),
        severity => severity.to_string(),
    };
    line += &format!(": {category} {}: {}", diagnostic.code(), diagnostic.message());
    for more in diagnostic.notes().iter().map(String::as_str).chain(diagnostic.help()) {
        line += &format!("; {more}");
    }
    printable(&line)
}

pub(super) fn json(diagnostic: &Diagnostic, root: &Utf8Path) -> serde_json::Value {
    json!({
        "event": "diagnostic",
        "severity": diagnostic.severity(),
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "file": file(diagnostic, root),
        "line": diagnostic.location().map(|at| at.line),
        "column": diagnostic.location().map(|at| at.column),
        "notes": diagnostic.notes(),
        "help": diagnostic.help(),
    })
}
