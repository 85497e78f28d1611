//! Unrolls loops, or keeps them where the shader model allows and it pays.

use super::flow::Goal;
use super::{Lowerer, Purpose};
use crate::diagnostic::{Code, Result};
use crate::ir::{LoopId, Op, Value};
use crate::limits;
use crate::syntax::ast::{Attribute, ExprKind, Loop};
use crate::types::{Scalar, Shape, Type};

/// The most passes of one `rep`.
const MAX_PASSES: usize = 255;
/// A loop is unrolled if that makes no more scalar operations than this.
const UNROLL_BUDGET: usize = 160;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn repeat(&mut self, repeated: &Loop<'a>) -> Result<()> {
        // As in HLSL of this age, a `for` loop's variable outlives the loop.
        self.statement(&repeated.start)?;
        if repeated.attribute == Some(Attribute::Unroll)
            || self.flow.loop_depth() >= self.most_open_loops()
        {
            return self.unroll(repeated, false).map(drop);
        }
        self.spend(self.state.len() / 4, repeated.span)?;
        let before = (self.state.clone(), self.flow.clone());
        let (nodes, searches) = (self.graph.nodes.len(), self.searches);
        let passes = self.unroll(repeated, true)?;
        let is_asked = repeated.attribute == Some(Attribute::Loop);
        let is_large = self.graph.nodes.len() - nodes > UNROLL_BUDGET;
        if passes.is_some_and(|it| it > MAX_PASSES || !(is_asked || is_large && it > 2)) {
            return Ok(());
        }
        let unrolled = (
            std::mem::replace(&mut self.state, before.0.clone()),
            std::mem::replace(&mut self.flow, before.1.clone()),
        );
        let had_searches = self.searches > searches;
        let (searches, gradients, calls) = (self.searches, self.gradients, self.calls.len());
        let is_worse = match self.keep(repeated, passes) {
            // `vs_2_0` has no `break`.
            Ok(true) if !self.is_model_3() && passes.is_none() => {
                (self.state, self.flow) = before;
                return self.unroll(repeated, false).map(drop);
            }
            // Indexing by the counter is dear, and gradients are undefined once neighbours have left.
            Ok(may_leave) => {
                self.searches > searches && !had_searches && !is_asked
                    || may_leave && (self.gradients > gradients || !self.is_model_3())
            }
            // The body needs its counter to be constant, as when that chooses a sampler.
            Err(fault) if passes.is_some() && fault.0.code != Code::TooComplex => true,
            Err(fault) => return Err(fault),
        };
        if passes.is_some() && is_worse {
            (self.state, self.flow) = unrolled;
            self.calls.truncate(calls);
        }
        Ok(())
    }

    fn most_open_loops(&self) -> usize {
        match self.purpose {
            Purpose::Shader(model) if model.major == 3 => 4,
            Purpose::Shader(model) if !model.is_pixel() => 1,
            _ => 0,
        }
    }

    fn pass(&mut self, repeated: &Loop<'a>) -> Result<()> {
        self.with_goal(Goal::Continue, repeated.span, |it| it.statement(&repeated.body))?;
        match repeated.step {
            Some(step) if !self.flow.is_dead => self.value(step).map(drop),
            _ => Ok(()),
        }
    }

    fn test(&mut self, repeated: &Loop<'a>) -> Result<Value> {
        repeated.test.map_or(Ok(Value::ONE), |test| self.truth(test))
    }

    fn break_unless(&mut self, truth: Value, repeated: &Loop<'a>) -> Result<()> {
        if truth != Value::ONE {
            let falsehood = self.graph.not(truth);
            self.provided(falsehood, |it| it.jump(Goal::Break, repeated.span))?;
        }
        Ok(())
    }

    /// Gives the number of passes. If it `may_give_up`, it gives `None` for a loop with no constant
    /// bound, and leaves the state unusable.
    fn unroll(&mut self, repeated: &Loop<'a>, may_give_up: bool) -> Result<Option<usize>> {
        let at_most = repeated.at_most.map(|it| self.whole_number(it)).transpose()?;
        let is_endless = repeated
            .test
            .is_none_or(|it| matches!(it.kind, ExprKind::Number(_, value) if value != 0.0));
        let (mut passes, mut uncertain, mut is_bounded) = (0, 0, true);
        self.with_goal(Goal::Break, repeated.span, |it| {
            while !it.flow.is_dead && Some(passes) != at_most {
                let truth = if repeated.tests_last && passes == 0 {
                    Value::ONE
                } else {
                    it.test(repeated)?
                };
                if truth == Value::ZERO {
                    break;
                }
                uncertain += usize::from(truth != Value::ONE || is_endless);
                if passes == limits::UNROLLED
                    || uncertain > if may_give_up { 0 } else { MAX_PASSES }
                {
                    is_bounded = false;
                    break;
                }
                it.spend(1, repeated.span)?;
                it.break_unless(truth, repeated)?;
                it.pass(repeated)?;
                passes += 1;
            }
            Ok(())
        })?;
        match (is_bounded, uncertain) {
            (true, _) => Ok(Some(passes)),
            (false, 0) => Err(repeated.span.fault(Code::TooComplex, format_args!("this loop has not ended after {} passes", limits::UNROLLED)).help("check its test and its step")),
            (false, _) if may_give_up => Ok(None),
            (false, _) => Err(repeated.span.fault(Code::Profile, "this loop must be unrolled, but has no constant bound").help("give it one, as in `[unroll(8)]`, or compile for shader model 3 without `[unroll]`")),
        }
    }

    /// Makes a loop node. Says whether it may be left before its count runs out.
    fn keep(&mut self, repeated: &Loop<'a>, passes: Option<usize>) -> Result<bool> {
        let flags = self.state.len();
        self.state.extend([Value::ZERO; 2]);
        let entry = self.state.clone();
        let mut changed = Vec::new();
        // What a pass changes is carried. That makes it no longer constant, so more may change.
        let (id, slots, truth) = loop {
            self.spend(entry.len(), repeated.span)?;
            let id = LoopId { number: self.loop_count, depth: self.flow.loop_depth() as u8 };
            self.loop_count += 1;
            self.state.clone_from(&entry);
            let slots = self.vectors(&changed, repeated.span)?;
            for (index, slot) in
                slots.iter().enumerate().filter_map(|(index, slot)| Some((index, (*slot)?)))
            {
                self.state[slot] = self.graph.node(Op::Carried(id, index as u16), &[]);
            }
            let top = self.state.clone();
            let truth = self.kept_pass(repeated, passes.is_some(), flags)?;
            let more: Vec<_> = (0..top.len())
                .filter(|&slot| {
                    top[slot] != self.state[slot] && changed.binary_search(&slot).is_err()
                })
                .collect();
            if more.is_empty() {
                let has_left = top[flags];
                break (id, slots, self.graph.select(has_left, Value::ZERO, truth));
            }
            changed.extend(more);
            changed.sort_unstable();
        };
        let [first, next] = [&entry, &self.state].map(|state| {
            Vec::from_iter(slots.iter().map(|slot| slot.map_or(Value::ZERO, |it| state[it])))
        });
        let controls = match self.counting_parameter(id, truth, &first, &next) {
            Some(count) => [count, Value::ZERO],
            None => {
                [self.graph.constant(passes.unwrap_or(MAX_PASSES) as f64), self.exit(id, truth)]
            }
        };
        let node = self.graph.node(Op::Loop(id), &[&controls[..], &first, &next].concat());
        self.state = entry;
        self.take_results(node, &slots);
        let has_returned = self.state[flags + 1];
        self.state.truncate(flags);
        if has_returned != Value::ZERO {
            self.provided(has_returned, |it| it.jump(Goal::Return, repeated.span))?;
        }
        Ok(controls[1] != Value::ZERO)
    }

    /// Gives the condition on which the pass is entered.
    fn kept_pass(&mut self, repeated: &Loop<'a>, is_counted: bool, flags: usize) -> Result<Value> {
        let (top, mut entered) = (self.state.clone(), Value::ONE);
        self.with_goal(Goal::Leave(flags), repeated.span, |it| {
            if !repeated.tests_last {
                let truth = it.test(repeated)?;
                // A test with side effects must run once more than the body does.
                match it.state == top {
                    true if is_counted => {}
                    true => entered = truth,
                    false => it.break_unless(truth, repeated)?,
                }
            }
            it.pass(repeated)?;
            if repeated.tests_last && !it.flow.is_dead {
                let truth = it.test(repeated)?;
                it.break_unless(if is_counted { Value::ONE } else { truth }, repeated)?;
            }
            Ok(())
        })?;
        Ok(entered)
    }

    fn exit(&mut self, id: LoopId, stays: Value) -> Value {
        if stays == Value::ONE {
            return Value::ZERO;
        }
        let test = match self.test_for(stays) {
            (test, true) => test,
            (_, false) => -stays,
        };
        self.graph.node(Op::Exit(id), &[test])
    }

    /// The `n` of `for (i = 0; i < n; i++)`, if it is an `int` parameter: `rep` can count to that.
    fn counting_parameter(
        &self,
        id: LoopId,
        stays: Value,
        first: &[Value],
        next: &[Value],
    ) -> Option<Value> {
        let graph = &self.graph;
        let (test, true) = self.test_for(stays) else {
            return None;
        };
        let [counter, bound] = graph.matches(test, Op::Add).filter(|_| !test.is_negated())?;
        let (Op::Carried(owner, index), Op::Uniform(cell)) = (graph[counter].op, graph[bound].op)
        else {
            return None;
        };
        let is_int = self.module.globals[cell.global as usize].ty
            == Type::Numeric(Scalar::Int, Shape::Scalar);
        let index = usize::from(index);
        let counts = owner == id
            && first[index] == Value::ZERO
            && !next[index].is_negated()
            && graph.matches(next[index], Op::Add) == Some([counter, Value::ONE]);
        (is_int && counts && bound.is_negated() && !counter.is_negated()).then_some(-bound)
    }
}
