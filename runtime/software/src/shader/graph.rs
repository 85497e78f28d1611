//! A pair of shaders as a list of scalar operations, each of which names its operands.
//!
//! Both sides of a branch are computed for every lane and then selected from, so only loops need
//! values that change. Booleans are 0 and 1.

use std::collections::HashMap;

use cna_formats::effect::{Stage, TextureShape};

/// A node, by its place in the list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An operation on up to three numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    Copy,
    Neg,
    Abs,
    Saturate,
    Floor,
    Round,
    Fract,
    Rcp,
    Rsq,
    Exp,
    Log,
    Sin,
    Cos,
    Ddx,
    Ddy,
    Add,
    Sub,
    Mul,
    Min,
    Max,
    Lt,
    Ge,
    Eq,
    Mad,
    /// `b` where `a` is not 0, and else `c`.
    Select,
    /// `b` where `a` is 0 or more, and else `c`.
    Cmp,
}

impl Op {
    /// Whether its first two operands can change places.
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::Mad | Self::Min | Self::Max | Self::Eq)
    }

    /// The result for operands that are the same in every lane.
    #[inline]
    pub fn evaluate(self, [a, b, c]: [f32; 3]) -> f32 {
        match self {
            Self::Copy => a,
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::Saturate if a > 0.0 => a.min(1.0),
            Self::Saturate | Self::Ddx | Self::Ddy => 0.0,
            Self::Floor => a.floor(),
            Self::Round => a.round(),
            Self::Fract => a - a.floor(),
            Self::Rcp | Self::Rsq if a == 0.0 => f32::MAX,
            Self::Log if a == 0.0 => f32::MIN,
            Self::Rcp => 1.0 / a,
            Self::Rsq => 1.0 / a.abs().sqrt(),
            Self::Exp => a.exp2(),
            Self::Log => a.abs().log2(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Lt => (a < b).into(),
            Self::Ge => (a >= b).into(),
            Self::Eq => (a == b).into(),
            Self::Mad => a * b + c,
            Self::Select if a != 0.0 => b,
            Self::Cmp if a >= 0.0 => b,
            Self::Select | Self::Cmp => c,
        }
    }
}

/// What the fixed stages give a shader. They fill its first columns, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    /// A component of the attribute with this place in the vertex input.
    Attribute(usize, usize),
    /// A value of the vertex shader, at the pixel's centre.
    Varying(Value),
    /// The same, at a place in the pixel that is covered.
    Centroid(Value),
    /// The pixel's column or row.
    Position(usize),
    /// 1 for a clockwise triangle, and else -1.
    Face,
}

/// How a texture read chooses its level, and which operands follow the coordinates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Detail {
    /// From the neighbouring pixels.
    Implicit,
    /// The same, plus one operand.
    Biased,
    /// One operand is the level.
    Level,
    /// The coordinates' changes across, and then down.
    Gradients,
}

/// A read of four numbers from memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fetch {
    /// The constant register that is as far from this one as the operand says.
    Constant(u16),
    /// A texture, by its sampler's place among the declared ones.
    Texture(usize, TextureShape, Detail),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Node {
    /// The bits of a number.
    Literal(u32),
    /// A component of a constant register. `shift` is uniform, and is added to its number.
    Constant {
        stage: Stage,
        register: u16,
        lane: u8,
        shift: Value,
    },
    Input(Input),
    Math(Op, [Value; 3]),
    Fetch(Stage, Fetch, Vec<Value>),
    /// A component of a fetch.
    Part(Value, usize),
    /// What a loop changes, with its first value.
    Variable(Value),
    /// Sets a variable: the variable, the lanes to set and the value.
    Store([Value; 3]),
    /// Opens a region whose results matter only where this is true.
    If(Value),
    /// Opens a region that repeats this often, or until the variable is false everywhere.
    Loop(u32, Value),
    /// Closes this region.
    End(Value),
}

impl Node {
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Literal(_) | Self::Input(_) | Self::End(_) => &[],
            Self::Math(_, values) | Self::Store(values) => values,
            Self::Fetch(.., values) => values,
            Self::Constant { shift: value, .. }
            | Self::Part(value, _)
            | Self::Variable(value)
            | Self::If(value)
            | Self::Loop(_, value) => std::slice::from_ref(value),
        }
    }
}

pub struct Entry {
    pub node: Node,
    /// Whether it is the same throughout a draw.
    pub uniform: bool,
    /// The innermost region that it is computed in.
    pub region: Option<Value>,
}

pub struct Graph {
    entries: Vec<Entry>,
    known: HashMap<Node, Value>,
    open: Vec<Value>,
}

impl std::ops::Index<Value> for Graph {
    type Output = Entry;

