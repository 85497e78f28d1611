//! Works out what one closed type is made of.

use std::sync::OnceLock;

use cna_formats::{Field, Target, Type, TypeName, Value};

use super::definition::{Definition, Form, Initial, Key, Member};
use super::print::type_name;
use super::resolve::contradictory;
use super::{Schema, TypeError};
use crate::names::{MAX_NAME_PARTS, REFERENCE};
use crate::shape::{self, Format};

/// The most values in one instance, outside its collections and the objects that it refers to.
/// Structs cost no input of their own, so this bounds what a few bytes can be made to allocate.
pub(crate) const MAX_INLINE_VALUES: usize = 10_000;
/// The longest chain of base classes and structs inside structs.
const MAX_INLINE_DEPTH: usize = 64;

/// How a compiled file stores a member.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Raw,
    Tagged,
    Shared,
    Omitted,
}

/// One member of a closed type.
#[derive(Debug, Clone)]
pub(crate) struct Slot {
    /// Its class and its own name, for messages.
    pub title: String,
    name: String,
    pub element: String,
    pub item_name: Option<String>,
    /// The type that the game sees.
    pub ty: Type,
    /// The type that its element has without a `Type` attribute.
    pub xml_type: Type,
    pub is_reference: bool,
    pub storage: Storage,
    pub is_optional: bool,
    pub is_flat: bool,
    pub allows_null: bool,
    /// Whether it is the collection that its class derives from.
    pub is_base: bool,
    /// The index of the inherited field that it gives a value to, being stored nowhere itself.
    pub repeats: Option<usize>,
    pub initial: Initial,
    /// `initial` as a value, once one has been needed.
    pub default: OnceLock<Value>,
}

impl Slot {
    /// How its content is laid out in an instance of `owner` that has the format `outer`.
    pub fn format<'a>(&'a self, owner: &'a Layout, outer: Format<'a>) -> Format<'a> {
        let item_name = match self.is_base {
            true => outer.item_name.or(owner.item_name.as_deref()),
            false => self.item_name.as_deref(),
        };
        let is_flat = self.is_flat;
        Format { item_name, is_flat }
    }

    /// A value as this member stores it, if it does so in place.
    pub fn field(&self, value: Value) -> Option<Field> {
        match self.storage {
            Storage::Raw => Some(Field::Raw(value)),
            Storage::Tagged => Some(Field::Object(value)),
            Storage::Shared | Storage::Omitted => None,
        }
    }
}

/// One closed class, struct or interface.
#[derive(Debug)]
pub(crate) struct Layout {
    /// The inherited ones first.
    pub slots: Vec<Slot>,
    pub inherited: usize,
    /// The base class, its base class, and so on.
    pub ancestors: Vec<Type>,
    pub arguments: Vec<Type>,
    pub item_name: Option<String>,
    pub version: i32,
    pub is_abstract: bool,
    pub is_interface: bool,
    pub is_reflective: bool,
    /// Whether a `Reference` child would be no member of its own.
    pub may_be_referred_to: bool,
    inline_values: usize,
}

/// Lays out the closed type `name`.
pub(super) struct Builder<'a> {
    pub schema: &'a Schema,
    pub definition: &'a Definition,
    pub name: &'a TypeName,
    pub depth: usize,
}

