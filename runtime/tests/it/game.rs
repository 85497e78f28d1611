//! Derived types, read from what the compiler and XNA make of a game's classes.

use std::collections::HashMap;
use std::sync::Arc;

use cna::formats::{Header, Model, Type, Xnb};
use cna::*;

use crate::folder::Folder;

const SCHEMA: &str = include_str!("../../../data/tests/game/Game.cnaschema");
const LEVEL: &str = include_str!("../../../data/tests/game/level.xml");

pub fn compile(schema: &str, xml: &str) -> Vec<u8> {
    let schema: cna_data::Schema = schema.parse().unwrap();
    let read = cna_data::parse_with(xml, &schema).unwrap();
    let xnb = Xnb {
        header: Header::default(),
        readers: schema.readers([&read.root].into_iter().chain(&read.shared)).unwrap(),
        root: read.root,
        shared: read.shared,
    };
    cna_writers::xnb::to_vec(&xnb).unwrap()
}

#[derive(Asset, Debug, PartialEq)]
#[repr(u8)]
enum Element {
    Fire,
    Water = 4,
    Air,
}

#[derive(Asset, Debug, PartialEq)]
#[asset(value_type)]
struct Range<T>(T, T);

#[derive(Asset, Debug, PartialEq)]
struct Entity {
    health: i32,
    name: String,
    speed: f32,
}

#[derive(Asset, Debug, PartialEq)]
struct Attack(Element, Range<i16>);

#[derive(Asset, Debug, PartialEq)]
struct Monster {
    #[asset(base)]
    entity: Entity,
    attacks: Vec<Attack>,
    moves: u64,
}

#[derive(Asset, Debug, PartialEq)]
#[asset(name = "Game.Gold")]
struct Coins(i32);

#[derive(Asset, Debug, PartialEq)]
enum Anything {
    Text(String),
    Monster(Monster),
    Coins(Coins),
    Numbers(Range<i32>),
    Elements(Range<Element>),
}

#[derive(Asset, Debug)]
struct Room {
    number: i32,
    next: Shared<Room>,
}

