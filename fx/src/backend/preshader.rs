//! Translates arithmetic on parameters into a preshader.

use cna_formats::effect::{Bank, Constant, Place, Preshader, RegisterSet, Step, StepOp};
use foldhash::HashMap;

use super::constants::register_counts;
use crate::ir::{Cell, Graph, Op, Value};
use crate::lower::Global;

/// `outputs` has each value with its position among the components of the constant registers.
pub fn build(globals: &[Global], graph: &Graph, outputs: &[(u32, Value)]) -> Preshader {
    let live = graph.live(outputs.iter().map(|it| it.1), |_| true);
    let values = || (0..live.len()).filter(|&it| live[it]).map(Value::of);
    let mut it = Builder {
        graph,
        out: Preshader::default(),
        bases: HashMap::default(),
        places: HashMap::default(),
        temps: 0,
    };
    // The largest come first, as MojoShader expects of an array that chooses a shader.
    let mut counts = Vec::from_iter(register_counts(globals, graph, values()));
    counts.sort_by_key(|it| std::cmp::Reverse(it.1));
    let mut first = 0u16;
    for (global, count) in counts {
        it.bases.insert(global, first);
        it.out.inputs.push(Constant {
            declaration: globals[global as usize].packed.clone(),
            set: RegisterSet::Float,
            first,
            count,
        });
        first = first.saturating_add(count);
    }
    for value in values() {
        let place = it.compute(value);
        it.places.insert(value, place);
    }
    let sources: Vec<_> = outputs.iter().map(|output| it.place(output.1)).collect();
    // The step that makes a temporary which nothing else reads can write the output itself.
    let mut readers = vec![0; it.temps as usize];
    for place in it.out.steps.iter().flat_map(|it| &it.sources).chain(&sources) {
        for (bank, offset) in place.relative.into_iter().chain([(place.bank, place.offset)]) {
            readers
                .get_mut(offset as usize)
                .filter(|_| bank == Bank::Temp)
                .into_iter()
                .for_each(|count| *count += 1);
        }
    }
    for (&(offset, _), source) in outputs.iter().zip(sources) {
        let destination = Bank::Output.at(offset);
        match source.bank {
            Bank::Temp if readers[source.offset as usize] == 1 => {
                it.out.steps[source.offset as usize].destination = destination
            }
            _ => it.out.steps.push(Step {
                op: StepOp::Mov,
                width: 1,
                scalar_first: false,
                sources: vec![source],
                destination,
            }),
        }
    }
    it.out
}

struct Builder<'g> {
    graph: &'g Graph,
    out: Preshader,
    /// The first input register of each parameter.
    bases: HashMap<u32, u16>,
    places: HashMap<Value, Place>,
    temps: u32,
}

impl Builder<'_> {
    fn step(&mut self, op: StepOp, sources: &[Place]) -> Place {
        let destination = Bank::Temp.at(self.temps);
        self.temps += 1;
        self.out.steps.push(Step {
            op,
            width: 1,
            scalar_first: false,
            sources: sources.to_vec(),
            destination,
        });
        destination
    }

    fn literal(&mut self, value: f64) -> Place {
        self.out.literals.push(value);
        Bank::Literal.at(self.out.literals.len() as u32 - 1)
    }

    fn place(&mut self, value: Value) -> Place {
        if let Some(&place) = self.places.get(&value) {
            return place;
        }
        let place = match self.graph.as_constant(value) {
            Some(number) => self.literal(number),
            None => self.step(StepOp::Neg, &[self.places[&value.positive()]]),
        };
        self.places.insert(value, place);
        place
    }

    fn input(&self, cell: Cell) -> Place {
        Bank::Input.at(4 * (u32::from(self.bases[&cell.global]) + u32::from(cell.register))
            + u32::from(cell.lane))
    }

    fn abs(&mut self, x: Place) -> Place {
        let negated = self.step(StepOp::Neg, &[x]);
        self.step(StepOp::Max, &[x, negated])
    }

    fn log_abs(&mut self, x: Place) -> Place {
        let size = self.abs(x);
        self.step(StepOp::Log, &[size])
    }

    /// Direct3D takes `Exp` and `Log` to base 2 and MojoShader to base e, so they are used only in
    /// ways that give one answer in any base.
    fn power(&mut self, base: Place, exponent: Place) -> Place {
        let logarithm = self.log_abs(base);
        let product = self.step(StepOp::Mul, &[logarithm, exponent]);
        self.step(StepOp::Exp, &[product])
    }

    fn compute(&mut self, value: Value) -> Place {
        let node = &self.graph[value];
        let arguments: Vec<_> = node.arguments.iter().map(|it| self.place(*it)).collect();
        let op = match (node.op, &arguments[..]) {
            (Op::Constant(_), _) => return self.place(value),
            (Op::Uniform(cell), _) => return self.input(cell),
            (Op::Indexed(cell), &[index]) => {
                return Place { relative: Some((index.bank, index.offset)), ..self.input(cell) };
            }
            (Op::Abs, &[x]) => return self.abs(x),
            (Op::Saturate, &[x]) => {
                let [zero, one] = [Value::ZERO, Value::ONE].map(|it| self.place(it));
                let raised = self.step(StepOp::Max, &[x, zero]);
                return self.step(StepOp::Min, &[raised, one]);
            }
            (Op::Pow, &[base, exponent]) => return self.power(base, exponent),
            (Op::Exp2, &[exponent]) => {
                let two = self.literal(2.0);
                return self.power(two, exponent);
            }
            (Op::Log2, &[x]) => {
                let two = self.literal(2.0);
                let (logarithm, unit) = (self.log_abs(x), self.step(StepOp::Log, &[two]));
                let factor = self.step(StepOp::Rcp, &[unit]);
                return self.step(StepOp::Mul, &[logarithm, factor]);
            }
            (Op::Lerp, &[t, b, a]) => {
                let back = self.step(StepOp::Neg, &[a]);
                let span = self.step(StepOp::Add, &[b, back]);
                let part = self.step(StepOp::Mul, &[span, t]);
                return self.step(StepOp::Add, &[part, a]);
            }
            (Op::Copy, _) => StepOp::Mov,
            (Op::Add, _) => StepOp::Add,
            (Op::Mul, _) => StepOp::Mul,
            (Op::Min, _) => StepOp::Min,
            (Op::Max, _) => StepOp::Max,
            (Op::Frac, _) => StepOp::Frc,
            (Op::Rcp, _) => StepOp::Rcp,
            // MojoShader's `Rsq` does not drop the sign.
            (Op::Rsq, &[x]) if self.graph.range(node.arguments[0]).0 < 0.0 => {
                let size = self.abs(x);
                return self.step(StepOp::Rsq, &[size]);
            }
            (Op::Rsq, _) => StepOp::Rsq,
            (Op::Sin, _) => StepOp::Sin,
            (Op::Cos, _) => StepOp::Cos,
            (Op::Acos, _) => StepOp::Acos,
            (Op::Atan2, _) => StepOp::Atan2,
            (Op::Cmp, _) => StepOp::Cmp,
            (Op::Dot, all) => {
                let (a, b) = all.split_at(all.len() / 2);
                let products: Vec<_> =
                    a.iter().zip(b).map(|(&a, &b)| self.step(StepOp::Mul, &[a, b])).collect();
                return products[1..]
                    .iter()
                    .fold(products[0], |sum, &it| self.step(StepOp::Add, &[sum, it]));
            }
            (op, _) => unreachable!("{op:?} is never uniform"),
        };
        self.step(op, &arguments)
    }
}
