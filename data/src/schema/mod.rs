//! Descriptions of a game's own types. `docs/game-data.md` has the text format.
//!
//! A [`Definition`] is a type as the text declares it, with its names unresolved, so that one
//! unknown name spoils only the types that need it. A [`Layout`] is one closed type, worked out
//! when it is first used.

mod binary;
pub(crate) mod definition;
mod error;
pub(crate) mod files;
mod layout;
mod parse;
mod print;
mod resolve;
mod spelling;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use cna_formats::Target;

use definition::Definition;
pub(crate) use error::HOW_TO_SUPPLY;
pub use error::{SchemaError, TypeError};
pub(crate) use layout::{Layout, MAX_INLINE_VALUES, Slot, Storage};
pub(crate) use resolve::address;

/// The extension of schema files.
pub const SCHEMA_EXTENSION: &str = "cnaschema";

/// The number on a schema's first line.
const VERSION: &str = "1";

/// A game's own classes, structs and enumerations. The default has none.
///
/// It parses from a schema file's text and displays as that text. As a
/// [`GameReaders`](cna_formats::xnb::GameReaders) it reads compiled files.
///
/// ```
/// let schema: cna_data::Schema = r#"
///     schema 1;
///     assembly "Game";
///     class Game.Level { string Name; [Optional] int Lives = 3; }
/// "#.parse()?;
/// let xml = r#"<XnaContent><Asset Type="Game.Level"><Name>One</Name></Asset></XnaContent>"#;
/// let level = cna_data::parse_with(xml, &schema)?;
/// assert!(cna_data::write_with(&level.root, &[], &schema)?.contains("<Lives>3</Lives>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Schema {
    definitions: BTreeMap<String, Definition>,
    /// The types that the game compiles with a `ContentTypeWriter` of its own.
    own_writers: BTreeSet<String>,
    target: Target,
    resolved: Mutex<resolve::Resolved>,
}

impl Schema {
    pub(crate) fn new(
        definitions: impl IntoIterator<Item = Definition>,
        own_writers: BTreeSet<String>,
    ) -> Self {
        let named = definitions.into_iter().map(|it| (it.name.clone(), it));
        Self {
            definitions: named.collect(),
            own_writers,
            target: Target::default(),
            resolved: Mutex::default(),
        }
    }

    /// The same types as `target` stores them; a schema starts out as FNA's. MonoGame also stores
    /// properties whose setters are not public, and XNA has a reader of its own for `object`.
    #[must_use]
    pub fn for_target(&self, target: Target) -> Self {
        Self {
            definitions: self.definitions.clone(),
            own_writers: self.own_writers.clone(),
            target,
            resolved: Mutex::default(),
        }
    }

    /// How many types it describes.
    pub fn len(&self) -> usize {
        self.definitions.len()
    }

    /// Whether it describes no type.
    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty()
    }

    /// Adds the types of `weaker` that this schema does not describe itself.
    fn fall_back_on(self, weaker: Self) -> Self {
        let mut own_writers = weaker.own_writers;
        own_writers.retain(|name| {
            let own = self.definitions.get(name);
            own.is_none_or(|it| it.is_from_assembly)
        });
        own_writers.extend(self.own_writers);
        let weaker = weaker.definitions.into_values();
        Self::new(weaker.chain(self.definitions.into_values()), own_writers)
    }

    /// A type that both describe, and differently.
    fn disagreement(&self, other: &Self) -> Option<&str> {
        let differs =
            |own: &&Definition| other.definitions.get(&own.name).is_some_and(|it| it != *own);
        Some(&self.definitions.values().find(differs)?.name)
    }
}
