//! Checks each type of value against what a runtime can make of it.

use std::collections::HashSet;

use super::{Checker, Finding};
use crate::{
    Dictionary, IndexBuffer, Model, ModelMeshPart, Platform, Profile, SharedReference, SoundEffect,
    SpriteFont, SurfaceFormat, Target, TextureLayout, Type, Value, Version, WaveFormat,
};

const REBUILD: &str = "build it again from its source";

impl Checker {
    pub(super) fn value(&mut self, value: &Value, shared: &[Value]) {
        match value {
            Value::Texture2D(it) => self.texture(it.layout(), &it.levels),
            Value::Texture3D(it) => self.texture(it.layout(), &it.levels),
            Value::TextureCube(it) => self.texture(it.layout(), &it.faces[0]),
            Value::SpriteFont(it) => self.font(it),
            Value::SoundEffect(it) => self.sound(it),
            Value::Effect(it) => self.effect(it),
            Value::Model(it) => self.model(it, shared),
            Value::Dictionary(it) => self.dictionary(it),
            Value::IndexBuffer(it)
                if matches!(**it, IndexBuffer::U32(_)) && self.header.profile == Profile::Reach =>
            {
                self.over_profile("32-bit indices need the hidef profile");
            }
            _ => {}
        }
    }

    pub(super) fn over_profile(&mut self, message: impl ToString) {
        if self.target.enforces_profile() {
            let remedy = match self.header.profile {
                Profile::Reach => "change the asset to fit, or build with `--profile hidef`",
                Profile::HiDef => "change the asset to fit",
            };
            self.add(Finding::error("profile-limit", message.to_string(), remedy));
        }
    }

    fn texture(&mut self, layout: TextureLayout, levels: &[Vec<u8>]) {
        use SurfaceFormat::*;
        let TextureLayout { shape, format, size, level_count } = layout;
        let is_loaded = format.is_xna()
            || self.header.version == Version::Xna31
            || match self.target {
                Target::Xna => false,
                Target::Fna => {
                    matches!(format, Dxt5SrgbExt | Bc7Ext | Bc7SrgbExt | ByteExt | UShortExt)
                }
                Target::MonoGame => {
                    matches!(format, ColorSRgb | Dxt1SRgb | Dxt3SRgb | Dxt5SRgb | Dxt1a)
                }
            };
        if !is_loaded {
            self.refuse("unsupported-format", format_args!("textures in the format {format}"));
        } else if let Err(violation) =
            self.header.profile.check_texture(shape, format, size, level_count > 1)
        {
            self.over_profile(violation);
        }
        if self.header.platform == Platform::Xbox360 && self.target == Target::MonoGame {
            self.refuse("wrong-platform", "the Xbox 360's big-endian pixels");
        }
        if let Some(side) = size.into_iter().find(|&side| side > 16_384) {
            let message =
                format!("a side of {side} pixels is more than most graphics cards allow (16384)");
            self.add(Finding::warning(
                "texture-size",
                message,
                "split the texture or make it smaller",
            ));
        }
        if level_count > 1 && level_count < layout.full_level_count() {
            let message = format!(
                "the texture has {level_count} of its {} levels, and the runtime leaves the rest undefined",
                layout.full_level_count()
            );
            self.add(Finding::warning(
                "mipmap-chain",
                message,
                "build it with all its mipmaps, or none",
            ));
        }
        if let Some(level) =
            (0..level_count).find(|&level| levels[level].len() != layout.level_len(level))
        {
            let message = format!("level {level} has more bytes than its size needs");
            self.add(Finding::warning("mipmap-chain", message, REBUILD));
        }
    }

    fn font(&mut self, font: &SpriteFont) {
        self.texture(font.texture.layout(), &font.texture.levels);
        if self.target != Target::Fna && !font.glyphs.is_sorted_by(|a, b| a.character < b.character)
        {
            self.refuse("font-glyphs", "a font whose characters are not in ascending order");
        }
        if let Some(default) = font.default_character
            && !font.glyphs.iter().any(|glyph| glyph.character == default)
        {
            let message = format!("the font lacks its own default character {default:?}");
            self.add(Finding::error(
                "font-glyphs",
                message,
                "add that character to the font's regions",
            ));
        }
        let fits = |start: i32, len: i32, side: u32| {
            start >= 0 && i64::from(start) + i64::from(len) <= side.into()
        };
        let stray = font.glyphs.iter().find(|glyph| {
            let bounds = glyph.bounds;
            !fits(bounds.x, bounds.width, font.texture.width)
                || !fits(bounds.y, bounds.height, font.texture.height)
        });
        if let Some(glyph) = stray {
            let message =
                format!("the glyph {:?} lies outside the font's texture", glyph.character);
            self.add(Finding::warning("font-glyphs", message, REBUILD));
        }
    }

