//! Builds content from a Cargo build script.

use std::env;
use std::num::NonZeroUsize;

use cna_pipeline::{
    Compiler, Diagnostic, Event, Options, Result, Session, Setting, Severity, Utf8PathBuf,
};

use crate::locate::{self, Choices, Located};

/// Builds a game's content from its `build.rs`.
///
/// ```no_run
/// // In `fn main`:
/// cna_content::CargoBuild::new("Content").run()?;
/// # Ok::<(), cna_content::pipeline::Diagnostic>(())
/// ```
///
/// The game finds the result at `env!("CNA_CONTENT")`. Cargo runs the script again when a source
/// changes, and shows the compiler's errors and warnings as its own.
pub struct CargoBuild {
    path: Utf8PathBuf,
    choices: Choices,
    compiler: Compiler,
}

impl CargoBuild {
    /// For the folder, project file or source at `path`, from the package's root.
    pub fn new(path: impl Into<Utf8PathBuf>) -> Self {
        Self { path: path.into(), choices: Choices::default(), compiler: crate::compiler() }
    }

    /// Builds into `folder` instead of `Content` in Cargo's `OUT_DIR`.
    #[must_use]
    pub fn output(mut self, folder: impl Into<Utf8PathBuf>) -> Self {
        self.choices.output = Some(folder.into());
        self
    }

    /// Gives every asset a setting, as `--set` does.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        self.choices.overrides.push(Setting::new(key, value));
        self
    }

    /// Uses a compiler with other kinds of asset.
    #[must_use]
    pub fn compiler(mut self, compiler: Compiler) -> Self {
        self.compiler = compiler;
        self
    }

    /// Builds, and gives the output folder.
    pub fn run(mut self) -> Result<Utf8PathBuf> {
        if self.choices.output.is_none() {
            let unset = |_| {
                Diagnostic::error("not-in-cargo", "OUT_DIR is not set")
                    .with_help("call this from build.rs")
            };
            self.choices.output =
                Some(Utf8PathBuf::from(env::var("OUT_DIR").map_err(unset)?).join("Content"));
        }
        let project = Located::read(&locate::project_file(&self.path)?, &self.choices)?.project;
        let root = project.root.clone();
        let output = std::path::absolute(&project.output)?.display().to_string();
        let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse::<NonZeroUsize>().ok());
        let mut session =
            Session::new(&self.compiler, project, Options { jobs, ..Options::default() })?;
        let summary = session.build(&|event: Event<'_>| {
            for diagnostic in
                event.diagnostics().iter().filter(|it| it.severity() != Severity::Note)
            {
                instruct(
                    &diagnostic.severity().to_string(),
                    &crate::report::one_line(diagnostic, &root),
                );
            }
        })?;
        session.inputs().iter().for_each(|input| instruct("rerun-if-changed", input.as_str()));
        instruct("rustc-env", &format!("CNA_CONTENT={output}"));
        match summary.failed {
            0 => Ok(output.into()),
            failed => Err(Diagnostic::error(
                "build-failed",
                format!("{failed} of the assets could not be built"),
            )),
        }
    }
}

/// A line break in a file's name must not start another instruction.
fn instruct(key: &str, value: &str) {
    println!("cargo::{key}={}", crate::report::printable(value));
}