    fn index(&self, value: Value) -> &Entry {
        &self.entries[value.index()]
    }
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self { entries: Vec::new(), known: HashMap::new(), open: Vec::new() };
        graph.literal(0.0);
        graph.literal(1.0);
        graph
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.entries.len() as u32).map(Value)
    }

    /// Adds a node whose place matters.
    pub fn push(&mut self, node: Node) -> Value {
        let uniform = match &node {
            Node::Literal(_) | Node::Constant { .. } => true,
            Node::Math(_, operands) => operands.iter().all(|&it| self[it].uniform),
            _ => false,
        };
        let is_hoisted = uniform || matches!(node, Node::Input(_));
        let region = self.open.last().copied().filter(|_| !is_hoisted);
        self.entries.push(Entry { node, uniform, region });
        Value(self.entries.len() as u32 - 1)
    }

    /// Adds a node, unless an equal one is sure to have been computed.
    pub fn intern(&mut self, node: Node) -> Value {
        match self.known.get(&node) {
            Some(&known) if self[known].region.is_none_or(|it| self.open.contains(&it)) => known,
            _ => {
                let value = self.push(node.clone());
                self.known.insert(node, value);
                value
            }
        }
    }

    pub fn open(&mut self, node: Node) {
        let region = self.push(node);
        self.open.push(region);
    }

    pub fn close(&mut self) {
        let region = self.open.pop().expect("a region is open");
        self.push(Node::End(region));
    }

    /// The value that a variable has now.
    pub fn load(&mut self, variable: Value) -> Value {
        self.push(Node::Math(Op::Copy, [variable, Value::ZERO, Value::ZERO]))
    }

    pub fn fetch(&mut self, stage: Stage, fetch: Fetch, operands: Vec<Value>) -> [Value; 4] {
        let fetch = self.intern(Node::Fetch(stage, fetch, operands));
        [0, 1, 2, 3].map(|lane| self.intern(Node::Part(fetch, lane)))
    }

    pub fn literal(&mut self, number: f32) -> Value {
        self.intern(Node::Literal(number.to_bits()))
    }

    pub fn number(&self, value: Value) -> Option<f32> {
        match self[value].node {
            Node::Literal(bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    pub fn unary(&mut self, op: Op, a: Value) -> Value {
        self.math(op, [a, Value::ZERO, Value::ZERO])
    }

    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.math(op, [a, b, Value::ZERO])
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.binary(Op::Sub, Value::ONE, a)
    }

    pub fn math(&mut self, op: Op, mut operands: [Value; 3]) -> Value {
        if let [Some(a), Some(b), Some(c)] = operands.map(|it| self.number(it)) {
            return self.literal(op.evaluate([a, b, c]));
        }
        if op.commutes() {
            operands[..2].sort_by_key(|&it| (self.number(it).is_some(), self[it].uniform, it));
        }
        self.simplify(op, operands).unwrap_or_else(|| self.intern(Node::Math(op, operands)))
    }

    /// A cheaper form of an operation. Of operands that commute, the more constant is second.
    fn simplify(&mut self, op: Op, [a, b, c]: [Value; 3]) -> Option<Value> {
        use Op::*;
        let [negated_a, negated_b] = [a, b].map(|value| match self[value].node {
            Node::Math(Neg, [inner, ..]) => Some(inner),
            _ => None,
        });
        Some(match (op, self.number(b), negated_a, negated_b) {
            (Neg, _, Some(inner), _) => inner,
            (Saturate, ..) if matches!(self[a].node, Node::Math(Saturate, _)) => a,
            (Add | Sub, Some(0.0), ..) | (Mul, Some(1.0), ..) => a,
            (Mul, Some(0.0), ..) => Value::ZERO,
            (Mul, _, Some(a), Some(b)) => self.binary(Mul, a, b),
            (Mad, _, Some(a), Some(b)) => self.math(Mad, [a, b, c]),
            (Add, _, _, Some(b)) => self.binary(Sub, a, b),
            (Add, _, Some(a), _) => self.binary(Sub, b, a),
            (Sub, _, _, Some(b)) => self.binary(Add, a, b),
            (Mad, Some(0.0), ..) => c,
            (Mad, Some(1.0), ..) => self.binary(Add, a, c),
            (Mad, ..) if self.number(c) == Some(0.0) => self.binary(Mul, a, b),
            (Mad, ..) if self[a].uniform && self[b].uniform => {
                let product = self.binary(Mul, a, b);
                self.binary(Add, product, c)
            }
            (Mul | Mad, _, Some(a), _) if self[b].uniform && !self[a].uniform => {
                let negated = self.unary(Neg, b);
                self.math(op, [a, negated, c])
            }
            (Select | Cmp, ..) if b == c => b,
            (Select | Cmp, ..) => match op.evaluate([self.number(a)?, 1.0, 0.0]) {
                0.0 => c,
                _ => b,
            },
            _ => return None,
        })
    }
}
