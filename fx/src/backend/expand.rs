//! Rewrites the operations that a stage has no instruction for.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::Strategy;
use crate::ir::{Graph, Op, Program, Value, Values, Varying};

/// Abramowitz and Stegun, Handbook of Mathematical Functions, 4.4.45 and 4.4.47.
const ACOS: [f64; 4] = [-0.0187293, 0.0742610, -0.2121144, 1.5707288];
const ATAN: [f64; 5] = [0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660];

pub(super) fn expand(program: &Program, strategy: Strategy) -> Program {
    let old = &program.graph;
    let live = old.live(program.roots(), |_| true);
    let mut it = Expander { graph: Graph::new(old.optimize), strategy };
    let mut mapped = vec![Value::ZERO; live.len()];
    let map = |mapped: &[Value], values: &[Value]| -> Values {
        values.iter().map(|it| mapped[it.node()].negated_if(it.is_negated())).collect()
    };
    for (index, node) in old.nodes.iter().enumerate().filter(|it| live[it.0]) {
        it.graph.origin = node.origin;
        mapped[index] = it.operation(node.op, &map(&mapped, &node.arguments));
        if node.arguments.is_empty() {
            it.graph.nodes[mapped[index].node()].range = node.range;
        }
    }
    let outputs =
        program.outputs.iter().map(|it| Varying { values: map(&mapped, &it.values), ..*it });
    Program {
        graph: it.graph,
        inputs: program.inputs.clone(),
        outputs: outputs.collect(),
        kills: map(&mapped, &program.kills),
    }
}

struct Expander {
    graph: Graph,
    strategy: Strategy,
}

impl Expander {
    fn is_hoisted(&self, arguments: &[Value]) -> bool {
        self.strategy.hoists && arguments.iter().all(|it| self.graph[*it].is_uniform)
    }

    fn operation(&mut self, op: Op, arguments: &[Value]) -> Value {
        let model = self.strategy.model;
        if self.is_hoisted(arguments) {
            return self.graph.node(op, arguments);
        }
        let g = &mut self.graph;
        match (op, arguments) {
            (Op::Sin | Op::Cos, &[angle]) => {
                // `sincos` is defined from -pi to pi.
                let turns = g.linear(angle, 1.0 / TAU, 0.5);
                let fraction = g.unary(Op::Frac, turns);
                let reduced = g.linear(fraction, TAU, -PI);
                g.node(op, &[reduced])
            }
            (Op::Acos, &[x]) => {
                let size = g.abs(x);
                let (factor, rest) = (g.polynomial(size, &ACOS), g.sub(Value::ONE, size));
                let root = g.sqrt(rest);
                let angle = g.mul(factor, root);
                let opposite = g.linear(angle, -1.0, PI);
                self.choose(x, angle, opposite)
            }
            (Op::Atan2, &[y, x]) => self.atan2(y, x),
            (Op::Cmp, &[x, a, b]) => self.choose(x, a, b),
            (Op::Lerp, &[t, b, a]) if !model.is_pixel() => g.expanded_lerp(a, b, t),
            (Op::Saturate, &[x]) if !model.is_pixel() && model.major < 3 => {
                let (low, high) = g.range(x);
                let raised = if low >= 0.0 { x } else { g.node(Op::Max, &[x, Value::ZERO]) };
                if high <= 1.0 { raised } else { g.node(Op::Min, &[raised, Value::ONE]) }
            }
            (Op::Dot, &[a, b, c, d]) if !model.is_pixel() => g.sum_of_products(&[a, b], &[c, d]),
            _ => g.node(op, arguments),
        }
    }

    fn atan2(&mut self, y: Value, x: Value) -> Value {
        let g = &mut self.graph;
        let (rise, run) = (g.abs(y), g.abs(x));
        let (least, most) = (g.node(Op::Min, &[rise, run]), g.node(Op::Max, &[rise, run]));
        let slope = g.div(least, most);
        let square = g.mul(slope, slope);
        let factor = g.polynomial(square, &ATAN);
        let shallow = g.mul(slope, factor);
        let (steep, flatness) = (g.linear(shallow, -1.0, FRAC_PI_2), g.sub(run, rise));
        let forward = self.choose(flatness, shallow, steep);
        let backward = self.graph.linear(forward, -1.0, PI);
        let upward = self.choose(x, forward, backward);
        self.choose(y, upward, -upward)
    }

    /// `x >= 0 ? a : b`. Vertex shaders have no `cmp`, so there it is arithmetic.
    fn choose(&mut self, x: Value, a: Value, b: Value) -> Value {
        if self.strategy.model.is_pixel() || self.is_hoisted(&[x, a, b]) {
            return self.graph.node(Op::Cmp, &[x, a, b]);
        }
        // Weighing both sides by 0 or 1 is exact, where `b + t * (a - b)` is not.
        let (holds, fails) = (self.test(Op::Sge, x), self.test(Op::Slt, x));
        let g = &mut self.graph;
        if a == -b {
            let sign = g.linear(holds, 2.0, -1.0);
            return g.mul(a, sign);
        }
        if [a, b]
            .iter()
            .all(|&it| it != Value::ZERO && g.as_constant(it).is_some_and(|it| it.abs() < 1024.0))
        {
            return g.expanded_lerp(b, a, holds);
        }
        let otherwise = g.mul(fails, b);
        g.mad(holds, a, otherwise)
    }

    fn test(&mut self, op: Op, x: Value) -> Value {
        if self.is_hoisted(&[x]) {
            let holds =
                if op == Op::Sge { [Value::ONE, Value::ZERO] } else { [Value::ZERO, Value::ONE] };
            return self.graph.cmp(x, holds[0], holds[1]);
        }
        let sum =
            self.graph.matches(x, Op::Add).map(|it| it.map(|it| it.negated_if(x.is_negated())));
        self.graph.node(op, &sum.map_or([x, Value::ZERO], |[a, b]| [a, -b]))
    }
}
