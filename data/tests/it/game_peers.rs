//! Our own C# classes: what we compile against them, beside MGCB and through FNA.

use std::process::Command;

use cna_data::Schema;
use cna_formats::Target;
use cna_formats::xnb::Container;
use cna_testkit::{Peer, write_file};

use crate::assemblies::{GAME, build_game, mcs, source};
use crate::{compile, document, unpack};

fn documents() -> [(&'static str, String); 4] {
    [
        ("level", include_str!("../game/level.xml").into()),
        ("defaults", document("Game.Defaults", "")),
        ("gold", document("Game.GoldContent", "<Amount>5</Amount>")),
        (
            "speech",
            document("Game.Speech", "<Line>Hi</Line><Line>Bye</Line><Speaker>Eel</Speaker>"),
        ),
    ]
}

#[test]
fn unpacked_documents_build_to_the_same_bytes() {
    let schema = Schema::from_assembly(&GAME).unwrap();
    // The gold is compiled as another class, and so unpacks as that.
    for (name, xml) in documents().into_iter().filter(|it| it.0 != "gold") {
        let file = compile(&xml, &schema);
        assert_eq!(compile(&unpack(&file, &schema), &schema), file, "{name}");
    }
}

#[test]
#[ignore = "needs FNA"]
fn fna_loads_the_right_values() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::copy(Peer::FnaAssembly.path(), folder.join("FNA.dll")).unwrap();
    mcs(folder, &source("Game.cs"), "Game.dll", &["-r:FNA.dll"]);
    mcs(folder, &source("Load.cs"), "Load.exe", &["-r:FNA.dll,Game.dll"]);
    let schema = Schema::from_assembly(&std::fs::read(folder.join("Game.dll")).unwrap()).unwrap();
    for (name, xml) in documents() {
        write_file(folder.join(format!("{name}.xnb")), compile(&xml, &schema));
    }
    let run = Command::new("mono").arg(folder.join("Load.exe")).arg(folder).output().unwrap();
    let expected = [
        "[The Deep 3 kelp [Dive Breathe] Range`1(5 1)]",
        "[[Monster(Swim, Fly Eel 4) null] 40 [Attack(Range`1(300 -2) Water)] Range`1(90 0.5)]",
        "[Range`1(Air Fire) Gold(12) [1 2 3] Fire [{X:1 Y:2} {X:3 Y:4}]]",
        "[1 2 True]",
        "Gold(5)",
        "[Eel [Hi Bye]]",
        "True",
    ];
    let (printed, log) =
        (String::from_utf8_lossy(&run.stdout), String::from_utf8_lossy(&run.stderr));
    assert_eq!(printed.lines().collect::<Vec<_>>(), expected, "{log}");
}

#[test]
#[ignore = "needs MGCB"]
fn mgcb_compiles_the_same_values() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let schema = Schema::from_assembly(&build_game(folder, "-optimize+")).unwrap();
    let schema = schema.for_target(Target::MonoGame);
    std::fs::remove_file(folder.join("MonoGame.Framework.dll")).unwrap();
    // MGCB passes over `ContentSerializerCollectionItemName`.
    for (name, xml) in documents().into_iter().filter(|it| it.0 != "speech") {
        write_file(folder.join(format!("{name}.xml")), &xml);
        let run = Command::new(Peer::Mgcb.path())
            .args([
                "/platform:DesktopGL",
                "/outputDir:bin",
                "/intermediateDir:obj",
                "/reference:Game.dll",
            ])
            .arg(format!("/build:{name}.xml"))
            .current_dir(folder)
            .output()
            .unwrap();
        assert!(run.status.success(), "{run:?}");
        let theirs = std::fs::read(folder.join(format!("bin/{name}.xnb"))).unwrap();
        let ours = compile(&xml, &schema);
        assert_eq!(unpack(&ours, &schema), unpack(&theirs, &schema));
        let version = |file| Container::open(file).unwrap().readers().unwrap()[0].version;
        assert_eq!(version(&ours), version(&theirs));
    }
}
