//! Schemas from assemblies that Debian's `mcs` compiles.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use cna_data::{AssemblyError, Schema};
use cna_pipeline::Utf8Path;

use crate::{compile, condensed, document, unpack};

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/game").join(name)
}

/// Compiles `source` into `folder`, where its references are too.
pub fn mcs(folder: &Path, source: &Path, output: &str, options: &[&str]) {
    let target = if output.ends_with(".dll") { "library" } else { "exe" };
    let run = Command::new("mcs")
        .args([&format!("-target:{target}"), &format!("-out:{output}"), "-warn:0"])
        .args(options)
        .arg(source)
        .current_dir(folder)
        .output()
        .expect("mcs (Debian's mono-mcs) is installed");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

/// Makes `Game.dll`, against a stand-in for MonoGame.
pub fn build_game(folder: &Path, option: &str) -> Vec<u8> {
    mcs(folder, &source("Framework.cs"), "MonoGame.Framework.dll", &[]);
    mcs(folder, &source("Game.cs"), "Game.dll", &["-r:MonoGame.Framework.dll", option]);
    std::fs::read(folder.join("Game.dll")).unwrap()
}

pub static GAME: LazyLock<Vec<u8>> =
    LazyLock::new(|| build_game(tempfile::tempdir().unwrap().path(), "-optimize+"));

#[test]
fn the_schema_is_the_stored_one_however_the_assembly_was_built() {
    let stored = include_str!("../game/Game.cnaschema").replace('\r', "");
    let folder = tempfile::tempdir().unwrap();
    let others = ["-debug", "-platform:x64"].map(|option| build_game(folder.path(), option));
    for file in others.iter().chain([&*GAME]) {
        assert_eq!(Schema::from_assembly(file).unwrap().to_string(), stored);
    }
    assert_eq!(stored.parse::<Schema>().unwrap().to_string(), stored);
}

#[test]
fn a_default_that_cannot_be_seen_is_never_guessed() {
    let schema = Schema::from_assembly(&GAME).unwrap();
    let given = [
        ("Named", "<Named>FF000000</Named>"),
        ("Random", "<Random>1</Random>"),
        ("Filled", "<Filled />"),
        ("Changed", "<Changed Null='true' />"),
        ("Listed", "<Listed />"),
    ];
    let without = |left_out: &str| {
        let elements = given.iter().filter(|it| it.0 != left_out).map(|it| it.1);
        document("Game.Unknowable", &elements.collect::<String>())
    };
    for (name, _) in given {
        let error = cna_data::parse_with(&without(name), &schema).unwrap_err();
        assert!(error.to_string().contains(&format!("what `Game.Unknowable.{name}` is")));
    }
    assert!(unpack(&compile(&without(""), &schema), &schema).contains("<Known>2</Known>"));
    assert!(cna_data::parse_with(&document("Game.Branching", ""), &schema).is_err());
}

#[test]
fn the_games_other_assemblies_are_followed_and_its_own_writers_noticed() {
    let folder = tempfile::tempdir().unwrap();
    build_game(folder.path(), "-optimize+");
    let code = folder.path().join("More.cs");
    let text = "using Microsoft.Xna.Framework.Content.Pipeline.Serialization.Compiler;
        public class Chest : Game.Tuning { public Game.Gold Gold; }
        [ContentTypeWriter] class RoomWriter : ContentTypeWriter<Game.Room> { }";
    cna_testkit::write_file(&code, text);
    mcs(folder.path(), &code, "More.dll", &["-r:Game.dll,MonoGame.Framework.dll"]);
    let root = Utf8Path::from_path(folder.path()).unwrap();
    let schema = Schema::load(&[root.join("More.dll")]).unwrap();
    assert!(!schema.to_string().contains("ContentSerializer"));

    let content = "<Gain>1</Gain><Label>a</Label><Gold><Coins>2</Coins></Gold>";
    let xml = unpack(&compile(&document("Chest", content), &schema), &schema);
    assert!(condensed(&xml).contains(content));
    let error = cna_data::parse_with(&document("Game.Room", ""), &schema).unwrap_err();
    assert!(error.to_string().contains("ContentTypeWriter of its own"));

    let described = root.join("own.cnaschema");
    let text = "schema 1; assembly Game; [Reader = Game.RoomReader] class Game.Room {}";
    cna_testkit::write_file(&described, text);
    let schema = Schema::load(&[root.join("More.dll"), described]).unwrap();
    assert!(cna_data::parse_with(&document("Game.Room", ""), &schema).is_ok());
}

#[test]
fn a_large_signed_assembly_has_its_real_name() {
    let file = std::fs::read("/usr/lib/mono/4.5/mscorlib.dll").expect("Mono is installed");
    let text = Schema::from_assembly(&file).unwrap().to_string();
    let name = cna_formats::Type::Int32.name().assembly.unwrap();
    assert!(text.contains(&format!("assembly \"{name}\";")));
    assert!(text.contains("enum System.DayOfWeek {\n    Sunday = 0,\n    Monday = 1,"));
    assert!(text.parse::<Schema>().unwrap().to_string() == text);
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    assert_eq!(Schema::from_assembly(b"text").unwrap_err(), AssemblyError::NotPortableExecutable);
    let metadata = GAME.windows(4).position(|it| it == b"BSJB").unwrap();
    for len in (0..metadata + 3000).step_by(7) {
        assert!(Schema::from_assembly(&GAME[..len]).is_err(), "{len}");
    }
    let (mut random, mut errors) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..3000 {
        let mut file = GAME.clone();
        for _ in 0..3 {
            file[random.usize(..GAME.len())] = random.u8(..);
        }
        match Schema::from_assembly(&file) {
            Ok(schema) => drop(schema.to_string()),
            Err(_) => errors += 1,
        }
    }
    assert!(errors > 300, "{errors}");
}
