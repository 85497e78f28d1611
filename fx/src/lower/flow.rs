//! Lowers statements, branches and jumps.
//!
//! A jump does not hinder the code after it. It sets aside its condition and the state, and what
//! was set aside is merged in where the jump lands. A counter thus stays constant in a loop that
//! may be left early, and the loop can still be unrolled.

use super::{KILL_SLOTS, Lowerer};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Graph, Op, Value};
use crate::limits;
use crate::syntax::ast::{Attribute, Expr, Stmt};
use crate::types::Type;

/// How many jumps to one target are set aside before they are merged into one.
const MAX_HELD_JUMPS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Return,
    Continue,
    Break,
    /// The `break` of a loop that is kept. It sets the slot given, and a `return` the next too.
    Leave(usize),
}

/// Somewhere that jumps land.
#[derive(Clone)]
struct Target {
    goal: Goal,
    /// How many of the conditions were already open at its start.
    conditions: usize,
    /// How many slots outlive it.
    slots: usize,
    /// The condition and state of each jump. An earlier one wins.
    jumps: Vec<(Value, Vec<Value>)>,
    /// Whether any of them was taken.
    is_taken: Value,
    jumps_made: usize,
}

#[derive(Clone, Default)]
pub struct Flow {
    /// The tests of the enclosing `if`s.
    conditions: Vec<Value>,
    targets: Vec<Target>,
    /// Whether the present statement cannot be reached.
    pub is_dead: bool,
    /// Whether the function that ended last has a `return` that can be reached.
    pub has_returned: bool,
}

impl Flow {
    /// Whether the present statement is sure to run.
    pub fn is_certain(&self) -> bool {
        self.conditions.is_empty() && self.targets.iter().all(|it| it.jumps.is_empty())
    }

    /// Changes whenever a jump is made to a target that is still open.
    fn open_jumps(&self) -> usize {
        self.targets.iter().map(|it| it.jumps_made).sum()
    }

    /// How many kept loops lie around the present statement.
    pub fn loop_depth(&self) -> usize {
        self.targets.iter().filter(|it| matches!(it.goal, Goal::Leave(_))).count()
    }
}

