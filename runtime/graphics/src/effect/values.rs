//! The Rust types that parameters are set from and read as.

use cna_formats::effect::ParameterValue;
use cna_math::{Color, Matrix, Quaternion, Vector2, Vector3, Vector4};

use super::place::Place;
use crate::*;

/// A number, vector or matrix. It is converted to and from a parameter's `bool`, `int` or `float`.
pub trait Numbers: Copy {
    /// Its rows and columns.
    const SHAPE: (usize, usize);

    /// One of its numbers.
    fn at(&self, row: usize, column: usize) -> f64;

    /// One with these numbers.
    fn from_fn(at: impl Fn(usize, usize) -> f64) -> Self;
}

macro_rules! scalars {
    ($($ty:ty: $from:expr),*) => {$(
        impl Numbers for $ty {
            const SHAPE: (usize, usize) = (1, 1);

            fn at(&self, _: usize, _: usize) -> f64 {
                (*self).into()
            }

            fn from_fn(at: impl Fn(usize, usize) -> f64) -> Self {
                $from(at(0, 0))
            }
        }
    )*};
}

scalars!(bool: |it| it != 0.0, i32: |it| it as i32, f32: |it| it as f32);

macro_rules! vectors {
    ($($ty:ty: $len:literal),*) => {$(
        impl Numbers for $ty {
            const SHAPE: (usize, usize) = (1, $len);

            fn at(&self, _: usize, column: usize) -> f64 {
                self.to_array()[column].into()
            }

            fn from_fn(at: impl Fn(usize, usize) -> f64) -> Self {
                Self::from_array(std::array::from_fn(|column| at(0, column) as f32))
            }
        }
    )*};
}

vectors!(Vector2: 2, Vector3: 3, Vector4: 4, Quaternion: 4);

impl Numbers for Color {
    const SHAPE: (usize, usize) = Vector4::SHAPE;

    fn at(&self, row: usize, column: usize) -> f64 {
        self.to_vector4().at(row, column)
    }

    fn from_fn(at: impl Fn(usize, usize) -> f64) -> Self {
        Vector4::from_fn(at).into()
    }
}

/// A shader uses it as XNA's: `mul(position, World)`. A smaller matrix takes its top left part.
impl Numbers for Matrix {
    const SHAPE: (usize, usize) = (4, 4);

    fn at(&self, row: usize, column: usize) -> f64 {
        self.as_ref()[4 * row + column].into()
    }

    fn from_fn(at: impl Fn(usize, usize) -> f64) -> Self {
        Self::from_cols_array(&std::array::from_fn(|index| at(index / 4, index % 4) as f32))
    }
}

/// The values of one parameter, and whether a write changed any.
pub struct Slot<'a> {
    pub(super) words: &'a mut [u32],
    pub(super) textures: &'a mut [Option<Texture>],
    pub(super) has_changed: bool,
}

/// What a parameter can be set to:
///
/// - [`Numbers`] of its shape. One number fills a whole vector or matrix.
/// - A slice or array of them, for the start of an array. Plain numbers fill the components of any
///   parameter but a struct, in order.
/// - A reference to a texture, or an `Option` of one.
pub trait EffectValue {
    #[doc(hidden)]
    fn store(self, place: &Place<'_>, slot: &mut Slot<'_>) -> Result<()>;
}

impl Place<'_> {
    /// The rows and columns that each `N` stands for here.
    fn shape_for<N: Numbers>(&self) -> Result<(usize, usize)> {
        use ParameterClass::*;
        let Declaration { class, rows, columns, .. } = *self.declaration;
        let own = (rows as usize, columns as usize);
        match (class, N::SHAPE) {
            (Object | Struct, _) => None,
            (_, (1, 1)) => Some((1, 1)),
            (MatrixRows | MatrixColumns, (4, 4)) => Some(own).filter(|it| it.0.max(it.1) <= 4),
            (_, shape) => Some(own).filter(|it| *it == shape),
        }
        .ok_or_else(|| self.mismatch(describe::<N>()))
    }

    /// The number that one of its words stands for, without rounding a large `int`.
    pub(super) fn decode(&self, word: u32) -> f64 {
        match self.declaration.kind {
            ParameterKind::Int => f64::from(word as i32),
            kind => kind.decode(word).into(),
        }
    }

    fn len(&self) -> usize {
        self.element_len() * self.elements.max(1)
    }

    fn write<N: Numbers>(
        &self,
        values: impl ExactSizeIterator<Item = N>,
        slot: &mut Slot<'_>,
    ) -> Result<()> {
        let ((rows, columns), count) = (self.shape_for::<N>()?, values.len());
        let words = slot.words.get_mut(self.offset..self.offset + self.len());
        let words = words.filter(|it| (1..=it.len()).contains(&(rows * columns * count.max(1))));
        let words =
            words.ok_or_else(|| self.mismatch(format!("{count} of {}", describe::<N>())))?;
        let (kind, mut differences) = (self.declaration.kind, 0);
        for (value, words) in values.zip(words.chunks_exact_mut(rows * columns)) {
            for (row, words) in words.chunks_exact_mut(columns).enumerate() {
                for (column, word) in words.iter_mut().enumerate() {
                    let new = match (kind, value.at(row, column)) {
                        (ParameterKind::Bool, number) => u32::from(number != 0.0),
                        (ParameterKind::Int, number) => number as i32 as u32,
                        (_, number) => (number as f32).to_bits(),
                    };
                    differences |= std::mem::replace(word, new) ^ new;
                }
            }
        }
        slot.has_changed |= differences != 0;
        Ok(())
    }
}

