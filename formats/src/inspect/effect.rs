//! The facts about an effect: its reflection and the disassembly of its shaders.

use super::Facts;
use crate::effect::{CompiledEffect, EffectError, Parameter, ParameterValue, State, StateValue};
use crate::{Effect, EffectKind};

/// Describes a bare effect binary, such as an `.fxb` or `.mgfxo` file.
pub fn inspect_effect(file: &[u8]) -> Result<Facts, EffectError> {
    contents(file).map(Facts::Record)
}

fn contents(file: &[u8]) -> Result<Vec<(&'static str, Facts)>, EffectError> {
    Ok(match EffectKind::of(file) {
        EffectKind::Mgfx => super::mgfx::fields(&crate::mgfx::read(file)?),
        _ => fields(&crate::effect::read(file)?),
    })
}

pub(super) fn describe(effect: &Effect) -> Facts {
    let mut all =
        vec![("format", effect.kind().to_string().into()), ("bytes", effect.bytecode.len().into())];
    match contents(&effect.bytecode) {
        Ok(fields) => all.extend(fields),
        Err(_) if effect.kind() == EffectKind::Unknown => {}
        Err(error) => all.push(("not_read", error.to_string().into())),
    }
    Facts::Record(all)
}

pub(super) fn listing(text: impl ToString) -> Facts {
    Facts::Lines(text.to_string().lines().map(String::from).collect())
}

/// A record without its empty fields.
pub(super) fn record<const N: usize>(fields: [(&'static str, Facts); N]) -> Facts {
    let is_empty =
        |facts: &Facts| [Facts::Null, Facts::List(Vec::new()), Facts::from("")].contains(facts);
    Facts::Record(fields.into_iter().filter(|it| !is_empty(&it.1)).collect())
}

fn fields(effect: &CompiledEffect) -> Vec<(&'static str, Facts)> {
    let techniques = effect.techniques.iter().map(|technique| {
        let passes = technique.passes.iter().map(|pass| {
            record([
                ("name", pass.name.as_str().into()),
                ("annotations", parameters(&pass.annotations)),
                ("states", states(&pass.states)),
            ])
        });
        record([
            ("name", technique.name.as_str().into()),
            ("annotations", parameters(&technique.annotations)),
            ("passes", passes.collect()),
        ])
    });
    vec![("parameters", parameters(&effect.parameters)), ("techniques", techniques.collect())]
}

fn parameters(all: &[Parameter]) -> Facts {
    let describe = |it: &Parameter| {
        let declaration = &it.declaration;
        let value = match &it.value {
            ParameterValue::Numbers(words) if words.iter().all(|&word| word == 0) => Facts::Null,
            ParameterValue::Numbers(words) => {
                let mut numbers = Vec::new();
                declaration.lay_out(
                    crate::effect::RegisterSet::Float,
                    &mut 0,
                    &mut |leaf, _, _| numbers.push(leaf.kind.decode(words[numbers.len()])),
                );
                numbers.into_iter().collect()
            }
            ParameterValue::Strings(strings) => strings.iter().map(String::as_str).collect(),
            ParameterValue::Textures => Facts::Null,
            ParameterValue::Samplers(samplers) => samplers.iter().map(|it| states(it)).collect(),
            ParameterValue::Shaders(shaders) => {
                shaders.iter().map(|it| it.as_ref().map(listing)).collect()
            }
        };
        record([
            ("name", declaration.name.as_str().into()),
            ("type", declaration.to_string().into()),
            ("semantic", declaration.semantic.as_str().into()),
            ("members", declaration.members.iter().map(|it| format!("{it} {}", it.name)).collect()),
            ("value", value),
            ("annotations", parameters(&it.annotations)),
        ])
    };
    all.iter().map(describe).collect()
}

fn states(all: &[State]) -> Facts {
    let describe = |state: &State| match &state.value {
        StateValue::Shader(shader) => listing(format_args!("{state}\n{shader}")),
        StateValue::Expression(code) | StateValue::Element { index: code, .. } => {
            listing(format_args!("{state}\n{code}"))
        }
        _ => state.to_string().into(),
    };
    all.iter().map(describe).collect()
}
