//! Tables that may be written as one string when only their main key is set.

use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub trait Shorthand: PartialEq {
    fn from_word(word: &str) -> Self;

    /// The main key's value.
    fn word(&self) -> Option<String>;
}

/// Unlike an untagged enumeration, this passes on what is wrong inside the table.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Short<T>(pub T);

impl<T: Shorthand + Serialize> Serialize for Short<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.word().filter(|word| T::from_word(word) == self.0) {
            Some(word) => word.serialize(serializer),
            None => self.0.serialize(serializer),
        }
    }
}

impl<'de, T: Shorthand + Deserialize<'de>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Shorthand + Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = T;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a string or a table")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<T, E> {
                Ok(T::from_word(word))
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(table))
            }
        }
        deserializer.deserialize_any(Either(PhantomData)).map(Self)
    }
}
