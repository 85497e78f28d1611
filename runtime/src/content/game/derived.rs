//! What the code that `#[derive(Asset)]` writes calls. None of it is for games.

use cna_formats::{Field, Type, Value};

use super::types::fits;
pub use super::types::{Member, Storage};
use crate::{Asset, LoadContext, LoadErrorKind};

/// The fields of an instance that have not yet been converted.
pub struct Fields(std::vec::IntoIter<Field>);

impl Fields {
    /// The fields of a value that must be a `T`, which messages call `name`.
    pub fn of<T: Asset>(
        name: &'static str,
        value: Value,
        context: &mut LoadContext<'_>,
    ) -> Result<Self, LoadErrorKind> {
        match (is::<T>(&value, context), value) {
            (true, Value::Custom(instance)) => Ok(Self(instance.fields.into_iter())),
            (_, other) => Err(LoadErrorKind::wrong_type(name, &other)),
        }
    }

    /// Converts the next one.
    pub fn next<T: Asset>(
        &mut self,
        title: &'static str,
        context: &mut LoadContext<'_>,
    ) -> Result<T, LoadErrorKind> {
        let value = match self.0.next() {
            Some(Field::Raw(value) | Field::Object(value)) => value,
            Some(Field::Shared(reference)) => super::shared::as_value(reference),
            None => Value::Null,
        };
        T::from_value(value, context).map_err(|error| match error {
            LoadErrorKind::WrongType { .. } | LoadErrorKind::UnknownMember(..) => {
                LoadErrorKind::Member(title, Box::new(error))
            }
            other => other,
        })
    }
}

/// Whether a value has the type that `T` declares.
pub fn is<T: Asset>(value: &Value, context: &mut LoadContext<'_>) -> bool {
    let types = &mut context.types;
    match (T::declare(types), value) {
        (Type::Custom(own), Value::Custom(it)) => {
            let own = types.entry_of(&own);
            types.entry_of(&it.ty).is_ok_and(|index| own == Ok(index))
        }
        (own, _) => value.type_of().is_some_and(|it| fits(&own.name(), &it.name())),
    }
}

/// The number of a member of the enumeration that messages call `name`.
pub fn number(name: &'static str, value: Value) -> Result<i64, LoadErrorKind> {
    match value {
        Value::Enum(member) => Ok(member.number),
        other => Err(LoadErrorKind::wrong_type(name, &other)),
    }
}
