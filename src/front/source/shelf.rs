//! A list that can grow while its items are borrowed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Items never move, because each row is twice as long as the one before and is made only once.
pub(crate) struct Shelf<T> {
    rows: [OnceLock<Box<[OnceLock<T>]>>; 32],
    len: AtomicUsize,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self {
            rows: [const { OnceLock::new() }; 32],
            len: AtomicUsize::new(0),
        }
    }
}

impl<T> Shelf<T> {
    /// Adds an item, and gives its index.
    pub(crate) fn push(&self, item: T) -> usize {
        let index = self.len.fetch_add(1, Ordering::Relaxed);
        self.slot(index).get_or_init(|| item);
        index
    }

    /// Adds an item, and lends it back.
    pub(crate) fn keep(&self, item: T) -> &T {
        self.get(self.push(item))
    }

    pub(crate) fn get(&self, index: usize) -> &T {
        self.slot(index).get().expect("indices come from `push`")
    }

    fn slot(&self, index: usize) -> &OnceLock<T> {
        let row = (index + 1).ilog2() as usize;
        let length = 1 << row;
        let slots = self.rows[row].get_or_init(|| (0..length).map(|_| OnceLock::new()).collect());
        &slots[index + 1 - length]
    }
}
