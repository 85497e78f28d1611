//! Turns a plan into instructions on virtual registers.

use cna_formats::effect::*;
use foldhash::HashSet;

use super::code::{FLAT, mask_of, temp};
use super::constants::ConstantFile;
use super::interface::Interface;
use super::schedule::{Pack, Plan, Task};
use super::select::{Lanes, Operand, Selection, Unit};
use crate::ir::{Graph, Lookup, Object, Op, Value};
use crate::lower::Global;

/// The terms of the Taylor series that `sincos` takes as operands before shader model 3.
const SINCOS: [[f32; 4]; 2] = [
    [-1.0 / 645_120.0, -1.0 / 46_080.0, 1.0 / 384.0, 1.0 / 3840.0],
    [-1.0 / 48.0, -0.125, 1.0, 0.5],
];

pub struct Emitter<'s> {
    pub selection: &'s Selection<'s>,
    pub plan: &'s Plan,
    pub graph: &'s Graph,
    pub model: Model,
    pub interface: Interface,
    pub constants: ConstantFile<'s>,
    /// What each lane of `a0` holds.
    pub addresses: [Option<Value>; 4],
    /// The values that index an array anywhere.
    pub indices: HashSet<Value>,
    /// By node.
    pub is_computed: Vec<bool>,
    /// The copies made since control last branched or met.
    pub copies: Vec<(Lanes, Register)>,
    code: Vec<Instruction>,
    temps: usize,
}

pub fn emit<'s>(globals: &'s [Global<'s>], selection: &'s Selection, plan: &'s Plan) -> Shader {
    let (graph, model) = (&selection.program.graph, selection.strategy.model);
    let indexed = selection.leaves.iter().filter(|it| matches!(graph[**it].op, Op::Indexed(_)));
    let mut it = Emitter {
        selection,
        plan,
        graph,
        model,
        interface: Interface::new(selection),
        constants: ConstantFile::new(globals, selection),
        addresses: [None; 4],
        indices: indexed.map(|it| graph[*it].arguments[0]).collect(),
        is_computed: vec![false; graph.nodes.len()],
        copies: Vec::new(),
        code: Vec::new(),
        temps: plan.registers.len(),
    };
    plan.tasks.iter().for_each(|task| it.task(*task));
    if let Some(kill) = &selection.kill {
        let tested = it.plain(kill, &[RegisterFile::Temp], true);
        it.push(Opcode::TexKill, Some(Destination::new(tested.register, 15)), Vec::new());
    }
    (0..selection.outputs.len()).for_each(|index| it.output(index));
    let mut shader =
        Shader { interface: it.interface.ports, instructions: it.code, ..Shader::new(model) };
    it.constants.finish(&mut shader);
    shader
}

impl<'s> Emitter<'s> {
    pub fn push(
        &mut self,
        opcode: Opcode,
        destination: Option<Destination>,
        mut sources: Vec<Source>,
    ) -> &mut Instruction {
        for &at in opcode.unshared_sources() {
            if let Some(destination) = destination.filter(|it| it.register == sources[at].register)
            {
                let copy = self.fresh();
                let swizzle = if opcode == Opcode::Lrp || opcode == Opcode::Nrm {
                    Swizzle::IDENTITY
                } else {
                    Swizzle::splat(destination.mask.trailing_zeros() as u8)
                };
                self.push(
                    Opcode::Mov,
                    Some(Destination::new(copy, destination.mask)),
                    vec![sources[at]],
                );
                sources[at] = Source { swizzle, ..copy.into() };
            }
        }
        if opcode.is_flow() {
            self.addresses = [None; 4];
            self.copies.clear();
        }
        self.code.push_mut(Instruction {
            opcode,
            control: 0,
            destination,
            predicate: None,
            sources,
        })
    }

    pub fn fresh(&mut self) -> Register {
        self.temps += 1;
        temp(self.temps - 1)
    }

