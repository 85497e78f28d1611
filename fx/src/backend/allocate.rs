//! Assigns temporary registers, lane by lane, by linear scan.

use cna_formats::effect::*;
use smallvec::SmallVec;

use super::code::*;

/// When a lane is in use. Instruction `n` reads at time `2n` and writes at `2n + 1`.
#[derive(Clone, Copy)]
struct Interval {
    start: usize,
    end: usize,
}

impl Interval {
    fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

fn hull(a: Option<Interval>, b: Option<Interval>) -> Option<Interval> {
    a.into_iter()
        .chain(b)
        .reduce(|a, b| Interval { start: a.start.min(b.start), end: a.end.max(b.end) })
}

#[derive(Clone, Default)]
struct Virtual {
    lanes: [Option<Interval>; 4],
    writes: [u32; 4],
    /// Whether some instruction needs its lanes where they are.
    is_pinned: bool,
    /// The registers that it must not share with.
    apart: SmallVec<[usize; 2]>,
    merged_into: Option<usize>,
}

impl Virtual {
    fn start(&self) -> Option<usize> {
        self.lanes.iter().flatten().map(|it| it.start).min()
    }
}

fn root(all: &[Virtual], index: usize) -> usize {
    std::iter::successors(Some(index), |it| all[*it].merged_into).last().unwrap_or(index)
}

/// The two registers and the mask of a `mov` that changes nothing but the register.
fn plain_move(it: &Instruction) -> Option<(usize, usize, u8)> {
    let ((to, mask), source) = (written(it).filter(|_| it.opcode == Opcode::Mov)?, it.sources[0]);
    let is_plain = !source.negate
        && !source.absolute
        && !it.destination?.saturate
        && lanes(mask).all(|lane| source.swizzle.component(lane) == lane);
    Some((to, temp_index(source.register).filter(|_| is_plain)?, mask))
}

pub fn allocate(mut code: Vec<Instruction>) -> Vec<Instruction> {
    let mut all = intervals(&code);
    code.iter().filter_map(plain_move).for_each(|it| coalesce(&mut all, it));
    let assigned = scan(&all);
    for it in &mut code {
        it.control &= !FLAT;
        let place =
            |register: Register| temp_index(register).map(|index| assigned[root(&all, index)]);
        if let Some(destination) = &mut it.destination
            && let Some((index, lane)) = place(destination.register)
        {
            destination.register = temp(index);
            if let Some(lane) = lane {
                let old = destination.mask.trailing_zeros() as usize;
                destination.mask = 1 << lane;
                if is_lanewise(it.opcode) {
                    it.sources.iter_mut().for_each(|it| {
                        it.swizzle = Swizzle::splat(it.swizzle.component(old) as u8)
                    });
                }
            }
        }
        for source in &mut it.sources {
            if let Some((index, lane)) = place(source.register) {
                source.register = temp(index);
                source.swizzle = lane.map_or(source.swizzle, Swizzle::splat);
            }
        }
    }
    code.retain(|it| plain_move(it).is_none_or(|(to, from, _)| to != from));
    code
}

fn intervals(code: &[Instruction]) -> Vec<Virtual> {
    let mut all = vec![Virtual::default(); temp_count(code)];
    let mut open_loops = Vec::new();
    for (at, it) in code.iter().enumerate() {
        let moment = |time| Some(Interval { start: time, end: time });
        for (index, lane) in lanes_read(it) {
            all[index].lanes[lane] = hull(all[index].lanes[lane], moment(2 * at));
            all[index].is_pinned |= it.opcode.is_texture();
        }
        if let Some((index, mask)) = written(it) {
            for lane in lanes(mask) {
                all[index].lanes[lane] = hull(all[index].lanes[lane], moment(2 * at + 1));
                all[index].writes[lane] += 1;
            }
            all[index].is_pinned |= !is_lanewise(it.opcode) && !is_replicating(it.opcode);
            for other in it
                .opcode
                .unshared_sources()
                .iter()
                .filter_map(|&at| temp_index(it.sources[at].register))
            {
                all[index].apart.push(other);
                all[other].apart.push(index);
            }
        }
        match it.opcode {
            Opcode::Rep => open_loops.push(2 * at),
            // What enters a loop is needed again by the next pass.
            Opcode::EndRep => {
                let start = open_loops.pop().unwrap_or(0);
                let entering = all
                    .iter_mut()
                    .flat_map(|it| &mut it.lanes)
                    .flatten()
                    .filter(|it| it.start < start && it.end > start);
                entering.for_each(|it| it.end = 2 * at);
            }
            _ => {}
        }
    }
    all
}

/// Makes the two registers of a move one, if no lane is wanted for two values at once.
fn coalesce(all: &mut [Virtual], (to, from, mask): (usize, usize, u8)) {
    let (to, from) = (root(all, to), root(all, from));
    let (a, b) = (&all[to], &all[from]);
    let is_same_value =
        |lane: usize| mask >> lane & 1 != 0 && a.writes[lane] == 1 && b.writes[lane] == 1;
    let clashes = |lane: usize| {
        a.lanes[lane].zip(b.lanes[lane]).is_some_and(|(a, b)| a.overlaps(b)) && !is_same_value(lane)
    };
    if to == from || (0..4).any(clashes) || a.apart.iter().any(|&it| root(all, it) == from) {
        return;
    }
    let writes =
        std::array::from_fn(
            |lane| {
                if is_same_value(lane) { 1 } else { a.writes[lane] + b.writes[lane] }
            },
        );
    let merged = Virtual {
        lanes: std::array::from_fn(|lane| hull(a.lanes[lane], b.lanes[lane])),
        writes,
        is_pinned: a.is_pinned || b.is_pinned,
        apart: a.apart.iter().chain(&b.apart).copied().collect(),
        merged_into: None,
    };
    all[to] = Virtual { merged_into: Some(from), ..Virtual::default() };
    all[from] = merged;
}

/// The real register of each virtual one, and the new lane of a scalar.
fn scan(all: &[Virtual]) -> Vec<(usize, Option<u8>)> {
    let mut order: Vec<_> =
        all.iter().enumerate().filter_map(|(index, it)| Some((it.start()?, index))).collect();
    order.sort_unstable();
    let mut assigned = vec![(usize::MAX, None); all.len()];
    let mut real: Vec<[SmallVec<[Interval; 2]>; 4]> = Vec::new();
    for (now, index) in order {
        let it = &all[index];
        let used: SmallVec<[_; 4]> =
            (0..4).filter_map(|lane| Some((lane, it.lanes[lane]?))).collect();
        // Scalars fill registers from `w` down, since vectors fill them from `x` up.
        let choices: &[_] = if used.len() == 1 && !it.is_pinned {
            &[Some(3), Some(2), Some(1), Some(0)]
        } else {
            &[None]
        };
        let lane_of = |own: usize, choice: Option<u8>| choice.map_or(own, usize::from);
        let is_free = |&(register, choice): &(usize, Option<u8>)| {
            let is_apart = it.apart.iter().all(|&other| assigned[root(all, other)].0 != register);
            is_apart
                && real.get(register).is_none_or(|held| {
                    used.iter().all(|&(lane, interval)| {
                        !held[lane_of(lane, choice)].iter().any(|it| it.overlaps(interval))
                    })
                })
        };
        let found = (0..)
            .flat_map(|register| choices.iter().map(move |&choice| (register, choice)))
            .find(is_free);
        let (register, choice) = found.expect("a new register is free");
        real.resize(real.len().max(register + 1), Default::default());
        for (lane, interval) in used {
            let held = &mut real[register][lane_of(lane, choice)];
            held.retain(|it| it.end >= now);
            held.push(interval);
        }
        assigned[index] = (register, choice);
    }
    assigned
}
