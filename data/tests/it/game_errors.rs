//! Documents and schemas that do not fit each other.

use crate::{document, schema};

const TYPES: &str = "
    [Abstract] class Shape {}
    class Circle : Shape { float Radius; }
    class Other {}
    class Hero { string Name; [Optional] int Lives; int Level; [Optional] Shape Shape; }
    class Team { [SharedResource] Hero Leader; }";

#[test]
fn a_wrong_element_is_pointed_at_with_the_member_expected() {
    let start = "<Name/><Level>1</Level>";
    for (content, place, message) in [
        ("", "</Asset>", "expected <Name> but found the end of the element"),
        ("<name/>", "<name/>", "expected <Name> but found <name>"),
        ("<Name/><Life/>", "<Life/>", "expected <Lives> or <Level> but found <Life>"),
        (
            "<Level>1</Level>",
            "<Level>",
            "expected <Name> but found <Level>, which is out of order or repeated",
        ),
        (
            &format!("{start}<Lives/>"),
            "<Lives/>",
            "expected <Shape> or </Asset> but found <Lives>, which is out of order or repeated",
        ),
        ("<Name/><Level>high</Level>", "high", "`high` is not a whole number that fits an int"),
        ("<Name/><Level Null='true'/>", "<Level Null='true'/>", "expected Int32 but found null"),
        (&format!("{start}<Shape/>"), "<Shape/>", "`Shape` is abstract"),
        (
            &format!("{start}<Shape Type='Other'/>"),
            "<Shape Type='Other'/>",
            "expected Shape but found Other",
        ),
        (
            &format!("{start}<Shape Type='Oval'/>"),
            "<Shape Type='Oval'/>",
            "the type `Oval` is not known",
        ),
    ] {
        let xml = document("Hero", content);
        let error = cna_data::parse_with(&xml, &schema(TYPES)).unwrap_err();
        assert_eq!((&*error.to_string(), &xml[error.span]), (message, place));
    }
}

#[test]
fn a_shared_resource_must_fit_its_member() {
    let xml = "<XnaContent><Asset Type='Team'><Leader>#1</Leader></Asset>\
        <Resources><Resource ID='#1' Type='Other'/></Resources></XnaContent>";
    let error = cna_data::parse_with(xml, &schema(TYPES)).unwrap_err();
    assert_eq!(
        (&*error.to_string(), &xml[error.span]),
        ("expected Hero but found Other", "<Leader>")
    );
}

#[test]
fn schemas_that_never_end_are_refused() {
    let chain = |form: &str, default: &str| -> String {
        let link = |n| format!("{form} S{n} {{ S{0} X {default}; S{0} Y {default}; }}", n + 1);
        (0..50).map(link).collect::<String>()
            + &format!("{form} S50 {{}} class A {{ [Optional] S0 X {default}; }}")
    };
    for (types, message) in [
        ("class A : B {} class B : A {}", "holds itself"),
        ("struct A { A Inner; }", "holds itself"),
        ("class A { [FlattenContent] A Inner; }", "holds itself"),
        ("class A { [Optional] A Inner = new; }", "holds itself"),
        ("class A { [Optional] A Inner = \"\"; }", "128 deep"),
        (&chain("struct", ""), "over 10000 values"),
        (&chain("class", "= new"), "over 10000 values"),
        ("class A { [Optional] G<int> X; } class G<T> { G<T[]> X; G<List<T>> Y; }", "holds itself"),
        ("class A { [Optional] int X = many; }", "the default of `A.X` in the schema is wrong"),
        ("class A { override X = 1; }", "`A.X` is not inherited"),
        ("class A { [ElementName = \"a><b\"] int X; }", "no XML element can have"),
        ("class A { [Optional] B X; } class B { int[,] Grid; }", "`int[,]`, which `B.Grid` needs"),
    ] {
        let types = schema(types);
        let error = match cna_data::parse_with(&document("A", ""), &types) {
            Ok(read) => types.readers([&read.root]).unwrap_err().to_string(),
            Err(error) => error.to_string(),
        };
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn nesting_is_bounded() {
    let content = "<Next>".repeat(100_000);
    let error = cna_data::parse_with(&document("A", &content), &schema("class A { A Next; }"));
    assert_eq!(error.unwrap_err().to_string(), "values are nested over 128 deep");
}

#[test]
fn a_raw_class_cannot_be_a_reference() {
    let types = schema("class Part { int Size; } class Whole { [Raw] Part Part; }");
    let xml = "<XnaContent><Asset Type='Whole'><Part><Reference>#1</Reference></Part></Asset>\
        <ExternalReferences><ExternalReference ID='#1'>a.xml</ExternalReference>\
        </ExternalReferences></XnaContent>";
    let error = cna_data::parse_with(xml, &types).unwrap_err();
    assert!(error.to_string().starts_with("expected Part but found"), "{error}");
    assert_eq!(&xml[error.span], "<Part>");
}
