//! Errors, warnings and notes: what went wrong, where, and what to do about it.

use std::borrow::Cow;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// The result of anything that fails with a [`Diagnostic`].
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How much a diagnostic matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The asset, or the whole project, was not built.
    Error,
    /// The asset was built, but may not be what its author meant.
    Warning,
    /// The asset was built as well as the target allows.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// A place in a text file. Made by [`Text::span`](crate::Text::span).
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// The text of the line, shortened around the place if it is very long.
    pub excerpt: String,
    /// The bytes of `excerpt` that are at fault.
    pub highlight: std::ops::Range<usize>,
}

/// A message for the user.
///
/// A diagnostic that a part returns without a file is given the asset's source as its file.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
#[serde(transparent)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Details {
    severity: Severity,
    code: Cow<'static, str>,
    message: String,
    file: Option<String>,
    location: Option<Location>,
    notes: Vec<String>,
    help: Option<String>,
}

/// Messages quote their input, and a damaged file can make one word of megabytes.
fn abridged(mut message: String) -> String {
    const KEPT_AT_EACH_END: usize = 1000;
    if message.len() > 3 * KEPT_AT_EACH_END {
        let start = message.floor_char_boundary(KEPT_AT_EACH_END);
        let end = message.ceil_char_boundary(message.len() - KEPT_AT_EACH_END);
        message.replace_range(start..end, "...");
    }
    message
}

impl Diagnostic {
    /// A diagnostic of any severity. `code` is a stable kebab-case name, such as `font-not-found`.
    pub fn new(severity: Severity, code: &'static str, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            severity,
            code: code.into(),
            message: abridged(message.to_string()),
            file: None,
            location: None,
            notes: Vec::new(),
            help: None,
        }))
    }

    /// An error.
    pub fn error(code: &'static str, message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, code, message)
    }

    /// A warning.
    pub fn warning(code: &'static str, message: impl fmt::Display) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    /// A note.
    pub fn note(code: &'static str, message: impl fmt::Display) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// The error "cannot `verb` `path`", with the system's reason.
    pub fn io(verb: &str, path: impl fmt::Display, error: &io::Error) -> Self {
        Self::error("io", format!("cannot {verb} {path}: {error}"))
    }

    /// Names the file at fault, by its path from the project's root.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file = Some(file.to_string());
        self.0.location = None;
        self
    }

    /// Points at the text at fault.
    #[must_use]
    pub fn at(mut self, span: &crate::Span) -> Self {
        self.0.file = Some(span.file().to_string());
        self.0.location = Some(span.location());
        self
    }

    /// Points at the text at fault, if there is any.
    #[must_use]
    pub fn maybe_at(self, span: Option<&crate::Span>) -> Self {
        match span {
            Some(span) => self.at(span),
            None => self,
        }
    }

    /// Adds a line of background.
    #[must_use]
    pub fn with_note(mut self, note: impl fmt::Display) -> Self {
        self.0.notes.push(note.to_string());
        self
    }

    /// Says what to do.
    #[must_use]
    pub fn with_help(mut self, help: impl fmt::Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    pub(crate) fn or_in_file(self, file: &str) -> Self {
        if self.0.file.is_some() { self } else { self.in_file(file) }
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The stable name of this kind of problem.
    pub fn code(&self) -> &str {
        &self.0.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file at fault: absolute, or relative to the project's root.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The place in that file.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// Lines of background.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// What to do.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl From<io::Error> for Diagnostic {
    fn from(error: io::Error) -> Self {
        Self::error("io", error)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.location()) {
            (Some(file), Some(at)) => write!(f, "{file}:{}:{}: ", at.line, at.column)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        write!(f, "{}[{}]: {}", self.severity(), self.code(), self.message())?;
        for note in self.notes() {
            write!(f, "\n  note: {note}")?;
        }
        self.help().map_or(Ok(()), |help| write!(f, "\n  help: {help}"))
    }
}

// The text is what a reader wants from `unwrap` or from a `main` that fails.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// "did you mean" the closest of `known`, or else the whole list.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let mut known: Vec<_> = known.into_iter().collect();
    known.sort_unstable();
    known.dedup();
    let word = word.to_lowercase();
    let closest = known
        .iter()
        .map(|candidate| (strsim::jaro_winkler(&word, candidate), candidate))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match closest {
        Some((likeness, candidate)) if likeness > 0.8 => format!("did you mean `{candidate}`?"),
        _ => format!("expected one of: {}", known.join(", ")),
    }
}
