//! `completions` and `man`: the command line, described for shells.

use clap::CommandFactory;
use clap_complete::Shell;
use cna_pipeline::{Diagnostic, Result, Utf8Path};

use super::Outcome;
use crate::arguments::Arguments;
use crate::report::Console;

pub(super) fn completions(shell: Shell, console: &Console) -> Outcome {
    let (mut command, mut script) = (Arguments::command(), Vec::new());
    let name = command.get_name().to_owned();
    // For a name with a hyphen, clap_complete's Bash script completes nothing after the command.
    let stand_in = name.replace('-', "_");
    clap_complete::generate(shell, &mut command, &stand_in, &mut script);
    console.print_verbatim(&String::from_utf8_lossy(&script).replace(&stand_in, &name));
    Outcome::Success
}

pub(super) fn man(folder: &Utf8Path, console: &Console) -> Result<Outcome> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Arguments::command(), folder))
        .map_err(|error| Diagnostic::io("write to", folder, &error))?;
    console.status(&format!("wrote {folder}/cna-content.1, and a page for each command"));
    Ok(Outcome::Success)
}
