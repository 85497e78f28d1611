//! Arithmetic on an accumulator of several vectors, which stays in the processor's registers.
//!
//! A result that only the next operation reads is never stored, and choosing an operation is paid
//! for once for all of the vectors.

use std::cell::Cell;

use super::graph::Op;
use crate::math;
use crate::simd::*;

/// The most vectors in the accumulator. A column has room for a multiple of this.
pub const MAX_GROUP: usize = 8;

/// Where an operand is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Accumulator,
    Column,
    Uniform,
}

/// Loads the accumulator, combines it with up to two more operands, and stores it. A column is
/// given by the place of its first vector.
#[derive(Debug, Clone, Copy)]
pub struct Operation {
    pub form: Form,
    pub load_from: Place,
    pub stores: bool,
    pub load: u32,
    /// Those that are not the accumulator, in order.
    pub operands: [u32; 2],
    pub store: u32,
}

/// Defines [`Form`], from each one's operation, the places of its operands and its result.
macro_rules! forms {
    ($simd:ident; $($name:ident: $op:ident($($operand:ident: $place:ident),*) => $result:expr,)*) => {
        /// An operation with the places of its operands.
        #[derive(Debug, Clone, Copy)]
        pub enum Form {
            $($name,)*
        }

        /// Every form. Each operation has one for whatever places the operands after its first have.
        pub const FORMS: &[(Form, Op, &[Place])] = &[$((Form::$name, Op::$op, &[$(forms!(@place $place)),*]),)*];

        #[inline(always)]
        fn apply<S: Simd, const N: usize>(
            $simd: S,
            operation: &Operation,
            held: &mut [f32x16<S>; N],
            cells: &[Cell<Lanes>],
            uniforms: &[f32],
        ) {
            #[allow(unused, reason = "not every form has further operands")]
            match operation.form {
                $(Form::$name => {
                    let mut next = 0;
                    $(let $operand = forms!(@find $place, next, operation, cells, uniforms);)*
                    for vector in 0..N {
                        $(let $operand = forms!(@read $place, $operand, $simd, held, vector);)*
                        held[vector] = $result;
                    }
                })*
            }
        }
    };
    (@place A) => { Place::Accumulator };
    (@place C) => { Place::Column };
    (@place U) => { Place::Uniform };
    (@find A, $($unused:ident),*) => { 0 };
    (@find $place:ident, $next:ident, $operation:ident, $cells:ident, $uniforms:ident) => {{
        $next += 1;
        forms!(@at $place, $operation.operands[$next - 1] as usize, $cells, $uniforms)
    }};
    (@at C, $at:expr, $cells:ident, $uniforms:ident) => { &$cells[$at..$at + N] };
    (@at U, $at:expr, $cells:ident, $uniforms:ident) => { $uniforms[$at] };
    (@read A, $found:ident, $simd:ident, $held:ident, $vector:ident) => { $held[$vector] };
    (@read C, $found:ident, $simd:ident, $held:ident, $vector:ident) => { $found[$vector].get().floats($simd) };
    (@read U, $found:ident, $simd:ident, $held:ident, $vector:ident) => { splat($simd, $found) };
}

