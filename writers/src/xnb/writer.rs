//! Writes values: the dispatch on type, and the collections.

use cna_formats::xnb::{MAX_DEPTH, variants};
use cna_formats::{
    Curve, Custom, Dictionary, Enum, Field, Header, Items, SharedReference, Type, Value, Version,
    Xnb,
};
use rayon::prelude::*;

use super::WriteError;
use super::output::Output;
use super::table::{SCANNED, Table};

/// The elements of a large collection that one thread writes at a time.
const RUN_LEN: usize = 4096;

pub(super) type Written = Result<(), WriteError>;

pub(super) struct Writer<'a> {
    pub output: Output<'a>,
    pub header: Header,
    pub table: Table<'a>,
    /// Every shared resource, with the buffers that XNA 3.1 stores inside a model at the end.
    pub resources: &'a [Value],
    shared_count: usize,
    /// The first types that values had, with their readers' numbers.
    tags: Vec<(Type, usize)>,
    /// Whether this writes one run of a collection, beside others.
    is_run: bool,
    depth: usize,
}

impl<'a> Writer<'a> {
    /// The payload's two parts. The table comes first, but is known only once the rest is written.
    pub fn payload(xnb: &'a Xnb) -> Result<(Output<'a>, Output<'a>), WriteError> {
        let is_inline = |value: &&Value| {
            xnb.header.version == Version::Xna31
                && matches!(value, Value::VertexBuffer(_) | Value::IndexBuffer(_))
        };
        let shared =
            &xnb.shared[..xnb.shared.len() - xnb.shared.iter().rev().take_while(is_inline).count()];
        let mut writer = Self {
            output: Output::default(),
            header: xnb.header,
            table: Table::new(&xnb.readers),
            resources: &xnb.shared,
            shared_count: shared.len(),
            tags: Vec::new(),
            is_run: false,
            depth: 0,
        };
        writer.output.varint(shared.len());
        writer.object(&xnb.root)?;
        shared.iter().try_for_each(|value| writer.object(value))?;
        let mut table = Output::default();
        writer.table.write(&mut table);
        Ok((table, writer.output))
    }

    /// Writes the number of the type's reader.
    pub fn tag(&mut self, ty: &Type) -> Written {
        variants::check(self.header, ty).map_err(WriteError::Unsupported)?;
        let number = self.table.number(ty);
        self.output.varint(number);
        Ok(())
    }

    pub fn object(&mut self, value: &'a Value) -> Written {
        if let Some((_, number)) = self.tags.iter().find(|(ty, _)| has_type(value, ty)) {
            self.output.varint(*number);
        } else if let Some(ty) = value.type_of() {
            self.tag(&ty)?;
            if self.tags.len() < SCANNED {
                let number = self.table.number(&ty);
                self.tags.push((ty, number));
            }
        } else {
            self.output.varint(0);
            return Ok(());
        }
        self.raw(value)
    }

    pub fn shared(&mut self, reference: SharedReference) -> Written {
        let number = number_of("shared resource", reference, self.shared_count)?;
        self.output.varint(number);
        Ok(())
    }

    fn element(&mut self, ty: &Type, value: &'a Value) -> Written {
        if !has_type(value, ty) && !ty.accepts(value) {
            return Err(WriteError::WrongType {
                expected: ty.to_string(),
                found: value.type_name(),
            });
        }
        if ty.is_value_type() { self.raw(value) } else { self.object(value) }
    }

    fn raw(&mut self, value: &'a Value) -> Written {
        if self.depth == MAX_DEPTH {
            return Err(WriteError::TooDeep);
        }
        self.depth += 1;
        match value {
            Value::Null => return Err(WriteError::Invalid("a raw value cannot be null")),
            Value::Boolean(it) => self.output.boolean(*it),
            Value::Char(it) => self.output.character(*it)?,
            Value::String(it) => self.output.string(it),
            Value::ExternalReference(it) => self.output.string(&it.0),
            Value::BoundingFrustum(it) => self.output.plain(**it),
            Value::Curve(it) => self.curve(it),
            Value::Array(it) | Value::List(it) => self.items(it)?,
            Value::Dictionary(it) => self.dictionary(it)?,
            Value::Nullable(it) => {
                self.output.boolean(it.value.is_some());
                it.value.iter().try_for_each(|value| self.element(&it.inner, value))?;
            }
            Value::Enum(it) => self.enumeration(it)?,
            Value::Custom(it) => self.custom(it)?,
            Value::Texture2D(it) => self.texture(it.layout(), [&it.levels])?,
            Value::Texture3D(it) => self.texture(it.layout(), [&it.levels])?,
            Value::TextureCube(it) => self.texture(it.layout(), &it.faces)?,
            Value::SpriteFont(it) => self.sprite_font(it)?,
            Value::SoundEffect(it) => self.sound_effect(it),
            Value::Song(it) => self.song(it)?,
            Value::Video(it) => self.video(it)?,
            Value::VertexDeclaration(it) => self.vertex_declaration(it),
            Value::VertexBuffer(it) => self.vertex_buffer(it)?,
            Value::IndexBuffer(it) => self.index_buffer(it),
            Value::Model(it) if self.header.version == Version::Xna31 => self.xna31_model(it)?,
            Value::Model(it) => self.model(it)?,
            Value::Effect(it) => self.output.counted_bytes(&it.bytecode),
            Value::EffectMaterial(it) => self.effect_material(it)?,
            Value::BasicEffect(it) => self.basic_effect(it),
            Value::AlphaTestEffect(it) => self.alpha_test_effect(it),
            Value::DualTextureEffect(it) => self.dual_texture_effect(it),
            Value::EnvironmentMapEffect(it) => self.environment_map_effect(it),
            Value::SkinnedEffect(it) => self.skinned_effect(it),
            plain => self.output.copy(plain.plain_bytes().expect("every other type is plain")),
        }
        self.depth -= 1;
        Ok(())
    }

