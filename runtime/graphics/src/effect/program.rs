//! An effect with its names resolved and its shaders on a device, ready to be applied often.

use std::sync::Arc;

use cna_formats::effect::*;
use cna_render::ShaderId;

use crate::error::require;
use crate::resource::{Owned, Owner};
use crate::{GraphicsDevice, GraphicsError, Result, SamplerSlot};

/// A shader on a device, with what a draw must supply.
pub(crate) struct LoadedShader {
    pub shader: Owned<ShaderId>,
    pub inputs: Vec<Semantic>,
    pub samplers: Vec<(u16, cna_formats::TextureShape)>,
}

/// A preshader that knows where its inputs are.
pub(super) struct Formula {
    pub code: Preshader,
    pub inputs: Vec<Placement>,
}

/// A shader with what the effect gives it.
pub(super) struct EffectShader {
    pub code: Arc<Shader>,
    pub loaded: Arc<LoadedShader>,
    pub placements: Vec<Placement>,
    pub preshader: Option<Formula>,
    /// What its samplers' declarations set, by slot.
    pub samplers: Vec<(usize, Vec<Setting>)>,
}

/// Where the number that a state is set to comes from. It may be an index into an array.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// These bits, which are of the state's own type.
    Fixed(u32),
    /// The first number of a parameter.
    Parameter(usize),
    /// One of [`Program::formulas`].
    Formula(usize),
}

/// An assignment of a pass or a sampler, other than of a shader.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    State(StateId, Operand),
    /// An element of a texture parameter.
    Texture(usize, Operand),
}

/// One of some of [`Program::shaders`], any of which may be null.
pub(super) struct ShaderChoice {
    pub among: Vec<Option<usize>>,
    pub index: Operand,
}

#[derive(Default)]
pub(super) struct Plan {
    /// By [`Stage`].
    pub shaders: [Option<ShaderChoice>; 2],
    pub settings: Vec<Setting>,
    pub samplers: Vec<(usize, Vec<Setting>)>,
}

pub(crate) struct Program {
    pub(super) owner: Owner,
    pub(super) compiled: Arc<CompiledEffect>,
    pub(super) names: foldhash::HashMap<String, usize>,
    pub(super) shaders: Vec<EffectShader>,
    pub(super) formulas: Vec<Formula>,
    pub(super) techniques: Vec<Vec<Plan>>,
}

impl Program {
    pub(super) fn new(device: &GraphicsDevice, compiled: CompiledEffect) -> Result<Self> {
        let compiled = Arc::new(compiled);
        let names = compiled.parameters.iter().enumerate().rev();
        let mut program = Self {
            owner: Owner::new(device),
            compiled: compiled.clone(),
            names: names.map(|(index, it)| (it.declaration.name.clone(), index)).collect(),
            shaders: Vec::new(),
            formulas: Vec::new(),
            techniques: Vec::new(),
        };
        let mut held = Vec::new();
        for parameter in &compiled.parameters {
            let shaders = match &parameter.value {
                ParameterValue::Shaders(shaders) => &shaders[..],
                _ => &[],
            };
            let add =
                |it: &Option<Shader>| it.as_ref().map(|it| program.add(device, it)).transpose();
            held.push(shaders.iter().map(add).collect::<Result<Vec<_>>>()?);
        }
        for technique in &compiled.techniques {
            let plans = technique.passes.iter().map(|pass| program.plan(device, pass, &held));
            let plans = plans.collect::<Result<_>>()?;
            program.techniques.push(plans);
        }
        Ok(program)
    }

    fn parameter(&self, name: &str) -> Result<usize> {
        self.names.get(name).copied().ok_or_else(|| GraphicsError::not_in_effect("parameter", name))
    }

    fn formula(&self, code: &Preshader) -> Formula {
        Formula {
            code: code.clone(),
            inputs: Placement::all(&code.inputs, &self.compiled.parameters),
        }
    }

    fn operand(&mut self, code: &Preshader) -> Operand {
        self.formulas.push(self.formula(code));
        Operand::Formula(self.formulas.len() - 1)
    }

    /// The parameter that a value names, and which of its elements.
    fn element(&mut self, value: &StateValue) -> Result<Option<(usize, Operand)>> {
        Ok(match value {
            StateValue::Parameter(name) => Some((self.parameter(name)?, Operand::Fixed(0))),
            StateValue::Element { array, index } => {
                Some((self.parameter(array)?, self.operand(index)))
            }
            _ => None,
        })
    }

