//! The values that a constructor can be seen to make, and their XML.

use std::cell::Cell;
use std::rc::Rc;

use cna_formats::{Color, TimeSpan, Type, TypeName};

use crate::scalar::Scalar;
use crate::schema::definition::Initial;

/// A field of the instance, by its class and name.
pub(super) type FieldKey<'a> = (super::tables::Row, &'a str);

#[derive(Debug, Clone, Default)]
pub(super) enum Constant<'a> {
    #[default]
    Unknown,
    /// Null, or a struct of zeros.
    Zero,
    Int32(i32),
    Int64(i64),
    Float(f64),
    Text(Rc<str>),
    /// One of the framework's structs, with its XML.
    Words(Type, Rc<str>),
    /// A `T?` that has a value.
    Present(Rc<Self>),
    /// A new object of this type, for as long as no other code has seen it.
    New(Rc<(TypeName, Cell<bool>)>),
    This,
    FieldAddress(FieldKey<'a>),
    LocalAddress(usize),
}

fn word(value: impl Scalar) -> String {
    let mut text = String::new();
    // Only dates and decimals can be out of range.
    value.print(&mut text).map_or_else(|_| String::new(), |()| text)
}

impl Constant<'_> {
    pub fn fresh(ty: TypeName) -> Self {
        Self::New(Rc::new((ty, Cell::new(true))))
    }

    /// Hands the value to code that is not followed. `None` if that gives the instance away.
    pub fn escape(&self) -> Option<()> {
        if let Self::New(object) = self {
            object.1.set(false);
        }
        (!matches!(self, Self::This)).then_some(())
    }

    /// The result of a constructor, a static property or method, or a static field of another
    /// assembly, if it is one of the few that are commonly defaults.
    pub fn of_framework(ty: &TypeName, member: &str, arguments: &[Self]) -> Option<Self> {
        use Type::*;
        if let (
            "System.Nullable`1",
            ".ctor",
            [
                inner @ (Self::Zero
                | Self::Int32(_)
                | Self::Int64(_)
                | Self::Float(_)
                | Self::Words(..)),
            ],
        ) = (&*ty.name, member, arguments)
        {
            return Some(Self::Present(inner.clone().into()));
        }
        let ty = Type::from_full_name(&ty.name)?;
        let count = ty.plain_len().unwrap_or_default() / 4;
        let numbers = arguments.iter().map(|it| match (it, &ty) {
            (Self::Int32(number), Point | Rectangle) => Some(word(*number)),
            (Self::Float(number), Vector2 | Vector3 | Vector4 | Quaternion) => {
                Some(word(*number as f32))
            }
            _ => None,
        });
        let numbers: Option<Vec<_>> = numbers.collect();
        let words = match (&ty, member.trim_start_matches("get_"), arguments) {
            (String, "Empty", []) => return Some(Self::Text("".into())),
            (Vector2 | Vector3 | Vector4 | Point | TimeSpan, "Zero", [])
            | (Rectangle, "Empty", []) => {
                return Some(Self::Zero);
            }
            (Vector2 | Vector3 | Vector4, "One", []) => vec!["1"; count].join(" "),
            (Quaternion, "Identity", []) => "0 0 0 1".into(),
            (Matrix, "Identity", []) => "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1".into(),
            (Color, "White", []) => "FFFFFFFF".into(),
            (Color, "Black", []) => "FF000000".into(),
            (Color, "Transparent", []) => "00000000".into(),
            (Color, ".ctor", _) => color(arguments)?,
            (TimeSpan, "FromSeconds", [Self::Float(seconds)]) => duration(seconds * 1000.0)?,
            (TimeSpan, "FromMilliseconds", [Self::Float(milliseconds)]) => duration(*milliseconds)?,
            (Vector2 | Vector3 | Vector4, ".ctor", [_]) => vec![numbers?.concat(); count].join(" "),
            (_, ".ctor", [_, _, ..]) if arguments.len() == count => numbers?.join(" "),
            _ => return None,
        };
        Some(Self::Words(ty, words.into()))
    }

    /// This value as the default of a member of type `ty`.
    pub fn initial(&self, ty: &TypeName) -> Initial {
        match self {
            Self::Zero | Self::Int32(0) | Self::Int64(0) => Initial::Zero,
            Self::Float(number) if number.to_bits() == 0 => Initial::Zero,
            Self::New(object) if object.1.get() && object.0 == *ty => Initial::New,
            _ => self.xml(ty).map_or(Initial::Unknown, Initial::Xml),
        }
    }

    fn xml(&self, ty: &TypeName) -> Option<String> {
        Some(match (self, Type::from_name(ty, &mut |_| None)) {
            (Self::Present(inner), _) => return inner.xml(ty.arguments.first()?),
            (Self::Int32(number), Some(Type::Boolean)) => word(*number != 0),
            (Self::Int32(number), Some(Type::Char)) => format!("{number:02}"),
            (Self::Int32(number), Some(Type::UInt32)) => word(number.cast_unsigned()),
            (Self::Int64(number), Some(Type::UInt64)) => word(number.cast_unsigned()),
            (Self::Int32(number), _) => word(*number),
            (Self::Int64(number), _) => word(*number),
            (Self::Float(number), Some(Type::Single)) => word(*number as f32),
            (Self::Float(number), _) => word(*number),
            (Self::Text(text), Some(Type::String)) => {
                quick_xml::escape::partial_escape(&**text).replace('\r', "&#13;")
            }
            (Self::Words(own, words), Some(ty)) if *own == ty => (**words).into(),
            _ => return None,
        })
    }
}

fn color(arguments: &[Constant<'_>]) -> Option<String> {
    let channel = |it: &Constant<'_>| match it {
        Constant::Int32(number) => u8::try_from(*number).ok(),
        _ => None,
    };
    let channels: Vec<_> = arguments.iter().map(channel).collect::<Option<_>>()?;
    let rgba = match channels[..] {
        [r, g, b] => [r, g, b, 255],
        [r, g, b, a] => [r, g, b, a],
        _ => return None,
    };
    Some(word(bytemuck::cast::<_, Color>(rgba)))
}

/// Versions of .NET round parts of a millisecond differently, so those are not known.
fn duration(milliseconds: f64) -> Option<String> {
    let is_whole = milliseconds.fract() == 0.0 && milliseconds.abs() < 1e12;
    is_whole.then(|| word(bytemuck::cast::<_, TimeSpan>(milliseconds as i64 * 10_000)))
}
