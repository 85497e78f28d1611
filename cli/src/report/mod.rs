//! What the program prints. Diagnostics go to standard error, and all else to standard output.
//!
//! A closed pipe is not an error: the build matters more than its log.

mod build_log;
mod diagnostic;

use std::io::Write;
use std::time::Duration;

use cna_pipeline::{Diagnostic, Severity, Utf8PathBuf};
use serde::Serialize;

pub(crate) use self::build_log::{BuildLog, Detail};
pub(crate) use self::diagnostic::one_line;

/// The two output streams, and how the user wants them used.
#[derive(Debug, Default)]
pub(crate) struct Console {
    pub json: bool,
    pub quiet: bool,
    /// Whether diagnostics take the one-line form that MSBuild and IDEs read.
    pub for_ide: bool,
    /// The folder that the files of diagnostics are relative to.
    pub root: Utf8PathBuf,
}

impl Console {
    /// Prints a command's result, which may have several lines.
    pub fn print(&self, text: &str) {
        let lines: Vec<_> = text.lines().map(printable).collect();
        let _ = writeln!(std::io::stdout().lock(), "{}", lines.join("\n"));
    }

    /// Prints what is meant for another program to read.
    pub fn print_verbatim(&self, text: &str) {
        let _ = std::io::stdout().write_all(text.as_bytes());
    }

    pub fn print_json(&self, value: &impl Serialize) {
        let json = serde_json::to_string(value).expect("descriptions and events serialise");
        let _ = writeln!(std::io::stdout().lock(), "{json}");
    }

    /// Prints one line for people, unless they asked for quiet or for JSON.
    pub fn status(&self, line: &str) {
        if !self.quiet && !self.json {
            self.print(&printable(line));
        }
    }

    /// Prints an event, if JSON was asked for.
    pub fn event(&self, event: impl FnOnce() -> serde_json::Value) {
        if self.json {
            self.print_json(&event());
        }
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) {
        self.event(|| diagnostic::json(diagnostic, &self.root));
        if self.quiet && diagnostic.severity() == Severity::Note {
            return;
        }
        let text = match self.for_ide {
            true => one_line(diagnostic, &self.root),
            false => diagnostic::annotated(diagnostic, &self.root),
        };
        let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
    }
}

/// `text` with its control characters spelt out, so that a name cannot steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    let spelt = |character: char| match character.is_control() {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    if text.contains(char::is_control) {
        text.chars().map(spelt).collect()
    } else {
        text.to_owned()
    }
}

/// "1 file", or "2 files".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "3 built, 1 failed": the counts that are not zero.
pub(crate) fn counts(counts: &[(usize, &str)]) -> String {
    let parts: Vec<_> = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("{number} {what}"))
        .collect();
    if parts.is_empty() { "nothing to do".to_owned() } else { parts.join(", ") }
}

pub(crate) fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.0} ms", (seconds * 1000.0).ceil()),
        seconds => format!("{seconds:.1} s"),
    }
}
