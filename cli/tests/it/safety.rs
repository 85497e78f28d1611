//! Builds that race, die or are pointed at the wrong place harm nothing.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use cna_testkit::files_below;

use crate::studio::{Studio, contents, noise};

fn busy_studio() -> Studio {
    let studio = Studio::new();
    (0..60).for_each(|index| {
        studio.write(&format!("set{}/{index}.png", index % 4), noise(300, index))
    });
    studio
}

#[test]
fn simultaneous_builds_do_the_work_once_even_if_one_is_killed() {
    let studio = busy_studio();
    studio.build(&["-o", "Expected"]);
    let spawn = || studio.command(&["build", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut doomed = spawn();
    let mut log = BufReader::new(doomed.stdout.take().unwrap());
    log.read_line(&mut String::new()).unwrap();
    let others = [spawn(), spawn(), spawn()];
    doomed.kill().and_then(|()| doomed.wait()).unwrap();
    let logs = others.map(|build| build.wait_with_output().unwrap());
    assert!(logs.iter().all(|log| log.status.success()));
    let builders = logs
        .iter()
        .filter(|log| String::from_utf8_lossy(&log.stdout).contains(r#""event":"built""#));
    assert!(builders.count() <= 1);
    assert!(contents(&studio.output("")) == contents(&studio.path("Expected")));
    assert_eq!(
        files_below(&studio.output(".cna-content")).len(),
        2,
        "only the lock and the journal"
    );
}

#[test]
fn a_killed_build_leaves_whole_files_and_remembers_them() {
    let studio = busy_studio();
    studio.build(&["-o", "Expected"]);
    let expected = contents(&studio.path("Expected"));
    let mut build = studio.command(&["build", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(build.stdout.take().unwrap()).lines();
    log.nth(4).unwrap().unwrap();
    build.kill().and_then(|()| build.wait()).unwrap();
    let left = contents(&studio.output(""));
    assert!(left.len() >= 5 && left.iter().all(|(name, bytes)| expected[name] == *bytes));

    (0..4).for_each(|set| std::fs::remove_dir_all(studio.source(&format!("set{set}"))).unwrap());
    studio.build(&[]);
    assert!(studio.outputs().is_empty());
}

#[test]
fn a_damaged_journal_costs_only_a_rebuild() {
    let studio = Studio::with_pictures(&["a.png", "b.png", "c.png"]);
    studio.build(&[]);
    let good = contents(&studio.output(""));
    let state = files_below(&studio.output(".cna-content"));
    let path = state.iter().find(|file| file.extension().unwrap() == "journal").unwrap();
    let journal = std::fs::read(path).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..60 {
        let (mut damaged, at) = (journal.clone(), random.usize(..journal.len()));
        match round % 2 {
            0 => damaged.truncate(at),
            _ => damaged[at] ^= 1 << random.u8(..8),
        }
        std::fs::write(path, damaged).unwrap();
        studio.build(&[]);
        assert!(contents(&studio.output("")) == good, "round {round}");
    }
}

#[test]
fn bytes_do_not_depend_on_threads_place_or_locale() {
    let studio = Studio::new();
    cna_testkit::copy_folder(
        &cna_testkit::repository().join("testdata/Content"),
        &studio.source(""),
    );
    studio.write("Textures/large.png", noise(700, 1));
    cna_testkit::copy_folder(&studio.source(""), &studio.path("İstanbul é/Other"));
    studio.build(&["-j1", "--compress=lzx", "-o", "One"]);
    let mut other = studio.command(&[
        "build",
        "İstanbul é/Other",
        "-j7",
        "-q",
        "--compress=lzx",
        "-o",
        "Seven",
    ]);
    assert!(other.env("LC_ALL", "tr_TR.UTF-8").status().unwrap().success());
    assert!(contents(&studio.path("One")) == contents(&studio.path("Seven")));
}

#[test]
fn sources_are_never_overwritten() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.write("notes.txt", "outer");
    studio.write("Content/notes.txt", "inner");
    let sources = contents(&studio.source(""));
    studio.try_build(&["-o", "Content"]).assert(2, &["output-is-source"]);
    studio.try_build(&["-o", "."]).assert(1, &["output-is-source", "Content/notes.txt"]);
    studio.build(&["Content/notes.txt", "-o", "Content"]);
    studio.run(&["clean", "Content/notes.txt", "-o", "Content"]).succeeded();
    studio.run(&["clean", "-o", "."]).succeeded();
    assert_eq!(contents(&studio.source("")), sources);
}

#[test]
fn projects_that_share_an_output_folder_keep_each_others_files() {
    let studio = Studio::with_pictures(&["a.png", "Art/b.png"]);
    studio.build(&["Content/a.png", "-o", "Out"]);
    studio.build(&["Content/Art/b.png", "-o", "Out"]);
    assert!(contents(&studio.path("Out")).keys().eq(["a.xnb", "b.xnb"]));
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles_nor_written_through() {
    use std::os::unix::fs::symlink;
    let studio = Studio::with_pictures(&["a.png", "../Shared/b.png"]);
    studio.write("../precious.txt", "precious");
    std::fs::create_dir(studio.output("")).unwrap();
    symlink("../Shared", studio.source("Linked")).unwrap();
    symlink("../Content", studio.path("Shared/back")).unwrap();
    symlink(".", studio.source("here")).unwrap();
    symlink("../../precious.txt", studio.output("a.xnb")).unwrap();
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["Linked/b.xnb", "a.xnb"]);
    assert_eq!(std::fs::read(studio.path("precious.txt")).unwrap(), b"precious");
}
