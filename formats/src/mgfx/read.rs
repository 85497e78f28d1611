//! Reads an effect, and checks that its parts fit together.

use std::collections::HashSet;

use super::*;
use crate::Numbered;
use crate::xnb::{Input, Place, ReadError, ReadErrorKind};

type Result<T> = std::result::Result<T, ReadError>;

/// Our compiler allows types of 16 levels, each of which may be an array of structs.
const MAX_DEPTH: usize = 40;

/// Reads a bare effect. Places in errors count from its start.
pub fn read(file: &[u8]) -> Result<Mgfx> {
    let input = &mut Input::new(file, Place::File(0));
    magic(input, "an MGFX effect must start with `MGFX`")?;
    let version = input.plain()?;
    if !(VERSION..=VERSION + 1).contains(&version) {
        return Err(input.error(ReadErrorKind::Unsupported(format!("MGFX version {version}"))));
    }
    let effect = Mgfx {
        version,
        profile: input.plain()?,
        key: input.plain()?,
        buffers: list(input, buffer)?,
        shaders: list(input, |input| shader(input, version))?,
        parameters: parameters(input, 0)?,
        techniques: list(input, |input| {
            Ok(Technique { name: annotated_name(input)?, passes: list(input, pass)? })
        })?,
    };
    magic(input, "an MGFX effect must end with `MGFX`")?;
    check(&effect).map_err(|kind| input.error(kind))?;
    Ok(effect)
}

fn magic(input: &mut Input, fault: &'static str) -> Result<()> {
    match input.plain::<[u8; 4]>()? {
        MAGIC => Ok(()),
        _ => Err(input.error(ReadErrorKind::Invalid(fault))),
    }
}

fn list<T>(input: &mut Input, mut item: impl FnMut(&mut Input) -> Result<T>) -> Result<Vec<T>> {
    (0..input.count(1)?).map(|_| item(input)).collect()
}

fn short_list<T>(input: &mut Input, item: impl Fn(&mut Input) -> Result<T>) -> Result<Vec<T>> {
    (0..input.plain::<u8>()?).map(|_| item(input)).collect()
}

fn member<T: Numbered>(input: &mut Input) -> Result<T> {
    let number = input.plain::<u8>()?.into();
    T::from_code(number)
        .ok_or_else(|| input.error(ReadErrorKind::UnknownMember { enumeration: T::NAME, number }))
}

fn optional<T: bytemuck::Pod>(input: &mut Input) -> Result<Option<T>> {
    input.boolean()?.then(|| input.plain()).transpose()
}

/// Text and a count of annotations, of which nothing more is stored.
fn annotated_name(input: &mut Input) -> Result<String> {
    let name = input.string()?.into();
    input.plain::<u32>().map(|_| name)
}

fn buffer(input: &mut Input) -> Result<ConstantBuffer> {
    Ok(ConstantBuffer {
        name: input.string()?.into(),
        len: input.plain()?,
        parameters: list(input, |input| Ok((input.plain()?, input.plain()?)))?,
    })
}

fn shader(input: &mut Input, version: u8) -> Result<Shader> {
    Ok(Shader {
        stage: if input.boolean()? { Stage::Vertex } else { Stage::Pixel },
        origin: match version {
            VERSION => Default::default(),
            _ => [input.string()?.into(), input.string()?.into()],
        },
        code: input.counted_bytes()?.into(),
        samplers: short_list(input, |input| {
            Ok(Sampler {
                shape: member(input)?,
                texture_slot: input.plain()?,
                sampler_slot: input.plain()?,
                state: optional(input)?,
                name: input.string()?.into(),
                parameter: input.plain()?,
            })
        })?,
        buffers: short_list(input, |input| input.plain())?,
        attributes: short_list(input, |input| {
            Ok(Attribute {
                name: input.string()?.into(),
                usage: member(input)?,
                index: input.plain()?,
                location: input.plain()?,
            })
        })?,
    })
}

fn parameters(input: &mut Input, depth: usize) -> Result<Vec<Parameter>> {
    if depth > MAX_DEPTH {
        return Err(input.error(ReadErrorKind::Invalid("parameters are nested over 40 deep")));
    }
    let all = list(input, |input| {
        let mut it = Parameter {
            class: member(input)?,
            kind: member(input)?,
            name: input.string()?.into(),
            semantic: annotated_name(input)?,
            rows: input.plain()?,
            columns: input.plain()?,
            elements: parameters(input, depth + 1)?,
            members: parameters(input, depth + 1)?,
            value: Vec::new(),
        };
        if it.kind == Kind::String {
            return Err(input.error(ReadErrorKind::Invalid("MonoGame refuses a string parameter")));
        }
        if it.kind.is_number() && it.elements.is_empty() && it.members.is_empty() {
            let bytes = input.bytes(4 * usize::from(it.rows) * usize::from(it.columns))?;
            it.value = bytemuck::pod_collect_to_vec(bytes);
        }
        Ok(it)
    })?;
    let mut names = HashSet::new();
    if !all.iter().all(|it| it.name.is_empty() || names.insert(&it.name)) {
        return Err(input.error(ReadErrorKind::Invalid("two parameters have one name")));
    }
    Ok(all)
}

fn pass(input: &mut Input) -> Result<Pass> {
    Ok(Pass {
        name: annotated_name(input)?,
        vertex_shader: input.plain::<i32>()?.try_into().ok(),
        pixel_shader: input.plain::<i32>()?.try_into().ok(),
        blend: optional(input)?,
        depth_stencil: optional(input)?,
        rasterizer: optional(input)?,
    })
}

fn check(effect: &Mgfx) -> std::result::Result<(), ReadErrorKind> {
    fn named<'a, T>(
        what: &'static str,
        all: &'a [T],
        number: u32,
    ) -> std::result::Result<&'a T, ReadErrorKind> {
        let (number, count) = (number as usize, all.len());
        all.get(number).ok_or(ReadErrorKind::OutOfRange { what, number, count })
    }
    let lens: Vec<_> = effect.parameters.iter().map(|it| 16 * it.vector_count()).collect();
    for buffer in &effect.buffers {
        for &(parameter, offset) in &buffer.parameters {
            let end = usize::from(offset) + named("parameter", &lens, parameter)?;
            // Other profiles pack small parameters together.
            if effect.profile == OPENGL && end > usize::from(buffer.len) + 15 {
                return Err(ReadErrorKind::Invalid("a parameter overruns its constant buffer"));
            }
        }
    }
    for shader in &effect.shaders {
        for &buffer in &shader.buffers {
            named("constant buffer", &effect.buffers, buffer.into())?;
        }
        for sampler in &shader.samplers {
            named("parameter", &effect.parameters, sampler.parameter.into())?;
        }
    }
    named("technique", &effect.techniques, 0)?;
    for pass in effect.techniques.iter().flat_map(|it| &it.passes) {
        for (number, stage) in
            [(pass.vertex_shader, Stage::Vertex), (pass.pixel_shader, Stage::Pixel)]
        {
            let shader = number.map(|it| named("shader", &effect.shaders, it)).transpose()?;
            if shader.is_some_and(|it| it.stage != stage) {
                return Err(ReadErrorKind::Invalid("a pass has a shader of the wrong stage"));
            }
        }
    }
    Ok(())
}
