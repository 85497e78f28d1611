//! The types that can be loaded.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use cna_formats::*;

use super::{Handle, LoadContext, LoadErrorKind};

/// A type that can be made from what an XNB file holds, as a whole asset or as a part of one.
///
/// Implementing it is all that a type needs in order to be cached, shared between threads and
/// reloaded.
///
/// ```
/// use cna::{Asset, Handle, LoadContext, LoadErrorKind, Texture2D, Value};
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
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind>;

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
    ($ty:ident { $($more:item)* }) => {
        impl Asset for $ty {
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
    ($($ty:ident)*) => {$(
        built_in!($ty {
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
    ($($ty:ident)*) => { $(built_in!($ty {});)* };
}

packed! {
    bool char u8 i8 u16 i16 u32 i32 u64 i64 f32 f64 TimeSpan DateTime Decimal Vector2 Vector3 Vector4
    Matrix Quaternion Color Plane Point Rectangle BoundingBox BoundingSphere Ray
}

classes! {
    String ExternalReference Enum BoundingFrustum Curve Texture2D Texture3D TextureCube SpriteFont
    SoundEffect Song Video Effect
}

/// Whatever the file holds.
impl Asset for Value {
    fn from_value(value: Value, _: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        Ok(value)
    }
}

/// An external reference, followed.
impl<T: Asset> Asset for Handle<T> {
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        match ExternalReference::from_value(value, context)?.path() {
            Some(path) => context.load(path),
            None => Err(LoadErrorKind::wrong_type("a reference", &Value::Null)),
        }
    }
}

/// A `T?`, a class that may be null, or a reference that may be empty.
impl<T: Asset> Asset for Option<T> {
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
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        convert_entries(value, context)
    }
}

/// A `Dictionary<K, V>`.
impl<K: Asset + Ord, V: Asset> Asset for BTreeMap<K, V> {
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
