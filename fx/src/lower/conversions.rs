//! Casts, implicit conversions and constructors.

use super::{Lowerer, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Value, Values};
use crate::types::{Scalar, Shape, Type};

/// How unwelcome an implicit conversion is, or `None` if there is none.
pub fn conversion_cost(from: Type, to: Type) -> Option<u32> {
    match (from, to) {
        _ if from == to => Some(0),
        (Type::Numeric(from_scalar, from), Type::Numeric(to_scalar, to)) => {
            let ((rows, columns), (new_rows, new_columns)) = (from.dimensions(), to.dimensions());
            let are_matrices = matches!((from, to), (Shape::Matrix(..), Shape::Matrix(..)));
            let shape = match from.len() {
                _ if from == to => 0,
                len if len == to.len() && !are_matrices => 4,
                1 => 16,
                _ if rows >= new_rows
                    && columns >= new_columns
                    && (are_matrices || rows == 1 || to.len() == 1) =>
                {
                    64
                }
                _ => return None,
            };
            Some(shape + u32::from(from_scalar != to_scalar) + u32::from(from_scalar > to_scalar))
        }
        (Type::Object(from), Type::Object(to)) => (from.is_sampler() && to.is_sampler()
            || from.is_texture() && to.is_texture())
        .then_some(1),
        (Type::Array(..), Type::Array(..) | Type::Numeric(..))
        | (Type::Numeric(..), Type::Array(..))
        | (Type::Struct(_), Type::Struct(_)) => (from.len() == to.len()).then_some(8),
        _ => None,
    }
}

/// The shape that two operands are brought to: scalars spread, and the longer is cut.
fn common_shape(a: Shape, b: Shape) -> Option<Shape> {
    Some(match (a, b) {
        _ if b.len() == 1 => a,
        _ if a.len() == 1 => b,
        (Shape::Vector(a), Shape::Vector(b)) => Shape::Vector(a.min(b)),
        (Shape::Matrix(a, b), Shape::Matrix(c, d)) => Shape::Matrix(a.min(c), b.min(d)),
        _ if a.len() == b.len() => a,
        _ => return None,
    })
}

pub fn numeric(value: &Typed, span: Span) -> Result<(Scalar, Shape)> {
    match value.ty {
        Type::Numeric(scalar, shape) => Ok((scalar, shape)),
        other => span
            .fail(Code::Type, format_args!("expected a scalar, vector or matrix, found `{other}`")),
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn convert(
        &mut self,
        value: Typed<'a>,
        to: Type<'a>,
        span: Span,
    ) -> Result<Typed<'a>> {
        if conversion_cost(value.ty, to).is_none() {
            let fault =
                span.fault(Code::Type, format_args!("expected `{to}`, found `{}`", value.ty));
            return Err(match value.ty {
                Type::Numeric(..) if value.ty.len() < to.len() => {
                    fault.help(format_args!("give all {} components", to.len()))
                }
                _ => fault,
            });
        }
        self.cast(value, to, span)
    }

    pub(super) fn cast(&mut self, value: Typed<'a>, to: Type<'a>, span: Span) -> Result<Typed<'a>> {
        if value.ty == to {
            return Ok(value);
        }
        self.spend(to.len(), span)?;
        let source = |at: usize| match (value.ty, to) {
            _ if value.parts.len() == 1 => 0,
            (Type::Numeric(_, Shape::Matrix(_, old)), Type::Numeric(_, Shape::Matrix(_, new)))
                if new <= old =>
            {
                at / new * old + at % new
            }
            _ => at,
        };
        let from = value.ty.scalars();
        self.graph.origin += 1;
        let parts = to.scalars().into_iter().enumerate().map(|(at, scalar)| {
            let part = *value.parts.get(source(at))?;
            match (from[source(at)], scalar) {
                (Some(Scalar::Float), Some(Scalar::Int)) => Some(self.graph.trunc(part)),
                (Some(Scalar::Float | Scalar::Int), Some(Scalar::Bool)) => {
                    Some(self.graph.differ(part, Value::ZERO))
                }
                (from, to) => (from.is_some() == to.is_some()).then_some(part),
            }
        });
        match parts.collect::<Option<Values>>() {
            Some(parts) => Ok(Typed { ty: to, parts }),
            None => span.fail(Code::Type, format_args!("`{}` cannot be cast to `{to}`", value.ty)),
        }
    }

    /// Makes a value from exactly as many components, in any grouping.
    pub(super) fn construct(
        &mut self,
        list: Typed<'a>,
        ty: Type<'a>,
        span: Span,
    ) -> Result<Typed<'a>> {
        if list.parts.len() != ty.len() {
            return span.fail(
                Code::Type,
                format_args!(
                    "`{ty}` has {} components, but {} are given",
                    ty.len(),
                    list.parts.len()
                ),
            );
        }
        self.cast(list, ty, span)
    }

    /// Brings operands to one shape and one type, which is at least `least`.
    pub(super) fn unify(
        &mut self,
        operands: &mut [Typed<'a>],
        least: Scalar,
        span: Span,
    ) -> Result<(Scalar, Shape)> {
        let (mut scalar, mut shape) = (least, Shape::Scalar);
        for operand in &*operands {
            let (own_scalar, own_shape) = numeric(operand, span)?;
            scalar = scalar.max(own_scalar);
            shape = common_shape(own_shape, shape).ok_or_else(|| {
                span.fault(
                    Code::Type,
                    format_args!("`{}` and `{}` do not go together", operands[0].ty, operand.ty),
                )
            })?;
        }
        for operand in operands {
            *operand = self.cast(
                std::mem::replace(operand, Typed::void()),
                Type::Numeric(scalar, shape),
                span,
            )?;
        }
        Ok((scalar, shape))
    }

    pub(super) fn with_scalar(
        &mut self,
        value: Typed<'a>,
        scalar: Scalar,
        span: Span,
    ) -> Result<Typed<'a>> {
        let (_, shape) = numeric(&value, span)?;
        self.cast(value, Type::Numeric(scalar, shape), span)
    }
}
