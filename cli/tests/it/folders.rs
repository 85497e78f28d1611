//! What a folder with no project file builds.

use crate::studio::{Studio, noise};

#[test]
fn each_file_is_built_copied_passed_over_or_counted() {
    let studio = Studio::with_pictures(&[
        "Art/Héro 2.PNG",
        ".git/x.png",
        "Art/._x.png",
        "obj/y.png",
        "Art/bin/z.png",
    ]);
    for name in [
        "Levels/1.txt",
        "map.tmx",
        "a.png~",
        "Thumbs.db",
        "common.fxh",
        "hero.blend",
        "sky.kra",
        "sky.blend1",
    ] {
        studio.write(name, "text");
    }
    let run = studio.run(&["build"]).succeeded();
    assert_eq!(studio.outputs(), ["Art/Héro 2.xnb", "Art/bin/z.xnb", "Levels/1.txt", "map.tmx"]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert!(lines[0].starts_with("Content/bin: 4 built ("), "{lines:?}");
    assert_eq!(
        lines[1..],
        [
            "not shipped: 2 files (.blend, .kra); to ship them, add a [[rule]] with match = \"**/*.kra\" and as = \"copy\"",
            "obj/ holds sources, but is ignored; move them, or set `ignored-folders`"
        ]
    );
}

#[test]
fn earlier_output_folders_are_not_sources() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.build(&["-o", "Content/Built"]);
    assert_eq!(studio.build(&[]).built(), ["a.png"]);
}

#[test]
fn two_sources_for_one_name_are_an_error_naming_both() {
    let studio = Studio::with_pictures(&["level.png", "Hero.png", "hero.tga", "fine.png"]);
    studio.write("level.wav", "");
    let run = studio.try_build(&[]);
    run.assert(
        1,
        &[
            "level.png and level.wav would both become level.xnb",
            "Hero.png and hero.tga",
            "letter case",
        ],
    );
    assert_eq!(studio.outputs(), ["fine.xnb"]);
}

#[test]
fn a_misnamed_image_is_read_by_its_contents() {
    let studio = Studio::new();
    studio.write("a.jpg", noise(8, 0));
    studio.write("b.png", noise(8, 0));
    studio.build(&[]);
    assert_eq!(studio.texture("a"), studio.texture("b"));
}

#[cfg(unix)]
#[test]
fn odd_files_fail_by_name_and_cannot_steer_the_terminal() {
    use std::os::unix::ffi::OsStrExt;
    let studio = Studio::with_pictures(&["fine.png"]);
    studio.write("\x1b[2Jbad.png", "");
    std::fs::write(studio.source("").join(std::ffi::OsStr::from_bytes(b"caf\xe9.png")), "")
        .unwrap();
    std::os::unix::fs::symlink("nowhere", studio.source("broken.png")).unwrap();
    let run = studio.run(&["build", "--explain"]);
    run.assert(1, &["bad.png", "not valid Unicode", "broken.png"]);
    assert!(!run.stderr.contains('\x1b') && !run.stdout.contains('\x1b'));
    assert_eq!(studio.outputs(), ["fine.xnb"]);
}
