//! Turns the part of a [`Graph`] that a stage needs into steps over numbered columns.

use std::collections::HashMap;

use cna_formats::effect::{Constants, Stage};
use cna_render::Result;

use super::graph::{Fetch, Graph, Input, Node, Op, Value};
use super::lower::fault;
use super::machine::PITCH;
use super::operations::{FORMS, Operation, Place};
use super::order::{last_uses, order};

/// The most values that may be needed at once. Direct3D's registers hold a few hundred.
const MAX_COLUMNS: u32 = 4096;
/// A branch that is worth fewer operations costs less than the test that would skip it.
const SHORTEST_SKIP: usize = 5;
const FETCH_COST: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Column(u32),
    Uniform(u32),
}

#[derive(Debug)]
pub struct FetchStep {
    pub stage: Stage,
    pub fetch: Fetch,
    pub operands: Vec<u32>,
    pub results: [u32; 4],
}

#[derive(Debug)]
pub enum Step {
    Math(Vec<Operation>),
    Fetch(Box<FetchStep>),
    /// Skips this many steps if the operand is 0 everywhere.
    Skip(Operand, usize),
    /// Starts a loop of this many passes.
    Enter(u32),
    /// Goes back, unless the passes are over or the column is 0 everywhere.
    Repeat {
        running: u32,
        steps: usize,
        cost: usize,
    },
}

impl Operand {
    fn place(self) -> (Place, u32) {
        match self {
            Self::Column(column) => (Place::Column, column * PITCH as u32),
            Self::Uniform(uniform) => (Place::Uniform, uniform),
        }
    }
}

/// One stage, ready to run.
#[derive(Debug, Default)]
pub struct Code {
    /// What the first columns must hold.
    pub inputs: Vec<Input>,
    pub steps: Vec<Step>,
    /// The column of each value that was asked for.
    pub outputs: Vec<u32>,
    pub columns: u32,
    /// Roughly how many additions it is worth, counting one pass of each loop.
    pub cost: usize,
}

#[derive(Debug)]
enum UniformStep {
    Literal(f32),
    Constant(Stage, u16, u8),
    Shifted(Stage, u16, u8, u32),
    Math(Op, [u32; 3]),
}

/// What is computed once for a draw. Each step makes one uniform.
#[derive(Debug, Default)]
pub struct Uniforms {
    steps: Vec<UniformStep>,
    places: HashMap<Value, u32>,
}

impl Uniforms {
    /// Adds a value whose operands have been added.
    fn add(&mut self, graph: &Graph, value: Value) {
        let step = match graph[value].node {
            _ if self.places.contains_key(&value) => return,
            Node::Literal(bits) => UniformStep::Literal(f32::from_bits(bits)),
            Node::Constant { stage, register, lane, shift } => match graph.number(shift) {
                Some(shift) => {
                    UniformStep::Constant(stage, register.wrapping_add_signed(shift as i16), lane)
                }
                None => UniformStep::Shifted(stage, register, lane, self.places[&shift]),
            },
            Node::Math(op, operands) => UniformStep::Math(op, operands.map(|it| self.places[&it])),
            _ => unreachable!("no other node is uniform"),
        };
        self.places.insert(value, self.steps.len() as u32);
        self.steps.push(step);
    }

    /// Appends the uniforms for these registers of the vertex and the pixel shader.
    pub fn evaluate(&self, constants: [&Constants; 2], all: &mut Vec<f32>) {
        let start = all.len();
        all.resize(start + self.steps.len(), 0.0);
        let values = &mut all[start..];
        let read = |stage: Stage, register: u16, lane: u8| {
            constants[stage as usize]
                .floats
                .get(usize::from(register))
                .map_or(0.0, |it| it[usize::from(lane & 3)])
        };
        for (at, step) in self.steps.iter().enumerate() {
            values[at] = match *step {
                UniformStep::Literal(number) => number,
                UniformStep::Constant(stage, register, lane) => read(stage, register, lane),
                UniformStep::Shifted(stage, register, lane, shift) => {
                    read(stage, register.wrapping_add_signed(values[shift as usize] as i16), lane)
                }
                UniformStep::Math(op, operands) => {
                    op.evaluate(operands.map(|it| values[it as usize]))
                }
            };
        }
    }
}

#[derive(Default)]
struct Scheduler {
    code: Code,
    operands: HashMap<Value, Operand>,
    free: Vec<u32>,
    /// The column that the last operation wrote, if the next can go on from it.
    held: Option<Operand>,
}

