//! The types that values have, and their names in .NET.

use std::fmt;
use std::sync::Arc;

use crate::{TypeName, Value};

const CORE: &str = "mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089";
const FRAMEWORK: &str =
    "Microsoft.Xna.Framework, Version=4.0.0.0, Culture=neutral, PublicKeyToken=842cf8be1de50553";
const GRAPHICS: &str = "Microsoft.Xna.Framework.Graphics, Version=4.0.0.0, Culture=neutral, PublicKeyToken=842cf8be1de50553";
const VIDEO: &str = "Microsoft.Xna.Framework.Video, Version=4.0.0.0, Culture=neutral, PublicKeyToken=842cf8be1de50553";

/// The namespace of the framework's readers, with its final dot.
pub const READER_NAMESPACE: &str = "Microsoft.Xna.Framework.Content.";

macro_rules! types {
    ($($namespace:literal in $assembly:ident: $($name:ident)*;)*) => {
        /// The type of a [`Value`], or of the elements of a collection.
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum Type {
            $($(#[doc = concat!("`", $namespace, ".", stringify!($name), "`")] $name,)*)*
            /// `T?`
            Nullable(Arc<Type>),
            /// `T[]`
            Array(Arc<Type>),
            /// `List<T>`
            List(Arc<Type>),
            /// `Dictionary<K, V>`
            Dictionary(Arc<[Type; 2]>),
            /// An enumeration, the framework's or a game's.
            Enum(Arc<EnumType>),
            /// A game's own class or struct.
            Custom(Arc<CustomType>),
        }

        impl Type {
            /// Every built-in type that takes no arguments.
            pub const SIMPLE: &'static [Type] = &[$($(Self::$name,)*)*];

            /// The namespace, name and assembly of a type in [`Type::SIMPLE`].
            fn simple_name(&self) -> Option<[&'static str; 3]> {
                match self {
                    $($(Self::$name => Some([$namespace, stringify!($name), $assembly]),)*)*
                    _ => None,
                }
            }

            /// The type in [`Type::SIMPLE`] with this name, given without its namespace.
            pub fn from_short_name(name: &str) -> Option<Self> {
                match name {
                    $($(stringify!($name) => Some(Self::$name),)*)*
                    _ => None,
                }
            }
        }
    };
}

types! {
    "System" in CORE: Object Boolean Byte SByte Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double
        Char String TimeSpan DateTime Decimal;
    "Microsoft.Xna.Framework" in FRAMEWORK: Vector2 Vector3 Vector4 Matrix Quaternion Color Plane
        Point Rectangle BoundingBox BoundingSphere BoundingFrustum Ray Curve;
    "Microsoft.Xna.Framework.Content" in FRAMEWORK: ExternalReference;
    "Microsoft.Xna.Framework.Graphics" in GRAPHICS: Texture Texture2D Texture3D TextureCube
        IndexBuffer VertexBuffer VertexDeclaration Effect EffectMaterial BasicEffect AlphaTestEffect
        DualTextureEffect EnvironmentMapEffect SkinnedEffect SpriteFont Model;
    "Microsoft.Xna.Framework.Audio" in FRAMEWORK: SoundEffect;
    "Microsoft.Xna.Framework.Media" in FRAMEWORK: Song;
    "Microsoft.Xna.Framework.Media" in VIDEO: Video;
}

/// An enumeration. Files hold its members' numbers, not their names.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct EnumType {
    /// Its name.
    pub name: TypeName,
    /// The integer type that stores it.
    pub underlying: Type,
}

impl EnumType {
    /// Whether the underlying type can store this number.
    pub fn holds(&self, number: i64) -> bool {
        match self.underlying {
            Type::Byte => u8::try_from(number).is_ok(),
            Type::SByte => i8::try_from(number).is_ok(),
            Type::Int16 => i16::try_from(number).is_ok(),
            Type::UInt16 => u16::try_from(number).is_ok(),
            Type::Int32 => i32::try_from(number).is_ok(),
            Type::UInt32 => u32::try_from(number).is_ok(),
            Type::Int64 | Type::UInt64 => true,
            _ => false,
        }
    }
}

/// A game's own class or struct.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CustomType {
    /// Its name.
    pub name: TypeName,
    /// The name of its reader: a `ReflectiveReader` of it, or one of the game's own.
    pub reader: TypeName,
    /// Whether it is a struct, which collections store without a reader's number.
    pub is_value_type: bool,
}

impl CustomType {
    /// The class of this full name in this assembly, which a `ReflectiveReader` reads.
    pub fn class(name: &str, assembly: &str) -> Self {
        let name = TypeName::new(name, Some(assembly));
        Self { reader: name.clone().reflective_reader(), name, is_value_type: false }
    }
}

impl TypeName {
    /// The name of the `ReflectiveReader` of this type.
    pub fn reflective_reader(self) -> Self {
        Self {
            arguments: vec![self],
            ..Self::new([READER_NAMESPACE, "ReflectiveReader`1"].concat(), None)
        }
    }
}

impl Type {
    /// `List<element>`
    pub fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    /// `element[]`
    pub fn array(element: Self) -> Self {
        Self::Array(Arc::new(element))
    }

    /// `Dictionary<key, value>`
    pub fn dictionary(key: Self, value: Self) -> Self {
        Self::Dictionary(Arc::new([key, value]))
    }

    /// The type in [`Type::SIMPLE`] with this namespace and name.
    pub fn from_full_name(full_name: &str) -> Option<Self> {
        let (namespace, name) = full_name.rsplit_once('.')?;
        Self::from_short_name(name)
            .filter(|ty| ty.simple_name().is_some_and(|[own, ..]| own == namespace))
    }