fn describe<N: Numbers>() -> String {
    match N::SHAPE {
        (1, 1) => "a number".into(),
        (1, len) => format!("a vector of {len}"),
        _ => "a matrix".into(),
    }
}

/// All the `N`s that a place holds. What a smaller matrix lacks is 0.
pub(super) fn read<N: Numbers>(place: &Place<'_>, words: &[u32]) -> Result<Vec<N>> {
    let (rows, columns) = place.shape_for::<N>()?;
    let words = words.get(place.offset..place.offset + place.len()).unwrap_or_default();
    let value = |words: &[u32]| {
        N::from_fn(|row, column| {
            if row < rows && column < columns {
                place.decode(words[row * columns + column])
            } else {
                0.0
            }
        })
    };
    Ok(words.chunks_exact((rows * columns).max(1)).map(value).collect())
}

pub(super) fn string(parameter: &Parameter, element: usize) -> Option<&str> {
    match &parameter.value {
        ParameterValue::Strings(strings) => strings.get(element).map(String::as_str),
        _ => None,
    }
}

impl<N: Numbers> EffectValue for N {
    fn store(self, place: &Place<'_>, slot: &mut Slot<'_>) -> Result<()> {
        if place.elements > 0 {
            return Err(place.mismatch(describe::<N>()));
        }
        let count = if N::SHAPE == (1, 1) { place.len() } else { 1 };
        place.write(std::iter::repeat_n(self, count), slot)
    }
}

impl<N: Numbers> EffectValue for &[N] {
    fn store(self, place: &Place<'_>, slot: &mut Slot<'_>) -> Result<()> {
        place.write(self.iter().copied(), slot)
    }
}

impl<N: Numbers, const LEN: usize> EffectValue for [N; LEN] {
    fn store(self, place: &Place<'_>, slot: &mut Slot<'_>) -> Result<()> {
        self.as_slice().store(place, slot)
    }
}

impl EffectValue for Option<&Texture> {
    fn store(self, place: &Place<'_>, slot: &mut Slot<'_>) -> Result<()> {
        let held = slot.textures.get_mut(place.offset).filter(|_| place.elements == 0);
        let held = held.ok_or_else(|| place.mismatch("a texture"))?;
        if held.as_ref() != self {
            (*held, slot.has_changed) = (self.cloned(), true);
        }
        Ok(())
    }
}

macro_rules! textures {
    ($($ty:ty),*) => {$(
        impl EffectValue for &$ty {
            fn store(self, place: &Place<'_>, slot: &mut Slot<'_>) -> Result<()> {
                Some::<&Texture>(self).store(place, slot)
            }
        }
    )*};
}

textures!(Texture, Texture2D, Texture3D, TextureCube, RenderTarget2D, RenderTargetCube);

/// Reads the annotations of a parameter, technique or pass.
pub trait Annotations {
    /// The numbers of this name, if they have the shape of `N`.
    fn numbers<N: Numbers>(&self, name: &str) -> Option<N>;

    /// The string of this name.
    fn string(&self, name: &str) -> Option<&str>;
}

impl Annotations for [Parameter] {
    fn numbers<N: Numbers>(&self, name: &str) -> Option<N> {
        let index = self.iter().position(|it| it.declaration.name == name)?;
        let ParameterValue::Numbers(words) = &self[index].value else {
            return None;
        };
        read(&Place::whole(self, index), words).ok()?.first().copied()
    }

    fn string(&self, name: &str) -> Option<&str> {
        string(self.iter().find(|it| it.declaration.name == name)?, 0)
    }
}
