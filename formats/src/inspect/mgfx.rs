//! The facts about one of MonoGame's effects.

use super::Facts;
use super::effect::{listing, record};
use crate::mgfx::*;

pub(super) fn fields(effect: &Mgfx) -> Vec<(&'static str, Facts)> {
    let techniques = effect.techniques.iter().map(|technique| {
        let changes = |changes: Option<Vec<String>>| match changes {
            Some(changes) if changes.is_empty() => "the default".into(),
            changes => changes.map(|it| it.join(", ")).into(),
        };
        let passes = technique.passes.iter().map(|pass| {
            record([
                ("name", pass.name.as_str().into()),
                ("vertex_shader", pass.vertex_shader.into()),
                ("pixel_shader", pass.pixel_shader.into()),
                ("blend", changes(pass.blend.map(BlendState::changes))),
                ("depth_stencil", changes(pass.depth_stencil.map(DepthStencilState::changes))),
                ("rasterizer", changes(pass.rasterizer.map(RasterizerState::changes))),
            ])
        });
        record([("name", technique.name.as_str().into()), ("passes", passes.collect())])
    });
    let name = |number: usize| &effect.parameters[number].name;
    let buffers = effect.buffers.iter().map(|buffer| {
        let places = buffer.parameters.iter().map(|&(it, offset)| format!("{it} at byte {offset}"));
        record([
            ("name", buffer.name.as_str().into()),
            ("bytes", usize::from(buffer.len).into()),
            ("parameters", places.collect()),
        ])
    });
    let shaders = effect.shaders.iter().map(|shader| {
        let samplers = shader.samplers.iter().map(|it| {
            record([
                ("slot", usize::from(it.texture_slot).into()),
                ("texture", name(it.parameter.into()).as_str().into()),
                ("state", it.state.map(|it| it.changes().join(", ")).into()),
            ])
        });
        let inputs = shader.attributes.iter().map(|it| format!("{}{}", it.usage, it.index));
        let text = (effect.profile == OPENGL).then(|| String::from_utf8_lossy(&shader.code));
        record([
            ("stage", format!("{:?}", shader.stage).into()),
            ("inputs", inputs.collect()),
            ("constant_buffers", shader.buffers.iter().map(|&it| usize::from(it)).collect()),
            ("samplers", samplers.collect()),
            ("code", text.map(listing).into()),
        ])
    });
    vec![
        ("version", effect.version.into()),
        ("profile", effect.profile_name().into()),
        ("parameters", effect.parameters.iter().map(|it| parameter(it, effect.profile)).collect()),
        ("techniques", techniques.collect()),
        ("constant_buffers", buffers.collect()),
        ("shaders", shaders.collect()),
    ]
}

fn parameter(it: &Parameter, profile: u8) -> Facts {
    let Parameter { kind, rows, columns, .. } = it;
    let shape = match it.class {
        Class::Vector => format!("{kind}[{columns}]"),
        Class::Matrix => format!("{kind}[{rows}x{columns}]"),
        Class::Struct => "Struct".into(),
        _ => kind.to_string(),
    };
    let words: Vec<_> = it.elements.iter().chain([it]).flat_map(|it| &it.value).collect();
    let number = |&&word: &&u32| match profile == OPENGL || *kind == Kind::Single {
        true => f32::from_bits(word),
        false => word as i32 as f32,
    };
    let is_set = words.iter().any(|&&word| word != 0);
    record([
        ("name", it.name.as_str().into()),
        ("type", shape.into()),
        ("elements", Some(it.elements.len()).filter(|&count| count > 0).into()),
        ("semantic", it.semantic.as_str().into()),
        ("members", it.members.iter().map(|it| parameter(it, profile)).collect()),
        ("value", is_set.then(|| words.iter().map(number).collect::<Facts>()).into()),
    ])
}
