//! Removes a `mov` by having the instruction that made its source write its destination.

use cna_formats::effect::*;

use super::code::*;

pub fn retarget(code: &mut Vec<Instruction>, model: Model) {
    let temps = temp_count(code);
    // By register and lane: how many instructions read or write it, and the latest that did.
    let (mut touches, mut latest) = (vec![[0; 4]; temps], vec![[None; 4]; temps]);
    let touched = |it: &Instruction| {
        let writes = written(it)
            .into_iter()
            .flat_map(|(index, mask)| lanes(mask).map(move |lane| (index, lane)));
        smallvec::SmallVec::<[_; 16]>::from_iter(lanes_read(it).chain(writes))
    };
    code.iter().flat_map(touched).for_each(|(index, lane)| touches[index][lane] += 1);
    let mut block = 0;
    for at in 0..code.len() {
        if code[at].opcode.is_flow() {
            block = at;
        }
        if let (Opcode::Mov, Some(mut target), [source]) =
            (code[at].opcode, code[at].destination, &code[at].sources[..])
            && let source = *source
            && let Some(from) = temp_index(source.register)
                .filter(|_| !source.negate && !source.absolute && !target.saturate)
        {
            for lane in lanes(target.mask) {
                let Some(maker) = latest[from][source.swizzle.component(lane)]
                    .filter(|&it: &usize| it >= block && target.mask >> lane & 1 != 0)
                else {
                    continue;
                };
                let Some((_, made)) = written(&code[maker]).filter(|it| it.0 == from) else {
                    continue;
                };
                let mask = lanes(target.mask)
                    .filter(|&it| made >> source.swizzle.component(it) & 1 != 0)
                    .fold(0, |mask, it| mask | 1 << it);
                let moved = lanes(mask).fold(0, |all, it| all | 1 << source.swizzle.component(it));
                let is_private = moved == made && lanes(made).all(|it| touches[from][it] == 2);
                let is_idle = temp_index(target.register).is_none_or(|to| {
                    lanes(mask).all(|it| latest[to][it].is_none_or(|it| it <= maker))
                });
                if is_private
                    && is_idle
                    && redirect(
                        &mut code[maker],
                        Destination { mask, ..target },
                        source.swizzle,
                        model,
                    )
                {
                    target.mask &= !mask;
                    temp_index(target.register)
                        .into_iter()
                        .for_each(|to| lanes(mask).for_each(|it| latest[to][it] = Some(maker)));
                }
            }
            code[at].destination = Some(target);
        }
        touched(&code[at]).into_iter().for_each(|(index, lane)| latest[index][lane] = Some(at));
    }
    code.retain(|it| it.destination.is_none_or(|it| it.mask != 0));
}

/// Has `maker` write `target`, with its lanes as `order` would have moved them, if it can.
fn redirect(maker: &mut Instruction, target: Destination, order: Swizzle, model: Model) -> bool {
    let is_output = temp_index(target.register).is_none();
    let apart = maker.opcode.unshared_sources();
    let is_scalar_output = target.register.file == RegisterFile::DepthOut
        || target.register.file == RegisterFile::RasterizerOut && target.register.index > 0;
    if is_output && (model.is_ps_2_0() || is_scalar_output || !apart.is_empty())
        || apart.iter().any(|&at| maker.sources[at].register == target.register)
    {
        return false;
    }
    if is_lanewise(maker.opcode) {
        let reorder = |source: &Source| {
            let components = std::array::from_fn(|lane| {
                (target.mask >> lane & 1 != 0)
                    .then(|| source.swizzle.component(order.component(lane)))
            });
            Some(Source { swizzle: swizzle(components, model.is_ps_2_0())?, ..*source })
        };
        let Some(sources) = maker.sources.iter().map(reorder).collect() else {
            return false;
        };
        maker.sources = sources;
    } else if !(is_replicating(maker.opcode)
        || maker.opcode == Opcode::TexLd && order == Swizzle::IDENTITY)
    {
        return false;
    }
    maker.destination = maker.destination.map(|it| Destination { saturate: it.saturate, ..target });
    true
}
