//! Whatever happens to a build, the next one equals a clean one and the user's files are kept.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use cna_testkit::{repository, write_file};

use crate::studio::{PROGRAM, Run, Studio, contents, noise};

type Files = BTreeMap<String, Vec<u8>>;

/// A file of the user's in the output folder.
const NOTES: (&str, &[u8]) = ("set0/notes.md", b"not the build's");
const VERSIONS: usize = 3;

/// One state of a project's sources, and what a clean build makes of it.
struct Version {
    sources: Files,
    outputs: Files,
}

/// Versions that differ in their files' names, number and contents. Some assets have several
/// outputs, and some have sources that are not assets.
fn sources(version: usize) -> Files {
    let picture = |index: usize| {
        let seed = if index.is_multiple_of(3) { index } else { index + 100 * version };
        (format!("set{}/{index}.png", index % 4), noise(48 + 4 * index as u32, seed as u64))
    };
    let mut files: Files = (4 * version..24 + 4 * version).map(picture).collect();
    let example = contents(&repository().join("testdata/Content"));
    for (index, folder) in ["Audio/", "Models/", "Shaders/", "Sounds/"].into_iter().enumerate() {
        let inside = example.iter().filter(|it| it.0.starts_with(folder) && index != version);
        files.extend(inside.map(|(name, bytes)| (name.clone(), bytes.clone())));
    }
    files
}

struct Project {
    studio: Studio,
    versions: Vec<Version>,
}

impl Project {
    fn new() -> Self {
        let version = |version| {
            let (studio, sources) = (Studio::new(), sources(version));
            sources.iter().for_each(|(name, bytes)| studio.write(name, bytes));
            studio.build(&["-o", "Out"]);
            let mut outputs = contents(&studio.path("Out"));
            outputs.insert(NOTES.0.into(), NOTES.1.into());
            Version { sources, outputs }
        };
        let studio = Studio::new();
        write_file(studio.path("Out").join(NOTES.0), NOTES.1);
        Self { studio, versions: (0..VERSIONS).map(version).collect() }
    }

    /// Changes the sources to a version, leaving alone the files that are already right.
    fn check_out(&self, version: usize) {
        let (present, wanted) =
            (contents(&self.studio.source("")), &self.versions[version].sources);
        present.keys().filter(|it| !wanted.contains_key(*it)).for_each(|it| self.studio.delete(it));
        let changed = wanted.iter().filter(|(name, bytes)| present.get(*name) != Some(bytes));
        changed.for_each(|(name, bytes)| self.studio.write(name, bytes));
    }

    fn build(&self) -> Command {
        self.studio.command(&["build", "-o", "Out", "-q"])
    }

    /// No output is ever partly written: each is that of some version.
    #[track_caller]
    fn assert_outputs_are_whole(&self) {
        for (name, bytes) in contents(&self.studio.path("Out")) {
            assert!(self.versions.iter().any(|it| it.outputs.get(&name) == Some(&bytes)), "{name}");
        }
    }

    #[track_caller]
    fn assert_recovers(&self, version: usize) {
        Run::of(&mut self.build()).succeeded();
        let (outputs, expected) = (contents(&self.studio.path("Out")), &self.versions[version]);
        assert!(outputs == expected.outputs, "{:?}\n{:?}", outputs.keys(), expected.outputs.keys());
        assert!(contents(&self.studio.source("")) == expected.sources);
    }
}

#[test]
fn builds_are_killed_at_200_moments() {
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(13));
    project.check_out(0);
    let started = Instant::now();
    project.assert_recovers(0);
    let (mut longest, mut version, mut kills) = (started.elapsed(), 0, 0);
    while kills < 200 {
        version = (version + random.usize(1..VERSIONS)) % VERSIONS;
        project.check_out(version);
        let mut build = project.build().stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(longest.mul_f64(random.f64()));
        let status = build.kill().and_then(|()| build.wait()).unwrap();
        // The moments follow the length of a build, however busy the machine is.
        let was_killed = status.signal().is_some();
        longest = longest.mul_f64(if was_killed { 1.02 } else { 0.9 });
        kills += usize::from(was_killed);
        project.assert_outputs_are_whole();
        // Otherwise the next build starts from this one's wreck, and is killed too.
        if random.bool() {
            project.assert_recovers(version);
        }
    }
    project.assert_recovers(version);
}

/// A limit on the size of files fails writes as a full disk does, and needs no disk of its own.
#[test]
fn writes_fail_part_way() {
    let project = Project::new();
    for (turn, blocks) in [0, 1, 2, 4, 8, 16, 32, 64].into_iter().enumerate() {
        project.check_out(turn % VERSIONS);
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" build -o Out -q");
        let mut limited = Command::new("sh");
        limited
            .env_remove("CNA_CONTENT_CACHE")
            .args(["-c", &script, PROGRAM])
            .current_dir(project.studio.path(""));
        Run::of(&mut limited).assert(1, &["File too large", "Out"]);
        project.assert_outputs_are_whole();
        project.assert_recovers(turn % VERSIONS);
    }
}

#[test]
fn the_output_is_read_only() {
    const NOBODY: u32 = 65534;
    let project = Project::new();
    let studio = &project.studio;
    // Permissions do not hold root back, so the build runs as another user from a place it can reach.
    let is_root = fs::metadata(studio.path("")).unwrap().uid() == 0;
    // Were this process to write the copy, one that another test starts could keep it busy.
    Run::of(Command::new("cp").arg(PROGRAM).arg(studio.path("program"))).succeeded();
    let chmod = |arguments: &[&str]| {
        Run::of(Command::new("chmod").args(arguments).current_dir(studio.path(""))).succeeded()
    };
    fs::set_permissions(studio.path(""), Permissions::from_mode(0o755)).unwrap();
    for (turn, closed) in ["Out", "Out/set1", "Out/.cna-content"].into_iter().enumerate() {
        project.check_out(turn % VERSIONS);
        project.assert_recovers(turn % VERSIONS);
        project.check_out((turn + 1) % VERSIONS);
        chmod(&["-R", "a+rwX", "Out", "Content"]);
        chmod(&["-R", "a-w", closed]);
        let mut build = Command::new(studio.path("program"));
        build
            .env_remove("CNA_CONTENT_CACHE")
            .args(["build", "-o", "Out", "-q"])
            .current_dir(studio.path(""));
        if is_root {
            build.uid(NOBODY).gid(NOBODY);
        }
        Run::of(&mut build).assert(1, &["Permission denied", closed]);
        project.assert_outputs_are_whole();
        chmod(&["-R", "a+w", closed]);
        project.assert_recovers((turn + 1) % VERSIONS);
    }
}

#[test]
fn sources_change_during_builds() {
    let project = Project::new();
    for round in 0..30 {
        let is_done = AtomicBool::new(false);
        let last = std::thread::scope(|scope| {
            let artist = scope.spawn(|| {
                let versions = (round..).map(|turn| turn % VERSIONS);
                let mut saved = versions.inspect(|&version| project.check_out(version));
                saved.find(|_| is_done.load(Ordering::Relaxed)).unwrap()
            });
            let run = project.build().output();
            is_done.store(true, Ordering::Relaxed);
            // An asset that was caught half written fails, and nothing worse happens.
            assert!(matches!(run.as_ref().unwrap().status.code(), Some(0 | 1)), "{run:?}");
            artist.join().unwrap()
        });
        project.assert_recovers(last);
    }
}