    fn items(&mut self, items: &'a Items) -> Written {
        self.output.count(items.len());
        match items {
            Items::Boolean(items) => self.output.bytes(bytemuck::cast_slice(items)),
            Items::Char(items) => items.iter().try_for_each(|it| self.output.character(*it))?,
            Items::Values(ty, items) => self.each(items, |writer, it| writer.element(ty, it))?,
            plain => self.output.bytes(plain.plain_bytes().expect("every other type is plain")),
        }
        Ok(())
    }

    fn dictionary(&mut self, dictionary: &'a Dictionary) -> Written {
        self.output.count(dictionary.entries.len());
        self.each(&dictionary.entries, |writer, (key, value)| {
            writer.element(&dictionary.key, key)?;
            writer.element(&dictionary.value, value)
        })
    }

    /// Writes the elements of a collection, those of a large one in runs on several threads.
    ///
    /// Readers are numbered in the order of their first use, so a run that needs a new one is
    /// written again in its turn. So is one that fails, which makes the first fault the one given.
    fn each<T: Sync>(
        &mut self,
        elements: &'a [T],
        write: impl Fn(&mut Self, &'a T) -> Written + Sync,
    ) -> Written {
        let write_run =
            |writer: &mut Self, run: &'a [T]| run.iter().try_for_each(|it| write(writer, it));
        if elements.len() < 4 * RUN_LEN || self.is_run || rayon::current_num_threads() == 1 {
            return write_run(self, elements);
        }
        // The first run mostly meets every type.
        let (first, rest) = elements.split_at(RUN_LEN);
        write_run(self, first)?;
        let outputs = rest.par_chunks(RUN_LEN).map(|run| {
            let mut writer = Self {
                output: Output::default(),
                table: self.table.clone(),
                tags: self.tags.clone(),
                is_run: true,
                ..*self
            };
            write_run(&mut writer, run).ok()?;
            (writer.table.len() == self.table.len()).then_some(writer.output)
        });
        for (output, run) in outputs.collect::<Vec<_>>().into_iter().zip(rest.chunks(RUN_LEN)) {
            match output {
                Some(output) => self.output.append(output),
                None => write_run(self, run)?,
            }
        }
        Ok(())
    }

    fn enumeration(&mut self, member: &Enum) -> Written {
        if !member.ty.holds(member.number) {
            return Err(WriteError::Invalid("a number does not fit its enumeration"));
        }
        self.output
            .copy(&member.number.to_le_bytes()[..member.ty.underlying.plain_len().unwrap_or(8)]);
        Ok(())
    }

    fn custom(&mut self, custom: &'a Custom) -> Written {
        custom.fields.iter().try_for_each(|field| match field {
            Field::Raw(value) => self.raw(value),
            Field::Object(value) => self.object(value),
            Field::Shared(reference) => self.shared(*reference),
        })
    }

    fn curve(&mut self, curve: &Curve) {
        self.output.member(curve.pre_loop);
        self.output.member(curve.post_loop);
        self.output.count(curve.keys.len());
        for key in &curve.keys {
            self.output.plain([key.position, key.value, key.tangent_in, key.tangent_out]);
            self.output.member(key.continuity);
        }
    }
}

/// Whether [`Value::type_of`] would give `ty`. Making a compound type allocates, or changes a count
/// that threads share.
#[inline]
fn has_type(value: &Value, ty: &Type) -> bool {
    match (value, ty) {
        (Value::String(_), ty) => matches!(ty, Type::String),
        (Value::Custom(it), Type::Custom(ty)) => it.ty == *ty,
        (Value::Enum(it), Type::Enum(ty)) => it.ty == *ty,
        (Value::Nullable(it), Type::Nullable(ty)) => it.inner == **ty,
        (Value::Dictionary(it), Type::Dictionary(pair)) => it.key == pair[0] && it.value == pair[1],
        (Value::Array(it), Type::Array(ty)) | (Value::List(it), Type::List(ty)) => match &**it {
            Items::Values(own, _) => *own == **ty,
            packed => packed.element_type() == **ty,
        },
        (Value::Custom(_) | Value::Enum(_) | Value::Nullable(_), _) => false,
        (Value::Dictionary(_) | Value::Array(_) | Value::List(_), _) => false,
        _ => value.type_of().as_ref() == Some(ty),
    }
}

/// The number, counted from 1, that stands for an index; 0 stands for none.
pub(super) fn number_of(
    what: &'static str,
    index: Option<usize>,
    count: usize,
) -> Result<usize, WriteError> {
    match index {
        None => Ok(0),
        Some(index) if index < count => Ok(index + 1),
        Some(index) => Err(WriteError::OutOfRange { what, index, count }),
    }
}
