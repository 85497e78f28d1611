//! Chooses a scalar instruction for each node, fusing `mad`, saturation and modifiers into it.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::Strategy;
use crate::ir::{Graph, Op, Program, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operand {
    pub value: Value,
    /// Whether the node's sign is dropped before the value's own is applied.
    pub absolute: bool,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self { value, absolute: false }
    }
}

pub type Operands = SmallVec<[Operand; 4]>;
/// An operand for each lane of a vector instruction that is in use.
pub type Lanes = [Option<Operand>; 4];

pub fn lanes_of(operands: &[Operand]) -> Lanes {
    std::array::from_fn(|lane| operands.get(lane).copied())
}

/// A scalar instruction, a texture read, or a whole branch or loop.
#[derive(Debug, Clone)]
pub struct Unit {
    pub op: Op,
    pub saturate: bool,
    pub operands: Operands,
    /// For each vector of a branch's or loop's results, the two vectors that make it.
    pub pairs: Vec<[Lanes; 2]>,
}

impl Unit {
    /// Whether one instruction can do four of these.
    pub fn is_lanewise(&self) -> bool {
        use Op::*;
        matches!(
            self.op,
            Add | Mul | Mad | Min | Max | Abs | Frac | Cmp | Lerp | Slt | Sge | Copy | Ddx | Ddy
        )
    }

    /// The operands of a unit that is not lanewise, as the registers that it reads.
    pub fn vectors(&self) -> SmallVec<[Lanes; 3]> {
        use crate::ir::Lookup;
        let all = &self.operands[..];
        let width = match self.op {
            Op::Dot => all.len() / 2,
            Op::Dot2Add => 2,
            Op::Sample(_, _, Lookup::Gradients) => all.len() / 3,
            Op::Normalize | Op::Sample(_, _, Lookup::Plain) => all.len(),
            Op::Sample(..) => {
                let mut coordinates = lanes_of(&all[..all.len() - 1]);
                coordinates[3] = all.last().copied();
                return [coordinates].into_iter().collect();
            }
            _ => 1,
        };
        all.chunks(width)
            .map(|it| if let [lone] = *it { [Some(lone); 4] } else { lanes_of(it) })
            .collect()
    }
}

pub struct Selection<'p> {
    pub program: &'p Program,
    pub(super) strategy: Strategy,
    /// By node.
    pub units: Vec<Option<Unit>>,
    pub outputs: Vec<Lanes>,
    pub kill: Option<Lanes>,
    /// The nodes that are read and are in a register without any instruction.
    pub leaves: Vec<Value>,
}

impl Selection<'_> {
    /// The unit that must come before `value` is read.
    pub fn producer(&self, value: Value) -> Option<usize> {
        let node = &self.program.graph[value];
        match node.op {
            Op::Result(_) | Op::Indexed(_) => self.producer(node.arguments[0]),
            _ => self.units[value.node()].is_some().then_some(value.node()),
        }
    }
}

struct Selector<'p> {
    graph: &'p Graph,
    strategy: Strategy,
    /// How often each node is read: at all, and by an addition.
    uses: Vec<(u32, u32)>,
    /// The results in use, by the node of their branch or loop.
    results: HashSet<(usize, u16)>,
}

pub(super) fn select(program: &Program, strategy: Strategy) -> Selection<'_> {
    let graph = &program.graph;
    let live = graph.live(program.roots(), |node| !(strategy.hoists && node.is_uniform));
    let mut it =
        Selector { graph, strategy, uses: vec![(0, 0); live.len()], results: HashSet::default() };
    let mut loops = foldhash::HashMap::default();
    program.roots().for_each(|root| it.uses[root.node()].0 += 1);
    for (index, node) in graph.nodes.iter().enumerate().rev().filter(|it| live[it.0]) {
        match node.op {
            Op::Loop(id) => drop(loops.insert(id, index)),
            Op::Result(at) => drop(it.results.insert((node.arguments[0].node(), at))),
            Op::Carried(id, at) => it.results.extend(loops.get(&id).map(|&whole| (whole, at))),
            _ => {}
        }
        for argument in &node.arguments {
            it.uses[argument.node()].0 += 1;
            it.uses[argument.node()].1 += u32::from(node.op == Op::Add);
        }
    }

    let vector = |values: &[Value]| lanes_of(&it.operands(values));
    let outputs: Vec<_> = program.outputs.iter().map(|it| vector(&it.values)).collect();
    let kill = (!program.kills.is_empty())
        .then(|| vector(&Vec::from_iter(program.kills.iter().copied().cycle().take(4))));
    let mut needed = vec![false; live.len()];
    outputs.iter().chain(&kill).flatten().flatten().for_each(|it| needed[it.value.node()] = true);
    let (mut units, mut leaves) = (vec![None; live.len()], Vec::new());
    for index in (0..live.len()).rev() {
        let (value, node) = (Value::of(index), &graph.nodes[index]);
        if !needed[index] {
            continue;
        }
        if it.is_leaf(value) {
            leaves.push(value);
            if matches!(node.op, Op::Result(_) | Op::Indexed(_)) {
                needed[node.arguments[0].node()] = true;
            }
            continue;
        }
        let unit = it.unit(value);
        unit.operands
            .iter()
            .chain(unit.pairs.iter().flatten().flatten().flatten())
            .for_each(|it| needed[it.value.node()] = true);
        units[index] = Some(unit);
    }
    Selection { program, strategy, units, outputs, kill, leaves }
}

