//! Follows a shader's registers and flow of control, to put it in a [`Graph`].
//!
//! Calls are inlined, and Boolean and integer registers are known, so static branches vanish and
//! short loops are unrolled.

use std::collections::BTreeMap;
use std::ops::Range;

use cna_formats::effect::*;
use cna_render::{RenderError, Result};

use super::graph::{Fetch, Graph, Node, Op, Value};

/// The most instructions and scalar operations of a pair, after inlining and unrolling.
const MAX_WORK: usize = 1 << 19;
/// How deeply blocks and calls may nest. Direct3D allows 24 branches, 4 loops and 4 calls.
const MAX_DEPTH: usize = 64;
/// The most instructions that a loop is unrolled to.
const MAX_UNROLLED: usize = 2048;
/// How many inputs or outputs a relative address can reach.
const ADDRESSABLE: u16 = 16;

/// A component of a register, in a form that sorts.
pub type Slot = (u8, u16, u8);

pub fn slot(register: Register, lane: usize) -> Slot {
    (register.file as u8, register.index, lane as u8)
}

/// Whether the pixel is discarded, kept as if it were a register.
pub const DISCARDED: Slot = (u8::MAX, 0, 0);
const COUNTER: Register = RegisterFile::Loop.at(0);

/// The components that have been written.
pub type Registers = BTreeMap<Slot, Value>;

pub fn fault(problem: &str) -> RenderError {
    RenderError::Shader(problem.into())
}

fn unbalanced() -> RenderError {
    fault("its flow control is unbalanced")
}

/// The variables of a loop that is not unrolled.
struct Loop {
    /// Which lanes have not left it.
    running: Value,
    /// What each register that it writes held when a lane left.
    exits: Vec<(Slot, Value)>,
}

pub struct Lowering<'a> {
    pub graph: &'a mut Graph,
    pub shader: &'a Shader,
    pub registers: Registers,
    constants: &'a Constants,
    /// The product of the conditions of the branches that are open within the innermost loop.
    active: Value,
    loops: Vec<Loop>,
    /// How many times the current instruction is being copied.
    copies: usize,
    depth: usize,
    work: usize,
}

/// Gives the registers at the end of a shader, from those at its start.
pub fn lower(
    graph: &mut Graph,
    shader: &Shader,
    constants: &Constants,
    registers: Registers,
) -> Result<Registers> {
    let (active, loops) = (Value::ONE, Vec::new());
    let mut lowering = Lowering {
        graph,
        shader,
        registers,
        constants,
        active,
        loops,
        copies: 1,
        depth: 0,
        work: 0,
    };
    lowering.routine(0)?;
    Ok(lowering.registers)
}

