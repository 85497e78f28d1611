//! Puts geometry where Direct3D 9 does.
//!
//! Its pixel centres lie at whole coordinates, so the viewport moves by half a pixel. Clipping to
//! that viewport would cut the left and top samples off the first pixels, so it is also made twice
//! as large, positions are halved to match, which is exact, and the scissor does the cutting.
//!
//! Depth bias is added to positions too, since the unit of the hardware's own varies.

use cna_render::DrawState;
use naga::{BinaryOperator as Op, Block, Expression, Handle, Span, Statement};

use crate::commands::Viewport;

/// What is done to the position that a vertex shader returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Placement {
    is_halved: bool,
    /// The bits of what is added to z / w.
    depth_bias: u32,
}

impl Placement {
    pub fn new(state: &DrawState, depth_bias: f32, largest_viewport: u32) -> (Self, Viewport) {
        let is_halved = state.viewport.size.iter().all(|side| 2 * side <= largest_viewport);
        let (origin, size) = (state.viewport.origin, state.viewport.size.map(|it| it as f32));
        let margin = size.map(|side| if is_halved { 0.5 * side } else { 0.0 });
        let mut viewport = Viewport {
            origin: [0, 1].map(|at| origin[at] as f32 + 0.5 - margin[at]),
            size: [0, 1].map(|at| size[at] + 2.0 * margin[at]),
            depth_range: state.depth_range,
        };
        let [near, far] = state.depth_range;
        let mut in_clip_space = depth_bias / (far - near);
        if !in_clip_space.is_finite() {
            viewport.depth_range = state.depth_range.map(|it| (it + depth_bias).clamp(0.0, 1.0));
            in_clip_space = 0.0;
        }
        (Self { is_halved, depth_bias: in_clip_space.to_bits() }, viewport)
    }

    /// Changes a valid module's vertex entry point.
    pub fn apply(self, module: &mut naga::Module) {
        let is_position = |binding: &Option<naga::Binding>| {
            matches!(binding, Some(naga::Binding::BuiltIn(naga::BuiltIn::Position { .. })))
        };
        for entry in
            module.entry_points.iter_mut().filter(|it| it.stage == naga::ShaderStage::Vertex)
        {
            let naga::Function { result: Some(result), expressions, body, .. } =
                &mut entry.function
            else {
                continue;
            };
            let members = match &module.types[result.ty].inner {
                naga::TypeInner::Struct { members, .. } => &members[..],
                _ => &[],
            };
            rewrite_returns(body, &mut |value, block| {
                let mut builder = Builder { expressions, block };
                if members.is_empty() {
                    return self.place(&mut builder, value, result.ty);
                }
                let member = |(index, member): (u32, &naga::StructMember)| {
                    let part = builder.add(Expression::AccessIndex { base: value, index });
                    match is_position(&member.binding) {
                        true => self.place(&mut builder, part, member.ty),
                        false => part,
                    }
                };
                let components = (0..).zip(members).map(member).collect();
                builder.add(Expression::Compose { ty: result.ty, components })
            });
        }
    }

    fn place(self, builder: &mut Builder<'_>, base: Value, ty: Handle<naga::Type>) -> Value {
        let [x, y, mut z, w] =
            [0, 1, 2, 3].map(|index| builder.add(Expression::AccessIndex { base, index }));
        let scale = builder.number(if self.is_halved { 0.5 } else { 1.0 });
        let [x, y] = [x, y].map(|it| builder.binary(Op::Multiply, it, scale));
        let bias = f32::from_bits(self.depth_bias);
        if bias != 0.0 {
            let (zero, bias) = (builder.number(0.0), builder.number(bias));
            let step = builder.binary(Op::Multiply, bias, w);
            let biased = builder.binary(Op::Add, z, step);
            // The bias comes after clipping, so it must not push a visible vertex out.
            let (fun, arg1, arg2) = (naga::MathFunction::Clamp, Some(zero), Some(w));
            let accept = builder.add(Expression::Math { fun, arg: biased, arg1, arg2, arg3: None });
            let above = builder.binary(Op::GreaterEqual, z, zero);
            let below = builder.binary(Op::LessEqual, z, w);
            let condition = builder.binary(Op::LogicalAnd, above, below);
            z = builder.add(Expression::Select { condition, accept, reject: biased });
        }
        builder.add(Expression::Compose { ty, components: vec![x, y, z, w] })
    }
}

type Value = Handle<Expression>;

struct Builder<'a> {
    expressions: &'a mut naga::Arena<Expression>,
    block: &'a mut Block,
}

impl Builder<'_> {
    fn number(&mut self, value: f32) -> Value {
        self.expressions.append(Expression::Literal(naga::Literal::F32(value)), Span::UNDEFINED)
    }

    fn add(&mut self, expression: Expression) -> Value {
        let value = self.expressions.append(expression, Span::UNDEFINED);
        let emit = Statement::Emit(self.expressions.range_from(value.index()));
        self.block.push(emit, Span::UNDEFINED);
        value
    }

    fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }
}

/// `rewrite` adds what computes the new value to the block that it is given.
fn rewrite_returns(block: &mut Block, rewrite: &mut impl FnMut(Value, &mut Block) -> Value) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        match &mut statement {
            Statement::Return { value: Some(value) } => *value = rewrite(*value, block),
            Statement::Block(body) | Statement::Loop { body, .. } => rewrite_returns(body, rewrite),
            Statement::If { accept, reject, .. } => {
                rewrite_returns(accept, rewrite);
                rewrite_returns(reject, rewrite);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|it| rewrite_returns(&mut it.body, rewrite));
            }
            _ => {}
        }
        block.push(statement, span);
    }
}
