//! Reads the effect container.
//!
//! A file has a pool of types, names and values; then parameters and techniques, which point into
//! the pool; then the contents of numbered objects; then what states refer to.

use std::cell::Cell;
use std::collections::HashMap;

use super::bytes::{Cursor, EffectError, Result};
use super::read_shader::{MAX_STRUCT_DEPTH, check_shape, read_preshader, read_shader};
use super::*;

/// The largest effect that is read.
pub const MAX_EFFECT_LEN: usize = 64 << 20;

/// Reads an effect, with or without XNA 4.0's header.
pub fn read(file: &[u8]) -> Result<CompiledEffect> {
    if file.len() > MAX_EFFECT_LEN {
        return Err(EffectError::TooLarge(file.len()));
    }
    // Blocks nest four deep, and the tables and sections before the objects are read twice.
    let allowance = Cell::new(16 * file.len());
    let mut cursor = Cursor::new(file, &allowance);
    if cursor.peek() == Some(magic::XNA) {
        cursor = cursor.at(cursor.at(4)?.word()?)?;
    }
    if cursor.peek() != Some(magic::FX_2_0) {
        return Err(identify(cursor.rest()));
    }
    let [_, pool_len] = cursor.words()?;
    let mut reader = Reader { pool: cursor.take(pool_len as usize)?, objects: None };

    // The objects' contents lie after the tables that name them.
    let mut tables = cursor;
    reader.tables(&mut cursor)?;
    let [objects, references] = cursor.words()?;
    let objects = cursor.list(objects, |it| Ok((it.word()?, it.block()?)))?;
    reader.objects = Some(objects.into_iter().collect());
    let mut effect = reader.tables(&mut tables)?;
    for _ in 0..references {
        reference(&mut cursor, &mut effect)?;
    }
    Ok(effect)
}

fn identify(file: &[u8]) -> EffectError {
    EffectError::OtherFormat(match file {
        [b'M', b'G', b'F', b'X', version, ..] => return EffectError::Mgfx(*version),
        [] => "an empty file",
        [0xBC, 0xF0, 0x0B, 0xCF, ..] | [0xFE, 0xFF, 0x09, 0x01, ..] => "an Xbox 360 effect",
        [b'D', b'X', b'B', b'C', ..] => "Direct3D 10 bytecode",
        [_, 0x20, 0xFF, 0xFE, ..] => "a Direct3D 11 effect (fx_5_0)",
        [_, 1..=3, 0xFE | 0xFF, 0xFF, ..] => "a single shader",
        _ => "an unknown format",
    })
}

struct Reader<'a> {
    pool: Cursor<'a>,
    objects: Option<HashMap<u32, Cursor<'a>>>,
}

impl<'a> Reader<'a> {
    fn tables(&self, cursor: &mut Cursor<'a>) -> Result<CompiledEffect> {
        let [parameters, techniques, _, _] = cursor.words()?;
        let parameters = cursor.list(parameters, |cursor| {
            let [ty, value, flags, annotations] = cursor.words()?;
            let annotations = self.annotations(cursor, annotations)?;
            Ok(Parameter { shared: flags & 1 != 0, annotations, ..self.parameter(ty, value)? })
        })?;
        let techniques = cursor.list(techniques, |cursor| {
            let [name, annotations, passes] = cursor.words()?;
            Ok(Technique {
                name: self.string(name)?,
                annotations: self.annotations(cursor, annotations)?,
                passes: cursor.list(passes, |cursor| self.pass(cursor))?,
            })
        })?;
        Ok(CompiledEffect { parameters, techniques })
    }

    fn pass(&self, cursor: &mut Cursor<'a>) -> Result<Pass> {
        let [name, annotations, states] = cursor.words()?;
        Ok(Pass {
            name: self.string(name)?,
            annotations: self.annotations(cursor, annotations)?,
            states: cursor.list(states, |cursor| self.state(cursor))?,
        })
    }

    fn string(&self, offset: u32) -> Result<String> {
        self.pool.at(offset)?.block()?.text()
    }

    fn annotations(&self, cursor: &mut Cursor<'a>, count: u32) -> Result<Vec<Parameter>> {
        cursor.list(count, |cursor| self.parameter(cursor.word()?, cursor.word()?))
    }