impl Scheduler {
    /// The column that was freed last, which is the likeliest to be in the cache.
    fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.code.columns += 1;
            self.code.columns - 1
        })
    }

    /// The column of a value. A uniform is copied to a new one.
    fn column(&mut self, value: Value) -> u32 {
        match self.operands[&value] {
            Operand::Column(column) => column,
            uniform => {
                let column = self.allocate();
                self.compute(column, Op::Copy, [uniform; 3], &[]);
                column
            }
        }
    }

    fn release(&mut self, values: &[Value]) {
        for value in values {
            if let Operand::Column(column) = self.operands[value] {
                self.free.push(column);
            }
        }
    }

    fn push(&mut self, step: Step) {
        self.code.steps.push(step);
        self.held = None;
    }

    /// Adds an operation, after which nothing reads the values that are `released`.
    fn compute(&mut self, to: u32, op: Op, [a, b, c]: [Operand; 3], released: &[Value]) {
        let mut best: Option<(_, _, _, _)> = None;
        for operands in [[a, b, c], [b, a, c]].into_iter().take(1 + usize::from(op.commutes())) {
            for &(form, _, places) in FORMS.iter().filter(|it| it.1 == op) {
                let placed = || operands.into_iter().zip(places.iter().copied());
                let Some((held, _)) = placed().find(|it| it.1 == Place::Accumulator) else {
                    continue;
                };
                if placed().all(|(it, place)| {
                    if place == Place::Accumulator { it == held } else { it.place().0 == place }
                }) {
                    let others: Vec<_> =
                        placed().filter(|it| it.1 != Place::Accumulator).map(|it| it.0).collect();
                    let loads = (
                        Some(held) != self.held,
                        others.len(),
                        matches!(held, Operand::Uniform(_)),
                    );
                    if best.as_ref().is_none_or(|(least, ..)| loads < *least) {
                        best = Some((loads, form, held, others));
                    }
                }
            }
        }
        let (_, form, held, others) = best.expect("every operation has a form");
        let (load_from, load) =
            if Some(held) == self.held { (Place::Accumulator, 0) } else { held.place() };
        let operands = [0, 1].map(|at| others.get(at).map_or(0, |it| it.place().1));
        let operation = Operation {
            form,
            load_from,
            load,
            operands,
            stores: true,
            store: Operand::Column(to).place().1,
        };
        match (self.held, self.code.steps.last_mut()) {
            (Some(last), Some(Step::Math(operations))) => {
                let is_spent =
                    released.iter().any(|it| self.operands[it] == last) && !others.contains(&last);
                operations.last_mut().expect("no step is empty").stores = !is_spent;
                operations.push(operation);
            }
            _ => self.code.steps.push(Step::Math(vec![operation])),
        }
        self.held = Some(Operand::Column(to));
        self.code.cost += if matches!(op, Op::Rcp | Op::Rsq | Op::Exp | Op::Log | Op::Sin | Op::Cos)
        {
            5
        } else {
            1
        };
    }

    fn math(&mut self, value: Value, op: Op, operands: [Value; 3], released: &[Value]) {
        self.release(released);
        let column = self.allocate();
        self.compute(column, op, operands.map(|it| self.operands[&it]), released);
        self.operands.insert(value, Operand::Column(column));
    }
}

/// Makes the code that computes `roots`, and adds what it needs to `uniforms`.
pub fn schedule(graph: &Graph, roots: &[Value], uniforms: &mut Uniforms) -> Result<Code> {
    let order = order(graph, roots);
    let released = last_uses(graph, &order, roots);
    let mut it = Scheduler::default();
    let (mut inputs, mut parts) = (Vec::new(), HashMap::new());
    for &value in &order {
        match graph[value].node {
            Node::Input(input) => inputs.push((input, value)),
            Node::Part(fetch, lane) => _ = parts.insert((fetch, lane), value),
            _ => {}
        }
    }
    inputs.sort_unstable();
    for (input, value) in inputs {
        let column = it.allocate();
        it.operands.insert(value, Operand::Column(column));
        it.code.inputs.push(input);
    }
    let mut starts = Vec::new();
    for (&value, released) in order.iter().zip(&released) {
        match graph[value].node {
            _ if graph[value].uniform => {
                uniforms.add(graph, value);
                it.operands.insert(value, Operand::Uniform(uniforms.places[&value]));
            }
            Node::Literal(_) | Node::Constant { .. } | Node::Input(_) | Node::Part(..) => {}
            Node::Math(op, operands) => it.math(value, op, operands, released),
            Node::Variable(first) => it.math(value, Op::Copy, [first; 3], released),
            Node::Store([variable, lanes, stored]) => {
                let (op, operands) = match lanes {
                    Value::ONE => (Op::Copy, [stored; 3]),
                    _ => (Op::Select, [lanes, stored, variable]),
                };
                let column = it.column(variable);
                it.compute(column, op, operands.map(|value| it.operands[&value]), released);
                it.release(released);
            }
            Node::Fetch(stage, fetch, ref values) => {
                let operands: Vec<_> = values.iter().map(|&value| it.column(value)).collect();
                let copies =
                    values.iter().zip(&operands).filter(|(value, _)| graph[**value].uniform);
                it.free.extend(copies.map(|(_, column)| column));
                it.release(released);
                let results = [(); 4].map(|()| it.allocate());
                for (lane, column) in results.into_iter().enumerate() {
                    match parts.get(&(value, lane)) {
                        Some(&part) => _ = it.operands.insert(part, Operand::Column(column)),
                        None => it.free.push(column),
                    }
                }
                it.code.cost += FETCH_COST;
                it.push(Step::Fetch(Box::new(FetchStep { stage, fetch, operands, results })));
            }
            Node::If(condition) => {
                starts.push((it.code.steps.len(), it.code.cost));
                it.push(Step::Skip(it.operands[&condition], 0));
                it.release(released);
            }
            Node::Loop(count, _) => {
                starts.push((it.code.steps.len(), it.code.cost));
                it.push(Step::Enter(count));
            }
            Node::End(region) => {
                let (start, earlier_cost) = starts.pop().expect("its region is needed too");
                let cost = it.code.cost - earlier_cost;
                it.held = None;
                let len = it.code.steps.len() - start - 1;
                match (&graph[region].node, &mut it.code.steps[start]) {
                    (&Node::Loop(_, running), _) => {
                        let running = it.column(running);
                        it.push(Step::Repeat { running, steps: len + 1, cost: cost + 1 });
                    }
                    (_, Step::Skip(_, skipped)) if cost >= SHORTEST_SKIP => *skipped = len,
                    _ => _ = it.code.steps.remove(start),
                }
                it.release(released);
            }
        }
    }
    it.code.outputs = roots.iter().map(|&root| it.column(root)).collect();
    if it.code.columns > MAX_COLUMNS {
        return Err(fault("it has too many registers"));
    }
    Ok(it.code)
}
