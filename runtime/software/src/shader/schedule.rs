//! Turns the part of a [`Graph`] that a stage needs into steps over numbered columns.

use std::collections::HashMap;

use cna_formats::effect::{Constants, Stage};
use cna_render::Result;

use super::graph::{Fetch, Graph, Input, Node, Op, Value};
use super::lower::fault;

/// The most values that may be needed at once. Direct3D's registers hold a few hundred.
const MAX_COLUMNS: u32 = 4096;
/// A branch with fewer steps costs less than the test that would skip it.
const SHORTEST_SKIP: usize = 5;

#[derive(Debug, Clone, Copy)]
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
    /// Writes a column, which may be an operand too.
    Math(Op, u32, [Operand; 3]),
    Fetch(Box<FetchStep>),
    /// Skips this many steps if the operand is 0 everywhere.
    Skip(Operand, usize),
    /// Starts a loop of this many passes.
    Enter(u32),
    /// Goes back this many steps, unless the passes are over or the column is 0 everywhere.
    Repeat(u32, usize),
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

/// The nodes that `roots` depend on, in order.
fn needed(graph: &Graph, roots: &[Value]) -> Vec<Value> {
    let mut companions = HashMap::<_, Vec<_>>::new();
    for value in graph.values() {
        if let Node::Store([owner, ..]) | Node::End(owner) = graph[value].node {
            companions.entry(owner).or_default().push(value);
        }
    }
    let (mut is_needed, mut pending) = (vec![false; graph.len()], roots.to_vec());
    pending.push(Value::ZERO);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value.index()], true) {
            pending.extend(graph[value].node.operands());
            pending.extend(graph[value].region);
            pending.extend(companions.get(&value).into_iter().flatten());
        }
    }
    graph.values().filter(|it| is_needed[it.index()]).collect()
}

/// For each node, the values that nothing reads after it.
fn last_uses(graph: &Graph, order: &[Value], roots: &[Value]) -> HashMap<Value, Vec<Value>> {
    let mut ends = HashMap::new();
    for &value in order {
        if let Node::End(region) = graph[value].node {
            ends.insert(region, value);
        }
    }
    let mut last: Vec<Option<Value>> = vec![None; graph.len()];
    for &user in order.iter().filter(|&&it| !matches!(graph[it].node, Node::Part(..))) {
        for &used in graph[user].node.operands().iter().filter(|&&it| !graph[it].uniform) {
            // What a loop reads from outside it is read again in its next pass.
            let regions = std::iter::successors(Some(user), |&it| graph[it].region);
            let is_input = matches!(graph[used].node, Node::Input(_));
            let loops = regions
                .filter(|&it| (is_input || it > used) && matches!(graph[it].node, Node::Loop(..)));
            let until = loops.last().map_or(user, |it| ends[&it]);
            last[used.index()] = last[used.index()].max(Some(until));
        }
    }
    roots.iter().for_each(|it| last[it.index()] = None);
    let mut released = HashMap::<_, Vec<_>>::new();
    for &value in order {
        if let Some(user) = last[value.index()] {
            released.entry(user).or_default().push(value);
        }
    }
    released
}

#[derive(Default)]
struct Scheduler {
    code: Code,
    operands: HashMap<Value, Operand>,
    free: Vec<u32>,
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
                self.code.steps.push(Step::Math(Op::Copy, column, [uniform; 3]));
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

    fn math(&mut self, value: Value, op: Op, operands: [Value; 3], released: &[Value]) {
        self.release(released);
        let column = self.allocate();
        self.code.steps.push(Step::Math(op, column, operands.map(|it| self.operands[&it])));
        self.operands.insert(value, Operand::Column(column));
    }
}

/// Makes the code that computes `roots`, and adds what it needs to `uniforms`.
pub fn schedule(graph: &Graph, roots: &[Value], uniforms: &mut Uniforms) -> Result<Code> {
    let order = needed(graph, roots);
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
    for &value in &order {
        let released = released.get(&value).map_or(&[][..], Vec::as_slice);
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
                it.code.steps.push(Step::Math(
                    op,
                    column,
                    operands.map(|value| it.operands[&value]),
                ));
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
                it.code.steps.push(Step::Fetch(Box::new(FetchStep {
                    stage,
                    fetch,
                    operands,
                    results,
                })));
            }
            Node::If(condition) => {
                starts.push(it.code.steps.len());
                it.code.steps.push(Step::Skip(it.operands[&condition], 0));
                it.release(released);
            }
            Node::Loop(count, _) => {
                starts.push(it.code.steps.len());
                it.code.steps.push(Step::Enter(count));
            }
            Node::End(region) => {
                let start = starts.pop().expect("its region is needed too");
                let len = it.code.steps.len() - start - 1;
                match (&graph[region].node, &mut it.code.steps[start]) {
                    (&Node::Loop(_, running), _) => {
                        let running = it.column(running);
                        it.code.steps.push(Step::Repeat(running, len + 1));
                    }
                    (_, Step::Skip(_, skipped)) if len >= SHORTEST_SKIP => *skipped = len,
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