forms! {
    simd;
    Copy: Copy(a: A) => a,
    Neg: Neg(a: A) => -a,
    Abs: Abs(a: A) => a.abs(),
    Saturate: Saturate(a: A) => saturate(a),
    Floor: Floor(a: A) => a.floor(),
    Round: Round(a: A) => a.round(),
    Fract: Fract(a: A) => a - a.floor(),
    Rcp: Rcp(a: A) => at_zero(a, f32::MAX, splat(simd, 1.0) / a),
    Rsq: Rsq(a: A) => at_zero(a, f32::MAX, math::inverse_sqrt(a.abs())),
    Log: Log(a: A) => at_zero(a, f32::MIN, math::log2(a.abs())),
    Exp: Exp(a: A) => math::exp2(a),
    Sin: Sin(a: A) => math::sin(a),
    Cos: Cos(a: A) => math::cos(a),
    Ddx: Ddx(a: A) => within_quads(a, [1, 1, 3, 3]) - within_quads(a, [0, 0, 2, 2]),
    Ddy: Ddy(a: A) => within_quads(a, [2, 3, 2, 3]) - within_quads(a, [0, 1, 0, 1]),
    AddAC: Add(a: A, b: C) => a + b,
    AddAU: Add(a: A, b: U) => a + b,
    SubAC: Sub(a: A, b: C) => a - b,
    SubAU: Sub(a: A, b: U) => a - b,
    SubCA: Sub(a: C, b: A) => a - b,
    SubUA: Sub(a: U, b: A) => a - b,
    MulAA: Mul(a: A, b: A) => a * b,
    MulAC: Mul(a: A, b: C) => a * b,
    MulAU: Mul(a: A, b: U) => a * b,
    MinAC: Min(a: A, b: C) => a.min_precise(b),
    MinAU: Min(a: A, b: U) => a.min_precise(b),
    MaxAC: Max(a: A, b: C) => a.max_precise(b),
    MaxAU: Max(a: A, b: U) => a.max_precise(b),
    LtAC: Lt(a: A, b: C) => truth(simd, a.simd_lt(b)),
    LtAU: Lt(a: A, b: U) => truth(simd, a.simd_lt(b)),
    GeAC: Ge(a: A, b: C) => truth(simd, a.simd_ge(b)),
    GeAU: Ge(a: A, b: U) => truth(simd, a.simd_ge(b)),
    EqAC: Eq(a: A, b: C) => truth(simd, a.simd_eq(b)),
    EqAU: Eq(a: A, b: U) => truth(simd, a.simd_eq(b)),
    MadAAC: Mad(a: A, b: A, c: C) => a.mul_add(b, c),
    MadACC: Mad(a: A, b: C, c: C) => a.mul_add(b, c),
    MadACU: Mad(a: A, b: C, c: U) => a.mul_add(b, c),
    MadAUC: Mad(a: A, b: U, c: C) => a.mul_add(b, c),
    MadAUU: Mad(a: A, b: U, c: U) => a.mul_add(b, c),
    MadCCA: Mad(a: C, b: C, c: A) => a.mul_add(b, c),
    MadCUA: Mad(a: C, b: U, c: A) => a.mul_add(b, c),
    SelectACC: Select(a: A, b: C, c: C) => a.simd_eq(0.0).select(c, b),
    SelectACU: Select(a: A, b: C, c: U) => a.simd_eq(0.0).select(c, b),
    SelectAUC: Select(a: A, b: U, c: C) => a.simd_eq(0.0).select(c, b),
    SelectAUU: Select(a: A, b: U, c: U) => a.simd_eq(0.0).select(c, b),
    CmpACC: Cmp(a: A, b: C, c: C) => a.simd_ge(0.0).select(b, c),
    CmpACU: Cmp(a: A, b: C, c: U) => a.simd_ge(0.0).select(b, c),
    CmpAUC: Cmp(a: A, b: U, c: C) => a.simd_ge(0.0).select(b, c),
    CmpAUU: Cmp(a: A, b: U, c: U) => a.simd_ge(0.0).select(b, c),
}

/// Direct3D 9 gives the largest floats where IEEE 754 has infinities.
#[inline(always)]
fn at_zero<S: Simd>(operand: f32x16<S>, limit: f32, result: f32x16<S>) -> f32x16<S> {
    operand.simd_eq(0.0).select(splat(operand.simd, limit), result)
}

#[inline(always)]
fn truth<S: Simd>(simd: S, holds: mask32x16<S>) -> f32x16<S> {
    holds.select(splat(simd, 1.0), splat(simd, 0.0))
}

/// Runs operations on the first `len` vectors of each column, and perhaps on a few more.
#[inline(never)]
pub fn run(
    level: Level,
    operations: &[Operation],
    cells: &[Cell<Lanes>],
    len: usize,
    uniforms: &[f32],
) {
    vectorized!(level, simd => run_widest(simd, operations, cells, len, uniforms));
}

/// The accumulator takes up to half of the registers.
#[inline(always)]
fn run_widest<S: Simd>(
    simd: S,
    operations: &[Operation],
    cells: &[Cell<Lanes>],
    len: usize,
    uniforms: &[f32],
) {
    if const { is_wide::<S>() } {
        run_groups::<S, MAX_GROUP>(simd, operations, cells, len, uniforms);
    } else if const { S::f32s::LEN == 8 || cfg!(target_arch = "aarch64") } {
        run_groups::<S, 4>(simd, operations, cells, len, uniforms);
    } else {
        run_groups::<S, 1>(simd, operations, cells, len, uniforms);
    }
}

#[inline(always)]
fn run_groups<S: Simd, const N: usize>(
    simd: S,
    operations: &[Operation],
    cells: &[Cell<Lanes>],
    len: usize,
    uniforms: &[f32],
) {
    for first in (0..len).step_by(N) {
        let (cells, mut held) = (&cells[first..], [splat(simd, 0.0); N]);
        for operation in operations {
            let (load, store) = (operation.load as usize, operation.store as usize);
            if operation.load_from == Place::Column {
                let column = &cells[load..load + N];
                for vector in 0..N {
                    held[vector] = column[vector].get().floats(simd);
                }
            } else if operation.load_from == Place::Uniform {
                held = [splat(simd, uniforms[load]); N];
            }
            apply(simd, operation, &mut held, cells, uniforms);
            if operation.stores {
                let column = &cells[store..store + N];
                for vector in 0..N {
                    column[vector].set(held[vector].into());
                }
            }
        }
    }
}
