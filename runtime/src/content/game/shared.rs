//! Members that refer to a file's shared resources.
//!
//! Resources may refer to one another in circles, so they are owned by one table, and hold it only
//! weakly. The references in the asset itself keep the table alive.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock, Weak};

use cna_formats::{SharedReference, Type, Value};

use crate::{Asset, LoadContext, LoadErrorKind, Types};

type Resource = Arc<dyn Any + Send + Sync>;
type Table = OnceLock<Vec<Resource>>;
type Convert = fn(Value, &mut LoadContext<'_>) -> Result<Resource, LoadErrorKind>;

/// Holds the table for references that turn out to be in the asset itself.
pub(super) type Keeper = Arc<OnceLock<Arc<Table>>>;

/// A member with `SharedResource = true`. Members that name one resource share one `T`.
pub struct Shared<T> {
    place: Option<usize>,
    table: Weak<Table>,
    keeper: Option<Keeper>,
    ty: PhantomData<fn() -> T>,
}

impl<T: Asset> Shared<T> {
    /// The resource. There is none if the member is null, while the asset is still loading, and
    /// once the asset has been dropped.
    pub fn get(&self) -> Option<Arc<T>> {
        self.table.upgrade()?.get()?[self.place?].clone().downcast().ok()
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self { table: self.table.clone(), keeper: self.keeper.clone(), ..*self }
    }
}

/// References are equal when they lead to one resource.
impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place && self.table.ptr_eq(&other.table)
    }
}

impl<T> std::fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Shared").field(&self.place).finish()
    }
}

/// What [`Shared`] converts from.
pub(super) fn as_value(reference: SharedReference) -> Value {
    reference.map_or(Value::Null, |index| Value::UInt64(index as u64))
}

impl<T: Asset> Asset for Shared<T> {
    const IS_SHARED: bool = true;

    fn declare(types: &mut Types) -> Type {
        T::declare(types);
        Type::Object
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        let resources = &mut context.resources;
        let place = match value {
            Value::Null => None,
            Value::UInt64(index) => Some(resources.place_of::<T>(index as usize)),
            other => return Err(LoadErrorKind::wrong_type("a shared resource", &other)),
        };
        Ok(Self {
            place,
            table: Arc::downgrade(&resources.table),
            keeper: resources.keeper.clone(),
            ty: PhantomData,
        })
    }
}

/// The resources that one load has been asked for.
#[derive(Default)]
pub(in crate::content) struct Resources {
    table: Arc<Table>,
    /// What references that are made now hold.
    pub(super) keeper: Option<Keeper>,
    places: HashMap<(usize, TypeId), usize>,
    wanted: Vec<(usize, Convert)>,
}

impl Resources {
    fn place_of<T: Asset>(&mut self, index: usize) -> usize {
        *self.places.entry((index, TypeId::of::<T>())).or_insert_with(|| {
            let convert: Convert = |value, context| Ok(Arc::new(T::from_value(value, context)?));
            self.wanted.push((index, convert));
            self.wanted.len() - 1
        })
    }

    /// Lets an object that was read earlier keep the table if it is now joining the asset itself.
    pub(super) fn adopt(&self, keeper: &Keeper) {
        if let Some(table) = self.keeper.as_ref().and_then(|it| it.get()) {
            keeper.get_or_init(|| table.clone());
        }
    }

    /// Converts the asset, then the resources that it leads to, one by one: a long chain of them
    /// takes no stack.
    pub fn convert<T: Asset>(
        root: Value,
        context: &mut LoadContext<'_>,
    ) -> Result<T, LoadErrorKind> {
        context.resources.keeper = Some(Arc::new(context.resources.table.clone().into()));
        let asset = T::from_value(root, context)?;
        context.resources.keeper = None;
        let mut table = Vec::new();
        while let Some(&(index, convert)) = context.resources.wanted.get(table.len()) {
            let value = context.shared(Some(index)).cloned().unwrap_or_default();
            table.push(convert(value, context)?);
        }
        context.resources.table.get_or_init(|| table);
        Ok(asset)
    }
}
