//! Reads a document: its sections, and the IDs that tie them together.

mod cursor;
mod game;
mod keys;
mod parallel;
mod stock;
mod values;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use cna_formats::{CustomType, EnumType, ExternalReference, SharedReference, Type};

use cursor::{Cursor, Element};
use stock::Stock;

use crate::names::Scope;
use crate::schema::{Layout, Slot};
use crate::{Document, ExternalFile, Schema, XmlError, XmlErrorKind};

/// Whether a document's root element is `XnaContent`. Nothing after that element's tag is looked at.
pub fn is_xna_content(text: &str) -> bool {
    use quick_xml::events::Event;
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return tag.name().0 == "XnaContent",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// Reads a document that holds only built-in types.
pub fn parse(text: &str) -> Result<Document, XmlError> {
    parse_with(text, &Schema::default())
}

/// Reads a document that may hold a game's own types.
pub fn parse_with(text: &str, schema: &Schema) -> Result<Document, XmlError> {
    Parser::new(text, schema).document()
}

/// The state of reading one document: XNA's `IntermediateReader`.
struct Parser<'a> {
    cursor: Cursor<'a>,
    scope: Arc<Scope<'a>>,
    /// What each `Type` attribute so far has meant.
    types: HashMap<String, Type>,
    /// The game's classes and structs so far, by their addresses.
    customs: foldhash::HashMap<usize, KnownCustom>,
    /// The enumerations so far, by their addresses.
    enums: foldhash::HashMap<usize, KnownEnum<'a>>,
    /// The whole document, of which the cursor may have only a piece.
    whole: &'a str,
    is_piece: bool,
    ids: Arc<OnceLock<Result<Ids, XmlError>>>,
    /// Each resource that a member names, with that member's type and first place.
    expected: foldhash::HashMap<(usize, Type), Range<usize>>,
    unstored: Vec<(String, Range<usize>)>,
    /// Room for the bytes of one flat value.
    scratch: Vec<u8>,
    depth: usize,
}

/// What instances of a type need, without the schema's lock or a count that other threads change.
struct KnownCustom {
    #[expect(clippy::redundant_allocation, reason = "the outer count is this thread's alone")]
    layout: Arc<Arc<Layout>>,
    ty: Stock<CustomType>,
}

/// The same for the values of an enumeration.
struct KnownEnum<'a> {
    members: &'a [(String, i64)],
    ty: Stock<EnumType>,
}

/// The two sections that follow the asset. They are looked through when an ID is first met, so
/// that no value needs patching afterwards.
#[derive(Default)]
struct Ids {
    resources: HashMap<String, usize>,
    external: HashMap<String, usize>,
    files: Vec<ExternalFile>,
}

impl Ids {
    fn find(source: &str) -> Result<Self, XmlError> {
        let (mut cursor, mut ids) = (Cursor::new(source), Self::default());
        cursor.child("XnaContent")?;
        for section in ["Enums", "Asset"] {
            if cursor.optional_child(section)?.is_some() {
                cursor.skip_element()?;
            }
        }
        if let Some(section) = cursor.optional_child("Resources")? {
            while let Some(resource) = cursor.item("Resource")? {
                number(&mut ids.resources, &resource)?;
                cursor.skip_element()?;
            }
            cursor.leave(&section)?;
        }
        if let Some(section) = cursor.optional_child("ExternalReferences")? {
            while let Some(reference) = cursor.item("ExternalReference")? {
                number(&mut ids.external, &reference)?;
                let text = cursor.text()?;
                ids.files
                    .push(ExternalFile { path: text.text.trim_ascii().into(), span: text.span });
                cursor.leave(&reference)?;
            }
            cursor.leave(&section)?;
        }
        Ok(ids)
    }
}

