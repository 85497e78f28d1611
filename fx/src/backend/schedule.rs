//! Orders scalar units, packs them into vector instructions, and gives each a lane of a virtual
//! register.
//!
//! The work goes from the outputs back. Each instruction that is placed asks for its operands as
//! vectors. A unit is placed once all that read it are, so by then it is known which vectors want
//! it; it takes its lane from the widest, and waits for its like in the same register.

use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::regions::{Regions, TOP};
use super::select::{Lanes, Operand, Selection, Unit};
use crate::ir::{Op, Value};

/// A node for each lane that is in use.
pub type Pack = [Option<usize>; 4];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Home {
    pub register: usize,
    pub lane: usize,
}

#[derive(Clone, Copy)]
pub enum Task {
    /// Units that are alike, by their lanes in one register.
    Compute(Pack),
    /// The start of a branch or loop.
    Open(usize),
    Else(usize),
    Close(usize),
}

pub struct Plan {
    pub tasks: Vec<Task>,
    /// By node. For a unit with several results, the first of its registers.
    pub homes: Vec<Option<Home>>,
    /// What each virtual register holds.
    pub registers: Vec<Pack>,
}

struct Scheduler<'s> {
    selection: &'s Selection<'s>,
    regions: Regions,
    plan: Plan,
    /// By node: how many of its readers are still to be placed.
    readers: Vec<u32>,
    is_placed: Vec<bool>,
    /// By node: the vectors that it is wanted in.
    wanted: Vec<SmallVec<[Pack; 1]>>,
    /// By node: the units that wait for it to be ready.
    waiters: Vec<SmallVec<[usize; 2]>>,
    /// By region: the units that are ready. The latest in the source comes first.
    ready: Vec<BinaryHeap<usize>>,
    /// By node: the next earlier unit that does the same to the same registers.
    sibling: Vec<Option<usize>>,
}

pub fn schedule(selection: &Selection) -> Plan {
    let (count, regions) = (selection.units.len(), Regions::new(selection));
    let mut it = Scheduler {
        selection,
        ready: vec![BinaryHeap::new(); regions.count()],
        regions,
        plan: Plan { tasks: Vec::new(), homes: vec![None; count], registers: Vec::new() },
        readers: vec![0; count],
        is_placed: vec![false; count],
        wanted: vec![SmallVec::new(); count],
        waiters: vec![SmallVec::new(); count],
        sibling: vec![None; count],
    };
    let roots = || selection.outputs.iter().chain(&selection.kill);
    let units = selection.units.iter().flatten();
    let read = units
        .flat_map(|it| it.operands.iter().chain(it.pairs.iter().flatten().flatten().flatten()));
    for producer in
        read.chain(roots().flatten().flatten()).filter_map(|it| selection.producer(it.value))
    {
        it.readers[producer] += 1;
    }
    it.give_fixed_homes();
    if selection.strategy.is_eager {
        it.find_siblings();
    }
    roots().for_each(|vector| it.read(vector));
    it.region(TOP);
    it.plan.tasks.reverse();
    it.plan
}

fn members(pack: &Pack) -> impl Iterator<Item = usize> + '_ {
    (0..4).filter_map(|lane| pack[lane].filter(|it| !pack[..lane].contains(&Some(*it))))
}

