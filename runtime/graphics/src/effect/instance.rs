//! The values of one effect, and the registers that they have been put in.

use std::sync::Arc;

use cna_formats::effect::{Constants, ParameterValue, Placement, StateId, StateType};
use smallvec::SmallVec;

use super::place::Place;
use super::program::{EffectShader, Formula, Operand, Program, Setting};
use super::values::Slot;
use super::{EffectValue, states};
use crate::device::{BoundShader, State};
use crate::{GraphicsDevice, GraphicsError, Result, Texture};

#[derive(Clone)]
struct Value {
    words: Vec<u32>,
    textures: Vec<Option<Texture>>,
    /// The [`Values::clock`] of its last change; 1 for none.
    changed: u64,
    /// Whether the game set it, even if to its default.
    is_set: bool,
}

#[derive(Clone)]
struct Values {
    each: Vec<Value>,
    /// Counts changes, so that only what changed is put in registers again.
    clock: u64,
}

impl Values {
    /// Stores the parameters that changed after `since`, and says whether any did.
    fn refresh(&self, placements: &[Placement], since: u64, registers: &mut Constants) -> bool {
        let changed = placements.iter().filter(|it| self.each[it.parameter].changed > since);
        changed.map(|it| it.store(&self.each[it.parameter].words, registers)).count() > 0
    }
}

/// The registers of a shader or a formula.
#[derive(Clone, Default)]
struct Registers {
    constants: Constants,
    preshader_inputs: Constants,
    /// The [`Values::clock`] when they were filled; 0 for never.
    filled: u64,
    /// What the device knows these constants by.
    revision: u64,
}

impl Registers {
    /// Runs a formula if its inputs changed, and says whether they did.
    fn compute(&mut self, formula: &Formula, values: &Values, temps: &mut Vec<f64>) -> bool {
        let is_stale = values.refresh(&formula.inputs, self.filled, &mut self.preshader_inputs)
            || self.filled == 0;
        if is_stale {
            formula.code.execute(&self.preshader_inputs, temps, &mut self.constants);
        }
        is_stale
    }

    /// Brings a shader's constants up to date, and says whether they changed.
    fn fill(&mut self, shader: &EffectShader, values: &Values, temps: &mut Vec<f64>) -> bool {
        if self.filled == values.clock {
            return false;
        }
        let changed = values.refresh(&shader.placements, self.filled, &mut self.constants)
            | shader.preshader.as_ref().is_some_and(|it| self.compute(it, values, temps))
            | (self.filled == 0);
        if changed {
            // A compiler may put a definition in a register that an unused part of an array spans.
            self.constants.define(&shader.code);
        }
        self.filled = values.clock;
        changed
    }
}

#[derive(Clone)]
pub(crate) struct Instance {
    pub(super) program: Arc<Program>,
    pub(super) technique: usize,
    values: Values,
    /// For each of the program's shaders, once it has been used.
    shaders: Vec<Option<Box<Registers>>>,
    formulas: Vec<Registers>,
    temps: Vec<f64>,
}

impl Instance {
    pub(super) fn new(program: Arc<Program>) -> Self {
        let each = program.compiled.parameters.iter().map(|parameter| {
            let (words, textures) = match &parameter.value {
                ParameterValue::Numbers(words) => (words.clone(), 0),
                ParameterValue::Textures => (Vec::new(), parameter.declaration.component_count()),
                _ => (Vec::new(), 0),
            };
            Value { words, textures: vec![None; textures], changed: 1, is_set: false }
        });
        Self {
            technique: 0,
            values: Values { each: each.collect(), clock: 1 },
            shaders: vec![None; program.shaders.len()],
            formulas: vec![Registers::default(); program.formulas.len()],
            temps: Vec::new(),
            program,
        }
    }

    /// An instance of another program, with all that still fits of what the game set on this one.
    pub(super) fn migrate(&self, program: Arc<Program>) -> Self {
        let (old, new) = (&self.program.compiled, program.compiled.clone());
        let mut instance = Self::new(program);
        for (parameter, value) in
            old.parameters.iter().zip(&self.values.each).filter(|it| it.1.is_set)
        {
            if let Some(index) =
                new.parameters.iter().position(|it| it.declaration == parameter.declaration)
            {
                instance.values.each[index] = Value { changed: 1, ..value.clone() };
            }
        }
        let name = old.techniques.get(self.technique).map(|it| &it.name);
        instance.technique =
            new.techniques.iter().position(|it| Some(&it.name) == name).unwrap_or(0);
        instance
    }

    pub fn parameter_index(&self, name: &str) -> Option<usize> {
        self.program.names.get(name).copied()
    }

    pub(super) fn words(&self, parameter: usize) -> &[u32] {
        &self.values.each[parameter].words
    }

    pub(super) fn texture(&self, path: &str) -> Result<Option<Texture>> {
        let place = self.program.locate(path)?;
        let texture = self.values.each[place.parameter].textures.get(place.offset);
        texture.cloned().ok_or_else(|| place.mismatch("a texture"))
    }

