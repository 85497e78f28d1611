//! Makes a compiled effect into MonoGame's format for OpenGL.

mod parameters;
mod shaders;
mod states;

use cna_formats::effect::{self, CompiledEffect, StateGroup, StateId, StateValue};
use cna_formats::mgfx::{self, Mgfx};
use foldhash::HashMap;

use crate::diagnostic::{Code, Fault, Result, Span};
use crate::lower::Module;
use crate::syntax::ast::{Block, Item, StateAssignment};

/// The macros that MonoGame's own compiler defines for OpenGL.
pub const DEFINES: [&str; 3] = ["MGFX", "OPENGL", "GLSL"];

struct Converter<'a, 'e> {
    effect: &'e CompiledEffect,
    module: &'e Module<'a>,
    made: Mgfx,
    /// The place of each of `made`'s parameters.
    numbers: HashMap<String, usize>,
    /// The text of each shader so far.
    texts: Vec<shaders::Text<'e>>,
    remarks: &'e mut Vec<Fault>,
}

/// A pass, and where it was written.
#[derive(Clone, Copy)]
struct Pass<'e> {
    states: &'e [effect::State],
    source: &'e Block<'e, StateAssignment<'e>>,
}

impl Pass<'_> {
    fn has_vertex_shader(&self) -> bool {
        self.states.iter().any(|it| it.id == StateId::VERTEX_SHADER && it.value != StateValue::Null)
    }

    /// Where a state is last set.
    fn span(&self, id: StateId) -> Span {
        let name = id.info().map_or("", |it| it.name);
        let mut all = self.source.contents.iter().map(|it| it.name);
        all.rfind(|it| it.text.eq_ignore_ascii_case(name)).map_or_else(Span::default, |it| it.span)
    }
}

/// Refuses what the runtime has no way to do.
fn beyond_runtime(span: Span, what: impl std::fmt::Display, instead: &str) -> Fault {
    span.fault(Code::MonoGame, format_args!("MonoGame's OpenGL runtime {what}")).help(instead)
}

/// What tells an effect from others, made from its preprocessed source.
pub fn key<'t>(tokens: impl Iterator<Item = &'t str>, optimize: bool) -> u32 {
    let mut text = String::new();
    text.extend(tokens.flat_map(|it| [it, " "]));
    crc32fast::hash(text.as_bytes()) ^ u32::from(optimize)
}

pub fn convert<'a, 'e>(
    effect: &'e CompiledEffect,
    module: &'e Module<'a>,
    key: u32,
    remarks: &'e mut Vec<Fault>,
) -> Result<Mgfx> {
    let parameters = parameters::list(effect);
    let mut it = Converter {
        effect,
        module,
        numbers: parameters.iter().map(|it| it.name.clone()).zip(0..).collect(),
        made: Mgfx {
            version: mgfx::VERSION,
            profile: mgfx::OPENGL,
            key,
            buffers: Vec::new(),
            shaders: Vec::new(),
            parameters,
            techniques: Vec::new(),
        },
        texts: Vec::new(),
        remarks,
    };
    let sources = module.unit.items.iter().filter_map(|item| match item {
        Item::Technique(technique) => Some(technique),
        _ => None,
    });
    for (technique, source) in effect.techniques.iter().zip(sources) {
        let passes = technique.passes.iter().zip(source.contents);
        let passes =
            passes.map(|(pass, source)| it.pass(&pass.name, Pass { states: &pass.states, source }));
        let passes = passes.collect::<Result<_>>()?;
        it.made.techniques.push(mgfx::Technique { name: technique.name.clone(), passes });
    }
    Ok(it.made)
}

impl<'e> Converter<'_, 'e> {
    fn pass(&mut self, name: &str, pass: Pass<'e>) -> Result<mgfx::Pass> {
        let shader = |id| match pass.states.iter().rfind(|it| it.id == id).map(|it| &it.value) {
            Some(StateValue::Element { .. }) => Err(beyond_runtime(
                pass.span(id),
                "cannot choose a shader by a parameter",
                "write a technique for each choice",
            )),
            value => Ok(value.and_then(|it| it.shader(&self.effect.parameters))),
        };
        let (vertex, pixel) = (shader(StateId::VERTEX_SHADER)?, shader(StateId::PIXEL_SHADER)?);
        let group = |group| self.settings(pass.states.iter(), group);
        Ok(mgfx::Pass {
            name: name.into(),
            blend: states::blend(&group(StateGroup::Blend)),
            depth_stencil: states::depth_stencil(&group(StateGroup::DepthStencil)),
            rasterizer: states::rasterizer(&group(StateGroup::Rasterizer)),
            vertex_shader: vertex.map(|it| self.shader(it, pixel, pass)).transpose()?,
            pixel_shader: pixel.map(|it| self.shader(it, None, pass)).transpose()?,
        })
    }

    /// The states of a group. What is computed from parameters takes their defaults.
    fn settings<'s>(
        &self,
        states: impl Iterator<Item = &'s effect::State>,
        group: StateGroup,
    ) -> states::Settings {
        let setting = |state: &effect::State| {
            let info = state.id.info().filter(|it| it.group == group)?;
            let word = match &state.value {
                StateValue::Numbers(words) => *words.first()?,
                StateValue::Expression(code) => match code.evaluate(&self.effect.parameters)[0] {
                    value if info.ty == effect::StateType::Float => value.to_bits(),
                    value => value as i64 as u32,
                },
                _ => return None,
            };
            Some((info.name, word))
        };
        states::Settings(states.filter_map(setting).collect())
    }

    /// Where a parameter is declared.
    fn span_of(&self, name: &str) -> Span {
        let global = self.module.names.get(name).map(|&it| &self.module.globals[it]);
        global.map_or_else(Span::default, |it| it.variable.name.span)
    }
}
