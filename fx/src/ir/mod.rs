//! The intermediate form: a graph of pure scalar operations, each stored once.
//!
//! A node's arguments come before it. There are no variables and no statements: a branch or a loop
//! is a node with several results, and code is placed in its arms or body only when it is emitted.
//! So repeated work is shared as the graph is built, and dead work is never reached.

mod arithmetic;
mod functions;

use cna_formats::effect::{Semantic, TextureShape};
use foldhash::HashMap;
use smallvec::SmallVec;

/// A node, or its negation: every instruction can negate an operand at no cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

pub type Values = SmallVec<[Value; 4]>;

impl Value {
    pub const ZERO: Self = Self::of(0);
    pub const ONE: Self = Self::of(1);

    pub const fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    pub fn negated_if(self, negate: bool) -> Self {
        if negate { -self } else { self }
    }
}

impl std::ops::Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        if self == Self::ZERO { self } else { Self(self.0 ^ 1) }
    }
}

/// A component of a parameter, by where it is packed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub global: u32,
    pub register: u16,
    pub lane: u8,
}

/// An element of a global variable that holds samplers or other objects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Object {
    pub global: u32,
    pub element: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lookup {
    Plain,
    Projected,
    Biased,
    Level,
    Gradients,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of an `f64` that is not negative.
    Constant(u64),
    /// A lane of one of the program's inputs.
    Input(u16, u8),
    Uniform(Cell),
    /// The cell that lies as many registers further on as the argument says.
    Indexed(Cell),
    Object(Object),
    Add,
    Mul,
    Min,
    Max,
    Abs,
    Saturate,
    Frac,
    Rcp,
    Rsq,
    Exp2,
    Log2,
    Pow,
    Sin,
    Cos,
    Acos,
    Atan2,
    Ddx,
    Ddy,
    /// The second argument if the first is at least 0, or else the third.
    Cmp,
    /// `t, b, a`: from `a` to `b` as `t` goes from 0 to 1.
    Lerp,
    /// The first half of the arguments with the second.
    Dot,
    /// Has three results.
    Normalize,
    /// Has four results. The arguments are the coordinates; then the extra `w`, or two gradients.
    Sample(Object, TextureShape, Lookup),
    /// `test, then.., otherwise..`, with the test of a `Cmp`. Has a result for each pair.
    Branch,
    /// `count, exit, first.., next..`. Has a result for each pair: what is carried when it ends.
    Loop(LoopId),
    /// Leaves the loop before a pass in which the argument is at least 0.
    Exit(LoopId),
    /// What a loop carries into the present pass.
    Carried(LoopId, u16),
    /// One result of the argument. Results that share a quotient by 4 are one vector.
    Result(u16),
    Copy,
    // Made only for code generation.
    Mad,
    Slt,
    Sge,
    /// `a, b, c, d, e`: `a * c + b * d + e`.
    Dot2Add,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopId {
    pub number: u32,
    /// How many loops lie around it.
    pub depth: u8,
}

#[derive(Debug, Clone)]
pub struct Node {
    pub op: Op,
    pub arguments: Values,
    /// Whether it depends on parameters and constants alone.
    pub is_uniform: bool,
    /// A bit for the depth of each loop whose passes change it.
    pub loops: u8,
    /// Bounds on its value.
    pub range: (f32, f32),
    /// Shared by the nodes that one vector operation made, which are likely to share a register.
    pub origin: u32,
}

#[derive(Debug, Clone)]
pub struct Graph {
    pub nodes: Vec<Node>,
    known: HashMap<(Op, Values), Value>,
    /// Whether to simplify. Constants are folded anyway, since the language needs that.
    pub optimize: bool,
    /// The origin of the next nodes.
    pub origin: u32,
}

impl Graph {
    pub fn new(optimize: bool) -> Self {
        let mut graph = Self { nodes: Vec::new(), known: HashMap::default(), optimize, origin: 0 };
        graph.constant(0.0);
        graph.constant(1.0);
        graph
    }

    /// The node for this operation, exactly as given.
    pub fn node(&mut self, op: Op, arguments: &[Value]) -> Value {
        let key = (op, Values::from_slice(arguments));
        if let Some(&value) = self.known.get(&key) {
            return value;
        }
        let loops = arguments.iter().fold(0, |loops, it| loops | self[*it].loops);
        let node = Node {
            op,
            arguments: key.1.clone(),
            is_uniform: match op {
                Op::Input(..)
                | Op::Indexed(_)
                | Op::Ddx
                | Op::Ddy
                | Op::Normalize
                | Op::Sample(..)
                | Op::Branch
                | Op::Loop(_)
                | Op::Exit(_)
                | Op::Carried(..) => false,
                _ => arguments.iter().all(|it| self[*it].is_uniform),
            },
            loops: match op {
                Op::Carried(id, _) | Op::Exit(id) => loops | 1 << id.depth,
                Op::Loop(id) => loops & !(1 << id.depth),
                _ => loops,
            },
            range: self.bound(op, arguments),
            origin: self.origin,
        };
        let value = Value::of(self.nodes.len());
        self.nodes.push(node);
        self.known.insert(key, value);
        value
    }

    /// Like [`node`](Self::node), for an operation whose two arguments may be swapped. They keep
    /// the source's order, which is the same in each lane of a vector.
    fn commutative(&mut self, op: Op, a: Value, b: Value) -> Value {
        let swapped = self.known.get(&(op, Values::from_slice(&[b, a]))).copied();
        swapped.unwrap_or_else(|| self.node(op, &[a, b]))
    }

    pub fn constant(&mut self, value: f64) -> Value {
        self.node(Op::Constant(value.abs().to_bits()), &[]).negated_if(value < 0.0)
    }

    pub fn as_constant(&self, value: Value) -> Option<f64> {
        let Op::Constant(bits) = self[value].op else {
            return None;
        };
        Some(if value.is_negated() { -f64::from_bits(bits) } else { f64::from_bits(bits) })
    }

    pub fn range(&self, value: Value) -> (f32, f32) {
        let (low, high) = self[value].range;
        if value.is_negated() { (-high, -low) } else { (low, high) }
    }

    fn bound(&self, op: Op, arguments: &[Value]) -> (f32, f32) {
        const ANY: (f32, f32) = (f32::NEG_INFINITY, f32::INFINITY);
        let range = |at: usize| self.range(arguments[at]);
        let (low, high) = match op {
            Op::Constant(bits) => (f64::from_bits(bits) as f32, f64::from_bits(bits) as f32),
            Op::Saturate | Op::Frac | Op::Slt | Op::Sge => (0.0, 1.0),
            Op::Pow if range(0).0 >= 0.0 && range(0).1 <= 1.0 && range(1).0 > 0.0 => (0.0, 1.0),
            Op::Abs | Op::Rsq | Op::Exp2 | Op::Pow => (0.0, ANY.1),
            Op::Rcp if range(0).0 >= 0.0 => (0.0, ANY.1),
            Op::Mul if range(0).0 >= 0.0 && range(1).0 >= 0.0 => (0.0, range(0).1 * range(1).1),
            Op::Mul | Op::Dot
                if arguments[..arguments.len() / 2] == arguments[arguments.len() / 2..] =>
            {
                (0.0, ANY.1)
            }
            Op::Add => (range(0).0 + range(1).0, range(0).1 + range(1).1),
            Op::Min => (range(0).0.min(range(1).0), range(0).1.min(range(1).1)),
            Op::Max => (range(0).0.max(range(1).0), range(0).1.max(range(1).1)),
            Op::Cmp => (range(1).0.min(range(2).0), range(1).1.max(range(2).1)),
            _ => ANY,
        };
        if low <= high { (low, high) } else { ANY }
    }

    /// Marks the nodes that `roots` need. Of a branch or loop, only the results in use count.
    /// `follow` says whether a node's arguments are needed.
    pub fn live(
        &self,
        roots: impl Iterator<Item = Value>,
        follow: impl Fn(&Node) -> bool,
    ) -> Vec<bool> {
        let mut live = vec![false; self.nodes.len()];
        let mut loops = HashMap::default();
        let mut pending: Vec<_> = roots.collect();
        while let Some(value) = pending.pop() {
            let node = &self[value];
            if std::mem::replace(&mut live[value.node()], true) || !follow(node) {
                continue;
            }
            match node.op {
                Op::Branch | Op::Loop(_) => pending.extend(node.controls()),
                Op::Carried(id, index) => pending.extend(
                    loops.get(&id).and_then(|it: &&Node| it.pair(index)).into_iter().flatten(),
                ),
                Op::Result(index) => {
                    let whole = &self[node.arguments[0]];
                    if let Op::Loop(id) = whole.op {
                        loops.insert(id, whole);
                    }
                    pending
                        .extend(whole.pair(index).into_iter().flatten().chain([node.arguments[0]]));
                }
                _ => pending.extend(&node.arguments),
            }
        }
        live
    }
}

impl Node {
    /// The arguments of a branch or loop that come before its pairs.
    pub fn controls(&self) -> &[Value] {
        &self.arguments[..if self.op == Op::Branch { 1 } else { 2 }]
    }

    /// The two arguments of a branch or loop that make one result.
    pub fn pair(&self, index: u16) -> Option<[Value; 2]> {
        matches!(self.op, Op::Branch | Op::Loop(_)).then_some(())?;
        let pairs = &self.arguments[self.controls().len()..];
        let (first, second) = pairs.split_at(pairs.len() / 2);
        Some([*first.get(usize::from(index))?, second[usize::from(index)]])
    }
}

impl std::ops::Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.node()]
    }
}

/// One register's worth of a shader's input or output.
#[derive(Debug, Clone)]
pub struct Varying {
    pub semantic: Semantic,
    pub centroid: bool,
    pub values: Values,
}

/// A shader.
#[derive(Debug, Clone)]
pub struct Program {
    pub graph: Graph,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// The pixel is discarded if any of these is negative.
    pub kills: Values,
}

impl Program {
    pub fn roots(&self) -> impl Iterator<Item = Value> {
        self.outputs.iter().flat_map(|it| &it.values).chain(&self.kills).copied()
    }
}
