//! What a project says, in XNA's own terms, whichever syntax it was written in.

use cna_formats::Profile;
use cna_pipeline::{Diagnostic, Result, Setting, Span, Utf8Path, Utf8PathBuf};

use crate::Switches;
use crate::platform::Platform;

/// All its paths are absolute.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// The folder that asset names start at.
    pub root: Utf8PathBuf,
    /// Tells its outputs from those of other projects.
    pub name: String,
    /// The files that it was read from.
    pub files: Vec<Utf8PathBuf>,
    pub output: Option<Utf8PathBuf>,
    /// Where the build's state goes, if not in the output folder.
    pub state: Option<Utf8PathBuf>,
    /// `None` for XNA's projects, which leave that to the game's.
    pub platform: Option<(&'static Platform, Option<Span>)>,
    pub profile: Option<Profile>,
    pub config: String,
    pub compress: bool,
    pub keep_orphans: bool,
    pub references: Vec<Utf8PathBuf>,
    /// The assemblies that the projects it refers to are built into.
    pub built_references: Vec<Utf8PathBuf>,
    pub entries: Vec<Entry>,
    pub overrides: Vec<Setting>,
    pub switches: Switches,
}

impl Listing {
    /// The empty listing of the project file at `path`.
    pub fn of_file(path: &Utf8Path) -> Self {
        Self {
            root: path.parent().unwrap_or(path).to_owned(),
            name: path.file_name().unwrap_or_default().to_owned(),
            ..Self::default()
        }
    }
}

/// One file to build or copy.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub source: Utf8PathBuf,
    /// Its path in the output folder, extension included, if that is not the source's.
    pub destination: Option<String>,
    /// `None` copies it.
    pub recipe: Option<Recipe>,
    pub span: Option<Span>,
}

/// How to build a file. Parts that are not named follow from its extension.
#[derive(Debug, Clone, Default)]
pub(crate) struct Recipe {
    pub importer: Option<Word>,
    pub processor: Option<Word>,
    /// Each name is there once.
    pub parameters: Vec<(String, Word)>,
}

impl Recipe {
    pub fn set_parameter(&mut self, name: &str, value: Word) {
        let parameters = &mut self.parameters;
        parameters.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
        parameters.push((name.to_owned(), value));
    }
}

/// Text from a project, and where it stands unless on the command line.
#[derive(Debug, Clone)]
pub(crate) struct Word {
    pub text: String,
    pub span: Option<Span>,
}

impl Word {
    pub fn unless_empty(self) -> Option<Self> {
        (!self.text.is_empty()).then_some(self)
    }

    /// Reads one of `choices`, in any letter case.
    pub fn choose<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text.trim();
        let found = choices.iter().find(|it| it.0.eq_ignore_ascii_case(text));
        found.map(|it| it.1).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|it| it.0).collect();
            self.invalid(what, &format!("one of: {}", names.join(", ")))
        })
    }

    pub fn boolean(&self, what: &str) -> Result<bool> {
        self.choose(what, &[("True", true), ("False", false)])
    }

    pub fn profile(&self) -> Result<Profile> {
        let choices = [("Reach", Profile::Reach), ("HiDef", Profile::HiDef)];
        self.choose("the profile", &choices)
    }

    pub fn invalid(&self, what: &str, expected: &str) -> Diagnostic {
        Diagnostic::error("bad-value", format!("{what} cannot be `{}`", self.text))
            .maybe_at(self.span.as_ref())
            .with_help(format!("expected {expected}"))
    }
}
