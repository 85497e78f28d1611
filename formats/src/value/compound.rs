//! Values that hold or name other values.

use std::sync::Arc;

use crate::{CustomType, EnumType, Type, Value};

/// Another asset, by its path from this asset's folder, without `.xnb`. Empty for none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ExternalReference(pub String);

impl ExternalReference {
    /// The path, unless the reference is to nothing.
    pub fn path(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|path| !path.is_empty())
    }
}

/// An index into [`Xnb::shared`](crate::Xnb::shared), or none.
pub type SharedReference = Option<usize>;

/// A `Dictionary<K, V>`, in the order of the file.
#[derive(Debug, Clone, PartialEq)]
pub struct Dictionary {
    /// The type of the keys.
    pub key: Type,
    /// The type of the values.
    pub value: Type,
    /// The keys and values.
    pub entries: Vec<(Value, Value)>,
}

/// A `T?`.
#[derive(Debug, Clone, PartialEq)]
pub struct Nullable {
    /// `T`
    pub inner: Type,
    /// The value, if there is one.
    pub value: Option<Value>,
}

/// A member of an enumeration, or a combination of its flags.
#[derive(Debug, Clone, PartialEq)]
pub struct Enum {
    /// The enumeration.
    pub ty: Arc<EnumType>,
    /// The number. One of a `ulong` enumeration keeps its bits.
    pub number: i64,
}

/// An instance of a game's own type. Its fields say how they are stored, so it is written without
/// a schema.
#[derive(Debug, Clone, PartialEq)]
pub struct Custom {
    /// The type.
    pub ty: Arc<CustomType>,
    /// What its reader read, in order.
    pub fields: Vec<Field>,
}

/// One thing that the reader of a game's own type reads.
#[derive(Debug, Clone, PartialEq)]
pub enum Field {
    /// A value whose type is known beforehand: `ReadInt32`, `ReadRawObject` and the like.
    Raw(Value),
    /// A value behind its reader's number, or null: `ReadObject`.
    Object(Value),
    /// `ReadSharedResource`
    Shared(SharedReference),
}

impl Value {
    /// What makes two keys of a dictionary the same, for the types that .NET compares by value.
    pub fn identity(&self) -> Option<impl Eq + std::hash::Hash + use<'_>> {
        let (number, bytes): (i64, &[u8]) = match self {
            Self::String(text) => (0, text.as_bytes()),
            Self::Boolean(it) => ((*it).into(), &[]),
            Self::Char(it) => (u32::from(*it).into(), &[]),
            Self::Enum(it) => (it.number, it.ty.name.name.as_bytes()),
            other => (0, other.plain_bytes()?),
        };
        Some((std::mem::discriminant(self), number, bytes))
    }
}
