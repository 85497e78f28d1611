//! Reads values: the dispatch on type, and the collections.

use std::sync::Arc;

use super::{Header, Input, Place, ReadError, ReadErrorKind, ReaderEntry, Version, Xnb, table};
use crate::{
    BoundingFrustum, Curve, CurveKey, Custom, CustomType, Dictionary, Enum, EnumType,
    ExternalReference, Field, Items, Nullable, SharedReference, Type, TypeName, Value,
};

/// The deepest nesting of values.
pub const MAX_DEPTH: usize = 128;

/// Reads a game's own types, from a schema or by hand.
pub trait GameReaders {
    /// The game's class, struct or enumeration of this name.
    fn type_named(&self, name: &TypeName) -> Option<Type>;

    /// The type that one of the game's own readers reads.
    fn type_read_by(&self, reader: &TypeName) -> Option<Type>;

    /// Reads one instance of a type that the other two methods returned.
    fn read(&self, ty: &Arc<CustomType>, reader: &mut Reader<'_>) -> Result<Vec<Field>, ReadError>;
}

pub(super) struct BuiltInOnly;

impl GameReaders for BuiltInOnly {
    fn type_named(&self, _: &TypeName) -> Option<Type> {
        None
    }

    fn type_read_by(&self, _: &TypeName) -> Option<Type> {
        None
    }

    fn read(&self, ty: &Arc<CustomType>, reader: &mut Reader<'_>) -> Result<Vec<Field>, ReadError> {
        Err(reader.input.error(ReadErrorKind::UnknownReader(ty.reader.to_string())))
    }
}

/// The state of reading one payload: XNA's `ContentReader`.
pub struct Reader<'a> {
    /// The bytes that are left.
    pub input: Input<'a>,
    /// What the file says about itself.
    pub header: Header,
    entries: &'a [ReaderEntry],
    pub(super) types: &'a [Option<Type>],
    game: &'a dyn GameReaders,
    pub(super) shared_count: usize,
    /// Buffers that XNA 3.1 stores inside a model. They follow the file's own shared resources.
    pub(super) inline_buffers: Vec<Value>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn read_payload(
        header: Header,
        mut input: Input<'_>,
        game: &dyn GameReaders,
    ) -> Result<Xnb, ReadError> {
        let (readers, names) = table::read(&mut input)?;
        let types = table::resolve(&names, game);
        let place = input.place();
        let shared_count = input.varint()?;
        input.check_count(shared_count, 1, place)?;
        let mut reader = Reader {
            input,
            header,
            entries: &readers,
            types: &types,
            game,
            shared_count,
            inline_buffers: Vec::new(),
            depth: 0,
        };
        let values = reader
            .object()
            .and_then(|root| Ok((root, reader.repeat(shared_count, Reader::object)?)));
        // A wrong guess at a width shows as damage, or as bytes left over.
        if (values.is_err() || reader.input.left() > 0)
            && let Some(index) = table::doubtful_enumeration(&names, game)
        {
            return Err(ReadError::new(
                place,
                ReadErrorKind::UnknownReader(readers[index].name.clone()),
            ));
        }
        let (root, mut shared) = values?;
        // Nothing in a file describes a game's types, so this is the only sign of a short description.
        let left = reader.input.left();
        if left > 0 && types.iter().any(|ty| matches!(ty, Some(Type::Custom(_)))) {
            return Err(reader.input.error(ReadErrorKind::GameType(format!(
                "{left} bytes are left over, so the game's types have more members than were read"
            ))));
        }
        shared.append(&mut reader.inline_buffers);
        Ok(Xnb { header, readers, root, shared })
    }

    /// A value behind its reader's number, or null.
    pub fn object(&mut self) -> Result<Value, ReadError> {
        self.tag()?.map_or(Ok(Value::Null), |ty| self.raw(ty))
    }

