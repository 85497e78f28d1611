//! Resources by number.

use std::ops::{Index, IndexMut};

/// Items whose numbers are given out again once they are removed.
pub struct Store<T> {
    items: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Vec::new() }
    }
}

impl<T> Store<T> {
    pub fn insert(&mut self, item: T) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.items.push(None);
            self.items.len() as u32 - 1
        });
        self.items[number as usize] = Some(item);
        number
    }

    pub fn remove(&mut self, number: u32) {
        self.free.extend(self.items[number as usize].take().map(|_| number));
    }
}

impl<T> Index<u32> for Store<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        self.items[number as usize].as_ref().expect("the resource has not been destroyed")
    }
}

impl<T> IndexMut<u32> for Store<T> {
    fn index_mut(&mut self, number: u32) -> &mut T {
        self.items[number as usize].as_mut().expect("the resource has not been destroyed")
    }
}

/// `len` copies of a value, or an error if there is no room for them.
pub fn filled<T: Clone>(value: T, len: usize) -> cna_render::Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| cna_render::RenderError::OutOfMemory)?;
    items.resize(len, value);
    Ok(items)
}
