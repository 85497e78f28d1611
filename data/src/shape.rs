//! How each built-in type is laid out in XML. The reader and the writer both go by this.

use cna_formats::{BoundingFrustum, Type, Value};

/// Evaluates `$body` with `$scalar` as the type of the words that a flat type is spelt in, or
/// `$otherwise` for any other type. Flat types run together in lists, without `Item` elements.
macro_rules! with_scalar {
    ($ty:expr, $scalar:ident => $body:expr, _ => $otherwise:expr) => {
        with_scalar!(@ $ty, $scalar, $body, $otherwise;
            Byte => u8, SByte => i8, Int16 => i16, UInt16 => u16, UInt32 => u32, Int64 => i64, UInt64 => u64,
            Int32 | Point | Rectangle => i32,
            Single | Vector2 | Vector3 | Vector4 | Quaternion | Plane | Matrix => f32,
            Double => f64, Color => cna_formats::Color, TimeSpan => cna_formats::TimeSpan,
            DateTime => cna_formats::DateTime, Decimal => cna_formats::Decimal)
    };
    (@ $ty:expr, $scalar:ident, $body:expr, $otherwise:expr; $($($name:ident)|+ => $word:ty),*) => {
        match $ty {
            $($(cna_formats::Type::$name)|+ => {
                type $scalar = $word;
                $body
            })*
            _ => $otherwise,
        }
    };
}
pub(crate) use with_scalar;

/// The child elements of a type that is a record of flat ones.
pub(crate) fn members(ty: &Type) -> Option<&'static [(&'static str, Type)]> {
    Some(match ty {
        Type::BoundingBox => &[("Min", Type::Vector3), ("Max", Type::Vector3)],
        Type::BoundingSphere => &[("Center", Type::Vector3), ("Radius", Type::Single)],
        Type::Ray => &[("Position", Type::Vector3), ("Direction", Type::Vector3)],
        Type::BoundingFrustum => &[("Matrix", Type::Matrix)],
        _ => return None,
    })
}

/// The bytes of a flat value, or of a record's [`members`] one after another.
pub(crate) fn bytes_of(value: &Value) -> Option<&[u8]> {
    match value {
        Value::BoundingFrustum(it) => Some(bytemuck::bytes_of(&**it)),
        other => other.plain_bytes(),
    }
}

/// The inverse of [`bytes_of`].
pub(crate) fn from_bytes(ty: &Type, bytes: &[u8]) -> Option<Value> {
    match ty {
        Type::BoundingFrustum => {
            bytemuck::try_pod_read_unaligned::<BoundingFrustum>(bytes).ok().map(Value::from)
        }
        _ => Value::from_plain_bytes(ty, bytes),
    }
}

/// Whether values of this type are assets of their own, which XML can only refer to.
pub(crate) fn is_asset(ty: &Type) -> bool {
    use Type::*;
    let is_data = matches!(
        ty,
        Object | String | Curve | BoundingFrustum | Array(_) | List(_) | Dictionary(_) | Custom(_)
    );
    !is_data && !ty.is_value_type()
}

/// What the member that holds a value says about the value's element.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Format<'a> {
    pub item_name: Option<&'a str>,
    /// Whether the content lies in its parent's element, where other members may follow it.
    pub is_flat: bool,
}

impl<'a> Format<'a> {
    /// The name of a collection's children.
    pub fn item(self) -> &'a str {
        self.item_name.unwrap_or("Item")
    }
}