    fn unit(&self, node: usize) -> &'s Unit {
        self.selection.units[node].as_ref().expect("tasks are units")
    }

    fn register(&self, node: usize) -> usize {
        self.plan.homes[node].expect("every unit has a home").register
    }

    fn output(&mut self, index: usize) {
        use RegisterFile::*;
        let (register, vector) = (self.interface.outputs[index], self.selection.outputs[index]);
        let is_scalar = matches!(
            self.selection.program.outputs[index].semantic.usage,
            Usage::Fog | Usage::PSize | Usage::Depth
        );
        let is_whole = self
            .interface
            .ports
            .iter()
            .find(|it| it.register.register == register)
            .is_none_or(|it| it.register.mask == 15);
        if is_scalar && is_whole && vector[1].is_none() {
            let mut source =
                self.plain(&[vector[0], None, None, None], &[Temp, Input, AddressOrTexture], false);
            source.swizzle = Swizzle::splat(source.swizzle.component(0) as u8);
            self.push(Opcode::Mov, Some(Destination::new(register, 15)), vec![source]);
        } else if self.model.is_ps_2_0() {
            let source = self.plain(&vector, &[Temp, Input, AddressOrTexture], true);
            self.push(Opcode::Mov, Some(Destination::new(register, 15)), vec![source]);
        } else {
            self.assign(register, &vector);
        }
    }

    fn task(&mut self, task: Task) {
        let (Task::Open(node) | Task::Else(node) | Task::Close(node)) = task else {
            return if let Task::Compute(pack) = task {
                self.compute(pack)
            };
        };
        let unit = self.unit(node);
        match (task, unit.op) {
            (Task::Open(_), Op::Branch) => self.compare(Opcode::IfC, unit),
            (Task::Open(_), _) => {
                self.assign_results(node, 0);
                let count = self.constants.count(unit.operands[0].value);
                self.push(Opcode::Rep, None, vec![count.into()]);
            }
            (Task::Else(_), _) => {
                self.assign_results(node, 0);
                self.push(Opcode::Else, None, Vec::new());
            }
            (_, op) => {
                self.assign_results(node, 1);
                self.push(
                    if op == Op::Branch { Opcode::EndIf } else { Opcode::EndRep },
                    None,
                    Vec::new(),
                );
            }
        }
    }

    fn compare(&mut self, opcode: Opcode, unit: &Unit) {
        let sources = self.sources(&unit.vectors());
        self.push(opcode, None, sources).control = Comparison::Ge as u8;
    }

    /// Moves one side of each pair into the registers of a branch's or loop's results.
    fn assign_results(&mut self, node: usize, side: usize) {
        let pairs = &self.unit(node).pairs;
        let own = self.register(node)..self.register(node) + pairs.len();
        let mut moves = Vec::new();
        for (register, pair) in own.clone().zip(pairs) {
            let home = |it: &Operand| self.plan.homes[it.value.node()];
            let is_settled = |lane: usize, it: &Operand| {
                *it == it.value.positive().into()
                    && home(it).is_some_and(|it| (it.register, it.lane) == (register, lane))
            };
            let vector: Lanes =
                std::array::from_fn(|lane| pair[side][lane].filter(|it| !is_settled(lane, it)));
            // The moves happen at once, so what reads the loop's own registers is set aside first.
            let reads_own = |it: &Operand| {
                home(it).is_some_and(|it| own.contains(&it.register))
                    || matches!(self.graph[it.value].op, Op::Indexed(_))
            };
            moves.push((
                temp(register),
                vector,
                vector.iter().flatten().any(reads_own).then(|| self.copy(&vector)),
            ));
        }
        for (register, vector, copy) in moves {
            match copy {
                Some(copy) => drop(self.push(
                    Opcode::Mov,
                    Some(Destination::new(register, mask_of(&vector))),
                    vec![copy.into()],
                )),
                None => self.assign(register, &vector),
            }
        }
    }

    fn compute(&mut self, pack: Pack) {
        let node = pack.into_iter().flatten().next().expect("a pack has a member");
        let unit = self.unit(node);
        let mut destination = Destination {
            saturate: unit.saturate,
            ..Destination::new(temp(self.register(node)), mask_of(&pack))
        };
        let opcode = opcode(unit);
        if unit.is_lanewise() {
            let vectors = (0..unit.operands.len())
                .map(|at| pack.map(|it| it.map(|it| self.unit(it).operands[at])));
            self.lanewise(opcode, destination, &smallvec::SmallVec::<[_; 3]>::from_iter(vectors));
            return pack.into_iter().flatten().for_each(|it| self.is_computed[it] = true);
        }
        let vectors = unit.vectors();
        match unit.op {
            Op::Exit(_) => return self.compare(opcode, unit),
            Op::Sample(sampler, shape, lookup) => {
                return self.sample(
                    destination.register,
                    opcode,
                    (sampler, shape, lookup),
                    &vectors,
                );
            }
            Op::Dot2Add if vectors.iter().any(|it| self.supply(it).is_none()) => {
                return self.two_products(destination, &unit.operands);
            }
            Op::Normalize => destination.mask = 7,
            // Both results are written each time, so that neither spoils the other.
            Op::Sin | Op::Cos => {
                destination.mask = 3 & mask_of(
                    &self.plan.registers[self.register(node)]
                        .map(|it| it.filter(|&it| self.selection.units[it].is_some())),
                )
            }
            _ => {}
        }
        let mut sources = self.sources(&vectors);
        if opcode == Opcode::SinCos && self.model.major < 3 {
            sources.extend(SINCOS.map(|it| {
                Source::from(self.constants.define(RegisterFile::Const, it.map(f32::to_bits)))
            }));
        }
        self.push(opcode, Some(destination), sources);
        self.is_computed[node] = true;
    }

    /// `dp2add` on lanes that are in different registers.
    fn two_products(&mut self, destination: Destination, operands: &[Operand]) {
        let splat = |at: usize| [Some(operands[at]); 4];
        let partial = Destination::new(self.fresh(), 1);
        let (opcode, count) =
            if operands[4].value == Value::ZERO { (Opcode::Mul, 2) } else { (Opcode::Mad, 3) };
        self.lanewise(opcode, partial, &[splat(0), splat(2), splat(4)][..count]);
        let mut sources = self.sources(&[splat(1), splat(3)]);
        sources.push(Source { swizzle: Swizzle::splat(0), ..partial.register.into() });
        self.push(Opcode::Mad, Some(destination), sources);
    }

    fn sample(
        &mut self,
        register: Register,
        opcode: Opcode,
        (sampler, shape, lookup): (Object, TextureShape, Lookup),
        vectors: &[Lanes],
    ) {
        use RegisterFile::*;
        let sampler = self.constants.sampler(sampler);
        if !self.interface.ports.iter().any(|it| it.register.register == sampler) {
            self.interface
                .ports
                .push(Port { register: Destination::new(sampler, 15), role: Role::Sampler(shape) });
        }
        let is_restricted = self.model.is_ps_2_0();
        let files: &[_] = if is_restricted { &[Temp, AddressOrTexture] } else { &[Temp, Input] };
        let mut sources = vec![self.plain(&vectors[0], files, is_restricted), sampler.into()];
        sources.extend(vectors[1..].iter().map(|it| self.plain(it, &[Temp], false)));
        let control = match lookup {
            Lookup::Projected => Instruction::PROJECT,
            Lookup::Biased => Instruction::BIAS,
            _ => 0,
        };
        self.push(opcode, Some(Destination::new(register, 15)), sources).control =
            control | if shape == TextureShape::Flat { FLAT } else { 0 };
    }
}

