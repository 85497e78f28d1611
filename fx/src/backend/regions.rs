//! Decides in which arm or loop body each unit runs: as deep in branches and as far out of loops
//! as it can. After Click, "Global Code Motion / Global Value Numbering" (1995).

use super::select::{Operand, Selection};
use crate::ir::{Lookup, Op};

/// The whole shader.
pub const TOP: usize = 0;

#[derive(Clone, Copy)]
struct Region {
    parent: usize,
    /// The depth of the loop whose body this is.
    loop_depth: Option<u8>,
}

pub struct Regions {
    all: Vec<Region>,
    /// By node.
    pub of: Vec<usize>,
    /// By the node of a loop, its body; of a branch, its first arm, which the second follows.
    pub inside: Vec<usize>,
}

impl Regions {
    pub fn new(selection: &Selection) -> Self {
        let count = selection.units.len();
        let mut it = Self {
            all: vec![Region { parent: TOP, loop_depth: None }],
            of: vec![usize::MAX; count],
            inside: vec![TOP; count],
        };
        it.read(
            selection,
            selection.outputs.iter().chain(&selection.kill).flatten().flatten(),
            TOP,
        );
        for (index, unit) in selection.units.iter().enumerate().rev() {
            let Some(unit) = unit else { continue };
            let needs_neighbours = matches!(
                unit.op,
                Op::Ddx
                    | Op::Ddy
                    | Op::Sample(_, _, Lookup::Plain | Lookup::Projected | Lookup::Biased)
            );
            let region = it.hoist(
                it.of[index],
                selection.program.graph.nodes[index].loops,
                needs_neighbours,
            );
            let inside = it.all.len();
            (it.of[index], it.inside[index]) = (region, inside);
            let sides = match unit.op {
                Op::Loop(id) => {
                    it.all.push(Region { parent: region, loop_depth: Some(id.depth) });
                    [region, inside]
                }
                Op::Branch => {
                    it.all.extend([Region { parent: region, loop_depth: None }; 2]);
                    [inside, inside + 1]
                }
                _ => [region; 2],
            };
            it.read(
                selection,
                &unit.operands,
                if matches!(unit.op, Op::Loop(_)) { inside } else { region },
            );
            for (side, region) in sides.into_iter().enumerate() {
                it.read(selection, unit.pairs.iter().flat_map(|it| &it[side]).flatten(), region);
            }
        }
        it
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    fn read<'o>(
        &mut self,
        selection: &Selection,
        operands: impl IntoIterator<Item = &'o Operand>,
        region: usize,
    ) {
        for producer in operands.into_iter().filter_map(|it| selection.producer(it.value)) {
            let (mut a, mut b) = (self.of[producer], region);
            // A parent is numbered before its children.
            while a != b && a != usize::MAX {
                if a > b { a = self.all[a].parent } else { b = self.all[b].parent }
            }
            self.of[producer] = b;
        }
    }

    fn hoist(&self, mut region: usize, loops: u8, leaves_branches: bool) -> usize {
        let mut at = region;
        while at != TOP {
            let Region { parent, loop_depth } = self.all[at];
            match loop_depth {
                Some(depth) if loops >> depth & 1 != 0 => break,
                None if !leaves_branches => {}
                _ => region = parent,
            }
            at = parent;
        }
        region
    }
}
