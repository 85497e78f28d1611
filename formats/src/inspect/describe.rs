//! The facts worth telling about each type of value.

use bytemuck::Pod;

use super::Facts;
use crate::{
    Field, IndexBuffer, Model, ModelMesh, Numbered, SoundEffect, SpriteFont, TextureLayout,
    TimeSpan, Type, Value, VertexDeclaration,
};

/// The most elements of one collection that are described; `count` tells how many there are.
const MAX_ITEMS: usize = 100;

macro_rules! record {
    ($($name:ident: $value:expr),* $(,)?) => {
        Facts::Record(vec![$((stringify!($name), Facts::from($value)),)*])
    };
}

/// A record of the value's type and its facts.
pub(super) fn typed(value: &Value) -> Facts {
    let mut fields = vec![("type", value.type_name().into())];
    match describe(value) {
        Facts::Record(own) => fields.extend(own),
        Facts::Null if *value == Value::Null => return Facts::Null,
        simple => fields.push(("value", simple)),
    }
    Facts::Record(fields)
}

/// Names the type only where the place does not imply it.
fn element(ty: &Type, value: &Value) -> Facts {
    if value.type_of().as_ref() == Some(ty) { describe(value) } else { typed(value) }
}

fn numbers<T: Pod + Into<Facts>>(record: &impl Pod) -> Facts {
    bytemuck::cast_slice::<_, T>(std::slice::from_ref(record)).iter().copied().collect()
}

fn floats(record: &impl Pod) -> Facts {
    numbers::<f32>(record)
}

fn describe(value: &Value) -> Facts {
    match value {
        Value::Null => Facts::Null,
        Value::Boolean(it) => (*it).into(),
        Value::Byte(it) => (*it).into(),
        Value::SByte(it) => (*it).into(),
        Value::Int16(it) => (*it).into(),
        Value::UInt16(it) => (*it).into(),
        Value::Int32(it) => (*it).into(),
        Value::UInt32(it) => (*it).into(),
        Value::Int64(it) => (*it).into(),
        Value::UInt64(it) => (*it).into(),
        Value::Single(it) => (*it).into(),
        Value::Double(it) => (*it).into(),
        Value::Char(it) => (*it).into(),
        Value::String(it) => it.as_str().into(),
        Value::Decimal(it) => it.to_string().into(),
        Value::TimeSpan(it) => {
            record! { seconds: it.ticks as f64 / TimeSpan::TICKS_PER_SECOND as f64 }
        }
        Value::DateTime(it) => record! { ticks: it.ticks(), kind: it.kind() },
        Value::Vector2(it) => floats(it),
        Value::Vector3(it) => floats(it),
        Value::Vector4(it) => floats(it),
        Value::Quaternion(it) => floats(it),
        Value::Plane(it) => floats(it),
        Value::Matrix(it) => it.rows.iter().map(floats).collect(),
        Value::BoundingFrustum(it) => it.matrix.rows.iter().map(floats).collect(),
        Value::BoundingBox(it) => record! { min: floats(&it.min), max: floats(&it.max) },
        Value::BoundingSphere(it) => record! { center: floats(&it.center), radius: it.radius },
        Value::Ray(it) => {
            record! { position: floats(&it.position), direction: floats(&it.direction) }
        }
        Value::Color(it) => numbers::<u8>(it),
        Value::Point(it) => numbers::<i32>(it),
        Value::Rectangle(it) => numbers::<i32>(it),
        Value::Curve(it) => {
            record! { pre_loop: it.pre_loop.name(), post_loop: it.post_loop.name(), keys: it.keys.len() }
        }
        Value::Enum(it) => it.number.into(),
        Value::Nullable(it) => it.value.as_ref().map(describe).into(),
        Value::ExternalReference(it) => it.path().into(),
        Value::Array(items) | Value::List(items) => {
            let ty = items.element_type();
            let shown = items.iter().take(MAX_ITEMS).map(|item| element(&ty, &item));
            record! { count: items.len(), items: Facts::from_iter(shown) }
        }
        Value::Dictionary(it) => {
            let shown = it.entries.iter().take(MAX_ITEMS);
            let shown = shown.map(|(key, value)| record! { key: element(&it.key, key), value: element(&it.value, value) });
            record! { count: it.entries.len(), items: Facts::from_iter(shown) }
        }
        Value::Custom(it) => record! {
            fields: Facts::from_iter(it.fields.iter().map(|field| match field {
                Field::Raw(value) | Field::Object(value) => typed(value),
                Field::Shared(index) => record! { shared: *index },
            })),
        },
        Value::Texture2D(it) => texture(it.layout()),
        Value::Texture3D(it) => texture(it.layout()),
        Value::TextureCube(it) => texture(it.layout()),
        Value::SpriteFont(it) => font(it),
        Value::SoundEffect(it) => sound(it),
        Value::Song(it) => record! { file: &*it.file, duration_ms: it.duration_ms },
        Value::Video(it) => record! {
            file: &*it.file, duration_ms: it.duration_ms, width: it.width, height: it.height,
            frames_per_second: it.frames_per_second, soundtrack: it.soundtrack.name(),
        },
        Value::VertexDeclaration(it) => record! { stride: it.stride, elements: elements(it) },
        Value::VertexBuffer(it) => record! {
            vertices: it.vertex_count(), stride: it.declaration.stride, elements: elements(&it.declaration),
        },
        Value::IndexBuffer(it) => record! {
            indices: it.index_count(), bits: if matches!(**it, IndexBuffer::U16(_)) { 16 } else { 32 },
        },
        Value::Model(it) => model(it),
        Value::Effect(it) => super::effect::describe(it),
        Value::EffectMaterial(it) => {
            let parameters = it
                .parameters
                .iter()
                .map(|(name, value)| record! { name: &**name, value: typed(value) });
            record! { effect: it.effect.path(), parameters: Facts::from_iter(parameters) }
        }
        Value::BasicEffect(it) => record! {
            texture: it.texture.path(), diffuse_color: floats(&it.diffuse_color),
            emissive_color: floats(&it.emissive_color), specular_color: floats(&it.specular_color),
            specular_power: it.specular_power, alpha: it.alpha, vertex_color_enabled: it.vertex_color_enabled,
        },
        Value::AlphaTestEffect(it) => record! {
            texture: it.texture.path(), alpha_function: it.alpha_function.name(), reference_alpha: it.reference_alpha,
            diffuse_color: floats(&it.diffuse_color), alpha: it.alpha, vertex_color_enabled: it.vertex_color_enabled,
        },
        Value::DualTextureEffect(it) => record! {
            texture: it.texture.path(), texture2: it.texture2.path(), diffuse_color: floats(&it.diffuse_color),
            alpha: it.alpha, vertex_color_enabled: it.vertex_color_enabled,
        },
        Value::EnvironmentMapEffect(it) => record! {
            texture: it.texture.path(), environment_map: it.environment_map.path(),
            environment_map_amount: it.environment_map_amount,
            environment_map_specular: floats(&it.environment_map_specular), fresnel_factor: it.fresnel_factor,
            diffuse_color: floats(&it.diffuse_color), emissive_color: floats(&it.emissive_color), alpha: it.alpha,
        },
        Value::SkinnedEffect(it) => record! {
            texture: it.texture.path(), weights_per_vertex: it.weights_per_vertex,
            diffuse_color: floats(&it.diffuse_color), emissive_color: floats(&it.emissive_color),
            specular_color: floats(&it.specular_color), specular_power: it.specular_power, alpha: it.alpha,
        },
    }
}

