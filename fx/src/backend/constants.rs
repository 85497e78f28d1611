//! Assigns constant and sampler registers: to parameters, literals and the preshader's results.

use std::collections::BTreeMap;

use cna_formats::effect::*;

use super::select::Selection;
use crate::ir::{Cell, Graph, Object, Op, Value};
use crate::lower::Global;

/// How many of the latest pooled registers are searched for room.
const POOL_REACH: usize = 64;
/// The largest number that a register can have.
const LAST_REGISTER: usize = 2047;

pub type Wish = [Option<Value>; 4];

/// How many registers of each parameter `values` reach into.
pub fn register_counts(
    globals: &[Global],
    graph: &Graph,
    values: impl Iterator<Item = Value>,
) -> BTreeMap<u32, u16> {
    let mut counts = BTreeMap::new();
    for value in values {
        let (global, last) = match graph[value].op {
            Op::Uniform(cell) => (cell.global, cell.register),
            Op::Indexed(cell) => {
                (cell.global, globals[cell.global as usize].cells.last().map_or(0, |it| it.0))
            }
            _ => continue,
        };
        let count = counts.entry(global).or_insert(0);
        *count = (last + 1).max(*count);
    }
    counts
}

/// A register that holds literals, or else results of the preshader.
struct Pooled {
    index: u16,
    is_literal: bool,
    values: Wish,
}

pub struct ConstantFile<'s> {
    globals: &'s [Global<'s>],
    graph: &'s Graph,
    model: Model,
    /// The first register and the count, by set and parameter.
    parameters: BTreeMap<(u8, u32), (u16, u16)>,
    /// By set.
    taken: [Vec<bool>; 4],
    pool: Vec<Pooled>,
    definitions: Vec<(Register, [u32; 4])>,
    /// The parameters whose registers the shader reads.
    read: Vec<(u8, u32)>,
}

const SETS: [RegisterSet; 4] =
    [RegisterSet::Bool, RegisterSet::Int, RegisterSet::Float, RegisterSet::Sampler];