impl<'a> Lowering<'a> {
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work / 16 + self.graph.len() > MAX_WORK {
            return Err(fault("it is too long once its calls are inlined"));
        }
        Ok(())
    }

    /// The first instruction from `start` on that is one of `wanted` and in no inner block.
    fn find(&mut self, start: usize, wanted: &[Opcode]) -> Result<Option<usize>> {
        use Opcode::*;
        let mut depth = 0;
        for (at, instruction) in self.shader.instructions.iter().enumerate().skip(start) {
            self.spend(1)?;
            match instruction.opcode {
                opcode if depth == 0 && wanted.contains(&opcode) => return Ok(Some(at)),
                If | IfC | Rep | Loop => depth += 1,
                EndIf | EndRep | EndLoop if depth == 0 => return Err(unbalanced()),
                EndIf | EndRep | EndLoop => depth -= 1,
                _ => {}
            }
        }
        Ok(None)
    }

    fn routine(&mut self, start: usize) -> Result<()> {
        let end = self.find(start, &[Opcode::Ret])?.unwrap_or(self.shader.instructions.len());
        self.block(start..end)
    }

    fn block(&mut self, mut range: Range<usize>) -> Result<()> {
        use Opcode::*;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(fault("its blocks or calls nest too deeply"));
        }
        while let Some(at) = range.next() {
            self.spend(16)?;
            let it = &self.shader.instructions[at];
            if it.sources.len() < it.opcode.source_count(self.shader.model) {
                return Err(fault("an instruction lacks an operand"));
            }
            match it.opcode {
                Nop | Label => {}
                If | IfC => {
                    let middle = self.find(at + 1, &[Else, EndIf])?.ok_or_else(unbalanced)?;
                    let end = self.find(middle, &[EndIf])?.ok_or_else(unbalanced)?;
                    let condition = self.condition(it);
                    self.branch(condition, &|this, taken| {
                        this.block(if taken { at + 1..middle } else { middle + 1..end })
                    })?;
                    range.start = end + 1;
                }
                Rep | Loop => {
                    let end = self.find(at + 1, &[EndRep, EndLoop])?.ok_or_else(unbalanced)?;
                    self.repeat(it, at + 1..end)?;
                    range.start = end + 1;
                }
                Break | BreakC | BreakP => self.leave(it)?,
                Call | CallNz => self.call(it)?,
                Ret => return Err(fault("it returns from within a block")),
                Else | EndIf | EndRep | EndLoop => return Err(unbalanced()),
                _ => self.instruction(it)?,
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn condition(&mut self, it: &Instruction) -> Value {
        match it.opcode {
            Opcode::IfC | Opcode::BreakC => {
                let (a, b) = (self.read(&it.sources[0])[0], self.read(&it.sources[1])[0]);
                self.compare(it.control, a, b)
            }
            Opcode::If | Opcode::BreakP => self.read(&it.sources[0])[0],
            Opcode::CallNz => self.read(&it.sources[1])[0],
            _ => Value::ONE,
        }
    }

    fn call(&mut self, it: &Instruction) -> Result<()> {
        let is_target = |other: &Instruction| {
            other.opcode == Opcode::Label
                && other
                    .sources
                    .first()
                    .is_some_and(|label| label.register == it.sources[0].register)
        };
        let start = self.shader.instructions.iter().position(is_target).ok_or_else(unbalanced)?;
        self.spend(start)?;
        let condition = self.condition(it);
        self.branch(condition, &|this, taken| if taken { this.routine(start) } else { Ok(()) })
    }

    fn branch(
        &mut self,
        condition: Value,
        side: &dyn Fn(&mut Self, bool) -> Result<()>,
    ) -> Result<()> {
        if let Some(known) = self.graph.number(condition) {
            return side(self, known != 0.0);
        }
        let (active, opposite) = (self.active, self.graph.not(condition));
        let mut other = self.registers.clone();
        self.spend(4 * other.len())?;
        for (taken, holds) in [(true, condition), (false, opposite)] {
            std::mem::swap(&mut self.registers, &mut other);
            self.active = self.graph.binary(Op::Mul, active, holds);
            self.graph.open(Node::If(holds));
            side(self, taken)?;
            self.graph.close();
        }
        self.active = active;
        for &slot in self.registers.keys() {
            other.entry(slot).or_insert(Value::ZERO);
        }
        for (slot, taken) in other {
            let merged = self.graph.math(Op::Select, [condition, taken, self.get(slot)]);
            self.registers.insert(slot, merged);
        }
        Ok(())
    }

    fn repeat(&mut self, it: &Instruction, body: Range<usize>) -> Result<()> {
        let has_counter = it.opcode == Opcode::Loop;
        let [count, start, step, _] = self.read(&it.sources[usize::from(has_counter)]);
        let count =
            self.graph.number(count).ok_or_else(|| fault("a loop has no integer count"))? as u32;
        let outer_counter = self.get(slot(COUNTER, 0));
        if has_counter {
            self.set_counter(start);
        }
        let pass = |this: &mut Self| {
            this.spend(16)?;
            this.block(body.clone())?;
            if has_counter {
                let next = this.graph.binary(Op::Add, this.get(slot(COUNTER, 0)), step);
                this.set_counter(next);
            }
            Ok(())
        };
        let all = &self.shader.instructions[..];
        let has =
            |opcodes: &[Opcode]| all[body.clone()].iter().any(|it| opcodes.contains(&it.opcode));
        let reached = if has(&[Opcode::Call, Opcode::CallNz]) { all } else { &all[body.clone()] };
        let copies = self.copies.saturating_mul(count as usize);
        let is_short = copies.saturating_mul(reached.len() + 1) <= MAX_UNROLLED;
        if count == 0 || is_short && !has(&[Opcode::Break, Opcode::BreakC, Opcode::BreakP]) {
            let outer_copies = std::mem::replace(&mut self.copies, copies);
            (0..count).try_for_each(|_| pass(self))?;
            self.copies = outer_copies;
        } else {
            self.spend(16 * reached.len())?;
            self.keep_loop(count, written_slots(reached), &pass)?;
        }
        if has_counter {
            self.set_counter(outer_counter);
        }
        Ok(())
    }

    fn set_counter(&mut self, value: Value) {
        self.registers.extend((0..4).map(|lane| (slot(COUNTER, lane), value)));
    }

    /// The lanes that reach the current instruction.
    fn reaching(&mut self) -> Value {
        let running = self.loops.last().map_or(Value::ONE, |it| self.graph.load(it.running));
        self.graph.binary(Op::Mul, self.active, running)
    }

    fn keep_loop(
        &mut self,
        count: u32,
        written: Vec<Slot>,
        pass: &dyn Fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let reaching = self.reaching();
        let running = self.graph.push(Node::Variable(reaching));
        let variables = |this: &mut Self| -> Vec<_> {
            written.iter().map(|&it| (it, this.graph.push(Node::Variable(this.get(it))))).collect()
        };
        let (carried, exits) = (variables(self), variables(self));
        self.loops.push(Loop { running, exits });
        let active = std::mem::replace(&mut self.active, Value::ONE);
        self.graph.open(Node::Loop(count, running));
        for &(slot, variable) in &carried {
            self.registers.insert(slot, self.graph.load(variable));
        }
        pass(self)?;
        for &(slot, variable) in &carried {
            self.graph.push(Node::Store([variable, Value::ONE, self.get(slot)]));
        }
        self.graph.close();
        self.active = active;
        let exits = self.loops.pop().expect("it was pushed above").exits;
        for ((slot, last), (_, exit)) in carried.into_iter().zip(exits) {
            self.registers.insert(slot, self.graph.math(Op::Select, [running, last, exit]));
        }
        Ok(())
    }

    /// Lanes that leave a loop go on computing, but their results are taken now.
    fn leave(&mut self, it: &Instruction) -> Result<()> {
        let (condition, reaching) = (self.condition(it), self.reaching());
        let leaving = self.graph.binary(Op::Mul, condition, reaching);
        let current = self.loops.last().ok_or_else(unbalanced)?;
        for &(slot, exit) in &current.exits {
            self.graph.push(Node::Store([exit, leaving, self.get(slot)]));
        }
        self.graph.push(Node::Store([current.running, leaving, Value::ZERO]));
        Ok(())
    }

    pub fn get(&self, slot: Slot) -> Value {
        self.registers.get(&slot).copied().unwrap_or(Value::ZERO)
    }

    fn shift(&self, relative: Option<(RegisterFile, u8)>) -> Value {
        relative
            .map_or(Value::ZERO, |(file, lane)| self.get(slot(file.at(0), usize::from(lane & 3))))
    }

    /// The registers that an operand may mean, each with whether it does.
    fn candidates(&mut self, register: Register, shift: Value) -> Vec<(Register, Value)> {
        if let Some(shift) = self.graph.number(shift) {
            return vec![(
                register.file.at(register.index.wrapping_add_signed(shift as i16)),
                Value::ONE,
            )];
        }
        let candidate = |index| {
            let distance = self.graph.literal(f32::from(index) - f32::from(register.index));
            (register.file.at(index), self.graph.binary(Op::Eq, shift, distance))
        };
        (0..ADDRESSABLE).map(candidate).collect()
    }

    fn constant(&mut self, register: u16, shift: Value) -> [Value; 4] {
        let stage = self.shader.model.stage;
        if !self.graph[shift].uniform {
            return self.graph.fetch(stage, Fetch::Constant(register), vec![shift]);
        }
        let defines =
            |it: &&(Register, _)| shift == Value::ZERO && it.0 == RegisterFile::Const.at(register);
        self.work += self.shader.definitions.len() / 4;
        match self.shader.definitions.iter().rfind(defines) {
            Some((_, words)) => words.map(|it| self.graph.intern(Node::Literal(it))),
            None => [0, 1, 2, 3]
                .map(|lane| self.graph.intern(Node::Constant { stage, register, lane, shift })),
        }
    }

    pub fn read(&mut self, source: &Source) -> [Value; 4] {
        let (register, shift) = (source.register, self.shift(source.relative));
        let index = usize::from(register.index % 16);
        let mut values = [Value::ZERO; 4];
        match register.file {
            RegisterFile::Const => values = self.constant(register.index, shift),
            RegisterFile::ConstInt => {
                values = self.constants.ints[index].map(|it| self.graph.literal(it as f32))
            }
            RegisterFile::ConstBool => {
                values = [self.graph.literal(self.constants.bools[index].into()); 4]
            }
            _ => {
                for (register, is_meant) in self.candidates(register, shift) {
                    for (lane, value) in values.iter_mut().enumerate() {
                        *value = self
                            .graph
                            .math(Op::Select, [is_meant, self.get(slot(register, lane)), *value]);
                    }
                }
            }
        }
        let is_bool = matches!(register.file, RegisterFile::ConstBool | RegisterFile::Predicate);
        [0, 1, 2, 3].map(|lane| {
            let value = values[source.swizzle.component(lane)];
            let value = if source.absolute { self.graph.unary(Op::Abs, value) } else { value };
            match (source.negate, is_bool) {
                (false, _) => value,
                (true, false) => self.graph.unary(Op::Neg, value),
                (true, true) => self.graph.not(value),
            }
        })
    }

    pub fn write(&mut self, to: Destination, values: [Value; 4], enabled: [Value; 4]) {
        for (register, is_meant) in self.candidates(to.register, self.shift(to.relative)) {
            for lane in lanes(to.mask) {
                let value = if to.saturate {
                    self.graph.unary(Op::Saturate, values[lane])
                } else {
                    values[lane]
                };
                let (slot, enabled) =
                    (slot(register, lane), self.graph.binary(Op::Mul, enabled[lane], is_meant));
                let value = self.graph.math(Op::Select, [enabled, value, self.get(slot)]);
                self.registers.insert(slot, value);
            }
        }
    }
}

/// All that may change while these instructions repeat.
fn written_slots(instructions: &[Instruction]) -> Vec<Slot> {
    let mut slots: Vec<_> = (0..4).map(|lane| slot(COUNTER, lane)).collect();
    for it in instructions {
        match it.destination {
            Some(_) if it.opcode == Opcode::TexKill => slots.push(DISCARDED),
            Some(Destination { register, mask, relative, .. }) => {
                let indices =
                    relative.map_or(register.index..=register.index, |_| 0..=ADDRESSABLE - 1);
                for index in indices {
                    slots.extend(lanes(mask).map(|lane| slot(register.file.at(index), lane)));
                }
            }
            None => {}
        }
    }
    slots.sort_unstable();
    slots.dedup();
    slots
}