    /// None for a null texture, which leaves the device's as it is.
    fn setting(&mut self, state: &State) -> Result<Option<Setting>> {
        if state.id == StateId::TEXTURE {
            return Ok(self.element(&state.value)?.map(|(it, index)| Setting::Texture(it, index)));
        }
        let operand = match &state.value {
            StateValue::Numbers(words) => Operand::Fixed(words.first().copied().unwrap_or(0)),
            StateValue::Parameter(name) => Operand::Parameter(self.parameter(name)?),
            StateValue::Expression(code) => self.operand(code),
            _ => {
                return Err(GraphicsError::unsupported(
                    "an object as the value of a numeric state",
                ));
            }
        };
        Ok(Some(Setting::State(state.id, operand)))
    }

    /// What the declaration of one element of a sampler parameter sets.
    fn sampler(&mut self, parameter: usize, element: usize) -> Result<Vec<Setting>> {
        let compiled = self.compiled.clone();
        let states = match &compiled.parameters[parameter].value {
            ParameterValue::Samplers(samplers) => samplers.get(element).map_or(&[][..], |it| it),
            _ => &[],
        };
        states.iter().filter_map(|state| self.setting(state).transpose()).collect()
    }

    fn add(&mut self, device: &GraphicsDevice, shader: &Shader) -> Result<usize> {
        let (code, stage) = (Arc::new(shader.clone()), shader.model.stage);
        let id = device.lock().renderer.create_shader(code.clone())?;
        let mut loaded =
            LoadedShader { shader: Owned::new(device, id), inputs: vec![], samplers: vec![] };
        for Port { register: Destination { register, .. }, role } in &shader.interface {
            match *role {
                Role::Sampler(shape) => loaded.samplers.push((register.index, shape.into())),
                Role::Varying(it)
                    if register.file == RegisterFile::Input && !loaded.inputs.contains(&it) =>
                {
                    loaded.inputs.push(it);
                }
                Role::Varying(_) => {}
            }
        }
        let mut samplers = Vec::new();
        for constant in shader.constants.iter().filter(|it| it.set == RegisterSet::Sampler) {
            let Some(&parameter) = self.names.get(&constant.declaration.name) else { continue };
            for element in 0..usize::from(constant.count) {
                let slot = SamplerSlot::of(stage, usize::from(constant.first) + element).index()?;
                samplers.push((slot, self.sampler(parameter, element)?));
            }
        }
        samplers.retain(|(_, settings)| !settings.is_empty());
        self.shaders.push(EffectShader {
            code,
            loaded: Arc::new(loaded),
            placements: Placement::all(&shader.constants, &self.compiled.parameters),
            preshader: shader.preshader.as_ref().map(|it| self.formula(it)),
            samplers,
        });
        Ok(self.shaders.len() - 1)
    }

    /// `held` has the shaders of each parameter.
    fn plan(
        &mut self,
        device: &GraphicsDevice,
        pass: &Pass,
        held: &[Vec<Option<usize>>],
    ) -> Result<Plan> {
        let mut plan = Plan::default();
        for state in &pass.states {
            let slot = || SamplerSlot::Pixel(state.index as usize).index();
            match (state.id, state.id.info().map(|it| it.group)) {
                (_, Some(StateGroup::Shader)) => {
                    let stage = if state.id == StateId::VERTEX_SHADER {
                        Stage::Vertex
                    } else {
                        Stage::Pixel
                    };
                    plan.shaders[stage as usize] =
                        Some(self.choice(device, stage, &state.value, held)?);
                }
                (StateId::SAMPLER, _) => match self.element(&state.value)? {
                    Some((it, Operand::Fixed(_))) => {
                        plan.samplers.push((slot()?, self.sampler(it, 0)?))
                    }
                    _ => {
                        return Err(GraphicsError::unsupported("a pass that computes its sampler"));
                    }
                },
                (_, Some(StateGroup::Binding | StateGroup::Sampler)) => {
                    plan.samplers.push((slot()?, self.setting(state)?.into_iter().collect()));
                }
                _ => plan.settings.extend(self.setting(state)?),
            }
        }
        Ok(plan)
    }

    fn choice(
        &mut self,
        device: &GraphicsDevice,
        stage: Stage,
        value: &StateValue,
        held: &[Vec<Option<usize>>],
    ) -> Result<ShaderChoice> {
        let (among, index) = match (value, self.element(value)?) {
            (_, Some((parameter, index))) => (held[parameter].clone(), index),
            (StateValue::Shader(shader), _) => {
                (vec![Some(self.add(device, shader)?)], Operand::Fixed(0))
            }
            _ => (vec![None], Operand::Fixed(0)),
        };
        let fits = |shader: &usize| self.shaders[*shader].code.model.stage == stage;
        require!(
            among.iter().flatten().all(fits),
            Argument,
            "a pass's {stage:?} shader is of the other stage"
        );
        Ok(ShaderChoice { among, index })
    }
}
