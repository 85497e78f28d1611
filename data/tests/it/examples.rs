//! The corpus's examples of the syntax, which are written against classes of their own.

use std::sync::Arc;

use cna_data::{GameTypes, Parser, Printer, WriteError, XmlError};
use cna_formats::*;

/// The members of each class: a name, and a type or none for a shared resource.
fn members(class: &str) -> Option<Vec<(&'static str, Option<Type>)>> {
    use Type::*;
    let all = |members: Vec<(_, Type)>| {
        members
            .into_iter()
            .map(|(name, ty)| (name, Some(ty)))
            .collect()
    };
    Some(match class {
        "NullReferences" => all(vec![("hello", String)]),
        "Dictionaries" => all(vec![("TestDictionary", Type::dictionary(Int32, Boolean))]),
        "SystemTypes" => all(vec![("TimeSpan", TimeSpan)]),
        "ExternalReferences" => all(vec![
            ("Texture", Texture2D),
            ("Texture2", Texture2D),
            ("Shader", Effect),
        ]),
        "MathTypes" => all(vec![
            ("Point", Point),
            ("Rectangle", Rectangle),
            ("Vector2", Vector2),
            ("Vector3", Vector3),
            ("Vector4", Vector4),
            ("Quaternion", Quaternion),
            ("Plane", Plane),
            ("Matrix", Matrix),
            ("Color", Color),
            ("Vector2Array", Type::array(Vector2)),
            ("Vector2List", Type::list(Vector2)),
            ("Vector2ListEmpty", Type::list(Vector2)),
        ]),
        "PrimitiveTypes" => all(vec![
            ("Char", Char),
            ("Char2", Char),
            ("Char3", Char),
            ("Byte", Byte),
            ("SByte", SByte),
            ("Short", Int16),
            ("UShort", UInt16),
            ("Int", Int32),
            ("UInt", UInt32),
            ("Long", Int64),
            ("ULong", UInt64),
            ("Float", Single),
            ("Double", Double),
            ("NullChar", Type::nullable(Char)?),
            ("NotNullChar", Type::nullable(Char)?),
        ]),
        "SharedResources" => vec![
            ("Head", None),
            ("LinkedArray", Some(Type::array(class_type("Linked2")))),
        ],
        "Linked" => vec![("Value", Some(Int32)), ("Next", None)],
        "Linked2" => vec![("Next", None)],
        _ => return None,
    })
}

fn class_type(class: &str) -> Type {
    let name = TypeName::new(class, None);
    Type::Custom(Arc::new(CustomType {
        reader: name.clone(),
        name,
        is_value_type: false,
    }))
}

struct Game;

impl GameTypes for Game {
    fn type_named(&self, name: &TypeName) -> Option<Type> {
        members(&name.name).map(|_| class_type(&name.name))
    }

    fn members(&self, _: &EnumType) -> Option<&[(String, i64)]> {
        None
    }

    fn read(&self, ty: &Arc<CustomType>, parser: &mut Parser<'_>) -> Result<Vec<Field>, XmlError> {
        let read = |(name, ty): (_, Option<Type>)| match ty {
            Some(ty) => parser.member(name, &ty).map(Field::Object),
            None => parser
                .child(name)
                .and_then(|element| parser.shared(&element))
                .map(Field::Shared),
        };
        members(&ty.name.name)
            .unwrap()
            .into_iter()
            .map(read)
            .collect()
    }

    fn write(&self, value: &Custom, printer: &mut Printer<'_>) -> Result<(), WriteError> {
        members(&value.ty.name.name)
            .unwrap()
            .into_iter()
            .zip(&value.fields)
            .try_for_each(|((name, ty), field)| match field {
                Field::Shared(reference) => printer.shared(name, *reference),
                Field::Raw(value) | Field::Object(value) => {
                    printer.member(name, &ty.unwrap(), value)
                }
            })
    }
}

fn example(name: &str) -> String {
    std::fs::read_to_string(cna_testkit::corpus(&format!(
        "xnb/monogame/monogame-tests/Xml/{name}.xml"
    )))
    .unwrap()
}

#[test]
fn examples_are_written_back_word_for_word() {
    for name in [
        "06_NullReferences",
        "11_Dictionaries",
        "12_MathTypes",
        "16_SharedResources",
        "18_PrimitiveTypes",
        "20_SystemTypes",
    ] {
        let text = example(name);
        let read = cna_data::parse_with(&text, &Game).unwrap();
        let written = cna_data::write_with(&read.root, &read.shared, &Game).unwrap();
        assert!(
            written
                .split_whitespace()
                .eq(text.trim_start_matches('\u{FEFF}').split_whitespace()),
            "{written}"
        );
    }
}

#[test]
fn the_example_of_external_references_names_two_assets() {
    let read = cna_data::parse_with(&example("17_ExternalReferences"), &Game).unwrap();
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
        curve
            .keys
            .iter()
            .map(|key| (key.position, key.value))
            .collect::<Vec<_>>(),
        [(0.0, 1.0), (0.5, 0.5)]
    );
}
