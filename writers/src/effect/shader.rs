//! Encodes shaders, preshaders and their constant tables.

use std::collections::BTreeSet;

use cna_formats::effect::*;

use super::{Pool, TooLong, text};

/// Set in every token that is an operand.
const OPERAND: u32 = 1 << 31;
const TABLE_HEADER_WORDS: usize = 7;
const TABLE_ROW_WORDS: usize = 5;

fn comment(out: &mut Vec<u32>, tag: &[u8; 4], contents: &[u32]) -> Result<(), TooLong> {
    let len = i16::try_from(contents.len() + 1).map_err(|_| TooLong)?;
    out.extend([(len as u32) << 16 | magic::COMMENT, u32::from_le_bytes(*tag)]);
    out.extend(contents);
    Ok(())
}

pub(super) fn write_shader(shader: &Shader) -> Result<Vec<u32>, TooLong> {
    let model = shader.model;
    let mut out = vec![model.token()];
    comment(
        &mut out,
        b"CTAB",
        &constant_table(&shader.constants, model.token(), &model.to_string()),
    )?;
    if let Some(preshader) = &shader.preshader {
        comment(&mut out, b"PRES", &write_preshader(preshader, true)?)?;
    }
    let mut encoder = Encoder { out, model };
    for (register, words) in &shader.definitions {
        let (opcode, words) = match register.file {
            RegisterFile::ConstBool => (Opcode::DefB, &words[..1]),
            RegisterFile::ConstInt => (Opcode::DefI, &words[..]),
            _ => (Opcode::Def, &words[..]),
        };
        encoder.instruction(opcode as u32, |it| {
            it.destination(&Destination::new(*register, 15));
            it.out.extend(words);
        });
    }
    for port in &shader.interface {
        let role = match port.role {
            _ if port.register.register.fixed_semantic(model).is_some() => 0,
            Role::Varying(semantic) => semantic.usage as u32 | u32::from(semantic.index) << 16,
            Role::Sampler(shape) => (shape as u32) << 27,
        };
        encoder.instruction(Opcode::Dcl as u32, |it| {
            it.out.push(OPERAND | role);
            it.destination(&port.register);
        });
    }
    for instruction in &shader.instructions {
        let token = instruction.opcode as u32
            | u32::from(instruction.control) << 16
            | u32::from(instruction.predicate.is_some()) << 28;
        encoder.instruction(token, |it| {
            instruction.destination.iter().for_each(|destination| it.destination(destination));
            instruction
                .predicate
                .iter()
                .chain(&instruction.sources)
                .for_each(|source| it.source(source));
        });
    }
    encoder.out.push(magic::END);
    Ok(encoder.out)
}

struct Encoder {
    out: Vec<u32>,
    model: Model,
}

impl Encoder {
    fn instruction(&mut self, token: u32, operands: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        self.out.push(token);
        operands(self);
        if self.model.major > 1 {
            self.out[start] |= ((self.out.len() - start - 1) as u32) << 24;
        }
    }

    fn operand(&mut self, register: Register, bits: u32, relative: Option<(RegisterFile, u8)>) {
        let file = register.file as u32;
        let place = (file & 7) << 28 | (file & 0x18) << 8 | u32::from(register.index);
        self.out.push(OPERAND | place | bits | u32::from(relative.is_some()) << 13);
        if let Some((file, lane)) = relative.filter(|_| self.model.major > 1) {
            self.operand(file.at(0), u32::from(Swizzle::splat(lane).0) << 16, None);
        }
    }

    fn destination(&mut self, it: &Destination) {
        let bits =
            u32::from(it.mask) << 16 | u32::from(it.saturate) << 20 | u32::from(it.centroid) << 22;
        self.operand(it.register, bits, it.relative);
    }

    fn source(&mut self, it: &Source) {
        let modifier = match (it.absolute, it.negate, it.register.file) {
            (false, true, RegisterFile::ConstBool | RegisterFile::Predicate) => 13,
            (false, negate, _) => u32::from(negate),
            (true, negate, _) => 11 + u32::from(negate),
        };
        self.operand(it.register, u32::from(it.swizzle.0) << 16 | modifier << 24, it.relative);
    }
}

