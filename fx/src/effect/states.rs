//! Evaluates the assignments in passes and samplers.

use cna_formats::Target;
use cna_formats::effect::*;

use super::fna::{self, Remedy};
use super::{Assembler, integer_word, is_null};
use crate::backend;
use crate::diagnostic::{Code, Result};
use crate::ir::{Graph, Value};
use crate::lower::{Lowerer, Purpose};
use crate::syntax::ast::{Binary, Expr, ExprKind, StateAssignment};
use crate::types::{Scalar, Type};

impl<'a> Assembler<'a, '_> {
    pub(super) fn states(
        &mut self,
        all: &[StateAssignment<'a>],
        in_sampler: bool,
    ) -> Result<Vec<State>> {
        let mut states: Vec<State> = Vec::new();
        let target = self.options.target;
        for (assignment, spelling) in
            all.iter().flat_map(|it| spellings(it.name.text).map(move |name| (it, name)))
        {
            let name = assignment.name;
            let known = STATES.iter().filter(|it| {
                !in_sampler || it.group == StateGroup::Sampler || it.id == StateId::TEXTURE
            });
            let Some(info) = known.clone().find(|it| it.name.eq_ignore_ascii_case(spelling)) else {
                let fault = name.span.fault(
                    Code::State,
                    format_args!(
                        "XNA has no {} state `{}`",
                        if in_sampler { "sampler" } else { "render" },
                        name.text
                    ),
                );
                return Err(fault.suggest(name.text, known.map(|it| it.name)));
            };
            let index = assignment
                .index
                .map(|it| Lowerer::new(self.module, Purpose::Constant).whole_number(it))
                .transpose()?;
            let value = match info.ty {
                StateType::Object => self.object(info, assignment.value)?,
                _ => self.number(info, assignment.value)?,
            };
            let remark = ignored(info, &value, target, in_sampler);
            self.remarks
                .extend(remark.map(|(message, help)| {
                    name.span.fault(Code::IgnoredState, message).help(help)
                }));
            states.push(State { id: info.id, index: index.unwrap_or(0) as u32, value });
        }
        Ok(states)
    }

    fn object(&mut self, info: &StateInfo, expression: &Expr<'a>) -> Result<StateValue> {
        let (whole, index) = match expression.kind {
            _ if is_null(expression) => return Ok(StateValue::Null),
            ExprKind::Compile(compile) if info.group == StateGroup::Shader => {
                return Ok(StateValue::Shader(
                    self.shader(compile, info.id == StateId::PIXEL_SHADER)?.into(),
                ));
            }
            // MonoGame's compiler makes a texture parameter of whatever name stands here.
            ExprKind::Name(name)
                if info.id == StateId::TEXTURE
                    && self.options.target == Target::MonoGame
                    && self
                        .module
                        .names
                        .get(name)
                        .is_none_or(|&it| self.module.globals[it].packed.kind.is_sampler()) =>
            {
                return Ok(StateValue::Parameter(name.into()));
            }
            ExprKind::Index(whole, index) => (whole, Some(index)),
            _ => (expression, None),
        };
        let ty = Lowerer::new(self.module, Purpose::State).value(expression)?.ty;
        let suits = matches!(ty, Type::Object(kind) if match info.id {
            StateId::VERTEX_SHADER => kind == ParameterKind::VertexShader,
            StateId::PIXEL_SHADER => kind == ParameterKind::PixelShader,
            StateId::TEXTURE => kind.is_texture(),
            _ => kind.is_sampler(),
        });
        let global = match whole.kind {
            ExprKind::Name(name) if suits => &self.module.globals[self.module.names[name]],
            _ => {
                return expression.span.fail(
                    Code::State,
                    format_args!("`{}` cannot be set to this `{ty}`", info.name),
                );
            }
        };
        let array = global.variable.name.text.to_owned();
        let mut lowerer = Lowerer::new(self.module, Purpose::State);
        let index =
            index.map(|it| lowerer.value_as(it, Type::FLOAT)).transpose()?.map(|it| it.parts[0]);
        // MojoShader cannot follow a plain name to a shader, nor run a preshader without inputs.
        let known = index.map_or(Some(0.0), |it| lowerer.graph.as_constant(it));
        if let (Some(known), StateGroup::Shader) = (known, info.group)
            && let ParameterValue::Shaders(mut all) = self.parameter(global)?.value
        {
            return Ok(all
                .get_mut(known as usize)
                .and_then(Option::take)
                .map_or(StateValue::Null, |it| StateValue::Shader(it.into())));
        }
        if global.modifiers.is_static {
            return Err(expression
                .span
                .fault(Code::State, format_args!("`{array}` must be a parameter"))
                .help("remove its `static`"));
        }
        Ok(match index {
            Some(index) => StateValue::Element {
                array,
                index: backend::expression(&self.module.globals, &lowerer.graph, index),
            },
            None => StateValue::Parameter(array),
        })
    }

    fn number(&mut self, info: &StateInfo, expression: &Expr<'a>) -> Result<StateValue> {
        let names = if let StateType::Named(names) = info.ty { names } else { &[] };
        let is_monogame = self.options.target == Target::MonoGame;
        let in_monogame = || monogame_value(info, expression).filter(|_| is_monogame);
        if let Some(word) = in_monogame().or_else(|| named(names, expression)) {
            return Ok(StateValue::Numbers(vec![word]));
        }
        if let ExprKind::Name(name) = expression.kind
            && !names.is_empty()
            && !self.module.names.contains_key(name)
        {
            let fault = expression
                .span
                .fault(Code::State, format_args!("`{}` has no value `{name}`", info.name));
            return Err(fault.help(format_args!(
                "expected one of: {}",
                Vec::from_iter(names.iter().map(|it| it.0)).join(", ")
            )));
        }
        let mut lowerer = Lowerer::new(self.module, Purpose::State);
        lowerer.start_statics()?;
        let given = lowerer.value(expression)?;
        let graph = &mut lowerer.graph;
        let value = match given.parts[..] {
            _ if given.ty.scalars().contains(&None) => None,
            [value] => Some(value),
            [red, green, blue] if info.ty == StateType::Color => {
                Some(pack_color(graph, [Value::ZERO, red, green, blue]))
            }
            [red, green, blue, alpha] if info.ty == StateType::Color => {
                Some(pack_color(graph, [alpha, red, green, blue]))
            }
            _ => None,
        };
        let Some(value) = value else {
            return expression.span.fail(
                Code::State,
                format_args!("`{}` cannot be set to this `{}`", info.name, given.ty),
            );
        };
        Ok(match graph.as_constant(value) {
            Some(number) if info.ty == StateType::Float => {
                StateValue::Numbers(vec![(number as f32).to_bits()])
            }
            Some(number) => StateValue::Numbers(vec![integer_word(number)]),
            None if given.parts.len() > 1 => {
                return Err(expression
                    .span
                    .fault(Code::State, "a state's colour must be constant")
                    .help("set the state from the game"));
            }
            None => StateValue::Expression(backend::expression(&self.module.globals, graph, value)),
        })
    }
}

