//! Groups texture reads, since `ps_2_0` can go from arithmetic back to reading only three times.

use cna_formats::effect::{Instruction, lanes};

use super::code::{lanes_read, temp_count, written};

/// Reorders straight code, in which each lane is written once, so that up to `size` reads that do
/// not depend on each other run together.
pub fn group_reads(code: &[Instruction], size: usize) -> Vec<Instruction> {
    let mut makers = vec![[0; 4]; temp_count(code)];
    for (at, (index, mask)) in
        code.iter().enumerate().filter_map(|(at, it)| Some((at, written(it)?)))
    {
        lanes(mask).for_each(|lane| makers[index][lane] = at);
    }
    let inputs = |at: usize| lanes_read(&code[at]).map(|(index, lane)| makers[index][lane]);
    let is_read = |at: usize| code[at].opcode.is_texture();
    let (mut order, mut is_done) = (Vec::new(), vec![false; code.len()]);
    for first in 0..code.len() {
        if is_done[first] {
            continue;
        }
        let mut group = vec![first];
        if is_read(first) {
            let mut is_blocked = vec![false; code.len()];
            for at in (first + 1..code.len()).filter(|&at| !is_done[at]) {
                is_blocked[at] = inputs(at).any(|it| is_blocked[it] || is_read(it) && !is_done[it]);
                if is_read(at) && !is_blocked[at] && group.len() < size {
                    group.push(at);
                }
            }
        }
        let mut needed = Vec::new();
        let mut pending: Vec<_> = group.iter().flat_map(|&at| inputs(at)).collect();
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_done[at], true) {
                needed.push(at);
                pending.extend(inputs(at));
            }
        }
        needed.sort_unstable();
        group.iter().for_each(|&at| is_done[at] = true);
        order.extend(needed.into_iter().chain(group));
    }
    order.into_iter().map(|at| code[at].clone()).collect()
}
