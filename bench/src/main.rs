//! Times `cna-content` beside its peers and prints a Markdown table.
//!
//! To add a benchmark, write a function in `rows/` that makes its inputs and calls
//! [`Bench::race`], and list it in that file's `ROWS`.

mod bench;
mod inputs;
mod meter;
mod page;
mod psnr;
mod race;
mod rows;
mod table;
mod usage;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::bench::Bench;

/// Times cna-content beside its peers and prints a Markdown table.
///
/// nvcompress, ninja and ffmpeg are taken from PATH, MGCB from CNA_MGCB, FNA.dll from CNA_FNA and
/// TinyGL's sources from CNA_TINYGL. llvmpipe needs cc, pkg-config and the headers of EGL and OpenGL.
/// A peer that is absent is listed as such.
#[derive(Parser)]
struct Options {
    /// Run only the rows whose names contain one of these words
    filters: Vec<String>,
    /// The program to time [default: build it with `cargo build --release`]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Timed runs of each tool; the table gives their median
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Where to put inputs and outputs [default: the system's temporary folder]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Leave out the peers
    #[arg(long)]
    alone: bool,
    /// Write the table and the chart of docs/performance.md
    #[arg(long, conflicts_with_all = ["filters", "alone"])]
    publish: bool,
    /// List the rows and stop
    #[arg(long)]
    list: bool,
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    if let [flag, program, rest @ ..] = &arguments[..]
        && flag == meter::FLAG
    {
        return meter::serve(program, rest);
    }

    let options = Options::parse();
    let wanted = |name: &str| {
        options.filters.is_empty() || options.filters.iter().any(|word| name.contains(word))
    };
    let rows: Vec<_> = rows::all().filter(|row| wanted(row.name)).collect();
    ensure!(!rows.is_empty(), "no row has such a name; see --list");
    if options.list {
        for row in rows {
            println!("{:24} {}", row.name, row.work);
        }
        return Ok(ExitCode::SUCCESS);
    }

    let program = match &options.program {
        Some(path) => std::path::absolute(path)?,
        None => build_program()?,
    };
    let work = std::path::absolute(options.work.clone().unwrap_or_else(std::env::temp_dir))?;
    let (mut status, mut text, mut bars) = (ExitCode::SUCCESS, String::new(), Vec::new());
    println!("{}", table::HEADING);
    for row in rows {
        let bench = Bench {
            program: program.clone(),
            folder: tempfile::TempDir::with_prefix_in("cna-bench-", &work)?,
            runs: options.runs.into(),
            alone: options.alone,
        };
        match (row.run)(&bench) {
            Ok(lines) => {
                let rendered = table::render(&format!("`{}`: {}", row.name, row.work), &lines);
                print!("{rendered}");
                text += &rendered;
                bars.extend(page::Bar::new(row.name, &lines));
            }
            Err(error) => {
                eprintln!("error: {}: {error:#}", row.name);
                status = ExitCode::FAILURE;
            }
        }
    }
    if options.publish {
        page::publish(&text, &mut bars)?;
    }
    Ok(status)
}

/// Builds the release program and the sample game, which land beside this one's own profile folder.
fn build_program() -> Result<PathBuf> {
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "--package", "cna-content", "--package", "starfall"])
        .current_dir(cna_testkit::repository())
        .status()?;
    ensure!(status.success(), "cna-content did not compile");
    let this = std::env::current_exe()?;
    let target = this.ancestors().nth(2).context("no target folder")?;
    let name = format!("cna-content{}", std::env::consts::EXE_SUFFIX);
    Ok(target.join("release").join(name))
}
