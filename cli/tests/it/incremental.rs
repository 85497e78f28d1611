//! Exactly the stale assets are rebuilt.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::studio::{Studio, contents, encoded, noise};

/// Waits until the files' times can be trusted, and has a build remember them.
fn settle(studio: &Studio) {
    std::thread::sleep(Duration::from_millis(50));
    studio.build(&[]);
    std::thread::sleep(Duration::from_millis(50));
    assert!(studio.build(&[]).built().is_empty());
}

fn modified(path: std::path::PathBuf) -> SystemTime {
    path.metadata().unwrap().modified().unwrap()
}

fn set_modified(path: std::path::PathBuf, time: SystemTime) {
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

fn bmp(red: u8) -> Vec<u8> {
    encoded(image::ImageFormat::Bmp, 4, 4, |_, _| [red, 0, 0, 255])
}

#[test]
fn only_the_edited_source_is_rebuilt() {
    let studio = Studio::with_pictures(&["a.png", "Art/b.png"]);
    assert_eq!(studio.build(&[]).built(), ["Art/b.png", "a.png"]);
    assert_eq!(studio.build(&[]).summary()["unchanged"], 2);
    studio.write("a.png", noise(8, 9));
    assert_eq!(studio.build(&[]).each("built", "reason"), ["a.png changed"]);
}

#[test]
fn an_edit_of_equal_size_with_its_date_restored_is_noticed() {
    let studio = Studio::new();
    studio.write("a.bmp", bmp(1));
    settle(&studio);
    let date = modified(studio.source("a.bmp"));
    studio.write("a.bmp", bmp(2));
    set_modified(studio.source("a.bmp"), date);
    assert_eq!(studio.build(&[]).built(), ["a.bmp"]);
    assert_eq!(studio.texture("a").levels[0][0], 2);
}

#[test]
fn an_older_copy_is_noticed() {
    let studio = Studio::new();
    studio.write("a.bmp", bmp(1));
    settle(&studio);
    studio.write("../old.bmp", bmp(2));
    set_modified(studio.path("old.bmp"), SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30));
    studio.rename("../old.bmp", "a.bmp");
    assert_eq!(studio.build(&[]).built(), ["a.bmp"]);
}

#[test]
fn fresh_dates_on_the_same_contents_rebuild_nothing() {
    let studio = Studio::with_pictures(&["a.png"]);
    settle(&studio);
    studio.write("a.png", noise(8, 0));
    set_modified(studio.output("a.xnb"), SystemTime::now());
    assert!(studio.build(&[]).built().is_empty());
}

#[test]
fn an_output_that_comes_out_the_same_is_not_touched() {
    let studio = Studio::with_pictures(&["small.png"]);
    studio.write("large.png", noise(400, 1));
    settle(&studio);
    let dates = || ["small.xnb", "large.xnb"].map(|name| modified(studio.output(name)));
    let before = dates();
    assert_eq!(studio.build(&["--rebuild"]).built().len(), 2);
    fs::remove_dir_all(studio.output(".cna-content")).unwrap();
    assert_eq!(studio.build(&[]).built().len(), 2);
    assert_eq!(dates(), before);
}

#[test]
fn damaged_and_missing_outputs_are_rebuilt() {
    let studio = Studio::with_pictures(&["a.png", "b.png", "c.png"]);
    settle(&studio);
    let good = contents(&studio.output(""));
    let date = modified(studio.output("a.xnb"));
    studio.write("bin/a.xnb", vec![0; good["a.xnb"].len()]);
    set_modified(studio.output("a.xnb"), date);
    studio.delete("bin/b.xnb");
    let reasons = studio.build(&[]).each("built", "reason");
    assert_eq!(reasons, ["the output a.xnb was altered", "the output b.xnb is missing"]);
    assert_eq!(contents(&studio.output("")), good);
}

#[test]
fn a_setting_rebuilds_only_the_assets_that_read_it() {
    let studio = Studio::with_pictures(&["a.png", "b.png"]);
    studio.write("notes.txt", "text");
    studio.build(&[]);
    studio.write(
        "content.toml",
        "premultiply = true\n[[rule]]\nmatch = ['a.png', '*.txt']\nmipmaps = true",
    );
    let run = studio.build(&[]);
    assert_eq!(run.built(), ["a.png"]);
    assert_eq!(run.each("built", "reason"), ["`mipmaps` changed from false to true"]);
}

#[test]
fn orphans_go_and_foreign_files_stay() {
    let studio = Studio::with_pictures(&["Deep/Art/a.png", "Other/b.png"]);
    studio.build(&[]);
    studio.write("bin/Other/mine.xnb", "not the build's");
    studio.delete("Deep/Art/a.png");
    studio.delete("Other/b.png");
    assert_eq!(studio.build(&[]).each("removed", "output"), ["Deep/Art/a.xnb", "Other/b.xnb"]);
    assert_eq!(studio.outputs(), ["Other/mine.xnb"]);
    assert!(!studio.output("Deep").exists());
}

#[test]
fn an_orphan_that_someone_replaced_stays() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.build(&[]);
    studio.delete("a.png");
    studio.write("bin/a.xnb", "made by hand");
    assert_eq!(studio.build(&[]).codes(), ["output-kept"]);
    assert_eq!(studio.outputs(), ["a.xnb"]);
}

#[test]
fn a_file_and_a_folder_may_swap_places() {
    let studio = Studio::new();
    studio.write("x.txt/inner.txt", "one");
    studio.build(&[]);
    fs::remove_dir_all(studio.source("x.txt")).unwrap();
    studio.write("x.txt", "two");
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["x.txt"]);
}

#[test]
fn a_failure_keeps_the_last_good_output_and_is_reported_until_fixed() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.build(&[]);
    let good = contents(&studio.output(""));
    studio.write("a.png", &noise(8, 1)[..60]);
    for _ in 0..2 {
        studio.try_build(&[]).assert(1, &["image-damaged", "Content/a.png"]);
        assert_eq!(contents(&studio.output("")), good);
    }
    studio.delete("a.png");
    studio.build(&[]);
    assert!(studio.outputs().is_empty());
}

#[test]
fn a_moved_checkout_is_still_up_to_date() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.build(&[]);
    cna_testkit::copy_folder(&studio.source(""), &studio.path("Elsewhere"));
    assert_eq!(studio.build(&["Elsewhere"]).summary()["unchanged"], 1);
}

#[test]
fn clean_deletes_only_what_builds_made() {
    let studio = Studio::with_pictures(&["Art/a.png"]);
    studio.build(&[]);
    studio.run(&["clean"]).succeeded();
    assert!(!studio.output("").exists());
    studio.build(&[]);
    studio.write("bin/Art/mine.txt", "mine");
    studio.run(&["clean"]).succeeded();
    assert_eq!(studio.outputs(), ["Art/mine.txt"]);
    assert!(!studio.output(".cna-content").exists());
}
