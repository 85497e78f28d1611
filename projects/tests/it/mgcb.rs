//! The syntax of `.mgcb` files.

use cna_formats::Target;
use cna_testkit::{Peer, corpus};
use serde_json::json;

use crate::folder::{Folder, build_names, code_and_line, items, mgcb, names, table};

#[test]
fn every_spelling_of_a_switch_is_the_same() {
    for line in [
        "/build:a.png",
        "/BUILD=a.png",
        "--build=a.png",
        "--Build:a.png",
        "/b:a.png",
        "-b=a.png",
        r"  /build:.\x\..\a.png  ",
    ] {
        assert_eq!(names(&mgcb(line).unwrap()), ["a.png"], "{line}");
    }
    let switches = mgcb("-rq|/d|/waitfordebugger").unwrap().switches;
    assert!(switches.rebuild && switches.quiet && !switches.clean);
    assert!(mgcb("/I").unwrap().project.keep_orphans);
    assert!(!mgcb("/incremental|/incremental:FALSE").unwrap().project.keep_orphans);
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let text = "\u{feff}# Note\r\n\r\n/build:Café au lait.png\r\n/copy:b.txt\r/copy:c.txt";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let imported = Folder::new().read("Game.MGCB", bytes).unwrap();
        assert_eq!(names(&imported), ["Café au lait.png", "b.txt", "c.txt"]);
    }
}

#[test]
fn conditionals_nest_and_see_variables() {
    let imported = mgcb(
        "$set Art = HD|/define:Flag|$if Art=HD|/b:1|$if Absent|/b:no|$endif|/b:2|$endif|\
         $if Art=hd|$if Flag|/b:no|$endif|/b:no|$set Flag=spoilt|/nonsense|$endif|\
         $if Flag|/b:3|$endif|$if Flag=spoilt|/b:no|$endif",
    );
    assert_eq!(names(&imported.unwrap()), ["1", "2", "3"]);
}

#[test]
fn folders_expand_the_final_values() {
    let folder = Folder::new();
    let text = "/outputDir:bin\\$(Platform)/$(Profile)/$(Config)\n/intermediateDir:obj\n\
                /reference:..\\$(Configuration)\\Parts.dll\n/platform:linux\n/profile:reach\n/config:Debug";
    let imported = folder.read("Content/a.mgcb", text).unwrap();
    let output = folder.path("Content/bin/DesktopGL/Reach/Debug");
    assert_eq!(imported.project.output, output);
    assert_eq!(imported.project.state, None);
    assert_eq!(imported.references, [folder.path("Debug/Parts.dll")]);
    let plain = folder.read("a.mgcb", "/build:a.png").unwrap();
    assert_eq!(plain.project.output, folder.path("bin"));
}

#[test]
fn platforms_choose_the_target_unless_one_is_given() {
    let settings = |lines| table(&mgcb(lines).unwrap().project.settings);
    let windows = json!({ "target": "monogame", "platform": "windows", "exif-orientation": false });
    assert_eq!(settings("/compress:False"), windows);
    assert_eq!(
        settings("/platform:Switch|/platform:WindowsStoreApp|/profile:Reach|/compress"),
        json!({
            "target": "monogame", "platform": "windowsstore", "profile": "reach",
            "compress": "lz4", "exif-orientation": false,
        })
    );
    let folder = Folder::new();
    let error = folder.read("a.mgcb", "/compress\n/platform:Switch").unwrap_err();
    assert_eq!(code_and_line(&error), ("unsupported-platform", 2));
    let ported = cna_projects::read(&folder.path("a.mgcb"), Some(Target::Fna)).unwrap();
    let expected = json!({ "target": "fna", "compress": "lzx", "exif-orientation": false });
    assert_eq!(table(&ported.project.settings), expected);
}

#[test]
fn mistakes_are_errors_at_their_line() {
    for (line, code) in [
        ("/biuld:a.png", "unknown-switch"),
        ("/B:a.png", "unknown-switch"),
        ("/", "unknown-switch"),
        ("/build", "mgcb-syntax"),
        ("/build:", "bad-value"),
        ("/platform:Amiga", "bad-value"),
        ("/compress:yes", "bad-value"),
        ("/processorParam:Quality", "bad-value"),
        ("$else", "mgcb-syntax"),
        ("$endif", "mgcb-syntax"),
        ("/@:absent.mgcb", "bad-include"),
        ("content.MGCB", "bad-include"),
        ("/mgcb:program", "mgcb-syntax"),
    ] {
        let error = mgcb(&format!("# Note|{line}")).unwrap_err();
        assert_eq!(code_and_line(&error), (code, 2), "{line}");
    }
}