    fn declaration(&self, cursor: &mut Cursor<'a>, depth: usize) -> Result<Declaration> {
        let [kind, class, name, semantic, elements] = cursor.words()?;
        let class = cursor.numbered(class, "unknown parameter class")?;
        let mut members = Vec::new();
        let (rows, columns) = match class {
            ParameterClass::Object => (1, 1),
            ParameterClass::Struct if depth == MAX_STRUCT_DEPTH => {
                return Err(cursor.damaged("structs nest too deeply"));
            }
            ParameterClass::Struct => {
                let count = cursor.word()?;
                members = cursor.list(count, |cursor| self.declaration(cursor, depth + 1))?;
                (1, 1)
            }
            ParameterClass::Vector => cursor.words().map(|[columns, rows]| (rows, columns))?,
            _ => cursor.words()?.into(),
        };
        let declaration = Declaration {
            name: self.string(name)?,
            semantic: self.string(semantic)?,
            kind: cursor.numbered(kind, "unknown parameter type")?,
            class,
            rows,
            columns,
            elements,
            members,
        };
        check_shape(cursor, declaration)
    }

    fn parameter(&self, ty: u32, value: u32) -> Result<Parameter> {
        let declaration = self.declaration(&mut self.pool.at(ty)?, 0)?;
        let mut cursor = self.pool.at(value)?;
        let count = u32::try_from(declaration.component_count()).unwrap_or(u32::MAX);
        let value = match declaration.kind {
            _ if declaration.class != ParameterClass::Object => {
                ParameterValue::Numbers(cursor.list(count, Cursor::word)?)
            }
            kind if kind.is_texture() => {
                cursor.list(count, Cursor::word).map(|_| ParameterValue::Textures)?
            }
            kind if kind.is_sampler() => {
                ParameterValue::Samplers(cursor.list(count, |cursor| {
                    let count = cursor.word()?;
                    // Samplers store 256 where a pass has an index.
                    cursor.list(count, |cursor| Ok(State { index: 0, ..self.state(cursor)? }))
                })?)
            }
            ParameterKind::String => ParameterValue::Strings(cursor.list(count, |cursor| {
                self.object(cursor)?.map_or(Ok(String::new()), Cursor::text)
            })?),
            ParameterKind::PixelShader | ParameterKind::VertexShader => ParameterValue::Shaders(
                cursor.list(count, |cursor| self.object(cursor)?.map(read_shader).transpose())?,
            ),
            _ => return Err(cursor.damaged("an object has a number's type")),
        };
        Ok(Parameter { declaration, value, shared: false, annotations: Vec::new() })
    }

    /// The contents of the object whose number comes next, if it has any.
    fn object(&self, cursor: &mut Cursor<'a>) -> Result<Option<Cursor<'a>>> {
        let number = cursor.word()?;
        let contents = self.objects.as_ref().and_then(|it| it.get(&number));
        Ok(contents.copied().filter(|it| !it.rest().is_empty()))
    }

    fn state(&self, cursor: &mut Cursor<'a>) -> Result<State> {
        let [id, index, ty, value] = cursor.words()?;
        // A sampler's own states would let a sampler contain itself.
        let value = if self.declaration(&mut self.pool.at(ty)?, 0)?.kind.is_sampler() {
            StateValue::Null
        } else {
            match self.parameter(ty, value)?.value {
                ParameterValue::Numbers(words) if words != [0] || !is_object(id) => {
                    StateValue::Numbers(words)
                }
                ParameterValue::Shaders(mut shaders) => shaders
                    .pop()
                    .flatten()
                    .map_or(StateValue::Null, |it| StateValue::Shader(it.into())),
                _ => StateValue::Null,
            }
        };
        Ok(State { id: StateId(id), index, value })
    }
}

fn is_object(state: u32) -> bool {
    StateId(state).info().is_some_and(|it| it.ty == StateType::Object)
}

/// Reads what one state refers to, and puts it in that state.
fn reference(cursor: &mut Cursor, effect: &mut CompiledEffect) -> Result<()> {
    let [technique, owner, element, state, form] = cursor.words()?;
    let states = if technique == u32::MAX {
        let element = if element == u32::MAX { 0 } else { element as usize };
        match effect.parameters.get_mut(owner as usize).map(|it| &mut it.value) {
            Some(ParameterValue::Samplers(samplers)) => samplers.get_mut(element),
            _ => None,
        }
    } else {
        let technique = effect.techniques.get_mut(technique as usize);
        technique.and_then(|it| it.passes.get_mut(owner as usize)).map(|it| &mut it.states)
    };
    let state = states.and_then(|it| it.get_mut(state as usize));
    let state = state.ok_or_else(|| cursor.damaged("a value belongs to no state"))?;
    let mut data = cursor.block()?;
    state.value = match form {
        0 if data.rest().is_empty() => StateValue::Null,
        0 if data.peek().is_some_and(|it| it & 0xFFFF_0000 == magic::PRESHADER) => {
            StateValue::Expression(read_preshader(data)?)
        }
        0 => StateValue::Shader(read_shader(data)?.into()),
        1 => StateValue::Parameter(data.text()?),
        2 => StateValue::Element { array: data.block()?.text()?, index: read_preshader(data)? },
        _ => return Err(data.damaged("unknown form of state value")),
    };
    Ok(())
}
