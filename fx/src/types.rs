//! HLSL's types.

use std::fmt;

use cna_formats::Numbered;
use cna_formats::effect::{Declaration, ParameterClass, ParameterKind};

/// The type of a component, in the order of promotion. `half` and `double` are `float`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Float,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Vector(usize),
    /// Rows and columns. Components are numbered row by row, however they are packed.
    Matrix(usize, usize),
}

impl Shape {
    pub fn dimensions(self) -> (usize, usize) {
        match self {
            Self::Scalar => (1, 1),
            Self::Vector(len) => (1, len),
            Self::Matrix(rows, columns) => (rows, columns),
        }
    }

    pub fn len(self) -> usize {
        let (rows, columns) = self.dimensions();
        rows * columns
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Type<'a> {
    Void,
    Numeric(Scalar, Shape),
    Array(&'a Type<'a>, usize),
    Struct(&'a Struct<'a>),
    Object(ParameterKind),
}

#[derive(Debug)]
pub struct Struct<'a> {
    pub name: &'a str,
    pub members: &'a [Member<'a>],
    pub len: usize,
    pub depth: usize,
}

impl PartialEq for Struct<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a str,
    pub ty: Type<'a>,
    pub semantic: Option<crate::syntax::ast::Name<'a>>,
    pub row_major: bool,
}

impl<'a> Type<'a> {
    pub const BOOL: Self = Self::Numeric(Scalar::Bool, Shape::Scalar);
    pub const FLOAT: Self = Self::Numeric(Scalar::Float, Shape::Scalar);

    pub const fn floats(len: usize) -> Self {
        Self::Numeric(Scalar::Float, Shape::Vector(len))
    }

    /// The type that a word such as `half3x4` or `sampler2D` names.
    pub fn built_in(word: &str) -> Option<Self> {
        use ParameterKind as K;
        const SCALARS: [(&str, Scalar); 7] = [
            ("float", Scalar::Float),
            ("int", Scalar::Int),
            ("half", Scalar::Float),
            ("bool", Scalar::Bool),
            ("double", Scalar::Float),
            ("uint", Scalar::Int),
            ("dword", Scalar::Int),
        ];
        if let Some((scalar, size)) =
            SCALARS.iter().find_map(|(name, it)| Some((*it, word.strip_prefix(name)?)))
        {
            let number = |digit: &u8| usize::from(digit - b'0');
            return Some(Self::Numeric(
                scalar,
                match size.as_bytes() {
                    [] => Shape::Scalar,
                    [len @ b'1'..=b'4'] => Shape::Vector(number(len)),
                    [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                        Shape::Matrix(number(rows), number(columns))
                    }
                    _ => return None,
                },
            ));
        }
        Some(Self::Object(match word {
            "void" => return Some(Self::Void),
            "vector" => return Some(Self::floats(4)),
            "matrix" => return Some(Self::Numeric(Scalar::Float, Shape::Matrix(4, 4))),
            "string" => K::String,
            "texture" => K::Texture,
            "texture1D" | "Texture1D" => K::Texture1D,
            "texture2D" | "Texture2D" => K::Texture2D,
            "texture3D" | "Texture3D" => K::Texture3D,
            "textureCUBE" | "TextureCube" => K::TextureCube,
            "sampler" | "SamplerState" => K::Sampler,
            "sampler1D" => K::Sampler1D,
            "sampler2D" => K::Sampler2D,
            "sampler3D" => K::Sampler3D,
            "samplerCUBE" => K::SamplerCube,
            "pixelshader" | "PixelShader" => K::PixelShader,
            "vertexshader" | "VertexShader" => K::VertexShader,
            _ => return None,
        }))
    }

    /// How many components it has; an object is one.
    pub fn len(self) -> usize {
        match self {
            Self::Void => 0,
            Self::Numeric(_, shape) => shape.len(),
            Self::Array(element, count) => element.len() * count,
            Self::Struct(it) => it.len,
            Self::Object(_) => 1,
        }
    }

    pub fn depth(self) -> usize {
        match self {
            Self::Array(element, _) => element.depth() + 1,
            Self::Struct(it) => it.depth,
            _ => 0,
        }
    }

    /// What is left when arrays are taken away.
    pub fn element(self) -> Self {
        match self {
            Self::Array(element, _) => element.element(),
            other => other,
        }
    }

    /// Visits the numeric and object types that it is made of, in order.
    pub fn leaves(self, visit: &mut impl FnMut(Self)) {
        match self {
            Self::Void => {}
            Self::Array(element, count) => (0..count).for_each(|_| element.leaves(visit)),
            Self::Struct(it) => it.members.iter().for_each(|member| member.ty.leaves(visit)),
            leaf => visit(leaf),
        }
    }

    /// The type of each component; `None` for an object.
    pub fn scalars(self) -> smallvec::SmallVec<[Option<Scalar>; 16]> {
        let mut scalars = smallvec::SmallVec::new();
        self.leaves(&mut |leaf| {
            let scalar = if let Self::Numeric(scalar, _) = leaf { Some(scalar) } else { None };
            scalars.extend(std::iter::repeat_n(scalar, leaf.len()));
        });
        scalars
    }

    /// The type as a binary describes it. `row_major` is `None` for an effect's parameter, which
    /// has no packing.
    pub fn declaration(
        self,
        name: &str,
        semantic: Option<&str>,
        row_major: Option<bool>,
    ) -> Declaration {
        let element = self.element();
        let mut it = Declaration {
            name: name.into(),
            semantic: semantic.unwrap_or_default().into(),
            class: ParameterClass::Object,
            kind: ParameterKind::Void,
            rows: 1,
            columns: 1,
            elements: if element == self { 0 } else { (self.len() / element.len().max(1)) as u32 },
            members: Vec::new(),
        };
        match element {
            Self::Numeric(scalar, shape) => {
                it.kind = [ParameterKind::Bool, ParameterKind::Int, ParameterKind::Float]
                    [scalar as usize];
                it.class = match shape {
                    Shape::Scalar => ParameterClass::Scalar,
                    Shape::Vector(_) => ParameterClass::Vector,
                    Shape::Matrix(..) if row_major == Some(false) => ParameterClass::MatrixColumns,
                    Shape::Matrix(..) => ParameterClass::MatrixRows,
                };
                (it.rows, it.columns) = (shape.dimensions().0 as u32, shape.dimensions().1 as u32);
            }
            Self::Struct(definition) => {
                it.class = ParameterClass::Struct;
                let member = |it: &Member| {
                    it.ty.declaration(
                        it.name,
                        it.semantic.map(|it| it.text),
                        row_major.map(|_| it.row_major),
                    )
                };
                it.members = definition.members.iter().map(member).collect();
            }
            Self::Object(kind) => it.kind = kind,
            Self::Void | Self::Array(..) => {}
        }
        it
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Array(element, count) => write!(f, "{element}[{count}]"),
            Self::Struct(it) => f.write_str(it.name),
            Self::Object(kind) => f.write_str(kind.name()),
            Self::Numeric(..) => self.declaration("", None, None).fmt(f),
        }
    }
}
