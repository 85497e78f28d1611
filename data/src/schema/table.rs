//! Lists the readers that an asset with a game's types needs, in the order that XNA does.
//!
//! A `ReflectiveReader` asks for the reader of every member before it reads anything, so the table
//! must hold those even where no value has their type.

use std::sync::Arc;

use cna_formats::xnb::{MAX_DEPTH, ReaderEntry};
use cna_formats::{CustomType, Field, Items, Target, Type, Value};
use foldhash::{HashMap, HashSet};

use super::resolve::address;
use super::{Schema, Storage, TypeError};
use crate::shape;

/// A generic type can name ever larger ones. Real assets need a few hundred at most.
pub(super) const MAX_READERS: usize = 10_000;

struct Table<'a> {
    schema: &'a Schema,
    entries: Vec<ReaderEntry>,
    listed: HashSet<Type>,
    /// Spares the hashing of a long name for each instance.
    listed_addresses: HashSet<usize>,
    closed: HashMap<usize, bool>,
}

impl Schema {
    /// The table of readers for these values: an asset's root, then its shared resources. It is
    /// empty if they need no class or struct of the game's, since the writer then makes the same.
    pub fn readers<'a>(
        &self,
        values: impl IntoIterator<Item = &'a Value>,
    ) -> Result<Vec<ReaderEntry>, TypeError> {
        let mut table = Table {
            schema: self,
            entries: Vec::new(),
            listed: HashSet::default(),
            listed_addresses: HashSet::default(),
            closed: HashMap::default(),
        };
        values.into_iter().try_for_each(|it| table.tagged(it))?;
        if !table.listed.iter().any(|it| matches!(it, Type::Custom(_))) {
            table.entries.clear();
        }
        Ok(table.entries)
    }
}

impl Table<'_> {
    fn tagged(&mut self, value: &Value) -> Result<(), TypeError> {
        let is_listed =
            matches!(value, Value::Custom(it) if !self.listed_addresses.insert(address(&it.ty)));
        if !is_listed && let Some(ty) = value.type_of() {
            self.list(ty)?;
        }
        self.inside(value)
    }

    /// A game's own reader finds the readers of its raw parts by their types.
    fn raw(&mut self, value: &Value) -> Result<(), TypeError> {
        use Value::*;
        match value {
            Custom(_) | Array(_) | List(_) | Dictionary(_) => self.tagged(value),
            Nullable(it) => it.value.iter().try_for_each(|it| self.raw(it)),
            _ => Ok(()),
        }
    }

    fn element(&mut self, ty: &Type, value: &Value) -> Result<(), TypeError> {
        match (ty, value) {
            // The collection's reader has listed that of its elements.
            (Type::String, Value::String(_)) => Ok(()),
            _ if ty.is_value_type() => self.raw(value),
            _ => self.tagged(value),
        }
    }

    fn inside(&mut self, value: &Value) -> Result<(), TypeError> {
        match value {
            Value::Array(items) | Value::List(items) => match &**items {
                Items::Values(ty, items) => items.iter().try_for_each(|it| self.element(ty, it)),
                _ => Ok(()),
            },
            Value::Dictionary(it) => it.entries.iter().try_for_each(|(key, value)| {
                self.element(&it.key, key)?;
                self.element(&it.value, value)
            }),
            Value::Nullable(_) => self.raw(value),
            Value::Model(model) => {
                // For the names of its bones.
                self.list(Type::String)?;
                for mesh in &model.meshes {
                    self.tagged(&mesh.tag)?;
                    mesh.parts.iter().try_for_each(|it| self.tagged(&it.tag))?;
                }
                self.tagged(&model.tag)
            }
            Value::Custom(it) if self.is_closed(&it.ty, 0)? => Ok(()),
            Value::Custom(it) => it.fields.iter().try_for_each(|field| match field {
                Field::Raw(value) => self.raw(value),
                Field::Object(value) => self.tagged(value),
                Field::Shared(_) => Ok(()),
            }),
            _ => Ok(()),
        }
    }

    /// Whether listing this type lists all that its instances can need, as it does unless they may
    /// hold a derived class, a reference or a reader of the game's own.
    fn is_closed(&mut self, ty: &Arc<CustomType>, depth: usize) -> Result<bool, TypeError> {
        if let Some(known) = self.closed.get(&address(ty)) {
            return Ok(*known);
        }
        let layout = self.schema.layout(ty)?;
        let mut pending: Vec<_> = layout.slots.iter().map(|it| &it.xml_type).collect();
        let mut is_closed = layout.is_reflective && layout.ancestors.is_empty();
        // A struct may hold a list of itself.
        self.closed.insert(address(ty), false);
        while is_closed && let Some(part) = pending.pop() {
            pending.extend(part.arguments());
            is_closed = match part {
                Type::Custom(inner) => {
                    inner.is_value_type && depth < MAX_DEPTH && self.is_closed(inner, depth + 1)?
                }
                _ => *part != Type::Object && !shape::is_asset(part),
            };
        }
        self.closed.insert(address(ty), is_closed);
        Ok(is_closed)
    }

    /// Adds a type's reader, then depth first the readers that it asks for.
    fn list(&mut self, ty: Type) -> Result<(), TypeError> {
        if self.listed.contains(&ty) {
            return Ok(());
        }
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if !self.listed.insert(ty.clone()) {
                continue;
            }
            if self.listed.len() > MAX_READERS {
                return Err(TypeError::TooManyReaders);
            }
            let (mut name, mut version, first) = (ty.reader_name(), 0, pending.len());
            match &ty {
                Type::Custom(custom) => {
                    let layout = self.schema.layout(custom)?;
                    version = layout.version;
                    pending.extend(layout.ancestors.first().cloned());
                    let own = layout.slots[layout.inherited..].iter();
                    for slot in
                        own.filter(|it| layout.is_reflective && it.storage != Storage::Omitted)
                    {
                        pending.extend(slot.is_reference.then_some(Type::ExternalReference));
                        pending.push(slot.ty.clone());
                    }
                    if !layout.is_reflective {
                        pending.extend_from_slice(&layout.arguments);
                    }
                }
                Type::VertexBuffer => pending.push(Type::VertexDeclaration),
                // Only XNA has an `ObjectReader`.
                Type::Object if self.schema.target != Target::Xna => {
                    name = ty.name().reflective_reader()
                }
                _ => {
                    pending.extend(ty.arguments().iter().filter(|it| **it != Type::Object).cloned())
                }
            }
            pending[first..].reverse();
            let name = name.to_string();
            self.entries.push(ReaderEntry { name, version });
        }
        Ok(())
    }
}
