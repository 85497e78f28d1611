//! From a graph of scalar operations to bytecode.
//!
//! [`expand`] rewrites what the stage has no instruction for. [`select`] fuses operations into
//! scalar instructions, and [`regions`] places them in branches and loops. [`schedule`] orders
//! them and packs them into vectors. [`emit`] finds their operands in registers, [`copies`] removes
//! moves, [`batch`] groups texture reads, [`allocate`] assigns temporary registers, and
//! [`join`] merges what then turns out to fit one instruction.

mod allocate;
mod batch;
mod code;
mod constants;
mod copies;
mod emit;
mod expand;
mod interface;
mod join;
mod operands;
mod preshader;
mod regions;
mod schedule;
mod select;

use cna_formats::effect::{Model, Preshader, Shader, Violation};

use crate::ir::{Graph, Program, Value};
use crate::lower::Global;

/// More scalar instructions than this cannot fit any shader model.
const MAX_UNITS: usize = 12_000;

/// The choices that trade one limit against another.
#[derive(Clone, Copy)]
struct Strategy {
    model: Model,
    /// Whether arithmetic on parameters moves to a preshader, at the price of constant registers.
    hoists: bool,
    /// Whether to save instructions at the price of temporary registers.
    is_eager: bool,
    /// Whether a unit waits for those that could share its instruction, which keeps values alive.
    waits: bool,
}

/// The shader, and whether it is valid. Strategies are tried until one gives a valid shader.
pub fn generate(
    globals: &[Global],
    program: &Program,
    model: Model,
    preshaders: bool,
) -> (Shader, Result<(), Violation>) {
    let eager =
        Strategy { model, hoists: preshaders, is_eager: program.graph.optimize, waits: true };
    let is_usable = |it: &(Shader, Result<(), Violation>)| {
        it.1.as_ref().err().is_none_or(Violation::is_long_model_3)
    };
    let first = attempt(globals, program, eager);
    if is_usable(&first) || matches!(first.1, Err(Violation::Rule { .. })) {
        return first;
    }
    let others = [
        Strategy { is_eager: false, ..eager },
        Strategy { hoists: false, ..eager },
        Strategy { hoists: false, is_eager: false, ..eager },
        Strategy { is_eager: false, waits: false, ..eager },
    ];
    others.into_iter().map(|it| attempt(globals, program, it)).find(is_usable).unwrap_or(first)
}

fn attempt(
    globals: &[Global],
    program: &Program,
    strategy: Strategy,
) -> (Shader, Result<(), Violation>) {
    let model = strategy.model;
    let program = expand::expand(program, strategy);
    let selection = select::select(&program, strategy);
    let used = selection.units.iter().flatten().count();
    if used > MAX_UNITS {
        return (
            Shader::new(model),
            Err(Violation::Limit { what: "scalar operations", used, limit: MAX_UNITS, model }),
        );
    }
    let plan = schedule::schedule(&selection);
    let mut shader = emit::emit(globals, &selection, &plan);
    let mut code = std::mem::take(&mut shader.instructions);
    copies::retarget(&mut code, model);
    let finish = |code| join::join(allocate::allocate(code), model);
    shader.instructions = finish(code.clone());
    let verdict = shader.validate();
    if matches!(verdict, Err(Violation::Limit { what: "levels of dependent texture reads", .. })) {
        for size in (2..=model.limits().temps).rev() {
            shader.instructions = finish(batch::group_reads(&code, size));
            if shader.validate().is_ok() {
                return (shader, Ok(()));
            }
        }
    }
    (shader, verdict)
}

/// The preshader that computes a state or an array's index.
pub fn expression(globals: &[Global], graph: &Graph, value: Value) -> Preshader {
    preshader::build(globals, graph, &[(0, value)])
}
