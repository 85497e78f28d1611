//! The text of schemas.

use cna_data::Schema;
use cna_formats::Target;

use crate::{compile, condensed, document, schema, unpack};

#[test]
fn schemas_display_as_text_that_means_the_same() {
    let odd = r#"
        class "Point" { "Point" Own; Point Theirs; int?[][,] Grid; System.Nullable<int[]> "a b"; }
        class Outer`1+Inner<T> { Outer`1+Inner<List<T>> Next = new; "override" A = "null"; }
        class "override" { string S = "\"\\\n"; float F = -1.5e-3; bool B = true; int U = ?; }
        enum E : ulong { A = 0xFFFFFFFFFFFFFFFF, }
        writer Outer`1+Inner;"#;
    let stored =
        [include_str!("../game/examples.cnaschema"), include_str!("../game/xna.cnaschema")];
    for schema in stored.map(|it| it.parse().unwrap()).into_iter().chain([schema(odd)]) {
        let again: Schema = schema.to_string().parse().unwrap();
        assert_eq!(format!("{again:?}"), format!("{schema:?}"));
    }
}

#[test]
fn faults_are_named_at_their_place() {
    let deep = format!("class A {{ {}int", "List<".repeat(100));
    for (text, place, message) in [
        ("class A { int X }", "", "expected `;` but found `}`"),
        ("class A { [Optinal] int X; }", "Optinal", "expected one of Optional, "),
        ("class A {} class A {}", "A", "`A` is declared twice"),
        ("class Point {}", "Point", "`Point` is a built-in type"),
        ("enum E : byte { A = 255, B }", "B", "its value is not a number that fits Byte"),
        ("enum E : float {}", "E", "its base must be an integer type"),
        ("class A { int X = \"1; }", "\"", "this string is not closed"),
        ("public class A {}", "public", "expected `class`, "),
        ("class A {", "", "expected a type but found the end of the file"),
        (&deep, "List", "a name may have 60 types in it"),
    ] {
        let text = format!("schema 1; assembly Game; {text}");
        let error = text.parse::<Schema>().unwrap_err();
        assert!(error.message.starts_with(message), "{error}");
        assert_eq!(&text[error.span], place);
    }
    for (text, message) in [
        ("", "expected `schema 1;`"),
        ("schema 2;", "upgrade it"),
        ("schema 1; class A {}", "say which assembly"),
    ] {
        assert!(text.parse::<Schema>().unwrap_err().message.contains(message));
    }
}

#[test]
fn defaults_fill_in_what_is_left_out() {
    let types = schema(
        r#"struct Size { int W = 5; string Unit = px; }
        class Base { [Optional] int A = 1; [Optional] int B = 2; }
        class Box : Base {
            override B = 3;
            [Optional] Size Zeroed;
            [Optional] Size Made = new;
            [Optional] List<string> Given = "<Item>a</Item>";
        }"#,
    );
    let xml = condensed(&unpack(&compile(&document("Box", ""), &types), &types));
    let expected = r#"<A>1</A><B>3</B><Zeroed><W>0</W><Unit Null="true" /></Zeroed><Made><W>5</W><Unit>px</Unit></Made><Given><Item>a</Item></Given>"#;
    assert!(xml.contains(expected), "{xml}");
}

#[test]
fn references_may_lead_to_other_data() {
    let types = schema(
        "class Level { ExternalReference<Level> Next; List<ExternalReference<Level>> Secret; }",
    );
    let xml = r##"<XnaContent><Asset Type="Level">
        <Next><Reference>#1</Reference></Next><Secret><Item><Reference>#1</Reference></Item></Secret></Asset>
        <ExternalReferences><ExternalReference ID="#1">two.xml</ExternalReference></ExternalReferences></XnaContent>"##;
    let file = compile(xml, &types);
    assert!(file.ends_with(b"\x01\x02\x03two\x03\x01\0\0\0\x02\x03two"));
    assert_eq!(compile(&unpack(&file, &types), &types), file);
}

#[test]
fn each_target_gets_the_members_and_readers_that_its_runtime_looks_for() {
    let types = schema("class A { [MonoGameOnly] byte Hidden = 8; [Optional] object Any; }");
    for (target, reader, ending) in [
        (Target::Fna, "ReflectiveReader`1[[System.Object,", &[0, 1, 0][..]),
        (Target::MonoGame, "ReflectiveReader`1[[System.Object,", &[1, 8, 0]),
        (Target::Xna, "ObjectReader", &[0, 1, 0]),
    ] {
        let file = compile(&document("A", ""), &types.for_target(target));
        assert!(file.ends_with(ending) && String::from_utf8_lossy(&file).contains(reader));
    }
}
