//! Ninja, Make and Cargo drive the compiler.

use std::process::Command;
use std::time::Duration;

use cna_testkit::{copy_folder, repository};

use crate::studio::{PROGRAM, Run, Studio};

fn font_studio() -> Studio {
    let studio = Studio::with_pictures(&["a.png"]);
    copy_folder(&repository().join("testdata/Content/Fonts"), &studio.source("My $Fonts #1"));
    studio
}

fn edit_font(studio: &Studio) {
    // These tools go by dates.
    std::thread::sleep(Duration::from_millis(20));
    let font = std::fs::read(studio.source("My $Fonts #1/Pebble.ttf")).unwrap();
    studio.write("My $Fonts #1/Pebble.ttf", [&font[..], &[0; 4]].concat());
}

#[test]
fn ninja_rebuilds_the_asset_whose_dependency_changed() {
    let studio = font_studio();
    let rules = format!(
        "rule content\n  command = '{PROGRAM}' build $in -o Out -q --depfile $out.d\n  description = $out\n  depfile = $out.d\n  deps = gcc\n  restat = 1\n\
         build Out/a.xnb: content Content/a.png\n\
         build Out/Hud.xnb: content Content/My$ $$Fonts$ #1/Hud.spritefont\n"
    );
    studio.write("../build.ninja", rules);
    let ninja = || {
        Run::of(Command::new("ninja").env_remove("CNA_CONTENT_CACHE").current_dir(studio.path("")))
            .succeeded()
            .stdout
    };
    assert_eq!(ninja().lines().count(), 2);
    assert_eq!(ninja(), "ninja: no work to do.\n");
    edit_font(&studio);
    assert_eq!(ninja(), "[1/1] Out/Hud.xnb\n");
    assert_eq!(ninja(), "ninja: no work to do.\n");
}

#[test]
fn make_reads_the_same_dependency_file() {
    let studio = font_studio();
    let recipe = format!("'{PROGRAM}' build Content/My*/Hud.spritefont -o Out --depfile Hud.d");
    studio.write("../Makefile", format!("Out/Hud.xnb:\n\t{recipe}\n-include Hud.d\n"));
    let make = |arguments: &[&str]| {
        Run::of(
            Command::new("make")
                .env_remove("CNA_CONTENT_CACHE")
                .args(arguments)
                .current_dir(studio.path("")),
        )
        .status
    };
    assert_eq!((make(&[]), make(&["--question"])), (0, 0));
    edit_font(&studio);
    assert_eq!(make(&["--question"]), 1);
}

/// The build script is this very test, run again with Cargo's variables.
#[test]
fn a_build_script_builds_and_tells_cargo_what_to_watch() {
    if std::env::var_os("AS_BUILD_SCRIPT").is_some() {
        cna_content::CargoBuild::new("Content").set("mipmaps", true).run().unwrap();
        return;
    }
    let studio = font_studio();
    let script = || {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_build_script_builds", "--nocapture"]).current_dir(studio.path(""));
        Run::of(command.env("AS_BUILD_SCRIPT", "1").env("OUT_DIR", studio.path("out")))
    };
    let instructions = script().succeeded().stdout;
    let output = studio.path("out/Content");
    for line in [
        "rerun-if-changed=Content\n",
        "rerun-if-changed=Content/My $Fonts #1/Pebble.ttf\n",
        &format!("rustc-env=CNA_CONTENT={}\n", output.display()),
    ] {
        assert!(instructions.contains(&format!("cargo::{line}")), "{instructions}");
    }
    let content = cna::ContentManager::new(output).unwrap();
    assert_eq!(content.load::<cna::formats::Texture2D>("a").unwrap().get().levels.len(), 4);
    studio.write("a.png", "");
    assert!(script().stdout.contains("cargo::error=Content/a.png: error image-damaged"));
}