/// The states that a name sets. MonoGame's compiler has three names of its own.
fn spellings(name: &str) -> impl Iterator<Item = &str> {
    let names = match name.to_lowercase().as_str() {
        "filter" => vec!["MinFilter", "MagFilter", "MipFilter"],
        "miplodbias" => vec!["MipMapLodBias"],
        "maxlod" => vec!["MaxMipLevel"],
        _ => vec![name],
    };
    names.into_iter()
}

/// Why the target's runtime will not do as a state says, and what to do about that.
fn ignored(
    info: &StateInfo,
    value: &StateValue,
    target: Target,
    in_sampler: bool,
) -> Option<(String, &'static str)> {
    let name = info.name;
    let is_obsolete = info.group == StateGroup::Obsolete;
    let from_the_game = "use a constant, or set the state from the game";
    if let Some(remedy) = fna::remedy(info, value).filter(|_| target == Target::Fna) {
        let message = match remedy {
            Remedy::LeftOut => format!("FNA does not have the state `{name}`, so it is left out"),
            Remedy::Replaced(_, new) => {
                format!("FNA does not have this `{name}`, so it is `{new}`")
            }
        };
        return Some((message, "remove it, and do its work in the shader"));
    }
    let is_of_sampler = info.group == StateGroup::Sampler || info.id == StateId::TEXTURE;
    Some(match (target, value) {
        (Target::Fna, _) if is_of_sampler && !in_sampler => (
            format!("FNA throws when it applies a pass that sets `{name}`; `cna` does not"),
            "set it in the sampler's own `sampler_state`",
        ),
        (Target::MonoGame, _)
            if is_obsolete || matches!(name, "SRGBTexture" | "ElementIndex" | "DMapOffset") =>
        {
            (
                format!("MonoGame does not have the state `{name}`"),
                "remove it, and do its work in the shader",
            )
        }
        _ if is_obsolete => (
            format!("XNA 4.0 does not have the state `{name}`"),
            "remove it, and do its work in the shader",
        ),
        (Target::Fna, StateValue::Expression(_)) => (
            format!("FNA sets `{name}` to 0, since it does not compute states from parameters"),
            from_the_game,
        ),
        (Target::MonoGame, StateValue::Expression(_)) => (
            format!(
                "MonoGame does not compute states, so `{name}` follows the parameters' defaults"
            ),
            from_the_game,
        ),
        (Target::MonoGame, StateValue::Numbers(words)) => match (name, &words[..]) {
            ("FillMode", [1]) => (
                "MonoGame has no `Point` fill, and draws a wireframe".into(),
                "draw a list of points",
            ),
            ("AddressU" | "AddressV" | "AddressW", [5]) => (
                "MonoGame has no `MirrorOnce`, and mirrors again and again".into(),
                "use `Clamp`, with `abs` in the shader",
            ),
            _ => return None,
        },
        _ => return None,
    })
}

