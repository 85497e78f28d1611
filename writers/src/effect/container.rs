//! Writes parameters, techniques and the objects that they refer to.

use cna_formats::effect::*;

use super::shader::{write_preshader, write_shader};
use super::{Pool, TooLong, text};

/// Stands for "none" where a reference has a technique or an element.
const NONE: u32 = u32::MAX;
/// What a sampler's states have for an index.
const SAMPLER_STATE_INDEX: u32 = 256;

struct Writer<'a> {
    effect: &'a CompiledEffect,
    pool: Pool,
    /// How many object numbers are taken; 0 is never used.
    object_count: u32,
    objects: Vec<Vec<u32>>,
    references: Vec<Vec<u32>>,
    /// How many passes, samplers and shaders there are.
    block_count: u32,
}

pub(super) fn write(effect: &CompiledEffect) -> Result<Vec<u32>, TooLong> {
    // Offset 0 is the empty string.
    let mut writer = Writer {
        effect,
        pool: Pool(vec![0]),
        object_count: 1,
        objects: Vec::new(),
        references: Vec::new(),
        block_count: 0,
    };
    let mut tables = Vec::new();
    for (index, parameter) in (0..).zip(&effect.parameters) {
        tables.extend(writer.parameter(parameter, index)?);
        tables.extend([parameter.shared.into(), parameter.annotations.len() as u32]);
        writer.annotations(&parameter.annotations, &mut tables)?;
    }
    for (technique_index, technique) in (0..).zip(&effect.techniques) {
        tables.extend([
            writer.string(&technique.name),
            technique.annotations.len() as u32,
            technique.passes.len() as u32,
        ]);
        writer.annotations(&technique.annotations, &mut tables)?;
        for (pass_index, pass) in (0..).zip(&technique.passes) {
            writer.block_count += 1;
            tables.extend([
                writer.string(&pass.name),
                pass.annotations.len() as u32,
                pass.states.len() as u32,
            ]);
            writer.annotations(&pass.annotations, &mut tables)?;
            for (index, state) in (0..).zip(&pass.states) {
                tables.extend([state.id.0, state.index]);
                tables.extend(writer.state(state, [technique_index, pass_index, NONE, index])?);
            }
        }
    }
    let mut file = vec![magic::FX_2_0, 4 * writer.pool.0.len() as u32];
    file.extend(writer.pool.0);
    file.extend([
        effect.parameters.len() as u32,
        effect.techniques.len() as u32,
        writer.block_count,
        writer.object_count,
    ]);
    file.extend(tables);
    file.extend([writer.objects.len() as u32, writer.references.len() as u32]);
    // Microsoft's compiler lists both last to first.
    file.extend(writer.objects.iter().rev().flatten());
    file.extend(writer.references.iter().rev().flatten());
    Ok(file)
}

fn block(words: &[u32]) -> Vec<u32> {
    [&[4 * words.len() as u32], words].concat()
}

fn text_block(string: &str) -> Vec<u32> {
    [vec![string.len() as u32 + 1], text(string)].concat()
}

