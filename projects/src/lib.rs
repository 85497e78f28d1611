//! Reads MGCB's and XNA's content projects as [`Project`]s.
//!
//! `mgcb` and `contentproj` each turn their syntax into a `Listing`, which still speaks of
//! importers, processors and parameters. `translate` turns that into kinds and settings.
//! Nothing that a project file says runs a program: only [`Imported::hand_over`] does.

mod contentproj;
mod handover;
mod listing;
mod mgcb;
mod msbuild;
mod parameters;
mod parts;
mod platform;
mod translate;

use cna_formats::Target;
use cna_pipeline::paths::{absolute, has_extension};
use cna_pipeline::{Project, Result, Utf8Path, Utf8PathBuf};

pub use handover::{Handover, Mode};
pub use mgcb::{MGCB_HELP, is_mgcb_command_line, is_mgcb_switch};
pub use parameters::defines;

/// A project that was written for another tool.
#[derive(Debug, Clone)]
pub struct Imported {
    /// What to build. Items that cannot be built carry their refusal.
    pub project: Project,
    /// What MGCB's switches ask of this run.
    pub switches: Switches,
    /// The assemblies that the project refers to.
    pub references: Vec<Utf8PathBuf>,
    foreign: handover::Foreign,
}

/// The switches that say how to run, not what to build.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Switches {
    /// Compile every asset, stale or not.
    pub rebuild: bool,
    /// Delete what earlier builds made, and build nothing.
    pub clean: bool,
    /// Print only diagnostics.
    pub quiet: bool,
    /// Print [`MGCB_HELP`], and build nothing.
    pub help: bool,
    /// The program for [`Imported::hand_over`]. Only a real command line can set it.
    pub mgcb: Option<Utf8PathBuf>,
}

/// Whether [`read`] takes files with this one's extension.
pub fn is_project_file(path: &Utf8Path) -> bool {
    has_extension(path, "mgcb") || has_extension(path, "contentproj")
}

/// Reads a `.mgcb` or `.contentproj` file. A `target` takes the place of the file's platform.
pub fn read(path: &Utf8Path, target: Option<Target>) -> Result<Imported> {
    let path = absolute(path)?;
    let listing = if has_extension(&path, "contentproj") {
        contentproj::read(&path)?
    } else {
        mgcb::read_file(&path)?
    };
    translate::translate(listing, target)
}

/// Reads MGCB's own command line, without the program's name, as if run in `folder`.
pub fn from_mgcb_arguments(arguments: &[String], folder: &Utf8Path) -> Result<Imported> {
    translate::translate(mgcb::read_arguments(arguments, &absolute(folder)?)?, None)
}
