//! Exit statuses, and what is printed where.

use crate::studio::{Run, Studio};

#[test]
fn wrong_usage_has_status_2() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.run(&["build", "Nowhere"]).assert(2, &["there is no file or folder Nowhere"]);
    studio.run(&["build", "--target", "unity"]).assert(2, &["fna, xna, monogame"]);
    studio.run(&["build", "--set", "mipmap=true"]).assert(2, &["did you mean `mipmaps`?"]);
    studio.run(&["build", "--set", "as=song"]).assert(2, &["write it in content.toml"]);
    studio.run(&["build", "--compress", "lz4"]).assert(2, &["FNA cannot load lz4"]);
    assert!(!studio.output("").exists());
    studio.build(&["--compress", "lz4", "--target", "monogame"]);
}

#[test]
fn a_failed_asset_has_status_1_and_the_others_are_built() {
    let studio = Studio::with_pictures(&["good.png"]);
    studio.write("bad.png", "version https://git-lfs.github.com/spec/v1\n");
    let run = studio.run(&["build", "-q"]);
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert_eq!(
        run.stderr,
        "error[lfs-pointer]: the file is a Git LFS pointer\n--> Content/bad.png\n = help: run `git lfs pull`\n\n"
    );
    assert_eq!(studio.outputs(), ["good.xnb"]);
}

#[test]
fn explain_says_why() {
    let studio = Studio::with_pictures(&["a.png"]);
    let run = studio.run(&["build", "--explain"]).succeeded();
    let line = run.stdout.lines().next().unwrap();
    assert!(
        line.starts_with("built a.xnb from a.png (") && line.ends_with("): not built before"),
        "{line}"
    );
}

#[test]
fn a_warning_is_repeated_while_its_asset_is_unchanged() {
    let studio = Studio::new();
    studio.write("odd.png", crate::studio::noise(6, 0));
    for _ in 0..2 {
        assert_eq!(studio.build(&["--set", "format=dxt"]).codes(), ["texture-partial-blocks"]);
    }
}

#[test]
fn inspect_describes_a_file_in_words_and_in_json() {
    let studio = Studio::with_pictures(&["a.png"]);
    studio.build(&[]);
    assert!(studio.run(&["inspect", "Content/bin/a.xnb"]).succeeded().stdout.contains("Texture2D"));
    let json = studio.run(&["inspect", "--json", "Content/bin/a.xnb"]).succeeded().stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["asset"]["width"], 8);
    studio.run(&["inspect", "Content/a.png"]).assert(1, &["PNG"]);
}

#[test]
fn a_git_lfs_pointer_is_named_whatever_it_stands_for() {
    let studio = Studio::new();
    for name in ["a.tga", "b.wav", "c.fbx", "d.fx"] {
        studio.write(name, "version https://git-lfs.github.com/spec/v1\n");
    }
    assert_eq!(studio.try_build(&[]).codes(), ["lfs-pointer"; 4]);
}

#[test]
fn an_empty_cache_variable_means_no_cache() {
    let studio = Studio::with_pictures(&["a.png"]);
    Run::of(studio.command(&["build"]).env("CNA_CONTENT_CACHE", "")).succeeded();
    assert_eq!(std::fs::read_dir(studio.path("")).unwrap().count(), 1);
}

#[test]
fn a_switch_of_mgcb_that_names_an_effect_is_not_meant_for_mgfxc() {
    let studio = Studio::new();
    studio.write("a.fx", "text");
    studio.run(&["--copy=Content/a.fx", "/outputDir:Out"]).succeeded();
    assert!(studio.path("Out/Content/a.fx").exists());
}

#[test]
fn bash_completes_options_and_each_command_has_a_manual_page() {
    let studio = Studio::new();
    let script = studio.run(&["completions", "bash"]).succeeded().stdout
        + "COMP_WORDS=(cna-content build --target m) COMP_CWORD=3
           $(complete -p cna-content | grep -o '_cna[^ ]*') cna-content m --target
           echo ${COMPREPLY[@]}";
    studio.write("script", script);
    let mut bash = std::process::Command::new("bash");
    assert_eq!(Run::of(bash.arg(studio.source("script"))).stdout, "monogame\n");

    studio.run(&["man", "-o", "man1"]).succeeded();
    let page = std::fs::read_to_string(studio.path("man1/cna-content-unpack.1")).unwrap();
    assert!(page.contains(r"cna\-content unpack Game/Content \-o Mod"), "{page}");
}