/// What MonoGame's compiler reads otherwise than Microsoft's: `true` as all channels, and a border's
/// colour as `0xRRGGBB` or `0xRRGGBBAA`.
fn monogame_value(info: &StateInfo, expression: &Expr) -> Option<u32> {
    let len = expression.span.end - expression.span.start;
    match (info.name, expression.kind) {
        ("ColorWriteEnable", ExprKind::Number(Scalar::Bool, 1.0)) => Some(15),
        ("BorderColor", ExprKind::Number(_, color)) if len == 8 => {
            Some(integer_word(color) | 0xFF << 24)
        }
        ("BorderColor", ExprKind::Number(_, color)) if len == 10 => {
            Some(integer_word(color).rotate_right(8))
        }
        _ => None,
    }
}

/// The value of a name such as `SrcAlpha`, or of flags such as `Red | Green`.
fn named(names: &[(&str, u32)], expression: &Expr) -> Option<u32> {
    match expression.kind {
        ExprKind::Name(name) => {
            names.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1)
        }
        ExprKind::Chain(first, rest) => {
            rest.iter().try_fold(named(names, first)?, |all, (operator, _, flag)| {
                named(names, flag).filter(|_| *operator == Binary::BitOr).map(|flag| all | flag)
            })
        }
        _ => None,
    }
}

fn pack_color(graph: &mut Graph, channels: [Value; 4]) -> Value {
    channels.into_iter().fold(Value::ZERO, |packed, channel| {
        let unit = graph.unary(crate::ir::Op::Saturate, channel);
        let (shifted, scaled) = (graph.scale(packed, 256.0), graph.linear(unit, 255.0, 0.5));
        let byte = graph.floor(scaled);
        graph.add(shifted, byte)
    })
}
