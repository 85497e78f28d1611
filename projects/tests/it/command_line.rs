//! MGCB's own command line.

use cna_projects::is_mgcb_command_line;
use serde_json::json;

use crate::folder::{Folder, names, table, words};

#[test]
fn it_is_told_from_ours() {
    for line in [
        "/@:Content.mgcb",
        "/quiet /@:a.mgcb",
        "--platform=DesktopGL -b:a.png",
        "-@:list",
        "-rq Content.mgcb",
        "/home/ann/Content.mgcb",
        "--set quality=best /@:a.mgcb",
        "/help",
        "/misspelt",
    ] {
        assert!(is_mgcb_command_line(&words(line)), "{line}");
    }
    for line in ["", "build a.mgcb", "-h", "--help", "--version", "-V", "-q build"] {
        assert!(!is_mgcb_command_line(&words(line)), "{line}");
    }
}

#[test]
fn the_msbuild_tasks_call_overrides_the_file() {
    let folder = Folder::new();
    let text = "/outputDir:bin/$(Platform)\n/platform:Windows\n/build:Art/a.png";
    let content = folder.put("Content/Content.mgcb", text).path("Content");
    let imported = folder.arguments(&format!(
        "/quiet /@:{content}/Content.mgcb /platform:DesktopGL /outputDir:{content}/out \
         /intermediateDir:{content}/obj/net8.0 /workingDir:{content}/"
    ));
    let imported = imported.unwrap();
    let project = &imported.project;
    assert_eq!((&project.root, &project.output), (&content, &content.join("out")));
    assert_eq!(project.state, Some(content.join("obj/net8.0")));
    assert_eq!(table(&project.settings)["platform"], "desktopgl");
    assert_eq!(names(&imported), ["Art/a.png"]);
    assert!(imported.switches.quiet);
}

#[test]
fn as_in_mgcb_names_and_outputs_start_at_the_working_directory() {
    let folder = Folder::new();
    folder.put("Content/a.mgcb", "$if HD\n/build:a.png\n$endif");
    let imported = folder.arguments(r"/define:HD /@:content\A.mgcb").unwrap();
    assert_eq!(names(&imported), ["Content/a.png"]);
    assert_eq!(imported.project.output, folder.path(""));
}

#[test]
fn our_own_options_come_only_from_the_command_line() {
    let folder = Folder::new();
    let imported = folder.arguments("--set a.b=c /set:d=true --mgcb ./tool").unwrap();
    let expected = json!({ "a": { "b": "c" }, "d": true });
    assert_eq!(table(&imported.project.overrides), expected);
    assert_eq!(imported.switches.mgcb.unwrap(), "./tool");
    folder.put("list", "--mgcb=./tool");
    assert_eq!(folder.arguments("/@:list").unwrap_err().code(), "mgcb-syntax");
}
