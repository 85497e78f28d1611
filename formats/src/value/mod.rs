//! Any value that an XNB file can hold.

mod compound;
mod type_name;
mod types;
mod walk;

use std::borrow::Borrow;

pub use compound::*;
pub use type_name::*;
pub use types::*;

use crate::{
    AlphaTestEffect, BasicEffect, BoundingBox, BoundingFrustum, BoundingSphere, Color, Curve,
    DateTime, Decimal, DualTextureEffect, Effect, EffectMaterial, EnvironmentMapEffect,
    IndexBuffer, Matrix, Model, Plane, Point, Quaternion, Ray, Rectangle, SkinnedEffect, Song,
    SoundEffect, SpriteFont, Texture2D, Texture3D, TextureCube, TimeSpan, Vector2, Vector3,
    Vector4, VertexBuffer, VertexDeclaration, Video,
};

/// The type that a variant stores: large ones are boxed, to keep every [`Value`] small.
macro_rules! stored {
    ($ty:ty) => { $ty };
    ($ty:ty, boxed) => { Box<$ty> };
}

macro_rules! unbox {
    ($stored:expr) => {
        $stored
    };
    ($stored:expr, boxed) => {
        *$stored
    };
}

macro_rules! conversions {
    ($($name:ident($ty:ty $(, $boxed:ident)?))*) => {$(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$name(value.into())
            }
        }

        /// Moves the data out, or hands back a value of another type.
        impl TryFrom<Value> for $ty {
            type Error = Value;

            fn try_from(value: Value) -> Result<Self, Value> {
                match value {
                    Value::$name(stored) => Ok(unbox!(stored $(, $boxed)?)),
                    other => Err(other),
                }
            }
        }
    )*};
}

/// Declares [`Value`] and [`Items`] from three lists of types: those whose bytes in memory are
/// their bytes in a file, the other structs, and the classes.
macro_rules! values {
    (
        plain: $($plain:ident($plain_ty:ty $(, $plain_boxed:ident)?))*;
        small: $($small:ident($small_ty:ty))*;
        classes: $($class:ident $(($class_boxed:ident))?)*;
    ) => {
        /// A value of any type.
        #[derive(Debug, Clone, Default, PartialEq)]
        #[allow(missing_docs, reason = "each variant bears the name of its type")]
        pub enum Value {
            #[default]
            Null,
            $($plain(stored!($plain_ty $(, $plain_boxed)?)),)*
            $($small($small_ty),)*
            $($class(stored!($class $(, $class_boxed)?)),)*
            Array(Box<Items>),
            List(Box<Items>),
            Dictionary(Box<Dictionary>),
            Nullable(Box<Nullable>),
            Enum(Enum),
            Custom(Box<Custom>),
        }

        /// The elements of an array or list. Those of built-in structs are packed in plain vectors.
        #[derive(Debug, Clone, PartialEq)]
        #[allow(missing_docs, reason = "each variant bears the name of its element type")]
        pub enum Items {
            $($plain(Vec<$plain_ty>),)*
            $($small(Vec<$small_ty>),)*
            /// Elements of a type that has no variant of its own.
            Values(Type, Vec<Value>),
        }

        impl Type {
            /// The size of a type whose bytes in memory are its bytes in a file.
            pub fn plain_len(&self) -> Option<usize> {
                match self {
                    $(Self::$plain => Some(size_of::<$plain_ty>()),)*
                    _ => None,
                }
            }
        }

        impl Value {
            /// The value's type; none for null.
            pub fn type_of(&self) -> Option<Type> {
                Some(match self {
                    Self::Null => return None,
                    $(Self::$plain(_) => Type::$plain,)*
                    $(Self::$small(_) => Type::$small,)*
                    $(Self::$class(_) => Type::$class,)*
                    Self::Array(items) => Type::array(items.element_type()),
                    Self::List(items) => Type::list(items.element_type()),
                    Self::Dictionary(it) => Type::dictionary(it.key.clone(), it.value.clone()),
                    Self::Nullable(it) => Type::Nullable(it.inner.clone().into()),
                    Self::Enum(it) => Type::Enum(it.ty.clone()),
                    Self::Custom(it) => Type::Custom(it.ty.clone()),
                })
            }

            /// The value's bytes, if its type has a [`Type::plain_len`].
            pub fn plain_bytes(&self) -> Option<&[u8]> {
                match self {
                    $(Self::$plain(it) => Some(bytemuck::bytes_of::<$plain_ty>(it.borrow())),)*
                    _ => None,
                }
            }

            /// The inverse of [`Value::plain_bytes`].
            pub fn from_plain_bytes(ty: &Type, bytes: &[u8]) -> Option<Self> {
                match ty {
                    $(Type::$plain => bytemuck::try_pod_read_unaligned::<$plain_ty>(bytes).ok().map(Self::from),)*
                    _ => None,
                }
            }
        }

        impl Items {
            /// No elements of this type.
            pub fn new(element: Type) -> Self {
                match element {
                    $(Type::$plain => Self::$plain(Vec::new()),)*
                    $(Type::$small => Self::$small(Vec::new()),)*
                    other => Self::Values(other, Vec::new()),
                }
            }

            /// The type of the elements.
            pub fn element_type(&self) -> Type {
                match self {
                    $(Self::$plain(_) => Type::$plain,)*
                    $(Self::$small(_) => Type::$small,)*
                    Self::Values(element, _) => element.clone(),
                }
            }

            /// How many elements there are.
            pub fn len(&self) -> usize {
                match self {
                    $(Self::$plain(items) => items.len(),)*
                    $(Self::$small(items) => items.len(),)*
                    Self::Values(_, items) => items.len(),
                }
            }

            /// Adds an element, or hands it back if it is not of the elements' type.
            pub fn push(&mut self, value: Value) -> Result<(), Value> {
                match self {
                    $(Self::$plain(items) => items.push(value.try_into()?),)*
                    $(Self::$small(items) => items.push(value.try_into()?),)*
                    Self::Values(element, items) if element.accepts(&value) => items.push(value),
                    Self::Values(..) => return Err(value),
                }
                Ok(())
            }

            /// The elements, each as a [`Value`].
            pub fn iter(&self) -> impl Iterator<Item = std::borrow::Cow<'_, Value>> {
                use std::borrow::Cow;
                (0..self.len()).map(move |index| match self {
                    $(Self::$plain(items) => Cow::Owned(items[index].into()),)*
                    $(Self::$small(items) => Cow::Owned(items[index].into()),)*
                    Self::Values(_, items) => Cow::Borrowed(&items[index]),
                })
            }

            /// The elements' bytes, if their type has a [`Type::plain_len`].
            pub fn plain_bytes(&self) -> Option<&[u8]> {
                match self {
                    $(Self::$plain(items) => Some(bytemuck::cast_slice(items)),)*
                    _ => None,
                }
            }

            /// The inverse of [`Items::plain_bytes`].
            pub fn from_plain_bytes(element: &Type, bytes: &[u8]) -> Option<Self> {
                match element {
                    $(Type::$plain if bytes.len() % size_of::<$plain_ty>() == 0 => {
                        Some(Self::$plain(bytemuck::pod_collect_to_vec(bytes)))
                    })*
                    _ => None,
                }
            }
        }

        conversions! {
            $($plain($plain_ty $(, $plain_boxed)?))*
            $($small($small_ty))*
            $($class($class $(, $class_boxed)?))*
            Dictionary(Dictionary, boxed) Nullable(Nullable, boxed) Enum(Enum) Custom(Custom, boxed)
        }

        packed_conversions! { $($plain($plain_ty))* $($small($small_ty))* }
    };
}