    /// The type that a reader's number stands for; none for null.
    pub(super) fn tag(&mut self) -> Result<Option<&'a Type>, ReadError> {
        let place = self.input.place();
        let number = self.input.varint()?;
        let Some(index) = reference("reader", number, self.types.len(), place)? else {
            return Ok(None);
        };
        match &self.types[index] {
            Some(ty) => Ok(Some(ty)),
            None => Err(ReadError::new(
                place,
                ReadErrorKind::UnknownReader(self.entries[index].name.clone()),
            )),
        }
    }

    /// An [`object`](Self::object) that must be a `T`, which messages call `expected`.
    pub fn object_as<T: TryFrom<Value, Error = Value>>(
        &mut self,
        expected: &str,
    ) -> Result<T, ReadError> {
        let place = self.input.place();
        self.object()?.try_into().map_err(|found| wrong_type(expected, &found, place))
    }

    /// A value in a place of type `ty`: raw if that is a struct, else an object.
    pub fn element(&mut self, ty: &Type) -> Result<Value, ReadError> {
        if ty.is_value_type() {
            return self.raw(ty);
        }
        let place = self.input.place();
        let value = self.object()?;
        if !ty.accepts(&value) {
            return Err(wrong_type(ty, &value, place));
        }
        Ok(value)
    }

    /// The number of a shared resource.
    pub fn shared(&mut self) -> Result<SharedReference, ReadError> {
        let place = self.input.place();
        reference("shared resource", self.input.varint()?, self.shared_count, place)
    }

    /// The path of another asset.
    pub fn external(&mut self) -> Result<ExternalReference, ReadError> {
        Ok(ExternalReference(self.input.string()?.into()))
    }

    /// A value of exactly this type, with no reader's number before it.
    pub fn raw(&mut self, ty: &Type) -> Result<Value, ReadError> {
        if self.depth == MAX_DEPTH {
            return Err(self.input.error(ReadErrorKind::TooDeep));
        }
        self.check_variant(ty)?;
        self.depth += 1;
        let value = match ty {
            Type::Array(element) => self.items(element).map(Value::array),
            Type::List(element) => self.items(element).map(Value::list),
            Type::Dictionary(pair) => self.dictionary(&pair[0], &pair[1]).map(Value::from),
            Type::Nullable(inner) => self.nullable(inner).map(Value::from),
            Type::Custom(ty) => {
                self.game.read(ty, self).map(|fields| Custom { ty: ty.clone(), fields }.into())
            }
            Type::Model if self.header.version == Version::Xna31 => self.xna31_model(),
            Type::Model => self.model(),
            Type::EffectMaterial => self.effect_material().map(Value::from),
            _ => self.leaf(ty),
        };
        self.depth -= 1;
        value
    }

    /// Kept out of line so that nested collections do not each pay for its stack frame.
    #[inline(never)]
    fn leaf(&mut self, ty: &Type) -> Result<Value, ReadError> {
        if let Some(len) = ty.plain_len() {
            return Ok(Value::from_plain_bytes(ty, self.input.bytes(len)?).unwrap_or_default());
        }
        Ok(match ty {
            Type::Boolean => self.input.boolean()?.into(),
            Type::Char => self.input.character()?.into(),
            Type::String => self.input.string()?.into(),
            Type::Enum(ty) => self.enumeration(ty)?.into(),
            Type::ExternalReference => self.external()?.into(),
            Type::BoundingFrustum => self.input.plain::<BoundingFrustum>()?.into(),
            Type::Curve => self.curve()?.into(),
            Type::Texture2D => self.texture_2d()?.into(),
            Type::Texture3D => self.texture_3d()?.into(),
            Type::TextureCube => self.texture_cube()?.into(),
            Type::SpriteFont => self.sprite_font()?.into(),
            Type::SoundEffect => self.sound_effect()?.into(),
            Type::Song => self.song()?.into(),
            Type::Video => self.video()?.into(),
            Type::VertexDeclaration => self.vertex_declaration()?.into(),
            Type::VertexBuffer => self.vertex_buffer()?.into(),
            Type::IndexBuffer => self.index_buffer()?.into(),
            Type::Effect => self.effect()?.into(),
            Type::BasicEffect => self.basic_effect()?.into(),
            Type::AlphaTestEffect => self.alpha_test_effect()?.into(),
            Type::DualTextureEffect => self.dual_texture_effect()?.into(),
            Type::EnvironmentMapEffect => self.environment_map_effect()?.into(),
            Type::SkinnedEffect => self.skinned_effect()?.into(),
            _ => {
                return Err(self
                    .input
                    .error(ReadErrorKind::Invalid("a value has an abstract type")));
            }
        })
    }

    fn check_variant(&self, ty: &Type) -> Result<(), ReadError> {
        super::variants::check(self.header, ty)
            .map_err(|what| self.input.error(ReadErrorKind::Unsupported(what)))
    }

    /// Reads `count` things. Room is made as they arrive, so a false count costs nothing.
    pub(super) fn repeat<T>(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        let mut things = Vec::with_capacity(count.min(64));
        for _ in 0..count {
            things.push(read(self)?);
        }
        Ok(things)
    }

    /// Reads things of at least `least_len` bytes each behind their 32-bit count.
    pub(super) fn counted<T>(
        &mut self,
        least_len: usize,
        read: impl FnMut(&mut Self) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        let count = self.input.count(least_len)?;
        self.repeat(count, read)
    }

    fn items(&mut self, element: &Type) -> Result<Items, ReadError> {
        if let Some(len) = element.plain_len() {
            let count = self.input.count(len)?;
            let items = Items::from_plain_bytes(element, self.input.bytes(count * len)?);
            return Ok(items.expect("the bytes are whole elements of a plain type"));
        }
        Ok(match element {
            Type::Boolean => self.counted(1, |it| it.input.boolean())?.into(),
            Type::Char => self.counted(1, |it| it.input.character())?.into(),
            _ => Items::Values(element.clone(), self.counted(1, |it| it.element(element))?),
        })
    }

    fn dictionary(&mut self, key: &Type, value: &Type) -> Result<Dictionary, ReadError> {
        let entries = self.counted(2, |it| Ok((it.element(key)?, it.element(value)?)))?;
        Ok(Dictionary { key: key.clone(), value: value.clone(), entries })
    }

    fn nullable(&mut self, inner: &Type) -> Result<Nullable, ReadError> {
        let value = self.input.boolean()?.then(|| self.raw(inner)).transpose()?;
        Ok(Nullable { inner: inner.clone(), value })
    }

    fn enumeration(&mut self, ty: &Arc<EnumType>) -> Result<Enum, ReadError> {
        let number = match ty.underlying {
            Type::Byte => self.input.plain::<u8>()?.into(),
            Type::SByte => self.input.plain::<i8>()?.into(),
            Type::Int16 => self.input.plain::<i16>()?.into(),
            Type::UInt16 => self.input.plain::<u16>()?.into(),
            Type::Int32 => self.input.plain::<i32>()?.into(),
            Type::UInt32 => self.input.plain::<u32>()?.into(),
            _ => self.input.plain()?,
        };
        Ok(Enum { ty: ty.clone(), number })
    }

    fn curve(&mut self) -> Result<Curve, ReadError> {
        Ok(Curve {
            pre_loop: self.input.member()?,
            post_loop: self.input.member()?,
            keys: self.counted(20, |it| {
                let [position, value, tangent_in, tangent_out] = it.input.plain()?;
                Ok(CurveKey {
                    position,
                    value,
                    tangent_in,
                    tangent_out,
                    continuity: it.input.member()?,
                })
            })?,
        })
    }
}

/// The index that a number counted from 1 stands for; 0 stands for none.
pub(super) fn reference(
    what: &'static str,
    number: usize,
    count: usize,
    place: Place,
) -> Result<Option<usize>, ReadError> {
    if number > count {
        return Err(ReadError::new(place, ReadErrorKind::OutOfRange { what, number, count }));
    }
    Ok(number.checked_sub(1))
}

pub(super) fn wrong_type(expected: impl ToString, found: &Value, place: Place) -> ReadError {
    ReadError::new(
        place,
        ReadErrorKind::WrongType { expected: expected.to_string(), found: found.type_name() },
    )
}
