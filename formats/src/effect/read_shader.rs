//! Reads shaders, preshaders and their constant tables.

use super::bytes::{Cursor, EffectError, Result};
use super::*;

pub(super) const MAX_STRUCT_DEPTH: usize = 32;

/// Set in every token that is an operand.
const OPERAND: u32 = 1 << 31;

pub(super) fn check_shape(cursor: &Cursor, declaration: Declaration) -> Result<Declaration> {
    let fits = (1..=4).contains(&declaration.rows) && (1..=4).contains(&declaration.columns);
    // Members that hold nothing would cost time for each element, and no bytes.
    let is_empty = |it: &Declaration| it.class == ParameterClass::Struct && it.members.is_empty();
    if declaration.members.iter().any(is_empty) {
        return Err(cursor.damaged("a struct holds an empty struct"));
    }
    match declaration.class {
        ParameterClass::Struct | ParameterClass::Object => {
            Ok(Declaration { rows: 1, columns: 1, ..declaration })
        }
        _ if fits => Ok(declaration),
        _ => Err(cursor.damaged("a type has impossible dimensions")),
    }
}

/// Takes a comment, if one comes next, and gives its tag and contents.
fn comment<'a>(cursor: &mut Cursor<'a>) -> Result<Option<([u8; 4], Cursor<'a>)>> {
    if cursor.peek().is_none_or(|token| token & 0xFFFF != magic::COMMENT) {
        return Ok(None);
    }
    let len = (cursor.word()? >> 16) as usize;
    let mut contents = cursor.take(4 * len)?;
    let tag = if len == 0 { 0 } else { contents.word()? };
    Ok(Some((tag.to_le_bytes(), contents)))
}

pub(super) fn read_shader(mut cursor: Cursor) -> Result<Shader> {
    let model = match cursor.word()?.to_le_bytes() {
        [_, 1, 0xFF, 0xFF] => return Err(EffectError::OtherFormat("a pixel shader of model 1")),
        [minor, major @ 1..=3, 0xFE, 0xFF] => Model { stage: Stage::Vertex, major, minor },
        [minor, major @ 2..=3, 0xFF, 0xFF] => Model { stage: Stage::Pixel, major, minor },
        _ => return Err(cursor.damaged("unknown shader version")),
    };
    let mut shader = Shader::new(model);
    loop {
        match comment(&mut cursor)? {
            Some((tag, table)) if &tag == b"CTAB" => shader.constants = constant_table(table)?,
            Some((tag, code)) if &tag == b"PRES" => shader.preshader = Some(read_preshader(code)?),
            Some(_) => {}
            None if cursor.peek() == Some(magic::END) => return Ok(shader),
            None => instruction(&mut cursor, &mut shader)?,
        }
    }
}

fn instruction(cursor: &mut Cursor, shader: &mut Shader) -> Result<()> {
    let model = shader.model;
    let token = cursor.word()?;
    let opcode: Opcode = cursor.numbered(token & 0xFFFF, "unknown instruction")?;
    match opcode {
        Opcode::Def | Opcode::DefI | Opcode::DefB => {
            let register = destination(cursor, model)?.register;
            let words =
                if opcode == Opcode::DefB { [cursor.word()?, 0, 0, 0] } else { cursor.words()? };
            shader.definitions.push((register, words));
        }
        Opcode::Dcl => {
            let (usage, register) = (cursor.word()?, destination(cursor, model)?);
            let role = match register.register.fixed_semantic(model) {
                Some(semantic) => Role::Varying(semantic),
                None if register.register.file == RegisterFile::Sampler => {
                    Role::Sampler(cursor.numbered(usage >> 27 & 15, "unknown sampler type")?)
                }
                None => Role::Varying(Semantic {
                    usage: cursor.numbered(usage & 31, "unknown usage")?,
                    index: (usage >> 16 & 15) as u8,
                }),
            };
            shader.interface.push(Port { register, role });
        }
        _ => shader.instructions.push(Instruction {
            opcode,
            control: (token >> 16) as u8,
            destination: (!opcode.is_flow()).then(|| destination(cursor, model)).transpose()?,
            predicate: (token >> 28 & 1 != 0).then(|| source(cursor, model)).transpose()?,
            sources: cursor.list(opcode.source_count(model) as u32, |it| source(it, model))?,
        }),
    }
    Ok(())
}

fn register(cursor: &mut Cursor) -> Result<(u32, Register)> {
    let token = cursor.word()?;
    if token & OPERAND == 0 {
        return Err(cursor.damaged("an instruction lacks an operand"));
    }
    let file: RegisterFile =
        cursor.numbered(token >> 28 & 7 | token >> 8 & 0x18, "unknown register type")?;
    Ok((token, file.at((token & 0x7FF) as u16)))
}

