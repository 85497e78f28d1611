//! What a row is given: a scratch folder, and the tools to run in it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use cna_testkit::{Peer, fna_program, repository};
use tempfile::TempDir;

use crate::meter::Cost;
use crate::race::{self, Contender};
use crate::table::Line;

/// The name of our own line in each row.
pub const OURS: &str = "cna-content";
/// Where, in the scratch folder, a row puts its sources.
pub const CONTENT: &str = "Content";
/// Where [`Bench::build`] writes.
pub const OUR_OUTPUT: &str = "ours";
/// Where [`Bench::mgcb`] writes: `bin` and `obj` lie below it.
pub const MGCB_OUTPUT: &str = "mgcb";

pub struct Bench {
    pub program: PathBuf,
    pub folder: TempDir,
    pub runs: usize,
    pub alone: bool,
}

impl Bench {
    /// A path in the scratch folder.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// A command that runs in the scratch folder.
    pub fn command<A: AsRef<OsStr>>(
        &self,
        program: impl AsRef<OsStr>,
        arguments: impl IntoIterator<Item = A>,
    ) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path());
        command
    }

    /// `cna-content build SOURCE`, with further options.
    pub fn build(&self, source: &str, options: &[&str]) -> Contender {
        let arguments = ["build", source, "-o", OUR_OUTPUT, "-q"];
        let command = self.command(&self.program, arguments.iter().chain(options));
        Contender::commands(OURS, vec![command])
    }

    /// MGCB on a project file in the content folder, called as MonoGame's MSBuild task calls it.
    pub fn mgcb(&self, project: &str) -> Contender {
        let Some(program) = self.peer(Peer::Mgcb) else {
            return Contender::absent("MGCB");
        };
        let (content, output) = (self.path(CONTENT), self.path(MGCB_OUTPUT));
        let arguments = [
            "/quiet".to_owned(),
            format!("/@:{}", content.join(project).display()),
            "/platform:DesktopGL".to_owned(),
            format!("/outputDir:{}", output.join("bin").display()),
            format!("/intermediateDir:{}", output.join("obj").display()),
            format!("/workingDir:{}", content.display()),
        ];
        Contender::commands("MGCB", vec![self.command(program, arguments)])
    }

    /// FNA running one of this crate's C# programs, whose last line is the nanoseconds it timed.
    pub fn fna(&self, source: &str, arguments: &[&dyn AsRef<OsStr>]) -> Contender {
        if self.peer(Peer::FnaAssembly).and(self.peer(Peer::FnaRunner)).is_none() {
            return Contender::absent("FNA");
        }
        let mut command = fna_program(&repository().join("bench").join(source), &self.path(""));
        command.args(arguments);
        Contender::measured("FNA", move || {
            let nanoseconds =
                output_of(&mut command)?.lines().last().unwrap_or_default().parse()?;
            Ok(Cost { time: Duration::from_nanos(nanoseconds), peak: None })
        })
    }

    /// The path of a peer that the environment names.
    pub fn peer(&self, peer: Peer) -> Option<PathBuf> {
        peer.find().filter(|_| !self.alone)
    }

    /// Whether a packaged peer is on `PATH`.
    pub fn has(&self, program: &str) -> bool {
        !self.alone && Command::new(program).arg("--version").output().is_ok()
    }

    /// Times the contenders in turns. Ours comes first, and each ratio is against it.
    pub fn race(&self, contenders: Vec<Contender>) -> Result<Vec<Line>> {
        race::run(contenders, self.runs)
    }
}

/// What a command that must succeed prints.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{log}");
    Ok(String::from_utf8(output.stdout)?)
}