fn opcode(unit: &Unit) -> Opcode {
    match unit.op {
        Op::Add => Opcode::Add,
        Op::Mul => Opcode::Mul,
        Op::Mad => Opcode::Mad,
        Op::Min => Opcode::Min,
        Op::Max => Opcode::Max,
        Op::Abs => Opcode::Abs,
        Op::Frac => Opcode::Frc,
        Op::Rcp => Opcode::Rcp,
        Op::Rsq => Opcode::Rsq,
        Op::Exp2 => Opcode::Exp,
        Op::Log2 => Opcode::Log,
        Op::Pow => Opcode::Pow,
        Op::Sin | Op::Cos => Opcode::SinCos,
        Op::Ddx => Opcode::Dsx,
        Op::Ddy => Opcode::Dsy,
        Op::Cmp => Opcode::Cmp,
        Op::Lerp => Opcode::Lrp,
        Op::Slt => Opcode::Slt,
        Op::Sge => Opcode::Sge,
        Op::Copy => Opcode::Mov,
        Op::Dot if unit.operands.len() == 6 => Opcode::Dp3,
        Op::Dot => Opcode::Dp4,
        Op::Dot2Add => Opcode::Dp2Add,
        Op::Normalize => Opcode::Nrm,
        Op::Sample(_, _, Lookup::Level) => Opcode::TexLdl,
        Op::Sample(_, _, Lookup::Gradients) => Opcode::TexLdd,
        Op::Sample(..) => Opcode::TexLd,
        Op::Exit(_) => Opcode::BreakC,
        op => unreachable!("{op:?} is expanded or is no instruction"),
    }
}
