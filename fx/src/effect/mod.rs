//! Assembles an effect's parameters and techniques.

#[cfg_attr(not(feature = "pipeline"), expect(dead_code, reason = "only a build adapts effects"))]
pub(crate) mod fna;
mod shaders;
mod states;

use std::collections::BTreeMap;

use cna_formats::effect::*;
use foldhash::HashMap;

use crate::Options;
use crate::diagnostic::{Code, Fault, Result, Span};
use crate::lower::{Global, Module, Pair};
use crate::syntax::ast::{Declarations, Expr, ExprKind, Item};
use crate::types::{Scalar, Type};

struct Assembler<'a, 'm> {
    module: &'m Module<'a>,
    options: &'m Options,
    remarks: Vec<Fault>,
    /// The shaders without arguments that have been compiled, by function and target.
    compiled: HashMap<(&'a str, &'a str), Shader>,
    /// The samplers that the methods of textures have made.
    paired: BTreeMap<Pair, Global<'a>>,
}

/// Gives the effect and the remarks on it.
pub fn assemble(module: &Module, options: &Options) -> Result<(CompiledEffect, Vec<Fault>)> {
    let mut it = Assembler {
        module,
        options,
        remarks: Vec::new(),
        compiled: HashMap::default(),
        paired: BTreeMap::new(),
    };
    let mut effect = CompiledEffect::default();
    for global in module.globals.iter().filter(|it| !it.modifiers.is_static) {
        effect.parameters.push(it.parameter(global)?);
    }
    for item in &module.unit.items {
        let Item::Technique(technique) = item else {
            continue;
        };
        let passes = technique.contents.iter().map(|pass| {
            Ok(Pass {
                name: pass.name.into(),
                annotations: it.annotations(pass.annotations)?,
                states: it.states(pass.contents, false)?,
            })
        });
        let passes = passes.collect::<Result<_>>()?;
        effect.techniques.push(Technique {
            name: technique.name.into(),
            annotations: it.annotations(technique.annotations)?,
            passes,
        });
    }
    for ([sampler, texture], global) in it.paired {
        let [sampler, texture] = [sampler, texture].map(|it| module.globals[it].variable.name.text);
        let mut states = match effect.parameter(sampler).map(|it| &it.value) {
            Some(ParameterValue::Samplers(all)) => all.concat(),
            _ => Vec::new(),
        };
        states.retain(|it| it.id != StateId::TEXTURE);
        states.insert(
            0,
            State { id: StateId::TEXTURE, index: 0, value: StateValue::Parameter(texture.into()) },
        );
        let (declaration, value) = (global.packed, ParameterValue::Samplers(vec![states]));
        effect.parameters.push(Parameter {
            declaration,
            value,
            shared: false,
            annotations: Vec::new(),
        });
    }
    if effect.techniques.is_empty() {
        let fault = Span::default().fault(Code::Syntax, "the effect has no technique");
        return Err(fault.help(
            "add one; a file that is only included should be named `.fxh`, or left out by a rule",
        ));
    }
    Ok((effect, it.remarks))
}

fn is_null(expression: &Expr) -> bool {
    matches!(expression.kind, ExprKind::Name(name) if name.eq_ignore_ascii_case("null"))
        || matches!(expression.kind, ExprKind::Number(_, 0.0))
}

/// The bits of an integer, which may be written as signed or unsigned.
fn integer_word(value: f64) -> u32 {
    value as i64 as u32
}

impl<'a> Assembler<'a, '_> {
    fn annotations(&mut self, all: &[Declarations<'a>]) -> Result<Vec<Parameter>> {
        let mut annotations = Vec::new();
        for declarations in all {
            for annotation in self.module.define(declarations)? {
                if !matches!(
                    annotation.ty.element(),
                    Type::Numeric(..) | Type::Object(ParameterKind::String)
                ) || !annotation.variable.annotations.is_empty()
                {
                    return annotation.variable.name.span.fail(
                        Code::Type,
                        "an annotation must be a plain number, vector, matrix or string",
                    );
                }
                annotations.push(self.parameter(&annotation)?);
            }
        }
        Ok(annotations)
    }

    fn parameter(&mut self, global: &Global<'a>) -> Result<Parameter> {
        let variable = global.variable;
        let value = match global.ty.element() {
            Type::Object(kind) => self.objects(kind, global)?,
            _ => {
                let words =
                    global.defaults.iter().zip(global.ty.scalars()).map(|(&value, scalar)| {
                        Some(if scalar? == Scalar::Float {
                            (value as f32).to_bits()
                        } else {
                            integer_word(value)
                        })
                    });
                let fault = || {
                    variable
                        .name
                        .span
                        .fault(
                            Code::Unsupported,
                            "a parameter's struct cannot hold textures or samplers",
                        )
                        .help("declare them apart")
                };
                ParameterValue::Numbers(words.collect::<Option<_>>().ok_or_else(fault)?)
            }
        };
        let declaration =
            global.ty.declaration(variable.name.text, variable.semantic.map(|it| it.text), None);
        if self.options.target == cna_formats::Target::Fna
            && declaration.members.iter().any(|it| it.class == ParameterClass::Struct)
        {
            return Err(variable
                .name
                .span
                .fault(
                    Code::Unsupported,
                    "FNA cannot load a parameter with one struct inside another",
                )
                .help("put the inner struct's members in the outer one"));
        }
        Ok(Parameter {
            declaration,
            value,
            shared: global.modifiers.is_shared,
            annotations: self.annotations(variable.annotations)?,
        })
    }

    fn objects(&mut self, kind: ParameterKind, global: &Global<'a>) -> Result<ParameterValue> {
        let (count, span) = (global.ty.len(), global.variable.name.span);
        let given: Vec<Option<&Expr>> = match global.variable.initialiser {
            Some(Expr { kind: ExprKind::List(items), .. }) if items.len() == count => {
                items.iter().copied().map(Some).collect()
            }
            Some(_) if count > 1 => {
                return span.fail(Code::Type, format_args!("expected {count} values in braces"));
            }
            initialiser => vec![initialiser; count],
        };
        let given = given.into_iter().map(|it| it.filter(|it| !is_null(it)).map(|it| it.kind));
        Ok(match kind {
            ParameterKind::String => ParameterValue::Strings(
                given
                    .map(|it| match it {
                        Some(ExprKind::String(text)) => Ok(text.into()),
                        None => Ok(String::new()),
                        _ => span.fail(Code::Type, "expected a string in quotes"),
                    })
                    .collect::<Result<_>>()?,
            ),
            ParameterKind::VertexShader | ParameterKind::PixelShader => ParameterValue::Shaders(
                given
                    .map(|it| match it {
                        Some(ExprKind::Compile(compile)) => {
                            self.shader(compile, kind == ParameterKind::PixelShader).map(Some)
                        }
                        None => Ok(None),
                        _ => span.fail(Code::Type, "expected `compile`"),
                    })
                    .collect::<Result<_>>()?,
            ),
            _ if kind.is_sampler() => ParameterValue::Samplers(
                given
                    .map(|it| match it {
                        Some(ExprKind::SamplerState(states)) => self.states(states, true),
                        None => Ok(Vec::new()),
                        _ => span.fail(Code::Type, "expected `sampler_state`"),
                    })
                    .collect::<Result<_>>()?,
            ),
            _ => ParameterValue::Textures,
        })
    }
}