impl Writer<'_> {
    fn string(&mut self, string: &str) -> u32 {
        if string.is_empty() { 0 } else { self.pool.add(&text_block(string)) }
    }

    fn number_object(&mut self) -> u32 {
        self.object_count += 1;
        self.object_count - 1
    }

    fn object(&mut self, contents: Vec<u32>) -> u32 {
        let number = self.number_object();
        self.objects.push([vec![number], contents].concat());
        number
    }

    fn annotations(
        &mut self,
        annotations: &[Parameter],
        tables: &mut Vec<u32>,
    ) -> Result<(), TooLong> {
        for annotation in annotations {
            tables.extend(self.parameter(annotation, NONE)?);
        }
        Ok(())
    }

    fn declaration(&mut self, it: &Declaration, words: &mut Vec<u32>) {
        words.extend([
            it.kind as u32,
            it.class as u32,
            self.string(&it.name),
            self.string(&it.semantic),
            it.elements,
        ]);
        match it.class {
            ParameterClass::Object => {}
            ParameterClass::Struct => {
                words.push(it.members.len() as u32);
                it.members.iter().for_each(|member| self.declaration(member, words));
            }
            ParameterClass::Vector => words.extend([it.columns, it.rows]),
            _ => words.extend([it.rows, it.columns]),
        }
    }

    /// The offsets of its type and its value.
    fn parameter(&mut self, parameter: &Parameter, index: u32) -> Result<[u32; 2], TooLong> {
        let mut value = Vec::new();
        match &parameter.value {
            ParameterValue::Numbers(words) => value.extend(words),
            ParameterValue::Strings(strings) => {
                value.extend(strings.iter().map(|it| self.object(text_block(it))))
            }
            ParameterValue::Textures => value.extend(
                (0..parameter.declaration.component_count()).map(|_| self.object(block(&[]))),
            ),
            ParameterValue::Shaders(shaders) => {
                for shader in shaders {
                    let code = shader.as_ref().map(write_shader).transpose()?;
                    self.block_count += 1;
                    value.push(self.object(block(&code.unwrap_or_default())));
                }
            }
            ParameterValue::Samplers(samplers) => {
                for (element, states) in (0..).zip(samplers) {
                    self.block_count += 1;
                    value.push(states.len() as u32);
                    for (position, state) in (0..).zip(states) {
                        value.extend([state.id.0, SAMPLER_STATE_INDEX]);
                        value.extend(self.state(state, [NONE, index, element, position])?);
                    }
                }
            }
        }
        let mut ty = Vec::new();
        self.declaration(&parameter.declaration, &mut ty);
        // MojoShader looks for a struct's value right after its type.
        Ok([self.pool.add(&ty), self.pool.add(&value)])
    }

    /// The offsets of its type and its value. `address` says which state this is.
    fn state(&mut self, state: &State, address: [u32; 4]) -> Result<[u32; 2], TooLong> {
        let reference = match &state.value {
            StateValue::Numbers(_) | StateValue::Null => None,
            StateValue::Shader(shader) => Some((0, block(&write_shader(shader)?))),
            StateValue::Expression(preshader) => {
                Some((0, block(&write_preshader(preshader, false)?)))
            }
            StateValue::Parameter(name) => Some((1, text_block(name))),
            StateValue::Element { array, index } => {
                Some((2, block(&[block(&text(array)), write_preshader(index, false)?].concat())))
            }
        };
        let object = match (state.id, &state.value) {
            (_, StateValue::Numbers(_) | StateValue::Null) => None,
            (StateId::VERTEX_SHADER, _) => Some(ParameterKind::VertexShader),
            (StateId::PIXEL_SHADER, _) => Some(ParameterKind::PixelShader),
            (StateId::TEXTURE, StateValue::Parameter(name)) => Some(
                self.effect
                    .parameter(name)
                    .map_or(ParameterKind::Texture, |it| it.declaration.kind),
            ),
            (StateId::TEXTURE, _) => Some(ParameterKind::Texture),
            _ => None,
        };
        if let Some((form, contents)) = reference {
            self.references.push([&address[..], &[form], &contents].concat());
        }
        if let Some(kind) = object {
            self.block_count += u32::from(!kind.is_texture());
            let number = self.number_object();
            return Ok([
                self.pool.add(&[kind as u32, ParameterClass::Object as u32, 0, 0, 0]),
                self.pool.add(&[number]),
            ]);
        }
        let words = match &state.value {
            StateValue::Numbers(words) => &words[..],
            _ => &[0],
        };
        let is_float = state.id.info().is_some_and(|it| it.ty == StateType::Float);
        let kind = if is_float { ParameterKind::Float } else { ParameterKind::Int };
        let columns = words.len().min(4) as u32;
        let ty = [
            kind as u32,
            ParameterClass::MatrixRows as u32,
            0,
            0,
            0,
            words.len().div_ceil(4) as u32,
            columns,
        ];
        Ok([self.pool.add(&ty), self.pool.add(words)])
    }
}
