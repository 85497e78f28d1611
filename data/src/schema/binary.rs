//! Reads a game's types from compiled files, as XNA's `ReflectiveReader` does.

use std::sync::Arc;

use cna_formats::xnb::{GameReaders, ReadError, ReadErrorKind, Reader};
use cna_formats::{CustomType, Field, Type, TypeName};

use super::{Schema, Storage};

impl GameReaders for Schema {
    fn type_named(&self, name: &TypeName) -> Option<Type> {
        self.game_type(name).ok()
    }

    fn type_read_by(&self, reader: &TypeName) -> Option<Type> {
        self.read_by(reader)
    }

    fn read(&self, ty: &Arc<CustomType>, reader: &mut Reader<'_>) -> Result<Vec<Field>, ReadError> {
        let layout = self
            .layout(ty)
            .map_err(|error| reader.input.error(ReadErrorKind::GameType(error.to_string())))?;
        let mut fields = Vec::with_capacity(layout.slots.len());
        for slot in &layout.slots {
            fields.push(match slot.storage {
                Storage::Omitted => continue,
                Storage::Shared => Field::Shared(reader.shared()?),
                Storage::Raw if slot.is_reference => Field::Raw(reader.external()?.into()),
                Storage::Raw => Field::Raw(reader.raw(&slot.ty)?),
                Storage::Tagged => {
                    let (place, value) = (reader.input.place(), reader.object()?);
                    if !slot.xml_type.accepts(&value) && !slot.ty.accepts(&value) {
                        let kind = ReadErrorKind::WrongType {
                            expected: format!("{} for `{}`", slot.ty, slot.title),
                            found: value.type_name(),
                        };
                        return Err(ReadError::new(place, kind));
                    }
                    Field::Object(value)
                }
            });
        }
        Ok(fields)
    }
}
