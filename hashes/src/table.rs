//! A column with keys of its own, whose records a copy shares until they are written.

use std::ops::IndexMut;
use std::sync::Arc;

use crate::index::Index;
use crate::{Column, Digest, Encoding, FrozenColumn, Journal, Slot};

/// One section of the state, by key and by slot, whose records are written in place.
#[derive(Clone)]
pub struct Table<T> {
    index: Index,
    column: Column<Arc<T>>,
}

/// The records of a [`Table`] at one moment.
pub struct FrozenTable<T>(FrozenColumn<Arc<T>>);

impl<T: Clone> FrozenTable<T> {
    /// What [`Table::records`] gave then.
    pub fn records(self) -> Vec<(u64, T)> {
        let mut all: Vec<_> = self.0.iter().map(|(key, record)| (key, T::clone(record))).collect();
        all.sort_unstable_by_key(|(key, _)| *key);
        all
    }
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

    /// A copy of every key and record, in key order.
    pub fn records(&self) -> Vec<(u64, T)> {
        self.iter().map(|(key, record)| (key, record.clone())).collect()
    }

    /// Its records as they are now. Nothing is copied, except one that is written while the result
    /// is still held.
    pub fn freeze(&mut self) -> FrozenTable<T> {
        FrozenTable(self.column.freeze())
    }

    /// Adds a record, or replaces the one of that key in its slot.
    pub fn put(&mut self, key: u64, record: T) {
        match self.slot(key) {
            Some(slot) => self.column[slot] = Arc::new(record),
            None => self.column.put(self.index.add(key), key, Arc::new(record)),
        }
    }

    /// The record of a key, which is added if there is none, and is marked.
    pub fn entry(&mut self, key: u64, make: impl FnOnce() -> T) -> &mut T {
        let slot = self.slot(key).unwrap_or_else(|| {
            let slot = self.index.add(key);
            self.column.put(slot, key, Arc::new(make()));
            slot
        });
        &mut self[slot]
    }

    /// Takes a record out.
    pub fn remove(&mut self, key: u64) -> Option<T> {
        self.column.remove(self.index.remove(key)?).map(Arc::unwrap_or_clone)
    }

    /// As [`Column::digest`].
    #[inline]
    pub fn digest(&mut self, encode: impl Fn(&T, &mut Encoding) + Copy) -> Digest {
        self.column.digest(move |record, bytes| encode(record, bytes))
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
        Arc::make_mut(&mut self.column[slot])
    }
}
