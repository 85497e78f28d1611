//! Keeps from FNA what Microsoft's compiler would write, but FNA would throw on.

use cna_formats::effect::*;

const MIRROR: u32 = 2;
const CLAMP: u32 = 3;
const BORDER: u32 = 4;
const MIRROR_ONCE: u32 = 5;

/// What becomes of a state that FNA lacks.
pub(super) enum Remedy {
    LeftOut,
    /// It gets this value, which has this name.
    Replaced(u32, &'static str),
}

pub(super) fn remedy(info: &StateInfo, value: &StateValue) -> Option<Remedy> {
    let is_address = info.name.starts_with("Address");
    match (info.name, value) {
        _ if info.group == StateGroup::Obsolete => Some(Remedy::LeftOut),
        ("BorderColor" | "SRGBTexture" | "ElementIndex" | "DMapOffset", _) => Some(Remedy::LeftOut),
        (_, StateValue::Numbers(words)) if is_address => match words[..] {
            [BORDER] => Some(Remedy::Replaced(CLAMP, "Clamp")),
            [MIRROR_ONCE] => Some(Remedy::Replaced(MIRROR, "Mirror")),
            _ => None,
        },
        _ => None,
    }
}

/// Applies each [`remedy`], and names what has no name.
pub(crate) fn adapt(effect: &mut CompiledEffect) {
    name_passes(effect);
    let of_passes = effect.techniques.iter_mut().flat_map(|it| &mut it.passes);
    let of_samplers = effect.parameters.iter_mut().flat_map(|it| match &mut it.value {
        ParameterValue::Samplers(all) => &mut all[..],
        _ => &mut [],
    });
    for states in of_passes.map(|it| &mut it.states).chain(of_samplers) {
        states.retain_mut(|state| {
            let found = state.id.info().and_then(|info| remedy(info, &state.value));
            if let Some(Remedy::Replaced(word, _)) = found {
                state.value = StateValue::Numbers(vec![word]);
            }
            !matches!(found, Some(Remedy::LeftOut))
        });
    }
}

/// FNA crashes when it clones an effect in which a pass or a technique has no name.
fn name_passes(effect: &mut CompiledEffect) {
    let name = |name: &mut String, kind: &str, index: usize| {
        if name.is_empty() {
            *name = format!("{kind} {index}");
        }
    };
    for (index, technique) in effect.techniques.iter_mut().enumerate() {
        name(&mut technique.name, "Technique", index);
        technique
            .passes
            .iter_mut()
            .enumerate()
            .for_each(|(index, pass)| name(&mut pass.name, "Pass", index));
    }
}
