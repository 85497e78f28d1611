//! Variables and their parts: members, swizzles and elements.

use smallvec::SmallVec;

use super::conversions::numeric;
use super::{Lowerer, Purpose, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Cell, Object, Op, Value, Values};
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Scalar, Shape, Type};

enum Root {
    Slots { first: usize, is_const: bool },
    Global(usize),
    Temporary(Values),
}

/// An index that is not constant.
#[derive(Clone, Copy)]
struct Step {
    index: Value,
    /// Components from one element to the next.
    stride: usize,
    count: usize,
}

/// Some components of a variable. Naming them costs nothing, however large the variable is.
pub struct Place<'a> {
    pub ty: Type<'a>,
    root: Root,
    offset: usize,
    /// The components that a swizzle picks, from `offset`; empty for all in order.
    picks: SmallVec<[usize; 4]>,
    steps: SmallVec<[Step; 1]>,
}

impl<'a> Place<'a> {
    fn new(ty: Type<'a>, root: Root) -> Self {
        Self { ty, root, offset: 0, picks: SmallVec::new(), steps: SmallVec::new() }
    }

    fn component(&self, at: usize) -> usize {
        self.offset + self.picks.get(at).unwrap_or(&at)
    }

    fn pick(mut self, scalar: Scalar, picks: &[usize]) -> Self {
        self.picks = picks.iter().map(|&at| self.component(at) - self.offset).collect();
        self.ty = Type::Numeric(
            scalar,
            if picks.len() == 1 { Shape::Scalar } else { Shape::Vector(picks.len()) },
        );
        self
    }
}