fn relative(cursor: &mut Cursor, token: u32, model: Model) -> Result<Option<(RegisterFile, u8)>> {
    Ok(match (token >> 13 & 1, model.major) {
        (0, _) => None,
        (_, 1) => Some((RegisterFile::AddressOrTexture, 0)),
        _ => Some(register(cursor).map(|(token, it)| (it.file, (token >> 16 & 3) as u8))?),
    })
}

fn destination(cursor: &mut Cursor, model: Model) -> Result<Destination> {
    let (token, register) = register(cursor)?;
    Ok(Destination {
        register,
        mask: (token >> 16 & 15) as u8,
        saturate: token >> 20 & 1 != 0,
        centroid: token >> 22 & 1 != 0,
        relative: relative(cursor, token, model)?,
    })
}

fn source(cursor: &mut Cursor, model: Model) -> Result<Source> {
    let (token, register) = register(cursor)?;
    let (absolute, negate) = match token >> 24 & 15 {
        0 => (false, false),
        1 | 13 => (false, true),
        11 => (true, false),
        12 => (true, true),
        _ => return Err(cursor.damaged("unknown source modifier")),
    };
    let relative = relative(cursor, token, model)?;
    Ok(Source { register, swizzle: Swizzle((token >> 16) as u8), absolute, negate, relative })
}

fn constant_table(table: Cursor) -> Result<Vec<Constant>> {
    let [_, _, _, count, rows] = table.at(0)?.words()?;
    table.at(rows)?.list(count, |cursor| {
        let [name, place, count, ty, _] = cursor.words()?;
        Ok(Constant {
            declaration: constant_type(table, name, ty, 0)?,
            set: cursor.numbered(place & 0xFFFF, "unknown register set")?,
            first: (place >> 16) as u16,
            count: count as u16,
        })
    })
}

fn constant_type(table: Cursor, name: u32, ty: u32, depth: usize) -> Result<Declaration> {
    let mut cursor = table.at(ty)?;
    if depth > MAX_STRUCT_DEPTH {
        return Err(cursor.damaged("structs nest too deeply"));
    }
    let [identity, shape, counts, members] = cursor.words()?;
    let declaration = Declaration {
        name: table.at(name)?.text()?,
        semantic: String::new(),
        class: cursor.numbered(identity & 0xFFFF, "unknown parameter class")?,
        kind: cursor.numbered(identity >> 16, "unknown parameter type")?,
        rows: shape & 0xFFFF,
        columns: shape >> 16,
        elements: Some(counts & 0xFFFF).filter(|&it| it > 1).unwrap_or(0),
        members: table
            .at(members)?
            .list(counts >> 16, |it| constant_type(table, it.word()?, it.word()?, depth + 1))?,
    };
    check_shape(&cursor, declaration)
}

pub(super) fn read_preshader(mut cursor: Cursor) -> Result<Preshader> {
    if cursor.word()? & 0xFFFF_0000 != magic::PRESHADER {
        return Err(cursor.damaged("unknown preshader version"));
    }
    let mut preshader = Preshader::default();
    while let Some((tag, mut contents)) = comment(&mut cursor)? {
        match &tag {
            b"CTAB" => preshader.inputs = constant_table(contents)?,
            b"CLIT" => {
                let count = contents.word()?;
                preshader.literals =
                    contents.list(count, |it| it.words::<2>().map(bytemuck::cast))?;
            }
            b"FXLC" => {
                let count = contents.word()?;
                preshader.steps = contents.list(count, step)?;
            }
            _ => {}
        }
    }
    Ok(preshader)
}

fn step(cursor: &mut Cursor) -> Result<Step> {
    let [token, count] = cursor.words()?;
    let op: StepOp = cursor.numbered(token >> 20 & 0x7FF, "unknown preshader instruction")?;
    if count as usize != op.source_count() || !(1..=4).contains(&(token & 0xFFFF)) {
        return Err(cursor.damaged("a preshader instruction has the wrong operands"));
    }
    Ok(Step {
        op,
        width: token as u8,
        scalar_first: token >> 31 != 0,
        sources: cursor.list(count, place)?,
        destination: place(cursor)?,
    })
}

fn place(cursor: &mut Cursor) -> Result<Place> {
    let direct = |cursor: &mut Cursor| match cursor.words()? {
        [bank, offset @ ..Preshader::MAX_BANK_LEN] => {
            Ok((cursor.numbered(bank, "unknown preshader register type")?, offset))
        }
        _ => Err(cursor.damaged("a preshader register is out of range")),
    };
    let relative = match cursor.word()? {
        0 => None,
        1 => Some(direct(cursor)?),
        _ => return Err(cursor.damaged("a preshader operand has several indices")),
    };
    let (bank, offset) = direct(cursor)?;
    Ok(Place { bank, offset, relative })
}
