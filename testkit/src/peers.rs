//! Finds and runs the peers that are not packaged, and so are named in the environment.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// An outside tool that the environment may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// `CNA_FNA_PROBE`: a program that runs the shared folder's `XnbProbe.cs` on FNA.
    FnaProbe,
    /// `CNA_FNA`: `FNA.dll`, built for Mono.
    FnaAssembly,
    /// `CNA_FNA_RUN`: a program that runs a Mono program against FNA, with a display.
    FnaRunner,
    /// `CNA_MGCB`: MonoGame's content builder.
    Mgcb,
    /// `CNA_MONOGAME`: a program that compiles a C# file against MonoGame DesktopGL and runs it.
    MonoGame,
    /// `CNA_MONOGAME_TESTS`: the folder `Tests/Assets/Effects` of MonoGame's sources.
    MonoGameTests,
    /// `CNA_TINYGL`: a folder with TinyGL's `src` and `include`.
    TinyGl,
    /// `CNA_EFFECTS`: a folder with the effects that the shared folder lists.
    Effects,
}

impl Peer {
    /// The environment variable that holds the peer's path.
    pub fn variable(self) -> &'static str {
        match self {
            Self::FnaProbe => "CNA_FNA_PROBE",
            Self::FnaAssembly => "CNA_FNA",
            Self::FnaRunner => "CNA_FNA_RUN",
            Self::Mgcb => "CNA_MGCB",
            Self::MonoGame => "CNA_MONOGAME",
            Self::MonoGameTests => "CNA_MONOGAME_TESTS",
            Self::TinyGl => "CNA_TINYGL",
            Self::Effects => "CNA_EFFECTS",
        }
    }

    /// The peer's path, if the environment gives one.
    pub fn find(self) -> Option<PathBuf> {
        let value = std::env::var_os(self.variable())?;
        (!value.is_empty()).then(|| value.into())
    }

    /// The peer's path.
    ///
    /// # Panics
    /// If the environment gives none, so that a test without its peer fails.
    pub fn path(self) -> PathBuf {
        self.find().unwrap_or_else(|| panic!("this test needs {} to be set", self.variable()))
    }
}

/// What FNA makes of one `.xnb`, or of each one below a folder: an object a file, sorted by its
/// `asset` field, with `ok` and then either `error` or `type` and the facts of that type.
///
/// # Panics
/// If the probe is not set, crashes or finds nothing to load.
pub fn fna_probe(path: impl AsRef<Path>) -> Vec<serde_json::Value> {
    let output = run_probe(&[path.as_ref().as_os_str()]);
    let log = String::from_utf8_lossy(&output.stderr);
    let rows: Vec<_> = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .map(|row| row.unwrap_or_else(|error| panic!("the probe printed {error}\n{log}")))
        .collect();
    // The exit status says too little: after a failed load, FNA may die in a finalizer on exit.
    let is_xnb = |file: &&PathBuf| file.extension().is_some_and(|found| found == "xnb");
    let files = crate::files_below(path.as_ref());
    assert_eq!(rows.len(), files.iter().filter(is_xnb).count(), "{log}");
    assert!(!rows.is_empty(), "there was nothing to load");
    rows
}

/// Has FNA draw `asset`, which lies below the content folder `root`, to a 256x256 PNG.
///
/// # Panics
/// If the probe is not set or cannot draw the asset.
pub fn fna_render(root: &Path, asset: &Path, png: &Path) {
    let arguments = [Path::new("--render"), &root.join(asset), png, root];
    let output = run_probe(&arguments.map(Path::as_os_str));
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
}

/// Compiles a C# file against FNA into `folder`, and gives the command that runs it.
///
/// # Panics
/// If FNA is not set or the file does not compile.
pub fn fna_program(source: &Path, folder: &Path) -> Command {
    let program = folder.join(source.file_name().expect("it names a file")).with_extension("exe");
    let mut compile = Command::new("mcs");
    compile.arg("-optimize").arg(format!("-r:{}", Peer::FnaAssembly.path().display()));
    let output = compile.arg(format!("-out:{}", program.display())).arg(source).output();
    let output = output.expect("mcs starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut run = Command::new(Peer::FnaRunner.path());
    run.arg(program);
    run
}

fn run_probe(arguments: &[&OsStr]) -> std::process::Output {
    Command::new(Peer::FnaProbe.path()).args(arguments).output().expect("the probe starts")
}

/// Compiles `faudio.c`, whose first lines say how to run it, into `folder`. `None` without a C
/// compiler and `libfaudio-dev`.
pub fn faudio(folder: &Path) -> Option<PathBuf> {
    let (source, program) =
        (crate::repository().join("testkit/src/faudio.c"), folder.join("faudio"));
    let compiled =
        Command::new("cc").arg(source).args(["-O1", "-lFAudio", "-o"]).arg(&program).status();
    compiled.ok()?.success().then_some(program)
}
