//! Clones of an `Arc`, made in batches.
//!
//! Every instance and enumeration value holds its type. Threads that cloned it one value at a time
//! would spend longer passing its count between their caches than reading.

use std::sync::Arc;

const MAX_BATCH: usize = 256;

pub(super) struct Stock<T> {
    original: Arc<T>,
    spare: Vec<Arc<T>>,
}

impl<T> Stock<T> {
    pub fn new(original: &Arc<T>) -> Self {
        Self { original: original.clone(), spare: Vec::new() }
    }

    /// A clone of the original.
    #[inline]
    pub fn take(&mut self) -> Arc<T> {
        self.spare.pop().unwrap_or_else(|| {
            let batch = (self.spare.capacity() * 2).clamp(1, MAX_BATCH);
            self.spare.resize(batch, self.original.clone());
            self.original.clone()
        })
    }
}
