//! The framework's mathematics types, laid out as files store them. They carry no arithmetic.

macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($field:ident: $ty:ty),* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        #[derive(bytemuck::Pod, bytemuck::Zeroable, serde::Serialize)]
        #[repr(C)]
        #[allow(missing_docs, reason = "the fields are XNA's, and the type's text covers them")]
        pub struct $name {
            $(pub $field: $ty,)*
        }

        impl $name {
            /// Makes one from its fields, in order.
            pub const fn new($($field: $ty),*) -> Self {
                Self { $($field),* }
            }
        }
    )*};
}

records! {
    /// Two floats.
    Vector2 { x: f32, y: f32 }
    /// Three floats.
    Vector3 { x: f32, y: f32, z: f32 }
    /// Four floats.
    Vector4 { x: f32, y: f32, z: f32, w: f32 }
    /// A rotation.
    Quaternion { x: f32, y: f32, z: f32, w: f32 }
    /// A transform of row vectors: `rows[3]` holds the translation.
    Matrix { rows: [[f32; 4]; 4] }
    /// Four channels of 8 bits.
    #[derive(Eq, Hash)]
    Color { r: u8, g: u8, b: u8, a: u8 }
    /// The points `p` for which `normal . p + d` is zero.
    Plane { normal: Vector3, d: f32 }
    /// A place in whole pixels.
    #[derive(Eq, Hash)]
    Point { x: i32, y: i32 }
    /// An area in whole pixels, from its top left corner.
    #[derive(Eq, Hash)]
    Rectangle { x: i32, y: i32, width: i32, height: i32 }
    /// A box along the axes.
    BoundingBox { min: Vector3, max: Vector3 }
    /// A sphere.
    BoundingSphere { center: Vector3, radius: f32 }
    /// What a camera sees, as its view and projection multiplied together.
    BoundingFrustum { matrix: Matrix }
    /// Half a line.
    Ray { position: Vector3, direction: Vector3 }
}

impl Matrix {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self::new([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);
}
