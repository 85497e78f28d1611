//! Writes a game's own types as elements.

use cna_formats::{Custom, Field, Type, Value};

use super::{Printer, Written};
use crate::WriteError;
use crate::schema::Storage;
use crate::shape::Format;

impl Printer<'_> {
    /// Writes the members of an instance as children of the present element.
    pub(super) fn instance(&mut self, instance: &Custom, format: Format<'_>) -> Written {
        let layout = self.schema.layout(&instance.ty)?;
        let slots = || layout.slots.iter().filter(|it| it.storage != Storage::Omitted);
        let mismatch =
            || WriteError::NotData(format!("a {} unlike the schema's", instance.ty.name.name));
        if slots().count() != instance.fields.len() {
            return Err(mismatch());
        }
        for (slot, field) in slots().zip(&instance.fields) {
            let format = slot.format(&layout, format);
            match (field, slot.storage) {
                (Field::Shared(reference), Storage::Shared) if slot.is_flat => {
                    self.shared(*reference)?
                }
                (Field::Shared(reference), Storage::Shared) => {
                    self.element(&slot.element, &[], |it| it.shared(*reference))?;
                }
                (Field::Raw(value), Storage::Raw) | (Field::Object(value), Storage::Tagged) => {
                    if !slot.is_flat {
                        self.value(&slot.element, None, &slot.xml_type, value, format)?;
                    } else if fits_without_attributes(&slot.xml_type, value) {
                        self.content(&slot.xml_type, value, format)?;
                    } else {
                        let what =
                            format!("a {} as the flattened `{}`", value.type_name(), slot.title);
                        return Err(WriteError::NotData(what));
                    }
                }
                _ => return Err(mismatch()),
            }
        }
        Ok(())
    }
}

fn fits_without_attributes(declared: &Type, value: &Value) -> bool {
    match value {
        Value::Nullable(it) if it.value.is_none() => false,
        Value::ExternalReference(_) => crate::shape::is_asset(declared),
        _ => value.type_of().as_ref() == Some(declared),
    }
}
