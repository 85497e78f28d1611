//! Writes values as elements.

use cna_formats::xnb::MAX_DEPTH;
use cna_formats::{Curve, Dictionary, Items, Numbered, Type, Value};

use super::{Printer, Written};
use crate::scalar::Scalar;
use crate::shape::{self, Format, with_scalar};
use crate::{WriteError, enums};

/// A flat list of more words than this is broken into lines.
const WORDS_A_LINE: usize = 16;

impl Printer<'_> {
    /// Writes an element that holds a value in a place of type `declared`.
    pub(super) fn member(&mut self, name: &str, declared: &Type, value: &Value) -> Written {
        self.value(name, None, declared, value, Format::default())
    }

    pub(super) fn value(
        &mut self,
        name: &str,
        id: Option<&str>,
        declared: &Type,
        value: &Value,
        format: Format<'_>,
    ) -> Written {
        let is_implied = |ty: &Type| {
            ty == declared || (*ty == Type::ExternalReference && shape::is_asset(declared))
        };
        let named = value.type_of().filter(|ty| !is_implied(ty)).map(|ty| self.type_name(&ty));
        let is_null =
            *value == Value::Null || matches!(value, Value::Nullable(it) if it.value.is_none());
        let attributes =
            [("ID", id), ("Type", named.as_deref()), ("Null", is_null.then_some("true"))];
        let attributes: Vec<_> =
            attributes.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        self.element(name, &attributes, |it| {
            if is_null { Ok(()) } else { it.content(declared, value, format) }
        })
    }

    pub(super) fn content(
        &mut self,
        declared: &Type,
        value: &Value,
        format: Format<'_>,
    ) -> Written {
        if self.depth == MAX_DEPTH {
            return Err(WriteError::TooDeep);
        }
        self.depth += 1;
        match value {
            Value::Array(items) | Value::List(items) => self.items(items, format.item())?,
            Value::Dictionary(it) => self.dictionary(it, format.item())?,
            Value::Nullable(it) => {
                it.value.iter().try_for_each(|value| self.content(&it.inner, value, format))?
            }
            Value::Custom(it) => self.instance(it, format)?,
            Value::String(text) => self.escaped(text, false),
            Value::Boolean(it) => it.print(&mut self.text)?,
            Value::Char(it) => it.print(&mut self.text)?,
            Value::Enum(it) => {
                self.text +=
                    &enums::format(&it.ty, self.members(&it.ty).unwrap_or_default(), it.number)
            }
            Value::ExternalReference(it) => self.external(it, declared)?,
            Value::Curve(it) => self.curve(it)?,
            _ => {
                let (ty, bytes) =
                    value.type_of().zip(shape::bytes_of(value)).ok_or_else(|| not_data(value))?;
                self.plain(&ty, bytes)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Writes a record, or any number of flat values, from their bytes.
    fn plain(&mut self, ty: &Type, mut bytes: &[u8]) -> Written {
        with_scalar!(ty, S => {
            let words = bytes.chunks_exact(size_of::<S>()).map(bytemuck::pod_read_unaligned::<S>);
            self.words(words, ty.plain_len().unwrap_or_default() / size_of::<S>())
        }, _ => shape::members(ty).unwrap_or_default().iter().try_for_each(|(name, ty)| {
            let own = bytes.split_off(..ty.plain_len().unwrap_or_default()).unwrap_or_default();
            self.element(name, &[], |it| it.plain(ty, own))
        }))
    }

    /// Starts the line of the present element's closing tag.
    fn closing_line(&mut self) {
        self.indent -= 1;
        self.new_line();
        self.indent += 1;
    }

    /// A long list gets a line for each value, or for several values of one word.
    fn words<S: Scalar>(
        &mut self,
        words: impl ExactSizeIterator<Item = S>,
        words_a_value: usize,
    ) -> Written {
        let is_long = words.len() > WORDS_A_LINE;
        let words_a_line = if words_a_value > 1 { words_a_value } else { WORDS_A_LINE };
        for (index, word) in words.enumerate() {
            if is_long && index % words_a_line == 0 {
                self.new_line();
            } else if index > 0 {
                self.text.push(' ');
            }
            word.print(&mut self.text)?;
        }
        if is_long {
            self.closing_line();
        }
        Ok(())
    }

    /// Writes the elements of an array or a list: words if they are flat, else children called `name`.
    fn items(&mut self, items: &Items, name: &str) -> Written {
        let ty = items.element_type();
        match (items, items.plain_bytes()) {
            (Items::Boolean(items), _) => self.words(items.iter().copied(), 1),
            (Items::Char(items), _) => self.words(items.iter().copied(), 1),
            (_, Some(bytes)) if shape::members(&ty).is_none() => self.plain(&ty, bytes),
            _ => items.iter().try_for_each(|item| self.member(name, &ty, &item)),
        }
    }

    /// Writes the entries of a dictionary as children called `name`.
    fn dictionary(&mut self, dictionary: &Dictionary, name: &str) -> Written {
        dictionary.entries.iter().try_for_each(|(key, value)| {
            self.element(name, &[], |it| {
                it.member("Key", &dictionary.key, key)?;
                it.member("Value", &dictionary.value, value)
            })
        })
    }

    fn curve(&mut self, curve: &Curve) -> Written {
        for (name, rule) in [("PreLoop", curve.pre_loop), ("PostLoop", curve.post_loop)] {
            self.member(name, &Type::String, &rule.name().into())?;
        }
        self.element("Keys", &[], |it| {
            for key in &curve.keys {
                it.new_line();
                it.words(
                    [key.position, key.value, key.tangent_in, key.tangent_out].into_iter(),
                    4,
                )?;
                it.text.extend([" ", key.continuity.name()]);
            }
            if !curve.keys.is_empty() {
                it.closing_line();
            }
            Ok(())
        })
    }
}

fn not_data(value: &Value) -> WriteError {
    WriteError::NotData(format!("a value of type {}", value.type_name()))
}
