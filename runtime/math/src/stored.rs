//! Converts from the records that files hold.

use crate::*;

/// A mathematics type that compiled content can hold.
pub trait Stored: Sized {
    /// The record in the file.
    type Record;

    /// The value that a record stands for.
    fn from_record(record: Self::Record) -> Self;
}

macro_rules! same_bytes {
    ($($name:ident)*) => {$(
        impl Stored for $name {
            type Record = cna_formats::$name;

            fn from_record(record: Self::Record) -> Self {
                bytemuck::cast(record)
            }
        }
    )*};
}

same_bytes!(Vector2 Vector3 Vector4 Quaternion Matrix Color Point Rectangle Plane Ray);
same_bytes!(BoundingBox BoundingSphere);

impl Stored for BoundingFrustum {
    type Record = cna_formats::BoundingFrustum;

    fn from_record(record: Self::Record) -> Self {
        Self::new(Matrix::from_record(record.matrix))
    }
}