macro_rules! packed_conversions {
    ($($name:ident($ty:ty))*) => {$(
        impl From<Vec<$ty>> for Items {
            fn from(items: Vec<$ty>) -> Self {
                Self::$name(items)
            }
        }

        /// Moves the elements out of an array or a list, or hands back any other value.
        impl TryFrom<Value> for Vec<$ty> {
            type Error = Value;

            fn try_from(mut value: Value) -> Result<Self, Value> {
                if let Value::Array(items) | Value::List(items) = &mut value
                    && let Items::$name(items) = &mut **items
                {
                    return Ok(std::mem::take(items));
                }
                Err(value)
            }
        }
    )*};
}

values! {
    plain: Byte(u8) SByte(i8) Int16(i16) UInt16(u16) Int32(i32) UInt32(u32) Int64(i64) UInt64(u64)
        Single(f32) Double(f64) TimeSpan(TimeSpan) DateTime(DateTime) Decimal(Decimal)
        Vector2(Vector2) Vector3(Vector3) Vector4(Vector4) Matrix(Matrix, boxed)
        Quaternion(Quaternion) Color(Color) Plane(Plane) Point(Point) Rectangle(Rectangle)
        BoundingBox(BoundingBox) BoundingSphere(BoundingSphere) Ray(Ray);
    small: Boolean(bool) Char(char);
    classes: String ExternalReference BoundingFrustum(boxed) Curve(boxed)
        Texture2D(boxed) Texture3D(boxed) TextureCube(boxed) SpriteFont(boxed)
        SoundEffect(boxed) Song(boxed) Video(boxed)
        IndexBuffer(boxed) VertexBuffer(boxed) VertexDeclaration(boxed) Model(boxed)
        Effect(boxed) EffectMaterial(boxed) BasicEffect(boxed) AlphaTestEffect(boxed)
        DualTextureEffect(boxed) EnvironmentMapEffect(boxed) SkinnedEffect(boxed);
}

impl Value {
    /// A `List<T>`, from a vector of a built-in struct or from [`Items`].
    pub fn list(items: impl Into<Items>) -> Self {
        Self::List(Box::new(items.into()))
    }

    /// A `T[]`, from a vector of a built-in struct or from [`Items`].
    pub fn array(items: impl Into<Items>) -> Self {
        Self::Array(Box::new(items.into()))
    }

    /// The short name of the value's type, for messages.
    pub fn type_name(&self) -> String {
        self.type_of().map_or_else(|| "null".into(), |ty| ty.to_string())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl Items {
    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
