//! Decides which members of a type are serialized, and how, by the rules of `ReflectiveReader`.

use std::collections::BTreeSet;

use cna_formats::{Type, TypeName};
use foldhash::HashMap;

use super::bytes::Bytes;
use super::catalogue::Catalogue;
use super::constructor::Instance;
use super::signature::is_struct;
use super::tables::{Row, Table};
use super::{AssemblyError, Result, is_framework};
use crate::Schema;
use crate::schema::definition::{Attributes, Definition, Form, Initial, Key, Member};

// The flags of types.
const INTERFACE: usize = 0x20;
const ABSTRACT: usize = 0x80;
const SEALED: usize = 0x100;
// The flags of fields and methods.
const ACCESS: usize = 0x7;
const PUBLIC: usize = 0x6;
const STATIC: usize = 0x10;
const READ_ONLY: usize = 0x20;
pub(super) const VIRTUAL: usize = 0x40;
const NEW_SLOT: usize = 0x100;

/// The longest chain of base classes that is searched for defaults.
const MAX_ANCESTORS: usize = 64;

/// A type, before the defaults of inherited members are compared.
struct Draft<'a, 'b> {
    definition: Definition,
    /// The field or getter of each member.
    sources: Vec<Row>,
    base: Option<Row>,
    /// `None` if its constructor is beyond understanding.
    instance: Option<Instance<'a, 'b>>,
}

pub(super) fn schema(catalogue: &Catalogue<'_>) -> Result<Schema> {
    let assembly = catalogue.assembly_name()?;
    let (mut drafts, mut own_writers) = (HashMap::default(), BTreeSet::new());
    for ty in catalogue.metadata.rows(Table::TypeDef) {
        if catalogue.attribute(ty, "ContentTypeWriter")?.is_some() {
            let base = catalogue.type_at(catalogue.metadata.link(ty, 3)?, ty)?;
            own_writers.extend(base.arguments.into_iter().next().map(|it| it.name));
        } else if let Some(draft) = draft(catalogue, ty, &assembly)? {
            drafts.insert(ty, draft);
        }
    }
    let in_order = catalogue.metadata.rows(Table::TypeDef).filter_map(|ty| drafts.get(&ty));
    let definitions = in_order.map(|draft| Definition {
        overrides: overrides(draft, &drafts),
        ..draft.definition.clone()
    });
    Ok(Schema::new(definitions, own_writers))
}

/// `None` for a type that cannot be data.
fn draft<'a, 'b>(
    catalogue: &'b Catalogue<'a>,
    ty: Row,
    assembly: &str,
) -> Result<Option<Draft<'a, 'b>>> {
    let metadata = &catalogue.metadata;
    let (flags, name) = (metadata.number(ty, 0)?, catalogue.full_name(ty)?);
    let base_row = Some(metadata.link(ty, 3)?).filter(|row| row.1 != 0);
    let base = base_row.map(|row| catalogue.type_at(row, ty)).transpose()?;
    let form = match base.as_ref().map(|it| it.name.as_str()) {
        _ if name.contains('<') || flags & (ABSTRACT | SEALED) == ABSTRACT | SEALED => {
            return Ok(None);
        }
        _ if flags & INTERFACE != 0 => Form::Interface,
        None | Some("System.MulticastDelegate" | "System.Attribute") => return Ok(None),
        Some("System.Enum") => Form::Enum,
        Some("System.ValueType") => Form::Struct,
        Some(_) => Form::Class,
    };
    let parameters = catalogue.parameters(ty).iter().map(|it| (*it).to_owned());
    let mut draft = Draft {
        definition: Definition::new(form, name, parameters.collect(), assembly.into()),
        sources: Vec::new(),
        base: base_row.map(|row| catalogue.without_arguments(row)).transpose()?,
        instance: None,
    };
    let definition = &mut draft.definition;
    definition.is_from_assembly = true;
    // An enumeration inside a generic class is generic too, which a schema cannot say.
    let is_nameable = form != Form::Enum && definition.name.contains('`');
    if !definition.parameters.is_empty() && !is_nameable {
        return Ok(None);
    }
    if form == Form::Enum {
        return Ok(enumeration(catalogue, ty, definition)?.map(|()| draft));
    }
    definition.base = base.filter(|it| form == Form::Class && it.name != "System.Object");
    definition.attributes = type_attributes(catalogue, ty)?;
    if form == Form::Class && flags & ABSTRACT != 0 {
        definition.attributes.insert(Key::Abstract, String::new());
    }
    let properties = catalogue.properties(ty)?.into_iter().map(|it| property(catalogue, ty, it));
    let fields = metadata.run(ty, 4)?.map(|it| field(catalogue, ty, it));
    let members = properties.chain(fields).filter_map(Result::transpose);
    (definition.members, draft.sources) = members.collect::<Result<_>>()?;
    if form != Form::Interface {
        draft.instance = Instance::new(catalogue, ty, form == Form::Struct);
    }
    for (member, source) in definition.members.iter_mut().zip(&draft.sources) {
        let initial = draft.instance.as_ref().map(|it| it.initial(*source, &member.ty));
        member.initial = initial.filter(|it| *it != Initial::Zero && is_stored(member));
    }
    if draft.instance.is_none() && form != Form::Interface {
        definition.attributes.insert(Key::UnknownDefaults, String::new());
    }
    Ok(Some(draft))
}

