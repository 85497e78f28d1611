//! What the Rust types of one load have said about themselves.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use cna_formats::{CustomType, EnumType, READER_NAMESPACE, Type, TypeName};

use super::ContentReader;
use crate::{Asset, LoadErrorKind};

pub(super) type ReadFunction =
    dyn Fn(&mut ContentReader<'_, '_>) -> Result<Box<dyn Any>, LoadErrorKind> + Send + Sync;

/// How a member is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// Raw if it is a struct, else tagged.
    Usual,
    /// With no reader's number before it.
    Raw,
    /// Behind its reader's number.
    Tagged,
    /// As the number of a shared resource.
    Shared,
}

/// One field of a derived type.
#[derive(Debug)]
pub struct Member {
    pub(super) title: &'static str,
    pub(super) ty: Type,
    /// Never [`Storage::Usual`].
    pub(super) storage: Storage,
}

#[derive(Clone)]
pub(super) enum Method {
    Members(Arc<[Member]>),
    Function(Arc<ReadFunction>),
}

#[derive(Clone)]
pub(super) struct Entry {
    /// Its names may lack their namespaces. A reflective type has an empty reader.
    pub ty: Arc<CustomType>,
    pub method: Method,
}

/// The game's types that a file may hold, as [`Asset::declare`] collects them.
#[derive(Clone, Default)]
pub struct Types {
    declared: HashMap<TypeId, Type>,
    pub(super) entries: Vec<Entry>,
    pub(super) enums: Vec<Arc<EnumType>>,
    /// The entry of each type met so far, by the address of the type, which is kept alive.
    met: HashMap<usize, (Arc<CustomType>, usize)>,
}

/// Drops the assembly, which plays no part in matching.
fn named(name: &str, arguments: &[Type]) -> TypeName {
    let mut name = name.parse().unwrap_or_else(|_| TypeName::new(name, None));
    if name.arguments.is_empty() {
        name.arguments = arguments.iter().map(Type::name).collect();
    }
    name.without_assemblies()
}

/// Whether the name that a Rust type goes by could be a file's `name`.
pub(super) fn fits(pattern: &TypeName, name: &TypeName) -> bool {
    // A `Vec` reads both lists and arrays.
    let element = |it: &TypeName| {
        let mut inner = it.clone();
        match inner.array_ranks.pop() {
            Some(_) => Some(inner),
            None if it.name == "System.Collections.Generic.List`1" => inner.arguments.pop(),
            None => None,
        }
    };
    if pattern.name == "System.Object" && pattern.array_ranks.is_empty() {
        return true;
    }
    match (element(pattern), element(name)) {
        (Some(pattern), Some(name)) => return fits(&pattern, &name),
        (None, None) => {}
        _ => return false,
    }
    let without_arity = |it: &TypeName| {
        let parts = it.name.split('+').map(|it| it.split('`').next().unwrap_or(it));
        parts.collect::<Vec<_>>().join("+")
    };
    let (own, full) = (without_arity(pattern), without_arity(name));
    let start = full.strip_suffix(&own);
    let mut arguments = pattern.arguments.iter().zip(&name.arguments);
    start.is_some_and(|it| it.is_empty() || it.ends_with(['.', '+']))
        && arguments.all(|(pattern, name)| fits(pattern, name))
}

