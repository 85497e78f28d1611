//! The corpus's examples of the syntax, which are written against classes of their own.

use cna_data::Schema;
use cna_formats::{Curve, Custom, ExternalReference, Field};

use crate::{compile, condensed, unpack};

const FOLDER: &str = "xnb/monogame/monogame-tests/Xml";

fn types() -> Schema {
    include_str!("../game/examples.cnaschema").parse().unwrap()
}

fn example(name: &str) -> String {
    std::fs::read_to_string(cna_testkit::corpus(&format!("{FOLDER}/{name}.xml"))).unwrap()
}

/// From `<Asset` on, without layout.
fn body(xml: &str) -> String {
    let words: Vec<_> = xml[xml.find("<Asset").unwrap()..].split_whitespace().collect();
    words.join(" ").replace("> ", ">").replace(" <", "<")
}

#[test]
fn examples_come_back_from_their_compiled_files_word_for_word() {
    // These are refused, or say something in another way than we would.
    let others = ["04_ExcludingPublicMembers", "07", "08", "14", "17", "19", "21", "25"];
    let (types, mut count) = (types(), 0);
    for file in cna_testkit::files_below(&cna_testkit::corpus(FOLDER)) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        if !others.contains(&name) && !others.contains(&&name[..2]) {
            let text = example(name);
            assert_eq!(body(&unpack(&compile(&text, &types), &types)), body(&text));
            count += 1;
        }
    }
    assert_eq!(count, 21);
}

#[test]
fn the_other_examples_keep_their_values() {
    let types = types();
    for (name, expected) in [
        (
            "07_OptionalElements",
            r#"<a Null="true" /><b Null="true" /><c /><d Null="true" /><e>CullClockwiseFace</e>"#,
        ),
        (
            "14_Namespaces",
            r#"<C Type="Graphics:SpriteSortMode">Immediate</C><D Type="MonoGame.Tests.ContentPipeline.Nested.ContentPipeline.ClassInsideNestedAmbiguousNamespace">"#,
        ),
        (
            "19_FontDescription",
            "<Start>Δ</Start><End>Δ</End></CharacterRegion></CharacterRegions><ExtendedListProperty><Item>item0</Item>",
        ),
        (
            "21_CustomFormatting",
            "<A>1</A><Vector2ListSpaced>0 4 0 6 0 7</Vector2ListSpaced><EmptyString /><Rectangle>0 0 100 100</Rectangle>",
        ),
        ("25_StructArrayNoElements", "<Vector2ArrayNoElements />"),
    ] {
        let file = compile(&example(name), &types);
        let xml = unpack(&file, &types);
        assert!(condensed(&xml).contains(expected), "{xml}");
        assert_eq!(compile(&xml, &types), file);
    }
}

#[test]
fn the_examples_of_faults_are_refused() {
    for (name, message) in [
        ("04_ExcludingPublicMembers", "expected </Asset> but found <elf>"),
        ("08_AllowNull", "`AllowNull.a` cannot be null"),
    ] {
        let error = cna_data::parse_with(&example(name), &types()).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn the_example_of_external_references_names_two_assets() {
    let read = cna_data::parse_with(&example("17_ExternalReferences"), &types()).unwrap();
    let expected = ["grass", "grass", "foliage"]
        .map(|path| Field::Object(ExternalReference(path.into()).into()));
    assert_eq!(Custom::try_from(read.root).unwrap().fields, expected);
    assert_eq!(
        read.external.iter().map(|it| &*it.path).collect::<Vec<_>>(),
        ["grass.tga", "foliage.fx"]
    );
}

#[test]
fn the_example_of_a_curve_needs_no_schema() {
    let curve = Curve::try_from(cna_data::parse(&example("28_XnaCurve")).unwrap().root).unwrap();
    assert_eq!(
        curve.keys.iter().map(|key| (key.position, key.value)).collect::<Vec<_>>(),
        [(0.0, 1.0), (0.5, 0.5)]
    );
}