fn texture(layout: TextureLayout) -> Facts {
    let [width, height, depth] = layout.size;
    record! { format: layout.format.name(), width: width, height: height, depth: depth, levels: layout.level_count }
}

fn font(font: &SpriteFont) -> Facts {
    let runs = font.glyphs.chunk_by(|a, b| u32::from(a.character) + 1 == u32::from(b.character));
    let ranges = runs.map(|run| match (u32::from(run[0].character), run.len() as u32) {
        (only, 1) => format!("U+{only:04X}"),
        (first, count) => format!("U+{first:04X}-{:04X}", first + count - 1),
    });
    record! {
        glyphs: font.glyphs.len(),
        characters: Facts::from_iter(ranges),
        line_spacing: font.line_spacing,
        spacing: font.spacing,
        default_character: font.default_character,
        texture: texture(font.texture.layout()),
    }
}

fn sound(sound: &SoundEffect) -> Facts {
    record! {
        codec: sound.format.codec_name(),
        channels: sound.format.channels,
        sample_rate: sound.format.sample_rate,
        bits_per_sample: sound.format.bits_per_sample,
        bytes: sound.data.len(),
        duration_ms: sound.duration_ms,
        loop_start: sound.loop_start,
        loop_length: sound.loop_length,
    }
}

fn elements(declaration: &VertexDeclaration) -> Facts {
    let elements = declaration.elements.iter();
    elements.map(|it| record! { usage: it.usage.name(), index: it.usage_index, format: it.format.name(), offset: it.offset }).collect()
}

fn model(model: &Model) -> Facts {
    let bones =
        model.bones.iter().map(|bone| record! { name: bone.name.as_deref(), parent: bone.parent });
    record! {
        bones: Facts::from_iter(bones),
        root: model.root,
        meshes: Facts::from_iter(model.meshes.iter().map(mesh)),
        tag: typed(&model.tag),
    }
}

fn mesh(mesh: &ModelMesh) -> Facts {
    let parts = mesh.parts.iter().map(|part| record! {
        vertices: part.vertex_count, primitives: part.primitive_count, vertex_buffer: part.vertex_buffer,
        index_buffer: part.index_buffer, effect: part.effect, tag: typed(&part.tag),
    });
    record! {
        name: mesh.name.as_deref(),
        bone: mesh.parent_bone,
        bounds: describe(&mesh.bounds.into()),
        parts: Facts::from_iter(parts),
        tag: typed(&mesh.tag),
    }
}