/// The components that a swizzle such as `zyx` or `_m00_m11` names.
fn swizzle(text: &str, shape: Shape) -> Option<SmallVec<[usize; 4]>> {
    let picks: Option<SmallVec<_>> = match shape {
        Shape::Matrix(rows, columns) => text
            .strip_prefix('_')?
            .split('_')
            .map(|it| {
                let (row, column, first) = match *it.as_bytes() {
                    [b'm', row, column] => (row, column, b'0'),
                    [row, column] => (row, column, b'1'),
                    _ => return None,
                };
                let [row, column] = [row, column].map(|it| usize::from(it.wrapping_sub(first)));
                (row < rows && column < columns).then_some(row * columns + column)
            })
            .collect(),
        _ => ["xyzw", "rgba"].iter().find_map(|letters| {
            text.chars().map(|it| letters.find(it).filter(|&at| at < shape.len())).collect()
        }),
    };
    picks.filter(|it| it.len() <= 4)
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn place(&mut self, expression: &Expr<'a>) -> Result<Place<'a>> {
        let span = expression.span;
        match expression.kind {
            ExprKind::Name(name) => self.variable(name, span),
            ExprKind::Member(whole, name) => {
                member(self.nested(span, |it| it.place(whole))?, name, span)
            }
            ExprKind::Index(whole, index) => {
                let whole = self.nested(span, |it| it.place(whole))?;
                self.element(whole, index)
            }
            _ => self.value(expression).map(|it| Place::new(it.ty, Root::Temporary(it.parts))),
        }
    }

    fn variable(&self, name: &str, span: Span) -> Result<Place<'a>> {
        let locals = &self.locals[self.frame..];
        self.spend(locals.len() / 32, span)?;
        if let Some(local) = locals.iter().rfind(|it| it.name == name) {
            return Ok(Place::new(
                local.ty,
                Root::Slots { first: local.slot, is_const: local.is_const },
            ));
        }
        let Some(&index) = self.module.names.get(name) else {
            let known = locals.iter().map(|it| it.name).chain(self.module.names.keys().copied());
            return Err(span
                .fault(Code::Name, format_args!("`{name}` is not declared"))
                .suggest(name, known));
        };
        let global = &self.module.globals[index];
        let slots = self
            .statics
            .get(&index)
            .map(|&first| Root::Slots { first, is_const: global.modifiers.is_const });
        Ok(Place::new(global.ty, slots.unwrap_or(Root::Global(index))))
    }

    fn element(&mut self, mut whole: Place<'a>, expression: &Expr<'a>) -> Result<Place<'a>> {
        let span = expression.span;
        let (ty, count) = match whole.ty {
            Type::Array(element, count) => (*element, count),
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => {
                (Type::Numeric(scalar, Shape::Vector(columns)), rows)
            }
            Type::Numeric(scalar, shape) => (Type::Numeric(scalar, Shape::Scalar), shape.len()),
            other => return span.fail(Code::Type, format_args!("`{other}` has no elements")),
        };
        let given = self.value(expression)?;
        // An index in range is not negative, so rounding down truncates it.
        let index = if numeric(&given, span)?.0 == Scalar::Float {
            self.graph.floor(given.parts[0])
        } else {
            given.parts[0]
        };
        match self.graph.as_constant(index) {
            Some(index) if !(0.0..count as f64).contains(&index) && self.flow.is_certain() => {
                return span
                    .fail(Code::Type, format_args!("index {index} is outside `{}`", whole.ty));
            }
            Some(index) => {
                whole.offset = whole.component((index as usize).min(count - 1) * ty.len());
                whole.picks.clear();
            }
            None => {
                if !whole.picks.is_empty() {
                    whole = Place::new(whole.ty, Root::Temporary(self.load(&whole, span)?.parts));
                }
                whole.steps.push(Step { index, stride: ty.len(), count });
            }
        }
        Ok(Place { ty, ..whole })
    }

    pub(super) fn load(&mut self, place: &Place<'a>, span: Span) -> Result<Typed<'a>> {
        self.spend(place.steps.iter().fold(place.ty.len(), |work, it| work * it.count), span)?;
        self.graph.origin += 1;
        let parts = (0..place.ty.len())
            .map(|at| self.fetch(&place.root, place.component(at), &place.steps, None))
            .collect();
        Ok(Typed { ty: place.ty, parts })
    }

    /// `shift` is a number of registers to add to a parameter's.
    fn fetch(&mut self, root: &Root, at: usize, steps: &[Step], shift: Option<Value>) -> Value {
        let Some((step, rest)) = steps.split_first() else {
            return self.component(root, at, shift);
        };
        if let Some(registers) = self.register_stride(root, at, step) {
            let scaled = self.graph.scale(step.index, registers.into());
            let shift = shift.map_or(scaled, |it| self.graph.add(it, scaled));
            return self.fetch(root, at, rest, Some(shift));
        }
        self.searches += 1;
        let first = self.fetch(root, at, rest, shift);
        (1..step.count).fold(first, |earlier, element| {
            let candidate = self.fetch(root, at + element * step.stride, rest, shift);
            let beyond = self.graph.linear(step.index, 1.0, -(element as f64));
            self.graph.cmp(beyond, candidate, earlier)
        })
    }

    /// The registers between elements, if the hardware can index them: pixel shaders cannot.
    fn register_stride(&self, root: &Root, at: usize, step: &Step) -> Option<u16> {
        let (Root::Global(index), false) = (root, self.purpose == Purpose::Constant) else {
            return None;
        };
        let global = &self.module.globals[*index];
        let (first, second) = (global.cells[at], global.cells.get(at + step.stride)?);
        let is_numeric_parameter = !global.modifiers.is_static && !global.defaults.is_empty();
        (!self.is_pixel() && is_numeric_parameter && step.count > 1 && first.1 == second.1)
            .then(|| second.0 - first.0)
    }

    fn component(&mut self, root: &Root, at: usize, shift: Option<Value>) -> Value {
        let index = match root {
            Root::Slots { first, .. } => return self.state[first + at],
            Root::Temporary(parts) => return parts[at],
            Root::Global(index) => *index,
        };
        let global = &self.module.globals[index];
        let Some(&default) = global.defaults.get(at) else {
            return self
                .graph
                .node(Op::Object(Object { global: index as u32, element: at as u16 }), &[]);
        };
        if global.modifiers.is_static || self.purpose == Purpose::Constant {
            self.read_a_default |= !global.is_constant;
            return self.graph.constant(default);
        }
        let cell =
            Cell { global: index as u32, register: global.cells[at].0, lane: global.cells[at].1 };
        let value = match shift {
            // An index must be in a register of its own before it can be used.
            Some(shift) if matches!(self.graph[shift].op, Op::Indexed(_)) => {
                let copy = self.graph.node(Op::Copy, &[shift]);
                self.graph.node(Op::Indexed(cell), &[copy])
            }
            Some(shift) => self.graph.node(Op::Indexed(cell), &[shift]),
            None => self.graph.node(Op::Uniform(cell), &[]),
        };
        if matches!(global.ty.element(), Type::Numeric(Scalar::Bool, _)) {
            self.graph.nodes[value.node()].range = (0.0, 1.0);
        }
        value
    }

    /// Converts `value` to the place's type, stores it and gives it back.
    pub(super) fn store(
        &mut self,
        place: &Place<'a>,
        value: Typed<'a>,
        span: Span,
    ) -> Result<Typed<'a>> {
        let Root::Slots { first, is_const: false } = place.root else {
            return Err(span
                .fault(Code::Type, "this cannot be assigned to")
                .help("copy it to a variable that is not `const`"));
        };
        let value = self.convert(value, place.ty, span)?;
        self.spend(place.steps.iter().fold(value.parts.len(), |work, it| work * it.count), span)?;
        self.write(place, &value.parts, first, &place.steps, Value::ONE);
        Ok(value)
    }

    fn write(
        &mut self,
        place: &Place,
        parts: &[Value],
        first: usize,
        steps: &[Step],
        is_chosen: Value,
    ) {
        let Some((step, rest)) = steps.split_first() else {
            for (at, &part) in parts.iter().enumerate() {
                let slot = first + place.component(at);
                self.state[slot] = self.graph.select(is_chosen, part, self.state[slot]);
            }
            return;
        };
        self.searches += 1;
        for element in 0..step.count {
            let number = self.graph.constant(element as f64);
            let is_other = self.graph.differ(step.index, number);
            let is_chosen = self.graph.select(is_other, Value::ZERO, is_chosen);
            self.write(place, parts, first + element * step.stride, rest, is_chosen);
        }
    }
}

fn member<'a>(mut whole: Place<'a>, name: &str, span: Span) -> Result<Place<'a>> {
    let missing = |ty: Type| span.fault(Code::Name, format_args!("`{ty}` has no member `{name}`"));
    match whole.ty {
        Type::Numeric(scalar, shape) => match swizzle(name, shape) {
            Some(picks) => Ok(whole.pick(scalar, &picks)),
            None => Err(missing(whole.ty)),
        },
        Type::Struct(definition) => {
            for member in definition.members {
                if member.name == name {
                    return Ok(Place { ty: member.ty, ..whole });
                }
                whole.offset += member.ty.len();
            }
            Err(missing(whole.ty).suggest(name, definition.members.iter().map(|it| it.name)))
        }
        other => Err(missing(other)),
    }
}