fn is_stored(member: &Member) -> bool {
    !member.attributes.contains_key(&Key::XmlOnly)
}

/// The inherited members that this class's constructor leaves otherwise than its base's.
fn overrides(
    draft: &Draft<'_, '_>,
    drafts: &HashMap<Row, Draft<'_, '_>>,
) -> Vec<(String, Initial)> {
    let base_of = |it: &Draft<'_, '_>| drafts.get(&it.base?);
    let (Some(instance), Some(base)) = (&draft.instance, base_of(draft)) else {
        return Vec::new();
    };
    let ancestors = std::iter::successors(Some(base), |it| base_of(it)).take(MAX_ANCESTORS);
    let members = ancestors.flat_map(|it| it.definition.members.iter().zip(&it.sources));
    let changed = members.filter(|it| is_stored(it.0)).filter_map(|(member, source)| {
        let before = base.instance.as_ref().map(|it| it.initial(*source, &member.ty));
        let now = instance.initial(*source, &member.ty);
        (now != before.unwrap_or(Initial::Unknown)).then(|| (member.name.clone(), now))
    });
    changed.collect()
}

/// `None` if it is not stored as an integer.
fn enumeration(
    catalogue: &Catalogue<'_>,
    ty: Row,
    definition: &mut Definition,
) -> Result<Option<()>> {
    let (metadata, mut underlying, mut constants) = (&catalogue.metadata, None, Vec::new());
    for field in metadata.run(ty, 4)? {
        match catalogue.constants.get(&field) {
            Some(row) => constants.push((metadata.string(field, 1)?, metadata.blob(*row, 2)?)),
            None => underlying = Some(catalogue.type_in(metadata.blob(field, 2)?.from(1)?, ty)?),
        }
    }
    let integer = underlying.as_ref().and_then(|it| Type::from_name(it, &mut |_| None));
    let Some(integer) = integer.filter(Type::is_integer) else {
        return Ok(None);
    };
    for (name, mut bytes) in constants {
        let number = match integer {
            Type::Byte => bytes.plain::<u8>()?.into(),
            Type::SByte => bytes.plain::<i8>()?.into(),
            Type::Int16 => bytes.plain::<i16>()?.into(),
            Type::UInt16 => bytes.plain::<u16>()?.into(),
            Type::Int32 => bytes.plain::<i32>()?.into(),
            Type::UInt32 => bytes.plain::<u32>()?.into(),
            _ => bytes.plain()?,
        };
        definition.constants.push((name.into(), number));
    }
    definition.base = underlying.filter(|_| integer != Type::Int32);
    Ok(Some(()))
}

fn property(catalogue: &Catalogue<'_>, ty: Row, row: Row) -> Result<Option<(Member, Row)>> {
    let metadata = &catalogue.metadata;
    let accessors = catalogue.accessors.get(&row).copied().unwrap_or_default();
    let Some(getter) = accessors.getter else {
        return Ok(None);
    };
    let (flags, mut signature) = (metadata.number(getter, 2)?, metadata.blob(row, 2)?.from(1)?);
    let is_indexer = signature.compressed()? > 0;
    let is_override = flags & (VIRTUAL | NEW_SLOT) == VIRTUAL;
    if is_indexer || (is_override && accessors.setter.is_none()) || flags & STATIC != 0 {
        return Ok(None);
    }
    let setter = accessors.setter.map(|it| metadata.number(it, 2)).transpose()?;
    let mut unmarked = (flags & ACCESS == PUBLIC).then(Attributes::new);
    if setter.is_some_and(|it| it & ACCESS != PUBLIC) {
        // MGCB passes over it in XML, then stores whatever the constructor put there.
        let marked = [(Key::MonoGameOnly, String::new())].into();
        unmarked = unmarked.filter(|_| !is_override).and(Some(marked));
    }
    let member_type = catalogue.type_in(signature, ty)?;
    if setter.is_none() {
        let marked = [(Key::GetOnly, String::new())].into();
        unmarked = unmarked
            .filter(|_| !is_struct(signature) && might_be_filled(&member_type))
            .and(Some(marked));
    }
    let mut member = member(catalogue, row, member_type, unmarked)?;
    // The class that first declares a property stores it, but MGCB reads its element again.
    if let Some(member) = member.as_mut().filter(|_| is_override) {
        member
            .attributes
            .retain(|key, _| matches!(key, Key::ElementName | Key::CollectionItemName));
        member.attributes.insert(Key::XmlOnly, String::new());
    }
    Ok(member.map(|it| (it, getter)))
}

