//! A game's own types, from its assembly to XML and back.

use std::process::Command;

use cna_testkit::{corpus, repository};

use crate::studio::{Run, Studio};
use crate::unpack::rebuild;

const GAME: &str = "
namespace Quest {
    public class Item { public string Name; }
    public class Sword : Item { public int Damage; }
    public class Chest { public int Gold; public System.Collections.Generic.List<Item> Items; }
}";

const CHEST: &str = r#"<XnaContent><Asset Type="Quest.Chest">
  <Gold>7</Gold>
  <Items><Item><Name>rope</Name></Item></Items>
</Asset></XnaContent>"#;

fn studio_with_game() -> Studio {
    let studio = Studio::new();
    studio.write("../Quest.cs", GAME);
    Run::of(Command::new("mcs").args(["-target:library", "Quest.cs"]).current_dir(studio.path("")))
        .succeeded();
    studio.write("chest.xml", CHEST);
    studio
}

#[test]
fn a_schema_in_the_folder_lets_its_types_build() {
    let studio = studio_with_game();
    studio.write("plain.xml", "<map/>");
    studio.try_build(&[]).assert(1, &["chest.xml:1:", "Quest.Chest", "cna-content schema"]);
    let printed = studio.run(&["schema", "Quest.dll"]).succeeded().stdout;
    studio.run(&["schema", "Quest.dll", "-o", "Content/Quest.cnaschema"]).succeeded();
    assert_eq!(std::fs::read_to_string(studio.source("Quest.cnaschema")).unwrap(), printed);
    studio.build(&[]);
    assert_eq!(studio.outputs(), ["chest.xnb", "plain.xml"]);
    studio.run(&["schema", "Quest.dll", "-o", "Quest.dll"]).assert(2, &[".cnaschema"]);
    studio.run(&["schema", "Quest.cs"]).assert(1, &["Quest.cs"]);
}

#[test]
fn xml_content_beside_a_picture_of_its_name_is_a_clash() {
    let studio = Studio::with_pictures(&["level.png", "tiles.png"]);
    studio.write("level.xml", r#"<XnaContent><Asset Type="int">1</Asset></XnaContent>"#);
    studio.write("tiles.xml", "<tileset/>");
    studio.try_build(&[]).assert(1, &["level.png and level.xml"]);
    assert_eq!(studio.outputs(), ["tiles.xml", "tiles.xnb"]);
}

#[test]
fn unpacked_data_may_be_edited_to_hold_types_that_it_did_not() {
    let studio = studio_with_game();
    studio.build(&["-o", "Game", "--set=schema=../Quest.dll"]);
    std::fs::remove_dir_all(studio.source("")).unwrap();
    studio.run(&["unpack", "Game", "-o", "Raw"]).assert(0, &["Quest.Chest", "--schema"]);
    studio.run(&["unpack", "Game", "-o", "Content", "--schema", "Quest.dll"]).succeeded();
    assert_eq!(rebuild(&studio), [""; 0]);
    let sword = r#"<Item Type="Quest.Sword"><Name>sting</Name><Damage>3</Damage></Item></Items>"#;
    studio.write("chest.xml", CHEST.replace("</Items>", sword));
    assert_eq!(rebuild(&studio), ["chest.xnb"]);
    std::fs::rename(studio.output(""), studio.path("Modded")).unwrap();
    studio
        .run(&["unpack", "Modded", "-o", "Again", "--schema", "Content/Game.cnaschema"])
        .succeeded();
    assert!(
        std::fs::read_to_string(studio.path("Again/chest.xml"))
            .unwrap()
            .contains("<Damage>3</Damage>")
    );
}

#[test]
fn what_xna_and_mgcb_built_of_a_games_types_comes_back() {
    let studio = Studio::new();
    for (name, file) in [
        ("xna", "pairs/particle3d/xnb/FireSettings.xnb"),
        ("mgcb", "xnb/monogame/particle3d/FireSettings.xnb"),
        ("dude", "xnb/xna/reach-graphics-demo/dude.xnb"),
        ("map", "pairs/role-playing-game/xnb/MainGameDescription.xnb"),
    ] {
        studio.write(&format!("../Game/{name}.xnb"), std::fs::read(corpus(file)).unwrap());
    }
    let schema = repository().join("data/tests/game/xna.cnaschema");
    let run = studio
        .run(&["unpack", "Game", "-o", "Content", "--schema", schema.to_str().unwrap()])
        .succeeded();
    assert_eq!(run.stderr, "");
    assert_eq!(rebuild(&studio), [""; 0]);
}
