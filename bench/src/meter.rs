//! Measures one command's wall time and peak memory.
//!
//! On Linux a child's peak starts at its parent's, and this program grows large while it makes
//! inputs. So a fresh copy of it starts each command and reports back.

use std::ffi::{OsStr, OsString};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// The first argument that turns this program into the meter.
pub const FLAG: &str = "--meter";

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    /// Bytes resident in the largest process; `None` where that is not known.
    pub peak: Option<u64>,
}

/// Runs `command`, which must succeed.
pub fn measure(command: &Command) -> Result<Cost> {
    let mut meter = Command::new(std::env::current_exe()?);
    meter.arg(FLAG).arg(command.get_program());
    meter.args(command.get_args());
    if let Some(folder) = command.get_current_dir() {
        meter.current_dir(folder);
    }
    let output = meter.output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{log}");
    let report = String::from_utf8(output.stdout)?;
    let mut numbers = report.split_whitespace().map(str::parse::<u64>);
    Ok(Cost {
        time: Duration::from_nanos(numbers.next().context("the meter said nothing")??),
        peak: numbers.next().transpose()?,
    })
}

/// The meter's side of [`measure`].
pub fn serve(program: &OsStr, arguments: &[OsString]) -> Result<ExitCode> {
    let start = Instant::now();
    let status = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(std::io::stderr())
        .status()?;
    println!("{}", start.elapsed().as_nanos());
    #[cfg(unix)]
    {
        use nix::sys::resource::{UsageWho, getrusage};
        let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        println!("{}", getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() * unit);
    }
    Ok(ExitCode::from(u8::from(!status.success())))
}
