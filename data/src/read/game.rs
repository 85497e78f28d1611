//! Reads a game's own types from elements, as XNA's `ReflectiveSerializer` does.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use cna_formats::xnb::MAX_DEPTH;
use cna_formats::{
    Curve, CurveLoopType, Custom, CustomType, Dictionary, Enum, Field, Items, Nullable, Type, Value,
};

use super::values::put;
use super::{Element, KnownCustom, Parser, Stock};
use crate::schema::definition::Initial;
use crate::schema::{Layout, MAX_INLINE_VALUES, Slot, Storage, address};
use crate::shape::Format;
use crate::{TypeError, XmlError, XmlErrorKind};

impl Parser<'_> {
    #[inline]
    fn known(
        &mut self,
        element: &Element<'_>,
        ty: &Arc<CustomType>,
    ) -> Result<&mut KnownCustom, XmlError> {
        Ok(match self.customs.entry(address(ty)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let layout = self.scope.schema.layout(ty);
                place.insert(KnownCustom {
                    layout: Arc::new(layout.map_err(|it| element.error(it.into()))?),
                    ty: Stock::new(ty),
                })
            }
        })
    }

    /// Whether a place of type `declared` can hold a value that a `Type` attribute described.
    pub(super) fn can_hold(
        &mut self,
        element: &Element<'_>,
        declared: &Type,
        value: &Value,
    ) -> Result<bool, XmlError> {
        Ok(match (declared, value) {
            (Type::Custom(base), Value::Custom(it)) if *base != it.ty => {
                let is_its_base =
                    |it: &Type| matches!(it, Type::Custom(it) if it.name.same_type(&base.name));
                self.known(element, base)?.layout.is_interface
                    || self.known(element, &it.ty)?.layout.ancestors.iter().any(is_its_base)
            }
            _ => declared.accepts(value),
        })
    }

    /// Reads the members of an instance from the children of `element`.
    pub(super) fn instance(
        &mut self,
        element: &Element<'_>,
        ty: &Arc<CustomType>,
        format: Format<'_>,
        out: &mut Value,
    ) -> Result<(), XmlError> {
        let known = self.known(element, ty)?;
        let (layout, ty) = (known.layout.clone(), known.ty.take());
        // A collection of references has the type of what they refer to.
        if layout.may_be_referred_to && !format.is_flat && self.cursor.is_before("Reference")? {
            return self.external().map(|it| *out = it.into());
        }
        if layout.is_abstract {
            return Err(element.error(XmlErrorKind::Abstract(ty.name.name.clone())));
        }
        let mut fields = Vec::with_capacity(layout.slots.len());
        // The members from here on were optional and left out, so one of them may have been meant.
        let mut passed_over = 0;
        for (index, slot) in layout.slots.iter().enumerate() {
            if slot.is_flat {
                fields.extend(self.flat_member(element, slot, slot.format(&layout, format))?);
            } else if let Some(child) = self.cursor.optional_child(&slot.element)? {
                // The general steps take longer than reading these.
                match (&slot.xml_type, slot.storage, child.has_attributes()) {
                    (Type::Int32, Storage::Raw, false) => {
                        fields.push(Field::Raw(Value::Int32(self.number(&Type::Int32)?)));
                        self.cursor.leave(&child)?;
                    }
                    (Type::Single, Storage::Raw, false) => {
                        fields.push(Field::Raw(Value::Single(self.number(&Type::Single)?)));
                        self.cursor.leave(&child)?;
                    }
                    (Type::String, Storage::Tagged, false) => {
                        fields.push(Field::Object(Value::String(self.cursor.text()?.text.into())));
                        self.cursor.leave(&child)?;
                    }
                    _ => self.given_member(&child, slot, &mut fields)?,
                }
            } else if !slot.is_optional {
                return Err(self.misplaced(&layout.slots[passed_over..=index], &layout, None));
            } else {
                fields.extend(self.default_field(element, slot)?);
                continue;
            }
            passed_over = index + 1;
        }
        if !format.is_flat && self.cursor.is_before("")? {
            return Err(self.misplaced(&layout.slots[passed_over..], &layout, Some(element)));
        }
        put(out, Custom { ty, fields });
        Ok(())
    }

    /// The fault of the next tag being none of `expected`, nor the end of `parent`.
    #[cold]
    fn misplaced(
        &self,
        expected: &[Slot],
        layout: &Layout,
        parent: Option<&Element<'_>>,
    ) -> XmlError {
        let names = expected.iter().map(|it| format!("<{}>", it.element));
        let mut names: Vec<_> = names.chain(parent.map(|it| format!("</{}>", it.name))).collect();
        let last = names.pop().unwrap_or_default();
        let mut error = self.cursor.unexpected(match names.join(", ") {
            others if others.is_empty() => last,
            others => format!("{others} or {last}"),
        });
        let is_member =
            |found: &str| layout.slots.iter().any(|it| found == format!("<{}>", it.element));
        if let XmlErrorKind::Unexpected { expected, found } = &*error.kind
            && is_member(found)
        {
            let (expected, found) = (expected.clone(), found.clone());
            *error.kind = XmlErrorKind::OutOfOrder { expected, found };
        }
        error
    }

    fn given_member(
        &mut self,
        element: &Element<'_>,
        slot: &Slot,
        fields: &mut Vec<Field>,
    ) -> Result<(), XmlError> {
        let null = || element.error(XmlErrorKind::Null(slot.title.clone()));
        if slot.storage == Storage::Shared {
            let reference = self.shared(element.span.clone(), slot)?;
            self.cursor.leave(element)?;
            fields.push(Field::Shared(reference));
            return (slot.allows_null || reference.is_some()).then_some(()).ok_or_else(null);
        }
        let format = Format { item_name: slot.item_name.as_deref(), is_flat: false };
        fields.push(match slot.storage {
            Storage::Raw => Field::Raw(Value::Null),
            _ => Field::Object(Value::Null),
        });
        let Some(Field::Raw(value) | Field::Object(value)) = fields.last_mut() else {
            unreachable!("it was just added");
        };
        self.formatted(element, &slot.xml_type, format, value)?;
        if !slot.allows_null && matches!(value, Value::Null) {
            return Err(null());
        }
        // A class's element may hold a reference, which a raw member has no reader's number to mark.
        let is_referred_to =
            matches!((&slot.ty, &*value), (Type::Custom(_), Value::ExternalReference(_)));
        if slot.storage == Storage::Raw && (element.has_attributes() || is_referred_to) {
            let is_exact =
                |ty| ty == slot.xml_type || (slot.is_reference && ty == Type::ExternalReference);
            if !value.type_of().is_some_and(is_exact) {
                return Err(XmlError::unexpected(
                    element.span.clone(),
                    &slot.ty,
                    value.type_name(),
                ));
            }
        }
        if slot.storage != Storage::Omitted {
            return Ok(());
        }
        let value = std::mem::take(value);
        fields.pop();
        if let Some(Field::Raw(earlier) | Field::Object(earlier)) =
            slot.repeats.map(|it| &mut fields[it])
        {
            *earlier = value;
        } else {
            self.note_unstored(&slot.title, element.span.clone());
        }
        Ok(())
    }

    fn flat_member(
        &mut self,
        parent: &Element<'_>,
        slot: &Slot,
        format: Format<'_>,
    ) -> Result<Option<Field>, XmlError> {
        if slot.storage == Storage::Shared {
            return Ok(Some(Field::Shared(self.shared(parent.span.clone(), slot)?)));
        }
        if slot.xml_type == Type::Object {
            return Err(
                parent.error(XmlErrorKind::NotData(format!("`{}`, flattened,", slot.title)))
            );
        }
        let mut value = Value::Null;
        self.nested(parent, &slot.xml_type, format, &mut value)?;
        Ok(slot.field(value))
    }

    /// What a member of `parent` holds when it has no element.
    fn default_field(
        &mut self,
        parent: &Element<'_>,
        slot: &Slot,
    ) -> Result<Option<Field>, XmlError> {
        let fail = |error: TypeError| parent.error(error.into());
        match (slot.storage, &slot.initial) {
            (Storage::Omitted, _) => return Ok(None),
            (Storage::Shared, Initial::Zero) => return Ok(Some(Field::Shared(None))),
            (Storage::Shared, _) => {
                return Err(fail(TypeError::UnknownDefault(slot.title.clone())));
            }
            _ => {}
        }
        if let Some(known) = slot.default.get() {
            return Ok(slot.field(known.clone()));
        }
        if self.depth >= MAX_DEPTH {
            return Err(fail(TypeError::TooLarge(slot.title.clone())));
        }
        self.depth += 1;
        let value = match &slot.initial {
            Initial::Zero => self.zero(parent, slot)?,
            Initial::New => self.fresh(parent, &slot.xml_type, false)?,
            Initial::Unknown => None,
            Initial::Xml(content) => Some(self.written_default(slot, content).map_err(fail)?),
        };
        self.depth -= 1;
        let value = value.ok_or_else(|| fail(TypeError::UnknownDefault(slot.title.clone())))?;
        let mut count = 0;
        value.walk(&mut |_| count += 1);
        if count > MAX_INLINE_VALUES {
            return Err(fail(TypeError::TooLarge(slot.title.clone())));
        }
        Ok(slot.field(slot.default.get_or_init(|| value).clone()))
    }

    fn written_default(&self, slot: &Slot, content: &str) -> Result<Value, TypeError> {
        let xml = format!("<Default>{content}</Default>");
        let mut parser = Parser::new(&xml, self.scope.schema);
        parser.depth = self.depth;
        let read = parser.member("Default", &slot.xml_type);
        read.and_then(|value| parser.cursor.finish().map(|()| value)).map_err(|error| match *error
            .kind
        {
            XmlErrorKind::Schema(inner) => inner,
            other => {
                TypeError::BadDefault { member: slot.title.clone(), problem: other.to_string() }
            }
        })
    }

    /// C#'s `default`. A raw class cannot be null, so it is new.
    fn zero(&mut self, parent: &Element<'_>, slot: &Slot) -> Result<Option<Value>, XmlError> {
        match slot.ty.is_value_type() || slot.storage == Storage::Raw {
            true => self.fresh(parent, &slot.xml_type, slot.ty.is_value_type()),
            false => Ok(Some(Value::Null)),
        }
    }

    /// C#'s `new()`, with or without the constructor's work.
    fn fresh(
        &mut self,
        parent: &Element<'_>,
        ty: &Type,
        is_zeroed: bool,
    ) -> Result<Option<Value>, XmlError> {
        Ok(Some(match ty {
            Type::Boolean => false.into(),
            Type::Char => '\0'.into(),
            Type::String => "".into(),
            Type::Curve => Curve {
                pre_loop: CurveLoopType::Constant,
                post_loop: CurveLoopType::Constant,
                keys: Vec::new(),
            }
            .into(),
            Type::Array(item) => Value::array(Items::new((**item).clone())),
            Type::List(item) => Value::list(Items::new((**item).clone())),
            Type::Dictionary(pair) => {
                let [key, value] = (**pair).clone();
                let entries = Vec::new();
                Dictionary { key, value, entries }.into()
            }
            Type::Nullable(inner) => {
                let inner = (**inner).clone();
                Nullable { inner, value: None }.into()
            }
            Type::Enum(ty) => Enum { ty: ty.clone(), number: 0 }.into(),
            Type::Custom(ty) => {
                let (layout, mut fields) = (self.known(parent, ty)?.layout.clone(), Vec::new());
                if layout.is_abstract {
                    return Ok(None);
                }
                for slot in &layout.slots {
                    fields.extend(match slot.storage {
                        Storage::Shared if is_zeroed => Some(Field::Shared(None)),
                        Storage::Raw | Storage::Tagged
                            if is_zeroed && slot.initial != Initial::Zero =>
                        {
                            let mut zeroed = slot.clone();
                            (zeroed.initial, zeroed.default) = (Initial::Zero, Default::default());
                            self.default_field(parent, &zeroed)?
                        }
                        _ => self.default_field(parent, slot)?,
                    });
                }
                Custom { ty: ty.clone(), fields }.into()
            }
            _ => {
                let zeros = ty.plain_len().map(|len| vec![0; len]);
                return Ok(zeros.and_then(|it| Value::from_plain_bytes(ty, &it)));
            }
        }))
    }
}