#[derive(Asset, Debug, PartialEq)]
struct Route(#[asset(base)] Vec<Vector2>);

#[derive(Asset, Debug)]
struct Level {
    title: String,
    scores: Vec<i32>,
    stars: i32,
    entities: Vec<Option<Anything>>,
    limits: HashMap<String, Range<f32>>,
    anything: Anything,
    reward: Anything,
    numbers: Vec<i32>,
    weakness: Option<Element>,
    route: Route,
    #[asset(skip)]
    visits: u32,
    start: Shared<Room>,
    difficulty: Range<i32>,
    hints: Vec<String>,
    secret: String,
}

#[test]
fn every_kind_of_member_is_read() {
    let folder = Folder::new();
    let content = folder.put_file("levels/1.xnb", &compile(SCHEMA, LEVEL)).manager();
    let level = content.load::<Level>("levels/1").unwrap().get();
    let eel = Monster {
        entity: Entity { health: 40, name: "Eel".into(), speed: 4.0 },
        attacks: vec![Attack(Element::Water, Range(-2, 300))],
        moves: 1 << 63 | 2,
    };
    assert_eq!(level.entities, [Some(Anything::Monster(eel)), None]);
    assert_eq!((&*level.title, &*level.scores, level.stars), ("The Deep", &[10, 20][..], 3));
    assert_eq!((&level.limits["depth"], &level.difficulty), (&Range(0.5, 90.0), &Range(1, 5)));
    assert_eq!(level.anything, Anything::Elements(Range(Element::Fire, Element::Air)));
    assert_eq!(level.reward, Anything::Coins(Coins(12)));
    assert_eq!((&*level.numbers, &level.weakness), (&[1, 2, 3][..], &Some(Element::Fire)));
    assert_eq!((level.route.0[1].y, level.visits), (4.0, 0));
    assert_eq!((&*level.hints[1], &*level.secret), ("Breathe", "kelp"));

    let first = level.start.get().unwrap();
    let second = first.next.get().unwrap();
    assert_eq!((first.number, second.number), (1, 2));
    assert!(Arc::ptr_eq(&second.next.get().unwrap(), &first));
    let circle = Arc::downgrade(&first);
    drop((first, second, level, content));
    assert!(circle.upgrade().is_none());
}

#[test]
fn a_long_chain_of_resources_takes_no_stack() {
    let room = |id, next| {
        format!(
            "<Resource ID='{id}' Type='Game.Room'><Number>{id}</Number><Next>{next}</Next></Resource>"
        )
    };
    let rooms: String = (0..50_000).map(|id| room(id, (id + 1) % 50_000)).collect();
    let xml = format!(
        "<XnaContent><Asset Type='Game.Room'><Number>0</Number><Next>7</Next></Asset><Resources>{rooms}</Resources></XnaContent>"
    );
    let folder = Folder::new();
    let content = folder.put_file("a.xnb", &compile(SCHEMA, &xml)).manager();
    assert_eq!(content.load::<Room>("a").unwrap().get().next.get().unwrap().number, 7);
}

#[test]
fn a_type_that_does_not_fit_is_an_error_that_says_where() {
    fn error<T: Asset + std::fmt::Debug>(ty: &str, content: &str) -> String {
        let xml = format!("<XnaContent><Asset Type='{ty}'>{content}</Asset></XnaContent>");
        let folder = Folder::new();
        let content = folder.put_file("a.xnb", &compile(SCHEMA, &xml)).manager();
        content.load::<T>("a").unwrap_err().kind.to_string()
    }
    #[derive(Asset, Debug)]
    #[asset(name = "Gold")]
    struct Float(#[expect(dead_code)] f32);
    #[derive(Asset, Debug)]
    struct Tuning(#[expect(dead_code)] i32);
    #[derive(Asset, Debug)]
    #[asset(name = "Tuning")]
    #[expect(dead_code)]
    struct Labelled(i32, String);

    let (gold, tuning) = ("<Coins>1</Coins>", "<Gain>1</Gain><Label Null='true'/>");
    let attack = "<Element>9</Element><Damage><Low>1</Low><High>2</High></Damage>";
    for (error, expected) in [
        (error::<Room>("Game.Gold", gold), "give one `#[asset(name = \"Game.Gold\")]`"),
        (error::<Float>("Game.Gold", gold), "`Float.0`: no member in the file is of type Single"),
        (error::<Tuning>("Game.Tuning", tuning), "1 bytes are left over"),
        (error::<Labelled>("Game.Tuning", tuning), "`Labelled.1`: expected String but found null"),
        (
            error::<Attack>("Game.Monster+Attack", attack),
            "`Attack.0`: 9 is no variant of `Element`",
        ),
        (error::<Coins>("int", "1"), "expected Game.Gold but found Int32"),
    ] {
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_derived_type_reloads() {
    let folder = Folder::new();
    folder.put_file("a.xnb", &compile(SCHEMA, LEVEL));
    let content = ContentManager::with_hot_reload(folder.root()).unwrap();
    let level = content.load::<Level>("a").unwrap();
    folder.put_file("a.xnb", &compile(SCHEMA, &LEVEL.replace("The Deep", "The Shallows")));
    assert!(crate::reload::next_reloads(&content)[0].result.is_ok());
    assert_eq!(level.get().title, "The Shallows");
}

#[test]
fn xnas_skinning_data_is_read_from_a_models_tag() {
    #[derive(Asset)]
    struct Keyframe(i32, TimeSpan, Matrix);
    #[derive(Asset)]
    struct AnimationClip(TimeSpan, Vec<Keyframe>);
    #[derive(Asset)]
    struct SkinningData(HashMap<String, AnimationClip>, Vec<Matrix>, Vec<Matrix>, Vec<i32>);
    struct Skin(SkinningData);

    impl Asset for Skin {
        fn declare(types: &mut Types) -> Type {
            SkinningData::declare(types);
            Type::Model
        }

        fn from_value(value: Value, context: &mut LoadContext) -> Result<Self, LoadErrorKind> {
            SkinningData::from_value(Model::try_from(value).unwrap().tag, context).map(Self)
        }
    }

    let content = ContentManager::new(cna_testkit::corpus("xnb/xna/reach-graphics-demo")).unwrap();
    let skin = content.load::<Skin>("dude").unwrap().get();
    let SkinningData(clips, pose, inverse, parents) = &skin.0;
    assert_eq!((pose.len(), inverse.len(), parents.len(), parents[0]), (58, 58, 58, -1));
    let AnimationClip(duration, keyframes) = &clips["Take 001"];
    let Keyframe(bone, time, transform) = keyframes.last().unwrap();
    assert!(*bone < 58 && *transform != Matrix::default());
    assert!(keyframes.is_sorted_by_key(|it| it.1.ticks) && time.ticks <= duration.ticks);
}