    /// The type that a .NET name denotes. `other` is asked about names that are not built in.
    pub fn from_name(
        name: &TypeName,
        other: &mut dyn FnMut(&TypeName) -> Option<Self>,
    ) -> Option<Self> {
        let mut argument = |index: usize| Self::from_name(&name.arguments[index], other);
        let mut ty = match (name.name.as_str(), name.arguments.len()) {
            ("System.Nullable`1", 1) => Self::nullable(argument(0)?)?,
            ("System.Collections.Generic.List`1", 1) => Self::list(argument(0)?),
            ("System.Collections.Generic.Dictionary`2", 2) => {
                Self::dictionary(argument(0)?, argument(1)?)
            }
            (full_name, count) => Self::from_full_name(full_name)
                .filter(|_| count == 0)
                .or_else(|| other(&TypeName { array_ranks: Vec::new(), ..name.clone() }))?,
        };
        for &rank in &name.array_ranks {
            ty = (rank == 1).then(|| Self::array(ty))?;
        }
        Some(ty)
    }

    /// `inner?`, if .NET has such a type.
    pub fn nullable(inner: Self) -> Option<Self> {
        (inner.is_value_type() && !matches!(inner, Self::Nullable(_)))
            .then(|| Self::Nullable(Arc::new(inner)))
    }

    /// The types that this one is made from; for an enumeration, its integer type.
    pub fn arguments(&self) -> &[Self] {
        match self {
            Self::Nullable(inner) | Self::Array(inner) | Self::List(inner) => {
                std::slice::from_ref(inner)
            }
            Self::Dictionary(pair) => &**pair,
            Self::Enum(it) => std::slice::from_ref(&it.underlying),
            _ => &[],
        }
    }

    /// Whether this is a struct in .NET: never null, and stored without a reader's number wherever
    /// the type is known beforehand.
    pub fn is_value_type(&self) -> bool {
        match self {
            Self::Boolean | Self::Char | Self::Nullable(_) | Self::Enum(_) => true,
            Self::Custom(custom) => custom.is_value_type,
            _ => self.plain_len().is_some(),
        }
    }

    /// Whether this is one of the eight integer types.
    pub fn is_integer(&self) -> bool {
        use Type::*;
        matches!(self, Byte | SByte | Int16 | UInt16 | Int32 | UInt32 | Int64 | UInt64)
    }

    /// Whether a place of this type can hold `value`.
    pub fn accepts(&self, value: &Value) -> bool {
        use Type::*;
        match (self, value.type_of()) {
            (_, None | Some(ExternalReference)) => !self.is_value_type(),
            (Object, _) | (Texture, Some(Texture2D | Texture3D | TextureCube)) => true,
            (Effect, Some(EffectMaterial | BasicEffect | AlphaTestEffect)) => true,
            (Effect, Some(DualTextureEffect | EnvironmentMapEffect | SkinnedEffect)) => true,
            // Only the game knows which of its classes derive from which.
            (Custom(base), Some(Custom(_))) if !base.is_value_type => true,
            (_, Some(found)) => *self == found,
        }
    }

    /// The type's name in .NET, with XNA 4.0's assemblies.
    pub fn name(&self) -> TypeName {
        match self {
            Self::Nullable(_) => self.generic("System.Nullable`1", Some(CORE)),
            Self::List(_) => self.generic("System.Collections.Generic.List`1", Some(CORE)),
            Self::Dictionary(_) => {
                self.generic("System.Collections.Generic.Dictionary`2", Some(CORE))
            }
            Self::Array(element) => {
                let mut name = element.name();
                name.array_ranks.push(1);
                name
            }
            Self::Enum(it) => it.name.clone(),
            Self::Custom(it) => it.name.clone(),
            simple => {
                let [namespace, name, assembly] = simple.simple_name().unwrap_or_default();
                TypeName::new([namespace, ".", name].concat(), Some(assembly))
            }
        }
    }

    /// The name of the type's reader, as XNA 4.0 writes it.
    pub fn reader_name(&self) -> TypeName {
        let reader = |name: &str| [READER_NAMESPACE, name].concat();
        match self {
            Self::Nullable(_) => self.generic(&reader("NullableReader`1"), None),
            Self::Array(_) => self.generic(&reader("ArrayReader`1"), None),
            Self::List(_) => self.generic(&reader("ListReader`1"), None),
            Self::Dictionary(_) => self.generic(&reader("DictionaryReader`2"), None),
            Self::Enum(it) => TypeName {
                arguments: vec![it.name.clone()],
                ..TypeName::new(reader("EnumReader`1"), None)
            },
            Self::Custom(it) => it.reader.clone(),
            simple => {
                let [_, name, assembly] = simple.simple_name().unwrap_or_default();
                // Readers in the assembly that loads content are found without its name.
                let assembly = [GRAPHICS, VIDEO].contains(&assembly).then_some(assembly);
                TypeName::new([READER_NAMESPACE, name, "Reader"].concat(), assembly)
            }
        }
    }

    fn generic(&self, name: &str, assembly: Option<&str>) -> TypeName {
        TypeName {
            arguments: self.arguments().iter().map(Self::name).collect(),
            ..TypeName::new(name, assembly)
        }
    }
}

/// The short form that messages use, such as `List<Int32>`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nullable(inner) => write!(f, "Nullable<{inner}>"),
            Self::Array(element) => write!(f, "{element}[]"),
            Self::List(element) => write!(f, "List<{element}>"),
            Self::Dictionary(pair) => write!(f, "Dictionary<{}, {}>", pair[0], pair[1]),
            Self::Enum(_) | Self::Custom(_) => self.name().without_assemblies().fmt(f),
            simple => f.write_str(simple.simple_name().unwrap_or_default()[1]),
        }
    }
}
