//! The table of readers, and the type that each one reads.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{GameReaders, Input, ReadError};
use crate::{EnumType, READER_NAMESPACE, Type, TypeName};

/// One row of a file's table of readers.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReaderEntry {
    /// The reader's .NET name, as the file spells it.
    pub name: String,
    /// The version of the type's layout; 0 for every built-in type.
    pub version: i32,
}

/// The rows, and their names parsed.
pub(super) fn read(input: &mut Input<'_>) -> Result<(Vec<ReaderEntry>, Vec<TypeName>), ReadError> {
    let place = input.place();
    let count = input.varint()?;
    (0..input.check_count(count, 6, place)?)
        .map(|_| {
            let place = input.place();
            let name = input.string()?;
            let parsed: TypeName = name.parse().map_err(|error| ReadError::new(place, error))?;
            Ok((ReaderEntry { name: name.into(), version: input.plain()? }, parsed))
        })
        .collect()
}

/// The type that each reader reads, where it is known.
pub(super) fn resolve(readers: &[TypeName], game: &dyn GameReaders) -> Vec<Option<Type>> {
    let enums = enumerations(readers, game);
    let other = &mut |name: &TypeName| {
        let known = enums.get(&name.without_assemblies()).cloned();
        known.or_else(|| game.type_named(name))
    };
    let resolve_one = |reader: &TypeName| {
        let built_in = reader.name.strip_prefix(READER_NAMESPACE).unwrap_or_default();
        let mut argument = |index: usize| Type::from_name(&reader.arguments[index], other);
        match (built_in, reader.arguments.len()) {
            ("ListReader`1", 1) => argument(0).map(Type::list),
            ("ArrayReader`1", 1) => argument(0).map(Type::array),
            ("NullableReader`1", 1) => Type::nullable(argument(0)?),
            ("DictionaryReader`2", 2) => Some(Type::dictionary(argument(0)?, argument(1)?)),
            ("EnumReader`1" | "ReflectiveReader`1", 1) => argument(0),
            _ => simple(reader).or_else(|| game.type_read_by(reader)),
        }
    };
    readers.iter().map(resolve_one).collect()
}

/// The reader of a game's enumeration whose width was a choice among several integer types.
pub(super) fn doubtful_enumeration(readers: &[TypeName], game: &dyn GameReaders) -> Option<usize> {
    readers.iter().filter_map(simple).filter(Type::is_integer).nth(1)?;
    readers.iter().position(|reader| {
        enumeration(reader).is_some_and(|it| !is_framework(it) && game.type_named(it).is_none())
    })
}

/// The enumeration that an `EnumReader` reads.
fn enumeration(reader: &TypeName) -> Option<&TypeName> {
    match (reader.name.strip_prefix(READER_NAMESPACE), &reader.arguments[..]) {
        (Some("EnumReader`1"), [name]) => Some(name),
        _ => None,
    }
}

fn is_framework(name: &TypeName) -> bool {
    name.name.starts_with("Microsoft.Xna.Framework.")
}

fn simple(reader: &TypeName) -> Option<Type> {
    let name = reader.name.strip_prefix(READER_NAMESPACE)?.strip_suffix("Reader")?;
    Type::from_short_name(name).filter(|_| reader.arguments.is_empty())
}

/// The enumerations that the table has readers for.
///
/// A file does not say how wide an enumeration is. But the pipelines list the reader of its integer
/// type straight after its own unless it is listed already, in which case `int` is the likeliest.
fn enumerations(readers: &[TypeName], game: &dyn GameReaders) -> HashMap<TypeName, Type> {
    let integer = |reader: &TypeName| simple(reader).filter(Type::is_integer);
    let mut listed = None;
    let mut enums = HashMap::new();
    for (index, reader) in readers.iter().enumerate() {
        if listed != Some(Type::Int32) {
            listed = integer(reader).or(listed);
        }
        if let Some(name) = enumeration(reader) {
            let next = readers.get(index + 1).and_then(integer);
            let underlying =
                next.or(listed.clone()).filter(|_| !is_framework(name)).unwrap_or(Type::Int32);
            let guess = || Type::Enum(Arc::new(EnumType { name: name.clone(), underlying }));
            enums.insert(name.without_assemblies(), game.type_named(name).unwrap_or_else(guess));
        }
    }
    enums
}
