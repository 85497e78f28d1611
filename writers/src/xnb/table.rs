//! Numbers the readers that a payload needs, in the order that XNA's pipeline does.

use std::collections::HashMap;
use std::sync::Arc;

use cna_formats::xnb::ReaderEntry;
use cna_formats::{Type, TypeName};

use super::output::Output;

/// Numbers this many types by a scan, which beats hashing for the few that most assets have.
pub(super) const SCANNED: usize = 16;

#[derive(Clone)]
pub(super) struct Table<'a> {
    kept: &'a [ReaderEntry],
    added: Vec<String>,
    /// The number of each kept reader, by its name without assemblies.
    kept_numbers: Arc<HashMap<TypeName, usize>>,
    first_numbers: Vec<(Type, usize)>,
    later_numbers: HashMap<Type, usize>,
}

impl<'a> Table<'a> {
    pub fn new(kept: &'a [ReaderEntry]) -> Self {
        // In reverse, so that the first of two equal names wins.
        let kept_numbers = kept.iter().enumerate().rev().filter_map(|(index, entry)| {
            Some((entry.name.parse::<TypeName>().ok()?.without_assemblies(), index + 1))
        });
        Self {
            kept,
            added: Vec::new(),
            kept_numbers: Arc::new(kept_numbers.collect()),
            first_numbers: Vec::new(),
            later_numbers: HashMap::new(),
        }
    }

    /// How many readers there are so far.
    pub fn len(&self) -> usize {
        self.kept.len() + self.added.len()
    }

    /// The number of the type's reader in the table that came with the asset.
    pub fn kept_number(&self, ty: &Type) -> Option<usize> {
        if self.kept.is_empty() {
            return None;
        }
        self.kept_numbers.get(&ty.reader_name().without_assemblies()).copied()
    }

    /// The number of the type's reader. A new one is followed by the readers that it asks the
    /// runtime for, whether or not any value will need them.
    pub fn number(&mut self, ty: &Type) -> usize {
        let first =
            self.first_numbers.iter().find(|(known, _)| known == ty).map(|(_, number)| number);
        if let Some(&number) = first.or_else(|| self.later_numbers.get(ty)) {
            return number;
        }
        let kept = self.kept_number(ty);
        let number = kept.unwrap_or_else(|| {
            self.added.push(ty.reader_name().to_string());
            self.len()
        });
        if self.first_numbers.len() < SCANNED {
            self.first_numbers.push((ty.clone(), number));
        } else {
            self.later_numbers.insert(ty.clone(), number);
        }
        if kept.is_none() {
            let needed =
                if *ty == Type::VertexBuffer { &[Type::VertexDeclaration] } else { ty.arguments() };
            // Neither FNA nor MonoGame has an `ObjectReader`, and no value could use it.
            for ty in needed.iter().filter(|ty| **ty != Type::Object) {
                self.number(ty);
            }
        }
        number
    }

    pub fn write(&self, output: &mut Output<'_>) {
        output.varint(self.len());
        let kept = self.kept.iter().map(|entry| (&entry.name, entry.version));
        for (name, version) in kept.chain(self.added.iter().map(|name| (name, 0))) {
            output.string(name);
            output.plain(version);
        }
    }
}
