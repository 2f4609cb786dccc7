//! A column with keys of its own.

use std::ops::IndexMut;

use crate::index::Index;
use crate::{Column, Digest, Journal, Slot};

/// One section of the state, by key and by slot, whose records are written in place.
#[derive(Clone)]
pub struct Table<T> {
    index: Index,
    column: Column<T>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { index: Index::default(), column: Column::default() }
    }
}

impl<T: Clone> Table<T> {
    /// The slot of a key.
    #[inline]
    pub fn slot(&self, key: u64) -> Option<Slot> {
        self.index.slot(key)
    }

    /// The record of a key.
    #[inline]
    pub fn get(&self, key: u64) -> Option<&T> {
        self.slot(key).map(|slot| &self[slot])
    }

    /// Every slot in use, in key order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.index.slots()
    }

    /// Every key and record, in key order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        self.slots().map(|slot| (self.column.key(slot), &self[slot]))
    }

    /// Adds a record, or replaces the one of that key in its slot.
    pub fn put(&mut self, key: u64, record: T) {
        match self.slot(key) {
            Some(slot) => self[slot] = record,
            None => self.column.put(self.index.add(key), key, record),
        }
    }

    /// The record of a key, which is added if there is none, and is marked.
    pub fn entry(&mut self, key: u64, make: impl FnOnce() -> T) -> &mut T {
        let slot = self.slot(key).unwrap_or_else(|| {
            let slot = self.index.add(key);
            self.column.put(slot, key, make());
            slot
        });
        &mut self[slot]
    }

    /// Takes a record out.
    pub fn remove(&mut self, key: u64) -> Option<T> {
        self.column.remove(self.index.remove(key)?)
    }

    /// As [`Column::digest`].
    pub fn digest(&mut self, encode: impl Fn(&T, &mut Vec<u8>)) -> Digest {
        self.column.digest(encode)
    }

    /// Its journal.
    pub fn journal(&mut self) -> &mut dyn Journal {
        &mut self.column
    }
}

impl<T> std::ops::Index<Slot> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        &self.column[slot]
    }
}

impl<T: Clone> IndexMut<Slot> for Table<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.column[slot]
    }
}
