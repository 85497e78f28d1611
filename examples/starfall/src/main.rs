//! Runs the sample game: `starfall [CONTENT]`, where the folder holds built content.

use std::process::ExitCode;

use starfall::Starfall;

fn main() -> ExitCode {
    let content = std::env::args_os().nth(1).unwrap_or("testdata/Content/bin".into());
    match starfall::options().content(content).hot_reload().run(Starfall::load) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("starfall: {error}");
            ExitCode::FAILURE
        }
    }
}
