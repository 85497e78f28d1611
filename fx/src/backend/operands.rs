//! Finds the registers that an instruction's operands are in, and copies them where it must.

use cna_formats::effect::*;
use smallvec::SmallVec;

use super::code::{mask_of, swizzle, temp};
use super::constants::Wish;
use super::emit::Emitter;
use super::select::{Lanes, Operand};
use crate::ir::{Op, Value};

/// How one source can be had without a copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Supply {
    /// From a register, with the parameter that it belongs to and the value that indexes it.
    Register { source: Source, global: Option<u32>, index: Option<Value> },
    /// From a constant register that is yet to be filled.
    Pooled,
}

fn keep<T: Copy>(all: &[Option<T>; 4], mask: u8) -> [Option<T>; 4] {
    std::array::from_fn(|lane| all[lane].filter(|_| mask >> lane & 1 != 0))
}

fn wish(vector: &Lanes) -> Wish {
    vector.map(|it| it.map(|it| it.value))
}

impl Emitter<'_> {
    /// The register and lane that hold a node.
    fn locate(&self, value: Value) -> Option<(Register, usize, Option<u32>, Option<Value>)> {
        if let Some(home) = self.plan.homes[value.node()] {
            return Some((temp(home.register), home.lane, None, None));
        }
        let node = &self.graph[value];
        match node.op {
            Op::Input(index, lane) => {
                Some((self.interface.inputs[usize::from(index)]?, lane.into(), None, None))
            }
            Op::Uniform(cell) | Op::Indexed(cell) => Some((
                self.constants.cell(cell),
                cell.lane.into(),
                Some(cell.global),
                node.arguments.first().copied(),
            )),
            _ => None,
        }
    }

    fn is_poolable(&self, vector: &Lanes) -> bool {
        let is_steady = |it: &Operand| {
            self.graph.as_constant(it.value).is_some()
                || self.selection.strategy.hoists && self.graph[it.value].is_uniform
        };
        vector.iter().flatten().all(|it| is_steady(it) && !it.absolute)
    }

    pub fn supply(&self, vector: &Lanes) -> Option<Supply> {
        let direct = || {
            let first = vector.iter().flatten().next()?;
            let (register, _, global, index) = self.locate(first.value)?;
            let mut components = [None; 4];
            for (lane, operand) in
                vector.iter().enumerate().filter_map(|(lane, it)| Some((lane, (*it)?)))
            {
                let found = self
                    .locate(operand.value)
                    .filter(|it| (it.0, it.2, it.3) == (register, global, index))?;
                components[lane] = Some(found.1);
                (operand.absolute == first.absolute
                    && operand.value.is_negated() == first.value.is_negated())
                .then_some(())?;
            }
            let swizzle = swizzle(components, self.model.is_ps_2_0())?;
            Some(Supply::Register {
                source: Source {
                    swizzle,
                    absolute: first.absolute,
                    negate: first.value.is_negated(),
                    ..register.into()
                },
                global,
                index,
            })
        };
        direct().or_else(|| self.is_poolable(vector).then_some(Supply::Pooled))
    }

    /// Emits a lanewise operation in as few instructions as its operands allow.
    pub fn lanewise(&mut self, opcode: Opcode, destination: Destination, vectors: &[Lanes]) {
        let mut left = destination.mask;
        while left != 0 {
            let is_supplied =
                |mask: u8| vectors.iter().all(|it| self.supply(&keep(it, mask)).is_some());
            let mask = if is_supplied(left) {
                left
            } else {
                lanes(left).fold(0, |mask, lane| {
                    if is_supplied(mask | 1 << lane) { mask | 1 << lane } else { mask }
                })
            };
            assert_ne!(mask, 0, "a single lane can always be read");
            let sources = self
                .sources(&SmallVec::<[_; 3]>::from_iter(vectors.iter().map(|it| keep(it, mask))));
            self.push(opcode, Some(Destination { mask, ..destination }), sources);
            left &= !mask;
        }
    }

    /// The sources of one instruction, which can read only one register of each kind but `r#`.
    pub fn sources(&mut self, vectors: &[Lanes]) -> Vec<Source> {
        let supplies: SmallVec<[_; 3]> = vectors.iter().map(|it| self.supply(it)).collect();
        let port = |at: usize| match supplies[at] {
            Some(Supply::Register { source, index, .. }) => {
                Some((source.register.file, source.register.index.into(), index))
            }
            Some(Supply::Pooled) => Some((RegisterFile::Const, usize::MAX - at, None)),
            None => None,
        };
        let mut sources: SmallVec<[Option<Source>; 3]> = SmallVec::from_elem(None, vectors.len());
        let constant: SmallVec<[_; 3]> = (0..vectors.len())
            .filter(|&at| port(at).is_some_and(|it| it.0 == RegisterFile::Const))
            .collect();
        if constant.iter().any(|&at| port(at) != port(constant[0]))
            && constant.iter().all(|&at| self.is_poolable(&vectors[at]))
        {
            let together =
                self.constants.pool(&Vec::from_iter(constant.iter().map(|&at| wish(&vectors[at]))));
            constant
                .iter()
                .zip(together.into_iter().flatten())
                .for_each(|(&at, source)| sources[at] = Some(source));
        }
        // Copies come first, since they may change the address register.
        for at in 0..vectors.len() {
            let loses_port = |own: (RegisterFile, usize, Option<Value>)| {
                own.0 != RegisterFile::Temp
                    && (0..at).filter_map(port).find(|it| it.0 == own.0).is_some_and(|it| it != own)
            };
            if sources[at].is_none() && port(at).is_none_or(loses_port) {
                sources[at] = Some(self.gather(&vectors[at]));
            }
        }
        let direct = |(at, source): (usize, Option<Source>)| {
            source.unwrap_or_else(|| match supplies[at] {
                Some(Supply::Register { source, global, index }) => {
                    global
                        .into_iter()
                        .for_each(|it| self.constants.mark_read(RegisterSet::Float, it));
                    Source {
                        relative: index
                            .map(|it| (RegisterFile::AddressOrTexture, self.address(it))),
                        ..source
                    }
                }
                _ => self
                    .constants
                    .pool(&[wish(&vectors[at])])
                    .expect("a vector fits an empty register")[0],
            })
        };
        sources.into_iter().enumerate().map(direct).collect()
    }

    /// The lane of `a0` that holds `index`. Other indices in its register are loaded with it.
    fn address(&mut self, index: Value) -> u8 {
        if let Some(lane) = self.addresses.iter().position(|it| *it == Some(index)) {
            return lane as u8;
        }
        let home = self.plan.homes[index.node()].filter(|_| !index.is_negated());
        let is_index = |it: &Value| self.indices.contains(it) && self.is_computed[it.node()];
        let mut loaded = home.map_or([None; 4], |home| {
            self.plan.registers[home.register].map(|it| it.map(Value::of).filter(is_index))
        });
        let lane = home.map_or(0, |it| it.lane);
        loaded[lane] = Some(index);
        self.lanewise(
            Opcode::MovA,
            Destination::new(RegisterFile::AddressOrTexture.at(0), mask_of(&loaded)),
            &[loaded.map(|it| it.map(Operand::from))],
        );
        self.addresses = std::array::from_fn(|lane| loaded[lane].or(self.addresses[lane]));
        lane as u8
    }

    /// A source without modifiers, from one of `files`. If it `is_in_place`, it has no swizzle.
    pub fn plain(&mut self, vector: &Lanes, files: &[RegisterFile], is_in_place: bool) -> Source {
        if let Some(Supply::Register { source, .. }) = self.supply(vector)
            && files.contains(&source.register.file)
            && !source.negate
            && !source.absolute
        {
            if lanes(mask_of(vector)).all(|lane| source.swizzle.component(lane) == lane) {
                return source.register.into();
            }
            if !is_in_place {
                return source;
            }
        }
        self.copy(vector).into()
    }

    /// Reads a vector from a copy; a scalar needs only one lane of it.
    fn gather(&mut self, vector: &Lanes) -> Source {
        let first = vector.iter().flatten().next().copied();
        if vector.iter().flatten().all(|it| Some(*it) == first) {
            return Source {
                swizzle: Swizzle::splat(0),
                ..self.copy(&[first, None, None, None]).into()
            };
        }
        self.copy(vector).into()
    }

    /// A temporary register with these lanes.
    pub fn copy(&mut self, vector: &Lanes) -> Register {
        // Without eagerness only the latest copy is reused, lest copies stay alive for long.
        let reach = if self.selection.strategy.is_eager { 16 } else { 1 };
        if let Some(found) = self.copies.iter().rev().take(reach).find(|it| it.0 == *vector) {
            return found.1;
        }
        let register = self.fresh();
        self.assign(register, vector);
        self.copies.push((*vector, register));
        register
    }

    pub fn assign(&mut self, register: Register, vector: &Lanes) {
        let destination = Destination::new(register, mask_of(vector));
        // An input beside literals, as in `float4(position, 1)`, takes a single `mad`.
        let is_literal = |it: &Operand| self.graph.as_constant(it.value).is_some();
        let variable = vector
            .iter()
            .flatten()
            .find(|it| !is_literal(it))
            .filter(|it| matches!(self.graph[it.value].op, Op::Input(..)));
        if let Some(&variable) =
            variable.filter(|_| self.graph.optimize && vector.iter().flatten().any(is_literal))
        {
            let part = |literal: &dyn Fn(Operand) -> Operand,
                        other: &dyn Fn(Operand) -> Operand| {
                vector.map(|it| it.map(|it| if is_literal(&it) { literal(it) } else { other(it) }))
            };
            let [zero, one] = [Value::ZERO, Value::ONE].map(Operand::from);
            let parts = [
                part(&|_| variable, &|it| it),
                part(&|_| zero, &|_| one),
                part(&|it| it, &|_| zero),
            ];
            if !self.model.is_ps_2_0() && self.supply(&parts[0]).is_some() {
                return self.lanewise(Opcode::Mad, destination, &parts);
            }
        }
        self.lanewise(Opcode::Mov, destination, &[*vector]);
    }
}
