//! Readers that a game registers by hand.

use std::sync::Arc;

use cna::*;

use crate::folder::Folder;
use crate::game::compile;

#[derive(Debug, PartialEq)]
struct Statistics([i32; 6]);
impl Asset for Statistics {}

#[derive(Asset, Debug, PartialEq)]
#[asset(reader = "CharacterLevelingStatisticsReader", value_type)]
struct Leveling(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32);

#[derive(Asset, Debug, PartialEq)]
#[asset(reader = "CharacterLevelDescriptionReader")]
struct LevelDescription {
    experience: i32,
    spells: Vec<String>,
}

#[derive(Debug)]
struct CharacterClass {
    name: String,
    initial: Statistics,
    leveling: Leveling,
    levels: Vec<LevelDescription>,
    rewards: [i32; 2],
}
impl Asset for CharacterClass {}

#[test]
fn the_role_playing_games_barbarian_loads() {
    const CLASS: &str = "RolePlayingGameData.CharacterClass+CharacterClassReader";
    let mut content = ContentManager::new(cna_testkit::corpus("xnb/xna/custom-readers")).unwrap();
    content.register_reader(&format!("{CLASS}, RolePlayingGameDataWindows"), |input| {
        Ok(CharacterClass {
            name: input.raw()?,
            initial: input.object()?,
            leveling: input.object()?,
            levels: input.object()?,
            rewards: [input.raw()?, input.raw()?],
        })
    });
    let load =
        |content: &ContentManager| content.load::<CharacterClass>("CharacterClasses/Barbarian");
    let error = load(&content).unwrap_err().to_string();
    let missing = "no reader is registered under the name `RolePlayingGameData.StatisticsValue+StatisticsValueReader`";
    assert!(error.contains(missing), "{error}");

    content.register_struct_reader("StatisticsValueReader", "StatisticsValue", |input| {
        let numbers = input.bytes(24)?.as_chunks().0;
        Ok(Statistics(std::array::from_fn(|it| i32::from_le_bytes(numbers[it]))))
    });
    let class = load(&content).unwrap().get();
    assert_eq!((&*class.name, class.rewards), ("Barbarian", [20, 10]));
    assert_eq!(class.initial, Statistics([50, 0, 15, 5, 0, 1]));
    assert_eq!(class.leveling, Leveling(15, 0, 4, 1, 0, 1, 1, 0, 1, 1, 0, 2));
    assert_eq!((class.levels.len(), class.levels[1].experience), (16, 150));
}

struct Node {
    number: i32,
    next: Shared<Node>,
}
impl Asset for Node {}

fn ring(first: i32) -> Vec<u8> {
    let schema = "schema 1; assembly G; [Reader = G.NodeReader] class Node { int N; [SharedResource] Node Next; }";
    let xml = format!(
        "<XnaContent><Asset Type='Node'><N>{first}</N><Next>a</Next></Asset>\
         <Resources><Resource ID='a' Type='Node'><N>2</N><Next>a</Next></Resource></Resources></XnaContent>"
    );
    compile(schema, &xml)
}

#[test]
fn a_reader_shares_resources_reloads_and_fails_with_its_own_error() {
    let folder = Folder::new();
    let mut content =
        ContentManager::with_hot_reload(folder.put_file("a.xnb", &ring(1)).root()).unwrap();
    content.register_reader("G.NodeReader", |input| match input.raw()? {
        ..0 => Err(LoadErrorKind::Invalid("it is negative".into())),
        number => Ok(Node { number, next: input.shared()? }),
    });
    let node = content.load::<Node>("a").unwrap();
    let resource = Arc::downgrade(&node.get().next.get().unwrap());
    assert_eq!(resource.upgrade().unwrap().next.get().unwrap().number, 2);

    folder.put_file("a.xnb", &ring(5));
    assert!(crate::reload::next_reloads(&content)[0].result.is_ok());
    assert!(node.get().number == 5 && resource.upgrade().is_none());

    folder.put_file("b.xnb", &ring(-1));
    assert_eq!(
        content.load::<Node>("b").unwrap_err().to_string(),
        "cannot load `b`: it is negative"
    );
}