#[test]
fn an_empty_file_is_no_order_to_delete_everything() {
    assert_eq!(mgcb("").unwrap_err().code(), "empty-project");
}

#[test]
fn includes_that_multiply_are_stopped() {
    let folder = Folder::new();
    for level in 1..30 {
        folder.put(&format!("{level}.mgcb"), format!("{}.mgcb\n", level + 1).repeat(2));
    }
    let error = folder.put("30.mgcb", "").read("0.mgcb", "1.mgcb").unwrap_err();
    assert!(error.message().contains("over 1000 times"), "{error}");
}

#[test]
fn parts_persist_and_a_processor_resets_its_parameters() {
    let imported = mgcb(
        "/i:Mp3Importer|/p:SoundEffectProcessor|/P:Quality=Low|/b:a.mp3|/b:b.mp3|\
         /p:SoundEffectProcessor|/b:c.mp3|/p:|/b:d.mp3|/i:|/b:e.WAV|/b:f.png",
    );
    let imported = imported.unwrap();
    let found = items(&imported).iter().map(|it| json!([it.kind, table(&it.settings)]));
    let low = json!(["sound-effect", { "quality": "low" }]);
    let effect = json!(["sound-effect", {}]);
    let expected = json!([low, low, effect, ["song", {}], effect, ["texture", {}]]);
    assert_eq!(json!(found.collect::<Vec<_>>()), expected);
}

/// A project that uses every way of naming an output, in a form that MGCB takes on any host.
fn naming_project() -> Folder {
    let folder = Folder::new();
    let png = std::fs::read(corpus("textures/formats/pngsuite/basn2c08.png")).unwrap();
    for name in ["a.png", "b.v2.png", "c.png", "d.png", "e.png", "Sub/f.png", "../Shared/g.png"] {
        folder.put(&format!("Content/{name}"), &png);
    }
    folder.put("Content/Sub/more.mgcb", "/build:f.png\n$set More=1\n");
    let lines = "/outputDir:../out|/intermediateDir:../obj|a.png|/build:b.v2.png|\
                 /build:c.png;Art/one.PNG|/build:c.png;Art/two.xnb|/build:c.png;Art/3.5|\
                 /build:d.png;replaced|/build:d.png|/build:e.png|/build:e.png;also|\
                 /@:Sub/more.mgcb|$if More|/build:../Shared/g.png;g|$endif|\
                 /copy:a.png|/copy:c.png;Raw/c.bin";
    folder.put("Content/Game.mgcb", lines.replace('|', "\n"));
    folder
}

const NAMES: [&str; 12] = [
    "Art/3.5.xnb",
    "Art/one.xnb",
    "Art/two.xnb",
    "Raw/c.bin",
    "Sub/f.xnb",
    "a.png",
    "a.xnb",
    "also.xnb",
    "b.v2.xnb",
    "d.xnb",
    "e.xnb",
    "g.xnb",
];

#[test]
fn outputs_get_mgcbs_names() {
    let folder = naming_project();
    let imported = cna_projects::read(&folder.path("Content/Game.mgcb"), None).unwrap();
    assert_eq!(imported.project.files, ["Game.mgcb", "Sub/more.mgcb"]);
    assert_eq!(build_names(imported.project), 0);
    assert_eq!(folder.files("out"), NAMES);
}

#[test]
#[ignore = "needs CNA_MGCB"]
fn mgcb_gives_those_names() {
    let folder = naming_project();
    let mut command = std::process::Command::new(Peer::Mgcb.path());
    command.arg("/@:Game.mgcb").current_dir(folder.path("Content"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(folder.files("out"), NAMES);
}

#[test]
fn no_item_is_written_outside_the_output_folder() {
    let folder = Folder::new();
    folder.put("a.png", "").put("Content/b.png", "");
    let text = "/build:../a.png\n/copy:b.png;../../c.png\n/build:B.PNG";
    let imported = folder.read("Content/x.mgcb", text).unwrap();
    assert_eq!(build_names(imported.project), 2);
    let expected = ["Content/b.png", "Content/bin/B.xnb", "Content/x.mgcb", "a.png"];
    assert_eq!(folder.files(""), expected);
}

#[test]
fn of_two_items_with_one_asset_name_the_last_is_built() {
    let imported = mgcb("/build:a.png|/build:b.png|/build:A.jpg|/copy:b.txt").unwrap();
    assert_eq!(names(&imported), ["b.png", "A.jpg", "b.txt"]);
    assert_eq!(code_and_line(&imported.project.diagnostics[0]), ("name-clash", 1));
}