/// The schema decides for a game's own types, which may be in another assembly.
fn might_be_filled(ty: &TypeName) -> bool {
    let filled = [
        "System.Collections.Generic.List`1",
        "System.Collections.Generic.Dictionary`2",
        "System.Object",
    ];
    ty.array_ranks.is_empty() && (filled.contains(&&*ty.name) || !is_framework(&ty.name))
}

fn field(catalogue: &Catalogue<'_>, ty: Row, row: Row) -> Result<Option<(Member, Row)>> {
    let flags = catalogue.metadata.number(row, 0)?;
    if flags & STATIC != 0 {
        return Ok(None);
    }
    // MGCB reads the element of a read-only field, but no runtime's reader has a place for it.
    let read_only = (flags & READ_ONLY != 0).then(|| (Key::XmlOnly, String::new()));
    let unmarked = (flags & ACCESS == PUBLIC).then(|| read_only.into_iter().collect());
    let member_type = catalogue.type_in(catalogue.metadata.blob(row, 2)?.from(1)?, ty)?;
    Ok(member(catalogue, row, member_type, unmarked)?.map(|it| (it, row)))
}

/// `unmarked` is what becomes of the field or property if it has no attribute.
fn member(
    catalogue: &Catalogue<'_>,
    row: Row,
    ty: TypeName,
    unmarked: Option<Attributes>,
) -> Result<Option<Member>> {
    if catalogue.attribute(row, "ContentSerializerIgnore")?.is_some() {
        return Ok(None);
    }
    let marked = catalogue.attribute(row, "ContentSerializer")?.map(named_arguments);
    let name = catalogue.metadata.string(row, 1)?.into();
    Ok(marked.transpose()?.or(unmarked).map(|attributes| Member {
        name,
        ty,
        attributes,
        initial: None,
    }))
}

/// The arguments of a `ContentSerializerAttribute` (II.23.3).
fn named_arguments(mut bytes: Bytes<'_>) -> Result<Attributes> {
    const BOOLEAN: u8 = 0x02;
    const STRING: u8 = 0x0E;
    let mut attributes = Attributes::new();
    for _ in 0..bytes.plain::<u16>()? {
        let [_, ty] = bytes.plain::<[u8; 2]>()?;
        let name = text(&mut bytes)?;
        let (key, value) = match ty {
            BOOLEAN => match (name, bytes.byte()? != 0) {
                ("Optional", true) => (Key::Optional, ""),
                ("FlattenContent", true) => (Key::FlattenContent, ""),
                ("SharedResource", true) => (Key::SharedResource, ""),
                ("AllowNull", false) => (Key::NotNull, ""),
                _ => continue,
            },
            STRING => match (name, text(&mut bytes)?) {
                (_, "") => continue,
                ("ElementName", value) => (Key::ElementName, value),
                ("CollectionItemName", value) => (Key::CollectionItemName, value),
                _ => continue,
            },
            _ => {
                return Err(AssemblyError::Damaged(
                    "an attribute has an argument of no known type",
                ));
            }
        };
        attributes.insert(key, value.into());
    }
    Ok(attributes)
}

fn type_attributes(catalogue: &Catalogue<'_>, ty: Row) -> Result<Attributes> {
    let mut attributes = Attributes::new();
    for key in [Key::RuntimeType, Key::CollectionItemName, Key::TypeVersion] {
        if let Some(mut bytes) =
            catalogue.attribute(ty, &format!("ContentSerializer{}", key.name()))?
        {
            let value = match key {
                Key::TypeVersion => bytes.plain::<i32>()?.to_string(),
                _ => text(&mut bytes)?.into(),
            };
            attributes.insert(key, value);
        }
    }
    Ok(attributes)
}

/// A string argument. Null is empty.
fn text<'a>(bytes: &mut Bytes<'a>) -> Result<&'a str> {
    match bytes.0.first() {
        Some(0xFF) => bytes.take(1).map(|_| ""),
        _ => bytes.counted()?.utf8(),
    }
}