fn number(numbers: &mut HashMap<String, usize>, element: &Element<'_>) -> Result<(), XmlError> {
    match numbers.insert(element.required("ID")?.into(), numbers.len()) {
        None => Ok(()),
        Some(_) => Err(element.error(XmlErrorKind::Repeated("ID"))),
    }
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, schema: &'a Schema) -> Self {
        Self {
            cursor: Cursor::new(text),
            scope: Arc::new(Scope { prefixes: HashMap::new(), declared: HashMap::new(), schema }),
            types: HashMap::new(),
            customs: Default::default(),
            enums: Default::default(),
            whole: text,
            is_piece: false,
            ids: Arc::default(),
            expected: Default::default(),
            unstored: Vec::new(),
            scratch: Vec::new(),
            depth: 0,
        }
    }

    /// A parser for some of the children of the present element.
    fn for_piece(&self, piece: Range<usize>) -> Self {
        Self {
            cursor: Cursor::starting_at(&self.whole[..piece.end], piece.start),
            scope: self.scope.clone(),
            is_piece: true,
            ids: self.ids.clone(),
            depth: self.depth,
            ..Self::new(self.whole, self.scope.schema)
        }
    }

    fn note_unstored(&mut self, member: &str, span: Range<usize>) {
        if !self.unstored.iter().any(|(known, _)| known == member) {
            self.unstored.push((member.into(), span));
        }
    }

    fn document(mut self) -> Result<Document, XmlError> {
        let content = self.cursor.child("XnaContent")?;
        for attribute in content.attributes() {
            let (name, namespace) = attribute?;
            if let Some(prefix) = name.strip_prefix("xmlns:") {
                Arc::make_mut(&mut self.scope).prefixes.insert(prefix.into(), namespace.into());
            }
        }
        self.declared_enums()?;
        let root = self.member("Asset", &Type::Object)?;
        let mut shared = Vec::new();
        if let Some(section) = self.cursor.optional_child("Resources")? {
            while let Some(resource) = self.cursor.item("Resource")? {
                shared.push(self.value(&resource, &Type::Object)?);
            }
            self.cursor.leave(&section)?;
        }
        let mut external = Vec::new();
        if self.cursor.optional_child("ExternalReferences")?.is_some() {
            external = self.ids()?.files.clone();
            self.cursor.skip_element()?;
        }
        self.cursor.leave(&content)?;
        self.cursor.finish()?;
        let mut expected: Vec<_> = std::mem::take(&mut self.expected).into_iter().collect();
        expected.sort_unstable_by_key(|(_, span)| span.start);
        for ((index, declared), span) in expected {
            if !self.can_hold(&content, &declared, &shared[index])? {
                return Err(XmlError::unexpected(span, declared, shared[index].type_name()));
            }
        }
        Ok(Document { root, shared, external, unstored: self.unstored })
    }

    fn declared_enums(&mut self) -> Result<(), XmlError> {
        let Some(section) = self.cursor.optional_child("Enums")? else {
            return Ok(());
        };
        while let Some(element) = self.cursor.item("Enum")? {
            let (name, underlying) =
                (element.required("Name")?, self.resolve(&element, &element.required("Type")?)?);
            if !underlying.is_integer() {
                return Err(XmlError::unexpected(element.span, "an integer type", underlying));
            }
            let name = name
                .parse()
                .map_err(|_| element.error(XmlErrorKind::UnknownType(name.to_string())))?;
            let ty = Type::Enum(Arc::new(EnumType { name, underlying }));
            Arc::make_mut(&mut self.scope).declared.insert(element.required("ID")?.into(), ty);
            self.cursor.leave(&element)?;
        }
        self.cursor.leave(&section)
    }

    fn resolve(&mut self, element: &Element<'_>, name: &str) -> Result<Type, XmlError> {
        if let Some(known) = self.types.get(name) {
            return Ok(known.clone());
        }
        let ty = self.scope.resolve(name).map_err(|kind| element.error(kind))?;
        self.types.insert(name.into(), ty.clone());
        Ok(ty)
    }

    fn ids(&self) -> Result<&Ids, XmlError> {
        let ids = self.ids.get_or_init(|| Ids::find(self.whole));
        ids.as_ref().map_err(Clone::clone)
    }

    /// Reads the ID of a shared resource, or nothing, for the member at `span`.
    fn shared(&mut self, span: Range<usize>, slot: &Slot) -> Result<SharedReference, XmlError> {
        let reference = self.id(|ids| &ids.resources)?;
        if let Some(index) = reference {
            self.expected.entry((index, slot.xml_type.clone())).or_insert(span);
        }
        Ok(reference)
    }

    fn external(&mut self) -> Result<ExternalReference, XmlError> {
        let Some(element) = self.cursor.optional_child("Reference")? else {
            return Ok(ExternalReference::default());
        };
        let index = self.id(|ids| &ids.external)?;
        self.cursor.leave(&element)?;
        Ok(match index {
            Some(index) => ExternalReference(self.ids()?.files[index].asset().into()),
            None => ExternalReference::default(),
        })
    }

    fn id(
        &mut self,
        table: fn(&Ids) -> &HashMap<String, usize>,
    ) -> Result<Option<usize>, XmlError> {
        let text = self.cursor.text()?;
        let id = text.text.trim_ascii();
        if id.is_empty() {
            return Ok(None);
        }
        let index = table(self.ids()?).get(id).copied();
        index
            .map(Some)
            .ok_or_else(|| XmlError::new(text.span.clone(), XmlErrorKind::UnknownId(id.into())))
    }
}
