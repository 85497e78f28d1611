//! Chooses among overloads and inlines calls.

use super::conversions::conversion_cost;
use super::flow::Goal;
use super::module::Signature;
use super::{Lowerer, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Value, Values};
use crate::syntax::ast::{Exprs, Function};
use crate::types::Type;

/// A function that is being inlined.
pub struct Call<'a> {
    function: &'a Function<'a>,
    pub result: Type<'a>,
    /// The first slot of its result.
    pub slot: usize,
}

impl Signature<'_> {
    fn cost(&self, arguments: &[Typed]) -> Option<u32> {
        let declared = self.function.parameters;
        let omitted = declared.get(arguments.len()..)?;
        omitted.iter().all(|it| it.variables[0].initialiser.is_some()).then_some(())?;
        let costs = arguments.iter().zip(&self.parameters).zip(declared).map(
            |((argument, &ty), declared)| match declared.modifiers.is_in {
                true => conversion_cost(argument.ty, ty),
                false => conversion_cost(ty, argument.ty),
            },
        );
        costs.sum()
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn call(
        &mut self,
        name: &str,
        expressions: Exprs<'a>,
        span: Span,
    ) -> Result<Typed<'a>> {
        let places = expressions.iter().map(|it| self.place(it)).collect::<Result<Vec<_>>>()?;
        let mut arguments =
            places.iter().map(|it| self.load(it, span)).collect::<Result<Vec<_>>>()?;
        if name.starts_with('.') {
            return self.method(name, &arguments, span);
        }
        let overloads = self.module.functions.get(name).map_or(&[][..], Vec::as_slice);
        self.spend(overloads.len(), span)?;
        let viable = overloads.iter().filter_map(|it| Some((it.cost(&arguments)?, it)));
        let Some((_, signature)) = viable.min_by_key(|it| it.0) else {
            let types: Vec<_> = arguments.iter().map(|it| it.ty).collect();
            return match self.intrinsic(name, &mut arguments, &places, span)? {
                Some(result) => Ok(result),
                None => Err(self.no_function(name, &types, span)),
            };
        };
        let (result, outputs) = self.inline(signature, arguments, span)?;
        for ((output, place), declared) in
            outputs.into_iter().zip(&places).zip(signature.function.parameters)
        {
            if declared.modifiers.is_out {
                self.store(place, output, span)?;
            }
        }
        Ok(result)
    }

    fn no_function(&self, name: &str, arguments: &[Type], span: Span) -> crate::diagnostic::Fault {
        let list =
            |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        let mismatch =
            span.fault(Code::Type, format_args!("`{name}` does not take ({})", list(arguments)));
        let intrinsics = super::intrinsics::NAMES.split(' ');
        match self.module.functions.get(name) {
            Some(overloads) => {
                mismatch.help(format_args!("it takes ({})", list(&overloads[0].parameters)))
            }
            None if intrinsics.clone().any(|it| it == name) => mismatch,
            None => span
                .fault(Code::Name, format_args!("there is no function `{name}`"))
                .suggest(name, self.module.functions.keys().copied().chain(intrinsics)),
        }
    }

    /// Gives the result, and what each parameter holds at the end.
    pub(super) fn inline(
        &mut self,
        signature: &Signature<'a>,
        arguments: Vec<Typed<'a>>,
        span: Span,
    ) -> Result<(Typed<'a>, Vec<Typed<'a>>)> {
        let function = signature.function;
        let name = function.name.text;
        if self.calls.iter().any(|it| std::ptr::eq(it.function, function)) {
            return Err(span
                .fault(
                    Code::Unsupported,
                    format_args!("`{name}` calls itself, and shaders have no recursion"),
                )
                .help("use a loop"));
        }
        let Some(body) = &function.body else {
            return span.fail(Code::Name, format_args!("`{name}` is declared but has no body"));
        };
        let outer = std::mem::replace(&mut self.frame, self.locals.len());
        let outcome = self.scoped(|it| {
            let mut arguments = arguments.into_iter();
            let slot = it.state.len();
            it.state.resize(slot + signature.result.len(), Value::ZERO);
            for (declared, &ty) in function.parameters.iter().zip(&signature.parameters) {
                let variable = &declared.variables[0];
                let value = match arguments.next() {
                    Some(argument) if declared.modifiers.is_in => it.convert(argument, ty, span)?,
                    _ => it.initial_value(
                        ty,
                        &crate::syntax::ast::Variable { dimensions: &[], ..*variable },
                    )?,
                };
                it.declare(variable.name.text, &value, declared.modifiers.is_const);
            }
            it.calls.push(Call { function, result: signature.result, slot });
            let mut falls_off = false;
            it.with_goal(Goal::Return, span, |it| {
                it.statement(body).map(|()| falls_off = !it.flow.is_dead)
            })?;
            it.calls.pop();
            if falls_off && signature.result != Type::Void && !it.flow.has_returned {
                return Err(function
                    .name
                    .span
                    .fault(Code::Type, format_args!("`{name}` returns no value"))
                    .help("end it with `return`"));
            }
            let read = |ty: Type<'a>, slot: usize| Typed {
                ty,
                parts: Values::from_slice(&it.state[slot..slot + ty.len()]),
            };
            Ok((
                read(signature.result, slot),
                it.locals[it.frame..].iter().map(|local| read(local.ty, local.slot)).collect(),
            ))
        });
        self.frame = outer;
        outcome
    }
}
