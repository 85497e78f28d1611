//! The layouts of vertices.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use cna_math::{Color, Vector2, Vector3};

use crate::error::require;
use crate::{Result, VertexElement, VertexElementFormat, VertexElementUsage};

/// The most bytes in a vertex.
const MAX_STRIDE: u32 = 2048;

/// The layout of a vertex. Offsets and the stride are multiples of 4.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct VertexDeclaration {
    /// Bytes from one vertex to the next.
    pub stride: u32,
    /// The elements.
    pub elements: Cow<'static, [VertexElement]>,
}

/// One element of a [`VertexDeclaration`], with its fields in XNA's order.
pub const fn element(
    offset: usize,
    format: VertexElementFormat,
    usage: VertexElementUsage,
    usage_index: u32,
) -> VertexElement {
    VertexElement { offset: offset as u32, format, usage, usage_index }
}

impl VertexDeclaration {
    /// The layout of the type `V`.
    pub const fn of<V>(elements: &'static [VertexElement]) -> Self {
        Self { stride: size_of::<V>() as u32, elements: Cow::Borrowed(elements) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let stride = self.stride;
        require!(
            stride.is_multiple_of(4) && (4..=MAX_STRIDE).contains(&stride),
            Argument,
            "a vertex of {stride} bytes is not a multiple of 4 from 4 to {MAX_STRIDE}"
        );
        for VertexElement { offset, format, usage, usage_index } in self.elements.iter() {
            require!(
                offset.is_multiple_of(4) && offset.saturating_add(format.size()) <= stride,
                Argument,
                "the element {usage}{usage_index} at byte {offset} must start at a multiple of 4 \
                 and end inside its vertex of {stride} bytes"
            );
        }
        Ok(())
    }
}

impl From<cna_formats::VertexDeclaration> for VertexDeclaration {
    fn from(stored: cna_formats::VertexDeclaration) -> Self {
        Self { stride: stored.stride, elements: stored.elements.into() }
    }
}

/// A struct that is a vertex. [`vertex_type!`](crate::vertex_type) implements it.
pub trait VertexType: Pod {
    /// Its layout.
    const DECLARATION: &'static VertexDeclaration;
}

/// Vertices with their layout: a slice, array or vector of a [`VertexType`], or a declaration
/// paired with a slice of any plain data.
pub trait VertexData {
    /// The layout.
    fn declaration(&self) -> &VertexDeclaration;
    /// The vertices.
    fn bytes(&self) -> &[u8];
}

macro_rules! sequences {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<V: VertexType, $($generics)*> VertexData for $ty {
            fn declaration(&self) -> &VertexDeclaration {
                V::DECLARATION
            }

            fn bytes(&self) -> &[u8] {
                bytemuck::cast_slice(self)
            }
        }
    )*};
}

sequences!([] [V]; [] Vec<V>; [const N: usize] [V; N];);

impl<T: Pod> VertexData for (&VertexDeclaration, &[T]) {
    fn declaration(&self) -> &VertexDeclaration {
        self.0
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self.1)
    }
}

/// Makes a `#[repr(C)]` struct that is `bytemuck::Pod` a [`VertexType`], from each field's format,
/// usage and usage index:
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     age: f32,
/// }
///
/// cna_graphics::vertex_type!(Particle { position: Vector3 Position 0, age: Single TextureCoordinate 0 });
/// ```
#[macro_export]
macro_rules! vertex_type {
    ($name:ty { $($field:ident: $format:ident $usage:ident $index:literal),* $(,)? }) => {
        impl $crate::VertexType for $name {
            const DECLARATION: &'static $crate::VertexDeclaration =
                &$crate::VertexDeclaration::of::<$name>(&[$($crate::element(
                    ::std::mem::offset_of!($name, $field),
                    $crate::VertexElementFormat::$format,
                    $crate::VertexElementUsage::$usage,
                    $index,
                )),*]);
        }
    };
}

macro_rules! stock_vertices {
    ($($(#[$meta:meta])* $name:ident { $($field:ident: $ty:ident $usage:ident),* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
        #[repr(C)]
        #[allow(missing_docs, reason = "the type's name covers the fields")]
        pub struct $name {
            $(pub $field: $ty,)*
        }

        impl $name {
            /// Makes one from its fields, in order.
            pub const fn new($($field: $ty),*) -> Self {
                Self { $($field),* }
            }
        }

        vertex_type!($name { $($field: $ty $usage 0),* });
    )*};
}

stock_vertices! {
    /// A coloured vertex.
    VertexPositionColor { position: Vector3 Position, color: Color Color }
    /// A textured vertex.
    VertexPositionTexture { position: Vector3 Position, texture_coordinate: Vector2 TextureCoordinate }
    /// A coloured, textured vertex, such as a sprite's.
    VertexPositionColorTexture {
        position: Vector3 Position, color: Color Color, texture_coordinate: Vector2 TextureCoordinate
    }
    /// A textured vertex that can be lit.
    VertexPositionNormalTexture {
        position: Vector3 Position, normal: Vector3 Normal, texture_coordinate: Vector2 TextureCoordinate
    }
}
