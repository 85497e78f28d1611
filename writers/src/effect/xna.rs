//! XNA 4.0's header, which tells its runtime what each pass changes.

use cna_formats::effect::*;

/// The slot of the first vertex sampler, after those of pixel shaders.
const FIRST_VERTEX_SLOT: u32 = 16;
/// The bit of the first slot's sampler state, after blend, depth and rasterizer state.
const FIRST_SAMPLER_BIT: u32 = 3;

pub(super) fn header(effect: &CompiledEffect) -> Vec<u32> {
    let mut header = vec![magic::XNA, 0];
    for pass in effect.techniques.iter().flat_map(|it| &it.passes) {
        let mut changes = Changes::default();
        pass.states.iter().for_each(|state| changes.add(effect, state, state.index));
        header.extend([changes.states, changes.textures]);
    }
    header[1] = 4 * header.len() as u32;
    header
}

#[derive(Default)]
struct Changes {
    states: u32,
    textures: u32,
}

impl Changes {
    fn add(&mut self, effect: &CompiledEffect, state: &State, slot: u32) {
        let bit = 1u32.checked_shl(slot).unwrap_or(0);
        let named = match &state.value {
            StateValue::Parameter(name) | StateValue::Element { array: name, .. } => Some(name),
            _ => None,
        };
        match state.id.info().map(|it| it.group) {
            Some(StateGroup::Blend) => self.states |= 1,
            Some(StateGroup::DepthStencil) => self.states |= 2,
            Some(StateGroup::Rasterizer) => self.states |= 4,
            Some(StateGroup::Sampler) => self.states |= bit << FIRST_SAMPLER_BIT,
            Some(StateGroup::Binding) if state.id == StateId::TEXTURE => self.textures |= bit,
            Some(StateGroup::Binding) => {
                named.into_iter().for_each(|name| self.sampler(effect, name, 0, slot))
            }
            Some(StateGroup::Shader) => {
                match (&state.value, named.and_then(|it| effect.parameter(it))) {
                    (StateValue::Shader(shader), _) => self.shader(effect, shader),
                    (_, Some(Parameter { value: ParameterValue::Shaders(all), .. })) => {
                        all.iter().flatten().for_each(|it| self.shader(effect, it))
                    }
                    _ => {}
                }
            }
            Some(StateGroup::Obsolete) | None => {}
        }
    }

    fn shader(&mut self, effect: &CompiledEffect, shader: &Shader) {
        let base = if shader.model.is_pixel() { 0 } else { FIRST_VERTEX_SLOT };
        for constant in shader.constants.iter().filter(|it| it.set == RegisterSet::Sampler) {
            for element in 0..constant.count {
                let slot = base + u32::from(constant.first) + u32::from(element);
                self.sampler(effect, &constant.declaration.name, element.into(), slot);
            }
        }
    }

    fn sampler(&mut self, effect: &CompiledEffect, name: &str, element: usize, slot: u32) {
        if let Some(ParameterValue::Samplers(samplers)) = effect.parameter(name).map(|it| &it.value)
        {
            let own =
                |state: &&State| (StateId::TEXTURE.0..StateId::SAMPLER.0).contains(&state.id.0);
            samplers
                .get(element)
                .into_iter()
                .flatten()
                .filter(own)
                .for_each(|state| self.add(effect, state, slot));
        }
    }
}