fn constant_table(constants: &[Constant], version: u32, target: &str) -> Vec<u32> {
    let mut pool = Pool(vec![0; TABLE_HEADER_WORDS + TABLE_ROW_WORDS * constants.len()]);
    let mut rows = Vec::new();
    for constant in constants {
        let [name, ty] = constant_type(&mut pool, &constant.declaration);
        rows.extend([
            name,
            constant.set as u32 | u32::from(constant.first) << 16,
            constant.count.into(),
            ty,
            0,
        ]);
    }
    // MojoShader wants eight bytes after a struct's type for each member, wherever they lie.
    pool.add(&vec![
        0;
        2 * constants.iter().map(|it| widest_struct(&it.declaration)).max().unwrap_or(0)
    ]);
    let (target, creator) = (pool.add(&text(target)), pool.add(&text("cna-content")));
    let header_len = 4 * TABLE_HEADER_WORDS as u32;
    let header = [header_len, creator, version, constants.len() as u32, header_len, 0, target];
    pool.0.splice(..TABLE_HEADER_WORDS + rows.len(), header.into_iter().chain(rows));
    pool.0
}

fn widest_struct(it: &Declaration) -> usize {
    it.members.iter().map(widest_struct).fold(it.members.len(), usize::max)
}

/// The offsets of its name and its type.
fn constant_type(pool: &mut Pool, it: &Declaration) -> [u32; 2] {
    let members: Vec<_> =
        it.members.iter().flat_map(|member| constant_type(pool, member)).collect();
    let (members, columns) = match it.class {
        ParameterClass::Struct => {
            (pool.add(&members), it.members.iter().map(|it| it.component_count() as u32).sum())
        }
        _ => (0, it.columns),
    };
    let counts = it.elements.max(1) | (it.members.len() as u32) << 16;
    [
        pool.add(&text(&it.name)),
        pool.add(&[
            it.class as u32 | (it.kind as u32) << 16,
            it.rows | columns << 16,
            counts,
            members,
        ]),
    ]
}

/// `in_shader` adds the list of the shader's registers that it sets.
pub(super) fn write_preshader(preshader: &Preshader, in_shader: bool) -> Result<Vec<u32>, TooLong> {
    let version = magic::PRESHADER | 0x200 | u32::from(in_shader);
    let mut out = vec![version];
    comment(&mut out, b"CTAB", &constant_table(&preshader.inputs, version, "tx"))?;
    if in_shader {
        comment(&mut out, b"PRSI", &output_ranges(preshader))?;
    }
    let mut literals = vec![preshader.literals.len() as u32];
    literals.extend(
        preshader.literals.iter().flat_map(|it| [it.to_bits() as u32, (it.to_bits() >> 32) as u32]),
    );
    comment(&mut out, b"CLIT", &literals)?;
    let mut code = vec![preshader.steps.len() as u32];
    for step in &preshader.steps {
        code.extend([
            u32::from(step.scalar_first) << 31 | (step.op as u32) << 20 | u32::from(step.width),
            step.sources.len() as u32,
        ]);
        for place in step.sources.iter().chain([&step.destination]) {
            code.push(place.relative.is_some().into());
            code.extend(place.relative.into_iter().flat_map(|(bank, at)| [bank as u32, at]));
            code.extend([place.bank as u32, place.offset]);
        }
    }
    code.extend([0xF0F0_F0F0, 0x0F0F_0F0F]);
    comment(&mut out, b"FXLC", &code)?;
    out.push(magic::END);
    Ok(out)
}

/// The first register of each kind, the count of each kind, and then the runs of each kind.
fn output_ranges(preshader: &Preshader) -> Vec<u32> {
    let mut words = vec![0; 6];
    for (kind, bank) in [Bank::Output, Bank::OutputBool, Bank::OutputInt].into_iter().enumerate() {
        let places = preshader.steps.iter().map(|it| it.destination).filter(|it| it.bank == bank);
        let registers = Vec::from_iter(places.map(|it| it.offset / 4).collect::<BTreeSet<_>>());
        if let (Some(first), Some(last)) = (registers.first(), registers.last()) {
            (words[kind], words[3 + kind]) = (*first, last - first + 1);
        }
        let runs = registers.chunk_by(|a, b| a + 1 == *b);
        words.push(runs.clone().count() as u32);
        words.extend(runs.flat_map(|run| [run[0], run.len() as u32]));
    }
    words
}
