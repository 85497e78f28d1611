//! Reads a file by what the Rust types have declared, and by the readers that a game registered.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;

use cna_formats::xnb::{Container, GameReaders, ReadError, ReadErrorKind, Reader};
use cna_formats::{CustomType, Field, READER_NAMESPACE, Type, TypeName, Value, Xnb};

use super::shared::{self, Keeper};
use super::types::{Member, Method, ReadFunction, Storage, fits};
use crate::{Asset, LoadContext, LoadErrorKind, Shared};

/// What registered readers have made. A [`Value`] cannot hold it, so it holds the index here.
#[derive(Default)]
pub(in crate::content) struct Objects(Vec<Option<(Box<dyn Any>, Keeper)>>);

impl Objects {
    pub fn take<T: Asset>(value: Value, context: &mut LoadContext<'_>) -> Result<T, LoadErrorKind> {
        if let Value::Custom(instance) = &value
            && let Ok(entry) = context.types.entry_of(&instance.ty)
            && let Method::Function(_) = context.types.entries[entry].method
            && let [Field::Raw(Value::UInt64(index))] = instance.fields[..]
            && let Some((object, keeper)) =
                context.objects.0.get_mut(index as usize).and_then(Option::take)
            && let Ok(object) = object.downcast()
        {
            context.resources.adopt(&keeper);
            return Ok(*object);
        }
        Err(LoadErrorKind::wrong_type(std::any::type_name::<T>(), &value))
    }
}

/// What a registered reader reads from: XNA's `ContentReader`.
pub struct ContentReader<'a, 'file> {
    reader: &'a mut Reader<'file>,
    context: &'a dyn Lender,
}

impl ContentReader<'_, '_> {
    /// A value whose type is known beforehand: `ReadInt32`, `ReadString`, `ReadVector2`,
    /// `ReadRawObject` and so on. For `ReadExternalReference`, `T` is a [`Handle`](crate::Handle).
    pub fn raw<T: Asset>(&mut self) -> Result<T, LoadErrorKind> {
        let ty = self.declare::<T>();
        let value = self.reader.raw(&ty)?;
        self.convert(value)
    }

    /// A value behind its reader's number: `ReadObject`. If it may be null, `T` is an `Option`.
    pub fn object<T: Asset>(&mut self) -> Result<T, LoadErrorKind> {
        self.declare::<T>();
        let value = self.reader.object()?;
        self.convert(value)
    }

    /// `ReadSharedResource`. The resource is there once the asset has loaded.
    pub fn shared<T: Asset>(&mut self) -> Result<Shared<T>, LoadErrorKind> {
        self.declare::<T>();
        let value = shared::as_value(self.reader.shared()?);
        self.convert(value)
    }

    /// `ReadBytes`
    pub fn bytes(&mut self, len: usize) -> Result<&[u8], LoadErrorKind> {
        Ok(self.reader.input.bytes(len)?)
    }

    /// Loads another asset, by its name from this one's folder, or from the content folder if it
    /// starts with a slash.
    pub fn load<T: Asset>(&mut self, name: &str) -> Result<crate::Handle<T>, LoadErrorKind> {
        self.with(|context| context.load(name))
    }

    /// The name of the asset that is loading, with forward slashes.
    pub fn asset_name(&self) -> String {
        self.with(|context| context.name().to_owned())
    }

    /// A clone of what the manager was given [`with`](crate::ContentManager::with), such as its
    /// graphics device.
    pub fn service<T: Any + Clone>(&self) -> Result<T, LoadErrorKind> {
        self.with(|context| context.service().cloned())
    }

    fn convert<T: Asset>(&mut self, value: Value) -> Result<T, LoadErrorKind> {
        self.with(|context| T::from_value(value, context))
    }

    fn declare<T: Asset>(&mut self) -> Type {
        self.with(|context| T::declare(&mut context.types))
    }