impl Builder<'_> {
    pub fn layout(&self) -> Result<Layout, TypeError> {
        let (definition, title) = (self.definition, type_name(self.name));
        let attribute = |key| definition.attributes.get(&key);
        let is_reflective = attribute(Key::Reader).is_none();
        if is_reflective && self.schema.own_writers.contains(&definition.name) {
            return Err(TypeError::OwnWriter(title));
        }
        if self.depth == MAX_INLINE_DEPTH {
            return Err(TypeError::TooLarge(title));
        }
        let version = attribute(Key::TypeVersion).map_or(Ok(0), |it| it.parse());
        let arguments = self.name.arguments.iter().map(|it| self.schema.resolve(it));
        let mut layout = Layout {
            slots: Vec::new(),
            inherited: 0,
            ancestors: Vec::new(),
            arguments: arguments.collect::<Result<_, _>>()?,
            item_name: attribute(Key::CollectionItemName)
                .map(|it| xml_name(it, &title))
                .transpose()?,
            version: version
                .map_err(|_| contradictory(&title, "has a TypeVersion that is no number"))?,
            is_abstract: attribute(Key::Abstract).is_some() || definition.form == Form::Interface,
            is_interface: definition.form == Form::Interface,
            is_reflective,
            may_be_referred_to: false,
            inline_values: 0,
        };
        if let Some(base) = &definition.base {
            self.inherit(&mut layout, self.resolve(base, &title)?.0, &title)?;
        }
        let unsaid = attribute(Key::UnknownDefaults).map_or(Initial::Zero, |_| Initial::Unknown);
        for slot in layout.slots.iter_mut().filter(|it| !it.is_base) {
            let given = definition.overrides.iter().find(|(name, _)| *name == slot.name);
            let given = given.map(|(_, initial)| initial);
            if let Some(initial) = given.or((unsaid == Initial::Unknown).then_some(&unsaid)) {
                (slot.initial, slot.default) = (initial.clone(), OnceLock::new());
            }
        }
        for (name, _) in &definition.overrides {
            if !definition.is_from_assembly && !self.inherits(name) {
                return Err(contradictory(&format!("{title}.{name}"), "is not inherited"));
            }
        }
        layout.inherited = layout.slots.len();
        for member in &definition.members {
            let Some(mut slot) = self.slot(member, &title, &unsaid)? else {
                continue;
            };
            if slot.storage == Storage::Omitted {
                let inherited = layout.slots[..layout.inherited].iter();
                let mut stored = inherited.filter(|it| it.storage != Storage::Omitted);
                slot.repeats = stored.position(|it| {
                    it.name == slot.name && it.ty == slot.ty && it.storage != Storage::Shared
                });
            }
            layout.inline_values += 1;
            if let Type::Custom(ty) = &slot.ty
                && (slot.storage == Storage::Raw || slot.is_flat)
            {
                layout.inline_values += self.schema.layout_at(ty, self.depth + 1)?.inline_values;
            }
            if layout.inline_values > MAX_INLINE_VALUES {
                return Err(TypeError::TooLarge(title));
            }
            layout.slots.push(slot);
        }
        let is_unmistakable = |it: &Slot| !it.is_flat && !it.element.starts_with("Reference");
        layout.may_be_referred_to =
            definition.form != Form::Struct && layout.slots.iter().all(is_unmistakable);
        Ok(layout)
    }

    /// Whether a base class declares this member, even if it does not store it.
    fn inherits(&self, member: &str) -> bool {
        let base_of = |it: &&Definition| self.schema.definition(&it.base.as_ref()?.name);
        std::iter::successors(base_of(&self.definition), base_of)
            .take(MAX_INLINE_DEPTH)
            .any(|base| base.members.iter().any(|it| it.name == member))
    }

    fn inherit(&self, layout: &mut Layout, base: Type, title: &str) -> Result<(), TypeError> {
        layout.ancestors.push(base.clone());
        match &base {
            Type::Custom(ty) if !ty.is_value_type => {
                let base = self.schema.layout_at(ty, self.depth + 1)?;
                if base.is_interface {
                    return Err(contradictory(title, "has an interface as its base class"));
                }
                layout.slots.clone_from(&base.slots);
                layout.ancestors.extend_from_slice(&base.ancestors);
                layout.inline_values = base.inline_values;
                layout.item_name = layout.item_name.take().or_else(|| base.item_name.clone());
            }
            Type::List(_) | Type::Dictionary(_) | Type::Curve => layout.slots.push(Slot {
                title: title.into(),
                name: String::new(),
                element: String::new(),
                item_name: None,
                xml_type: base.clone(),
                ty: base,
                is_reference: false,
                storage: Storage::Raw,
                is_optional: false,
                is_flat: true,
                allows_null: false,
                is_base: true,
                repeats: None,
                initial: Initial::New,
                default: OnceLock::new(),
            }),
            Type::Object => layout.ancestors.clear(),
            _ => {
                return Err(contradictory(title, "has a base that data cannot derive from"));
            }
        }
        Ok(())
    }

    /// A type that `user` names, with the class's arguments put in, and whether it is a reference.
    fn resolve(&self, name: &TypeName, user: &str) -> Result<(Type, bool), TypeError> {
        let (name, mut parts) = (self.substitute(name), 0);
        name.walk(&mut |part| parts += 1 + part.array_ranks.len());
        if parts > MAX_NAME_PARTS {
            return Err(TypeError::TooLarge(self.definition.name.clone()));
        }
        let ty = self.schema.resolve(&name).map_err(|error| match error {
            TypeError::Unknown(missing) => TypeError::Missing { missing, user: user.into() },
            other => other,
        })?;
        Ok((ty, name.name == REFERENCE && name.array_ranks.is_empty()))
    }

    fn substitute(&self, name: &TypeName) -> TypeName {
        let index = self.definition.parameters.iter().position(|it| *it == name.name);
        let mut result = match index {
            Some(index) => self.name.arguments[index].clone(),
            None => TypeName {
                arguments: name.arguments.iter().map(|it| self.substitute(it)).collect(),
                ..TypeName::new(&name.name, None)
            },
        };
        result.array_ranks.extend(&name.array_ranks);
        result
    }

    /// `None` for a member that is neither stored nor readable.
    fn slot(
        &self,
        member: &Member,
        class: &str,
        unsaid: &Initial,
    ) -> Result<Option<Slot>, TypeError> {
        let title = format!("{class}.{}", member.name);
        let has = |key| member.attributes.contains_key(&key);
        if has(Key::MonoGameOnly) && self.schema.target != Target::MonoGame {
            return Ok(None);
        }
        let (ty, is_reference) = match self.resolve(&member.ty, &title) {
            Err(TypeError::Missing { .. }) if has(Key::XmlOnly) => return Ok(None),
            resolved => resolved?,
        };
        let definition = match &ty {
            Type::Custom(ty) => self.schema.definition(&self.schema.declared_name(ty).name),
            _ => None,
        };
        let can_be_filled = matches!(ty, Type::List(_) | Type::Dictionary(_) | Type::Object)
            || definition.is_some_and(|it| {
                it.form == Form::Class
                    && !it.attributes.contains_key(&Key::Reader)
                    && !self.schema.own_writers.contains(&it.name)
            });
        if has(Key::GetOnly) && (is_reference || !can_be_filled) {
            return Ok(None);
        }
        let storages = [
            (Key::SharedResource, Storage::Shared),
            (Key::XmlOnly, Storage::Omitted),
            (Key::Raw, Storage::Raw),
            (Key::Tagged, Storage::Tagged),
        ];
        let mut storages = storages.into_iter().filter(|(key, _)| has(*key));
        let storage = match (storages.next(), storages.next()) {
            (Some(_), Some(_)) => return Err(contradictory(&title, "is stored in two ways")),
            (Some((_, storage)), _) => storage,
            _ if ty.is_value_type() => Storage::Raw,
            _ => Storage::Tagged,
        };
        let xml_type = match definition {
            _ if is_reference && !shape::is_asset(&ty) => Type::ExternalReference,
            Some(it) if it.form == Form::Interface => Type::Object,
            _ => ty.clone(),
        };
        let element = member.attributes.get(&Key::ElementName).unwrap_or(&member.name);
        let item_name = member.attributes.get(&Key::CollectionItemName);
        Ok(Some(Slot {
            name: member.name.clone(),
            element: xml_name(element, &title)?,
            item_name: item_name.map(|it| xml_name(it, &title)).transpose()?,
            allows_null: !has(Key::NotNull) && (storage != Storage::Raw || ty.is_value_type()),
            is_optional: has(Key::Optional)
                || has(Key::MonoGameOnly)
                || storage == Storage::Omitted,
            is_flat: has(Key::FlattenContent),
            is_base: false,
            repeats: None,
            initial: member.initial.as_ref().unwrap_or(unsaid).clone(),
            default: OnceLock::new(),
            ty,
            xml_type,
            is_reference,
            storage,
            title,
        }))
    }
}

fn xml_name(name: &str, user: &str) -> Result<String, TypeError> {
    let is_start = |it: char| it.is_alphabetic() || it == '_';
    let is_inner = |it: char| is_start(it) || it.is_numeric() || matches!(it, '-' | '.');
    match name.starts_with(is_start) && name.chars().all(is_inner) {
        true => Ok(name.into()),
        false => Err(contradictory(user, "has a name that no XML element can have")),
    }
}