impl Types {
    pub(in crate::content) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.enums.is_empty()
    }

    /// What `T` has been declared or registered as.
    pub(in crate::content) fn of<T: 'static>(&self) -> Option<Type> {
        self.declared.get(&TypeId::of::<T>()).cloned()
    }

    /// `name` is empty for a class whose name does not matter, and `reader` for a reflective type.
    fn add<T: 'static>(
        &mut self,
        [name, reader]: [&str; 2],
        is_value_type: bool,
        arguments: &[Type],
        method: Method,
    ) -> Type {
        let ty = Arc::new(CustomType {
            name: named(name, arguments),
            reader: named(reader, arguments),
            is_value_type,
        });
        self.met.insert(Arc::as_ptr(&ty).addr(), (ty.clone(), self.entries.len()));
        self.declared.insert(TypeId::of::<T>(), Type::Custom(ty.clone()));
        self.entries.push(Entry { ty: ty.clone(), method });
        Type::Custom(ty)
    }

    pub(in crate::content) fn register<T: Asset>(
        &mut self,
        reader: &str,
        value_type: Option<&str>,
        read: impl Fn(&mut ContentReader<'_, '_>) -> Result<T, LoadErrorKind> + Send + Sync + 'static,
    ) {
        let method = Method::Function(Arc::new(move |input| Ok(Box::new(read(input)?))));
        self.add::<T>([value_type.unwrap_or_default(), reader], value_type.is_some(), &[], method);
    }

    /// The entries that could be the file's type of this name. One that says more of it wins.
    pub(super) fn by_name(&self, name: &TypeName) -> Vec<usize> {
        self.closest(name, |entry| &entry.name)
    }

    fn closest(&self, name: &TypeName, own: fn(&CustomType) -> &TypeName) -> Vec<usize> {
        let own = |index: usize| own(&self.entries[index].ty);
        let fitting =
            (0..self.entries.len()).filter(|it| !own(*it).name.is_empty() && fits(own(*it), name));
        let mut fitting: Vec<_> = fitting.collect();
        let longest = fitting.iter().map(|it| own(*it).name.len()).max();
        fitting.retain(|it| Some(own(*it).name.len()) == longest);
        fitting
    }

    /// The entry that reads a type, or else why there is none.
    pub(super) fn entry_of(&mut self, ty: &Arc<CustomType>) -> Result<usize, String> {
        let address = Arc::as_ptr(ty).addr();
        if let Some((_, index)) = self.met.get(&address) {
            return Ok(*index);
        }
        let is_reflective = ty.reader.name.starts_with(READER_NAMESPACE);
        let found = match is_reflective {
            true => self.by_name(&ty.name),
            false => self.closest(&ty.reader, |entry| &entry.reader),
        };
        let name = ty.name.without_assemblies();
        match found[..] {
            [index] => Ok(self.met.entry(address).or_insert((ty.clone(), index)).1),
            [] if is_reflective => Err(format!(
                "the file holds a `{name}`, but no Rust type that it is loaded as has that name; \
                 give one `#[asset(name = \"{}\")]`",
                name.name
            )),
            [] => Err(format!("no reader is registered under the name `{name}`")),
            _ => Err(format!(
                "several Rust types could be `{name}`; give each its namespace with `#[asset(name = ..)]`"
            )),
        }
    }

    #[doc(hidden)]
    pub fn member<T: Asset>(&mut self, title: &'static str, storage: Storage) -> Member {
        let ty = T::declare(self);
        let storage = match storage {
            _ if T::IS_SHARED => Storage::Shared,
            Storage::Usual if ty.is_value_type() => Storage::Raw,
            Storage::Usual => Storage::Tagged,
            given => given,
        };
        Member { title, ty, storage }
    }

    #[doc(hidden)]
    pub fn record<T: 'static>(
        &mut self,
        name: &str,
        reader: &str,
        is_value_type: bool,
        arguments: &[Type],
        members: fn(&mut Self) -> Vec<Member>,
    ) -> Type {
        self.of::<T>().unwrap_or_else(|| {
            // It is entered first, since its members may lead back to it.
            let index = self.entries.len();
            let ty =
                self.add::<T>([name, reader], is_value_type, arguments, Method::Members([].into()));
            self.entries[index].method = Method::Members(members(self).into());
            ty
        })
    }

    #[doc(hidden)]
    pub fn enumeration<T: 'static, Integer: Asset>(&mut self, name: &str) -> Type {
        self.of::<T>().unwrap_or_else(|| {
            let (name, underlying) = (named(name, &[]), Integer::declare(self));
            let ty = Arc::new(EnumType { name, underlying });
            self.enums.push(ty.clone());
            self.declared.insert(TypeId::of::<T>(), Type::Enum(ty.clone()));
            Type::Enum(ty)
        })
    }

    #[doc(hidden)]
    pub fn choice<T: 'static>(&mut self, variants: fn(&mut Self)) -> Type {
        if self.declared.insert(TypeId::of::<T>(), Type::Object).is_none() {
            variants(self);
        }
        Type::Object
    }
}
