//! Facts about instructions that the passes over them share.

use cna_formats::effect::*;

pub fn temp(index: usize) -> Register {
    RegisterFile::Temp.at(index as u16)
}

/// The number of a temporary register.
pub fn temp_index(register: Register) -> Option<usize> {
    (register.file == RegisterFile::Temp).then_some(register.index.into())
}

pub fn mask_of<T>(lanes: &[Option<T>; 4]) -> u8 {
    (0..4).fold(0, |mask, lane| mask | u8::from(lanes[lane].is_some()) << lane)
}

/// A swizzle that gives these components. `ps_2_0`, which `is_restricted`, may have none.
pub fn swizzle(components: [Option<usize>; 4], is_restricted: bool) -> Option<Swizzle> {
    let suits = |it: &Swizzle| {
        (0..4).all(|lane| components[lane].is_none_or(|wanted| it.component(lane) == wanted))
    };
    let filler = components.into_iter().flatten().next().unwrap_or(0);
    let exact =
        (!is_restricted).then(|| Swizzle::new(components.map(|it| it.unwrap_or(filler) as u8)));
    [Swizzle::splat(filler as u8)].into_iter().chain(Swizzle::PS_2_0).find(suits).or(exact)
}

/// Whether each lane of the result comes from the same lane of the sources.
pub fn is_lanewise(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Mov | MovA | Add | Mul | Mad | Min | Max | Abs | Frc | Cmp | Lrp | Slt | Sge | Dsx | Dsy
    )
}

/// Whether every lane gets the same result.
pub fn is_replicating(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Rcp | Rsq | Exp | Log | Pow | Dp2Add | Dp3 | Dp4)
}

/// The temporary register that `it` writes, and the lanes.
pub fn written(it: &Instruction) -> Option<(usize, u8)> {
    let destination = it.destination.filter(|_| it.opcode != Opcode::TexKill)?;
    // Before shader model 3, where it has three sources, `sincos` spoils the rest of `xyz`.
    let spoiled = if it.opcode == Opcode::SinCos && it.sources.len() == 3 { 7 } else { 0 };
    Some((temp_index(destination.register)?, destination.mask | spoiled))
}

/// Each temporary register and lane that `it` may read.
pub fn lanes_read(it: &Instruction) -> impl Iterator<Item = (usize, usize)> {
    let mask = match it.opcode {
        Opcode::Dp3 | Opcode::Nrm => 7,
        Opcode::Dp2Add => 3,
        Opcode::TexLd if it.control & !FLAT == 0 => {
            if it.control == FLAT {
                3
            } else {
                7
            }
        }
        Opcode::TexLd | Opcode::TexLdl if it.control & FLAT != 0 => 11,
        Opcode::TexLdd => {
            if it.control == FLAT {
                3
            } else {
                7
            }
        }
        opcode if is_lanewise(opcode) => it.destination.map_or(15, |it| it.mask),
        _ => 15,
    };
    let tested =
        it.destination.filter(|_| it.opcode == Opcode::TexKill).map(|it| Source::from(it.register));
    it.sources.iter().copied().chain(tested).flat_map(move |source| {
        let components = lanes(mask).fold(0, |all, lane| all | 1 << source.swizzle.component(lane));
        temp_index(source.register)
            .into_iter()
            .flat_map(move |index| lanes(components).map(move |lane| (index, lane)))
    })
}

/// Marks, in its `control`, a texture read that ignores `z`. Allocation takes the mark away.
pub const FLAT: u8 = 0x80;

/// How many temporary registers `code` numbers.
pub fn temp_count(code: &[Instruction]) -> usize {
    code.iter().filter_map(written).map(|it| it.0 + 1).max().unwrap_or(0)
}
