//! The commands.

mod build;
mod init;
mod inspect;
mod listing;
#[cfg(feature = "runtime")]
mod render;
mod schema;
mod shell;
mod unpack;
mod verify;
#[cfg(feature = "runtime")]
mod view;

use std::process::ExitCode;

use clap::Parser;
use cna_pipeline::{Compiler, Diagnostic, Result};

use crate::arguments::{Arguments, Command};
use crate::mgfxc;
use crate::report::Console;

/// How a command that could run came out. One that could not is an `Err`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success,
    AssetFailed,
}

impl Outcome {
    fn of(failures: usize) -> Self {
        if failures == 0 { Self::Success } else { Self::AssetFailed }
    }
}

impl Console {
    /// Reports why the one asset that a command was given failed.
    fn failure(&self, error: &Diagnostic) -> Outcome {
        self.diagnostic(error);
        Outcome::AssetFailed
    }
}

/// Runs the program's command line with `compiler`.
///
/// The status is 0 for success, 1 if an asset failed or the output cannot be written, and 2 if the
/// command line or the project file is wrong.
pub fn run(compiler: &Compiler) -> ExitCode {
    let words: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let mut console = Console::default();
    let outcome = if let Some(words) = mgfxc::words(&words) {
        as_mgfxc(words, &mut console)
    } else if cna_projects::is_mgcb_command_line(&words) {
        build::as_mgcb(compiler, &words, &mut console)
    } else {
        dispatch(compiler, Arguments::parse(), &mut console)
    };
    match outcome {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::AssetFailed) => ExitCode::from(1),
        Err(error) => {
            console.diagnostic(&error);
            ExitCode::from(2)
        }
    }
}

fn as_mgfxc(words: &[String], console: &mut Console) -> Result<Outcome> {
    console.for_ide = true;
    let Some(job) = mgfxc::Job::parse(words)? else {
        console.print(mgfxc::HELP);
        return Ok(Outcome::Success);
    };
    Ok(job.run(console).map_or_else(|error| console.failure(&error), |()| Outcome::Success))
}

fn dispatch(compiler: &Compiler, arguments: Arguments, console: &mut Console) -> Result<Outcome> {
    (console.json, console.quiet) = (arguments.json, arguments.quiet);
    match arguments.command {
        Command::Init(init) => init::init(compiler, &init, console),
        Command::Build { build, depfile } => {
            build::build(compiler, &build, depfile.as_deref(), console)
        }
        Command::Watch(build) => build::watch(compiler, &build, console),
        Command::Clean(place) => build::clean(&place, console),
        Command::Unpack(unpack) => unpack::unpack(compiler, &unpack, console),
        Command::Schema { assemblies, output } => {
            schema::schema(&assemblies, output.as_deref(), console)
        }
        #[cfg(feature = "runtime")]
        Command::Render(render) => render::render(compiler, &render, console),
        #[cfg(feature = "runtime")]
        Command::View(view) => view::view(compiler, &view, console),
        Command::Inspect { file } => inspect::inspect(&file, console),
        Command::Verify { paths, target } => verify::verify(&paths, target, console),
        Command::Completions { shell } => Ok(shell::completions(shell, console)),
        Command::Man { output } => shell::man(&output, console),
    }
}
