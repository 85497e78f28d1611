//! The types that can be loaded.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use cna_formats::*;
use cna_math::Stored;

use super::game::Objects;
use super::{Handle, LoadContext, LoadErrorKind, Types};

/// A type that can be made from what an XNB file holds, as a whole asset or as a part of one.
///
/// Implementing it is all that a type needs in order to be cached, shared between threads and
/// reloaded. The derive reads a game's own class, with its fields in the order of the file:
///
/// ```no_run
/// #[derive(cna::Asset)]
/// struct Level {
///     name: String,
///     spawns: Vec<cna::Vector2>,
/// }
///
/// let level = cna::ContentManager::new("Content/bin")?.load::<Level>("levels/1")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// By hand, a type converts from another:
///
/// ```
/// use cna::formats::Texture2D;
/// use cna::{Asset, Handle, LoadContext, LoadErrorKind, Value};
///
/// /// Built from a list of external references.
/// struct Flipbook {
///     frames: Vec<Handle<Texture2D>>,
/// }
///
/// impl Asset for Flipbook {
///     fn from_value(value: Value, context: &mut LoadContext) -> Result<Self, LoadErrorKind> {
///         Ok(Self { frames: Vec::from_value(value, context)? })
///     }
/// }
/// ```
pub trait Asset: Sized + Send + Sync + 'static {
    /// Takes the data over. Other assets and files must be reached through `context`.
    ///
    /// The default takes what a [registered reader](super::ContentManager::register_reader) made.
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        Objects::take(value, context)
    }

    /// The type that files store this one as, which tells a struct from a class. A type that
    /// converts from another returns what that one's `declare` does, and so makes the game's types
    /// in it known. The default is a class, or whatever a registered reader reads.
    fn declare(types: &mut Types) -> Type {
        types.of::<Self>().unwrap_or(Type::Object)
    }

    /// Takes a reloaded value into this one, so that all who hold it see the change, as textures
    /// and effects on a device do. The default hands `newer` back, for handles to switch to.
    fn absorb(&self, newer: Self) -> Option<Self> {
        Some(newer)
    }

    #[doc(hidden)]
    const IS_SHARED: bool = false;

    /// Lets a packed vector of numbers move whole.
    #[doc(hidden)]
    fn vec_from_value(
        value: Value,
        context: &mut LoadContext<'_>,
    ) -> Result<Vec<Self>, LoadErrorKind> {
        convert_each(value, context)
    }
}

fn convert_each<T: Asset>(
    value: Value,
    context: &mut LoadContext<'_>,
) -> Result<Vec<T>, LoadErrorKind> {
    let (Value::Array(items) | Value::List(items)) = value else {
        return Err(LoadErrorKind::wrong_type("a list or an array", &value));
    };
    let convert = |value| T::from_value(value, context);
    match *items {
        Items::Values(_, values) => values.into_iter().map(convert).collect(),
        packed => {
            let values = packed.iter().map(std::borrow::Cow::into_owned);
            values.map(convert).collect()
        }
    }
}

macro_rules! built_in {
    ($ty:ident: $stored:ident { $($more:item)* }) => {
        impl Asset for $ty {
            fn declare(_: &mut Types) -> Type {
                Type::$stored
            }

            fn from_value(value: Value, _: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
                Self::try_from(value)
                    .map_err(|other| LoadErrorKind::wrong_type(stringify!($ty), &other))
            }

            $($more)*
        }
    };
}

/// For the types whose vectors [`Items`] stores packed.
macro_rules! packed {
    ($($ty:ident: $stored:ident),*; $($same:ident)*) => {
        packed!($($ty: $stored,)* $($same: $same),*);
    };
    ($($ty:ident: $stored:ident),*) => {$(
        built_in!($ty: $stored {
            fn vec_from_value(
                value: Value,
                context: &mut LoadContext<'_>,
            ) -> Result<Vec<Self>, LoadErrorKind> {
                Vec::try_from(value).or_else(|other| convert_each(other, context))
            }
        });
    )*};
}

macro_rules! classes {
    ($($ty:ident)*) => { $(built_in!($ty: $ty {});)* };
}

packed! {
    bool: Boolean, char: Char, u8: Byte, i8: SByte, u16: UInt16, i16: Int16, u32: UInt32, i32: Int32,
    u64: UInt64, i64: Int64, f32: Single, f64: Double;
    TimeSpan DateTime Decimal Vector2 Vector3 Vector4 Matrix Quaternion Color Plane Point Rectangle
    BoundingBox BoundingSphere Ray
}

