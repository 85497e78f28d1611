//! Resolves names to types, and remembers the types and layouts made so far.

use std::sync::{Arc, LazyLock, MutexGuard};

use cna_formats::{CustomType, EnumType, Type, TypeName};
use foldhash::HashMap;

use super::definition::{Definition, Form, Key};
use super::layout::{Builder, Layout};
use super::print::type_name;
use super::{Schema, TypeError};
use crate::names::{self, REFERENCE};

static FRAMEWORK: LazyLock<Schema> = LazyLock::new(|| {
    let text = include_str!("framework.cnaschema");
    text.parse().expect("the framework's schema is sound")
});

/// What a schema has worked out so far.
#[derive(Debug, Default)]
pub(super) struct Resolved {
    types: HashMap<TypeName, Type>,
    /// The declared name of each custom type in `types`, by its address.
    names: HashMap<usize, TypeName>,
    layouts: HashMap<usize, Arc<Layout>>,
    /// The declared name of each type that has another at run time.
    renamed: Option<HashMap<String, String>>,
}

pub(crate) fn address(ty: &Arc<CustomType>) -> usize {
    Arc::as_ptr(ty).addr()
}

impl Schema {
    fn resolved(&self) -> MutexGuard<'_, Resolved> {
        self.resolved.lock().expect("nothing panics under this lock")
    }

    /// The type with this name in XML, or else at run time.
    pub(super) fn definition(&self, name: &str) -> Option<&Definition> {
        let declared = self.definitions.get(name);
        declared.or_else(|| FRAMEWORK.definitions.get(name)).or_else(|| {
            let mut resolved = self.resolved();
            let renamed = resolved.renamed.get_or_insert_with(|| {
                let pair = |it: &Definition| {
                    let runtime = named_by(it, Key::RuntimeType, &[]).ok()??;
                    Some((runtime.name, it.name.clone()))
                };
                self.definitions.values().filter_map(pair).collect()
            });
            self.definitions.get(renamed.get(name)?)
        })
    }

    pub(crate) fn constants(&self, ty: &EnumType) -> Option<&[(String, i64)]> {
        let definition = self.definitions.get(&ty.name.name)?;
        (definition.form == Form::Enum).then_some(&definition.constants)
    }

    /// Any type, built in or the game's. A reference counts as the type that it leads to.
    pub(crate) fn resolve(&self, name: &TypeName) -> Result<Type, TypeError> {
        let mut failure = None;
        let found = Type::from_name(name, &mut |part| {
            let found = match &part.arguments[..] {
                [target] if part.name == REFERENCE => self.resolve(target),
                _ => names::framework_type(part).map_or_else(|| self.game_type(part), Ok),
            };
            found.map_err(|error| failure = Some(error)).ok()
        });
        found.ok_or_else(|| failure.unwrap_or_else(|| TypeError::Unknown(type_name(name))))
    }

    /// One of the game's own types, which is no array.
    pub(crate) fn game_type(&self, name: &TypeName) -> Result<Type, TypeError> {
        let definition = self.definition(&name.name);
        let definition = definition.filter(|it| it.parameters.len() == name.arguments.len());
        let definition = definition.ok_or_else(|| TypeError::Unknown(type_name(name)))?;
        let name = TypeName { name: definition.name.clone(), ..name.without_assemblies() };
        if let Some(known) = self.resolved().types.get(&name) {
            return Ok(known.clone());
        }
        let arguments = name.arguments.iter().map(|it| Ok(self.resolve(it)?.name()));
        let ty = instantiate(definition, arguments.collect::<Result<_, _>>()?)?;
        let mut resolved = self.resolved();
        let ty = resolved.types.entry(name.clone()).or_insert(ty).clone();
        if let Type::Custom(custom) = &ty {
            resolved.names.insert(address(custom), name);
        }
        Ok(ty)
    }

    /// The name that XML has for a type.
    pub(crate) fn declared_name(&self, ty: &Arc<CustomType>) -> TypeName {
        let name = self.resolved().names.get(&address(ty)).cloned();
        name.unwrap_or_else(|| ty.name.clone())
    }

    /// The type whose `Reader` this is.
    pub(super) fn read_by(&self, reader: &TypeName) -> Option<Type> {
        let is_its = |it: &&Definition| matches!(named_by(it, Key::Reader, &[]), Ok(Some(own)) if own.name == reader.name);
        let name = TypeName {
            arguments: reader.arguments.clone(),
            ..TypeName::new(&self.definitions.values().find(is_its)?.name, None)
        };
        self.game_type(&name).ok()
    }

    pub(crate) fn layout(&self, ty: &Arc<CustomType>) -> Result<Arc<Layout>, TypeError> {
        self.layout_at(ty, 0)
    }

    pub(super) fn layout_at(
        &self,
        ty: &Arc<CustomType>,
        depth: usize,
    ) -> Result<Arc<Layout>, TypeError> {
        if let Some(known) = self.resolved().layouts.get(&address(ty)) {
            return Ok(known.clone());
        }
        // `ty` may come from another schema, and only the addresses of this one's are stable.
        let name = self.declared_name(ty);
        let (Type::Custom(own), Some(definition)) =
            (self.game_type(&name)?, self.definition(&name.name))
        else {
            return Err(TypeError::Unknown(type_name(&name)));
        };
        if !Arc::ptr_eq(&own, ty) {
            return self.layout_at(&own, depth);
        }
        let builder = Builder { schema: self, definition, name: &name, depth };
        let layout = Arc::new(builder.layout()?);
        self.resolved().layouts.insert(address(ty), layout.clone());
        Ok(layout)
    }
}

pub(super) fn contradictory(name: &str, problem: &'static str) -> TypeError {
    let name = name.into();
    TypeError::Contradictory { name, problem }
}

/// The .NET name that an attribute gives. A generic one gets `arguments`.
fn named_by(
    definition: &Definition,
    key: Key,
    arguments: &[TypeName],
) -> Result<Option<TypeName>, TypeError> {
    let Some(text) = definition.attributes.get(&key) else {
        return Ok(None);
    };
    let mut name: TypeName = text.parse().map_err(|_| {
        contradictory(&definition.name, "has a RuntimeType or Reader that is no .NET name")
    })?;
    if name.name.contains('`') && name.arguments.is_empty() {
        name.arguments = arguments.to_vec();
    }
    name.assembly.get_or_insert_with(|| definition.assembly.clone());
    Ok(Some(name))
}

fn instantiate(definition: &Definition, arguments: Vec<TypeName>) -> Result<Type, TypeError> {
    let own = TypeName::new(&definition.name, Some(&definition.assembly));
    if definition.form == Form::Enum {
        let base = definition.base.as_ref();
        let underlying = base.and_then(|it| Type::from_full_name(&it.name));
        return Ok(Type::Enum(Arc::new(EnumType {
            name: own,
            underlying: underlying.unwrap_or(Type::Int32),
        })));
    }
    let reader = named_by(definition, Key::Reader, &arguments)?;
    let runtime = named_by(definition, Key::RuntimeType, &arguments)?;
    let name = runtime.unwrap_or(TypeName { arguments, ..own });
    Ok(Type::Custom(Arc::new(CustomType {
        reader: reader.unwrap_or_else(|| name.clone().reflective_reader()),
        name,
        is_value_type: definition.form == Form::Struct,
    })))
}
