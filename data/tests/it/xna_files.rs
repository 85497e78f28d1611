//! What XNA built from games' own types.

use cna_data::{Schema, WriteError};
use cna_formats::xnb::Container;
use cna_formats::{TypeName, Value};

use crate::{compile, schema, unpack};

fn types() -> Schema {
    include_str!("../game/xna.cnaschema").parse().unwrap()
}

fn corpus(path: &str) -> Vec<u8> {
    std::fs::read(cna_testkit::corpus(path)).unwrap()
}

#[track_caller]
fn assert_same_payload(ours: &[u8], theirs: &[u8]) {
    let [ours, theirs] = [ours, theirs].map(|file| Container::open(file).unwrap());
    assert_eq!(ours.readers(), theirs.readers());
    assert!(ours.payload == theirs.payload);
}

#[test]
fn sources_build_to_xnas_payloads_and_those_unpack_to_sources_that_do() {
    let types = types();
    for (game, name) in [
        ("particle3d", "ExplosionSettings"),
        ("particle3d", "FireSettings"),
        ("particle3d", "SmokePlumeSettings"),
        ("role-playing-game", "MainGameDescription"),
    ] {
        let xml = String::from_utf8(corpus(&format!("pairs/{game}/src/{name}.xml"))).unwrap();
        let theirs = corpus(&format!("pairs/{game}/xnb/{name}.xnb"));
        assert_same_payload(&compile(&xml, &types), &theirs);
        assert_same_payload(&compile(&unpack(&theirs, &types), &types), &theirs);
    }
}

/// The game's writers spell one assembly in two ways, so only its name is not compared.
#[test]
fn a_map_for_the_games_own_generic_readers_has_xnas_readers_and_bytes() {
    let xml = String::from_utf8(corpus("pairs/role-playing-game/src/Maps/Map016.xml")).unwrap();
    let parts = |file: &[u8]| {
        let readers = Container::open(file).unwrap().readers().unwrap();
        let last = readers.last().unwrap().name.as_bytes();
        let body = file.windows(last.len()).rposition(|it| it == last).unwrap() + last.len();
        let names = readers.iter().map(|it| it.name.parse::<TypeName>().unwrap());
        let names: Vec<_> = names.map(|it| it.without_assemblies().to_string()).collect();
        (names, file[body..].to_vec())
    };
    let theirs = parts(&corpus("pairs/role-playing-game/xnb/Maps/Map016.xnb"));
    let ours = parts(&compile(&xml, &types()));
    assert_eq!(ours.0, theirs.0);
    assert!(ours.1 == theirs.1);
}

#[test]
fn a_models_skinning_data_goes_through_xml_unchanged() {
    let (types, file) = (types(), corpus("xnb/xna/reach-graphics-demo/dude.xnb"));
    let mut xnb = Container::open(&file).unwrap().read_with(&types).unwrap();
    let Value::Model(model) = &mut xnb.root else {
        panic!("the dude is a model");
    };
    let xml = cna_data::write_with(&std::mem::take(&mut model.tag), &[], &types).unwrap();
    assert!(xml.contains("<Key>Take 001</Key>"));
    model.tag = cna_data::parse_with(&xml, &types).unwrap().root;
    xnb.readers = types.readers([&xnb.root].into_iter().chain(&xnb.shared)).unwrap();
    assert_same_payload(&cna_writers::xnb::to_vec(&xnb).unwrap(), &file);
}

#[test]
fn a_type_is_found_by_its_runtime_name_and_an_inline_model_is_not_xml() {
    let (types, file) = (types(), corpus("xnb/xna/reach-graphics-demo/sky.xnb"));
    let mut xnb = Container::open(&file).unwrap().read_with(&types).unwrap();
    xnb.readers = types.readers([&xnb.root].into_iter().chain(&xnb.shared)).unwrap();
    assert_same_payload(&cna_writers::xnb::to_vec(&xnb).unwrap(), &file);
    let error = cna_data::write_with(&xnb.root, &xnb.shared, &types).unwrap_err();
    assert!(matches!(error, WriteError::NotData(_)), "{error}");
}

#[test]
fn a_schema_that_does_not_fit_is_an_error() {
    let file = corpus("pairs/particle3d/xnb/FireSettings.xnb");
    for (members, message) in [
        ("string A; string B;", "84 bytes are left over"),
        (
            "List<int> A;",
            "expected List<Int32> for `Particle3DSample.ParticleSettings.A` but found String",
        ),
        (
            "Game.Gone A;",
            "the type `Game.Gone`, which `Particle3DSample.ParticleSettings.A` needs, is not known",
        ),
    ] {
        let types = schema(&format!("class Particle3DSample.ParticleSettings {{ {members} }}"));
        let error = Container::open(&file).unwrap().read_with(&types).unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
    }
}
