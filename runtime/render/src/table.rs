//! Where a renderer keeps its resources, by number.

use std::ops::{Index, IndexMut};

/// Values by number. A removed number is not given out again until [`recycle`](Self::recycle), so that caches can
/// forget it first.
pub struct Table<T> {
    slots: Vec<Option<T>>,
    removed: Vec<u32>,
    free: Vec<u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), removed: Vec::new(), free: Vec::new() }
    }
}

impl<T> Table<T> {
    /// Keeps a value, and gives its number.
    pub fn insert(&mut self, value: T) -> u32 {
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[id as usize] = Some(value);
        id
    }

    /// The value, unless it was removed.
    pub fn get_mut(&mut self, id: u32) -> Option<&mut T> {
        self.slots[id as usize].as_mut()
    }

    /// Whether the value has not been removed.
    pub fn contains(&self, id: u32) -> bool {
        self.slots[id as usize].is_some()
    }

    /// Drops a value.
    pub fn remove(&mut self, id: u32) {
        if self.slots[id as usize].take().is_some() {
            self.removed.push(id);
        }
    }

    /// How many numbers wait to be recycled.
    pub fn removed(&self) -> usize {
        self.removed.len()
    }

    /// Drops a value whose number no cache holds, and recycles.
    pub fn release(&mut self, id: u32) {
        self.remove(id);
        self.recycle();
    }

    /// Lets the removed numbers be given out again.
    pub fn recycle(&mut self) {
        self.free.append(&mut self.removed);
    }
}

const DESTROYED: &str = "a destroyed resource is never passed to a renderer";

impl<T> Index<u32> for Table<T> {
    type Output = T;

    fn index(&self, id: u32) -> &T {
        self.slots[id as usize].as_ref().expect(DESTROYED)
    }
}

impl<T> IndexMut<u32> for Table<T> {
    fn index_mut(&mut self, id: u32) -> &mut T {
        self.get_mut(id).expect(DESTROYED)
    }
}