impl Selector<'_> {
    fn is_leaf(&self, value: Value) -> bool {
        let node = &self.graph[value];
        node.arguments.is_empty()
            || matches!(node.op, Op::Result(_) | Op::Indexed(_))
            || self.strategy.hoists && node.is_uniform
    }

    fn operand(&self, value: Value) -> Operand {
        match self.graph.matches(value, Op::Abs) {
            Some([inner])
                if self.strategy.model.major == 3
                    && !self.is_leaf(value)
                    && self.graph.as_constant(inner).is_none() =>
            {
                Operand { value: inner.positive().negated_if(value.is_negated()), absolute: true }
            }
            _ => value.into(),
        }
    }

    fn operands(&self, values: &[Value]) -> Operands {
        values.iter().map(|it| self.operand(*it)).collect()
    }

    /// The arguments of `value`, if it is this operation and its one reader may absorb it.
    fn absorbable<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        let (uses, additions) = self.uses[value.node()];
        let is_free = uses == 1 || op == Op::Mul && uses == additions;
        self.graph
            .matches(value, op)
            .filter(|_| self.graph.optimize && is_free && !self.is_leaf(value))
    }

    fn unit(&self, value: Value) -> Unit {
        let node = &self.graph[value];
        let plain = |op, values: &[Value]| Unit {
            op,
            saturate: false,
            operands: self.operands(values),
            pairs: Vec::new(),
        };
        // Branches compare two operands, so the subtraction that makes the test is not needed.
        let comparison = |test: Value| {
            self.absorbable(test, Op::Add).map_or([test, Value::ZERO], |[a, b]| {
                [a, -b].map(|it| it.negated_if(test.is_negated()))
            })
        };
        match (node.op, &node.arguments[..]) {
            (Op::Add, &[a, b]) => {
                let fused = |sum: Value, rest: Value| {
                    let sign = |it: Value| it.negated_if(sum.is_negated());
                    let mad = self
                        .absorbable(sum, Op::Mul)
                        .map(|[a, b]| plain(Op::Mad, &[a, sign(b), rest]));
                    mad.or_else(|| {
                        self.absorbable(sum, Op::Dot)
                            .map(|[a, b, c, d]| plain(Op::Dot2Add, &[a, b, sign(c), sign(d), rest]))
                    })
                };
                fused(a, b).or_else(|| fused(b, a)).unwrap_or_else(|| plain(Op::Add, &[a, b]))
            }
            (Op::Dot, &[a, b, c, d]) => plain(Op::Dot2Add, &[a, b, c, d, Value::ZERO]),
            (Op::Saturate, &[x]) => {
                use Op::*;
                let can_saturate = matches!(
                    self.graph[x].op,
                    Add | Mul | Min | Max | Abs | Rcp | Rsq | Exp2 | Log2 | Pow | Cmp | Lerp | Dot
                );
                let absorbs = can_saturate
                    && self.graph.optimize
                    && !x.is_negated()
                    && self.uses[x.node()].0 == 1
                    && !self.is_leaf(x);
                Unit { saturate: true, ..if absorbs { self.unit(x) } else { plain(Copy, &[x]) } }
            }
            (Op::Exit(_), &[test]) => plain(node.op, &comparison(test)),
            (Op::Branch | Op::Loop(_), all) => {
                let side = |first: usize, side: usize| {
                    std::array::from_fn(|lane| {
                        let index = (first + lane) as u16;
                        node.pair(index)
                            .filter(|_| self.results.contains(&(value.node(), index)))
                            .map(|it| self.operand(it[side]))
                    })
                };
                let pairs = (0..(all.len() - node.controls().len()) / 2)
                    .step_by(4)
                    .map(|first| [side(first, 0), side(first, 1)]);
                let controls =
                    if node.op == Op::Branch { comparison(all[0]) } else { [all[0], all[1]] };
                Unit { pairs: pairs.collect(), ..plain(node.op, &controls) }
            }
            (op, arguments) => plain(op, arguments),
        }
    }
}
