//! What a game holds in place of an asset.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use arc_swap::ArcSwap;
use parking_lot::Mutex;

use super::name::Name;
use super::{Asset, LoadContext, LoadErrorKind};

/// A loaded asset. Clones are cheap and share it; it lives until the last one is dropped and the
/// manager has let go of it too.
///
/// Handles are equal when they share one asset.
pub struct Handle<T>(pub(super) Arc<Slot<T>>);

impl<T> Handle<T> {
    /// The asset as it is now, without locking. A reload changes what the next call returns. Of
    /// the values that were already returned, only those that [absorb](Asset::absorb) it change.
    pub fn get(&self) -> Arc<T> {
        self.0.value.load_full()
    }

    /// The name under which the asset was first loaded, with forward slashes.
    pub fn name(&self) -> &str {
        self.0.name.as_str()
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.name()).finish()
    }
}

pub(super) struct Slot<T> {
    pub name: Name,
    pub value: ArcSwap<T>,
    /// What [`LoadContext::load_kept`] loaded for it.
    pub kept: Mutex<Vec<Arc<dyn AnySlot>>>,
}

/// A [`Slot`] of any asset type.
#[cfg_attr(not(feature = "hot-reload"), expect(dead_code))]
pub(super) trait AnySlot: Any + Send + Sync {
    fn name(&self) -> &Name;

    /// Loads the asset again, and swaps it in only if that works.
    fn reload(&self, context: &mut LoadContext<'_>) -> Result<(), LoadErrorKind>;
}

impl<T: Asset> AnySlot for Slot<T> {
    fn name(&self) -> &Name {
        &self.name
    }

    fn reload(&self, context: &mut LoadContext<'_>) -> Result<(), LoadErrorKind> {
        let newer = context.read::<T>()?;
        *self.kept.lock() = std::mem::take(&mut context.kept);
        if let Some(newer) = self.value.load().absorb(newer) {
            self.value.store(Arc::new(newer));
        }
        Ok(())
    }
}