impl<'s> ConstantFile<'s> {
    pub fn new(globals: &'s [Global<'s>], selection: &'s Selection) -> Self {
        let (graph, model) = (&selection.program.graph, selection.strategy.model);
        let mut it = Self {
            globals,
            graph,
            model,
            parameters: BTreeMap::new(),
            taken: Default::default(),
            pool: Vec::new(),
            definitions: Vec::new(),
            read: Vec::new(),
        };
        let floats = register_counts(globals, graph, selection.leaves.iter().copied());
        let mut wanted: BTreeMap<_, _> = floats
            .into_iter()
            .map(|(global, count)| ((RegisterSet::Float as u8, global), count))
            .collect();
        for unit in selection.units.iter().flatten() {
            let (set, global, count) = match (unit.op, graph[unit.operands[0].value].op) {
                (Op::Sample(object, ..), _) => {
                    (RegisterSet::Sampler, object.global, object.element + 1)
                }
                (Op::Loop(_), Op::Uniform(cell)) => (RegisterSet::Int, cell.global, 1),
                _ => continue,
            };
            wanted
                .entry((set as u8, global))
                .and_modify(|it| *it = count.max(*it))
                .or_insert(count);
        }
        for (&key, &count) in &wanted {
            if let Some(first) = it.binding(key) {
                it.take(key.0, first.into(), count.into());
                it.parameters.insert(key, (first, count));
            }
        }
        // Microsoft's compiler keeps a sampler's register for it even where it is not used.
        for (global, set) in
            (0..globals.len() as u32).map(|global| (global, RegisterSet::Sampler as u8))
        {
            if let Some(first) = it.binding((set, global)) {
                it.take(set, first.into(), 1);
            }
        }
        for (key, count) in wanted {
            if !it.parameters.contains_key(&key) {
                let first = it.take_any(key.0, count.into());
                it.parameters.insert(key, (first, count));
            }
        }
        it
    }

    /// The register that the source asks for.
    fn binding(&self, (set, global): (u8, u32)) -> Option<u16> {
        let stage = if self.model.is_pixel() { "ps" } else { "vs" };
        let bindings = self.globals[global as usize].variable.registers.iter();
        let ours = bindings.filter(|it| {
            it.letter == b"bics"[usize::from(set)]
                && it.profile.is_none_or(|it| it.starts_with(stage))
        });
        ours.max_by_key(|it| it.profile.is_some()).map(|it| it.index)
    }

    fn take(&mut self, set: u8, first: usize, count: usize) {
        let taken = &mut self.taken[usize::from(set)];
        taken.resize(taken.len().max(first + count), false);
        taken[first..first + count].fill(true);
    }

    fn take_any(&mut self, set: u8, count: usize) -> u16 {
        let taken = &self.taken[usize::from(set)];
        let is_free = |&first: &usize| !taken.iter().skip(first).take(count).any(|it| *it);
        // Whatever does not fit makes the shader invalid anyway.
        let first = (0..LAST_REGISTER).find(is_free).unwrap_or(LAST_REGISTER);
        self.take(set, first, count);
        first as u16
    }

    fn first(&self, set: RegisterSet, global: u32) -> u16 {
        self.parameters[&(set as u8, global)].0
    }

    pub fn cell(&self, cell: Cell) -> Register {
        RegisterFile::Const.at(self.first(RegisterSet::Float, cell.global) + cell.register)
    }

    /// Notes that the shader reads this parameter itself, and not only through the preshader.
    pub fn mark_read(&mut self, set: RegisterSet, global: u32) {
        self.read.push((set as u8, global));
    }

    pub fn sampler(&mut self, object: Object) -> Register {
        self.mark_read(RegisterSet::Sampler, object.global);
        RegisterFile::Sampler.at(self.first(RegisterSet::Sampler, object.global) + object.element)
    }

    /// The integer register for a `rep`.
    pub fn count(&mut self, count: Value) -> Register {
        if let Op::Uniform(cell) = self.graph[count].op {
            self.mark_read(RegisterSet::Int, cell.global);
            return RegisterFile::ConstInt.at(self.first(RegisterSet::Int, cell.global));
        }
        self.define(
            RegisterFile::ConstInt,
            [self.graph.as_constant(count).unwrap_or(0.0) as u32, 0, 0, 0],
        )
    }

    /// A whole register with these bits.
    pub fn define(&mut self, file: RegisterFile, words: [u32; 4]) -> Register {
        if let Some(found) = self.definitions.iter().find(|it| it.0.file == file && it.1 == words) {
            return found.0;
        }
        let set = if file == RegisterFile::Const { RegisterSet::Float } else { RegisterSet::Int };
        let register = file.at(self.take_any(set as u8, 1));
        self.definitions.push((register, words));
        register
    }

    /// Puts all the wishes in one register, if they fit, and gives a source for each.
    pub fn pool(&mut self, wishes: &[Wish]) -> Option<Vec<Source>> {
        let is_literal =
            wishes.iter().flatten().flatten().all(|it| self.graph.as_constant(*it).is_some());
        let filled = |values: &Wish| values.iter().flatten().count();
        let existing = (self.pool.len().saturating_sub(POOL_REACH)..self.pool.len())
            .filter(|&at| is_literal || !self.pool[at].is_literal);
        let fits = existing.filter_map(|at| {
            let held = &self.pool[at];
            let (values, sources) = self.fit(held.values, wishes)?;
            let added = filled(&values) - filled(&held.values);
            (added == 0 || held.is_literal == is_literal).then_some((added, at, values, sources))
        });
        let (at, values, mut sources) = match fits.min_by_key(|it| it.0) {
            Some((_, at, values, sources)) => (at, values, sources),
            None => {
                let (values, sources) = self.fit([None; 4], wishes)?;
                let index = self.take_any(RegisterSet::Float as u8, 1);
                self.pool.push(Pooled { index, is_literal, values });
                (self.pool.len() - 1, values, sources)
            }
        };
        self.pool[at].values = values;
        sources.iter_mut().for_each(|it| it.register.index = self.pool[at].index);
        Some(sources)
    }

    /// What a register would hold with the wishes added, and how each would be read from it.
    fn fit(&self, mut values: Wish, wishes: &[Wish]) -> Option<(Wish, Vec<Source>)> {
        // A scalar can go anywhere, so vectors choose first.
        let mut order: Vec<_> = (0..wishes.len()).collect();
        order.sort_by_key(|&at| {
            wishes[at].iter().flatten().all(|it| Some(it) == wishes[at].iter().flatten().next())
        });
        let mut sources = vec![Source::from(RegisterFile::Const.at(0)); wishes.len()];
        for at in order {
            let negate = wishes[at]
                .iter()
                .flatten()
                .find(|it| **it != Value::ZERO)
                .is_some_and(|it| it.is_negated());
            let wish = wishes[at].map(|it| it.map(|it| it.negated_if(negate)));
            (values, sources[at].swizzle) = match self.model.is_ps_2_0() {
                true => Swizzle::PS_2_0
                    .into_iter()
                    .filter_map(|it| Some((through(values, &wish, it)?, it)))
                    .min_by_key(|it| it.0.iter().flatten().count())?,
                false => anywhere(values, &wish)?,
            };
            sources[at].negate = negate;
        }
        Some((values, sources))
    }

    pub fn finish(mut self, shader: &mut Shader) {
        self.read.sort_unstable();
        for (&(set, global), &(first, count)) in
            self.parameters.iter().filter(|it| self.read.binary_search(it.0).is_ok())
        {
            shader.constants.push(Constant {
                declaration: self.globals[global as usize].packed.clone(),
                set: SETS[usize::from(set)],
                first,
                count,
            });
        }
        shader.definitions = self.definitions;
        let mut computed = Vec::new();
        for Pooled { index, is_literal, values } in self.pool {
            if is_literal {
                let number = |it: Option<Value>| {
                    it.and_then(|it| self.graph.as_constant(it))
                        .unwrap_or(0.0)
                        .clamp(f32::MIN.into(), f32::MAX.into())
                };
                shader.definitions.push((
                    RegisterFile::Const.at(index),
                    values.map(|it| (number(it) as f32).to_bits()),
                ));
            } else {
                computed.extend(
                    (4 * u32::from(index)..)
                        .zip(values)
                        .filter_map(|(offset, value)| Some((offset, value?))),
                );
            }
        }
        shader.preshader = (!computed.is_empty())
            .then(|| super::preshader::build(self.globals, self.graph, &computed));
    }
}

fn through(mut values: Wish, wish: &Wish, swizzle: Swizzle) -> Option<Wish> {
    let agrees = (0..4).all(|lane| {
        wish[lane].is_none_or(|it| *values[swizzle.component(lane)].get_or_insert(it) == it)
    });
    agrees.then_some(values)
}

fn anywhere(mut values: Wish, wish: &Wish) -> Option<(Wish, Swizzle)> {
    let mut components = [None; 4];
    for lane in (0..4).filter(|&lane| wish[lane].is_some()) {
        let at = values
            .iter()
            .position(|it| *it == wish[lane])
            .or_else(|| values.iter().position(Option::is_none))?;
        (values[at], components[lane]) = (wish[lane], Some(at));
    }
    Some((values, super::code::swizzle(components, false)?))
}
