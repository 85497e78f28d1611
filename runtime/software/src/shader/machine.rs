//! Runs compiled steps. Each covers a whole batch, so choosing it costs little for each lane.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering};

use cna_formats::effect::Stage;
use cna_render::{Binding, Table};

use super::graph::Fetch;
use super::operations::{self, MAX_GROUP};
use super::schedule::{Code, FetchStep, Operand, Step};

use crate::simd::*;
use crate::texture::{Texture, sample};

/// The most vectors in a batch.
pub const BATCH: usize = 32;
/// The distance between columns, which keeps them from competing for the same cache sets.
pub const PITCH: usize = BATCH + MAX_GROUP;
/// The most that the loops of one batch may cost.
const MAX_REPEATED: usize = 1 << 22;

/// What the stages of a draw read besides their inputs. Pairs are for the two stages.
pub struct Environment<'a> {
    pub level: Level,
    pub uniforms: &'a [f32],
    /// The constant registers of a stage that indexes them, and then a row of zeros.
    pub constants: [&'a [[f32; 4]]; 2],
    pub bindings: [&'a [Binding]; 2],
    pub textures: &'a Table<Texture>,
    /// Set when a shader runs for too long. From then on every loop ends at once.
    pub overrun: &'a AtomicBool,
}

/// A thread's memory for running shaders.
#[derive(Default)]
pub struct Memory {
    columns: Vec<Lanes>,
    sampling: Box<RefCell<sample::Scratch>>,
}

/// The registers of a batch.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    cells: &'a [Cell<Lanes>],
    len: usize,
    sampling: &'a RefCell<sample::Scratch>,
}

impl<'a> Columns<'a> {
    /// Room in `memory` for `code` to run on `len` vectors, which are at most [`BATCH`].
    pub fn new(memory: &'a mut Memory, code: &Code, len: usize) -> Self {
        let needed = code.columns as usize * PITCH;
        if memory.columns.len() < needed {
            memory.columns.resize(needed, Lanes::default());
        }
        let cells = Cell::from_mut(&mut memory.columns[..]).as_slice_of_cells();
        Self { cells, len, sampling: &memory.sampling }
    }

    /// The first vectors of the same columns.
    pub fn truncated(self, len: usize) -> Self {
        Self { len, ..self }
    }

    #[inline(always)]
    pub fn get(self, column: u32) -> Column<'a> {
        &self.cells[column as usize * PITCH..][..self.len]
    }

    /// A column as its quads of 2x2 pixels.
    #[inline(always)]
    #[allow(unsafe_code, reason = "a view of SIMD vectors as shorter ones")]
    pub fn quads(self, column: u32) -> &'a [Cell<[f32; 4]>] {
        let column = self.get(column);
        // SAFETY: a vector is four such arrays without padding, and both views are of cells.
        unsafe { std::slice::from_raw_parts(column.as_ptr().cast(), 4 * column.len()) }
    }

    /// One vector of each of `count` columns from `first` on.
    #[inline(always)]
    pub fn across(
        self,
        first: usize,
        count: usize,
        vector: usize,
    ) -> impl Iterator<Item = &'a Cell<Lanes>> {
        let columns = self.cells.as_chunks::<PITCH>().0;
        columns[first..][..count].iter().map(move |it| &it[vector % BATCH])
    }
}

impl Code {
    pub fn run(&self, columns: Columns, environment: &Environment) {
        let (mut next, mut repeated, mut passes_left) = (0, 0, Vec::new());
        let holds =
            |column: u32| vectorized!(environment.level, simd => any(simd, columns.get(column)));
        while let Some(step) = self.steps.get(next) {
            next += 1;
            match *step {
                Step::Math(ref operations) => {
                    operations::run(
                        environment.level,
                        operations,
                        columns.cells,
                        columns.len,
                        environment.uniforms,
                    );
                }
                Step::Fetch(ref step) => fetch(step, columns, environment),
                Step::Skip(Operand::Column(column), _) if holds(column) => {}
                Step::Skip(Operand::Uniform(uniform), _)
                    if environment.uniforms[uniform as usize] != 0.0 => {}
                Step::Skip(_, steps) => next += steps,
                Step::Enter(count) => passes_left.push(count),
                Step::Repeat { running, steps, cost } => {
                    repeated += cost;
                    if repeated > MAX_REPEATED {
                        environment.overrun.store(true, Ordering::Relaxed);
                    }
                    let left = passes_left.pop().unwrap_or(0);
                    if left > 1 && holds(running) && !environment.overrun.load(Ordering::Relaxed) {
                        passes_left.push(left - 1);
                        next -= steps;
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn any<S: Simd>(simd: S, column: Column) -> bool {
    let mut bits = splat_int(simd, 0);
    for vector in column {
        bits |= vector.get().ints(simd);
    }
    (bits << 1).simd_ne(0).any_true()
}

/// A result may share its column with an operand, so each vector is read before it is written.
#[inline(never)]
fn fetch(step: &FetchStep, columns: Columns, environment: &Environment) {
    let results = four!(it => columns.get(step.results[it]));
    match step.fetch {
        Fetch::Constant(first) => {
            let (rows, shifts) =
                (environment.constants[step.stage as usize], columns.get(step.operands[0]));
            vectorized!(environment.level, simd => {
                for (vector, shift) in shifts.iter().enumerate() {
                    let row = gather_rows(rows, int(shift.get().floats(simd)) + i32::from(first));
                    four!(lane => results[lane][vector].set(row[lane].into()));
                }
            });
        }
        Fetch::Texture(place, shape, detail) => {
            let binding = &environment.bindings[step.stage as usize][place];
            let mut operands = [results[0]; 9];
            for (operand, &column) in operands.iter_mut().zip(&step.operands) {
                *operand = columns.get(column);
            }
            let texture = &environment.textures[binding.texture.0];
            sample::Read {
                texture,
                state: &binding.sampler,
                shape,
                detail,
                bias: match step.stage {
                    Stage::Pixel => binding.sampler.mip_map_level_of_detail_bias,
                    Stage::Vertex => 0.0,
                },
                operands: &operands,
                results: &results,
            }
            .run(environment.level, &mut columns.sampling.borrow_mut());
        }
    }
}