    fn sound(&mut self, sound: &SoundEffect) {
        let format = &sound.format;
        let is_played = match (format.tag, format.bits_per_sample) {
            (WaveFormat::PCM, 8 | 16) | (WaveFormat::MS_ADPCM, _) => true,
            (WaveFormat::PCM, 24) | (WaveFormat::FLOAT, 32) => self.target != Target::Xna,
            (WaveFormat::IMA_ADPCM, _) => self.target == Target::MonoGame,
            _ => false,
        };
        if !is_played {
            let (bits, codec, tag) = (format.bits_per_sample, format.codec_name(), format.tag);
            self.refuse(
                "unsupported-codec",
                format_args!("{bits}-bit {codec} sound (format {tag:#x}) and play it"),
            );
        }
        // MonoGame works out the block size of PCM itself.
        let needs_blocks = (self.target, format.tag) != (Target::MonoGame, WaveFormat::PCM);
        let lacking = [
            (format.channels == 0, "count of channels"),
            (format.sample_rate == 0, "sample rate"),
            (format.block_align == 0 && needs_blocks, "block size"),
        ];
        if let Some((_, field)) = lacking.into_iter().find(|it| it.0) {
            return self.add(Finding::error(
                "damaged-file",
                format!("the sound's {field} is zero"),
                REBUILD,
            ));
        }
        if format.channels > 2 && self.target != Target::Fna {
            self.refuse("sound-format", format_args!("a sound with {} channels", format.channels));
        }
        if !(8_000..=48_000).contains(&format.sample_rate) && self.target == Target::Xna {
            self.refuse(
                "sound-format",
                format_args!("a sound at {} Hz, only 8000 to 48000", format.sample_rate),
            );
        }
    }

    fn model(&mut self, model: &Model, shared: &[Value]) {
        if self.header.version == Version::Xna31 && self.target != Target::Xna {
            self.refuse("old-version", "models built by XNA 3.1");
        }
        let is_rootless =
            model.root.is_none() || model.meshes.iter().any(|mesh| mesh.parent_bone.is_none());
        if is_rootless && self.target != Target::Xna {
            self.refuse("model-parts", "a model with no root bone, or a mesh with no bone");
        }
        for (index, mesh) in model.meshes.iter().enumerate() {
            if let Some(fault) = mesh.parts.iter().find_map(|part| part_fault(part, shared)) {
                self.add(Finding::error(
                    "model-parts",
                    format!("a part of mesh {index} {fault}"),
                    REBUILD,
                ));
            }
            let limit = self.header.profile.max_primitives();
            if mesh.parts.iter().any(|part| part.primitive_count > limit) {
                self.over_profile(format_args!(
                    "a part of mesh {index} is over the profile's {limit} triangles"
                ));
            }
        }
    }

    fn dictionary(&mut self, dictionary: &Dictionary) {
        let mut seen = HashSet::new();
        let is_refused = dictionary.entries.iter().any(|(key, _)| {
            *key == Value::Null || key.identity().is_some_and(|identity| !seen.insert(identity))
        });
        if is_refused {
            self.add(Finding::error(
                "dictionary-key",
                "a dictionary has a null or repeated key",
                REBUILD,
            ));
        }
    }
}

fn part_fault(part: &ModelMeshPart, shared: &[Value]) -> Option<&'static str> {
    let resource = |reference: SharedReference| shared.get(reference?);
    let (Some(Value::VertexBuffer(vertices)), Some(Value::IndexBuffer(indices))) =
        (resource(part.vertex_buffer), resource(part.index_buffer))
    else {
        return Some("lacks a vertex buffer or an index buffer");
    };
    if resource(part.effect).is_some_and(|effect| !Type::Effect.accepts(effect)) {
        return Some("has something else in place of an effect");
    }
    if vertices.declaration.elements.is_empty()
        || vertices.declaration.used_len() > vertices.declaration.stride
    {
        return Some("has vertex elements that do not fit its vertices");
    }
    let end = |start: u32, count: u32, each: u64| u64::from(start) + u64::from(count) * each;
    let overruns = end(part.start_index, part.primitive_count, 3) > indices.index_count() as u64
        || end(part.vertex_offset, part.vertex_count, 1) > vertices.vertex_count() as u64;
    overruns.then_some("reaches past the end of its buffers")
}
