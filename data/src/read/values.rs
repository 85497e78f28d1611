//! Reads values from elements.
//!
//! A value is read into the place where it will stay, `out`, which starts as null: moving it up
//! through each step would take longer than reading it.

use std::sync::Arc;

use cna_formats::xnb::MAX_DEPTH;
use cna_formats::{
    Curve, CurveKey, Dictionary, Enum, EnumType, Items, Nullable, Numbered, Ray, Type, Value,
};

use super::cursor::{Cursor, Text};
use super::{Element, KnownEnum, Parser, Stock, keys};
use crate::scalar::Scalar;
use crate::shape::{self, Format, with_scalar};
use crate::{XmlError, XmlErrorKind, enums};

impl Parser<'_> {
    /// Reads the next child, which must have this name, as a value in a place of type `declared`.
    pub(super) fn member(&mut self, name: &str, declared: &Type) -> Result<Value, XmlError> {
        let element = self.cursor.child(name)?;
        self.value(&element, declared)
    }

    /// Reads and leaves an element that holds a value in a place of type `declared`, heeding its
    /// `Null` and `Type` attributes.
    pub(super) fn value(
        &mut self,
        element: &Element<'_>,
        declared: &Type,
    ) -> Result<Value, XmlError> {
        let mut value = Value::Null;
        self.formatted(element, declared, Format::default(), &mut value)?;
        Ok(value)
    }

    #[inline]
    pub(super) fn formatted(
        &mut self,
        element: &Element<'_>,
        declared: &Type,
        format: Format<'_>,
        out: &mut Value,
    ) -> Result<(), XmlError> {
        if element.has_attributes() || matches!(declared, Type::Object) {
            self.marked(element, declared, format, out)?;
        } else {
            self.nested(element, declared, format, out)?;
        }
        self.cursor.leave(element)
    }

    /// Reads a value whose element has attributes, or should have.
    fn marked(
        &mut self,
        element: &Element<'_>,
        declared: &Type,
        format: Format<'_>,
        out: &mut Value,
    ) -> Result<(), XmlError> {
        let (is_null, named) = self.markers(element)?;
        match (is_null, named.as_ref().unwrap_or(declared), declared) {
            (true, Type::Nullable(inner), _) => {
                let inner = (**inner).clone();
                *out = Nullable { inner, value: None }.into();
            }
            (true, ..) => {}
            (false, Type::Object, _) => {
                return Err(element.error(XmlErrorKind::MissingAttribute("Type")));
            }
            (false, ty, Type::Nullable(inner)) if *ty == **inner => {
                self.nested(element, declared, format, out)?
            }
            (false, ty, _) => self.nested(element, ty, format, out)?,
        }
        if (is_null || named.is_some()) && !self.can_hold(element, declared, out)? {
            return Err(XmlError::unexpected(element.span.clone(), declared, out.type_name()));
        }
        Ok(())
    }

    fn markers(&mut self, element: &Element<'_>) -> Result<(bool, Option<Type>), XmlError> {
        let (mut is_null, mut named) = (false, None);
        for attribute in element.attributes() {
            match attribute? {
                ("Type", name) => named = Some(self.resolve(element, &name)?),
                ("Null", text) => {
                    is_null = bool::parse(text.trim_ascii())
                        .ok_or_else(|| element.error(bad(&text, bool::EXPECTED)))?;
                }
                _ => {}
            }
        }
        Ok((is_null, named))
    }

    #[inline]
    pub(super) fn nested(
        &mut self,
        element: &Element<'_>,
        ty: &Type,
        format: Format<'_>,
        out: &mut Value,
    ) -> Result<(), XmlError> {
        if self.depth >= MAX_DEPTH {
            return Err(element.error(XmlErrorKind::TooDeep));
        }
        self.depth += 1;
        let read = self.content(element, ty, format, out);
        self.depth -= 1;
        read
    }

    fn content(
        &mut self,
        element: &Element<'_>,
        ty: &Type,
        format: Format<'_>,
        out: &mut Value,
    ) -> Result<(), XmlError> {
        match ty {
            Type::Array(item) => put(out, Value::array(self.items(item, format)?)),
            Type::List(item) => put(out, Value::list(self.items(item, format)?)),
            Type::Dictionary(pair) => *out = self.dictionary(&pair[0], &pair[1], format)?.into(),
            Type::Nullable(inner) => {
                self.nested(element, inner, format, out)?;
                let (inner, value) = ((**inner).clone(), Some(std::mem::take(out)));
                *out = Nullable { inner, value }.into();
            }
            Type::Int32 => put(out, self.number::<i32>(ty)?),
            Type::Single => put(out, self.number::<f32>(ty)?),
            Type::String => put(out, self.cursor.text()?.text.into_owned()),
            Type::Enum(ty) => put(out, self.enumeration(ty)?),
            Type::Custom(custom) => self.instance(element, custom, format, out)?,
            _ => put(out, self.leaf(element, ty, format)?),
        }
        Ok(())
    }

    /// The commonest values, without the steps that a struct of several words needs.
    pub(super) fn number<S: Scalar>(&mut self, ty: &Type) -> Result<S, XmlError> {
        let text = self.cursor.text()?;
        S::parse(text.text.trim_ascii()).ok_or_else(|| {
            let error = self.flat(&text, ty, &mut Vec::new(), true);
            error.expect_err("the text is not one number")
        })
    }

    /// Kept out of line so that nested collections do not each pay for its stack frame.
    #[inline(never)]
    fn leaf(
        &mut self,
        element: &Element<'_>,
        ty: &Type,
        format: Format<'_>,
    ) -> Result<Value, XmlError> {
        if shape::is_asset(ty) {
            let reference = self.external()?;
            if self.cursor.is_at_child() && !format.is_flat {
                return Err(element.error(XmlErrorKind::NotData(format!("a value of type {ty}"))));
            }
            return Ok(reference.into());
        }
        if *ty == Type::Curve {
            return self.curve().map(Value::from);
        }
        // MonoGame declares a ray's members the other way round.
        if *ty == Type::Ray
            && let Some(first) = self.cursor.optional_child("Direction")?
        {
            let members =
                [self.value(&first, &Type::Vector3)?, self.member("Position", &Type::Vector3)?];
            let [direction, position] = members.map(|it| it.try_into().unwrap_or_default());
            return Ok(Ray { position, direction }.into());
        }
        let mut bytes = std::mem::take(&mut self.scratch);
        bytes.clear();
        if let Some(members) = shape::members(ty) {
            for (name, ty) in members {
                bytes.extend(self.member(name, ty)?.plain_bytes().unwrap_or_default());
            }
        } else {
            let text = self.cursor.text()?;
            match ty {
                Type::Boolean => {
                    return self.word::<bool>(&text, text.text.trim_ascii()).map(Value::from);
                }
                // A space is a character too.
                Type::Char if text.text.len() == 1 => {
                    return self.word::<char>(&text, &text.text).map(Value::from);
                }
                Type::Char => {
                    return self.word::<char>(&text, text.text.trim_ascii()).map(Value::from);
                }
                _ => self.flat(&text, ty, &mut bytes, true)?,
            }
        }
        let value = shape::from_bytes(ty, &bytes).expect("every word of the type was read");
        self.scratch = bytes;
        Ok(value)
    }

    fn word<S: Scalar>(&self, text: &Text<'_>, word: &str) -> Result<S, XmlError> {
        S::parse(word)
            .ok_or_else(|| XmlError::new(self.cursor.locate(text, word), bad(word, S::EXPECTED)))
    }

    fn words<S: Scalar>(&self, text: &Text<'_>) -> Result<Vec<S>, XmlError> {
        text.text.split_ascii_whitespace().map(|word| self.word(text, word)).collect()
    }

    /// Reads one value of a flat type, or any number, to `bytes`.
    fn flat(
        &self,
        text: &Text<'_>,
        ty: &Type,
        bytes: &mut Vec<u8>,
        is_single: bool,
    ) -> Result<(), XmlError> {
        let word_len = with_scalar!(ty, S => {
            for word in text.text.split_ascii_whitespace() {
                bytes.extend_from_slice(bytemuck::bytes_of(&self.word::<S>(text, word)?));
            }
            size_of::<S>()
        }, _ => unreachable!("{ty} is not flat"));
        let (needed, found) =
            (ty.plain_len().unwrap_or(word_len) / word_len, bytes.len() / word_len);
        if found == needed || (!is_single && found % needed == 0) {
            return Ok(());
        }
        let (each, plural) =
            (if is_single { "the" } else { "each" }, if needed == 1 { "" } else { "s" });
        Err(XmlError::unexpected(
            text.span.clone(),
            format_args!("{needed} value{plural} for {each} {ty}"),
            found,
        ))
    }

    /// Reads the elements of an array or a list: words if they are flat, else children.
    fn items(&mut self, ty: &Type, format: Format<'_>) -> Result<Items, XmlError> {
        let is_plain = with_scalar!(ty, _S => true, _ => false);
        if is_plain || matches!(ty, Type::Boolean | Type::Char) {
            let text = self.cursor.text()?;
            if !self.cursor.is_at_child() || (format.is_flat && !text.text.trim_ascii().is_empty())
            {
                return self.flat_items(&text, ty);
            }
            self.cursor.check_blank(&text)?;
        }
        let values = self.children(format, |parser, element, out| {
            parser.formatted(&element, ty, Format::default(), out)
        })?;
        Ok(match Items::new(ty.clone()) {
            Items::Values(ty, _) => Items::Values(ty, values),
            mut packed => {
                let pushed = values.into_iter().try_for_each(|value| packed.push(value));
                pushed.expect("each was read as this type");
                packed
            }
        })
    }

    fn flat_items(&mut self, text: &Text<'_>, ty: &Type) -> Result<Items, XmlError> {
        Ok(match ty {
            Type::Boolean => self.words::<bool>(text)?.into(),
            Type::Char => self.words::<char>(text)?.into(),
            _ => {
                let mut bytes = std::mem::take(&mut self.scratch);
                bytes.clear();
                self.flat(text, ty, &mut bytes, false)?;
                let items = Items::from_plain_bytes(ty, &bytes);
                self.scratch = bytes;
                items.expect("whole values of a flat type were read")
            }
        })
    }

    /// Reads the entries of a dictionary.
    fn dictionary(
        &mut self,
        key: &Type,
        value: &Type,
        format: Format<'_>,
    ) -> Result<Dictionary, XmlError> {
        let start = self.cursor.unread();
        let entries = self.children(format, |parser, item, out: &mut (Value, Value)| {
            for (name, ty, out) in [("Key", key, &mut out.0), ("Value", value, &mut out.1)] {
                let element = parser.cursor.child(name)?;
                parser.formatted(&element, ty, Format::default(), out)?;
            }
            parser.cursor.leave(&item)
        })?;
        if let Some(index) = keys::first_bad(&entries) {
            // Finding the key again costs less than keeping the place of each.
            let mut cursor = Cursor::starting_at(self.whole, start);
            for _ in 0..index {
                cursor.child(format.item())?;
                cursor.skip_element()?;
            }
            cursor.child(format.item())?;
            let element = cursor.child("Key")?;
            return Err(match entries[index].0 {
                Value::Null => XmlError::unexpected(element.span, "a key", "null"),
                _ => element.error(XmlErrorKind::Repeated("key")),
            });
        }
        Ok(Dictionary { key: key.clone(), value: value.clone(), entries })
    }

    fn enumeration(&mut self, ty: &Arc<EnumType>) -> Result<Enum, XmlError> {
        let (text, schema) = (&self.cursor.text()?, self.scope.schema);
        let known = self.enums.entry(Arc::as_ptr(ty).addr()).or_insert_with(|| {
            let members = enums::framework_members(&ty.name).or_else(|| schema.constants(ty));
            KnownEnum { members: members.unwrap_or_default(), ty: Stock::new(ty) }
        });
        let words = text.text.trim_ascii();
        match enums::parse(ty, known.members, words) {
            Some(number) => Ok(Enum { ty: known.ty.take(), number }),
            None => Err(XmlError::new(
                self.cursor.locate(text, words),
                bad(words, &format!("a member of {}", ty.name.name)),
            )),
        }
    }

    fn named<T: Numbered>(&self, text: &Text<'_>, word: &str) -> Result<T, XmlError> {
        T::ALL.iter().copied().find(|it| it.name().eq_ignore_ascii_case(word)).ok_or_else(|| {
            let names: Vec<_> = T::ALL.iter().map(|it| it.name()).collect();
            XmlError::new(
                self.cursor.locate(text, word),
                bad(word, &format!("one of {}", names.join(", "))),
            )
        })
    }

    fn curve(&mut self) -> Result<Curve, XmlError> {
        let mut text_of = |name| {
            let element = self.cursor.child(name)?;
            let text = self.cursor.text()?;
            self.cursor.leave(&element).map(|()| text)
        };
        let (pre_loop, post_loop, text) =
            (text_of("PreLoop")?, text_of("PostLoop")?, text_of("Keys")?);
        let words: Vec<_> = text.text.split_ascii_whitespace().collect();
        let (keys, []) = words.as_chunks() else {
            return Err(XmlError::unexpected(
                text.span.clone(),
                "5 values for each key",
                words.len(),
            ));
        };
        let key = |[position, value, tangent_in, tangent_out, continuity]: &[&str; 5]| {
            Ok(CurveKey {
                position: self.word(&text, position)?,
                value: self.word(&text, value)?,
                tangent_in: self.word(&text, tangent_in)?,
                tangent_out: self.word(&text, tangent_out)?,
                continuity: self.named(&text, continuity)?,
            })
        };
        Ok(Curve {
            pre_loop: self.named(&pre_loop, pre_loop.text.trim_ascii())?,
            post_loop: self.named(&post_loop, post_loop.text.trim_ascii())?,
            keys: keys.iter().map(key).collect::<Result<_, XmlError>>()?,
        })
    }
}

/// Fills a place that is null. An assignment would build the value aside while it dropped the old.
#[inline(always)]
pub(super) fn put(out: &mut Value, value: impl Into<Value>) {
    debug_assert_eq!(*out, Value::Null);
    std::mem::forget(std::mem::replace(out, value.into()));
}

#[cold]
fn bad(text: &str, expected: &str) -> XmlErrorKind {
    XmlErrorKind::BadValue { text: text.chars().take(40).collect(), expected: expected.into() }
}