impl<'s> Scheduler<'s> {
    fn unit(&self, node: usize) -> &'s Unit {
        self.selection.units[node].as_ref().expect("only units are scheduled")
    }

    fn new_register(&mut self) -> usize {
        self.plan.registers.push([None; 4]);
        self.plan.registers.len() - 1
    }

    fn settle(&mut self, node: usize, home: Home) {
        self.plan.homes[node] = Some(home);
        self.plan.registers[home.register][home.lane] = Some(node);
    }

    /// Homes what instructions leave in particular lanes.
    fn give_fixed_homes(&mut self) {
        let (mut angles, mut loops) = (HashMap::default(), HashMap::default());
        for (node, unit) in self.selection.units.iter().enumerate() {
            let Some(unit) = unit else { continue };
            let first = self.plan.registers.len();
            match unit.op {
                Op::Sin | Op::Cos => {
                    let register = *angles
                        .entry((unit.operands[0], self.regions.of[node]))
                        .or_insert_with(|| {
                            // Nothing else may live in the lanes that `sincos` can spoil.
                            let spoiled = Some(Value::ZERO.node());
                            self.plan.registers.push([spoiled, spoiled, spoiled, None]);
                            first
                        });
                    self.settle(node, Home { register, lane: usize::from(unit.op == Op::Sin) });
                }
                Op::Sample(..) | Op::Normalize | Op::Branch | Op::Loop(_) => {
                    self.plan.registers.resize(first + unit.pairs.len().max(1), [Some(node); 4]);
                    self.plan.homes[node] = Some(Home { register: first, lane: 0 });
                    match unit.op {
                        Op::Normalize => self.plan.registers[first][3] = None,
                        Op::Loop(id) => drop(loops.insert(id, node)),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        for leaf in &self.selection.leaves {
            let node = &self.selection.program.graph[*leaf];
            let (whole, index) = match node.op {
                Op::Result(index) => (node.arguments[0].node(), usize::from(index)),
                Op::Carried(id, index) => (loops[&id], usize::from(index)),
                _ => continue,
            };
            self.plan.homes[leaf.node()] = self.plan.homes[whole]
                .map(|it| Home { register: it.register + index / 4, lane: index % 4 });
        }
    }

    /// Units are siblings if they do the same to siblings or to lanes of one register. They cannot
    /// depend on each other, so they can share an instruction even though no vector wants them.
    fn find_siblings(&mut self) {
        let hasher = foldhash::fast::FixedState::default();
        let graph = &self.selection.program.graph;
        let (mut classes, mut latest) = (vec![0; graph.nodes.len()], HashMap::default());
        let mut heights = vec![0; graph.nodes.len()];
        for (index, node) in graph.nodes.iter().enumerate() {
            heights[index] = node
                .arguments
                .iter()
                .map(|it| heights[it.node()] + 1)
                .max()
                .filter(|_| !node.is_uniform)
                .unwrap_or(0u32);
            classes[index] = match (&self.selection.units[index], node.op) {
                (Some(unit), _) if unit.is_lanewise() => {
                    let class = |it: &Operand| {
                        if graph[it.value].is_uniform {
                            (classes[it.value.node()], false, false)
                        } else {
                            (classes[it.value.node()], it.value.is_negated(), it.absolute)
                        }
                    };
                    let operands: SmallVec<[_; 3]> = unit.operands.iter().map(class).collect();
                    let class =
                        hasher.hash_one((unit.op, unit.saturate, self.regions.of[index], operands));
                    self.sibling[index] = latest.insert(class, index);
                    class
                }
                // These can leave their results in any lanes of one register.
                (Some(_), Op::Rcp | Op::Rsq | Op::Exp2 | Op::Log2 | Op::Pow | Op::Dot) => {
                    hasher.hash_one((node.op, heights[index]))
                }
                (None, Op::Input(input, _)) => hasher.hash_one(Op::Input(input, 0)),
                (None, Op::Result(at)) => hasher.hash_one((node.arguments[0], at / 4)),
                (None, Op::Constant(_)) => 0,
                (None, _) if node.is_uniform && self.selection.strategy.hoists => 0,
                _ => hasher.hash_one(index),
            };
        }
    }

    /// Notes that an instruction which reads `vector` has been placed.
    fn read(&mut self, vector: &Lanes) {
        self.want(vector);
        self.release(vector.iter().flatten());
    }

    fn want(&mut self, vector: &Lanes) {
        let is_temporary = |node: &usize| {
            self.selection.units[*node].is_some() || self.plan.homes[*node].is_some()
        };
        let pack = vector.map(|it| it.map(|it| it.value.node()).filter(is_temporary));
        members(&pack).for_each(|node| self.wanted[node].push(pack));
    }

    fn release<'o>(&mut self, operands: impl IntoIterator<Item = &'o Operand>) {
        for node in operands.into_iter().filter_map(|it| self.selection.producer(it.value)) {
            self.readers[node] -= 1;
            if self.readers[node] == 0 {
                for ready in std::mem::take(&mut self.waiters[node]).into_iter().chain([node]) {
                    self.ready[self.regions.of[ready]].push(ready);
                }
            }
        }
    }

    fn region(&mut self, region: usize) {
        let mut waiting = BinaryHeap::new();
        loop {
            let next = self.ready[region].pop().map(|it| (it, self.selection.strategy.waits));
            let Some((node, may_wait)) = next.or_else(|| waiting.pop().map(|it| (it, false)))
            else {
                return;
            };
            if self.is_placed[node] {
                continue;
            }
            match self.company(node, may_wait) {
                Ok(pack) => self.place(pack, node),
                Err(awaited) => {
                    self.waiters[awaited].push(node);
                    waiting.push(node);
                }
            }
        }
    }

    fn are_alike(&self, node: usize, other: usize) -> bool {
        let (unit, Some(rival)) = (self.unit(node), &self.selection.units[other]) else {
            return false;
        };
        let is_angle = |it: &Unit| matches!(it.op, Op::Sin | Op::Cos);
        let agree = unit.is_lanewise() && (unit.op, unit.saturate) == (rival.op, rival.saturate)
            || is_angle(unit) && is_angle(rival) && unit.operands == rival.operands;
        node == other
            || agree && !self.is_placed[other] && self.regions.of[node] == self.regions.of[other]
    }

    fn widest_want(&self, node: usize) -> Option<Pack> {
        self.wanted[node].iter().copied().max_by_key(|it| members(it).count())
    }

    /// The units that share an instruction with `node`; or one that is worth waiting for.
    fn company(&mut self, node: usize, may_wait: bool) -> Result<Pack, usize> {
        let await_unready = |it: &Self, pack: &Pack| match members(pack)
            .find(|&other| may_wait && it.are_alike(node, other) && it.readers[other] > 0)
        {
            Some(other) => Err(other),
            None => Ok(()),
        };
        if self.plan.homes[node].is_none() {
            let mut lone = [None; 4];
            lone[0] = Some(node);
            let mut pack = self.widest_want(node).unwrap_or(lone);
            if members(&pack).count() == 1 {
                let is_lone = |it: &usize| {
                    self.plan.homes[*it].is_none()
                        && self.widest_want(*it).is_none_or(|it| members(&it).count() == 1)
                };
                let mut siblings =
                    std::iter::successors(self.sibling[node], |it| self.sibling[*it])
                        .take(3)
                        .filter(is_lone)
                        .peekable();
                if siblings.peek().is_some() {
                    pack = [siblings.next(), siblings.next(), siblings.next(), Some(node)];
                    await_unready(self, &pack)?;
                    pack =
                        self.in_source_lanes(pack.map(|it| it.filter(|&it| self.readers[it] == 0)));
                }
            }
            await_unready(self, &pack)?;
            // A companion may belong to a wider vector, which has the first claim on it.
            let mut claims: SmallVec<[Pack; 5]> = members(&pack)
                .filter_map(|it| self.widest_want(it))
                .filter(|it| members(it).count() > members(&pack).count())
                .collect();
            claims.push(pack);
            claims.iter().for_each(|it| self.house(it));
        }
        let home = self.plan.homes[node].expect("it was just housed");
        if !self.unit(node).is_lanewise() && !matches!(self.unit(node).op, Op::Sin | Op::Cos) {
            return Ok(std::array::from_fn(|lane| (lane == home.lane).then_some(node)));
        }
        let pack = self.plan.registers[home.register];
        await_unready(self, &pack)?;
        Ok(pack
            .map(|it| it.filter(|&other| self.are_alike(node, other) && self.readers[other] == 0)))
    }

    /// Puts siblings in the lanes that their first operands come from, which needs no swizzle.
    fn in_source_lanes(&self, siblings: Pack) -> Pack {
        let source_lane = |mut node: usize| loop {
            match (&self.selection.units[node], self.selection.program.graph[Value::of(node)].op) {
                (Some(unit), _) if unit.is_lanewise() => node = unit.operands[0].value.node(),
                (_, Op::Input(_, lane)) => return usize::from(lane),
                _ => return self.plan.homes[node].map_or(0, |it| it.lane),
            }
        };
        let mut pack = [None; 4];
        for node in members(&siblings) {
            let free = (source_lane(node)..).map(|it| it % 4).find(|&it| pack[it].is_none());
            pack[free.expect("four fit in four")] = Some(node);
        }
        pack
    }

    /// Homes the members of a vector that have no home: beside the others if there is room.
    fn house(&mut self, pack: &Pack) {
        let lane_of = |node| pack.iter().position(|it| *it == Some(node)).unwrap_or(0);
        let homeless: SmallVec<[usize; 4]> =
            members(pack).filter(|&it| self.plan.homes[it].is_none()).collect();
        let swizzles_freely = !self.selection.strategy.model.is_ps_2_0();
        let has_room = |node: &usize| {
            self.plan.homes[*node].is_some_and(|home| {
                let held = &self.plan.registers[home.register];
                let in_place = home.lane == lane_of(*node)
                    && homeless.iter().all(|&it| held[lane_of(it)].is_none());
                in_place
                    || swizzles_freely
                        && held.iter().filter(|it| it.is_none()).count() >= homeless.len()
            })
        };
        let beside = members(pack).find(has_room).and_then(|it| self.plan.homes[it]);
        let register = beside.map_or_else(|| self.new_register(), |it| it.register);
        for node in homeless {
            let free = (lane_of(node)..)
                .map(|it| it % 4)
                .find(|&it| self.plan.registers[register][it].is_none());
            self.settle(node, Home { register, lane: free.expect("the register has room") });
        }
    }

    fn place(&mut self, pack: Pack, node: usize) {
        members(&pack).for_each(|it| self.is_placed[it] = true);
        let unit = self.unit(node);
        let read_side =
            |it: &mut Self, side: usize| unit.pairs.iter().for_each(|pair| it.read(&pair[side]));
        match unit.op {
            Op::Loop(_) => {
                self.plan.tasks.push(Task::Close(node));
                read_side(self, 1);
                self.release(&unit.operands);
                self.region(self.regions.inside[node]);
                self.plan.tasks.push(Task::Open(node));
                read_side(self, 0);
            }
            Op::Branch => {
                for (side, task) in [(1, Task::Close(node)), (0, Task::Else(node))] {
                    self.plan.tasks.push(task);
                    read_side(self, side);
                    self.region(self.regions.inside[node] + side);
                }
                self.plan.tasks.push(Task::Open(node));
                self.release(&unit.operands);
            }
            _ if unit.is_lanewise() => {
                self.plan.tasks.push(Task::Compute(pack));
                for position in 0..unit.operands.len() {
                    self.read(&pack.map(|it| it.map(|it| self.unit(it).operands[position])));
                }
            }
            _ => {
                self.plan.tasks.push(Task::Compute(pack));
                unit.vectors().iter().for_each(|it| self.want(it));
                members(&pack).for_each(|it| self.release(&self.unit(it).operands));
            }
        }
    }
}
