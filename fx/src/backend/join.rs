//! Merges instructions that do the same to different lanes of the same real registers.

use cna_formats::effect::*;

use super::code::{is_lanewise, lanes_read, swizzle, written};

/// How far back a partner is looked for.
const REACH: usize = 12;

pub fn join(code: Vec<Instruction>, model: Model) -> Vec<Instruction> {
    let mut out: Vec<Instruction> = Vec::with_capacity(code.len());
    'code: for later in code {
        for earlier in out.iter_mut().rev().take(if is_lanewise(later.opcode) { REACH } else { 0 })
        {
            if earlier.opcode.is_flow() || earlier.opcode == Opcode::MovA || feeds(earlier, &later)
            {
                break;
            }
            if let Some(sources) = joined_sources(earlier, &later, model) {
                earlier.sources = sources;
                earlier
                    .destination
                    .iter_mut()
                    .zip(later.destination)
                    .for_each(|(a, b)| a.mask |= b.mask);
                continue 'code;
            }
            let overwrites = written(earlier)
                .zip(written(&later))
                .is_some_and(|(a, b)| a.0 == b.0 && a.1 & b.1 != 0);
            if overwrites || feeds(&later, earlier) {
                break;
            }
        }
        out.push(later);
    }
    out
}

fn feeds(writer: &Instruction, reader: &Instruction) -> bool {
    // Texture reads no longer say which lanes they ignore, so they count as reading them all.
    written(writer).is_some_and(|(index, mask)| {
        lanes_read(reader)
            .any(|it| it.0 == index && (reader.opcode.is_texture() || mask >> it.1 & 1 != 0))
    })
}

fn joined_sources(a: &Instruction, b: &Instruction, model: Model) -> Option<Vec<Source>> {
    let (first, second) = (a.destination?, b.destination?);
    if a.opcode != b.opcode
        || first.mask & second.mask != 0
        || first != (Destination { mask: first.mask, ..second })
    {
        return None;
    }
    let join = |(a, b): (&Source, &Source)| {
        let component = |lane: usize| {
            [(first, a), (second, b)]
                .iter()
                .find(|it| it.0.mask >> lane & 1 != 0)
                .map(|it| it.1.swizzle.component(lane))
        };
        let swizzle = swizzle(std::array::from_fn(component), model.is_ps_2_0())?;
        (*a == Source { swizzle: a.swizzle, ..*b }).then_some(Source { swizzle, ..*a })
    };
    a.sources.iter().zip(&b.sources).map(join).collect()
}
