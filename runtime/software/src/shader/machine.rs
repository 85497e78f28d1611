//! Runs compiled steps. Each covers a whole batch, so choosing it costs little for each lane.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use cna_render::Binding;

use super::graph::{Fetch, Op};
use super::schedule::{Code, FetchStep, Operand, Step};
use crate::math;
use crate::simd::*;
use crate::store::Store;
use crate::texture::{Texture, sample};

/// The most vectors in a batch. A few dozen columns of this length fit the fastest cache.
pub const BATCH: usize = 16;
/// The distance between columns, which keeps them from competing for the same cache sets.
const PITCH: usize = BATCH + 1;
/// The most steps that the loops of one batch may repeat.
const MAX_REPEATED: usize = 1 << 22;

/// What the stages of a draw read besides their inputs. Pairs are for the two stages.
pub struct Environment<'a> {
    pub level: Level,
    pub uniforms: &'a [f32],
    /// The constant registers of a stage that indexes them, and then a row of zeros.
    pub constants: [&'a [[f32; 4]]; 2],
    pub bindings: [&'a [Binding]; 2],
    pub textures: &'a Store<Texture>,
    /// Set when a shader runs for too long. From then on every loop ends at once.
    pub overrun: &'a AtomicBool,
}

/// The registers of a batch.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    cells: &'a [Cell<Lanes>],
    len: usize,
}

impl<'a> Columns<'a> {
    /// Room in `memory` for `code` to run on `len` vectors, which are at most [`BATCH`].
    pub fn new(memory: &'a mut Vec<Lanes>, code: &Code, len: usize) -> Self {
        let needed = code.columns as usize * PITCH;
        if memory.len() < needed {
            memory.resize(needed, Lanes::default());
        }
        Self { cells: Cell::from_mut(&mut memory[..]).as_slice_of_cells(), len }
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
    #[inline(never)]
    pub fn run(&self, columns: Columns, environment: &Environment) {
        vectorized!(environment.level, simd => run(simd, &self.steps, columns, environment));
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, steps: &[Step], columns: Columns, environment: &Environment) {
    let (mut next, mut repeated, mut passes_left) = (0, 0, Vec::new());
    while let Some(step) = steps.get(next) {
        next += 1;
        match *step {
            Step::Math(op, to, ref operands) => {
                compute(simd, op, columns.get(to), operands, columns, environment.uniforms);
            }
            Step::Fetch(ref step) => fetch(step, columns, environment),
            Step::Skip(condition, skipped) => {
                let holds = match condition {
                    Operand::Column(column) => any(simd, columns.get(column)),
                    Operand::Uniform(uniform) => environment.uniforms[uniform as usize] != 0.0,
                };
                next += if holds { 0 } else { skipped };
            }
            Step::Enter(count) => passes_left.push(count),
            Step::Repeat(running, len) => {
                repeated += len;
                if repeated > MAX_REPEATED {
                    environment.overrun.store(true, Ordering::Relaxed);
                }
                let left = passes_left.pop().unwrap_or(0);
                if left > 1
                    && any(simd, columns.get(running))
                    && !environment.overrun.load(Ordering::Relaxed)
                {
                    passes_left.push(left - 1);
                    next -= len;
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

/// An operand of either kind, so that each mixture of them gets a loop of its own.
trait Source<S: Simd>: Copy {
    fn at(self, simd: S, vector: usize) -> f32x16<S>;
}

impl<S: Simd> Source<S> for Column<'_> {
    #[inline(always)]
    fn at(self, simd: S, vector: usize) -> f32x16<S> {
        self[vector].get().floats(simd)
    }
}

impl<S: Simd> Source<S> for f32x16<S> {
    #[inline(always)]
    fn at(self, _: S, _: usize) -> f32x16<S> {
        self
    }
}

#[inline(always)]
fn compute<S: Simd>(
    simd: S,
    op: Op,
    to: Column,
    operands: &[Operand; 3],
    columns: Columns,
    uniforms: &[f32],
) {
    macro_rules! each {
        // One operand of anything but a copy is never uniform.
        (|$a:ident| $result:expr) => {
            if let Operand::Column(column) = operands[0] {
                let $a = columns.get(column);
                each!([] [$a] $result)
            }
        };
        (|$a:ident, $b:ident| $result:expr) => { each!([$a 0 $b 1] [$a $b] $result) };
        (|$a:ident, $b:ident, $c:ident| $result:expr) => { each!([$a 0 $b 1 $c 2] [$a $b $c] $result) };
        ([$name:ident $at:literal $($rest:tt)*] $names:tt $result:expr) => {
            match operands[$at] {
                Operand::Column(column) => {
                    let $name = columns.get(column);
                    each!([$($rest)*] $names $result)
                }
                Operand::Uniform(uniform) => {
                    let $name = splat(simd, uniforms[uniform as usize]);
                    each!([$($rest)*] $names $result)
                }
            }
        };
        ([] [$($name:ident)*] $result:expr) => {
            for vector in 0..columns.len {
                $(let $name = $name.at(simd, vector);)*
                to[vector].set($result.into());
            }
        };
    }
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    match op {
        Op::Copy => each!([a 0] [a] a),
        Op::Neg => each!(|a| -a),
        Op::Abs => each!(|a| a.abs()),
        Op::Saturate => each!(|a| saturate(a)),
        Op::Floor => each!(|a| a.floor()),
        Op::Round => each!(|a| a.round()),
        Op::Fract => each!(|a| a - a.floor()),
        // Direct3D 9 gives the largest float where IEEE 754 has an infinity.
        Op::Rcp => each!(|a| a.simd_eq(zero).select(splat(simd, f32::MAX), one / a)),
        Op::Rsq => each!(|a| a.simd_eq(zero).select(splat(simd, f32::MAX), one / a.abs().sqrt())),
        Op::Log => each!(|a| a.simd_eq(zero).select(splat(simd, f32::MIN), math::log2(a.abs()))),
        Op::Exp => each!(|a| math::exp2(a)),
        Op::Sin => each!(|a| math::sin(a)),
        Op::Cos => each!(|a| math::cos(a)),
        Op::Ddx => each!(|a| within_quads(a, [1, 1, 3, 3]) - within_quads(a, [0, 0, 2, 2])),
        Op::Ddy => each!(|a| within_quads(a, [2, 3, 2, 3]) - within_quads(a, [0, 1, 0, 1])),
        Op::Add => each!(|a, b| a + b),
        Op::Sub => each!(|a, b| a - b),
        Op::Mul => each!(|a, b| a * b),
        Op::Min => each!(|a, b| a.min_precise(b)),
        Op::Max => each!(|a, b| a.max_precise(b)),
        Op::Lt => each!(|a, b| a.simd_lt(b).select(one, zero)),
        Op::Ge => each!(|a, b| a.simd_ge(b).select(one, zero)),
        Op::Eq => each!(|a, b| a.simd_eq(b).select(one, zero)),
        Op::Mad => each!(|a, b, c| a.mul_add(b, c)),
        Op::Select => each!(|a, b, c| a.simd_eq(zero).select(c, b)),
        Op::Cmp => each!(|a, b, c| a.simd_ge(zero).select(b, c)),
    }
}

/// A result may share its column with an operand, so each vector is read before it is written.
#[inline(never)]
fn fetch(step: &FetchStep, columns: Columns, environment: &Environment) {
    let results = step.results.map(|it| columns.get(it));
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
            sample::Read { texture, state: &binding.sampler, shape, detail, operands, results }
                .run(environment.level);
        }
    }
}
