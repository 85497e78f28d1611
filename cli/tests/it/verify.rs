//! `verify` follows references between files.

use cna_testkit::{copy_folder, corpus};

use crate::studio::Studio;

#[test]
fn a_models_missing_or_wrongly_cased_texture_is_found() {
    let studio = Studio::new();
    copy_folder(&corpus("pairs/particle3d/xnb"), &studio.source(""));
    let verify = || studio.run(&["verify", "--json", "Content/grid.xnb"]);
    assert_eq!(
        verify().succeeded().each("verified", "file"),
        ["Content/checker_0.xnb", "Content/grid.xnb"]
    );
    studio.rename("checker_0.xnb", "Checker_0.xnb");
    verify().assert(1, &["reference-case", "Checker_0.xnb"]);
    studio.delete("Checker_0.xnb");
    verify().assert(1, &["missing-reference", "Content/grid.xnb"]);
    std::fs::copy(studio.source("grid.xnb"), studio.source("checker_0.xnb")).unwrap();
    verify().assert(1, &["circular-reference"]);
}

#[test]
fn the_target_decides_what_loads() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.build(&["--target", "monogame", "--compress", "lz4"]);
    let run = studio.run(&["verify", "Content/bin", "--target", "monogame"]).succeeded();
    assert_eq!(run.stdout, "1 file would load in MonoGame\n");
    studio.run(&["verify", "Content/bin"]).assert(1, &["Content/bin/a.xnb"]);
    studio.write("../Empty/readme.txt", "");
    studio.run(&["verify", "Empty"]).assert(2, &["no .xnb file"]);
}
