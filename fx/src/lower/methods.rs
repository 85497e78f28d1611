//! `Texture.Sample(Sampler, ...)` and its kin.
//!
//! Direct3D 9 has one texture to a sampler, so each pair that a shader reads becomes a sampler of
//! its own, named `Sampler+Texture` as by Microsoft's compiler.

use cna_formats::effect::ParameterKind;

use super::{Global, Lowerer, Typed};
use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Object, Op, Value, Values};
use crate::syntax::ast::{Binding, Name, Variable};
use crate::types::Type;

/// A sampler and a texture, by their numbers among the globals.
pub type Pair = [usize; 2];

impl<'a> Lowerer<'a, '_> {
    /// The texture is the first of the arguments, and `name` starts with a dot.
    pub(super) fn method(
        &mut self,
        name: &str,
        arguments: &[Typed<'a>],
        span: Span,
    ) -> Result<Typed<'a>> {
        let (suffix, count, usage) = match name {
            ".Sample" => ("", 3, ""),
            ".SampleLevel" => ("lod", 4, ", level"),
            ".SampleBias" => ("bias", 4, ", bias"),
            _ => ("grad", 5, ", ddx, ddy"),
        };
        let misuse = || {
            span.fault(Code::Type, format_args!("expected `texture{name}(sampler, coordinates{usage})`"))
                .help("both must be global variables that are not arrays; add any offset to the coordinates")
        };
        let global = |at: usize, suits: fn(ParameterKind) -> bool| {
            let Typed { ty: Type::Object(kind), parts } = arguments.get(at)? else { return None };
            let Op::Object(Object { global, .. }) = self.graph[parts[0]].op else { return None };
            let found = &self.module.globals[global as usize];
            let is_plain = matches!(found.ty, Type::Object(_)) && !found.modifiers.is_static;
            (suits(*kind) && is_plain).then_some((global as usize, *kind))
        };
        let (Some((texture, kind)), Some((sampler, _)), true) = (
            global(0, ParameterKind::is_texture),
            global(1, ParameterKind::is_sampler),
            arguments.len() == count,
        ) else {
            return Err(misuse());
        };
        let (function, len) = match kind {
            ParameterKind::Texture1D => ("tex1D", 1),
            ParameterKind::Texture3D => ("tex3D", 3),
            ParameterKind::TextureCube => ("texCUBE", 3),
            _ => ("tex2D", 2),
        };
        let place =
            self.pairs.iter().position(|it| *it == [sampler, texture]).unwrap_or_else(|| {
                self.pairs.push([sampler, texture]);
                self.pairs.len() - 1
            });
        let object = Object { global: (self.module.globals.len() + place) as u32, element: 0 };
        let parts = Values::from_slice(&[self.graph.node(Op::Object(object), &[])]);
        let mut rest = vec![Typed { ty: Type::Object(ParameterKind::Sampler), parts }];
        rest.extend_from_slice(&arguments[2..]);
        if let [_, coordinates, level] = &rest[..] {
            let mut parts = self.convert(coordinates.clone(), Type::floats(len), span)?.parts;
            parts.resize(3, Value::ZERO);
            parts.push(self.convert(level.clone(), Type::FLOAT, span)?.parts[0]);
            rest.splice(1.., [Typed { ty: Type::floats(4), parts }]);
        }
        self.sample(&format!("{function}{suffix}"), &rest, span)?.ok_or_else(misuse)
    }

    /// The globals that follow the module's own in this shader: one for each pair.
    pub(super) fn paired_globals(&self) -> Vec<(Pair, Global<'a>)> {
        let (arena, globals) = (self.module.arena, &self.module.globals);
        let global = |(at, &[sampler, texture]): (usize, &Pair)| {
            let (own, other) = (&globals[sampler], globals[texture].variable);
            let text =
                &*arena.alloc_str(&format!("{}+{}", own.variable.name.text, other.name.text));
            // The texture's register counts. Failing that the sampler's does, for its first use.
            let of_texture = other.registers.iter().filter(|it| it.letter == b't');
            let mut registers: Vec<_> =
                of_texture.map(|&it| Binding { letter: b's', ..it }).collect();
            let is_taken = self.pairs[..at].iter().any(|it| it[0] == sampler)
                || self.shapes.contains_key(&Object { global: sampler as u32, element: 0 });
            if registers.is_empty() && !is_taken {
                registers.extend(own.variable.registers);
            }
            let variable = arena.alloc(Variable {
                name: Name { text, ..own.variable.name },
                registers: arena.alloc_slice_copy(&registers),
                annotations: &[],
                ..*own.variable
            });
            let packed = own.ty.declaration(text, None, Some(false));
            ([sampler, texture], Global { variable, packed, ..own.clone() })
        };
        self.pairs.iter().enumerate().map(global).collect()
    }
}