    fn with<T>(&self, work: impl FnOnce(&mut LoadContext<'_>) -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.context.lend(&mut |context| result = work.take().map(|work| work(context)));
        result.expect("the context is lent once")
    }
}

/// Keeps the context's lifetimes out of [`ContentReader`]'s.
trait Lender {
    fn lend(&self, work: &mut dyn FnMut(&mut LoadContext<'_>));
}

impl Lender for Game<'_, '_> {
    fn lend(&self, work: &mut dyn FnMut(&mut LoadContext<'_>)) {
        work(&mut self.context.borrow_mut());
    }
}

struct Game<'a, 'load> {
    /// Never borrowed while the file is being read, which may come back here.
    context: RefCell<&'a mut LoadContext<'load>>,
    /// The names of the file's enumerations.
    enums: HashSet<String>,
    /// The first error of a registered reader, which a [`ReadError`] cannot carry.
    failure: Cell<Option<LoadErrorKind>>,
}

/// Reads a file that may hold the types that `context` knows.
pub(in crate::content) fn read(
    file: &[u8],
    context: &mut LoadContext<'_>,
) -> Result<Xnb, LoadErrorKind> {
    let container = Container::open(file)?;
    if context.types.is_empty() {
        return Ok(container.read()?);
    }
    let readers = container.readers()?;
    let readers: Vec<_> = readers.iter().filter_map(|it| it.name.parse().ok()).collect();
    check_members(&readers, context)?;
    let game = Game {
        context: RefCell::new(context),
        enums: readers
            .iter()
            .filter_map(|it| Some(target(it, "EnumReader`1")?.name.clone()))
            .collect(),
        failure: Cell::new(None),
    };
    let read = container.read_with(&game);
    read.map_err(|error| game.failure.take().unwrap_or(error.into()))
}

/// The type that a framework's reader of this generic name reads.
fn target<'a>(reader: &'a TypeName, generic: &str) -> Option<&'a TypeName> {
    let is_it = reader.name.strip_prefix(READER_NAMESPACE) == Some(generic);
    reader.arguments.first().filter(|_| is_it)
}

/// A file lists the reader of every member of a reflective type. So a field such as an `f32` that
/// should be an `i32` is often caught here, though its bytes would pass.
fn check_members(readers: &[TypeName], context: &LoadContext<'_>) -> Result<(), LoadErrorKind> {
    let types = &context.types;
    let classes = readers.iter().filter_map(|it| target(it, "ReflectiveReader`1"));
    let mut entries: Vec<_> =
        classes.filter_map(|it| <[_; 1]>::try_from(types.by_name(it)).ok()).collect();
    entries.sort_unstable();
    entries.dedup();
    for [index] in entries {
        let Method::Members(members) = &types.entries[index].method else {
            continue;
        };
        for member in members.iter().filter(|it| it.ty.plain_len().is_some()) {
            let own = member.ty.reader_name();
            if !readers.iter().any(|it| it.name == own.name) {
                let absent = LoadErrorKind::NotInFile(member.ty.to_string());
                return Err(LoadErrorKind::Member(member.title, Box::new(absent)));
            }
        }
    }
    Ok(())
}

impl GameReaders for Game<'_, '_> {
    /// A name that no Rust type has is taken for a class: a base class, or one that a registered
    /// reader reads.
    fn type_named(&self, name: &TypeName) -> Option<Type> {
        let context = self.context.borrow();
        let types = &context.types;
        if self.enums.contains(&name.name) {
            let own = types.enums.iter().find(|it| fits(&it.name, name))?;
            return Some(Type::Enum(own.clone()));
        }
        let entry = types.by_name(name).first().map(|index| &types.entries[*index]);
        Some(Type::Custom(Arc::new(CustomType {
            name: name.clone(),
            reader: name.clone().reflective_reader(),
            is_value_type: entry.is_some_and(|it| it.ty.is_value_type),
        })))
    }

    fn type_read_by(&self, reader: &TypeName) -> Option<Type> {
        let ty = CustomType { name: reader.clone(), reader: reader.clone(), is_value_type: false };
        (!reader.name.starts_with(READER_NAMESPACE)).then(|| Type::Custom(Arc::new(ty)))
    }

    fn read(&self, ty: &Arc<CustomType>, reader: &mut Reader<'_>) -> Result<Vec<Field>, ReadError> {
        let method = {
            let types = &mut self.context.borrow_mut().types;
            types.entry_of(ty).map(|index| types.entries[index].method.clone())
        };
        match method.map_err(|why| reader.input.error(ReadErrorKind::GameType(why)))? {
            Method::Members(members) => members.iter().map(|it| field(it, reader)).collect(),
            Method::Function(read) => self.call(&*read, reader),
        }
    }
}

fn field(member: &Member, reader: &mut Reader<'_>) -> Result<Field, ReadError> {
    Ok(match member.storage {
        Storage::Raw => Field::Raw(reader.raw(&member.ty)?),
        Storage::Shared => Field::Shared(reader.shared()?),
        Storage::Usual | Storage::Tagged => Field::Object(reader.object()?),
    })
}

impl Game<'_, '_> {
    fn call(&self, read: &ReadFunction, reader: &mut Reader<'_>) -> Result<Vec<Field>, ReadError> {
        // Objects inside this one share its keeper.
        let outer = self.context.borrow().resources.keeper.clone();
        let keeper = outer.clone().unwrap_or_default();
        self.context.borrow_mut().resources.keeper = Some(keeper.clone());
        let object = read(&mut ContentReader { reader, context: self });
        let mut context = self.context.borrow_mut();
        context.resources.keeper = outer;
        let object = object.map_err(|error| {
            self.failure.set(self.failure.take().or(Some(error)));
            reader.input.error(ReadErrorKind::Invalid("a registered reader failed"))
        })?;
        let objects = &mut context.objects.0;
        objects.push(Some((object, keeper)));
        Ok(vec![Field::Raw(Value::UInt64(objects.len() as u64 - 1))])
    }
}