    pub(super) fn set(&mut self, path: &str, value: impl EffectValue) -> Result<()> {
        store(&mut self.values, &self.program.locate(path)?, value)
    }

    pub fn set_at(&mut self, parameter: usize, value: impl EffectValue) -> Result<()> {
        store(&mut self.values, &Place::whole(&self.program.compiled.parameters, parameter), value)
    }

    pub fn apply(&mut self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        let Self { program, values, shaders, formulas, temps, .. } = self;
        program.owner.check(device)?;
        let plan = program.techniques.get(self.technique).and_then(|it| it.get(pass));
        let plan = plan.ok_or_else(|| GraphicsError::not_in_effect("pass", pass))?;
        let mut applier = Applier { device, program, values, formulas, temps };
        let core = &mut *device.lock();
        core.state.native = None;
        for (stage, choice) in plan.shaders.iter().enumerate() {
            let Some(choice) = choice else { continue };
            let index = applier.number(choice.index) as i64;
            let chosen = usize::try_from(index).ok().and_then(|it| choice.among.get(it));
            let Some(chosen) =
                *chosen.ok_or_else(|| GraphicsError::not_in_effect("shader", index))?
            else {
                core.state.shaders[stage].shader = None;
                continue;
            };
            let (shader, registers) =
                (&program.shaders[chosen], shaders[chosen].get_or_insert_default());
            if registers.fill(shader, applier.values, applier.temps) {
                core.revisions += 1;
                registers.revision = core.revisions;
            }
            bind(&mut core.state.shaders[stage], shader, registers);
            applier.samplers(&shader.samplers, &mut core.state)?;
        }
        applier.samplers(&plan.samplers, &mut core.state)?;
        if !plan.settings.is_empty() {
            states::set_render_states(&mut core.state, &applier.states(&plan.settings))?;
        }
        Ok(())
    }
}

fn store(values: &mut Values, place: &Place<'_>, new: impl EffectValue) -> Result<()> {
    let value = &mut values.each[place.parameter];
    let mut slot =
        Slot { words: &mut value.words, textures: &mut value.textures, has_changed: false };
    new.store(place, &mut slot)?;
    if slot.has_changed {
        values.clock += 1;
        value.changed = values.clock;
    }
    value.is_set = true;
    Ok(())
}

fn bind(bound: &mut BoundShader, shader: &EffectShader, registers: &Registers) {
    if !bound.shader.as_ref().is_some_and(|it| Arc::ptr_eq(it, &shader.loaded)) {
        bound.shader = Some(shader.loaded.clone());
    }
    if bound.revision != registers.revision {
        let Constants { floats, ints, bools } = &registers.constants;
        bound.constants.floats.clone_from(floats);
        (bound.constants.ints, bound.constants.bools, bound.revision) =
            (*ints, *bools, registers.revision);
    }
}

/// Works out the values of a pass's assignments.
struct Applier<'a> {
    device: &'a GraphicsDevice,
    program: &'a Program,
    values: &'a Values,
    formulas: &'a mut [Registers],
    temps: &'a mut Vec<f64>,
}

impl Applier<'_> {
    fn number(&mut self, operand: Operand) -> f64 {
        match operand {
            Operand::Fixed(word) => word.into(),
            Operand::Parameter(index) => {
                let place = Place::whole(&self.program.compiled.parameters, index);
                let first = self.values.each[index].words.first();
                first.map_or(0.0, |&word| place.decode(word))
            }
            Operand::Formula(index) => {
                let registers = &mut self.formulas[index];
                registers.compute(&self.program.formulas[index], self.values, self.temps);
                registers.filled = self.values.clock;
                registers.constants.float(0)[0].into()
            }
        }
    }

    /// Each state that `settings` has, with the bits of its value.
    fn states(&mut self, settings: &[Setting]) -> SmallVec<[(StateId, u32); 12]> {
        let state = |setting: &Setting| match *setting {
            Setting::State(id, Operand::Fixed(word)) => Some((id, word)),
            Setting::State(id, operand) => Some(match id.info().map(|it| it.ty) {
                Some(StateType::Float) => (id, (self.number(operand) as f32).to_bits()),
                _ => (id, self.number(operand) as i64 as u32),
            }),
            Setting::Texture(..) => None,
        };
        settings.iter().filter_map(state).collect()
    }

    fn samplers(&mut self, samplers: &[(usize, Vec<Setting>)], state: &mut State) -> Result<()> {
        for (slot, settings) in samplers {
            for setting in settings {
                let Setting::Texture(parameter, element) = *setting else { continue };
                let element = self.number(element) as usize;
                // A parameter without a texture leaves the slot to the game.
                if let Some(Some(texture)) = self.values.each[parameter].textures.get(element) {
                    texture.storage().texture.owner.check(self.device)?;
                    state.bind(*slot, Some(texture));
                }
            }
            states::set_sampler_states(&mut state.samplers[*slot], &self.states(settings))?;
        }
        Ok(())
    }
}
