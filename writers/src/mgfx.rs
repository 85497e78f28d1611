//! Writes MonoGame's effect binaries: the inverse of [`cna_formats::mgfx::read`].

use cna_formats::effect::Stage;
use cna_formats::mgfx::*;

use crate::xnb::output::Output;

/// A shader has more than the 255 samplers, constant buffers or inputs that the format can count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a shader has over 255 samplers, constant buffers or inputs")]
pub struct TooMany;

/// The bytes of a bare effect, as in an `.mgfxo` file.
pub fn to_vec(effect: &Mgfx) -> Result<Vec<u8>, TooMany> {
    let mut output = Output::default();
    let out = &mut output;
    out.plain(MAGIC);
    out.plain([effect.version, effect.profile]);
    out.plain(effect.key);
    out.count(effect.buffers.len());
    for buffer in &effect.buffers {
        out.string(&buffer.name);
        out.plain(buffer.len);
        out.count(buffer.parameters.len());
        for &(parameter, offset) in &buffer.parameters {
            out.plain(parameter);
            out.plain(offset);
        }
    }
    out.count(effect.shaders.len());
    effect.shaders.iter().try_for_each(|it| shader(out, it, effect.version))?;
    parameters(out, &effect.parameters);
    out.count(effect.techniques.len());
    for technique in &effect.techniques {
        annotated_name(out, &technique.name);
        out.count(technique.passes.len());
        for pass in &technique.passes {
            annotated_name(out, &pass.name);
            out.plain([pass.vertex_shader, pass.pixel_shader].map(|it| it.unwrap_or(u32::MAX)));
            optional(out, pass.blend);
            optional(out, pass.depth_stencil);
            optional(out, pass.rasterizer);
        }
    }
    out.plain(MAGIC);
    Ok(output.pieces().collect::<Vec<_>>().concat())
}

fn optional(out: &mut Output<'_>, state: Option<impl bytemuck::Pod>) {
    out.boolean(state.is_some());
    state.into_iter().for_each(|it| out.plain(it));
}

/// MonoGame reads no annotations, only their count.
fn annotated_name(out: &mut Output<'_>, name: &str) {
    out.string(name);
    out.count(0);
}

fn shader<'a>(out: &mut Output<'a>, shader: &'a Shader, version: u8) -> Result<(), TooMany> {
    let count = |len: usize| u8::try_from(len).map_err(|_| TooMany);
    out.boolean(shader.stage == Stage::Vertex);
    shader.origin.iter().filter(|_| version > VERSION).for_each(|it| out.string(it));
    out.counted_bytes(&shader.code);
    out.plain(count(shader.samplers.len())?);
    for it in &shader.samplers {
        out.plain([it.shape as u8, it.texture_slot, it.sampler_slot]);
        optional(out, it.state);
        out.string(&it.name);
        out.plain(it.parameter);
    }
    out.plain(count(shader.buffers.len())?);
    out.copy(&shader.buffers);
    out.plain(count(shader.attributes.len())?);
    for it in &shader.attributes {
        out.string(&it.name);
        out.plain([it.usage as u8, it.index]);
        out.plain(it.location);
    }
    Ok(())
}

fn parameters(out: &mut Output<'_>, all: &[Parameter]) {
    out.count(all.len());
    for it in all {
        out.plain([it.class as u8, it.kind as u8]);
        out.string(&it.name);
        annotated_name(out, &it.semantic);
        out.plain([it.rows, it.columns]);
        parameters(out, &it.elements);
        parameters(out, &it.members);
        out.copy(bytemuck::cast_slice(&it.value));
    }
}
