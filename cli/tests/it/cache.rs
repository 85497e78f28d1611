//! `--cache`.

use std::path::PathBuf;
use std::process::Stdio;

use cna_testkit::{copy_folder, files_below, repository};

use crate::studio::{Run, Studio, contents, noise};

fn entries(studio: &Studio) -> Vec<PathBuf> {
    files_below(&studio.path("Cache")).into_iter().filter(|file| !file.ends_with("size")).collect()
}

fn compiled(run: &Run) -> Vec<String> {
    let events = run.events("built").into_iter().filter(|event| event["cached"] == false);
    let mut sources: Vec<_> =
        events.map(|event| event["source"].as_str().unwrap().to_owned()).collect();
    sources.retain(|source| !source.ends_with(".txt"));
    sources
}

#[test]
fn another_checkout_compiles_only_what_differs() {
    let studio = Studio::new();
    copy_folder(&repository().join("testdata/Content"), &studio.source(""));
    copy_folder(&studio.source(""), &studio.path("Other"));
    studio.build(&["--cache", "Cache", "-o", "First"]);
    assert_eq!(compiled(&studio.build(&["Other", "--cache", "Cache", "-o", "Second"])), [""; 0]);
    assert!(contents(&studio.path("First")) == contents(&studio.path("Second")));

    // A dependency, not the source, differs on this branch.
    let font = std::fs::read(studio.path("Other/Fonts/Pebble.ttf")).unwrap();
    studio.write("../Other/Fonts/Pebble.ttf", [&font[..], &[0; 4]].concat());
    let mut fonts = compiled(&studio.build(&["Other", "--cache", "Cache", "-o", "Third"]));
    fonts.sort();
    assert_eq!(fonts, ["Fonts/Hud.spritefont", "Fonts/Title.spritefont"]);
    assert_eq!(compiled(&studio.build(&["--cache", "Cache", "-o", "Fourth"])), [""; 0]);
    assert!(
        compiled(&studio.build(&["--cache", "Cache", "-o", "Fourth", "--compress=lzx"])).len() > 5
    );
}

#[test]
fn a_damaged_entry_is_a_miss_and_is_replaced() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.build(&["--cache", "Cache"]);
    let [entry] = &entries(&studio)[..] else { panic!("one entry") };
    let good = std::fs::read(entry).unwrap();
    for (round, at) in (0..good.len()).step_by(23).enumerate() {
        let mut damaged = good.clone();
        match round % 2 {
            0 => damaged[at] ^= 1,
            _ => damaged.truncate(at),
        }
        std::fs::write(entry, damaged).unwrap();
        let output = format!("Out{round}");
        assert_eq!(compiled(&studio.build(&["--cache", "Cache", "-o", &output])), ["a.png"]);
        assert_eq!(contents(&studio.path(&output)), contents(&studio.output("")));
        assert_eq!(std::fs::read(entry).unwrap(), good);
    }
}

#[test]
fn simultaneous_writers_leave_whole_entries() {
    let studio = Studio::new();
    (0..30).for_each(|index| studio.write(&format!("{index}.png"), noise(280, index)));
    let spawn = |output| {
        studio
            .command(&["build", "--cache", "Cache", "-o", output])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    assert!(
        ["A", "B", "C", "D"].map(spawn).iter_mut().all(|build| build.wait().unwrap().success())
    );
    assert_eq!(entries(&studio).len(), 30);
    assert_eq!(studio.build(&["--cache", "Cache"]).summary()["cached"], 30);
    assert!(contents(&studio.output("")) == contents(&studio.path("A")));
}

#[test]
fn the_size_is_bounded_and_the_newest_entries_stay() {
    let studio = Studio::new();
    studio.write("../Cache/mine.txt", "");
    let arguments = ["--cache", "Cache", "--cache-size", "100KB"];
    for version in 0..20 {
        studio.write("a.png", noise(64, version));
        studio.build(&arguments);
        assert!(
            entries(&studio).iter().map(|file| file.metadata().unwrap().len()).sum::<u64>()
                <= 100_000
        );
    }
    studio.write("a.png", noise(64, 18));
    assert_eq!(studio.build(&arguments).summary()["cached"], 1);
    assert!(studio.path("Cache/mine.txt").exists());
}

#[test]
fn a_cache_that_cannot_be_written_is_one_warning() {
    let studio = Studio::with_pictures(&["a.png", "b.png"]);
    studio.write("../Cache", "a file");
    assert_eq!(studio.build(&["--cache", "Cache"]).codes(), ["cache-unwritable"]);
    assert_eq!(studio.outputs(), ["a.xnb", "b.xnb"]);
}
