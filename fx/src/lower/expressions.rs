//! Lowers operators.

use super::conversions::numeric;
use super::{Lowerer, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Graph, Value, Values};
use crate::limits;
use crate::syntax::ast::{Binary, Expr, ExprKind, Exprs, Unary};
use crate::types::{Scalar, Shape, Type};

impl<'a> Lowerer<'a, '_> {
    pub fn value(&mut self, expression: &Expr<'a>) -> Result<Typed<'a>> {
        self.nested(expression.span, |it| it.evaluate(expression))
    }

    pub fn value_as(&mut self, expression: &Expr<'a>, ty: Type<'a>) -> Result<Typed<'a>> {
        let value = self.value(expression)?;
        self.convert(value, ty, expression.span)
    }

    fn number(&mut self, scalar: Scalar, value: f64) -> Typed<'a> {
        Typed::new(scalar, Shape::Scalar, Values::from_slice(&[self.graph.constant(value)]))
    }

    fn evaluate(&mut self, expression: &Expr<'a>) -> Result<Typed<'a>> {
        let span = expression.span;
        match expression.kind {
            ExprKind::Number(scalar, value) => Ok(self.number(scalar, value)),
            ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Index(..) => {
                let place = self.place(expression)?;
                self.load(&place, span)
            }
            ExprKind::Unary(operator, operand) => self.unary(operator, operand, span),
            ExprKind::Chain(first, rest) => rest.iter().try_fold(self.value(first)?, |left, &(operator, span, right)| {
                let right = self.value(right)?;
                self.binary(operator, [left, right], span)
            }),
            ExprKind::Assign(operator, target, value) => {
                let value = self.value(value)?;
                self.assign(operator, target, value, span).map(|(_, new)| new)
            }
            ExprKind::Step { target, by, gives_old } => {
                let by = self.number(Scalar::Int, by);
                self.assign(Some(Binary::Add), target, by, span).map(|(old, new)| if gives_old { old } else { new })
            }
            ExprKind::Conditional(test, then, otherwise) => self.conditional(test, then, otherwise, span),
            ExprKind::Sequence(all) => all.iter().try_fold(Typed::void(), |_, it| self.value(it)),
            ExprKind::Call(name, arguments) => self.call(name, arguments, span),
            ExprKind::Construct(ty, arguments) => {
                let (ty, list) = (self.resolve(ty)?, self.list(arguments, span)?);
                if list.parts.len() == 1 { self.cast(list, ty, span) } else { self.construct(list, ty, span) }
            }
            ExprKind::Cast(ty, dimensions, operand) => {
                let ty = self.resolve(ty)?;
                let (ty, value) = (self.array_of(ty, dimensions, None, span)?, self.value(operand)?);
                self.cast(value, ty, span)
            }
            ExprKind::List(items) => self.list(items, span),
            ExprKind::String(_) | ExprKind::SamplerState(_) | ExprKind::Compile(_) => {
                span.fail(Code::Type, "this can only be the whole value of a global variable, annotation or state of its type")
            }
        }
    }

    /// All the components of `items`, as an array. Any number is exact as a float.
    fn list(&mut self, items: Exprs<'a>, span: Span) -> Result<Typed<'a>> {
        let (mut parts, mut element) = (Values::new(), Type::Numeric(Scalar::Bool, Shape::Scalar));
        for item in items {
            let value = self.value(item)?;
            value.ty.leaves(&mut |leaf| {
                element = match (element, leaf) {
                    (Type::Numeric(widest, _), Type::Numeric(scalar, _)) => {
                        Type::Numeric(widest.max(scalar), Shape::Scalar)
                    }
                    (Type::Numeric(..), object) | (object, _) => object,
                }
            });
            parts.extend(value.parts);
            if parts.len() > limits::COMPONENTS {
                return span.fail(
                    Code::TooComplex,
                    format_args!("a value may hold {} numbers", limits::COMPONENTS),
                );
            }
        }
        Ok(Typed { ty: Type::Array(self.module.arena.alloc(element), parts.len()), parts })
    }

    /// Gives the old value, if it was read, and the new one.
    fn assign(
        &mut self,
        operator: Option<Binary>,
        target: &Expr<'a>,
        value: Typed<'a>,
        span: Span,
    ) -> Result<(Typed<'a>, Typed<'a>)> {
        if let (ExprKind::Construct(ty, targets), None) = (target.kind, operator) {
            let ty = self.resolve(ty)?;
            let value = self.convert(value, ty, span)?;
            self.distribute(&value, targets, span)?;
            return Ok((Typed::void(), value));
        }
        let place = self.place(target)?;
        let Some(operator) = operator else {
            return Ok((Typed::void(), self.store(&place, value, span)?));
        };
        let old = self.load(&place, span)?;
        let new = self.binary(operator, [old.clone(), value], span)?;
        Ok((old, self.store(&place, new, span)?))
    }

    /// Microsoft's compiler lets `float4(a, b) = value` give each of `a` and `b` its share.
    fn distribute(&mut self, value: &Typed<'a>, targets: Exprs<'a>, span: Span) -> Result<()> {
        let ((scalar, _), mut rest) = (numeric(value, span)?, &value.parts[..]);
        let mismatch = || {
            span.fault(Code::Type, format_args!("these variables do not make up a `{}`", value.ty))
        };
        for target in targets {
            let place = self.place(target)?;
            let Type::Numeric(_, shape) = place.ty else { return Err(mismatch()) };
            let share = rest.split_off(..place.ty.len()).ok_or_else(mismatch)?;
            self.store(&place, Typed::new(scalar, shape, share.iter().copied().collect()), span)?;
        }
        if rest.is_empty() { Ok(()) } else { Err(mismatch()) }
    }

    fn unary(&mut self, operator: Unary, operand: &Expr<'a>, span: Span) -> Result<Typed<'a>> {
        let value = self.value(operand)?;
        let (scalar, shape) = numeric(&value, span)?;
        match operator {
            Unary::Plus => Ok(value),
            Unary::Negate => Ok(Typed::new(
                scalar.max(Scalar::Int),
                shape,
                value.parts.iter().map(|&it| -it).collect(),
            )),
            Unary::Not => {
                let truth = self.with_scalar(value, Scalar::Bool, span)?;
                Ok(Typed {
                    parts: self.each(shape.len(), |graph, at| graph.not(truth.parts[at])),
                    ..truth
                })
            }
            Unary::Complement => {
                let ones = self.number(Scalar::Int, -1.0);
                self.binary(Binary::BitXor, [value, ones], span)
            }
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        mut operands: [Typed<'a>; 2],
        span: Span,
    ) -> Result<Typed<'a>> {
        use Binary::*;
        if matches!(operator, And | Or) {
            let [a, b] = operands;
            operands = [
                self.with_scalar(a, Scalar::Bool, span)?,
                self.with_scalar(b, Scalar::Bool, span)?,
            ];
        }
        let (scalar, shape) = self.unify(&mut operands, Scalar::Int, span)?;
        let [a, b] = operands.map(|it| it.parts);
        let function: fn(&mut Graph, Value, Value) -> Value = match operator {
            Add => Graph::add,
            Subtract => Graph::sub,
            Multiply => Graph::mul,
            Divide if scalar == Scalar::Int => Graph::quotient,
            Divide => Graph::div,
            Remainder if scalar == Scalar::Int => |graph, a, b| {
                let quotient = graph.quotient(a, b);
                graph.mad(quotient, -b, a)
            },
            Remainder => Graph::fmod,
            And => Graph::and,
            Or => Graph::or,
            Less => Graph::less,
            Greater => |graph, a, b| graph.less(b, a),
            GreaterEqual => Graph::at_least,
            LessEqual => |graph, a, b| graph.at_least(b, a),
            NotEqual => Graph::differ,
            Equal => |graph, a, b| {
                let differ = graph.differ(a, b);
                graph.not(differ)
            },
            BitOr | BitXor | BitAnd | ShiftLeft | ShiftRight => {
                let parts = a.iter().zip(&b).map(|(&a, &b)| {
                    let result = operator.on_integers(
                        self.graph.as_constant(a)? as i64,
                        self.graph.as_constant(b)? as i64,
                    )?;
                    Some(self.graph.constant(result as f64))
                });
                return match parts.collect::<Option<_>>() {
                    Some(parts) => Ok(Typed::new(Scalar::Int, shape, parts)),
                    None => span.model_4(
                        "a bitwise operator on variables",
                        "use multiplication, division and `%`",
                    ),
                };
            }
        };
        let scalar = if matches!(operator, Add | Subtract | Multiply | Divide | Remainder) {
            scalar
        } else {
            Scalar::Bool
        };
        Ok(Typed::new(
            scalar,
            shape,
            self.each(shape.len(), |graph, at| function(graph, a[at], b[at])),
        ))
    }

    /// As in all HLSL of this age, both sides are evaluated.
    fn conditional(
        &mut self,
        test: &Expr<'a>,
        then: &Expr<'a>,
        otherwise: &Expr<'a>,
        span: Span,
    ) -> Result<Typed<'a>> {
        let test = self.value(test)?;
        let mut all = [
            self.with_scalar(test, Scalar::Bool, span)?,
            self.value(then)?,
            self.value(otherwise)?,
        ];
        if matches!(all[1].ty, Type::Numeric(..)) {
            self.unify(&mut all, Scalar::Bool, span)?;
        }
        let [test, then, otherwise] = all;
        let otherwise = self.convert(otherwise, then.ty, span)?;
        let parts = self.each(then.parts.len(), |graph, at| {
            graph.select(test.parts[at % test.parts.len()], then.parts[at], otherwise.parts[at])
        });
        Ok(Typed { ty: then.ty, parts })
    }
}