classes! {
    String ExternalReference BoundingFrustum Curve Texture2D Texture3D TextureCube SpriteFont
    SoundEffect Song Video Effect Model
}

/// For the mathematics types, which convert from the records of the same names.
macro_rules! stored {
    ($($ty:ident)*) => {$(
        impl Asset for cna_math::$ty {
            fn declare(types: &mut Types) -> Type {
                $ty::declare(types)
            }

            fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
                $ty::from_value(value, context).map(Stored::from_record)
            }

            fn vec_from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Vec<Self>, LoadErrorKind> {
                Ok($ty::vec_from_value(value, context)?.into_iter().map(Stored::from_record).collect())
            }
        }
    )*};
}

stored! {
    Vector2 Vector3 Vector4 Matrix Quaternion Color Plane Point Rectangle BoundingBox BoundingSphere
    BoundingFrustum Ray
}

/// Any enumeration. As a field of a derived type, one that is stored as an `int`.
impl Asset for Enum {
    fn declare(_: &mut Types) -> Type {
        Type::Enum(Arc::new(EnumType {
            name: TypeName::new("System.Enum", None),
            underlying: Type::Int32,
        }))
    }

    fn from_value(value: Value, _: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        Self::try_from(value).map_err(|other| LoadErrorKind::wrong_type("Enum", &other))
    }
}

/// For types that hold themselves.
impl<T: Asset> Asset for Box<T> {
    const IS_SHARED: bool = T::IS_SHARED;

    fn declare(types: &mut Types) -> Type {
        T::declare(types)
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        T::from_value(value, context).map(Self::new)
    }
}

/// Whatever the file holds.
impl Asset for Value {
    fn from_value(value: Value, _: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        Ok(value)
    }
}

/// An external reference, followed.
impl<T: Asset> Asset for Handle<T> {
    fn declare(_: &mut Types) -> Type {
        Type::ExternalReference
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        match ExternalReference::from_value(value, context)?.path() {
            Some(path) => context.load(path),
            None => Err(LoadErrorKind::wrong_type("a reference", &Value::Null)),
        }
    }
}

/// A `T?`, a class that may be null, or a reference that may be empty.
impl<T: Asset> Asset for Option<T> {
    const IS_SHARED: bool = T::IS_SHARED;

    fn declare(types: &mut Types) -> Type {
        let inner = T::declare(types);
        Type::nullable(inner.clone()).unwrap_or(inner)
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        let present = match value {
            Value::Null => None,
            Value::Nullable(nullable) => nullable.value,
            Value::ExternalReference(reference) if reference.path().is_none() => None,
            other => Some(other),
        };
        let convert = |value| T::from_value(value, context);
        present.map(convert).transpose()
    }
}

/// A `List<T>` or a `T[]`.
impl<T: Asset> Asset for Vec<T> {
    fn declare(types: &mut Types) -> Type {
        Type::list(T::declare(types))
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        T::vec_from_value(value, context)
    }
}

/// A `Dictionary<K, V>`.
impl<K, V, S> Asset for HashMap<K, V, S>
where
    K: Asset + Eq + Hash,
    V: Asset,
    S: BuildHasher + Default + Send + Sync + 'static,
{
    fn declare(types: &mut Types) -> Type {
        Type::dictionary(K::declare(types), V::declare(types))
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        convert_entries(value, context)
    }
}

/// A `Dictionary<K, V>`.
impl<K: Asset + Ord, V: Asset> Asset for BTreeMap<K, V> {
    fn declare(types: &mut Types) -> Type {
        Type::dictionary(K::declare(types), V::declare(types))
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        convert_entries(value, context)
    }
}

fn convert_entries<K: Asset, V: Asset, Map: FromIterator<(K, V)>>(
    value: Value,
    context: &mut LoadContext<'_>,
) -> Result<Map, LoadErrorKind> {
    let Value::Dictionary(dictionary) = value else {
        return Err(LoadErrorKind::wrong_type("a dictionary", &value));
    };
    let convert = |(key, value)| Ok((K::from_value(key, context)?, V::from_value(value, context)?));
    dictionary.entries.into_iter().map(convert).collect()
}