/// Makes `state` become `then` where `truth` holds.
fn merge(graph: &mut Graph, state: &mut [Value], truth: Value, then: &[Value]) {
    graph.origin += 1;
    for (otherwise, &then) in state.iter_mut().zip(then) {
        *otherwise = graph.select(truth, then, *otherwise);
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn statement(&mut self, statement: &Stmt<'a>) -> Result<()> {
        match *statement {
            _ if self.flow.is_dead => Ok(()),
            Stmt::Block(all) => {
                self.depth += 1;
                let result =
                    self.scoped(|it| all.iter().try_for_each(|statement| it.statement(statement)));
                self.depth -= 1;
                result
            }
            Stmt::Declarations(declarations) => {
                let Some(base) = self.base_type(declarations)? else {
                    return Ok(());
                };
                for variable in declarations.variables {
                    if declarations.modifiers.is_static
                        && !declarations.modifiers.is_const
                        && self.calls.len() > 1
                        && self.module.unit.assigned.contains(variable.name.text)
                    {
                        return Err(variable
                            .name
                            .span
                            .fault(
                                Code::Unsupported,
                                "a `static` local that changes is not supported",
                            )
                            .help("declare it outside the function"));
                    }
                    let value = self.initial_value(base, variable)?;
                    self.declare(variable.name.text, &value, declarations.modifiers.is_const);
                }
                Ok(())
            }
            Stmt::Expr(expression) => self.value(expression).map(drop),
            Stmt::If(attribute, test, arms) => {
                self.nested(test.span, |it| it.branch(attribute, test, arms))
            }
            Stmt::Loop(repeated) => self.nested(repeated.span, |it| it.repeat(repeated)),
            Stmt::Return(span, value) => {
                let (ty, slot) =
                    self.calls.last().map_or((Type::Void, 0), |it| (it.result, it.slot));
                match value {
                    Some(value) => {
                        let value = self.value_as(value, ty)?;
                        self.state[slot..slot + ty.len()].copy_from_slice(&value.parts);
                    }
                    None if ty != Type::Void => {
                        return span.fail(Code::Type, format_args!("expected a `{ty}` to return"));
                    }
                    None => {}
                }
                self.jump(Goal::Return, span)
            }
            Stmt::Break(span) => self.jump(Goal::Break, span),
            Stmt::Continue(span) => self.jump(Goal::Continue, span),
            Stmt::Discard(span) => self.clip(&[-Value::ONE], span),
        }
    }

    pub(super) fn clip(&mut self, values: &[Value], span: Span) -> Result<()> {
        self.require_pixel("discarding", span)?;
        for (at, &value) in values.iter().enumerate() {
            let slot = &mut self.state[at % KILL_SLOTS];
            *slot = if *slot == Value::ZERO { value } else { self.graph.min(*slot, value) };
        }
        Ok(())
    }

    pub(super) fn truth(&mut self, test: &Expr<'a>) -> Result<Value> {
        Ok(self.value_as(test, Type::BOOL)?.parts[0])
    }

    fn branch(
        &mut self,
        attribute: Option<Attribute>,
        test: &Expr<'a>,
        arms: &[Stmt<'a>; 2],
    ) -> Result<()> {
        let truth = self.truth(test)?;
        if let Some(known) = self.graph.as_constant(truth) {
            return self.scoped(|it| it.statement(&arms[usize::from(known == 0.0)]));
        }
        self.spend(self.state.len() / 16, test.span)?;
        let (before, loops, jumps) = (self.state.clone(), self.loop_count, self.flow.open_jumps());
        let then_ends = self.provided(truth, |it| it.statement(&arms[0]))?;
        let then = std::mem::replace(&mut self.state, before);
        let falsehood = self.graph.not(truth);
        let otherwise_ends = self.provided(falsehood, |it| it.statement(&arms[1]))?;
        // A vertex shader selects by arithmetic, which would let a NaN in from the arm not taken.
        let is_wanted = attribute
            .map_or(self.loop_count > loops || !self.is_pixel(), |it| it == Attribute::Branch);
        match (then_ends, otherwise_ends) {
            (false, false) if is_wanted && self.is_model_3() && self.flow.open_jumps() == jumps => {
                self.merge_by_branch(truth, &then, test.span)?
            }
            (false, false) => merge(&mut self.graph, &mut self.state, truth, &then),
            (false, true) => self.state = then,
            (true, _) => self.flow.is_dead = otherwise_ends,
        }
        Ok(())
    }

    /// Lowers code that runs only if `condition` holds. Says whether it always jumps away.
    pub(super) fn provided(
        &mut self,
        condition: Value,
        lower: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        self.flow.conditions.push(condition);
        self.scoped(lower)?;
        self.flow.conditions.pop();
        Ok(std::mem::take(&mut self.flow.is_dead))
    }

    fn merge_by_branch(&mut self, truth: Value, then: &[Value], span: Span) -> Result<()> {
        let changed: Vec<_> =
            (0..then.len()).filter(|&slot| then[slot] != self.state[slot]).collect();
        let slots = self.vectors(&changed, span)?;
        let (test, is_inverted) = self.test_for(truth);
        let arms = if is_inverted { [&self.state[..], then] } else { [then, &self.state[..]] };
        let pairs = arms
            .iter()
            .flat_map(|arm| slots.iter().map(|slot| slot.map_or(Value::ZERO, |it| arm[it])));
        let branch = self.graph.node(Op::Branch, &Vec::from_iter([test].into_iter().chain(pairs)));
        self.take_results(branch, &slots);
        Ok(())
    }

    /// A value that is at least 0 just when `truth` holds; or, if inverted, just when it does not.
    pub(super) fn test_for(&self, truth: Value) -> (Value, bool) {
        self.graph
            .as_choice(truth)
            .map_or((-truth, true), |(test, then, _)| (test, then == Value::ZERO))
    }

    /// Lays slots out in fours, so that a vector keeps its lanes and shares with no other.
    pub(super) fn vectors(&self, slots: &[usize], span: Span) -> Result<Vec<Option<usize>>> {
        let mut starts: Vec<usize> = (0..self.state.len()).collect();
        let statics =
            self.statics.iter().map(|(&global, &slot)| (slot, self.module.globals[global].ty));
        let results = self.calls.iter().map(|it| (it.slot, it.result));
        for (mut slot, ty) in
            self.locals.iter().map(|it| (it.slot, it.ty)).chain(statics).chain(results)
        {
            ty.leaves(&mut |leaf| {
                (0..leaf.len()).for_each(|at| starts[slot + at] = slot + at / 4 * 4);
                slot += leaf.len();
            });
        }
        let vectors = slots.chunk_by(|a, b| starts[*a] == starts[*b]);
        let lanes: Vec<_> = vectors
            .flat_map(|vector| {
                std::array::from_fn::<_, 4, _>(|lane| {
                    vector.iter().copied().find(|&it| it - starts[it] == lane)
                })
            })
            .collect();
        // A result's number has 16 bits.
        if lanes.len() > 4 * limits::REGISTERS {
            return span.fail(
                Code::TooComplex,
                format_args!("this changes over {} vectors", limits::REGISTERS),
            );
        }
        Ok(lanes)
    }

    pub(super) fn take_results(&mut self, whole: Value, slots: &[Option<usize>]) {
        for (index, slot) in
            slots.iter().enumerate().filter_map(|(index, slot)| Some((index, (*slot)?)))
        {
            self.state[slot] = self.graph.node(Op::Result(index as u16), &[whole]);
        }
    }

    /// Lowers code from which a jump to `goal` lands at its end.
    pub(super) fn with_goal(
        &mut self,
        goal: Goal,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let target = Target {
            goal,
            conditions: self.flow.conditions.len(),
            slots: self.state.len(),
            jumps: Vec::new(),
            is_taken: Value::ZERO,
            jumps_made: 0,
        };
        self.flow.targets.push(target);
        self.scoped(lower)?;
        let jumps = self.flow.targets.pop().map_or(Vec::new(), |it| it.jumps);
        self.flow.has_returned = !jumps.is_empty();
        for (condition, state) in jumps.into_iter().rev() {
            self.spend(0, span)?;
            if std::mem::take(&mut self.flow.is_dead) {
                self.state = state
            } else {
                merge(&mut self.graph, &mut self.state, condition, &state)
            }
        }
        Ok(())
    }

    pub(super) fn jump(&mut self, goal: Goal, span: Span) -> Result<()> {
        let stops =
            |it: &Target| it.goal == goal || matches!(it.goal, Goal::Return | Goal::Leave(_));
        let found = self
            .flow
            .targets
            .iter()
            .rposition(stops)
            .filter(|&at| self.flow.targets[at].goal != Goal::Return || goal == Goal::Return);
        let Some(at) = found else {
            return span.fail(Code::Syntax, "this is not inside a loop");
        };
        self.spend(self.state.len() / 4, span)?;
        let (outer, inner) = self.flow.targets.split_at_mut(at + 1);
        let target = &mut outer[at];
        let mut state = self.state[..target.slots].to_vec();
        if let Goal::Leave(flags) = target.goal {
            state[flags..=flags + usize::from(goal == Goal::Return)].fill(Value::ONE);
        }
        let graph = &mut self.graph;
        let chosen = self.flow.conditions[target.conditions..]
            .iter()
            .fold(Value::ONE, |all, &it| graph.and(all, it));
        let condition =
            inner.iter().fold(chosen, |all, it| graph.select(it.is_taken, Value::ZERO, all));
        // Merging as it goes, and not all at the end, keeps few values alive in a long loop.
        if target.jumps.len() == MAX_HELD_JUMPS {
            let merged =
                target.jumps.drain(..).rev().reduce(|(_, mut later), (condition, earlier)| {
                    merge(graph, &mut later, condition, &earlier);
                    (target.is_taken, later)
                });
            target.jumps.extend(merged);
        }
        target.is_taken = graph.or(condition, target.is_taken);
        target.jumps_made += 1;
        target.jumps.push((condition, state));
        self.flow.is_dead = true;
        Ok(())
    }
}
