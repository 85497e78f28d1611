//! Which assets are loaded or being loaded, and which refer to which.
//!
//! No lock is held while an asset loads. A thread that wants an asset in progress waits for it,
//! and can never wait for ever, because a reference that would close a circle is refused first,
//! even when the circle runs through several threads.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::{Condvar, Mutex};

use super::handle::AnySlot;
use super::name::Name;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    folded_name: Arc<str>,
    asset_type: TypeId,
}

impl Key {
    pub fn new<T: 'static>(name: &Name) -> Self {
        Self { folded_name: name.folded().into(), asset_type: TypeId::of::<T>() }
    }
}

#[derive(Default)]
struct Entry {
    /// `None` while the asset loads.
    slot: Option<Weak<dyn AnySlot>>,
    /// Keeps alive what the game itself asked for. What only other assets asked for goes with them.
    pin: Option<Arc<dyn AnySlot>>,
    references: Vec<Key>,
}

#[derive(Default)]
struct Entries(HashMap<Arc<str>, HashMap<TypeId, Entry>>);

impl Entries {
    fn get(&mut self, key: &Key) -> Option<&mut Entry> {
        self.0.get_mut(&key.folded_name)?.get_mut(&key.asset_type)
    }

    fn insert(&mut self, key: &Key, entry: Entry) {
        let types = self.0.entry(Arc::clone(&key.folded_name)).or_default();
        types.insert(key.asset_type, entry);
    }

    fn remove(&mut self, key: &Key) {
        if let Some(types) = self.0.get_mut(&key.folded_name) {
            types.remove(&key.asset_type);
            if types.is_empty() {
                self.0.remove(&key.folded_name);
            }
        }
    }

    /// The names on a chain of references between two living assets, both included.
    fn chain(&mut self, from: &Key, to: &Key) -> Option<Vec<String>> {
        let mut came_from = HashMap::from([(from.clone(), None)]);
        let mut pending = vec![from.clone()];
        while let Some(key) = pending.pop() {
            if key == *to {
                let back = std::iter::successors(Some(&key), |key| came_from[key].as_ref());
                let mut names: Vec<_> = back.map(|key| key.folded_name.to_string()).collect();
                names.reverse();
                return Some(names);
            }
            let is_alive = |entry: &&mut Entry| {
                let slot = entry.slot.as_ref();
                slot.is_none_or(|slot| slot.strong_count() > 0)
            };
            let Some(entry) = self.get(&key).filter(is_alive) else {
                continue;
            };
            for next in &entry.references {
                came_from.entry(next.clone()).or_insert_with(|| {
                    pending.push(next.clone());
                    Some(key.clone())
                });
            }
        }
        None
    }
}

#[derive(Default)]
pub(super) struct Cache {
    entries: Mutex<Entries>,
    load_ended: Condvar,
}

pub(super) enum Lookup<'a> {
    Loaded(Arc<dyn AnySlot>),
    /// The caller must load the asset; others wait until the claim is fulfilled or dropped.
    Vacant(Claim<'a>),
    /// The names around the circle, ending with the first again.
    Cycle(Vec<String>),
}

#[cfg(feature = "hot-reload")]
pub(super) enum Presence {
    Loaded(Arc<dyn AnySlot>),
    Loading,
    Absent,
}

impl Cache {
    /// Looks for an asset on behalf of `referrer`, or of the game.
    pub fn look_up<'a>(&'a self, key: &'a Key, referrer: Option<&Key>) -> Lookup<'a> {
        let mut entries = self.entries.lock();
        if let Some(referrer) = referrer {
            if let Some(mut circle) = entries.chain(key, referrer) {
                circle.push(key.folded_name.to_string());
                return Lookup::Cycle(circle);
            }
            if let Some(entry) = entries.get(referrer) {
                entry.references.push(key.clone());
            }
        }
        let pin = referrer.is_none();
        while let Some(entry) = entries.get(key) {
            match entry.slot.as_ref().map(Weak::upgrade) {
                None => self.load_ended.wait(&mut entries),
                Some(None) => break,
                Some(Some(slot)) => {
                    if pin {
                        entry.pin = Some(Arc::clone(&slot));
                    }
                    return Lookup::Loaded(slot);
                }
            }
        }
        entries.insert(key, Entry::default());
        Lookup::Vacant(Claim { cache: self, key, pin, slot: None })
    }

    /// Forgets the loaded assets of one name, or all. Returns whether any was alive.
    pub fn unload(&self, name: Option<&Name>) -> bool {
        let mut entries = self.entries.lock();
        let names: Vec<Arc<str>> = match name {
            Some(name) => vec![name.folded().into()],
            None => entries.0.keys().cloned().collect(),
        };
        let mut removed = Vec::new();
        for name in names {
            let mut types = entries.0.remove(&name).unwrap_or_default();
            removed.extend(types.extract_if(|_, entry| entry.slot.is_some()));
            if !types.is_empty() {
                entries.0.insert(name, types);
            }
        }
        // Dropping an asset runs the game's code and frees much memory, so unlock first.
        drop(entries);
        let mut slots = removed.iter().filter_map(|(_, entry)| entry.slot.as_ref());
        slots.any(|slot| slot.strong_count() > 0)
    }

    /// Looks for an asset without waiting for it or claiming it.
    #[cfg(feature = "hot-reload")]
    pub fn presence(&self, key: &Key) -> Presence {
        match self.entries.lock().get(key).map(|entry| &entry.slot) {
            Some(Some(slot)) => slot.upgrade().map_or(Presence::Absent, Presence::Loaded),
            Some(None) => Presence::Loading,
            None => Presence::Absent,
        }
    }

    /// Replaces what an asset is known to refer to, and returns the old list.
    #[cfg(feature = "hot-reload")]
    pub fn replace_references(&self, key: &Key, references: Vec<Key>) -> Vec<Key> {
        let mut entries = self.entries.lock();
        let replace = |entry: &mut Entry| std::mem::replace(&mut entry.references, references);
        entries.get(key).map(replace).unwrap_or_default()
    }
}

/// The duty to load one asset. Dropping it wakes those who wait, even if the loader panicked.
pub(super) struct Claim<'a> {
    cache: &'a Cache,
    key: &'a Key,
    pin: bool,
    slot: Option<Arc<dyn AnySlot>>,
}

impl Claim<'_> {
    pub fn fulfil(mut self, slot: Arc<dyn AnySlot>) {
        self.slot = Some(slot);
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut entries = self.cache.entries.lock();
        match (&self.slot, entries.get(self.key)) {
            (Some(slot), Some(entry)) => {
                entry.slot = Some(Arc::downgrade(slot));
                entry.pin = self.pin.then(|| Arc::clone(slot));
            }
            _ => entries.remove(self.key),
        }
        self.cache.load_ended.notify_all();
    }
}
