//! Tells whether a file would load in a runtime.
//!
//! [`verify`] judges one file's bytes. The caller, who has the folder, then looks for each of
//! [`Report::needs`].

mod bank;
mod content;
mod effect;
mod names;
mod needs;

use std::collections::HashSet;

use serde::Serialize;

pub use bank::verify_together;
pub use needs::Need;

use crate::xnb::{Container, ReadError, ReadErrorKind};
use crate::{EffectKind, Header, Target, Version};

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The asset does not load, or fails when it is used.
    Error,
    /// The asset loads, but may look or sound wrong, or fail on some machines.
    Warning,
    /// Something could not be checked.
    Note,
}

/// One thing that is wrong with a file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// A stable name for this kind of finding. `docs/xnb.md` lists them.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
}

impl Finding {
    fn error(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, message: message.into(), remedy: remedy.into() }
    }

    fn warning(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message, remedy) }
    }
}

/// What a reader's error means to someone who holds the file.
impl From<&ReadError> for Finding {
    fn from(error: &ReadError) -> Self {
        let message = error.to_string();
        match *error.kind {
            ReadErrorKind::UnknownReader(_) => Self {
                severity: Severity::Note,
                ..Self::error(
                    "game-type",
                    message,
                    "its contents are not checked; the game must have this reader",
                )
            },
            ReadErrorKind::NotXnb { .. } => {
                Self::error("not-xnb", message, "replace it with the compiled asset")
            }
            _ if error.is_unsupported() => {
                Self::error("unsupported-content", message, "build it again from its source")
            }
            _ => Self::error(
                "damaged-file",
                message,
                "copy it afresh, or build it again from its source",
            ),
        }
    }
}

/// The result of checking one file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Report {
    /// What is wrong with the file itself.
    pub findings: Vec<Finding>,
    /// The other files that the runtime will look for.
    pub needs: Vec<Need>,
}

/// Checks an XNB file, a bare effect binary or an XACT bank for a runtime.
pub fn verify(file: &[u8], target: Target) -> Report {
    let mut checker = Checker { target, header: Header::default(), report: Report::default() };
    if let Err(error) = checker.file(file) {
        checker.add((&error).into());
    }
    let mut seen = HashSet::new();
    checker.report.findings.retain(|finding| seen.insert(finding.clone()));
    checker.report
}

struct Checker {
    target: Target,
    header: Header,
    report: Report,
}

impl Checker {
    fn add(&mut self, finding: Finding) {
        self.report.findings.push(finding);
    }

    /// An error that building for this target would not have.
    fn refuse(&mut self, code: &'static str, what: impl std::fmt::Display) {
        let message = format!("{} cannot load {what}", self.target.title());
        self.add(Finding::error(
            code,
            message,
            format!("build it again with `--target {}`", self.target),
        ));
    }

    fn file(&mut self, file: &[u8]) -> Result<(), ReadError> {
        if EffectKind::of(file) != EffectKind::Unknown {
            (self.header.profile, self.header.platform) =
                (crate::Profile::HiDef, self.target.platform());
            self.effect(&crate::Effect { bytecode: file.to_vec() });
            return Ok(());
        }
        if let Some(bank) = crate::xact::Bank::read(file) {
            match bank {
                Ok(bank) => self.bank(&bank, file),
                Err(error) => self.add((&error).into()),
            }
            return Ok(());
        }
        self.header = Header::read(file)?;
        self.check_header();
        let container = Container::open(file)?;
        self.reader_names(&container.readers()?);
        let xnb = container.read()?;
        xnb.walk(&mut |value| self.value(value, &xnb.shared));
        xnb.references().iter().for_each(|reference| self.reference(reference));
        Ok(())
    }

    fn check_header(&mut self) {
        let Header { platform, version, compression, .. } = self.header;
        let letters: &[u8] = match self.target {
            Target::Xna => b"w",
            Target::Fna => b"wxmiadXWnupMrPgl",
            Target::MonoGame => b"wxiadXnrP5OSbVGsWMmpvgl",
        };
        if !letters.contains(&platform.letter()) {
            self.refuse("wrong-platform", format_args!("content built for {}", platform.title()));
        }
        if version == Version::Xna31 && self.target == Target::Xna {
            self.refuse("old-version", "content built by XNA 3.1");
        }
        if !self.target.loads_compression(compression) {
            let message = format!(
                "{} cannot load {} compression",
                self.target.title(),
                compression.name().to_uppercase()
            );
            self.add(Finding::error(
                "unsupported-compression",
                message,
                "build it with `--compress lzx` or `none`",
            ));
        }
    }
}
