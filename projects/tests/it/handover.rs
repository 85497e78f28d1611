//! Handing items with custom parts to MGCB.

use cna_projects::Mode;
use cna_testkit::{Peer, corpus};

use crate::folder::{Folder, build_names, items, names};

#[test]
#[cfg(unix)]
fn only_custom_items_go_to_the_named_program() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    folder.put("a.png", "").put("Maps/One.tmx", "");
    let text = "/platform:DesktopGL\n/reference:lib/Tiled.dll\n/build:a.png\n\
                /importer:TiledImporter\n/processorParam:Scale=2\n/build:maps\\one.tmx";
    let mut imported = folder.read("Game.mgcb", text).unwrap();
    assert_eq!(build_names(imported.project.clone()), 1);

    let script = "#!/bin/sh\ncat \"${2#/@:}\" > \"$0.saw\"\ntest \"$4\" != /rebuild";
    let program = folder.put("tool", script).path("tool");
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let handover = imported.hand_over(&program).unwrap();
    assert_eq!(names(&imported), ["a.png"]);
    assert_eq!(build_names(imported.project), 0);

    handover.run(Mode::Build).unwrap();
    let saw = std::fs::read_to_string(folder.path("tool.saw")).unwrap();
    let expected = "/reference:lib/Tiled.dll\n/importer:TiledImporter\n/processor:\n\
                    /processorParam:Scale=2\n/build:Maps/One.tmx;maps/one.xnb";
    let saw = saw.replace(folder.path("").as_str(), "");
    assert!(saw.starts_with("/outputDir:bin/\n") && saw.ends_with(expected), "{saw}");
    assert_eq!(handover.run(Mode::Rebuild).unwrap_err().code(), "mgcb-failed");
}

#[test]
fn text_that_mgcb_would_misread_stays_behind_as_an_error() {
    let body = r"<Project><ItemGroup>
        <Compile Include='a.tmx' Importer='Tiled%0a/outputDir:elsewhere' />
        <Compile Include='b.tmx' Importer='Tiled' Link='x\..\..\b.tmx' />
        <Compile Include='c%3b.tmx' Importer='Tiled' />
    </ItemGroup></Project>";
    let folder = Folder::new();
    let mut imported = folder.read("a.contentproj", body).unwrap();
    let handover = imported.hand_over(&folder.path("absent")).unwrap();
    let codes = items(&imported).iter().map(|it| it.refusal.as_ref().unwrap().code());
    assert!(codes.eq(["bad-value", "bad-asset-name", "bad-asset-name"]));
    assert_eq!(handover.run(Mode::Build), Ok(()), "there is nothing to run it for");
}

#[test]
#[ignore = "needs CNA_MGCB"]
fn a_real_mgcb_builds_its_items_beside_ours_and_cleans_them() {
    let folder = Folder::new();
    let png = std::fs::read(corpus("textures/formats/pngsuite/basn2c08.png")).unwrap();
    folder.put("a.png", &png).put("Art/b.png", &png);
    let text =
        "/platform:Android\n/build:a.png\n/P:TextureFormat=EtcCompressed\n/build:art\\B.png;b";
    let mut imported = folder.read("Game.mgcb", text).unwrap();
    let program: cna_pipeline::Utf8PathBuf = Peer::Mgcb.path().try_into().unwrap();
    let handover = imported.hand_over(&program).unwrap();
    assert_eq!(build_names(imported.project), 0);
    handover.run(Mode::Build).unwrap();
    assert_eq!(folder.files("bin"), ["a.xnb", "b.xnb"]);
    assert!(std::fs::read(folder.path("bin/b.xnb")).unwrap().starts_with(b"XNBa"));
    handover.run(Mode::Clean).unwrap();
    assert_eq!(folder.files("bin"), ["a.xnb"]);
}
